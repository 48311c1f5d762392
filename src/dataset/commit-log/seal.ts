import { FileError } from '../../base/file-error.js';
import { sumOf } from '../../base/lists.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { parseDeclaration } from '../declaration.js';
import { compressed, containerOf, freshFileName, type NewFile } from '../new-file.js';
import { type DeclaredRow, withDataset } from './dataset-row.js';
import { recordIntent } from './intents.js';
import { findDamagedBlocks, type PendingGroup, pendingGroups, readPending } from './pending.js';
import { retireBlocks } from './retire.js';
import { fileSchemaFinder, schemasOf } from './schemas.js';
import { LostClaim, withStaging } from './staging.js';
import type { Storage } from './storage.js';

export interface Sealed {
  files: number;
  records: number;
}

/** What was sealed, and the errors of the damaged blocks, which stay pending. */
export interface SealOutcome extends Sealed {
  damage: FileError[];
}

/** Whether a dataset has a partition that is big or old enough to seal. It is cheap enough to ask every second. */
export async function isSealDue(storage: Storage, row: DeclaredRow): Promise<boolean> {
  const { catalog, settings } = storage;
  const pending = catalog.db
    .selectFrom('dataset_blocks')
    .where('dataset_id', '=', row.id)
    .where('retired_at', 'is', null)
    .where('damaged', 'is', null);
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
 * those that still hold a block from up to the tick `through`. Only the latter tries damaged blocks again.
 */
export async function seal(storage: Storage, row: DeclaredRow, through: number | 'due'): Promise<SealOutcome> {
  const pending = await pendingGroups(storage.catalog.db, row.id, row.clock, { skipsDamaged: through === 'due' });
  const chosen = pending.filter((group) =>
    through === 'due' ? isDue(storage, row, group) : group.blocks.some((block) => block.added_at <= through),
  );
  const outcome: SealOutcome = { files: 0, records: 0, damage: [] };
  for (let groups of inChunks(chosen)) {
    try {
      await sealGroups(storage, row, groups);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      groups = await markDamagedBlocks(storage, row, groups, outcome.damage);
      if (groups.length > 0) await sealGroups(storage, row, groups);
    }
    outcome.files += groups.length;
    outcome.records += sumOf(groups, ({ records }) => records);
  }
  return outcome;
}

async function sealGroups(storage: Storage, row: DeclaredRow, groups: readonly PendingGroup[]): Promise<void> {
  const { catalog, spoolDir } = storage;
  const { compression } = parseDeclaration(row.declaration);
  const fileSchema = fileSchemaFinder(await schemasOf(catalog.db, row));
  const files = groups.map((group): NewFile => {
    const { folder, schemaId, records } = group;
    const blocks = compressed(compression, readPending(catalog.db, row, group));
    const content = containerOf(fileSchema(schemaId), compression, blocks, spoolDir);
    return { folder, schemaId, records, name: freshFileName(compression), content };
  });
  const ticks = groups.flatMap(({ blocks }) => blocks.map((block) => block.added_at));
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

/** Adds the errors of the damaged blocks to `damage`, and returns the groups without those blocks. */
async function markDamagedBlocks(
  { catalog: { db } }: Storage,
  row: DeclaredRow,
  groups: readonly PendingGroup[],
  damage: FileError[],
): Promise<PendingGroup[]> {
  const damaged = await findDamagedBlocks(db, row, groups);
  for (const block of damaged) damage.push(block.damage);
  const ticks = new Set(damaged.map((block) => block.row.added_at));
  for (const marked of inChunks([...ticks])) {
    const blocks = db.updateTable('dataset_blocks').where('dataset_id', '=', row.id).where('added_at', 'in', marked);
    await blocks.set({ damaged: 1 }).execute();
  }
  return groups.flatMap((group) => {
    const blocks = group.blocks.filter((block) => !ticks.has(block.added_at));
    return blocks.length === 0 ? [] : { ...group, blocks, records: sumOf(blocks, ({ records }) => records) };
  });
}

function isDue({ settings }: Storage, row: DeclaredRow, group: Pick<PendingGroup, 'bytes' | 'oldestMs'>): boolean {
  return (
    group.bytes >= settings.sealBytes ||
    Date.now() - group.oldestMs >= settings.sealAfterMs ||
    row.pending_bytes >= settings.maxPendingBytes / 2
  );
}
