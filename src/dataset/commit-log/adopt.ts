import { GatewayError } from '../../base/errors.js';
import { sumOf } from '../../base/lists.js';
import type { CatalogTransaction } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { folderOf, joinPath } from '../../store/files/file-store.js';
import { forEachFile } from '../../store/files/for-each-file.js';
import { DAMAGED_FOLDER, SET_ASIDE_FOLDER } from '../data-file.js';
import { type DatasetRow, findRow, lockOf, saveRow } from './dataset-row.js';
import { finishIntents, pathOf } from './intents.js';
import { overwriteMarker } from './marker.js';
import { checksumOf, findDamagedBlocks, pendingGroups } from './pending.js';
import type { Storage } from './storage.js';

/**
 * Makes the catalog agree with the store. Files that it does not know count as others' files from then on, and files
 * that are gone are forgotten. Returns the datasets in which pending records were set aside.
 */
export async function adoptFiles(storage: Storage, catalogIsBehind: boolean): Promise<string[]> {
  const doubtful: string[] = [];
  for (const row of await storage.catalog.db.selectFrom('datasets').selectAll().execute()) {
    if (await adoptDataset(storage, row, catalogIsBehind)) doubtful.push(row.name);
  }
  await overwriteMarker(storage);
  for (const row of await storage.catalog.db.selectFrom('datasets').selectAll().execute()) {
    await finishIntents(storage, row);
  }
  return doubtful;
}

async function adoptDataset({ catalog, store }: Storage, row: DatasetRow, catalogIsBehind: boolean): Promise<boolean> {
  const intents = await catalog.db
    .selectFrom('dataset_intents')
    .select('at')
    .where('dataset_id', '=', row.id)
    .execute();
  const unfinished = new Set(intents.map(({ at }) => at));
  const files = await catalog.db.selectFrom('dataset_files').selectAll().where('dataset_id', '=', row.id).execute();
  const staged = files.filter((file) => unfinished.has(file.added_at));
  await forEachFile(staged, (file) => store.publish(pathOf(row, file)));

  const present = new Set((await store.list(row.name)).map(({ path }) => path));
  const gone = files.filter(
    (file) => (file.retired_at === null || unfinished.has(file.added_at)) && !present.has(pathOf(row, file)),
  );
  for (const file of files) present.delete(pathOf(row, file));
  const withNewFiles = new Set([...present].map(folderOf));

  return catalog.transaction([lockOf(row.name)], async (transaction) => {
    if ((await findRow(transaction, row.name))?.clock !== row.clock) {
      throw new GatewayError('store_mismatch', 'another replica is writing; stop all replicas before --adopt-files');
    }
    for (const ids of inChunks(gone.map(({ id }) => id))) {
      await transaction.deleteFrom('dataset_files').where('id', 'in', ids).execute();
    }
    // If an unfinished intent has lost a staged file, the blocks and files that it was to replace count again.
    for (const { folder, schema_id, added_at, retired_at } of gone) {
      if (retired_at !== null || !unfinished.has(added_at)) continue;
      for (const table of ['dataset_blocks', 'dataset_files'] as const) {
        await transaction
          .updateTable(table)
          .set({ retired_at: null })
          .where('dataset_id', '=', row.id)
          .where('folder', '=', folder)
          .where('schema_id', '=', schema_id)
          .where('retired_at', '=', added_at)
          .execute();
      }
    }
    const hadDamage = await setDamagedBlocksAside(transaction, row);
    const pending = await transaction
      .selectFrom('dataset_blocks')
      .select(['folder', 'bytes'])
      .where('dataset_id', '=', row.id)
      .where('retired_at', 'is', null)
      .execute();
    // In a partition with files that the catalog does not know, the pending records may be in those files already.
    const doubtful = [...new Set(pending.map(({ folder }) => folder))].filter(
      (folder) => catalogIsBehind && withNewFiles.has(joinPath(row.name, folder)),
    );
    for (const folder of doubtful) {
      await transaction
        .updateTable('dataset_blocks')
        .set({ folder: joinPath(SET_ASIDE_FOLDER, folder) })
        .where('dataset_id', '=', row.id)
        .where('folder', '=', folder)
        .where('retired_at', 'is', null)
        .execute();
    }
    await saveRow(transaction, { ...row, pending_bytes: sumOf(pending, ({ bytes }) => bytes) });
    return hadDamage || doubtful.length > 0;
  });
}

/** Their bytes are taken as they are, so that they can be sealed and examined. Returns whether there were any. */
async function setDamagedBlocksAside(transaction: CatalogTransaction, dataset: DatasetRow): Promise<boolean> {
  const damaged = await findDamagedBlocks(
    transaction,
    dataset,
    await pendingGroups(transaction, dataset.id, dataset.clock),
  );
  for (const { row, data } of damaged) {
    await transaction
      .updateTable('dataset_blocks')
      .set({
        folder: DAMAGED_FOLDER,
        bytes: data.length,
        checksum: checksumOf({ count: row.records, bytes: data }),
        damaged: null,
      })
      .where('dataset_id', '=', dataset.id)
      .where('added_at', '=', row.added_at)
      .execute();
  }
  return damaged.length > 0;
}
