import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { rowSourceOf } from '../../../src/dataset/scan/scan.js';
import { rowFile, rowOutput } from '../../../src/gateway/datasets/row-file.js';
import { queryFiles } from '../../../src/gateway/sql/query-files.js';
import { resultRows } from '../../../src/gateway/sql/result-rows.js';
import { runCli } from '../../support/gateway.js';
import { folderWith, ourFile, readLines, record } from '../../support/scan.js';

const long = (logicalType) => ({ type: 'long', logicalType });
const SCHEMA = record({
  id: 'long',
  amount: { type: 'bytes', logicalType: 'decimal', precision: 38, scale: 2 },
  day: { type: 'int', logicalType: 'date' },
  at: long('timestamp-micros'),
  exact: long('timestamp-nanos'),
  local: long('local-timestamp-micros'),
  time: long('time-micros'),
  ratios: { type: 'array', items: 'double' },
  f: 'float',
  who: ['null', record({ name: 'string', keys: { type: 'map', values: { type: 'array', items: 'bytes' } } }, 'Who')],
});
const ROW =
  '{"id":9007199254740993,"amount":"123456789012345678901234567890.05","day":"1969-12-31","at":"1969-12-31T23:59:59.999750Z",' +
  '"exact":"2024-05-06T07:08:09.123456789Z","local":"2026-03-01T10:00:00.000001","time":"01:02:03.000004",' +
  '"ratios":["NaN","-Infinity",0.1,1e+300],"f":2.7,"who":{"name":"a\\u0000\'é","keys":{"k":["+/8="]}}}';
const NOBODY = ROW.replace(/"who":.*/, '"who":null}');
const lake = () =>
  folderWith({ 'k=1/a.avro': ourFile(SCHEMA, [ROW]), 'k=2/a.avro': ourFile(SCHEMA, [NOBODY, NOBODY]) });

async function sql(query, timeZone = 'UTC') {
  const read: string[][] = [];
  const start = (scan) => {
    read.push(scan.output.fields.map(({ name }) => name));
    return rowSourceOf(scan);
  };
  const context = { limits: DEFAULT_LIMITS, timeZone, scratch: await folderWith({}), read: start };
  const printed = await queryFiles(query.replaceAll('DIR', await lake()), context, async (result) =>
    text(rowFile(await resultRows(result, {}, DEFAULT_LIMITS), rowOutput({}))),
  );
  return { read, lines: printed.split('\n').slice(0, -1) };
}

test('every value comes through a query unchanged', async () => {
  const { lines } = await sql("SELECT * EXCLUDE (k) FROM read_files('DIR', format => 'avro') ORDER BY k DESC;");
  expect(lines).toEqual([NOBODY, NOBODY, ROW]);
});

test('only the columns that a query uses are read', async () => {
  const query =
    "SELECT k, count(*), sum(amount) AS total, max(t.who.name) IS NULL AS nobody FROM read_files('DIR', filter => 'k > 1') t GROUP BY k";
  const { read, lines } = await sql(query);
  expect(read.map((columns) => columns.sort())).toEqual([['amount', 'k', 'who']]);
  expect(lines).toEqual(['{"k":2,"count_star":2,"total":"246913578024691357802469135780.10","nobody":true}']);
  expect((await sql("SELECT t FROM read_files('DIR') t")).read[0]).toHaveLength(11);
});

test.each([
  ['SELEC 1', /syntax error/],
  ['CREATE TABLE t AS SELECT 1', /--out/],
  ["SELECT nothing FROM read_files('DIR')", /nothing/],
  ["SELECT 1 FROM read_files('DIR', format => 'csv')", /read_csv/],
])('%s is refused', async (query, message) => {
  await expect(sql(query)).rejects.toMatchObject({ code: 'invalid_query', detail: expect.stringMatching(message) });
});

