import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { encodeBlock, encodeHeader, newSync } from '../../src/pipeline/container/write.js';
import { crash, EVENT, openWorld, type Replica, type World } from '../support/datasets.js';
import { deadLettersOf, folderSource, logSource, range, streamInto } from './support.js';

const SEEDS = range(8, 1);
const BAD_RECORDS = ['{"id":"x","k":0}', '{"id":1}', '{"id":1,"k":0,"extra":0}', '{"id":1e99,"k":0}'];

let world: World;
let replica: Replica;
let folder: string;
beforeEach(async () => {
  world = await openWorld();
  folder = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
});
afterEach(async () => {
  await world.close();
  rmSync(folder, { recursive: true });
});

/** Gives whole numbers below a bound. */
function seeded(seed: number) {
  let state = seed * 7919;
  return (bound: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
}

/** Runs new streams until one drains its source. Commits fail before or after they take effect, and streams are stopped. */
async function runWithFaults(below: (bound: number) => number, sourceOf, options: object) {
  const totals = { records: 0, deadLetters: 0, tombstones: 0, skippedFiles: 0 };
  for (let wasStopped = true; wasStopped; ) {
    const stream = streamInto(replica.context, sourceOf(), options);
    const failedBatches: number[] = [];
    wasStopped = false;
    replica.watch = (step) => {
      if (!step.endsWith('commit') || wasStopped) return;
      const { batches } = stream.status();
      // At most two failures for a batch, since each doubles the wait.
      if (failedBatches.at(-2) !== batches && below(5) === 0) {
        failedBatches.push(batches);
        throw crash();
      }
      wasStopped = below(10) === 0;
      if (wasStopped) stream.stop();
    };
    await stream.run();
    const status = stream.status();
    for (const count of ['records', 'deadLetters', 'tombstones']) totals[count] += status[count];
    totals.skippedFiles = status.skippedFiles ?? 0;
  }
  replica.watch = () => {};
  return totals;
}

test.each(SEEDS)('every message is stored, rejected or skipped, and counted once (seed %i)', async (seed) => {
  const below = seeded(seed);
  replica = await world.replica(seed % 2 ? {} : { maxCatalogWriteBytes: 1 });
  const kinds = range(40).map(() => ['good', 'good', 'bad', 'tombstone'][below(4)]);
  const offsetsOf = (kind: string) => range(40).filter((offset) => kinds[offset] === kind);
  const bad = [...BAD_RECORDS, '', '{"id":', '\xff\x00'];
  const log = kinds.map((kind, id) => {
    if (kind === 'tombstone') return null;
    return kind === 'good' ? JSON.stringify({ id, k: below(3) }) : bad[below(bad.length)]!;
  });

  const sourceOf = () => logSource(log, { batch: 1 + below(7) }).plan;
  expect(await runWithFaults(below, sourceOf, { from: 'json', schema: EVENT, partitionBy: 'k' })).toMatchObject({
    records: offsetsOf('good').length,
    deadLetters: offsetsOf('bad').length,
    tombstones: offsetsOf('tombstone').length,
  });
  expect(await replica.ids('d')).toEqual(offsetsOf('good'));
  const letters = await deadLettersOf(replica.context, 'd');
  expect(letters.map(({ origin }) => origin.offset).sort((a, b) => a - b)).toEqual(offsetsOf('bad'));
});

test.each(SEEDS)('every row and file is stored, rejected or skipped, and counted once (seed %i)', async (seed) => {
  const below = seeded(seed);
  replica = await world.replica(seed % 2 ? {} : { maxCatalogWriteBytes: 1 });
  const rejectedIn: string[] = [];
  let [records, skippedFiles] = [0, 0];
  function rows(path: string, good: (id: number) => string, bad: string[]) {
    const lines = range(below(5)).map(() => {
      if (below(3) > 0) return good(records++);
      rejectedIn.push(path);
      return bad[below(bad.length)];
    });
    return `${[good(records++), ...lines].join('\n')}\n`;
  }
  const sync = newSync();
  const header = encodeHeader({ schema: EVENT, compression: 'uncompressed', sync });
  const container = (id: number) => Buffer.concat([header, encodeBlock(1, Buffer.from([2 * id, 0]), sync)]);
  const FILES: Record<string, (path: string) => string | Buffer> = {
    'rows.ndjson': (path) => rows(path, (id) => JSON.stringify({ id, k: 0 }), BAD_RECORDS),
    'rows.csv': (path) => `id,k\n${rows(path, (id) => `${id},1`, ['x,1', '1,', '1,2,3'])}`,
    'whole.avro': () => container(records++),
    'cut.avro': (path) => {
      rejectedIn.push(path);
      return Buffer.concat([container(0), container(0).subarray(header.length, -3)]);
    },
    'empty.csv': () => {
      skippedFiles++;
      return '';
    },
    'notes.txt': () => `note ${skippedFiles++}`,
  };
  for (const index of range(12)) {
    const [name, contentOf] = Object.entries(FILES)[below(6)]!;
    const path = join(folder, `${index}-${name}`);
    writeFileSync(path, contentOf(path));
  }

  const totals = await runWithFaults(below, () => folderSource(folder), { schema: EVENT });
  expect(totals).toMatchObject({ records, deadLetters: rejectedIn.length, skippedFiles });
  expect(await replica.ids('d')).toEqual(range(records));
  const letters = await deadLettersOf(replica.context, 'd');
  expect(letters.map(({ origin }) => origin.path).sort()).toEqual(rejectedIn.sort());
});
