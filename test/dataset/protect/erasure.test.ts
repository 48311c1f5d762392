import { afterAll, beforeAll, expect, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { datasetsOf, encode, hmac, KEY, record } from './support.js';

let server;
let api: ReturnType<typeof datasetsOf>;
beforeAll(async () => {
  server = await startGateway({ hashKey: KEY });
  api = datasetsOf(server);
});
afterAll(() => server.stop());

const PERMISSIVE = { mode: 'PERMISSIVE' };
const user = (fields = {}, attributes = {}) =>
  record('User', { id: 'int', email: 'string', ...fields }, { note: { default: '' }, ...attributes });
const renamed = record('User', { id: 'int', mail: 'string' }, { mail: { aliases: ['email'] } });
const erase = (name: string, filter: string) => api.call('DELETE', name, '/records', { filter });
const replay = (name: string) => api.call('POST', name, '/dead-letters/replay');

async function declare(name: string, members = {}) {
  await api.register(name, user());
  await api.declare(name, { subject: name, deadLetterPayloads: true, ...members });
  await api.write(name, {}, { id: 9, email: 'ann' });
}

const HIDING = [
  ['where', { where: 'id > 5' }],
  ['drop', { drop: ['email'] }],
] as const;

test.each(HIDING)('a deletion finds the dead letters that %s would hide', async (member, change) => {
  const name = `found-${member}`;
  await declare(name);
  await api.write(
    name,
    PERMISSIVE,
    ['ann', 'bob'].map((email) => ({ id: 1, email, note: 'n' })),
  );
  await api.register(name, user({ note: 'string' }));
  await api.change(name, change);
  expect(await erase(name, "email = 'ann'")).toEqual({ status: 200, deleted: 1, deletedDeadLetters: 1 });
  await api.change(name, { [member]: null });
  await replay(name);
  expect(await api.read(name)).toEqual([{ id: 1, email: 'bob', note: 'n' }]);
});

test('a remembered deletion holds after its column is dropped', async () => {
  await declare('dropped');
  await api.write('dropped', PERMISSIVE, [
    { id: 1, mail: 'ann' },
    { id: 2, mail: 'bob' },
  ]);
  expect(await erase('dropped', "email = 'ann'")).toMatchObject({ unreadableDeadLetters: 2 });
  await api.register('dropped', renamed);
  await api.change('dropped', { drop: ['email'] });
  expect(await replay('dropped')).toMatchObject({ written: 1, erased: 1 });
  expect(await api.read('dropped')).toEqual([{ id: 2 }]);
});

test('the dead letters of an inferred dataset are tested although they have dropped keys', async () => {
  await api.write(
    'inferred',
    { inferSchema: true, drop: 'token', deadLetterPayloads: true },
    { email: 'cat', token: 't' },
  );
  await api.write('inferred', PERMISSIVE, [{ mail: 'ann' }, { email: 'bob', token: 't', note: 'n' }, { mail: 'dan' }]);
  expect(await erase('inferred', "email = 'ann'")).toMatchObject({ unreadableDeadLetters: 2 });
  await api.write('inferred', { inferSchema: true }, { email: 'eve', note: 'n' });
  expect(await replay('inferred')).toMatchObject({ written: 1, rejected: 2 });
});

test('a deletion finds a value that the schema of a replay would ignore', async () => {
  await declare('ignored');
  await api.write('ignored', { ...PERMISSIVE, unknownFields: 'ignore' }, { id: 2 ** 40, email: 'ann' });
  await api.register('ignored', record('User', { id: 'long' }));
  expect(await erase('ignored', "email = 'ann'")).toMatchObject({ deletedDeadLetters: 1 });
});

test('records with rescued fields can be deleted', async () => {
  const schema = 'syntax = "proto3"; message P { int32 id = 1; }';
  for (const message of [Buffer.of(8, 1), Buffer.of(8, 2, 16, 7)])
    await api.write('rescued', { schema, from: 'protobuf' }, message);
  expect(await erase('rescued', '_rescued_data IS NOT NULL')).toMatchObject({ deleted: 1 });
  expect(await api.read('rescued')).toEqual([{ id: 1, _rescued_data: null }]);
});

test('a remembered deletion holds for a hashed column, and hash cannot change under it', async () => {
  await declare('hashed', { hash: ['email'] });
  await api.write('hashed', PERMISSIVE, [
    { id: 1, mail: 'ann' },
    { id: 2, mail: 'bob' },
  ]);
  expect(await erase('hashed', "email = hash('ann')")).toMatchObject({ deleted: 1, unreadableDeadLetters: 2 });
  expect(await api.change('hashed', { hash: null })).toMatchObject({ status: 409 });
  await api.register('hashed', renamed);
  expect(await replay('hashed')).toMatchObject({ written: 1, erased: 1 });
  expect(await api.read('hashed')).toEqual([{ id: 2, mail: hmac('bob') }]);
});

test('a Protobuf dead letter that cannot be stored matches by a hashed field that was renamed', async () => {
  const proto = (name: string) => `syntax = "proto3"; message P { string city = 1; string ${name} = 2; }`;
  await api.register('numbered', proto('phone'));
  await api.declare('numbered', {
    subject: 'numbered',
    hash: ['phone'],
    partitionBy: ['city'],
    deadLetterPayloads: true,
  });
  await api.register('numbered', proto('mobile'));
  for (const [city, mobile] of [
    ['a', '1'],
    ['a'.repeat(300), '1'],
    ['a'.repeat(300), '2'],
  ]) {
    await api.write('numbered', { ...PERMISSIVE, from: 'protobuf' }, encode(proto('mobile'), 'P', { city, mobile }));
  }
  expect(await erase('numbered', "mobile = hash('1')")).toEqual({ status: 200, deleted: 1, deletedDeadLetters: 1 });
});

test('a JSON dead letter is not taken for a mismatch by a hashed column of bytes', async () => {
  await api.declare('binary', { schema: user({ email: 'bytes' }), hash: ['email'], deadLetterPayloads: true });
  await api.write('binary', PERMISSIVE, [
    { id: 1, email: btoa('ann') },
    { id: 'bad', email: btoa('ann') },
    { id: 'bad', email: btoa('bob') },
  ]);
  expect(await erase('binary', "email = hash('ann')")).toEqual({ status: 200, deleted: 1, deletedDeadLetters: 1 });
});
