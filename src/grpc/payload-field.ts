// Reads and writes `repeated bytes payloads` with no Buffer for each, since making one costs a third of a conversion.
import { GatewayError } from '../base/errors.js';
import { bufferPool } from '../pipeline/buffer-pool.js';
import { VarintReader } from '../pipeline/bytes.js';
import type { Payloads } from '../pipeline/split/payloads.js';

/** Each gRPC message follows a flag that says whether it is compressed, and its length. */
export const PREFIX_BYTES = 5;
export const VARINT = 0;
export const LENGTH_DELIMITED = 2;
const FIXED_BYTES: Readonly<Record<number, number>> = { 1: 8, 5: 4 };
/** An empty field takes two bytes to send and many more to hold, so their number has a limit of its own. */
const MAX_FIELDS = 1_000_000;

const tagOf = (fieldNumber: number): number => fieldNumber * 8 + LENGTH_DELIMITED;

/** Splits a message into its payloads, if its type has that field, and the bytes of its other fields. */
export function readPayloadField(message: Buffer, fieldNumber?: number): { payloads: Payloads; rest: Buffer } {
  const payloadTag = fieldNumber && tagOf(fieldNumber);
  const reader = new VarintReader(message);
  // A plain array would be copied to a thread one number at a time.
  let bounds = new Uint32Array(8);
  let filled = 0;
  // Encoders write fields in the order of their numbers, but need not, so other fields may lie between payloads.
  const earlier: Buffer[] = [];
  let lastPayloadEnd = 0;
  for (let fields = 1; reader.position < message.length; fields++) {
    if (fields > MAX_FIELDS) {
      throw new GatewayError('limit_exceeded', `a message may hold ${MAX_FIELDS} items; send fewer at a time`);
    }
    const fieldStart = reader.position;
    const tag = reader.unsigned();
    const valueStart = skipValue(reader, tag, message.length);
    if (tag !== payloadTag) continue;
    if (fieldStart > lastPayloadEnd) earlier.push(message.subarray(lastPayloadEnd, fieldStart));
    if (filled === bounds.length) bounds = grown(bounds);
    bounds[filled++] = valueStart;
    bounds[filled++] = lastPayloadEnd = reader.position;
  }
  const last = message.subarray(lastPayloadEnd);
  const rest = earlier.length === 0 ? last : Buffer.concat([...earlier, last]);
  return { payloads: { bytes: message, bounds: bounds.slice(0, filled) }, rest };
}

function grown(bounds: Uint32Array): Uint32Array<ArrayBuffer> {
  const larger = new Uint32Array(8 * bounds.length);
  larger.set(bounds);
  return larger;
}

/** Moves the reader past the value that follows `tag`. For bytes, text or a message, returns where the content starts. */
export function skipValue(reader: VarintReader, tag: number, messageEnd: number): number {
  const length = valueLength(reader, tag % 8);
  const start = reader.position;
  reader.position += length;
  if (!(reader.position <= messageEnd)) throw new RangeError('a field runs past the end of its message');
  return start;
}

/** The bytes that are left of a value, or NaN when it is malformed. A varint has none left once it has been read. */
function valueLength(reader: VarintReader, wireType: number): number {
  if (wireType === LENGTH_DELIMITED) return reader.unsigned();
  return wireType === VARINT ? reader.unsigned() * 0 : (FIXED_BYTES[wireType] ?? Number.NaN);
}

/** Makes a message, with its prefix, of these payloads as field 1 and of other fields that are already encoded. */
export function writePayloadField({ bytes, bounds }: Payloads, rest: Uint8Array): Buffer {
  let room = PREFIX_BYTES;
  for (let index = 0; index < bounds.length; index += 2) {
    room += 1 + varintLength((bounds[index + 1] as number) - (bounds[index] as number));
  }
  // The payloads are copied in once, behind room for all their tags and lengths, and each then slides to its place.
  const message = bufferPool.take(room + bytes.length + rest.length);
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
  message[0] = 0;
  message.writeUInt32BE(filled - PREFIX_BYTES, 1);
  return filled === message.length ? message : message.subarray(0, filled);
}

function varintLength(value: number): number {
  return Math.ceil((32 - Math.clz32(value | 1)) / 7);
}
