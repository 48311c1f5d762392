/** Reads the value that a semantic record or text on the tape stands for. */
import { bytes, tape, textOf } from '../arena.js';
import { NULL_SLOT, slotAt } from '../dataset/field-path.js';
import { Char } from '../json/tokens.js';
import { type FieldNode, Kind, type Node } from '../node.js';
import { daysInMonth, toEpochDays } from '../text/calendar.js';
import { MAX_DECIMAL_DIGITS, writeDecimal } from '../text/decimal.js';
import {
  parsedTime,
  parseTime,
  parseTimestamp,
  writeDate,
  writeDateTime,
  writeFraction,
  writeTime,
} from '../text/iso-time.js';
import type { SemanticLayout } from './layout.js';

const NANO_DIGITS = 9;
const MAX_OFFSET_SECONDS = 18 * 3600;
/** Stands for a part that is null, or too large to be one. */
const NO_PART = -(2 ** 31);
const GOOGLE_DECIMAL = /^(?:\+|(-))?(?=\.?\d)0*(\d*)(?:(\.\d+)|\.)?(e[-+]?\d+)?$/i;

export const enum Moment {
  /** It is in `parsedTime`. */
  Whole,
  Infinite,
  NegativeInfinite,
  /** A partial date, the end of the day, a leap second, or something that is no time at all. */
  Other,
}

function slotOfPart(path: [FieldNode] | undefined, record: number): number {
  return path === undefined ? NULL_SLOT : slotAt(path, record);
}

/** A whole number among the parts of the record in `record`. */
export function numberPart(path: [FieldNode] | undefined, record: number): number {
  const slot = slotOfPart(path, record);
  return slot !== NULL_SLOT && tape[slot + 1] === tape[slot]! >> 31 ? tape[slot]! : NO_PART;
}

function isWithin(value: number, least: number, most: number): boolean {
  return value >= least && value <= most;
}

/** Puts a date or a time into `parsedTime`, if the value is a whole one. */
export function loadMoment({ kind, semantic }: Node, slot: number): Moment {
  const layout = semantic!;
  if (kind === Kind.String) return parseText(layout.form, slot) ? Moment.Whole : infinityIn(slot);
  const special = slotOfPart(layout.specialValue, slot);
  if (special !== NULL_SLOT) return infinityIn(special);
  parsedTime.days = parsedTime.secondOfDay = parsedTime.nanos = parsedTime.offsetSeconds = 0;
  parsedTime.hasOffset = layout.form === Kind.Timestamp;
  const isWhole =
    (layout.year === undefined || loadDate(layout, slot)) && (layout.hour === undefined || loadClock(layout, slot));
  return isWhole ? Moment.Whole : Moment.Other;
}

/** Debezium ends even dates and times of day with a Z. */
function parseText(form: Kind, slot: number): boolean {
  const start = tape[slot]!;
  const hasZ = form !== Kind.Timestamp && tape[slot + 1]! > start && bytes[tape[slot + 1]! - 1] === Char.UpperZ;
  const end = tape[slot + 1]! - (hasZ ? 1 : 0);
  if (form !== Kind.Time) return parseTimestamp(start, end) === end;
  parsedTime.days = parsedTime.offsetSeconds = 0;
  return parseTime(start, end) === end;
}

function infinityIn(slot: number): Moment {
  const text = textOf(slot);
  if (/^(?:-|negative_)infinity$/i.test(text)) return Moment.NegativeInfinite;
  return /^(?:\+|positive_)?infinity$/i.test(text) ? Moment.Infinite : Moment.Other;
}

function loadDate(layout: SemanticLayout, slot: number): boolean {
  const year = numberPart(layout.year, slot);
  const month = numberPart(layout.month, slot);
  const day = numberPart(layout.day, slot);
  if (!isWithin(year, 1, 9999) || !isWithin(month, 1, 12) || !isWithin(day, 1, daysInMonth(year, month))) return false;
  parsedTime.days = toEpochDays(year, month, day);
  return true;
}

