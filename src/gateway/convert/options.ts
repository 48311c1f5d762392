import { COMPRESSIONS } from '../../pipeline/container/format.js';
import type { FileHeader } from '../../pipeline/job.js';
import type { Schema } from '../../schema/schema.js';
import { FORMAT_NAMES, FORMAT_OPTIONS, FORMAT_SYNONYMS } from '../formats/table.js';
import { FRAMING_NAMES } from '../framings/table.js';
import { type OptionDeclarations, type OptionsOf, optionParser } from '../options.js';

const FRAMINGS = [...FRAMING_NAMES, 'container'] as const;

/** How records are read. Whatever takes records in (a conversion, a dataset, a stream) has these. */
export const INPUT_OPTIONS = {
  from: {
    type: 'keyword',
    values: FORMAT_NAMES,
    synonyms: FORMAT_SYNONYMS,
    description: 'The format of the input. Default: what its name or content type says, else its first bytes.',
  },
  subject: { type: 'text', description: 'The subject of the registered schema.' },
  version: { type: 'version', description: 'The version of the subject. Default: latest.' },
  id: { type: 'integer', description: 'The id of the registered schema.' },
  schema: { type: 'text', description: 'The text of a schema, in place of a registered one.' },
  message: {
    type: 'text',
    description:
      'The Protobuf message. Default: the one that the framing names, else the only top-level message that no other uses. A full name alone finds its registered schema.',
  },
  framing: {
    type: 'keyword',
    values: FRAMINGS,
    description:
      'What stands around a binary record. Reading: told from the first bytes, except raw Avro, glue, apicurio and grpc. Writing: confluent with a registered schema, else raw.',
  },
  batch: {
    type: 'keyword',
    values: ['delimited', 'base64', 'hex', 'concatenated'],
    description:
      'Many binary messages in one body: each after its varint length, one a line as base64 or hex, or raw Avro back to back.',
  },
  mode: {
    type: 'keyword',
    values: ['FAILFAST', 'PERMISSIVE'],
    description: 'FAILFAST (default) refuses the whole input for one bad record. PERMISSIVE counts it and goes on.',
  },
  json: {
    type: 'keyword',
    values: ['plain', 'avro'],
    description: "The JSON of Avro records: plain (default), or the specification's JSON encoding.",
  },
  unknownFields: {
    type: 'keyword',
    values: ['reject', 'ignore'],
    description:
      'What to do with JSON keys or CSV columns that the schema lacks. Default: reject. With ignore, a dataset keeps no unknown Protobuf field either.',
  },
  timeZone: {
    type: 'text',
    description: 'The zone of instants typed without an offset. Default: that of the dataset, or UTC.',
  },
  encoding: {
    type: 'text',
    description:
      "The character set of text, such as windows-1252. Default: the content type's, else UTF-8. A byte order mark overrides it.",
  },
  ...FORMAT_OPTIONS,
} as const satisfies OptionDeclarations;

/** How records are printed as JSON. */
export const JSON_OUTPUT_OPTIONS = {
  int64: {
    type: 'keyword',
    values: ['number', 'string'],
    description: 'How 64-bit integers are printed. Default: number for Avro, string for Protobuf.',
  },
  protoNames: { type: 'boolean', description: 'Print Protobuf fields under the names of the .proto file.' },
  emitDefaults: { type: 'boolean', description: 'Print Protobuf fields that hold their default value.' },
} as const satisfies OptionDeclarations;

export const CONVERT_OPTIONS = {
  ...INPUT_OPTIONS,
  ...JSON_OUTPUT_OPTIONS,
  to: {
    type: 'keyword',
    values: FORMAT_NAMES,
    synonyms: FORMAT_SYNONYMS,
    description: 'The format of the output. Default: json.',
  },
  toFraming: {
    type: 'keyword',
    values: FRAMINGS,
    description: 'The framing of the output when both sides are binary.',
  },
  avroSchema: { type: 'text', description: 'The text of an Avro schema to read the records into.' },
  toSchema: { type: 'text', description: 'The text of an Avro or Protobuf schema to read the records into.' },
  toSubject: { type: 'text', description: 'The subject of a registered schema to read the records into.' },
  toVersion: { type: 'version', description: 'The version of toSubject. Default: latest.' },
  toMessage: { type: 'text', description: 'The Protobuf message to read the records into.' },
  compression: {
    type: 'keyword',
    values: COMPRESSIONS,
    synonyms: { null: 'uncompressed', none: 'uncompressed', zstd: 'zstandard' },
    description:
      'The compression of a container or Parquet file (default: snappy). Glue and gRPC messages take deflate.',
  },
  dataset: { type: 'text', description: 'Also store the records in this dataset, and reply once they are durable.' },
  partitionBy: {
    type: 'text',
    commas: true,
    description:
      'The folders of a new dataset, with commas between: fields, or year(), month(), day(), hour() and date() of one or of timestamp_millis(), timestamp_micros() or timestamp_seconds() of one, each with an optional AS name.',
  },
} as const satisfies OptionDeclarations;

export const parseConvertOptions = optionParser(CONVERT_OPTIONS);

/** The command line and the library, which can resolve imports, give a schema already parsed. */
export type WithParsedSchemas<Options> = {
  [Name in keyof Options]: Name extends 'schema' | 'avroSchema' | 'toSchema' ? string | Schema : Options[Name];
};

export type InputOptions = WithParsedSchemas<OptionsOf<typeof INPUT_OPTIONS>>;
export type ConvertOptions = WithParsedSchemas<OptionsOf<typeof CONVERT_OPTIONS>> & {
  /** For a list of payloads: the first says nothing about the format of the others, as in a stream. */
  unrelatedPayloads?: boolean;
  /** The schema was inferred from other records, so a value that it would change is refused. */
  exact?: boolean;
  /** For a replay: the id of the schema that a container was read into. */
  toId?: number;
  /** For a CSV file that has grown: the lines that stand before its new ones, to show the header. */
  repeatedLines?: number;
  /** For records that are read apart from their file. */
  fileHeader?: FileHeader;
  /** With `dataset`: the request's idempotency key, and its digest once the input has been read. */
  keyed?: { key: string; digest(): string };
};

/** The named conversions. Each is `convert` with these options fixed. */
export const CONVERT_PRESETS = {
  to_avro: { to: 'avro' },
  to_protobuf: { to: 'protobuf' },
  from_avro: { from: 'avro' },
  from_protobuf: { from: 'protobuf' },
} as const satisfies Record<string, ConvertOptions>;
