import { sumOf } from '../../base/lists.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { parseDeclaration } from '../declaration.js';
import { compressed, containerOf, freshFileName, type NewFile } from '../new-file.js';
import { type DeclaredRow, withDataset } from './dataset-row.js';
import { recordIntent } from './intents.js';
import { type PendingGroup, pendingGroups, readPending } from './pending.js';
import { retireBlocks } from './retire.js';
import { fileSchemaFinder, schemasOf } from './schemas.js';
import { LostClaim, withStaging } from './staging.js';
import type { Storage } from './storage.js';

export interface Sealed {
  files: number;
  records: number;
}

/** Whether a dataset has a partition that is big or old enough to seal. Cheap enough to ask every second. */
export async function isSealDue(storage: Storage, row: DeclaredRow): Promise<boolean> {
  const { catalog, settings } = storage;
  const pending = catalog.db
    .selectFrom('dataset_blocks')
    .where('dataset_id', '=', row.id)
    .where('retired_at', 'is', null);
  const oldest = await pending.select('created_ms').orderBy('added_at').limit(1).executeTakeFirst();
  if (!oldest) return false;
  if (isDue(storage, row, { bytes: 0, oldestMs: oldest.created_ms })) return true;
  if (row.pending_bytes < settings.sealBytes) return false;
  const big = pending
    .select('folder')
    .groupBy(['folder', 'schema_id'])
    .having(({ fn }) => fn.sum('bytes'), '>=', settings.sealBytes);
  return (await big.executeTakeFirst()) !== undefined;
}

/**
 * Turns pending blocks into files, by intents that the caller then finishes. It takes the partitions that are due, or
 * those that still hold a block from up to the tick `through`.
 */
export async function seal(storage: Storage, row: DeclaredRow, through: number | 'due'): Promise<Sealed> {
  const { catalog } = storage;
  const { compression } = parseDeclaration(row.declaration);
  const fileSchema = fileSchemaFinder(await schemasOf(catalog.db, row));
  const pending = await pendingGroups(catalog.db, row.id, row.clock);
  const groups = pending.filter((group) =>
    through === 'due' ? isDue(storage, row, group) : group.blocks.some((block) => block.added_at <= through),
  );
  for (const slice of inChunks(groups)) {
    const files = slice.map((group): NewFile => {
      const { folder, schemaId, records } = group;
      const blocks = compressed(compression, readPending(catalog.db, row.id, group));
      const content = containerOf(fileSchema(schemaId), compression, blocks);
      return { folder, schemaId, records, name: freshFileName(compression), content };
    });
    const ticks = slice.flatMap(({ blocks }) => blocks.map((block) => block.added_at));
    await withStaging(storage, row.name, files, (staging) =>
      withDataset(catalog, row.name, async (transaction, current) => {
        if (current.id !== row.id) throw new LostClaim('the pending records');
        await recordIntent(transaction, current, staging, async (at) => {
          for (const claimed of inChunks(ticks)) {
            const found = await retireBlocks(transaction, current, at, (block) => block('added_at', 'in', claimed));
            if (found !== claimed.length) throw new LostClaim('the pending records');
          }
        });
      }),
    );
  }
  return { files: groups.length, records: sumOf(groups, ({ records }) => records) };
}

function isDue({ settings }: Storage, row: DeclaredRow, group: Pick<PendingGroup, 'bytes' | 'oldestMs'>): boolean {
  return (
    group.bytes >= settings.sealBytes ||
    Date.now() - group.oldestMs >= settings.sealAfterMs ||
    row.pending_bytes >= settings.maxPendingBytes / 2
  );
}
