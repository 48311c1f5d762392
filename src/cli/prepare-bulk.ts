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

/** Runs before the command is loaded or its arguments are understood, so that threads start on the idle cores meanwhile. */
export function prepareForBulk(args: string[]): void {
  dedicateProcess();
  if (args.some(isLargeFile)) startThreads();
}
