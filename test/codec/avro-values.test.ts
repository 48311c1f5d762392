import { describe, expect, test } from 'vitest';
import { avro, decode, encode, record, refusal } from './support.js';

const logical = (type, logicalType, more = {}) => ({ type, logicalType, ...more });
const money = logical('bytes', 'decimal', { precision: 5, scale: 2 });
const wide = logical('bytes', 'decimal', { precision: 38, scale: 10 });
const fixedMoney = logical('fixed', 'decimal', { name: 'F', size: 4, precision: 9, scale: 2 });
const date = logical('int', 'date');
const millis = logical('long', 'timestamp-millis');
const micros = logical('long', 'timestamp-micros');
const nanos = logical('long', 'timestamp-nanos');
const local = logical('long', 'local-timestamp-millis');
const inOrOut = [record({ n: 'int' }, 'In'), record({ n: 'int' }, 'Out')];
const catOrDog = [record({ lives: 'int' }, 'Cat'), record({ tricks: 'int' }, 'Dog')];
const stringMap = { type: 'map', values: 'string' };
const withDefaults = record({
  a: 'int',
  b: { $: { type: 'string', default: 'eu' } },
  c: { $: { type: ['null', 'int'], default: null } },
});
const UUID = '123e4567-e89b-12d3-a456-426614174000';

// Schema, JSON as given, its bytes, and JSON as printed where that differs.
const VALUES = {
  numbers: [
    ['long', '9007199254740993', '8280808080808020'],
    ['long', '-4503599627370999', 'ed87808080808010'],
    ['long', '-9223372036854775808', 'ffffffffffffffffff01'],
    ['long', '"9223372036854775807"', 'feffffffffffffffff01', '9223372036854775807'],
    ['long', '1e3', 'd00f', '1000'],
    ['int', '5.0', '0a', '5'],
    ['int', '-2147483648', 'ffffffff0f'],
    ['float', '2.7', 'cdcc2c40'],
    ['float', '3.4028235e+38', 'ffff7f7f'],
    ['float', '"NaN"', '0000c07f'],
    ['double', '"NaN"', '000000000000f87f'],
    ['double', '"-Infinity"', '000000000000f0ff'],
    ['double', '-0.0', '0000000000000080'],
    ['double', '5e-324', '0100000000000000'],
  ],
  unions: [
    [['null', 'string'], '"ok"', '02046f6b'],
    [['null', 'string'], '{"string":"ok"}', '02046f6b', '"ok"'],
    [['string', 'null'], '"ok"', '00046f6b'],
    [['string', 'null'], 'null', '02'],
    [inOrOut, '{"Out":{"n":3}}', '0206'],
    [catOrDog, '{"tricks":3}', '0206', '{"Dog":{"tricks":3}}'],
    [['int', 'long'], '5', '000a', '{"int":5}'],
    [['int', 'long'], '2147483648', '028080808010', '{"long":2147483648}'],
    [['float', 'double'], '0.5', '000000003f', '{"float":0.5}'],
    [['float', 'double'], '16777217', '020000001000007041', '{"double":16777217}'],
    [['double', 'long'], '9007199254740993', '028280808080808020', '{"long":9007199254740993}'],
    [['long', 'string'], '"5"', '020235'],
    [['double', 'string'], '"NaN"', '02064e614e'],
    [['double', 'string'], '{"double":"NaN"}', '00000000000000f87f'],
    [['null', stringMap], '{"map":"x"}', '0202066d6170027800'],
    [['string', stringMap], '{"map":{"string":"x"}}', '02020c737472696e67027800'],
    [['string', stringMap], '{"string":"x","y":"z"}', '02040c737472696e6702780279027a00'],
  ],
  defaults: [
    [withDefaults, '{"a":1}', '0204657500', '{"a":1,"b":"eu","c":null}'],
    [record({ c: ['int', 'null'] }), '{}', '02', '{"c":null}'],
    [record({ c: { $: { type: ['long', 'null'], default: 7 } } }), '{}', '000e', '{"c":7}'],
    [
      record({ b: { $: { type: 'bytes', default: '\u00e9\u0001' } }, d: { $: { type: date, default: 1 } } }),
      '{}',
      '04e90102',
      '{"b":"6QE=","d":"1970-01-02"}',
    ],
    [withDefaults, ' {\n "c" : 2 ,\t"\\u0061" : 1 }\r\n', '020465750204', '{"a":1,"b":"eu","c":2}'],
  ],
  decimals: [
    [money, '"1.28"', '040080'],
    [money, '"-1.29"', '04ff7f'],
    [money, '"0.00"', '0200'],
    [money, '"-1.28"', '0280'],
    [money, '"-0.05"', '02fb'],
    [money, '"7.5"', '0402ee', '"7.50"'],
    [money, '750.000e-2', '0402ee', '"7.50"'],
    [wide, '"-9999999999999999999999999999.9999999999"', '20b4c4b357a5793b85f675ddc000000001'],
    [fixedMoney, '"-0.01"', 'ffffffff'],
    [logical('bytes', 'big-decimal'), '"2.240"', '080408c006'],
    [logical('bytes', 'big-decimal'), '"12e3"', '06020c05'],
  ],
  times: [
    [micros, '"1969-12-31T23:59:59.999750Z"', 'f303'],
    [nanos, '"2024-05-06T07:08:09.123456789Z"', 'aa9cd8d5f7a4eacc2f'],
    [nanos, '"1677-09-21T00:12:43.145224192Z"', 'ffffffffffffffffff01'],
    [millis, '"1970-01-01T05:30:01+05:30"', 'd00f', '"1970-01-01T00:00:01.000Z"'],
    [millis, '"1970-01-01 00:00:01.0009"', 'd00f', '"1970-01-01T00:00:01.000Z"'],
    [millis, '1000', 'd00f', '"1970-01-01T00:00:01.000Z"'],
    [millis, '9223372036854775807', 'feffffffffffffffff01'],
    [local, '"1970-01-01T00:00:01"', 'd00f', '"1970-01-01T00:00:01.000"'],
    [date, '"2024-02-29"', '8cb502'],
    [date, '2147483647', 'feffffff0f'],
    [logical('int', 'time-millis'), '"00:00:01.000"', 'd00f'],
    [logical('long', 'time-micros'), '"00:01"', '809c9c39', '"00:01:00.000000"'],
    [
      logical('fixed', 'duration', { name: 'D', size: 12 }),
      '{"months":1,"days":2,"millis":4294967295}',
      '0100000002000000ffffffff',
    ],
  ],
  'strings and bytes': [
    ['string', '"\\ud83e\\udd89"', '08f09fa689', '"🦉"'],
    ['string', '"a\\u0000\\n"', '0661000a'],
    ['string', '"\\"\\\\\\/\\u00e9\\u20ac"', '10225c2fc3a9e282ac', '"\\"\\\\/é€"'],
    ['bytes', '"+/8="', '04fbff'],
    ['bytes', '"-_8"', '04fbff', '"+/8="'],
    [logical('fixed', 'uuid', { name: 'U', size: 16 }), `"${UUID}"`, UUID.replaceAll('-', '')],
  ],
  names: [
    [
      record(
        { a: { type: 'enum', name: 'K', symbols: ['X', 'Y'] }, b: { type: 'fixed', name: 'lab.K', size: 1 }, c: 'K' },
        'shop.R',
      ),
      '{"a":"X","b":"Bw==","c":"Y"}',
      '000702',
    ],
  ],
};

