import { describe, expect, test } from 'vitest';
import { serializeProtobufSchema } from '../../../src/schema/protobuf/serialize.js';
import { printProtobufSchema } from '../../../src/schema/protobuf/text/print-file.js';
import { AWKWARD_SCHEMAS } from './awkward.js';
import { IMPORTS, INVALID, VALID } from './cases.js';
import { PROTO3, parse } from './support.js';

describe('a schema that protoc refuses is refused with its line and cause', () => {
  test.each(INVALID)('%j', (text, cause) => {
    expect(() => parse(text, IMPORTS)).toThrow(cause);
    expect(() => parse(text, IMPORTS)).toThrow(
      expect.objectContaining({ code: 'invalid_schema', detail: expect.stringMatching(/line \d+, column \d+/) }),
    );
  });

  test('the place is that of the fault, in the file that has it', () => {
    const broken = `${PROTO3}\r\nmessage M {\r\n  Money m = 1;\r\n}`;
    expect(() => parse(broken)).toThrow('(line 4, column 3): "Money" is not defined');
    expect(() => parse(`${PROTO3} import "a/b.proto";`, { 'a/b.proto': broken })).toThrow(
      '(a/b.proto, line 4, column 3)',
    );
  });
});

describe('a valid schema is the same when printed or serialized and read again', () => {
  test.each(VALID)('%j', (text) => {
    const schema = parse(text, IMPORTS);
    const printed = printProtobufSchema(schema);
    const normalized = printProtobufSchema(schema, { normalize: true });
    // A descriptor of ours has its map entries last.
    for (const [form, ignoreMapOrder] of [
      [printed, false],
      [serializeProtobufSchema(schema), true],
    ] as const) {
      for (const style of [{ ignoreMapOrder }, { ignoreMapOrder, normalize: true }]) {
        expect(printProtobufSchema(parse(form, IMPORTS), style)).toBe(printProtobufSchema(schema, style));
      }
    }
    expect(printProtobufSchema(parse(normalized, IMPORTS), { normalize: true })).toBe(normalized);
  });
});

test.each([
  ['nested messages', 'nest deeper than 31'],
  ['nested option values', 'nests deeper than 100'],
  ['a nested descriptor', 'invalid Protobuf schema'],
])('%s end in a refusal, not in a full stack', (name, cause) => {
  expect(() => parse(AWKWARD_SCHEMAS[name]!(200_000))).toThrow(cause);
});

test('a long chain of messages loads, and one of imports is refused', () => {
  expect(parse(AWKWARD_SCHEMAS['a chain of messages']!(400_000)).messages.size).toBeGreaterThan(14_000);
  const chain = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [index, `import "${index + 1}";`]));
  expect(() => parse('import "0";', chain)).toThrow('imports nest deeper than 200');
});

test('a file of too many declarations is refused', () => {
  expect(() => parse(`enum E { ${'A=0;'.repeat(200_000)} }`)).toThrow('at most 100000 things');
});
