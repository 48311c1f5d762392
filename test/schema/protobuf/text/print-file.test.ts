import { expect, test } from 'vitest';
import { parseProtobufSchema } from '../../../../src/schema/protobuf/schema.js';
import { printProtobufSchema } from '../../../../src/schema/protobuf/text/print-file.js';
import { PROTO2, PROTO3, parse, sourceOf } from '../support.js';

const schema = parse(`${PROTO3} import "google/protobuf/timestamp.proto"; import "confluent/meta.proto"; package shop;
  option java_package = 'com.shop'; // goes
  enum Size { S = 0; L = 2; M = 1; }
  message Order { .shop.Size size = 3; oneof pay { string card = 4; bool cash = 1; }
    map<string,google.protobuf.Timestamp> seen = 2 [(confluent.field_meta).tags = "PII"]; }`);

test('printing drops comments and spacing, and keeps options', () => {
  expect(printProtobufSchema(schema)).toBe(`syntax = "proto3";
package shop;

import "google/protobuf/timestamp.proto";
import "confluent/meta.proto";

option java_package = "com.shop";

message Order {
  Size size = 3;
  oneof pay {
    string card = 4;
    bool cash = 1;
  }
  map<string, google.protobuf.Timestamp> seen = 2 [(confluent.field_meta) = { tags: "PII" }];
}

enum Size {
  S = 0;
  L = 2;
  M = 1;
}
`);
});

test('normalizing sorts imports, fields and enum values, and writes names in full', () => {
  expect(printProtobufSchema(schema, { normalize: true })).toBe(`syntax = "proto3";
package shop;

import "confluent/meta.proto";
import "google/protobuf/timestamp.proto";

option java_package = "com.shop";

message Order {
  oneof pay {
    bool cash = 1;
    string card = 4;
  }
  map<string, .google.protobuf.Timestamp> seen = 2 [(confluent.field_meta) = { tags: "PII" }];
  .shop.Size size = 3;
}

enum Size {
  S = 0;
  M = 1;
  L = 2;
}
`);
});

test('two imports may give one number to two options, but not to two fields of data', () => {
  const extending = (name, target) =>
    `${PROTO2} import "google/protobuf/descriptor.proto"; import "base.proto"; extend ${target} { optional int32 ${name} = 5000; }`;
  const withBoth = (target, body) =>
    parse(`${PROTO2} import "a.proto"; import "b.proto"; ${body}`, {
      'base.proto': `${PROTO2} message Base { extensions 5000; }`,
      'a.proto': extending('a', target),
      'b.proto': extending('b', target),
    });
  expect(printProtobufSchema(withBoth('google.protobuf.FileOptions', 'option (b) = 1;'))).toContain('option (b) = 1;');
  expect(() => withBoth('Base', '')).toThrow('the number 5000 of b is taken by a');
});

test("Confluent's options need no import, since Kafka Connect writes none", () => {
  const field = 'int32 a = 1 [(confluent.field_meta) = { params: [ { key: "connect.type", value: "int16" } ] }];';
  const printed = printProtobufSchema(parse(`${PROTO3} message Value { ${field} }`));
  expect(printed).toContain('import "confluent/meta.proto";');
  expect(printed).toContain('[(confluent.field_meta) = { params: { key: "connect.type", value: "int16" } }]');
});

test('a schema that is already registered keeps options that nothing declares, and may have clashing JSON names', () => {
  const source = sourceOf(`${PROTO3} enum E { ON = 0; on = 1; }
    message M { int32 a_b = 1 [(validate.rules).int32 = { gt: 0 } /* c */, deprecated = true]; int32 aB = 2; }`);
  expect(() => parseProtobufSchema(source)).toThrow('unknown option');
  const tolerated = parseProtobufSchema(source, { tolerant: true });
  expect(printProtobufSchema(tolerated)).toContain('a_b = 1 [deprecated = true, (validate.rules).int32 = { gt: 0 }];');
  expect(tolerated.messages.get('M')!.fields.map(({ protobuf }) => protobuf!.jsonName)).toEqual(['a_b', 'aB']);
});
