import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { listDataFiles } from '../../src/dataset/folder.js';
import { writeFolder } from '../../src/gateway/datasets/write-folder.js';
import { DiskStore } from '../../src/store/files/disk.js';
import { filesBelow, readFolder } from '../support/avro-files.js';
import { crash, EVENT, idsIn, openWorld, watchedStore } from '../support/datasets.js';

const scratch = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
let folders = 0;
const fresh = () => new DiskStore(join(scratch, String(folders++)));
afterAll(() => rmSync(scratch, { recursive: true }));
afterEach(() => vi.useRealTimers());

function write(store, ids: unknown[], options = {}) {
  const bytes = Buffer.from(JSON.stringify(ids.map((id) => ({ id, k: Number(id) % 2 }))));
  const context = { limits: DEFAULT_LIMITS, registry: undefined as never };
  return writeFolder(context, store, { schema: EVENT, partitionBy: 'k', ...options }, { bytes }, { source: 'file' });
}
const ids = async (store) => idsIn((await listDataFiles(store)).filter(({ path }) => path.includes('part-')));

test('the save modes, which never remove what is not data', async () => {
  const store = fresh();
  await write(store, [1, 2]);
  expect(readdirSync(store.location)).toEqual(['_SUCCESS', 'k=0', 'k=1']);
  const keepsakes = ['.hidden.avro', 'k=1/notes.txt', 'backup/old.avro'];
  mkdirSync(join(store.location, 'backup'));
  for (const path of keepsakes) writeFileSync(join(store.location, path), 'mine');
  await expect(write(store, [3])).rejects.toThrow('--save-mode');
  expect(await write(store, [3], { saveMode: 'ignore' })).toBeUndefined();
  await write(store, [3], { saveMode: 'append' });
  await expect(write(store, [3], { saveMode: 'append', partitionBy: 'id' })).rejects.toThrow('by k, not by id');
  const clashing = { saveMode: 'append', schema: EVENT.replace('"int"', '"string"') };
  await expect(write(store, ['3'], clashing)).rejects.toThrow('cannot merge');
  await expect(write(store, [4, 'bad'], { saveMode: 'overwrite' })).rejects.toMatchObject({ record: 1 });
  await write(store, [4], { saveMode: 'overwrite', partitionOverwriteMode: 'dynamic' });
  expect(await ids(store)).toEqual([1, 3, 4]);
  await write(store, [6], { saveMode: 'overwrite' });
  expect(await ids(store)).toEqual([6]);
  expect(filesBelow(store.location)).toEqual(expect.arrayContaining(keepsakes));
});

test('a failed write leaves no folder, and an empty folder counts as one', async () => {
  const store = fresh();
  await expect(write(store, ['bad'])).rejects.toThrow();
  expect(existsSync(store.location)).toBe(false);
  mkdirSync(store.location);
  await expect(write(store, [1])).rejects.toMatchObject({ code: 'dataset_exists' });
});

test('no records give a file with only a header', async () => {
  const store = fresh();
  await write(store, [], { partitionBy: undefined });
  expect(await readFolder(store.location)).toMatchObject([{ schema: { name: 'Event' }, records: [] }]);
});

test('a crash at any step of an overwrite leaves the old records or the new', async () => {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  const outcomes = new Set<string>();
  for (let crashAt = 0, dead = true; dead; crashAt++) {
    const store = fresh();
    await write(store, [1, 2]);
    let steps = 0;
    dead = false;
    const dying = watchedStore(store, (step) => {
      dead ||= step.startsWith('after') && !step.endsWith('list') && steps++ === crashAt;
      if (dead) throw crash();
    });
    await write(dying, [3, 4], { saveMode: 'overwrite' }).catch(() => {});
    const seen = await ids(store);
    outcomes.add(seen.join());
    vi.setSystemTime(Date.now() + 3_600_000);
    await write(store, [5], { saveMode: 'append' });
    const forOthers = (await readFolder(store.location)).flatMap(({ records }) => records.map(({ id }) => id));
    expect(forOthers.sort()).toEqual([...seen, 5]);
    expect(existsSync(join(store.location, '_serdegate'))).toBe(false);
  }
  expect([...outcomes]).toEqual(['1,2', '3,4']);
});

