import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { encodeBlock, encodeHeader, newSync } from '../../../src/pipeline/container/write.js';
import { tempFolder } from '../../registry/support.js';
import { parseLines, range, until } from '../../stream/support.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { unpack } from '../../support/restore.js';

const SECRET = 'marked-secret';
const AT = { type: 'long', logicalType: 'timestamp-millis' };
const FIELDS = { id: 'int', email: 'string', at: ['null', AT] };
const record = (fields: object) =>
  JSON.stringify({
    type: 'record',
    name: 'User',
    fields: Object.entries(fields).map(([name, type]) => ({
      name,
      type,
      ...(Array.isArray(type) && { default: null }),
    })),
  });

let gateway: TestGateway;
beforeEach(async () => {
  gateway = await startGateway({ logLevel: 'debug' });
  await register(FIELDS);
});
afterEach(() => gateway.stop());

const register = (fields: object) => gateway.fetch('/subjects/user/versions', { json: { schema: record(fields) } });
const send = (method: string, path: string, init = {}) => gateway.fetch(`/v1/datasets/d${path}`, { method, ...init });
const call = async (method: string, path: string, init = {}) => (await send(method, path, init)).json();
const lines = async (path: string) => parseLines(await (await send('GET', path)).text()).sort((a, b) => a.id - b.id);
const write = (json: unknown, query = '') =>
  call('POST', `/records?subject=user&compression=uncompressed&${query}`, { json });
const erase = (filter: string) => call('DELETE', `/records?${new URLSearchParams({ filter })}`);
const replay = () => call('POST', '/dead-letters/replay');

/** The files and folders under the data folder, and the log, that have the secret in their name or their bytes. */
function traces() {
  const entries = readdirSync(gateway.dataDir, { recursive: true, withFileTypes: true });
  const found = entries.filter(
    (entry) =>
      entry.name.includes(SECRET) ||
      (entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(SECRET)),
  );
  return [...found.map(({ name }) => name), ...(JSON.stringify(gateway.logs).includes(SECRET) ? ['the log'] : [])];
}

describe('what is removed is in no file', () => {
  beforeEach(async () => {
    const old = '2020-01-01T00:00:00Z';
    await write(
      [
        { id: 1, email: SECRET, at: old },
        { id: 2, email: 'other' },
      ],
      'partitionBy=email',
    );
    await send('POST', '/flush');
    for (const id of range(60)) await write({ id, email: id % 3 ? `other${id}` : SECRET, at: id % 3 ? null : old });
    expect(traces()).toEqual(expect.arrayContaining([`email=${SECRET}`, 'catalog.sqlite-wal']));
  });

  test.each([`email = '${SECRET}'`, `email BETWEEN '${SECRET}' AND '${SECRET}'`])(
    'after a deletion by %s',
    async (filter) => {
      await write([{ id: 'x', email: SECRET }, { id: 'x' }], 'mode=PERMISSIVE');
      expect(await erase(filter)).toEqual({ deleted: 21, deletedDeadLetters: 1, unreadableDeadLetters: 1 });
      expect(traces()).toEqual([]);
      expect(await lines('/records')).toHaveLength(41);
    },
  );

  test('after the deletion of the dataset', async () => {
    await send('DELETE', '');
    expect(traces()).toEqual([]);
  });

  test.each([
    ['an overwrite', () => write([{ id: 9, email: 'other' }], 'saveMode=overwrite')],
    ['expiry', () => send('PATCH', '', { json: { retain: '30d', retainBy: 'at' } })],
  ])('once upkeep has followed %s', async (_, change) => {
    await change();
    await until(() => traces().length === 0);
  });
});

test.each([
  ['DELETE', '/records', /required/],
  ['DELETE', '/records?filter=%20', /blank/],
  ['DELETE', '/records?filter=id=', /filter/],
  ['DELETE', '/records?filter=ids=1', /ids/],
  ['DELETE', '/records?filter=id=1&dryrunn=true', /dryRun/],
  ['DELETE', '/dead-letters?filter=', /blank/],
  ['POST', '/dead-letters/replay?filter=', /blank/],
  ['POST', '/expire', /no retention/],
  ['PATCH', '', /retain/],
  ['PATCH', '?retain=30d', /both/],
  ['PATCH', '?retain=30&retainBy=at', /duration/],
  ['PATCH', '?retain=0d&retainBy=at', /duration/],
  ['PATCH', '?retain=30d&retainBy=email', /date or a timestamp/],
  ['PATCH', '?retain=30d&retainBy=att', /no column/],
  ['PATCH', '?partitionBy=id', /cannot be changed/],
])('%s %s is refused with nothing changed', async (method, path, detail) => {
  await write([{ id: 1, email: 'a' }, {}], 'mode=PERMISSIVE');
  const before = await call('GET', '');
  const problem = await call(method, path);
  expect(problem.detail).toMatch(detail);
  expect([400, 422]).toContain(problem.status);
  expect(await call('GET', '')).toEqual(before);
});

