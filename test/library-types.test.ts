import { readdirSync } from 'node:fs';
import avsc from 'avsc';
import protobuf from 'protobufjs';
import { expect, test } from 'vitest';
import { convert } from '../src/index.js';

const COMMON = `syntax = "proto2"; package common;
enum Level { LOW = 1; HIGH = 2; }
message Old {
  required int32 id = 1;
  repeated int32 loose = 2;
  repeated int32 tight = 3 [packed = true];
  optional Level level = 4 [default = HIGH];
  optional string note = 5 [default = "a\\"b"];
  optional double ratio = 6 [default = -inf];
  optional group Part = 7 { optional int32 size = 1; }
  extensions 100 to max;
}
extend Old { optional int32 extra = 100; }`;

const SHOP = `syntax = "proto3"; package shop;
message Order {
  message Line { sint64 count = 1; Order origin = 2; }
  enum State { option allow_alias = true; NEW = 0; FRESH = 0; PAID = 1; }
  int64 order_id = 1;
  optional int32 coupon = 2;
  int32 zero = 3;
  repeated int32 sizes = 4;
  map<int32, Line> lines = 5;
  oneof payment { string card = 6; bool cash = 7; }
  State state = 8;
  google.protobuf.Timestamp placed_at = 9;
  common.Old old = 10;
  string label = 11 [json_name = "@label"];
}
message Other { string name = 1; }`;

function shop() {
  const root = protobuf.Root.fromJSON(protobuf.common.get('google/protobuf/timestamp.proto')!);
  for (const text of [COMMON, SHOP]) protobuf.parse(text, root);
  return root;
}

test("an avsc type gives avsc's bytes, and is a target too", async () => {
  const id = { name: 'id', type: 'long' };
  const schema = avsc.Type.forSchema({
    type: 'record',
    name: 'a.R',
    fields: [id, { name: 'note', type: ['null', 'string'] }],
  });
  const bytes = await convert({ to: 'avro', schema }, '{"id":7,"note":"é"}');
  expect(bytes).toEqual(schema.toBuffer({ id: 7, note: 'é' }));
  const added = { name: 'raw', type: 'bytes', default: 'ÿ' };
  const toSchema = avsc.Type.forSchema({ type: 'record', name: 'a.R', fields: [id, added] });
  expect(String(await convert({ from: 'avro', schema, toSchema }, bytes))).toBe('{"id":7,"raw":"/w=="}');
});

test("a protobufjs type gives protobufjs's bytes, with each field's presence and encoding", async () => {
  const schema = shop().lookupType('shop.Order');
  const old = { id: 0, loose: [1, 2], tight: [3, 4], level: 'LOW', part: { size: 5 } };
  const order = { orderId: '9007199254740993', coupon: 0, sizes: [1, 2], lines: { 3: { count: '-1' } }, cash: false };
  const json = { ...order, zero: 0, state: 'PAID', placedAt: '1970-01-01T00:00:05Z', '@label': 'x' };
  const theirs = { ...order, state: 'PAID', placedAt: { seconds: 5 }, label: 'x', old: { ...old, '.common.extra': 6 } };
  const bytes = await convert(
    { to: 'protobuf', schema },
    JSON.stringify({ ...json, old: { ...old, '[common.extra]': 6 } }),
  );
  expect(bytes).toEqual(Buffer.from(schema.encode(schema.fromObject(theirs)).finish()));
  expect(String(await convert({ from: 'protobuf', schema }, bytes))).toContain('"orderId":"9007199254740993"');
});

test('a protobufjs type names its own message, nested or not', async () => {
  const root = shop();
  const line = { to: 'protobuf', schema: root.lookupType('shop.Order.Line') };
  expect((await convert(line, '{"count":-1}')).toString('hex')).toBe('0801');
  await expect(convert({ ...line, message: 'Other' }, '{}')).rejects.toThrow('leave `message` out');
  const instant = { to: 'protobuf', schema: root.lookupType('google.protobuf.Timestamp') };
  expect((await convert(instant, '"1970-01-01T00:00:05Z"')).toString('hex')).toBe('0805');
  const schema = '{"type":"record","name":"R","fields":[{"name":"name","type":"string"}]}';
  const options = { from: 'avro', to: 'protobuf', schema, toSchema: root.lookupType('shop.Other') };
  expect((await convert(options, Buffer.from('\x02a'))).toString('hex')).toBe('0a0161');
});

test.each(readdirSync('examples/schemas').filter((name) => name.endsWith('.proto')))(
  'every message of %s converts as protobufjs loaded it',
  async (name) => {
    const root = protobuf.loadSync(`examples/schemas/${name}`);
    const types = (scope) => (scope.nestedArray ?? []).flatMap((member) => (member.fields ? [member] : types(member)));
    const own = types(root).filter(({ fullName }) => !fullName.startsWith('.google.'));
    expect(own).not.toEqual([]);
    for (const schema of own) expect(await convert({ to: 'protobuf', schema }, '{}')).toHaveLength(0);
  },
);
