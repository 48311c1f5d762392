import { bytes, OUTPUT_END, setWords, TEMP_SLOT, tape, textOf } from '../arena.js';
import { Fault } from '../fault.js';
import { POWERS_OF_TEN, storeProduct } from '../int64.js';
import { Kind, type Node } from '../node.js';
import { storeInfinity } from '../semantic/infinity.js';
import { DATE_LENGTH, parseDate, parsedSeconds, parsedTime, parseTime, parseTimestamp } from '../text/iso-time.js';
import { scanNumber } from '../text/number.js';
import { readNumber } from './read-number.js';
import { readString } from './string.js';
import { changedValue, json, noteRounding } from './style.js';
import { Char } from './tokens.js';
import { wrongValue } from './value-fault.js';

/** Reads a date or time that is given as its integer. Callers share this one expansion of `readNumber`. */
export function readUnits(node: Node, start: number, slot: number): number {
  if (json.style.isExact) throw changedValue('a number does not say what unit of time it counts');
  return readNumber(node, start, slot);
}

export function readDate(node: Node, start: number, slot: number): number {
  if (bytes[start] !== Char.Quote) return readUnits(node, start, slot);
  const end = readString(start, slot);
  if (tape[slot + 1]! - tape[slot]! !== DATE_LENGTH || !parseDate(tape[slot]!, tape[slot + 1]!)) {
    throw wrongValue(node, start, '; give a day of the calendar as in "2026-03-01"');
  }
  setWords(slot, parsedTime.days, parsedTime.days >> 31);
  return end;
}

export function readTime(node: Node, start: number, slot: number): number {
  if (bytes[start] !== Char.Quote) return readUnits(node, start, slot);
  const end = readString(start, slot);
  if (parseTime(tape[slot]!, tape[slot + 1]!) !== tape[slot + 1]) {
    if (node.isImplied && scanNumber(tape[slot]!) === tape[slot + 1]) return readUnits(node, start, slot);
    throw wrongValue(node, start, '; give a time of day as in "14:30:00"');
  }
  storeInUnit(node, parsedTime.secondOfDay, slot);
  return end;
}

/**
 * Parses the string at `quote` into `parsedTime`, and returns where it ends. If it is no timestamp, returns -1 and leaves
 * its text in `TEMP_SLOT`.
 */
export function scanTimestamp(quote: number): number {
  'use inline';
  // Only text with escapes has to be read as a string first.
  const stop = parseTimestamp(quote + 1, OUTPUT_END);
  return stop >= 0 && bytes[stop] === Char.Quote ? stop + 1 : scanEscapedTimestamp(quote);
}

function scanEscapedTimestamp(quote: number): number {
  const end = readString(quote, TEMP_SLOT);
  return parseTimestamp(tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!) === tape[TEMP_SLOT + 1] ? end : -1;
}

export function readTimestamp(node: Node, start: number, slot: number): number {
  if (bytes[start] !== Char.Quote) return readUnits(node, start, slot);
  const end = scanTimestamp(start);
  const isLocal = node.form === Kind.LocalTimestamp;
  if (end < 0) {
    if (scanNumber(tape[TEMP_SLOT]!) === tape[TEMP_SLOT + 1]) return readUnits(node, start, slot);
    if (node.hasInfinities && /^-?infinity$/i.test(textOf(TEMP_SLOT))) return readInfinity(node, start, slot);
    throw wrongValue(node, start, `; give a date and time as in "2026-03-01T14:30:00${isLocal ? '' : 'Z'}"`);
  }
  if (isLocal && parsedTime.hasOffset) throw wrongValue(node, start, ', whose offset a local time cannot keep');
  if (!isLocal && !parsedTime.hasOffset) applyTimeZone(start);
  if (!storeInUnit(node, parsedSeconds(), slot)) throw wrongValue(node, start, ', which is out of its range');
  return end;
}

function readInfinity(node: Node, start: number, slot: number): number {
  const end = readString(start, TEMP_SLOT);
  storeInfinity(node, bytes[tape[TEMP_SLOT]!] === Char.Minus ? -1 : 1, slot);
  return end;
}

export function applyTimeZone(position: number): void {
  const { timeZone } = json.style;
  const offset = timeZone.offsetForLocal(parsedSeconds());
  if (offset === undefined) {
    const detail = `the clocks of ${timeZone.name} skip this time or show it twice; give its offset, as in +02:00`;
    throw new Fault('ambiguous_value', detail, position);
  }
  parsedTime.offsetSeconds = offset;
}

/** Digits below the type's unit are dropped, which counts as a loss. */
export function storeInUnit(node: Node, seconds: number, slot: number): boolean {
  'use inline';
  const nanosPerUnit = POWERS_OF_TEN[9 - node.scale]!;
  const fraction = (parsedTime.nanos / nanosPerUnit) | 0;
  if (fraction * nanosPerUnit !== parsedTime.nanos || parsedTime.hasFinerDigits) noteRounding();
  return storeProduct(slot, node.kind, seconds, POWERS_OF_TEN[node.scale]! | 0, fraction);
}
