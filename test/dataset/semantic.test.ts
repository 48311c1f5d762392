import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { decimalJson, recordJson } from '../support/avro-schemas.js';
import { runCli, startGateway, type TestGateway } from '../support/gateway.js';
import { avscFile, folderWith, ourFile, readLines } from '../support/scan.js';
import { debezium, INFINITY, ORDER_PROTO, VARIABLE_DECIMAL } from '../support/semantic-types.js';

let server: TestGateway;
beforeAll(async () => {
  server = await startGateway();
});
afterAll(() => server.stop());

const row = (fields) => recordJson('R', { id: 'int', ...fields });
const MILLIS = debezium('long', 'Timestamp');
const MICROS = debezium('long', 'MicroTimestamp');
const DAY = debezium('int', 'Date');
let count = 0;

async function datasetOf(schema: object | string, partitionBy: string, lines: string[]) {
  const name = `d${++count}`;
  const call = (path, init = {}) => server.fetch(`/v1/datasets/${name}${path}`, init);
  async function write(own: object | string, records: string[]) {
    const query = new URLSearchParams({ schema: typeof own === 'string' ? own : JSON.stringify(own), partitionBy });
    const headers = { 'content-type': 'application/x-ndjson' };
    const response = await call(`/records?${query}`, { body: records.join('\n'), headers });
    expect(response.status, await response.text()).toBe(200);
    await call('/flush', { method: 'POST' });
  }
  async function read(query = {}) {
    const response = await call(`/records?${new URLSearchParams(query)}`);
    const text = await response.text();
    expect(response.status, text).toBe(200);
    return text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .sort((a, b) => a.id - b.id);
  }
  await write(schema, lines);
  const folder = join(server.dataDir, 'datasets', name);
  return {
    write,
    read,
    folder,
    ids: async (filter: string) => (await read({ filter })).map(({ id }) => id),
    describe: async () => (await call('')).json(),
    partitions: async () => (await (await call('')).json()).partitions.map(({ path }) => path),
    /** Damages the files of a partition, so that only a read that skips them succeeds. */
    damage(partition: string) {
      for (const file of readdirSync(join(folder, partition))) writeFileSync(join(folder, partition, file), 'junk');
    },
  };
}

function sql(query: string) {
  const { stdout, stderr, status } = runCli(['sql', query]);
  expect(status, stderr).toBe(0);
  return stdout.trim().split('\n');
}

describe('merges', () => {
  test('two units of time are one column', async () => {
    const folder = await folderWith({
      'a.avro': ourFile(row({ at: MILLIS }), ['{"id":1,"at":1772323200123}', `{"id":2,"at":${INFINITY}}`]),
      'b.avro': avscFile(row({ at: MICROS }), [{ id: 3, at: 1772323200123456 }]),
    });
    expect(await readLines(folder)).toEqual([
      '{"id":1,"at":"2026-03-01T00:00:00.123000"}',
      '{"id":2,"at":"infinity"}',
      '{"id":3,"at":"2026-03-01T00:00:00.123456"}',
    ]);
    expect(await readLines(folder, { filter: "at > '2026-03-01T00:00:00.1231'" })).toHaveLength(2);
    expect(sql(`SELECT id FROM read_files('${folder}') WHERE "at" > TIMESTAMP '2030-01-01'`)).toEqual(['{"id":2}']);
    expect(sql(`SELECT * FROM read_files('${folder}') ORDER BY id`)).toEqual(await readLines(folder));
  });

  test('a decimal of fixed scale and one of any scale are one column', async () => {
    const dataset = await datasetOf(row({ n: decimalJson(5, 2) }), '', ['{"id":1,"n":"1.50"}']);
    await dataset.write(row({ n: VARIABLE_DECIMAL }), ['{"id":2,"n":{"scale":4,"value":"MDk="}}']);
    expect((await dataset.read()).map(({ n }) => n)).toEqual(['1.50', '1.2345']);
    expect(await dataset.ids('n < 1.3')).toEqual([2]);
    expect(sql(`SELECT sum(n) AS n FROM read_files('${dataset.folder}')`)).toEqual(['{"n":"2.7345"}']);
  });

  test('files that merge only as their underlying types still open', async () => {
    const folder = await folderWith({
      'a.avro': avscFile(row({ a: 'long', b: DAY }), [{ id: 1, a: 5, b: 6 }]),
      'b.avro': avscFile(row({ a: MILLIS, b: MILLIS }), [{ id: 2, a: 7, b: 8 }]),
    });
    expect(await readLines(folder)).toEqual(['{"id":1,"a":5,"b":6}', '{"id":2,"a":7,"b":8}']);
  });
});

