import { expect, test } from 'vitest';
import { requireSharedField } from '../../src/schema/field-pairs.js';
import { avro, message, record, refusal } from '../codec/support.js';
import { avscFile, folderWith, readLines } from '../support/scan.js';

const optional = (more = {}) => ({ $: { type: ['null', 'int'], default: null, ...more } });
const USER = avro(record({ user_id: 'int', age: 'int' }));

test.each([
  [USER, avro(record({ total: optional() }, 'Order')), /Order has `total`.* R has `user_id`, `age`/],
  [avro(['null', record({ a: 'int' })]), avro(record({ A: optional() })), /`A`.*`a`/],
  [USER, message('int32 total = 1;'), /`total` = 1.*`user_id`/],
  [message('int32 a = 1;'), message('int32 a = 2;'), /`a` = 2.*`a` = 1.*by number/],
])('a schema that shares no field is refused, with the fields of both', (writer, reader, detail) => {
  expect(refusal(() => requireSharedField(writer, reader)).detail).toMatch(detail);
});

test.each([
  ['one field', USER, avro(record({ age: 'int', total: optional() }))],
  ['an alias', USER, avro(record({ years: optional({ aliases: ['age'] }) }))],
  ['a spelling across formats', USER, message('int32 userId = 7;')],
  ['a number', message('int32 a = 1;'), message('int32 b = 1;')],
  ['a reader with no fields', USER, avro(record({}))],
  ['a writer with no fields', avro(record({})), avro(record({ total: optional() }))],
  ['a message around the record', USER, message('R value = 1;', { beside: 'message R { int32 age = 1; }' })],
  [
    'a nested record',
    avro(record({ in: record({ a: 'int' }, 'I') })),
    avro(record({ in: record({ b: optional() }, 'I') })),
  ],
])('%s is enough', (_, writer, reader) => {
  expect(() => requireSharedField(writer, reader)).not.toThrow();
});

test('a read needs a shared field in only one file or folder', async () => {
  const root = await folderWith({
    'day=1/a.avro': avscFile(record({ a: 'int' }), [{ a: 1 }]),
    'day=2/b.avro': avscFile(record({ a: 'int', b: optional() }), [{ a: 2, b: 3 }]),
  });
  const read = (name) => readLines(root, { avroSchema: JSON.stringify(record({ [name]: optional() })) });
  expect(await read('b')).toEqual(['{"b":null}', '{"b":3}']);
  expect(await read('day')).toEqual(['{"day":1}', '{"day":2}']);
  await expect(read('c')).rejects.toThrow(/shares no field.*`c`.*`a`, `b`, `day`/);
});
