import { executionAsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';
import { memoryBytes } from '../base/memory-bounds.js';
import { saveCodeCache } from './code-cache.js';

const MIN_BYTES_FOR_GROWTH = 512 * 2 ** 20;
const IS_NODE_20 = process.versions.v8.startsWith('11.');

let avoidsStuckCode = false;

/**
 * Tunes V8 for a process that converts for a long time. Call it after start-up: once a flag has changed, V8 rejects the
 * code that Node has cached for its own modules, so those load more slowly.
 */
export function tuneEngine(): void {
  // Buffers count as growth of the heap, which is small here. With V8's smallest growth factor, full collections
  // come every few dozen batches and take a fifth of the time. This sets its largest factor.
  setFlag('--heap-growing-percent=300');
  if (memoryBytes() < Number.POSITIVE_INFINITY) {
    // A collection must have freed its buffers when it returns, for its effect to be seen.
    setFlag('--no-concurrent-array-buffer-sweeping');
  }
  avoidStuckCode();
  process.nextTick(() => keptTicks.push(executionAsyncResource()));
}

/**
 * If a full collection finds none of `nextTick`'s objects alive, V8 forgets their shape and makes them slowly ever after,
 * which costs a small request a tenth more.
 */
const keptTicks: object[] = [];

/**
 * The young generation would grow to 32 MB or more, much of it while the server loads. So where memory is small this comes
 * first, at the cost of a slower start.
 */
export function limitYoungGeneration(memory: number | undefined): void {
  if (memory === undefined || memory >= MIN_BYTES_FOR_GROWTH) return;
  const stop = (): void => setFlag('--semi-space-growth-factor=1');
  stop();
  // V8 resets the flag whenever a thread starts.
  process.on('worker', (worker) => worker.once('online', stop));
}

/**
 * Node 20's V8 can drop a function's optimised code and keep an optimised entry into its first loop. It then never
 * optimises the function again, and the codec runs at a third of its speed for good. This forbids such entries.
 */
export function avoidStuckCode(): void {
  if (!IS_NODE_20 || avoidsStuckCode) return;
  avoidsStuckCode = true;
  setFlagsFromString('--no-use-osr');
  // What was loaded before can be cached only under the flags of that time.
  process.once('exit', () => {
    setFlag('--use-osr');
    saveCodeCache();
  });
}

/**
 * Runs `work` with V8 waiting fifteen times as long before it optimises a function. A short command would never use the
 * result, and Node waits for the compiler before it exits.
 */
export function optimisingLate<Result>(work: () => Result): Result {
  if (!IS_NODE_20 || avoidsStuckCode) return work();
  setFlagsFromString('--interrupt-budget=1000000');
  try {
    return work();
  } finally {
    // This is V8's default, under which its caches are valid again.
    setFlagsFromString('--interrupt-budget=67584');
  }
}

function setFlag(flag: string): void {
  saveCodeCache();
  setFlagsFromString(flag);
}
