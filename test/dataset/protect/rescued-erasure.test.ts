import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { datasetsOf, encode, KEY } from './support.js';

let server;
let api: ReturnType<typeof datasetsOf>;
beforeAll(async () => {
  server = await startGateway({ hashKey: KEY });
  api = datasetsOf(server);
});
afterAll(() => server.stop());

const erase = (name: string, filter: string, options = {}) =>
  api.call('DELETE', name, '/records', { filter, ...options });
const ids = async (name: string) => (await api.read(name)).map(({ id }) => Number(id)).sort((a, b) => a - b);
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });
const [TEXT, INTEGER] = [{ type: 'string' }, { type: 'integer' }];
const proto = (fields: string, home = '') =>
  `syntax = "proto3"; import "google/protobuf/timestamp.proto";
   message User { int32 id = 1; Home home = 2; ${fields} } message Home { string city = 1; ${home} }`;
const message = (schema: string, value: object) =>
  encode(
    `${schema.replace(/import ".*"|google\.protobuf\./g, '').replace('; ;', ';')} message Timestamp { int64 seconds = 1; int32 nanos = 2; }`,
    'User',
    value,
  );
const framed = (id: number, ...rest: Uint8Array[]) => Buffer.concat([Buffer.of(0, 0, 0, id >> 8, id), ...rest]);

async function register(subject: string, schema: string | object): Promise<number> {
  await server.fetch(`/config/${subject}`, { method: 'PUT', json: { compatibility: 'NONE' } });
  const json =
    typeof schema === 'string'
      ? { schema, schemaType: 'PROTOBUF' }
      : { schema: JSON.stringify(schema), schemaType: 'JSON' };
  return (await (await server.fetch(`/subjects/${subject}/versions`, { json })).json()).id;
}

async function declare(name: string, schema: string | object, members = {}): Promise<number> {
  const id = await register(name, schema);
  expect(await api.declare(name, { subject: name, ...members })).toMatchObject({ status: 201 });
  return id;
}

async function write(name: string, options: object, input: unknown) {
  expect(await api.write(name, options, input)).toMatchObject({ status: 200 });
}

const LATER = proto('optional string email = 3; optional sint32 age = 4; string note = 5;', 'optional string zip = 2;');
const FORMATS = {
  'JSON Schema': {
    first: object({ id: INTEGER, home: object({ city: TEXT }) }),
    later: object({ id: INTEGER, home: object({ city: TEXT, zip: TEXT }), email: TEXT, age: INTEGER }),
    send: (name: string, _id: number, value: object) => write(name, {}, value),
  },
  Protobuf: {
    first: proto(''),
    later: LATER,
    send: (name: string, id: number, value: object) => write(name, {}, framed(id, Buffer.of(0), message(LATER, value))),
  },
};
const EARLY = [
  { id: 1, email: 'ann', age: -3 },
  { id: 2, email: 'bob', age: 40, home: { city: 'Ulm', zip: '89073' } },
  { id: 3 },
  { id: 4, note: 'no email' },
  { id: 5, email: 'ann', home: { city: 'Ulm' } },
];
const MATCHES = {
  "email = 'ann'": [1, 5, 6],
  "email != 'ann'": [2],
  "NOT email IN ('ann', 'cat')": [2],
  'email IS NULL': [3, 4],
  'email IS NOT NULL': [1, 2, 5, 6],
  'age < 0': [1],
  "home.zip = '89073'": [2],
  "EMAIL = 'ann' AND home.city = 'Ulm'": [5],
  "id = 4 OR (email = 'ann' AND age IS NULL)": [4, 5, 6],
  'home IS NOT NULL AND home.zip IS NULL': [5],
};
let count = 0;

