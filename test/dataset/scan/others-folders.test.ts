import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { freshFileName } from '../../../src/dataset/new-file.js';
import { readHeader } from '../../../src/pipeline/container/read.js';
import { encodeHeader } from '../../../src/pipeline/container/write.js';
import { ByteSource } from '../../../src/pipeline/split/byte-source.js';
import { EVENT, openWorld } from '../../support/datasets.js';
import { runCli } from '../../support/gateway.js';
import { avscFile, converted, folderWith, readBytes, readLines, record } from '../../support/scan.js';

const ID = record({ id: 'int' });
const ids = (...values: number[]) =>
  avscFile(
    ID,
    values.map((id) => ({ id })),
  );
const idsIn = async (path, options = {}) => (await readLines(path, options)).map((line) => JSON.parse(line).id);

describe("Spark's legacy calendar", () => {
  const DATE = { type: 'int', logicalType: 'date' };
  const MILLIS = { type: 'long', logicalType: 'timestamp-millis' };
  const DAY_MS = 86_400_000;
  /** 15 June 1500 in the Julian calendar, which is 25 June in the Gregorian. */
  const JULIAN_DAY = Date.parse('1500-06-25') / DAY_MS;
  const LEGACY = { version: '4.1.2', legacyDateTime: '', timeZone: 'UTC' };

  async function sparkFile(entries: Record<string, string>, schema, records) {
    const input = new ByteSource(await avscFile(schema, records));
    const header = await readHeader(input, DEFAULT_LIMITS);
    const metadata = new Map(
      Object.entries(entries).map(([key, text]) => [`org.apache.spark.${key}`, Buffer.from(text)]),
    );
    return Buffer.concat([encodeHeader({ ...header, metadata }), input.bytes]);
  }
  async function valuesOf(entries, type, values: number[], options = {}) {
    const file = sparkFile(
      entries,
      record({ v: type }),
      values.map((v) => ({ v })),
    );
    return (await readLines(await folderWith({ 'a.avro': file }), options)).map((line) => JSON.parse(line).v);
  }

  test.each([
    [LEGACY, '1500-06-15'],
    [{ version: '2.4.8' }, '1500-06-15'],
    [{ version: '3.0.0' }, '1500-06-25'],
    [{}, '1500-06-25'],
  ])('the header %j gives %s', async (entries, date) => {
    expect(await valuesOf(entries, DATE, [JULIAN_DAY])).toEqual([date]);
  });

  test('days keep their year, month and day', async () => {
    const dates = ['0001-01-01', '0100-03-01', '0100-03-01', '1582-10-04', '1582-10-15', '1970-01-01'];
    expect(await valuesOf(LEGACY, DATE, [-719_164, -682_946, -682_945, -141_428, -141_427, 0])).toEqual(dates);
  });

  test("timestamps before 1900 keep their time of day in the writer's zone, or else the reader's", async () => {
    // Noon at Los Angeles's standard offset, whose local mean time was 7:52:58 behind UTC.
    const values = ['1850-01-01T20:00:00.250Z', '1900-01-01T20:00:00.250Z'].map(Date.parse);
    const rebased = ['1850-01-01T19:52:58.250Z', '1900-01-01T20:00:00.250Z'];
    const timeZone = 'America/Los_Angeles';
    expect(await valuesOf({ ...LEGACY, timeZone }, MILLIS, values, { timeZone: 'Asia/Tokyo' })).toEqual(rebased);
    expect(await valuesOf({ version: '2.4.8' }, MILLIS, values, { timeZone })).toEqual(rebased);
  });

  test('nested values are rebased in filters, in every output and in conversions', async () => {
    const schema = record({
      skipped: { type: 'array', items: DATE },
      inner: ['null', record({ day: DATE }, 'Inner')],
      times: { type: 'map', values: { type: 'array', items: ['null', MILLIS] } },
      local: { type: 'long', logicalType: 'local-timestamp-millis' },
      plain: 'int',
    });
    const at = JULIAN_DAY * DAY_MS + 1;
    const stored = { skipped: [0, JULIAN_DAY], inner: { day: JULIAN_DAY }, times: { a: [null, at], b: [at] } };
    const file = await sparkFile(LEGACY, schema, [{ ...stored, local: at, plain: JULIAN_DAY }]);
    const rebased = '1500-06-15T00:00:00.001Z';
    const expected = {
      skipped: ['1970-01-01', '1500-06-15'],
      inner: { day: '1500-06-15' },
      times: { a: [null, rebased], b: [rebased] },
      local: '1500-06-25T00:00:00.001',
      plain: JULIAN_DAY,
    };
    const root = await folderWith({ 'a.avro': file });
    const asJson = async (container: Buffer) => JSON.parse(`${await converted({ to: 'json' }, container)}`);
    expect(JSON.parse(`${await readBytes(root)}`)).toEqual(expected);
    expect(await asJson(await readBytes(root, { to: 'avro' }))).toEqual(expected);
    expect(await asJson(file)).toEqual(expected);
    expect(await asJson(await converted({ to: 'avro', framing: 'container' }, file))).toEqual(expected);
    const filtered = await readLines(root, { filter: "inner.day = '1500-06-15'", columns: 'inner.day', to: 'csv' });
    expect(filtered[1]).toContain('1500-06-15');
  });

  test('files of both calendars share a folder', async () => {
    const file = (entries) => sparkFile(entries, record({ v: DATE }), [{ v: JULIAN_DAY }]);
    const root = await folderWith({ 'a.avro': file(LEGACY), 'b.avro': file({ version: '4.1.2' }) });
    expect(await readLines(root)).toEqual(['{"v":"1500-06-15"}', '{"v":"1500-06-25"}']);
  });
});

