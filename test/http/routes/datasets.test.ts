import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { filesBelow, readFolder } from '../../support/avro-files.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';

let server: TestGateway;
beforeAll(async () => {
  server = await startGateway({ schemas: 'examples/schemas', maxCatalogWriteBytes: '4KiB', maxPartitions: 50 });
});
afterAll(() => server.stop());

const review = (review_id: string, rating = 5) => ({ review_id, rating });
const record = (name: string, fields: object[]) => JSON.stringify({ type: 'record', name, fields });
const folder = (name: string, gateway = server) => join(gateway.dataDir, 'datasets', name);

async function call(path: string, init = {}, gateway = server) {
  const response = await gateway.fetch(`/v1/datasets/${path}`, init);
  return { status: response.status, ...(response.status !== 204 && (await response.json())) };
}
const declare = (name: string, json: object) => call(name, { method: 'PUT', json });
const write = (name: string, json: unknown, query = '', headers = {}) =>
  call(`${name}/records?${query}`, { json, headers });

async function files(name: string) {
  await call(`${name}/flush`, { method: 'POST' });
  return readFolder(folder(name));
}
const stored = async (name: string) => (await files(name)).flatMap(({ records }) => records);
const ids = async (name: string) => (await stored(name)).map(({ review_id }) => review_id).sort();

async function register(subject: string, schema: string) {
  await server.fetch(`/config/${subject}`, { method: 'PUT', json: { compatibility: 'NONE' } });
  await server.fetch(`/subjects/${subject}/versions`, { json: { schema } });
}

