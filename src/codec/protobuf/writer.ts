import {
  checkOutput,
  copyBytes,
  doubles,
  ENTRY_WORDS,
  keepScratch,
  NUMBER_WORDS,
  PRESENT,
  putWord,
  SLOT_WORDS,
  state,
  tape,
  view,
  ZERO_SLOT,
} from '../arena.js';
import { limitFault } from '../fault.js';
import { Encoding, type FieldNode, Kind, type Node, WireType } from '../node.js';
import { closeLength, writeVarint, writeZigzag } from '../varint.js';

/** Stands for the field number of a packed field's items, which have no tags. */
const NO_TAG = 0;

/** The slot of a field in `block`, or one that reads as zero when the field is absent. */
export function slotOrZero(block: number, field: FieldNode): number {
  'use inline';
  return tape[block + field.offset + PRESENT] === 0 ? ZERO_SLOT : block + field.offset;
}

/** Whether a field is set: it is there and, unless it has presence, is not its type's zero. -0.0 is not zero. */
export function isSet(field: FieldNode, slot: number): boolean {
  'use inline';
  if (tape[slot + PRESENT] === 0) return false;
  if (field.hasPresence) return true;
  const { kind } = field.node;
  if (kind <= Kind.Enum) return (tape[slot]! | tape[slot + 1]!) !== 0;
  return kind === Kind.Array || kind === Kind.Map ? tape[slot + 1] !== 0 : tape[slot] !== tape[slot + 1];
}

/** Writes the message in `slot` at `start`, and returns where it ends. */
export function writeProtobuf(node: Node, slot: number, start: number): number {
  const fields = node.fieldsInNumberOrder;
  const block = tape[slot]!;
  let out = start | 0;
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index]!;
    const fieldSlot = block + field.offset;
    if (!isSet(field, fieldSlot)) continue;
    const { kind } = field.node;
    if (kind === Kind.Array) out = writeRepeated(field, fieldSlot, out) | 0;
    else if (kind === Kind.Map) out = writeEntries(field, fieldSlot, out) | 0;
    else out = writeField(field.node, field.number, field.wireType, fieldSlot, out);
  }
  if (tape[block + node.unknownOffset + PRESENT] !== 0) out = writeUnknownFields(block + node.unknownOffset, out);
  checkOutput(out);
  return out;
}

/** Makes the encoding of the message in `slot` the bytes in `into`. */
export function encodeAsBytes(node: Node, slot: number, into: number): void {
  const start = state.outputTop;
  const end = writeProtobuf(node, slot, start);
  if (end - start > state.scratchLimit - state.scratchTop) throw limitFault('an embedded message', 'maxRecordBytes');
  keepScratch(into, state.scratchTop, copyBytes(start, end, state.scratchTop));
}

function writeTag(number: number, wireType: WireType, out: number): number {
  'use inline';
  return writeVarint((number << 3) | wireType, 0, out);
}

function writeField(node: Node, number: number, wireType: WireType, slot: number, start: number): number {
  'use inline';
  const out = number === NO_TAG ? start : writeTag(number, wireType, start);
  if (wireType !== WireType.StartGroup) return writeValue(node, slot, out);
  return writeGroup(node, number, slot, out) | 0;
}

function writeGroup(node: Node, number: number, slot: number, out: number): number {
  return writeTag(number, WireType.EndGroup, writeProtobuf(node, slot, out));
}

function writeValue(node: Node, slot: number, out: number): number {
  'use inline';
  const low = tape[slot]!;
  const high = tape[slot + 1]!;
  switch (node.encoding) {
    case Encoding.Varint:
    case Encoding.Int32:
    case Encoding.Uint32:
    case Encoding.Boolean:
      return writeVarint(low, high, out);
    case Encoding.Zigzag32:
    case Encoding.Zigzag64:
      return writeZigzag(slot, out);
    case Encoding.Fixed32:
    case Encoding.Sfixed32:
      putWord(out, low);
      return out + 4;
    case Encoding.Float:
      view.setFloat32(out, doubles[slot >> 1]!, true);
      return out + 4;
    case Encoding.Fixed64:
      putWord(out, low);
      putWord(out + 4, high);
      return out + 8;
    case Encoding.Bytes:
    case Encoding.String:
      return copyBytes(low, high, writeVarint(high - low, 0, out));
    default: {
      // The value is a message.
      const content = out + node.lengthBytes;
      return closeLength(node, out, content, writeProtobuf(node, slot, content) | 0);
    }
  }
}

function writeRepeated({ node, number, isPacked, wireType }: FieldNode, list: number, start: number): number {
  const { items } = node;
  const end = tape[list]! + tape[list + 1]! * items.itemWords;
  const mark = isPacked ? writeTag(number, WireType.Length, start) : start;
  const content = isPacked ? mark + node.lengthBytes : start;
  let out = content;
  for (let item = tape[list]!; item < end; item += items.itemWords) {
    out = writeField(items, isPacked ? NO_TAG : number, wireType, item, out);
    checkOutput(out);
  }
  return isPacked ? closeLength(node, mark, content, out) : out;
}

function writeEntries({ node, number }: FieldNode, list: number, start: number): number {
  const { keys, items } = node;
  const end = tape[list]! + tape[list + 1]! * ENTRY_WORDS;
  let out = start;
  for (let entry = tape[list]!; entry < end; entry += ENTRY_WORDS) {
    const mark = writeTag(number, WireType.Length, out);
    const content = mark + node.lengthBytes;
    out = writeField(keys, 1, keys.wireType, entry, content);
    out = closeLength(node, mark, content, writeField(items, 2, items.wireType, entry + SLOT_WORDS, out));
    checkOutput(out);
  }
  return out;
}

function writeUnknownFields(list: number, start: number): number {
  const end = tape[list]! + tape[list + 1]! * NUMBER_WORDS;
  let out = start;
  for (let span = tape[list]!; span < end; span += NUMBER_WORDS) out = copyBytes(tape[span]!, tape[span + 1]!, out);
  return out;
}
