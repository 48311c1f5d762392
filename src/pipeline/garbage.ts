/**
 * Keeps garbage within its share of `memory`. V8 would let 64 MB of dead buffers lie on each thread, and its heap grow
 * to several times what is live.
 */
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { isMainThread } from 'node:worker_threads';
import { memoryBytes } from '../base/memory-bounds.js';
import { trimAllocator } from './glibc.js';
import { residentBytes, residentDataBytes } from './resident-data.js';

const GARBAGE_SHARE = isMainThread ? 1 / 16 : 1 / 32;
/**
 * Past this share of `memory`, the process allows half the garbage and half the large requests, and past the second
 * only one of those. The rest is for what is under way.
 */
const SHORT_SHARE = 0.75;
const FULL_SHARE = 0.83;
const CHECK_EVERY_MS = 5;
const WATCH_EVERY_MS = 20;
/** Looking costs an idle process 2% of a core, so it waits until the main thread has worked for this long. */
const WATCH_AFTER_WORK_MS = 1;
const TRIM_EVERY_MS = 100;

type Collector = (options?: { type: 'minor' }) => void;

let collect: Collector | undefined;
let leastBytes = Number.POSITIVE_INFINITY;
let checkedAtMs = 0;
let usedBytes = 0;
let withChildrenBytes = 0;

function allocatedBytes(): number {
  const heap = getHeapStatistics();
  return heap.used_heap_size + heap.external_memory;
}

/** It is cheap enough to call for each pass. */
export function collectGarbageIfDue(): void {
  const memory = memoryBytes();
  if (memory === Number.POSITIVE_INFINITY || performance.now() - checkedAtMs < CHECK_EVERY_MS) return;
  const allowed = (memory * GARBAGE_SHARE) / (isMemoryShort() ? 2 : 1);
  const bytes = allocatedBytes();
  leastBytes = Math.min(leastBytes, bytes);
  if (bytes - leastBytes > allowed) {
    collector()({ type: 'minor' });
    if (allocatedBytes() - leastBytes > allowed * 0.75) collectGarbage();
  }
  usedBytes = Math.max(residentBytes(), withChildrenBytes);
  checkedAtMs = performance.now();
}

export function collectGarbage(): void {
  collector()();
  leastBytes = allocatedBytes();
}

function collector(): Collector {
  if (collect) return collect;
  setFlagsFromString('--expose-gc');
  collect = runInNewContext('gc') as Collector;
  return collect;
}

/** Whether the process and its children were close to `memory` at the last look. This covers what no request is charged for. */
export function isMemoryShort(): boolean {
  return usedBytes > SHORT_SHARE * memoryBytes();
}

export function isMemoryFull(): boolean {
  return usedBytes > FULL_SHARE * memoryBytes();
}

/** For work that runs no passes, such as sealing. The function that it returns stops it. */
export function watchGarbage(): () => void {
  let workedMs = 0;
  let trimmedAtMs = 0;
  const timer = setInterval(() => {
    if (performance.eventLoopUtilization().active - workedMs < WATCH_AFTER_WORK_MS) return;
    withChildrenBytes = residentDataBytes(process.pid);
    collectGarbageIfDue();
    workedMs = performance.eventLoopUtilization().active;
    if (!isMemoryShort() || performance.now() - trimmedAtMs < TRIM_EVERY_MS) return;
    trimmedAtMs = performance.now();
    void trimAllocator();
  }, WATCH_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    usedBytes = 0;
    withChildrenBytes = 0;
  };
}
