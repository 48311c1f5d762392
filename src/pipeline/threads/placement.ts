import { isMemorySmall } from '../../base/memory-bounds.js';
import {
  hasFreeThread,
  hasRunningTasks,
  hasThreads,
  isMainThreadOccupied,
  occupyMainThread,
  startThreads,
  threadCount,
} from './pool.js';

/** The main thread may convert this much of one job itself, which takes a few milliseconds. */
export const MAX_INLINE_BYTES = 1024 * 1024;
/** A job that has its process to itself ends sooner without a thread, unless it is longer than this. */
export const LONG_JOB_BYTES = 8 * 1024 * 1024;
/** With one core, the main thread converts segments up to this size in one turn of the event loop. */
const MAX_TURN_BYTES = 2 * 1024 * 1024;
/** Below this, handing a batch to a thread and back costs too large a share of what converting it does. */
export const MIN_SHARED_BYTES = 48 * 1024;

let isDedicated = false;
let workedThisTurn = false;
let workedThisCallback = false;

/**
 * Declares that this process runs one job and serves nobody else. Its main thread then converts whatever the workers
 * have no room for, which saves starting one more worker and compiling the codec there.
 */
export function dedicateProcess(): void {
  isDedicated = true;
}

/** Says that a job of at least this size is coming, so that the threads that it will need start meanwhile. */
export function expectJob(bytes: number): void {
  if (bytes <= LONG_JOB_BYTES) return;
  startThreads();
  // Reading and storing keep a server's main thread busy, and a further thread repays its start only in a longer job.
  if (!isDedicated) occupyMainThread();
}

/**
 * Whether requests are waiting for each other, which shows when an earlier callback in this turn of the event loop also
 * had a batch to convert. A caller that converts in a loop stays within one callback, and gains nothing from a thread.
 */
function isContended(): boolean {
  return hasRunningTasks() || (workedThisTurn && !workedThisCallback);
}

/**
 * Whether a segment of `bytes`, which brings its job to `jobBytes`, goes to a worker thread. A large job's segments do,
 * so that they delay no other request, except on one core, where alternating on the main thread does as well. Those of
 * a medium job go when they would otherwise wait for the main thread.
 */
export function belongsOnThread(bytes: number, jobBytes: number): boolean {
  if (bytes >= MIN_SHARED_BYTES && isMainThreadOccupied()) return true;
  if (isDedicated) return jobBytes > (hasThreads() ? MAX_INLINE_BYTES : LONG_JOB_BYTES) && hasFreeThread();
  if (threadCount() === 1) return bytes > MAX_TURN_BYTES && !isMemorySmall();
  if (jobBytes > MAX_INLINE_BYTES) return true;
  if (bytes < MIN_SHARED_BYTES) return false;
  if (isContended() && hasFreeThread()) return true;
  if (!workedThisTurn) setImmediate(() => (workedThisTurn = false));
  if (!workedThisCallback) process.nextTick(() => (workedThisCallback = false));
  workedThisTurn = workedThisCallback = true;
  return false;
}
