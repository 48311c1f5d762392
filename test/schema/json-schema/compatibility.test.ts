import { describe, expect, test } from 'vitest';
import { jsonSchemaIncompatibilities } from '../../../src/schema/json-schema/compatibility/compare.js';
import { parseSchema } from '../../../src/schema/schema.js';

const parse = (json: unknown) => parseSchema({ format: 'json', text: JSON.stringify(json), references: [] });
const findings = (old, next, isLenient = false) => jsonSchemaIncompatibilities(parse(next), parse(old), isLenient);
const errorTypes = (old, next, isLenient = false) => findings(old, next, isLenient).map(({ errorType }) => errorType);

/** A change, the old and the new schema, and the differences that refuse it. The lenient policy allows those with `?`. */
type Row = [change: string, old: unknown, next: unknown, ...differences: string[]];

function table(rows: Row[]): void {
  test.each(rows)('%s', (_, old, next, ...differences) => {
    const names = differences.map((name) => name.replace('…', '_CONTENT_MODEL'));
    expect(errorTypes(old, next)).toEqual(names.map((name) => name.replace('?', '')));
    expect(errorTypes(old, next, true)).toEqual(names.filter((name) => !name.endsWith('?')));
    expect(errorTypes(next, next)).toEqual([]);
  });
}

const [TEXT, INTEGER, NUMBER, NULL, FLAG, OBJECT, ARRAY] = 'string integer number null boolean object array'
  .split(' ')
  .map((type) => ({ type }));
const draft = (path: string) => (schema: object) => ({ $schema: `http://json-schema.org/${path}/schema#`, ...schema });
const [draft4, draft2019, modern] = ['draft-04', 'draft/2019-09', 'draft/2020-12'].map(draft);
const ref = (name: string) => ({ $ref: `#/definitions/${name}` });
const object = (properties: object, rest = {}) => ({ ...OBJECT, properties, ...rest });
const tuple = (items: unknown[], rest = {}) => ({ ...ARRAY, items, ...rest });
const UNPAIRED = 'COMBINED_TYPE_SUBSCHEMAS_CHANGED';

