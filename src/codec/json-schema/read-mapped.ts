/**
 * Puts JSON on the tape as its mapped type, and validates it in the same pass. The reader only ever confirms a value.
 * One that it cannot is left to the validator: if that finds it valid, it does not fit its column and is kept as text.
 */

import { clip } from '../../base/hints.js';
import {
  allocate,
  allocateAbsent,
  appendItem,
  ascend,
  BRANCH,
  bytes,
  copyBytes,
  copyWords,
  descend,
  ENTRY_WORDS,
  keepScratch,
  PRESENT,
  ROOT_SLOT,
  SLOT_WORDS,
  setWords,
  state,
  TEMP_SLOT,
  tape,
} from '../arena.js';
import { Fault, inField } from '../fault.js';
import { fillAbsentFields } from '../json/read-record.js';
import { readBoolean } from '../json/read-text.js';
import { readJson } from '../json/reader.js';
import { NULL, nextMember, readKey, skipKeyword, skipSpace, skipValue } from '../json/scanner.js';
import { readString } from '../json/string.js';
import { Char, tokenAt } from '../json/tokens.js';
import { excerptOf, wrongKind, wrongValue } from '../json/value-fault.js';
import { startsWith } from '../literal.js';
import { mergeRepeatedKeys } from '../map-keys.js';
import { Kind, Token } from '../node.js';
import { storeFloating } from '../text/double.js';
import { storeInteger } from '../text/integer.js';
import { scanNumber } from '../text/number.js';
import type { Check } from './check.js';
import { type Column, itemsOf, type Members, membersOf } from './columns.js';
import { validateMember } from './objects.js';
import { checkNumber, checkString } from './scalars.js';
import { beginValidation, validate, validateRecord } from './validate.js';
import { INVALID } from './violation.js';

/** Returned in place of a value's end, for one that is invalid or does not fit. */
const UNCONFIRMED = INVALID;

/** Returns where the record ends. */
export function readMapped(root: Column, check: Check, start: number): number {
  const { depthLeft } = state;
  beginValidation(start);
  let column = root;
  let slot = ROOT_SLOT;
  if (root.holdsValue) {
    validateRecord(check, start);
    column = membersOf(root).all[0]!;
    slot = allocate(SLOT_WORDS);
    tape[ROOT_SLOT] = slot;
  }
  const end = readItem(column, start, slot);
  if (end !== UNCONFIRMED) return end;
  state.depthLeft = depthLeft;
  validateRecord(check, start);
  if (bytes[start] === Char.OpenBrace || root.holdsValue) throw wrongKind(column.node, start);
  throw wrongValue(column.node, start, '; only an object has columns, so give the schema a `type`');
}

function readItem(column: Column, start: number, slot: number): number {
  return readColumn(column, start | 0, slot | 0);
}

function readColumn(column: Column, start: number, slot: number): number {
  'use inline';
  const { form, rules } = column;
  const token = tokenAt(start);
  if ((column.confirmedTokens & (1 << token)) === 0 && validate(column.check!, start, undefined) === INVALID)
    return UNCONFIRMED;
  if (column.branch >= 0) {
    const isNull = token === Token.Null && !column.isText;
    tape[slot + BRANCH] = isNull ? column.nullBranch : column.branch;
    if (isNull) return column.isNullMissing ? UNCONFIRMED : skipKeyword(NULL, start);
  }
  const isRuled = rules !== undefined && (rules.ruledTokens & (1 << token)) !== 0;
  if (form === Kind.String && !column.isText) {
    if (token !== Token.String) return UNCONFIRMED;
    const stringEnd = readString(start, TEMP_SLOT);
    copyWords(TEMP_SLOT, slot);
    return isRuled ? checkString(rules!, start, stringEnd) : stringEnd;
  }
  if (form !== Kind.Long && form !== Kind.Double) return readOther(column, start, slot);
  const end = scanNumber(start);
  if (end < 0 || (isRuled && checkNumber(rules!, start, end) === INVALID)) return UNCONFIRMED;
  const isInRange = form === Kind.Long ? storeInteger(Kind.Long, slot) : storeFloating(Kind.Double, slot);
  if (isInRange && state.losses === 0) return end;
  state.losses = 0;
  return UNCONFIRMED;
}

function readOther(column: Column, start: number, slot: number): number {
  switch (column.form) {
    case Kind.String: {
      const end = skipValue(start);
      setWords(slot, start, end);
      return end;
    }
    case Kind.Boolean:
      return tokenAt(start) === Token.Boolean ? readBoolean(column.node, start, slot) : UNCONFIRMED;
    case Kind.Record:
      return readObject(column, start, slot);
    case Kind.Array:
      return readArray(column, start, slot);
    case Kind.Map:
      return readMap(column, start, slot);
    default:
      return readEditedColumn(column, start, slot);
  }
}

/** A type that the mapping never gives, such as a timestamp that a user has put in. What it rounds does not fit. */
function readEditedColumn({ node }: Column, start: number, slot: number): number {
  const end = readJson(node, start, slot);
  if (state.losses === 0) return end;
  state.losses = 0;
  return UNCONFIRMED;
}

