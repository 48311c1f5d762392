import { DECLARATION_OPTIONS, WRITE_OPTIONS } from '../../gateway/datasets/options.js';
import { DEAD_LETTER_OPTIONS } from '../../gateway/datasets/read-dead-letters.js';
import { READ_OPTIONS } from '../../gateway/datasets/read-records.js';
import type { RouteDoc } from '../route.js';
import { AVRO, CONVERT_DOCS, TEXT_RECORDS } from './convert.js';
import { describeOptions } from './options.js';
import { count, json, listOf, object, text } from './shapes.js';

const DECLARED = {
  ...describeOptions(DECLARATION_OPTIONS, ['schema']),
  partitionBy: listOf(
    { type: 'string' },
    'Fields, or year(), month(), day(), hour() and date() of one, each with an optional AS name.',
  ),
};
const MAY_BE_ABSENT = ['subject', 'message', 'recordName', 'recordNamespace', 'timeZone', 'sparkDdl'];
const NAME = text("The dataset's name, which is also its folder's.");

const TOTALS = {
  records: count('Records, sealed and pending. Those in files that others wrote are not counted.'),
  pendingRecords: count('Records that are durable in the catalog, but in no file yet.'),
  bytes: count('The size of the files.'),
};

const DESCRIPTION = json(
  object(
    'Dataset',
    {
      name: NAME,
      ...DECLARED,
      location: text('Its folder, or its s3:// URL.'),
      schema: { type: 'object', description: 'The Avro schema that reads all its records.' },
      sparkDdl: text('The schema to give Spark, partition columns included. Absent if Spark cannot read it.'),
      ...TOTALS,
      deadLetters: count('Rejected payloads that it keeps.'),
      partitions: listOf(
        object('Partition', { path: text('Its folder.'), files: count('Its files.'), ...TOTALS }),
        'Its partitions, by path.',
      ),
      files: listOf(
        object(
          'DataFile',
          {
            path: text("From the dataset's folder."),
            bytes: count('Its size.'),
            records: count('Absent for a file that others wrote.'),
          },
          ['records'],
        ),
        'Its files, by path.',
      ),
    },
    MAY_BE_ABSENT,
  ),
);

/** What all operations on one dataset share. */
export function datasetDoc(doc: Omit<RouteDoc, 'tag' | 'params'>): RouteDoc {
  const errors: RouteDoc['errors'] = ['invalid_option', 'dataset_not_found', 'storage_unavailable'];
  return { ...doc, tag: 'Datasets', params: { name: NAME }, errors: [...new Set([...errors, ...(doc.errors ?? [])])] };
}

