import { ANY_READER } from '../../base/access.js';
import { changeDeclaration, parseChanges } from '../../gateway/datasets/change-declaration.js';
import { declareDataset } from '../../gateway/datasets/declare.js';
import {
  DELETE_DEAD_LETTERS_OPTIONS,
  DELETE_RECORDS_OPTIONS,
  deleteDeadLetters,
  deleteRecords,
} from '../../gateway/datasets/delete-records.js';
import { describeDataset } from '../../gateway/datasets/describe.js';
import { describeReading, READING_OPTIONS } from '../../gateway/datasets/describe-reading.js';
import { CHANGEABLE_OPTIONS, DECLARATION_OPTIONS, WRITE_OPTIONS } from '../../gateway/datasets/options.js';
import { DEAD_LETTER_OPTIONS, readDeadLetters } from '../../gateway/datasets/read-dead-letters.js';
import { READ_OPTIONS, type RowStream, readDataset } from '../../gateway/datasets/read-records.js';
import { REPLAY_OPTIONS, replayDeadLetters } from '../../gateway/datasets/replay-dead-letters.js';
import { rowFile, rowOutput } from '../../gateway/datasets/row-file.js';
import { writeRecords } from '../../gateway/datasets/write-records.js';
import type { Gateway } from '../../gateway/gateway.js';
import type { HttpCall } from '../call.js';
import { countHeaders } from '../count-headers.js';
import { ANY_RECORDS, RECORD_ERRORS } from '../openapi/convert.js';
import * as shapes from '../openapi/datasets.js';
import { json, listOf, ok, okJson, plain, text } from '../openapi/shapes.js';
import { jsonReply, type Reply, type Route, routeGroup } from '../route.js';

const DATASET = '/v1/datasets/:name';
const NDJSON = 'application/x-ndjson';
const NO_CONTENT: Reply = { status: 204 };

const IF_MATCH = { 'If-Match': text('Nothing is done unless the dataset still has this ETag.') };

const onAll = routeGroup({ tag: 'Datasets', errors: ['storage_unavailable'] });
const onOne = routeGroup({
  tag: 'Datasets',
  params: { name: shapes.DATASET_NAME },
  errors: ['dataset_not_found', 'storage_unavailable'],
});

