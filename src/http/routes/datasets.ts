import { ANY_READER } from '../../base/access.js';
import { declareDataset } from '../../gateway/datasets/declare.js';
import { describeDataset } from '../../gateway/datasets/describe.js';
import { DECLARATION_OPTIONS, WRITE_OPTIONS } from '../../gateway/datasets/options.js';
import { DEAD_LETTER_OPTIONS, readDeadLetters } from '../../gateway/datasets/read-dead-letters.js';
import { READ_OPTIONS, type RowStream, readDataset } from '../../gateway/datasets/read-records.js';
import { rowFile, rowOutput } from '../../gateway/datasets/row-file.js';
import { writeRecords } from '../../gateway/datasets/write-records.js';
import type { Gateway } from '../../gateway/gateway.js';
import type { HttpCall } from '../call.js';
import { countHeaders } from '../count-headers.js';
import { ANY_RECORDS, AVRO, RECORD_ERRORS } from '../openapi/convert.js';
import * as shapes from '../openapi/datasets.js';
import { json, listOf, ok, okJson, plain, text } from '../openapi/shapes.js';
import { jsonReply, type Reply, type Route, routeGroup } from '../route.js';

const DATASET = '/v1/datasets/:name';
const NDJSON = 'application/x-ndjson';
const NO_CONTENT: Reply = { status: 204 };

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
        visible.map(({ name, declaration: { schema: _, ...rest }, pendingBytes }) => ({ name, ...rest, pendingBytes })),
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
  onOne('DELETE', DATASET, 'admin', {
    operationId: 'deleteDataset',
    summary: 'Delete a dataset',
    description: 'Removes its records, dead letters and idempotency keys. Files that are not Avro stay.',
    replies: { 204: { description: 'It is gone. Reads under way still finish.' } },
    handle: (call, { datasets }) => datasets.remove(call.param('name'), 'dataset').then(() => NO_CONTENT),
  }),
  onOne('POST', `${DATASET}/records`, 'write', {
    operationId: 'writeRecords',
    summary: 'Write records',
    description:
      'Takes any input of a conversion, all or nothing, and replies once it is durable. `saveMode` defaults to `append`. A write to a name that is not declared declares it from these parameters.',
    query: WRITE_OPTIONS,
    headers: {
      'Idempotency-Key': text('A repeat of the request writes nothing and gets the first reply. Up to 255 characters.'),
    },
    body: ANY_RECORDS,
    replies: okJson('The records are durable.', shapes.WRITE_RESULT, { written: 2, rejected: 0 }),
    errors: [...RECORD_ERRORS, 'dataset_exists'],
    async handle(call, gateway, options) {
      const context = gateway.datasetContextFor(call.caller);
      const extras = { idempotencyKey: call.idempotencyKey, signal: call };
      const reply = await writeRecords(context, call.param('name'), options, await call.body(), extras);
      call.tally.records += reply.written;
      call.tally.rejected += reply.rejected;
      return { ...jsonReply(reply), headers: countHeaders(reply, options) };
    },
  }),
  onOne('GET', `${DATASET}/records`, 'read', {
    operationId: 'readRecords',
    summary: 'Read records',
    description:
      'Streams the records that the dataset holds now, pending ones included. A failure after the first byte breaks the connection, so a reply that ends normally is whole.',
    query: READ_OPTIONS,
    replies: ok('The records.', {
      ...plain(NDJSON, '{"review_id":"r1","rating":5}\n'),
      ...plain('text/csv', 'review_id,rating\nr1,5\n'),
      ...AVRO,
    }),
    errors: ['dataset_conflict', 'schema_mismatch', 'data_loss', 'store_mismatch'],
    handle(call, gateway, options) {
      const { caller, signal } = call;
      const output = rowOutput(options);
      const encode = (rows: RowStream): AsyncIterable<Uint8Array> => rowFile(rows, output);
      const extras = { signal, mayName: (name: string) => caller.may('read', name) };
      const body = readDataset(gateway.datasetContextFor(caller), call.param('name'), options, encode, extras);
      return { type: output.contentType, body };
    },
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
  onOne('DELETE', `${DATASET}/dead-letters`, 'admin', {
    operationId: 'deleteDeadLetters',
    summary: 'Delete the rejected payloads',
    description: 'The records stay.',
    replies: { 204: { description: 'They are gone.' } },
    handle: (call, { datasets }) => datasets.remove(call.param('name'), 'dead letters').then(() => NO_CONTENT),
  }),
];

async function describe(call: HttpCall, { datasets }: Gateway): Promise<Reply> {
  const mayName = (name: string): boolean => call.caller.may('read', name);
  const { schemaText, ...rest } = await describeDataset(datasets, call.param('name'), mayName);
  return { type: 'application/json', body: `${JSON.stringify(rest).slice(0, -1)},"schema":${schemaText}}` };
}
