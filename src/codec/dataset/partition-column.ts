/** One partition column's value in the record on the tape: as the words of a key, or as Spark spells it. */

import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { shortestFloat } from '../../schema/float.js';
import type { EnumType } from '../../schema/model.js';
import {
  bytes,
  doubles,
  PRESENT,
  ROOT_SLOT,
  SLOT_WORDS,
  state,
  TEMP_SLOT,
  tape,
  textOf,
  wordAt,
  ZERO_SLOT,
} from '../arena.js';
import { approximate, divide, division, POWERS_OF_TEN, toBigInt } from '../int64.js';
import { type FieldNode, Kind, type Node } from '../node.js';
import { infinitySign } from '../semantic/infinity.js';
import { loadMoment, Moment, numberPart } from '../semantic/value.js';
import { civilDate, SECONDS_PER_DAY, splitEpochDays } from '../text/calendar.js';
import { writeDecimal } from '../text/decimal.js';
import { storeInteger } from '../text/integer.js';
import { isPrintableDay, parsedSeconds, parsedTime, parseTimestamp, writeDate, writeTime } from '../text/iso-time.js';
import { scanNumber } from '../text/number.js';
import { type TimeZone, timeZoneOf } from '../text/time-zone.js';
import { NULL_SLOT, pathTo, slotAt } from './field-path.js';

export const DATE_PARTS = ['year', 'month', 'day', 'hour', 'date'] as const;
export type DatePart = (typeof DATE_PARTS)[number];

/** What a whole number can count since 1970, with the digits of each after the second. */
export const EPOCH_DIGITS = { seconds: 0, millis: 3, micros: 6 } as const;
export type EpochUnit = keyof typeof EPOCH_DIGITS;

/** File systems allow no longer name for a folder. */
export const MAX_VALUE_BYTES = 255;
/** Stands for null in a key. Neither a part of a date nor a value's first word can equal it. */
const NULL_WORD = -(2 ** 30);

export interface PartitionKey {
  /** The index of each field on the way to the value. Empty for the time of ingestion. */
  fields: number[];
  /** The fields are among the columns that follow the record's own. */
  isTrailing?: boolean;
  /** The record lacks the field, as a tombstone may. */
  isNull?: boolean;
  part?: DatePart;
  /** The field is a whole number that stands for a timestamp. */
  epochUnit?: EpochUnit;
  /** A date or a time names its folder by its underlying number. */
  isBare?: boolean;
  /** Its own zone, in place of the partitioner's. */
  timeZone?: string;
  /** The files leave the field out, so a value that its folder would not give back is refused. */
  isOnlyCopy: boolean;
  /** For errors. */
  path: string;
}

/** The date that was split last, since year, month and day usually ask for the same one. */
const split = { days: 0, year: 1970, month: 1, day: 1 };

export class CompiledPartitionColumn {
  private readonly steps: FieldNode[];
  /** The value's type, inside any union with null or wrapper. */
  private readonly node: Node;
  /** The form that the value is taken in, and its digits after the second or the point. */
  private readonly form: Kind;
  private readonly scale: number;
  /** Whether some values have no date, or only some parts of one. */
  private readonly mayLackDate: boolean;
  /** This is one of `DATE_PARTS` itself, since V8 compares text from another thread letter by letter. */
  private readonly part: DatePart | undefined;
  private readonly zone: TimeZone;

  constructor(
    record: Node,
    private readonly key: PartitionKey,
    timeZone: string,
  ) {
    const path = pathTo(record, key.fields);
    const isWrapped = key.fields.length > 0 && path.node.form === Kind.Wrapper;
    ({ steps: this.steps, node: this.node } = isWrapped ? pathTo(record, [...key.fields, 0]) : path);
    const { node } = this;
    this.form = key.epochUnit ? Kind.Timestamp : key.isBare ? node.kind : node.form;
    this.scale = key.epochUnit ? EPOCH_DIGITS[key.epochUnit] : node.scale;
    const isSemantic = key.fields.length > 0 && key.part !== undefined && node.semantic !== undefined;
    this.mayLackDate = isSemantic || (node.hasInfinities && !key.isBare);
    this.part = DATE_PARTS.find((part) => part === key.part);
    this.zone = timeZoneOf(key.timeZone ?? timeZone);
  }