export const DATASET_ROUTES: Route[] = [
  onAll('GET', '/v1/datasets', ANY_READER, {
    operationId: 'listDatasets',
    summary: 'List the datasets',
    description: 'Those that the caller may read, by name.',
    replies: okJson('The datasets.', listOf(shapes.DATASET_SUMMARY, 'The datasets.')),
    async handle({ caller }, { datasets }) {
      const visible = (await datasets.list()).filter(({ name }) => caller.may('read', name));
      return jsonReply(
        visible.map(({ name, declaration: { schema: _, isSchemaFixed: _isFixed, ...rest }, pendingBytes }) => ({
          name,
          ...rest,
          pendingBytes,
        })),
      );
    },
  }),
  onOne('PUT', DATASET, 'write', {
    operationId: 'declareDataset',
    summary: 'Declare a dataset',
    description: 'Give `subject` or `schema`. Repeating a declaration changes nothing, and another one is a conflict.',
    query: DECLARATION_OPTIONS,
    body: json(shapes.DECLARATION, { subject: 'booking', partitionBy: ['year(check_in)', 'month(check_in)'] }),
    hasOptionsInBody: true,
    replies: {
      200: { description: 'It was declared so already.', content: json(shapes.DATASET) },
      201: { description: 'The new dataset.', content: json(shapes.DATASET) },
    },
    errors: ['malformed_json', 'subject_not_found', 'dataset_conflict', 'invalid_schema', 'schema_mismatch'],
    async handle(call, gateway, options) {
      const isNew = await declareDataset(gateway.datasetContextFor(call.caller), call.param('name'), options);
      return { ...(await describe(call, gateway)), status: isNew ? 201 : 200 };
    },
  }),
  onOne('GET', DATASET, 'read', {
    operationId: 'describeDataset',
    summary: 'Describe a dataset',
    description: 'Its schema, partitions, files and counts at one instant, and the DDL that reads it in Spark.',
    replies: okJson('The dataset.', shapes.DATASET),
    handle: describe,
  }),
  onOne('PATCH', DATASET, 'admin', {
    operationId: 'changeDataset',
    summary: 'Change a declaration',
    description:
      'Members that are left out stay as they are, and null removes one. Retention also covers what is stored.',
    query: CHANGEABLE_OPTIONS,
    parseQuery: parseChanges,
    headers: IF_MATCH,
    body: json(shapes.DECLARATION_CHANGES, { retain: '30d', retainBy: 'check_in' }),
    hasOptionsInBody: true,
    replies: okJson('The dataset.', shapes.DATASET),
    errors: ['malformed_json', 'precondition_failed'],
    async handle(call, gateway, changes) {
      const context = gateway.datasetContextFor(call.caller);
      await changeDeclaration(context, call.param('name'), changes, call.headers['if-match']);
      return describe(call, gateway);
    },
  }),
  onOne('DELETE', DATASET, 'admin', {
    operationId: 'deleteDataset',
    summary: 'Delete a dataset',
    description: 'Removes its records, dead letters and idempotency keys. Files that are not Avro stay.',
    replies: { 204: { description: 'It is gone. Reads under way still finish.' } },
    handle: (call, { datasets }) => datasets.remove(call.param('name')).then(() => NO_CONTENT),
  }),
  onOne('POST', `${DATASET}/records`, 'write', {
    operationId: 'writeRecords',
    summary: 'Write records',
    description:
      'Takes any input of a conversion, all or nothing, and replies once it is durable. `saveMode` defaults to `append`. A write to a name that is not declared declares it from these parameters.',
    query: WRITE_OPTIONS,
    headers: {
      ...IF_MATCH,
      'Idempotency-Key': text('A repeat of the request writes nothing and gets the first reply. Up to 255 characters.'),
    },
    body: ANY_RECORDS,
    replies: okJson('The records are durable.', shapes.WRITE_RESULT, { written: 2, rejected: 0 }),
    errors: [...RECORD_ERRORS, 'dataset_exists', 'precondition_failed'],
    async handle(call, gateway, options) {
      const context = gateway.datasetContextFor(call.caller);
      const extras = { idempotencyKey: call.idempotencyKey, ifMatch: call.headers['if-match'], signal: call };
      const reply = await writeRecords(context, call.param('name'), options, await call.body(), extras);
      call.tally.records += reply.written;
      call.tally.rejected += reply.rejected;
      return { headers: countHeaders(reply, options), ...jsonReply(reply) };
    },
  }),
  onOne('GET', `${DATASET}/records`, 'read', {
    operationId: 'readRecords',
    summary: 'Read records',
    description:
      'Streams the records that the dataset holds now, pending ones included. A failure after the first byte breaks the connection, so a reply that ends normally is whole.',
    query: READ_OPTIONS,
    replies: ok('The records.', shapes.ROWS),
    errors: ['dataset_conflict', 'schema_mismatch', 'data_loss', 'store_mismatch'],
    handle(call, gateway, options) {
      const { caller } = call;
      const output = rowOutput(options);
      const context = gateway.datasetContextFor(caller);
      const encode = (rows: RowStream): AsyncIterable<Uint8Array> =>
        rowFile(rows, output, { spoolDir: context.spoolDir, signal: call });
      // The headers go out with the first chunk, by when the snapshot has been taken.
      const headers: Record<string, string> = {};
      const onEtag = (etag: string): unknown => Object.assign(headers, { etag });
      const extras = { signal: call, onEtag, mayName: (name: string) => caller.may('read', name) };
      const body = readDataset(context, call.param('name'), options, encode, extras);
      return { type: output.contentType, headers, body };
    },
  }),
  onOne('DELETE', `${DATASET}/records`, 'admin', {
    operationId: 'deleteRecords',
    summary: 'Delete the records that match',
    description:
      'The filter is required. One commit removes the matching records, sealed or pending, and the dead letters that match. Writes that arrive meanwhile stay.',
    query: DELETE_RECORDS_OPTIONS,
    replies: okJson('What was removed, or with `dryRun` what would be.', shapes.DELETE_RESULT, { deleted: 3 }),
    errors: ['dataset_conflict', 'schema_mismatch', 'data_loss', 'store_mismatch'],
    handle: async (call, gateway, options) =>
      jsonReply(await deleteRecords(gateway.datasetContextFor(call.caller), call.param('name'), options, call.signal)),
  }),
  onOne('POST', `${DATASET}/expire`, 'admin', {
    operationId: 'expireRecords',
    summary: 'Apply the retention now',
    description: 'Removes the records and dead letters that are older than `retain`, as upkeep does by itself.',
    replies: okJson('What was removed.', shapes.DELETE_RESULT, { deleted: 3 }),
    errors: ['dataset_conflict', 'data_loss', 'store_mismatch'],
    handle: async (call, { datasets }) => jsonReply(await datasets.expiry.expire(call.param('name'), call.signal)),
  }),
  onOne('POST', `${DATASET}/flush`, 'write', {
    operationId: 'flushDataset',
    summary: 'Seal all pending records',
    description: 'Afterwards the folder holds every record that was acknowledged before the call.',
    replies: okJson('What this call sealed, dead letters included.', shapes.FLUSH_RESULT),
    errors: ['data_loss', 'store_mismatch'],
    handle: async (call, { datasets }) => jsonReply(await datasets.flush(call.param('name'))),
  }),
  onOne('POST', `${DATASET}/compact`, 'admin', {
    operationId: 'compactDataset',
    summary: 'Merge small files',
    description:
      'Merges the files of each partition and schema, up to `sealBytes`. A reader that tracks file names, such as Auto Loader, takes the merged files for new data.',
    replies: okJson("The number of the gateway's files, those of dead letters included.", shapes.COMPACT_RESULT),
    errors: ['data_loss', 'store_mismatch'],
    handle: async (call, { datasets }) => jsonReply(await datasets.compact(call.param('name'))),
  }),
  onOne('POST', `${DATASET}/verify`, 'read', {
    operationId: 'verifyDataset',
    summary: 'List what is damaged',
    description:
      'Reads every file, pending record and dead letter, checks their sizes, counts and checksums, and changes nothing.',
    replies: okJson('What was found. The dataset is whole if `damaged` is empty.', shapes.VERIFY_RESULT),
    handle: async (call, { datasets, limits }) =>
      jsonReply(await datasets.verify(call.param('name'), limits, call.signal)),
  }),
  onOne('GET', `${DATASET}/dead-letters`, 'read', {
    operationId: 'readDeadLetters',
    summary: 'Read the rejected payloads',
    description: 'One a line, oldest first, each with its origin, its reason and its bytes in base64.',
    query: DEAD_LETTER_OPTIONS,
    replies: ok('The dead letters.', plain(NDJSON, shapes.DEAD_LETTER_EXAMPLE)),
    handle: (call, gateway, options) => ({
      type: rowOutput(options).contentType,
      body: readDeadLetters(gateway.datasetContextFor(call.caller), call.param('name'), options),
    }),
  }),
  onOne('GET', `${DATASET}/dead-letters/reading`, 'read', {
    operationId: 'describeReading',
    summary: 'Say how a rejected payload was read',
    description: 'With these options, and under this header, a conversion or an explanation reads it in the same way.',
    query: READING_OPTIONS,
    replies: okJson('The reading.', shapes.READING, {
      options: { from: 'csv', subject: 'review' },
      header: 'id,rating',
    }),
    handle: async (call, gateway, options) =>
      jsonReply(await describeReading(gateway.datasetContextFor(call.caller), call.param('name'), options)),
  }),
  onOne('DELETE', `${DATASET}/dead-letters`, 'admin', {
    operationId: 'deleteDeadLetters',
    summary: 'Delete the rejected payloads',
    description: 'All of them, or those that a read with the same filter shows. The records stay.',
    query: DELETE_DEAD_LETTERS_OPTIONS,
    replies: {
      ...okJson('With `filter` or `dryRun`: how many were removed, or would be.', shapes.DELETE_RESULT, { deleted: 3 }),
      204: { description: 'All are gone.' },
    },
    errors: ['data_loss', 'store_mismatch'],
    async handle(call, gateway, options) {
      const context = gateway.datasetContextFor(call.caller);
      const reply = await deleteDeadLetters(context, call.param('name'), options, call.signal);
      return options.filter === undefined && !options.dryRun ? NO_CONTENT : jsonReply(reply);
    },
  }),
  onOne('POST', `${DATASET}/dead-letters/replay`, 'admin', {
    operationId: 'replayDeadLetters',
    summary: 'Write the rejected payloads again',
    description:
      "With their metadata, by the subject's latest version. Each that is written leaves the dead letters in the same commit, and the others stay.",
    query: REPLAY_OPTIONS,
    replies: okJson('What became of them.', shapes.REPLAY_RESULT, { written: 2, rejected: 1 }),
    errors: ['data_loss', 'store_mismatch', 'registry_unavailable'],
    async handle(call, gateway, options) {
      const context = gateway.datasetContextFor(call.caller);
      const reply = await replayDeadLetters(context, call.param('name'), options, call.signal);
      call.tally.records += reply.written;
      return jsonReply(reply);
    },
  }),
  onAll(
    'GET',
    '/v1/backup',
    { scope: 'admin', resource: 'all' },
    {
      operationId: 'backUp',
      summary: 'Back up the catalog and the files',
      description:
        'A tar of one instant, while writes go on. Unpacked into an empty folder, it is a data folder. It needs a SQLite catalog. A failure after the first byte breaks the connection.',
      replies: ok('The archive.', { 'application/x-tar': { schema: { type: 'string', format: 'binary' } } }),
      errors: ['data_loss', 'store_mismatch'],
      handle: async (_call, { datasets }) => ({
        type: 'application/x-tar',
        body: (await import('../../dataset/backup.js')).backUp(datasets),
      }),
    },
  ),
];

async function describe(call: HttpCall, { datasets }: Gateway): Promise<Reply> {
  const mayName = (name: string): boolean => call.caller.may('read', name);
  const { schemaText, ...rest } = await describeDataset(datasets, call.param('name'), mayName);
  const headers = { etag: rest.etag };
  return { type: 'application/json', headers, body: `${JSON.stringify(rest).slice(0, -1)},"schema":${schemaText}}` };
}
