/** Passes over the fields that a projection leaves out. It checks only what tells where they end. */
import { ascend, descend, state } from '../arena.js';
import { Kind, type Node } from '../node.js';
import { skipVarint, varint } from '../varint.js';
import { chargeEmptyItems, readBlockCount, readBranchIndex, readSpan, take } from './wire.js';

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
  const end = skipValues(node.parts, times * node.partCount, start) | 0;
  ascend();
  return end;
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
