import { crc32, deflateRawSync, inflateRawSync } from 'node:zlib';
import { GatewayError } from '../../base/errors.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { loadDriver } from '../../base/optional-driver.js';
import { asBuffer, VarintReader } from '../bytes.js';
import { concatenate } from '../memory.js';
import type { Compression } from './format.js';

interface BlockCodec {
  /** With `inBackground`, a library that can do so works on one of Node's own threads. */
  compress(bytes: Buffer, inBackground: boolean): Uint8Array | Promise<Uint8Array>;
  /** Undefined when the block would inflate past `maxBytes`. Throws when it is damaged. */
  decompress(
    bytes: Buffer,
    maxBytes: number,
    isChecked: boolean,
  ): Uint8Array | undefined | Promise<Uint8Array | undefined>;
}

/** What a block may come to before its memory has to be reserved. */
export const UNRESERVED_BLOCK_BYTES = 4 * 1024 * 1024;
const CRC_BYTES = 4;
/** WebAssembly's 32-bit memory has to hold a block in both its forms. */
const MAX_WASM_BLOCK_BYTES = 1024 * 1024 * 1024;
const ZSTANDARD_MAGIC = 0x28b52ffd;
const UNSIZED_EMPTY_FRAME = Buffer.from('28b52ffd0000010000', 'hex');

const LOADERS: Record<Compression, () => Promise<BlockCodec>> = {
  uncompressed: async () => ({ compress: (bytes) => bytes, decompress: (bytes) => bytes }),

  async snappy() {
    // Its output is copied into memory of ours, since that of the library is freed only long after.
    const { compress, compressSync, uncompressSync } = await import('snappy');
    return {
      async compress(bytes, inBackground) {
        const compressing = (inBackground ? compress : compressSync)(bytes, { copyOutputData: true });
        const checksum = Buffer.allocUnsafe(CRC_BYTES);
        checksum.writeUInt32BE(crc32(bytes));
        return concatenate([await compressing, checksum]);
      },
      decompress(bytes, maxBytes, isChecked) {
        if (new VarintReader(bytes).unsigned() > maxBytes) return undefined;
        const inflated = uncompressSync(bytes.subarray(0, -CRC_BYTES), { copyOutputData: true }) as Buffer;
        if (isChecked || crc32(inflated) === bytes.readUInt32BE(bytes.length - CRC_BYTES)) return inflated;
        throw new Error('wrong checksum');
      },
    };
  },

  deflate: async () => ({
    compress: (bytes) => deflateRawSync(bytes),
    decompress: (bytes, maxOutputLength) =>
      unlessTooLarge(/larger than/, () => inflateRawSync(bytes, { maxOutputLength, chunkSize: 128 * 1024 })),
  }),

  async zstandard() {
    const zstd = await import('@bokuweb/zstd-wasm');
    await zstd.init();
    return {
      compress: (bytes) => zstd.compress(bytes, 3),
      decompress(bytes, maxBytes) {
        const defaultHeapSize = Math.min(maxBytes, MAX_WASM_BLOCK_BYTES);
        if (declaredZstandardSize(bytes) > defaultHeapSize) return undefined;
        // The library makes room for the first frame alone, unless that declares no size. Code -70 is "no room".
        const frames = Buffer.concat([UNSIZED_EMPTY_FRAME, bytes]);
        return unlessTooLarge(/code -70$/, () => zstd.decompress(frames, { defaultHeapSize }));
      },
    };
  },

  async bzip2() {
    const decoder = await (await import('@foxglove/wasm-bz2')).default.init();
    return {
      async compress(bytes) {
        bzip2Encoder ??= loadBzip2Encoder();
        const { encoder } = await bzip2Encoder;
        const { error, output } = encoder.compressBZ2(bytes, 9, 30);
        if (error !== 0) throw new Error(`bzip2 failed with code ${error}`);
        return output.slice();
      },
      decompress: (bytes, maxBytes) =>
        unlessTooLarge(/BZ_OUTBUFF_FULL/, () => decoder.decompress(bytes, Math.min(maxBytes, MAX_WASM_BLOCK_BYTES))),
    };
  },

  async xz() {
    const { XzReadableStream } = (await import('xz-decompress')).default;
    return {
      async compress(bytes) {
        const { default: lzma } = await loadDriver('lzma-native', 'Writing xz', () => import('lzma-native'));
        // The dictionary of preset 2 already spans a block; higher ones only cost memory.
        return lzma.compress(Buffer.from(bytes), { preset: 2, synchronous: true });
      },
      async decompress(bytes, maxBytes) {
        const chunks: Uint8Array[] = [];
        let length = 0;
        for await (const chunk of new XzReadableStream(new Blob([bytes]).stream())) {
          length += chunk.length;
          if (length > maxBytes) return undefined;
          chunks.push(chunk);
        }
        return Buffer.concat(chunks);
      },
    };
  },
};

