/** Protobuf's wire format below the level of messages: tags, lengths and scalars. */
import { counted } from '../../base/hints.js';
import { ascend, descend, doubles, Loss, noteLoss, setWords, TEMP_SLOT, view, wordAt } from '../arena.js';
import { type Fault, malformed, truncated } from '../fault.js';
import { toBigInt } from '../int64.js';
import { Encoding, type Node, WireType } from '../node.js';
import { requireUtf8 } from '../text/utf8.js';
import { readVarint, skipVarint, storeZigzag, varint } from '../varint.js';

const MAX_TAG_BYTES = 5;

/** Returns the tag at `start`. It ends at `varint.end`. */
export function readTag(start: number, end: number): number {
  'use inline';
  const tag = readVarint(start, end);
  if (tag >>> 3 === 0 || varint.high !== 0 || varint.end - start > MAX_TAG_BYTES) throw badTag(start, tag);
  return tag;
}

/** The varint last read, given its low word. */
function wholeVarint(low: number): bigint {
  setWords(TEMP_SLOT, low, varint.high);
  return toBigInt(TEMP_SLOT, true);
}

function badTag(position: number, low: number): Fault {
  return malformed(`expected a field's tag, found the field number ${wholeVarint(low) >> 3n}`, position);
}

/** Reads a length, and returns the end of the span that it measures. The span starts at `varint.end`. */
export function readSpan(start: number, end: number): number {
  'use inline';
  const length = readVarint(start, end);
  if (varint.high !== 0 || length < 0 || length > end - varint.end) throw badLength(start, end, length);
  return varint.end + length;
}

function badLength(position: number, end: number, low: number): Fault {
  return truncated(`a value of ${counted(wholeVarint(low), 'byte')}, after ${end - varint.end} of them`, position);
}

function take(start: number, end: number, length: number): number {
  'use inline';
  if (length > end - start) throw truncated('a number', start);
  return start + length;
}

/** Reads any value but a message. Like every Protobuf parser, it keeps the low 32 bits for a 32-bit field. */
export function readScalar(node: Node, start: number, end: number, slot: number): number {
  'use inline';
  const { encoding, wireType } = node;
  if (wireType === WireType.Length) {
    const spanEnd = readSpan(start, end);
    setWords(slot, varint.end, spanEnd);
    if (encoding === Encoding.String) requireUtf8(varint.end, spanEnd);
    return spanEnd;
  }
  if (wireType === WireType.Varint) {
    const low = readVarint(start, end);
    if (encoding === Encoding.Boolean ? (varint.high | (low >>> 1)) !== 0 : varint.high !== 0 && isCut(encoding, low))
      noteLoss(Loss.Value);
    if (encoding === Encoding.Int32) setWords(slot, low, low >> 31);
    else if (encoding === Encoding.Varint) setWords(slot, low, varint.high);
    else if (encoding === Encoding.Boolean) setWords(slot, (low | varint.high) === 0 ? 0 : 1, 0);
    else if (encoding === Encoding.Uint32) setWords(slot, low, 0);
    else storeZigzag(slot, low, encoding === Encoding.Zigzag64 ? varint.high : 0);
    return varint.end;
  }
  const word = wordAt(start);
  if (encoding === Encoding.Fixed64) {
    setWords(slot, word, wordAt(start + 4));
    return take(start, end, 8);
  }
  if (encoding === Encoding.Float) doubles[slot >> 1] = view.getFloat32(start, true);
  else setWords(slot, word, encoding === Encoding.Sfixed32 ? word >> 31 : 0);
  return take(start, end, 4);
}

/** Whether the encoding has no room for the high word of the varint last read, given its low word. */
function isCut(encoding: Encoding, low: number): boolean {
  'use inline';
  return encoding === Encoding.Int32
    ? varint.high !== low >> 31
    : encoding === Encoding.Uint32 || encoding === Encoding.Zigzag32;
}

/** Passes over the value that follows `tag`. */
export function skipField(tag: number, start: number, end: number): number {
  switch (tag & 7) {
    case WireType.Varint:
      return skipVarint(start, end);
    case WireType.Fixed64:
      return take(start, end, 8);
    case WireType.Length:
      return readSpan(start, end);
    case WireType.Fixed32:
      return take(start, end, 4);
    case WireType.StartGroup:
      return skipGroup(tag + 1, start, end);
    default:
      throw malformed(`field ${tag >>> 3} has the wire type ${tag & 7}, which cannot stand here`, start - 1);
  }
}

function skipGroup(endTag: number, start: number, end: number): number {
  descend();
  let tag = readTag(start, end);
  while (tag !== endTag) tag = readTag(skipField(tag, varint.end, end), end);
  ascend();
  return varint.end;
}
