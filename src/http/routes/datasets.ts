import { ANY_READER } from '../../base/access.js';
import { declareDataset } from '../../gateway/datasets/declare.js';
import { describeDataset } from '../../gateway/datasets/describe.js';
import { parseDeclarationOptions, parseWriteOptions } from '../../gateway/datasets/options.js';
import { parseDeadLetterOptions, readDeadLetters } from '../../gateway/datasets/read-dead-letters.js';
import { parseReadOptions, readDataset } from '../../gateway/datasets/read-records.js';
import { ROW_CONTENT_TYPES, rowFile } from '../../gateway/datasets/row-file.js';
import { writeRecords } from '../../gateway/datasets/write-records.js';
import type { Gateway } from '../../gateway/gateway.js';
import { invalidOption } from '../../gateway/options.js';
import { isJsonObject, parseJson, toJsonText } from '../../schema/avro/json.js';
import type { HttpCall } from '../call.js';
import { parseJsonBody } from '../json-body.js';
import { DATASET_DOCS } from '../openapi/datasets.js';
import { jsonReply, onName, type Reply, type Route } from '../route.js';

const DATASET = '/v1/datasets/:name';
const NO_CONTENT: Reply = { status: 204 };

export const DATASET_ROUTES: Route[] = [
  {
    method: 'GET',
    url: '/v1/datasets',
    access: ANY_READER,
    doc: DATASET_DOCS.list,
    async handle({ caller }, { datasets }) {
      const visible = (await datasets.list()).filter(({ name }) => caller.may('read', name));
      return jsonReply(
        visible.map(({ name, declaration: { schema: _, ...declared }, pendingBytes }) => ({
          name,
          ...declared,
          pendingBytes,
        })),
      );
    },
  },
  {
    method: 'PUT',
    url: DATASET,
    access: onName('write'),
    doc: DATASET_DOCS.declare,
    async handle(call, gateway) {
      const options = parseDeclarationOptions({ ...withOnePartitionBy(call.query), ...(await declarationIn(call)) });
      const isNew = await declareDataset(gateway.datasetContextFor(call.caller), call.param('name'), options);
      return { ...(await description(call, gateway)), status: isNew ? 201 : 200 };
    },
  },
  { method: 'GET', url: DATASET, access: onName('read'), doc: DATASET_DOCS.describe, handle: description },
  {
    method: 'DELETE',
    url: DATASET,
    access: onName('admin'),
    doc: DATASET_DOCS.remove,
    handle: (call, { datasets }) => datasets.remove(call.param('name'), 'dataset').then(() => NO_CONTENT),
  },
  { method: 'POST', url: `${DATASET}/records`, access: onName('write'), doc: DATASET_DOCS.write, handle: write },
  { method: 'GET', url: `${DATASET}/records`, access: onName('read'), doc: DATASET_DOCS.read, handle: read },
  {
    method: 'POST',
    url: `${DATASET}/flush`,
    access: onName('write'),
    doc: DATASET_DOCS.flush,
    handle: async (call, { datasets }) => jsonReply(await datasets.flush(call.param('name'))),
  },
  {
    method: 'POST',
    url: `${DATASET}/compact`,
    access: onName('admin'),
    doc: DATASET_DOCS.compact,
    handle: async (call, { datasets }) => jsonReply(await datasets.compact(call.param('name'))),
  },
  {
    method: 'GET',
    url: `${DATASET}/dead-letters`,
    access: onName('read'),
    doc: DATASET_DOCS.deadLetters,
    handle: (call, gateway) => ({
      type: 'application/x-ndjson',
      body: readDeadLetters(
        gateway.datasetContextFor(call.caller),
        call.param('name'),
        parseDeadLetterOptions(call.query),
      ),
    }),
  },
  {
    method: 'DELETE',
    url: `${DATASET}/dead-letters`,
    access: onName('admin'),
    doc: DATASET_DOCS.removeDeadLetters,
    handle: (call, { datasets }) => datasets.remove(call.param('name'), 'dead letters').then(() => NO_CONTENT),
  },
];

async function write(call: HttpCall, gateway: Gateway): Promise<Reply> {
  const options = call.options((query) => parseWriteOptions(withOnePartitionBy(query)));
  const context = gateway.datasetContextFor(call.caller);
  const extras = { idempotencyKey: call.idempotencyKey, signal: call };
  const reply = await writeRecords(context, call.param('name'), options, await call.body(), extras);
  call.tally.records += reply.written;
  call.tally.rejected += reply.rejected;
  const headers = options.mode === 'PERMISSIVE' ? { 'Serdegate-Rejected': reply.rejected } : undefined;
  return { ...jsonReply(reply), headers };
}

function read(call: HttpCall, gateway: Gateway): Reply {
  const { caller, signal } = call;
  const options = call.options(parseReadOptions);
  const body = readDataset(
    gateway.datasetContextFor(caller),
    call.param('name'),
    options,
    (rows) => rowFile(rows, options.compression),
    {
      signal,
      mayName: (name) => caller.may('read', name),
    },
  );
  return { type: ROW_CONTENT_TYPES[options.to ?? 'json'], body };
}

async function description(call: HttpCall, { datasets }: Gateway): Promise<Reply> {
  const mayName = (name: string): boolean => call.caller.may('read', name);
  const { schemaText, ...rest } = await describeDataset(datasets, call.param('name'), mayName);
  return { type: 'application/json', body: `${JSON.stringify(rest).slice(0, -1)},"schema":${schemaText}}` };
}

/** The members of a JSON body, as the text that query parameters would be. A schema may be JSON itself. */
async function declarationIn(call: HttpCall): Promise<Record<string, unknown>> {
  const bytes = await call.bytes();
  if (bytes.length === 0) return {};
  const text = bytes.toString().replace(/^\uFEFF/, '');
  await parseJsonBody(bytes, { type: 'object' });
  // Parsed again without rounding, for the long defaults of a schema.
  const members = parseJson(text);
  if (!isJsonObject(members)) throw invalidOption('expected a JSON object');
  return Object.fromEntries(
    Object.entries(withOnePartitionBy(members)).map(([key, value]) => [
      key,
      typeof value === 'object' && value !== null ? toJsonText(value as never) : value,
    ]),
  );
}

function withOnePartitionBy(given: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const key = Object.keys(given).find((name) => Array.isArray(given[name]) && /^partition[-_]?by$/i.test(name));
  return key === undefined ? given : { ...given, [key]: String(given[key]) };
}
