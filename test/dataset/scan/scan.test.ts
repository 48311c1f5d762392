import { describe, expect, test } from 'vitest';
import { runCli } from '../../support/gateway.js';
import { avscFile, converted, folderWith, ourFile, readBytes, readLines, record } from '../../support/scan.js';

const ID = record({ id: 'int' });
const ids = (...values) =>
  avscFile(
    ID,
    values.map((id) => ({ id })),
    4,
  );

describe('a folder that others wrote', () => {
  const partitioned = () =>
    folderWith({
      'year=2025/code=007/a.avro': ids(1),
      'year=2026/code=a%2Fb%3Dc/a.avro': ids(2, 3),
      'year=2026/code=__HIVE_DEFAULT_PARTITION__/no-extension': ids(4),
      'year=2026/code=007/.a.avro.crc': 'junk',
      '_temporary/0/a.avro': ids(9),
      _SUCCESS: '',
      'README.txt': 'not data',
    });

  test('partition columns come from folders, and hidden files are skipped', async () => {
    expect(await readLines(await partitioned())).toEqual([
      '{"id":1,"year":2025,"code":"007"}',
      '{"id":4,"year":2026,"code":null}',
      '{"id":2,"year":2026,"code":"a/b=c"}',
      '{"id":3,"year":2026,"code":"a/b=c"}',
    ]);
  });

  test('files, globs, columns, a limit and a reader schema', async () => {
    const root = await partitioned();
    const file = `${root}/year=2025/code=007/a.avro`;
    expect(await readLines([file, file])).toEqual(['{"id":1}']);
    expect(await readLines(`${root}/year=*5`)).toEqual(['{"id":1,"year":2025,"code":"007"}']);
    expect(await readLines(root, { columns: 'YEAR, id', limit: 3 })).toEqual([
      '{"year":2025,"id":1}',
      '{"year":2026,"id":4}',
      '{"year":2026,"id":2}',
    ]);
    const avroSchema = JSON.stringify(record({ year: 'string', id: 'double' }, 'Other'));
    expect(await readLines(root, { avroSchema, limit: 1 })).toEqual(['{"year":"2025","id":1}']);
    expect(await readLines(root, { avroSchema, filter: "year = '2025'" })).toEqual(['{"year":"2025","id":1}']);
    await expect(readLines(`${root}/none*`)).rejects.toThrow(/no Avro file at/);
  });

  test('every record of a file gets the numbers of its folders', async () => {
    const file = avscFile(ID, [{ id: 1 }, { id: 2 }]);
    const root = await folderWith({
      'x=-1.5/n=5000000000/a.avro': file,
      'x=2.0/n=__HIVE_DEFAULT_PARTITION__/a.avro': file,
    });
    expect(await readLines(root)).toEqual([
      '{"id":1,"x":-1.5,"n":5000000000}',
      '{"id":2,"x":-1.5,"n":5000000000}',
      '{"id":1,"x":2,"n":null}',
      '{"id":2,"x":2,"n":null}',
    ]);
  });

  test('schemas merge with no column lost', async () => {
    const root = await folderWith({
      'a.avro': avscFile(record({ id: 'int', old: 'string' }), [{ id: 1, old: 'x' }]),
      'b.avro': avscFile(record({ added: 'boolean', ID: 'long' }), [{ ID: 2, added: true }]),
    });
    const lines = ['{"id":1,"old":"x","added":null}', '{"id":2,"old":null,"added":true}'];
    expect(await readLines(root)).toEqual(lines);
    expect(await readLines(await folderWith({ 'all.avro': readBytes(root, { to: 'avro' }) }))).toEqual(lines);
  });

  test("a file's own copy of a partition column wins", async () => {
    const file = (k) => avscFile(record({ k: ['null', 'string'] }), [{ k }]);
    const root = await folderWith({ 'k=7/a.avro': file('7'), 'k=__HIVE_DEFAULT_PARTITION__/a.avro': file('') });
    expect(await readLines(root)).toEqual(['{"k":"7"}', '{"k":""}']);
    expect(await readLines(root, { filter: "k = ''" })).toEqual(['{"k":""}']);
  });

  test('values that are no records are one column', async () => {
    expect(await readLines(await folderWith({ 'a.avro': avscFile('string', ['x']) }))).toEqual(['{"value":"x"}']);
  });

  test("a filter goes by a file's own copy of a partition column", async () => {
    const root = await folderWith({ 'id=1/a.avro': ids(1, 2) });
    expect(await readLines(root, { filter: 'id = 2' })).toEqual(['{"id":2}']);
  });

  test('a damaged file is named with its offset, unless a filter skips its partition', async () => {
    const whole = await ids(1, 2, 3, 4, 5, 6);
    const root = await folderWith({
      'k=1/a.avro': whole,
      'k=2/cut.avro': whole.subarray(0, -3),
      'k=3/junk.avro': 'junk',
    });
    await expect(readLines(root, { filter: 'k < 3' })).rejects.toMatchObject({
      code: 'truncated_input',
      detail: expect.stringContaining('k=2/cut.avro'),
      offset: expect.any(Number),
    });
    await expect(readLines(root)).rejects.toThrow(/k=3\/junk.avro/);
    expect(await readLines(root, { filter: 'NOT (k >= 2 OR id > 1)' })).toEqual(['{"id":1,"k":1}']);
  });
});

