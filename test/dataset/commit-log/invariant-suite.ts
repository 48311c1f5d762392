import { buffer } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { storeFailure } from '../../../src/store/files/file-store.js';
import { type Backend, idsIn, openWorld, type Replica, type World } from '../../support/datasets.js';

const HOUR_MS = 3_600_000;
const range = (count: number, first = 0) => Array.from({ length: count }, (_, index) => first + index);
const later = (ms: number) => vi.setSystemTime(Date.now() + ms);

/** What must hold while replicas stall, overlap and wake late. */
export function describeInvariants(title: string, backend: Backend = {}) {
  describe(title, () => {
    let world: World;
    let a: Replica;
    let b: Replica;
    beforeEach(async () => {
      vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
      world = await openWorld(backend);
      [a, b] = [await world.replica(), await world.replica()];
    });
    afterEach(async () => {
      vi.useRealTimers();
      await world.close();
    });

    async function expectOnly(ids: number[]) {
      expect(await b.ids('d')).toEqual(ids);
      await b.datasets.flush('d');
      expect(await world.idsInFolder('d')).toEqual(ids);
    }

    async function writeFiles(...batches: number[][]) {
      for (const ids of batches) {
        await b.write('d', ids);
        await b.datasets.flush('d');
      }
    }

    /** Starts `work` on the first replica, runs `meanwhile` while it is stalled, and gives its outcome. */
    async function stalled(step: string, work: () => Promise<unknown>, meanwhile: () => Promise<unknown>) {
      const stall = a.stallAt(step);
      const outcome = work().catch((error) => error);
      const wake = await stall;
      await meanwhile();
      wake();
      return outcome;
    }

    test('a seal claims its blocks, so a late one doubles nothing', async () => {
      await a.write('d', range(20));
      await stalled(
        'after stage',
        () => a.datasets.flush('d'),
        () => writeFiles(range(30, 20)),
      );
      await expectOnly(range(50));
      expect(await world.count('dataset_stagings')).toBe(0);
    });

    test('a late seal does not bring back what was overwritten', async () => {
      await a.write('d', [2]);
      await stalled(
        'after stage',
        () => a.datasets.flush('d'),
        () => b.write('d', [4], { saveMode: 'overwrite' }),
      );
      await expectOnly([4]);
    });

    test('a compaction claims its inputs', async () => {
      await writeFiles([2], [4]);
      await stalled(
        'after stage',
        () => a.datasets.compact('d'),
        () => b.datasets.compact('d'),
      );
      await expectOnly([2, 4]);
    });

    test('staging is marked before it is removed, and then cannot be claimed', async () => {
      a = await world.replica({ maxCatalogWriteBytes: 0 });
      await b.write('d', [1]);
      let cleanup;
      let resumeCleanup;
      const outcome = await stalled(
        'after stage',
        () => a.write('d', [2]),
        async () => {
          later(2 * HOUR_MS);
          const stall = b.stallAt('after discard');
          cleanup = b.datasets.upkeep.round();
          resumeCleanup = await stall;
        },
      );
      resumeCleanup();
      await cleanup;
      expect(outcome).toMatchObject({ code: 'storage_unavailable' });
      await expectOnly([1]);
    });

    test('intents run in order', async () => {
      await a.write('d', [2]);
      const failPublishing = (step) => {
        if (step === 'before publish') throw storeFailure('EIO', undefined);
      };
      // Both are committed while the store fails: the overwrite must hide the very file that the seal publishes.
      const stall = b.stallAt('after stage');
      const overwrite = b.write('d', [4], { saveMode: 'overwrite' });
      const wake = await stall;
      a.watch = b.watch = failPublishing;
      await expect(a.datasets.flush('d')).rejects.toThrow('EIO');
      wake();
      await overwrite;
      expect(await world.count('dataset_intents')).toBe(2);
      b.watch = () => {};
      await expectOnly([4]);
    });

    test('publishing consumes the staging, so a replica that wakes late cannot publish again', async () => {
      await a.write('d', [2]);
      const outcome = await stalled(
        'before publish',
        () => a.datasets.flush('d'),
        async () => {
          await b.write('d', [4], { saveMode: 'overwrite' });
          await b.datasets.upkeep.round();
        },
      );
      expect(outcome).toEqual({ files: 1, records: 1 });
      await expectOnly([4]);
    });

    test('a stalled replica is taken over when its lease runs out', async () => {
      await a.write('d', [2]);
      later(61_000);
      await stalled(
        'after stage',
        () => a.datasets.upkeep.round(),
        async () => {
          await b.datasets.upkeep.round();
          expect(await world.idsInFolder('d')).toEqual([]);
          later(16_000);
          await b.datasets.upkeep.round();
          expect(await world.idsInFolder('d')).toEqual([2]);
        },
      );
      await expectOnly([2]);
      expect(a.failures).toEqual([]);
    });

    test.each(['before list', 'after list'])('a read is one snapshot, whatever happens %s', async (step) => {
      await writeFiles([2]);
      await b.write('d', [4]);
      const seen = await stalled(
        step,
        () => a.ids('d'),
        async () => {
          await writeFiles([6]);
          await b.datasets.compact('d');
          await b.datasets.upkeep.round();
        },
      );
      expect(seen).toEqual([2, 4]);
    });

    test("a listing adds others' files, and a scan keeps them through an overwrite", async () => {
      await b.write('other', [8], { saveMode: 'overwrite' });
      const [{ path }] = await world.store.list('other');
      await a.write('d', [2]);
      await world.store.put('d/k=0/theirs', await buffer(world.store.read(path)));
      await world.store.put('d/README.txt', Buffer.from('not data'));
      const scan = await a.datasets.snapshot('d');
      const seen = await stalled(
        'before list',
        () => a.ids('d'),
        () => b.write('d', [4], { saveMode: 'overwrite' }),
      );
      await b.datasets.upkeep.round();
      expect([seen, await idsIn(scan.files), await b.ids('d')]).toEqual([[2, 8], [2, 8], [4]]);
      await b.datasets.remove('d');
      expect((await world.store.list('d')).map((file) => file.path)).toEqual(['d/README.txt']);
    });

    test('what is retired stays for a running scan, and goes after it', async () => {
      await writeFiles([2]);
      await b.write('d', [4]);
      const scan = await a.datasets.snapshot('d');
      await b.write('d', [6], { saveMode: 'overwrite' });
      await b.datasets.upkeep.round();
      expect([await idsIn(scan.files), await world.idsInFolder('d')]).toEqual([[2, 4], [6]]);
      await scan.release();
      await b.datasets.upkeep.round();
      expect([await world.store.list('_serdegate/retired'), await world.count('dataset_block_data')]).toEqual([[], 0]);
    });

    test('a restart leaves nothing of the staging that was under way', async () => {
      await a.write('d', [2]);
      a.watch = (step) => {
        a.dead = step === 'after stage';
      };
      await expect(a.datasets.flush('d')).rejects.toThrow();
      // Other replicas could still be at work, so theirs must expire first.
      if (world.catalog.shared) later(2 * HOUR_MS);
      await (await world.replica({ alone: true })).datasets.upkeep.round();
      expect([await world.count('dataset_stagings'), await world.store.list('_serdegate/staging')]).toEqual([0, []]);
      await expectOnly([2]);
    });

    test('a scan whose pin expired before it listed anything fails too', async () => {
      await b.write('d', [2]);
      const outcome = await stalled(
        'after commit',
        () => a.ids('d'),
        async () => {
          await b.datasets.flush('d');
          later(HOUR_MS);
          await b.datasets.upkeep.round();
          await b.datasets.upkeep.round();
        },
      );
      expect(outcome).toMatchObject({ code: 'storage_unavailable' });
    });

    test('after a failed write, the probe fails until writing works again', async () => {
      a.watch = (step) => {
        if (step === 'before commit') throw storeFailure('ENOSPC', undefined);
      };
      await expect(a.write('d', [2])).rejects.toThrow('ENOSPC');
      await expect(a.datasets.writes.probe()).rejects.toThrow('ENOSPC');
      a.watch = () => {};
      await a.datasets.writes.probe();
      expect([await world.count('dataset_stagings'), await world.store.list('_serdegate/staging')]).toEqual([0, []]);
    });

    test('a scan whose pin expired fails rather than ending short', async () => {
      await writeFiles([2]);
      await b.write('d', [4]);
      const scan = await a.datasets.snapshot('d');
      await b.write('d', [6], { saveMode: 'overwrite' });
      later(HOUR_MS);
      await b.datasets.upkeep.round();
      await b.datasets.upkeep.round();
      expect(scan.files).toHaveLength(2);
      for (const file of scan.files) await expect(idsIn([file])).rejects.toThrow();
      await scan.release();
    });

    test.each([
      ['small', {}],
      ['big', { maxCatalogWriteBytes: 0 }],
    ])('a guard commits with its %s write, or refuses it alone', async (_, settings) => {
      a = await world.replica(settings);
      await world.catalog.db.schema.createTable('positions').addColumn('position', 'integer').execute();
      const { db } = world.catalog;
      await db.insertInto('positions').values({ position: 0 }).execute();
      const from = (start: number) => ({
        async guard(transaction) {
          const { position } = await transaction.selectFrom('positions').selectAll().executeTakeFirst();
          await transaction
            .updateTable('positions')
            .set({ position: position + 10 })
            .execute();
          if (position !== start) throw new Error('fenced');
        },
      });
      await a.write('d', []);
      const outcomes = await Promise.allSettled([
        a.write('d', [1], {}, from(0)),
        a.write('d', [1], {}, from(0)),
        a.write('d', [2]),
      ]);
      expect(outcomes.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: { message: 'fenced' } }]);
      expect(await db.selectFrom('positions').selectAll().execute()).toEqual([{ position: 10 }]);
      await expectOnly([1, 2]);
    });

    test('concurrent writes share a commit, and one key is written once', async () => {
      await a.write('d', []);
      let commits = 0;
      a.watch = (step) => {
        if (step === 'after commit') commits++;
      };
      const writes = range(60).flatMap((id) =>
        [a, a, b].map((replica) => replica.write('d', [id], {}, { idempotencyKey: `key ${id}` })),
      );
      expect(new Set((await Promise.all(writes)).map(({ written }) => written))).toEqual(new Set([1]));
      expect(commits).toBeLessThan(60);
      await expectOnly(range(60));
    });

    test('of two writes that want an empty dataset, one wins', async () => {
      const outcome = await stalled(
        'after stage',
        () => a.write('d', [2], { saveMode: 'errorIfExists' }),
        () => b.write('d', [4], { saveMode: 'errorIfExists' }),
      );
      expect(outcome).toMatchObject({ code: 'dataset_exists' });
      await expectOnly([4]);
    });

    test('a write does not land in a dataset that was declared otherwise meanwhile', async () => {
      await a.write('d', [2]);
      const outcome = await stalled(
        'before commit',
        () => a.write('d', [4]),
        async () => {
          await b.datasets.remove('d');
          await b.write('d', [6], { partitionBy: 'id' });
        },
      );
      expect(outcome).toMatchObject({ code: 'dataset_conflict' });
      await expectOnly([6]);
    });

    test('compaction copies the blocks of files of one schema', async () => {
      const fields = [
        { name: 'k', type: 'int' },
        { name: 'id', type: 'long' },
      ];
      const schema = JSON.stringify({ type: 'record', name: 'Event', fields });
      await writeFiles([2], [4]);
      await b.write('d', [6], { schema });
      await b.datasets.flush('d');
      const contents = async () =>
        Promise.all((await world.store.list('d')).map(({ path }) => buffer(world.store.read(path))));
      // A file's last block lies between its last two sync markers.
      const blocks = (await contents()).map((file) =>
        file.subarray(file.lastIndexOf(file.subarray(-16), -17) + 16, -16),
      );
      expect(await a.datasets.compact('d')).toEqual({ filesBefore: 3, filesAfter: 2 });
      const merged = Buffer.concat(await contents());
      expect(blocks.map((block) => block.length > 4 && merged.includes(block))).toEqual([true, true, true]);
      await expectOnly([2, 4, 6]);
    });

    test('idempotency keys expire', async () => {
      const write = () => a.write('d', [2], {}, { idempotencyKey: 'key' });
      await write();
      later(23 * HOUR_MS);
      await a.datasets.upkeep.round();
      await write();
      await expectOnly([2]);
      later(2 * HOUR_MS);
      await a.datasets.upkeep.round();
      expect(await world.count('dataset_keys')).toBe(0);
    });

    test('past the bound on pending bytes writes are refused, until the store is back', async () => {
      a = await world.replica({ maxPendingBytes: 10 });
      a.watch = (step) => {
        if (step === 'before stage') throw storeFailure('ENOSPC', undefined);
      };
      await a.write('d', range(5));
      await a.datasets.upkeep.round();
      await expect(a.write('d', [5])).rejects.toMatchObject({ code: 'backlog_full', category: 'unavailable' });
      a.watch = () => {};
      later(5000);
      await a.datasets.upkeep.round();
      await a.write('d', [5]);
      await expectOnly(range(6));
    });

    test('a partition is sealed by its own size', async () => {
      a = await world.replica({ sealBytes: 6 });
      await a.write('d', [1, 2, 4, 6]);
      await a.datasets.upkeep.round();
      expect(await world.idsInFolder('d')).toEqual([2, 4, 6]);
    });

    test('another catalog is refused until it is told to adopt the files', async () => {
      await writeFiles([2]);
      const other = await openWorld({ ...backend, store: async () => world.store });
      try {
        await expect(other.replica()).rejects.toThrow(/another catalog.*--adopt-files/);
        const adopter = await other.replica({ adopt: true });
        await expect(adopter.write('d', [4], { partitionBy: 'id' })).rejects.toThrow('partitioned by k, not by id');
        await adopter.write('d', [4]);
        expect(await (await other.replica()).ids('d')).toEqual([2, 4]);
        await expect(world.replica()).rejects.toMatchObject({ code: 'store_mismatch' });
      } finally {
        await other.close();
      }
    });

    test('an older catalog is refused, and adopting doubles none of its pending records', async () => {
      await writeFiles([2], [4]);
      await a.datasets.upkeep.round();
      await a.write('d', [1, 6]);
      const { db } = world.catalog;
      const tables = ['dataset_store', 'datasets', 'dataset_blocks', 'dataset_block_data', 'dataset_files'];
      const backup = await Promise.all(tables.map((table) => db.selectFrom(table).selectAll().execute()));
      await (await world.replica({ sealBytes: 4 })).write('d', [8]);
      await (await world.replica({ sealBytes: 4 })).datasets.upkeep.round();
      await a.datasets.compact('d');
      for (const [index, table] of tables.entries()) {
        await db.deleteFrom(table).execute();
        await db.insertInto(table).values(backup[index]).execute();
      }
      await expect(world.replica()).rejects.toThrow('older');
      await world.replica({ adopt: true });
      await expectOnly([1, 2, 4, 6, 8]);
      expect(await world.idsInFolder('d/_set_aside')).toEqual([6]);
    });

    test.each([1, 3])('a catalog that loses %i seals under a running gateway publishes nothing', async (lost) => {
      await writeFiles([2]);
      await a.write('d', [4]);
      const { db } = world.catalog;
      const tables = ['dataset_store', 'datasets', 'dataset_blocks', 'dataset_block_data', 'dataset_files'];
      const standby = await Promise.all(tables.map((table) => db.selectFrom(table).selectAll().execute()));
      await writeFiles(...range(lost, 3).map((n) => [2 * n]));
      const published = await world.idsInFolder('d');
      const marker = await buffer(world.store.read('_serdegate/marker.json'));
      for (const [index, table] of tables.entries()) {
        await db.deleteFrom(table).execute();
        await db.insertInto(table).values(standby[index]).execute();
      }

      const mismatch = { code: 'store_mismatch', message: expect.stringMatching(/older.*failover.*--adopt-files/) };
      await expect(a.datasets.flush('d')).rejects.toMatchObject(mismatch);
      await expect(a.write('d', [1])).rejects.toMatchObject(mismatch);
      await expect(b.ids('d')).rejects.toMatchObject(mismatch);
      await expect(b.datasets.writes.probe()).rejects.toMatchObject(mismatch);
      // Other intents may bring the catalog's count up to the marker's.
      await db.updateTable('dataset_store').set({ last_intent: 100 }).execute();
      later(61_000);
      await b.datasets.upkeep.round();
      expect(b.failures).toMatchObject([mismatch]);
      expect(await world.idsInFolder('d')).toEqual(published);
      expect(await buffer(world.store.read('_serdegate/marker.json'))).toEqual(marker);

      await world.replica({ adopt: true });
      await a.write('d', [1]);
      await expectOnly([1, ...published]);
    });

    test('an intent is not carried out in a store that another catalog has taken', async () => {
      await a.write('d', [2]);
      const marker = Buffer.from('{"format":1,"catalog":"another","intent":0}');
      a.watch = async (step) => {
        if (step === 'after commit' && (await world.count('dataset_intents')) > 0) {
          await world.store.put('_serdegate/marker.json', marker);
        }
      };
      await expect(a.datasets.flush('d')).rejects.toThrow('another catalog');
      expect(await world.idsInFolder('d')).toEqual([]);
    });

    test('records whose staged file was removed by hand come back from the catalog on adoption', async () => {
      await a.write('d', [2]);
      a.watch = (step) => {
        a.dead = step === 'before publish';
      };
      await expect(a.datasets.flush('d')).rejects.toThrow();
      const file = await world.catalog.db.selectFrom('dataset_files').selectAll().executeTakeFirstOrThrow();
      await world.store.discard(`d/${file.folder}/${file.name}`);
      await expect(b.ids('d')).rejects.toThrow('--adopt-files');
      await b.datasets.upkeep.round();
      await world.replica({ adopt: true });
      await expectOnly([2]);
    });
  });
}
