import { expect, test } from 'vitest';
import { protobufIncompatibilities } from '../../../src/schema/protobuf/compatibility.js';
import { EDITION, PROTO2, PROTO3, parse } from './support.js';

const file = (body) => PROTO3 + body;
const m3 = (body) => file(`message M { ${body} } message N {} enum E { Z = 0; }`);
const m2 = (body) => `${PROTO2} message M { ${body} }`;
const errorTypes = (writer, reader) =>
  protobufIncompatibilities(parse(reader), parse(writer)).map(({ errorType }) => errorType);

test.each([
  ['MESSAGE_ADDED', file('message A {}'), file('message A { message C {} } message B {}')],
  ['MESSAGE_MOVED', file('message A {} message B {}'), file('message B {} message A {}')],
  ['ENUM_ADDED', file(''), file('enum E { A = 0; }')],
  ['ENUM_REMOVED', file('enum E { A = 0; }'), file('')],
  ['ENUM_CONST_ADDED', file('enum E { A = 0; }'), file('enum E { A = 0; B = 1; }')],
  ['ENUM_CONST_CHANGED', file('enum E { A = 0; }'), file('enum E { B = 0; }')],
  ['ENUM_CONST_REMOVED', file('enum E { A = 0; B = 1; }'), file('enum E { A = 0; }')],
  ['FIELD_ADDED', m3(''), m3('map<string, N> a = 1;')],
  ['FIELD_REMOVED', m3('map<string, N> a = 1;'), m3('')],
  [
    'FIELD_NAME_CHANGED',
    m3('map<string, N> a = 1; optional int32 b = 2;'),
    m3('map<string, N> c = 1; optional int32 d = 2;'),
  ],
  ['FIELD_STRING_OR_BYTES_LABEL_CHANGED', m2('optional string a = 1;'), m2('repeated bytes a = 1;')],
  ['ONEOF_ADDED', m3('int32 a = 1;'), m3('oneof o { int32 a = 1; int32 b = 2; }')],
  ['ONEOF_REMOVED', m3('oneof o { int32 a = 1; int32 b = 2; }'), m3('')],
  ['ONEOF_FIELD_ADDED', m3('oneof o { int32 a = 1; }'), m3('oneof o { int32 a = 1; int32 b = 2; }')],
  [
    'ONEOF_FIELD_MOVED_TO_TOP_LEVEL',
    m3('oneof o { int32 a = 1; int32 b = 2; }'),
    m3('oneof o { int32 a = 1; } int32 b = 2;'),
  ],
  ['a label that one side does not spell', m3('int32 a = 1;'), m3('repeated int32 a = 1;')],
  ['services, options and reserved', `${m3('reserved 1;')} service S {}`, m3('option deprecated = true; int32 a = 1;')],
])('%s is compatible', (_, writer, reader) => {
  expect(errorTypes(writer, reader)).toEqual([]);
});

