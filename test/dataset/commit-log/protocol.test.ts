import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { openWorld } from '../../support/datasets.js';
import { describeCrashes } from './crash-suite.js';
import { describeDeletions } from './deletion-suite.js';
import { describeInvariants } from './invariant-suite.js';
import { describeSchemaChanges } from './schema-change-suite.js';

// The interop suite runs every operation, and on PostgreSQL and S3 too.
describeCrashes('crashes on SQLite and a disk', {}, ['commit', 'a big write']);
describeDeletions('deletions on SQLite and a disk');
describeInvariants('invariants on SQLite and a disk');
describeSchemaChanges('schema changes on SQLite and a disk');

test('a slow copy that lands after its file was overwritten is taken back', async () => {
  const world = await openWorld();
  const [slow, other] = [await world.replica(), await world.replica()];
  const stalled = slow.stallAt('after publish');
  const writing = slow.write('d', [2], { saveMode: 'overwrite' });
  const wake = await stalled;
  const [{ path }] = await world.store.list('d');
  const content = await buffer(world.store.read(path));
  await other.write('d', [4], { saveMode: 'overwrite' });
  await world.store.put(path, content);
  wake();
  await writing;
  expect([await other.ids('d'), await world.idsInFolder('d')]).toEqual([[4], [4]]);
  await world.close();
});
