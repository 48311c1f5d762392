import type { RecordType } from '../../schema/model.js';
import {
  allocate,
  ascend,
  BRANCH,
  bytes,
  checkOutput,
  descend,
  ENTRY_WORDS,
  Loss,
  noteLoss,
  PRESENT,
  putWord,
  SLOT_WORDS,
  setWords,
  tape,
  wordAt,
} from '../arena.js';
import { nodeOf } from '../compile.js';
import { Fault, inEntry, inField, inItem } from '../fault.js';
import { writeLiteral } from '../literal.js';
import { keyText, mergeRepeatedKeys } from '../map-keys.js';
import { type Branch, Kind, type Node, Token } from '../node.js';
import { isSet, slotOrZero } from '../protobuf/writer.js';
import { writeBase64 } from '../text/base64.js';
import { writeDecimal } from '../text/decimal.js';
import { writeUuid } from '../text/hex.js';
import { writeInteger } from '../text/integer.js';
import { DURATION_PARTS } from './duration.js';
import { firstMemberOut } from './members.js';
import { branchNamedBy } from './read-union.js';
import { FALSE, NULL, TRUE } from './scanner.js';
import { writeImpliedDecimal, writeSemanticRecord } from './semantic.js';
import { writeLatin1, writeString } from './string.js';
import { Dialect, json, usesForms } from './style.js';
import { Char, tokenAt } from './tokens.js';
import {
  closeQuotes,
  writeBigDecimal,
  writeDay,
  writeEnum,
  writeFloating,
  writeLong,
  writeMoment,
} from './write-scalar.js';
import { writeWellKnown } from './write-well-known.js';

/** Writes the value in `slot` as JSON at `out`, and returns where it ends. */
export function writeJson(node: Node, slot: number, out: number): number {
  return writeValue(node, slot | 0, out | 0);
}

/** Does the work of `writeJson`. The loops over fields and items use it directly, so that it is expanded in them. */
function writeValue(declared: Node, slot: number, out: number): number {
  'use inline';
  let node = declared;
  if (node.kind === Kind.Union) {
    const index = tape[slot + BRANCH]!;
    if (index === node.nullBranch) return writeNull(out);
    const branch = node.branches[index]!;
    if (branch.mayBeWrapped || json.style.dialect === Dialect.Avro) return writeBranch(node, branch, slot, out);
    node = branch.node;
  }
  switch (node.form) {
    case Kind.Null:
      return writeNull(out);
    case Kind.Boolean:
      return writeLiteral(tape[slot] === 0 ? FALSE : TRUE, out);
    case Kind.Int:
    case Kind.Uint:
      return writeInteger(slot, false, out);
    case Kind.Long:
    case Kind.Ulong:
      return writeLong(node, slot, out);
    case Kind.Float:
    case Kind.Double:
      return writeFloating(node, slot, out);
    case Kind.String:
      return writeString(slot, out);
    case Kind.Record:
    case Kind.Message:
      if (node.semantic !== undefined) return writeSemantic(node, slot, out);
      bytes[out] = Char.OpenBrace;
      return writeFields(node, tape[slot]!, out + 1);
    default:
      return writeOther(node, slot, out);
  }
}

/** Only plain JSON spells such a record as its value. */
function writeSemantic(node: Node, slot: number, out: number): number {
  const end = json.style.dialect === Dialect.Plain ? writeSemanticRecord(node, slot, out) : -1;
  if (end >= 0) return end;
  bytes[out] = Char.OpenBrace;
  return writeFields(node, tape[slot]!, out + 1);
}

function writeNull(out: number): number {
  'use inline';
  putWord(out, NULL.firstWord);
  return out + 4;
}

/** The rarer types have a function of their own, since V8 compiles a function again whenever one of its cases first comes up. */
function writeOther(node: Node, slot: number, out: number): number {
  switch (usesForms() ? node.form : node.kind) {
    // These are the kinds of logical types, in a dialect that has none.
    case Kind.Int:
    case Kind.Long:
      return writeLong(node, slot, out);
    case Kind.String:
      return writeString(slot, out);
    case Kind.Enum:
      return writeEnum(node, slot, out);
    case Kind.Bytes:
    case Kind.Fixed:
      return usesForms() ? closeQuotes(out, writeBase64(slot, out + 1)) : writeLatin1(slot, out);
    case Kind.Array:
      return writeArray(node, slot, out);
    case Kind.Map:
      return writeMap(node, slot, out);
    case Kind.Date:
      return writeDay(slot, out);
    case Kind.Time:
    case Kind.Timestamp:
    case Kind.LocalTimestamp:
      return writeMoment(node, slot, out);
    case Kind.Decimal:
      if (node.isImplied) return writeImpliedDecimal(node, slot, out);
      return closeQuotes(out, writeDecimal(slot, node.scale, out + 1));
    case Kind.BigDecimal:
      return closeQuotes(out, writeBigDecimal(slot, out + 1));
    case Kind.Uuid:
      return node.kind === Kind.Fixed ? closeQuotes(out, writeUuid(tape[slot]!, out + 1)) : writeString(slot, out);
    case Kind.Duration:
      return writeDuration(slot, out);
    default:
      return writeWellKnown(node, slot, out);
  }
}