function readArray(column: Column, start: number, list: number): number {
  if (bytes[start] !== Char.OpenBracket) return UNCONFIRMED;
  const items = column.items ?? itemsOf(column);
  const { itemWords } = column.node.items;
  descend();
  setWords(list, 0, 0);
  let position = skipSpace(start + 1);
  while (bytes[position] !== Char.CloseBracket) {
    const item = appendItem(list, itemWords);
    position = readColumn(items, position, item) | 0;
    if (position === UNCONFIRMED) return UNCONFIRMED;
    position = nextMember(position, Char.CloseBracket);
  }
  ascend();
  const { rules } = column;
  const count = tape[list + 1]!;
  return rules !== undefined && (count < rules.minItems || count > rules.maxItems) ? UNCONFIRMED : position + 1;
}

function readMap(column: Column, start: number, list: number): number {
  if (bytes[start] !== Char.OpenBrace) return UNCONFIRMED;
  descend();
  setWords(list, 0, 0);
  let position = skipSpace(start + 1);
  while (bytes[position] !== Char.CloseBrace) {
    position = readKey(position);
    const entry = appendItem(list, ENTRY_WORDS);
    setWords(entry, tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!);
    position = readItem(itemsOf(column), position, entry + SLOT_WORDS);
    if (position === UNCONFIRMED) return UNCONFIRMED;
    position = nextMember(position, Char.CloseBrace);
  }
  ascend();
  if (mergeRepeatedKeys(column.node, list) !== 0) throw new Fault('duplicate_field', 'a key is given twice', start);
  return position + 1;
}

function readObject(record: Column, start: number, slot: number): number {
  if (bytes[start] !== Char.OpenBrace) return UNCONFIRMED;
  const members = record.members ?? membersOf(record);
  descend();
  const { depthLeft } = state;
  let columnCount = 0;
  let requiredCount = 0;
  const block = allocateAbsent(record.node.blockWords);
  tape[slot] = block;
  /** The start and end of each member that goes to the extra field. */
  let extras: number[] | undefined;
  let previous: Column | undefined;
  let position = skipSpace(start + 1);
  while (bytes[position] !== Char.CloseBrace) {
    const keyStart = position;
    let column = previous === undefined ? members.first : previous.next;
    if (column !== undefined && startsWith(keyStart, column)) {
      position = skipSpace(keyStart + column.length);
    } else {
      position = readKey(keyStart) | 0;
      column = findColumn(members, previous);
    }
    let end = UNCONFIRMED;
    if (column !== undefined) {
      const columnSlot = block + column.offset;
      if (tape[columnSlot + PRESENT] !== 0)
        throw inField(new Fault('duplicate_field', 'the property is given twice', position), clip(column.key));
      tape[columnSlot + PRESENT] = 1;
      previous = column;
      columnCount++;
      requiredCount += column.requiredCount;
      end = readColumn(column, position, columnSlot) | 0;
    }
    if (end === UNCONFIRMED) {
      state.depthLeft = depthLeft;
      end = passOverExtra(record, column, keyStart, position, block) | 0;
      if (end === INVALID) return UNCONFIRMED;
      extras ??= [];
      extras.push(keyStart, end);
    }
    position = nextMember(end, Char.CloseBrace);
  }
  ascend();
  if (record.rules !== undefined && requiredCount < record.rules.requiredCount) return UNCONFIRMED;
  if (extras !== undefined) storeExtras(members.extra!, extras, block);
  if (columnCount < record.node.partCount) fillAbsentFields(record.node, block, position);
  return position + 1;
}

/** Validates a member that no column has taken, and leaves its column null. */
function passOverExtra(
  record: Column,
  column: Column | undefined,
  keyStart: number,
  start: number,
  block: number,
): number {
  const { rules } = record;
  const end = rules ? validateMember(rules, column?.check, keyStart, start, undefined) : skipValue(start);
  if (end === INVALID) return INVALID;
  if (record.members!.extra === undefined || column?.nullBranch === -1) throw homelessMember(column, keyStart, start);
  if (column) tape[block + column.offset + BRANCH] = column.nullBranch;
  return end;
}

/** Looks up the key in `TEMP_SLOT`, and expects it after `previous` from here on. */
function findColumn(members: Members, previous: Column | undefined): Column | undefined {
  const column = members.byKey.find(tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!)?.value;
  if (column === undefined || column === (previous ? previous.next : members.first)?.next) return column;
  if (previous === undefined) members.first = column;
  else previous.next = column;
  return column;
}

function storeExtras(extra: Column, spans: number[], block: number): void {
  const start = state.scratchTop;
  let out = start;
  for (let index = 0; index < spans.length; index += 2) {
    bytes[out] = index === 0 ? Char.OpenBrace : Char.Comma;
    out = copyBytes(spans[index]!, spans[index + 1]!, out + 1);
  }
  bytes[out] = Char.CloseBrace;
  const slot = block + extra.offset;
  keepScratch(slot, start, out + 1);
  tape[slot + PRESENT] = 1;
  tape[slot + BRANCH] = extra.branch;
}

/** Only the mapping of another schema, such as an earlier version, can lack a place for a valid member. */
function homelessMember(column: Column | undefined, keyStart: number, valueStart: number): unknown {
  readKey(keyStart);
  const key = clip(excerptOf(TEMP_SLOT));
  const detail = 'the schema to read into has no field for the property, and none for extra properties';
  return inField(column ? wrongKind(column.node, valueStart) : new Fault('unknown_field', detail, keyStart), key);
}