describe('what is stored', () => {
  test('files declare the logical types, and folders spell them', async () => {
    const dataset = await datasetOf(row({ day: DAY, at: MICROS }), 'day', ['{"id":1,"day":20513,"at":1}']);
    expect(await dataset.partitions()).toEqual(['day=2026-03-01']);
    expect((await dataset.describe()).sparkDdl).toBe('id INT, day DATE, at TIMESTAMP_NTZ');
  });

  test('where files only imply them, later files and folders do as those do', async () => {
    const schema = row({ day: DAY, at: MILLIS });
    const folder = await folderWith({ 'day=20513/a.avro': avscFile(schema, [{ id: 1, day: 20513, at: 1 }]) });
    const flags = ['--schema', JSON.stringify(schema), '--partition-by', 'day', '--save-mode', 'append'];
    const input = '{"id":2,"day":"2026-03-01","at":2}\n';
    expect(runCli(['write', '-', '--from', 'json', '--out', folder, ...flags], { input })).toMatchObject({ status: 0 });
    expect(readdirSync(folder).filter((name) => name.includes('='))).toEqual(['day=20513']);
    for (const filter of ["day = '2026-03-01'", 'day = 20513'])
      expect(await readLines(folder, { filter })).toHaveLength(2);
  });
});

test('folders that count days go on doing so where the files leave the field out', async () => {
  const folder = await folderWith({ 'day=20513/a.avro': avscFile(row({}), [{ id: 1 }]) });
  const flags = ['--schema', JSON.stringify(row({ day: DAY })), '--partition-by', 'day', '--no-keep-partition-columns'];
  const args = ['write', '-', '--from', 'json', '--out', folder, '--save-mode', 'append', ...flags];
  expect(runCli(args, { input: '{"id":2,"day":20513}\n' })).toMatchObject({ status: 0 });
  expect(readdirSync(folder).filter((name) => name.includes('='))).toEqual(['day=20513']);
});