describe('kinds', () => {
  const bytes = { 'connect.type': 'bytes' };
  const chain = (last: object) => ({ ...ref('a'), definitions: { a: ref('b'), b: last } });
  const beside = { ...ref('a'), definitions: { a: TEXT } };
  const choices = (...values: string[]) => ({ oneOf: values.map((value) => ({ ...TEXT, enum: [value] })) });
  table([
    ['annotations', TEXT, { ...TEXT, $id: 'urn:pet', title: 'Pet', description: 'A name', default: 'Rex' }],
    ['another type', TEXT, FLAG, 'TYPE_CHANGED'],
    ['from false', false, TEXT],
    ['to false', TEXT, false, 'TYPE_CHANGED'],
    ['to the empty schema', { oneOf: [TEXT, NULL] }, { title: 'Anything' }],
    ['from the empty schema', true, TEXT, 'TYPE_CHANGED'],
    ['two spellings of bytes', { ...TEXT, ...bytes }, { ...ARRAY, ...bytes }],
    ['const to enum', { const: 'cat' }, { enum: ['cat', 'dog'] }, 'TYPE_CHANGED'],
    ['a keyword implies its type', { maxLength: 4 }, { ...TEXT, maxLength: 5 }],
    ['a list of types is anyOf', TEXT, { type: ['null', 'string'] }],
    ['a union to one type', { type: ['integer', 'number'] }, NUMBER, 'TYPE_CHANGED'],
    [
      'each listed type takes its keywords',
      { type: ['null', 'string'], maxLength: 4 },
      { anyOf: [{ maxLength: 4 }, NULL] },
    ],
    ['type with enum has two parts', { ...TEXT, enum: ['cat'] }, TEXT],
    ['enum gains a type', { enum: ['cat'] }, { ...TEXT, enum: ['cat'] }, 'TYPE_CHANGED'],
    ['an integer gains a format', INTEGER, { ...INTEGER, format: 'int32' }, 'TYPE_CHANGED'],
    ['the same in a modern draft', modern(INTEGER), modern({ ...INTEGER, format: 'int32' })],
    ['branches of two parts', { oneOf: [TEXT, { enum: ['a'] }] }, choices('a', 'b'), UNPAIRED],
    ['modern drafts splice them', modern({ oneOf: [TEXT, { enum: ['a'] }] }), modern(choices('a', 'b'))],
    ['a constraint beside $ref', beside, { ...beside, maxLength: 4 }],
    ['the same in a modern draft', modern(beside), modern({ ...beside, maxLength: 4 }), 'TYPE_CHANGED'],
    ['a schema moves behind $ref', TEXT, beside],
    ['$defs finds definitions', TEXT, { $ref: '#/$defs/a', definitions: { a: TEXT } }],
    ['references to references are not compared', chain(TEXT), chain(FLAG)],
    ['a second hop on one side', TEXT, chain(TEXT), 'TYPE_CHANGED'],
    ['to a sole branch', INTEGER, { allOf: [NUMBER] }],
    ['to a branch of oneOf', INTEGER, { oneOf: [TEXT, NUMBER] }],
    ['to no branch', FLAG, { oneOf: [TEXT, NUMBER] }, 'TYPE_CHANGED'],
    ['to a part of allOf', TEXT, { allOf: [TEXT, { maxLength: 4 }] }, 'TYPE_CHANGED'],
    ['from a sole branch', { oneOf: [INTEGER] }, NUMBER],
    ['from a part of allOf', { allOf: [{ enum: [1] }, INTEGER] }, NUMBER],
    ['format is not compared', TEXT, { ...TEXT, format: 'date' }],
    ['nor are propertyNames and patterns', OBJECT, { propertyNames: { maxLength: 1 }, patternProperties: { a: TEXT } }],
    ['nor is contains', { contains: TEXT }, { contains: FLAG }],
    ['nor are conditions', { if: TEXT, else: NULL }, { if: FLAG, else: ARRAY }],
    ["nor are draft 4's switches", draft4({ maximum: 4 }), draft4({ maximum: 4, exclusiveMaximum: true })],
  ]);
});

