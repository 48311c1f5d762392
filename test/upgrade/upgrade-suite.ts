import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startGateway, type TestGateway } from '../support/gateway.js';
import {
  contentsOf,
  DATASETS,
  get,
  KEYED_WRITES,
  linesOf,
  send,
  WATCHED_PLACEHOLDER,
  watchFolder,
  write,
} from './scenario.js';

const FIXTURES = join(import.meta.dirname, 'fixtures');

/** Puts a fixture's catalog in place, runs `statements` on it, and returns the settings that name it. */
export type RestoreCatalog = (saved: Buffer, statements: string, dataDir: string) => Promise<{ catalog?: string }>;

/**
 * Makes a catalog as if it had been written here and just now: its pending records are not due, its idempotency keys
 * have not expired, and its stream watches this run's folder. The position's id is computed as the releases did it.
 */
function relocation(watched: string) {
  const nameIn = (folder: string) => JSON.stringify(['arrivals', '', `files ${folder}`]);
  const id = createHash('sha256').update(nameIn(watched)).digest('base64url').slice(0, 16);
  return `
    update dataset_blocks set created_ms = ${Date.now()};
    update dataset_keys set expires_ms = ${Date.now() + 3_600_000};
    update stream_checkpoints set id = '${id}', name = '${nameIn(watched)}' where name = '${nameIn(WATCHED_PLACEHOLDER)}';
    update stream_marks set checkpoint_id = '${id}';`;
}

/** What each earlier release stored must open whole. The tests of a release build on each other. */
export function describeUpgrades(engine: 'sqlite' | 'postgres', catalogFile: string, restore: RestoreCatalog) {
  describe.each(readdirSync(FIXTURES))(`what %s stored with ${engine}`, (version) => {
    const fixture = join(FIXTURES, version, engine);
    const stored = JSON.parse(readFileSync(join(fixture, 'contents.json'), 'utf8'));
    // The dead letters of 0.1.0 show the columns that they lack with their defaults.
    for (const path of Object.keys(stored).filter((key) => key.endsWith('/dead-letters'))) {
      stored[path] = stored[path].map((line) => line.replace(/("payload":"[^"]*")\}$/, '$1,"key":null,"headers":[]}'));
    }
    let root: string;
    let watched: string;
    let settings: Record<string, unknown>;
    let gateway: TestGateway;
    const post = async (path: string) => JSON.parse(await send(gateway.url, { method: 'POST', path }));
    const recordsOf = (name: string) => linesOf(gateway.url, `/v1/datasets/${name}/records`);

    beforeAll(async () => {
      root = realpathSync(mkdtempSync(join(tmpdir(), 'serdegate-upgrade-')));
      const dataDir = join(root, 'data');
      cpSync(join(fixture, 'datasets'), join(dataDir, 'datasets'), { recursive: true });
      const folder = watchFolder(root);
      watched = folder.watched;
      const saved = gunzipSync(readFileSync(join(fixture, catalogFile)));
      const catalog = await restore(saved, relocation(watched), dataDir);
      settings = { ...catalog, dataDir, config: folder.config, sealAfter: '1h' };
      gateway = await startGateway(settings);
    });
    afterAll(async () => {
      await gateway?.stop();
      rmSync(root, { recursive: true });
    });

    test('records, dead letters and subjects read the same', async () => {
      expect(await contentsOf(gateway.url)).toEqual(stored);
    });

    test('a repeated write gets its first reply, and stores nothing', async () => {
      const replies = [];
      for (const call of KEYED_WRITES) replies.push(JSON.parse(await send(gateway.url, call)));
      expect(replies).toEqual([
        { written: 1, rejected: 0 },
        { written: 1, rejected: 1 },
      ]);
      expect(await contentsOf(gateway.url)).toEqual(stored);
    });

    test('sealing, compaction and a restart change no record', async () => {
      for (const name of DATASETS) {
        await post(`/v1/datasets/${name}/flush`);
        await post(`/v1/datasets/${name}/compact`);
      }
      await gateway.stop();
      gateway = await startGateway(settings);
      const sealed = structuredClone(stored);
      for (const name of DATASETS) sealed[`/v1/datasets/${name}`].pendingRecords = 0;
      expect(await contentsOf(gateway.url)).toEqual(sealed);
    });

    test('the stream takes a new file, and none that it had taken', async () => {
      writeFileSync(join(watched, 'd.csv'), 'n,Unit Price\n4,0.75\n');
      const status = async () => JSON.parse(await get(gateway.url, '/v1/streams/arrivals'));
      await expect.poll(status).toMatchObject({ lag: 0, records: 1, deadLetters: 0 });
      await expectAdded('arrivals', { n: 4, Unit_Price: 0.75 });
    });

    test.each([
      ['bookings', { check_in: '2026-05-01', amount: '9.99', id: 10, note: 'new' }],
      ['users', { id: 10, full_name: 'Di', tags: ['c'] }],
      ['events', { id: 10, k: '007' }],
    ])('a write to %s joins its records, in the same columns', async (name, record) => {
      await send(gateway.url, write(name, [record]));
      await expectAdded(name, record);
    });

    test('a CSV file joins the columns that its header made', async () => {
      const body = 'Order Id,price ($),city\n4,1.5,Graz\n';
      const path = '/v1/datasets/sales/records?inferSchema=true';
      await send(gateway.url, { method: 'POST', path, headers: { 'content-type': 'text/csv' }, body });
      await expectAdded('sales', { Order_Id: 4, price: 1.5, city: 'Graz' });
    });

    test('its dead letters stay through a replay that cannot cure them, and go with a deletion that they match', async () => {
      const path = '/v1/datasets/bookings';
      expect(await post(`${path}/dead-letters/replay`)).toEqual({ written: 0, rejected: 2 });
      const deleted = await send(gateway.url, { method: 'DELETE', path: `${path}/records?filter=id<=3` });
      expect(JSON.parse(deleted)).toEqual({ deleted: 2, deletedDeadLetters: 1, unreadableDeadLetters: 1 });
    });

    async function expectAdded(name: string, record: object) {
      const before: string[] = stored[`/v1/datasets/${name}/records`];
      const after = await recordsOf(name);
      expect(after.filter((line) => before.includes(line))).toEqual(before);
      expect(after.filter((line) => !before.includes(line)).map((line) => JSON.parse(line))).toMatchObject([record]);
    }
  });
}
