import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tempFolder } from '../../registry/support.js';
import { parseLines } from '../../stream/support.js';
import { runCli, startGateway } from '../../support/gateway.js';
import { datasetsOf, encode, hmac, KEY, record } from './support.js';

let gateway;
let api: ReturnType<typeof datasetsOf>;
beforeAll(async () => {
  gateway = await startGateway({ hashKey: KEY });
  api = datasetsOf(gateway);
  await gateway.fetch('/config', { method: 'PUT', json: { compatibility: 'NONE' } });
});
afterAll(() => gateway.stop());

const USER = record('User', { id: 'long', phone: 'string', token: 'string' });
const proto = (fields: string, more = '') => `syntax = "proto3"; ${more} message P { ${fields} }`;

describe('paths', () => {
  test('reach into records, arrays, maps, unions and recursive types, and a shared type only where they lead', async () => {
    const contact = record('Contact', { phone: ['null', 'string', 'bytes'], access_token: 'long', tokens: 'int' });
    const node = record('Node', { api_token: 'string', next: ['null', 'Node'] });
    const schema = record('R', {
      home: contact,
      work: 'Contact',
      list: { type: 'array', items: ['string', 'Contact'] },
      byName: { type: 'map', values: 'Contact' },
      labels: { type: 'map', values: 'string' },
      emails: { type: 'array', items: 'string' },
      node,
    });
    const hash = ['home.phone', 'list.phone', 'byName.*.phone', 'labels.phone', 'emails'];
    expect(await api.declare('deep', { schema, drop: ['**.*_token'], hash })).toMatchObject({ status: 201, hash });
    const given = (phone) => ({ phone, access_token: 7, tokens: 1 });
    const stored = (phone) => ({ phone, tokens: 1 });
    await api.write(
      'deep',
      {},
      {
        home: given({ bytes: '/wA=' }),
        work: given('w'),
        list: ['x', given('l'), given(null)],
        byName: { a: given('m') },
        labels: { refreshToken: 't', phone: 'p', other: 'o' },
        emails: ['', 'é'],
        node: { api_token: 'a', next: { api_token: 'b', next: null } },
      },
    );
    expect(await api.read('deep')).toMatchObject([{ work: { phone: { string: 'w' } } }]);
    expect(await api.read('deep', { columns: 'home,list,byName,labels,emails,node' })).toEqual([
      {
        home: stored(hmac(Buffer.of(0xff, 0))),
        list: ['x', stored(hmac('l')), stored(null)],
        byName: { a: stored(hmac('m')) },
        labels: { phone: hmac('p'), other: 'o' },
        emails: [hmac(''), hmac('é')],
        node: { next: { next: null } },
      },
    ]);
  });

  test('reach into JSON that a field holds as text, and keep the spelling of the rest', async () => {
    const schema = record('R', { extra: 'string' });
    await api.declare('text', { schema, drop: ['extra.**.token'], hash: ['extra.**.phone'] });
    const extra = String.raw`{"n": 9007199254740993, "a": [{"tok\u0065n": {"x": "\""}, "phone": "1"}], "s": "{\"token\":1}"}`;
    await api.write('text', {}, [{ extra }, { extra: '{ "n": 1.0 }' }, { extra: '{token' }]);
    expect((await api.read('text')).map((row) => row.extra)).toEqual([
      `{"n":9007199254740993,"a":[{"phone":"${hmac('1')}"}],"s":"{}"}`,
      '{ "n": 1.0 }',
      '{token',
    ]);
  });

  test('reach into Struct, Any, wrappers and messages that are too deep for columns', async () => {
    const schema = proto(
      `string token = 1; P child = 2; google.protobuf.Struct meta = 3; google.protobuf.Any any = 4;
       google.protobuf.StringValue phone = 5; string email = 6; string name = 7;`,
      ['struct', 'any', 'wrappers'].map((file) => `import "google/protobuf/${file}.proto";`).join(''),
    );
    await api.declare('open', { schema, drop: ['**.token'], hash: ['**.phone', 'email'] });
    const leaf = { token: 'SECRET', phone: 'SECRET', name: 'kept' };
    const nest = (key: string) => Array.from({ length: 7 }).reduce((inner) => ({ [key]: inner }), leaf);
    const any = { '@type': 'type.googleapis.com/P', ...leaf };
    expect(await api.write('open', {}, { ...nest('child'), meta: { a: [nest('b')] }, any, phone: '1' })).toMatchObject({
      written: 1,
    });
    const [row] = await api.read('open');
    expect(row).toMatchObject({ phone: hmac('1'), email: hmac(''), _rescued_data: null });
    const bytes = await (await gateway.fetch('/v1/datasets/open/records?to=avro&compression=uncompressed')).text();
    expect(bytes).not.toContain('SECRET');
    expect([bytes.split('kept').length - 1, bytes.split(hmac('SECRET')).length - 1]).toEqual([3, 3]);
  });

  test('cover inferred JSON and CSV, whose later writes still bring the dropped keys', async () => {
    const csv = { 'content-type': 'text/csv' };
    const options = { inferSchema: true, drop: 'access_token', hash: 'phone,born' };
    await api.write('inferred', options, 'id,Access Token,phone,born\n1,t,4915,2001-02-03\n', csv);
    await api.write('inferred', {}, 'id,Access Token,phone,born\n2,t,0049,x\n', csv);
    await api.write('inferred', {}, { id: 3, accessToken: { a: 1 }, phone: '1', born: '2001-02-03' });
    expect(await api.read('inferred')).toEqual([
      { id: 1, phone: hmac('4915'), born: hmac('2001-02-03') },
      { id: 2, phone: hmac('0049'), born: hmac('x') },
      { id: 3, phone: hmac('1'), born: hmac('2001-02-03') },
    ]);
    expect(await api.write('inferred', {}, { id: 4, phone: '1', born: '', other: 1 })).toMatchObject({ status: 422 });
  });
});

