import { statSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { dedicateProcess } from '../pipeline/threads/placement.js';
import { startThreads } from '../pipeline/threads/pool.js';

const LARGE_FILE_BYTES = 8 * 1024 * 1024;

function isLargeFile(path: string): boolean {
  try {
    return statSync(path).size > LARGE_FILE_BYTES;
  } catch {
    return false;
  }
}

/** Runs before the command is loaded or its arguments are understood, so that threads start on the idle cores meanwhile. */
export function prepareForBulk(args: string[]): void {
  dedicateProcess();
  if (args.some(isLargeFile)) startThreads();
}

/**
 * Suits V8 to a process that converts for a long time. Call it once started: a changed flag makes V8 distrust the code
 * that Node has cached for its own modules, so those load more slowly afterwards.
 */
export function tuneEngine(): void {
  // Buffers count as growth of the heap, which is small here. With V8's least factor, a few dozen batches set off a full
  // collection, and those took a fifth of the time. This is its largest.
  setFlagsFromString('--heap-growing-percent=300');
  // The codec is many small functions, more than V8 inlines into one by default.
  setFlagsFromString('--max-inlined-bytecode-size-small=60 --max-inlined-bytecode-size-cumulative=1600');
}
