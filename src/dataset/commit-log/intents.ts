import { GatewayError } from '../../base/errors.js';
import type { CatalogTransaction } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import type { Tables } from '../../store/catalog/tables.js';
import { ArchivedFile, joinPath } from '../../store/files/file-store.js';
import { forEachFile } from '../../store/files/for-each-file.js';
import { retiredPath } from '../data-file.js';
import { REPLACING_SIGN } from '../folder.js';
import { type DatasetRow, saveRow } from './dataset-row.js';
import { advanceMarker } from './marker.js';
import { claimStaging, type Staging } from './staging.js';
import { newId, type Storage } from './storage.js';

export type FileRow = Tables['dataset_files'];
export type DatasetRef = Pick<DatasetRow, 'id' | 'name'>;

/**
 * Commits a change of files: the staged ones join the dataset, and `retire` takes out what they replace, all at one
 * tick. From here on the change has happened, and any process may carry it out in the store.
 */
export async function recordIntent(
  transaction: CatalogTransaction,
  row: DatasetRow,
  staging: Staging | undefined,
  retire?: (at: number) => Promise<void>,
): Promise<void> {
  const at = ++row.clock;
  await retire?.(at);
  if (staging) await claimStaging(transaction, staging);
  for (const chunk of inChunks(staging?.files ?? [])) {
    const files = chunk.map(({ schemaId, sortsAt, ...file }) => ({
      ...file,
      id: newId(),
      dataset_id: row.id,
      schema_id: schemaId || null,
      sorts_at: sortsAt ?? null,
      added_at: at,
    }));
    await transaction.insertInto('dataset_files').values(files).execute();
  }
  await saveRow(transaction, row);
  await transaction.insertInto('dataset_intents').values({ dataset_id: row.id, at }).execute();
  await transaction
    .updateTable('dataset_store')
    .set((store) => ({ last_intent: store('last_intent', '+', 1) }))
    .execute();
}

/**
 * Carries out a dataset's intents, oldest first. Every step can be repeated and does nothing the second time, so
 * replicas may overlap, and one that wakes late changes nothing.
 */
export async function finishIntents(storage: Storage, dataset: DatasetRef): Promise<void> {
  const { catalog, store } = storage;
  const intents = await catalog.db
    .selectFrom('dataset_intents')
    .select('at')
    .where('dataset_id', '=', dataset.id)
    .orderBy('at')
    .execute();
  if (intents.length === 0) return;
  // The marker goes first, so that no file is ever newer than it.
  await advanceMarker(storage);
  const files = catalog.db.selectFrom('dataset_files').selectAll().where('dataset_id', '=', dataset.id);
  for (const { at } of intents) {
    const retired = await files.where('retired_at', '=', at).execute();
    // The sign tells readers that have no catalog to wait, since old and new files lie side by side.
    const sign = joinPath(dataset.name, REPLACING_SIGN);
    if (retired.length > 0) await store.put(sign, new Uint8Array());
    const added = files.where('added_at', '=', at);
    const published = await added.execute();
    await forEachFile(published, (file) => publish(storage, dataset, file));
    await forEachFile(retired, (file) => hide(storage, dataset, file));
    if (retired.length > 0) await store.remove(sign);
    const intent = catalog.db.deleteFrom('dataset_intents').where('dataset_id', '=', dataset.id).where('at', '=', at);
    if (!(await intent.returning('at').executeTakeFirst()))
      await undoLatePublish(storage, dataset, published, await added.execute());
  }
}

export function pathOf(dataset: DatasetRef, file: FileRow): string {
  return joinPath(dataset.name, file.folder, file.name);
}

async function publish({ catalog, store }: Storage, dataset: DatasetRef, file: FileRow): Promise<void> {
  const path = pathOf(dataset, file);
  if (await store.publish(path)) return;
  // The file is neither staged nor published. That is right only if others finished this intent and have since retired the file.
  const unfinished = await catalog.db
    .selectFrom('dataset_intents')
    .select('at')
    .where('dataset_id', '=', dataset.id)
    .where('at', '=', file.added_at)
    .executeTakeFirst();
  if (unfinished) {
    throw new GatewayError(
      'storage_unavailable',
      `the staged copy of ${path} was removed from the store; restore it, or start once with --adopt-files`,
    );
  }
}

async function hide({ store }: Storage, dataset: DatasetRef, file: FileRow): Promise<void> {
  const path = pathOf(dataset, file);
  // An archived file cannot be moved. No running scan could read it either, so it is removed at once.
  await store
    .move(path, retiredPath(file.id))
    .catch((error: unknown) => (error instanceof ArchivedFile ? store.remove(path) : Promise.reject(error)));
}

/** Another replica finished the intent first. In a bucket, our slower copy may have arrived after the file was retired. */
async function undoLatePublish(
  storage: Storage,
  dataset: DatasetRef,
  published: FileRow[],
  current: FileRow[],
): Promise<void> {
  const rows = new Map(current.map((row) => [row.id, row]));
  await forEachFile(published, async (file) => {
    const row = rows.get(file.id);
    if (!row) await storage.store.remove(pathOf(dataset, file));
    else if (row.retired_at !== null) await hide(storage, dataset, file);
  });
}
