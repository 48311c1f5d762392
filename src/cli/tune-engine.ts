import { setFlagsFromString } from 'node:v8';

/**
 * Tunes V8 for a process that converts for a long time. Call it after start-up: once a flag has changed, V8 rejects the
 * code that Node has cached for its own modules, so those load more slowly.
 */
export function tuneEngine(): void {
  // Buffers count as growth of the heap, which is small here. With V8's smallest growth factor, full collections
  // come every few dozen batches and take a fifth of the time. This sets its largest factor.
  setFlagsFromString('--heap-growing-percent=300');
  avoidStuckCode();
}

/**
 * Node 20's V8 can drop a function's optimised code and keep an optimised entry into its first loop. It then never
 * optimises the function again, and the codec runs at a third of its speed for good. This forbids such entries.
 */
export function avoidStuckCode(): void {
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--no-use-osr');
}
