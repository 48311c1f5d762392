import { statSync } from 'node:fs';
import { dedicateProcess, LONG_JOB_BYTES } from '../pipeline/threads/placement.js';
import { startThreads } from '../pipeline/threads/pool.js';

function isLargeFile(path: string): boolean {
  try {
    return statSync(path).size > LONG_JOB_BYTES;
  } catch {
    return false;
  }
}

/** Starts the worker threads for a large file early, so that they load while the main thread loads the command. */
export function prepareForBulk(args: string[]): void {
  dedicateProcess();
  if (args.some(isLargeFile)) startThreads();
}
