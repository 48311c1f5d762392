import { expect, test } from 'vitest';
import { convert } from '../../src/index.js';
import { parseAvroType } from '../../src/schema/avro/parse.js';
import { printAvroSchema } from '../../src/schema/avro/print.js';
import { avro, decode, encode, record, refusal } from './support.js';

const decimal = (parameters) => `{"type":"bytes","logicalType":"decimal",${parameters}}`;
const FRACTIONAL = decimal('"precision":12.0');

test.each([
  [FRACTIONAL, 'precision must be an integer from 1 to 2147483647, with no point or quotes, but is 12.0'],
  [decimal('"precision":"12"'), 'precision must be an integer'],
  [decimal('"scale":2'), 'but is nothing'],
  [decimal('"precision":2,"scale":3'), 'scale must be an integer from 0 to its precision, 2'],
  ['{"type":"fixed","name":"F","size":3,"logicalType":"decimal","precision":7}', '3 bytes hold only 6 digits'],
  [`["null",${FRACTIONAL}]`, 'but is 12.0'],
  ['{"type":["null","bytes"],"logicalType":"decimal","precision":4}', 'belongs inside the type'],
])('no number is taken for base64 under %s', (schema, cause) => {
  for (const json of ['"1234"', '"-123"', '"1e10"', '"12.34"', '12.34', '"\\u0031234"'])
    expect(refusal(() => encode(parseAvroType(schema), json)).detail, json).toContain(cause);
});

test.each([
  [{ type: 'long', logicalType: 'date' }, '"2026-03-01"', 'it needs int, not long'],
  [{ type: 'string', logicalType: 'date' }, '20513', 'it needs int, not string'],
  [{ type: 'int', logicalType: 'timestamp-millis' }, '"2026-03-01T10:00:00Z"', 'it needs long, not int'],
  [{ type: 'bytes', logicalType: 'date' }, '"2026-03-01"', 'it needs int, not bytes'],
  [{ type: 'bytes', logicalType: 'uuid' }, '"f23e4567-e89b-12d3-a456-426614174000"', 'string or a fixed of 16 bytes'],
  [record({ a: { $: { type: 'bytes', logicalType: 'decimal', precision: 4 } } }), '{"a":"1234"}', 'inside the type'],
])('the error for %j says what is wrong with it', (schema, json, cause) => {
  expect(refusal(() => encode(avro(schema), json)).detail).toContain(cause);
});

test('CSV gets the same error', async () => {
  const schema = `{"type":"record","name":"R","fields":[{"name":"n","type":"int"},{"name":"a","type":${FRACTIONAL}}]}`;
  await expect(convert({ schema, from: 'csv', to: 'avro' }, 'n,a\n1,1234\n')).rejects.toThrow('but is 12.0');
});

test('binary data reads as the underlying type, and what is printed comes back or is refused', () => {
  const type = parseAvroType(FRACTIONAL);
  expect(printAvroSchema(type)).toBe(FRACTIONAL);
  expect(decode(type, '0404d2')).toBe('"BNI="');
  expect(encode(type, '"BNI="')).toBe('0404d2');
  expect(decode(type, '06d76df8')).toBe('"1234"');
  expect(encode(type, decode(type, '06d76df8', { json: 'avro' }), { json: 'avro' })).toBe('06d76df8');
  expect(encode(avro({ type: 'long', logicalType: 'date' }), '1')).toBe('02');
});

test('plain bytes, and those of an unknown logical type, take any base64', () => {
  expect(encode(avro('bytes'), '"1234"')).toBe('06d76df8');
  expect(encode(avro({ type: 'bytes', logicalType: 'money' }), '"1234"')).toBe('06d76df8');
});
