/**
 * Doubles and floats to and from decimal text. Both directions scale by a power of ten held as the sum of two doubles,
 * which is good to about 31 digits. That decides all but values on the very edge between two results, and those of
 * extreme size; the engine's own conversion, several times slower, decides these.
 */
import { shortestFloat } from '../../schema/float.js';
import { bytes, doubles, tape, wordAt } from '../arena.js';
import { POWERS_OF_TEN } from '../int64.js';
import { noteRounding } from '../json/style.js';
import { Char } from '../json/tokens.js';
import { Kind } from '../node.js';
import { writeDigits, writeEightDigits, writeSmallInteger } from './integer.js';
import { scanNumber, scanned, scannedExponent } from './number.js';

const POWER_RANGE = 80;
const TEN_HIGH = Float64Array.from({ length: 2 * POWER_RANGE + 1 }, (_, index) => Number(`1e${index - POWER_RANGE}`));
const TEN_LOW = TEN_HIGH.map((high, index) => {
  const power = 10n ** BigInt(Math.abs(index - POWER_RANGE));
  const scaled = index < POWER_RANGE ? (1n << 400n) / power : power << 400n;
  return Number(scaled - BigInt(high * 2 ** 400)) / 2 ** 400;
});

const SMALLEST_SCALED = 1e-37;
const LARGEST_SCALED = 1e60;
const TWO_RANGE = 200;
const POWERS_OF_TWO = Float64Array.from({ length: 2 * TWO_RANGE }, (_, index) => 2 ** (index - TWO_RANGE));
/** A value that is this near to halfway between two results, in units of the last digit, is left to the engine. */
const EDGE = 1e-6;
/** Adding this and taking it away rounds to the nearest whole number, and a tie to the even one. */
const ROUNDER = 1.5 * 2 ** 52;
const EXPONENT_BITS = 0x7ff00000;
/** The most digits that the engine prints. */
const MAX_PRECISION = 100;

