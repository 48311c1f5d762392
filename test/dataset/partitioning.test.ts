import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeRecords } from '../../src/gateway/datasets/write-records.js';
import { folderOf } from '../../src/store/files/file-store.js';
import { decodeContainer } from '../support/avro-files.js';
import { EVENT, openWorld, type Replica, type World } from '../support/datasets.js';

let world: World;
let replica: Replica;
let datasets = 0;
beforeAll(async () => {
  world = await openWorld();
  replica = await world.replica();
});
afterAll(() => world.close());

const avro = (type: unknown) => JSON.stringify({ type: 'record', name: 'R', fields: [{ name: 'v', type }] });
const logical = (type: string, logicalType: string, more = {}) => avro({ type, logicalType, ...more });
const proto = (field: string) => `syntax = "proto3"; import "google/protobuf/timestamp.proto";
  import "google/protobuf/wrappers.proto"; message M { ${field} v = 1; enum E { OFF = 0; ON = 1; } message In { string s = 1; } }`;

async function written(options: object, lines: string[], extras = {}) {
  const name = `d${datasets++}`;
  const payloads = lines.map((line) => Buffer.from(line));
  await writeRecords(replica.context, name, { from: 'json', ...options }, payloads, extras);
  const snapshot = await replica.datasets.snapshot(name);
  const decode = (files) =>
    Promise.all(files.map(async (file) => ({ folder: folderOf(file.path), ...(await decodeContainer(file.read())) })));
  return { files: await decode(snapshot.files), letters: await decode(snapshot.deadLetters).finally(snapshot.release) };
}

const NULL = '__HIVE_DEFAULT_PARTITION__';

test.each([
  [avro(['null', 'string']), 'v', '"a/b=c" | "9:30%" | null', `v=a%2Fb%3Dc | v=9%3A30%25 | v=${NULL}`],
  [avro('string'), 'V AS k', '"" | "007"', `k=${NULL} | k=007`],
  [avro('string'), 'v', '"a._COPYING_"', 'v=a._COPYING%5F'],
  [avro('boolean'), 'v', 'true | false', 'v=true | v=false'],
  [avro('long'), 'v', '-1 | 4294967295', 'v=-1 | v=4294967295'],
  [avro('double'), 'v', '1 | 0.0001 | 1e7 | -0.0 | "NaN"', 'v=1.0 | v=1.0E-4 | v=1.0E7 | v=-0.0 | v=NaN'],
  [avro('float'), 'v', '2.7', 'v=2.7'],
  [avro({ type: 'enum', name: 'E', symbols: ['A', 'B'] }), 'v', '"B"', 'v=B'],
  [logical('bytes', 'decimal', { precision: 5, scale: 2 }), 'v', '1.5 | -0.05', 'v=1.50 | v=-0.05'],
  [logical('int', 'date'), 'v', '"0001-01-05"', 'v=0001-01-05'],
  [logical('int', 'date'), 'year(v),month(v),day(v)', '"2024-02-29"', 'year=2024/month=2/day=29'],
  [
    logical('long', 'timestamp-millis'),
    'v',
    '"2024-01-05T03:04:05.120Z" | "2024-01-05T03:04:00Z"',
    'v=2024-01-05 03%3A04%3A05.12 | v=2024-01-05 03%3A04%3A00',
  ],
  [logical('long', 'timestamp-micros'), 'date(v),hour(v)', '"1969-12-31T23:59:59.999750Z"', 'date=1969-12-31/hour=23'],
  [avro('string'), 'date(v)', '"2026-01-01T01:00:00+02:00" | "2026-01-01"', 'date=2025-12-31 | date=2026-01-01'],
  [proto('uint64'), 'v', '"18446744073709551615" | null', 'v=18446744073709551615 | v=0'],
  [proto('optional int32'), 'v', '0 | null', `v=0 | v=${NULL}`],
  [proto('E'), 'v', 'null | "ON" | 9', 'v=OFF | v=ON | v=9'],
  [proto('In'), 'v.s', '{"s":"x"} | {}', `s=x | s=${NULL}`],
  [proto('google.protobuf.Int32Value'), 'v', '0 | 3 | null', `v=0 | v=3 | v=${NULL}`],
  [proto('google.protobuf.Timestamp'), 'year(v)', '"2026-01-01T00:00:00Z" | null', `year=2026 | year=${NULL}`],
  [proto('google.protobuf.Timestamp'), 'v', '"1970-01-01T00:00:00.5Z"', 'v=1970-01-01 00%3A00%3A00.5'],
])('case %#: %s by %s', async (schema, partitionBy, values, folders) => {
  const lines = values.split(' | ').map((value) => `{"v":${value}}`);
  const { files } = await written({ schema, partitionBy }, lines);
  expect(files.map(({ folder }) => folder).join(' | ')).toBe(folders);
});

