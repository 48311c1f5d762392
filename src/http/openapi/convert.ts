import type { ErrorCode } from '../../base/errors.js';
import type { MediaContent } from '../route.js';
import { SCHEMA_ERRORS } from './problem.js';
import { count, json, plain, text } from './shapes.js';

const REVIEW = { review_id: 'r1', rating: 5, comment: null };
const REVIEW_LINES = `${JSON.stringify(REVIEW)}\n{"review_id":"r2","rating":3,"comment":"Fine"}\n`;
const REVIEW_ROWS = 'review_id,rating,comment\nr1,5,\nr2,3,Fine\n';
const BINARY = { schema: { type: 'string', format: 'binary' } };

const JSON_RECORDS: MediaContent = {
  ...json(
    { description: 'One record. In a request, an array is a batch unless the schema is itself an array.' },
    REVIEW,
  ),
  ...plain('application/x-ndjson', REVIEW_LINES, 'A batch, one record a line.'),
};
const MESSAGES: MediaContent = {
  'application/octet-stream': BINARY,
  ...plain('text/plain', 'AGUYdfcEcjEKAA==\n', 'With `batch=base64` or `batch=hex`: one message a line.'),
};

export const TEXT_RECORDS: MediaContent = {
  ...JSON_RECORDS,
  ...plain('text/csv', REVIEW_ROWS, 'A batch, with a header row that names the fields.'),
};
export const AVRO: MediaContent = { ...MESSAGES, 'application/avro': BINARY };
export const PARQUET: MediaContent = { 'application/vnd.apache.parquet': BINARY };
export const ANY_RECORDS: MediaContent = { ...TEXT_RECORDS, ...AVRO };

export const COUNT_HEADERS = {
  'Serdegate-Records': count('Records that converted.'),
  'Serdegate-Rejected': count('Records that were left out, under `mode=PERMISSIVE`.'),
  'Serdegate-Problems': text('Why the first few were left out: a JSON array of `record`, `code`, `path` and `detail`.'),
  'Serdegate-Skipped': count("With `dataset`: records that failed the dataset's `where`, if any."),
  'Serdegate-Rescued': count('With `dataset`: records whose payload it keeps in `_rescued_data`, if any.'),
  'Serdegate-Lossy': count("Records in which a value lost something, such as digits finer than a time's unit, if any."),
};

/** Of every route that reads records and may store them. */
export const RECORD_ERRORS: ErrorCode[] = [
  ...SCHEMA_ERRORS,
  'malformed_json',
  'malformed_csv',
  'malformed_binary',
  'truncated_input',
  'trailing_bytes',
  'bad_framing',
  'request_timeout',
  'dataset_conflict',
  'idempotency_conflict',
  'type_mismatch',
  'invalid_value',
  'ambiguous_value',
  'missing_field',
  'unknown_field',
  'duplicate_field',
  'storage_unavailable',
  'backlog_full',
];

/** How the conversions differ, by the last part of their path. */
export const CONVERSIONS = {
  to_avro: {
    operationId: 'toAvro',
    summary: 'Encode records as Avro',
    description: 'Name the schema with `subject`, `id` or `schema`. A registered one gives Confluent framing.',
    body: TEXT_RECORDS,
    reply: AVRO,
  },
  to_protobuf: {
    operationId: 'toProtobuf',
    summary: 'Encode records as Protobuf',
    description: 'Name the schema with `subject`, `id`, `schema` or a full `message` name. The JSON is ProtoJSON.',
    body: TEXT_RECORDS,
    reply: MESSAGES,
  },
  from_avro: {
    operationId: 'fromAvro',
    summary: 'Decode Avro to JSON',
    description:
      'A Confluent message, a single-object message or a container file names its own schema. Raw Avro needs `framing=raw` and a schema.',
    body: AVRO,
    reply: JSON_RECORDS,
  },
  from_protobuf: {
    operationId: 'fromProtobuf',
    summary: 'Decode Protobuf to JSON',
    description: 'A Confluent message names its own schema and message. A raw one needs them named.',
    body: MESSAGES,
    reply: JSON_RECORDS,
  },
  convert: {
    operationId: 'convert',
    summary: 'Convert between any two formats',
    description: 'Avro and Protobuf convert into each other directly, by the mapped schema or one that you name.',
    body: ANY_RECORDS,
    reply: { ...ANY_RECORDS, ...PARQUET },
  },
};
