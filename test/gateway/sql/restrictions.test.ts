import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { restrictedSettings } from '../../../src/gateway/sql/restrictions.js';
import { openSession } from '../../../src/pipeline/duckdb/session.js';
import { spawnGateway, startGateway, type TestGateway } from '../../support/gateway.js';
import { folderWith, record } from '../../support/scan.js';
import { sqlClient } from '../../support/sql.js';

const [ADMIN, READER, WRITER] = ['admin', 'reader', 'writer'].map((name) => `${name}-key-0123456789abcdef`);
const ENDLESS = 'SELECT max(hash(range)) AS n FROM range(1000000000000000)';

let server: TestGateway;
const spoolDir = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
const [admin, reader, writer] = [ADMIN, READER, WRITER].map((key) => sqlClient(() => server, key));

beforeAll(async () => {
  const apiKey = [ADMIN, `${READER} read:orders-`, `${WRITER} write:orders-`];
  server = await startGateway({ apiKey, sqlMemory: '24MiB', spoolDir });
  await admin.write('orders-eu', record({ id: 'long' }), [{ id: 1 }]);
  await admin.write('salaries', record({ pay: 'long' }), [{ pay: 98765 }]);
});
afterAll(() => server.stop().finally(() => rmSync(spoolDir, { recursive: true })));

describe('a caller with a prefix', () => {
  test('reads its own datasets', async () => {
    expect(await reader.rows('FROM `ORDERS-eu`')).toEqual([{ id: 1 }]);
  });

  test.each([
    'FROM NAME',
    'DESCRIBE NAME',
    'SUMMARIZE NAME',
    'FROM main.NAME',
    "FROM 'NAME'",
    'SELECT pai FROM "orders-eu", NAME',
    'SELECT (SELECT 1 FROM NAME)',
    'PIVOT NAME ON pay IN (1) USING count(*)',
    'WITH NAME AS (FROM NAME) FROM NAME',
    'WITH RECURSIVE NAME AS (FROM NAME UNION ALL FROM NAME) FROM NAME',
    'FROM (WITH NAME AS (SELECT 1) FROM NAME), NAME',
    'CREATE TABLE "orders-x" AS FROM NAME',
  ])('cannot tell a forbidden dataset from a missing one: %s', async (query) => {
    const refusalFor = async (name) =>
      JSON.stringify(await writer.refusal(query.replaceAll('NAME', name))).replaceAll(name, 'NAME');
    const forbidden = await refusalFor('salaries');
    expect(forbidden).toContain('dataset_not_found');
    expect(await refusalFor('salarie')).toBe(forbidden);
  });

  test('creates only what it may write', async () => {
    expect(await reader.refusal('CREATE TABLE `orders-us` AS SELECT 1')).toMatchObject({ status: 403 });
    for (const name of ['salaries', 'unused'])
      expect(await writer.refusal(`CREATE TABLE IF NOT EXISTS ${name} AS SELECT 1`)).toMatchObject({ status: 403 });
    expect(await writer.rows('CREATE TABLE orders-us AS FROM `orders-eu`')).toEqual([{ created: true, written: 1 }]);
  });
});

describe('a query reaches nothing but datasets', () => {
  test.each([
    'SHOW TABLES',
    'SHOW ALL TABLES',
    'FROM duckdb_tables()',
    'FROM system.main.duckdb_settings()',
    'FROM duckdb_databases',
    'FROM information_schema.tables',
    'FROM pg_catalog.pg_settings',
    'WITH "duc\u212Adb_databases" AS (SELECT 1) FROM duckdb_databases',
    'WITH a AS (FROM pg_settings), pg_settings AS (SELECT 1) FROM a',
    "SELECT current_setting('temp_directory')",
    "SELECT ('temp_directory').CURRENT_SETTING()",
    "SELECT json_serialize_plan('FROM salaries')",
    "SELECT getenv('HOME')",
    "FROM query('FROM pg_settings')",
    "FROM query_table('salaries')",
    'FROM "orders-eu", scan_records(0)',
    "FROM read_files('DIR')",
    "FROM read_csv('DIR/a.csv')",
    "FROM 'DIR/a.csv'",
    "FROM glob('DIR/*')",
    "COPY (SELECT 1) TO 'DIR/b.csv'",
    "WITH c AS (COPY (SELECT 1) TO 'DIR/b.csv') SELECT 1",
    "ATTACH 'DIR/b.db'",
    'LOAD json',
    "SET memory_limit = '1GB'",
    'PRAGMA database_list',
    'EXPLAIN SELECT 1',
    'DROP VIEW "orders-eu"',
  ])('%s', async (query) => {
    const folder = await folderWith({ 'a.csv': 'hidden\n1\n' });
    const { status, detail } = await reader.refusal(query.replace('DIR', folder));
    expect([400, 404]).toContain(status);
    expect(detail).not.toMatch(/salaries|hidden|serdegate-(?:sql|test)/);
    expect(readdirSync(folder)).toEqual(['a.csv']);
  });

  test("DuckDB's own settings refuse files too", async () => {
    const folder = await folderWith({ 'a.csv': 'a\n1\n' });
    const session = await openSession({ feature: 'SQL', settings: restrictedSettings(2 ** 25, join(folder, 'spill')) });
    onTestFinished(() => session.close());
    await expect(session.run(`FROM read_csv('${folder}/a.csv')`)).rejects.toThrow(/disabled by configuration/);
  });
});

