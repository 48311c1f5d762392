import { hasFreeThread, hasRunningTasks, hasThreads, leaveCoreToMainThread, THREAD_COUNT } from './pool.js';

/** How much of one job the main thread may do itself: a few milliseconds' worth. */
export const MAX_INLINE_BYTES = 1024 * 1024;
/** A job that has its process to itself ends sooner without a thread, unless it is longer than this. */
export const LONG_JOB_BYTES = 8 * 1024 * 1024;
/** The largest segment that the main thread takes in one turn. */
const MAX_TURN_BYTES = 2 * 1024 * 1024;
/** Below this, handing a batch to a thread and back costs too large a share of what converting it does. */
export const MIN_SHARED_BYTES = 48 * 1024;

let isDedicated = false;
let workedThisTurn = false;
let workedThisCallback = false;

/**
 * For a process that runs one job and serves nobody else. Its main thread then converts whatever the workers have no
 * room for, which saves starting one of them and compiling the codec there.
 */
export function dedicateProcess(): void {
  isDedicated = true;
  leaveCoreToMainThread();
}

/**
 * Whether requests are waiting for each other: an earlier callback of this turn of the event loop also had a batch to
 * convert. One caller that converts in a loop stays within one callback, and gains nothing from a thread.
 */
function isContended(): boolean {
  return hasRunningTasks() || (workedThisTurn && !workedThisCallback);
}

/**
 * Whether `bytes` of work, which bring their job to `jobBytes`, go to a worker thread. Large jobs do, so that they hold
 * up nobody; with one core, taking turns on the main thread serves as well. Middling jobs go when they would otherwise
 * queue for the main thread.
 */
export function belongsOnThread(bytes: number, jobBytes: number): boolean {
  if (isDedicated) return jobBytes > (hasThreads() ? MAX_INLINE_BYTES : LONG_JOB_BYTES) && hasFreeThread();
  if (THREAD_COUNT === 1) return bytes > MAX_TURN_BYTES;
  if (jobBytes > MAX_INLINE_BYTES) return true;
  if (bytes < MIN_SHARED_BYTES) return false;
  if (isContended() && hasFreeThread()) return true;
  if (!workedThisTurn) setImmediate(() => (workedThisTurn = false));
  if (!workedThisCallback) process.nextTick(() => (workedThisCallback = false));
  workedThisTurn = workedThisCallback = true;
  return false;
}
