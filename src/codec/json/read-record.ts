import { clip, didYouMean } from '../../base/hints.js';
import { describeType } from '../../schema/model.js';
import {
  allocate,
  allocateAbsent,
  ascend,
  BRANCH,
  bytes,
  descend,
  keepScratch,
  PRESENT,
  SLOT_WORDS,
  state,
  TEMP_SLOT,
  tape,
} from '../arena.js';
import { Fault, inField } from '../fault.js';
import { Literal, startsWith, writeLiteral } from '../literal.js';
import { type FieldNode, Kind, type Member, type Node, Token } from '../node.js';
import { requireOwnFields } from '../protobuf/required.js';
import { memberForKey, membersByName } from './members.js';
import { isIgnoredSymbol } from './read-text.js';
import { readJson, readValue } from './reader.js';
import { nextMember, readKey, skipSpace, skipValue } from './scanner.js';
import { readAsObject } from './semantic.js';
import { Dialect, type JsonStyle, json, PLAIN_STYLE } from './style.js';
import { Char, tokenAt } from './tokens.js';
import { excerptOf, wrongKind } from './value-fault.js';

const TYPE_KEY = new Literal('@type');
const DEFAULT_STYLE: JsonStyle = { ...PLAIN_STYLE, dialect: Dialect.Default, ignoresUnknown: true };

/** Whether the key in `TEMP_SLOT` is the one that names an `Any`'s type. */
export function isTypeKey(): boolean {
  return tape[TEMP_SLOT + 1]! - tape[TEMP_SLOT]! === TYPE_KEY.length && startsWith(tape[TEMP_SLOT]!, TYPE_KEY);
}

/** Reads an Avro record or a Protobuf message. */
export function readRecord(node: Node, start: number, slot: number, isInAny: boolean): number {
  if (bytes[start] !== Char.OpenBrace) return readNonObject(node, start, slot);
  const isMessage = node.form !== Kind.Record;
  descend();
  const block = allocateAbsent(node.blockWords);
  tape[slot] = block;
  let previous: Member | undefined;
  let fieldCount = 0;
  let position = skipSpace(start + 1);
  while (bytes[position] !== Char.CloseBrace) {
    const keyStart = position;
    let member = guessAfter(node, previous);
    if (member !== undefined && startsWith(keyStart, member)) {
      position = skipSpace(keyStart + member.length);
    } else {
      position = readKey(keyStart) | 0;
      member = findMember(node, previous);
      if (member === undefined) {
        position = skipUnknown(node, keyStart, position, isInAny) | 0;
        continue;
      }
    }
    previous = member;
    const fieldSlot = block + member.offset;
    try {
      if (tape[fieldSlot + PRESENT] !== 0) throw new Fault('duplicate_field', 'the field is given twice', keyStart);
      if (isMessage && leavesUnset(member.node, position)) {
        position = skipValue(position) | 0;
      } else {
        if (member.isInOneof) claimOneof(node, member.field, block, keyStart);
        tape[fieldSlot + PRESENT] = 1;
        position = readValue(member.node, position, fieldSlot) | 0;
        fieldCount++;
      }
    } catch (error) {
      throw inField(error, member.field.name);
    }
    position = nextMember(position, Char.CloseBrace);
  }
  if (!isMessage && fieldCount < node.partCount) fillAbsentFields(node, block, position);
  if (node.hasRequiredFields) requireOwnFields(node, block);
  ascend();
  return position + 1;
}

function readNonObject(node: Node, start: number, slot: number): number {
  const isText = tokenAt(start) === Token.String || tokenAt(start) === Token.Number;
  if (!isText || node.semantic === undefined || json.style.dialect !== Dialect.Plain) throw wrongKind(node, start);
  const object = allocate(SLOT_WORDS);
  const end = readAsObject(node, start, object);
  readRecord(node, tape[object]!, slot, false);
  return end;
}

/** Looks up the key in `TEMP_SLOT`, and expects it after `previous` from now on. */
function findMember(record: Node, previous: Member | undefined): Member | undefined {
  const member = memberForKey(record);
  // One field left out is no reason to forget the order.
  if (member === undefined || member === guessAfter(record, previous)?.next) return member;
  if (previous === undefined) record.firstMemberIn = member;
  else previous.next = member;
  return member;
}

function guessAfter(record: Node, previous: Member | undefined): Member | undefined {
  'use inline';
  return previous === undefined ? record.firstMemberIn : previous.next;
}

/** Returns where the next member starts. */
function skipUnknown(node: Node, keyStart: number, valueStart: number, isInAny: boolean): number {
  if (!json.style.ignoresUnknown && !(isInAny && isTypeKey())) throw unknownField(node, keyStart);
  return nextMember(skipValue(valueStart), Char.CloseBrace);
}

/** In ProtoJSON, null means an unset field, unless the type has a null of its own. */
export function leavesUnset(node: Node, start: number): boolean {
  'use inline';
  return bytes[start] === Char.LowerN
    ? node.form !== Kind.Value && node.form !== Kind.NullValue
    : isIgnoredSymbol(node, start);
}

/** Notes that `field` is the member set in its oneof, and refuses a second one. */
export function claimOneof(message: Node, field: FieldNode, block: number, position: number | undefined): void {
  const oneof = block + field.oneofOffset;
  if (tape[oneof + PRESENT] !== 0) {
    const other = message.fields.find(({ offset }) => block + offset === tape[oneof]);
    const detail = `\`${other?.name}\` is set too, and oneof ${field.field.protobuf?.oneof} takes only one of them`;
    throw new Fault('invalid_value', detail, position);
  }
  tape[oneof + PRESENT] = 1;
  tape[oneof] = block + field.offset;
}

export function fillAbsentFields({ fields }: Node, block: number, position: number): void {
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index]!;
    const slot = block + field.offset;
    if (tape[slot + PRESENT] !== 0) continue;
    if (field.defaultsToNull) {
      tape[slot + BRANCH] = field.node.nullBranch;
      continue;
    }
    try {
      if (field.defaultText.length > 0) readDefault(field, slot);
      else
        throw new Fault(
          'missing_field',
          `expected ${describeType(field.node.type)}, but the field is missing and has no default`,
          position,
        );
    } catch (error) {
      throw inField(error, field.name);
    }
  }
}

/** Puts the field's default in `slot`. */
export function readDefault(field: FieldNode, slot: number): void {
  const { style } = json;
  const { losses, scratchTop: start } = state;
  keepScratch(slot, start, writeLiteral(field.defaultText, start));
  json.style = DEFAULT_STYLE;
  readJson(field.node, start, slot);
  json.style = style;
  // A default that its type rounds is no part of the record.
  state.losses = losses;
}

/** The fault for the key in `TEMP_SLOT`, which the record has no field for. */
function unknownField(node: Node, position: number): unknown {
  const key = excerptOf(TEMP_SLOT);
  const cure = didYouMean(key, membersByName(node).texts) || '; remove it, or set unknownFields=ignore';
  const detail = `${describeType(node.type)} has no field \`${clip(key)}\`${cure}`;
  return inField(new Fault('unknown_field', detail, position), clip(key));
}
