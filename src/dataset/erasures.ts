/**
 * A deletion by filter that could not read some dead letters is remembered, so that their replay does not bring its
 * records back. Values that the filter asks for by equality are kept only as salted digests. The bound of a range cannot
 * be tested without being known, so the whole filter is also encrypted. That keeps it out of dumps and searches, though
 * not from somebody who has the whole catalog.
 */
import { createCipheriv, createHash } from 'node:crypto';
import type { CatalogTransaction, Queries } from '../store/catalog/catalog.js';
import type { DatasetRef } from './commit-log/intents.js';
import { newId } from './commit-log/storage.js';
import { type Filter, withDigests } from './scan/filter.js';
import type { ParsedFilter } from './scan/filter-syntax.js';

export interface Erasure {
  id: string;
  /** It applies to the dead letters that were rejected up to then. */
  throughMs: number;
  filter: ParsedFilter;
  /** The zone of the filter's instants that have no offset. */
  timeZone: string;
}

/** `bound` is the filter as it was applied to the dataset's columns. */
export async function rememberErasure(
  transaction: CatalogTransaction,
  dataset: DatasetRef,
  { throughMs, filter, timeZone }: Omit<Erasure, 'id'>,
  bound: Filter,
): Promise<void> {
  const id = newId();
  const text = JSON.stringify({ filter: withDigests(filter, bound, dataset.id), timeZone });
  await transaction
    .insertInto('dataset_erasures')
    .values({ dataset_id: dataset.id, id, through_ms: throughMs, filter: crypt(dataset, id, Buffer.from(text)) })
    .execute();
}

export async function erasuresOf(db: Queries, dataset: DatasetRef): Promise<Erasure[]> {
  const rows = await db.selectFrom('dataset_erasures').selectAll().where('dataset_id', '=', dataset.id).execute();
  return rows.map(({ id, through_ms: throughMs, filter }) => ({
    id,
    throughMs,
    ...(JSON.parse(crypt(dataset, id, filter).toString()) as Pick<Erasure, 'filter' | 'timeZone'>),
  }));
}

/** In counter mode, encrypting and decrypting are the same. Each key is used for one text. */
function crypt(dataset: DatasetRef, id: string, bytes: Uint8Array): Buffer {
  const key = createHash('sha256').update(dataset.id).update(id).digest();
  return createCipheriv('aes-256-ctr', key, Buffer.alloc(16)).update(bytes);
}
