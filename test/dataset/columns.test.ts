import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { writeFolder } from '../../src/gateway/datasets/write-folder.js';
import { openFileStore } from '../../src/store/files/open.js';
import { arrayJson, decimalJson, enumJson, recordJson, withField } from '../support/avro-schemas.js';
import { startGateway, type TestGateway } from '../support/gateway.js';
import { folderWith, ourFile, readLines } from '../support/scan.js';

let server: TestGateway;
beforeAll(async () => {
  server = await startGateway();
});
afterAll(() => server.stop());

const ODD = '9007199254740993';
const timestamp = (unit) => ({ type: 'long', logicalType: `timestamp-${unit}` });
const avro = (fields) => JSON.stringify(recordJson('R', fields));
const proto = (fields, beside = '') => `syntax = "proto3"; message M { ${fields} } ${beside}`;
const contentTypeOf = (body) => (body.startsWith('{') ? 'application/x-ndjson' : 'text/csv');
const tidy = (lines: string[]) => lines.map((line) => line.replace(',"_rescued_data":null', '')).sort();

let count = 0;

/** A dataset of its own, with a subject of the same name. */
function dataset(declaration = '') {
  const name = `d${++count}`;
  const call = (path, init = {}) => server.fetch(`/v1/datasets/${name}${path}`, init);
  async function send(body, query = '') {
    const headers = typeof body === 'string' ? { 'content-type': contentTypeOf(body) } : {};
    const response = await call(`/records?${declaration}&${query}`, { body, headers });
    return { status: response.status, ...(await response.json()) };
  }
  const write = async (body, query?) => expect(await send(body, query)).toMatchObject({ status: 200, rejected: 0 });
  async function register(schema) {
    const json = { schema, schemaType: schema.startsWith('{') ? 'AVRO' : 'PROTOBUF' };
    const response = await server.fetch(`/subjects/${name}/versions`, { json });
    expect(response.status, await response.text()).toBe(200);
  }
  const read = async (query = '') => tidy((await (await call(`/records?${query}`)).text()).split('\n').slice(0, -1));
  return {
    call,
    send,
    write,
    read,
    register,
    subject: `subject=${name}`,
    folder: join(server.dataDir, 'datasets', name),
    describe: async () => (await call('')).json(),
    /** Registers a version, and writes by it. */
    async evolve(schema, body) {
      await register(schema);
      return send(body, `subject=${name}`);
    },
    /** The rows, which the files alone must give too. */
    async rows() {
      const rows = await read();
      await call('/flush', { method: 'POST' });
      expect(tidy(await readLines(this.folder))).toEqual(rows);
      return rows;
    },
  };
}

async function appendTo(folder: string, body: string, options = {}) {
  const context = { limits: DEFAULT_LIMITS, registry: undefined as never };
  const input = { bytes: Buffer.from(body), contentType: contentTypeOf(body) };
  return writeFolder(context, await openFileStore(folder), { saveMode: 'append', ...options }, input, {
    source: 'request',
  });
}

