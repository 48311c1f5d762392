/**
 * Spark 2 counted days before 15 October 1582 in the Julian calendar, and gave timestamps before 1900 the offset that
 * their zone has today. Rebasing keeps the date and the time of day that such a value stood for, as Spark 3 does.
 */
import { BRANCH, ENTRY_WORDS, ROOT_SLOT, SLOT_WORDS, setWords, tape } from '../arena.js';
import { approximate, toBigInt } from '../int64.js';
import { Kind, type Node } from '../node.js';
import type { Reader } from '../plan.js';
import { SECONDS_PER_DAY, toEpochDays } from '../text/calendar.js';
import { type TimeZone, timeZoneOf } from '../text/time-zone.js';

export interface LegacyCalendar {
  /** The zone of the writer's session, if the file names it. */
  timeZone?: string;
}

const FIRST_GREGORIAN_DAY = toEpochDays(1582, 10, 15);
/** 1 March of the Julian year 0, in days since 1970. */
const JULIAN_EPOCH_DAY = -719_470;
const FIRST_UNCHANGED_SECOND = toEpochDays(1900, 1, 1) * SECONDS_PER_DAY;
const NANOSECOND_DIGITS = 9;

const standardOffsets = new WeakMap<TimeZone, number>();

/** The function rebases, in place, the record that `reader` has just put on the tape. */
export function compileRebase({ node, parts }: Reader, timeZone: string): () => void {
  return parts ? () => rebaseFields(parts, ROOT_SLOT, timeZone) : () => rebase(node, ROOT_SLOT, timeZone);
}

function rebase(node: Node, slot: number, timeZone: string): void {
  if (node.form === Kind.Date) {
    const days = rebaseDays(tape[slot]!);
    setWords(slot, days, days >> 31);
  } else if (node.form === Kind.Timestamp) {
    // Spark reads nanoseconds as plain numbers.
    if (node.scale < NANOSECOND_DIGITS) rebaseTimestamp(slot, 10 ** node.scale, timeZone);
  } else if (node.kind === Kind.Union) {
    rebase(node.branches[tape[slot + BRANCH]!]!.node, slot, timeZone);
  } else if (node.kind === Kind.Record) {
    rebaseFields(node.parts, slot, timeZone);
  } else if (node.kind === Kind.Array || node.kind === Kind.Map) {
    const first = tape[slot]! + (node.kind === Kind.Map ? SLOT_WORDS : 0);
    const words = node.kind === Kind.Map ? ENTRY_WORDS : node.items.itemWords;
    for (let index = 0; index < tape[slot + 1]!; index++) rebase(node.items, first + index * words, timeZone);
  }
}

function rebaseFields(parts: Node[], slot: number, timeZone: string): void {
  for (let index = 0; index < parts.length; index++) rebase(parts[index]!, tape[slot]! + index * SLOT_WORDS, timeZone);
}

/** The Gregorian day with the same year, month and day. A 29 February that it lacks becomes 1 March. */
function rebaseDays(days: number): number {
  if (days >= FIRST_GREGORIAN_DAY) return days;
  // This year starts in March, so that a leap day comes last.
  const year = Math.floor((4 * (days - JULIAN_EPOCH_DAY) + 3) / 1461);
  return days + 2 - Math.floor(year / 100) + Math.floor(year / 400);
}

function rebaseTimestamp(slot: number, perSecond: number, timeZone: string): void {
  if (approximate(slot, false) >= FIRST_UNCHANGED_SECOND * perSecond) return;
  const value = toBigInt(slot, false);
  const unit = BigInt(perSecond);
  const seconds = Number(value / unit - (value % unit < 0n ? 1n : 0n));
  const rebased = value + BigInt(rebaseSeconds(seconds, timeZoneOf(timeZone)) - seconds) * unit;
  setWords(slot, Number(BigInt.asIntN(32, rebased)), Number(BigInt.asIntN(32, rebased >> 32n)));
}

function rebaseSeconds(seconds: number, zone: TimeZone): number {
  const shown = seconds + standardOffsetOf(zone);
  const day = Math.floor(shown / SECONDS_PER_DAY);
  const local = shown + (rebaseDays(day) - day) * SECONDS_PER_DAY;
  // No zone changed its offset before 1800, and `Intl` knows only so many years.
  const near = Math.max(local, FIRST_GREGORIAN_DAY * SECONDS_PER_DAY);
  // For a time that the clocks skipped or showed twice, Spark takes the later instant.
  const offset =
    zone.offsetForLocal(near) ?? Math.min(zone.offsetAt(near - SECONDS_PER_DAY), zone.offsetAt(near + SECONDS_PER_DAY));
  return local - offset;
}

/** The offset outside daylight saving time, which is the least that the zone has in a year. */
function standardOffsetOf(zone: TimeZone): number {
  let offset = standardOffsets.get(zone);
  if (offset === undefined) {
    const days = Array.from({ length: 26 }, (_, fortnight) => toEpochDays(2030, 1, 1) + 14 * fortnight);
    offset = Math.min(...days.map((day) => zone.offsetAt(day * SECONDS_PER_DAY)));
    standardOffsets.set(zone, offset);
  }
  return offset;
}
