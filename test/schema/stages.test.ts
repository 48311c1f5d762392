import { expect, test } from 'vitest';
import { loadSchema } from '../../src/schema/load.js';
import type { SchemaFormat } from '../../src/schema/schema.js';

const names = (count: number) => Array.from({ length: count }, (_, at) => `field_${at}`);
const TEXTS: Record<SchemaFormat, (count: number) => string> = {
  avro: (count) =>
    JSON.stringify({ type: 'record', name: 'R', fields: names(count).map((name) => ({ name, type: 'int' })) }),
  json: (count) => JSON.stringify({ properties: Object.fromEntries(names(count).map((name) => [name, {}])) }),
  protobuf: (count) =>
    `syntax = "proto3"; message M { ${names(count)
      .map((name, at) => `int32 ${name} = ${at + 1};`)
      .join('')} }`,
};

/** How often the event loop came round while the schema was parsed. */
async function turnsDuring(format: SchemaFormat, fields: number): Promise<number> {
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  await loadSchema({ format, text: TEXTS[format](fields), references: [] }).finally(() => clearImmediate(next));
  return turns;
}

test.each([
  ['avro', 2],
  ['json', 3],
  ['protobuf', 5],
] as const)('other work goes on between the stages of parsing a large %s schema', async (format, stages) => {
  expect(await turnsDuring(format, 10_000)).toBeGreaterThanOrEqual(stages);
});

test('a small schema is parsed without a pause', async () => {
  expect(await turnsDuring('avro', 10)).toBe(0);
});
