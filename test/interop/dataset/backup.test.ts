import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../../registry/support.js';
import { EVENT } from '../../support/datasets.js';
import { spawnGateway } from '../../support/gateway.js';
import { blocksOf } from '../../support/guides.js';
import { installConda, run } from '../support/install.js';
import { startMinio } from '../support/minio.js';
import { startPostgres } from '../support/postgres.js';

let postgres;
let minio;
let rclone: string;
beforeAll(async () => {
  [postgres, minio, rclone] = [await startPostgres(), await startMinio(), await installConda('rclone', ['rclone'])];
});
afterAll(() => Promise.all([postgres?.stop(), minio?.stop()]));

test('the documented procedure restores PostgreSQL and S3, even after a replica was killed', async () => {
  const [copy, dump, restore] = blocksOf('docs/backups.md', 'bash');
  const cwd = tempFolder({});
  const place = async () => ({
    catalog: await postgres.createDatabase(),
    prefix: `${await minio.createBucket()}/lake`,
  });
  const [old, fresh] = [await place(), await place()];
  const follow = (commands: string, { catalog, prefix }) =>
    run('sh', ['-ec', commands], {
      cwd,
      env: {
        PATH: `${join(rclone, 'bin')}:${process.env.PATH}`,
        CATALOG: catalog,
        STORAGE: `s3:${prefix}`,
        RCLONE_CONFIG_S3_TYPE: 's3',
        RCLONE_CONFIG_S3_PROVIDER: 'Minio',
        RCLONE_CONFIG_S3_ENDPOINT: minio.endpoint,
        RCLONE_CONFIG_S3_ACCESS_KEY_ID: minio.env.AWS_ACCESS_KEY_ID,
        RCLONE_CONFIG_S3_SECRET_ACCESS_KEY: minio.env.AWS_SECRET_ACCESS_KEY,
        AWS_EC2_METADATA_DISABLED: 'true',
        AWS_CA_BUNDLE: undefined,
      },
    });
  async function serve({ catalog, prefix }) {
    const flags = ['--catalog', catalog, '--storage', `s3://${prefix}`, '--s3-endpoint', minio.endpoint];
    const gateway = await spawnGateway(flags, { env: minio.env });
    onTestFinished(() => void gateway.child.kill());
    return gateway;
  }
  const write = (gateway, ids: number[], query = '') =>
    gateway.fetch(`/v1/datasets/d/records?subject=event&partitionBy=k${query}`, {
      json: ids.map((id) => ({ id, k: id % 2 })),
    });

  const first = await serve(old);
  await first.fetch('/subjects/event/versions', { json: { schema: EVENT } });
  await write(first, [1, 2, 3], '&saveMode=overwrite');
  expect(await (await first.fetch('/v1/backup')).json()).toMatchObject({ status: 400, detail: /pg_dump/ });
  await follow(copy, old);
  await first.fetch('/v1/datasets/d/records?filter=id=1', { method: 'DELETE' });
  await write(first, [4]);
  await first.stop('SIGKILL');
  await follow(dump, old);

  await follow(restore, fresh);
  const second = await serve(fresh);
  await write(second, [5]);
  await second.fetch('/v1/datasets/d/flush', { method: 'POST' });
  const lines = await (await second.fetch('/v1/datasets/d/records?columns=id')).text();
  expect(lines.match(/\d+/g)?.sort()).toEqual(['2', '3', '4', '5']);
});