describe.each(Object.entries(VALUES))('%s', (_, rows) => {
  test.each(rows.map(([schema, given, hex, printed = given]) => ({ schema, given, hex, printed })))(
    '$given',
    ({ schema, given, hex, printed }) => {
      const type = avro(schema);
      expect(encode(type, given)).toBe(hex);
      expect(decode(type, hex)).toBe(printed);
      expect(encode(type, printed)).toBe(hex);
      expect(encode(type, decode(type, hex, { json: 'avro' }), { json: 'avro' })).toBe(hex);
      expect(encode(type, decode(type, hex, { int64: 'string' }))).toBe(hex);
    },
  );
});

test.each([
  ['int', '2147483648', 'invalid_value', /whole numbers from/],
  ['int', '1.5', 'invalid_value', /1\.5/],
  ['int', 'true', 'type_mismatch', /expected int, found true/],
  ['int', '"12"', 'type_mismatch', /string "12"/],
  ['long', '9223372036854775808', 'invalid_value', /whole numbers/],
  ['long', '1.00000000000000000000000001', 'invalid_value', /whole numbers/],
  ['long', '1e999999999999', 'invalid_value', /whole numbers/],
  ['float', '1e39', 'invalid_value', /range/],
  ['double', '1e400', 'invalid_value', /range/],
  [inOrOut, '{"n":3}', 'ambiguous_value', /In and Out/],
  [catOrDog, '{"lives":"x"}', 'type_mismatch', /expected int/],
  [withDefaults, '{}', 'missing_field', /no default/],
  [withDefaults, '{"a":1,"a":2}', 'duplicate_field', /twice/],
  [stringMap, '{"a":"1","b":"2","a":"3"}', 'duplicate_field', /twice/],
  [record({ qty: { $: { type: 'int', default: 0 } } }), '{"qyt":5}', 'unknown_field', /`qyt`; did you mean `qty`/],
  [money, '"1.005"', 'invalid_value', /2 digits after/],
  [money, '"1234.56"', 'invalid_value', /3 digits before/],
  [date, '"2023-02-29"', 'invalid_value', /calendar/],
  [date, '"20230228"', 'invalid_value', /calendar/],
  [nanos, '"2300-01-01T00:00:00Z"', 'invalid_value', /range/],
  [local, '"1970-01-01T00:00:01Z"', 'invalid_value', /offset/],
  ['string', '"\\ud83e"', 'invalid_value', /surrogate/],
  ['bytes', '"a$b="', 'invalid_value', /base64/],
  [logical('string', 'uuid'), '"nope"', 'invalid_value', /hex digits/],
  ['string', '"a\nb"', 'malformed_json', /control character/],
  ['int', '01', 'malformed_json', /leading zero/],
  [withDefaults, '{"a":1,}', 'malformed_json', /comma/],
  [withDefaults, '{"a":1', 'truncated_input', /ends early/],
  [withDefaults, '{"a":1} {}', 'trailing_bytes', /NDJSON/],
])('%j refuses %s', (schema, json, code, detail) => {
  expect(refusal(() => encode(avro(schema), json))).toMatchObject({ code, detail: expect.stringMatching(detail) });
});

