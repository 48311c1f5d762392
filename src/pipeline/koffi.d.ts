declare module '@koromix/koffi-linux-*' {
  const koffi: {
    address(memory: ArrayBufferLike): bigint;
    load(library: string): { func(prototype: string): (...args: (number | bigint)[]) => number };
  };
  export default koffi;
}
