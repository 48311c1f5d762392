import { describe, expect, test } from 'vitest';
import { fingerprintOf } from '../../src/schema/avro/fingerprint.js';
import { printAvroSchema } from '../../src/schema/avro/print.js';
import { decimalJson, recordJson, typeOf } from '../support/avro-schemas.js';
import { converted } from '../support/scan.js';
import {
  connectDecimal,
  debezium,
  GOOGLE_DATE,
  INFINITY,
  MINUS_INFINITY,
  ORDER_PROTO,
  VARIABLE_DECIMAL,
} from '../support/semantic-types.js';

const schemaOf = (type) => JSON.stringify(recordJson('R', { v: type }));
const logical = (type, logicalType) => ({ type, logicalType });
const encode = (type, json, options = {}) =>
  converted({ schema: schemaOf(type), from: 'json', to: 'avro', ...options }, `{"v":${json}}`);
const decode = async (type, bytes, options = {}) =>
  (await converted({ schema: schemaOf(type), from: 'avro', framing: 'raw', ...options }, bytes)).toString().trim();
const readAs = async (type, json, target) =>
  (await decode(type, await encode(type, json), { avroSchema: schemaOf(target) })).slice(5, -1);

const optional = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, ['null', 'int']]));
const ZONED = recordJson('io.debezium.time.StructuredZonedTimestamp', {
  ...optional('year month day hour minute second nanos offsetSeconds precision'),
  specialValue: ['null', 'string'],
  zoneId: ['null', 'string'],
});
const NOON = '"year":2026,"month":3,"day":1,"hour":12,"minute":0,"second":5,"nanos":250000000,"offsetSeconds":-19800';
const IN_ZONE = `{${NOON},"precision":2,"specialValue":null,"zoneId":"Asia/Kolkata"}`;

describe('plain JSON', () => {
  test.each([
    [debezium('int', 'Date'), '20513', '"2026-03-01"'],
    [debezium('int', 'Time'), '3600001', '"01:00:00.001"'],
    [debezium('long', 'MicroTime'), '"1000001"', '"00:00:01.000001"'],
    [debezium('long', 'MicroTime'), '86400000000', '86400000000'],
    [debezium('long', 'NanoTime'), '5', '"00:00:00.000000005"'],
    [debezium('long', 'Timestamp'), '1772323200123', '"2026-03-01T00:00:00.123"'],
    [debezium('long', 'MicroTimestamp'), '1772323200123456', '"2026-03-01T00:00:00.123456"'],
    [debezium('long', 'NanoTimestamp'), '1772323200123456789', '"2026-03-01T00:00:00.123456789"'],
    [debezium('long', 'Timestamp'), INFINITY, '"infinity"'],
    [debezium('long', 'MicroTimestamp'), MINUS_INFINITY, '"-infinity"'],
    [debezium('long', 'NanoTimestamp'), '9223372036854775807', '"infinity"'],
    [debezium('string', 'ZonedTimestamp'), '"2026-03-01T01:00:00+02:00"', '"2026-03-01T01:00:00+02:00"'],
    [debezium('long', 'Date'), '7', '7'],
    [{ type: 'long', 'connect.name': 'org.apache.kafka.connect.data.Timestamp' }, '1', '"1970-01-01T00:00:00.001Z"'],
    [connectDecimal(2), '"MDk="', '"123.45"'],
    [connectDecimal(2), '"AQID"', '"660.51"'],
    [connectDecimal(0), '"MDk="', '"12345"'],
    [connectDecimal(0), '1234', '"1234.0"'],
    [connectDecimal(-3, { logicalType: 'decimal', precision: 4, scale: -3 }), '"9A=="', '"-12000"'],
    [VARIABLE_DECIMAL, '{"scale":3,"value":"z8c="}', '"-12.345"'],
    [['null', VARIABLE_DECIMAL], '{"scale":0,"value":"BNI="}', '"1234"'],
    [GOOGLE_DATE, '{"year":2026,"month":3,"day":1}', '"2026-03-01"'],
    [GOOGLE_DATE, '{"year":0,"month":2,"day":29}', '{"year":0,"month":2,"day":29}'],
    [ZONED, `{${NOON},"precision":2}`, '"2026-03-01T12:00:05.25-05:30"'],
    [ZONED, IN_ZONE, IN_ZONE],
    [recordJson('google.type.Date', { year: 'int' }), '{"year":1}', '{"year":1}'],
  ])('%j takes %s, and prints and takes %s', async (type, underlying, printed) => {
    const bytes = await encode(type, underlying);
    expect(await decode(type, bytes)).toBe(`{"v":${printed}}`);
    expect(await encode(type, printed)).toEqual(bytes);
    const csv = `v\n"${printed.replace(/^"|"$/g, '').replaceAll('"', '""')}"\n`;
    const line = await converted({ schema: schemaOf(type), from: 'csv', to: 'json' }, csv);
    expect(line.toString().trim()).toBe(`{"v":${printed}}`);
  });

  test('the bytes are those of the underlying type', async () => {
    expect([...(await encode(VARIABLE_DECIMAL, '"-12.345"'))]).toEqual([6, 4, 0xcf, 0xc7]);
    expect([...(await encode(debezium('int', 'Date'), '"1970-01-03"'))]).toEqual([4]);
  });

  test("Avro's own JSON has the underlying values", async () => {
    expect(await decode(debezium('int', 'Date'), Buffer.of(4), { json: 'avro' })).toBe('{"v":2}');
    expect(await decode(VARIABLE_DECIMAL, Buffer.of(2, 2, 65), { json: 'avro' })).toBe('{"v":{"scale":1,"value":"A"}}');
  });

  test('digits that are base64 too are refused', async () => {
    await expect(encode(connectDecimal(2), '"1234"')).rejects.toMatchObject({ code: 'ambiguous_value', path: 'v' });
    const csv = converted({ schema: schemaOf(connectDecimal(2)), from: 'csv' }, 'v\n1234\n');
    await expect(csv).rejects.toMatchObject({ code: 'ambiguous_value' });
  });

  test('CSV takes the count of an implied date, unless it spells a date too', async () => {
    const read = (cell) => converted({ schema: schemaOf(debezium('int', 'Date')), from: 'csv' }, `v\n${cell}\n`);
    expect((await read(20513)).toString().trim()).toBe('{"v":"2026-03-01"}');
    await expect(read(20260301)).rejects.toMatchObject({ code: 'ambiguous_value' });
  });
});

