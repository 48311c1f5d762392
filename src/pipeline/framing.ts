import { isInputFault, type Problem } from '../base/errors.js';
import type { Frame, MessageSegment } from './job.js';

const MAX_KNOWN_FRAMES = 10_000;

/** How a framing is recognised. */
export interface FramingMark {
  /** What its magic is called in a sentence. */
  title: string;
  /** The bytes that each message starts with. None for a bare record. */
  magic: readonly number[];
  /** The length of the magic and of the schema's id behind it. */
  fixedBytes: number;
}

export function hasMark({ magic }: FramingMark, bytes: Uint8Array, start: number, end: number): boolean {
  return startsWith(bytes, start, end, magic);
}

interface KnownFrame {
  /** Empty for raw messages. */
  prefix: Uint8Array;
  frame: Frame;
  /** The `frames` of the last segment that it occurred in, and its place there. */
  listedIn: Frame[] | undefined;
  place: number;
}

function startsWith(bytes: Uint8Array, start: number, end: number, prefix: ArrayLike<number>): boolean {
  if (end - start < prefix.length) return false;
  for (let index = 0; index < prefix.length; index++) if (bytes[start + index] !== prefix[index]) return false;
  return true;
}

/**
 * Tells each message's schema from its framing before the codec runs, so that no record waits for the registry. One
 * lives for one input, and asks about each distinct framing once.
 */
export class FrameReader<Framing extends FramingMark> {
  /** By the four bytes after the first, which are an id or most of a fingerprint. */
  readonly #known = new Map<number, KnownFrame[]>();
  #raw: KnownFrame | undefined = undefined;

  /** A message has the first of the `accepted` framings that it starts like. `resolve` finds what its prefix stands for. */
  constructor(
    private readonly accepted: readonly Framing[],
    private readonly resolve: (message: Buffer, framing: Framing) => Promise<Frame>,
    private readonly permissive: boolean,
  ) {}

  #framingOf(bytes: Uint8Array, start: number, end: number): Framing | undefined {
    const { accepted } = this;
    for (let index = 0; index < accepted.length; index++) {
      if (hasMark(accepted[index]!, bytes, start, end)) return accepted[index];
    }
    return undefined;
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
      const isAsLast = last !== undefined && last !== this.#raw && startsWith(bytes, start, end, last.prefix);
      const known = isAsLast ? last : this.#find(bytes, start, end);
      if (known === undefined) break;
      if (known !== last || known.place > 0) setFrame(segment, index, known);
      last = known;
    }
    return index;
  }

  #find(bytes: Uint8Array, start: number, end: number): KnownFrame | undefined {
    const framing = this.#framingOf(bytes, start, end);
    if (framing === undefined) return undefined;
    if (framing.fixedBytes === 0) return this.#raw;
    const candidates = this.#known.get(keyAt(bytes, start));
    for (let index = 0; candidates !== undefined && index < candidates.length; index++) {
      if (startsWith(bytes, start, end, candidates[index]!.prefix)) return candidates[index];
    }
    return undefined;
  }

  async #learn(
    message: Buffer,
    framing: Framing | undefined,
    unknownIds: Map<string, Problem>,
  ): Promise<KnownFrame | Problem> {
    if (framing === undefined) return this.#unframed(message);
    const { fixedBytes } = framing;
    if (message.length < fixedBytes) {
      const detail = `the message has ${message.length} bytes, but its framing alone takes ${fixedBytes}`;
      return { code: 'truncated_input', detail };
    }
    const unknown = unknownIds.size > 0 ? unknownIds.get(message.toString('hex', 0, fixedBytes)) : undefined;
    if (unknown !== undefined) return unknown;
    try {
      const frame = await this.resolve(message, framing);
      const prefix = new Uint8Array(frame.prefixLength + (frame.lacksIndexes ? 1 : 0));
      for (let index = 0; index < prefix.length; index++) prefix[index] = message[index]!;
      const known: KnownFrame = { prefix, frame, listedIn: undefined, place: 0 };
      if (fixedBytes === 0) {
        this.#raw = known;
      } else if (this.#known.size < MAX_KNOWN_FRAMES) {
        const key = keyAt(message, 0);
        this.#known.set(key, [...(this.#known.get(key) ?? []), known]);
      }
      return known;
    } catch (error) {
      // A raw message names no schema, so only the options can be wrong about it.
      if (fixedBytes === 0 || !isInputFault(error)) throw error;
      if (error.code === 'schema_not_found') unknownIds.set(message.toString('hex', 0, fixedBytes), error.toProblem());
      return error.toProblem();
    }
  }

  #unframed(message: Buffer): Problem {
    const expected = this.accepted
      .map(({ magic, title }) => `${magic.map((byte) => byte.toString(16).padStart(2, '0')).join(' ')} (${title})`)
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
