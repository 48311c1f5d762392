/** Gives memory back once the load has gone. V8 collects only when something is allocated, so it would stay until the next. */
import { performance } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { arenaMemory } from '../codec/transcode.js';
import { collectGarbage } from './garbage.js';
import { discardPages, trimAllocator } from './glibc.js';
import { dropSpares } from './memory.js';
import { residentBytes } from './resident-data.js';

const CHECK_EVERY_MS = 5000;
/** Shares of its time for which the main thread works. */
const IDLE_SHARE = 0.02;
const LIGHT_SHARE = 0.25;
/** Collecting costs optimised code and fresh pages, so under a light load it waits for this many checks in a row. */
const LIGHT_CHECKS = 6;
/** A resident size that has fallen counts too, since a thread that ends leaves garbage behind. */
const MIN_CHANGE_BYTES = 8 * 1024 * 1024;
/** V8 frees dead buffers on another thread, after the collection. */
const SWEEP_MS = 100;

/** The function that it returns stops it. */
export function releaseMemoryWhenIdle(): () => void {
  let since = performance.eventLoopUtilization();
  let settledBytes = residentBytes();
  let lightChecks = 0;
  const timer = setInterval(async () => {
    const { utilization } = performance.eventLoopUtilization(since);
    since = performance.eventLoopUtilization();
    lightChecks = utilization < LIGHT_SHARE ? lightChecks + 1 : 0;
    if (utilization > IDLE_SHARE && lightChecks < LIGHT_CHECKS) return;
    if (Math.abs(residentBytes() - settledBytes) < MIN_CHANGE_BYTES) return;
    lightChecks = 0;
    dropSpares();
    collectGarbage();
    await setTimeout(SWEEP_MS, undefined, { ref: false });
    await discardPages(arenaMemory());
    await trimAllocator();
    settledBytes = residentBytes();
  }, CHECK_EVERY_MS).unref();
  return () => clearInterval(timer);
}
