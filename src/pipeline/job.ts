import type { Problem } from '../base/errors.js';
import type { LegacyCalendar } from '../codec/avro/legacy-calendar.js';
import type { CsvDialect } from '../codec/csv/scanner.js';
import type { CodecOptions, RecordFormat } from '../codec/plan.js';
import type { FlatJsonSchema } from '../schema/json-schema/flat.js';
import type { Type } from '../schema/model.js';
import type { ConsumerSpec } from './consumers/table.js';
import type { Block } from './container/format.js';
import type { Conventions } from './csv/conventions.js';
import type { CsvReadOptions } from './csv/options.js';

// Everything here is plain data, since it crosses to worker threads.

/** What records are read as. */
export interface RecordSource {
  format: RecordFormat;
  type: Type;
  /** Its old dates and timestamps are converted as they are read. */
  legacyCalendar?: LegacyCalendar;
  /** The JSON is plain whatever the job's options say, as that which is made from CSV is. */
  plain?: boolean;
  /** What the records are validated against. `type` is then its mapping, or the schema to read them into. */
  jsonSchema?: FlatJsonSchema;
}

/** The schema of records that are read as validated JSON text, which those of CSV and Avro are not. */
export function textSchemaOf({ format, plain, jsonSchema }: RecordSource): FlatJsonSchema | undefined {
  return format === 'json' && !plain ? jsonSchema : undefined;
}

/** The job's options as they apply to the records of one source. */
export function optionsFor({ plain, jsonSchema }: RecordSource, codec: CodecOptions): CodecOptions {
  return plain || jsonSchema ? { ...codec, json: plain ? 'plain' : codec.json, jsonSchema } : codec;
}

/** A source, and for each consumer of the job what it is to make of that source's records. */
export interface Binding {
  source: RecordSource;
  targets: readonly unknown[];
}

/** What the framing at the start of a message stands for. */
export interface Frame {
  prefixLength: number;
  binding: Binding;
  /** Confluent's framing leaves the length off a top-level Avro `bytes`. */
  bareBytes?: boolean;
}

/** The settings of one run over one input. */
export interface Job {
  codec: CodecOptions;
  /** Each record goes to all of these, in order. */
  consumers: readonly ConsumerSpec[];
  /** Reject a bad record and go on, instead of failing. */
  permissive: boolean;
  /** Rejections carry their payload, for dead letters. */
  keepRejected?: boolean;
}

/** Whole records, cut from an input. Segments convert independently, so on any thread. */
export type Segment = MessageSegment | JsonSegment | BlockSegment | CsvSegment;

export interface MessageSegment {
  layout: 'messages';
  bytes: Uint8Array;
  /** The start and end of each message. */
  bounds: ArrayLike<number>;
  /** The index of the first message that is still to be read. */
  next: number;
  /** Where `bytes` start in the input. Absent: errors give offsets within their message. */
  offset?: number;
  /** The framings that occur. Absent: the messages have none. */
  frames?: Frame[];
  /** Which of `frames` each message has. Absent: the first. */
  frameOf?: Uint32Array;
  /** Messages that are known to be bad, by index. */
  refused?: Map<number, Problem>;
  /** In a list of payloads, the index of message 0. */
  firstRecord?: number;
}

export interface JsonSegment {
  /** JSON values with line breaks or commas between them. */
  layout: 'json-lines' | 'json-elements';
  bytes: Uint8Array;
  /** The first byte that is still to be read. */
  next: number;
  offset: number;
}

export interface CsvSegment {
  layout: 'csv';
  bytes: Uint8Array;
  /** The first byte that is still to be read, and its line. */
  next: number;
  line: number;
  offset: number;
  /** Those of the header. */
  names: string[];
  dialect: CsvDialect;
  options: CsvReadOptions;
  conventions?: Conventions;
  /** With the first segment of a file that has grown: rows that were read before, which show its conventions too. */
  earlierRows?: Uint8Array;
  /** How many rows of the input stand before `next`, blank ones included. */
  firstRow?: number;
}

export interface BlockSegment {
  layout: 'blocks';
  blocks: Block[];
  /** Memory that is reserved for the first block to decompress into, once it has been found to need it. */
  room?: number;
}

/** What a file's records cannot be read without. */
export interface FileHeader {
  csv?: Pick<CsvSegment, 'names' | 'dialect' | 'conventions'>;
  container?: { schema: string; legacyCalendar?: LegacyCalendar };
}

export interface Rejection {
  /** `record` counts from the start of the input. */
  problem: Problem;
  /** The record as it came, with its framing. Present under `keepRejected`. */
  payload?: Uint8Array;
  /** Under `keepRejected`, at least the first rejection of each pass over a file has it. */
  header?: FileHeader;
}

/** What the consumers made of a pass of records. */
export interface PassResult {
  /** One for each consumer of the job. */
  results: unknown[];
  /** Records that were read, the rejected among them. */
  records: number;
  rejections: Rejection[];
  /** Records, not rejected, in which a value lost something on its way to any consumer. */
  lossy: number;
  /** What the pass's container blocks came to once decompressed. */
  inflatedBytes: number;
}
