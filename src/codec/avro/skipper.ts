/** Passes over the fields that a projection leaves out. It checks only what tells where they end. */
import { sumOf } from '../../base/lists.js';
import { ascend, descend, state } from '../arena.js';
import { Kind, type Node } from '../node.js';
import { skipVarint, varint } from '../varint.js';
import { chargeEmptyItems, readBlockCount, readBranchIndex, readSpan, take } from './wire.js';

const MAX_FLAT_DEPTH = 3;
const MAX_FLAT_PARTS = 64;

/** Passes over `count` values that follow one another, taking their types from `parts` in turn. */
export function skipValues(parts: Node[], count: number, start: number): number {
  let position = start | 0;
  for (let left = count | 0, part = 0; left > 0; left--) {
    let node = parts[part]!;
    if (++part === parts.length) part = 0;
    if (node.kind === Kind.Union) {
      const index = readBranchIndex(node, position);
      position = varint.end;
      node = node.branches[index]!.node;
    }
    switch (node.kind) {
      case Kind.Int:
      case Kind.Long:
      case Kind.Enum:
        position = skipVarint(position, state.end);
        break;
      case Kind.Bytes:
      case Kind.String:
        position = readSpan(position);
        break;
      case Kind.Record:
        position = skipNested(node, 1, position);
        break;
      case Kind.Array:
      case Kind.Map:
        position = skipBlocks(node, position);
        break;
      default:
        position = take(node, position, node.size);
    }
  }
  return position;
}

/** Passes over a record's fields, or a list's items. */
function skipNested(node: Node, times: number, start: number): number {
  'use inline';
  descend();
  const parts = node.flatParts ?? flatten(node);
  const end = skipValues(parts, times * parts.length, start) | 0;
  ascend();
  return end;
}

/** In Avro a record is no more than its fields, so they take its place, which saves a call for each. */
function flatten(node: Node): Node[] {
  let parts = node.parts;
  for (let depth = 0; depth < MAX_FLAT_DEPTH; depth++) {
    const count = sumOf(parts, (part) => (part.kind === Kind.Record ? part.partCount : 1));
    if (count > MAX_FLAT_PARTS) break;
    parts = parts.flatMap((part) => (part.kind === Kind.Record ? part.parts : part));
  }
  node.flatParts = parts;
  return parts;
}

function skipBlocks(list: Node, start: number): number {
  'use inline';
  let position = start;
  for (;;) {
    const count = readBlockCount(list, position);
    const itemsStart = varint.end;
    if (count === 0) return itemsStart;
    position = skipNested(list, count, itemsStart);
    if (position === itemsStart) chargeEmptyItems(count);
  }
}
