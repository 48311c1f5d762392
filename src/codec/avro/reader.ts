import { describeType } from '../../schema/model.js';
import {
  allocate,
  appendItems,
  ascend,
  BRANCH,
  bytes,
  descend,
  doubles,
  SLOT_WORDS,
  setWords,
  state,
  TEMP_SLOT,
  tape,
  view,
  wordAt,
} from '../arena.js';
import { type Fault, inEntry, inField, inItem, limitFault, malformed, truncated } from '../fault.js';
import { approximate, toBigInt } from '../int64.js';
import { keyText } from '../map-keys.js';
import { Kind, type Node } from '../node.js';
import { requireUtf8 } from '../text/utf8.js';
import { readVarint, readZigzag, varint } from '../varint.js';

/** Reads the Avro value at `start` into `slot`, and returns where it ends. */
export function readAvro(node: Node, start: number, slot: number): number {
  'use inline';
  if (node.kind === Kind.Record) return readFields(node, start, slot);
  return readValues(undefined, [node], 1, start, slot, SLOT_WORDS, 0);
}

function readFields(node: Node, start: number, slot: number): number {
  'use inline';
  descend();
  const block = allocate(node.blockWords);
  tape[slot] = block;
  const end = readValues(node, node.parts, node.partCount, start, block, SLOT_WORDS, 0);
  ascend();
  return end;
}

/**
 * Reads `count` values that follow one another, taking their types from `parts` in turn. The loop holds the switch,
 * since a call for each value would cost as much as reading it.
 */
function readValues(
  owner: Node | undefined,
  parts: Node[],
  count: number,
  start: number,
  first: number,
  slotWords: number,
  before: number,
): number {
  const { end } = state;
  let position = start | 0;
  let slot = first | 0;
  try {
    for (let left = count | 0, part = 0; left > 0; left--, slot += slotWords) {
      let node = parts[part]!;
      if (++part === parts.length) part = 0;
      if (node.kind === Kind.Union) {
        const index = readCount(position, end);
        if (index < 0 || index >= node.branches.length) throw badIndex(node, position);
        tape[slot + BRANCH] = index;
        position = varint.end;
        if (index === node.nullBranch) continue;
        node = node.branches[index]!.node;
      }
      const valueStart = position;
      switch (node.kind) {
        case Kind.Null:
          break;
        case Kind.Boolean:
          position = take(node, position, 1);
          if (bytes[valueStart]! > 1) throw badBoolean(valueStart);
          setWords(slot, bytes[valueStart]!, 0);
          break;
        case Kind.Int:
        case Kind.Long:
        case Kind.Enum:
          position = readZigzag(position, end, slot);
          if (node.kind === Kind.Long) break;
          if (tape[slot + 1] !== tape[slot]! >> 31) throw badInt(valueStart, slot);
          if (node.kind === Kind.Enum && node.symbolText.get(tape[slot]!) === undefined)
            throw badIndex(node, valueStart);
          break;
        case Kind.Float:
          position = take(node, position, 4);
          doubles[slot >> 1] = view.getFloat32(valueStart, true);
          break;
        case Kind.Double:
          position = take(node, position, 8);
          setWords(slot, wordAt(valueStart), wordAt(valueStart + 4));
          break;
        case Kind.Bytes:
        case Kind.String:
          position = readSpan(position, end, slot);
          if (node.kind === Kind.String) requireUtf8(varint.end, position);
          break;
        case Kind.Fixed:
          position = take(node, position, node.size);
          setWords(slot, valueStart, position);
          break;
        case Kind.Record:
          position = readFields(node, position, slot) | 0;
          break;
        default:
          position = readBlocks(node, position, slot) | 0;
      }
    }
  } catch (error) {
    throw owner ? inPart(error, owner, (slot - first) / slotWords, slot, before) : error;
  }
  return position;
}

/** `before` counts the items of earlier blocks. */
function inPart(error: unknown, owner: Node, index: number, slot: number, before: number): unknown {
  if (owner.kind === Kind.Record) return inField(error, owner.fields[index]!.name);
  if (owner.kind === Kind.Array) return inItem(error, before + index);
  return index % 2 === 0 ? error : inEntry(error, keyText(owner, slot - SLOT_WORDS));
}

