import { crc32 } from 'node:zlib';
import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import { FileError } from '../../base/file-error.js';
import { groupsOf, runsOf, sumOf } from '../../base/lists.js';
import type { Queries } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import type { Tables } from '../../store/catalog/tables.js';
import { joinPath } from '../../store/files/file-store.js';
import { BLOCK_BYTES, type Group, groupKey, type Records } from '../new-file.js';
import type { DatasetRef } from './intents.js';
import { LostClaim } from './staging.js';

export type BlockRow = Pick<Tables['dataset_blocks'], 'added_at' | 'bytes' | 'records' | 'checksum'>;

/** The pending blocks of one partition and schema, as of one tick. */
export interface PendingGroup extends Group {
  records: number;
  bytes: number;
  oldestMs: number;
  /** Oldest first. */
  blocks: BlockRow[];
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

/** `skipsDamaged` leaves out the blocks that are marked as damaged. */
export async function pendingGroups(
  db: Queries,
  datasetId: string,
  at: number,
  { skipsDamaged = false, folders }: { skipsDamaged?: boolean; folders?: readonly string[] } = {},
): Promise<PendingGroup[]> {
  const blocks = await db
    .selectFrom('dataset_blocks')
    .select(['folder', 'schema_id as schemaId', 'added_at', 'records', 'bytes', 'created_ms', 'checksum'])
    .where(heldAt(datasetId, at))
    .$if(skipsDamaged, (query) => query.where('damaged', 'is', null))
    .$if(folders !== undefined, (query) => query.where('folder', 'in', folders ?? []))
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

/** Covers the count as well as the bytes. */
export function checksumOf({ count, bytes }: Records): number {
  return crc32(bytes, count >>> 0);
}

/** The name under which a group appears among a dataset's files. */
export function pendingPath({ folder, schemaId }: Group): string {
  return joinPath(folder, `pending-${schemaId}.avro`);
}

/** A group's records, with small blocks joined into blocks of a useful size. It throws at the first damaged block. */
export async function* readPending(db: Queries, dataset: DatasetRef, group: PendingGroup): AsyncIterable<Records> {
  for await (const run of storedBlocks(db, dataset, group)) {
    const damage = run.find((block) => block.damage)?.damage;
    if (damage) throw damage;
    yield { count: sumOf(run, ({ row }) => row.records), bytes: Buffer.concat(run.map(({ data }) => data)) };
  }
}

interface StoredBlock {
  row: BlockRow;
  data: Uint8Array;
  damage: FileError | undefined;
}

export type DamagedBlock = StoredBlock & { damage: FileError };

export async function findDamagedBlocks(
  db: Queries,
  dataset: DatasetRef,
  groups: readonly PendingGroup[],
): Promise<DamagedBlock[]> {
  const damaged: DamagedBlock[] = [];
  for (const group of groups) {
    for await (const run of storedBlocks(db, dataset, group)) {
      for (const { damage, ...block } of run) if (damage) damaged.push({ ...block, damage });
    }
  }
  return damaged;
}

/** Reads a group's blocks in runs, and compares each with its row. */
async function* storedBlocks(db: Queries, dataset: DatasetRef, group: PendingGroup): AsyncIterable<StoredBlock[]> {
  let offset = 0;
  for (const run of runsOf(group.blocks, ({ bytes }) => bytes, BLOCK_BYTES)) {
    const blocks: StoredBlock[] = [];
    for (const rows of inChunks(run)) {
      const stored = await blockData(db, dataset.id, rows);
      for (const [index, row] of rows.entries()) {
        const data = stored[index] as Uint8Array;
        const isWhole =
          data.length === row.bytes &&
          (row.checksum === null || row.checksum === checksumOf({ count: row.records, bytes: data }));
        blocks.push({ row, data, damage: isWhole ? undefined : damagedBlock(dataset, group, row, offset) });
        offset += row.bytes;
      }
    }
    yield blocks;
  }
}

/** Cleanup removes a block's row and data together, so a row without data is damage. It gives an empty block. */
async function blockData(db: Queries, datasetId: string, rows: BlockRow[]): Promise<Uint8Array[]> {
  const ticks = rows.map((row) => row.added_at);
  const stored = await db
    .selectFrom('dataset_blocks as block')
    .leftJoin('dataset_block_data as stored', (join) =>
      join.onRef('stored.dataset_id', '=', 'block.dataset_id').onRef('stored.added_at', '=', 'block.added_at'),
    )
    .select('stored.data')
    .where('block.dataset_id', '=', datasetId)
    .where('block.added_at', 'in', ticks)
    .orderBy('block.added_at')
    .execute();
  if (stored.length !== ticks.length) throw new LostClaim('the pending records');
  return stored.map(({ data }) => data ?? new Uint8Array());
}

function damagedBlock({ name }: DatasetRef, group: Group, row: BlockRow, offset: number): FileError {
  const cure = 'overwrite its partition, or start once with --adopt-files to set it aside';
  const reason = `the catalog's block ${row.added_at}, of ${row.records} pending records, is damaged; ${cure}`;
  return new FileError('data_loss', reason, { dataset: name, file: pendingPath(group), offset });
}
