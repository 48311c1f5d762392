/** Chooses the framings that an input's messages may have, and gives each message its frame. */
import { eagerly, type Steps, wait } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import { FrameReader, type FrameTest } from '../../pipeline/framing.js';
import type { Frame, MessageSegment } from '../../pipeline/job.js';
import type { SchemaHint, SchemaHintRun } from '../../pipeline/split/payloads.js';
import { describeType, isNamed, shortName, type Type } from '../../schema/model.js';
import type { Schema } from '../../schema/schema.js';
import type { Bind, InputContext } from '../convert/contract.js';
import { namesSchema, SCHEMA_LANGUAGES } from '../convert/schemas.js';
import { invalidOption } from '../options.js';
import type { FramedSource, Framing, MessageOptions } from './framing.js';
import { hasFingerprintOf } from './single-object.js';
import { FRAMING_NAMES, FRAMINGS, framingsReadAs, likelyFraming, MARKED_FRAMINGS } from './table.js';

const MARKED = MARKED_FRAMINGS.map((name) => FRAMINGS[name]);
const NO_RUNS: SchemaHintRun[] = [];

/** The prefixes that are read under each name. */
const PREFIXES = new Map(
  FRAMING_NAMES.map((name) => {
    const family = framingsReadAs(name).map((variant) => FRAMINGS[variant]);
    return [name, family.filter(({ headers }) => headers === undefined)];
  }),
);

/** The framings that messages may start with, given what the options say and the first of the messages. */
export function acceptedFramings(options: MessageOptions, inline: Schema | undefined, first: Uint8Array): Framing[] {
  const { framing, format = inline?.format } = options;
  if (framing === 'container') {
    throw invalidOption('framing=container reads a whole Avro file; to write one from messages, use toFraming');
  }
  if (framing !== undefined) {
    if (format === undefined || FRAMINGS[framing].formats.includes(format)) return PREFIXES.get(framing) as Framing[];
    const titles = FRAMINGS[framing].formats.map((name) => SCHEMA_LANGUAGES[name as keyof typeof SCHEMA_LANGUAGES]);
    throw invalidOption(`${framing} framing is for ${titles.join(' or ')}`);
  }
  if (format === 'avro' && inline?.format === 'avro') {
    // Raw Avro can start with anything, but hardly with its own schema's fingerprint.
    return [FRAMINGS[hasFingerprintOf(inline.root, first) ? 'single-object' : 'raw']];
  }
  if (format === 'avro' && inline?.format === 'json') return [FRAMINGS.raw];
  if (format === undefined) return MARKED;
  // No bare record of Protobuf or JSON starts as a framing does.
  const bare = format !== 'avro' && namesSchema(options) ? [FRAMINGS.raw] : [];
  return [...MARKED.filter(({ formats }) => formats.includes(format)), ...bare];
}

/** One lives for one input. The same id may mean another schema in another topic, so each hint has its own reader. */
export class InputFrames {
  #readers: Map<SchemaHint, FrameReader<Framing>> | undefined = undefined;
  /** For messages that come with no hint. */
  #plainReader: FrameReader<Framing> | undefined = undefined;
  #run = 0;
  /** False once a frame has depended on all of its message. */
  #isToldByPrefix = true;

  constructor(
    private readonly context: InputContext,
    private readonly options: MessageOptions,
    private readonly inline: Schema | undefined,
    private readonly accepted: readonly Framing[],
    private readonly bind: Bind,
    private readonly runs: readonly SchemaHintRun[] = NO_RUNS,
  ) {}