describe('bounds and values', () => {
  const bounds = {
    MAX_LENGTH: TEXT,
    MAXIMUM: NUMBER,
    EXCLUSIVE_MAXIMUM: NUMBER,
    MAX_ITEMS: ARRAY,
    MAX_CONTAINS: modern(ARRAY),
    MAX_PROPERTIES: OBJECT,
  };
  for (const [upper, type] of Object.entries(bounds)) {
    for (const name of [upper, upper.replace('MAX', 'MIN')]) {
      const keyword = name.toLowerCase().replace(/_(.)/, (_, letter) => letter.toUpperCase());
      const [tight, loose] = (name === upper ? [3, 7] : [7, 3]).map((limit) => ({ ...type, [keyword]: limit }));
      table([
        [`${keyword} is loosened`, tight, loose],
        [`${keyword} is removed`, tight, type],
        [`${keyword} is added`, type, loose, `${name}_ADDED`],
        [`${keyword} is tightened`, loose, tight, `${name}_${name === upper ? 'DECREASED' : 'INCREASED'}`],
      ]);
    }
  }
  table([
    ['a bound meets only its like', { exclusiveMaximum: 3 }, { maximum: 9 }, 'MAXIMUM_ADDED'],
    ['contains implies minContains', modern(ARRAY), modern({ contains: TEXT }), 'MIN_CONTAINS_ADDED'],
    ['minContains spelt out', modern({ contains: TEXT }), modern({ contains: TEXT, minContains: 1 })],
    ['pattern removed', { pattern: 'a' }, TEXT],
    ['pattern added', TEXT, { pattern: 'a' }, 'PATTERN_ADDED'],
    ['pattern changed', { pattern: 'a' }, { pattern: 'a|b' }, 'PATTERN_CHANGED'],
    ['multipleOf removed', { multipleOf: 3 }, NUMBER],
    ['multipleOf reduced', { multipleOf: 0.3 }, { multipleOf: 0.1 }],
    ['multipleOf added', NUMBER, { multipleOf: 3 }, 'MULTIPLE_OF_ADDED'],
    ['multipleOf expanded', { multipleOf: 0.1 }, { multipleOf: 0.3 }, 'MULTIPLE_OF_EXPANDED'],
    ['multipleOf changed', { multipleOf: 4 }, { multipleOf: 6 }, 'MULTIPLE_OF_CHANGED'],
    ['integer to number', INTEGER, NUMBER],
    ['number to integer', NUMBER, INTEGER, 'TYPE_NARROWED'],
    ['uniqueItems removed', { uniqueItems: true }, { uniqueItems: false }],
    ['uniqueItems added', ARRAY, { uniqueItems: true }, 'UNIQUE_ITEMS_ADDED'],
    ['enum extended', { enum: [{ a: 1, b: 2 }, null] }, { enum: [null, 'null', { b: 2, a: 1 }] }],
    ['enum narrowed', { enum: [1, '1'] }, { enum: [1] }, 'ENUM_ARRAY_NARROWED'],
    ['enum changed', { enum: [1, 2] }, { enum: [1, 3] }, 'ENUM_ARRAY_CHANGED'],
    ['const changed', { const: null }, { const: 0 }, 'ENUM_ARRAY_CHANGED'],
  ]);
});

