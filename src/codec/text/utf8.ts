import { isUtf8 } from 'node:buffer';
import { viewOf, wordAt } from '../arena.js';
import { Fault } from '../fault.js';

/** Up to here, ruling out all but ASCII is quicker than the native call. */
const MAX_SCANNED_BYTES = 256;

/** False for long text, whatever it holds. */
export function isShortAscii(start: number, end: number): boolean {
  'use inline';
  const length = end - start;
  if (length > MAX_SCANNED_BYTES) return false;
  // The last word may overlap the one before it.
  let bits = length < 4 ? wordAt(start) & ~(-1 << (length << 3)) : wordAt(end - 4);
  for (let at = start; at < end - 4; at += 4) bits |= wordAt(at);
  return (bits & 0x80808080) === 0;
}

export function requireUtf8(start: number, end: number): void {
  'use inline';
  if (isShortAscii(start, end)) return;
  checkUtf8(start, end);
}

/** The native check, with no shortcut for ASCII. */
function checkUtf8(start: number, end: number): void {
  if (!isUtf8(viewOf(start, end))) throw new Fault('invalid_value', 'expected text in UTF-8, found other bytes', start);
}