let bzip2Encoder: ReturnType<typeof loadBzip2Encoder> | undefined;

/** It hooks the process's error events, so it is loaded only to write, and only ever on a worker thread. */
async function loadBzip2Encoder(): Promise<{ encoder: import('libbzip2-wasm').Encoder }> {
  const { default: load } = await import('libbzip2-wasm');
  // The module is a thenable of itself, which a promise would unwrap for ever.
  return new Promise((resolve) => load().then((encoder) => resolve({ encoder })));
}

function unlessTooLarge(complaint: RegExp, inflate: () => Uint8Array): Uint8Array | undefined {
  try {
    return inflate();
  } catch (error) {
    if (error instanceof Error && complaint.test(error.message)) return undefined;
    throw error;
  }
}

/** The content size in a frame header (RFC 8878, 3.1.1.1), or 0 where it is absent or too short to matter. */
function declaredZstandardSize(frame: Buffer): number {
  if (frame.readUInt32BE(0) !== ZSTANDARD_MAGIC) return 0;
  const descriptor = frame.readUInt8(4);
  const windowBytes = descriptor & 0x20 ? 0 : 1;
  const position = 5 + windowBytes + [0, 1, 2, 4][descriptor & 3]!;
  if (descriptor >> 6 === 3) return Number(frame.readBigUInt64LE(position));
  return descriptor >> 6 === 2 ? frame.readUInt32LE(position) : 0;
}

const loaded: Partial<Record<Compression, Promise<BlockCodec>>> = {};

function codecOf(compression: Compression): Promise<BlockCodec> {
  loaded[compression] ??= LOADERS[compression]();
  return loaded[compression];
}

export async function compressHere(
  compression: Compression,
  bytes: Uint8Array,
  inBackground = false,
): Promise<Uint8Array> {
  return (await codecOf(compression)).compress(asBuffer(bytes), inBackground);
}

/** Few formats declare a block's size, so room for it is found by trying. */
export function moreRoom(room: number, limits: Limits): number {
  return Math.min(4 * room, limits.maxBlockBytes);
}

/** Undefined when the block needs more than `room`, and the limit allows more. */
export async function decompressHere(
  compression: Compression,
  bytes: Uint8Array,
  room: number,
  limits: Limits,
  isChecked = false,
): Promise<Uint8Array | undefined> {
  const codec = await codecOf(compression);
  let inflated: Uint8Array | undefined;
  try {
    inflated = await codec.decompress(asBuffer(bytes), Math.min(room, limits.maxBlockBytes), isChecked);
  } catch (cause) {
    throw new GatewayError('malformed_binary', `a block is damaged: it does not decompress as ${compression}`, {
      cause,
    });
  }
  if (inflated === undefined && room < limits.maxBlockBytes) return undefined;
  if (inflated === undefined || inflated.length > limits.maxBlockBytes) {
    throw limitExceeded('the decompressed size of a block', 'maxBlockBytes', limits);
  }
  return inflated;
}