test('retention is checked when a dataset is declared, and only PATCH changes it', async () => {
  expect(await write({ id: 1, email: 'a' }, 'retain=1d&retainBy=id')).toMatchObject({ status: 400 });
  expect(await call('PUT', '', { json: { subject: 'user', retain: '1d', retainBy: 'id' } })).toMatchObject({
    status: 400,
  });
  expect(await call('GET', '')).toMatchObject({ status: 404 });
  await write({ id: 1, email: 'a' }, 'retain=1d&retainBy=at');
  expect(await write({ id: 1, email: 'a' }, 'retain=2d')).toMatchObject({ status: 409 });
  expect(await call('PATCH', '', { json: { retain: '2d' } })).toMatchObject({ retain: '2d', retainBy: 'at' });
  expect(Object.keys(await call('PATCH', '', { json: { retain: null } })).join()).not.toContain('retain');
});

test('If-Match holds an overwrite back once the records have changed, but not after a seal', async () => {
  const overwrite = async (etag: string) => {
    const init = { json: { id: 9, email: 'z' }, headers: { 'if-match': etag } };
    return (await send('POST', '/records?subject=user&saveMode=overwrite', init)).status;
  };
  const etag = async () => (await send('GET', '/records')).headers.get('etag') as string;
  expect(await overwrite('*')).toBe(412);
  await write([{ id: 1, email: 'a' }]);
  for (const change of [() => write({ id: 2, email: 'b' }), () => erase('id = 2')]) {
    const stale = await etag();
    await change();
    expect(await overwrite(stale)).toBe(412);
  }
  await write({ id: 3, email: 'c' });
  const current = await etag();
  await send('POST', '/flush');
  await send('POST', '/compact');
  expect((await send('GET', '')).headers.get('etag')).toBe(current);
  expect((await Promise.all([overwrite(current), overwrite(current)])).sort()).toEqual([200, 412]);
});

describe('a replay', () => {
  const post = (body, query: string) => call('POST', `/records?mode=PERMISSIVE&${query}`, { body });

  test('reads a row of CSV with the header, options and conventions of its file', async () => {
    await register({ ...FIELDS, amount: ['null', 'double'], n: ['null', 'int'] });
    const csv =
      'Report\nn;email;id;amount\n1;a;1;1.234,5\n5000000000;"b\n;b";2;1,234\n5000000000;c;x;NA\n5000000000;d;4;NA\n';
    expect(await post(csv, 'subject=user&from=csv&skipRows=1&nullValue=NA')).toEqual({ written: 1, rejected: 3 });
    await register({ ...FIELDS, amount: ['null', 'double'], n: ['null', 'long'] });
    expect(await replay()).toEqual({ written: 2, rejected: 1 });
    expect((await lines('/records')).slice(1)).toEqual([
      { id: 2, email: 'b\n;b', at: null, amount: 1.234, n: 5e9 },
      { id: 4, email: 'd', at: null, amount: null, n: 5e9 },
    ]);
    expect([await replay(), (await lines('/dead-letters')).length]).toEqual([{ written: 0, rejected: 1 }, 1]);
  });

  test('reads a framed message by a schema that was registered later, and never the text of a bad line', async () => {
    const messages = [1, 2].map((id) =>
      Buffer.of(0, 0, 0, 0, id, 2 * id, 2, 97, 0, ...(id === 2 ? [0] : [])).toString('base64'),
    );
    expect(await post(`${messages.join('\n')}\n!!\n`, 'subject=user&batch=base64')).toEqual({
      written: 1,
      rejected: 2,
    });
    await register({ ...FIELDS, n: ['null', 'int'] });
    expect(await replay()).toEqual({ written: 1, rejected: 1 });
    expect((await lines('/records')).map(({ id }) => id)).toEqual([1, 2]);
  });

  test("finds a container's record by that file's schema", async () => {
    const sync = newSync();
    const header = encodeHeader({ schema: record({ email: 'string', id: 'int' }), compression: 'uncompressed', sync });
    // The second has no year to name its folder.
    const block = Buffer.concat([Buffer.of(20), Buffer.from('2026-03-01'), Buffer.of(2, 2, 120, 4)]);
    const query = 'partitionBy=year(email)';
    expect(await post(Buffer.concat([header, encodeBlock(2, block, sync)]), query)).toEqual({
      written: 1,
      rejected: 1,
    });
    expect(await replay()).toEqual({ written: 0, rejected: 1 });
    expect(await erase('id = 2')).toEqual({ deleted: 0, deletedDeadLetters: 1 });
  });

  test.each([[`email IN ('x', '${SECRET}')`], ['id = 7'], ["at = '2026-03-01T00:00:00Z' AND id >= 7"]])(
    'does not write what a deletion by %s would have removed',
    async (filter) => {
      const message = (id: number, email: string) => {
        const at = [2, 0x80, 0xf0, 0x8e, 0xeb, 0x94, 0x67].slice(0, id === 7 ? 7 : 0);
        return Buffer.from([
          0,
          0,
          0,
          0,
          2,
          2 * id,
          2 * email.length,
          ...Buffer.from(email),
          ...(at.length ? at : [0]),
          0,
        ]).toString('hex');
      };
      await write({ id: 1, email: 'a' });
      await post(`${message(7, SECRET)}\n${message(8, 'b')}`, 'batch=hex');
      expect(await erase(filter)).toEqual({ deleted: 0, unreadableDeadLetters: 2 });
      await until(async () =>
        (await lines('/dead-letters')).every(({ rejectedAt }) => Date.parse(rejectedAt) < Date.now()),
      );
      await post(message(9, SECRET), 'batch=hex');
      await register({ ...FIELDS, id: 'long', n: ['null', 'int'] });
      expect(await replay()).toEqual({ written: 2, rejected: 0, erased: 1 });
      expect((await lines('/records')).map(({ id }) => id)).toEqual([1, 8, 9]);
    },
  );
});

