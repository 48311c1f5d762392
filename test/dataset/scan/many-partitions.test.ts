import { mkdirSync, promises, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import { CompiledQuery } from 'kysely';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readDataset } from '../../../src/gateway/datasets/read-records.js';
import { writeRecords } from '../../../src/gateway/datasets/write-records.js';
import { DiskWatch } from '../../../src/store/files/disk-watch.js';
import { openWorld } from '../../support/datasets.js';
import { avscFile, record } from '../../support/scan.js';

const SCHEMA = JSON.stringify(
  record({ id: 'long', city: ['null', 'string'], day: ['null', { type: 'int', logicalType: 'date' }] }),
);

const rowsUpTo = (count: number) =>
  Array.from({ length: count }, (_, id) => ({ id, city: `c/${id}`, day: `${2000 + (id % 3)}-01-01` }));

async function datasetOf(rows: object[], partitionBy: string, alone = true) {
  const world = await openWorld();
  const { context, datasets } = await world.replica({ alone });
  onTestFinished(() => datasets.close().then(world.close));
  async function write(added: object[], seals = true) {
    const payloads = added.map((row) => Buffer.from(JSON.stringify(row)));
    await writeRecords(context, 'd', { from: 'json', schema: SCHEMA, partitionBy }, payloads);
    if (seals) await datasets.flush('d');
  }
  async function read(filter: string) {
    let text = '';
    for await (const { bytes } of readDataset(context, 'd', { filter }, ({ rows }) => rows, {})) {
      text += Buffer.from(bytes);
    }
    return text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  }
  await write(rows);
  return { world, datasets, write, read, folder: join(world.dataDir, 'datasets/d') };
}

/** The catalog's rows, the calls of the file system and the statements that pass over all of a dataset's files. */
async function workOf({ world }, job: () => Promise<unknown>) {
  const { db } = world.catalog;
  // Test files share their modules, so a mock would not reach those that are loaded already.
  const calls = (['readdir', 'stat', 'lstat', 'open'] as const).map((name) => vi.spyOn(promises, name));
  const queries = vi.spyOn(Object.getPrototypeOf(db.getExecutor()), 'executeQuery');
  syncBuiltinESMExports();
  await job();
  const spies = [...calls, queries];
  const [listed, statted, linksStatted, opened, results] = spies.map(({ mock }) => [...mock.settledResults]);
  const statements = queries.mock.calls.map(([query]) => query as CompiledQuery);
  for (const spy of spies) spy.mockRestore();
  syncBuiltinESMExports();
  const passes: string[] = [];
  for (const { sql, parameters } of statements.filter((statement) => /dataset_files.* where/.test(statement.sql))) {
    const { rows } = await db.executeQuery(CompiledQuery.raw(`explain query plan ${sql}`, [...parameters]));
    const isPass = ({ detail }) => /SCAN dataset_files|\(dataset_id=\?( AND added_at<\?)?\)/.test(detail);
    if (rows.some(isPass)) passes.push(sql);
  }
  return {
    rows: results.flatMap(({ value }) => value.rows).length,
    names: listed.flatMap(({ value }) => value).length,
    files: statted.length + linksStatted.length + opened.length,
    passes,
  };
}

describe.runIf(process.platform === 'linux')('the work for one partition', () => {
  test.each([
    ['id', 'id = 7'],
    ['city', "city IN ('c/7', 'none') AND id < 100"],
    ['year(day),id', "day = '2001-01-01' AND id = 7"],
  ])('by %s does not grow with the others', { timeout: 60_000 }, async (partitionBy, filter) => {
    const works: object[] = [];
    for (const count of [210, 420]) {
      const rows = rowsUpTo(count);
      const dataset = await datasetOf(rows, partitionBy);
      expect(await dataset.read(filter)).toMatchObject([rows[7]]);
      const read = await workOf(dataset, () => dataset.read(filter));
      const write = await workOf(dataset, () => dataset.write([rows[7]]));
      const readAgain = await workOf(dataset, async () => expect(await dataset.read(filter)).toHaveLength(2));
      expect([read.names, read.passes, write.passes, readAgain.passes]).toEqual([0, [], [], []]);
      await dataset.write(rows, false);
      expect(await dataset.read(filter)).toHaveLength(3);
      works.push({ read, write, readAgain, withPending: await workOf(dataset, () => dataset.read(filter)) });
    }
    expect(works[1]).toEqual(works[0]);
  });
});

