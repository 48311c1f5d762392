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
