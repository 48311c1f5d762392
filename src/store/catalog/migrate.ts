import { sql, type Transaction } from 'kysely';
import { GatewayError } from '../../base/errors.js';
import type { ColumnTypes, Migration } from './migration.js';
import type { Tables } from './tables.js';

/** Applies what each area lacks. The caller holds a lock, so replicas that start together migrate one at a time. */
export async function migrate(
  transaction: Transaction<Tables>,
  areas: Record<string, Migration[]>,
  types: ColumnTypes,
): Promise<void> {
  await sql`create table if not exists catalog_versions (area text primary key, version integer not null)`.execute(
    transaction,
  );
  const stored = await transaction.selectFrom('catalog_versions').selectAll().execute();
  for (const { area, version } of stored) {
    const known = areas[area]?.length ?? 0;
    if (version > known) {
      throw new GatewayError(
        'catalog_too_new',
        `a newer serdegate wrote this catalog (its ${area} tables are at version ${version}, and this release knows ${known}); upgrade serdegate`,
      );
    }
  }
  for (const [area, migrations] of Object.entries(areas)) {
    const pending = migrations.slice(stored.find((row) => row.area === area)?.version ?? 0);
    if (pending.length === 0) continue;
    for (const statement of pending.flatMap((migration) => migration(types))) {
      await sql.raw(statement).execute(transaction);
    }
    await transaction
      .insertInto('catalog_versions')
      .values({ area, version: migrations.length })
      .onConflict((conflict) => conflict.column('area').doUpdateSet({ version: migrations.length }))
      .execute();
  }
}