test('skipping folders changes no answer', async () => {
  const odd = [
    { id: 500, city: null, day: null },
    { id: 501, city: '', day: '2001-06-01' },
  ];
  const { read, write } = await datasetOf([...rowsUpTo(210), ...odd], 'year(day),city,id');
  const ids = async (filter: string) => (await read(filter)).map(({ id }) => id).sort((a, b) => a - b);
  expect(await ids('id = 7.0 OR id = 8')).toEqual([7, 8]);
  expect(await ids('id = 7.5')).toEqual([]);
  expect(await ids("id = 7 OR city = 'c/9'")).toEqual([7, 9]);
  expect(await ids("city = ''")).toEqual([501]);
  expect(await ids('city IS NULL')).toEqual([500]);
  expect(await ids('year IS NULL')).toEqual([500]);
  expect(await ids('year = 2001 AND id > 205')).toEqual([208, 501]);
  expect(await ids('id NOT IN (7, 500) AND id IN (7, 8, 500)')).toEqual([8]);
  await write([{ id: 7, city: 'new', day: '2030-01-01' }]);
  await write([{ id: 8, city: 'new', day: '2031-01-01' }], false);
  expect(await ids("city = 'new'")).toEqual([7, 8]);
});

test('the very next read finds a file that another program has put in a skipped partition', async () => {
  const { read, folder, world } = await datasetOf(rowsUpTo(210), 'id');
  const theirs = await avscFile(record({ id: 'long', extra: 'int' }), [{ id: 7, extra: 1 }]);
  const put = (path: string) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, theirs);
  };
  const elsewhere = join(world.dataDir, 'elsewhere');
  const ways = [
    () => put(`${folder}/id=8/theirs.avro`),
    () => put(`${folder}/id=999/theirs.avro`),
    () => {
      put(`${elsewhere}/theirs.avro`);
      renameSync(elsewhere, `${folder}/id=999`);
    },
    async () => {
      mkdirSync(elsewhere);
      symlinkSync(elsewhere, `${folder}/id=999`);
      await read('id = 7');
      put(`${elsewhere}/theirs.avro`);
    },
    // More events than the kernel queues come first.
    () => {
      for (let time = 0; time < 20_000; time++) utimesSync(`${folder}/id=${time % 200}`, time, time);
      put(`${folder}/id=8/theirs.avro`);
    },
  ];
  for (const putTheirs of ways) {
    for (const _ of ['listed', 'watched'])
      expect((await read('id = 7')).map(({ extra }) => extra)).toEqual([undefined]);
    await putTheirs();
    expect((await read('id = 7')).map(({ extra }) => extra)).toEqual([1, null]);
    for (const path of ['id=8/theirs.avro', 'id=999']) rmSync(join(folder, path), { recursive: true, force: true });
  }
}, 60_000);

test.runIf(process.platform === 'linux')('the watch of a dataset that another replica deleted is closed', async () => {
  const { read, world } = await datasetOf(rowsUpTo(210), 'id');
  await read('id = 7');
  const close = vi.spyOn(DiskWatch.prototype, 'close');
  onTestFinished(() => close.mockRestore());
  const other = await world.replica();
  await other.datasets.remove('d');
  await expect(read('id = 7')).rejects.toMatchObject({ code: 'dataset_not_found' });
  expect(close).toHaveBeenCalledTimes(1);
});

test('the very next read sees what another replica has written, overwritten or declared anew', async () => {
  const { read, world } = await datasetOf(rowsUpTo(210), 'id', false);
  const other = await world.replica();
  const write = (rows: object[], options = {}) => {
    const payloads = rows.map((row) => Buffer.from(JSON.stringify(row)));
    return writeRecords(other.context, 'd', { from: 'json', schema: SCHEMA, partitionBy: 'id', ...options }, payloads);
  };
  const cities = async () => (await read('id IN (7, 900)')).map(({ city }) => city).sort();
  expect(await cities()).toEqual(['c/7']);
  await write([{ id: 900, city: 'pending' }]);
  expect(await cities()).toEqual(['c/7', 'pending']);
  await write([{ id: 900, city: 'replaced' }], { saveMode: 'overwrite', partitionOverwriteMode: 'dynamic' });
  expect(await cities()).toEqual(['c/7', 'replaced']);
  await other.datasets.remove('d');
  await write(rowsUpTo(901).slice(690));
  await other.datasets.flush('d');
  expect(await cities()).toEqual(['c/900']);
});

test('a partition that is gone from the store fails its read, and no other', async () => {
  const { read, folder } = await datasetOf(rowsUpTo(210), 'id');
  await read('id = 7');
  rmSync(`${folder}/id=7`, { recursive: true });
  await expect(read('id = 7')).rejects.toMatchObject({ code: 'store_mismatch' });
  expect(await read('id = 8')).toHaveLength(1);
});
