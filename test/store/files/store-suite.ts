import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { type FileStore, readText } from '../../../src/store/files/file-store.js';

const ODD_PATH = 'd/k=a%2Fb é+&<?#\uffff/part.avro';

export function describeStore(title: string, open: () => Promise<FileStore>) {
  describe(title, () => {
    const paths = async (store: FileStore, folder = '') =>
      (await store.list(folder, (name) => name.startsWith('_'))).map(({ path }) => path);

    test('a staged file is unseen until it is published, which works once', async () => {
      const store = await open();
      const chunks = Array.from({ length: 10 }, () => randomBytes(1024 * 1024));
      await store.stage(ODD_PATH, Readable.from(chunks));
      expect([await paths(store), await store.stat(ODD_PATH), await store.exists()]).toEqual([[], undefined, false]);
      for (const _ of [1, 2]) expect(await store.publish(ODD_PATH)).toBe(true);
      expect(await paths(store)).toEqual([ODD_PATH]);
      expect((await buffer(store.read(ODD_PATH))).equals(Buffer.concat(chunks))).toBe(true);
      expect((await buffer(store.read(ODD_PATH, 9 * 2 ** 20))).equals(chunks[9])).toBe(true);
      await store.remove(ODD_PATH);
      await store.publish(ODD_PATH);
      expect([await paths(store), await store.exists()]).toEqual([[], false]);
    });

    test('what was discarded cannot be published', async () => {
      const store = await open();
      await store.stage(ODD_PATH, Readable.from([Buffer.from('x')]));
      await store.discard(ODD_PATH);
      expect(await store.publish(ODD_PATH)).toBe(false);
      expect(await store.list('')).toEqual([]);
    });

    test('moves and removals may be repeated', async () => {
      const store = await open();
      await store.put(ODD_PATH, Buffer.from('x'));
      await store.put('dd/other', Buffer.from('y'));
      for (const _ of [1, 2]) await store.move(ODD_PATH, 'd/_hidden/file');
      expect([await paths(store, 'd'), await readText(store, 'd/_hidden/file')]).toEqual([[], 'x']);
      for (const _ of [1, 2]) await store.remove('d/_hidden/file');
      await expect(buffer(store.read('d/_hidden/file'))).rejects.toMatchObject({ code: 'file_not_found' });
      expect(await store.list('')).toMatchObject([{ path: 'dd/other', bytes: 1 }]);
    });
  });
}
