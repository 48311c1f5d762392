import { bytes, copyBytes, keepScratch, setWords, state, TEMP_SLOT, tape } from '../arena.js';
import type { Fault } from '../fault.js';
import { Literal, startsWith } from '../literal.js';
import { Kind, type Node, Token } from '../node.js';
import { DecimalFit, MAX_DECIMAL_DIGITS, storeDecimal } from '../text/decimal.js';
import { storeFloating } from '../text/double.js';
import { storeInteger } from '../text/integer.js';
import { MAX_WRITTEN_EXPONENT, scanNumber, scanned } from '../text/number.js';
import { writeVarint } from '../varint.js';
import { requireCompleteNumber } from './scanner.js';
import { readString } from './string.js';
import { Dialect, json } from './style.js';
import { Char, tokenAt } from './tokens.js';
import { wrongKind, wrongValue } from './value-fault.js';

export const NAN = new Literal('"NaN"');
export const INFINITY = new Literal('"Infinity"');
export const NEGATIVE_INFINITY = new Literal('"-Infinity"');

/** Each name, with the high word of the double that it stands for. */
const NON_FINITE: [Literal, number][] = [
  [NAN, 0x7ff80000],
  [INFINITY, 0x7ff00000],
  [NEGATIVE_INFINITY, 0xfff00000 | 0],
];

const RANGES: Partial<Record<Kind, string>> = {
  [Kind.Int]: '-2147483648 to 2147483647',
  [Kind.Uint]: '0 to 4294967295',
  [Kind.Long]: '-9223372036854775808 to 9223372036854775807',
  [Kind.Ulong]: '0 to 18446744073709551615',
};

/** Scans the number at `start` into `scanned`, and returns where the value ends. */
function scanValue(node: Node, start: number): number {
  'use inline';
  const isQuoted = bytes[start] === Char.Quote;
  const stringEnd = isQuoted ? readQuoted(node, start) | 0 : 0;
  const end = scanNumber(isQuoted ? tape[TEMP_SLOT]! : start);
  if (isQuoted) {
    if (end !== tape[TEMP_SLOT + 1]) throw wrongKind(node, start);
    return stringEnd;
  }
  if (end < 0 || end === state.end) requireNumber(node, start, end);
  return end;
}

/** Reads a number's quoted text into `TEMP_SLOT`, if its type may be quoted. */
function readQuoted(node: Node, start: number): number {
  const mayBeQuoted = node.kind === Kind.Long || node.kind > Kind.Double || json.style.dialect === Dialect.Proto;
  if (!mayBeQuoted) throw wrongKind(node, start);
  return readString(start, TEMP_SLOT);
}

function requireNumber(node: Node, start: number, end: number): void {
  if (tokenAt(start) !== Token.Number) throw wrongKind(node, start);
  requireCompleteNumber(end);
}

/** Reads an integer, a float or a double. */
export function readNumber(node: Node, start: number, slot: number): number {
  'use inline';
  const { kind } = node;
  if (kind >= Kind.Float && bytes[start] === Char.Quote) {
    const nameEnd = readNonFinite(start, slot);
    if (nameEnd !== start) return nameEnd;
  }
  const end = scanValue(node, start);
  if (!(kind < Kind.Float ? storeInteger(kind, slot) : storeFloating(kind, slot))) throw outOfRange(node, start);
  return end;
}

function outOfRange(node: Node, start: number): Fault {
  const range = RANGES[node.kind];
  return wrongValue(node, start, range ? `; it takes whole numbers from ${range}` : ', which is out of its range');
}

/** Reads `"NaN"` or an infinity, and returns where it ends. For any other string it returns `start`. */
function readNonFinite(start: number, slot: number): number {
  for (const [text, highWord] of NON_FINITE) {
    if (!startsWith(start, text)) continue;
    setWords(slot, 0, highWord);
    return start + text.length;
  }
  return start;
}

export function readDecimal(node: Node, start: number, slot: number): number {
  const end = scanValue(node, start);
  const fit = storeDecimal(node.precision, node.scale, node.size, slot);
  if (fit === DecimalFit.Fits) return end;
  throw wrongValue(node, start, `, which ${describeMisfit(node, fit)}`);
}

function describeMisfit({ precision, scale }: Node, fit: DecimalFit): string {
  if (fit === DecimalFit.TooManyDigits) return `has more than ${precision - scale} digits before the point`;
  return scale < 0 ? `is not a multiple of 10^${-scale}` : `has more than ${scale} digits after the point`;
}

/** A big-decimal's bytes are themselves Avro: the unscaled integer as bytes, then the scale as an int. */
export function readBigDecimal(node: Node, start: number, slot: number): number {
  const end = scanValue(node, start);
  const scale = 0 - scanned.lastDigitExponent;
  if (
    Math.abs(scale) >= MAX_WRITTEN_EXPONENT / 2 ||
    storeDecimal(MAX_DECIMAL_DIGITS, scale, 0, slot) !== DecimalFit.Fits
  ) {
    throw wrongValue(node, start, `, which has more than ${MAX_DECIMAL_DIGITS} digits or too large an exponent`);
  }
  const first = state.scratchTop;
  const unscaled = writeVarint((tape[slot + 1]! - tape[slot]!) << 1, 0, first);
  keepScratch(
    slot,
    first,
    writeVarint((scale << 1) ^ (scale >> 31), 0, copyBytes(tape[slot]!, tape[slot + 1]!, unscaled)),
  );
  return end;
}
