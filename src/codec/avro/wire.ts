/** Avro's encoding below the level of values: lengths, branches and the headers of blocks. */
import { counted } from '../../base/hints.js';
import { describeType } from '../../schema/model.js';
import { state, TEMP_SLOT, tape } from '../arena.js';
import { type Fault, limitFault, malformed, truncated } from '../fault.js';
import { approximate, toBigInt } from '../int64.js';
import { Kind, type Node } from '../node.js';
import { readVarint, readZigzag, varint } from '../varint.js';

/** Passes over a value of a fixed size. */
export function take(node: Node, start: number, length: number): number {
  'use inline';
  if (length > state.end - start) throw truncatedValue(node, start);
  return start + length;
}

/** Reads a long that must be from 0 to 2^31. Returns -1 for any other. */
function readCount(start: number): number {
  'use inline';
  const zigzag = readVarint(start, state.end);
  return (varint.high | (zigzag & 1)) === 0 ? zigzag >>> 1 : -1;
}

/** Reads a length, and returns the end of the span that it measures. The span starts at `varint.end`. */
export function readSpan(start: number): number {
  'use inline';
  const length = readCount(start);
  if (length < 0 || length > state.end - varint.end) throw badLength(start);
  return varint.end + length;
}

/** Reads which branch a union holds. The branch's value starts at `varint.end`. */
export function readBranchIndex(union: Node, start: number): number {
  'use inline';
  const index = readCount(start);
  if (index < 0 || index >= union.branches.length) throw badIndex(union, start);
  return index;
}

/** Arrays and maps come in blocks, up to an empty one. Returns a block's count; its items start at `varint.end`. */
export function readBlockCount(list: Node, start: number): number {
  'use inline';
  const count = readCount(start);
  return count >= 0 && count <= state.end - varint.end ? count : readOddBlockCount(list, start) | 0;
}

function readOddBlockCount(list: Node, start: number): number {
  const countEnd = readZigzag(start, state.end, TEMP_SLOT);
  const count = Math.abs(approximate(TEMP_SLOT, false));
  // A negative count is followed by the block's size in bytes.
  if (tape[TEMP_SLOT + 1]! < 0) readVarint(countEnd, state.end);
  if (count <= state.end - varint.end) return count;
  // A block may count more items than there are bytes left only when its items take none.
  if (list.kind === Kind.Map || !takesNoBytes(list.items)) throw truncated(`a block of ${count} items`, start);
  if (count > state.emptyItemsLeft) throw tooManyEmptyItems();
  return count;
}

export function chargeEmptyItems(count: number): void {
  state.emptyItemsLeft -= count;
  if (state.emptyItemsLeft < 0) throw tooManyEmptyItems();
}

export function takesNoBytes(root: Node): boolean {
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

export function badIndex(node: Node, position: number): Fault {
  readZigzag(position, state.end, TEMP_SLOT);
  const part = node.kind === Kind.Enum ? 'symbol' : 'branch';
  return malformed(`${describeType(node.type)} has no ${part} at index ${toBigInt(TEMP_SLOT, false)}`, position);
}

function badLength(position: number): Fault {
  const first = readZigzag(position, state.end, TEMP_SLOT);
  const length = toBigInt(TEMP_SLOT, false);
  if (length < 0) return malformed(`expected a length, found ${length}`, position);
  return truncated(`a value of ${counted(length, 'byte')}, after ${state.end - first} of them`, position);
}
