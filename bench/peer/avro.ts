import { avroType } from './avro-types.js';
import { type Decoder, type Encoder, headerOf, messageDecoder, type SchemaFile } from './codec.js';

/**
 * Batches are encoded into one buffer, which is much quicker than joining a `toBuffer` of each record. It grows on need,
 * since V8 answers a very large one with a collection.
 */
let scratch = Buffer.allocUnsafeSlow(2 ** 22);
/** For a longer length before a record. */
const SPARE_BYTES = 4;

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
    const end = type.encode(value, scratch, start + header.length);
    if (end >= 0 && end + SPARE_BYTES < scratch.length) return end;
    scratch = Buffer.concat([scratch], 2 * scratch.length);
    return encodeAt(value, start);
  };
  return {
    one: (value) => {
      const end = encodeAt(value, 0);
      return Buffer.from(scratch.subarray(0, end));
    },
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
