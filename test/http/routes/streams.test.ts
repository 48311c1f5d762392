import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { resolveSettings } from '../../../src/cli/settings/resolve.js';
import { accessOf, PUBSUB } from '../../../src/stream/pubsub/descriptor.js';
import { until } from '../../stream/support.js';
import { startGateway } from '../../support/gateway.js';

const root = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
afterAll(() => rmSync(root, { recursive: true }));

const REVIEW = '{"review_id":"r","rating":5}\n';

function watching(name: string, options = {}) {
  const path = join(root, name);
  mkdirSync(path);
  return { files: { path, settleTime: '0s' }, subject: 'review', ...options };
}

test('a stream is shown, measured, paused across a restart, and resumed', async () => {
  const settings = {
    schemas: 'examples/schemas',
    dataDir: join(root, 'data'),
    streams: { reviews: watching('reviews', { partitionBy: ['rating'] }) },
  };
  let gateway = await startGateway(settings);
  const status = async (action = '') =>
    (await gateway.fetch(`/v1/streams/reviews${action}`, { method: action ? 'POST' : 'GET' })).json();
  writeFileSync(join(root, 'reviews/a.json'), `${REVIEW}{}\n`);
  await until(async () => (await status()).batches === 1);
  expect(await (await gateway.fetch('/v1/streams')).json()).toMatchObject([
    { name: 'reviews', source: 'files', dataset: 'reviews', state: 'running', records: 1, deadLetters: 1, lag: 0 },
  ]);
  const metrics = await (await gateway.fetch('/metrics')).text();
  expect(metrics).toContain('serdegate_stream_records_total{stream="reviews"} 1');
  expect(metrics).toContain('serdegate_stream_lag{stream="reviews"} 0');
  expect(await status('/pause')).toMatchObject({ state: 'paused' });
  await gateway.stop();

  writeFileSync(join(root, 'reviews/b.json'), REVIEW);
  gateway = await startGateway(settings);
  await until(async () => (await status()).lag === 1);
  expect(await status()).toMatchObject({ state: 'paused', records: 0 });
  await status('/resume');
  await until(async () => (await status()).records === 1);
  expect(await (await gateway.fetch('/v1/datasets/reviews')).json()).toMatchObject({
    records: 2,
    partitions: [{ path: 'rating=5' }],
  });
  expect(await (await gateway.fetch('/v1/streams/review')).json()).toMatchObject({
    code: 'stream_not_found',
    detail: expect.stringContaining('did you mean'),
  });
  await gateway.stop();
});

test("the record that stops a stream is quoted in the stream's status, and not in the log", async () => {
  const streams = { strict: watching('strict', { mode: 'FAILFAST' }) };
  writeFileSync(join(root, 'strict/a.json'), '{"review_id":"r","rating":"private"}');
  const gateway = await startGateway({ schemas: 'examples/schemas', streams });
  await until(async () => gateway.logs.some(({ stream }) => stream === 'strict'));
  const status = await (await gateway.fetch('/v1/streams/strict')).text();
  await gateway.stop();
  expect(status).toContain('private');
  expect(gateway.logs).toMatchObject([{ level: 'error', err: { code: 'type_mismatch' } }]);
  expect(JSON.stringify(gateway.logs)).not.toContain('private');
});

test('scopes narrow what is listed, steered and published to', async () => {
  const gateway = await startGateway({
    streams: { 'a-in': watching('a'), 'b-in': watching('b') },
    apiKey: ['a-key-of-enough-length write:a-'],
  });
  const call = (method: string, path: string) =>
    gateway.fetch(path, { method, headers: { authorization: 'Bearer a-key-of-enough-length' } });
  expect(await (await call('GET', '/v1/streams')).json()).toMatchObject([{ name: 'a-in' }]);
  expect((await call('GET', '/v1/streams/b-in')).status).toBe(403);
  expect((await call('POST', '/v1/streams/a-in/pause')).status).toBe(403);
  expect((await call('POST', '/v1/topics/b-out')).status).toBe(403);
  expect((await call('POST', '/v1/topics/a-out')).status).toBe(404);
  await gateway.stop();
});

// Each is refused before anything connects.
const kafka = { bootstrapServers: '127.0.0.1:1', subscribe: 't' };
test.each([
  [{ s: { dataset: 'd' } }, 'streams.s: one of kafka, pubsub, files is required'],
  [{ s: { kafka: { ...kafka, groupIds: 'g' } } }, /streams.s: kafka: unknown setting .*did you mean .groupId/],
  [{ s: { kafka: { subscribe: 't' } } }, 'bootstrapServers is required'],
  [{ s: { kafka: { ...kafka, subscribePattern: 't.*' } } }, 'either subscribe or subscribePattern'],
  [{ s: { kafka: { ...kafka, startingOffsets: '{"t":3}' } } }, 'startingOffsets: expected earliest, latest'],
  [{ s: { kafka: { ...kafka, client: { 'sasl.password:secret': '' } } } }, /^(?!.*secret).*a colon and a space/],
  [{ s: { kafka, from: 'csv' } }, 'are for files'],
  [{ s: { kafka, schema: 'missing.avsc' } }, 'missing.avsc: no such file'],
  [{ s: { kafka, partitionBy: ['week(t)'] } }, 'week'],
  [{ s: { kafka: { ...kafka, groupId: 'g' } }, t: { kafka: { ...kafka, groupId: 'g' } } }, 'share its messages with s'],
  [{ s: { pubsub: { projectId: 'p', privateKey: 'secret' } } }, /^(?!.*secret).*privateKey: expected a PEM key/],
])('refuses the configuration %j', async (streams, message) => {
  await expect(startGateway({ streams })).rejects.toThrow(message);
});

test("privateKey may be a service account's whole key, and a bare one needs its clientEmail", async () => {
  const pem = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  const accessBy = async (privateKey) =>
    accessOf(await resolveSettings(PUBSUB.settings, { projectId: 'p', privateKey }, {}));
  const account = JSON.stringify({ private_key: pem, client_email: 'lake@shop.example' });
  expect(await accessBy(account)).toMatchObject({ privateKey: { pem }, clientEmail: 'lake@shop.example' });
  await expect(accessBy(pem)).rejects.toThrow('go together');
});

test('the value that stopped a stream is shown only to those who may read its dataset', async () => {
  const gateway = await startGateway({
    schemas: 'examples/schemas',
    apiKey: ['owner', 'watcher read:feed'],
    streams: { feed: watching('feed', { dataset: 'private', mode: 'FAILFAST' }) },
  });
  const errorFor = async (key) =>
    (await (await gateway.fetch('/v1/streams/feed', { headers: { authorization: `Bearer ${key}` } })).json()).error;
  writeFileSync(join(root, 'feed/a.json'), '{"review_id":"r","rating":"hush"}\n');
  await until(() => errorFor('owner'));
  expect((await errorFor('owner')).detail).toContain('hush');
  expect(await errorFor('watcher')).toEqual({ code: 'type_mismatch', detail: expect.not.stringContaining('hush') });
  await gateway.stop();
});
