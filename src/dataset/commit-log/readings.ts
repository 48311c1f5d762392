/** A reading says how the payloads of dead letters were read. It can hold a whole schema, so they share one copy. */
import type { CatalogTransaction, Queries } from '../../store/catalog/catalog.js';
import type { DatasetRef } from './intents.js';

export async function addReadings(
  transaction: CatalogTransaction,
  dataset: DatasetRef,
  readings: ReadonlyMap<string, string>,
): Promise<void> {
  await transaction
    .insertInto('dataset_readings')
    .values([...readings].map(([id, text]) => ({ dataset_id: dataset.id, id, text })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function findReading(db: Queries, dataset: DatasetRef, id: string): Promise<string | undefined> {
  const readings = db.selectFrom('dataset_readings').select('text').where('dataset_id', '=', dataset.id);
  return (await readings.where('id', '=', id).executeTakeFirst())?.text;
}
