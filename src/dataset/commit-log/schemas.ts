import { GatewayError } from '../../base/errors.js';
import type { CatalogTransaction, Queries } from '../../store/catalog/catalog.js';
import { DEAD_LETTER_SCHEMAS } from '../dead-letters.js';
import type { DatasetSchema } from '../stored-schema.js';
import type { DatasetRow } from './dataset-row.js';
import { heldAt } from './pending.js';

/** A dataset's schemas, oldest first. */
export async function schemasOf(db: Queries, row: DatasetRow): Promise<DatasetSchema[]> {
  const stored = await db
    .selectFrom('dataset_schemas')
    .select(['id', 'text', 'file_text as fileText'])
    .where('dataset_id', '=', row.id)
    .execute();
  return (JSON.parse(row.schema_ids) as string[]).flatMap((id) => stored.filter((schema) => schema.id === id));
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