test('dates follow the time zone, as Intl has it', async () => {
  const instants = fc.sample(fc.integer({ min: -2e12, max: 4e12 }), { numRuns: 200, seed: 1 });
  const timeZone = 'America/St_Johns';
  const options = { schema: logical('long', 'timestamp-millis'), partitionBy: 'date(v),hour(v)', timeZone };
  const { files } = await written(
    options,
    instants.map((v) => JSON.stringify({ v })),
  );
  const clock = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  const expected = instants.map((v) => `${v} ${clock.format(v).replace(/(.*) 0?(\d+):.*/, 'date=$1/hour=$2')}`);
  expect(files.flatMap(({ folder, records }) => records.map(({ v }) => `${v} ${folder}`)).sort()).toEqual(
    expected.sort(),
  );
});

test('_ingest_time is the time of the write', async () => {
  const today = () => `date=${new Date().toISOString().slice(0, 10)}`;
  const before = today();
  const { files } = await written({ schema: avro('int'), partitionBy: 'date(_ingest_time)' }, ['{"v":1}']);
  expect([before, today()]).toContain(files[0].folder);
});

test.each([
  [avro('string'), '"yesterday"', 'expected an ISO date'],
  [logical('long', 'timestamp-millis'), '9223372036854775807', 'years 1 to 9999'],
])('a value that is no date is a bad record', async (schema, value, detail) => {
  await expect(written({ schema, partitionBy: 'year(v)' }, [`{"v":${value}}`])).rejects.toMatchObject({
    record: 0,
    path: 'v',
    detail: expect.stringContaining(detail),
  });
});

test('each payload keeps its trailing columns and its origin', async () => {
  const lines = ['{"id":1,"k":1}', 'junk', '{"id":2,"k":1}'];
  const trailing = {
    fields: [{ name: 'offset', type: { kind: 'long' } }],
    values: { bytes: Buffer.of(20, 22, 24), ends: Uint32Array.of(1, 2, 3) },
  };
  const originOf = (index: number) => ({ topic: 't', offset: 10 + index });
  const { files, letters } = await written({ schema: EVENT, mode: 'PERMISSIVE' }, lines, { trailing, originOf });
  expect(files[0].records).toEqual([
    { id: 1, k: 1, offset: 10 },
    { id: 2, k: 1, offset: 12 },
  ]);
  expect(letters[0].records).toMatchObject([
    { origin: { topic: 't', offset: 11 }, payload: Buffer.from('junk').toJSON() },
  ]);
});

test.each([
  ['string', '"a"', '""', 'shares its folder with null'],
  [['null', 'string'], 'null', '""', 'shares its folder with null'],
  [
    { type: 'long', logicalType: 'timestamp-millis' },
    '"2026-10-25T02:30:00Z"',
    '"2026-10-25T00:30:00Z"',
    'comes twice',
  ],
])('a left-out column of %j refuses a value that its folder cannot give back', async (type, good, bad, reason) => {
  const schema = avro(type).replace('"fields":[', '"fields":[{"name":"id","type":"int"},');
  const options = { schema, partitionBy: 'v', timeZone: 'Europe/Paris', mode: 'PERMISSIVE' };
  const lines = [good, bad].map((v, id) => `{"id":${id},"v":${v}}`);
  expect((await written(options, lines)).letters).toEqual([]);
  const { files, letters } = await written({ ...options, keepPartitionColumns: false }, lines);
  expect(files.flatMap(({ records }) => records)).toEqual([{ id: 0 }]);
  expect(JSON.stringify(letters[0].records)).toContain(reason);
});

test('records keep their partition and their order while the table of partitions grows', async () => {
  const records = Array.from({ length: 6000 }, (_, id) => ({ id, k: ((id * 7) % 1500) - 700 }));
  const { files } = await written(
    { schema: EVENT, partitionBy: 'k' },
    records.map((record) => JSON.stringify(record)),
  );
  expect(files).toHaveLength(1500);
  for (const file of files) expect(file.records).toEqual(records.filter(({ k }) => `k=${k}` === file.folder));
});
