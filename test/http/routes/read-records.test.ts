import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { avscFile, record } from '../../support/scan.js';

let gateway;
const post = (path, json?) => gateway.fetch(`/v1/datasets/${path}`, { method: 'POST', json });
const get = (path) => gateway.fetch(`/v1/datasets/${path}`);

beforeAll(async () => {
  gateway = await startGateway({ schemas: 'examples/schemas' });
  const booking = (booking_id, check_in) => ({ booking_id, check_in, amount: '9.50' });
  const query = 'subject=booking&partitionBy=year(check_in),guests&keepPartitionColumns=false';
  await post(`stays/records?${query}`, [booking(1, '2025-12-31'), booking(2, '2026-01-01')]);
  await post('stays/flush');
  await post('stays/records', [booking(3, '2026-03-01')]);
});
afterAll(() => gateway.stop());

test('sealed and pending records come with their partition columns', async () => {
  const reply = await get('stays/records?filter=year%3D2026&columns=booking_id,guests,year&to=CSV');
  expect(reply.headers.get('content-type')).toMatch('text/csv');
  expect(await reply.text()).toBe('booking_id,guests,year\n2,1,2026\n3,1,2026\n');
  expect(JSON.parse(await (await get('stays/records?limit=1')).text())).toMatchObject({ amount: '9.50', year: 2025 });
});

test.each(['records', 'records?to=json', 'records?to=ndjson', 'dead-letters'])(
  '%s is labelled as NDJSON',
  async (path) => {
    const reply = await get(`stays/${path}`);
    await reply.text();
    expect(reply.headers.get('content-type')).toBe('application/x-ndjson');
  },
);

test('what is wrong with the request gets a status', async () => {
  expect((await get('stay/records')).status).toBe(404);
  expect(await (await get('stays/records?columns=amuont')).json()).toMatchObject({ code: 'invalid_option' });
});

test('a failure midway breaks the reply', async () => {
  const schema = record({ id: 'int' });
  await post(`torn/records?schema=${encodeURIComponent(JSON.stringify(schema))}`, { id: 0 });
  const folder = join(gateway.dataDir, 'datasets', 'torn');
  const file = await avscFile(schema, [{ id: 1 }]);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'a.avro'), file);
  writeFileSync(join(folder, 'b.avro'), file.subarray(0, -3));
  await expect(get('torn/records').then((reply) => reply.text())).rejects.toThrow();
  expect(await (await get('torn/records?limit=1')).text()).toBe('{"id":1}\n');
});

test('Read streams the schema and then a payload for each record', async () => {
  const client = grpcClient(gateway.grpcAddress, 'DatasetService');
  const read = (request) => client.stub.Read({ dataset: 'stays', columns: ['booking_id'], ...request }).toArray();
  const [first, ...rest] = await read({ filter: 'booking_id > 1' });
  expect(JSON.parse(first.schema).fields).toMatchObject([{ name: 'booking_id', type: 'long' }]);
  expect(rest.flatMap(({ payloads }) => payloads.map(String))).toEqual(['{"booking_id":2}', '{"booking_id":3}']);
  expect((await read({ to: 'avro', limit: 1 })).flatMap(({ payloads }) => payloads ?? [])).toEqual([Buffer.of(2)]);
  await expect(read({ dataset: 'none' })).rejects.toMatchObject({ code: 5 });
  client.close();
});
