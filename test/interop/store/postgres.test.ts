import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { sql } from 'kysely';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openCatalog } from '../../../src/store/catalog/catalog.js';
import { openWorld } from '../../support/datasets.js';
import { makeCertificate } from '../support/certificate.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { startPostgres } from '../support/postgres.js';
import { freePort } from '../support/service.js';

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

test('of several hosts, the one that takes writes is used', async () => {
  const [standby, primary] = [await startPostgres(), await startPostgres()];
  onTestFinished(() => Promise.all([standby.stop(), primary.stop()]));
  const [first, second] = [new URL(await standby.createDatabase()), new URL(await primary.createDatabase())];
  const admin = await openCatalog({ dataDir: 'unused', url: first.href });
  await sql.raw(`create database ${second.pathname.slice(1)}`).execute(admin.db);
  await sql.raw('alter role postgres set default_transaction_read_only = on').execute(admin.db);
  await admin.close();
  const urlOf = (...hosts: string[]) =>
    `postgres://postgres@${hosts}${second.pathname}?target_session_attrs=read-write`;
  const away = `127.0.0.1:${await freePort()}`;
  const { db } = await open(urlOf(away, first.host, second.host));
  expect((await sql`show port`.execute(db)).rows).toEqual([{ port: second.port }]);
  await expect(open(urlOf(first.host, away))).rejects.toThrow('takes no writes');
});

test('each sslmode means what it does to psql', async () => {
  const own = await startPostgres();
  onTestFinished(own.stop);
  const url = await own.createDatabase();
  const usesTls = async (query: string) => {
    const { db } = await open(`${url}?${query}`);
    return (await sql<{ ssl: boolean }>`select ssl from pg_stat_ssl where pid = pg_backend_pid()`.execute(db)).rows[0]
      .ssl;
  };
  expect(await usesTls('sslmode=prefer')).toBe(false);
  await expect(usesTls('sslmode=require')).rejects.toThrow('does not support SSL');

  const { cert, key } = await makeCertificate('DNS:db.example');
  const { db } = await open(url);
  // The server writes the files itself, since it takes only a key that its own user owns.
  for (const [name, path] of Object.entries({ 'server.crt': cert, 'server.key': key })) {
    const lines = sql.lit(readFileSync(path, 'utf8').trim());
    const program = sql.lit(`umask 077; cat > ${name}`);
    await sql`copy (select unnest(string_to_array(${lines}, chr(10)))) to program ${program}`.execute(db);
  }
  await sql`alter system set ssl = on`.execute(db);
  await own.restart();
  for (const query of ['sslmode=require', 'sslmode=prefer', `sslmode=verify-ca&sslrootcert=${cert}`]) {
    expect(await usesTls(query)).toBe(true);
  }
  expect(await usesTls('sslmode=allow')).toBe(false);
  await expect(usesTls('sslmode=verify-full')).rejects.toThrow('sslrootcert=FILE');
  await expect(usesTls(`sslmode=verify-full&sslrootcert=${cert}`)).rejects.toThrow('ALTNAME');
  const stranger = await makeCertificate('DNS:db.example');
  await expect(usesTls(`sslmode=require&sslrootcert=${stranger.cert}`)).rejects.toThrow('certificate');
});
