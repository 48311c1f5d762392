import { GatewayError } from '../../base/errors.js';
import { VarintReader } from '../../pipeline/bytes.js';
import { allocate } from '../../pipeline/memory.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import { PREFIX_BYTES, withPrefix } from '../messages.js';

// `repeated bytes payloads`, read and written with no Buffer for each: making one costs a third of a conversion.

const VARINT = 0;
const LENGTH_DELIMITED = 2;
const FIXED_BYTES: Readonly<Record<number, number>> = { 1: 8, 5: 4 };
/** An empty field takes two bytes to send and many more to hold. */
export const MAX_FIELDS = 1_000_000;

const tagOf = (fieldNumber: number): number => fieldNumber * 8 + LENGTH_DELIMITED;

/** Parts a message into its payloads and the bytes of its other fields. */
export function readPayloadField(message: Buffer, fieldNumber = 1): { payloads: Payloads; rest: Buffer } {
  const payloadTag = tagOf(fieldNumber);
  const reader = new VarintReader(message);
  // Typed, since a list would cross to a thread one number at a time.
  let bounds = new Uint32Array(8);
  let filled = 0;
  let restBytes = 0;
  let lastPayloadEnd = 0;
  for (let fields = 0; reader.position < message.length; ) {
    if (++fields > MAX_FIELDS) {
      throw new GatewayError('limit_exceeded', `a message may hold ${MAX_FIELDS} items; send fewer at a time`);
    }
    const start = reader.position;
    const tag = reader.unsigned();
    const length = valueLength(reader, tag % 8);
    const end = reader.position + length;
    if (!(end <= message.length)) throw new RangeError('a field runs past the end of its message');
    if (tag === payloadTag) {
      if (filled === bounds.length) bounds = grown(bounds);
      bounds[filled++] = reader.position;
      bounds[filled++] = end;
      lastPayloadEnd = end;
    } else {
      restBytes += end - start;
    }
    reader.position = end;
  }
  const payloads = { bytes: message, bounds: bounds.slice(0, filled) };
  // Encoders write fields in the order of their numbers, but need not.
  const inOrder = lastPayloadEnd + restBytes === message.length;
  return { payloads, rest: inOrder ? message.subarray(lastPayloadEnd) : gatherRest(message, payloadTag, restBytes) };
}

function grown(bounds: Uint32Array): Uint32Array<ArrayBuffer> {
  const larger = new Uint32Array(8 * bounds.length);
  larger.set(bounds);
  return larger;
}

/** The bytes that are left of a field's value. NaN when there is no such wire type. */
export function valueLength(reader: VarintReader, wireType: number): number {
  if (wireType === LENGTH_DELIMITED) return reader.unsigned();
  return wireType === VARINT ? reader.unsigned() * 0 : (FIXED_BYTES[wireType] ?? Number.NaN);
}

function gatherRest(message: Buffer, payloadTag: number, restBytes: number): Buffer {
  const rest = Buffer.allocUnsafe(restBytes);
  const reader = new VarintReader(message);
  for (let filled = 0; filled < restBytes; ) {
    const start = reader.position;
    const tag = reader.unsigned();
    const length = valueLength(reader, tag % 8);
    reader.position += length;
    if (tag !== payloadTag) filled += message.copy(rest, filled, start, reader.position);
  }
  return rest;
}

/** A framed message of these payloads as field 1, followed by other fields that are already encoded. */
export function writePayloadField({ bytes, bounds }: Payloads, rest: Uint8Array): Buffer {
  let room = PREFIX_BYTES;
  for (let index = 0; index < bounds.length; index += 2) {
    room += 1 + varintLength((bounds[index + 1] as number) - (bounds[index] as number));
  }
  // The payloads are copied in once, behind room for all their tags and lengths, and each then slides to its place.
  const message = allocate(room + bytes.length + rest.length);
  message.set(bytes, room);
  let filled = PREFIX_BYTES;
  for (let index = 0; index < bounds.length; index += 2) {
    const start = bounds[index] as number;
    const end = bounds[index + 1] as number;
    message[filled++] = tagOf(1);
    let length = end - start;
    for (; length >= 0x80; length >>>= 7) message[filled++] = length | 0x80;
    message[filled++] = length;
    if (filled !== room + start) message.copyWithin(filled, room + start, room + end);
    filled += end - start;
  }
  message.set(rest, filled);
  filled += rest.length;
  return withPrefix(filled === message.length ? message : message.subarray(0, filled));
}

function varintLength(value: number): number {
  return Math.ceil((32 - Math.clz32(value | 1)) / 7);
}
