import { type Eventually, type Steps, wait } from '../base/eager.js';
import { isInputFault, type Problem } from '../base/errors.js';
import { counted } from '../base/hints.js';
import { startsWith } from './bytes.js';
import type { Frame, MessageSegment } from './job.js';

const MAX_KNOWN_FRAMES = 10_000;
const WORD_BYTES = 4;
const BARE_RECORD_ADVICE = '; for a bare record, use framing=raw and name the schema that it was written in';

/** How a framing is recognised. */
export interface FramingMark {
  /** What its magic is called in a sentence. */
  title: string;
  /** The bytes that each message starts with. None for a bare record. */
  magic: readonly number[];
  /** The length of the prefix that every message has. The schema's id, if it holds one, comes last. */
  fixedBytes: number;
  /** Whether each message names its schema. Otherwise the options do. */
  hasId: boolean;
}

/** Whether another message with the same prefix has the same frame, where what follows the prefix decides that. */
export type FrameTest = (bytes: Uint8Array, start: number, end: number) => boolean;

interface FrameRules<Framing> {
  /** Finds what a message's prefix stands for. */
  resolve(message: Buffer, framing: Framing): Eventually<{ frame: Frame; test?: FrameTest }>;
  /** A clause to add to the error of a message that is refused, or an empty one. */
  advise(message: Buffer): string;
  permissive: boolean;
}

export function hasMark({ magic }: FramingMark, bytes: Uint8Array, start: number, end: number): boolean {
  return startsWith(bytes, start, end, magic);
}

interface KnownFrame {
  /** Empty for a framing that has no id. */
  prefix: Uint8Array;
  test: FrameTest | undefined;
  /** Any message that starts with the prefix has this frame, and the prefix can be compared by words. */
  isToldByPrefix: boolean;
  frame: Frame;
  /** The `frames` of the last segment that it occurred in, and its place there. */
  listedIn: Frame[] | undefined;
  place: number;
}

function fits({ prefix, test }: KnownFrame, bytes: Uint8Array, start: number, end: number): boolean {
  return startsWith(bytes, start, end, prefix) && (test === undefined || test(bytes, start, end));
}

/**
 * Tells each message's schema from its framing before the codec runs, so that no record waits for the registry. One
 * lives for one input, and asks about each distinct framing once.
 */
export class FrameReader<Framing extends FramingMark> {
  /** By the last four bytes of the id. */
  readonly #known = new Map<number, KnownFrame[]>();
  /** Those whose prefix holds no id. */
  readonly #unkeyed: KnownFrame[] = [];
  #knownCount = 0;
  #unknownIds: Map<string, Problem> | undefined = undefined;

  /** A message has the first of the `accepted` framings that it starts like. */
  constructor(
    private readonly accepted: readonly Framing[],
    private readonly rules: FrameRules<Framing>,
  ) {}

