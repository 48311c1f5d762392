/**
 * In DuckDB's process, batches and results leave large copies but too few objects to set off a collection, and the process
 * would be ended for its garbage. Elsewhere there is no `gc`, and this does nothing.
 */
const MAX_YOUNG_BYTES = 2 ** 20;
const MAX_OLD_BYTES = 8 * 2 ** 20;

let youngBytes = 0;
let oldBytes = 0;

export function noteGarbage(bytes: number): void {
  youngBytes += bytes;
  if (youngBytes < MAX_YOUNG_BYTES) return;
  oldBytes += youngBytes;
  youngBytes = 0;
  const isFull = oldBytes >= MAX_OLD_BYTES;
  if (isFull) oldBytes = 0;
  setImmediate(() => (isFull ? globalThis.gc?.() : globalThis.gc?.({ type: 'minor' })));
}
