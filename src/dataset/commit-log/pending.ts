import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import { groupsOf, runsOf, sumOf } from '../../base/lists.js';
import type { Queries } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import type { Tables } from '../../store/catalog/tables.js';
import { BLOCK_BYTES, type Group, groupKey, type Records } from '../new-file.js';
import { LostClaim } from './staging.js';

/** The pending blocks of one partition and schema, as of one tick. */
export interface PendingGroup extends Group {
  records: number;
  bytes: number;
  oldestMs: number;
  /** Each block's tick, size and count of records, oldest first. */
  blocks: { added_at: number; bytes: number; records: number }[];
}

/** The condition that a block or file belongs to a dataset at a tick. */
export function heldAt(
  datasetId: string,
  at: number,
): (row: ExpressionBuilder<Tables, 'dataset_blocks' | 'dataset_files'>) => Expression<SqlBool> {
  return (row) =>
    row.and([
      row('dataset_id', '=', datasetId),
      row('added_at', '<=', at),
      row.or([row('retired_at', 'is', null), row('retired_at', '>', at)]),
    ]);
}

export async function pendingGroups(db: Queries, datasetId: string, at: number): Promise<PendingGroup[]> {
  const blocks = await db
    .selectFrom('dataset_blocks')
    .select(['folder', 'schema_id as schemaId', 'added_at', 'records', 'bytes', 'created_ms'])
    .where(heldAt(datasetId, at))
    .orderBy('added_at')
    .execute();
  return [...groupsOf(blocks, groupKey).values()].map((members) => ({
    folder: members[0].folder,
    schemaId: members[0].schemaId,
    records: sumOf(members, ({ records }) => records),
    bytes: sumOf(members, ({ bytes }) => bytes),
    oldestMs: members[0].created_ms,
    blocks: members,
  }));
}

/** A group's records, with small blocks joined into blocks of a useful size. */
export async function* readPending(db: Queries, datasetId: string, group: PendingGroup): AsyncIterable<Records> {
  for (const run of runsOf(group.blocks, ({ bytes }) => bytes, BLOCK_BYTES)) {
    const parts: Uint8Array[] = [];
    for (const ticks of inChunks(run.map((block) => block.added_at))) {
      parts.push(...(await blockData(db, datasetId, ticks)));
    }
    yield { count: sumOf(run, ({ records }) => records), bytes: Buffer.concat(parts) };
  }
}

async function blockData(db: Queries, datasetId: string, ticks: number[]): Promise<Uint8Array[]> {
  const rows = await db
    .selectFrom('dataset_block_data')
    .select('data')
    .where('dataset_id', '=', datasetId)
    .where('added_at', 'in', ticks)
    .orderBy('added_at')
    .execute();
  if (rows.length !== ticks.length) throw new LostClaim('the pending records');
  return rows.map(({ data }) => data);
}