describe('filters', () => {
  const schema = record({
    id: 'int',
    n: ['null', 'long'],
    f: 'float',
    d: { type: 'bytes', logicalType: 'decimal', precision: 30, scale: 2 },
    day: { type: 'int', logicalType: 'date' },
    at: { type: 'long', logicalType: 'timestamp-millis' },
    e: { type: 'enum', name: 'E', symbols: ['B', 'A'] },
    who: ['null', record({ name: 'string', vip: 'boolean' }, 'Who')],
  });
  const rows = [
    '{"id":1,"n":9007199254740993,"f":2.7,"d":"-1.29","day":"1969-12-31","at":"2026-03-01T00:00:00Z","e":"A","who":{"name":"O\'Neil","vip":true}}',
    '{"id":2,"n":-3,"f":"NaN","d":"1.28","day":"2026-03-01","at":"2026-02-28T23:30:00Z","e":"B","who":{"name":"Éa","vip":false}}',
    '{"id":3,"f":-1,"d":"99999999999999999999.01","day":"2026-03-02","at":"2026-03-02T00:00:00Z","e":"B"}',
  ];
  const matching = async (filter, options = {}) =>
    (await readLines(await folderWith({ 'a.avro': ourFile(schema, rows) }), { filter, columns: 'id', ...options })).map(
      (line) => JSON.parse(line).id,
    );

  test.each([
    ['n = 9007199254740993', [1]],
    ['n = 9007199254740992', []],
    ['n > -3.5 and n < -2.5', [2]],
    ['n < 1e30', [1, 2]],
    ['NOT n = -3', [1]],
    ['n IS NULL OR id in (1, 7)', [1, 3]],
    ['n NOT IN (1, -3)', [1]],
    ['n IN (9007199254740994, -3.5, 0, 9007199254740993, -2.5)', [1]],
    ['n NOT IN (9007199254740994, -3.5, 0, 9007199254740993, -2.5)', [2]],
    ["f IN ('NaN', 7, '-Infinity', -1, 'Infinity', 'NaN')", [2, 3]],
    ['d IN (99999999999999999999.01, 1.281, -1.29, 0, 5)', [1, 3]],
    ["e IN ('B', 'B') AND day IN ('2026-03-02', '1969-12-31', '2000-01-01')", [3]],
    ["who.name IN ('Éa', 'É', 'Z', '', 'Éab') OR id IN (9, 3)", [2, 3]],
    ['id NOT BETWEEN 2 AND 3', [1]],
    ['f = 2.7', [1]],
    ['f > 100', [2]],
    ['d = 1.28', [2]],
    ['d < -1.289', [1]],
    ['d = -1.290', [1]],
    ['d > 99999999999999999999', [3]],
    ["day < DATE '1970-01-01'", [1]],
    ["at >= '2026-03-01'", [1, 3]],
    ["at >= '2026-03-01 00:00:00.0001'", [3]],
    ["e < 'B'", [1]],
    ["who.name = 'O''Neil'", [1]],
    ['`who`.NAME > "Z"', [2]],
    ['who.vip != true', [2]],
    ['who.name is not null', [1, 2]],
  ])('%s', async (filter, expected) => {
    expect(await matching(filter)).toEqual(expected);
  });

  test('an instant without an offset is in timeZone', async () => {
    expect(await matching("at >= '2026-03-01'", { timeZone: 'Europe/Paris' })).toEqual([1, 2, 3]);
  });

  test.each([
    ['dayy = 1', /did you mean `day`/],
    ['day = 2026-03-01', /in 'single quotes'/],
    ["day = '2026-02-30'", /`day` is date/],
    ['n = null', /IS NULL/],
    ["e = 'C'", /no symbol "C"/],
    ['who = 1', /only IS NULL/],
    ['id = 1 id', /expected AND, OR or the end/],
    ['('.repeat(1000), /nests deeper/],
  ])('%s is refused', async (filter, message) => {
    await expect(matching(filter)).rejects.toThrow(message);
  });
});

