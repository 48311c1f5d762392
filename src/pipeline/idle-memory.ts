/** Gives memory back once the load has gone. V8 collects only when something is allocated, so it would stay until the next. */
import { performance } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { arenaMemory } from '../codec/transcode.js';
import { collectGarbage } from './garbage.js';
import { discardPages, trimAllocator } from './glibc.js';
import { dropSpares } from './memory.js';
import { residentBytes } from './resident-data.js';

const CHECK_EVERY_MS = 2500;
/** A main thread that works for more than this share of its time would soon need the memory again. */
const BUSY_SHARE = 0.25;
/** A resident size that has fallen counts too, since a thread that ends leaves garbage behind. */
const MIN_CHANGE_BYTES = 8 * 1024 * 1024;
/** V8 frees dead buffers on another thread, after the collection. */
const SWEEP_MS = 100;

/** The function that it returns stops it. */
export function releaseMemoryWhenIdle(): () => void {
  let since = performance.eventLoopUtilization();
  let settledBytes = residentBytes();
  const timer = setInterval(async () => {
    const isBusy = performance.eventLoopUtilization(since).utilization > BUSY_SHARE;
    since = performance.eventLoopUtilization();
    if (isBusy || Math.abs(residentBytes() - settledBytes) < MIN_CHANGE_BYTES) return;
    dropSpares();
    collectGarbage();
    await setTimeout(SWEEP_MS, undefined, { ref: false });
    await discardPages(arenaMemory());
    await trimAllocator();
    settledBytes = residentBytes();
  }, CHECK_EVERY_MS).unref();
  return () => clearInterval(timer);
}
