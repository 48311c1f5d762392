import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import type { Catalog, CatalogTransaction, Queries } from '../../store/catalog/catalog.js';
import type { Tables } from '../../store/catalog/tables.js';
import { newId } from './storage.js';

export type DatasetRow = Tables['datasets'];
export type DeclaredRow = DatasetRow & { declaration: string };

export function findRow(db: Queries, name: string): Promise<DatasetRow | undefined> {
  return db.selectFrom('datasets').selectAll().where('name', '=', name).executeTakeFirst();
}

export function isDeclared(row: DatasetRow | undefined): row is DeclaredRow {
  return row !== undefined && row.declaration !== null;
}

export function datasetNotFound(name: string, cure = ''): GatewayError {
  return new GatewayError('dataset_not_found', `there is no dataset ${quote(name)}${cure}`);
}

export function etagOf({ id, revision }: DatasetRow): string {
  return `"${id}-${revision}"`;
}

/** `ifMatch` is the header's value: `*`, or tags with commas between. Their quotes may be left out. */
export function requireEtag(row: DatasetRow, ifMatch: string | undefined): void {
  if (ifMatch === undefined) return;
  const accepted = ['*', etagOf(row), etagOf(row).slice(1, -1)];
  if (isDeclared(row) && ifMatch.split(',').some((tag) => accepted.includes(tag.trim()))) return;
  const state = isDeclared(row) ? 'has changed since it had that ETag; read it again' : 'does not exist';
  throw new GatewayError('precondition_failed', `nothing was done, since the dataset ${quote(row.name)} ${state}`);
}

/** Names that differ only in case share a lock, since on some disks they would share a folder. */
export function lockOf(name: string): string {
  return `dataset:${name.toLowerCase()}`;
}

/** Runs `work` on a dataset's row, which stays locked on all replicas until the transaction ends. */
export function withDataset<Result>(
  catalog: Catalog,
  name: string,
  work: (transaction: CatalogTransaction, row: DeclaredRow) => Promise<Result>,
): Promise<Result> {
  return catalog.transaction([lockOf(name)], async (transaction) => {
    const row = await findRow(transaction, name);
    if (!isDeclared(row)) throw datasetNotFound(name);
    return work(transaction, row);
  });
}

/** The row of a name that was never declared. It is stored only by `saveRow`. */
export function blankRow(name: string): DatasetRow {
  return {
    id: newId(),
    name,
    declaration: null,
    schema_ids: '[]',
    clock: 0,
    pending_bytes: 0,
    lease_until_ms: 0,
    revision: 0,
  };
}

export async function saveRow(transaction: CatalogTransaction, row: DatasetRow): Promise<void> {
  const { declaration, schema_ids, clock, pending_bytes, revision } = row;
  await transaction
    .insertInto('datasets')
    .values(row)
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet({ declaration, schema_ids, clock, pending_bytes, revision }),
    )
    .execute();
}

export async function refuseNamesake(transaction: CatalogTransaction, name: string): Promise<void> {
  const namesake = await transaction
    .selectFrom('datasets')
    .select('name')
    .where(({ fn }) => fn('lower', ['name']), '=', name.toLowerCase())
    .where('name', '!=', name)
    .executeTakeFirst();
  if (namesake) {
    throw new GatewayError(
      'dataset_conflict',
      `another dataset's name differs from ${quote(name)} only in letter case${didYouMean(name, [namesake.name])}`,
    );
  }
}
