/** Makes the catalog forget what was removed from datasets. */
import type { CatalogTransaction } from '../../store/catalog/catalog.js';
import { DEAD_LETTER_FOLDER } from '../dead-letters.js';
import type { DatasetRow } from './dataset-row.js';
import { heldAt } from './pending.js';
import type { Storage } from './storage.js';

/** Follows each change that takes values out of a dataset for good, in its transaction. */
export async function noteRemoval(transaction: CatalogTransaction, row: DatasetRow, at: number): Promise<void> {
  await transaction
    .insertInto('dataset_scrubs')
    .values({ dataset_id: row.id, at })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Scrubs the catalog if cleanup has finished with a removal. */
export async function scrubIfDue({ catalog }: Storage): Promise<void> {
  const due = await catalog.db
    .selectFrom('dataset_scrubs as scrub')
    .selectAll()
    .where(({ and, not, exists, selectFrom }) =>
      and(
        (['dataset_blocks', 'dataset_files'] as const).map((table) =>
          not(
            exists(
              selectFrom(table)
                .select('added_at')
                .whereRef('dataset_id', '=', 'scrub.dataset_id')
                .whereRef('retired_at', '<=', 'scrub.at'),
            ),
          ),
        ),
      ),
    )
    .execute();
  if (due.length === 0) return;
  await catalog.scrub();
  for (const { dataset_id, at } of due) {
    await catalog.db.deleteFrom('dataset_scrubs').where('dataset_id', '=', dataset_id).where('at', '=', at).execute();
  }
}

/** Readings and erasures serve only dead letters, and go with the last of them. It needs the dataset's lock. */
export async function dropReplayNotes(transaction: CatalogTransaction, row: DatasetRow): Promise<void> {
  for (const table of ['dataset_blocks', 'dataset_files'] as const) {
    const held = transaction.selectFrom(table).select('folder').where(heldAt(row.id, row.clock));
    if (await held.where('folder', '=', DEAD_LETTER_FOLDER).limit(1).executeTakeFirst()) return;
  }
  for (const table of ['dataset_readings', 'dataset_erasures'] as const) {
    await transaction.deleteFrom(table).where('dataset_id', '=', row.id).execute();
  }
}