/** Every member is written with a comma after it, and the closer takes the place of the last. */
function close(closer: Char.CloseBrace | Char.CloseBracket, end: number): number {
  'use inline';
  const out = bytes[end - 1] === Char.Comma ? end - 1 : end;
  bytes[out] = closer;
  return out + 1;
}

function endMember(end: number): number {
  'use inline';
  checkOutput(end);
  bytes[end] = Char.Comma;
  return end + 1;
}

/** Writes the members of a record or a message, and the closing brace. */
export function writeFields(node: Node, block: number, start: number): number {
  const isMessage = node.form !== Kind.Record;
  let out = start | 0;
  let member = firstMemberOut(node, json.style.usesDeclaredNames);
  if (isMessage) dropUnknownFields(node, block);
  // The depth is checked again, since the reader saw the content of an Any as flat bytes.
  descend();
  try {
    for (; member !== undefined; member = member.next) {
      let slot = block + member.offset;
      if (isMessage && !isSet(member.field, slot)) {
        if (!json.style.emitsDefaults || member.field.hasPresence || member.field.isExtension) continue;
        slot = slotOrZero(block, member.field);
      }
      out = endMember(writeValue(member.node, slot, writeLiteral(member, out)) | 0);
    }
  } catch (error) {
    throw inField(error, member!.field.name);
  }
  ascend();
  return close(Char.CloseBrace, out);
}

/** JSON has no place for a message's unknown fields. */
export function dropUnknownFields(message: Node, block: number): void {
  'use inline';
  if (tape[block + message.unknownOffset + PRESENT] === 0) return;
  if (message.fields.length === 0) refuseMessageSet(message);
  noteLoss(Loss.UnknownFields);
}

/** A message set holds nothing but unknown fields. */
function refuseMessageSet({ type }: Node): void {
  if (!(type as RecordType).protobuf?.isMessageSet) return;
  throw new Fault('invalid_value', 'the items of a message set cannot be printed as JSON; convert to Protobuf instead');
}

function writeArray({ items }: Node, list: number, start: number): number {
  const count = tape[list + 1]!;
  let out = start + 1;
  let index = 0;
  bytes[start] = Char.OpenBracket;
  try {
    for (let item = tape[list]!; index < count; index++, item += items.itemWords)
      out = endMember(writeValue(items, item, out) | 0);
  } catch (error) {
    throw inItem(error, index);
  }
  return close(Char.CloseBracket, out);
}

function writeMap(node: Node, list: number, start: number): number {
  // Both binary formats may repeat a key, but only Protobuf says that its last value replaces the others.
  if (mergeRepeatedKeys(node, list) !== 0 && json.style.dialect !== Dialect.Proto) noteLoss(Loss.Value);
  const end = tape[list]! + tape[list + 1]! * ENTRY_WORDS;
  let out = start + 1;
  let entry = tape[list]!;
  bytes[start] = Char.OpenBrace;
  try {
    for (; entry < end; entry += ENTRY_WORDS) {
      out = writeKey(node.keys, entry, out);
      bytes[out] = Char.Colon;
      out = endMember(writeJson(node.items, entry + SLOT_WORDS, out + 1));
    }
  } catch (error) {
    throw inEntry(error, keyText(node, entry));
  }
  return close(Char.CloseBrace, out);
}

function writeKey(keys: Node, slot: number, out: number): number {
  const isQuoted =
    keys.kind === Kind.String || (json.style.quotesLongs && (keys.kind === Kind.Long || keys.kind === Kind.Ulong));
  return isQuoted ? writeJson(keys, slot, out) : closeQuotes(out, writeJson(keys, slot, out + 1));
}

function writeBranch(node: Node, branch: Branch, slot: number, out: number): number {
  if (branch.isAlwaysWrapped || json.style.dialect === Dialect.Avro) {
    return close(Char.CloseBrace, writeJson(branch.node, slot, writeLiteral(branch.opening, out)));
  }
  const end = writeJson(branch.node, slot, out);
  return readsAsAnotherBranch(node, branch, slot, out) ? wrap(branch, out, end) : end;
}

/** Whether the bare text would be read back as another branch, as `"NaN"` would in a union that has a string. */
function readsAsAnotherBranch(union: Node, { node, contested }: Branch, slot: number, written: number): boolean {
  const token = tokenAt(written);
  if (token !== Token.Object) return (contested & (1 << token)) !== 0;
  const memberCount = node.kind === Kind.Map ? tape[slot + 1] : node.fields.length;
  return memberCount === 1 && branchNamedBy(union, written) !== undefined;
}

function wrap({ opening }: Branch, start: number, end: number): number {
  // The opening goes past the end first, since writing a literal overwrites what follows it.
  const shiftedEnd = end + opening.length;
  bytes.copyWithin(start + opening.length, start, end);
  bytes.copyWithin(start, shiftedEnd, writeLiteral(opening, shiftedEnd));
  return close(Char.CloseBrace, shiftedEnd);
}

function writeDuration(slot: number, out: number): number {
  const parts = nodeOf(DURATION_PARTS);
  const block = allocate(parts.blockWords);
  for (const [index, { offset }] of parts.fields.entries())
    setWords(block + offset, wordAt(tape[slot]! + 4 * index), 0);
  bytes[out] = Char.OpenBrace;
  return writeFields(parts, block, out + 1);
}
