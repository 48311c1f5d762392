import { afterAll, beforeAll, expect, test } from 'vitest';
import { listDataFiles } from '../../../src/dataset/folder.js';
import { openFileStore } from '../../../src/store/files/open.js';
import { describeCrashes } from '../../dataset/commit-log/crash-suite.js';
import { describeDeletions } from '../../dataset/commit-log/deletion-suite.js';
import { describeInvariants } from '../../dataset/commit-log/invariant-suite.js';
import { describeSchemaChanges } from '../../dataset/commit-log/schema-change-suite.js';
import { describeStore } from '../../store/files/store-suite.js';
import { EVENT, idsIn } from '../../support/datasets.js';
import { runCli } from '../../support/gateway.js';
import { startMinio } from '../support/minio.js';
import { startPostgres } from '../support/postgres.js';

let postgres;
let minio;
beforeAll(async () => {
  [postgres, minio] = [await startPostgres(), await startMinio()];
  Object.assign(process.env, minio.env);
});
afterAll(() => Promise.all([postgres?.stop(), minio?.stop()]));

const catalogUrl = () => postgres.createDatabase();
const store = async () =>
  openFileStore(`s3://${await minio.createBucket()}/some/prefix`, { s3Endpoint: minio.endpoint });

test('serdegate write takes s3://, with its save modes', async () => {
  const out = `s3://${await minio.createBucket()}/lake/events`;
  const flags = ['--out', out, '--s3-endpoint', minio.endpoint, '--schema', EVENT, '--partition-by', 'k'];
  const write = (id: number, ...more: string[]) =>
    runCli(['write', ...flags, ...more], { input: JSON.stringify({ id, k: id }) }).status;
  const statuses = [write(1), write(2), write(3, '--save-mode', 'overwrite'), write(4, '--save-mode', 'append')];
  expect(statuses).toEqual([0, 1, 0, 0]);
  expect(await idsIn(await listDataFiles(await openFileStore(out, { s3Endpoint: minio.endpoint })))).toEqual([3, 4]);
});

describeStore('S3', store);
describeInvariants('invariants on PostgreSQL and S3', { catalogUrl, store });
describeInvariants('invariants on PostgreSQL and a disk', { catalogUrl });
describeInvariants('invariants on SQLite and S3', { store });
describeSchemaChanges('schema changes on PostgreSQL and S3', { catalogUrl, store });
describeDeletions('deletions on PostgreSQL and S3', { catalogUrl, store });
describeCrashes('crashes on PostgreSQL and S3', { catalogUrl, store });
describeCrashes('crashes on SQLite and a disk');