describe('objects', () => {
  const closed = { additionalProperties: false };
  const numbers = { additionalProperties: NUMBER };
  const required = { required: ['age'] };
  const [age, defaulted] = [{ age: INTEGER }, { age: { ...INTEGER, default: 0 } }];
  const patterns = { patternProperties: { g: INTEGER } };
  const unevaluated = (schema: unknown, properties = {}) =>
    modern(object(properties, { unevaluatedProperties: schema }));
  const ADDED_UNCOVERED = 'PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN…?';
  table([
    ['an empty schema added to open', OBJECT, object({ age: {} }, required)],
    ['optional added to open', OBJECT, object(age), 'OPTIONAL_PROPERTY_ADDED_TO_OPEN…?'],
    ['defaulted added to open', OBJECT, object(defaulted, required), 'REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN…?'],
    ['required added to open', OBJECT, object(age, required), 'REQUIRED_PROPERTY_ADDED_TO_OPEN…'],
    ['optional added to closed', closed, object(age, closed)],
    ['defaulted added to closed', closed, object(defaulted, { ...closed, ...required })],
    ['required added to closed', closed, object(age, required), 'REQUIRED_PROPERTY_ADDED_TO_UNOPEN…'],
    ['required added to partly open', patterns, object(age, required), 'REQUIRED_PROPERTY_ADDED_TO_UNOPEN…'],
    ['added and covered', numbers, object({ age: NUMBER }, numbers)],
    ['added and not covered', numbers, object(age, numbers), ADDED_UNCOVERED, 'TYPE_NARROWED'],
    ['added under {}', { additionalProperties: {} }, object(age), ADDED_UNCOVERED, 'TYPE_CHANGED'],
    ['a pattern governs first', { ...patterns, ...numbers }, object(age, numbers)],
    ['added under a pattern', patterns, object({ age: TEXT }), ADDED_UNCOVERED, 'TYPE_CHANGED'],
    ['added beside a pattern', patterns, object({ name: TEXT })],
    ['added under unevaluatedProperties', unevaluated(NUMBER), modern(object(age)), ADDED_UNCOVERED, 'TYPE_NARROWED'],
    ['added where that is false', unevaluated(false), unevaluated(false, age)],
    ['added where that is empty', unevaluated({}), unevaluated({}, age), 'OPTIONAL_PROPERTY_ADDED_TO_OPEN…?'],
    ['removed from open', object(age, required), OBJECT],
    ['removed and covered', object(age, numbers), numbers],
    [
      'removed and not covered',
      object({ age: TEXT }, numbers),
      numbers,
      'PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN…?',
      'TYPE_CHANGED',
    ],
    ['false removed from closed', object({ age: false }, closed), closed],
    ['removed from closed', object(age, closed), closed, 'PROPERTY_REMOVED_FROM_CLOSED…?'],
    ['removed beside a pattern', object({ name: TEXT }), patterns, 'PROPERTY_REMOVED_FROM_CLOSED…?'],
    [
      'an empty schema behind $ref',
      OBJECT,
      object({ age: ref('a') }, { definitions: { a: {} } }),
      'OPTIONAL_PROPERTY_ADDED_TO_OPEN…?',
    ],
    [
      'a default behind $ref',
      object(age),
      object({ age: ref('age') }, { definitions: defaulted, ...required }),
      'REQUIRED_ATTRIBUTE_ADDED',
    ],
    ['shared properties recurse', object(age), object({ age: TEXT }), 'TYPE_CHANGED'],
    ['made optional', object(age, required), object(age)],
    ['made required with a default', object(age), object(defaulted, required)],
    ['made required', object(age), object(age, required), 'REQUIRED_ATTRIBUTE_ADDED'],
    ['an undeclared name made required', OBJECT, required],
  ]);

  for (const [names, schemas, inDraft] of [
    ['dependencies', 'dependencies', draft4],
    ['dependentRequired', 'dependentSchemas', modern],
  ] as const) {
    const needs = (...others: string[]) => inDraft({ [names]: { card: others } });
    const applies = (maxProperties: number) => inDraft({ [schemas]: { card: { maxProperties } } });
    table([
      [`${names} removed`, needs('cvc'), OBJECT],
      [`${names} narrowed`, needs('cvc', 'zip'), needs('zip')],
      [`${names} added`, OBJECT, needs('cvc'), 'DEPENDENCY_ARRAY_ADDED'],
      [`${names} extended`, needs('cvc'), needs('cvc', 'zip'), 'DEPENDENCY_ARRAY_EXTENDED'],
      [`${names} changed`, needs('cvc'), needs('zip'), 'DEPENDENCY_ARRAY_CHANGED'],
      [`a schema of ${schemas} removed`, applies(3), OBJECT],
      [`a schema of ${schemas} added`, OBJECT, applies(3), 'DEPENDENCY_SCHEMA_ADDED'],
      [`the schemas of ${schemas} recurse`, applies(3), applies(2), 'MAX_PROPERTIES_DECREASED'],
    ]);
  }
});

describe.each([
  ['additionalProperties', 'ADDITIONAL_PROPERTIES', OBJECT, '?'],
  ['additionalItems', 'ADDITIONAL_ITEMS', tuple([TEXT]), ''],
  ['additionalItems', 'ADDITIONAL_ITEMS', ARRAY, ''],
  ['items', 'ADDITIONAL_ITEMS', modern({ prefixItems: [TEXT] }), ''],
  ['unevaluatedProperties', 'UNEVALUATED_PROPERTIES', modern(OBJECT), '?'],
  ['unevaluatedItems', 'UNEVALUATED_ITEMS', modern(ARRAY), ''],
])('%s', (keyword, name, absent, mark) => {
  const is = (schema: unknown) => ({ ...absent, [keyword]: schema });
  const [removed, narrowed] = [`${name}_REMOVED${mark}`, `${name}_NARROWED${mark}`];
  const isUnevaluated = keyword.startsWith('unevaluated');
  table([
    ['false to a schema', is(false), is(TEXT)],
    ['false to absent', is(false), absent],
    ['absent to false', absent, is(false), removed],
    ['a schema to false', is(TEXT), is(false), removed],
    ['absent to a schema', absent, is(TEXT), narrowed],
    ['true to a schema', is(true), is(TEXT), narrowed],
    ['a schema to true', is(TEXT), is(true)],
    ['a schema to absent', is(TEXT), absent],
    ['a schema to a wider one', is(INTEGER), is(NUMBER)],
    ['a schema to a narrower one', is(NUMBER), is(INTEGER), 'TYPE_NARROWED'],
    ['true to {}', is(true), is({}), ...(isUnevaluated ? [] : [narrowed])],
    ['absent to true', absent, is(true), ...(isUnevaluated ? [narrowed] : [])],
  ]);
});

