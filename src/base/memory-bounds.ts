/** The `memory` setting, which belongs to the whole process, and the shares of it that each part may take. */
import { totalmem } from 'node:os';
import { getEnvironmentData, isMainThread, setEnvironmentData } from 'node:worker_threads';

const MIB = 1024 * 1024;
const KEY = 'serdegate.memory';

/** Below this, Node, the loaded code and one query leave too little for the bounds to hold. */
export const MIN_MEMORY_BYTES = 256 * MIB;
/** From this much on, buffers have their full sizes, and from the second so have the caches of schemas. */
const AMPLE_BYTES = 1024 * MIB;
const AMPLE_FOR_SCHEMAS_BYTES = 4096 * MIB;
/** What the process holds before any request: Node, the code, and a heap with its garbage. */
const BASE_BYTES = 160 * MIB;
/** A worker thread's heap and arena, and the segments that keep it busy. */
const BYTES_PER_THREAD = 192 * MIB;
/** With smaller batches a stream would spend its time on commits. */
const MIN_BATCH_BYTES = MIB / 4;

let memory = (isMainThread ? undefined : (getEnvironmentData(KEY) as number | undefined)) ?? Number.POSITIVE_INFINITY;

/** Worker threads that start from now on have it too. */
export function setMemory(bytes = Number.POSITIVE_INFINITY): void {
  memory = bytes;
  setEnvironmentData(KEY, bytes);
}

/** Infinite when nothing limits the process. */
export function memoryBytes(): number {
  return memory;
}

/** Node gives 0, or a number far past the machine's memory, where there is no limit. */
export function containerMemory(): number | undefined {
  const bytes = process.constrainedMemory();
  return bytes > 0 && bytes < totalmem() ? bytes : undefined;
}

/** The size of a buffer, given the one that it has when memory is ample. */
export function scaledToMemory(fullSize: number): number {
  return memory >= AMPLE_BYTES ? fullSize : Math.ceil((fullSize * Math.max(memory, MIN_MEMORY_BYTES)) / AMPLE_BYTES);
}

/**
 * What a schema's text counts as in a cache. Parsed and compiled it is many times larger, so with little memory it counts
 * for more, up to `most`.
 */
export function cachedSize(textLength: number, most = 2 * MIB): number {
  return Math.ceil(Math.max(textLength, Math.min((textLength * AMPLE_FOR_SCHEMAS_BYTES) / memory, most)));
}

/** The most that one batch may hold, of each of so many streams. A stream and its client hold several batches' worth. */
export function batchBytesWithinMemory(streams: number): number {
  return Math.max(MIN_BATCH_BYTES, Math.floor(memory / 64 / streams));
}

export function threadsWithinMemory(): number {
  return Math.max(1, Math.floor(memory / BYTES_PER_THREAD));
}

/** Whether memory is too small to spend on a worker thread, which keeps 50 MB once it has had a large record. */
export function isMemorySmall(): boolean {
  return threadsWithinMemory() === 1;
}

/** A request's bytes are copied on their way, and their garbage lingers, so they get a quarter of what is left. */
export function inFlightBytesWithin(bytes: number): number {
  return Math.floor((bytes - BASE_BYTES) / 4);
}
