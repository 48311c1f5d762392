import { avroType } from './avro-types.js';
import { type Decoder, type Encoder, headerOf, messageDecoder, type SchemaFile } from './codec.js';

/** Batches are encoded into one buffer, which is much quicker than joining a `toBuffer` of each record. */
const scratch = Buffer.allocUnsafeSlow(2 ** 30);

export function avroDecoder(sources: SchemaFile[], projection?: SchemaFile): Decoder {
  return messageDecoder(sources, (source) => {
    const writer = avroType(source);
    const reader = projection ? avroType(projection) : writer;
    const resolver = projection && reader.createResolver(writer);
    return (bytes, start) => reader.decode(bytes, start, resolver).value;
  });
}

export function avroEncoder(schema: SchemaFile): Encoder {
  const type = avroType(schema);
  const header = headerOf(schema);
  const encodeAt = (value: object, start: number): number => {
    for (let at = 0; at < header.length; at++) scratch[start + at] = header[at]!;
    return type.encode(value, scratch, start + header.length);
  };
  return {
    one: (value) => Buffer.from(scratch.subarray(0, encodeAt(value, 0))),
    batch: () => {
      let position = 0;
      const write = (value: object): void => {
        const start = position + 1;
        let length = encodeAt(value, start) - start;
        const extraLengthBytes = length < 2 ** 7 ? 0 : length < 2 ** 14 ? 1 : 2;
        if (extraLengthBytes) scratch.copyWithin(start + extraLengthBytes, start, start + length);
        const end = start + extraLengthBytes + length;
        for (; length >= 128; length >>>= 7) scratch[position++] = length | 128;
        scratch[position] = length;
        position = end;
      };
      return { write, finish: () => Buffer.from(scratch.subarray(0, position)) };
    },
  };
}
