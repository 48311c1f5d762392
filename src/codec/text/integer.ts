import { endianness } from 'node:os';
import { bytes, putWord, setWords, TEMP_SLOT, tape } from '../arena.js';
import { divide, division, negate, POWERS_OF_TEN, storeProduct } from '../int64.js';
import { Char } from '../json/tokens.js';
import { Kind } from '../node.js';
import { MAX_TAIL_DIGITS, scanned, scannedExponent } from './number.js';

const MAX_KEPT_DIGITS = 15 + MAX_TAIL_DIGITS;

/** Stores the number last scanned, and tells whether it is whole and in the range of `kind`. */
export function storeInteger(kind: Kind, slot: number): boolean {
  'use inline';
  if (scanned.head >= 2 ** 31 || scanned.lastDigitExponent !== 0) return storeWideInteger(kind, slot);
  const value = Math.imul(scanned.sign, scanned.head);
  setWords(slot, value, value >> 31);
  return value >= 0 || kind <= Kind.Long;
}

function storeWideInteger(kind: Kind, slot: number): boolean {
  if (scanned.hasMoreDigits || (scannedExponent() !== 0 && !applyExponent())) return false;
  const { sign, head, tail, tailDigits } = scanned;
  return storeProduct(slot, kind, sign * head, POWERS_OF_TEN[tailDigits]! | 0, Math.imul(sign, tail));
}

/** For integers spelt `1e3` or `5.0`. Tells whether the number is whole and short enough. */
function applyExponent(): boolean {
  const { head, tail, tailDigits } = scanned;
  const exponent = scannedExponent();
  if (head === 0) return true;
  if (Math.abs(exponent) > MAX_KEPT_DIGITS) return false;
  const digits = BigInt(head) * 10n ** BigInt(tailDigits) + BigInt(tail);
  const power = 10n ** BigInt(Math.abs(exponent));
  const value = exponent > 0 ? digits * power : digits / power;
  const tailPower = 10n ** BigInt(MAX_TAIL_DIGITS);
  scanned.head = Number(value / tailPower);
  scanned.tail = Number(value % tailPower);
  scanned.tailDigits = MAX_TAIL_DIGITS;
  return exponent > 0 || digits % power === 0n;
}

/** The four digits of each number below 10,000, as one word. */
const QUADS = quadTable();

/** It is made as text, since a loop of that length would take a millisecond at each start. */
function quadTable(): Int32Array {
  const pairs = Array.from({ length: 100 }, (_, value) => String(value).padStart(2, '0'));
  const digits = Buffer.from(pairs.map((upper) => upper + pairs.join(upper)).join(''), 'latin1');
  return new Int32Array(new Uint8Array(endianness() === 'LE' ? digits : digits.swap32()).buffer);
}

/** Writes the last `count` digits, from one to four, of a value below 10,000. */
export function writeDigits(value: number, count: number, out: number): number {
  'use inline';
  putWord(out, QUADS[value]! >> (32 - 8 * count));
  return out + count;
}

export function writeEightDigits(value: number, out: number): number {
  'use inline';
  const upper = (value / 10_000) | 0;
  return writeDigits(value - upper * 10_000, 4, writeDigits(upper, 4, out));
}

/** Writes a value below 1e8 with no leading zeros. */
export function writeSmallInteger(value: number, out: number): number {
  'use inline';
  const upper = (value / 10_000) | 0;
  const leading = upper === 0 ? value : upper;
  const end = writeDigits(leading, leading < 100 ? (leading < 10 ? 1 : 2) : leading < 1000 ? 3 : 4, out);
  return upper === 0 ? end : writeDigits(value - upper * 10_000, 4, end);
}

export function writeInteger(slot: number, isUnsigned: boolean, out: number): number {
  'use inline';
  const high = tape[slot + 1]!;
  const sign = isUnsigned ? 0 : high >> 31;
  // One less than the magnitude of a negative value.
  const flipped = tape[slot]! ^ sign;
  if (high !== sign || flipped >>> 0 >= 1e8 - 1) return writeWideInteger(slot, isUnsigned, out);
  // The digits overwrite the sign unless it is needed, since the processor cannot foresee signs.
  bytes[out] = Char.Minus;
  return writeSmallInteger(flipped - sign, out - sign);
}

function writeWideInteger(slot: number, isUnsigned: boolean, start: number): number {
  let out = start;
  let magnitude = slot;
  if (!isUnsigned && tape[slot + 1]! < 0) {
    bytes[out++] = Char.Minus;
    magnitude = TEMP_SLOT;
    negate(slot, magnitude);
  }
  divide(magnitude, true, 1e8);
  const { quotient, remainder } = division;
  const top = (quotient / 1e8) | 0;
  const middle = (quotient - top * 1e8) | 0;
  out = writeSmallInteger(top || middle || remainder, out);
  if (top !== 0) out = writeEightDigits(middle, out);
  return quotient === 0 ? out : writeEightDigits(remainder, out);
}
