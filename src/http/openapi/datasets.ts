import { CHANGEABLE_OPTIONS, DECLARATION_OPTIONS } from '../../gateway/datasets/options.js';
import { AVRO, PARQUET } from './convert.js';
import { count, describeOptions, listOf, object, plain, text } from './shapes.js';

export const DATASET_NAME = text("The dataset's name, which is also its folder's.");

const PARTITION_BY = 'Fields, or year(), month(), day(), hour() and date() of one, each with an optional AS name.';
const { schema: _, ...MEMBERS } = describeOptions(DECLARATION_OPTIONS);
MEMBERS.partitionBy = listOf({ type: 'string' }, PARTITION_BY);
MEMBERS.drop = listOf({ type: 'string' }, 'Paths of fields that are never stored.');
MEMBERS.hash = listOf({ type: 'string' }, DECLARATION_OPTIONS.hash.description);

/** The members of a declaration, of which all but these may be absent. */
function declared(...present: string[]): typeof MEMBERS {
  return Object.fromEntries(
    Object.entries(MEMBERS).map(([name, of]) => [present.includes(name) ? name : `${name}?`, of]),
  );
}

const STORED = { name: DATASET_NAME, ...declared('partitionBy', 'compression', 'keepPartitionColumns') };

const TOTALS = {
  records: count('Records, sealed and pending. Those in files that others wrote are not counted.'),
  pendingRecords: count('Records that are durable in the catalog, but in no file yet.'),
  bytes: count('The size of the files.'),
};
const PARTITION = object('Partition', { path: text('Its folder.'), files: count('Its files.'), ...TOTALS });
const DATA_FILE = object('DataFile', {
  path: text("From the dataset's folder."),
  bytes: count('Its size.'),
  'records?': count('Absent for a file that others wrote.'),
});

export const DATASET = object('Dataset', {
  ...STORED,
  etag: text('Changes with its records and its declaration. Give it as `If-Match` to a write.'),
  location: text('Its folder, or its s3:// URL.'),
  schema: { type: 'object', description: 'The Avro schema that reads all its records.' },
  'sparkDdl?': text('The schema to give Spark, partition columns included. Absent if Spark cannot read it.'),
  sparkOptions: object('SparkOptions', {
    'avroSchema?': text('Follows renamed and widened columns. Absent where it is not needed, or would misread values.'),
  }),
  sparkNeedsCompaction: {
    type: 'boolean',
    description: 'Whether Spark misreads the files, by any options, until `compact` has rewritten them.',
  },
  ...TOTALS,
  deadLetters: count('Rejected payloads that it keeps.'),
  partitions: listOf(PARTITION, 'Its partitions, by path.'),
  files: listOf(DATA_FILE, 'Its files, by path.'),
});

export const DATASET_SUMMARY = object('DatasetSummary', { ...STORED, pendingBytes: count('Not yet sealed.') });

export const DECLARATION = object('DatasetDeclaration', {
  ...declared(),
  'schema?': { description: 'The text of an Avro or Protobuf schema, or an Avro schema as JSON.' },
});

export const DECLARATION_CHANGES = object(
  'DatasetChanges',
  Object.fromEntries(
    Object.entries(MEMBERS)
      .filter(([name]) => name in CHANGEABLE_OPTIONS)
      .map(([name, of]) => [`${name}?`, { ...of, type: [of.type, 'null'] }]),
  ),
);

export const DELETE_RESULT = object('DeleteResult', {
  deleted: count('Records, or dead letters where those were asked for.'),
  'deletedDeadLetters?': count('Dead letters that went with the records, if any.'),
  'deletedSetAside?': count('Records in `_set_aside/`, if any.'),
  'unreadableRecords?': count(
    'Records that stay because the filter could not be tested against their `_extra` or `_rescued_data`, if any.',
  ),
  'unreadableDeadLetters?': count(
    'Dead letters that stay because the filter could not be tested against them, if any.',
  ),
  'unreadableFiles?': count('Files in `_set_aside/damaged/` that stay for the same reason, if any.'),
});
export const READING = object('Reading', {
  options: { type: 'object', additionalProperties: { type: 'string' }, description: 'Input options of a conversion.' },
  'header?': text('The line that stood above a row of CSV.'),
});
export const REPLAY_RESULT = object('ReplayResult', {
  written: count('Dead letters that became records.'),
  rejected: count('Dead letters that stay.'),
  'skipped?': count("Dead letters that fail the dataset's `where`, if any. They are removed."),
  'erased?': count('Dead letters that an earlier deletion by filter covers, if any. They are removed.'),
});

export const WRITE_RESULT = object('WriteResult', {
  written: count('Records that were stored.'),
  rejected: count('Records that became dead letters, under `mode=PERMISSIVE`.'),
  'skipped?': count('Records that failed `where`, if the dataset has one.'),
  'rescued?': count('Stored records whose payload is kept in `_rescued_data`, if any.'),
  'lossy?': count('Stored records in which a value lost something, if any.'),
});
export const FLUSH_RESULT = object('FlushResult', { files: count('New files.'), records: count('Records in them.') });
export const COMPACT_RESULT = object('CompactResult', { filesBefore: count('Before.'), filesAfter: count('After.') });

const DAMAGED_FILE = object('DamagedFile', {
  file: text("From the dataset's folder. Pending records appear as `pending-….avro` in their partition."),
  offset: count('The byte at which the first damage was found.'),
  reason: text('What is wrong with the file.'),
});
export const VERIFY_RESULT = object('VerifyResult', {
  files: count('Files that were checked, the damaged among them.'),
  records: count('Records and dead letters in the files that are whole.'),
  damaged: listOf(DAMAGED_FILE, 'The files that are damaged or gone.'),
});

export const DEAD_LETTER_EXAMPLE =
  '{"rejectedAt":"2026-03-01T12:00:00.000Z","origin":{"source":"request"},"code":"missing_field","reason":"…","path":"rating","record":1,"offset":32,"payload":"e30=","key":null,"headers":[]}\n';

/** The rows of a read or a query. */
export const ROWS = {
  ...plain('application/x-ndjson', '{"review_id":"r1","rating":5}\n'),
  ...plain('text/csv', 'review_id,rating\nr1,5\n'),
  ...AVRO,
  ...PARQUET,
};
