import { expect, test } from 'vitest';
import { EDITION, PROTO2, PROTO3, parse } from './support.js';

const fieldsOf = (text, imports = {}) =>
  Object.fromEntries(
    parse(text, imports)
      .messages.get('M')!
      .fields.map(({ name, protobuf, ...rest }) => [name, { ...rest, ...protobuf }]),
  );

test('proto3 gives presence, packing, oneofs, maps and JSON names', () => {
  const fields = fieldsOf(`${PROTO3} message M {
    sint64 line_2_no = 1; optional fixed32 b = 2 [json_name = "ZIP"]; oneof o { string c = 3; }
    repeated E packed = 4; repeated int32 loose = 5 [packed = false]; map<uint64, M> m = 6; M next = 7;
    map<string, bytes> _odd__name_ = 8;
    enum E { option allow_alias = true; OFF = 0; NO = 0; ON = -1; } }`);
  expect(fields.line_2_no).toEqual({
    type: { kind: 'long', encoding: 'zigzag' },
    number: 1,
    jsonName: 'line2No',
    presence: 'implicit',
  });
  expect(fields.b).toEqual({
    type: { kind: 'uint', encoding: 'fixed' },
    number: 2,
    jsonName: 'ZIP',
    presence: 'explicit',
  });
  expect(fields.c).toMatchObject({ oneof: 'o', presence: 'explicit' });
  expect(fields.packed).toMatchObject({
    packed: true,
    type: { items: { name: 'M.E', symbols: ['OFF', 'NO', 'ON'], protobuf: { numbers: [0, 0, -1], closed: false } } },
  });
  expect(fields.loose.packed).toBeUndefined();
  expect(fields.m.type).toMatchObject({ kind: 'map', keys: { kind: 'ulong' } });
  expect(fields.m.type.values).toBe(fields.next.type);
  expect(fields.next.presence).toBe('explicit');
  expect(fields._odd__name_.type).toEqual({ kind: 'map', values: { kind: 'bytes' } });
  expect(fields._odd__name_.jsonName).toBe('OddName');
});

test('proto2 gives required fields, defaults, groups and closed enums', () => {
  const fields = fieldsOf(`${PROTO2} enum E { A = 1; B = 2; } message M {
    required uint64 a = 1 [default = 0xFFFFFFFFFFFFFFFF]; optional bytes b = 2 [default = "\\xff\\0a"];
    optional float c = 3 [default = -inf]; optional E e = 4 [default = B]; repeated int32 r = 5;
    repeated group Item = 6 { optional string s = 1 [default = "\\u00e9" 't']; } }`);
  expect(fields.a).toMatchObject({ presence: 'required', defaultJson: '18446744073709551615' });
  expect(JSON.parse(fields.b.defaultJson)).toBe('\xff\0a');
  expect(fields.c).toMatchObject({ presence: 'explicit', defaultJson: '"-Infinity"' });
  expect(fields.e).toMatchObject({ defaultJson: '"B"', type: { protobuf: { closed: true } } });
  expect(fields.r.packed).toBeUndefined();
  expect(fields.item).toMatchObject({ delimited: true, type: { items: { fields: [{ defaultJson: '"ét"' }] } } });
});

test('edition features reach fields from the file, and yield to their own', () => {
  const fields = fieldsOf(`${EDITION}
    option features = { field_presence: IMPLICIT message_encoding: DELIMITED };
    enum E { option features.enum_type = CLOSED; A = 1; }
    message M { int32 a = 1; E e = 2 [features.field_presence = LEGACY_REQUIRED]; M child = 3;
      M plain = 4 [features.message_encoding = LENGTH_PREFIXED]; map<int32, M> m = 5; repeated int32 packed = 6;
      repeated int32 loose = 7 [features.repeated_field_encoding = EXPANDED]; }`);
  const having = (key) => Object.keys(fields).filter((name) => fields[name][key]);
  expect([fields.a.presence, fields.e.presence, fields.child.presence]).toEqual(['implicit', 'required', 'explicit']);
  expect(fields.e.type.protobuf.closed).toBe(true);
  expect(having('delimited')).toEqual(['child']);
  expect(having('packed')).toEqual(['packed']);
});

test('extensions from the file and from its imports follow the fields', () => {
  const fields = fieldsOf(`${PROTO2} package app; import "more.proto"; message N { extend M { optional N n = 11; } }`, {
    'base.proto': `${PROTO2} message M { extend M { optional bool own = 12; } optional int32 a = 1; extensions 10 to max; }`,
    'more.proto': `${PROTO2} package more; import public "base.proto"; extend M { repeated string tags = 10; }`,
  });
  expect(Object.keys(fields)).toEqual(['a', '[M.own]', '[more.tags]', '[app.N.n]']);
  expect(fields['[app.N.n]']).toMatchObject({ jsonName: '[app.N.n]', number: 11, presence: 'explicit' });
});

test('a schema that can hold an Any knows the well-known types, and a small one stays small', () => {
  const { messages } = parse(`${PROTO3} import "google/protobuf/any.proto"; message M { google.protobuf.Any a = 1; }`);
  expect([...messages.keys()]).toEqual(expect.arrayContaining(['google.protobuf.Duration', 'google.protobuf.Value']));
  expect(messages.get('google.protobuf.Value')!.protobuf!.messages).toBe(messages);
  const copy = structuredClone(messages.get('M')!);
  expect(copy.protobuf!.messages.get('M')).toBe(copy);
  expect([...parse(`${PROTO3} message M {}`).messages.keys()]).toEqual(['M']);
});