async function deadLetters(name: string) {
  const text = await (await server.fetch(`/v1/datasets/${name}/dead-letters`)).text();
  return text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

describe('declaring', () => {
  test('a dataset is declared, described, listed and deleted', async () => {
    const declaration = { subject: 'booking', partitionBy: ['year(check_in)', 'MONTH( check_in ) as m'] };
    expect(await declare('stays', declaration)).toMatchObject({ status: 201, compression: 'snappy', records: 0 });
    expect(await declare('stays', declaration)).toMatchObject({ status: 200 });
    expect(await declare('stays', { subject: 'booking' })).toMatchObject({ status: 409, code: 'dataset_conflict' });
    expect(await declare('Stays', declaration)).toMatchObject({ status: 409, detail: /letter case/ });

    const booking = { booking_id: 1, check_in: '2026-03-01', amount: '1.50' };
    await write('stays', booking);
    await files('stays');
    await write('stays', booking);
    expect(await call('stays')).toMatchObject({
      partitionBy: ['year(check_in)', 'month(check_in) AS m'],
      schema: { name: 'Booking' },
      sparkDdl: expect.stringMatching(/^booking_id BIGINT, check_in DATE, .*, year INT, m INT$/),
      records: 2,
      partitions: [{ path: 'year=2026/m=3', files: 1, records: 2, pendingRecords: 1 }],
      files: [{ path: expect.stringMatching(/^year=2026\/m=3\/part-.*\.snappy\.avro$/), records: 1 }],
    });
    expect(await (await server.fetch('/v1/datasets')).json()).toMatchObject([{ name: 'stays', subject: 'booking' }]);

    expect(await call('stays', { method: 'DELETE' })).toEqual({ status: 204 });
    expect(existsSync(folder('stays'))).toBe(false);
    expect(await call('stays')).toMatchObject({ status: 404, code: 'dataset_not_found' });
    expect(await write('stays', booking)).toMatchObject({ status: 404 });
    expect(await declare('stays', { subject: 'review' })).toMatchObject({ status: 201, records: 0 });
  });

  test('a schema may be JSON, and keeps a long default', async () => {
    const body =
      '{"schema":{"type":"record","name":"R","fields":[{"name":"n","type":"long","default":9007199254740993}]}}';
    const response = await server.fetch('/v1/datasets/exact', { method: 'PUT', body });
    expect(await response.text()).toContain('9007199254740993');
    expect(await write('exact', {})).toMatchObject({ written: 1 });
  });

  test.each([
    ['..%2Fx', { subject: 'review' }, 400, "dataset's name"],
    ['_hidden', { subject: 'review' }, 400, "dataset's name"],
    ['x', {}, 400, 'subject or a schema'],
    ['x', { subject: 'nothing' }, 404, 'nothing'],
    ['x', { subject: 'review', partitonBy: [] }, 400, 'did you mean `partitionBy`'],
    ['x', { subject: 'review', partitionBy: ['ratng'] }, 422, 'did you mean `rating`'],
    ['x', { subject: 'review', partitionBy: ['year(rating)'] }, 422, 'expected a date'],
    ['x', { subject: 'review', partitionBy: ['week(review_id)'] }, 400, 'knows year, month'],
    ['x', { subject: 'review', partitionBy: ['date(review_id) AS rating'] }, 422, 'another name'],
    ['x', { subject: 'review', partitionBy: ['rating', 'RATING'] }, 400, 'two columns'],
    ['x', { subject: 'review', partitionBy: 'rating,review_id,comment', keepPartitionColumns: false }, 422, 'every'],
    ['x', { subject: 'user.proto', partitionBy: ['interests'] }, 422, 'cannot name a folder'],
    ['x', { subject: 'review', recordName: 'a b' }, 400, 'recordName'],
    ['x', { subject: 'review', timeZone: 'Mars' }, 400, 'timeZone'],
    ['x', { schema: '"int"' }, 422, 'holds records'],
  ])('%s with %j is refused', async (name, declaration, status, detail) => {
    expect(await declare(name, declaration)).toMatchObject({ status, detail: expect.stringContaining(detail) });
    expect((await call('x')).status).toBe(404);
  });

  test('a first write declares its layout, which later ones cannot contradict', async () => {
    const layout = 'compression=deflate&recordName=Row&recordNamespace=a.b&keepPartitionColumns=false';
    await write('laid', review('r'), `subject=review&partitionBy=rating&partitionBy=comment&${layout}`);
    expect(await files('laid')).toMatchObject([
      {
        partition: 'rating=5/comment=__HIVE_DEFAULT_PARTITION__',
        codec: 'deflate',
        schema: { name: 'Row', namespace: 'a.b', fields: [{ name: 'review_id' }] },
        records: [{ review_id: 'r' }],
      },
    ]);
    for (const query of ['partitionBy=rating', 'compression=snappy', 'subject=booking']) {
      expect(await write('laid', review('r'), query)).toMatchObject({ status: 409 });
    }
  });
});

describe('writing', () => {
  const many = (count: number, prefix = 'r') => Array.from({ length: count }, (_, n) => review(prefix + n, n % 3));

  test.each([2, 2000])('a bad record after %i good ones stores nothing, not even the declaration', async (count) => {
    const reply = await write('whole', [...many(count), { review_id: 'bad' }], 'subject=review');
    expect(reply).toMatchObject({ status: 422, record: count, path: 'rating' });
    expect([(await call('whole')).status, existsSync(folder('whole'))]).toEqual([404, false]);
  });

  test('a big write is in files when it is acknowledged', async () => {
    expect(await write('big', many(2000), 'subject=review&partitionBy=rating')).toMatchObject({ written: 2000 });
    expect((await readFolder(folder('big'))).map(({ records }) => records.length)).toEqual([667, 667, 666]);
  });

  test.each([1, 2000])('PERMISSIVE keeps a bad record beside %i good ones as a dead letter', async (count) => {
    const name = `lenient${count}`;
    const reply = await write(name, [...many(count), { rating: 'x' }], 'subject=review&mode=permissive');
    expect(reply).toMatchObject({ written: count, rejected: 1 });
    const letter = { origin: { source: 'request' }, code: 'type_mismatch', path: 'rating', record: count };
    expect(await deadLetters(name)).toMatchObject([{ ...letter, payload: btoa('{"rating":"x"}') }]);
    expect(await call(`${name}/dead-letters?columns=path&filter=code='type_mismatch'`)).toEqual({
      status: 200,
      path: 'rating',
    });
    expect(await stored(name)).toHaveLength(count);
    await write(name, [], 'saveMode=overwrite');
    expect(await call(name)).toMatchObject({ records: 0, deadLetters: 1 });
    await call(`${name}/dead-letters`, { method: 'DELETE' });
    expect(await deadLetters(name)).toEqual([]);
  });

  test('the save modes', async () => {
    await declare('modes', { subject: 'review', partitionBy: ['rating'] });
    expect(await write('modes', [review('a', 1), review('b', 2)], 'saveMode=errorIfExists')).toMatchObject({
      written: 2,
    });
    expect(await write('modes', review('c'), 'saveMode=ERRORIFEXISTS')).toMatchObject({ status: 409 });
    expect(await write('modes', review('c'), 'saveMode=ignore')).toMatchObject({ status: 200, written: 0 });
    expect(await write('modes', [review('c'), {}], 'saveMode=overwrite')).toMatchObject({ status: 422 });
    await write('modes', review('d', 2), 'saveMode=overwrite&partitionOverwriteMode=dynamic');
    expect(await ids('modes')).toEqual(['a', 'd']);
    await write('modes', review('e', 3), 'saveMode=overwrite');
    expect(await ids('modes')).toEqual(['e']);
    expect(existsSync(join(folder('modes'), 'rating=1'))).toBe(false);
  });

  test('a repeated idempotency key gets the first reply, however the body is cut up', async () => {
    await declare('keyed', { subject: 'review' });
    const headers = { 'idempotency-key': 'k' };
    const text = JSON.stringify(many(3));
    expect(await write('keyed', many(3), '', headers)).toMatchObject({ written: 3 });
    const body = Readable.toWeb(Readable.from([Buffer.from(text.slice(0, 9)), Buffer.from(text.slice(9))]));
    expect(await call('keyed/records', { body, headers })).toEqual({ status: 200, written: 3, rejected: 0 });
    expect(await write('keyed', many(4), '', headers)).toMatchObject({ status: 409, code: 'idempotency_conflict' });
    expect(await write('keyed', many(3), 'saveMode=overwrite', headers)).toMatchObject({ status: 409 });
    expect(await stored('keyed')).toHaveLength(3);
  });

  test('dataset= stores what a conversion converts', async () => {
    const convert = (query: string, json: unknown) => server.fetch(`/v1/to_avro?dataset=side&${query}`, { json });
    const message = await (await convert('subject=review&partitionBy=rating', review('a'))).arrayBuffer();
    await server.fetch('/v1/from_avro?dataset=side', { body: message });
    await call('side/records?from=avro', { body: message });
    expect((await convert('subject=review', [review('b'), {}])).status).toBe(422);
    expect((await convert(`schema=${record('Other', [{ name: 'rating', type: 'int' }])}`, { rating: 1 })).status).toBe(
      409,
    );
    expect(await files('side')).toMatchObject([{ partition: 'rating=5', records: Array(3).fill(review('a')) }]);
  });

  test("dataset= reads a time with no offset in the dataset's zone, as a write does", async () => {
    const schema = record('Timed', [{ name: 'at', type: { type: 'long', logicalType: 'timestamp-millis' } }]);
    await declare('kolkata', { schema, timeZone: 'Asia/Kolkata' });
    const json = { at: '2026-03-02T22:20:00' };
    await write('kolkata', json);
    for (let attempt = 0; attempt < 2; attempt++) {
      const headers = { 'idempotency-key': 'k' };
      const reply = await server.fetch(`/v1/convert?to=json&dataset=kolkata&schema=${schema}`, { json, headers });
      expect(await reply.json()).toEqual({ at: '2026-03-02T16:50:00.000Z' });
    }
    const rows = await (await server.fetch('/v1/datasets/kolkata/records')).text();
    expect(rows).toBe('{"at":"2026-03-02T16:50:00.000Z"}\n'.repeat(2));
  });

  test('dataset= stores a repeated key once', async () => {
    const headers = { 'idempotency-key': 'k' };
    const convert = (id) => server.fetch('/v1/to_avro?dataset=once&subject=review', { json: review(id), headers });
    const first = await (await convert('a')).text();
    expect(await (await convert('a')).text()).toBe(first);
    expect((await convert('b')).status).toBe(409);
    expect(await files('once')).toMatchObject([{ records: [review('a')] }]);
  });

  test('Protobuf is stored as Avro, with the payload of a message that holds more', async () => {
    const messages = ['0801 4002', '0802 f80701'].map((hex) => hex.replace(' ', ''));
    await call('users/records?subject=user.proto&from=protobuf&batch=hex&partitionBy=status', {
      body: messages.join('\n'),
    });
    expect(await files('users')).toMatchObject([
      { partition: 'status=STATUS_UNSPECIFIED', records: [{ _rescued_data: { data: [8, 2, 0xf8, 7, 1] } }] },
      { partition: 'status=SUSPENDED', records: [{ status: 'SUSPENDED', _rescued_data: null }] },
    ]);
  });

  test("a write's time zone moves its dates, but not an instant that names a folder", async () => {
    const partitionBy = ['date(created_at)', 'created_at'];
    await declare('zoned', { subject: 'booking', partitionBy, keepPartitionColumns: false });
    const booking = { booking_id: 1, check_in: '2026-03-01', amount: '1.50', created_at: '2026-03-01T01:00:00' };
    await write('zoned', booking, 'timeZone=Asia/Tokyo');
    expect(await call('zoned/records')).toMatchObject({
      created_at: '2026-02-28T16:00:00.000000Z',
      date: '2026-03-01',
    });
  });

  test('a value that cannot name a folder is a bad record, and too many partitions are too many', async () => {
    await declare('named', { subject: 'review', partitionBy: ['review_id'] });
    for (const value of ['x'.repeat(250), '/'.repeat(90), 'é'.repeat(10_000)]) {
      const reply = await write('named', [review('a'), review(value)]);
      expect(reply).toMatchObject({ status: 422, record: 1, path: 'review_id' });
    }
    expect(await write('named', many(51))).toMatchObject({
      status: 413,
      detail: expect.stringMatching('maxPartitions'),
    });
    await write('named', [review('../../out'), review('..')]);
    expect((await files('named')).map(({ partition }) => partition).sort()).toEqual([
      'review_id=..',
      'review_id=..%2F..%2Fout',
    ]);
  });
});

describe('evolving', () => {
  const v1 = [{ name: 'k', type: 'int' }];

  test('alternating versions and partitions give one file for each pair', async () => {
    await register('grows', record('R', v1));
    await register('grows', record('R', [...v1, { name: 'added', type: 'string' }]));
    await declare('grows', { subject: 'grows', partitionBy: ['k'] });
    const messages = [];
    for (const [version, json] of [1, 2].flatMap((v) => [0, 1].map((k) => [v, v === 1 ? { k } : { k, added: 'x' }]))) {
      const query = `subject=grows&version=${version}&batch=hex`;
      messages.push(await (await server.fetch(`/v1/to_avro?${query}`, { json })).text());
    }
    const body = messages.join('').repeat(25);
    for (let request = 0; request < 10; request++) await call('grows/records?batch=hex', { body });
    const shapes = (await files('grows')).map((file) => [
      file.partition,
      file.schema.fields.length,
      file.records.length,
    ]);
    expect(shapes.sort()).toEqual([
      ['k=0', 1, 250],
      ['k=0', 2, 250],
      ['k=1', 1, 250],
      ['k=1', 2, 250],
    ]);
    expect(await call('grows')).toMatchObject({ sparkDdl: 'k INT, added STRING' });
  });

  test('under PERMISSIVE, only the messages of such a version become dead letters', async () => {
    await register('mixed', record('R', v1));
    await register('mixed', record('R', [{ name: 'k', type: 'boolean' }]));
    const encode = async (version: number, k: unknown) =>
      (await server.fetch(`/v1/to_avro?subject=mixed&version=${version}&batch=hex`, { json: { k } })).text();
    const body = (await encode(1, 1)) + (await encode(2, true)) + (await encode(1, 2));
    expect(await call('mixed/records?batch=hex&mode=PERMISSIVE', { body })).toMatchObject({ written: 2, rejected: 1 });
    expect(await deadLetters('mixed')).toMatchObject([{ code: 'dataset_conflict', record: 1 }]);
  });

  test('a version that cannot merge is refused, unless it replaces everything', async () => {
    await register('breaks', record('R', v1));
    await write('breaks', { k: 1 }, 'subject=breaks');
    await register('breaks', record('R', [{ name: 'k', type: 'string' }]));
    expect(await write('breaks', { k: 'x' })).toMatchObject({ status: 409, path: 'k' });
    expect(await write('breaks', { k: 2 }, 'version=1')).toMatchObject({ written: 1 });
    await write('breaks', { k: 'x' }, 'saveMode=overwrite');
    expect([await stored('breaks'), (await call('breaks')).sparkDdl]).toEqual([[{ k: 'x' }], 'k STRING']);
    expect(await write('breaks', { k: 2 }, 'version=1')).toMatchObject({ status: 409 });
  });
});

describe('with a gateway of its own', () => {
  test('the last records reach a file after silence, and at shutdown', async () => {
    const dataDir = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
    const json = [review('a'), review('b'), review('c')];
    const count = async () => (await readFolder(join(dataDir, 'datasets/d'))).flatMap(({ records }) => records).length;
    const quick = await startGateway({ dataDir, schemas: 'examples/schemas', sealAfter: '50ms' });
    await call('d/records?subject=review', { json }, quick);
    await vi.waitFor(async () => expect(await count()).toBe(3), 20_000);
    await quick.stop();
    const slow = await startGateway({ dataDir, schemas: 'examples/schemas' });
    await call('d/records', { json }, slow);
    await slow.stop();
    expect(await count()).toBe(6);
    rmSync(dataDir, { recursive: true });
  });

  test('a failing store is a 503 with nothing half-written, and service returns by itself', async () => {
    const own = await startGateway({ schemas: 'examples/schemas', maxCatalogWriteBytes: 1 });
    const system = folder('_serdegate', own);
    const post = () => call('d/records?subject=review', { json: review('a') }, own);
    await post();
    renameSync(system, `${system}.away`);
    writeFileSync(system, '');
    expect(await post()).toMatchObject({ status: 503, code: 'storage_unavailable' });
    expect((await own.fetch('/readyz')).status).toBe(503);
    expect(filesBelow(folder('d', own))).toHaveLength(1);
    rmSync(system);
    renameSync(`${system}.away`, system);
    expect(await post()).toMatchObject({ status: 200 });
    expect(await call('d', {}, own)).toMatchObject({ records: 2 });
    await own.stop();
  });
});