test.each([
  ['string', '04c328', 'invalid_value'],
  ['string', '086162', 'truncated_input'],
  ['string', '01', 'malformed_binary'],
  ['int', '8080808010', 'malformed_binary'],
  ['long', 'ffffffffffffffffff02', 'malformed_binary'],
  ['boolean', '02', 'malformed_binary'],
  [['null', 'int'], '04', 'malformed_binary'],
  ['int', '0202', 'trailing_bytes'],
])('%j refuses the bytes %s', (schema, hex, code) => {
  expect(refusal(() => decode(avro(schema), hex)).code).toBe(code);
});

test('an error inside a union names the field, what it takes and what came', () => {
  const type = avro(record({ rows: { type: 'array', items: ['null', record({ qty: 'int' }, 'Row')] } }));
  expect(refusal(() => encode(type, '{"rows":[null,{"qty":"x"}]}'))).toEqual({
    code: 'type_mismatch',
    detail: 'expected int, found the string "x"',
    path: 'rows[1].qty',
    offset: 21,
  });
});

test('an error quotes only the start of a long value', () => {
  expect(refusal(() => encode(avro('int'), `"${'x'.repeat(200_000)}"`)).detail.length).toBeLessThan(200);
});

test('a time without an offset is read in the zone given', () => {
  const inParis = (text) => decode(avro(millis), encode(avro(millis), `"${text}"`, { timeZone: 'Europe/Paris' }));
  expect(inParis('2026-01-15T12:00')).toBe('"2026-01-15T11:00:00.000Z"');
  expect(inParis('2026-03-29T03:00')).toBe('"2026-03-29T01:00:00.000Z"');
  expect(refusal(() => inParis('2026-03-29T02:30')).code).toBe('ambiguous_value');
  expect(refusal(() => inParis('2026-10-25T02:30')).code).toBe('ambiguous_value');
  expect(refusal(() => encode(avro(millis), '1', { timeZone: 'Mars' })).code).toBe('invalid_option');
});

test('blocks may have a negative count, and a repeated key means its last value', () => {
  expect(decode(avro({ type: 'array', items: 'int' }), '03040204020600')).toBe('[1,2,3]');
  expect(decode(avro(stringMap), '0602610231026202320261023300')).toBe('{"a":"3","b":"2"}');
});

test('unknown keys can be ignored', () => {
  expect(encode(avro(withDefaults), '{"x":{"y":[1,"\\n"]},"a":1}', { unknownFields: 'ignore' })).toBe('0204657500');
});

test('a repeated key is found among few keys and among many, however alike the others are', () => {
  const map = avro({ type: 'map', values: 'null' });
  const keys = ['', 'a', 'b', 'axa', 'aya', 'ayb', 'byb', 'long key'];
  const json = (list) => `{${list.map((key) => `"${key}":null`)}}`;
  for (let count = 1; count <= keys.length; count++) {
    const distinct = keys.slice(0, count);
    expect(decode(map, encode(map, json(distinct)))).toBe(json(distinct));
    for (const key of distinct)
      expect(refusal(() => encode(map, json([...distinct, key]))).code).toBe('duplicate_field');
  }
});
