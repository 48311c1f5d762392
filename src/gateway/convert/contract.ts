import type { Readable } from 'node:stream';
import type { Cancellation } from '../../base/cancellation.js';
import type { Eventually, Sequence } from '../../base/eager.js';
import type { Problem } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { Binding, Frame, RecordSource } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import type { ByteSource } from '../../pipeline/split/byte-source.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import type { RegisteredSchema, SchemaLookup } from '../../registry/lookup.js';
import type { FlatJsonSchema } from '../../schema/json-schema/flat.js';
import type { Type } from '../../schema/model.js';
import type { Format } from '../formats/format.js';
import type { ConvertOptions } from './options.js';

/** A request body, a file or standard input. */
export interface Body {
  /** A buffer is the quickest for a small body. A stream is read as far as needed, and is left to its owner to close. */
  bytes: Uint8Array | AsyncIterable<Uint8Array>;
  /** States the format, unless `from` does. With none, the text itself tells one JSON record from several. */
  contentType?: string;
  /** The name of the file. Its ending states the format, unless `from` or a content type does. */
  name?: string;
  /** `gzip` or `identity`. */
  contentEncoding?: string;
  /** The caller has no more use for the buffer, so its memory may move to a thread without a copy. */
  isDisposable?: boolean;
  /** The bytes are the UTF-8 of a string, so they are neither binary nor in another character set. */
  wasString?: boolean;
}

export interface Counts {
  /** Records that converted. */
  records: number;
  /** Records that PERMISSIVE mode left out. */
  rejected: number;
  /** Converted records in which a value lost something, such as digits finer than a time's unit. */
  lossy: number;
  /** Why records were rejected: all of them for a list of payloads, and otherwise the first few. */
  problems: Problem[];
  /** With `dataset`: how many of the records it skipped, and of how many it kept the payload. */
  stored?: { skipped?: number; rescued?: number };
}

export interface Converted extends Counts {
  contentType: string;
  /** A large output is a stream over a spool file, which goes when the stream ends or is destroyed. */
  body: Buffer | Readable;
  byteLength: number;
}

export interface ConvertedPayloads extends Counts {
  /** One for each input. That of a rejected record is `null` as JSON, and empty as binary. */
  payloads: Payloads;
}

/** The conversion use case. All or nothing: a result comes only once the whole input has converted. */
export interface Converter<Options = ConvertOptions> {
  convert(options: Options, body: Body, signal?: Cancellation): Promise<Converted>;
  /** Each payload is one record. With `batch`, CSV or containers, each is a whole body instead. */
  convertPayloads(options: Options, payloads: Payloads, signal?: Cancellation): Promise<ConvertedPayloads>;
}

export interface InputContext {
  registry: SchemaLookup;
  limits: Limits;
  /** The input is the user's own, as on the command line. */
  isTrusted?: boolean;
}

/** What an input is. */
export interface InputForm {
  /** Absent for messages that are each in the format of their own schema. */
  format: Format | undefined;
  /** Text has no schema of its own, a container has one for all its records, and messages may each have another. */
  layout: 'text' | 'container' | 'messages';
}

export interface ResolvedBody extends InputForm {
  /** The first bytes, for telling a user what was sent by mistake. */
  head: Buffer;
  /** Without gzip, and text in UTF-8. */
  bytes: ByteSource;
  /** Whether the text is a batch. Absent: it shows that itself. */
  many: boolean | undefined;
  /** Whether text with nothing in it is a batch of no records, and not a record that is missing. */
  mayBeEmpty: boolean;
}

export interface ResolvedPayloads extends InputForm {
  /** The first payload. */
  head: Buffer;
  payloads: Payloads;
}

export type ResolvedInput = ResolvedBody | ResolvedPayloads;

/** What some records of the input are read as. */
export interface ResolvedSource extends RecordSource {
  /** The registered schema that `type` belongs to. */
  registered?: RegisteredSchema;
  /** Under a JSON Schema: whether an array is one record, and so no batch. */
  isArrayValid?: boolean;
}

/** A schema to write records in. */
export interface TargetSchema {
  type: Type;
  /** The JSON Schema that `type` is the mapping of. */
  jsonSchema?: FlatJsonSchema;
  registered?: RegisteredSchema;
}

/** Says what each consumer is to make of a source's records. */
export type Bind = (source: ResolvedSource) => Eventually<Binding>;

/** An input that is ready to be cut into segments. */
export interface Segmenter {
  /** A batch, even if it turns out to hold one record or none. */
  many: boolean;
  segments(bind: Bind): Eventually<Segments>;
  /** Call it once the segments have been read. Absent for files, whose headers differ from one to the next. */
  recut?(): Recut;
  /** Likewise, and only of use if the input was one record. */
  frameFinder?(): FrameFinder;
}

export type Segments = BoundSegment | Sequence<BoundSegment> | AsyncIterable<BoundSegment>;

/**
 * Cuts another input of the same form, which is all in memory, under the schemas that were found for the first. It gives
 * nothing if that input needs anything else, and leaves it as it is.
 */
export type Recut = (input: ResolvedInput) => BoundSegment[] | undefined;

/** The frame of another body of the same form, taken as one record, if it is among those found for the first. */
export type FrameFinder = (bytes: Buffer) => Frame | undefined;