  /** Writes words that stand for the value from `start` on, and returns their end. */
  put(words: Int32Array, start: number, ingestSeconds: number, trailer: number): number {
    const slot = this.slot(trailer);
    if (slot !== NULL_SLOT && this.part === undefined) return this.putValue(words, start, slot);
    words[start] = slot === NULL_SLOT ? NULL_WORD : this.partOf(slot, ingestSeconds);
    return start + 1;
  }

  spell(ingestSeconds: number, trailer: number): string | null {
    const { node, form, scale } = this;
    const slot = this.slot(trailer);
    if (slot === NULL_SLOT) return null;
    if (this.part !== undefined) {
      const part = this.partOf(slot, ingestSeconds);
      if (part === NULL_WORD) return null;
      return this.part === 'date' ? spelt((out) => writeDate(part, out)) : String(part);
    }
    if (form === Kind.Decimal) return spelt((out) => writeDecimal(slot, node.scale, out));
    const isTimestamp = (form === Kind.Timestamp || form === Kind.LocalTimestamp) && scale < 9;
    if (!isTimestamp && form !== Kind.TimestampMessage && form !== Kind.Date) return spellScalar(node, slot);
    if (infinitySign(node, slot) !== 0) {
      if (this.key.isOnlyCopy) throw this.lossyName('an infinite timestamp shares its folder with null');
      return null;
    }

    const seconds = this.localSeconds(slot, ingestSeconds);
    const days = this.printableDays(seconds);
    const date = spelt((out) => writeDate(days, out));
    if (form === Kind.Date) return date;
    const micros = isTimestamp ? division.remainder * POWERS_OF_TEN[6 - scale]! : microsOf(slot);
    const fraction = `.${String(micros).padStart(6, '0')}`.replace(/\.?0*$/, '');
    const time = `${date} ${spelt((out) => writeTime(seconds - days * SECONDS_PER_DAY, out))}${fraction}`;
    if (this.key.isOnlyCopy && form !== Kind.LocalTimestamp && this.zone.offsetForLocal(seconds) === undefined) {
      throw this.lossyName(`${time} comes twice in ${this.zone.name}`);
    }
    return time;
  }

  private slot(trailer: number): number {
    const { isNull, isTrailing } = this.key;
    const slot = isNull ? NULL_SLOT : slotAt(this.steps, isTrailing ? trailer : ROOT_SLOT);
    if (this.node.kind !== Kind.String || slot === NULL_SLOT || tape[slot] !== tape[slot + 1]) return slot;
    if (this.key.isOnlyCopy) throw this.lossyName('"" shares its folder with null');
    return NULL_SLOT;
  }

  private putValue(words: Int32Array, start: number, slot: number): number {
    const { kind } = this.node;
    const isMessage = kind === Kind.Record;
    if (isMessage || kind <= Kind.Enum) {
      const value = isMessage ? orZero(tape[slot]!) : slot;
      words[start] = isMessage ? Math.abs(microsOf(slot)) : 0;
      words[start + 1] = tape[value]!;
      words[start + 2] = tape[value + 1]!;
      return start + 3;
    }
    const end = tape[slot + 1]!;
    let at = tape[slot]!;
    if (end - at > MAX_VALUE_BYTES) throw this.refusal(`a value of ${end - at} bytes is too long to name a folder`);
    let length = start;
    words[length++] = end - at;
    for (; at + 4 <= end; at += 4) words[length++] = wordAt(at);
    for (; at < end; at++) words[length++] = bytes[at]!;
    return length;
  }

  /** A date's days since 1970, or the number of any other part. */
  private partOf(slot: number, ingestSeconds: number): number {
    const { part } = this;
    if (this.mayLackDate && !this.hasDate(slot)) return this.partOfIncomplete(slot);
    const seconds = this.localSeconds(slot, ingestSeconds);
    const days = this.printableDays(seconds);
    if (part === 'date') return days;
    if (part === 'hour') return ((seconds - days * SECONDS_PER_DAY) / 3600) | 0;
    if (days !== split.days) {
      splitEpochDays(days);
      split.days = days;
      split.year = civilDate.year;
      split.month = civilDate.month;
      split.day = civilDate.day;
    }
    return part === 'year' ? split.year : part === 'month' ? split.month : split.day;
  }

  /** A semantic value that has one is left in `parsedTime`. */
  private hasDate(slot: number): boolean {
    const { node } = this;
    return node.semantic === undefined ? infinitySign(node, slot) === 0 : loadMoment(node, slot) === Moment.Whole;
  }

