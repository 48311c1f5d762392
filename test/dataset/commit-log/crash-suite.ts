import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { backUp } from '../../../src/dataset/backup.js';
import { changeDeclaration } from '../../../src/gateway/datasets/change-declaration.js';
import { deleteRecords } from '../../../src/gateway/datasets/delete-records.js';
import { replayDeadLetters } from '../../../src/gateway/datasets/replay-dead-letters.js';
import { writeRecords } from '../../../src/gateway/datasets/write-records.js';
import { deadLettersOf } from '../../stream/support.js';
import {
  type Backend,
  EVENT,
  idsIn,
  openWorld,
  type Replica,
  type World,
  writeReplayable,
} from '../../support/datasets.js';
import { unpack } from '../../support/restore.js';

const BEFORE = [1, 2, 3, 4, 5, 6];
const TABLES = [
  'blocks',
  'block_data',
  'files',
  'intents',
  'stagings',
  'pins',
  'keys',
  'schemas',
  'readings',
  'erasures',
  'file_ages',
];
const KEY = { idempotencyKey: 'key' };

interface Scenario {
  run(replica: Replica, name: string): Promise<unknown>;
  before?: number[];
  /** The ids afterwards; none for a dataset that is gone. */
  after: number[];
  staged?: boolean;
  /** Adds to what every scenario starts with. */
  prepare?(replica: Replica, name: string): Promise<unknown>;
  /** How many dead letters there are before, and none afterwards. */
  deadLetters?: number;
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
  deletion: { run: (replica, name) => replica.datasets.remove(name).catch(unlessGone), after: [] },
  'deletion by filter': {
    prepare: (replica, name) => writeReplayable(replica, name, [7]),
    run: (replica, name) => deleteRecords(replica.context, name, { filter: 'id IN (1, 4, 7)' }),
    after: [2, 3, 5, 6],
    deadLetters: 1,
  },
  expiry: {
    async prepare(replica, name) {
      // The records that lack the column read as its default, which is long past.
      const on = { name: 'on', type: { type: 'int', logicalType: 'date' }, default: 0 };
      const schema = JSON.stringify({ ...JSON.parse(EVENT), fields: [...JSON.parse(EVENT).fields, on] });
      const rows = [
        { id: 7, k: 1, on: '2999-01-01' },
        { id: 8, k: 1, on: '2001-01-01' },
      ];
      await writeRecords(replica.context, name, { from: 'json', schema }, { bytes: Buffer.from(JSON.stringify(rows)) });
      await changeDeclaration(replica.context, name, { retain: '30d', retainBy: 'on' });
    },
    run: (replica, name) => replica.datasets.expiry.expire(name),
    before: [...BEFORE, 7, 8],
    after: [7],
  },
  replay: {
    prepare: (replica, name) => writeReplayable(replica, name, [7, 8]),
    run: (replica, name) => replayDeadLetters(replica.context, name, {}),
    after: [...BEFORE, 7, 8],
    deadLetters: 2,
  },
};

function unlessGone(error) {
  if (error.code !== 'dataset_not_found') throw error;
  return [];
}

async function stateOf(replica: Replica, name: string) {
  const deadLetters = await deadLettersOf(replica.context, name).catch(unlessGone);
  return { ids: await replica.ids(name).catch(unlessGone), deadLetters: deadLetters.length };
}

/** What a gateway finds in a backup that is taken now. Its folder must agree once all is sealed. */
async function restoredState({ datasets }: Replica, name: string) {
  const world = await openWorld({}, await unpack(backUp(datasets)));
  const replica = await world.replica({ alone: true });
  const state = await stateOf(replica, name);
  await replica.datasets.upkeep.flushAll();
  expect([await world.idsInFolder(name), replica.failures]).toEqual([state.ids, []]);
  await world.close();
  return state;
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
      const { run, prepare, before = BEFORE, after, staged, deadLetters = 0 } = SCENARIOS[title]!;
      const survivor = await world.replica();
      const name = 'events';
      let crashes = 0;
      for (let finished = false; !finished; crashes++) {
        // Two files in a partition, and pending blocks.
        await survivor.write(name, [1, 2], { saveMode: 'errorIfExists' });
        await survivor.write(name, [3]);
        await survivor.datasets.flush(name);
        await survivor.write(name, [4, 5, 6]);
        await prepare?.(survivor, name);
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
        const [undone, done] = [
          { ids: before, deadLetters },
          { ids: after, deadLetters: 0 },
        ];
        // The backup comes first, while the intent may still be unfinished.
        const restored = world.catalog.shared ? undefined : await restoredState(survivor, name);
        const seen = await stateOf(survivor, name);
        expect(acknowledged ? [done] : [undone, done]).toContainEqual(seen);
        if (restored) expect(restored).toEqual(seen);
        await run(survivor, name);
        await survivor.datasets.upkeep.flushAll();
        expect(await survivor.ids(name).catch(unlessGone)).toEqual(after);
        expect(await world.idsInFolder(name)).toEqual(after);
        expect(await idsIn(scan.files)).toEqual(before);

        await scan.release();
        await survivor.datasets.remove(name).catch(unlessGone);
        vi.setSystemTime(Date.now() + 2 * 3_600_000);
        await survivor.datasets.upkeep.round();
        await survivor.datasets.upkeep.round();
        expect((await world.store.list('')).map(({ path }) => path)).toEqual(['_serdegate/marker.json']);
      }
      expect(crashes).toBeGreaterThan(1);
      expect(survivor.failures).toEqual([]);
      for (const table of TABLES) {
        expect([table, await world.count(`dataset_${table}`)]).toEqual([table, 0]);
      }
      expect(await world.count('datasets')).toBe(0);
    });
  });
}
