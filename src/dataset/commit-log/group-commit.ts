import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { groupsOf, runsOf, sumOf } from '../../base/lists.js';
import { scaledToMemory } from '../../base/memory-bounds.js';
import type { CatalogTransaction } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { gather } from '../gather.js';
import { BLOCK_BYTES, type Group, groupKey, type Records } from '../new-file.js';
import type { WriteReply } from '../write-contract.js';
import { isCatalogFailure, type Write, WriteAdmission } from './admission.js';
import { type DatasetRow, lockOf, saveRow } from './dataset-row.js';
import { checksumOf } from './pending.js';
import type { Storage } from './storage.js';

/** Writes beyond this much wait for the next commit, since SQLite blocks the main thread while it writes. */
const MAX_COMMIT_BYTES = 8 * 1024 * 1024;

export type PendingBlock = Group & Records;

interface Waiting {
  write: Write;
  blocks: readonly PendingBlock[];
  bytes: number;
  resolve(reply: WriteReply): void;
  reject(error: unknown): void;
}

/** Stores small writes in the catalog. Those that arrive during one commit share the next, and so one disk sync. */
export class GroupCommit {
  private readonly waiting: Waiting[] = [];
  private running = false;

  constructor(private readonly storage: Storage) {}

  /** Resolves once the blocks are durable. */
  append(write: Write, blocks: readonly PendingBlock[]): Promise<WriteReply> {
    const bytes = sumOf(blocks, (block) => block.bytes.length);
    return new Promise((resolve, reject) => {
      this.waiting.push({ write, blocks, bytes, resolve, reject });
      if (!this.running) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.waiting.length > 0) {
      await gather(() => this.waiting.length);
      const [group = []] = runsOf(this.waiting, ({ bytes }) => bytes, scaledToMemory(MAX_COMMIT_BYTES));
      await this.commit(this.waiting.splice(0, group.length));
    }
    this.running = false;
  }

  private async commit(group: Waiting[]): Promise<void> {
    const byDataset = groupsOf(group, ({ write }) => write.dataset);
    // No write is answered before the commit, since even a refusal may depend on another write of the group.
    const answers: (() => void)[] = [];
    try {
      await this.storage.catalog.transaction([...byDataset.keys()].map(lockOf), async (transaction) => {
        for (const [name, members] of byDataset) await this.commitTo(transaction, name, members, answers);
      });
      for (const answer of answers) answer();
    } catch (error) {
      for (const { reject } of group) reject(error);
    }
  }

  private async commitTo(
    transaction: CatalogTransaction,
    name: string,
    members: Waiting[],
    answers: (() => void)[],
  ): Promise<void> {
    const { maxPendingBytes, idempotencyWindowMs } = this.storage.settings;
    const writes = members.map(({ write }) => write);
    const admission = await WriteAdmission.open(transaction, name, writes);
    const { row } = admission;
    const admitted: Waiting[] = [];
    for (const member of members) {
      try {
        const repeated = admission.repeatOf(member.write);
        if (!repeated) {
          if (member.bytes > 0 && row.pending_bytes >= maxPendingBytes) throw backlogFull(name, maxPendingBytes);
          await admission.admit(member.write, Date.now() + idempotencyWindowMs);
          row.pending_bytes += member.bytes;
          admitted.push(member);
        }
        answers.push(() => member.resolve(repeated ?? member.write.reply));
      } catch (error) {
        if (isCatalogFailure(error)) throw error;
        answers.push(() => member.reject(error));
      }
    }
    if (admitted.length === 0) return;
    await insertBlocks(transaction, row, joinBlocks(admitted.flatMap(({ blocks }) => blocks)));
    await admission.storeKeys();
    await saveRow(transaction, row);
  }
}

/** Joins the blocks of each partition and schema, so that they take few rows. */
function joinBlocks(blocks: readonly PendingBlock[]): PendingBlock[] {
  return [...groupsOf(blocks, groupKey).values()].flatMap((members) =>
    runsOf(members, ({ bytes }) => bytes.length, BLOCK_BYTES).map((run) => ({
      folder: members[0].folder,
      schemaId: members[0].schemaId,
      count: sumOf(run, ({ count }) => count),
      bytes: Buffer.concat(run.map(({ bytes }) => bytes)),
    })),
  );
}

async function insertBlocks(transaction: CatalogTransaction, row: DatasetRow, blocks: PendingBlock[]): Promise<void> {
  const created_ms = Date.now();
  for (const chunk of inChunks(blocks)) {
    const first = row.clock + 1;
    row.clock += chunk.length;
    const entries = chunk.map(({ folder, schemaId, count, bytes }, index) => ({
      dataset_id: row.id,
      added_at: first + index,
      folder,
      schema_id: schemaId,
      records: count,
      bytes: bytes.length,
      created_ms,
      checksum: checksumOf({ count, bytes }),
    }));
    const data = chunk.map(({ bytes }, index) => ({ dataset_id: row.id, added_at: first + index, data: bytes }));
    await transaction.insertInto('dataset_blocks').values(entries).execute();
    await transaction.insertInto('dataset_block_data').values(data).execute();
  }
}

function backlogFull(name: string, maxPendingBytes: number): GatewayError {
  return new GatewayError(
    'backlog_full',
    `the dataset ${quote(name)} has ${maxPendingBytes} bytes waiting to be sealed, so its file store is slow or failing; try again, or raise maxPendingBytes`,
  );
}