export const DATASET_DOCS = {
  list: {
    operationId: 'listDatasets',
    tag: 'Datasets',
    summary: 'List the datasets',
    description: 'Those that the caller may read, by name.',
    replies: {
      200: {
        description: 'The datasets.',
        content: json(
          listOf(
            object(
              'DatasetSummary',
              { name: NAME, ...DECLARED, pendingBytes: count('Not yet sealed.') },
              MAY_BE_ABSENT,
            ),
            'The datasets.',
          ),
        ),
      },
    },
    errors: ['storage_unavailable'],
  },
  declare: datasetDoc({
    operationId: 'declareDataset',
    summary: 'Declare a dataset',
    description: 'Give `subject` or `schema`. Repeating a declaration changes nothing, and another one is a conflict.',
    body: json(
      object(
        'DatasetDeclaration',
        { ...DECLARED, schema: { description: 'The text of an Avro or Protobuf schema, or an Avro schema as JSON.' } },
        Object.keys(DECLARATION_OPTIONS),
      ),
      { subject: 'booking', partitionBy: ['year(check_in)', 'month(check_in)'] },
    ),
    replies: {
      200: { description: 'It was declared so already.', content: DESCRIPTION },
      201: { description: 'The new dataset.', content: DESCRIPTION },
    },
    errors: ['malformed_json', 'subject_not_found', 'dataset_conflict', 'invalid_schema', 'schema_mismatch'],
  }),
  describe: datasetDoc({
    operationId: 'describeDataset',
    summary: 'Describe a dataset',
    description: 'Its schema, partitions, files and counts at one instant, and the DDL that reads it in Spark.',
    replies: { 200: { description: 'The dataset.', content: DESCRIPTION } },
  }),
  remove: datasetDoc({
    operationId: 'deleteDataset',
    summary: 'Delete a dataset',
    description: 'Removes its records, dead letters and idempotency keys. Files that are not Avro stay.',
    replies: { 204: { description: 'It is gone. Reads under way still finish.' } },
  }),
  write: datasetDoc({
    operationId: 'writeRecords',
    summary: 'Write records',
    description:
      'Takes any input of a conversion, all or nothing, and replies once it is durable. `saveMode` defaults to `append`. A write to a name that is not declared declares it from these parameters.',
    query: describeOptions(WRITE_OPTIONS),
    headers: {
      'Idempotency-Key': text('A repeat of the request writes nothing and gets the first reply. Up to 255 characters.'),
    },
    body: { ...TEXT_RECORDS, ...AVRO },
    replies: {
      200: {
        description: 'The records are durable.',
        content: json(
          object('WriteResult', {
            written: count('Records that were stored.'),
            rejected: count('Records that became dead letters, under `mode=PERMISSIVE`.'),
          }),
          { written: 2, rejected: 0 },
        ),
      },
    },
    errors: [...(CONVERT_DOCS.convert.errors ?? []), 'dataset_exists'],
  }),
  flush: datasetDoc({
    operationId: 'flushDataset',
    summary: 'Seal all pending records',
    description: 'Afterwards the folder holds every record that was acknowledged before the call.',
    replies: {
      200: {
        description: 'What this call sealed, dead letters included.',
        content: json(object('FlushResult', { files: count('New files.'), records: count('Records in them.') })),
      },
    },
  }),
  compact: datasetDoc({
    operationId: 'compactDataset',
    summary: 'Merge small files',
    description:
      'Merges the files of each partition and schema, up to `sealBytes`. A reader that tracks file names, such as Auto Loader, takes the merged files for new data.',
    replies: {
      200: {
        description: "The number of the gateway's files, those of dead letters included.",
        content: json(object('CompactResult', { filesBefore: count('Before.'), filesAfter: count('After.') })),
      },
    },
  }),
  read: datasetDoc({
    operationId: 'readRecords',
    summary: 'Read records',
    description:
      'Streams the records that the dataset holds now, pending ones included. A failure after the first byte breaks the connection, so a reply that ends normally is whole.',
    query: describeOptions(READ_OPTIONS),
    replies: {
      200: {
        description: 'The records.',
        content: {
          'application/x-ndjson': { schema: { type: 'string' }, example: '{"review_id":"r1","rating":5}\n' },
          'text/csv': { schema: { type: 'string' }, example: 'review_id,rating\nr1,5\n' },
          ...AVRO,
        },
      },
    },
    errors: ['invalid_option', 'dataset_not_found', 'dataset_conflict', 'schema_mismatch', 'storage_unavailable'],
  }),
  deadLetters: datasetDoc({
    operationId: 'readDeadLetters',
    summary: 'Read the rejected payloads',
    description: 'One a line, oldest first, each with its origin, its reason and its bytes in base64.',
    query: describeOptions(DEAD_LETTER_OPTIONS),
    replies: {
      200: {
        description: 'The dead letters.',
        content: {
          'application/x-ndjson': {
            schema: { type: 'string' },
            example:
              '{"rejectedAt":"2026-03-01T12:00:00.000Z","origin":{"source":"request"},"code":"missing_field","reason":"…","path":"rating","record":1,"offset":32,"payload":"e30="}\n',
          },
        },
      },
    },
  }),
  removeDeadLetters: datasetDoc({
    operationId: 'deleteDeadLetters',
    summary: 'Delete the rejected payloads',
    description: 'The records stay.',
    replies: { 204: { description: 'They are gone.' } },
  }),
} satisfies Record<string, RouteDoc>;