  /** Fills in a segment's frames. Segments come in order. */
  *assign(segment: MessageSegment): Steps<void> {
    const { runs } = this;
    const { firstRecord = 0 } = segment;
    const count = segment.bounds.length / 2;
    segment.frames = [];
    for (let from = 0; from < count; ) {
      while ((runs[this.#run + 1]?.first ?? Infinity) <= firstRecord + from) this.#run++;
      const to = Math.min(count, (runs[this.#run + 1]?.first ?? Infinity) - firstRecord);
      const reader = this.#readerFor(runs[this.#run]?.hint);
      const next = reader.assignKnown(segment, from, to);
      if (next < to && !(yield* reader.assign(segment, next, to))) return;
      from = to;
    }
  }

  /** Fills in the frames of another input's segment, if they are all among those found so far. It learns nothing. */
  assignKnown(segment: MessageSegment): boolean {
    const count = segment.bounds.length / 2;
    segment.frames = [];
    return this.#isToldByPrefix && this.#plainReader?.assignKnown(segment, 0, count) === count;
  }

  /** The same for one message by itself. */
  knownFrameOf(message: Uint8Array): Frame | undefined {
    return this.#isToldByPrefix ? this.#plainReader?.knownFrameOf(message) : undefined;
  }

  #readerFor(hint: SchemaHint | undefined): FrameReader<Framing> {
    if (hint === undefined) {
      this.#plainReader ??= this.#newReader(undefined);
      return this.#plainReader;
    }
    this.#readers ??= new Map();
    let reader = this.#readers.get(hint);
    if (reader === undefined) {
      reader = this.#newReader(hint);
      this.#readers.set(hint, reader);
    }
    return reader;
  }

  #newReader(hint: SchemaHint | undefined): FrameReader<Framing> {
    const inHeaders = hint && this.#framingIn(hint);
    const accepted = inHeaders ? [inHeaders] : this.accepted;
    const headers = inHeaders && hint.headers;
    const options = hint ? { ...this.options, topicSubject: hint.subject, headers } : this.options;
    return new FrameReader(accepted, {
      resolve: (message, framing) => eagerly(this.#resolve(framing, accepted, options, message)),
      advise: (message) => (inHeaders ? '' : likelyFraming(message, accepted)),
      permissive: options.mode === 'PERMISSIVE',
    });
  }

  *#resolve(
    framing: Framing,
    accepted: readonly Framing[],
    options: MessageOptions,
    message: Buffer,
  ): Steps<{ frame: Frame; test?: FrameTest }> {
    const { source, prefixLength, bareBytes, test } = yield* this.#read(framing, options, message);
    if (test !== undefined && isUndescribed(options)) {
      this.#isToldByPrefix = false;
      if (likelyFraming(message, accepted) !== '') {
        const detail = `the message reads in two ways; if it does start with ${framing.title}, name that framing`;
        throw new GatewayError('bad_framing', detail);
      }
    }
    return { frame: { prefixLength, bareBytes, binding: yield* wait(this.bind(source)) }, test };
  }

  /** A header that names the writer's schema comes before a prefix, and `framing=raw` does not switch it off. */
  #framingIn({ part, headers }: SchemaHint): Framing | undefined {
    const { framing = 'raw' } = this.options;
    if (framing === 'container') return undefined;
    return (framing === 'raw' ? FRAMING_NAMES : framingsReadAs(framing))
      .map((name) => FRAMINGS[name])
      .find((row) => row.headers?.names(part).ids.some((id) => headers.some(([name]) => name === id)));
  }

  #read(framing: Framing, options: MessageOptions, message: Buffer): Steps<FramedSource> {
    const { inline } = this;
    const isUnnamed = framing.headers !== undefined && (options.framing ?? 'raw') === 'raw';
    return isUnnamed && inline?.format === 'avro' && options.format !== 'json'
      ? this.#readByWriterSchema(framing, options, message, inline.root)
      : framing.read(this.context, options, message);
  }

  /**
   * Avro that is read by any schema but its writer's can give wrong values with no error. So an inline schema stands
   * in for the one that a header names only when that framing is named too.
   */
  *#readByWriterSchema(framing: Framing, options: MessageOptions, message: Buffer, given: Type): Steps<FramedSource> {
    const byRegistry = { ...options, schema: undefined };
    try {
      const framed = yield* framing.read(this.context, byRegistry, message);
      const { type } = framed.source;
      if (nameOf(type) === nameOf(given)) return framed;
      throw new GatewayError('schema_mismatch', `the registry has ${describeType(type)}, not ${describeType(given)}`);
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      const cure = `${framing.title} names the writer's schema, so give the registry that has it, or use framing=${framing.variantOf} if every message was written in exactly the given schema`;
      throw new GatewayError(error.code, `${error.detail}; ${cure}`, error);
    }
  }
}

/** A single message of which the options say nothing. If its prefix is incomplete too, another reading is as likely. */
function isUndescribed(options: MessageOptions): boolean {
  const { framing, batch, unrelatedPayloads } = options;
  return (framing ?? batch ?? unrelatedPayloads) === undefined && !namesSchema(options);
}

function nameOf(type: Type): string {
  return isNamed(type) ? shortName(type.name) : type.kind;
}
