import protobuf from 'protobufjs';
import { expect, test } from 'vitest';
import { decode, encode, message, recode, refusal } from './support.js';

const unsigned = message('uint64 u=1; fixed64 f=2; uint32 w=3;');
const floating = message('float f=1; double d=2;');
const int = message('int32 i=1;');
const presence = message('int32 a=1; optional int32 b=2; oneof o {int32 c=3; string d=4;}');
const repeated = message('repeated int32 r=1;');
const toggle = message('enum E {OFF=0; ON=1;} E e=1;');
const names = message('int32 line_2_no=1; int32 z=2 [json_name="ZIP"];');
const legacy = message('required int32 a=1; optional int32 b=2 [default=5]; repeated int32 r=3;', { syntax: 'proto2' });
const map = message('map<int64,bool> m=1;');
const text = message('bytes b=1; string s=2;');
const known = message('google.protobuf.Struct s=1; google.protobuf.Int64Value w=2; google.protobuf.Timestamp t=3;');
const any = message('google.protobuf.Any a=1; int32 n=2;');

test.each(
  [
    [unsigned, '{"u":"18446744073709551615"}', '08ffffffffffffffffff01'],
    [unsigned, '{"f":"9223372036854775808"}', '110000000000000080'],
    [unsigned, '{"w":4000000000}', '1880d0acf30e'],
    [floating, '{"f":2.7}', '0dcdcc2c40'],
    [floating, '{"d":-0.0}', '110000000000000080'],
    [floating, '{"d":"NaN"}', '11000000000000f87f'],
    [int, '{"i":"12"}', '080c', '{"i":12}'],
    [int, '{"i":1e2}', '0864', '{"i":100}'],
    [int, '{"i":-1}', '08ffffffffffffffffff01'],
    [int, '{"i":null}', '', '{}'],
    [presence, '{"a":0,"b":0,"c":0}', '10001800', '{"b":0,"c":0}'],
    [repeated, '{"r":[4,5,6]}', '0a03040506'],
    [toggle, '{"e":9}', '0809'],
    [names, '{"line2No":1,"ZIP":2}', '08011002'],
    [names, '{"line_2_no":1,"z":2}', '08011002', '{"line2No":1,"ZIP":2}'],
    [legacy, '{"a":0,"b":5,"r":[1,2]}', '0800100518011802'],
    [legacy, '{"a":0}', '0800'],
    [map, '{"m":{"9007199254740993":true}}', '0a0b0881808080808080101001'],
    [text, '{"b":"-_8"}', '0a02fbff', '{"b":"+/8="}'],
    [text, '{"s":"\\ud83e\\udd89"}', '1204f09fa689', '{"s":"🦉"}'],
    [known, '{"s":{"k":null},"w":"0"}', '0a090a070a016b120208001200'],
    [known, '{"t":"1969-12-31T23:59:59.999750Z"}', '1a1108ffffffffffffffffff0110f0f2dbdc03'],
    [any, '{"a":{"n":1,"@type":"x/M"}}', '0a090a03782f4d12021001', '{"a":{"@type":"x/M","n":1}}'],
  ].map(([type, given, hex, printed = given]) => ({ type, given, hex, printed })),
)('$given', ({ type, given, hex, printed }) => {
  expect(encode(type, given)).toBe(hex);
  expect(decode(type, hex)).toBe(printed);
});

test.each(
  [
    [floating, '{"f":1e39}', 'f'],
    [int, '{"i":2147483648}', 'i'],
    [int, '{"i":1.5}', 'i'],
    [int, '{"i":true}', 'i'],
    [int, '{"i":""}', 'i'],
    [message('int32 qty=1;'), '{"qyt":5}', 'qyt'],
    [presence, '{"c":1,"d":"x"}', 'd'],
    [toggle, '{"e":"ONN"}', 'e'],
    [legacy, '{}', 'a'],
    [map, '{"m":{"x":true}}', 'm'],
    [text, '{"b":"a$b="}', 'b'],
    [text, '{"s":"\\ud83e"}', 's'],
    [any, '{"a":{"@type":"x/Nope"}}', 'a'],
  ].map(([type, json, path]) => ({ type, json, path })),
)('refuses $json at $path', ({ type, json, path }) => {
  expect(refusal(() => encode(type, json)).path).toBe(path);
});

test('packed and unpacked items mix, repeats merge, and the last member of a oneof wins', () => {
  expect(decode(repeated, '08040a020506')).toBe('{"r":[4,5,6]}');
  expect(decode(message('M m=1; int32 a=2; int32 b=3;'), '0a0210010a021802')).toBe('{"m":{"a":1,"b":2}}');
  expect(decode(presence, '1801220178')).toBe('{"d":"x"}');
});

test('unknown fields survive from binary to binary', () => {
  expect(recode(int, int, '12016108011b08011c')).toBe('08011201611b08011c');
});

test('bytes that do not fit the schema are refused, not dropped', () => {
  expect(refusal(() => decode(int, '0a0161'))).toMatchObject({ code: 'type_mismatch', path: 'i' });
  expect(refusal(() => decode(text, '1202c328'))).toMatchObject({ code: 'invalid_value', path: 's' });
  expect(refusal(() => decode(legacy, '1005'))).toMatchObject({ code: 'missing_field', path: 'a' });
  expect(refusal(() => decode(text, '0a0561'))).toMatchObject({ code: 'truncated_input', path: 'b' });
});

test('the switches of ProtoJSON', () => {
  expect(decode(names, '', { protoNames: true, emitDefaults: true })).toBe('{"line_2_no":0,"z":0}');
  expect(decode(presence, '', { emitDefaults: true })).toBe('{"a":0}');
  expect(decode(map, '0a0408051001', { int64: 'number' })).toBe('{"m":{"5":true}}');
  expect(decode(unsigned, '0805', { int64: 'number' })).toBe('{"u":5}');
});

test("a message's length takes the fewest bytes, whatever the one before it took", () => {
  const type = message('message Inner { string text = 1; } repeated Inner items = 1;');
  const sizes = [1, 200, 20_000, 200, 1, 20_000, 125, 126];
  const expected = protobuf.Writer.create();
  for (const size of sizes) expected.uint32(10).fork().uint32(10).string('a'.repeat(size)).ldelim();
  const json = JSON.stringify({ items: sizes.map((size) => ({ text: 'a'.repeat(size) })) });
  expect(encode(type, json)).toBe(Buffer.from(expected.finish()).toString('hex'));
});

test("a message set's items are kept in Protobuf, and refused rather than left out in JSON", () => {
  const beside = 'message Item { extend M { optional Item item = 100; } optional int32 n = 1; }';
  const set = message('option message_set_wire_format = true; extensions 4 to max;', { syntax: 'proto2', beside });
  const hex = '0b10641a0208070c';
  expect(recode(set, set, hex)).toBe(hex);
  expect(refusal(() => decode(set, hex)).detail).toContain('message set');
  expect(decode(set, '')).toBe('{}');
});
