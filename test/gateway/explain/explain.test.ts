import { describe, expect, test } from 'vitest';
import { Random } from '../../../bench/support/random.js';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { explain } from '../../../src/gateway/explain/explain.js';
import { sampleRecord } from '../../../src/gateway/explain/sample.js';
import { AvroSchemaMaker, AWKWARD_SCHEMAS, typeOf } from '../../support/avro-schemas.js';
import { randomAvro } from '../../support/schema-values.js';
import { chunked, convert, hex, lookup, record } from '../convert/support.js';

const context = { registry: lookup, limits: DEFAULT_LIMITS };
const explained = (options, input, contentType?) =>
  explain(context, options, { bytes: Buffer.from(input), contentType });
const first = async (options, input) => (await explained(options, input)).sections[0];

/** Each part as `name prefix|value-bytes value`, indented by its depth. */
const sketch = ({ bytes, parts }, encoding = 'hex') =>
  parts.map(({ name, depth, start, valueStart, end, value = '' }) => {
    const spans = `${bytes.toString(encoding, start, valueStart)}|${bytes.toString(encoding, valueStart, end)}`;
    return `${' '.repeat(depth)}${name} ${spans} ${value}`.trimEnd();
  });

const SCHEMA = record('R', {
  id: 'long',
  note: ['null', 'string'],
  scores: { type: 'array', items: 'int' },
  tags: { type: 'map', values: 'boolean' },
});
const AVRO = { schema: SCHEMA, from: 'avro' };
const PROTO = {
  schema: `syntax = "proto3"; import "google/protobuf/timestamp.proto";
    message M { sint64 id = 1; repeated int32 ns = 2; map<string, M> children = 3; google.protobuf.Timestamp at = 4; }`,
  from: 'protobuf',
  message: 'M',
};

describe('Avro', () => {
  test('every value has its bytes, numbers in an array too', async () => {
    const section = await first(AVRO, hex('feffffffffffffffff01 02046869 03060280010206 00 02026b0100'));
    expect(sketch(section)).toEqual([
      'id |feffffffffffffffff01 9223372036854775807',
      'note 0204|6869 "hi"',
      'scores 03|06028001020600',
      ' [0] |02 1',
      ' [1] |8001 64',
      ' [2] |06 3',
      'tags 02|026b0100',
      ' ["k"] 026b|01 true',
    ]);
    expect(section.json).toBe('{"id":9223372036854775807,"note":"hi","scores":[1,64,3],"tags":{"k":true}}');
  });

  test('a failure keeps what was read, and marks its byte', async () => {
    const section = await first(AVRO, hex('02 00 00 02026b07 00'));
    expect(section.problem).toMatchObject({ code: 'malformed_binary', path: 'tags["k"]', offset: 6 });
    expect(sketch(section)).toEqual(['id |02 1', 'note 00| null', 'scores 00|', 'tags 02|026b07', ' ["k"] 026b|07']);
    expect(section.parts.filter((part) => part.isUnfinished)).toHaveLength(2);
  });

  test('a long record is cut at 2,000 parts, and still has its verdict', async () => {
    const section = await first(AVRO, Buffer.concat([hex('0200 904e'), Buffer.alloc(5000), hex('0000 ff')]));
    expect([section.parts.length, section.isCut, section.problem.code]).toEqual([2000, true, 'trailing_bytes']);
  });
});

test('Protobuf shows the wire: repeats, packed numbers, map entries and unknown fields', async () => {
  const section = await first(PROTO, hex('0801 1203019601 0804 1a070a016b12020802 22020801 4a026869 5501000000'));
  expect(sketch(section)).toEqual([
    'id 08|01 "-1"',
    'ns 1203|019601',
    ' [0] |01 1',
    ' [1] |9601 150',
    'id 08|04 "2"',
    'children 1a07|0a016b12020802',
    ' key 0a01|6b "k"',
    ' value 1202|0802',
    '  id 08|02 "1"',
    'at 2202|0801 "1970-01-01T00:00:01Z"',
    ' seconds 08|01 "1"',
    'field 9 4a02|6869 "hi"',
    'field 10 55|01000000 1',
  ]);
  expect(section.parts.at(-1).role).toBe('unknown');
  expect(section.parts.slice(0, 3).map(({ type }) => type)).toEqual(['sint64', 'packed', 'int32']);
});

test('JSON is explained up to its mistake', async () => {
  const section = await first({ schema: SCHEMA }, '{"id": 1e2, "scores": [1, "x"], "tags": {}}');
  expect(sketch(section, 'utf8')).toEqual(['id "id": |1e2 100', 'scores "scores": |[1, "', ' [0] |1 1', ' [1] |"']);
  expect(section.problem).toMatchObject({ path: 'scores[1]', offset: 26 });
});