describe('limits', () => {
  const running = async () => Number(/running_queries (\d+)/.exec(await admin.text('/metrics'))?.[1]);

  test.each([
    'SELECT len(list(range)) FROM range(100000000)',
    "SELECT len(repeat('x', 500000000 + range::INT)) FROM range(1)",
    'SELECT len(range(100000000))',
  ])('too much memory names its setting: %s', async (query) => {
    expect(await admin.refusal(query)).toEqual({
      status: 413,
      code: 'limit_exceeded',
      detail: expect.stringContaining('sqlMemory, which is 24MiB'),
    });
  });

  test('a large sort goes through the spool folder, and leaves nothing there', async () => {
    const sorted = 'SELECT range AS n FROM range(2000000) ORDER BY -range, hash(range) OFFSET 1999999';
    expect(await admin.rows(sorted)).toEqual([{ n: 0 }]);
    expect(readdirSync(spoolDir)).toEqual([]);
  });

  test('too much time names its setting', async () => {
    const hasty = await startGateway({ sqlTimeout: '200ms' });
    onTestFinished(() => hasty.stop());
    for (const query of [ENDLESS, `CREATE TABLE t AS ${ENDLESS}`])
      expect((await sqlClient(() => hasty).refusal(query)).detail).toContain('sqlTimeout, which is 0.2s');
  });

  test('the rows of a Parquet result are bounded on disk, and a result that streams is not', async () => {
    const tight = await startGateway({ maxRequestBytes: '1MiB' });
    onTestFinished(() => tight.stop());
    const { refusal, rows } = sqlClient(() => tight);
    const wide = (count) => `SELECT repeat('x', 1000) AS s FROM range(${count})`;
    expect(await refusal(wide(10 ** 12), { to: 'parquet' })).toMatchObject({
      code: 'limit_exceeded',
      detail: expect.stringContaining('maxRequestBytes'),
    });
    expect(await rows(wide(2000))).toHaveLength(2000);
  });

  test('a Parquet result that waits for its client holds up no other query', async () => {
    const query = "SELECT range || repeat('x', 200) AS s FROM range(100000)";
    const unread = await admin.send(query, { to: 'parquet', compression: 'uncompressed' });
    expect(await running()).toBe(0);
    expect((await unread.arrayBuffer()).byteLength).toBeGreaterThan(20_000_000);
  });

  test('with little memory, a query that runs leaves room for a large conversion', async () => {
    const small = await spawnGateway(['--memory', '256MiB']);
    const client = new AbortController();
    onTestFinished(() => small.stop('SIGKILL'));
    const { rows, send, text } = sqlClient(() => small);
    expect(await rows('SELECT count(DISTINCT range) AS n FROM range(100000)')).toEqual([{ n: 100_000 }]);
    send(ENDLESS, {}, { signal: client.signal }).catch(() => {});
    await vi.waitFor(async () => expect(await text('/metrics')).toContain('running_queries 1'), 10_000);
    const schema = JSON.stringify(record({ id: 'long' }));
    const init = { body: '{"id":1234567890}\n'.repeat(200_000), headers: { 'content-type': 'application/x-ndjson' } };
    expect(await text(`/v1/convert?${new URLSearchParams({ schema, to: 'csv' })}`, init)).toHaveLength(
      3 + 11 * 200_000,
    );
    client.abort();
  });

  test('two run at once, claim their memory, hold up no other work, and stop when their clients leave', async () => {
    const clients = [new AbortController(), new AbortController()];
    for (const { signal } of clients) admin.send(ENDLESS, {}, { signal }).catch(() => {});
    await vi.waitFor(async () => expect(await running()).toBe(2), 10_000);
    const third = admin.rows('SELECT 3 AS n');
    await admin.write('meanwhile', record({ id: 'long' }), [{ id: 1 }]);
    await admin.flush('meanwhile');
    expect(await admin.text('/v1/datasets/meanwhile/records?to=csv')).toBe('id\n1\n');
    expect(await Promise.race([third, 'waiting'])).toBe('waiting');
    expect(Number(/in_flight_bytes (\d+)/.exec(await admin.text('/metrics'))?.[1])).toBeGreaterThan(48 * 2 ** 20);
    for (const client of clients) client.abort();
    expect(await third).toEqual([{ n: 3 }]);
    await vi.waitFor(async () => expect(await running()).toBe(0), 10_000);
  });
});
