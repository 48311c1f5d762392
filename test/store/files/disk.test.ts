import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openFileStore } from '../../../src/store/files/open.js';
import { describeStore } from './store-suite.js';

const scratch = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
let stores = 0;
const open = () => openFileStore(join(scratch, String(stores++)));
afterAll(() => rmSync(scratch, { recursive: true }));

describeStore('a disk', open);

test('a failure is an outage that names no path, and leaves nothing staged', async () => {
  const store = await open();
  async function* fillsTheDisk() {
    yield Buffer.from('half');
    throw Object.assign(new Error(`no space in ${scratch}`), { code: 'ENOSPC' });
  }
  await expect(store.stage('d/file', fillsTheDisk())).rejects.toMatchObject({
    code: 'storage_unavailable',
    detail: 'the file store failed (ENOSPC)',
  });
  expect(await store.list('')).toEqual([]);
});

test.each(['gs://bucket/prefix', 's3://'])('%s is not taken for a local folder', async (location) => {
  await expect(openFileStore(location)).rejects.toMatchObject({ code: 'invalid_option' });
});

test('links that lead in a circle are named', async () => {
  const store = await open();
  await store.put('a/file', Buffer.from('x'));
  for (const name of ['up', 'up2']) symlinkSync('..', join(store.location, 'a', name));
  await expect(store.list('')).rejects.toThrow(/the link a\/up2? leads in a circle/);
});