test('a journal cannot point outside its folder', async () => {
  const store = fresh();
  await store.put('_serdegate/writes/x.json', Buffer.from('{"format":1,"added":["../victim"],"retired":[]}'));
  await expect(listDataFiles(store)).rejects.toThrow('damaged');
});

test('files behind a link are read, but no overwrite or deletion removes them', async () => {
  const [archive, store, world] = [fresh(), fresh(), await openWorld()];
  const gateway = await world.replica();
  await write(archive, [1]);
  await write(store, [2]);
  await gateway.write('d', [2]);
  await gateway.datasets.flush('d');
  for (const folder of [store.location, join(world.store.location, 'd')]) {
    symlinkSync(join(archive.location, 'k=1'), join(folder, 'k=1'));
  }
  await expect(write(store, [3], { saveMode: 'overwrite' })).rejects.toThrow('k=1 is a link');
  await expect(gateway.write('d', [3], { saveMode: 'overwrite' })).rejects.toThrow('k=1 is a link');
  await expect(gateway.datasets.remove('d')).rejects.toThrow('k=1 is a link');
  expect([await ids(archive), await ids(store), await gateway.ids('d')]).toEqual([[1], [1, 2], [1, 2]]);
  await world.close();
});

test.each([
  ['overwrite', 3],
  ['errorIfExists', 1],
  ['ignore', 1],
])('of three writes at once under %s, one leaves its records', async (saveMode, successes) => {
  const { location } = fresh();
  const writes = [2, 4, 6].map((id) => write(new DiskStore(location), [id, id + 1], { saveMode }));
  const outcomes = await Promise.allSettled(writes);
  expect(outcomes.filter(({ value }) => value)).toHaveLength(successes);
  for (const { reason } of outcomes) expect([undefined, 'dataset_exists']).toContain(reason?.code);
  expect(['2,3', '4,5', '6,7']).toContain((await ids(new DiskStore(location))).join());
});

test.each(['snappy', 'uncompressed'])(
  'a large %s write over large and small partitions keeps every byte',
  async (compression) => {
    const schema = EVENT.replace(']', ',{"name":"text","type":"string"}]');
    const records = Array.from({ length: 7000 }, (_, id) => ({
      id,
      k: id % 3 === 0 ? id % 40 : 0,
      text: createHash('shake128', { outputLength: 800 }).update(String(id)).digest('hex'),
    }));
    const store = fresh();
    const bytes = Buffer.from(records.map((record) => JSON.stringify(record)).join('\n'));
    const context = { limits: DEFAULT_LIMITS, registry: undefined as never };
    await writeFolder(context, store, { schema, partitionBy: 'k', compression }, { bytes }, {});
    const stored = (await readFolder(store.location)).flatMap((file) => file.records).sort((a, b) => a.id - b.id);
    expect(stored).toEqual(records);
  },
);

test("a gateway's folder is not read while a compaction has its records in it twice", async () => {
  const world = await openWorld();
  const gateway = await world.replica();
  for (const id of [2, 4]) await gateway.write('d', [id]).then(() => gateway.datasets.flush('d'));
  const stalled = gateway.stallAt('after publish');
  const compacting = gateway.datasets.compact('d');
  const wake = await stalled;
  expect(await world.idsInFolder('d')).toEqual([2, 2, 4, 4]);
  const folder = new DiskStore(join(world.store.location, 'd'));
  expect(await ids(watchedStore(folder, (step) => step === 'after list' && setTimeout(wake, 50)))).toEqual([2, 4]);
  await compacting;
  await world.close();
});
