import { describe, expect, test } from 'vitest';
import { compileReader, compileWriter, DEFAULT_CODEC_OPTIONS } from '../../src/codec/plan.js';
import {
  lastWriteDroppedData,
  loadInput,
  readRecord,
  rewindOutput,
  viewOutput,
  writeRecord,
} from '../../src/codec/transcode.js';
import { parseAvroType } from '../../src/schema/avro/parse.js';
import { protobufAsAvro } from '../../src/schema/mapping/protobuf-to-avro.js';
import { randomAvroSample } from '../support/random-avro.js';
import { avro, decode, decodeAs, encode, message, recode, record, refusal } from './support.js';

const readAs = (source, target, json) => decodeAs(source, target, encode(source, json));
const decimal = (precision, scale) => ({ type: 'bytes', logicalType: 'decimal', precision, scale });
const timestamp = (unit) => ({ type: 'long', logicalType: `timestamp-${unit}` });

describe('within Avro', () => {
  test('fields pair by name and alias, symbols by name and default', () => {
    const writer = avro(record({ n: 'int', k: { type: 'enum', name: 'K', symbols: ['A', 'B', 'C'] } }));
    const reader = avro(
      record({
        k: { type: 'enum', name: 'K', symbols: ['Z', 'B', 'A'], default: 'Z' },
        count: { $: { type: 'long', default: 0, aliases: ['n'] } },
      }),
    );
    expect(decodeAs(writer, reader, '0a04')).toBe('{"k":"Z","count":5}');
    expect(decodeAs(writer, reader, '0a00')).toBe('{"k":"A","count":5}');
  });

  test.each([
    ['int', 'double', '7', '7'],
    ['float', 'double', '0.5', '0.5'],
    ['string', 'bytes', '"hi"', '"aGk="'],
    ['int', ['null', 'string', 'long'], '7', '7'],
    [['int', 'string'], ['string', 'null', 'long'], '"x"', '"x"'],
    [['null', 'int'], 'int', '7', '7'],
    [{ type: 'array', items: 'int' }, { type: 'array', items: ['null', 'long'] }, '[1,2,3,4,5]', '[1,2,3,4,5]'],
    [{ type: 'map', values: 'int' }, { type: 'map', values: 'float' }, '{"a":1}', '{"a":1}'],
    [decimal(5, 2), decimal(9, 4), '"-1.25"', '"-1.2500"'],
    [timestamp('millis'), timestamp('micros'), '-1', '"1969-12-31T23:59:59.999000Z"'],
    [record({ a: 'int', b: 'string' }), record({ b: 'string' }, 'Other'), '{"a":1,"b":"x"}', '{"b":"x"}'],
    [
      record({}),
      record({ tags: { $: { type: { type: 'array', items: 'int' }, default: [1] } } }),
      '{}',
      '{"tags":[1]}',
    ],
    [
      record({ next: ['null', 'R'], n: 'int' }),
      record({ next: ['R', 'null'] }),
      '{"n":1,"next":{"n":2}}',
      '{"next":{"next":null}}',
    ],
  ])('%j reads as %j', (source, target, given, printed) => {
    expect(readAs(avro(source), avro(target), given)).toBe(printed);
  });

  test.each([
    [['null', 'int'], 'int', 'null', 'type_mismatch'],
    ['long', 'double', '9007199254740993', 'invalid_value'],
    ['int', 'float', '16777217', 'invalid_value'],
    ['bytes', 'string', '"/w=="', 'invalid_value'],
    [decimal(9, 4), decimal(5, 2), '"1.2345"', 'invalid_value'],
    [timestamp('micros'), timestamp('millis'), '1', 'invalid_value'],
    [{ type: 'int', logicalType: 'date' }, timestamp('millis'), '1', 'schema_mismatch'],
    ['long', 'int', '1', 'schema_mismatch'],
  ])('%j as %j refuses %s', (source, target, given, code) => {
    const [from, to] = [source, target].map((type) => avro(record({ f: type })));
    expect(refusal(() => readAs(from, to, `{"f":${given}}`))).toMatchObject({ code, path: 'f' });
  });

  test('a misspelt column is refused, not filled with null', () => {
    const problem = refusal(() =>
      readAs(avro(record({ rating: 'int' })), avro(record({ ratng: ['null', 'int'] })), '{"rating":1}'),
    );
    expect(problem.detail).toMatch(/did you mean `rating`/);
  });
});

