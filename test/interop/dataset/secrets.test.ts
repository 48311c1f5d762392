import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import { testSecretsStayOut } from '../../dataset/protect/secrets-suite.js';
import { startMinio } from '../support/minio.js';
import { startPostgres } from '../support/postgres.js';

let postgres;
let minio;
beforeAll(async () => {
  [postgres, minio] = [await startPostgres(), await startMinio()];
  Object.assign(process.env, minio.env);
});
afterAll(() => Promise.all([postgres?.stop(), minio?.stop()]));

/** Every row of every table, with bytes in hex. */
async function dump(url: string) {
  const client = new pg.Client(url);
  await client.connect();
  const tables = await client.query('select relid::regclass::text as name from pg_stat_user_tables');
  let text = '';
  for (const { name } of tables.rows)
    text += JSON.stringify((await client.query(`select t::text from ${name} t`)).rows);
  await client.end();
  return text;
}

testSecretsStayOut('no marked secret is left in PostgreSQL, in S3 or in a log, by any entry point', async () => {
  const [url, storage] = [await postgres.createDatabase(), `s3://${await minio.createBucket()}/lake`];
  const flags = ['--catalog', url, '--storage', storage, '--s3-endpoint', minio.endpoint];
  return { flags, env: minio.env, storage, s3Endpoint: minio.endpoint, dumpCatalog: () => dump(url) };
});
