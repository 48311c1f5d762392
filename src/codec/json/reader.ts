import { quote } from '../../base/hints.js';
import { describeType } from '../../schema/model.js';
import {
  appendItem,
  ascend,
  BRANCH,
  bytes,
  descend,
  ENTRY_WORDS,
  keepScratch,
  putWord,
  SLOT_WORDS,
  setWords,
  state,
  TEMP_SLOT,
  tape,
} from '../arena.js';
import { nodeOf } from '../compile.js';
import { Fault, inEntry, inItem } from '../fault.js';
import { startsWith } from '../literal.js';
import { keyText, mergeRepeatedKeys } from '../map-keys.js';
import { Kind, type Node } from '../node.js';
import { storeInteger } from '../text/integer.js';
import { scanNumber } from '../text/number.js';
import { DURATION_PARTS } from './duration.js';
import { readBigDecimal, readDecimal, readNumber } from './read-number.js';
import { readRecord } from './read-record.js';
import { isIgnoredSymbol, readBoolean, readBytes, readEnum, readNull, readText, readUuid } from './read-text.js';
import { readDate, readTime, readTimestamp, readUnits } from './read-time.js';
import { readUnion } from './read-union.js';
import { readWellKnown } from './read-well-known.js';
import { FALSE, nextMember, readKey, skipSpace, skipValue, TRUE } from './scanner.js';
import { readImpliedDecimal } from './semantic.js';
import { Dialect, json, usesForms } from './style.js';
import { Char, tokenAt } from './tokens.js';
import { excerptOf, wrongKind } from './value-fault.js';

/** Reads the JSON value whose first byte is at `start` into `slot`, and returns where it ends. */
export function readJson(node: Node, start: number, slot: number): number {
  return readValue(node, start | 0, slot | 0);
}

/** Does the work of `readJson`. The loops over fields and items use it directly, so that it is expanded in them. */
export function readValue(declared: Node, start: number, slot: number): number {
  'use inline';
  let node = declared;
  if (node.kind === Kind.Union) {
    const branch = node.soleBranchByToken[tokenAt(start)];
    if (branch === undefined || json.style.dialect !== Dialect.Plain) return readUnion(node, start, slot);
    tape[slot + BRANCH] = branch.index;
    node = branch.node;
  }
  switch (node.form) {
    case Kind.Null:
      return readNull(node, start);
    case Kind.Boolean:
      return readBoolean(node, start, slot);
    case Kind.Int:
    case Kind.Long:
    case Kind.Uint:
    case Kind.Ulong:
    case Kind.Float:
    case Kind.Double:
      return readNumber(node, start, slot);
    case Kind.String:
      return readText(node, start, slot);
    case Kind.Record:
    case Kind.Message:
      return readRecord(node, start, slot, false);
    default:
      return readOther(node, start, slot);
  }
}

/** The rarer types have a function of their own, since V8 compiles a function again whenever one of its cases first comes up. */
function readOther(node: Node, start: number, slot: number): number {
  switch (usesForms() ? node.form : node.kind) {
    // These are the kinds of logical types, in a dialect that has none.
    case Kind.Int:
    case Kind.Long:
      return readUnits(node, start, slot);
    case Kind.String:
      return readText(node, start, slot);
    case Kind.Enum:
      return readEnum(node, start, slot);
    case Kind.Bytes:
    case Kind.Fixed:
      return readBytes(node, start, slot);
    case Kind.Array:
      return readArray(node, start, slot);
    case Kind.Map:
      return readMap(node, start, slot);
    case Kind.Date:
      return readDate(node, start, slot);
    case Kind.Time:
      return readTime(node, start, slot);
    case Kind.Timestamp:
    case Kind.LocalTimestamp:
      return readTimestamp(node, start, slot);
    case Kind.Decimal:
      return node.isImplied ? readImpliedDecimal(node, start, slot) : readDecimal(node, start, slot);
    case Kind.BigDecimal:
      return readBigDecimal(node, start, slot);
    case Kind.Uuid:
      return readUuid(node, start, slot);
    case Kind.Duration:
      return readDuration(start, slot);
    default:
      return readWellKnown(node, start, slot);
  }
}

function readArray(node: Node, start: number, list: number): number {
  if (bytes[start] !== Char.OpenBracket) throw wrongKind(node, start);
  const { items } = node;
  descend();
  setWords(list, 0, 0);
  let position = skipSpace(start + 1);
  for (let index = 0; bytes[position] !== Char.CloseBracket; index++) {
    if (isIgnoredSymbol(items, position)) {
      position = skipValue(position);
    } else {
      const item = appendItem(list, items.itemWords);
      try {
        position = readValue(items, position, item) | 0;
      } catch (error) {
        throw inItem(error, index);
      }
    }
    position = nextMember(position, Char.CloseBracket);
  }
  ascend();
  return position + 1;
}

function readMap(node: Node, start: number, list: number): number {
  if (bytes[start] !== Char.OpenBrace) throw wrongKind(node, start);
  const { keys, items } = node;
  descend();
  setWords(list, 0, 0);
  let position = skipSpace(start + 1);
  for (; bytes[position] !== Char.CloseBrace; position = nextMember(position, Char.CloseBrace)) {
    position = readKey(position);
    const textStart = tape[TEMP_SLOT]!;
    const textEnd = tape[TEMP_SLOT + 1]!;
    if (isIgnoredSymbol(items, position)) {
      position = skipValue(position);
      continue;
    }
    const entry = appendItem(list, ENTRY_WORDS);
    setWords(entry, textStart, textEnd);
    if (keys.kind !== Kind.String) parseKey(keys, entry, entry);
    try {
      position = readJson(items, position, entry + SLOT_WORDS);
    } catch (error) {
      throw inEntry(error, keyText(node, entry));
    }
  }
  const repeated = mergeRepeatedKeys(node, list);
  if (repeated !== 0)
    throw inEntry(new Fault('duplicate_field', 'the key is given twice', start), keyText(node, repeated));
  ascend();
  return position + 1;
}

/** Turns the text in `from`, which no digit may follow, into a Protobuf map's integer or boolean key. */
export function parseKey(keys: Node, from: number, to: number): void {
  const start = tape[from]!;
  const end = tape[from + 1]!;
  if (keys.kind === Kind.Boolean) {
    const keyword = bytes[start] === Char.LowerT ? TRUE : FALSE;
    setWords(to, keyword === TRUE ? 1 : 0, 0);
    if (end - start === keyword.length && startsWith(start, keyword)) return;
  } else if (scanNumber(start) === end && storeInteger(keys.kind, to)) {
    return;
  }
  setWords(TEMP_SLOT, start, end);
  const detail = `expected a key of type ${describeType(keys.type)}, found ${quote(excerptOf(TEMP_SLOT))}`;
  throw new Fault('invalid_value', detail, start);
}

function readDuration(start: number, slot: number): number {
  const parts = nodeOf(DURATION_PARTS);
  const end = readRecord(parts, start, slot, false);
  let out = state.scratchTop;
  for (const { offset } of parts.fields) {
    putWord(out, tape[tape[slot]! + offset]!);
    out += 4;
  }
  keepScratch(slot, state.scratchTop, out);
  return end;
}