describe('reading into another schema', () => {
  const MICROS = logical('long', 'timestamp-micros');
  test.each([
    [debezium('long', 'Timestamp'), '1123', MICROS, '"1970-01-01T00:00:01.123000Z"'],
    [debezium('long', 'Timestamp'), INFINITY, debezium('long', 'NanoTimestamp'), '"infinity"'],
    [debezium('long', 'Timestamp'), '1123', 'long', '1123'],
    [debezium('string', 'ZonedTimestamp'), '"2026-03-01T01:00:00+02:00"', MICROS, '"2026-02-28T23:00:00.000000Z"'],
    [debezium('string', 'ZonedTimestamp'), '"-infinity"', MICROS, MINUS_INFINITY],
    [debezium('string', 'IsoDate'), '"2026-03-01Z"', logical('int', 'date'), '"2026-03-01"'],
    [MICROS, '1', debezium('string', 'ZonedTimestamp'), '"1970-01-01T00:00:00.000001Z"'],
    [ZONED, IN_ZONE, MICROS, '"2026-03-01T17:30:05.250000Z"'],
    [VARIABLE_DECIMAL, '"1.5"', decimalJson(9, 3), '"1.500"'],
    [VARIABLE_DECIMAL, '"1234"', connectDecimal(1), '"1234.0"'],
    [VARIABLE_DECIMAL, '"7"', 'long', '7'],
    [decimalJson(9, 3), '"1.5"', ['null', VARIABLE_DECIMAL], '"1.500"'],
    [GOOGLE_DATE, '"2026-03-01"', logical('int', 'date'), '"2026-03-01"'],
  ])('%j %s as %j', async (type, json, target, printed) => {
    expect(await readAs(type, json, target)).toBe(printed);
  });

  test.each([
    [VARIABLE_DECIMAL, '"1.2345"', decimalJson(9, 3), /more than 3 digits/],
    [GOOGLE_DATE, '{"year":2026,"month":0,"day":0}', logical('int', 'date'), /cannot hold \{"year":2026/],
    [debezium('long', 'Timestamp'), INFINITY, logical('long', 'timestamp-nanos'), /infinite/],
    [ZONED, '"2026-03-01T00:00:00.0000001Z"', MICROS, /finer digits/],
    [debezium('int', 'Date'), '1', debezium('long', 'Timestamp'), /cannot be read as/],
  ])('%j %s is refused as %j', async (type, json, target, reason) => {
    await expect(readAs(type, json, target)).rejects.toThrow(reason);
  });
});

describe('Protobuf', () => {
  const CANONICAL =
    '{"price":{"value":"MDk=","scale":3},"due":{"year":2026,"month":3,"day":1},"at":{"hours":9},"rate":{"value":"0.50"}}';
  const LOGICAL = '{"price":"12.345","due":"2026-03-01","at":"09:00:00.000","rate":"0.50"}';
  const fields = {
    price: ['null', decimalJson(10, 3)],
    due: logical('int', 'date'),
    at: logical('int', 'time-millis'),
    rate: decimalJson(4, 2),
  };
  const avro = JSON.stringify(recordJson('Order', fields));
  const message = () => converted({ schema: ORDER_PROTO, from: 'json', to: 'protobuf' }, CANONICAL);
  const print = async (options) =>
    (await converted({ schema: ORDER_PROTO, from: 'protobuf', ...options }, await message())).toString().trim();

  test('ProtoJSON stays canonical', async () => {
    expect(await print({})).toBe(CANONICAL);
    const text = converted({ schema: ORDER_PROTO, from: 'json', to: 'protobuf' }, '{"due":"2026-03-01"}');
    await expect(text).rejects.toMatchObject({ code: 'type_mismatch' });
  });

  test('messages read as logical types, and are made from them', async () => {
    expect(await print({ avroSchema: avro })).toBe(LOGICAL);
    const made = await converted({ schema: avro, from: 'json', toSchema: ORDER_PROTO, to: 'protobuf' }, LOGICAL);
    expect(made).toEqual(await message());
  });
});

test("a schema's text and fingerprint are as they were given", () => {
  const malformed = connectDecimal(-3, { logicalType: 'decimal', precision: 4, scale: -3 });
  const json = recordJson('R', { a: debezium('long', 'MicroTimestamp'), b: malformed });
  expect(printAvroSchema(typeOf(json))).toBe(JSON.stringify(json));
  expect(fingerprintOf(typeOf(json))).toEqual(fingerprintOf(typeOf(recordJson('R', { a: 'long', b: 'bytes' }))));
});

test.each([
  [-2, '"150"', 'which is not a multiple of 10^2'],
  [2, '"1.505"', 'which has more than 2 digits after the point'],
])('a decimal of scale %i refuses %s', async (scale, json, cause) => {
  await expect(encode(connectDecimal(scale), json)).rejects.toMatchObject({ detail: expect.stringContaining(cause) });
});
