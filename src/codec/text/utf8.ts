import { isUtf8 } from 'node:buffer';
import { viewOf, wordAt } from '../arena.js';
import { Fault } from '../fault.js';

/** Up to here, ruling out all but ASCII is quicker than the native call. */
const MAX_SCANNED_BYTES = 256;

export function requireUtf8(start: number, end: number): void {
  'use inline';
  if (end - start <= MAX_SCANNED_BYTES) {
    let bits = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) bits |= wordAt(at);
    bits |= wordAt(at) & ((1 << (8 * (end - at))) - 1);
    if ((bits & 0x80808080) === 0) return;
  }
  if (!isUtf8(viewOf(start, end))) throw new Fault('invalid_value', 'expected text in UTF-8, found other bytes', start);
}