describe('partitions', () => {
  test('by the date of a Debezium time, where an infinity has none', async () => {
    const lines = ['{"id":1,"at":1772323200123456}', `{"id":2,"at":${INFINITY}}`, '{"id":3,"at":0}'];
    const dataset = await datasetOf(row({ at: MICROS }), 'date(at)', lines);
    expect(await dataset.partitions()).toEqual([
      'date=1970-01-01',
      'date=2026-03-01',
      'date=__HIVE_DEFAULT_PARTITION__',
    ]);
    dataset.damage('date=1970-01-01');
    expect(await dataset.ids("at > '2026-01-01'")).toEqual([1, 2]);
    expect(await dataset.ids("at = 'infinity'")).toEqual([2]);
  });

  test.each([
    ['seconds', 1772323200],
    ['millis', 1772323200000],
    ['micros', 1772323200000000],
  ])('by a count of %s, whose filters skip folders', async (unit, midnight) => {
    const lines = [midnight - 1, midnight, 0].map((ts, id) => JSON.stringify({ id, source: { ts } }));
    const schema = row({ source: recordJson('Source', { ts: 'long' }) });
    const dataset = await datasetOf(schema, `DATE( timestamp_${unit}(source.ts) ) as d`, lines);
    expect((await dataset.describe()).partitionBy).toEqual([`date(timestamp_${unit}(source.ts)) AS d`]);
    expect(await dataset.partitions()).toEqual(['d=1970-01-01', 'd=2026-02-28', 'd=2026-03-01']);
    dataset.damage('d=1970-01-01');
    expect(await dataset.ids(`source.ts >= ${midnight - 1}`)).toEqual([0, 1]);
    expect(await dataset.ids(`source.ts = ${midnight}`)).toEqual([1]);
  });

  test('by a timestamp that is made of a count', async () => {
    const dataset = await datasetOf(row({ ts: 'int' }), 'timestamp_seconds(ts) AS t', ['{"id":1,"ts":61}']);
    expect(await dataset.partitions()).toEqual(['t=1970-01-01 00%3A01%3A01']);
    expect(await dataset.read()).toEqual([{ id: 1, ts: 61, t: '1970-01-01T00:01:01.000Z' }]);
  });

  test.each([
    ['date(ts)', /say what it counts, as in date\(timestamp_millis\(ts\)\)/],
    ['date(timestamp_millis(at))', /leave out timestamp_millis/],
    ['date(timestamp_nanos(ts))', /not .timestamp_nanos/],
    ['timestamp_millis(date(ts))', /takes fields and functions/],
  ])('%s is refused', async (partitionBy, reason) => {
    const json = { schema: JSON.stringify(row({ ts: 'long', at: MILLIS })), partitionBy };
    expect((await (await server.fetch('/v1/datasets/no', { method: 'PUT', json })).json()).detail).toMatch(reason);
  });

  test('text with offsets compares as instants, and keeps them', async () => {
    const times = ['2026-03-01T01:00:00+02:00', '2026-02-28T23:00:00.5Z', 'infinity', '1999-01-01T00:00:00Z'];
    const lines = times.map((at, id) => JSON.stringify({ id, at }));
    const dataset = await datasetOf(row({ at: debezium('string', 'ZonedTimestamp') }), 'date(at)', lines);
    expect((await dataset.read()).map(({ at }) => at)).toEqual(times);
    const ordered = sql(`SELECT id, "at" FROM read_files('${dataset.folder}') ORDER BY "at"`);
    expect(ordered).toEqual([
      '{"id":3,"at":"1999-01-01T00:00:00.000000Z"}',
      '{"id":0,"at":"2026-02-28T23:00:00.000000Z"}',
      '{"id":1,"at":"2026-02-28T23:00:00.500000Z"}',
      '{"id":2,"at":"infinity"}',
    ]);
    dataset.damage('date=1999-01-01');
    expect(await dataset.ids("at = '2026-02-28T23:00:00Z'")).toEqual([0]);
    expect(await dataset.ids("at > '2026-02-28T23:00:00.25Z'")).toEqual([1, 2]);
  });
});

test("Google's and Confluent's messages in partitions, filters and SQL", async () => {
  const dataset = await datasetOf(ORDER_PROTO, 'year(due),month(due),hour(timestamp_millis(sent))', [
    '{"id":1,"price":{"value":"MDk=","scale":3},"due":{"year":2026,"month":3,"day":1},"rate":{"value":"+.5"}}',
    '{"id":2,"price":{"value":"Bw=="},"due":{"year":2027},"at":{"hours":24},"sent":"7200000"}',
  ]);
  expect(await dataset.partitions()).toEqual([
    'year=2026/month=3/hour=0',
    'year=2027/month=__HIVE_DEFAULT_PARTITION__/hour=2',
  ]);
  expect(await dataset.read()).toMatchObject([
    { price: '12.345', due: '2026-03-01', rate: '0.5' },
    { price: '7', due: { year: 2027, month: 0, day: 0 }, at: { hours: 24 } },
  ]);
  expect(await dataset.ids('price > 7')).toEqual([1]);
  expect(await dataset.ids("due >= '2026-03-01'")).toEqual([1]);
  expect(await dataset.ids('due.year = 2027')).toEqual([2]);
  const from = (filter = '') => `FROM read_files('${dataset.folder}', filter := '${filter}')`;
  expect(sql(`SELECT sum(price) AS sum, count(due) AS dues ${from()}`)).toEqual(['{"sum":"19.345","dues":2}']);
  expect(sql(`SELECT due + 1 AS next ${from('id = 1')}`)).toEqual(['{"next":"2026-03-02"}']);
});