/** Each writes inputs with no schema one after the other, and gives the rows. */
const INFERRING = {
  async 'a dataset'(inputs) {
    const d = dataset('inferSchema=true');
    for (const input of inputs) await d.write(input);
    return d.rows();
  },
  async 'a folder'(inputs) {
    const folder = await folderWith({});
    for (const input of inputs) await appendTo(folder, input);
    return tidy(await readLines(folder));
  },
  async 'a watched folder'(inputs) {
    const root = await folderWith({});
    mkdirSync(join(root, 'in'));
    for (const [index, input] of inputs.entries()) {
      writeFileSync(join(root, 'in', `${index}.${input.startsWith('{') ? 'ndjson' : 'csv'}`), `${input}\n`);
    }
    const streams = { d: { files: { path: join(root, 'in'), settleTime: '1ms' } } };
    const gateway = await startGateway({ streams });
    onTestFinished(gateway.stop);
    const records = inputs
      .map((input) => input.split('\n').length - (input.startsWith('{') ? 0 : 1))
      .reduce((a, b) => a + b);
    await expect
      .poll(async () => (await gateway.fetch('/v1/datasets/d')).json())
      .toMatchObject({ records, deadLetters: 0 });
    const lines = (await (await gateway.fetch('/v1/datasets/d/records')).text()).trim().split('\n');
    return tidy(lines.map((line) => line.replace(/,"_[a-z].*/, '}')));
  },
};

describe.each(Object.entries(INFERRING))('with no schema, in %s', (_, store) => {
  test.each([
    [
      'headers that get one name stay apart in any order',
      ['id,Cost (£),Cost (¥)\n1,10,9', 'id,Cost (¥),Cost (£)\n2,18,20', 'Cost (¥),id\n7,3'],
      ['{"id":1,"Cost":10,"Cost_2":9}', '{"id":2,"Cost":20,"Cost_2":18}', '{"id":3,"Cost":null,"Cost_2":7}'],
    ],
    [
      'so do keys at any depth, and those that come one at a time',
      ['{"id":1,"votes":[{"+1":5}]}', '{"id":2,"votes":[{"-1":6}]}', '{"id":3,"votes":[{"-1":7,"+1":8}]}'],
      [
        '{"id":1,"votes":[{"_1":5,"_1_2":null}]}',
        '{"id":2,"votes":[{"_1":null,"_1_2":6}]}',
        '{"id":3,"votes":[{"_1":8,"_1_2":7}]}',
      ],
    ],
    [
      'a later key does not take the name of a column',
      ['{"id":1,"Cost (£)":1}', '{"id":2,"Cost":2,"Cost (£)":3}', '{"id":3,"Cost":4}'],
      ['{"id":1,"Cost":1,"Cost_2":null}', '{"id":2,"Cost":3,"Cost_2":2}', '{"id":3,"Cost":null,"Cost_2":4}'],
    ],
    [
      'letter case tells keys apart only once an input has both',
      ['{"n":1,"url":"a"}', '{"n":2,"URL":"b"}', '{"n":3,"Url":"d","url":"c"}'],
      ['{"n":1,"url":"a","Url_2":null}', '{"n":2,"url":"b","Url_2":null}', '{"n":3,"url":"c","Url_2":"d"}'],
    ],
    [
      'a sign tells headers apart, and a space before a symbol does not',
      ['id,day 1,Tax %\n1,5,7', 'id,day -1,Tax%\n2,6,8', 'id,Day-1\n3,9'],
      [
        '{"id":1,"day_1":5,"Tax":7,"day_1_2":null}',
        '{"id":2,"day_1":null,"Tax":8,"day_1_2":6}',
        '{"id":3,"day_1":9,"Tax":null,"day_1_2":null}',
      ],
    ],
    [
      'keys come and go',
      ['{"id":1,"gift":"X","to":{"a":1}}', '{"id":2}', '{"id":3,"to":{"b":true},"rush":true}'],
      [
        '{"id":1,"gift":"X","to":{"a":1,"b":null},"rush":null}',
        '{"id":2,"gift":null,"to":null,"rush":null}',
        '{"id":3,"gift":null,"to":{"a":null,"b":true},"rush":true}',
      ],
    ],
    [
      'null and empty lists have no type yet, and whole numbers become doubles',
      [
        '{"tip":null,"sum":10,"tags":[],"more":{},"to":null}',
        '{"tip":5,"sum":10.5,"tags":[1],"more":{"a":1},"to":{"b":2}}',
      ],
      [
        '{"tip":5,"sum":10.5,"tags":[1],"more":{"a":1},"to":{"b":2}}',
        '{"tip":null,"sum":10,"tags":[],"more":{},"to":null}',
      ],
    ],
    [
      'an empty CSV column takes the type of its first value',
      ['id,tip\n1,', 'id,tip\n2,5', 'id,tip\n3,'],
      ['{"id":1,"tip":null}', '{"id":2,"tip":5}', '{"id":3,"tip":null}'],
    ],
    [
      'decimals take more digits',
      ['{"a":0.12345678901234567891}', '{"a":2}', '{"a":0.123456789012345678912}'],
      ['{"a":"0.123456789012345678910"}', '{"a":"0.123456789012345678912"}', '{"a":"2.000000000000000000000"}'],
    ],
  ])('%s', async (_title, inputs, rows) => {
    expect(await store(inputs)).toEqual(rows);
  });
});

describe('later writes to an inferred dataset', () => {
  test('widen its types, but bring no column unless they ask to', async () => {
    const d = dataset();
    await d.write('id,+1,tip\n1,1,', 'inferSchema=true');
    await d.write('{"id":2,"+1":0.5,"tip":3}');
    await d.write('ID,Tip\n3,4');
    expect(await d.send('id,-1\n4,9')).toMatchObject({ status: 422, code: 'unknown_field' });
    await d.write('id,-1\n4,9', 'unknownFields=ignore');
    await d.write('id\n', 'unknownFields=ignore');
    expect(await d.rows()).toEqual([
      '{"id":1,"_1":1,"tip":null}',
      '{"id":2,"_1":0.5,"tip":3}',
      '{"id":3,"_1":null,"tip":4}',
      '{"id":4,"_1":null,"tip":null}',
    ]);
  });

  test('share a file with the first, however they order and spell their keys', async () => {
    const d = dataset('inferSchema=true');
    for (const input of ['Unit Price,n,tip\n1,2,', 'n,Unit Price,tip\n3,4,', '{"Unit_Price":5,"n":6}'])
      await d.write(input);
    await d.rows();
    expect((await d.describe()).files).toMatchObject([{ records: 3 }]);
  });

  test('lose only the records that fit no type, under PERMISSIVE', async () => {
    const d = dataset('inferSchema=true');
    await d.write('{"a":1}');
    expect(await d.send('{"a":1.5}\n{"a":\n{"a":2}', 'mode=PERMISSIVE')).toMatchObject({ written: 2, rejected: 1 });
    expect(await d.rows()).toEqual(['{"a":1.5}', '{"a":1}', '{"a":2}']);
  });

  test('go by the aliases of a schema that has no keys', async () => {
    const fields = {
      Cost: withField('long', { aliases: ['Cost (£)'] }),
      tip: withField(['null', 'string'], { default: null }),
      tags: arrayJson('string'),
    };
    const d = dataset();
    await d.write(await ourFile(recordJson('topLevelRecord', fields), ['{"Cost":1,"tags":[]}']));
    await d.write('{"Cost (¥)":2,"Cost (£)":3,"tip":4,"tags":[5]}', 'inferSchema=true');
    expect(await d.rows()).toEqual([
      '{"Cost":1,"tip":null,"tags":[],"Cost_2":null}',
      '{"Cost":3,"tip":4,"tags":[5],"Cost_2":2}',
    ]);
  });
});

describe('a Protobuf field', () => {
  const inner = (fields) => proto('repeated Line lines = 1;', `message Line { ${fields} }`);

  test.each([
    [
      'is its number',
      [proto('int64 n = 2;'), '{"n":7}'],
      [proto('int64 total = 2;'), '{"total":5}'],
      ['{"total":5}', '{"total":7}'],
    ],
    [
      'is its number at any depth',
      [inner('string a = 1;'), '{"lines":[{"a":"x"}]}'],
      [inner('string b = 1;'), '{"lines":[{"b":"y"}]}'],
      ['{"lines":[{"b":"x"}]}', '{"lines":[{"b":"y"}]}'],
    ],
    [
      'goes with its name to another number',
      [proto('string a = 1; string b = 2;'), '{"a":"a1","b":"b1"}'],
      [proto('string a = 1; string c = 2; string b = 3;'), '{"a":"a2","b":"b2","c":"c2"}'],
      ['{"a":"a1","b":"b1","c":""}', '{"a":"a2","b":"b2","c":"c2"}'],
    ],
    [
      'is a new column when it takes a new number for a new type',
      [proto('int32 id = 1; int32 a = 2;'), '{"a":1}'],
      [proto('int32 id = 1; string a = 3;'), '{"a":"x"}'],
      ['{"id":0,"a":0,"a_2":"x"}', '{"id":0,"a":1,"a_2":""}'],
    ],
    [
      'may lose its sign',
      [proto('int64 a = 1;'), '{"a":-1}'],
      [proto('uint64 a = 1;'), '{"a":"18446744073709551615"}'],
      ['{"a":"-1"}', '{"a":"18446744073709551615"}'],
    ],
    [
      'may turn from a flag into a number',
      [proto('bool a = 1;'), '{"a":true}'],
      [proto('int32 a = 1;'), '{"a":2}'],
      ['{"a":2}', '{"a":true}'],
    ],
    [
      'may turn from a number into an enum',
      [proto('int32 a = 1;'), '{"a":5}'],
      [proto('E a = 1;', 'enum E { NONE = 0; ONE = 1; }'), '{"a":"ONE"}'],
      ['{"a":"ONE"}', '{"a":5}'],
    ],
    [
      'may become a list',
      [proto('string a = 1;'), '{"a":"x"}'],
      [proto('repeated string a = 1;'), '{"a":["y","z"]}'],
      ['{"a":"x"}', '{"a":["y","z"]}'],
    ],
  ])('%s', async (_, first, second, rows) => {
    const d = dataset();
    for (const [schema, body] of [first, second]) expect(await d.evolve(schema, body)).toMatchObject({ written: 1 });
    expect(await d.rows()).toEqual(rows);
  });

  test('is another column when a version between lacks its number, written or not', async () => {
    const d = dataset();
    await d.evolve(proto('int32 id = 1; int64 stock = 2;'), '{"id":1,"stock":7}');
    await d.register(proto('int32 id = 1;'));
    await d.evolve(proto('int32 id = 1; int64 rebate = 2;'), '{"id":2,"rebate":5}');
    expect(await d.rows()).toEqual(['{"id":1,"stock":7,"rebate":0}', '{"id":2,"stock":0,"rebate":5}']);
  });

  test.each([
    [['n'], ['{"id":1,"total":7}', '{"id":2,"total":5}']],
    [
      ['n', 'total'],
      ['{"id":1,"n":0,"total":7}', '{"id":1,"n":7,"total":0}', '{"id":2,"n":0,"total":5}'],
    ],
  ])('follows its renames from columns that were stored without numbers, but joins none: %j', async (names, rows) => {
    const d = dataset();
    for (const name of names) {
      const fields = { id: 'int', [name]: withField('long', { default: 0 }) };
      await d.write(await ourFile(recordJson('M', fields), [`{"id":1,"${name}":7}`]));
    }
    await d.register(proto('int32 id = 1; int64 n = 2;'));
    await d.evolve(proto('int32 id = 1; int64 total = 2;'), '{"id":2,"total":5}');
    expect(await d.rows()).toEqual(rows);
  });

  test('keeps its newer name when an older version is written later', async () => {
    const d = dataset();
    await d.register(proto('int64 n = 1;'));
    await d.evolve(proto('int64 total = 1;'), '{"total":5}');
    await d.write('{"n":7}', 'version=1');
    expect(await d.rows()).toEqual(['{"total":5}', '{"total":7}']);
    expect(await d.read(`avroSchema=${avro({ n: 'long' })}`)).toEqual(['{"n":5}', '{"n":7}']);
  });

  test('still names its folders after a rename', async () => {
    const d = dataset('partitionBy=shop&keepPartitionColumns=false');
    await d.evolve(proto('int32 id = 1; string shop = 2;'), '{"id":1,"shop":"a"}');
    await d.evolve(proto('int32 id = 1; string store = 2;'), '{"id":2,"store":"a"}');
    expect(await d.read("filter=store = 'a'")).toEqual(['{"id":1,"store":"a"}', '{"id":2,"store":"a"}']);
    expect(await d.describe()).toMatchObject({
      partitions: [{ path: 'shop=a' }],
      sparkDdl: expect.stringMatching(/^id INT, _res.*, shop STRING$/),
    });
  });

  test('is its number in a folder too, within one message', async () => {
    const folder = await folderWith({});
    await appendTo(folder, '{"n":7}', { schema: proto('int64 n = 1;') });
    await appendTo(folder, '{"total":5}', { schema: proto('int64 total = 1;') });
    await appendTo(folder, '{"age":3}', { schema: 'syntax = "proto3"; message Other { int64 age = 1; }' });
    expect(tidy(await readLines(folder))).toEqual([
      '{"total":0,"age":3}',
      '{"total":5,"age":0}',
      '{"total":7,"age":0}',
    ]);
  });
});

describe('what the registry accepts', () => {
  test.each([
    ['long', '7', 'double', '0.5', ['0.5', '7']],
    ['long', '16777217', 'float', '0.5', ['0.5', '16777217']],
    ['string', '"a"', 'bytes', '"/w=="', ['"/w=="', '"YQ=="']],
    [decimalJson(4, 2), '"12.34"', decimalJson(4, 3), '"1.234"', ['"1.234"', '"12.340"']],
    [
      timestamp('millis'),
      '"2026-01-01T00:00:00.001Z"',
      timestamp('micros'),
      '"2026-01-01T00:00:00.000002Z"',
      ['"2026-01-01T00:00:00.000002Z"', '"2026-01-01T00:00:00.001000Z"'],
    ],
    [
      ['null', 'long'],
      'null',
      ['null', timestamp('millis')],
      '"2026-01-01T00:00:00.001Z"',
      ['"2026-01-01T00:00:00.001Z"', 'null'],
    ],
    [arrayJson('long'), '[1]', arrayJson('double'), '[0.5]', ['[0.5]', '[1]']],
    [enumJson('E', ['A']), '"A"', enumJson('E', ['B', 'A']), '"B"', ['"A"', '"B"']],
  ])('is stored: %j with %s, then %j', async (older, first, newer, second, values) => {
    const d = dataset();
    await d.evolve(avro({ a: older }), `{"a":${first}}`);
    expect(await d.evolve(avro({ a: newer }), `{"a":${second}}`)).toMatchObject({ written: 1 });
    const rows = values.map((value) => `{"a":${value}}`);
    expect(await d.rows()).toEqual(rows);
    await d.call('/compact', { method: 'POST' });
    expect(await d.rows()).toEqual(rows);
  });

  test.each([
    ['long', ODD, 'double', '0.5'],
    ['long', '1700000000000', timestamp('millis'), '"2026-01-01T00:00:00.001Z"'],
    [timestamp('millis'), '"2999-01-01T00:00:00.000Z"', timestamp('nanos'), '"2026-01-01T00:00:00.001Z"'],
  ])('is refused by the value that would change: %j with %s, then %j', async (older, first, newer, second) => {
    const d = dataset();
    await d.evolve(avro({ a: older }), `{"a":${first}}`);
    const refusal = { status: 409, path: 'a', detail: expect.stringContaining(first.replaceAll('"', '')) };
    expect(await d.evolve(avro({ a: newer }), `{"a":${second}}`)).toMatchObject(refusal);
    expect(await d.rows()).toEqual([`{"a":${first}}`]);
    expect(await d.send(`{"a":${second}}`)).toMatchObject(refusal);
  });

  test('a renamed field takes its values along when another takes its name', async () => {
    const d = dataset();
    await d.evolve(avro({ price: 'int' }), '{"price":1}');
    const fields = { cents: withField('int', { aliases: ['price'] }), price: withField('int', { default: 0 }) };
    await d.evolve(avro(fields), '{"cents":2,"price":3}');
    expect(await d.rows()).toEqual(['{"cents":1,"price":0}', '{"cents":2,"price":3}']);
  });
});

describe('once whole numbers have become doubles', () => {
  test.each(['', 'partitionBy=a&keepPartitionColumns=false'])(
    'later ones are checked as they are written (%s)',
    async (layout) => {
      const d = dataset(layout);
      await d.evolve(avro({ id: 'int', a: 'long' }), '{"id":1,"a":1}');
      await d.evolve(avro({ id: 'int', a: 'double' }), '{"id":2,"a":0.5}');
      const late = `{"id":3,"a":3}\n{"id":4,"a":${ODD}}`;
      expect(await d.send(late, 'version=1')).toMatchObject({
        status: 422,
        record: 1,
        path: 'a',
        detail: expect.stringContaining(ODD),
      });
      expect(await d.send(late, 'version=1&mode=PERMISSIVE')).toMatchObject({ written: 1, rejected: 1 });
      expect(await d.read()).toEqual(['{"id":1,"a":1}', '{"id":2,"a":0.5}', '{"id":3,"a":3}']);
    },
  );

  test("those of others' files are checked as they are read", async () => {
    const file = (type, value) => ourFile(recordJson('R', { a: type }), [`{"a":${value}}`]);
    const files = { 'a.avro': file('long', 2), 'b.avro': file('double', 0.5) };
    expect(await readLines(await folderWith(files))).toEqual(['{"a":2}', '{"a":0.5}']);
    const folder = await folderWith({ ...files, 'c.avro': file('long', ODD) });
    await expect(readLines(folder)).rejects.toThrow(new RegExp(`c\\.avro.*${ODD}`));
  });

  test('a folder refuses doubles beside a value that they would change, and that value beside doubles', async () => {
    const [first, second] = [await folderWith({}), await folderWith({})];
    await appendTo(first, `{"a":${ODD}}`);
    await expect(appendTo(first, '{"a":0.5}')).rejects.toThrow(ODD);
    await appendTo(second, '{"a":0.5}');
    await expect(appendTo(second, `{"a":${ODD}}`, { schema: avro({ a: 'long' }) })).rejects.toThrow(ODD);
    expect([await readLines(first), await readLines(second)]).toEqual([[`{"a":${ODD}}`], ['{"a":0.5}']]);
  });
});

describe('reading a folder', () => {
  const file = (type, value) => ourFile(recordJson('R', { id: 'int', a: type }), [`{"id":1,"a":${value}}`]);

  test('gives the smallest type that holds both', async () => {
    const decimals = { 'a.avro': file(decimalJson(6, 1), '"12345.6"'), 'b.avro': file(decimalJson(5, 3), '"1.234"') };
    expect(await readLines(await folderWith(decimals), { columns: 'a' })).toEqual([
      '{"a":"12345.600"}',
      '{"a":"1.234"}',
    ]);
  });

  test('minds a clash only in a column that it reads', async () => {
    const folder = await folderWith({ 'a.avro': file('long', 5), 'b.avro': file(timestamp('millis'), 6) });
    expect(await readLines(folder, { columns: 'id' })).toEqual(['{"id":1}', '{"id":1}']);
    expect(await readLines(folder, { avroSchema: avro({ a: 'long' }) })).toEqual(['{"a":5}', '{"a":6}']);
    for (const options of [{}, { columns: 'id', filter: 'a = 5' }]) {
      const clash = { code: 'dataset_conflict', path: 'a', detail: expect.stringContaining('b.avro') };
      await expect(readLines(folder, options)).rejects.toMatchObject(clash);
    }
  });

  test('takes a narrower type until a value does not fit', async () => {
    const folder = await folderWith({ 'a.avro': file('long', 5), 'b.avro': file('long', 2 ** 31) });
    const options = { avroSchema: avro({ a: ['null', 'int'] }) };
    expect(await readLines(join(folder, 'a.avro'), options)).toEqual(['{"a":5}']);
    await expect(readLines(folder, options)).rejects.toThrow(/b\.avro.*2147483648/);
    const either = { avroSchema: avro({ a: ['int', 'double'] }) };
    expect(await readLines(join(folder, 'b.avro'), either)).toEqual(['{"a":{"double":2147483648}}']);
  });
});

describe.each(['avro', 'csv', 'json'])('an export as %s', (to) => {
  const layout = 'partitionBy=date(at),hour(_ingest_time)';
  const timed =
    'syntax = "proto3"; import "google/protobuf/timestamp.proto"; message M { google.protobuf.Timestamp at = 1; }';

  test.each([
    ['inferred', 'inferSchema=true'],
    ['Avro', `schema=${avro({ at: timestamp('millis') })}`],
    ['Protobuf', `schema=${timed}`],
  ])('goes back into its %s dataset', async (_, query) => {
    const d = dataset(layout);
    await d.write('{"at":"2026-03-01T10:00:00.000Z"}', query);
    const [row] = await d.read();
    const exported = await d.call(`/records?to=${to}`);
    await d.write(to === 'avro' ? Buffer.from(await exported.arrayBuffer()) : await exported.text());
    expect(await d.rows()).toEqual([row, row]);
    expect((await d.describe()).partitions).toHaveLength(1);
  });
});

test('a field that contradicts the partition column of its name is refused', async () => {
  const d = dataset('inferSchema=true&partitionBy=year(at)');
  await d.write('{"n":1,"at":"2026-03-01"}');
  expect(await d.send('n,at,year\n007,2026-03-01,2026')).toMatchObject({ status: 422, path: 'n' });
  expect(await d.send('{"year":1999,"at":"2026-03-01"}')).toMatchObject({ status: 422, path: 'year' });
});

test.each(['csv', 'json'])('an export as %s goes back after its message has gained a field', async (to) => {
  const d = dataset();
  await d.evolve(proto('int32 id = 1;'), '{"id":1}');
  await d.evolve(proto('int32 id = 1; int32 more = 2;'), '{"id":2,"more":5}');
  const rows = await d.read();
  await d.write(await (await d.call(`/records?to=${to}`)).text());
  expect(await d.rows()).toEqual([...rows, ...rows].sort());
});

test('a folder refuses CSV that has lost its header', async () => {
  const folder = await folderWith({});
  await appendTo(folder, 'name,city\nann,oslo');
  for (const body of ['bob,rome\ncid,paris', 'bob,rome\n']) {
    await expect(appendTo(folder, body)).rejects.toThrow("names none of the folder's columns");
  }
  await appendTo(folder, 'City,age\nrome,3');
  expect(tidy(await readLines(folder))).toEqual([
    '{"name":"ann","city":"oslo","age":null}',
    '{"name":null,"city":"rome","age":3}',
  ]);
});

describe.each([true, false])('a partition column, with keepPartitionColumns=%s', (keepPartitionColumns) => {
  const declaration = `partitionBy=k&keepPartitionColumns=${keepPartitionColumns}`;
  const DYNAMIC = { saveMode: 'overwrite', partitionOverwriteMode: 'dynamic' };
  const keyed = (k) => `schema=${avro({ id: 'int', k })}`;
  const idsOf = (rows) => rows.map((row) => JSON.parse(row).id).sort();

  test.each([
    ['int', 'double', '1', '1'],
    ['long', 'double', '10000000', '1e7'],
    ['int', decimalJson(20, 2), '100', '"100.00"'],
    [decimalJson(9, 1), decimalJson(10, 2), '"1.5"', '"1.50"'],
  ])('is overwritten by value after %j has become %j', async (older, newer, before, after) => {
    const d = dataset(declaration);
    const write = async (type, body, query = '') => {
      await d.register(avro({ id: 'int', k: type }));
      await d.write(body, `${d.subject}&${query}`);
    };
    await server.fetch(`/config/${d.subject.slice('subject='.length)}`, {
      method: 'PUT',
      json: { compatibility: 'NONE' },
    });
    await write(older, `{"id":1,"k":${before}}\n{"id":2,"k":10}`);
    await d.call('/flush', { method: 'POST' });
    await write(older, `{"id":3,"k":${before}}`);
    await write(newer, `{"id":4,"k":${after}}`, `${new URLSearchParams(DYNAMIC)}`);
    expect(idsOf(await d.read())).toEqual([2, 4]);
  });

  test.each([
    ['numbers', ['{"id":1,"k":1}', '{"id":2,"k":1.5}', '{"id":3,"k":1.0}\n{"id":4,"k":2.5}'], [2, 3, 4]],
    ['text', ['{"id":1,"k":"1"}', '{"id":2,"k":"1.5"}', '{"id":3,"k":"1.0"}'], [1, 2, 3]],
  ])('of %s is overwritten by value in a folder', async (_, bodies, ids) => {
    const folder = await folderWith({});
    for (const [index, body] of bodies.entries()) {
      await appendTo(folder, body, { partitionBy: 'k', keepPartitionColumns, ...(index === 2 && DYNAMIC) });
    }
    expect(idsOf(await readLines(folder))).toEqual(ids);
  });

  test('is found by a filter after a float has become a double', async () => {
    const d = dataset(declaration);
    await d.evolve(avro({ id: 'int', k: 'float' }), '{"id":1,"k":0.1}');
    await d.evolve(avro({ id: 'int', k: 'double' }), '{"id":2,"k":0.1}');
    expect(await d.read('filter=k>0.1')).toEqual(['{"id":1,"k":0.10000000149011612}']);
    expect(await d.read('filter=k=0.1')).toEqual(['{"id":2,"k":0.1}']);
  });

  test.each([
    ['double', '1.5', 'int', '2'],
    ['double', '0.123456789012', 'float', '2'],
    [['null', 'int'], 'null', 'int', '2'],
    [enumJson('E', ['A', 'B']), '"A"', enumJson('E', ['B', 'C']), '"C"'],
  ])('keeps a value of %j, %s, when a later write has the type %j', async (older, before, newer, after) => {
    const d = dataset(declaration);
    const rows = [`{"id":1,"k":${before}}`, `{"id":2,"k":${after}}`];
    await d.write(rows[0], keyed(older));
    await d.write(rows[1], keyed(newer));
    expect(await d.read()).toEqual(rows);
  });

  test('does not become a double while it holds a value that this would change', async () => {
    const d = dataset(declaration);
    await d.write(`{"id":1,"k":${ODD}}`, keyed('long'));
    const reply = await d.send('{"id":2,"k":2}', keyed('double'));
    expect(reply).toMatchObject({ status: 409, detail: expect.stringContaining(ODD) });
    expect(await d.read()).toEqual([`{"id":1,"k":${ODD}}`]);
  });

  test('does not give its earlier name to another field', async () => {
    const d = dataset(declaration);
    await d.evolve(proto('int32 id = 1; string k = 2;'), '{"id":1,"k":"a"}');
    await d.evolve(proto('int32 id = 1; string j = 2;'), '{"id":2,"j":"b"}');
    const reply = await d.evolve(proto('int32 id = 1; string j = 2; string k = 3;'), '{"id":3,"j":"c","k":"z"}');
    expect(reply).toMatchObject({ status: 409, path: 'k', detail: expect.stringContaining('to another field') });
    expect(await d.read()).toEqual(['{"id":1,"j":"a"}', '{"id":2,"j":"b"}']);
  });

  test.each([
    [{ type: 'int', logicalType: 'time-millis' }, { type: 'long', logicalType: 'time-micros' }, '"00:00:01"'],
    [timestamp('millis'), timestamp('nanos'), '"2026-03-01T10:00:00Z"'],
  ])('keeps the unit of %j, which its folders are spelt in', async (older, newer, value) => {
    const d = dataset(declaration);
    await d.write(`{"id":1,"k":${value}}`, keyed(older));
    expect(await d.send(`{"id":2,"k":${value}}`, keyed(newer))).toMatchObject({ status: 409, path: 'k' });
    expect(idsOf(await d.read())).toEqual([1]);
  });
});
