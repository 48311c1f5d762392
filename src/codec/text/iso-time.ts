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

/** Stands for text that is not two digits. It is too large for any part of a date. */
const NO_DIGITS = 10_000;

function twoDigits(at: number): number {
  'use inline';
  const digits = wordAt(at) ^ 0x3030;
  return (((digits + 0x7676) | digits) & 0x8080) !== 0 ? NO_DIGITS : (Math.imul(digits, 0x0a01) >> 8) & 0xff;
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

/** Parses a date, with or without a time and an offset. Returns where it ends, or -1. */
export function parseTimestamp(start: number, end: number): number {
  if (!parseDate(start, end)) return -1;
  parsedTime.hasOffset = false;
  parsedTime.offsetSeconds = 0;
  const dateEnd = start + DATE_LENGTH;
  const separator = dateEnd < end ? bytes[dateEnd]! : 0;
  if ((separator | CASE_BIT) !== Char.LowerT && separator !== Char.Space) {
    parsedTime.secondOfDay = parsedTime.nanos = 0;
    parsedTime.hasFinerDigits = parsedTime.isStrict = false;
    return dateEnd;
  }
  const timeEnd = parseTime(dateEnd + 1, end);
  if (timeEnd < 0) return -1;
  const offsetEnd = parseOffset(timeEnd, end);
  if (separator !== Char.UpperT || offsetEnd === timeEnd) parsedTime.isStrict = false;
  return offsetEnd;
}

/** Parses `Z`, `+02`, `+0200` or `+02:00`, after a space or none. Returns where it ends, which is `start` if there is none. */
function parseOffset(start: number, end: number): number {
  'use inline';
  const at = bytes[start] === Char.Space ? start + 1 : start;
  const sign = at < end ? bytes[at]! : 0;
  if (at !== start || sign === (Char.UpperZ | CASE_BIT)) parsedTime.isStrict = false;
  const offsetEnd = (sign & ~CASE_BIT) === Char.UpperZ ? at + 1 : parseHoursAndMinutes(sign, at + 1, end) | 0;
  parsedTime.hasOffset = offsetEnd >= 0;
  return offsetEnd >= 0 ? offsetEnd : start;
}

function parseHoursAndMinutes(sign: number, start: number, end: number): number {
  const hours = start + 2 <= end ? twoDigits(start) : NO_DIGITS;
  if ((sign !== Char.Plus && sign !== Char.Minus) || hours > 23) return -1;
  const hasColon = bytes[start + 2] === Char.Colon;
  const minutesStart = start + (hasColon ? 3 : 2);
  const minutes = minutesStart + 2 <= end ? twoDigits(minutesStart) : NO_DIGITS;
  const hasMinutes = minutes <= 59;
  const seconds = hours * 3600 + (hasMinutes ? minutes * 60 : 0);
  parsedTime.isStrict &&= hasColon && hasMinutes;
  parsedTime.offsetSeconds = sign === Char.Minus ? 0 - seconds : seconds;
  return hasMinutes ? minutesStart + 2 : start + 2;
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
