import { BRANCH, bytes, checkOutput, copyBytes, doubles, putWord, SLOT_WORDS, tape, view } from '../arena.js';
import { Kind, type Node } from '../node.js';
import { writeVarint, writeZigzag } from '../varint.js';

/** Writes the value in `slot` as Avro at `out`, and returns where it ends. */
export function writeAvro(node: Node, slot: number, out: number): number {
  'use inline';
  if (node.kind === Kind.Record) return writeValues(node.parts, node.partCount, tape[slot]!, SLOT_WORDS, out);
  return writeValues([node], 1, slot, SLOT_WORDS, out);
}

/** Writes `count` values that follow one another on the tape, taking their types from `parts` in turn. */
function writeValues(parts: Node[], count: number, first: number, slotWords: number, start: number): number {
  let out = start | 0;
  for (let left = count | 0, part = 0, slot = first | 0; left > 0; left--, slot += slotWords) {
    checkOutput(out);
    let node = parts[part]!;
    if (++part === parts.length) part = 0;
    if (node.kind === Kind.Union) {
      const index = tape[slot + BRANCH]!;
      out = writeVarint(index << 1, 0, out);
      if (index === node.nullBranch) continue;
      node = node.branches[index]!.node;
    }
    const low = tape[slot]!;
    const high = tape[slot + 1]!;
    switch (node.kind) {
      case Kind.Null:
        break;
      case Kind.Boolean:
        bytes[out++] = low;
        break;
      case Kind.Int:
      case Kind.Long:
      case Kind.Enum:
        out = writeZigzag(slot, out);
        break;
      case Kind.Float:
        view.setFloat32(out, doubles[slot >> 1]!, true);
        out += 4;
        break;
      case Kind.Double:
        putWord(out, low);
        putWord(out + 4, high);
        out += 8;
        break;
      case Kind.Bytes:
      case Kind.String:
      case Kind.Fixed:
        out = copyBytes(low, high, node.kind === Kind.Fixed ? out : writeVarint((high - low) << 1, 0, out));
        break;
      case Kind.Record:
        out = writeValues(node.parts, node.partCount, low, SLOT_WORDS, out) | 0;
        break;
      default:
        // An array or a map is one block, and the empty block that ends it.
        if (high > 0) {
          const itemWords = node.kind === Kind.Map ? SLOT_WORDS : node.items.itemWords;
          out = writeVarint(high << 1, 0, out);
          out = writeValues(node.parts, high * node.partCount, low, itemWords, out) | 0;
        }
        bytes[out++] = 0;
    }
  }
  return out;
}