test('CSV output is safe in a spreadsheet, and reads back', async () => {
  const schema = record({
    text: ['null', 'string'],
    amount: { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 3 },
    raw: 'bytes',
    either: ['long', 'string'],
    tags: { type: 'array', items: 'string' },
  });
  const texts = ['=1+1', "'=1", "'quoted", '@a', '-1', '', null, 'a,"b"\r\nc', ' ë '];
  const lines = texts.map((text, i) =>
    JSON.stringify({ text, amount: '-1.234', raw: '+/8=', either: i % 2 ? 5 : '5', tags: ['a'] }),
  );
  const csv = await readBytes(await folderWith({ 'a.avro': ourFile(schema, lines) }), { to: 'csv' });
  expect(csv.toString().split('\n').slice(0, 3)).toEqual([
    'text,amount,raw,either,tags',
    `"'=1+1",-1.234,"'+/8=","""5""","[""a""]"`,
    `"''=1",-1.234,"'+/8=",5,"[""a""]"`,
  ]);
  expect(String(await converted({ from: 'csv', schema: JSON.stringify(schema) }, csv))).toBe(`${lines.join('\n')}\n`);
});

test.each([
  [{ s: ['null', 'string'], n: ['null', 'int'], t: ['null', 'string'] }, '{"s":null,"n":null,"t":null}', ',"",'],
  [{ n: ['null', 'int'] }, '{"n":null}', '""'],
])('a record of nulls is a CSV row that reads back', async (fields, line, row) => {
  const csv = await readBytes(await folderWith({ 'a.avro': ourFile(record(fields), [line]) }), { to: 'csv' });
  expect(String(csv).split('\n')[1]).toBe(row);
  expect(String(await converted({ from: 'csv', schema: JSON.stringify(record(fields)) }, csv))).toBe(`${line}\n`);
});

test.each([
  [{ s: [null, '', ' ', 'a', null] }, '"s"\n\n""\n" "\na\n\n'],
  [{ s: [null, '', null, '\u00a0'], t: [null, null, '', null] }, '"s",t\n,\n"",\n,""\n"\u00a0",\n'],
])('where all columns are text, CSV keeps nulls, empty strings and spaces apart', async (columns, expected) => {
  const schema = record(Object.fromEntries(Object.keys(columns).map((name) => [name, ['null', 'string']])));
  const lines = columns.s.map((s, row) => JSON.stringify({ s, t: columns.t?.[row] }));
  const csv = await readBytes(await folderWith({ 'a.avro': ourFile(schema, lines) }), { to: 'csv' });
  expect(String(csv)).toBe(expected);
  expect(String(await converted({ from: 'csv', schema: JSON.stringify(schema) }, csv))).toBe(`${lines.join('\n')}\n`);
});

test('the command reads standard input', async () => {
  expect(runCli(['read', '--filter', 'id > 1'], { input: await ids(1, 2) }).stdout).toBe('{"id":2}\n');
});