test.each([
  ['PACKAGE_CHANGED', 'b', file('package a; message M { M m = 1; }'), file('package b; message M { M m = 1; }')],
  ['MESSAGE_REMOVED', 'B', file('message A {} message B { message C {} }'), file('message A {}')],
  ['MESSAGE_REMOVED', 'M.Inner', m3('message Inner {}'), m3('')],
  ['FIELD_KIND_CHANGED', 'M.a', m3('bytes a = 1;'), m3('N a = 1;')],
  ['FIELD_KIND_CHANGED', 'M.a', m3('repeated N a = 1;'), m3('map<int32, N> a = 1;')],
  [
    'FIELD_KIND_CHANGED',
    'M.a',
    m3('M a = 1;').replace(PROTO3, EDITION),
    m3('M a = 1 [features.message_encoding = DELIMITED];').replace(PROTO3, EDITION),
  ],
  ['FIELD_SCALAR_KIND_CHANGED', 'M.a', m3('map<int32, N> a = 1;'), m3('map<string, N> a = 1;')],
  ['FIELD_SCALAR_KIND_CHANGED', 'M.a', m3('int32 a = 1;'), m3('oneof o { string a = 1; }')],
  ['FIELD_NAMED_TYPE_CHANGED', 'M.a', m3('M a = 1;'), m3('N a = 1;')],
  ['FIELD_NUMERIC_LABEL_CHANGED', 'M.a', m2('optional int32 a = 1;'), m2('repeated int32 a = 1;')],
  ['REQUIRED_FIELD_ADDED', 'M.a', m2(''), m2('required int32 a = 1;')],
  ['REQUIRED_FIELD_REMOVED', 'M.a', m2('required int32 a = 1;'), m2('')],
  ['ONEOF_FIELD_REMOVED', 'M.b', m3('oneof o { int32 a = 1; int32 b = 2; }'), m3('oneof o { int32 a = 1; }')],
  [
    'MULTIPLE_FIELDS_MOVED_TO_ONEOF',
    'M.o',
    m3('int32 a = 1; int32 b = 2;'),
    m3('oneof o { int32 a = 1; int32 b = 2; }'),
  ],
  [
    'FIELD_MOVED_TO_EXISTING_ONEOF',
    'M.o',
    m3('oneof o { int32 a = 1; } int32 b = 2;'),
    m3('oneof o { int32 a = 1; int32 b = 2; }'),
  ],
])('%s at %s is not', (errorType, path, writer, reader) => {
  expect(protobufIncompatibilities(parse(reader), parse(writer))).toEqual([
    { errorType, path, description: expect.stringContaining(path), cure: expect.stringMatching(/\w/) },
  ]);
});

test('a scalar may change within its group alone', () => {
  const groups = [
    'int32 int64 uint32 uint64 bool E',
    'sint32 sint64',
    'fixed32 sfixed32',
    'fixed64 sfixed64',
    'string bytes',
    'float',
    'double',
  ];
  const types = groups.flatMap((names, group) =>
    names.split(' ').map((name) => ({ group, text: m3(`${name} a = 1;`) })),
  );
  for (const writer of types) {
    for (const reader of types) {
      expect(errorTypes(writer.text, reader.text)).toEqual(
        writer.group === reader.group ? [] : ['FIELD_SCALAR_KIND_CHANGED'],
      );
    }
  }
});

test('a change in an imported message is laid to the field that holds it', () => {
  const withMoney = (fields) =>
    parse(file('import "money.proto"; message M { Money price = 1; }'), {
      'money.proto': file(`message Money { Money next = 9; ${fields} }`),
    });
  expect(protobufIncompatibilities(withMoney('int64 units = 1; bool b = 2;'), withMoney('int32 units = 1;'))).toEqual(
    [],
  );
  expect(protobufIncompatibilities(withMoney('string units = 1;'), withMoney('int32 units = 1;'))).toMatchObject([
    { errorType: 'FIELD_SCALAR_KIND_CHANGED', path: 'Money.units' },
    { errorType: 'FIELD_NAMED_TYPE_CHANGED', path: 'M.price' },
  ]);
});

test.each([
  ['x:1 y:2', 'y:1,2', 'FIELD_MOVED_TO_EXISTING_ONEOF'],
  ['x:1 y:2', 'z:1,2', 'MULTIPLE_FIELDS_MOVED_TO_ONEOF'],
  ['x:1,2 y:3,4', 'x:1,2,3 y:4', 'FIELD_MOVED_TO_EXISTING_ONEOF'],
  ['x:1,2', 'z:1', 'ONEOF_FIELD_REMOVED'],
  ['x:1,2,3', 'x:1 y:2', 'ONEOF_FIELD_REMOVED'],
  ['x:1', 'x:2', 'ONEOF_FIELD_REMOVED'],
  ['x:1,2', 'x:1 y:2', undefined],
  ['x:1,2', 'y:1 z:2', undefined],
  ['x:1,2', 'z:1,2,3', undefined],
  ['x:1 y:2', 'x:2 y:1', undefined],
])('the oneofs %s become %s: %s', (writer, reader, errorType) => {
  const fields = (numbers) => numbers.replace(/(\d),?/g, 'int32 f$1 = $1; ');
  const schema = (oneofs) =>
    m3(oneofs.replace(/(\w):(\S+)/g, (_, name, numbers) => `oneof ${name} { ${fields(numbers)} }`));
  expect(errorTypes(schema(writer), schema(reader))).toEqual(errorType ? [errorType] : []);
});
