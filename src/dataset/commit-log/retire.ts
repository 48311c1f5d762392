import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import type { CatalogTransaction } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import type { Tables } from '../../store/catalog/tables.js';
import { folderOf, nameOf } from '../../store/files/file-store.js';
import { type DataFile, requireRemovable } from '../data-file.js';
import { DEAD_LETTER_FOLDER } from '../dead-letters.js';
import type { DatasetRow } from './dataset-row.js';
import { noteRemoval } from './scrub.js';
import { newId } from './storage.js';

type Condition = (row: ExpressionBuilder<Tables, 'dataset_blocks' | 'dataset_files'>) => Expression<SqlBool>;

/** What an overwrite or a deletion takes out: all records, those and the dead letters too, or some folders. */
export type RetireScope = 'records' | 'everything' | ReadonlySet<string>;

/** Others' files, as a snapshot listed them. The snapshot must stay pinned until they are retired. */
export interface ForeignFiles {
  listedAt: number;
  files: readonly DataFile[];
}

export async function retireScope(
  transaction: CatalogTransaction,
  row: DatasetRow,
  at: number,
  scope: RetireScope,
  foreign: ForeignFiles,
): Promise<void> {
  for (const condition of conditionsOf(scope)) {
    await retireBlocks(transaction, row, at, condition);
    await retireFiles(transaction, row, at, condition);
  }
  const files = foreign.files.filter(({ path }) => typeof scope === 'string' || scope.has(folderOf(path)));
  await retireForeign(transaction, row, at, { ...foreign, files });
  await noteRemoval(transaction, row, at);
}

/** Returns how many files it retired. Those that another job retired first do not count. */
export async function retireForeign(
  transaction: CatalogTransaction,
  row: DatasetRow,
  at: number,
  foreign: ForeignFiles,
): Promise<number> {
  const taken = await transaction
    .selectFrom('dataset_files')
    .select(['folder', 'name'])
    .where('dataset_id', '=', row.id)
    .where('retired_at', '>', foreign.listedAt)
    .execute();
  const takenPaths = new Set(taken.map(({ folder, name }) => `${folder}/${name}`));
  requireRemovable(foreign.files);
  const rows = foreign.files
    .map(({ path, bytes }) => ({ folder: folderOf(path), name: nameOf(path), bytes }))
    .filter(({ folder, name }) => !takenPaths.has(`${folder}/${name}`))
    .map((file) => ({ ...file, id: newId(), dataset_id: row.id, records: 0, added_at: 0, retired_at: at }));
  for (const chunk of inChunks(rows)) await transaction.insertInto('dataset_files').values(chunk).execute();
  return rows.length;
}

/** Returns how many blocks it retired. Those that another job retired first do not count. */
export async function retireBlocks(
  transaction: CatalogTransaction,
  row: DatasetRow,
  at: number,
  condition: Condition,
): Promise<number> {
  const retired = await transaction
    .updateTable('dataset_blocks')
    .set({ retired_at: at })
    .where('dataset_id', '=', row.id)
    .where('retired_at', 'is', null)
    .where(condition)
    .returning('bytes')
    .execute();
  for (const { bytes } of retired) row.pending_bytes -= bytes;
  return retired.length;
}

/** Returns how many files it retired. Those that another job retired first do not count. */
export async function retireFiles(
  transaction: CatalogTransaction,
  row: DatasetRow,
  at: number,
  condition: Condition,
): Promise<number> {
  const { numUpdatedRows } = await transaction
    .updateTable('dataset_files')
    .set({ retired_at: at })
    .where('dataset_id', '=', row.id)
    .where('retired_at', 'is', null)
    .where(condition)
    .executeTakeFirstOrThrow();
  return Number(numUpdatedRows);
}

function conditionsOf(scope: RetireScope): Condition[] {
  if (scope === 'everything') return [(row) => row.and([])];
  if (scope === 'records') return [(row) => row('folder', '!=', DEAD_LETTER_FOLDER)];
  return [...inChunks([...scope])].map((folders) => (row) => row('folder', 'in', folders));
}