describe('schemas that change', () => {
  test('a Protobuf field is followed by its number, in both directions, and a number that is used again is not', async () => {
    const versions = [
      'int64 id = 1; string pass = 2; string tel = 3;',
      'int64 id = 1; string token = 2; string phone = 3;',
      'int64 id = 1; string ticket = 2; string mobile = 3; string new_token = 4;',
      'int64 id = 1; string mobile = 3;',
      'int64 id = 1; string city = 2; string mobile = 3;',
    ].map((fields) => proto(fields));
    for (const version of versions.slice(0, 2)) await api.register('renamed', version);
    await api.declare('renamed', { subject: 'renamed', drop: ['*token'], hash: ['phone'] });
    for (const version of versions.slice(2)) await api.register('renamed', version);
    await api.write('renamed', { version: 3 }, { id: 3, ticket: 'SECRET', mobile: 'a', new_token: 'SECRET' });
    await api.write('renamed', { version: 1 }, { id: 1, pass: 'SECRET', tel: 'b' });
    await api.write('renamed', { version: 5 }, { id: 5, city: 'Oslo', mobile: 'c' });
    const rows = (await api.read('renamed')).sort((a, b) => a.id - b.id);
    expect(rows).toEqual(
      [
        [1, 'b', ''],
        [3, 'a', ''],
        [5, 'c', 'Oslo'],
      ].map(([id, clear, city]) => ({ id, mobile: hmac(clear), city, _rescued_data: null })),
    );
    expect(await api.read('renamed', { filter: "mobile = hash('b')", columns: 'id' })).toEqual([{ id: 1 }]);
  });

  test('an Avro field is followed through a chain of aliases with no registry, and its default is not stored', async () => {
    const version = (token: string, phone: string, aliases: string[][] = [[], []]) =>
      record(
        'U',
        { id: 'long', [token]: 'string', [phone]: 'string' },
        {
          [token]: { aliases: aliases[0] },
          [phone]: { aliases: aliases[1], default: 'SECRET' },
        },
      );
    await api.write(
      'aliased',
      { schema: version('token', 'phone'), drop: 'token', hash: 'phone' },
      { id: 1, token: 't' },
    );
    await api.write('aliased', { schema: version('a', 'b', [['token'], ['phone']]) }, { id: 2, a: 't', b: 'p' });
    await api.write('aliased', { schema: version('c', 'd', [['a'], ['b']]) }, { id: 3, c: 't', d: 'q' });
    expect((await api.read('aliased')).sort((a, b) => a.id - b.id)).toEqual(
      ['SECRET', 'p', 'q'].map((clear, index) => ({ id: index + 1, d: hmac(clear) })),
    );
    expect(JSON.stringify(await api.describe('aliased'))).not.toMatch(/SECRET|serdegate\.protection/);
  });
});

