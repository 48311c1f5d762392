import { expect, test } from 'vitest';
import { Random } from '../../../bench/support/random.js';
import { MergedSchema } from '../../../src/schema/avro/merged-schema.js';
import { parseAvroType } from '../../../src/schema/avro/parse.js';
import { printAvroSchema } from '../../../src/schema/avro/print.js';
import { decodeAs } from '../../codec/support.js';
import {
  AvroSchemaMaker,
  arrayJson,
  decimalJson,
  enumJson,
  mapJson,
  recordJson,
  recordOf,
  typeOf,
  withField,
} from '../../support/avro-schemas.js';
import { randomAvro } from '../../support/schema-values.js';

function mergeRecords(...records) {
  const { schema, clashes } = MergedSchema.EMPTY.with(records);
  if (clashes[0]) throw clashes[0];
  return schema;
}

const merged = (older, newer) => JSON.parse(printAvroSchema(mergeRecords(recordOf(older), recordOf(newer))));
const optional = (type) => withField(['null', type], { default: null });
const timestamp = (unit) => ({ type: 'long', logicalType: `timestamp-${unit}` });

test('a field of one side keeps its default, or becomes nullable', () => {
  const kept = withField('int', { default: 1 });
  expect(merged({ id: 'int', a: 'string', b: kept }, { c: ['long', 'null'], id: 'int' })).toEqual(
    recordJson('R', { id: 'int', a: optional('string'), b: kept, c: optional('long') }),
  );
});

test.each([
  ['int', 'long', 'long'],
  ['long', 'int', 'long'],
  ['float', 'int', 'double'],
  ['int', ['null', 'double'], ['double', 'null']],
  ['null', 'string', ['null', 'string']],
  [
    ['int', 'string'],
    ['boolean', 'int'],
    ['int', 'string', 'boolean'],
  ],
  [arrayJson(mapJson('int')), arrayJson(mapJson('long')), arrayJson(mapJson('long'))],
  [enumJson('E', ['A', 'B']), enumJson('E', ['C', 'A']), enumJson('E', ['A', 'B', 'C'])],
  [decimalJson(5, 2), decimalJson(9, 2), decimalJson(9, 2)],
  [{ type: 'fixed', name: 'F', size: 5, logicalType: 'decimal', precision: 10 }, decimalJson(9, 0), decimalJson(10, 0)],
  [{ type: 'string', logicalType: 'uuid' }, 'string', 'string'],
  [enumJson('E', ['A']), 'string', 'string'],
  ['long', 'double', 'double'],
  ['float', 'long', 'double'],
  ['string', 'bytes', 'bytes'],
  [timestamp('micros'), timestamp('millis'), timestamp('micros')],
  [timestamp('millis'), timestamp('nanos'), timestamp('nanos')],
  [decimalJson(5, 2), decimalJson(5, 3), decimalJson(6, 3)],
  [decimalJson(10, 2), decimalJson(12, 4), decimalJson(12, 4)],
  ['long', decimalJson(20, 0), decimalJson(20, 0)],
  [decimalJson(4, 2), 'int', decimalJson(12, 2)],
])('%j and %j give %j', (older, newer, both) => {
  expect(merged({ a: older }, { a: newer })).toEqual(recordJson('R', { a: both }));
});

test.each([
  [decimalJson(5, 2), 'double'],
  [
    ['null', 'int'],
    ['null', 'string'],
  ],
  [decimalJson(5, 2), 'bytes'],
  ['long', timestamp('millis')],
  [timestamp('millis'), { type: 'long', logicalType: 'local-timestamp-millis' }],
  [
    { type: 'fixed', name: 'F', size: 1 },
    { type: 'fixed', name: 'F', size: 2 },
  ],
])('%j and %j are refused, naming the field', (older, newer) => {
  const nested = (type) => ({ rows: arrayJson(recordJson('Row', { a: type })) });
  expect(() => merged(nested(older), nested(newer))).toThrow(
    expect.objectContaining({ code: 'dataset_conflict', path: 'rows[].a' }),
  );
});