  #framingOf(bytes: Uint8Array, start: number, end: number): Framing | undefined {
    const { accepted } = this;
    for (let index = 0; index < accepted.length; index++) {
      if (hasMark(accepted[index]!, bytes, start, end)) return accepted[index];
    }
    return undefined;
  }

  /**
   * Fills in the segment's `frames`, `frameOf` and `refused` for the messages up to `stop`, of which `first` is one that
   * `assignKnown` stopped at. False if a refusal ends the job.
   */
  *assign(segment: MessageSegment, first: number, stop: number): Steps<boolean> {
    const { bytes, bounds } = segment;
    for (let index = first; index < stop; index = this.assignKnown(segment, index + 1, stop)) {
      const [start, end] = [bounds[2 * index]!, bounds[2 * index + 1]!];
      const message = Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start);
      const framing = this.#framingOf(bytes, start, end);
      const outcome = framing === undefined ? this.#unframed(message) : yield* this.#learn(message, framing);
      if ('code' in outcome) {
        const advice = this.rules.advise(message) || (framing === undefined ? BARE_RECORD_ADVICE : '');
        segment.refused ??= new Map();
        segment.refused.set(index, { ...outcome, detail: outcome.detail + advice });
        if (!this.rules.permissive) return false;
      } else {
        setFrame(segment, index, index + 1, outcome);
      }
    }
    return true;
  }

  /** Goes from message `first` to the next whose framing is new, or to `stop`, and returns that index. */
  assignKnown(segment: MessageSegment, first: number, stop: number): number {
    const { bytes, bounds, refused } = segment;
    let last: KnownFrame | undefined;
    let index = first;
    while (index < stop) {
      if (refused?.has(index)) {
        index++;
        continue;
      }
      const known = this.#find(bytes, bounds[2 * index]!, bounds[2 * index + 1]!);
      if (known === undefined) break;
      // Two alike are usually the start of many.
      const isRun = known === last && known.isToldByPrefix && refused === undefined;
      const next = isRun ? endOfRun(segment, index, stop, known.prefix.length) : index + 1;
      setFrame(segment, index, next, known);
      last = known;
      index = next;
    }
    return index;
  }

  /** Nothing if the message's framing is new. */
  knownFrameOf(message: Uint8Array): Frame | undefined {
    return this.#find(message, 0, message.length)?.frame;
  }

  #find(bytes: Uint8Array, start: number, end: number): KnownFrame | undefined {
    const framing = this.#framingOf(bytes, start, end);
    if (framing === undefined || end - start < framing.fixedBytes) return undefined;
    const candidates = isKeyed(framing) ? this.#known.get(keyBefore(bytes, start + framing.fixedBytes)) : this.#unkeyed;
    for (let index = 0; candidates !== undefined && index < candidates.length; index++) {
      if (fits(candidates[index]!, bytes, start, end)) return candidates[index];
    }
    return undefined;
  }

  *#learn(message: Buffer, framing: Framing): Steps<KnownFrame | Problem> {
    const { fixedBytes, hasId } = framing;
    if (message.length < fixedBytes) {
      const detail = `the message has ${counted(message.length, 'byte')}, but its framing alone takes ${fixedBytes}`;
      return { code: 'truncated_input', detail };
    }
    const unknown = this.#unknownIds?.get(message.toString('hex', 0, fixedBytes));
    if (unknown !== undefined) return unknown;
    try {
      const { frame, test } = yield* wait(this.rules.resolve(message, framing));
      const prefix = new Uint8Array(hasId ? frame.prefixLength : 0);
      for (let index = 0; index < prefix.length; index++) prefix[index] = message[index]!;
      const isToldByPrefix = prefix.length >= WORD_BYTES && test === undefined;
      const known: KnownFrame = { prefix, test, isToldByPrefix, frame, listedIn: undefined, place: 0 };
      if (++this.#knownCount > MAX_KNOWN_FRAMES) return known;
      const key = isKeyed(framing) ? keyBefore(message, fixedBytes) : undefined;
      if (key === undefined) this.#unkeyed.push(known);
      else this.#known.set(key, [...(this.#known.get(key) ?? []), known]);
      return known;
    } catch (error) {
      // A message that names no schema cannot be wrong about it, so the options are.
      if (!hasId || !isInputFault(error)) throw error;
      if (error.code === 'schema_not_found') {
        if (this.#unknownIds === undefined || this.#unknownIds.size >= MAX_KNOWN_FRAMES) this.#unknownIds = new Map();
        this.#unknownIds.set(message.toString('hex', 0, fixedBytes), error.toProblem());
      }
      return error.toProblem();
    }
  }

  #unframed(message: Buffer): Problem {
    const expected = this.accepted
      .map(({ magic, title }) => `${magic.map((byte) => byte.toString(16).padStart(2, '0')).join(' ')} (${title})`)
      .join(' or ');
    const found = message.length === 0 ? 'it is empty' : `it starts with ${message.toString('hex', 0, 2)}`;
    return { code: 'bad_framing', detail: `expected the message to start with ${expected}, but ${found}` };
  }
}

/** The first message that does not start with the same `length` bytes as message `first`, or `stop`. */
function endOfRun({ bytes, bounds }: MessageSegment, first: number, stop: number, length: number): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const model = bounds[2 * first]!;
  const lastWordAt = length - WORD_BYTES;
  const lastWord = view.getInt32(model + lastWordAt, true);
  for (let index = first + 1; index < stop; index++) {
    const start = bounds[2 * index]!;
    if (bounds[2 * index + 1]! - start < length || view.getInt32(start + lastWordAt, true) !== lastWord) return index;
    for (let at = 0; at < lastWordAt; at += WORD_BYTES)
      if (view.getInt32(start + at, true) !== view.getInt32(model + at, true)) return index;
  }
  return stop;
}

/** Gives the messages from `first` up to `stop` their frame. */
function setFrame(segment: MessageSegment, first: number, stop: number, known: KnownFrame): void {
  if (known.listedIn !== segment.frames) {
    known.listedIn = segment.frames;
    known.place = segment.frames!.push(known.frame) - 1;
  }
  if (known.place === 0) return;
  segment.frameOf ??= new Uint32Array(segment.bounds.length / 2);
  for (let index = first; index < stop; index++) segment.frameOf[index] = known.place;
}

function isKeyed({ hasId, fixedBytes }: FramingMark): boolean {
  return hasId && fixedBytes > 0;
}

function keyBefore(bytes: Uint8Array, end: number): number {
  return (bytes[end - 4]! << 24) | (bytes[end - 3]! << 16) | (bytes[end - 2]! << 8) | bytes[end - 1]!;
}
