import { describeType } from '../../schema/model.js';
import {
  allocateAbsent,
  appendItem,
  ascend,
  descend,
  ENTRY_WORDS,
  Loss,
  NUMBER_WORDS,
  noteLoss,
  PRESENT,
  SLOT_WORDS,
  setWords,
  tape,
} from '../arena.js';
import { Fault, inField, inItem, truncated } from '../fault.js';
import { type FieldNode, Kind, type Node, WireType } from '../node.js';
import { varint } from '../varint.js';
import { missingRequiredField, requireAllFields } from './required.js';
import { readScalar, readSpan, readTag, skipField } from './wire.js';

const WIRE_TYPE_NAMES = ['a varint', '8 bytes', 'length-delimited bytes', 'a group', 'the end of a group', '4 bytes'];

/** A later part of a message may still bring a required field, so its lack is only noted at first. */
const reading = { mayLackRequired: false };

/** Reads the message that fills the span into `slot`. */
export function readProtobuf(node: Node, start: number, end: number, slot: number): void {
  reading.mayLackRequired = false;
  const block = allocateAbsent(node.blockWords);
  tape[slot] = block;
  readFields(node, start, end, block, 0);
  if (reading.mayLackRequired) requireAllFields(node, slot);
}

/** Merges fields into `block` up to `end` or, for a group, up to `endTag`. */
function readFields(node: Node, start: number, end: number, block: number, endTag: number): number {
  descend();
  let position = start | 0;
  for (;;) {
    if (position >= end) {
      if (endTag !== 0) throw truncated('a group', start);
      break;
    }
    const tagStart = position;
    const tag = readTag(tagStart, end);
    position = varint.end;
    if (tag === endTag) break;
    const field = node.fieldByNumber.get(tag >>> 3);
    if (field === undefined) {
      position = skipField(tag, position, end) | 0;
      keepUnknown(block + node.unknownOffset, tagStart, position);
      continue;
    }
    const slot = block + field.offset;
    const { kind } = field.node;
    try {
      if (kind === Kind.Array) {
        position = readRepeated(field, tag, position, end, slot) | 0;
      } else if (kind === Kind.Map) {
        position = readEntry(field.node, tag, position, end, slot) | 0;
      } else {
        if (field.oneofOffset !== 0) chooseMember(block + field.oneofOffset, slot);
        // A repeat of a scalar replaces it, and a repeat of a message merges into it.
        if (kind === Kind.Record && tape[slot + PRESENT] === 0) startValue(field.node, slot);
        tape[slot + PRESENT] = 1;
        position = readValue(field.node, field.wireType, tag, position, end, slot) | 0;
      }
    } catch (error) {
      throw inField(error, field.name);
    }
  }
  if (node.hasRequiredFields && missingRequiredField(node, block)) reading.mayLackRequired = true;
  ascend();
  return position;
}

function keepUnknown(list: number, start: number, end: number): void {
  noteLoss(Loss.HasUnknownFields);
  setWords(appendItem(openList(list), NUMBER_WORDS), start, end);
}

function openList(slot: number): number {
  'use inline';
  if (tape[slot + PRESENT] === 0) {
    tape[slot + PRESENT] = 1;
    setWords(slot, 0, 0);
  }
  return slot;
}

/** The member of a oneof that comes last is the one that is set. */
function chooseMember(oneof: number, slot: number): void {
  if (tape[oneof + PRESENT] !== 0 && tape[oneof] !== slot) tape[tape[oneof]! + PRESENT] = 0;
  tape[oneof + PRESENT] = 1;
  tape[oneof] = slot;
}

/** Reads one value. For a message, `slot` already points to the block that its fields go into. */
function readValue(node: Node, wireType: WireType, tag: number, start: number, end: number, slot: number): number {
  'use inline';
  if ((tag & 7) !== wireType) throw wrongWireType(node, tag, start);
  if (node.kind !== Kind.Record) return readScalar(node, start, end, slot);
  if (wireType === WireType.StartGroup) return readFields(node, start, end, tape[slot]!, tag + 1);
  const messageEnd = readSpan(start, end);
  return readFields(node, varint.end, messageEnd, tape[slot]!, 0);
}

function startValue(node: Node, slot: number): number {
  'use inline';
  const block = node.kind === Kind.Record ? allocateAbsent(node.blockWords) : 0;
  setWords(slot, block, 0);
  return slot;
}

function readRepeated(field: FieldNode, tag: number, start: number, end: number, list: number): number {
  const { items } = field.node;
  descend();
  openList(list);
  let position: number;
  if ((tag & 7) === WireType.Length && items.wireType !== WireType.Length) {
    const packedEnd = readSpan(start, end);
    position = varint.end;
    while (position < packedEnd) position = readScalar(items, position, packedEnd, appendItem(list, NUMBER_WORDS));
  } else {
    const item = startValue(items, appendItem(list, items.itemWords));
    try {
      position = readValue(items, field.wireType, tag, start, end, item);
    } catch (error) {
      throw inItem(error, tape[list + 1]! - 1);
    }
  }
  ascend();
  return position;
}

/** A map's entry is a message of a key (1) and a value (2), either of which may be left out. */
function readEntry(map: Node, mapTag: number, start: number, end: number, list: number): number {
  if ((mapTag & 7) !== WireType.Length) throw wrongWireType(map, mapTag, start);
  const { keys, items } = map;
  descend();
  const entryEnd = readSpan(start, end);
  let position = varint.end;
  const key = startValue(keys, appendItem(openList(list), ENTRY_WORDS));
  const value = startValue(items, key + SLOT_WORDS);
  if (items.hasRequiredFields) reading.mayLackRequired = true;
  while (position < entryEnd) {
    const tag = readTag(position, entryEnd);
    position = varint.end;
    const isKey = tag >>> 3 === 1;
    const part = isKey ? keys : items;
    if (tag >>> 3 <= 2) {
      position = readValue(part, part.wireType, tag, position, entryEnd, isKey ? key : value);
    } else {
      position = skipField(tag, position, entryEnd);
      noteLoss(Loss.UnknownFields);
    }
  }
  ascend();
  return entryEnd;
}

/** Other parsers file such a field as unknown, which would drop its value from JSON without a word. */
function wrongWireType(node: Node, tag: number, position: number): Fault {
  const found = WIRE_TYPE_NAMES[tag & 7] ?? `the wire type ${tag & 7}`;
  const detail = `expected ${describeType(node.type)} as field ${tag >>> 3}, found ${found}; the data may have another schema`;
  return new Fault('type_mismatch', detail, position - 1);
}
