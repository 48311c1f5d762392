import { statSync } from 'node:fs';
import { dedicateProcess, LONG_JOB_BYTES, MAX_INLINE_BYTES } from '../pipeline/threads/placement.js';
import { startThreads } from '../pipeline/threads/pool.js';
import { avoidStuckCode } from './tune-engine.js';

/** NaN for anything but a file. */
function sizeOf(path: string): number {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : Number.NaN;
  } catch {
    return Number.NaN;
  }
}

/** Starts the worker threads for a large file early, so that they load while the main thread loads the command. */
export function prepareForBulk(args: string[]): void {
  dedicateProcess();
  if (args.some((arg) => sizeOf(arg) > LONG_JOB_BYTES)) startThreads();
}

/** Changing a flag slows whatever loads afterwards, and small files are done before it could matter. */
export function tuneForBulk(inputs: string[]): void {
  if (inputs.length > 0 && inputs.every((input) => sizeOf(input) < MAX_INLINE_BYTES)) return;
  avoidStuckCode();
}