describe('arrays', () => {
  const closed = { additionalItems: false };
  const numbers = { additionalItems: NUMBER };
  const prefixed = (prefixItems: unknown[], rest = {}) => modern({ ...ARRAY, prefixItems, ...rest });
  table([
    ['items recurse', { items: NUMBER }, { items: INTEGER }, 'TYPE_NARROWED'],
    ['items added', ARRAY, { items: {} }, 'SCHEMA_ADDED'],
    ['items removed', { items: TEXT }, ARRAY],
    ['modern items true is absent', modern(ARRAY), modern({ items: true })],
    ['modern items false closes', modern(ARRAY), modern({ items: false }), 'ADDITIONAL_ITEMS_REMOVED'],
    ['positions recurse', tuple([NUMBER]), tuple([INTEGER]), 'TYPE_NARROWED'],
    [
      'prefixItems in 2019-09',
      draft2019({ prefixItems: [NUMBER] }),
      draft2019({ prefixItems: [INTEGER] }),
      'TYPE_NARROWED',
    ],
    ['added to open', tuple([TEXT]), tuple([TEXT, FLAG]), 'ITEM_ADDED_TO_OPEN…'],
    ['an empty schema added to open', tuple([TEXT]), tuple([TEXT, {}])],
    ['removed from open', tuple([TEXT, FLAG]), tuple([TEXT])],
    ['added and covered', tuple([TEXT], numbers), tuple([TEXT, NUMBER], numbers)],
    [
      'added and not covered',
      tuple([TEXT], numbers),
      tuple([TEXT, INTEGER], numbers),
      'ITEM_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN…',
      'TYPE_NARROWED',
    ],
    ['removed and covered', tuple([TEXT, INTEGER], numbers), tuple([TEXT], numbers)],
    [
      'removed and not covered',
      prefixed([TEXT, FLAG], { unevaluatedItems: NUMBER }),
      prefixed([TEXT], { unevaluatedItems: NUMBER }),
      'ITEM_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN…',
      'TYPE_CHANGED',
    ],
    ['added to closed', prefixed([TEXT], { items: false }), prefixed([TEXT, FLAG], { items: false })],
    ['removed from closed', tuple([TEXT, FLAG], closed), tuple([TEXT], closed), 'ITEM_REMOVED_FROM_CLOSED…'],
    ['false removed from closed', tuple([TEXT, false], closed), tuple([TEXT], closed)],
  ]);
});

