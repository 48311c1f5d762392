/** Arithmetic on 64-bit integers held as two words, with no BigInt. */
import { setWords, tape } from './arena.js';
import { Kind } from './node.js';

const WORD = 2 ** 32;

export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** The nearest double to the integer in `slot`. */
export function approximate(slot: number, isUnsigned: boolean): number {
  'use inline';
  const high = tape[slot + 1]!;
  return (isUnsigned ? high >>> 0 : high) * WORD + (tape[slot]! >>> 0);
}

/** Whether an integer, given as its low word and its unbounded high part, is in the range of `kind`. */
export function isInRange(kind: Kind, low: number, high: number): boolean {
  'use inline';
  switch (kind) {
    case Kind.Long:
      return high >= -(2 ** 31) && high < 2 ** 31;
    case Kind.Ulong:
      return high >= 0 && high < WORD;
    case Kind.Uint:
      return high === 0;
    default:
      return high === low >> 31;
  }
}

/**
 * Stores `whole * factor + addend`, and tells whether it is in the range of `kind`. The low word is exact by modular
 * arithmetic, and a double's rounding error is far too small to change the high one.
 */
export function storeProduct(slot: number, kind: Kind, whole: number, factor: number, addend: number): boolean {
  'use inline';
  const low = (Math.imul(whole | 0, factor) + addend) | 0;
  const high = Math.floor((whole * factor + addend - (low >>> 0)) / WORD + 0.5);
  setWords(slot, low, high | 0);
  return isInRange(kind, low, high);
}

/** The result of `divide`. */
export const division = { quotient: 0.5, remainder: 0 };

/** Divides, rounding down, by at most 1e9. Exact when the quotient is below 2^53. */
export function divide(slot: number, isUnsigned: boolean, divisor: number): void {
  'use inline';
  let quotient = Math.floor(approximate(slot, isUnsigned) / divisor);
  let remainder = (tape[slot]! - Math.imul(quotient | 0, divisor)) | 0;
  if (remainder < 0 || remainder >= divisor) {
    const correction = Math.floor(remainder / divisor);
    quotient += correction;
    remainder = (remainder - correction * divisor) | 0;
  }
  division.quotient = quotient;
  division.remainder = remainder;
}

export function negate(from: number, to: number): void {
  'use inline';
  const low = tape[from]!;
  setWords(to, -low | 0, (~tape[from + 1]! + (low === 0 ? 1 : 0)) | 0);
}

/** The integer in `slot`, for errors and rare values. */
export function toBigInt(slot: number, isUnsigned: boolean): bigint {
  const high = tape[slot + 1]!;
  return (BigInt(isUnsigned ? high >>> 0 : high) << 32n) + BigInt(tape[slot]! >>> 0);
}