function loadClock(layout: SemanticLayout, slot: number): boolean {
  const hour = numberPart(layout.hour, slot);
  const minute = numberPart(layout.minute, slot);
  const second = numberPart(layout.second, slot);
  const nanos = numberPart(layout.nanos, slot);
  const offset = layout.offsetSeconds === undefined ? 0 : numberPart(layout.offsetSeconds, slot);
  if (!isWithin(hour, 0, 23) || !isWithin(minute, 0, 59) || !isWithin(second, 0, 59)) return false;
  if (!isWithin(nanos, 0, 1e9 - 1) || !isWithin(offset, -MAX_OFFSET_SECONDS, MAX_OFFSET_SECONDS)) return false;
  parsedTime.secondOfDay = hour * 3600 + minute * 60 + second;
  parsedTime.nanos = nanos;
  parsedTime.offsetSeconds = offset;
  return true;
}

/** Whether the record names its time zone, which its text would leave out. */
export function namesZone({ semantic }: Node, slot: number): boolean {
  return slotOfPart(semantic!.zoneId, slot) !== NULL_SLOT;
}

/** Writes the value as its logical type spells it, without quotes. Returns -1 for one that the type cannot hold. */
export function writeMeaning(node: Node, slot: number, out: number): number {
  const layout = node.semantic!;
  const { form } = layout;
  if (form === Kind.BigDecimal) return writeDecimalParts(layout, slot, out);
  if (loadMoment(node, slot) !== Moment.Whole) return -1;
  const { days, secondOfDay, nanos, offsetSeconds } = parsedTime;
  if (form === Kind.Date) return writeDate(days, out);
  if (offsetSeconds % 60 !== 0) return -1;
  const secondsEnd = form === Kind.Time ? writeTime(secondOfDay, out) : writeDateTime(days, secondOfDay, out);
  const end = writeFraction(nanos, fractionDigits(nanos, numberPart(layout.precision, slot)), secondsEnd);
  return form === Kind.Timestamp ? writeOffset(offsetSeconds, end) : end;
}

/** As many as the value declares, or else the fewest of 0, 3, 6 and 9 that hold it. */
function fractionDigits(nanos: number, declared: number): number {
  if (isWithin(declared, 0, NANO_DIGITS) && nanos % 10 ** (NANO_DIGITS - declared) === 0) return declared;
  return nanos === 0 ? 0 : nanos % 1e6 === 0 ? 3 : nanos % 1e3 === 0 ? 6 : NANO_DIGITS;
}

function writeOffset(seconds: number, out: number): number {
  bytes[out] = seconds === 0 ? Char.UpperZ : seconds < 0 ? Char.Minus : Char.Plus;
  return seconds === 0 ? out + 1 : writeTime(Math.abs(seconds), out + 1) - ':00'.length;
}

function writeDecimalParts(layout: SemanticLayout, record: number, out: number): number {
  const slot = slotOfPart(layout.unscaled ?? layout.digits, record);
  if (slot === NULL_SLOT) return -1;
  if (layout.unscaled === undefined) return writeGoogleDecimal(textOf(slot), out);
  const scale = numberPart(layout.scale, record);
  return Math.abs(scale) <= MAX_DECIMAL_DIGITS ? writeDecimal(slot, scale, out) : -1;
}

/** Google allows spellings that JSON does not, such as `+.5`, and takes an empty text for zero. */
function writeGoogleDecimal(text: string, out: number): number {
  const match = text.length <= MAX_DECIMAL_DIGITS ? GOOGLE_DECIMAL.exec(text || '0') : null;
  if (!match) return -1;
  const [, sign = '', whole, fraction = '', exponent = ''] = match;
  return out + bytes.write(`${sign}${whole || '0'}${fraction}${exponent}`, out, 'latin1');
}