describe('framing', () => {
  test('each message of a batch finds its own schema', async () => {
    const lines = [
      '0000000001 0e',
      '0000000007 040200 0805',
      '0000000063 02',
      '0805',
      '0000000005 7b7d',
      '0000000004 ff',
    ];
    const { sections } = await explained({ batch: 'hex' }, lines.join('\n'));
    expect(sketch(sections[0])).toEqual(['magic byte |00 0', 'schema id |00000001 1', 'n |0e 7']);
    expect(sketch(sections[1]).slice(2)).toEqual(['message indexes |040200 [1,0]', 'c 08|05 5']);
    expect(sections[1]).toMatchObject({ format: 'protobuf', framing: 'confluent', schemaId: 7, typeName: 'B.C' });
    expect(sections[2].problem).toMatchObject({ code: 'schema_not_found', record: 2, offset: 1 });
    expect([sections[3].problem.code, sketch(sections[3])]).toEqual(['bad_framing', ['field 1 08|05 "5"']]);
    expect(sections.slice(4).map(({ json }) => json)).toEqual(['{}', '"/w=="']);
  });

  test('a single object shows its fingerprint', async () => {
    const { bytes } = await convert('to=avro&id=1&framing=single-object', '{"n":1}');
    expect((await first({}, bytes)).parts.map(({ name }) => name)).toEqual(['marker', 'fingerprint', 'n']);
  });

  test('a container shows its header, its blocks and its first records', async () => {
    const { bytes } = await convert('to=avro&id=1&framing=container&compression=deflate', '[{"n":1},{"n":2},{"n":3}]');
    const { sections, hasMore } = await explain(context, { limit: 2 }, { bytes: chunked(bytes, 7) });
    const [file, ...records] = sections;
    expect(file.parts.filter(({ depth }) => depth === 0).map(({ name }) => name)).toEqual([
      'magic',
      'metadata',
      'sync',
      'block 0',
    ]);
    expect(file.parts.find(({ name }) => name === '["avro.codec"]').value).toBe('"deflate"');
    expect(file.bytes).toEqual(bytes);
    expect([records.map(({ json }) => json), hasMore]).toEqual([['{"n":1}', '{"n":2}'], true]);
    expect((await first({}, bytes.subarray(0, -3))).problem.code).toBe('truncated_input');
  });

  test('a row of CSV shows as its JSON, with its line in a problem', async () => {
    const { sections } = await explained({ id: 1 }, 'n\n1\nx\n', 'text/csv');
    expect(sections[0].json).toBe('{"n":1}');
    expect(sections[1].problem.detail).toContain('line 3');
    expect([sections[1].format, sections[1].parts, sections[1].problem.offset]).toEqual(['csv', [], undefined]);
  });

  test('a mistake in the options is an error', async () => {
    await expect(explained({ subject: 'nope' }, '{"n":1}')).rejects.toMatchObject({ code: 'subject_not_found' });
    await expect(explained({ limit: 0 }, '')).rejects.toMatchObject({ code: 'invalid_option' });
  });
});

test('on random records, whole or damaged, the verdict is that of a conversion and the parts nest', async () => {
  const random = new Random(8);
  const maker = new AvroSchemaMaker(random);
  const proto = (await convert({ ...PROTO, from: 'json', to: 'protobuf' }, await sampleRecord(context, PROTO))).bytes;
  for (let round = 0; round < 60; round++) {
    const schema = maker.schema();
    const options = { schema: JSON.stringify(schema), from: 'avro', framing: 'raw' };
    const avro = randomAvro(typeOf(schema), random);
    const json = (await convert(options, avro)).bytes;
    for (const [given, whole] of [
      [options, avro],
      [{ schema: options.schema, from: 'json' }, json],
      [{ ...PROTO, framing: 'raw' }, proto],
    ]) {
      const damaged = Buffer.from(whole);
      damaged[random.int(1, whole.length)] = random.int(0, 255);
      for (const input of [whole, damaged, whole.subarray(0, random.int(1, whole.length + 1))]) {
        const expected = await convert(given, input, { type: 'application/json' }).catch((error) => error);
        const { parts, problem, json } = (await explained(given, input, 'application/json')).sections[0];
        expect(problem?.code ?? json).toBe(expected.code ?? expected.bytes.toString());
        if (!problem) expect(parts.filter((part) => part.isUnfinished)).toEqual([]);
        if (!problem && given.from !== 'json') expect(Math.max(0, ...parts.map(({ end }) => end))).toBe(input.length);
        for (const [index, { depth, start, valueStart, end }] of parts.entries()) {
          const parent = parts.slice(0, index).findLast((other) => other.depth < depth) ?? {
            start: 0,
            end: input.length,
          };
          const order = [parent.start, start, valueStart, end, parent.end];
          expect(order).toEqual(order.toSorted((a, b) => a - b));
        }
      }
    }
  }
});

