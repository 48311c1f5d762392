/** The grammar of a JSON number, which integers, doubles and decimals share. */
import { bytes, wordAt } from '../arena.js';
import { POWERS_OF_TEN } from '../int64.js';
import { CASE_BIT, Char } from '../json/tokens.js';

/** Below this, four more digits still give an integer that a double holds. */
const HEAD_LIMIT = 9e11;
export const MAX_TAIL_DIGITS = 9;
/** An exponent stops growing here, far past any that a value can have. */
export const MAX_WRITTEN_EXPONENT = 2e8;

/** The number last scanned. Its digits are those of `head`, then those of `tail`, then the dropped ones. */
export const scanned = {
  /** 1 or -1. */
  sign: 1,
  head: 0.5,
  tail: 0,
  tailDigits: 0,
  /** At least 21 digits are kept before any is dropped. */
  droppedDigits: 0,
  /** Whether any dropped digit is other than zero. */
  hasMoreDigits: false,
  /** Where its text begins, and where its digits end. */
  start: 0,
  digitsEnd: 0,
  /** The power of ten that its last digit stands for. */
  lastDigitExponent: 0,
};

/** The power of ten that the last kept digit stands for. */
export function scannedExponent(): number {
  'use inline';
  return scanned.lastDigitExponent + scanned.droppedDigits;
}

export function isDigit(byte: number): boolean {
  'use inline';
  return (byte - Char.Zero) >>> 0 <= 9;
}

/** The number that four digits spell, given their values as the bytes of a word. */
function groupValue(digits: number): number {
  'use inline';
  const pairs = (Math.imul(digits, 0x0a01) >>> 8) & 0x00ff00ff;
  return Math.imul(pairs, 0x00640001) >>> 16;
}

/** Returns where the number ends or, complemented and so negative, where it goes wrong. */
export function scanNumber(start: number): number {
  'use inline';
  // The sign is read without a branch, since the processor cannot foresee signs.
  const signBytes = ((bytes[start]! ^ Char.Minus) - 1) >>> 31;
  let position = start + signBytes;
  const first = bytes[position]!;
  if (!isDigit(first) || (first === Char.Zero && isDigit(bytes[position + 1]!))) return ~position;
  scanned.start = start;
  scanned.sign = 1 - 2 * signBytes;
  if (scanned.tailDigits !== 0) {
    scanned.tail = scanned.tailDigits = scanned.droppedDigits = 0;
    scanned.hasMoreDigits = false;
  }

  let head = 0;
  let fractionStart = 0;
  for (;;) {
    // Up to four digits at a time: each byte becomes its digit, and any above nine gets its top bit set.
    let digits = wordAt(position) ^ 0x30303030;
    const others = ((digits + 0x76767676) | digits) & 0x80808080;
    let count = 4;
    if (others !== 0) {
      const shift = Math.clz32(others & (~others + 1));
      count = 3 - (shift >> 3);
      digits = (digits << 8) << shift;
    }
    if (head < HEAD_LIMIT) {
      head = head * POWERS_OF_TEN[count]! + groupValue(digits);
    } else if (scanned.tailDigits + count <= MAX_TAIL_DIGITS) {
      scanned.tail = (scanned.tail * POWERS_OF_TEN[count]! + groupValue(digits)) | 0;
      scanned.tailDigits += count;
    } else {
      fillTail(position, position + count);
    }
    position += count;
    if (others === 0) continue;
    if (bytes[position] !== Char.Point || fractionStart !== 0) break;
    fractionStart = ++position;
  }
  if (fractionStart === position) return ~position;

  scanned.head = head;
  scanned.digitsEnd = position;
  scanned.lastDigitExponent = fractionStart === 0 ? 0 : fractionStart - position;
  return (bytes[position]! | CASE_BIT) === Char.LowerE ? scanExponent(position + 1) | 0 : position;
}

/** Adds digits to the tail until it is full, and drops the rest. */
function fillTail(start: number, end: number): void {
  for (let position = start; position < end; position++) {
    const digit = bytes[position]! - Char.Zero;
    if (scanned.tailDigits < MAX_TAIL_DIGITS) {
      scanned.tail = scanned.tail * 10 + digit;
      scanned.tailDigits++;
    } else {
      scanned.droppedDigits++;
      scanned.hasMoreDigits ||= digit !== 0;
    }
  }
}

function scanExponent(start: number): number {
  const sign = bytes[start];
  let position = sign === Char.Minus || sign === Char.Plus ? start + 1 : start;
  if (!isDigit(bytes[position]!)) return ~position;
  let exponent = 0;
  for (; isDigit(bytes[position]!); position++) {
    exponent = Math.min(exponent * 10 + bytes[position]! - Char.Zero, MAX_WRITTEN_EXPONENT);
  }
  scanned.lastDigitExponent += sign === Char.Minus ? 0 - exponent : exponent;
  return position;
}
