import { createHash } from 'node:crypto';
import type { Catalog, CatalogTransaction } from '../store/catalog/catalog.js';
import { inChunks } from '../store/catalog/chunks.js';

const ID_CHARACTERS = 16;

/** A change of one mark, which holds only if the mark is still `from`. Without `from` it must be new. */
export interface Move {
  key: string;
  from?: string;
  to: string;
  expiresMs?: number;
}

/** Another consumer, or an earlier attempt of ours, has moved the position since the fetch began. */
export class PositionMoved extends Error {}

/** What a source has delivered so far, as marks under keys of its own choosing. */
export interface Checkpoint {
  /** Whether it outlives the process and fences other consumers. */
  readonly durable: boolean;
  /** All marks, or those of `keys`. */
  read(keys?: readonly string[]): Promise<Map<string, string>>;
  /** Makes all the moves, or throws PositionMoved. */
  move(moves: readonly Move[], transaction?: CatalogTransaction): Promise<void>;
  expireAt(keys: readonly string[], expiresMs: number): Promise<void>;
  removeExpired(): Promise<void>;
}

/** False if another consumer came first. */
export async function tryMove(checkpoint: Checkpoint, moves: readonly Move[]): Promise<boolean> {
  try {
    await checkpoint.move(moves);
    return true;
  } catch (error) {
    if (error instanceof PositionMoved) return false;
    throw error;
  }
}

export class CatalogCheckpoint implements Checkpoint {
  readonly durable = true;

  private constructor(
    private readonly catalog: Catalog,
    private readonly id: string,
  ) {}

  static async open(catalog: Catalog, name: string): Promise<CatalogCheckpoint> {
    const id = createHash('sha256').update(name).digest('base64url').slice(0, ID_CHARACTERS);
    const insert = catalog.db.insertInto('stream_checkpoints').values({ id, name });
    await insert.onConflict((conflict) => conflict.doNothing()).execute();
    return new CatalogCheckpoint(catalog, id);
  }

  async read(keys?: readonly string[]): Promise<Map<string, string>> {
    const all = this.catalog.db
      .selectFrom('stream_marks')
      .select(['key', 'value'])
      .where('checkpoint_id', '=', this.id);
    const marks = new Map<string, string>();
    for (const query of keys ? Array.from(inChunks(keys), (chunk) => all.where('key', 'in', chunk)) : [all]) {
      for (const { key, value } of await query.execute()) marks.set(key, value);
    }
    return marks;
  }

  async move(moves: readonly Move[], transaction?: CatalogTransaction): Promise<void> {
    if (moves.length === 0) return;
    if (!transaction) return this.catalog.transaction([`checkpoint:${this.id}`], (own) => this.move(moves, own));
    for (const chunk of inChunks(moves.filter(({ from }) => from === undefined))) {
      const { numInsertedOrUpdatedRows } = await transaction
        .insertInto('stream_marks')
        .values(
          chunk.map(({ key, to, expiresMs = null }) => ({
            checkpoint_id: this.id,
            key,
            value: to,
            expires_ms: expiresMs,
          })),
        )
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirst();
      if (Number(numInsertedOrUpdatedRows) !== chunk.length) throw new PositionMoved();
    }
    for (const { key, from, to } of moves) {
      if (from === undefined) continue;
      const { numUpdatedRows } = await transaction
        .updateTable('stream_marks')
        .set({ value: to })
        .where((where) => where.and({ checkpoint_id: this.id, key, value: from }))
        .executeTakeFirst();
      if (numUpdatedRows === 0n) throw new PositionMoved();
    }
  }

  async expireAt(keys: readonly string[], expiresMs: number): Promise<void> {
    await this.catalog.transaction([], async (transaction) => {
      const update = transaction.updateTable('stream_marks').set({ expires_ms: expiresMs });
      for (const chunk of inChunks(keys)) {
        await update.where('checkpoint_id', '=', this.id).where('key', 'in', chunk).execute();
      }
    });
  }

  /** Removes the expired marks of every checkpoint, so that a stream that was removed leaves none behind. */
  async removeExpired(): Promise<void> {
    await this.catalog.db.deleteFrom('stream_marks').where('expires_ms', '<', Date.now()).execute();
  }
}

/** For a stream that prints. No other consumer shares it, so every move succeeds. */
export class MemoryCheckpoint implements Checkpoint {
  readonly durable = false;
  private readonly marks = new Map<string, Move>();

  async read(keys: readonly string[] = [...this.marks.keys()]): Promise<Map<string, string>> {
    return new Map(keys.flatMap((key) => this.marks.get(key) ?? []).map(({ key, to }) => [key, to]));
  }

  async move(moves: readonly Move[]): Promise<void> {
    for (const move of moves) this.marks.set(move.key, { ...move });
  }

  async expireAt(keys: readonly string[], expiresMs: number): Promise<void> {
    for (const mark of keys.flatMap((key) => this.marks.get(key) ?? [])) mark.expiresMs = expiresMs;
  }

  async removeExpired(): Promise<void> {
    const now = Date.now();
    for (const { key, expiresMs = now } of this.marks.values()) if (expiresMs < now) this.marks.delete(key);
  }
}