describe('hash', () => {
  test('names the partitions, and a filter takes hash() or a hash, and no clear value', async () => {
    await api.declare('hashed', { schema: USER, hash: ['phone'], partitionBy: ['phone'], keepPartitionColumns: false });
    await api.write(
      'hashed',
      {},
      ["o'1", '2'].map((phone, id) => ({ id, phone, token: "hash('2')" })),
    );
    const { partitions } = await api.describe('hashed');
    expect(partitions.map(({ path }) => path)).toEqual([`phone=${hmac("o'1")}`, `phone=${hmac('2')}`].sort());
    const ids = async (filter) => (await api.read('hashed', { filter })).map(({ id, code }) => id ?? code);
    expect(await ids("phone = HASH ( 'o''1' )")).toEqual([0]);
    expect(await ids(`phone IN ('${hmac('2')}', hash('3')) AND token = "hash('2')"`)).toEqual([1]);
    for (const filter of ["phone = '2'", 'phone > 2', "token = hash('2')", 'phone = hash(2)'])
      expect(await ids(filter)).toEqual(['invalid_option']);
  });

  test('a missing or changed key refuses writes and hash(), and other reads go on', async () => {
    const dataDir = tempFolder({});
    const row = { id: 1, phone: 'p', token: 't' };
    for (const hashKey of [KEY, undefined, 'another']) {
      const other = await startGateway({ dataDir, hashKey });
      const own = datasetsOf(other);
      const written = await own.write('d', { schema: USER, hash: 'phone' }, row);
      const [found] = await own.read('d', { filter: "phone = hash('p')" });
      const all = await own.read('d');
      await other.stop();
      expect(all).toEqual([{ ...row, phone: hmac('p') }]);
      if (hashKey === KEY) expect([written.written, found.id]).toEqual([1, 1]);
      else
        for (const reply of [written, found])
          expect(reply).toMatchObject({ status: 400, detail: expect.stringContaining('hashKey') });
    }
  });
});

describe('where', () => {
  test('skips and counts, sees dropped fields and hashes, and keeps no clear value', async () => {
    const where = "token != 'test' AND phone != hash('blocked')";
    const declared = await api.declare('where', { schema: USER, drop: ['token'], hash: ['phone'], where });
    expect(declared.where).toBe(`token != 'test' AND phone != '${hmac('blocked')}'`);
    const rows = [
      ['a', 't'],
      ['blocked', 't'],
      ['b', 'test'],
      [5, 't'],
    ].map(([phone, token], id) => ({ id, phone, token }));
    expect(await api.write('where', { mode: 'PERMISSIVE', where }, rows)).toEqual({
      status: 200,
      written: 1,
      skipped: 2,
      rejected: 1,
    });
    expect(await api.read('where')).toEqual([{ id: 0, phone: hmac('a') }]);
  });

  test('follows a renamed Protobuf field, and takes the default of one that a version lacks', async () => {
    for (const fields of ['int64 id = 1;', 'int64 id = 1; int32 age = 2;']) await api.register('ages', proto(fields));
    await api.declare('ages', { subject: 'ages', where: 'age < 18' });
    await api.register('ages', proto('int64 id = 1; int32 years = 2;'));
    expect(await api.write('ages', {}, [{ years: 3 }, { years: 30 }])).toMatchObject({ written: 1, skipped: 1 });
    expect(await api.write('ages', { version: 1 }, { id: 1 })).toMatchObject({ written: 1, skipped: 0 });
  });
});

