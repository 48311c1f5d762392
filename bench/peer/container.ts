import { once } from 'node:events';
import { crc32 } from 'node:zlib';
import avsc from 'avsc';
import { compressSync, uncompressSync } from 'snappy';
import { avroType } from './avro-types.js';
import type { Decoder, Encoder, SchemaFile } from './codec.js';

type Done = (error: Error | null, bytes: Buffer) => void;

function compressBlock(block: Buffer, done: Done): void {
  const checksum = Buffer.allocUnsafe(4);
  checksum.writeUInt32BE(crc32(block));
  done(null, Buffer.concat([compressSync(block), checksum]));
}

function decompressBlock(compressed: Buffer, done: Done): void {
  const block = uncompressSync(compressed.subarray(0, -4)) as Buffer;
  done(crc32(block) === compressed.readUInt32BE(compressed.length - 4) ? null : new Error('Bad checksum'), block);
}

export function blockEncoder(type: avsc.Schema, options?: object): avsc.streams.BlockEncoder {
  return new avsc.streams.BlockEncoder(type, { codec: 'snappy', codecs: { snappy: compressBlock }, ...options });
}

/** Takes the type that is already compiled, in place of compiling the header's for each file. */
export function blockDecoder(type: avsc.Type): avsc.streams.BlockDecoder {
  return new avsc.streams.BlockDecoder({ codecs: { snappy: decompressBlock }, parseHook: () => type });
}

export function containerDecoder(schema: SchemaFile): Pick<Decoder, 'batch'> {
  const type = avroType(schema);
  return { batch: async (body, emit) => void (await once(blockDecoder(type).on('data', emit).end(body), 'end')) };
}

export function containerEncoder(schema: SchemaFile): Pick<Encoder, 'batch'> {
  const type = avroType(schema);
  return {
    batch: () => {
      const chunks: Buffer[] = [];
      const encoder = blockEncoder(type).on('data', (chunk: Buffer) => chunks.push(chunk));
      return {
        write: (value) => void encoder.write(value),
        finish: () => once(encoder.end(), 'end').then(() => Buffer.concat(chunks)),
      };
    },
  };
}
