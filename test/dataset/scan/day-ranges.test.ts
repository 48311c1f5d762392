import { afterAll, beforeAll, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { runScan } from '../../../src/dataset/scan/scan.js';
import { openTable } from '../../../src/dataset/scan/table.js';
import { planRead } from '../../../src/gateway/datasets/read-records.js';
import { writeRecords } from '../../../src/gateway/datasets/write-records.js';
import { openWorld, type Replica, type World } from '../../support/datasets.js';
import { record } from '../../support/scan.js';

const DAYS = ['2023-12-31', '2024-01-01', '2024-02-29', '2024-03-01', '2025-01-01'];
const schema = JSON.stringify(
  record({ d: { type: 'int', logicalType: 'date' }, at: { type: 'long', logicalType: 'timestamp-micros' } }),
);
let world: World;
let replica: Replica;
let datasets = 0;
beforeAll(async () => {
  world = await openWorld();
  replica = await world.replica();
});
afterAll(() => world.close());

test.each([
  ['year(d)', "d >= '2024-03-01'", 2, 2],
  ['year(d),month(d)', "d = '2024-02-29'", 1, 1],
  ['year(d),month(d)', "d < '2024-01-01' OR d > '2024-12-31'", 2, 2],
  ['year(d),month(d),day(d)', "d != '2024-01-01'", 4, 4],
  ['year(d),day(d)', "d = '2024-02-29'", 2, 1],
  ['month(d)', "d = '2024-02-29'", 4, 1],
  ['date(d)', "d <= '2024-01-01'", 2, 2],
  ['date(at)', "at = '2023-12-31T23:00:00Z'", 1, 1],
  ['year(at)', "at < '2024-01-01'", 1, 1],
])('by %s, %s opens %d files for %d records', async (partitionBy, filter, files, records) => {
  const name = `d${datasets++}`;
  const payloads = DAYS.map((d) => Buffer.from(JSON.stringify({ d, at: `${d}T23:00:00Z` })));
  await writeRecords(replica.context, name, { schema, partitionBy, timeZone: 'Pacific/Kiritimati' }, payloads);
  const snapshot = await replica.datasets.snapshot(name);
  const scan = planRead(await openTable(snapshot, DEFAULT_LIMITS), { filter }, DEFAULT_LIMITS);
  let found = 0;
  for await (const { count } of runScan(scan, 'json')) found += count;
  await snapshot.release();
  expect([scan.files.length, found]).toEqual([files, records]);
});
