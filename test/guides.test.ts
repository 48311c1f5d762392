import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from './registry/support.js';
import { startGateway } from './support/gateway.js';
import { followGuide } from './support/guides.js';

async function gatewayOn(dataDir?: string) {
  const gateway = await startGateway({ dataDir });
  onTestFinished(() => gateway.stop());
  return gateway;
}

test.each(['erasure', 'replaying'])('the commands of docs/%s.md print what it says', async (guide) => {
  await followGuide(`docs/${guide}.md`, (await gatewayOn()).url, tempFolder({}));
});

test('the commands of docs/personal-data.md print what it says', async () => {
  vi.stubEnv('SERDEGATE_HASH_KEY', 'secret');
  const gateway = await startGateway({ hashKey: 'secret' });
  onTestFinished(() => gateway.stop().finally(vi.unstubAllEnvs));
  await followGuide('docs/personal-data.md', gateway.url, tempFolder({}));
});

test('the commands of docs/backups.md give a data folder', async () => {
  const [gateway, cwd] = [await gatewayOn(), tempFolder({})];
  const long = 'é'.repeat(100);
  await gateway.fetch('/v1/datasets/d/records?inferSchema=true&partitionBy=k&saveMode=overwrite', {
    json: { id: 1, k: long },
  });
  await gateway.fetch('/v1/datasets/d/records', { json: { id: 2, k: 'b' } });
  await followGuide('docs/backups.md', gateway.url, cwd);
  const restored = await gatewayOn(join(cwd, 'restored'));
  expect(await (await restored.fetch('/v1/datasets/d/records')).text()).toBe(
    `{"id":1,"k":"${long}"}\n{"id":2,"k":"b"}\n`,
  );
});
