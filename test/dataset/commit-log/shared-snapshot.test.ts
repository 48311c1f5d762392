import { expect, onTestFinished, test, vi } from 'vitest';
import { idsIn, openWorld } from '../../support/datasets.js';

test('readers that ask together share a snapshot until the last is done, and a later one sees later writes', async () => {
  const world = await openWorld();
  onTestFinished(() => world.close());
  const { datasets, write, stallAt } = await world.replica();
  const pins = async () => (await world.catalog.db.selectFrom('dataset_pins').selectAll().execute()).length;
  await write('events', [1]);

  const stalling = stallAt('after list');
  const together = Promise.all([1, 2, 3].map(() => datasets.sharedSnapshot('events')));
  const wake = await stalling;
  await write('events', [2]);
  const asking = datasets.sharedSnapshot('events');
  wake();
  const [[first, second, third], later] = await Promise.all([together, asking]);
  expect([await idsIn(first.files), await idsIn(later.files), await pins()]).toEqual([[1], [1, 2], 2]);

  await Promise.all([first, second, later].map((snapshot) => snapshot.release()));
  expect([await idsIn(third.files), await pins()]).toEqual([[1], 1]);
  await third.release();
  expect(await pins()).toBe(0);

  const misspelt = [true, false].map((mayName) => datasets.sharedSnapshot('evnts', () => mayName).catch(String));
  expect((await Promise.all(misspelt)).map((message) => String(message).includes('events'))).toEqual([true, false]);
});

test('those who share a snapshot fetch a small file once, and later readers fetch it again', async () => {
  const world = await openWorld();
  onTestFinished(() => world.close());
  const { datasets, write } = await world.replica();
  await write('events', [1, 3]);
  await datasets.flush('events');
  const read = vi.spyOn(world.store, 'read');
  async function ids() {
    const { files, release } = await datasets.sharedSnapshot('events');
    return idsIn(files).finally(release);
  }

  expect(await Promise.all([ids(), ids(), ids()])).toEqual(Array(3).fill([1, 3]));
  expect(read).toHaveBeenCalledTimes(1);
  await world.store.remove(read.mock.calls[0][0]);
  const later = await Promise.allSettled([ids(), ids()]);
  expect(later).toMatchObject(Array(2).fill({ reason: { code: 'store_mismatch' } }));
});
