import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { type Backend, idsIn, openWorld, type Replica, type World } from '../../support/datasets.js';

const BEFORE = [1, 2, 3, 4, 5, 6];
const KEY = { idempotencyKey: 'key' };

interface Scenario {
  run(replica: Replica, name: string): Promise<unknown>;
  /** The ids afterwards; none for a dataset that is gone. */
  after: number[];
  staged?: boolean;
}

const SCENARIOS: Record<string, Scenario> = {
  commit: { run: (replica, name) => replica.write(name, [7, 8], {}, KEY), after: [...BEFORE, 7, 8] },
  'a big write': {
    run: (replica, name) => replica.write(name, [7, 8], {}, KEY),
    after: [...BEFORE, 7, 8],
    staged: true,
  },
  seal: { run: (replica, name) => replica.datasets.flush(name), after: BEFORE },
  overwrite: { run: (replica, name) => replica.write(name, [7, 8], { saveMode: 'overwrite' }, KEY), after: [7, 8] },
  'dynamic overwrite': {
    run: (replica, name) => replica.write(name, [8], { saveMode: 'overwrite', partitionOverwriteMode: 'dynamic' }, KEY),
    after: [1, 3, 5, 8],
  },
  compaction: { run: (replica, name) => replica.datasets.compact(name), after: BEFORE },
  deletion: { run: (replica, name) => replica.datasets.remove(name, 'dataset').catch(unlessGone), after: [] },
};

function unlessGone(error) {
  if (error.code !== 'dataset_not_found') throw error;
  return [];
}

/** Kills a process at each step of each operation in turn, and has another carry on. */
export function describeCrashes(title: string, backend: Backend = {}, operations = Object.keys(SCENARIOS)) {
  describe(title, () => {
    let world: World;
    beforeEach(async () => {
      vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
      world = await openWorld(backend);
    });
    afterEach(async () => {
      vi.useRealTimers();
      await world.close();
    });

    test.each(operations)('a crash at any step of %s loses and doubles nothing', async (title) => {
      const { run, after, staged } = SCENARIOS[title]!;
      const survivor = await world.replica();
      const name = 'events';
      let crashes = 0;
      for (let finished = false; !finished; crashes++) {
        // Two files in a partition, and pending blocks.
        await survivor.write(name, [1, 2], { saveMode: 'errorIfExists' });
        await survivor.write(name, [3]);
        await survivor.datasets.flush(name);
        await survivor.write(name, [4, 5, 6]);
        const scan = await survivor.datasets.snapshot(name);

        const victim = await world.replica(staged ? { maxCatalogWriteBytes: 0 } : {});
        let steps = 0;
        victim.watch = (step) => {
          // The instant before a step is the instant after the last one.
          if (step.startsWith('after') && !step.endsWith('list')) victim.dead = steps++ === crashes;
        };
        const acknowledged = await run(victim, name).then(
          () => true,
          (error) => (victim.dead ? false : Promise.reject(error)),
        );
        finished = !victim.dead;

        const visibleToOthers = await world.idsInFolder(name);
        expect([...BEFORE, 7, 8]).toEqual(expect.arrayContaining(visibleToOthers));
        const seen = await survivor.ids(name).catch(unlessGone);
        expect(acknowledged ? [after] : [BEFORE, after]).toContainEqual(seen);
        await run(survivor, name);
        await survivor.datasets.upkeep.flushAll();
        expect(await survivor.ids(name).catch(unlessGone)).toEqual(after);
        expect(await world.idsInFolder(name)).toEqual(after);
        expect(await idsIn(scan.files)).toEqual(BEFORE);

        await scan.release();
        await survivor.datasets.remove(name, 'dataset').catch(unlessGone);
        vi.setSystemTime(Date.now() + 2 * 3_600_000);
        await survivor.datasets.upkeep.round();
        await survivor.datasets.upkeep.round();
        expect((await world.store.list('')).map(({ path }) => path)).toEqual(['_serdegate/marker.json']);
      }
      expect(crashes).toBeGreaterThan(1);
      expect(survivor.failures).toEqual([]);
      for (const table of ['blocks', 'block_data', 'files', 'intents', 'stagings', 'pins', 'keys', 'schemas']) {
        expect([table, await world.count(`dataset_${table}`)]).toEqual([table, 0]);
      }
      expect(await world.count('datasets')).toBe(0);
    });
  });
}