test.each([
  [{ drop: 'tokn' }, /did you mean `token`/],
  [{ drop: '**.secret' }, /matches no field/],
  [{ drop: 'phone.number' }, /matches no field/],
  [{ drop: 'a..b' }, /takes paths/],
  [{ drop: '*' }, /no field to store/],
  [{ drop: 'token', partitionBy: 'token' }, /cannot partition/],
  [{ hash: 'id' }, /text or bytes/],
  [{ where: 'id >' }, /filter/],
  [{ where: 'age > 1' }, /no column/],
  [{ hash: 'phone', where: "phone = '1'" }, /is hashed/],
])('%o is refused with nothing changed', async (options, detail) => {
  const write = await api.write(
    'bad',
    { schema: USER, mode: 'PERMISSIVE', ...options },
    { id: 1, phone: '', token: '' },
  );
  for (const reply of [write, await api.declare('bad', { schema: USER, ...options })])
    expect(reply.detail).toMatch(detail);
  expect((await api.describe('bad')).status).toBe(404);
});

test('dead letters keep their bytes only on request, and their reasons never quote a value', async () => {
  const bad = '{"id":"SECRET","phone":"p","token":"t"}\n{"id":1,"SECRET":1}\n';
  for (const [name, more] of Object.entries({ bare: {}, full: { deadLetterPayloads: true } })) {
    await api.write(name, { schema: USER, drop: 'token', mode: 'PERMISSIVE', from: 'json', ...more }, bad);
    const letters = await api.deadLetters(name);
    expect(letters.map(({ code, path }) => [code, path])).toEqual([
      ['type_mismatch', 'id'],
      ['unknown_field', null],
    ]);
    expect(JSON.stringify(letters)).not.toContain('SECRET');
    expect(letters.map(({ payload }) => atob(payload))).toEqual(name === 'bare' ? ['', ''] : bad.trim().split('\n'));
  }
});

test('an idempotency key still tells a repeat from another request', async () => {
  const write = (token: string) =>
    api.write('keyed', { schema: USER, drop: 'token' }, { id: 1, phone: 'p', token }, { 'idempotency-key': 'k' });
  expect([(await write('a')).status, (await write('a')).status, (await write('b')).status]).toEqual([200, 200, 409]);
  expect(await api.read('keyed')).toHaveLength(1);
});

test('a folder keeps its drop and hash for later writes, and refuses another hash or key', () => {
  const out = join(tempFolder({}), 'users');
  const run = (args: string[], input = '', key = KEY) => runCli(args, { input, env: { SERDEGATE_HASH_KEY: key } });
  const write = (id: number, flags: string[], key = KEY) =>
    run(['write', '--out', out, '--save-mode', 'append', ...flags], `id,phone,token\n${id},p${id},t\n0,p,t\n`, key);
  expect(write(1, ['--drop', 'token', '--hash', 'phone', '--where', 'id > 0']).stderr).toMatch(
    /wrote 1 .* 1 was skipped/,
  );
  expect(write(2, ['--where', 'id > 0']).status).toBe(0);
  expect(write(3, ['--hash', 'token']).stderr).toMatch(/hashes phone/);
  expect(write(4, [], 'another').stderr).toMatch(/hashKey is not the key/);
  expect(parseLines(run(['read', out, '--filter', "phone != hash('p1')"]).stdout)).toEqual([
    { id: 2, phone: hmac('p2') },
  ]);
});

test('an overwrite keeps the drop and hash of a folder, even a damaged one, until it ends them', () => {
  const out = join(tempFolder({}), 'out');
  const run = (args: string[], input = '') => runCli(args, { input, env: { SERDEGATE_HASH_KEY: KEY } });
  const overwrite = (...flags: string[]) => {
    expect(run(['write', '--out', out, '--save-mode', 'overwrite', ...flags], 'id,phone,token\n1,p,t\n').status).toBe(
      0,
    );
    return parseLines(run(['read', out]).stdout);
  };
  overwrite('--drop', 'token', '--hash', 'phone');
  writeFileSync(join(out, 'cut.avro'), 'Obj\x01\x04');
  expect(overwrite()).toEqual([{ id: 1, phone: hmac('p') }]);
  expect(overwrite('--hash', '')).toEqual([{ id: 1, phone: 'p' }]);
});

