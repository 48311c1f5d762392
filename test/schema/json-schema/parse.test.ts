import { describe, expect, test } from 'vitest';
import { parseSchema } from '../../../src/schema/schema.js';
import type { SchemaSource } from '../../../src/schema/source.js';

const source = (schema: unknown, references: Record<string, unknown> = {}): SchemaSource => ({
  format: 'json',
  text: typeof schema === 'string' ? schema : JSON.stringify(schema),
  references: Object.entries(references).map(([name, other]) => ({ name, source: source(other) })),
});
const parse = (schema: unknown, references?: Record<string, unknown>) =>
  parseSchema(source(schema, references)).resolve();

describe('parsing a JSON Schema', () => {
  test.each([
    [{ type: 'banana' }, 'at #/type: expected one of the types'],
    [{ properties: { 'a/b': { minLength: -1 } } }, 'at #/properties/a~1b/minLength'],
    [{ definitions: { a: { required: true } } }, 'at #/definitions/a/required: expected an array'],
    [{ anyOf: [] }, 'at #/anyOf: the array is empty'],
    [{ multipleOf: 0 }, 'a number above 0'],
    [{ pattern: '(' }, 'a regular expression'],
    [{ items: { $ref: '#/definitions/gone' } }, 'at #/items/$ref: "#/definitions/gone" leads to nothing'],
    [{ $ref: 'https://example.invalid/a.json' }, 'nothing is fetched'],
    [{ $schema: 'https://json-schema.org/draft/2020-12/schema', items: [{}] }, '`prefixItems`'],
  ])('refuses %j', (schema, detail) => {
    expect(() => parse(schema)).toThrow(detail);
  });

  test('refuses a stored schema only when it is used', () => {
    const stored = parseSchema(source('{ "type": "banana" }'), { tolerant: true });
    expect(stored.text).toBe('{"type":"banana"}');
    expect(() => stored.resolve()).toThrow('at #/type');
  });

  test("keeps every digit, and gives draft 4's bounds their later form", () => {
    const text =
      '{"$schema":"http://json-schema.org/draft-04/schema#","maximum":9007199254740993,"exclusiveMaximum":true}';
    expect(parse(text)).toMatchObject({ draft: 4, exclusiveMaximum: '9007199254740993' });
  });

  test('resolves references within the schema and to others', () => {
    const root = parse(
      { $id: 'https://acme.test/a/order.json', properties: { next: { $ref: '#' }, to: { $ref: 'who.json#/$defs/n' } } },
      { 'who.json': { definitions: { n: { type: 'string' } } } },
    );
    expect(root.properties?.get('next')?.ref).toBe(root);
    expect(root.properties?.get('to')?.ref).toMatchObject({ place: 'who.json#/definitions/n', types: ['string'] });
  });

  test('looks among the definitions for a name that $defs lacks', () => {
    const root = parse({ items: { $ref: '#/$defs/n' }, $defs: { other: {} }, definitions: { n: { type: 'string' } } });
    expect(root.items?.ref?.types).toEqual(['string']);
  });

  test("gives draft 6 the keywords that draft 4 lacks, and none of draft 7's conditionals", () => {
    const later = { const: 1, contains: true, propertyNames: false, if: false, else: false };
    const keywordsIn = (draft) => Object.keys(parse({ $schema: `http://json-schema.org/${draft}/schema#`, ...later }));
    expect(keywordsIn('draft-04').slice(3)).toEqual([]);
    expect(keywordsIn('draft-06').slice(3)).toEqual(['const', 'contains', 'propertyNames']);
  });

  test.each(['draft-04', 'draft-06', 'draft-07', 'draft/2019-09', 'draft/2020-12'])(
    'knows the meta-schema of %s',
    (draft) => {
      expect(parse({ $ref: `https://json-schema.org/${draft}/schema#` }).ref?.types).toContain('object');
    },
  );
});
