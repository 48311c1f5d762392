/** Dates and times in ISO 8601. */
import { bytes, wordAt } from '../arena.js';
import { POWERS_OF_TEN } from '../int64.js';
import { CASE_BIT, Char } from '../json/tokens.js';
import {
  civilDate,
  daysInMonth,
  FIRST_DAY,
  LAST_DAY,
  SECONDS_PER_DAY,
  splitEpochDays,
  toEpochDays,
} from './calendar.js';
import { writeDigits, writeEightDigits } from './integer.js';
import { isDigit } from './number.js';

export const DATE_LENGTH = 10;

/** The text last parsed. */
export const parsedTime = {
  days: 0,
  secondOfDay: 0,
  nanos: 0,
  /** Whether digits other than zero follow the nanoseconds. */
  hasFinerDigits: false,
  hasOffset: false,
  offsetSeconds: 0,
  /** Whether a timestamp keeps to RFC 3339, as ProtoJSON demands. */
  isStrict: false,
};

/** Two digits, or a number too large for any part of a date. */
function twoDigits(at: number): number {
  'use inline';
  const digits = wordAt(at) ^ 0x3030;
  return (((digits + 0x7676) | digits) & 0x8080) !== 0 ? 10_000 : (Math.imul(digits, 0x0a01) >> 8) & 0xff;
}

/** Parses `2026-03-01` at `start`. */
export function parseDate(start: number, end: number): boolean {
  'use inline';
  if (end - start < DATE_LENGTH || bytes[start + 4] !== Char.Minus || bytes[start + 7] !== Char.Minus) return false;
  const year = twoDigits(start) * 100 + twoDigits(start + 2);
  const month = twoDigits(start + 5);
  const day = twoDigits(start + 8);
  if (year > 9999 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month)) return false;
  parsedTime.days = toEpochDays(year, month, day);
  return true;
}

/** Parses `14:30`, `14:30:05` or `14:30:05.25`. Returns where it ends, or -1. */
export function parseTime(start: number, end: number): number {
  'use inline';
  if (end - start < 5 || bytes[start + 2] !== Char.Colon) return -1;
  const hour = twoDigits(start);
  const minute = twoDigits(start + 3);
  const hasSeconds = end - start >= 8 && bytes[start + 5] === Char.Colon;
  const second = hasSeconds ? twoDigits(start + 6) : 0;
  if (hour > 23 || minute > 59 || second > 59) return -1;
  parsedTime.secondOfDay = hour * 3600 + minute * 60 + second;
  parsedTime.isStrict = hasSeconds;
  parsedTime.nanos = 0;
  parsedTime.hasFinerDigits = false;
  return hasSeconds ? parseFraction(start + 8, end) : start + 5;
}

/** Parses a point and its digits, if they stand at `start`. Returns where they end, or -1. */
export function parseFraction(start: number, end: number): number {
  'use inline';
  parsedTime.nanos = 0;
  if (start >= end || bytes[start] !== Char.Point) return start;
  let at = start + 1;
  let fraction = 0;
  let digits = 0;
  for (; at < end && isDigit(bytes[at]!); at++) {
    if (digits < 9) {
      fraction = fraction * 10 + bytes[at]! - Char.Zero;
      digits++;
    } else {
      parsedTime.isStrict = false;
      parsedTime.hasFinerDigits ||= bytes[at] !== Char.Zero;
    }
  }
  parsedTime.nanos = (fraction * POWERS_OF_TEN[9 - digits]!) | 0;
  return digits === 0 ? -1 : at;
}

/** Parses a date, with or without a time and an offset, that fills the span. */
export function parseTimestamp(start: number, end: number): boolean {
  if (!parseDate(start, end)) return false;
  parsedTime.hasOffset = false;
  parsedTime.offsetSeconds = 0;
  if (end - start === DATE_LENGTH) {
    parsedTime.secondOfDay = parsedTime.nanos = 0;
    parsedTime.hasFinerDigits = parsedTime.isStrict = false;
    return true;
  }
  const separator = bytes[start + DATE_LENGTH]!;
  if ((separator | CASE_BIT) !== Char.LowerT && separator !== Char.Space) return false;
  const timeEnd = parseTime(start + DATE_LENGTH + 1, end);
  if (separator !== Char.UpperT || timeEnd === end) parsedTime.isStrict = false;
  return timeEnd === end || (timeEnd >= 0 && parseOffset(timeEnd, end));
}

/** Parses `Z`, `+02`, `+0200` or `+02:00`, after a space or none. */
function parseOffset(start: number, end: number): boolean {
  const sign = bytes[start]!;
  if (sign === Char.Space && start + 1 < end && bytes[start + 1] !== Char.Space) {
    parsedTime.isStrict = false;
    return parseOffset(start + 1, end);
  }
  const length = end - start;
  parsedTime.hasOffset = true;
  if (length === 1) {
    parsedTime.isStrict &&= sign === Char.UpperZ;
    return (sign & ~CASE_BIT) === Char.UpperZ;
  }
  const hasColon = length === 6 && bytes[start + 3] === Char.Colon;
  if ((sign !== Char.Plus && sign !== Char.Minus) || (length !== 3 && length !== 5 && !hasColon)) return false;
  const hours = twoDigits(start + 1);
  const minutes = length === 3 ? 0 : twoDigits(end - 2);
  const seconds = hours * 3600 + minutes * 60;
  parsedTime.isStrict &&= hasColon;
  parsedTime.offsetSeconds = sign === Char.Minus ? 0 - seconds : seconds;
  return hours <= 23 && minutes <= 59;
}

/** The timestamp last parsed, less its fraction, as seconds since 1970. Without an offset it counts as UTC. */
export function parsedSeconds(): number {
  'use inline';
  return parsedTime.days * SECONDS_PER_DAY + parsedTime.secondOfDay - parsedTime.offsetSeconds;
}

export function isPrintableDay(days: number): boolean {
  'use inline';
  return days >= FIRST_DAY && days <= LAST_DAY;
}

export function writeDate(days: number, out: number): number {
  'use inline';
  splitEpochDays(days);
  writeDigits(civilDate.year, 4, out);
  writeDigits(civilDate.month, 2, out + 5);
  writeDigits(civilDate.day, 2, out + 8);
  bytes[out + 4] = bytes[out + 7] = Char.Minus;
  return out + DATE_LENGTH;
}

export function writeTime(secondOfDay: number, out: number): number {
  'use inline';
  const minuteOfDay = (secondOfDay / 60) | 0;
  const hour = (minuteOfDay / 60) | 0;
  writeDigits(hour, 2, out);
  writeDigits(minuteOfDay - hour * 60, 2, out + 3);
  writeDigits(secondOfDay - minuteOfDay * 60, 2, out + 6);
  bytes[out + 2] = bytes[out + 5] = Char.Colon;
  return out + 8;
}

export function writeDateTime(days: number, secondOfDay: number, out: number): number {
  'use inline';
  bytes[writeDate(days, out)] = Char.UpperT;
  return writeTime(secondOfDay, out + DATE_LENGTH + 1);
}

/** Writes a point and the first `digits` digits of `nanos`; nothing for no digits. */
export function writeFraction(nanos: number, digits: number, out: number): number {
  'use inline';
  if (digits === 0) return out;
  const tenths = (nanos / 1e8) | 0;
  bytes[out] = Char.Point;
  writeEightDigits((nanos - tenths * 1e8) | 0, writeDigits(tenths, 1, out + 1));
  return out + 1 + digits;
}
