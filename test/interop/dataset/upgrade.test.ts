import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import { describeUpgrades } from '../../upgrade/upgrade-suite.js';
import { type Postgres, startPostgres } from '../support/postgres.js';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

describeUpgrades('postgres', 'catalog.sql.gz', async (saved, statements) => {
  const catalog = await postgres.createDatabase();
  const client = new pg.Client(catalog);
  await client.connect();
  // A dump empties the search path.
  await client.query(`${saved}; reset search_path; ${statements}`).finally(() => client.end());
  return { catalog };
});
