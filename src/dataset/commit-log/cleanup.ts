import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { runsOf } from '../../base/lists.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { forEachFile } from '../../store/files/for-each-file.js';
import { retiredPath } from '../data-file.js';
import { type DatasetRow, findRow, lockOf } from './dataset-row.js';
import { abandonStaging } from './staging.js';
import type { Storage } from './storage.js';

/** One transaction removes at most this much, since SQLite blocks the main thread while it frees pages. */
const BLOCK_BYTES_PER_PURGE = 16 * 1024 * 1024;

/** Removes the keys, pins and staging whose time is up. */
export async function expire(storage: Storage): Promise<void> {
  for (const table of ['dataset_keys', 'dataset_pins'] as const) {
    await storage.catalog.db.deleteFrom(table).where('expires_ms', '<', Date.now()).execute();
  }
  await abandonStaging(storage);
}

/** When no other process shares the catalog, all scans, jobs and leases from before this start are over. */
export async function forgetEarlierProcess({ catalog }: Storage): Promise<void> {
  await catalog.transaction([], async (transaction) => {
    // Pins need not outlive such a process. A temporary table hides the stored one of the same name, so pinning costs
    // no sync and works on a full disk.
    await sql`create temp table if not exists dataset_pins as select * from main.dataset_pins where 0`.execute(
      transaction,
    );
    await transaction.updateTable('dataset_stagings').set({ expires_ms: 0 }).execute();
    await transaction.updateTable('datasets').set({ lease_until_ms: 0 }).execute();
  });
}

/**
 * Removes the retired blocks and files that no scan and no unfinished intent needs, and at last a deleted dataset's
 * row. Scans and intents that begin later cannot need them, since they come after `row.clock`.
 */
export async function purge(storage: Storage, row: DatasetRow): Promise<void> {
  const { catalog, store } = storage;
  const { db } = catalog;
  const pins = await db.selectFrom('dataset_pins').select('at').where('dataset_id', '=', row.id).execute();
  const intents = await db.selectFrom('dataset_intents').select('at').where('dataset_id', '=', row.id).execute();
  const finishedThrough = Math.min(row.clock, ...intents.map(({ at }) => at - 1));

  // A scan also needs the rows of files that were added after it began, or it would take those for others' files.
  const files = await db
    .selectFrom('dataset_files')
    .select('id')
    .where('dataset_id', '=', row.id)
    .where('retired_at', '<=', Math.min(finishedThrough, ...pins.map(({ at }) => at)))
    .execute();
  for (const ids of inChunks(files.map(({ id }) => id))) {
    await forEachFile(ids, (id) => store.remove(retiredPath(id)));
    await db.deleteFrom('dataset_files').where('id', 'in', ids).execute();
  }

  const retired = await db
    .selectFrom('dataset_blocks')
    .select(['added_at', 'retired_at', 'bytes'])
    .where('dataset_id', '=', row.id)
    .where('retired_at', '<=', finishedThrough)
    .execute();
  const unseen = retired.filter(
    (block) => !pins.some(({ at }) => block.added_at <= at && at < (block.retired_at ?? 0)),
  );
  for (const chunk of inChunks(unseen)) {
    for (const run of runsOf(chunk, ({ bytes }) => bytes, BLOCK_BYTES_PER_PURGE)) {
      const ticks = run.map((block) => block.added_at);
      await catalog.transaction([], async (transaction) => {
        for (const table of ['dataset_blocks', 'dataset_block_data'] as const) {
          await transaction.deleteFrom(table).where('dataset_id', '=', row.id).where('added_at', 'in', ticks).execute();
        }
      });
      await setImmediate();
    }
  }

  if (row.declaration === null && pins.length + intents.length === 0) await dropRow(storage, row);
}

async function dropRow({ catalog }: Storage, row: DatasetRow): Promise<void> {
  await catalog.transaction([lockOf(row.name)], async (transaction) => {
    const current = await findRow(transaction, row.name);
    if (current?.id !== row.id || current.declaration !== null || current.clock !== row.clock) return;
    for (const table of ['dataset_schemas', 'dataset_file_ages'] as const) {
      await transaction.deleteFrom(table).where('dataset_id', '=', row.id).execute();
    }
    await transaction.deleteFrom('datasets').where('id', '=', row.id).execute();
  });
}
