import { sql } from 'kysely';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { CatalogTransaction, Queries } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import type { Tables } from '../../store/catalog/tables.js';
import { parseDeclaration, writesAlike } from '../declaration.js';
import { checkRetainBy } from '../retention.js';
import { type DatasetSchema, mergeSchemas } from '../stored-schema.js';
import type { WriteReply } from '../write-contract.js';
import { blankRow, type DatasetRow, datasetNotFound, findRow, refuseNamesake, requireEtag } from './dataset-row.js';
import { addReadings } from './readings.js';
import type { Removal } from './removal.js';
import { ChecksOutdated, SchemaChange, type ValueChecks } from './schema-change.js';
import { addSchemas, schemasOf } from './schemas.js';

/**
 * Runs inside the commit's transaction, after every other check, and stores what makes the write unrepeatable. By
 * throwing it refuses that write alone, and what it changed is undone. It may use only `transaction`, and no other I/O.
 */
export type Guard = (transaction: CatalogTransaction) => Promise<void>;

/** What every write brings to its commit, whatever its size. */
export interface Write {
  dataset: string;
  /** The declaration that the records were laid out by, as JSON. */
  declaration: string;
  /** Whether the write may declare the dataset. */
  declares: boolean;
  schemas: readonly DatasetSchema[];
  /** Absent for a write with no records. */
  checks?: ValueChecks;
  reply: WriteReply;
  /** `digest` stands for the request, so that a key cannot be used for another. */
  idempotency?: { key: string; digest: string };
  guard?: Guard;
  /** The write is refused unless the dataset has one of these ETags. */
  ifMatch?: string;
  /** What its dead letters refer to, by id. */
  readings?: ReadonlyMap<string, string>;
  /** What leaves the dataset in the same commit. */
  removal?: Removal;
}

/** The write's records were laid out by a declaration that the dataset does not have. Nothing has changed. */
export class DeclarationChanged extends GatewayError {
  constructor(name: string) {
    super('dataset_conflict', `the dataset ${quote(name)} was declared otherwise meanwhile; send the write again`);
  }
}

type KeyRow = Tables['dataset_keys'];

export async function findKeys(db: Queries, datasetId: string, keys: readonly string[]): Promise<KeyRow[]> {
  const found: KeyRow[] = [];
  for (const chunk of inChunks(keys)) {
    const rows = db.selectFrom('dataset_keys').selectAll().where('dataset_id', '=', datasetId);
    found.push(...(await rows.where('key', 'in', chunk).execute()));
  }
  return found;
}

/** The reply to a repeated request. */
export function firstReply(earlier: KeyRow, digest: string): WriteReply {
  if (earlier.digest !== digest) {
    throw new GatewayError(
      'idempotency_conflict',
      `the idempotency key ${quote(earlier.key)} was used for another request; give each request a key of its own`,
    );
  }
  return JSON.parse(earlier.reply) as WriteReply;
}

/** Decides, under a dataset's lock, which writes it takes. The caller stores their records, and then the row. */
export class WriteAdmission {
  private readonly newKeys: KeyRow[] = [];
  /** The schemas of the writes that were admitted, whose records the caller has yet to store. */
  private readonly unstored = new Set<string>();

  private constructor(
    private readonly transaction: CatalogTransaction,
    readonly row: DatasetRow,
    private readonly keys: Map<string, KeyRow>,
  ) {}

  static async open(transaction: CatalogTransaction, name: string, writes: readonly Write[]): Promise<WriteAdmission> {
    const row = (await findRow(transaction, name)) ?? blankRow(name);
    const keys = writes.flatMap(({ idempotency }) => idempotency?.key ?? []);
    const known = await findKeys(transaction, row.id, keys);
    return new WriteAdmission(transaction, row, new Map(known.map((key) => [key.key, key])));
  }

  /** The first reply, if the write repeats an earlier one. */
  repeatOf({ idempotency }: Write): WriteReply | undefined {
    const earlier = idempotency && this.keys.get(idempotency.key);
    return earlier && firstReply(earlier, idempotency.digest);
  }

  /** Takes a write, or throws with nothing changed. */
  async admit(write: Write, keyExpiresMs: number): Promise<void> {
    const { transaction, row } = this;
    requireEtag(row, write.ifMatch);
    if (row.declaration === null) {
      if (!write.declares) throw datasetNotFound(row.name);
      await refuseNamesake(transaction, row.name);
    } else if (!writesAlike(row.declaration, write.declaration)) {
      throw new DeclarationChanged(row.name);
    }
    const added = await this.checkSchemas(write);
    if (added.length > 0) {
      const { schema } = mergeSchemas([...(await schemasOf(transaction, row)), ...added]);
      checkRetainBy(parseDeclaration(row.declaration ?? write.declaration), schema);
    }
    if (write.guard) await runGuard(transaction, write.guard);

    row.declaration ??= write.declaration;
    row.revision++;
    if (write.readings?.size) await addReadings(transaction, row, write.readings);
    await addSchemas(transaction, row, added);
    for (const { id } of write.schemas) this.unstored.add(id);
    if (write.idempotency) {
      const key = {
        ...write.idempotency,
        dataset_id: row.id,
        reply: JSON.stringify(write.reply),
        expires_ms: keyExpiresMs,
      };
      this.keys.set(key.key, key);
      this.newKeys.push(key);
    }
  }

  /** Returns those of a write's schemas that the dataset lacks. It throws unless every value keeps its meaning. */
  private async checkSchemas({ schemas, checks, declaration }: Write): Promise<DatasetSchema[]> {
    const { transaction, row } = this;
    const isAsSeen = checks?.schemaIds === row.schema_ids && schemas.every(({ id }) => row.schema_ids.includes(id));
    if (isAsSeen || schemas.length === 0) return [];
    const change = new SchemaChange(await schemasOf(transaction, row), schemas, declaration);
    const isUnchecked = ({ id }: DatasetSchema): boolean =>
      checks !== undefined && ![checks?.own.get(id), ''].includes(change.checkKeyOf(id));
    if (schemas.some(isUnchecked) || [...change.affected].some((id) => this.unstored.has(id)))
      throw new ChecksOutdated();
    if (change.affected.size > 0) await change.checkSince(transaction, row, checks?.stored);
    return change.added;
  }

  async storeKeys(): Promise<void> {
    for (const chunk of inChunks(this.newKeys)) {
      await this.transaction.insertInto('dataset_keys').values(chunk).execute();
    }
  }
}

/** Whether an error spoils the whole transaction, rather than refusing one write. */
export function isCatalogFailure(error: unknown): boolean {
  return error instanceof GatewayError && error.code === 'storage_unavailable';
}

async function runGuard(transaction: CatalogTransaction, guard: Guard): Promise<void> {
  await sql`savepoint guard`.execute(transaction);
  try {
    await guard(transaction);
  } catch (error) {
    if (!isCatalogFailure(error)) await sql`rollback to savepoint guard`.execute(transaction);
    throw error;
  }
  await sql`release savepoint guard`.execute(transaction);
}