  /** An infinity has no parts, and a partial date has zero for those that it lacks. */
  private partOfIncomplete(slot: number): number {
    const { node, part } = this;
    if (node.semantic === undefined || loadMoment(node, slot) !== Moment.Other) return NULL_WORD;
    if (node.kind === Kind.String) throw this.notIsoText(slot);
    if (part === 'date' || node.semantic.form === Kind.Timestamp) return NULL_WORD;
    const value = numberPart(node.semantic[part!], slot);
    return value > 0 ? value : NULL_WORD;
  }

  /** The time that the zone's clocks show, as seconds since 1970. */
  private localSeconds(slot: number, ingestSeconds: number): number {
    // This method is kept short, so that V8 inlines it and never boxes a date's seconds.
    return this.form === Kind.Date ? tape[slot]! * SECONDS_PER_DAY : this.clockSeconds(slot, ingestSeconds);
  }

  private clockSeconds(slot: number, ingestSeconds: number): number {
    const { node, form } = this;
    let instant = ingestSeconds;
    if (form === Kind.Timestamp || form === Kind.LocalTimestamp) {
      const count = node.form === Kind.Decimal ? this.asInteger(slot) : slot;
      divide(count, node.kind === Kind.Ulong, POWERS_OF_TEN[this.scale]!);
      if (form === Kind.LocalTimestamp) return division.quotient;
      instant = division.quotient;
    } else if (this.steps.length > 0 && form === Kind.TimestampMessage) {
      instant = approximate(orZero(tape[slot]!), false);
    } else if (this.mayLackDate || node.kind === Kind.String) {
      if (!this.mayLackDate && parseTimestamp(tape[slot]!, tape[slot + 1]!) !== tape[slot + 1])
        throw this.notIsoText(slot);
      if (!parsedTime.hasOffset) return parsedSeconds();
      instant = parsedSeconds();
    }
    this.printableDays(instant);
    return instant + this.zone.offsetAt(instant);
  }

  /** The slot of a whole decimal's value as a long. Protobuf's `uint64` is stored as such a decimal. */
  private asInteger(slot: number): number {
    bytes[writeDecimal(slot, 0, state.scratchTop)] = 0;
    scanNumber(state.scratchTop);
    if (!storeInteger(Kind.Long, TEMP_SLOT)) throw this.outOfYears();
    return TEMP_SLOT;
  }

  private printableDays(seconds: number): number {
    const days = Math.floor(seconds / SECONDS_PER_DAY);
    if (!isPrintableDay(days)) throw this.outOfYears();
    return days | 0;
  }

  private outOfYears(): GatewayError {
    return this.refusal('a date to partition by must lie in the years 1 to 9999');
  }

  private notIsoText(slot: number): GatewayError {
    return this.refusal(`expected an ISO date or timestamp to partition by, found ${quote(textOf(slot))}`);
  }

  private lossyName(cause: string): GatewayError {
    return this.refusal(`${cause}, and the files hold no copy to tell by; set keepPartitionColumns to true`);
  }

  private refusal(detail: string): GatewayError {
    return new GatewayError('invalid_value', detail, { path: this.key.path });
  }
}

function orZero(slot: number): number {
  return tape[slot + PRESENT] === 0 ? ZERO_SLOT : slot;
}

function microsOf(timestampMessage: number): number {
  return (tape[orZero(tape[timestampMessage]! + SLOT_WORDS)]! / 1000) | 0;
}

function spellScalar(node: Node, slot: number): string {
  switch (node.kind) {
    case Kind.String:
      return textOf(slot);
    case Kind.Boolean:
      return String(tape[slot] !== 0);
    case Kind.Float:
      return spellAsJava(shortestFloat(Math.fround(doubles[slot >> 1]!)));
    case Kind.Double:
      return spellAsJava(doubles[slot >> 1]!);
    case Kind.Enum: {
      const { symbols, protobuf } = node.type as EnumType;
      return symbols[protobuf ? protobuf.numbers.indexOf(tape[slot]!) : tape[slot]!] ?? String(tape[slot]);
    }
    default:
      return String(toBigInt(slot, node.kind === Kind.Ulong));
  }
}

function spellAsJava(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const isPlain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const [digits = '', exponent] = (isPlain ? String(value) : value.toExponential()).split('e');
  return `${digits}${digits.includes('.') ? '' : '.0'}${exponent === undefined ? '' : `E${Number(exponent)}`}`;
}

function spelt(write: (out: number) => number): string {
  return bytes.toString('latin1', state.scratchTop, write(state.scratchTop));
}
