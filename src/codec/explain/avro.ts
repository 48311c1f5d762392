import { counted, quote } from '../../base/hints.js';
import { ROOT_SLOT, state, tape, textOf } from '../arena.js';
import { readAvro } from '../avro/reader.js';
import { approximate } from '../int64.js';
import { Kind, type Node } from '../node.js';
import { readZigzag } from '../varint.js';
import { addNote, type Outline, type Part, printed, Stop, typeName } from './outline.js';

export function outlineAvro(outline: Outline, node: Node, start: number): number {
  return node.kind === Kind.Record ? addFields(outline, node, start) : addValue(outline, 'value', node, start);
}

function addFields(outline: Outline, { fields }: Node, start: number): number {
  return fields.reduce((position, { name, node }) => addValue(outline, name, node, position), start);
}

function addValue(outline: Outline, name: string, node: Node, start: number): number {
  return outline.add(name, node, start, (part) => readInto(outline, part, node, start));
}

/** Leaves the number in `ROOT_SLOT`. */
function readLong(start: number): number {
  return readZigzag(start, state.end, ROOT_SLOT);
}

function readInto(outline: Outline, part: Part, node: Node, start: number): number {
  part.valueStart = start;
  if (node.kind === Kind.Record) return addFields(outline, node, start);
  if (node.kind === Kind.Array || node.kind === Kind.Map) return readBlocks(outline, part, node, start);
  if (node.kind === Kind.Union) {
    const end = readLong(start);
    const branch = node.branches[approximate(ROOT_SLOT, false)];
    if (branch === undefined) throw new Stop();
    part.type = typeName(branch.node);
    addNote(part, `branch ${branch.index}`);
    return readInto(outline, part, branch.node, end);
  }
  const end = readAvro(node, start, ROOT_SLOT);
  if (node.kind === Kind.String || node.kind === Kind.Bytes) {
    part.valueStart = tape[ROOT_SLOT]!;
    addNote(part, `length ${end - part.valueStart}`);
  }
  if (node.kind === Kind.Enum) addNote(part, `symbol ${tape[ROOT_SLOT]}`);
  part.end = end;
  part.value = printed(node, ROOT_SLOT);
  return end;
}

function readBlocks(outline: Outline, part: Part, node: Node, start: number): number {
  let index = 0;
  let position = readLong(start);
  part.valueStart = position;
  for (let count = approximate(ROOT_SLOT, false); count !== 0; count = approximate(ROOT_SLOT, false)) {
    if (count < 0) position = readLong(position);
    for (const last = index + Math.abs(count); index < last; index++) {
      position =
        node.kind === Kind.Map
          ? addEntry(outline, node, position)
          : addValue(outline, `[${index}]`, node.items, position);
    }
    position = readLong(position);
  }
  addNote(part, node.kind === Kind.Map ? counted(index, 'entry', 'entries') : counted(index, 'item'));
  return position;
}

function addEntry(outline: Outline, { keys, items }: Node, start: number): number {
  return outline.add('[…]', items, start, (part) => {
    const keyEnd = readAvro(keys, start, ROOT_SLOT);
    part.name = `[${quote(textOf(ROOT_SLOT))}]`;
    return readInto(outline, part, items, keyEnd);
  });
}
