import type { MessagePort } from 'node:worker_threads';
import { scaledToMemory } from '../base/memory-bounds.js';

/**
 * Reuses the memory of segments and their output. A conversion makes almost no other garbage, so the collector would
 * let tens of megabytes of it pile up, and each fresh page costs a fault. Other folders use `buffer-pool.ts`.
 */

/** Less than this is quicker to allocate than to keep track of. */
const MIN_TRACKED_BYTES = 16 * 1024;
export const MAX_REUSED_BYTES = 6 * 1024 * 1024;
const MAX_SPARE_BYTES = 16 * 1024 * 1024;
/** Segments differ a little in size, and each should fit the memory of the last. */
const HEADROOM = 1.125;

const reusable = new WeakSet<ArrayBufferLike>();
const givenUp = new WeakSet<ArrayBufferLike>();
/** The most recently used comes last. */
const spares: ArrayBufferLike[] = [];
let spareBytes = 0;

let closedPort: MessagePort | undefined;

/** Like `Buffer.allocUnsafe`, but in memory that `release` keeps for the next caller. */
export function allocate(length: number): Buffer {
  if (length < MIN_TRACKED_BYTES || length > MAX_REUSED_BYTES) return Buffer.allocUnsafe(length);
  const index = spares.findLastIndex(({ byteLength }) => byteLength >= length && byteLength <= 2 * length);
  const memory = index < 0 ? Buffer.allocUnsafeSlow(Math.ceil(length * HEADROOM)).buffer : takeSpare(index);
  reusable.add(memory);
  return Buffer.from(memory, 0, length);
}

function takeSpare(index: number): ArrayBufferLike {
  const [memory] = spares.splice(index, 1);
  spareBytes -= memory!.byteLength;
  return memory!;
}

export function dropSpares(): void {
  while (spares.length > 0) takeSpare(0);
}

/** `Buffer.concat`, in memory from `allocate`. */
export function concatenate(parts: readonly Uint8Array[]): Buffer {
  const bytes = allocate(parts.reduce((sum, { length }) => sum + length, 0));
  let position = 0;
  for (const part of parts) {
    // From shared memory, `set` copies a word or a byte at a time, whereas `fill` is a plain copy.
    if (part.length >= MIN_TRACKED_BYTES) bytes.fill(part, position, position + part.length);
    else bytes.set(part, position);
    position += part.length;
  }
  return bytes;
}

/** Whether no other Buffer was cut from the memory of `bytes`, as happens to small ones. */
export function hasOwnMemory({ buffer, length }: Uint8Array): boolean {
  return reusable.has(buffer) || (length >= MIN_TRACKED_BYTES && length === buffer.byteLength);
}

/** Declares that the caller keeps no view of `bytes`, so whoever reads them last may `release` them. */
export function giveUp<Bytes extends Uint8Array>(bytes: Bytes): Bytes {
  if (hasOwnMemory(bytes) && bytes.buffer instanceof ArrayBuffer) givenUp.add(bytes.buffer);
  return bytes;
}

export function isGivenUp({ buffer }: Uint8Array): boolean {
  return givenUp.has(buffer);
}

/**
 * Frees bytes that were given up, and leaves others alone. Memory that is not from `allocate` is freed by detaching it,
 * which has a cost: from the first time on, V8 checks for that at every access to a typed array on this thread.
 */
export function release({ buffer }: Uint8Array): void {
  if (!givenUp.delete(buffer) || buffer.byteLength === 0) return;
  if (!reusable.delete(buffer)) {
    detach(buffer as ArrayBuffer);
    return;
  }
  spares.push(buffer);
  spareBytes += buffer.byteLength;
  while (spareBytes > scaledToMemory(MAX_SPARE_BYTES)) takeSpare(0);
}

function detach(buffer: ArrayBuffer): void {
  closedPort ??= new MessageChannel().port1;
  closedPort.close();
  closedPort.postMessage(undefined, [buffer]);
}

/** Gives up the caller's own bytes if they can be reused, or are so many that detaching them is worth its cost. */
export function spare(bytes: Uint8Array): Uint8Array {
  return reusable.has(bytes.buffer) || bytes.length > MAX_REUSED_BYTES ? giveUp(bytes) : bytes;
}

/** Gives up and releases the caller's own bytes, which nobody may read again. */
export function recycle(bytes: Uint8Array): void {
  release(spare(bytes));
}
