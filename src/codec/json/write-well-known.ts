/** The well-known types, from the tape of an ordinary message to their forms in ProtoJSON. */
import { quote } from '../../base/hints.js';
import {
  allocate,
  allocateAbsent,
  ascend,
  bytes,
  copyWords,
  descend,
  doubles,
  keepText,
  PRESENT,
  SLOT_WORDS,
  TEMP_SLOT,
  tape,
  textOf,
} from '../arena.js';
import { Fault } from '../fault.js';
import { approximate, storeProduct, toBigInt } from '../int64.js';
import { Literal, writeLiteral } from '../literal.js';
import { Kind, type Node } from '../node.js';
import { readProtobuf } from '../protobuf/reader.js';
import { isTimestampInRange, MAX_DURATION_SECONDS } from '../protobuf/well-known.js';
import { isSet, slotOrZero } from '../protobuf/writer.js';
import { SECONDS_PER_DAY } from '../text/calendar.js';
import { writeInteger } from '../text/integer.js';
import { writeDateTime, writeFraction } from '../text/iso-time.js';
import { holderOf, messageFor } from './any.js';
import { NULL } from './scanner.js';
import { writeString } from './string.js';
import { Char } from './tokens.js';
import { closeQuotes } from './write-scalar.js';
import { dropUnknownFields, writeFields, writeJson } from './writer.js';

const ANY_OPENING = new Literal('{"@type":');
const EMPTY_OBJECT = new Literal('{}');

export function writeWellKnown(node: Node, slot: number, out: number): number {
  if (node.form === Kind.NullValue) return tape[slot] === 0 ? writeLiteral(NULL, out) : writeInteger(slot, false, out);
  descend();
  dropUnknownFields(node, tape[slot]!);
  const end = writeMessage(node, tape[slot]!, out);
  ascend();
  return end;
}

function writeMessage(node: Node, block: number, out: number): number {
  const first = slotOrZero(block, node.fields[0]!);
  switch (node.form) {
    case Kind.TimestampMessage:
      return writeTimestamp(first, tape[slotOrZero(block, node.fields[1]!)]!, out);
    case Kind.DurationMessage:
      return writeDuration(first, tape[slotOrZero(block, node.fields[1]!)]!, out);
    case Kind.FieldMask:
      return writeFieldMask(first, out);
    case Kind.Any:
      return writeAny(node, first, slotOrZero(block, node.fields[1]!), out);
    case Kind.Value:
      return writeValue(node, block, out);
    default:
      return writeJson(node.fields[0]!.node, first, out);
  }
}

export function invalidTime(name: string, secondsSlot: number, nanos: number): Fault {
  return new Fault(
    'invalid_value',
    `${toBigInt(secondsSlot, false)} seconds and ${nanos} nanoseconds are no valid ${name}`,
  );
}

/** ProtoJSON gives 0, 3, 6 or 9 digits of fraction. */
function writeNanos(nanos: number, unit: Char, start: number, out: number): number {
  'use inline';
  const end = writeFraction(nanos, nanos === 0 ? 0 : nanos % 1e6 === 0 ? 3 : nanos % 1000 === 0 ? 6 : 9, out);
  bytes[end] = unit;
  return closeQuotes(start, end + 1);
}

function writeTimestamp(secondsSlot: number, nanos: number, out: number): number {
  const seconds = approximate(secondsSlot, false);
  if (!isTimestampInRange(seconds) || nanos < 0 || nanos >= 1e9) throw invalidTime('Timestamp', secondsSlot, nanos);
  const days = Math.floor(seconds / SECONDS_PER_DAY) | 0;
  return writeNanos(nanos, Char.UpperZ, out, writeDateTime(days, (seconds - days * SECONDS_PER_DAY) | 0, out + 1));
}

function writeDuration(secondsSlot: number, nanos: number, start: number): number {
  const seconds = approximate(secondsSlot, false);
  if (Math.abs(seconds) > MAX_DURATION_SECONDS || Math.abs(nanos) >= 1e9 || seconds * nanos < 0) {
    throw invalidTime('Duration', secondsSlot, nanos);
  }
  let out = start + 1;
  if (seconds < 0 || nanos < 0) bytes[out++] = Char.Minus;
  storeProduct(TEMP_SLOT, Kind.Long, Math.abs(seconds), 1, 0);
  return writeNanos(Math.abs(nanos), Char.LowerS, start, writeInteger(TEMP_SLOT, false, out));
}

function writeFieldMask(list: number, out: number): number {
  const paths = Array.from({ length: tape[list + 1]! }, (_, index) => textOf(tape[list]! + index * SLOT_WORDS));
  const irreversible = paths.find((path) => /[A-Z,]|_(?![a-z])/.test(path));
  if (irreversible !== undefined)
    throw new Fault('invalid_value', `the path ${quote(irreversible)} has no lowerCamelCase form`);
  keepText(
    TEMP_SLOT,
    paths.join(',').replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
  );
  return writeString(TEMP_SLOT, out);
}

function writeValue({ fields }: Node, block: number, out: number): number {
  for (const field of fields) {
    const slot = block + field.offset;
    if (!isSet(field, slot)) continue;
    if (field.node.kind === Kind.Double && !Number.isFinite(doubles[slot >> 1])) {
      throw new Fault('invalid_value', `JSON has no form for a Value of ${doubles[slot >> 1]}`);
    }
    return writeJson(field.node, slot, out);
  }
  return writeLiteral(NULL, out);
}

function writeAny(node: Node, url: number, value: number, start: number): number {
  if (tape[url] === tape[url + 1] && tape[value] === tape[value + 1]) return writeLiteral(EMPTY_OBJECT, start);
  const message = messageFor(node, textOf(url));
  const holder = holderOf(message);
  const content = allocate(SLOT_WORDS);
  readProtobuf(message, tape[value]!, tape[value + 1]!, content);
  let block = tape[content]!;
  if (holder !== message) {
    block = allocateAbsent(holder.blockWords);
    tape[block + PRESENT] = 1;
    copyWords(content, block);
  }
  const out = writeString(url, writeLiteral(ANY_OPENING, start));
  bytes[out] = Char.Comma;
  return writeFields(holder, block, out + 1);
}
