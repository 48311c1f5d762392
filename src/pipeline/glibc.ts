// The two calls that hand memory back to the system, which Node lacks. Without glibc they do nothing.

interface Glibc {
  addressOf(memory: ArrayBufferLike): bigint;
  trim(keptBytes: number): void;
  advise(address: bigint, length: number, advice: number): void;
}

const MADV_DONTNEED = 4;
/** A multiple of every page size. */
const ALIGNMENT = 64 * 1024;

let loading: Promise<Glibc | undefined> | undefined;

function glibc(): Promise<Glibc | undefined> {
  // These are Koffi's binaries. The package `koffi` itself would bring users an install script.
  loading ??= (process.arch === 'arm64' ? import('@koromix/koffi-linux-arm64') : import('@koromix/koffi-linux-x64'))
    .then(({ default: koffi }) => {
      const library = koffi.load('libc.so.6');
      return {
        addressOf: koffi.address,
        trim: library.func('int malloc_trim(size_t)'),
        advise: library.func('int madvise(uintptr_t, size_t, int)'),
      };
    })
    .catch(() => undefined);
  return loading;
}

/** The allocator keeps what has been freed, often hundreds of megabytes, until it is told this. */
export async function trimAllocator(): Promise<void> {
  (await glibc())?.trim(0);
}

/** Gives up the whole pages within a buffer whose content is no longer needed. They read as zeros afterwards. */
export async function discardPages(memory: ArrayBufferLike): Promise<void> {
  const calls = await glibc();
  if (!calls) return;
  const address = calls.addressOf(memory);
  const skipped = ALIGNMENT - Number(address % BigInt(ALIGNMENT));
  const length = Math.floor((memory.byteLength - skipped) / ALIGNMENT) * ALIGNMENT;
  if (length > 0) calls.advise(address + BigInt(skipped), length, MADV_DONTNEED);
}
