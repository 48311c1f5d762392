import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { UNRESTRICTED } from '../../../src/base/access.js';
import { writeRecords } from '../../../src/gateway/datasets/write-records.js';
import { ReadAhead } from '../../../src/pipeline/read-ahead.js';
import { readFolder } from '../../support/avro-files.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { hex } from '../convert/support.js';

const N = { name: 'n', type: 'int' };
const schemaOf = (...fields) => JSON.stringify({ type: 'record', name: 'N', fields });
const body = (text) => ({ bytes: Buffer.from(text) });

let server: TestGateway;
let count = 0;
beforeAll(async () => {
  server = await startGateway();
  await register('n', N);
  await register('n', N, { name: 's', type: 'string', default: '' });
});
afterAll(() => server.stop());
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const register = (subject, ...fields) =>
  server.fetch(`/subjects/${subject}/versions`, { json: { schema: schemaOf(...fields) } });

async function declare(declaration, on = server) {
  const name = `d${count++}`;
  expect((await on.fetch(`/v1/datasets/${name}`, { method: 'PUT', json: declaration })).status).toBe(201);
  return name;
}

const write = (name, options, input, on = server) =>
  writeRecords(on.gateway.datasetContextFor(UNRESTRICTED), name, options, input).catch((error) => error.toProblem());

/** The records of a dataset and the reasons of its dead letters, each with its folder. */
async function storedIn(name, on = server) {
  await on.gateway.datasets.flush(name);
  const files = await readFolder(join(on.dataDir, 'datasets', name));
  const rowOf = (path, record) => `${path.replace(/part-.*/, '')} ${record.code ?? JSON.stringify(record)}`;
  return files.flatMap(({ path, records }) => records.map((record) => rowOf(path, record))).sort();
}

const TEXTS = ['{"n":1}', '{"n":2}\n{"n":3}\n', '[{"n":4}]', '[]', '', '{"n":"x"}', '{"n":1}\n{"m":1}', '[{"n":1},{'];
const MESSAGES = ['0000000001 02', '0000000002 04 0261', '0000000009 02', '0000000001', '02'].map(hex);
const inputs = fc.oneof(
  fc.constantFrom(...TEXTS.map(body), ...MESSAGES.map((bytes) => ({ bytes }))),
  fc.array(fc.constantFrom(...TEXTS.map((text) => Buffer.from(text))), { maxLength: 2 }),
  fc.array(fc.constantFrom(...MESSAGES), { maxLength: 2 }),
);

test.each([
  [{ subject: 'n', partitionBy: ['n'] }, {}],
  [{ subject: 'n', where: 'n > 1' }, { mode: 'PERMISSIVE' }],
  [{ subject: 'n' }, { from: 'json', mode: 'PERMISSIVE' }],
  [{ subject: 'n' }, { from: 'avro' }],
  [{ schema: schemaOf(N) }, {}],
])('writes to %j with %j come out the same with a plan and with none', async (declaration, options) => {
  const [planned, unplanned] = [await declare(declaration), await declare(declaration)];
  const frozen = Object.freeze({ ...options });
  for (const input of fc.sample(inputs, { numRuns: 150, seed: 19 })) {
    expect(await write(planned, frozen, input)).toEqual(await write(unplanned, options, input));
  }
  expect(await storedIn(planned)).toEqual(await storedIn(unplanned));
});

test('repeated small writes start no job, over HTTP or gRPC', async () => {
  const dataset = await declare({ subject: 'n' });
  const client = grpcClient(server.grpcAddress, 'DatasetService');
  const headers = { 'content-type': 'application/x-ndjson' };
  async function writeBoth() {
    await server.fetch(`/v1/datasets/${dataset}/records`, { headers, body: '{"n":1}\n' });
    await client.call('Write', { dataset, payloads: [Buffer.from('{"n":2}')] });
  }
  const jobs = vi.spyOn(ReadAhead.prototype, 'end');
  for (let round = 0; round < 20; round++) await writeBoth();
  client.close();
  // A full collection may drop a plan.
  expect(jobs.mock.calls.length).toBeLessThan(10);
  expect(await storedIn(dataset)).toHaveLength(40);
});

test('a plan follows a new version of the subject, and a changed declaration', async () => {
  await register('growing', N);
  const [name, options] = [await declare({ subject: 'growing' }), Object.freeze({})];
  for (const _ of [1, 2]) await write(name, options, body('{"n":1}'));
  await register('growing', N, { name: 'm', type: 'int', default: 7 });
  for (const _ of [1, 2, 3]) await write(name, options, body('{"n":2}'));
  await server.fetch(`/v1/datasets/${name}`, { method: 'PATCH', json: { where: 'n > 2' } });
  expect(await write(name, options, body('{"n":2}'))).toMatchObject({ written: 0, skipped: 1 });
  expect(await storedIn(name)).toEqual([...Array(2).fill(' {"n":1}'), ...Array(3).fill(' {"n":2,"m":7}')]);
});

test('a plan does not keep the time of an earlier write', async () => {
  const [name, options] = [await declare({ subject: 'n', partitionBy: ['year(_ingest_time)'] }), Object.freeze({})];
  vi.useFakeTimers({ toFake: ['Date'] });
  for (const year of [2001, 2001, 2002]) {
    vi.setSystemTime(Date.UTC(year, 5));
    await write(name, options, body('{"n":1}'));
  }
  vi.useRealTimers();
  expect((await storedIn(name)).map((row) => row.slice(0, 9))).toEqual(['year=2001', 'year=2001', 'year=2002']);
});

test('a planned write that is too large for the catalog is stored whole', async () => {
  const tight = await startGateway({ maxCatalogWriteBytes: 1024 });
  const [name, options] = [await declare({ schema: schemaOf(N) }, tight), Object.freeze({})];
  for (const _ of [1, 2, 3]) await write(name, options, body('{"n":1000}\n'.repeat(1000)), tight);
  expect(await storedIn(name, tight).finally(() => tight.stop())).toHaveLength(3000);
});
