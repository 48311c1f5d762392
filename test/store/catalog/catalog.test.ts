import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { openCatalog } from '../../../src/store/catalog/catalog.js';
import { isDataDirInUse } from '../../../src/store/catalog/data-dir.js';

let dataDir;
beforeEach(() => {
  dataDir = mkdtempSync(join(tmpdir(), 'serdegate-'));
});
afterEach(() => rmSync(dataDir, { recursive: true }));

test('a data folder opens once at a time', async () => {
  const catalog = await openCatalog({ dataDir });
  await expect(openCatalog({ dataDir })).rejects.toMatchObject({ code: 'data_dir_in_use' });
  expect(await isDataDirInUse(dataDir)).toBe(true);
  await catalog.probe();
  await catalog.close();
  expect(await isDataDirInUse(dataDir)).toBe(false);
  await (await openCatalog({ dataDir })).close();
});

test('a catalog from a newer release is refused', async () => {
  const catalog = await openCatalog({ dataDir });
  await catalog.db.updateTable('catalog_versions').set({ version: 99 }).execute();
  await catalog.close();
  await expect(openCatalog({ dataDir })).rejects.toMatchObject({ code: 'catalog_too_new' });
  expect(await isDataDirInUse(dataDir)).toBe(false);
});

test('a full disk fails the transaction as unavailable, and the next one works', async () => {
  const catalog = await openCatalog({ dataDir });
  await sql`create table t (n bigint, b blob)`.execute(catalog.db);
  const insert = (bytes) => catalog.transaction([], (t) => sql`insert into t values (${2 ** 52}, ${bytes})`.execute(t));
  await sql`pragma max_page_count = 100`.execute(catalog.db);
  await expect(insert(Buffer.alloc(1 << 20))).rejects.toMatchObject({ code: 'storage_unavailable' });
  await insert(Buffer.from('hi'));
  await insert(Buffer.alloc(0));
  const { rows } = await catalog.snapshot((t) => sql`select * from t`.execute(t));
  expect(rows.map(({ n, b }) => [n, [...b]])).toEqual([
    [2 ** 52, [104, 105]],
    [2 ** 52, []],
  ]);
  await catalog.close();
});

test('a file that is no catalog is named', async () => {
  writeFileSync(join(dataDir, 'catalog.sqlite'), 'something else entirely'.repeat(100));
  await expect(openCatalog({ dataDir })).rejects.toThrow(/cannot open the catalog in .*not a database/);
  expect(await isDataDirInUse(dataDir)).toBe(false);
});

test('another kind of URL is refused without being echoed', async () => {
  await expect(openCatalog({ dataDir, url: 'mysql://me:secret@db' })).rejects.toThrow(/^catalog must be a postgres/);
});
