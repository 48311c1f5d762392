import { isUtf8 } from 'node:buffer';
import { isNamed, shortName } from '../../schema/model.js';
import { ROOT_SLOT, tape, textOf, viewOf } from '../arena.js';
import { nodeOf } from '../compile.js';
import { Fault } from '../fault.js';
import { type FieldNode, Kind, type Node, WireType } from '../node.js';
import { readProtobuf } from '../protobuf/reader.js';
import { readScalar, readSpan, readTag, skipField } from '../protobuf/wire.js';
import { varint } from '../varint.js';
import { addNote, type Outline, type Part, printed, Stop } from './outline.js';

/** What a field that the schema lacks is read as, by its wire type. */
const UNKNOWN_TYPES: Readonly<Record<number, [string, Node]>> = {
  [WireType.Varint]: ['varint', nodeOf({ kind: 'ulong' })],
  [WireType.Fixed64]: ['fixed64', nodeOf({ kind: 'ulong', encoding: 'fixed' })],
  [WireType.Length]: ['bytes', nodeOf({ kind: 'bytes' })],
  [WireType.Fixed32]: ['fixed32', nodeOf({ kind: 'uint', encoding: 'fixed' })],
};
const TEXT = nodeOf({ kind: 'string' });
/** Deeper bytes are not tried as a message, so that a guess does not run into `maxDepth`. */
const MAX_GUESSED_DEPTH = 16;

type Member = Pick<FieldNode, 'name' | 'node' | 'wireType'>;
type Members = (fieldNumber: number) => Member | undefined;

/** Fields as they lie on the wire, so one that is repeated or overwritten shows each time. */
export function outlineProtobuf(outline: Outline, node: Node, start: number, end: number): number {
  return addFields(outline, membersOf(node), start, end, 0);
}

/** A type as a `.proto` file spells it. */
function protobufName({ type }: Node): string {
  if (isNamed(type)) return shortName(type.name);
  if (type.kind === 'map') return 'map entry';
  if (type.kind === 'boolean') return 'bool';
  const [, unsigned, width] = /^(u?)(int|long)$/.exec(type.kind) ?? [];
  if (width === undefined) return type.kind;
  const encoding = 'encoding' in type ? type.encoding : undefined;
  const stem = encoding === 'fixed' ? `${unsigned ? '' : 's'}fixed` : `${encoding ? 's' : unsigned}int`;
  return stem + (width === 'int' ? 32 : 64);
}

/** A map's entry is a message of a key and a value. */
function membersOf(node: Node): Members {
  if (node.kind !== Kind.Map) return (number) => node.fieldByNumber.get(number);
  const key = { name: 'key', node: node.keys, wireType: node.keys.wireType };
  const value = { name: 'value', node: node.items, wireType: node.items.wireType };
  return (number) => [key, value][number - 1];
}

function addFields(outline: Outline, members: Members, start: number, end: number, endTag: number): number {
  const itemCounts = new Map<Member, number>();
  let position = start;
  while (position < end) {
    const tag = readTag(position, end);
    const tagEnd = varint.end;
    if (tag === endTag) return tagEnd;
    const member = members(tag >>> 3);
    if (member === undefined) {
      position = addUnknown(outline, tag, position, tagEnd, end);
      continue;
    }
    const nextIndex = (): string => {
      const index = itemCounts.get(member) ?? 0;
      itemCounts.set(member, index + 1);
      return `[${index}]`;
    };
    const isRepeated = member.node.kind === Kind.Array;
    const node = isRepeated ? member.node.items : member.node;
    const isPacked = isRepeated && (tag & 7) === WireType.Length && node.wireType !== WireType.Length;
    const name = isRepeated && !isPacked ? member.name + nextIndex() : member.name;
    const type = isPacked ? 'packed' : protobufName(node);
    position = outline.add(name, type, position, (part) => {
      part.valueStart = tagEnd;
      addNote(part, `field ${tag >>> 3}`);
      if (isPacked) return readPacked(outline, part, node, end, nextIndex);
      if ((tag & 7) !== member.wireType) throw new Stop();
      if (member.wireType === WireType.StartGroup) return addFields(outline, membersOf(node), tagEnd, end, tag + 1);
      if (node.kind === Kind.Record || node.kind === Kind.Map) return readMessage(outline, part, node, end);
      return readInto(part, node, end);
    });
  }
  return position;
}

/** Moves the part's value past its length, and returns where it ends. */
function readLength(part: Part, end: number): number {
  const valueEnd = readSpan(part.valueStart, end);
  part.valueStart = varint.end;
  addNote(part, `length ${valueEnd - part.valueStart}`);
  return valueEnd;
}

function readInto(part: Part, node: Node, end: number): number {
  part.end = readScalar(node, part.valueStart, end, ROOT_SLOT);
  if (node.wireType === WireType.Length) readLength(part, end);
  part.value = printed(node, ROOT_SLOT);
  return part.end;
}

function readMessage(outline: Outline, part: Part, node: Node, end: number): number {
  const messageEnd = readLength(part, end);
  addFields(outline, membersOf(node), part.valueStart, messageEnd, 0);
  if (node.form === Kind.TimestampMessage || node.form === Kind.DurationMessage) {
    readProtobuf(node, part.valueStart, messageEnd, ROOT_SLOT);
    part.value = printed(node, ROOT_SLOT);
  }
  return messageEnd;
}

function readPacked(outline: Outline, part: Part, items: Node, end: number, nextIndex: () => string): number {
  const packedEnd = readLength(part, end);
  for (let position = part.valueStart; position < packedEnd; ) {
    position = outline.add(nextIndex(), protobufName(items), position, (item) => readInto(item, items, packedEnd));
  }
  return packedEnd;
}

function addUnknown(outline: Outline, tag: number, start: number, tagEnd: number, end: number): number {
  const [type, node] = UNKNOWN_TYPES[tag & 7] ?? [(tag & 7) === WireType.StartGroup ? 'group' : 'invalid'];
  return outline.add(`field ${tag >>> 3}`, type, start, (part) => {
    part.role = 'unknown';
    part.valueStart = tagEnd;
    addNote(part, 'unknown field');
    if (node === undefined) return skipField(tag, tagEnd, end);
    const valueEnd = readInto(part, node, end);
    if (node.kind !== Kind.Bytes) return valueEnd;
    if (looksLikeText(ROOT_SLOT)) {
      part.type = 'text';
      part.value = printed(TEXT, ROOT_SLOT);
    } else if (part.depth < MAX_GUESSED_DEPTH && looksLikeMessage(part.valueStart, valueEnd)) {
      part.type = 'message';
      part.value = undefined;
      addFields(outline, () => undefined, part.valueStart, valueEnd, 0);
    }
    return valueEnd;
  });
}

function looksLikeText(slot: number): boolean {
  return isUtf8(viewOf(tape[slot]!, tape[slot + 1]!)) && !/\p{Cc}/u.test(textOf(slot));
}

function looksLikeMessage(start: number, end: number): boolean {
  try {
    for (let position = start; position < end; ) {
      const tag = readTag(position, end);
      if ((tag & 7) === WireType.StartGroup) return false;
      position = skipField(tag, varint.end, end);
    }
    return true;
  } catch (error) {
    if (error instanceof Fault) return false;
    throw error;
  }
}
