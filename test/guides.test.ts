import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from './registry/support.js';
import { startGateway } from './support/gateway.js';
import { followGuide } from './support/guides.js';

async function gatewayWith(settings) {
  const gateway = await startGateway(settings);
  onTestFinished(() => gateway.stop());
  return gateway;
}

test.each(['streams', 'datasets', 'personal-data', 'erasure', 'replaying', 'operations'])(
  'the commands of docs/%s.md print what it says',
  async (guide) => {
    const gateway = await gatewayWith({ schemas: 'examples/schemas', hashKey: 'secret' });
    const cwd = tempFolder({});
    symlinkSync(resolve('examples'), join(cwd, 'examples'));
    await followGuide(`docs/${guide}.md`, gateway.url, cwd);
  },
  60_000,
);

test('the commands of docs/backups.md give a data folder', async () => {
  const [gateway, cwd] = [await gatewayWith({}), tempFolder({})];
  const long = 'é'.repeat(100);
  await gateway.fetch('/v1/datasets/d/records?inferSchema=true&partitionBy=k&saveMode=overwrite', {
    json: { id: 1, k: long },
  });
  await gateway.fetch('/v1/datasets/d/records', { json: { id: 2, k: 'b' } });
  await followGuide('docs/backups.md', gateway.url, cwd);
  const restored = await gatewayWith({ dataDir: join(cwd, 'restored') });
  expect(await (await restored.fetch('/v1/datasets/d/records')).text()).toBe(
    `{"id":1,"k":"${long}"}\n{"id":2,"k":"b"}\n`,
  );
});

test('the commands of docs/querying.md and then docs/sql.md print what they say', async () => {
  const cwd = tempFolder({});
  const gateway = await gatewayWith({ schemas: 'examples/schemas', dataDir: join(cwd, 'data') });
  await followGuide('docs/querying.md', gateway.url, cwd);
  await followGuide('docs/sql.md', gateway.url, cwd);
}, 60_000);

test('the request of docs/security.md is let in', async () => {
  const gateway = await gatewayWith({ schemas: 'examples/schemas', apiKey: 'a-long-key' });
  vi.stubEnv('SERDEGATE_API_KEY', 'a-long-key');
  onTestFinished(() => void vi.unstubAllEnvs());
  await followGuide('docs/security.md', gateway.url, tempFolder({}));
});