test('--out stores the result in partitions', async () => {
  const out = `${await folderWith({})}/out`;
  const query = `SELECT year(day) AS year, sum(k) AS n FROM read_files('${await lake()}') GROUP BY ALL`;
  expect(runCli(['sql', query, '--out', out, '--partition-by', 'year'])).toMatchObject({ status: 0 });
  expect(await readLines(`${out}/year=1969`)).toEqual(['{"year":1969,"n":5}']);
});

test("an instant in nanoseconds never meets a date in the wrong zone, with DuckDB's own readers", async () => {
  const folder = await folderWith({
    'ticks.avro': ourFile(record({ tick: long('timestamp-nanos') }), ['{"tick":"2025-12-31T23:59:59.999999999Z"}']),
    'days.csv': Buffer.from('day\n2026-01-01\n'),
    'days.json': Buffer.from('{"day":"2026-01-01"}\n'),
  });
  const ticks = `read_files('${folder}/ticks.avro')`;
  const parquet = `${await folderWith({})}/ticks.parquet`;
  expect(runCli(['sql', `FROM ${ticks}`, '--out', parquet])).toMatchObject({ status: 0 });
  const inTokyo = (from, where) => sql(`SELECT count(*) AS n FROM ${from} WHERE ${where}`, 'Asia/Tokyo');
  for (const from of [
    `${ticks}, read_csv('${folder}/days.csv') days`,
    `${ticks}, read_json('${folder}/days.json') AS days(day)`,
    `read_parquet('${parquet}'), (SELECT DATE '2026-01-01' AS day) days`,
    `'${parquet}' JOIN '${folder}/days.csv' ON true`,
  ]) {
    await expect(inTokyo(from, 'tick >= days.day')).rejects.toThrow(/cast the instant/);
    expect((await inTokyo(from, 'tick::DATE >= days.day')).lines).toEqual(['{"n":1}']);
  }
  const hidden = "tick >= DATE '2026-01-01' AND filename <> ''";
  await expect(inTokyo(`read_parquet('${parquet}')`, hidden)).rejects.toThrow(/cannot be checked/);
  await expect(inTokyo(ticks, 'nothing')).rejects.toThrow(/nothing/);
});

test('printed names stay as they are typed, and a decimal needs no whole digits', async () => {
  const { lines } = await sql(`SELECT 0.5::DECIMAL(3,3) größe, [-0.5::DECIMAL(1,1)] "total amount", {'名前': 1} größe`);
  expect(lines).toEqual(['{"größe":"0.500","total amount":["-0.5"],"größe_2":{"名前":1}}']);
});

test.each(['TIMESTAMP', 'TIMESTAMPTZ', 'DATE'])('an infinite %s is refused', async (type) => {
  await expect(sql(`SELECT ${type} 'infinity'`)).rejects.toMatchObject({ code: 'invalid_value' });
});

test('a key that is named as a branch of a union stays a key', async () => {
  const { lines } = await sql(
    `SELECT MAP {'null': NULL::INT} AS a, MAP {'map': MAP {'k': 1}} AS b, {"null": NULL::INT} AS c`,
  );
  expect(lines).toEqual(['{"a":{"map":{"null":null}},"b":{"map":{"map":{"k":1}}},"c":{"c_record":{"null":null}}}']);
});

test('the members of a row get names', async () => {
  expect((await sql('SELECT (1, 2) AS r')).lines).toEqual(['{"r":{"_":1,"__2":2}}']);
});

test('a date of any year comes through, and one that SQL cannot take is refused by record and field', async () => {
  const days = (...all) =>
    folderWith({
      'a.avro': ourFile(
        record({ d: { type: 'int', logicalType: 'date' } }),
        all.map((d) => `{"d":${d}}`),
      ),
    });
  expect((await sql(`FROM read_files('${await days(3000000)}')`)).lines).toEqual(['{"d":3000000}']);
  await expect(sql(`FROM read_files('${await days(1, 2147483647)}')`)).rejects.toMatchObject({
    code: 'invalid_value',
    record: 1,
    path: 'd',
  });
});