describe('later changes', () => {
  const row = (id: unknown) => ({ id, phone: `p${id}`, token: 't' });

  test('PATCH changes drop and where for the writes that follow, and hash only while there are no records', async () => {
    await api.declare('patched', { schema: USER });
    expect(await api.change('patched', { hash: ['phone'] })).toMatchObject({ status: 200, hash: ['phone'] });
    await api.write('patched', {}, row(1));
    const refused = [{ hash: null }, { hash: ['phone', 'token'] }, { drop: ['nothing'] }, { where: 'id >' }];
    const statuses = [];
    for (const change of refused) statuses.push((await api.change('patched', change)).status);
    expect(statuses).toEqual([409, 409, 422, 400]);
    await api.change('patched', { drop: ['token'], where: "phone != hash('p3')" });
    expect(await api.write('patched', {}, [row(2), row(3)])).toMatchObject({ written: 1, skipped: 1 });
    expect((await api.read('patched')).sort((a, b) => a.id - b.id)).toEqual([
      { id: 1, phone: hmac('p1'), token: 't' },
      { id: 2, phone: hmac('p2'), token: null },
    ]);
  });

  test('a deletion by hash() takes the records and the dead letters of that value', async () => {
    const options = { schema: USER, hash: 'phone', partitionBy: 'phone', deadLetterPayloads: true, mode: 'PERMISSIVE' };
    await api.write('erased', options, [row(1), row(2), { ...row(1), id: 'x' }, { ...row(2), id: 'x' }]);
    const remove = (filter: string) => api.call('DELETE', 'erased', '/records', { filter });
    expect((await remove("phone = 'p1'")).status).toBe(400);
    expect(await remove("phone = hash('p1')")).toEqual({ status: 200, deleted: 1, deletedDeadLetters: 1 });
    expect(await api.read('erased', { columns: 'id' })).toEqual([{ id: 2 }]);
    expect((await api.deadLetters('erased')).map(({ payload }) => JSON.parse(atob(payload)).phone)).toEqual(['p2']);
  });

  test('a replay drops, hashes, skips and keeps to the target schema of its write', async () => {
    const version = (id: string, more = {}) => record('User', { id, phone: 'string', token: 'string', ...more });
    await api.register('full', version('int', { extra: 'string' }));
    await api.register('part', version('long'));
    const options = { subject: 'full', toSubject: 'part', drop: 'token', hash: 'phone', where: 'id < 6000000000' };
    const rows = [1, 5e9, 7e9].map((id) => ({ ...row(id), extra: 'e' }));
    await api.write('replayed', { ...options, deadLetterPayloads: true, mode: 'PERMISSIVE' }, rows);
    await api.register('full', version('long', { extra: 'string' }));
    expect(await api.call('POST', 'replayed', '/dead-letters/replay')).toEqual({
      status: 200,
      written: 1,
      rejected: 0,
      skipped: 1,
    });
    expect((await api.read('replayed')).sort((a, b) => a.id - b.id)).toEqual(
      [1, 5e9].map((id) => ({ id, phone: hmac(`p${id}`) })),
    );
  });
});

describe('_rescued_data', () => {
  const WIDE = proto('int64 id = 1; string token = 2; string more = 3; P inner = 4;');
  const message = (value: object) => encode(WIDE, 'P', value);
  const narrow = (reserved = '') => ({ schema: proto(`int64 id = 1; P inner = 4; ${reserved}`), framing: 'raw' });
  const rescuedIn = async (name) =>
    (await api.read(name)).map(({ _rescued_data: data }) => data && Buffer.from(data, 'base64'));

  test('holds unknown fields, and the write and a preview say so', async () => {
    const payload = message({ id: 1, token: 't' });
    expect(await api.write('rescued', narrow(), payload)).toMatchObject({ written: 1, rescued: 1 });
    expect(await rescuedIn('rescued')).toEqual([payload]);
    const folder = tempFolder({ 'a.bin': payload });
    const flags = [
      '--schema',
      narrow().schema,
      '--from',
      'protobuf',
      '--path-glob-filter',
      '*.bin',
      '--settle-time',
      '0s',
    ];
    const preview = (...more) =>
      parseLines(runCli(['ingest', 'files', folder, '--available-now', ...flags, ...more]).stdout);
    expect(preview()).toEqual([{ id: '1', _rescued_data: payload.toString('base64') }]);
    expect(preview('--unknown-fields', 'ignore')).toEqual([{ id: '1' }]);
  });

  test('holds no field that is ignored or reserved, however deep', async () => {
    const deep = Array.from({ length: 6 }).reduce((inner) => ({ inner }), { token: 'SECRET' });
    for (const [name, options] of Object.entries({
      ignored: { ...narrow(), unknownFields: 'ignore' },
      reserved: narrow('reserved 2;'),
    })) {
      expect(await api.write(name, options, message({ ...deep, token: 'SECRET' }))).not.toHaveProperty('rescued');
      expect(await rescuedIn(name)).toEqual([null]);
      const file = await gateway.fetch(`/v1/datasets/${name}/records?to=avro&compression=uncompressed`);
      expect(await file.text()).not.toContain('SECRET');
    }
    await api.write('mixed', narrow('reserved 2;'), message({ id: 1, token: 'SECRET', more: 'm' }));
    expect(await rescuedIn('mixed')).toEqual([message({ id: 1, more: 'm' })]);
  });
});

