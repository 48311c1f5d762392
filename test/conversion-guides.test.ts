import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from './registry/support.js';
import { startGateway } from './support/gateway.js';
import { blocksOf, followGuide } from './support/guides.js';

const SCHEMA_GUIDES = ['registry', 'avro-schemas', 'protobuf-schemas', 'json-schema', 'type-mappings'];

test.each([...SCHEMA_GUIDES, 'conversions', 'framings', 'csv'])(
  'the commands of docs/%s.md print what it says',
  async (guide) => {
    const gateway = await startGateway({ schemas: 'examples/schemas' });
    onTestFinished(() => gateway.stop().finally(vi.unstubAllEnvs));
    vi.stubEnv('SERDEGATE_REGISTRY_URL', gateway.url);
    const cwd = tempFolder({});
    symlinkSync(resolve('examples'), join(cwd, 'examples'));
    await followGuide(`docs/${guide}.md`, gateway.url, cwd);
  },
);

test('the program of docs/library.md prints what it says', () => {
  const [program, printed] = blocksOf('docs/library.md', 'js')[0].split('\n// ');
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' })).toBe(printed);
});
