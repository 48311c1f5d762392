import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runCli, spawnGateway } from '../../support/gateway.js';
import { folderWith, record } from '../../support/scan.js';
import { sqlClient } from '../../support/sql.js';
import { startMinio } from '../support/minio.js';
import { startPostgres } from '../support/postgres.js';

let postgres;
let minio;
beforeAll(async () => {
  [postgres, minio] = [await startPostgres(), await startMinio()];
});
afterAll(() => Promise.all([postgres?.stop(), minio?.stop()]));

test('SQL and Parquet work on replicas that share PostgreSQL and S3', async () => {
  const [catalog, bucket] = [await postgres.createDatabase(), await minio.createBucket()];
  const endpoint = ['--s3-endpoint', minio.endpoint];
  async function replica() {
    const flags = ['--catalog', catalog, '--storage', `s3://${bucket}/lake`, ...endpoint];
    const gateway = await spawnGateway(flags, { env: minio.env });
    onTestFinished(() => void gateway.child.kill());
    return sqlClient(() => gateway);
  }
  const [one, other] = [await replica(), await replica()];
  const stays = [1, 2, 3].map((id) => ({ id, k: id % 2 }));
  const schema = record({ id: 'long', k: 'int' });
  await one.write('stays', schema, stays.slice(0, 2), { partitionBy: 'k' });
  await one.flush('stays');
  await one.write('stays', schema, stays.slice(2));

  const create = 'CREATE TABLE IF NOT EXISTS copy USING AVRO PARTITIONED BY (k) AS FROM stays';
  const outcomes = (await Promise.all([one.rows(create), other.rows(create)])).flat();
  expect(outcomes.map(({ written }) => written).sort()).toEqual([0, 3]);
  const joined = 'SELECT stays.* FROM stays JOIN copy USING (id) ORDER BY id';
  expect(await other.rows(joined)).toEqual(stays);

  const reply = await other.send(joined, { to: 'parquet' });
  const file = join(await folderWith({ 'a.parquet': Buffer.from(await reply.arrayBuffer()) }), 'a.parquet');
  const command = (...args: string[]) => runCli([...args, ...endpoint], { env: minio.env });
  const out = `s3://${bucket}/export`;
  for (const mode of ['errorIfExists', 'append', 'overwrite', 'append']) {
    const flags = ['--to', 'parquet', '--out', out, '--partition-by', 'k', '--save-mode', mode];
    expect(command('write', file, ...flags)).toMatchObject({ status: 0 });
  }
  expect(command('sql', `SELECT sum(id) AS n FROM read_files('${out}') WHERE k = 1`).stdout).toBe('{"n":8}\n');
});
