import { afterAll, beforeAll, expect, test } from 'vitest';
import { createClient } from '../../../src/client/index.js';
import { runCli, startGateway } from '../../support/gateway.js';

let gateway;
let client;
beforeAll(async () => {
  gateway = await startGateway({ schemas: 'examples/schemas' });
  client = createClient({ baseUrl: gateway.url });
});
afterAll(() => gateway.stop());

test.each([
  ['booking', 'avro'],
  ['user.proto', 'protobuf'],
])('a sample of %s converts, and its bytes explain themselves', async (subject, to) => {
  const { data: sample } = await client.GET('/v1/sample', { params: { query: { subject } } });
  const { data: body } = await client.POST('/v1/convert', { params: { query: { subject, to } }, body: sample });
  const [section] = (await client.POST('/v1/explain', { body })).data.sections;
  expect(section).toMatchObject({ format: to, framing: 'confluent', bytes: Buffer.from(body).toString('base64') });
  expect(JSON.parse(section.json)).toEqual(sample);
});

test('of a large body only the first records are read', async () => {
  const body = '{"review_id":"r","rating":1}\n'.repeat(200_000);
  const request = {
    params: { query: { subject: 'review' } },
    body,
    headers: { 'content-type': 'application/x-ndjson' },
  };
  const { data } = await client.POST('/v1/explain', request);
  expect([data.sections.length, data.hasMore]).toEqual([20, true]);
});

test('convert --explain prints a table up to the failing byte, and exits with 1', async () => {
  const flags = ['--explain', '--batch', 'hex', '--from', 'avro', '--schema', 'examples/schemas/review.avsc'];
  const { status, stdout, stderr } = await runCli(['convert', ...flags], { input: '0472310a06\n' });
  expect(stdout.split('\n').slice(1)).toEqual([
    '  0  04 72 31  review_id     string          "r1"  (length 2)',
    '  3  0a        rating        int             5',
    '  4  06        comment       null or string',
    '  4  06        ^ fails here',
    '',
  ]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('no branch at index 3')]);
});

test('a schema is inferred from CSV, and bytes are refused', async () => {
  const { data } = await client.POST('/v1/infer', { body: 'id;day\n9007199254740993;2026-03-14\n' });
  expect(JSON.stringify(data.fields)).toMatch(/"id".*"long".*"day".*"date"/);
  const { error } = await client.POST('/v1/infer', { body: Uint8Array.of(0, 0, 0, 0, 1, 2) });
  expect(error.detail).toContain('the input is binary');
});

test("a dead letter's reading explains its row as the write read it", async () => {
  const path = { name: 'stays' };
  const body = 'booking_id;check_in;amount;guests\n1;14/03/2026;12,50;1\n2;03/04/2026;1,50;many\n';
  const query = { subject: 'booking', from: 'csv', mode: 'PERMISSIVE' };
  await client.POST('/v1/datasets/{name}/records', { params: { path, query }, body });
  const letters = await client.GET('/v1/datasets/{name}/dead-letters', {
    params: { path, query: { columns: 'payload,reading' } },
  });
  const [{ payload, reading: id }] = letters.data;
  const read = (id) => client.GET('/v1/datasets/{name}/dead-letters/reading', { params: { path, query: { id } } });
  const { options, header } = (await read(id)).data;
  const explain = async (row) =>
    (await client.POST('/v1/explain', { params: { query: options }, body: `${header}\n${row}` })).data.sections[0];
  expect((await explain(atob(payload))).problem.path).toBe('guests');
  expect((await explain(atob(payload).replace('many', '2'))).json).toContain('"2026-04-03","amount":"1.50"');
  expect((await read('other')).response.status).toBe(400);
});
