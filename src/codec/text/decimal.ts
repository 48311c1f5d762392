/** Decimals between text and Avro's form: an unscaled integer in big-endian two's complement. */
import { bytes, keepScratch, state, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { POWERS_OF_TEN } from '../int64.js';
import { Char } from '../json/tokens.js';
import { writeEightDigits, writeSmallInteger } from './integer.js';
import { scanned } from './number.js';

/** Changing base takes quadratic time. This is twice what PostgreSQL lets a column declare. */
export const MAX_DECIMAL_DIGITS = 2000;
const MAX_DECIMAL_BYTES = Math.ceil(MAX_DECIMAL_DIGITS / Math.log10(256)) + 1;

/** A magnitude, least significant first. A limb of three bytes times 1e8 is still exact in a double. */
const LIMB = 2 ** 24;
const limbs = new Int32Array(MAX_DECIMAL_BYTES);
const digitGroups = new Int32Array(MAX_DECIMAL_BYTES);

function tooLong(): Fault {
  return new Fault('limit_exceeded', `a decimal may have at most ${MAX_DECIMAL_DIGITS} digits`);
}

/** Multiplies the first `count` limbs and adds to them. Returns their new count. */
function multiplyAdd(count: number, factor: number, addend: number): number {
  'use inline';
  let carry = addend;
  let index = 0;
  for (; index < count || carry !== 0; index++) {
    const product = (index < count ? limbs[index]! * factor : 0) + carry;
    carry = (product / LIMB) | 0;
    limbs[index] = product - carry * LIMB;
  }
  return index;
}

export const enum DecimalFit {
  Fits,
  TooManyFractionDigits,
  TooManyDigits,
}

/** Stores the number last scanned in `size` bytes or, for a size of 0, in the fewest. */
export function storeDecimal(precision: number, scale: number, size: number, slot: number): DecimalFit {
  let { head, digitsEnd: end } = scanned;
  if (head === 0) return keepLimbs(0, size, slot);
  let digitsAfterHead = scanned.tailDigits + scanned.droppedDigits;
  let zerosToAdd = scanned.lastDigitExponent + scale;
  while (zerosToAdd < 0) {
    const byte = bytes[--end];
    if (byte === Char.Point) continue;
    if (byte !== Char.Zero) return DecimalFit.TooManyFractionDigits;
    zerosToAdd++;
    if (digitsAfterHead > 0) digitsAfterHead--;
    else head /= 10;
  }
  const roomForHead = Math.min(precision, MAX_DECIMAL_DIGITS) - digitsAfterHead - zerosToAdd;
  if (head >= POWERS_OF_TEN[Math.max(0, Math.min(roomForHead, POWERS_OF_TEN.length - 1))]!) {
    if (precision > MAX_DECIMAL_DIGITS) throw tooLong();
    return DecimalFit.TooManyDigits;
  }
  let count = multiplyAdd(0, 1, head);
  if (digitsAfterHead + zerosToAdd > 0) count = appendDigits(count, end, digitsAfterHead, zerosToAdd);
  return keepLimbs(count, size, slot);
}

/** Appends to the limbs the last `digits` digits before `end`, and then zeros. Returns the new count of limbs. */
function appendDigits(limbCount: number, end: number, digits: number, zeros: number): number {
  let start = end;
  for (let left = digits; left > 0; ) if (bytes[--start] !== Char.Point) left--;
  let count = limbCount;
  let group = 0;
  let groupDigits = 0;
  for (let at = start; at < end + zeros; at++) {
    const byte = at < end ? bytes[at]! : Char.Zero;
    if (byte === Char.Point) continue;
    group = group * 10 + byte - Char.Zero;
    if (++groupDigits < 8) continue;
    count = multiplyAdd(count, 1e8, group);
    group = groupDigits = 0;
  }
  return multiplyAdd(count, POWERS_OF_TEN[groupDigits]! | 0, group);
}

function keepLimbs(count: number, size: number, slot: number): DecimalFit {
  if (size > MAX_DECIMAL_BYTES) throw tooLong();
  const start = state.scratchTop;
  const end = start + 3 * Math.max(count + 1, ((size + 2) / 3) | 0);
  const flip = (scanned.sign >> 1) & (LIMB - 1);
  let carry = flip & 1;
  for (let index = 0, at = end - 3; at >= start; index++, at -= 3) {
    const magnitude = index < count ? limbs[index]! : 0;
    const limb = (magnitude ^ flip) + carry;
    carry = limb >> 24;
    bytes[at] = limb >> 16;
    bytes[at + 1] = limb >> 8;
    bytes[at + 2] = limb;
  }
  const shortest = skipSignBytes(start, end);
  if (size !== 0 && end - shortest > size) return DecimalFit.TooManyDigits;
  keepScratch(slot, size === 0 ? shortest : end - size, end);
  return DecimalFit.Fits;
}

/** Skips leading bytes that only repeat the sign. */
export function skipSignBytes(start: number, end: number): number {
  'use inline';
  let at = start;
  while (at + 1 < end && bytes[at] === (bytes[at + 1]! < 0x80 ? 0 : 0xff)) at++;
  return at;
}

/** Writes the unscaled integer in `slot` with `scale` digits after the point. A negative scale appends zeros. */
export function writeDecimal(slot: number, scale: number, start: number): number {
  const end = tape[slot + 1]!;
  const first = skipSignBytes(tape[slot]!, end);
  if (end - first > MAX_DECIMAL_BYTES || Math.abs(scale) > MAX_DECIMAL_DIGITS) throw tooLong();
  const isNegative = first < end && bytes[first]! >= 0x80;
  const flip = isNegative ? 0xff : 0;
  let count = 0;
  for (let at = end; at > first; count++) {
    let limb = 0;
    for (let shift = 0; shift < 24 && at > first; shift += 8) limb |= (bytes[--at]! ^ flip) << shift;
    limbs[count] = limb;
  }
  let out = start;
  if (isNegative) {
    count = multiplyAdd(count, 1, 1);
    bytes[out++] = Char.Minus;
  }
  return insertPoint(out, writeLimbs(count, out), scale);
}

function writeLimbs(limbCount: number, start: number): number {
  let count = limbCount;
  let groups = 0;
  do {
    let remainder = 0;
    for (let index = count - 1; index >= 0; index--) {
      const dividend = remainder * LIMB + limbs[index]!;
      const quotient = (dividend / 1e8) | 0;
      limbs[index] = quotient;
      remainder = (dividend - quotient * 1e8) | 0;
    }
    digitGroups[groups++] = remainder;
    while (count > 0 && limbs[count - 1] === 0) count--;
  } while (count > 0);
  let out = writeSmallInteger(digitGroups[--groups]!, start);
  while (groups > 0) out = writeEightDigits(digitGroups[--groups]!, out);
  return out;
}

function insertPoint(start: number, end: number, scale: number): number {
  if (scale === 0 || (scale < 0 && bytes[start] === Char.Zero)) return end;
  if (scale < 0) {
    bytes.fill(Char.Zero, end, end - scale);
    return end - scale;
  }
  const point = Math.max(end - scale, start + 1);
  for (let back = 1; back <= scale; back++) {
    bytes[point + 1 + scale - back] = end - back >= start ? bytes[end - back]! : Char.Zero;
  }
  if (end - start <= scale) bytes[start] = Char.Zero;
  bytes[point] = Char.Point;
  return point + 1 + scale;
}