describe.each(Object.entries(FORMATS))(
  'values that %s stored before their column',
  (_format, { first, later, send }) => {
    async function fill(members = {}) {
      const name = `early-${count++}`;
      const id = await declare(name, first, members);
      for (const value of EARLY) await send(name, id, value);
      return { name, laterId: await register(name, later) };
    }

    describe.each(['pending', 'sealed'])('%s', (state) => {
      test.each(Object.entries(MATCHES))('%s', async (filter, matches) => {
        const { name, laterId } = await fill();
        await send(name, laterId, { id: 6, email: 'ann' });
        if (state === 'sealed') await api.call('POST', name, '/flush');
        expect((await api.describe(name)).pendingRecords).toBe(state === 'sealed' ? 0 : 6);
        const reply = { status: 200, deleted: matches.length };
        expect(await erase(name, filter, { dryRun: true })).toEqual(reply);
        expect(await erase(name, filter)).toEqual(reply);
        expect(await ids(name)).toEqual([1, 2, 3, 4, 5, 6].filter((id) => !matches.includes(id)));
      });
    });

    test('are found by a column that no write has brought', async () => {
      const { name } = await fill({ partitionBy: ['home.city'] });
      expect(await erase(name, "mail = 'ann'")).toMatchObject({ status: 400 });
      expect(await erase(name, "email = 'ann' AND city = 'Ulm'")).toEqual({ status: 200, deleted: 1 });
      expect(await erase(name, "email = 'ann'")).toEqual({ status: 200, deleted: 1 });
      expect(await ids(name)).toEqual([2, 3, 4]);
      expect((await api.read(name))[0]).not.toHaveProperty('email');
    });

    test('are found in dead letters, at once or when those are replayed', async () => {
      const { name } = await fill();
      const id = await register(name, first);
      const isJson = typeof first !== 'string';
      const body = (value: object) =>
        isJson ? [Buffer.from(JSON.stringify(value))] : [Buffer.of(0), message(LATER, value)];
      // They name a schema that is registered only after the deletion.
      const nextId = (await register(`${name}-last`, object({ [name]: TEXT }))) + 1;
      for (const [at, email] of ['ann', 'bob', 'cat'].entries())
        await write(name, { mode: 'PERMISSIVE' }, framed(nextId, ...body({ id: 7 + at, email })));
      expect(await erase(name, "email = 'ann'")).toEqual({ status: 200, deleted: 2, unreadableDeadLetters: 3 });
      const twin = isJson ? { ...first, description: name } : `${first} message Other${id}x${count} {}`;
      expect(await register(name, twin)).toBe(nextId);
      await register(name, isJson ? { ...later, description: name } : `${later} message Last {}`);
      expect(await erase(name, "email = 'cat'")).toEqual({ status: 200, deleted: 0, deletedDeadLetters: 1 });
      expect(await api.call('POST', name, '/dead-letters/replay')).toMatchObject({ written: 1, erased: 1 });
      expect(await ids(name)).toEqual([2, 3, 4, 8]);
    });
  },
);

describe('_extra', () => {
  test("a value that is not of its column's type stays, and is counted", async () => {
    await declare('unfit', object({ id: INTEGER }));
    await write('unfit', {}, [
      { id: 1, email: ['ann'] },
      { id: 2, email: 'ann' },
      { id: 3, email: null },
    ]);
    await register('unfit', object({ id: INTEGER, email: TEXT }));
    expect(await erase('unfit', "email = 'ann'")).toEqual({ status: 200, deleted: 1, unreadableRecords: 1 });
    expect(await erase('unfit', 'email IS NULL')).toEqual({ status: 200, deleted: 1 });
    expect(await erase('unfit', "id = 1 OR email = 'ann'")).toEqual({ status: 200, deleted: 1 });
  });

  test('a number that did not fit its column is not null', async () => {
    await declare('large', object({ id: INTEGER, n: INTEGER, price: { type: 'number' } }));
    await write('large', { from: 'json' }, '[{"id":1,"n":1e30},{"id":2,"price":0.12345678901234567890123},{"id":3}]');
    expect(await erase('large', 'n > 5')).toEqual({ status: 200, deleted: 0, unreadableRecords: 1 });
    expect(await erase('large', 'n IS NULL AND price IS NULL')).toEqual({ status: 200, deleted: 1 });
    expect(await erase('large', 'price < 1')).toEqual({ status: 200, deleted: 1 });
    expect(await ids('large')).toEqual([1]);
  });

  test('a null folder does not decide for a number that did not fit', async () => {
    await declare('folder', object({ id: INTEGER, n: INTEGER }), { partitionBy: ['n'] });
    await write('folder', { from: 'json' }, '[{"id":1,"n":1e30},{"id":2},{"id":3,"n":3}]');
    expect(await erase('folder', 'n IS NULL OR n = 3')).toEqual({ status: 200, deleted: 2, unreadableRecords: 1 });
    expect(await ids('folder')).toEqual([1]);
  });

  test('keys that are no legal names, whole objects and hashes are found', async () => {
    await declare('keys', object({ id: INTEGER }), { hash: ['_extra.phone'] });
    await write('keys', {}, [
      { id: 1, 'e-mail': 'ann' },
      { id: 2, e_mail: 'ann' },
      { id: 3, home: { 'zip code': '1' } },
      { id: 4, phone: '+49' },
    ]);
    await register('keys', object({ id: INTEGER, 'e-mail': TEXT, home: object({ 'zip code': TEXT }), phone: TEXT }));
    const filter = "e_mail = 'ann' OR home.zip_code = '1' OR phone = hash('+49')";
    expect(await erase('keys', filter)).toEqual({ status: 200, deleted: 3 });
    expect(await ids('keys')).toEqual([2]);
  });
});

