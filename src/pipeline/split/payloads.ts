import type { Eventually } from '../../base/eager.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { asBuffer } from '../bytes.js';
import type { MessageSegment } from '../job.js';
import { concatenate, recycle } from '../memory.js';
import { type ByteSource, SEGMENT_BYTES, SEGMENT_MESSAGES } from './byte-source.js';

/** Room for the longest framing, on top of the limit on a record. */
export const FRAMING_ALLOWANCE = 1024;

/** A list of payloads with no object for each. */
export interface Payloads {
  bytes: Uint8Array;
  /** The start and end of each in `bytes`, ascending. There may be gaps between them. */
  bounds: number[] | Uint32Array;
  /** Present for a Kafka topic's keys or values. The first run starts at 0. */
  hints?: readonly SchemaHintRun[];
}

export type MessagePart = 'key' | 'value';
export type MessageHeader = [name: string, value: Buffer];

/** What a broker's message says of a payload's schema, outside of the payload itself. */
export interface SchemaHint {
  part: MessagePart;
  /** The subject that Confluent's clients derive from the topic. */
  subject: string;
  /** Those that some framing reads. */
  headers: readonly MessageHeader[];
}

/** The hint of the payloads from the index `first` up to the next run. Equal hints are one object. */
export interface SchemaHintRun {
  first: number;
  hint: SchemaHint;
}

export function packPayloads(list: readonly Uint8Array[]): Payloads {
  const bounds: number[] = [];
  let end = 0;
  for (const { length } of list) {
    bounds.push(end, end + length);
    end += length;
  }
  return { bytes: list.length === 1 ? list[0]! : Buffer.concat(list, end), bounds };
}

export function payloadAt({ bytes, bounds }: Payloads, index: number): Buffer {
  return asBuffer(bytes).subarray(bounds[2 * index] ?? 0, bounds[2 * index + 1] ?? 0);
}

export function unpackPayloads(payloads: Payloads): Buffer[] {
  return Array.from({ length: payloads.bounds.length / 2 }, (_, index) => payloadAt(payloads, index));
}

/** The payloads at these indexes, which ascend. Their bytes are not copied. */
export function pickPayloads(payloads: Payloads, indexes: readonly number[]): Payloads {
  if (2 * indexes.length === payloads.bounds.length) return payloads;
  const bounds = new Uint32Array(2 * indexes.length);
  for (const [at, index] of indexes.entries()) {
    bounds[2 * at] = payloads.bounds[2 * index]!;
    bounds[2 * at + 1] = payloads.bounds[2 * index + 1]!;
  }
  return { bytes: payloads.bytes, bounds, hints: payloads.hints && pickRuns(payloads.hints, indexes) };
}

function pickRuns(runs: readonly SchemaHintRun[], indexes: readonly number[]): SchemaHintRun[] {
  const picked: SchemaHintRun[] = [];
  let run = 0;
  for (const [first, index] of indexes.entries()) {
    while ((runs[run + 1]?.first ?? Number.POSITIVE_INFINITY) <= index) run++;
    const { hint } = runs[run]!;
    if (picked.at(-1)?.hint !== hint) picked.push({ first, hint });
  }
  return picked;
}

/** The parts are not to be used afterwards. */
export function joinPayloads(parts: readonly Payloads[]): Payloads {
  if (parts.length === 1) return parts[0]!;
  const bounds = new Uint32Array(parts.reduce((sum, part) => sum + part.bounds.length, 0));
  let filled = 0;
  let base = 0;
  for (const part of parts) {
    for (let index = 0; index < part.bounds.length; index++) bounds[filled++] = base + part.bounds[index]!;
    base += part.bytes.length;
  }
  const bytes = concatenate(parts.map((part) => part.bytes));
  for (const part of parts) recycle(part.bytes);
  return { bytes, bounds };
}

/** Cuts a list into segments. */
export function payloadSegments({ bytes, bounds }: Payloads, limits: Limits): MessageSegment[] {
  if (bytes.length <= 2 * SEGMENT_BYTES && bounds.length <= 2 * SEGMENT_MESSAGES)
    return [{ layout: 'messages', bytes, bounds, next: 0, firstRecord: 0 }];
  const segments: MessageSegment[] = [];
  for (let first = 0, next = 2; first < bounds.length; first = next, next += 2) {
    const base = bounds[first]!;
    const furthest = Math.min(bounds.length, first + 2 * SEGMENT_MESSAGES);
    while (next < furthest && bounds[next + 1]! - base <= SEGMENT_BYTES) next += 2;
    const segment = oneMessage(bytes.subarray(base, bounds[next - 1]), limits);
    const rebased = new Uint32Array(next - first);
    for (let index = first; index < next; index++) rebased[index - first] = bounds[index]! - base;
    segments.push({ ...segment, bounds: rebased, firstRecord: first / 2 });
  }
  return segments;
}

/** All of the input as one message. */
export function wholeMessage(input: ByteSource, limits: Limits): Eventually<MessageSegment> {
  if (input.ended) return oneMessage(input.bytes, limits);
  return input.fill(limits.maxRecordBytes + FRAMING_ALLOWANCE + 1).then(() => {
    if (!input.ended) throw limitExceeded('a record', 'maxRecordBytes', limits);
    return oneMessage(input.bytes, limits);
  });
}

/** One that the codec could not even load is refused beforehand. */
function oneMessage(bytes: Uint8Array, limits: Limits): MessageSegment {
  const segment: MessageSegment = { layout: 'messages', bytes, bounds: [0, bytes.length], next: 0 };
  if (bytes.length > Math.max(limits.maxRecordBytes + FRAMING_ALLOWANCE, SEGMENT_BYTES)) {
    segment.refused = new Map([[0, limitExceeded('a record', 'maxRecordBytes', limits).toProblem()]]);
  }
  return segment;
}
