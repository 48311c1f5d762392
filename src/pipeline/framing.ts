import { GatewayError, isInputFault, type Problem } from '../base/errors.js';
import { VarintReader, zigzagBytes } from './bytes.js';
import type { Frame, MessageSegment } from './job.js';

/** A zero, then the schema id. Protobuf's message indexes follow. */
export const CONFLUENT_PREFIX_BYTES = 5;
/** `C3 01`, then the schema's fingerprint. */
export const SINGLE_OBJECT_PREFIX_BYTES = 10;
const MAX_MESSAGE_INDEXES = 100;
const MAX_KNOWN_FRAMES = 10_000;

export type MessageFraming = 'confluent' | 'single-object' | 'raw';

export function confluentPrefix(id: number, indexes?: readonly number[]): Uint8Array {
  const head = [0, id >>> 24, (id >>> 16) & 0xff, (id >>> 8) & 0xff, id & 0xff];
  // The commonest path, [0], is written as an empty one.
  const path = indexes?.length === 1 && indexes[0] === 0 ? [] : indexes;
  return Buffer.from(path === undefined ? head : [...head, ...[path.length, ...path].flatMap(zigzagBytes)]);
}

export function singleObjectPrefix(fingerprint: Uint8Array): Uint8Array {
  return Buffer.from([0xc3, 1, ...fingerprint]);
}

export function requirePrefix(message: Uint8Array, length: number, framing: MessageFraming): void {
  if (message.length >= length) return;
  const detail = `the message has ${message.length} bytes, but its ${framing} framing alone takes ${length}`;
  throw new GatewayError('truncated_input', detail);
}

/** The path to a Protobuf message within its file, and the length of the whole prefix. */
export function readMessageIndexes(message: Uint8Array): { indexes: number[]; prefixLength: number } {
  const reader = new VarintReader(message, CONFLUENT_PREFIX_BYTES);
  const count = reader.zigzag();
  const indexes: number[] = [];
  while (indexes.length < count && count <= MAX_MESSAGE_INDEXES) indexes.push(reader.zigzag());
  if (indexes.length === count && indexes.every((index) => index >= 0)) {
    return { indexes, prefixLength: reader.position };
  }
  throw new GatewayError('bad_framing', 'expected Protobuf message indexes after the schema id');
}

/** Finds what a message's first bytes stand for. An error in a category of bad data concerns that message alone. */
export type FrameResolver = (message: Buffer, framing: MessageFraming) => Promise<Frame>;

interface KnownFrame {
  /** Empty for raw messages. */
  prefix: Uint8Array;
  frame: Frame;
  /** The `frames` of the last segment that it occurred in, and its place there. */
  listedIn: Frame[] | undefined;
  place: number;
}

function startsWith(bytes: Uint8Array, start: number, end: number, prefix: Uint8Array): boolean {
  if (end - start < prefix.length) return false;
  for (let index = 0; index < prefix.length; index++) if (bytes[start + index] !== prefix[index]) return false;
  return true;
}

/**
 * Tells each message's schema from its framing before the codec runs, so that no record waits for the registry. One
 * lives for one input, and asks about each distinct framing once.
 */
export class FrameReader {
  /** By the four bytes after the first, which are an id or most of a fingerprint. */
  readonly #known = new Map<number, KnownFrame[]>();
  #raw: KnownFrame | undefined = undefined;
  readonly #takesConfluent: boolean;
  readonly #takesSingleObject: boolean;
  readonly #otherwise: 'raw' | undefined;

  constructor(
    private readonly accepted: readonly MessageFraming[],
    private readonly resolve: FrameResolver,
    private readonly permissive: boolean,
  ) {
    this.#takesConfluent = accepted.includes('confluent');
    this.#takesSingleObject = accepted.includes('single-object');
    this.#otherwise = accepted.includes('raw') ? 'raw' : undefined;
  }

  #framingOf(bytes: Uint8Array, start: number, end: number): MessageFraming | undefined {
    if (this.#takesConfluent && end > start && bytes[start] === 0) return 'confluent';
    const isSingleObject =
      this.#takesSingleObject && end > start + 1 && bytes[start] === 0xc3 && bytes[start + 1] === 1;
    return isSingleObject ? 'single-object' : this.#otherwise;
  }