describe('between Protobuf and Avro', () => {
  const rich = message(`
    enum E { OFF = 0; ON = 1; }
    uint64 u = 1; E e = 2; google.protobuf.Timestamp t = 3; google.protobuf.BytesValue w = 4; map<sint32, E> m = 5;
    oneof o { bool yes = 6; string why = 7; } repeated fixed32 r = 8; M next = 9; map<bool, string> flags = 10;`);
  const mapped = protobufAsAvro(rich).type;

  test.each([
    '{}',
    '{"u":"18446744073709551615","e":9,"t":"1969-12-31T23:59:59.999750Z","w":"","m":{"-1":"ON"},"yes":false}',
    '{"why":"","r":[4294967295],"flags":{"true":"a","false":""}}',
    `${'{"next":'.repeat(20)}{"e":"ON"}${'}'.repeat(20)}`,
  ])('%s survives the mapped schema', (json) => {
    const asAvro = recode(rich, mapped, encode(rich, json));
    expect(lastWriteDroppedData()).toBe(false);
    expect(decode(rich, recode(mapped, rich, asAvro))).toBe(json);
  });

  test('the mapped values', () => {
    expect(
      JSON.parse(readAs(rich, mapped, '{"u":"18446744073709551615","e":9,"t":"2026-01-01T00:00:00Z"}')),
    ).toMatchObject({
      u: '18446744073709551615',
      e: '9',
      t: '2026-01-01T00:00:00.000000Z',
      yes: null,
      r: [],
    });
  });

  test.each([
    ['nanoseconds', encode(rich, '{"t":"2026-01-01T00:00:00.000000001Z"}')],
    ['an unknown field', '4a03f80101'],
  ])('says when it leaves out %s', (_, hex) => {
    recode(rich, mapped, hex);
    expect(lastWriteDroppedData()).toBe(true);
  });

  test('an unsigned number goes into a long only if it fits', () => {
    const unsigned = message('uint64 u=1; fixed64 f=2; uint32 w=3;');
    expect(recode(unsigned, avro(record({ w: 'long' })), '1880d0acf30e')).toBe('80a0d9e61d');
    expect(refusal(() => recode(unsigned, avro(record({ u: 'long' })), '08ffffffffffffffffff01')).path).toBe('u');
  });

  test('a registered target pairs fields by any spelling, and symbols past their prefix', () => {
    const source = message('enum K { KIND_A = 0; KIND_NOT_A = 1; } K room_kind = 1; string price = 2;');
    const target = avro(
      record({ roomKind: { type: 'enum', name: 'K', symbols: ['NOT_A', 'A'] }, PRICE: decimal(5, 2) }),
    );
    expect(readAs(source, target, '{"roomKind":"KIND_NOT_A","price":"1.5"}')).toBe(
      '{"roomKind":"NOT_A","PRICE":"1.50"}',
    );
    expect(readAs(target, source, '{"roomKind":"NOT_A","PRICE":"1.5"}')).toBe(
      '{"roomKind":"KIND_NOT_A","price":"1.50"}',
    );
  });

  test('schemas with no field in common are refused', () => {
    expect(
      refusal(() => readAs(avro(record({ a: 'int', b: 'int' })), message('int32 x=1; int32 y=2;'), '{"a":1,"b":2}'))
        .code,
    ).toBe('schema_mismatch');
  });
});

describe('a projection', () => {
  const source = avro(
    record({
      text: 'string',
      list: { type: 'array', items: record({ a: 'float', b: ['null', 'bytes'], c: 'boolean' }, 'Item') },
      id: 'int',
      map: { type: 'map', values: { type: 'array', items: 'null' } },
      name: 'string',
    }),
  );
  const only = (fields) => avro(record(fields));
  const project = (hex, ...targets) => {
    const input = Buffer.from(hex.replaceAll(' ', ''), 'hex');
    rewindOutput(0);
    loadInput(input);
    readRecord(compileReader('avro', source, DEFAULT_CODEC_OPTIONS, targets), 0, input.length);
    for (const target of targets) writeRecord(compileWriter('json', source, target, DEFAULT_CODEC_OPTIONS));
    return viewOutput().toString();
  };
  // The list has a block with a size, and then one without.
  const whole = '0261 01100000803f02026201 020000803f0000 00 0e 02026b060000 027a';

  test('passes over the fields that it leaves out', () => {
    expect(project(whole, only({ id: 'int' }))).toBe('{"id":7}');
  });

  test('keeps what any target needs, by name or alias', () => {
    const renamed = only({ title: { $: { type: 'string', aliases: ['text'] } } });
    expect(project(whole, only({ name: 'string' }), renamed)).toBe('{"name":"z"}{"title":"a"}');
  });

  test('names the field in which the input ends', () => {
    const cut = refusal(() => project('0261 020000803f0208', only({ id: 'int' })));
    expect(cut).toMatchObject({ code: 'truncated_input', path: 'list' });
  });

  test('finds the field after any value that it leaves out, and notices when that value is cut off', () => {
    const last = only({ last: 'int' });
    for (let seed = 0; seed < 200; seed++) {
      const { schema, values } = randomAvroSample(seed, 2);
      const outer = parseAvroType(
        `{"type":"record","name":"R","fields":[{"name":"first","type":${schema}},{"name":"last","type":"int"}]}`,
      );
      const reader = compileReader('avro', outer, DEFAULT_CODEC_OPTIONS, [last]);
      for (const { bytes } of values) {
        rewindOutput(0);
        loadInput(Buffer.concat([bytes, Buffer.of(0x0e)]));
        readRecord(reader, 0, bytes.length + 1);
        writeRecord(compileWriter('json', outer, last, DEFAULT_CODEC_OPTIONS));
        expect(viewOutput().toString(), schema).toBe('{"last":7}');
        if (bytes.length > 0)
          expect(
            refusal(() => readRecord(reader, 0, bytes.length - 1)),
            schema,
          ).toMatchObject({ code: 'truncated_input' });
      }
    }
  });

  test('limits the depth of what it leaves out', () => {
    const chain = avro(record({ next: ['null', 'R'], id: 'int' }));
    const reader = compileReader('avro', chain, DEFAULT_CODEC_OPTIONS, [only({ id: 'int' })]);
    const input = Buffer.alloc(1_000_000, 2);
    loadInput(input);
    expect(refusal(() => readRecord(reader, 0, input.length)).code).toBe('limit_exceeded');
  });

  test('limits items that take no bytes', () => {
    const hex = '00 00 0e 02026b feffffff0f 0000 00';
    expect(refusal(() => project(hex, only({ id: 'int' }))).code).toBe('limit_exceeded');
  });
});