function take(node: Node, start: number, length: number): number {
  'use inline';
  if (length > state.end - start) throw truncatedValue(node, start);
  return start + length;
}

/** Reads a long that must be from 0 to 2^31. Returns -1 for any other. */
function readCount(start: number, end: number): number {
  'use inline';
  const zigzag = readVarint(start, end);
  return (varint.high | (zigzag & 1)) === 0 ? zigzag >>> 1 : -1;
}

function readSpan(start: number, end: number, slot: number): number {
  'use inline';
  const length = readCount(start, end);
  const first = varint.end;
  if (length < 0 || length > end - first) throw badLength(start);
  setWords(slot, first, first + length);
  return first + length;
}

/** Arrays and maps come in blocks, each after its count, up to an empty one. */
function readBlocks(node: Node, start: number, slot: number): number {
  descend();
  setWords(slot, 0, 0);
  let position = start;
  for (;;) {
    const header = position;
    position = readZigzag(header, state.end, TEMP_SLOT);
    if ((tape[TEMP_SLOT]! | tape[TEMP_SLOT + 1]!) === 0) break;
    // A negative count is followed by the block's size in bytes.
    const hasSize = tape[TEMP_SLOT + 1]! < 0;
    const declared = Math.abs(approximate(TEMP_SLOT, false));
    if (hasSize) position = readZigzag(position, state.end, TEMP_SLOT);
    if (declared > state.end - position) requireEmptyItems(node, declared, header);
    const count = declared | 0;
    const before = tape[slot + 1]!;
    const slotWords = node.kind === Kind.Map ? SLOT_WORDS : node.items.itemWords;
    const first = appendItems(slot, slotWords * node.partCount, count);
    const itemsStart = position;
    position = readValues(node, node.parts, count * node.partCount, position, first, slotWords, before);
    if (position === itemsStart) state.emptyItemsLeft -= count;
    if (state.emptyItemsLeft < 0) throw tooManyEmptyItems();
  }
  ascend();
  return position;
}

/** A block may count more items than there are bytes left only when its items take none. */
function requireEmptyItems(list: Node, count: number, position: number): void {
  if (list.kind === Kind.Map || !takesNoBytes(list.items)) throw truncated(`a block of ${count} items`, position);
  if (count > state.emptyItemsLeft) throw tooManyEmptyItems();
}

function takesNoBytes(root: Node): boolean {
  const nodes = new Set([root]);
  for (const node of nodes) {
    if (node.kind === Kind.Record) for (const field of node.fields) nodes.add(field.node);
    else if (node.kind !== Kind.Null && (node.kind !== Kind.Fixed || node.size > 0)) return false;
  }
  return true;
}

function truncatedValue(node: Node, position: number): Fault {
  return truncated(`a ${describeType(node.type)}`, position);
}

function tooManyEmptyItems(): Fault {
  return limitFault('the count of items that take no bytes', 'maxRecordBytes');
}

function badBoolean(position: number): Fault {
  return malformed(`expected a boolean (0 or 1), found the byte ${bytes[position]}`, position);
}

function badInt(position: number, slot: number): Fault {
  return malformed(`expected an int, found ${toBigInt(slot, false)}`, position);
}

function badIndex(node: Node, position: number): Fault {
  readZigzag(position, state.end, TEMP_SLOT);
  const part = node.kind === Kind.Enum ? 'symbol' : 'branch';
  return malformed(`${describeType(node.type)} has no ${part} at index ${toBigInt(TEMP_SLOT, false)}`, position);
}

function badLength(position: number): Fault {
  const first = readZigzag(position, state.end, TEMP_SLOT);
  const length = toBigInt(TEMP_SLOT, false);
  if (length < 0) return malformed(`expected a length, found ${length}`, position);
  return truncated(`a value of ${length} bytes, after ${state.end - first} of them`, position);
}
