/** The well-known types, from their forms in ProtoJSON to the tape of an ordinary message. */
import {
  allocate,
  allocateAbsent,
  appendItem,
  ascend,
  bytes,
  copyWords,
  descend,
  keepText,
  PRESENT,
  SLOT_WORDS,
  setWords,
  TEMP_SLOT,
  tape,
  textOf,
} from '../arena.js';
import { Fault } from '../fault.js';
import { storeProduct } from '../int64.js';
import { Kind, type Node, Token } from '../node.js';
import { isTimestampInRange, MAX_DURATION_SECONDS } from '../protobuf/well-known.js';
import { encodeAsBytes } from '../protobuf/writer.js';
import { parsedSeconds, parsedTime, parseFraction } from '../text/iso-time.js';
import { isDigit } from '../text/number.js';
import { holderOf, messageFor } from './any.js';
import { isTypeKey, readRecord } from './read-record.js';
import { readEnum, readNull, readText } from './read-text.js';
import { scanTimestamp } from './read-time.js';
import { readJson } from './reader.js';
import { lookPast, nextMember, readKey, skipSpace } from './scanner.js';
import { Char, tokenAt } from './tokens.js';
import { wrongKind, wrongValue } from './value-fault.js';

/** The field of `Value` that holds each kind of JSON value. */
const VALUE_FIELDS: Record<Token, number> = {
  [Token.Invalid]: 0,
  [Token.Null]: 0,
  [Token.Number]: 1,
  [Token.String]: 2,
  [Token.Boolean]: 3,
  [Token.Object]: 4,
  [Token.Array]: 5,
};

export function readWellKnown(node: Node, start: number, slot: number): number {
  if (node.form === Kind.NullValue) {
    setWords(slot, 0, 0);
    return tokenAt(start) === Token.String || tokenAt(start) === Token.Number
      ? readEnum(node, start, slot)
      : readNull(node, start);
  }
  descend();
  const block = allocateAbsent(node.blockWords);
  tape[slot] = block;
  const end = readMessage(node, start, block);
  ascend();
  return end;
}

function readMessage(node: Node, start: number, block: number): number {
  switch (node.form) {
    case Kind.TimestampMessage:
      return readTimestamp(node, start, block);
    case Kind.DurationMessage:
      return readDuration(node, start, block);
    case Kind.FieldMask:
      return readFieldMask(node, start, block);
    case Kind.Any:
      return readAny(node, start, block);
    default: {
      const field = node.fields[node.form === Kind.Value ? VALUE_FIELDS[tokenAt(start)] : 0]!;
      tape[block + field.offset + PRESENT] = 1;
      return readJson(field.node, start, block + field.offset);
    }
  }
}

export function storeSecondsAndNanos(block: number, seconds: number, nanos: number): void {
  'use inline';
  tape[block + PRESENT] = tape[block + SLOT_WORDS + PRESENT] = 1;
  storeProduct(block, Kind.Long, seconds, 1, 0);
  setWords(block + SLOT_WORDS, nanos, nanos >> 31);
}

function readTimestamp(node: Node, start: number, block: number): number {
  if (bytes[start] !== Char.Quote) throw wrongKind(node, start);
  const end = scanTimestamp(start);
  if (end < 0 || !parsedTime.isStrict || !isTimestampInRange(parsedSeconds())) {
    throw wrongValue(node, start, '; give a time from the year 1 to 9999 as in "2026-03-01T14:30:00Z"');
  }
  storeSecondsAndNanos(block, parsedSeconds(), parsedTime.nanos);
  return end;
}

function readDuration(node: Node, start: number, block: number): number {
  const end = readText(node, start, TEMP_SLOT);
  const unit = tape[TEMP_SLOT + 1]! - 1;
  const isNegative = bytes[tape[TEMP_SLOT]!] === Char.Minus;
  const first = tape[TEMP_SLOT]! + (isNegative ? 1 : 0);
  let position = first;
  let seconds = 0;
  for (; isDigit(bytes[position]!); position++) seconds = seconds * 10 + bytes[position]! - Char.Zero;
  parsedTime.isStrict = position > first && seconds <= MAX_DURATION_SECONDS;
  if (parseFraction(position, unit) !== unit || bytes[unit] !== Char.LowerS || !parsedTime.isStrict) {
    throw wrongValue(node, start, '; give up to 10,000 years in seconds, as in "1.5s"');
  }
  storeSecondsAndNanos(block, isNegative ? -seconds : seconds, isNegative ? 0 - parsedTime.nanos : parsedTime.nanos);
  return end;
}

function readFieldMask(node: Node, start: number, list: number): number {
  const end = readText(node, start, TEMP_SLOT);
  const text = textOf(TEMP_SLOT);
  if (text.includes('_')) throw wrongValue(node, start, '; give its paths in lowerCamelCase');
  tape[list + PRESENT] = 1;
  setWords(list, 0, 0);
  for (const path of text === '' ? [] : text.split(',')) {
    const item = appendItem(list, SLOT_WORDS);
    keepText(
      item,
      path.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
    );
  }
  return end;
}

function readAny(node: Node, start: number, block: number): number {
  if (bytes[start] !== Char.OpenBrace) throw wrongKind(node, start);
  let position = skipSpace(start + 1);
  if (bytes[position] === Char.CloseBrace) return position + 1;
  for (position = readKey(position); !isTypeKey(); position = readKey(position)) {
    position = nextMember(lookPast(position), Char.CloseBrace);
    if (bytes[position] === Char.CloseBrace) throw new Fault('missing_field', 'an Any needs the key `@type`', start);
  }
  readText(node.fields[0]!.node, position, block);
  const message = messageFor(node, textOf(block), position);
  const holder = holderOf(message);
  const content = allocate(SLOT_WORDS);
  const end = readRecord(holder, start, content, true);
  if (holder !== message) copyWords(tape[content]!, content);
  encodeAsBytes(message, content, block + SLOT_WORDS);
  tape[block + PRESENT] = 1;
  tape[block + SLOT_WORDS + PRESENT] = 1;
  return end;
}