test('a backup is of one instant, whatever happens while it is sent', async () => {
  await write(
    range(200_000).map((id) => ({ id, email: `user${id}`.repeat(9) })),
    'saveMode=overwrite',
  );
  await write({ id: -1, email: 'pending' });
  // The reply is kept, since fetch cancels the body of one that the collector frees.
  const reply = await gateway.fetch('/v1/backup');
  await write({ id: -2, email: 'later' });
  await send('DELETE', '');
  const dataDir = await unpack(reply.body);
  const restored = await startGateway({ dataDir });
  onTestFinished(() => restored.stop().then(() => rmSync(dataDir, { recursive: true })));
  expect(await (await restored.fetch('/v1/datasets/d/verify', { method: 'POST' })).json()).toMatchObject({
    records: 200_001,
    damaged: [],
  });
  expect(await (await restored.fetch('/subjects')).json()).toEqual(['user']);
});

test('a backup that is given up holds nothing back, and one that lacks a file is cut off', async () => {
  await write(
    range(200_000).map((id) => ({ id, email: `user${id}`.repeat(9) })),
    'saveMode=overwrite',
  );
  await (await gateway.fetch('/v1/backup')).body?.cancel();
  await write({ id: 1, email: 'a' }, 'saveMode=overwrite');
  await until(() => !readdirSync(join(gateway.dataDir, 'datasets/_serdegate')).includes('retired'));
  rmSync(join(gateway.dataDir, 'datasets/d'), { recursive: true });
  await expect(gateway.fetch('/v1/backup').then((response) => response.arrayBuffer())).rejects.toThrow();
});

test('gRPC has the same calls', async () => {
  const { call: rpc, stub, close } = grpcClient(gateway.grpcAddress, 'DatasetService');
  onTestFinished(close);
  const dataset = 'd';
  const rows = [
    { id: 1, email: 'a' },
    { id: 2, email: 'b', at: '2020-01-01T00:00:00Z' },
    { id: 3, email: 'c', n: 1 },
    {},
  ];
  await write(rows, 'mode=PERMISSIVE');
  const [{ etag }] = await stub.Read({ dataset }).toArray();
  expect(await rpc('DeleteRecords', { dataset, filter: 'id = 1' })).toMatchObject({ deleted: '1' });
  await expect(rpc('DeleteRecords', { dataset })).rejects.toThrow(/required/);
  await expect(rpc('DeleteDeadLetters', { dataset, filter: '' })).rejects.toThrow(/blank/);
  await expect(
    rpc('Write', { dataset, payloads: [Buffer.from('{"id":1,"email":""}')], ifMatch: etag }),
  ).rejects.toThrow(/ABORTED/);
  await register({ ...FIELDS, n: ['null', 'int'] });
  expect(await rpc('ReplayDeadLetters', { dataset })).toMatchObject({ written: '1', rejected: '1' });
  expect(await rpc('DeleteDeadLetters', { dataset })).toEqual({ deleted: '1' });
  await rpc('Change', { dataset, retain: '30d', retainBy: 'at' });
  await rpc('Expire', { dataset });
  expect((await lines('/records')).map(({ id }) => id)).toEqual([3]);
  const folder = await unpack(
    Readable.from(stub.Backup({})).map(({ data }) => data),
    tempFolder({}),
  );
  expect(readdirSync(folder)).toEqual(['catalog.sqlite', 'datasets']);
});