test('a renamed field stays one column, whichever version comes first', () => {
  const renamed = { count: withField('int', { aliases: ['n'] }) };
  expect(merged({ n: 'int' }, renamed)).toEqual(recordJson('R', renamed));
  expect(merged(renamed, { n: 'int' })).toEqual(recordJson('R', renamed));
  expect(merged({ id: 'int' }, { ID: 'int' })).toEqual(recordJson('R', { id: withField('int', { aliases: ['ID'] }) }));
});

test('stored rows keep the default that they were read with', () => {
  const [older, newer] = [1, 2].map((value) => ({ a: withField('int', { default: value }) }));
  expect(merged(older, newer)).toEqual(recordJson('R', older));
});

test.each([
  ['int', 7, decimalJson(4, 2), '\u0002\u00bc'],
  [decimalJson(4, 1), '\u00ff', decimalJson(4, 3), '\u009c'],
  [timestamp('millis'), 5, timestamp('micros'), 5000],
  ['string', 'é', 'bytes', '\u00c3\u00a9'],
  [arrayJson(timestamp('millis')), [1], arrayJson(timestamp('micros')), [1000]],
])('the default of %j keeps its value in a wider type', (type, value, wider, widened) => {
  expect(merged({ a: withField(type, { default: value }) }, { a: wider }).fields[0].default).toEqual(widened);
});

test('a number whose column has widened finds its branch in a later union', () => {
  const [first, ...later] = ['float', 'int', ['double', 'int']].map((a) => recordOf({ a }));
  const merge = MergedSchema.EMPTY.with([first, ...later]);
  expect(decodeAs(merge.viewOf(first), merge.schema, '0000003f')).toBe('{"a":{"double":0.5}}');
});

test('a type that changes in one of its uses gets a second name', () => {
  const place = recordJson('Place', { city: 'string' });
  const { fields } = merged(
    { home: place, work: 'Place' },
    { work: recordJson('Place', { city: 'string', zip: 'int' }) },
  );
  expect(fields[0].type).toEqual(['null', place]);
  expect(fields[1].type).toEqual(
    recordJson('Place_2', { city: 'string', zip: optional('int') }, { aliases: ['Place'] }),
  );
});

test('a recursive record stays one type', () => {
  const next = ['null', 'R'];
  expect(merged({ next }, { next, n: 'int' })).toEqual(recordJson('R', { next, n: optional('int') }));
});

const leavesOf = (value) =>
  value !== null && typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [value];

/** A whole number prints as text once it is a decimal, and text as base64 once it is bytes. */
const spellings = (leaf) =>
  typeof leaf === 'string' ? [leaf, Number(leaf), Buffer.from(leaf, 'base64').toString()] : [leaf];

function succeeds(work) {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

test('a merge is valid, keeps the values of both sides, and changes no more when they come again', () => {
  const random = new Random(3);
  const maker = new AvroSchemaMaker(random, false);
  let merges = 0;
  for (let round = 0; round < 200; round++) {
    const first = maker.schema();
    const sides = [typeOf(first), typeOf(maker.evolve(first))];
    let result;
    try {
      result = mergeRecords(...sides);
    } catch (error) {
      expect(error.code).toBe('dataset_conflict');
      continue;
    }
    merges++;
    const merge = MergedSchema.EMPTY.with(sides);
    const stored = parseAvroType(printAvroSchema(result));
    for (const side of sides) {
      const record = randomAvro(side, random);
      const read = (type) => decodeAs(side, type, record.toString('hex'), { convertsValues: true });
      const leaves = (type) => leavesOf(JSON.parse(read(type)));
      // A double does not hold every long, and the read must then say so.
      if (merge.checkOf(side) && !succeeds(() => read(stored))) expect(() => read(stored)).toThrow(/cannot hold|range/);
      else {
        const found = leaves(stored).flatMap(spellings);
        expect(found).toEqual(expect.arrayContaining(leaves(side)));
      }
      expect(mergeRecords(stored, side)).toBe(stored);
    }
  }
  expect(merges).toBeGreaterThan(100);
});
