import { LRUCache } from 'lru-cache';
import { GatewayError } from '../../base/errors.js';
import { sumOf } from '../../base/lists.js';
import type { CatalogTransaction, Queries } from '../../store/catalog/catalog.js';
import { DEAD_LETTER_SCHEMAS } from '../dead-letters.js';
import type { DatasetSchema } from '../stored-schema.js';
import type { DatasetRow } from './dataset-row.js';
import { heldAt } from './pending.js';

/** By their ids, which are digests of the texts, so no entry is ever stale. */
const lists = new LRUCache<string, readonly DatasetSchema[]>({ max: 200, maxSize: 12 * 1024 * 1024 });

/** A dataset's schemas, oldest first. */
export async function schemasOf(db: Queries, row: DatasetRow): Promise<DatasetSchema[]> {
  const known = lists.get(row.schema_ids);
  if (known) return [...known];
  const stored = await db
    .selectFrom('dataset_schemas')
    .select(['id', 'text', 'file_text as fileText'])
    .where('dataset_id', '=', row.id)
    .execute();
  const byId = new Map(stored.map((schema) => [schema.id, schema]));
  const ids = JSON.parse(row.schema_ids) as string[];
  const schemas = ids.flatMap((id) => byId.get(id) ?? []);
  const size = 1 + sumOf(schemas, ({ text, fileText }) => text.length + fileText.length);
  if (schemas.length === ids.length) lists.set(row.schema_ids, schemas, { size });
  return [...schemas];
}

/** Gives the text of the schema that a block or file was written with. */
export function fileSchemaFinder(schemas: readonly DatasetSchema[]): (id: string) => string {
  const texts = new Map([...schemas, ...DEAD_LETTER_SCHEMAS].map(({ id, fileText }) => [id, fileText]));
  return (id) => {
    const text = texts.get(id);
    if (text === undefined) throw new GatewayError('storage_unavailable', 'the dataset was replaced meanwhile');
    return text;
  };
}

export async function addSchemas(
  transaction: CatalogTransaction,
  row: DatasetRow,
  schemas: readonly DatasetSchema[],
): Promise<void> {
  for (const { id, text, fileText } of schemas) {
    row.schema_ids = JSON.stringify([...(JSON.parse(row.schema_ids) as string[]), id]);
    await transaction
      .insertInto('dataset_schemas')
      .values({ dataset_id: row.id, id, text, file_text: fileText })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

/** Whether any file or pending block holds something other than dead letters. */
export async function holdsRecords(db: Queries, row: DatasetRow): Promise<boolean> {
  const letters = DEAD_LETTER_SCHEMAS.map(({ id }) => id);
  for (const table of ['dataset_blocks', 'dataset_files'] as const) {
    const held = db.selectFrom(table).select('schema_id').where(heldAt(row.id, row.clock));
    if (await held.where('schema_id', 'not in', letters).limit(1).executeTakeFirst()) return true;
  }
  return false;
}
