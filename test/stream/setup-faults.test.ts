import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { GatewayError } from '../../src/base/errors.js';
import { writeRecords } from '../../src/gateway/datasets/write-records.js';
import { parseSchema } from '../../src/schema/schema.js';
import { EVENT, openWorld, type Replica, type World } from '../support/datasets.js';
import { deadLettersOf, folderSource, logSource, streamInto } from './support.js';

const record = (name: string, fields: object) =>
  JSON.stringify({ type: 'record', name, fields: Object.entries(fields).map(([name, type]) => ({ name, type })) });
const SCHEMAS = { 1: EVENT, 2: record('Stray', { other: 'int', more: 'int' }), 3: '"int"' };
const registered = (id: number) => ({ id, schema: parseSchema({ format: 'avro', text: SCHEMAS[id], references: [] }) });
const registry = {
  byId: async (id) => (id in SCHEMAS ? registered(id) : Promise.reject(new GatewayError('schema_not_found', 'no'))),
  bySubject: async () => registered(1),
  isVersionOf: async (id) => id === 1,
};
const framed = (schemaId: number, id = 0) => Buffer.from([0, 0, 0, 0, schemaId, 2 * id, 0]);

let world: World;
let replica: Replica;
let context;
let folder: string;
beforeEach(async () => {
  world = await openWorld();
  replica = await world.replica();
  context = { ...replica.context, registry };
  folder = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
});
afterEach(async () => {
  await world.close();
  rmSync(folder, { recursive: true });
});

const FAULTS = [
  ['a missing partition field', { partitionBy: 'date(nope)' }, 'no field `nope`'],
  ['a partition field of the wrong type', { partitionBy: 'year(k)' }, 'expected a date'],
  ['only partition fields', { partitionBy: 'id,k', keepPartitionColumns: false }, 'every field'],
  ['a missing field of the subject', { subject: 'events', partitionBy: 'nope' }, 'no field `nope`'],
  ['an id that is not registered', { id: 9 }, 'no'],
] as const;

test.each(FAULTS)('%s stops a stream before it moves', async (_, options, reason) => {
  const log = ['junk', framed(1, 0), framed(1, 1)];
  const source = logSource(log, { batch: 3 });
  const stream = streamInto(context, source.plan, options);
  await expect(stream.run()).rejects.toThrow(reason);
  expect(stream.status()).toMatchObject({ state: 'failed', deadLetters: 0, error: { detail: expect.any(String) } });
  expect(source.events).not.toContain('ack 3');
  await streamInto(context, logSource(log).plan, { partitionBy: 'k' }).run();
  expect(await replica.ids('d')).toEqual([0, 1]);
});

test.each(FAULTS)('%s fails a PERMISSIVE write', async (_, options, reason) => {
  const write = writeRecords(context, 'd', { mode: 'PERMISSIVE', ...options }, [framed(1), framed(1)]);
  await expect(write).rejects.toThrow(reason);
  expect(await replica.datasets.find('d')).toBeUndefined();
});

test('a schema that is no record stops a stream', async () => {
  await expect(streamInto(context, logSource([framed(3)]).plan, {}).run()).rejects.toThrow('holds records');
});

test('a registry that refuses its credentials makes no dead letter', async () => {
  const refusing = { byId: () => Promise.reject(new GatewayError('registry_refused', '401')) };
  const stream = streamInto({ ...context, registry: refusing }, logSource([framed(1)]).plan, {});
  await expect(stream.run()).rejects.toThrow('401');
});

test.each([
  ['in the first batch', [framed(2), framed(1, 5)], 2, {}],
  ['alone in a later batch', [framed(1, 5), framed(2)], 1, {}],
  ['alone in the first batch, when the subject is named', [framed(2), framed(1, 5)], 1, { subject: 'events' }],
])('a message of a foreign schema %s is a dead letter', async (_, log, batch, options) => {
  await streamInto(context, logSource(log, { batch }).plan, { partitionBy: 'k', ...options }).run();
  expect(await replica.ids('d')).toEqual([5]);
  expect(await deadLettersOf(context, 'd')).toHaveLength(1);
});

test('a named schema that clashes with the dataset stops a stream of files', async () => {
  await replica.write('d', [0]);
  writeFileSync(join(folder, 'a.ndjson'), '{"id":true,"k":0}\n');
  const stream = streamInto(context, folderSource(folder), { schema: record('Event', { id: 'boolean', k: 'int' }) });
  await expect(stream.run()).rejects.toMatchObject({ code: 'dataset_conflict' });
  expect(await deadLettersOf(context, 'd')).toEqual([]);
});

test('files that lack the partition field stop a stream, until one arrives that has it', async () => {
  const run = () => streamInto(context, folderSource(folder), { inferSchema: true, partitionBy: 'k' }).run();
  for (const name of ['a', 'b', 'c']) writeFileSync(join(folder, `${name}.ndjson`), '{"other":1}\n');
  await expect(run()).rejects.toThrow('no field `k`');
  expect(await replica.datasets.find('d')).toBeUndefined();
  writeFileSync(join(folder, 'd.ndjson'), '{"id":7,"k":0}\n');
  await run();
  expect(await replica.ids('d')).toEqual([7]);
  expect(await deadLettersOf(context, 'd')).toHaveLength(3);
});
