import { create, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GatewayError } from '../../../src/base/errors.js';
import { descriptorSetSource } from '../../../src/schema/protobuf/descriptor-set.js';
import { protobufImports } from '../../../src/schema/protobuf/imports.js';
import { findMessage } from '../../../src/schema/protobuf/messages.js';
import { decodeDescriptor } from '../../../src/schema/protobuf/read-file.js';
import { parseProtobufSchema } from '../../../src/schema/protobuf/schema.js';
import { serializeProtobufSchema } from '../../../src/schema/protobuf/serialize.js';
import { printProtobufSchema } from '../../../src/schema/protobuf/text/print-file.js';
import { IMPORTS, VALID } from './cases.js';
import { PROTO2, PROTO3, parse } from './support.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 250);
const MONEY = `${PROTO3} package acme; message Money { int64 units = 1; }`;
const ORDER = `${PROTO3} import public "money.proto"; /* import "no"; */ message Order { acme.Money import = 1; }`;

const fileOf = (schema, name) => Object.assign(decodeDescriptor(serializeProtobufSchema(schema))!, { name });

test('a comment ends with its line when lines end in CR alone', () => {
  expect(findMessage(parse(`// A note\n${MONEY}\n`.replaceAll('\n', '\r'))).name).toBe('acme.Money');
});

test('the imports of a text or a descriptor are known without them', () => {
  expect(protobufImports(ORDER)).toEqual(['money.proto']);
  expect(protobufImports(serializeProtobufSchema(parse(ORDER, { 'money.proto': MONEY })))).toEqual(['money.proto']);
  expect(protobufImports('import "a"; "unclosed')).toEqual(['a']);
});

test('a descriptor may be wrapped in lines, and a word is not taken for one', () => {
  const wrapped = serializeProtobufSchema(parse(MONEY)).replace(/.{20}/g, '$&\r\n');
  expect(findMessage(parse(`\ufeff${wrapped}\n`)).name).toBe('acme.Money');
  for (const word of ['hello', 'message', 'AAAA']) expect(() => parse(word)).toThrow('line 1');
});

test('a descriptor set gives its last file, or the one with the message', () => {
  const file = [
    fileOf(parse(MONEY), 'money.proto'),
    fileOf(parse(ORDER, { 'money.proto': MONEY }), 'order.proto'),
    fileOf(parse(`${PROTO3} message Last {}`), 'last.proto'),
  ];
  const bytes = toBinary(FileDescriptorSetSchema, create(FileDescriptorSetSchema, { file }));
  const messagesFor = (name?) => [...parseProtobufSchema(descriptorSetSource(bytes, name)!).messages.keys()];
  expect(messagesFor()).toEqual(['Last']);
  expect(messagesFor('Order')).toEqual(['acme.Money', 'Order']);
  for (const text of ['', `\n${MONEY}`, '{"type":"int"}'])
    expect(descriptorSetSource(Buffer.from(text))).toBeUndefined();
});

test('a message of a descriptor set has the extensions that later files give it', () => {
  const base = `${PROTO2} message Feed { extensions 10; }`;
  const more = `${PROTO2} import "base.proto"; message More { extend Feed { optional int32 city = 10; } }`;
  const file = [fileOf(parse(base), 'base.proto'), fileOf(parse(more, { 'base.proto': base }), 'more.proto')];
  const bytes = toBinary(FileDescriptorSetSchema, create(FileDescriptorSetSchema, { file }));
  const feed = findMessage(parseProtobufSchema(descriptorSetSource(bytes, 'Feed')!), 'Feed');
  expect(feed.fields.map(({ name }) => name)).toEqual(['[More.city]']);
});

/** What is taken must also be storable: its printed and serialized forms read back to the same schema. */
function expectRefusedOrStable(text) {
  let printed;
  let schema;
  try {
    schema = parse(text, IMPORTS);
    printed = printProtobufSchema(schema);
  } catch (error) {
    if (error instanceof GatewayError && error.code === 'invalid_schema') return;
    throw error;
  }
  const again = parse(printed, IMPORTS);
  expect(printProtobufSchema(again)).toBe(printed);
  expect([...again.messages.keys()].sort()).toEqual([...schema.messages.keys()].sort());
  parse(serializeProtobufSchema(again), IMPORTS);
}

test('a text with a token changed is refused, or stable', () => {
  const texts = VALID.map((text) => text.split(/\b/));
  const edit = fc.tuple(fc.constantFrom(...texts), fc.nat(), fc.nat(), fc.nat(2));
  const property = fc.property(fc.noBias(edit), ([tokens, at, from, removed]) =>
    expectRefusedOrStable(tokens.toSpliced(at % tokens.length, removed, tokens[from % tokens.length]!).join('')),
  );
  fc.assert(property, { seed: 1, numRuns: RUNS, endOnFailure: true });
});

test('a descriptor with a byte changed is refused, or stable', () => {
  const descriptors = VALID.map((text) => Buffer.from(serializeProtobufSchema(parse(text, IMPORTS)), 'base64'));
  const edit = fc.tuple(fc.constantFrom(...descriptors), fc.nat(), fc.oneof(fc.nat(18), fc.nat(255)));
  const property = fc.property(fc.noBias(edit), ([bytes, at, byte]) =>
    expectRefusedOrStable(Buffer.from(bytes.with(at % bytes.length, byte)).toString('base64')),
  );
  fc.assert(property, { seed: 1, numRuns: RUNS, endOnFailure: true });
});