describe("Spark's streaming log", () => {
  const SIZE = ids(1).then(({ length }) => length);
  const batch = async (...paths: string[]) => {
    const size = await SIZE;
    const entry = (path) => ({ path: `s3a://moved/env=prod/${encodeURI(path)}`, size, isDir: false, action: 'add' });
    return ['v1', ...paths.map((path) => JSON.stringify(entry(path)))].join('\n');
  };
  const SINK = {
    'k=a%3A b/1.avro': ids(1),
    'k=a%3A b/failed.avro': ids(7),
    'k=c/2.avro': ids(2),
    'k=c/3.avro': ids(3),
    'k=d/unfinished.avro': 'Obj',
    '_spark_metadata/8': batch('k=c/expired.avro'),
    '_spark_metadata/9.compact': batch('k=a%3A b/1.avro', 'k=c/2.avro'),
    '_spark_metadata/10': batch(),
    '_spark_metadata/11': batch('k=c/3.avro'),
    '_spark_metadata/.12.tmp': batch('k=d/unfinished.avro'),
  };
  const below = (folder: string) => Object.entries(SINK).map(([path, content]) => [`${folder}/${path}`, content]);

  test('only committed files are read, by whichever path', async () => {
    const root = await folderWith({ ...Object.fromEntries(below('sink')), 'sinking/4.avro': ids(4) });
    expect(await idsIn(`${root}/sink`)).toEqual([1, 2, 3]);
    expect(await idsIn(`${root}/sink/k=a*`)).toEqual([1]);
    expect(await idsIn(`${root}/sink/k=a%3A b`)).toEqual([1]);
    expect(await idsIn(root)).toEqual([1, 2, 3, 4]);
  });

  test('a log with no batch has committed nothing', async () => {
    const root = await folderWith({ 'a.avro': ids(1), '_spark_metadata/.0.tmp': batch('a.avro') });
    await expect(readLines(root)).rejects.toThrow('no Avro file');
  });

  test.each([
    ['a gap', { '_spark_metadata/13': batch() }, /lacks batch 12/],
    ['a cut batch', { '_spark_metadata/12': 'v1\n{"path":"fi' }, /_spark_metadata\/12 is damaged: its line 2/],
    ['a later version', { '_spark_metadata/12': 'v2' }, /_spark_metadata\/12 is damaged/],
    ['a file that is gone', { '_spark_metadata/12': batch('k=c/gone.avro') }, /gone\.avro/],
    ['a file of another size', { 'k=c/3.avro': ids(3, 4) }, /3\.avro.*was written with/],
  ])('%s is an error', async (_, changes, message) => {
    await expect(readLines(await folderWith({ ...SINK, ...changes }))).rejects.toThrow(message);
  });

  test('a write, whose files no reader would see, is refused', async () => {
    const out = await folderWith({ 'a.avro': ids(1), '_spark_metadata/0': batch('a.avro') });
    const { status, stderr } = runCli(['write', '--out', out, '--save-mode', 'append'], { input: '{"id":2}' });
    expect([status, stderr]).toEqual([1, expect.stringContaining('Spark streaming query')]);
  });

  test("in a dataset's folder it governs others' files alone", async () => {
    const world = await openWorld();
    onTestFinished(() => world.close());
    const gateway = await world.replica();
    await gateway.write('d', [4], { saveMode: 'overwrite' });
    for (const [path, content] of below('d')) await world.store.put(path, Buffer.from(await content));
    expect(await gateway.ids('d')).toEqual([1, 2, 3, 4]);
    await gateway.write('d', [6], { saveMode: 'overwrite' });
    expect(await gateway.ids('d')).toEqual([6]);
  });
});

