import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openCatalog } from '../../../src/store/catalog/catalog.js';
import { openWorld } from '../../support/datasets.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { startPostgres } from '../support/postgres.js';

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

async function open(url: string) {
  const catalog = await openCatalog({ dataDir: 'unused', url });
  onTestFinished(() => catalog.close());
  return catalog;
}

async function databaseWith(setting: string) {
  const url = await postgres.createDatabase();
  await sql.raw(`alter database ${new URL(url).pathname.slice(1)} set ${setting}`).execute((await open(url)).db);
  return url;
}

async function expectRivalWritesToSucceed(url: string) {
  const world = await openWorld({ catalogUrl: async () => url });
  onTestFinished(() => world.close());
  const replicas = [await world.replica(), await world.replica(), await world.replica()];
  for (let id = 0; id < 30; id += 3) await Promise.all(replicas.map((replica, i) => replica.write('d', [id + i])));
  await replicas[0].datasets.flush('d');
  expect(await world.idsInFolder('d')).toEqual(Array.from({ length: 30 }, (_, id) => id));
}

test('replicas work through PgBouncer, with their timeouts in force', async () => {
  const pooler = await startPgBouncer(await postgres.createDatabase());
  onTestFinished(pooler.stop);
  await expectRivalWritesToSucceed(pooler.url);
  const { rows } = await (await open(pooler.url)).transaction([], (db) => sql`show lock_timeout`.execute(db));
  expect(rows).toEqual([{ lock_timeout: '20s' }]);
});

test('a stricter default isolation hides nothing from the next holder of a lock', async () => {
  await expectRivalWritesToSucceed(await databaseWith("default_transaction_isolation = 'repeatable read'"));
});

test.each([
  ['off', 'on'],
  ['remote_apply', 'remote_apply'],
])('where synchronous_commit is %s, a commit has it %s', async (given, synchronous_commit) => {
  const catalog = await open(await databaseWith(`synchronous_commit = ${given}`));
  const { rows } = await catalog.transaction([], (db) => sql`show synchronous_commit`.execute(db));
  expect(rows).toEqual([{ synchronous_commit }]);
});

test('a name too long for an index is a refusal, not an outage to wait out', async () => {
  const { db } = await open(await postgres.createDatabase());
  const insert = db.insertInto('stream_pauses').values({ name: randomBytes(3000).toString('hex') });
  await expect(insert.execute()).rejects.toMatchObject({ code: 'limit_exceeded' });
});

test('a database that cannot hold all of Unicode is refused at the start', async () => {
  const url = await postgres.createDatabase("encoding 'LATIN1' locale 'C' template template0");
  await expect(openCatalog({ dataDir: 'unused', url })).rejects.toThrow("ENCODING 'UTF8'");
});
