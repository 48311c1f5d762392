import { isMainThread } from 'node:worker_threads';
import type { Cancellation } from '../../base/cancellation.js';
import type { Limits } from '../../base/limits.js';
import { isMemorySmall } from '../../base/memory-bounds.js';
import { concatenate, giveUp } from '../memory.js';
import { runOnThread } from '../threads/pool.js';
import { compressHere, decompressHere, moreRoom, UNRESERVED_BLOCK_BYTES } from './codecs.js';
import type { Compression } from './format.js';

/** Snappy takes a few milliseconds for this much. */
const MAX_QUICK_SNAPPY_BYTES = 2 * 1024 * 1024;
/** Less is compressed sooner than it is handed to another thread. */
const MIN_BACKGROUND_BYTES = 64 * 1024;

/** Whether the work is too short to hold up other requests. With little memory, the limits keep blocks short enough. */
export function isQuick(compression: Compression, byteLength: number): boolean {
  if (compression === 'snappy') return byteLength <= MAX_QUICK_SNAPPY_BYTES || isMemorySmall();
  return compression === 'uncompressed';
}

/** Blocks share their memory with their neighbours, so only a copy may be given up. */
function copyOf(bytes: Uint8Array): Uint8Array {
  return giveUp(concatenate([bytes]));
}

/**
 * A block's bytes as a container stores them. Slow work goes to a worker thread. With `inBackground`, a large block's
 * quick work leaves this thread too, which suits a caller that has more to do meanwhile.
 */
export function compress(compression: Compression, bytes: Uint8Array, inBackground = false): Promise<Uint8Array> {
  return isMainThread && !isQuick(compression, bytes.length)
    ? runOnThread('compressHere', compression, copyOf(bytes))
    : compressHere(compression, bytes, inBackground && bytes.length > MIN_BACKGROUND_BYTES);
}

/** A large block is decompressed again each time that more memory has been reserved for it. */
export async function decompress(
  compression: Compression,
  bytes: Uint8Array,
  limits: Limits,
  signal?: Cancellation,
): Promise<Uint8Array> {
  for (let room = UNRESERVED_BLOCK_BYTES; ; ) {
    const inflated = await (isMainThread && !isQuick(compression, bytes.length)
      ? runOnThread('decompressHere', compression, copyOf(bytes), room, limits)
      : decompressHere(compression, bytes, room, limits));
    if (inflated !== undefined) return inflated;
    room = moreRoom(room, limits);
    signal?.reserveUpTo?.(room);
  }
}
