import { expect, test } from 'vitest';
import { parseProtobufSchema } from '../../../src/schema/protobuf/schema.js';
import { serializeProtobufSchema } from '../../../src/schema/protobuf/serialize.js';
import { printProtobufSchema } from '../../../src/schema/protobuf/text/print-file.js';
import { EDITION, PROTO3, sourceOf } from './support.js';

const tolerate = (text, imports = {}) => parseProtobufSchema(sourceOf(text, imports), { tolerant: true });
const RULES = `import "google/protobuf/descriptor.proto";
  message Rules { int32 max = 1; } extend google.protobuf.FieldOptions { Rules rules = 5000; }`;

test.each([
  ['', '(rules) = { max: "ten" }'],
  ['', '(rules).min = 1'],
  ['', '(rules).max = 1, (rules).max = 2'],
  ['', '(rules) = { max = 1, (other.rule): [{ a.b: 2 }] }'],
  ['', '(tags) = ["a", "b"]'],
  ['', '(kind) = acme.Kind.SECRET'],
  ['', String.raw`(pattern) = "\d+"`],
  ['', 'deprecated = "yes"'],
  ['', 'nullable = true'],
  ['', 'packed = true'],
  ['', 'jstype = JS_STRING'],
  ['import "buf/validate/validate.proto";', '(buf.validate.field).string.min_len = 1'],
  ['import "google/api/field_behavior.proto";', '(google.api.field_behavior) = REQUIRED'],
])('a registered schema is read and printed in spite of %s [%s]', (imports, options) => {
  const text = `${PROTO3} ${imports} ${RULES} message Pet { repeated string names = 1 [${options}]; int32 age = 2; }`;
  expect(() => parseProtobufSchema(sourceOf(text))).toThrow('invalid Protobuf schema');
  const printed = printProtobufSchema(tolerate(text));
  expect(printed).toContain(options.split(', (rules)').at(-1));
  expect(printProtobufSchema(tolerate(printed))).toBe(printed);
  for (const form of [text, serializeProtobufSchema(tolerate(text))]) {
    const [names, age] = tolerate(form).messages.get('Pet')!.fields;
    expect([names!.type.kind, names!.protobuf!.packed ?? false, age!.name]).toEqual(['array', false, 'age']);
  }
});

test('a fault that bears on the bytes is refused all the same', () => {
  const feature = `${EDITION} message M { M m = 1 [features.message_encoding = GROUP]; }`;
  expect(() => tolerate(feature)).toThrow('message_encoding must be');
  const type = `${PROTO3} import "money.proto"; message M { Money price = 1; }`;
  expect(() => tolerate(type)).toThrow('"Money" is not defined, and the import "money.proto" was not found');
});