describe('_rescued_data', () => {
  const ann = message(LATER, { id: 1, email: 'ann' });
  const name = Buffer.from('\x06\x0a\x04User');

  test.each([
    ['raw', () => ann],
    ['grpc', () => Buffer.concat([Buffer.of(0, 0, 0, 0, ann.length), ann])],
    ['apicurio', (id: number) => Buffer.concat([Buffer.alloc(4), framed(id, name, ann)])],
  ])('is read whatever its framing: %s', async (framing, payloadOf) => {
    await write(
      framing,
      { framing, from: 'protobuf' },
      payloadOf(await declare(framing, proto(''), { message: 'User' })),
    );
    await register(framing, LATER);
    expect(await erase(framing, "email = 'ann'")).toEqual({ status: 200, deleted: 1 });
  });

  test('is read by an earlier version once the field is gone, and a default does not hide it', async () => {
    const noted = proto('string note = 5;');
    const id = await declare('gone', proto(''));
    await write('gone', {}, framed(id, Buffer.of(0), message(noted, { id: 1, note: 'n' })));
    await write('gone', {}, framed(await register('gone', noted), Buffer.of(0), message(noted, { id: 2 })));
    await register('gone', proto('reserved 5;'));
    expect(await erase('gone', "note = ''")).toEqual({ status: 200, deleted: 1 });
    expect(await erase('gone', "note = 'n'")).toEqual({ status: 200, deleted: 1 });
  });

  test('is counted when no registered schema can read it', async () => {
    const schemaOf = (fields: string) => `syntax = "proto3"; message Inline { int32 id = 1; ${fields} }`;
    for (const fields of ['', 'string email = 3;'])
      await write('inline', { schema: schemaOf(fields), from: 'protobuf' }, ann);
    expect(await erase('inline', "email = 'ann'")).toEqual({ status: 200, deleted: 1, unreadableRecords: 1 });
    await register('elsewhere', schemaOf('string email = 3;'));
    expect(await erase('inline', "email = 'ann'")).toEqual({ status: 200, deleted: 1 });
  });

  test('expires by a time that it holds', async () => {
    const timed = proto('google.protobuf.Timestamp at = 6;');
    const id = await declare('timed', proto(''));
    const daysAgo = (days: number) => ({ seconds: Math.floor(Date.now() / 1000) - days * 86_400 });
    for (const value of [{ id: 1, at: daysAgo(40) }, { id: 2, at: daysAgo(20) }, { id: 3 }])
      await write('timed', {}, framed(id, Buffer.of(0), message(timed, value)));
    await write('timed', {}, framed(await register('timed', timed), Buffer.of(0), message(timed, { id: 4 })));
    for (const [retain, left] of [
      ['50d', [1, 2, 3, 4]],
      ['30d', [2, 3, 4]],
      ['30d', [2, 3, 4]],
      ['10d', [3, 4]],
    ]) {
      await api.change('timed', { retain, retainBy: 'at' });
      await api.call('POST', 'timed', '/expire');
      expect(await ids('timed')).toEqual(left);
    }
  });
});