describe('a sample', () => {
  async function sample(options, to) {
    const json = await sampleRecord(context, options);
    const { bytes } = await convert({ ...options, to }, json, { type: 'application/json' });
    expect((await convert({ ...options, from: to, framing: 'raw' }, bytes)).bytes).toEqual(json);
    return JSON.parse(json.toString());
  }

  test('converts under any Avro schema', async () => {
    const maker = new AvroSchemaMaker(new Random(3));
    for (const schema of [...AWKWARD_SCHEMAS, ...Array.from({ length: 150 }, () => maker.schema())]) {
      await sample({ schema: JSON.stringify(schema) }, 'avro');
    }
    const list = record('L', { next: ['L', 'null'], all: { type: 'array', items: 'L' }, name: ['null', 'string'] });
    expect(await sample({ schema: list }, 'avro')).toEqual({ next: null, all: [], name: 'name' });
  });

  test('sets one member of a oneof, and the well-known types', async () => {
    const types = ['Any', 'Duration', 'FieldMask', 'Struct', 'Value', 'ListValue', 'Int64Value', 'Timestamp'];
    const imports = ['any', 'duration', 'field_mask', 'struct', 'wrappers', 'timestamp'];
    const schema = `syntax = "proto2"; ${imports.map((name) => `import "google/protobuf/${name}.proto";`).join('')}
      message M { oneof o { M self = 1; bool a = 2; bool b = 3; } required bytes raw = 4; map<bool, float> m = 5;
      ${types.map((type, index) => `optional google.protobuf.${type} f${index} = ${index + 6};`).join('')} }`;
    const value = await sample({ schema, message: 'M' }, 'protobuf');
    expect(Object.keys(value)).toEqual(['a', 'raw', 'm', ...types.map((_, index) => `f${index}`)]);
  });

  test('is refused for a schema that no record fits', async () => {
    const schema = record('Loop', { again: 'Loop' });
    await expect(sampleRecord(context, { schema })).rejects.toMatchObject({ code: 'invalid_schema' });
  });
});

test('bytes of an unknown field that read as a message show as one', async () => {
  const section = await first({}, hex('0801 1209 0a03416461 1202 0807 1a02ff00'));
  expect(sketch(section)).toEqual([
    'field 1 08|01 "1"',
    'field 2 1209|0a0341646112020807',
    ' field 1 0a03|416461 "Ada"',
    ' field 2 1202|0807',
    '  field 1 08|07 "7"',
    'field 3 1a02|ff00 "/wA="',
  ]);
});

describe('skip', () => {
  const rows = Array.from({ length: 60_000 }, (_, n) => `{"n":${n}}`).join('\n');
  const as = async (query) => (await convert(`from=ndjson&id=1&${query}`, rows)).bytes;

  test.each([
    ['NDJSON', { from: 'ndjson', id: 1 }, () => rows],
    ['a JSON array', { id: 1 }, () => `[${rows.replaceAll('\n', ',')}]`],
    ['CSV', { from: 'csv', id: 1 }, () => as('to=csv')],
    ['messages', { batch: 'delimited' }, () => as('to=avro&batch=delimited')],
    ['a container', {}, () => as('to=avro&framing=container')],
  ])('reaches any record of %s', async (_, options, input) => {
    const { sections, hasMore } = await explained({ ...options, skip: 59_998 }, await input());
    const records = sections.filter(({ kind }) => kind === 'record').map(({ record, json }) => `${record} ${json}`);
    expect([records, hasMore]).toEqual([['59998 {"n":59998}', '59999 {"n":59999}'], false]);
  });

  test('counts bad records, and stops at one that nothing can follow', async () => {
    const [third] = (await explained({ from: 'ndjson', id: 1, skip: 2 }, '{"n":"x"}\n{oops\n{"n":3}')).sections;
    expect(third).toMatchObject({ record: 2, json: '{"n":3}' });
    const [cut] = (await explained({ from: 'csv', id: 1, skip: 5 }, 'n\n1\n"2\n3\n')).sections;
    expect(cut).toMatchObject({ record: 1, problem: { record: 1 } });
  });
});