/** What rounding took from `a * b`, by Dekker's splitting into halves whose products are exact. */
function productError(a: number, b: number): number {
  'use inline';
  const aSplit = a * 134217729;
  const aHigh = aSplit - (aSplit - a);
  const aLow = a - aHigh;
  const bSplit = b * 134217729;
  const bHigh = bSplit - (bSplit - b);
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/**
 * Stores the number last scanned as the nearest float or double, and tells whether that is finite. It is a loss if the
 * stored value, rounded to as many digits as the text has, does not give the text back.
 */
export function storeFloating(kind: Kind, slot: number): boolean {
  'use inline';
  const decimals = 0 - scanned.lastDigitExponent;
  // With both operands exact, the one rounding is the right one.
  if (scanned.tailDigits === 0 && decimals >= 0 && decimals < POWERS_OF_TEN.length) {
    const nearest = (scanned.sign * scanned.head) / POWERS_OF_TEN[decimals]!;
    doubles[slot >> 1] = kind === Kind.Float ? Math.fround(nearest) : nearest;
    // Digits that fit the significand always come back.
    if (scanned.head >= (kind === Kind.Float ? 2 ** 23 : 2 ** 52)) checkQuotient(slot, decimals);
  } else {
    storeByScaling(kind, slot);
  }
  return (~tape[slot + 1]! & EXPONENT_BITS) !== 0;
}

function checkQuotient(slot: number, decimals: number): void {
  const stored = Math.abs(doubles[slot >> 1]!);
  const power = POWERS_OF_TEN[decimals]!;
  checkError(slot, Math.abs(stored * power - scanned.head + productError(stored, power)), 1);
}

function storeByScaling(kind: Kind, slot: number): void {
  const { sign, head, tail, tailDigits } = scanned;
  const exponent = scannedExponent();
  if (!scanned.hasMoreDigits && Math.abs(exponent) <= POWER_RANGE) {
    const shift = POWERS_OF_TEN[tailDigits]!;
    const digits = head * shift + tail;
    const digitsError = productError(head, shift) + (tail - (digits - head * shift));
    const power = TEN_HIGH[exponent + POWER_RANGE]!;
    const high = digits * power;
    const low = productError(digits, power) + digits * TEN_LOW[exponent + POWER_RANGE]! + digitsError * power;
    const nearest = high + low;
    if (nearest + (high - nearest + low) * (1 + EDGE) === nearest) {
      const stored = kind === Kind.Float ? Math.fround(nearest) : nearest;
      doubles[slot >> 1] = sign * stored;
      checkError(slot, Math.abs(high - stored + low), power);
      return;
    }
  }
  storeByEngine(kind, slot);
}

/** `error` is how far the value in `slot` is from the number last scanned, whose last kept digit stands for `unit`. */
function checkError(slot: number, error: number, unit: number): void {
  'use inline';
  if (error <= unit / 2) return;
  // Zeros at the end of the text claim no precision.
  let zeros = 0 - scanned.droppedDigits;
  for (let at = scanned.digitsEnd - 1; bytes[at] === Char.Zero || bytes[at] === Char.Point; at--)
    if (bytes[at] === Char.Zero) zeros++;
  // The values below a power of two lie closer together, so its shortest text may be the farther of two.
  const allowed = isPowerOfTwo(slot) ? 1 - EDGE : 0.5 + EDGE;
  if (error > allowed * unit * TEN_HIGH[POWER_RANGE + zeros]!) noteRounding();
}

function isPowerOfTwo(slot: number): boolean {
  'use inline';
  return tape[slot] === 0 && (tape[slot + 1]! & 0xfffff) === 0;
}

function storeByEngine(kind: Kind, slot: number): void {
  const text = bytes.toString('latin1', scanned.start, scanNumber(scanned.start));
  const stored = kind === Kind.Float ? Math.fround(Number(text)) : Number(text);
  doubles[slot >> 1] = stored;
  const digits = significantDigits(text);
  if (digits === significantDigits(String(stored))) return;
  if (digits !== significantDigits(stored.toPrecision(Math.min(digits.length, MAX_PRECISION)))) noteRounding();
}

function significantDigits(text: string): string {
  return /^[-0]*([1-9](?:\d*[1-9])?)/.exec(text.replace('.', ''))?.[1] ?? '';
}

/** Writes the finite value in `slot` with the fewest digits that read back to it, laid out as JavaScript does. */
export function writeDouble(slot: number, isFloat: boolean, start: number): number {
  const value = Math.abs(doubles[slot >> 1]!);
  const highWord = tape[slot + 1]!;
  bytes[start] = Char.Minus;
  let out = start + (highWord >>> 31);
  // Many parsers take `-0` for the integer zero.
  if (value === 0 && highWord < 0) return out + bytes.write('0.0', out);
  if (value < 1e7) {
    // Up to 15 digits that read back to a double are its shortest form. A float's own may be shorter still.
    const whole = value | 0;
    const fraction = ((value - whole) * 1e8 + 0.5) | 0;
    const isShort = fraction === 0 || (!isFloat && value >= 1e-6);
    if (isShort && (whole * 1e8 + fraction) / 1e8 === value) {
      out = writeSmallInteger(whole, out);
      if (fraction === 0) return out;
      bytes[out] = Char.Point;
      return trimZeros(writeEightDigits(fraction, out + 1));
    }
  }
  return writeByScaling(slot, isFloat, out);
}

function trimZeros(digitsEnd: number): number {
  'use inline';
  let end = digitsEnd;
  for (let zeros = 4; zeros === 4; end -= zeros) zeros = Math.clz32(wordAt(end - 4) ^ 0x30303030) >> 3;
  return end;
}

function writeByScaling(slot: number, isFloat: boolean, out: number): number {
  const value = Math.abs(doubles[slot >> 1]!);
  const highWord = tape[slot + 1]!;
  if (value < SMALLEST_SCALED || value > LARGEST_SCALED) return writeByEngine(slot, isFloat, out);

  const binaryExponent = ((highWord >>> 20) & 0x7ff) - 1023;
  // 78913 / 2^18 is the logarithm of two.
  let exponent = (binaryExponent * 78913) >> 18;
  if (value >= TEN_HIGH[exponent + 1 + POWER_RANGE]!) exponent++;

  // Scale to 9 digits for a float and 17 for a double, of which the first 9 are set aside in `upper`.
  const powerIndex = (isFloat ? 8 : 16) - exponent + POWER_RANGE;
  const power = TEN_HIGH[powerIndex]!;
  let upper = isFloat ? 0 : (value * power * 1e-8) | 0;
  const rest = value * power - upper * 1e8 + (productError(value, power) + value * TEN_LOW[powerIndex]!);

  // Every number within these distances reads back to the value, so take the one with the fewest digits.
  const above = POWERS_OF_TWO[binaryExponent - (isFloat ? 24 : 53) + TWO_RANGE]! * power;
  const isUneven = isPowerOfTwo(slot);
  const below = isUneven ? above / 2 : above;
  let lower = 0;
  for (let zeros = isFloat ? 3 : 2; ; zeros--) {
    const unit = TEN_HIGH[POWER_RANGE + zeros]!;
    let round = (rest / unit + ROUNDER - ROUNDER) * unit;
    if (isUneven && rest - round > below + EDGE) round += unit;
    const excess = Math.abs(rest - round) - (isUneven && round < rest ? below : above);
    if (Math.abs(excess) <= EDGE) return writeByEngine(slot, isFloat, out);
    lower = round | 0;
    if (excess < 0) break;
  }

  const carry = isFloat ? lower : lower < 0 ? -1 : lower >= 1e8 ? 1 : 0;
  upper += carry;
  lower = isFloat ? 0 : (lower - carry * 1e8) | 0;
  return upper === 1e9 ? layOut(1e8, 0, exponent + 1, out) : layOut(upper, lower, exponent, out);
}

/** Writes nine digits and eight more, less their trailing zeros; the first stands for ten to the `exponent`. */
function layOut(upper: number, lower: number, exponent: number, out: number): number {
  'use inline';
  const isScientific = exponent < -6 || exponent > 20;
  const wholeDigits = isScientific ? 1 : exponent + 1;
  let first = out + 1;
  if (wholeDigits <= 0) {
    bytes[out] = Char.Zero;
    bytes[first++] = Char.Point;
    for (let zeros = wholeDigits; zeros < 0; zeros++) bytes[first++] = Char.Zero;
  }
  const leading = (upper / 1e8) | 0;
  let end = writeEightDigits((upper - leading * 1e8) | 0, writeDigits(leading, 1, first));
  if (lower !== 0) end = writeEightDigits(lower, end);
  end = trimZeros(end);
  if (wholeDigits <= 0) return end;

  const point = out + wholeDigits;
  for (let at = out; at < point; at++) bytes[at] = at + 1 < end ? bytes[at + 1]! : Char.Zero;
  if (end > point + 1) bytes[point] = Char.Point;
  else end = point;
  if (!isScientific) return end;
  bytes[end] = Char.LowerE;
  bytes[end + 1] = exponent < 0 ? Char.Minus : Char.Plus;
  return writeSmallInteger(Math.abs(exponent), end + 2);
}

function writeByEngine(slot: number, isFloat: boolean, out: number): number {
  const value = Math.abs(doubles[slot >> 1]!);
  return out + bytes.write(String(isFloat ? shortestFloat(value) : value), out, 'latin1');
}
