import avsc from 'avsc';
import { describe, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { schemaFormatOf, typeOf } from '../../../src/gateway/convert/schemas.js';
import { explain } from '../../../src/gateway/explain/explain.js';
import { sampleRecord } from '../../../src/gateway/explain/sample.js';
import { packPayloads, unpackPayloads } from '../../../src/pipeline/split/payloads.js';
import { translateSchema } from '../../../src/schema/mapping/translate.js';
import { parseSchema } from '../../../src/schema/schema.js';
import { convert, converterWith, hex, lookup, record, refusal } from './support.js';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const context = { registry: lookup, limits: DEFAULT_LIMITS };
const text = (schema) => JSON.stringify({ $schema: DRAFT_7, ...schema });
const framed = (json) => Buffer.concat([hex('0000000005'), Buffer.from(json)]);
const detail = (part) => ({ detail: expect.stringContaining(part) });

function translated(schemaText, to, format = 'json') {
  const schema = parseSchema({ format, text: schemaText, references: [] });
  return translateSchema(schema, typeOf(schema, undefined), to).text;
}

const ORDER = text({
  title: 'Order',
  type: 'object',
  properties: {
    id: { type: 'integer', minimum: 1 },
    'unit price': { type: 'number' },
    state: { enum: ['new', 'paid'] },
    lines: {
      type: 'array',
      items: {
        type: 'object',
        properties: { sku: { type: 'string', pattern: '^[A-Z]{2}-\\d+$' } },
        required: ['sku'],
        additionalProperties: false,
      },
    },
    either: { type: ['string', 'integer'] },
    counts: { type: 'object', additionalProperties: { type: 'integer' } },
    parent: { $ref: '#' },
  },
  required: ['id'],
});

describe.each(['json', 'avro', 'protobuf', 'csv'])('the first fault, on the way to %s', (to) => {
  test.each([
    ['{"id":0}', 'invalid_value', 'id', 'at least 1, found the number 0 (#/properties/id in the schema)'],
    ['{"id":"1"}', 'type_mismatch', 'id', 'expected integer'],
    ['{"id":1.5}', 'type_mismatch', 'id', 'expected integer'],
    ['{}', 'missing_field', 'id', 'is required'],
    ['{"id":1,"id":2}', 'duplicate_field', 'id', 'twice'],
    ['{"id":1,"unit price":null}', 'type_mismatch', '["unit price"]', 'expected number'],
    ['{"id":1,"state":"old"}', 'invalid_value', 'state', 'one of "new", "paid"'],
    ['{"id":1,"lines":[{"sku":"AB-1"},{"sku":"x"}]}', 'invalid_value', 'lines[1].sku', 'pattern'],
    ['{"id":1,"lines":[{"skus":"AB-1"}]}', 'unknown_field', 'lines[0].skus', 'did you mean `sku`?'],
    ['{"id":1,"parent":{"id":1,"counts":{"a":true}}}', 'type_mismatch', 'parent.counts.a', 'found true'],
  ])('%s', async (json, code, path, part) => {
    const problem = await refusal({ schema: ORDER, to }, `[{"id":1},${json}]`);
    expect(problem).toMatchObject({ code, record: 1, path, ...detail(part) });
  });
});

test.each([
  ['"maximum":9007199254740992', '9007199254740992', '9007199254740993'],
  ['"exclusiveMinimum":0.1', '0.10000000000000000001', '0.1000'],
  ['"exclusiveMinimum":0', '1e-999', '-0.0'],
  ['"multipleOf":0.01', '19.99', '19.991'],
  ['"multipleOf":7', '7e99999999999', '1e99999999999'],
  ['"const":12345678901234567890', '1.234567890123456789e19', '12345678901234567891'],
  ['"type":"integer"', '1.0e400', '1.00000000000000000000000001'],
])('numbers keep every digit: %s', async (keyword, good, bad) => {
  const schema = `{"$schema":"${DRAFT_7}",${keyword}}`;
  expect((await convert({ schema, from: 'json' }, good)).text).toBe(good);
  expect(await refusal({ schema, from: 'json' }, bad)).toMatchObject(detail('found the number'));
});

describe('budgets', () => {
  test('a pattern that would backtrack is answered', async () => {
    const schema = text({ pattern: '^(a+)+$' });
    expect(await refusal({ schema, from: 'json' }, `"${'a'.repeat(100_000)}!"`)).toMatchObject({
      code: 'invalid_value',
    });
  });

  const doubling = Array.from({ length: 60 }, (_, level) => {
    const next = { $ref: `#/definitions/${level + 1}` };
    return [level, { anyOf: [next, next] }];
  });
  test.each([
    [{ $ref: '#/definitions/0', definitions: { ...Object.fromEntries(doubling), 60: { minLength: 9 } } }, 'steps'],
    [{ allOf: [{ $ref: '#' }] }, 'leads to itself'],
    [{ pattern: '((a{100}){100}){100}' }, 'instructions'],
    [{ pattern: '(a)\\1' }, 'linear time'],
  ])('refuses %#', async (schema, part) => {
    expect(await refusal({ schema: text(schema), from: 'json' }, '"a"')).toMatchObject(detail(part));
  });
});

describe('the mapped schema', () => {
  const type = avsc.Type.forSchema(JSON.parse(translated(ORDER, 'avro')));

  test('keeps as JSON text what no column holds', async () => {
    const json =
      '{"id":123456789012345678901,"unit price":0.12345678901234567890123,"either":7,"counts":{"a":1},"parent":{"id":2},"new":[1.10]}';
    const { bytes, lossy } = await convert({ schema: ORDER, to: 'avro' }, json);
    expect({ lossy, ...type.fromBuffer(bytes) }).toEqual({
      lossy: 0,
      id: null,
      unit_price: null,
      state: null,
      lines: null,
      either: '7',
      counts: { a: 1 },
      parent: '{"id":2}',
      _extra: '{"id":123456789012345678901,"unit price":0.12345678901234567890123,"new":[1.10]}',
    });
    expect((await convert({ schema: ORDER, from: 'avro' }, bytes)).text).toBe(
      '{"either":7,"counts":{"a":1},"parent":{"id":2},"id":123456789012345678901,"unit price":0.12345678901234567890123,"new":[1.10]}',
    );
  });

  test('is that of Protobuf and CSV too', async () => {
    const json = '{"id":9007199254740993,"unit price":1.5,"x":1}';
    const { bytes } = await convert({ schema: ORDER, to: 'protobuf' }, json);
    const printed = await convert({ schema: translated(ORDER, 'proto'), from: 'protobuf', protoNames: 'true' }, bytes);
    expect(JSON.parse(printed.text)).toEqual({ id: '9007199254740993', unit_price: 1.5, _extra: '{"x":1}' });
    const csv = (await convert({ schema: ORDER, to: 'csv' }, json)).text;
    expect(csv).toContain('9007199254740993,1.5,');
    expect((await convert({ schema: ORDER, from: 'csv' }, csv)).text).toBe(`${json}\n`);
    expect(await refusal({ schema: ORDER, from: 'csv', to: 'avro' }, 'id\n1\n0\n')).toMatchObject({
      record: 1,
      path: 'id',
    });
  });

  test.each(['{}', '{"a":null}', '{"o":null}', '{"o":{"a":null}}', '{"o":{"a":"x"},"a":null}'])(
    'tells a null from a missing property: %s',
    async (json) => {
      const a = { type: ['string', 'null'], default: 'x' };
      const o = { type: ['object', 'null'], properties: { a } };
      const schema = text({ type: 'object', properties: { a, o }, additionalProperties: false });
      const { bytes } = await convert({ schema, to: 'avro' }, json);
      expect((await convert({ schema, from: 'avro' }, bytes)).text).toBe(json);
    },
  );

  test('takes a CSV header that is the key of a property', async () => {
    expect((await convert({ schema: ORDER, from: 'csv' }, 'ID,unit price\n1,2\n')).text).toBe(
      '{"id":1,"unit price":2}\n',
    );
  });

  test('may be named as the schema to read into, and so may any other', async () => {
    const json = '{"id":1,"x":2}';
    const mapped = await convert({ schema: ORDER, to: 'avro', toSchema: translated(ORDER, 'avro') }, json);
    expect(mapped.hex).toBe((await convert({ schema: ORDER, to: 'avro' }, json)).hex);
    const options = { schema: ORDER, to: 'avro', toSchema: record('R', { id: 'int' }) };
    expect((await convert(options, '{"id":1}')).hex).toBe('02');
    expect(await refusal(options, '{"id":0}')).toMatchObject({ code: 'invalid_value' });
    expect(await refusal(options, json)).toMatchObject({ code: 'unknown_field' });
  });
});

describe("Confluent's JSON messages", () => {
  test('are written, alone and in batches', async () => {
    expect((await convert('subject=doc&to=json&framing=confluent', '{"a": 1.0}')).bytes).toEqual(framed('{"a": 1.0}'));
    const batch = await convert('subject=doc&to=json&framing=confluent&batch=hex&mode=PERMISSIVE', '[{},1,{}]');
    expect(batch).toMatchObject({ text: '00000000057b7d\n00000000057b7d\n', rejected: 1 });
    expect((await convert('to=json&toSubject=doc&toFraming=confluent', hex('0000000001 02'))).bytes).toEqual(
      framed('{"n":1}'),
    );
    expect(await refusal('subject=n&to=json&framing=confluent', '{"n":1}')).toMatchObject(detail('JSON Schema'));
  });

  test('are validated when they are read, on any thread', async () => {
    expect((await convert('to=json&framing=confluent', framed('{\n}'))).text).toBe('{ }');
    const messages = Array.from({ length: 40_000 }, (_, at) =>
      framed(at === 39_000 ? '[]' : `{"at":${at},"pad":"${'x'.repeat(60)}"}`),
    );
    const result = await converterWith().convertPayloads({ mode: 'PERMISSIVE' }, packPayloads(messages));
    expect(result.problems).toMatchObject([{ record: 39_000, code: 'type_mismatch' }]);
    expect(unpackPayloads(result.payloads)[39_999]).toEqual(messages[39_999]!.subarray(5));
  });
});

test('a large batch is validated and mapped on worker threads', async () => {
  const lines = `${'{"id":1,"state":"new","lines":[{"sku":"AB-1"}]}\n'.repeat(80_000)}{"id":1,"state":2}\n`;
  const result = await convert({ schema: ORDER, to: 'avro', mode: 'PERMISSIVE' }, lines);
  expect(result).toMatchObject({ records: 80_000, problems: [{ record: 80_000, path: 'state' }] });
});

describe('an inline schema', () => {
  test.each([
    ['{"type":"object"}', 'json'],
    ['{"properties":{}}', 'json'],
    ['{"type":["string","null"]}', 'json'],
    ['{"type":"array","items":{"type":"integer"}}', 'json'],
    [text({ type: 'string' }), 'json'],
    ['{"type":"string"}', 'avro'],
    ['{"type":"array","items":"int"}', 'avro'],
    ['{"name":"R","fields":[]}', 'avro'],
    ['{"type":"string","logicalType":"varchar","maxLength":9}', 'avro'],
  ])('%s is %s', (schema, format) => {
    expect(schemaFormatOf(schema)).toBe(format);
  });

  test('that the two languages read differently is refused', () => {
    expect(() => schemaFormatOf('{"type":"string","maxLength":9}')).toThrow('$schema');
  });
});

test('an explanation has the parts up to the fault', async () => {
  const { sections } = await explain(
    context,
    { schema: ORDER },
    { bytes: Buffer.from('[{"id":1,"x":[true]},{"id":0}]') },
  );
  expect(sections[0]!.parts.map(({ name, type }) => `${name} ${type}`)).toEqual([
    'id number',
    'x array',
    '[0] boolean',
  ]);
  expect(sections[0]!.json).toBe('{"id":1,"x":[true]}');
  expect(sections[1]!.problem).toMatchObject({ path: 'id', offset: 6 });
});

test('a sample is valid, or there is none', async () => {
  expect(JSON.parse(String(await sampleRecord(context, { schema: ORDER })))).toMatchObject({
    id: 3,
    lines: [{ sku: 'AA-1' }],
  });
  await expect(sampleRecord(context, { schema: text({ not: {} }) })).rejects.toThrow('no made-up record');
});

test.each([
  [
    'avro',
    record('R', { n: 'long', u: ['null', 'string', { type: 'enum', name: 'E', symbols: ['A'] }], r: ['null', 'R'] }),
  ],
  ['protobuf', 'syntax = "proto3"; message M { int64 big_id = 1; repeated M more = 2; map<string, bytes> m = 3; }'],
])('the JSON Schema of %s allows what is printed', async (format, schema) => {
  const options = { schema: translated(schema, 'json-schema', format) };
  const sample = String(await sampleRecord(context, { schema }));
  expect((await convert(options, sample)).text).toBe(sample);
  expect(await refusal(options, `{"other":1,${sample.slice(1)}`)).toMatchObject({ code: 'unknown_field' });
});

test('a long chain of references reaches the worker threads', async () => {
  const link = (at) => [at, { type: 'object', properties: { n: { $ref: `#/definitions/${(at + 1) % 5000}` } } }];
  const definitions = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => link(at)));
  const schema = text({ $ref: '#/definitions/0', definitions });
  expect(await convert({ schema }, '{"n":{"n":{}}}\n'.repeat(200_000))).toMatchObject({ records: 200_000 });
});