describe('a target schema', () => {
  const SAFE = record('User', { id: 'long', city: 'string' }, { city: { default: '?' } });
  const [row, safeRow] = [
    { id: 1, phone: 'p', token: 't' },
    { id: 1, city: '?' },
  ];
  const container = async () =>
    new Uint8Array(
      await (await gateway.fetch('/v1/to_avro?subject=wide&framing=container', { json: row })).arrayBuffer(),
    );
  beforeAll(() => Promise.all([api.register('wide', USER), api.register('safe', SAFE)]));

  test('of a conversion is what its dataset stores', async () => {
    for (let round = 0; round < 2; round++) {
      const reply = await gateway.fetch('/v1/convert?subject=wide&toSubject=safe&dataset=converted', { json: row });
      expect(await reply.json()).toEqual(safeRow);
    }
    expect(await api.read('converted')).toEqual([safeRow, safeRow]);
    expect(await api.describe('converted')).toMatchObject({ subject: 'safe' });
  });

  test('is the schema that is named with a container, in a write as in a conversion', async () => {
    await api.write('named', { subject: 'safe' }, await container());
    await gateway.fetch('/v1/convert?subject=safe&dataset=named', { body: await container() });
    expect(await api.read('named')).toEqual([safeRow, safeRow]);
    const out = join(tempFolder({}), 'out');
    runCli(['write', '--out', out, '--schema', JSON.stringify(SAFE)], { input: await container() });
    expect(parseLines(runCli(['read', out]).stdout)).toEqual([safeRow]);
  });

  test('in Protobuf rescues nothing of what it leaves out', async () => {
    await api.register('wide-proto', proto('int64 id = 1; string token = 2;'));
    await api.write('slim', { subject: 'wide-proto', toSchema: proto('int64 id = 1;') }, { id: 1, token: 't' });
    expect(await api.read('slim')).toEqual([{ id: 1, _rescued_data: null }]);
  });

  test('is the inline schema that a dataset was declared with', async () => {
    await api.declare('fixed', { schema: SAFE });
    await api.write('fixed', { subject: 'wide' }, row);
    await api.write('fixed', { schema: USER }, row);
    await api.write('fixed', {}, await container());
    await gateway.fetch('/v1/convert?subject=wide&dataset=fixed', { json: row });
    expect(await api.read('fixed')).toEqual(Array(4).fill(safeRow));
    expect((await api.describe('fixed')).schema).toEqual(SAFE);
  });

  test('is an option of a stream, and of its preview', () => {
    const cwd = tempFolder({ 'in/a.ndjson': `${JSON.stringify(row)}\n`, 'safe.avsc': JSON.stringify(SAFE) });
    const flags = [
      '--available-now',
      '--settle-time',
      '0s',
      '--schema',
      JSON.stringify(USER),
      '--avro-schema',
      'safe.avsc',
    ];
    expect(parseLines(runCli(['ingest', 'files', 'in', ...flags], { cwd }).stdout)).toEqual([safeRow]);
    runCli(['ingest', 'files', 'in', ...flags, '--dataset', 'd', '--data-dir', 'data'], { cwd });
    expect(parseLines(runCli(['read', 'data/datasets/d'], { cwd }).stdout)).toEqual([safeRow]);
  });
});
