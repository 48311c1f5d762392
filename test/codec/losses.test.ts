import { describe, expect, test } from 'vitest';
import { Random } from '../../bench/support/random.js';
import { compileReader, DEFAULT_CODEC_OPTIONS } from '../../src/codec/plan.js';
import { isRecordLossy, lastWriteDroppedData } from '../../src/codec/transcode.js';
import { createConverter } from '../../src/index.js';
import { avro, decode, decodeAs, encode, message, recode, record } from './support.js';

const wasLossy = (options = {}) =>
  isRecordLossy(compileReader('json', avro('null'), { ...DEFAULT_CODEC_OPTIONS, ...options }));

function loses(type, json) {
  encode(type, json);
  return wasLossy();
}

const logical = (type, logicalType) => ({ type, logicalType });
const MILLIS = logical('long', 'timestamp-millis');

describe('reading JSON', () => {
  test.each([
    [MILLIS, '"2026-03-01T10:00:00.123456Z"', true],
    [MILLIS, '"2026-03-01T10:00:00.123000000000Z"', false],
    [logical('long', 'timestamp-nanos'), '"2026-03-01T10:00:00.1234567891Z"', true],
    [logical('long', 'local-timestamp-micros'), '"2026-03-01 10:00:00.1234567"', true],
    [logical('int', 'time-millis'), '"10:00:00.0001"', true],
    [logical('long', 'time-micros'), '"10:00:00.0001"', false],
    ['float', '0.1', false],
    ['float', '0.10000000149011612', false],
    ['float', '0.100000000000', false],
    ['float', '16777216', false],
    ['float', '16777217', true],
    ['float', '3.14159265358979', true],
    ['float', '3.4028235e38', false],
    ['float', '1e-45', false],
    ['float', '1e-50', true],
    ['double', '0.10000000000000001', false],
    ['double', '0.1000000000000000055511151231257827021181583404541015625', false],
    ['double', '0.10000000000000002', false],
    ['double', '0.100000000000000001', true],
    ['double', '9007199254740992', false],
    ['double', '-9007199254740993', true],
    ['double', '123456789012345678901234567890', true],
    ['double', '100000000000000000000000000000000000', false],
    ['double', '5e-324', false],
    ['double', '1e-400', true],
    ['double', '-0.0e-400', false],
    [['float', 'double'], '16777217', false],
    [['float', 'double'], '9007199254740993', true],
    [[MILLIS, 'string'], '"2026-03-01T10:00:00.123456Z"', false],
    [record({ a: 'float', b: ['int', 'double'] }), '{"a":16777217,"b":1.5}', true],
    [record({ a: { $: { type: 'float', default: 0.123456789012 } } }), '{}', false],
  ])('%j from %s: %s', (schema, json, isLossy) => {
    expect(loses(avro(schema), json)).toBe(isLossy);
  });

  test('no printing of a float or double is lossy, and a change to its twentieth digit is', () => {
    const random = new Random(14);
    const [float, double] = [avro('float'), avro('double')];
    const powersOfTwo = Array.from({ length: 240 }, (_, index) => 2 ** (index - 120));
    const others = Array.from({ length: 2000 }, () => (1 + random.next()) * 10 ** (random.int(0, 60) - 30));
    for (const value of [...powersOfTwo, ...others]) {
      const single = Math.fround(value);
      for (const text of [String(value), value.toPrecision(17), value.toPrecision(15), value.toPrecision(30)])
        expect(loses(double, text), text).toBe(false);
      const shortest = decode(float, encode(float, String(single)));
      for (const text of [shortest, String(single), single.toPrecision(9), single.toPrecision(15)])
        expect(loses(float, text), text).toBe(false);
      const changed = value.toExponential(19).replace(/\d(?=e)/, (digit) => (digit < '5' ? '7' : '2'));
      expect(loses(double, changed), changed).toBe(true);
    }
  });
});

describe('Protobuf', () => {
  const ints = message('int32 a = 1; uint32 b = 2; sint32 c = 3; bool d = 4; int64 e = 5; map<int32, int32> f = 6;');

  test.each([
    ['an unknown field', '08017801', true],
    ["an unknown field of a map's entry", '3206080110011801', true],
    ['a repeated key', '320408011001320408011002', false],
    ['a negative int32', '08ffffffffffffffffff01', false],
    ['33 bits in an int32', '088080808010', true],
    ['33 bits in a uint32', '108080808010', true],
    ['33 bits in a sint32', '188080808010', true],
    ['2 in a bool', '2002', true],
    ['33 bits in an int64', '288080808010', false],
  ])('%s on its way to JSON', (_, hex, isLossy) => {
    decode(ints, hex);
    expect(wasLossy()).toBe(isLossy);
  });

  test('unknown fields are lost in a well-known type too, but not in Protobuf, nor when they are to be ignored', () => {
    const type = message('google.protobuf.Timestamp at = 1;');
    decode(type, '0a0408017801');
    expect([wasLossy(), wasLossy({ unknownFields: 'ignore' })]).toEqual([true, false]);
    recode(type, type, '0a0408017801');
    expect(wasLossy()).toBe(false);
  });

  test('a projection is no loss, though a dataset rescues what it leaves out', () => {
    decodeAs(ints, avro(record({ a: 'int' })), '08011001');
    expect([wasLossy(), lastWriteDroppedData()]).toEqual([false, true]);
  });

  test('a rounded float is a loss, but no reason to rescue', () => {
    encode(message('float a = 1;'), '{"a":16777217}');
    expect([wasLossy(), lastWriteDroppedData()]).toEqual([true, false]);
  });
});

test.each([
  [
    "an enum's default in place of a symbol",
    avro({ type: 'enum', name: 'E', symbols: ['A', 'B'] }),
    avro({ type: 'enum', name: 'E', symbols: ['A'], default: 'A' }),
    '02',
    true,
  ],
  ['nanoseconds', message('google.protobuf.Timestamp at = 1;'), avro(record({ at: MILLIS })), '0a021001', true],
  ['null in a field without presence', avro(record({ a: ['null', 'int'] })), message('int32 a = 1;'), '00', true],
  ['null in an optional field', avro(record({ a: ['null', 'int'] })), message('optional int32 a = 1;'), '00', false],
  ['a repeated key', avro({ type: 'map', values: 'int' }), undefined, '0402610202610400', true],
])('reading into a schema: %s', (_, source, target, hex, isLossy) => {
  decodeAs(source, target ?? source, hex);
  expect(wasLossy()).toBe(isLossy);
});

test.each([
  [
    'json',
    '{"at":"2026-03-01T10:00:00.1234Z","n":16777217}\n{"at":"2026-03-01T10:00:00Z","n":1}\n{"at":"2026-03-01T10:00:00.1234Z","n":"x"}\n',
  ],
  ['csv', 'at,n\n2026-03-01T10:00:00.1234Z,16777217\n2026-03-01T10:00:00Z,1\n2026-03-01T10:00:00.1234Z,x\n'],
] as const)('a record of %s counts once, and a rejected one not at all', async (from, text) => {
  const schema = JSON.stringify(record({ at: MILLIS, n: 'float' }));
  const converted = await createConverter().convert(
    { schema, from, to: 'avro', mode: 'PERMISSIVE' },
    { bytes: Buffer.from(text), contentType: from === 'csv' ? 'text/csv' : 'application/x-ndjson' },
  );
  expect(converted).toMatchObject({ rejected: 1, lossy: 1 });
});
