import { bytes, doubles, TEMP_SLOT, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { divide, division, POWERS_OF_TEN } from '../int64.js';
import { writeLiteral } from '../literal.js';
import { Kind, type Node } from '../node.js';
import { infinitySign } from '../semantic/infinity.js';
import { SECONDS_PER_DAY } from '../text/calendar.js';
import { MAX_DECIMAL_DIGITS, writeDecimal } from '../text/decimal.js';
import { writeDouble } from '../text/double.js';
import { writeInteger } from '../text/integer.js';
import { isPrintableDay, writeDate, writeDateTime, writeFraction, writeTime } from '../text/iso-time.js';
import { readZigzag } from '../varint.js';
import { INFINITY, NAN, NEGATIVE_INFINITY } from './read-number.js';
import { json } from './style.js';
import { Char } from './tokens.js';

/** Puts quotes around what was written from `start + 1` to `end`. */
export function closeQuotes(start: number, end: number): number {
  'use inline';
  bytes[start] = bytes[end] = Char.Quote;
  return end + 1;
}

export function writeFloating({ kind }: Node, slot: number, out: number): number {
  'use inline';
  const value = doubles[slot >> 1]!;
  if (Number.isFinite(value)) return writeDouble(slot, kind === Kind.Float, out);
  return writeLiteral(value > 0 ? INFINITY : value < 0 ? NEGATIVE_INFINITY : NAN, out);
}

/** A number that a Protobuf enum lacks stays a number. */
export function writeEnum(node: Node, slot: number, out: number): number {
  const symbol = node.symbolText.get(tape[slot]!);
  return symbol === undefined ? writeInteger(slot, false, out) : writeLiteral(symbol, out);
}

export function writeDay(slot: number, out: number): number {
  const days = tape[slot]!;
  return isPrintableDay(days) ? closeQuotes(out, writeDate(days, out + 1)) : writeInteger(slot, false, out);
}

export function writeLong({ kind, form }: Node, slot: number, out: number): number {
  const isUnsigned = kind === Kind.Ulong;
  const isQuoted = json.style.quotesLongs && (isUnsigned || kind === Kind.Long) && form !== Kind.Time;
  const end = writeInteger(slot, isUnsigned, isQuoted ? out + 1 : out);
  return isQuoted ? closeQuotes(out, end) : end;
}

/** Writes a time or a timestamp. One that ISO 8601 cannot spell stays an integer, which reads back as well. */
export function writeMoment(node: Node, slot: number, out: number): number {
  if (node.hasInfinities && infinitySign(node, slot) !== 0) return writeInfinity(slot, out);
  const { form, scale } = node;
  divide(slot, false, POWERS_OF_TEN[scale]! | 0);
  const days = Math.floor(division.quotient / SECONDS_PER_DAY);
  if (form === Kind.Time ? days !== 0 : !isPrintableDay(days)) return writeLong(node, slot, out);
  const secondOfDay = (division.quotient - days * SECONDS_PER_DAY) | 0;
  const secondsEnd =
    form === Kind.Time ? writeTime(secondOfDay, out + 1) : writeDateTime(days | 0, secondOfDay, out + 1);
  let end = writeFraction((division.remainder * POWERS_OF_TEN[9 - scale]!) | 0, scale, secondsEnd);
  if (form === Kind.Timestamp) bytes[end++] = Char.UpperZ;
  return closeQuotes(out, end);
}

function writeInfinity(slot: number, out: number): number {
  return out + bytes.write(tape[slot + 1]! < 0 ? '"-infinity"' : '"infinity"', out);
}

export function writeBigDecimal(slot: number, out: number): number {
  const end = tape[slot + 1]!;
  const start = readZigzag(tape[slot]!, end, TEMP_SLOT);
  const length = tape[TEMP_SLOT]!;
  const isWhole =
    tape[TEMP_SLOT + 1] === 0 && length >>> 0 < end - start && readZigzag(start + length, end, TEMP_SLOT) === end;
  const scale = tape[TEMP_SLOT]!;
  if (!isWhole || tape[TEMP_SLOT + 1] !== scale >> 31)
    throw new Fault('invalid_value', 'the bytes are no big-decimal', tape[slot]);
  tape[TEMP_SLOT] = start;
  tape[TEMP_SLOT + 1] = start + length;
  if (scale >= 0 && scale <= MAX_DECIMAL_DIGITS) return writeDecimal(TEMP_SLOT, scale, out);
  const digitsEnd = writeDecimal(TEMP_SLOT, 0, out);
  return digitsEnd + bytes.write(`e${-scale}`, digitsEnd);
}
