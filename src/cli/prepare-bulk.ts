import { existsSync, statSync } from 'node:fs';
import { wrapPasses } from '../pipeline/pass.js';
import { dedicateProcess, LONG_JOB_BYTES } from '../pipeline/threads/placement.js';
import { startThreads } from '../pipeline/threads/pool.js';
import { avoidStuckCode, optimisingLate } from './tune-engine.js';

/** This much is converted before V8 would optimise anything. */
const TINY_JOB_BYTES = 8 * 1024;
/** This much is converted before optimised code would be ready. A long job's first segment is larger. */
const SHORT_JOB_BYTES = 384 * 1024;

function isLargeFile(path: string): boolean {
  return existsSync(path) && statSync(path).size > LONG_JOB_BYTES;
}

/** V8's flags change as late as they can, since that slows whatever loads afterwards. */
export function prepareForBulk(args: string[]): void {
  dedicateProcess();
  let jobBytes = 0;
  wrapPasses((bytes, run) => {
    jobBytes += bytes;
    if (jobBytes < TINY_JOB_BYTES) return run();
    if (jobBytes < SHORT_JOB_BYTES) return optimisingLate(run);
    avoidStuckCode();
    return run();
  });
  process.once('worker', avoidStuckCode);
  // They load while the main thread loads the command.
  if (args.some(isLargeFile)) startThreads();
}
