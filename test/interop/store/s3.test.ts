import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { openFileStore } from '../../../src/store/files/open.js';
import { startMinio } from '../support/minio.js';

test('staged files outlive a crash of the server while it publishes them', async () => {
  const minio = await startMinio();
  onTestFinished(() => minio.stop());
  Object.assign(process.env, minio.env);
  const store = await openFileStore(`s3://${await minio.createBucket()}`, { s3Endpoint: minio.endpoint });
  for (const round of [1, 2]) {
    const paths = Array.from({ length: 40 }, (_, index) => `d/${round}-${index}`);
    await Promise.all(paths.map((path) => store.stage(path, Readable.from([Buffer.from(path)]))));
    const publishing = paths.map((path) => store.publish(path).catch(() => {}));
    await Promise.race(publishing);
    await Promise.all([minio.restart(), ...publishing]);
    await Promise.all(paths.map((path) => store.publish(path)));
    expect(await Promise.all(paths.map((path) => text(store.read(path))))).toEqual(paths);
  }
});
