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
  tape,
  view,
  wordAt,
} from '../arena.js';
import { type Fault, inEntry, inField, inItem, malformed } from '../fault.js';
import { toBigInt } from '../int64.js';
import { keyText } from '../map-keys.js';
import { Kind, type Node } from '../node.js';
import { requireUtf8 } from '../text/utf8.js';
import { readZigzag, varint } from '../varint.js';
import { skipValues } from './skipper.js';
import { badIndex, chargeEmptyItems, readBlockCount, readBranchIndex, readSpan, take } from './wire.js';

/** Reads the Avro value at `start` into `slot`, and returns where it ends. */
export function readAvro(node: Node, start: number, slot: number): number {
  return readValues(undefined, [node], 1, start, slot, SLOT_WORDS, 0);
}

/** Reads a record. `parts` are the types of its fields, of which a projection marks some as `Skipped`. */
export function readFields(node: Node, parts: Node[], start: number, slot: number): number {
  'use inline';
  descend();
  const block = allocate(node.blockWords);
  tape[slot] = block;
  const end = readValues(node, parts, node.partCount, start, block, SLOT_WORDS, 0);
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
        const index = readBranchIndex(node, position);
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
          position = readSpan(position);
          setWords(slot, varint.end, position);
          if (node.kind === Kind.String) requireUtf8(varint.end, position);
          break;
        case Kind.Fixed:
          position = take(node, position, node.size);
          setWords(slot, valueStart, position);
          break;
        case Kind.Record:
          position = readFields(node, node.parts, position, slot) | 0;
          break;
        case Kind.Skipped:
          position = skipValues(node.parts, 1, position) | 0;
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

/** Adds the failing field, item or entry to the error's path. `before` counts the items of earlier blocks. */
function inPart(error: unknown, owner: Node, index: number, slot: number, before: number): unknown {
  if (owner.kind === Kind.Record) return inField(error, owner.fields[index]!.name);
  if (owner.kind === Kind.Array) return inItem(error, before + index);
  return index % 2 === 0 ? error : inEntry(error, keyText(owner, slot - SLOT_WORDS));
}

function readBlocks(node: Node, start: number, slot: number): number {
  const slotWords = node.kind === Kind.Map ? SLOT_WORDS : node.items.itemWords;
  descend();
  setWords(slot, 0, 0);
  let position = start | 0;
  for (;;) {
    const count = readBlockCount(node, position);
    if (count === 0) break;
    const itemsStart = varint.end;
    const before = tape[slot + 1]!;
    const first = appendItems(slot, slotWords * node.partCount, count);
    position = readValues(node, node.parts, count * node.partCount, itemsStart, first, slotWords, before) | 0;
    if (position === itemsStart) chargeEmptyItems(count);
  }
  ascend();
  return varint.end;
}

function badBoolean(position: number): Fault {
  return malformed(`expected a boolean (0 or 1), found the byte ${bytes[position]}`, position);
}

function badInt(position: number, slot: number): Fault {
  return malformed(`expected an int, found ${toBigInt(slot, false)}`, position);
}