describe('a file of no bytes', () => {
  test('is skipped in a folder and in a list, and adds no column', async () => {
    const root = await folderWith({ 'a.avro': '', 'b.avro': ids(1), 'k=1/c.avro': '' });
    expect(await readLines(root)).toEqual(['{"id":1}']);
    expect(await idsIn([join(root, 'a.avro'), join(root, 'b.avro')])).toEqual([1]);
    await expect(readLines(join(root, 'a.avro'))).rejects.toThrow('that is not empty');
  });

  test('is damage if it is one of ours', async () => {
    const name = freshFileName('bzip2');
    await expect(readLines(await folderWith({ 'a.avro': ids(1), [name]: '' }))).rejects.toThrow(name);
  });

  test('does not stand in the way of a write', async () => {
    const out = await folderWith({ 'a.avro': '' });
    const flags = ['--out', out, '--save-mode', 'append', '--schema', EVENT, '--partition-by', 'k'];
    expect(runCli(['write', ...flags], { input: '{"id":2,"k":0}' }).status).toBe(0);
    expect(await idsIn(out)).toEqual([2]);
  });
});

describe('folder values that are numbers', () => {
  const folderOf = (...values: string[]) =>
    folderWith(Object.fromEntries(values.map((value, id) => [`v=${value}/a.avro`, ids(id)])));
  const valuesIn = async (root, options = {}) => (await readLines(root, options)).map((line) => JSON.parse(line).v);

  test.each([
    [
      [9, 10, 100],
      ['100', '9', '10'],
    ],
    [
      [-10, -2, 2.5, 10],
      ['10', '2.5', '-2', '-10'],
    ],
    [
      [0.0001, 0.5, 10_000_000],
      ['1.0E7', '0.5', '1.0E-4'],
    ],
    [
      ['9.50', '10.00'],
      ['10.00', '9.50'],
    ],
    [
      ['01', '9', '010'],
      ['010', '9', '01'],
    ],
  ])('are read in their order: %j', async (values, names) => {
    expect(await valuesIn(await folderOf(...names))).toEqual(values);
  });

  test.each([
    ['v >= 9', ['09', '10', '01067']],
    ["v >= '9'", ['09', '10', '01067']],
    ['v BETWEEN 1.5 AND 9', ['09']],
    ['v IN (1, 1067)', ['01', '01067']],
    ['NOT v = 9 AND id < 3', ['01', '10']],
    ['v < 9 OR id = 3', ['01', '01067']],
    ["v = '01067'", ['01067']],
    ["v = '1067'", []],
    ['v IS NULL', [null]],
  ])('%s', async (filter, values) => {
    const root = await folderOf('01', '09', '10', '01067', '__HIVE_DEFAULT_PARTITION__');
    expect(await valuesIn(root, { filter })).toEqual(values);
  });

  test.each([
    [`SELECT v FROM files WHERE 'é' <> '' AND files.v >= 9 ORDER BY "V" DESC`, ['010', '9']],
    ['SELECT v FROM files WHERE 10 > v AND v BETWEEN 0.5 AND 9 GROUP BY v ORDER BY v', ['01', '9']],
    ["SELECT 'x' || v AS v FROM files ORDER BY v", ['x01', 'x010', 'x9']],
  ])('in SQL: %s', async (query, values) => {
    const root = await folderOf('01', '9', '010');
    const { stdout, stderr } = runCli(['sql', `WITH files AS (FROM read_files('${root}')) ${query}`]);
    expect(stdout, stderr).toBe(values.map((v) => `{"v":"${v}"}\n`).join(''));
  });

  test('compare exactly, and only if all of them are numbers', async () => {
    const large = await folderOf('09007199254740992', '09007199254740993');
    expect(await idsIn(large, { filter: 'v > 9007199254740992' })).toEqual([1]);
    await expect(readLines(await folderOf('01', 'none'), { filter: 'v > 0' })).rejects.toThrow('in quotes');
  });

  test.each([
    ['int', [-7, 0, 9]],
    [
      ['null', 'double'],
      [-7, 0, 9],
    ],
    [{ type: 'bytes', logicalType: 'decimal', precision: 4, scale: 1 }, ['-7.0', '0.0', '9.0']],
    ['string', ['-07', '00', '09']],
  ])('are read into %j', async (type, values) => {
    const avroSchema = JSON.stringify(record({ v: type }));
    const root = await folderOf('09', '00', '-07');
    expect(await valuesIn(root, { avroSchema })).toEqual(values);
    expect(await valuesIn(root, { avroSchema, filter: 'v > 8' })).toEqual(values.slice(2));
  });
});
