import { CONVERT_OPTIONS } from '../../gateway/convert/options.js';
import type { MediaContent, RouteDoc } from '../route.js';
import { describeOptions } from './options.js';
import { SCHEMA_ERRORS } from './problem.js';
import { count, text } from './shapes.js';

const REVIEW = { review_id: 'r1', rating: 5, comment: null };
const BINARY = { schema: { type: 'string', format: 'binary' } };

const JSON_RECORDS: MediaContent = {
  'application/json': {
    schema: { description: 'One record. In a request, an array is a batch unless the schema is itself an array.' },
    example: REVIEW,
  },
  'application/x-ndjson': {
    schema: { type: 'string', description: 'A batch, one record a line.' },
    example: `${JSON.stringify(REVIEW)}\n{"review_id":"r2","rating":3,"comment":"Fine"}\n`,
  },
};

export const TEXT_RECORDS: MediaContent = {
  ...JSON_RECORDS,
  'text/csv': {
    schema: { type: 'string', description: 'A batch, with a header row that names the fields.' },
    example: 'review_id,rating,comment\nr1,5,\nr2,3,Fine\n',
  },
};

const MESSAGES: MediaContent = {
  'application/octet-stream': BINARY,
  'text/plain': {
    schema: { type: 'string', description: 'With `batch=base64` or `batch=hex`: one message a line.' },
    example: 'AGUYdfcEcjEKAA==\n',
  },
};

export const AVRO: MediaContent = { ...MESSAGES, 'application/avro': BINARY };

const COUNT_HEADERS = {
  'Serdegate-Records': count('Records that converted.'),
  'Serdegate-Rejected': count('Records that were left out, under `mode=PERMISSIVE`.'),
  'Serdegate-Lossy': count(
    'Protobuf records that held more than their Avro form does, if any: unknown fields, or nanoseconds.',
  ),
};

function conversion(
  heading: Pick<RouteDoc, 'operationId' | 'summary' | 'description'>,
  body: MediaContent,
  reply: MediaContent,
  omitted: string[],
): RouteDoc {
  return {
    ...heading,
    description: `${heading.description} The body may be gzipped. A batch is all or nothing: the reply starts only when all of it has converted. \`dataset\` also needs the \`write\` scope.`,
    tag: 'Convert',
    query: describeOptions(CONVERT_OPTIONS, omitted),
    headers: {
      'Idempotency-Key': text('With `dataset`: a repeat of the request stores nothing. Up to 255 characters.'),
    },
    body,
    replies: { 200: { description: 'The converted records.', content: reply, headers: COUNT_HEADERS } },
    errors: [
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
    ],
  };
}

export const CONVERT_DOCS = {
  to_avro: conversion(
    {
      operationId: 'toAvro',
      summary: 'Encode records as Avro',
      description: 'Name the schema with `subject`, `id` or `schema`. A registered one gives Confluent framing.',
    },
    TEXT_RECORDS,
    AVRO,
    ['to'],
  ),
  from_avro: conversion(
    {
      operationId: 'fromAvro',
      summary: 'Decode Avro to JSON',
      description:
        'A Confluent message, a single-object message or a container file names its own schema. Raw Avro needs `framing=raw` and a schema.',
    },
    AVRO,
    JSON_RECORDS,
    ['from'],
  ),
  to_protobuf: conversion(
    {
      operationId: 'toProtobuf',
      summary: 'Encode records as Protobuf',
      description: 'Name the schema with `subject`, `id`, `schema` or a full `message` name. The JSON is ProtoJSON.',
    },
    TEXT_RECORDS,
    MESSAGES,
    ['to'],
  ),
  from_protobuf: conversion(
    {
      operationId: 'fromProtobuf',
      summary: 'Decode Protobuf to JSON',
      description: 'A Confluent message names its own schema and message. A raw one needs them named.',
    },
    MESSAGES,
    JSON_RECORDS,
    ['from'],
  ),
  convert: conversion(
    {
      operationId: 'convert',
      summary: 'Convert between any two formats',
      description: 'Avro and Protobuf convert into each other directly, by the mapped schema or one that you name.',
    },
    { ...TEXT_RECORDS, ...AVRO },
    { ...JSON_RECORDS, ...AVRO },
    [],
  ),
};