describe('combined schemas', () => {
  const short = { maxLength: 4 };
  table([
    ['to anyOf', { oneOf: [TEXT, NULL] }, { anyOf: [NULL, TEXT] }],
    ['one branch each', { anyOf: [TEXT] }, { allOf: [TEXT] }],
    ['one branch to oneOf', { allOf: [TEXT] }, { oneOf: [TEXT, NULL] }],
    ['allOf to one branch', { allOf: [TEXT, short] }, { oneOf: [TEXT] }],
    ['anyOf to oneOf', { anyOf: [TEXT, NULL] }, { oneOf: [TEXT, NULL] }, 'COMBINED_TYPE_CHANGED'],
    ['more parts', { allOf: [TEXT] }, { allOf: [TEXT, short] }, 'PRODUCT_TYPE_EXTENDED'],
    ['fewer parts', { allOf: [TEXT, short] }, { allOf: [short] }],
    ['more branches', { oneOf: [TEXT] }, { oneOf: [NULL, TEXT] }],
    ['fewer branches', { oneOf: [TEXT, NULL] }, { oneOf: [TEXT] }, 'SUM_TYPE_NARROWED'],
    ['duplicates do not count', { anyOf: [TEXT, NULL, TEXT] }, { anyOf: [TEXT, NULL] }],
    ['a branch changes', { oneOf: [TEXT, NULL] }, { oneOf: [FLAG, NULL] }, UNPAIRED],
    ['two branches need two', { anyOf: [INTEGER, NUMBER] }, { anyOf: [NUMBER, NULL] }, UNPAIRED],
    [
      'a branch gives way to another',
      { oneOf: [short, { maxLength: 2 }, TEXT] },
      { oneOf: [short, TEXT, { maxLength: 3 }] },
    ],
    ['and its holder moves on', { oneOf: [short, { maxLength: 6 }] }, { oneOf: [{ maxLength: 7 }, { maxLength: 5 }] }],
    ['the cause in a branch is named', { oneOf: [NULL, TEXT] }, { oneOf: [NULL, short] }, 'MAX_LENGTH_ADDED', UNPAIRED],
    ['not excludes less', { not: NUMBER }, { not: INTEGER }],
    ['not excludes more', { not: INTEGER }, { not: NUMBER }, 'NOT_TYPE_EXTENDED'],
  ]);
});

describe('recursion and size', () => {
  test('a recursive schema is judged by its other keywords', () => {
    const list = (value: object) => object({ next: { $ref: '#' }, value });
    expect([errorTypes(list(INTEGER), list(NUMBER)), errorTypes(list(NUMBER), list(INTEGER))]).toEqual([
      [],
      ['TYPE_NARROWED'],
    ]);
  });

  test('a pass that rested on a failed assumption is withdrawn', () => {
    const a = (value: object) => object({ b: ref('b'), value });
    const b = object({ a: ref('a') });
    const old = object({ first: ref('a'), second: ref('b') }, { definitions: { a: a(NUMBER), b } });
    const next = object({ first: { anyOf: [ref('a'), {}] }, second: ref('b') }, { definitions: { a: a(INTEGER), b } });
    expect(findings(old, next)).toMatchObject([{ path: '#/definitions/a/properties/value/type' }]);
  });

  test('definitions that are shared along 2^60 paths are compared once', () => {
    const level = (index: number) => [index, object({ left: ref(`${index + 1}`), right: ref(`${index + 1}`) })];
    const levels = Object.fromEntries(Array.from({ length: 60 }, (_, index) => level(index)));
    const tree = (leaf: object) => ({ ...ref('0'), definitions: { ...levels, 60: leaf } });
    expect(errorTypes(tree(NUMBER), tree(INTEGER))).toEqual(['TYPE_NARROWED']);
  });

  test('a large union may be reordered and extended, but pairing each branch with every other is refused', () => {
    const branches = Array.from({ length: 1000 }, (_, index) => ({ const: index }));
    expect(errorTypes({ oneOf: branches }, { oneOf: [NULL, ...branches.toReversed()] })).toEqual([]);
    const titled = branches.map((branch) => ({ ...branch, title: 'Code' })).reverse();
    expect(() => findings({ oneOf: branches }, { oneOf: titled })).toThrow(/more than 2000000 steps/);
  });

  test('a pattern that would backtrack is matched in linear time', () => {
    const old = { patternProperties: { '^(a+)+$': TEXT } };
    expect(errorTypes(old, object({ [`${'a'.repeat(80)}!`]: FLAG }))).toEqual([]);
  });
});
