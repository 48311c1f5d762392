import { expect, onTestFinished, test } from 'vitest';
import type { EmbeddedRegistry } from '../../src/registry/embedded/embedded.js';
import { identityKey, insertSchema, insertVersion } from '../../src/registry/embedded/writer.js';
import { DEFAULT_CONTEXT } from '../../src/registry/subjects.js';
import { startGateway } from '../support/gateway.js';

test('an Avro schema that release 0.1.0 stored with keys that Java drops is still found by its producers', async () => {
  const server = await startGateway();
  onTestFinished(() => server.stop());
  const registry = server.gateway.registry.primary as EmbeddedRegistry;
  const content = { schemaType: 'AVRO' as const, schema: '{"type":"int","name":"n"}', references: [] };
  const place = { context: DEFAULT_CONTEXT, id: 7 };
  await registry.change(async ({ db }) => {
    await insertSchema(db, { ...content, ...place }, [identityKey(content), `equivalent:avro:${content.schema}`]);
    await insertVersion(db, { subject: 'count', version: 1, ...place });
  });
  expect(await registry.find('count', content)).toMatchObject({ id: 7, schema: content.schema });
  expect(await registry.register('count', content)).toMatchObject({ id: 7, version: 1 });
});
