/** The keywords of numbers and strings, and `enum` and `const`. Each function returns the value's end, or `INVALID`. */

import { compareExact, type ExactNumber, isMultipleOf, parseExact } from '../../schema/json-schema/exact-number.js';
import type { Pattern } from '../../schema/json-schema/pattern.js';
import { bytes, TEMP_SLOT, tape } from '../arena.js';
import { POWERS_OF_TEN } from '../int64.js';
import { Char } from '../json/tokens.js';
import { scanned } from '../text/number.js';
import { spend } from './budget.js';
import { canonicalAt } from './canonical.js';
import { type Check, type NumberRule, SHORT_DIGITS } from './check.js';
import { violate } from './violation.js';

const SHORT_LIMIT = 10 ** SHORT_DIGITS;
const MAX_UTF8_BYTES = 4;
/** Making strings of a value takes about this many steps for each byte. */
export const CANONICAL_STEPS = 4;

function exactAt(start: number, end: number): ExactNumber {
  return parseExact(bytes.toString('latin1', start, end));
}

/** For a number that is written with a fraction or an exponent. In draft 4, no such number is an integer. */
export function checkWhole(check: Check, start: number, end: number): number {
  return check.schema.draft > 4 && exactAt(start, end).exponent >= 0 ? end : violate(check, 'type', start, end);
}

/** The number is the one last scanned. Rounding keeps order, so doubles decide unless they are equal. */
export function checkNumber(check: Check, start: number, end: number): number {
  const decimals = 0 - scanned.lastDigitExponent;
  const isShort = scanned.tailDigits === 0 && scanned.head < SHORT_LIMIT && decimals >= 0 && decimals <= SHORT_DIGITS;
  const nearest = isShort
    ? (scanned.sign * scanned.head) / POWERS_OF_TEN[decimals]!
    : Number(bytes.toString('latin1', start, end));
  const { bounds, multipleOf } = check;
  for (let index = 0; index < bounds.length; index++) {
    const bound = bounds[index]!;
    const isDecided = nearest !== bound.nearest || (isShort && bound.isShort);
    const order = isDecided ? nearest - bound.nearest : compareExact(exactAt(start, end), bound.exact);
    if (order === 0 ? bound.isExclusive : order * bound.side < 0) return violate(check, bound.keyword, start, end);
  }
  if (multipleOf !== undefined && !divides(multipleOf, isShort, start, end))
    return violate(check, 'multipleOf', start, end);
  return check.valueSets.length === 0 ? end : checkListed(check, start, end);
}

function divides(
  { exact, significand, isShort }: NumberRule,
  isValueShort: boolean,
  start: number,
  end: number,
): boolean {
  const zeros = scanned.lastDigitExponent - exact.exponent;
  if (isShort && isValueShort && zeros >= 0 && zeros <= SHORT_DIGITS) {
    const scaled = scanned.head * POWERS_OF_TEN[zeros]!;
    if (scaled < SHORT_LIMIT) return scaled % significand === 0;
  }
  // Long division takes time that grows faster than the digits.
  spend(Math.ceil((end - start + 5 * exact.digits.length) ** 1.5), end);
  return isMultipleOf(exactAt(start, end), exact);
}

/** The string is in `TEMP_SLOT`. */
export function checkString(check: Check, start: number, end: number): number {
  const { minLength, maxLength, pattern } = check;
  const byteCount = tape[TEMP_SLOT + 1]! - tape[TEMP_SLOT]!;
  if (byteCount > maxLength || byteCount <= MAX_UTF8_BYTES * (minLength - 1)) {
    const length = codePointCount(tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!);
    if (length < minLength) return violate(check, 'minLength', start, end);
    if (length > maxLength) return violate(check, 'maxLength', start, end);
  }
  if (pattern !== undefined && !matches(pattern, tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!, end))
    return violate(check, 'pattern', start, end);
  return check.valueSets.length === 0 ? end : checkListed(check, start, end);
}

function codePointCount(start: number, end: number): number {
  let count = 0;
  for (let position = start; position < end; position++) if ((bytes[position]! & 0xc0) !== 0x80) count++;
  return count;
}

/** `reached` is where the text ends in the record, since the span may be an unescaped copy. */
export function matches(pattern: Pattern, start: number, end: number, reached: number): boolean {
  spend(pattern.passes * (1 + end - start), reached);
  return pattern.matches(bytes, start, end, spendInPlace);
}

function spendInPlace(steps: number): void {
  spend(steps, 0);
}

/** A string must be in `TEMP_SLOT`. */
export function checkListed(check: Check, start: number, end: number): number {
  const { valueSets } = check;
  const isString = bytes[start] === Char.Quote;
  for (let index = 0; index < valueSets.length; index++) {
    const { keyword, strings, others } = valueSets[index]!;
    if (isString ? strings.find(tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!) === undefined : !isAmong(others, start, end))
      return violate(check, keyword, start, end);
  }
  return end;
}

function isAmong(values: Set<string>, start: number, end: number): boolean {
  if (values.size === 0) return false;
  spend(CANONICAL_STEPS * (end - start), end);
  return values.has(canonicalAt(start));
}