  /** Fills in the segment's `frames`, `frameOf` and `refused`. */
  async assign(segment: MessageSegment): Promise<void> {
    const { bytes, bounds } = segment;
    segment.frames = [];
    const unknownIds = new Map<string, Problem>();
    for (
      let index = this.#assignKnown(segment, 0);
      2 * index < bounds.length;
      index = this.#assignKnown(segment, index + 1)
    ) {
      const [start, end] = [bounds[2 * index]!, bounds[2 * index + 1]!];
      const message = Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start);
      const outcome = await this.#learn(message, this.#framingOf(bytes, start, end), unknownIds);
      if ('code' in outcome) {
        segment.refused ??= new Map();
        segment.refused.set(index, outcome);
        if (!this.permissive) return;
      } else {
        setFrame(segment, index, outcome);
      }
    }
  }

  /** Goes from message `first` to the next whose framing is new, and returns its index. */
  #assignKnown(segment: MessageSegment, first: number): number {
    const { bytes, bounds, refused } = segment;
    let last: KnownFrame | undefined;
    let index = first;
    for (; 2 * index < bounds.length; index++) {
      if (refused?.has(index)) continue;
      const start = bounds[2 * index]!;
      const end = bounds[2 * index + 1]!;
      const framing = this.#framingOf(bytes, start, end);
      if (framing === undefined) break;
      const isAsLast = last !== undefined && last !== this.#raw && startsWith(bytes, start, end, last.prefix);
      const known = framing === 'raw' ? this.#raw : isAsLast ? last : this.#find(bytes, start, end);
      if (known === undefined) break;
      if (known !== last || known.place > 0) setFrame(segment, index, known);
      last = known;
    }
    return index;
  }

  #find(bytes: Uint8Array, start: number, end: number): KnownFrame | undefined {
    const candidates = this.#known.get(keyAt(bytes, start));
    for (let index = 0; candidates !== undefined && index < candidates.length; index++) {
      if (startsWith(bytes, start, end, candidates[index]!.prefix)) return candidates[index];
    }
    return undefined;
  }

  async #learn(
    message: Buffer,
    framing: MessageFraming | undefined,
    unknownIds: Map<string, Problem>,
  ): Promise<KnownFrame | Problem> {
    if (framing === undefined) return this.#unframed(message);
    const idBytes = framing === 'confluent' ? CONFLUENT_PREFIX_BYTES : SINGLE_OBJECT_PREFIX_BYTES;
    const unknown = unknownIds.size > 0 ? unknownIds.get(message.toString('hex', 0, idBytes)) : undefined;
    if (unknown !== undefined) return unknown;
    try {
      const frame = await this.resolve(message, framing);
      const prefix = new Uint8Array(frame.prefixLength + (frame.lacksIndexes ? 1 : 0));
      for (let index = 0; index < prefix.length; index++) prefix[index] = message[index]!;
      const known: KnownFrame = { prefix, frame, listedIn: undefined, place: 0 };
      if (framing === 'raw') {
        this.#raw = known;
      } else if (this.#known.size < MAX_KNOWN_FRAMES) {
        const key = keyAt(message, 0);
        this.#known.set(key, [...(this.#known.get(key) ?? []), known]);
      }
      return known;
    } catch (error) {
      // A raw message names no schema, so only the options can be wrong about it.
      if (framing === 'raw' || !isInputFault(error)) throw error;
      if (error.code === 'schema_not_found') unknownIds.set(message.toString('hex', 0, idBytes), error.toProblem());
      return error.toProblem();
    }
  }

  #unframed(message: Buffer): Problem {
    const expected = this.accepted
      .map((framing) => (framing === 'confluent' ? "00 (Confluent's magic byte)" : 'c3 01 (a single object)'))
      .join(' or ');
    const found = message.length === 0 ? 'it is empty' : `it starts with ${message.toString('hex', 0, 2)}`;
    const detail = `expected the message to start with ${expected}, but ${found}; for a bare record, use framing=raw and name its schema`;
    return { code: 'bad_framing', detail };
  }
}

function setFrame(segment: MessageSegment, index: number, known: KnownFrame): void {
  if (known.listedIn !== segment.frames) {
    known.listedIn = segment.frames;
    known.place = segment.frames!.push(known.frame) - 1;
  }
  if (known.place === 0) return;
  segment.frameOf ??= new Uint32Array(segment.bounds.length / 2);
  segment.frameOf[index] = known.place;
}

function keyAt(bytes: Uint8Array, start: number): number {
  return (bytes[start + 1]! << 24) | (bytes[start + 2]! << 16) | (bytes[start + 3]! << 8) | bytes[start + 4]!;
}
