import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../scripts/generated-files.js';
import { ROUTES } from '../src/http/routes/all.js';

const generated = await generatedFiles();

test.each(Object.keys(generated))('%s is up to date', (path) => {
  expect(readFileSync(path, 'utf8') === generated[path], 'it is stale: run `npm run generate`').toBe(true);
});

test('the OpenAPI document gives types, and names each operation once', () => {
  expect(generated['openapi/types.ts']).toContain('toAvro: {');
  const ids = ROUTES.flatMap(({ operationId }) => operationId ?? []);
  expect(ids).toEqual([...new Set(ids)]);
});

test("the build keeps the codec's memory a constant that one chunk has to itself", () => {
  const chunks = readdirSync('dist')
    .filter((file) => file.endsWith('.cjs'))
    .map((file) => readFileSync(`dist/${file}`, 'utf8'));
  const owners = chunks.filter((code) => /^const tape = /m.test(code));
  expect(owners).toHaveLength(1);
  const exported = owners[0].indexOf('\nObject.defineProperty(exports');
  expect(exported).toBeGreaterThan(0);
  expect(owners[0].slice(exported)).not.toMatch(/\btape\b/);
});
