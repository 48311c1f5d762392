import { deflateSync, gzipSync, inflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { explain } from '../../../src/gateway/explain/explain.js';
import { packPayloads, unpackPayloads } from '../../../src/pipeline/split/payloads.js';
import { convert, converterWith, hex, lookup, optionsOf, record, refusal } from '../convert/support.js';

const guid = (id: number) => `0000000000004000800000000000000${id}`;
const UNKNOWN = 'ab'.repeat(16);
const STOP = record('Stop', { id: 'long', town: 'string' });
/** {"id":21,"town":"Bodø"} */
const BODO = '2a 0a 426f64c3b8';
const BODO_JSON = '{"id":21,"town":"Bodø"}';
const PROTO = 'syntax = "proto3"; message Stop { int32 id = 1; }';
const zlib = (text: string) => deflateSync(hex(text)).toString('hex');
const frame = (flag: number, payload: Buffer) => {
  const prefix = Buffer.from([flag, 0, 0, 0, 0]);
  prefix.writeUInt32BE(payload.length, 1);
  return Buffer.concat([prefix, payload]);
};

describe('reading', () => {
  test.each([
    ['a GUID prefix', {}, `01 ${guid(1)} 0e`, '{"n":7}'],
    ['a GUID prefix under the name confluent', { framing: 'confluent', subject: 'n' }, `01 ${guid(1)} 0e`, '{"n":7}'],
    ['a GUID and message indexes', {}, `01 ${guid(7)} 04 02 00 0805`, '{"c":5}'],
    ['a GUID and bare bytes', {}, `01 ${guid(4)} 6869`, '"aGk="'],
    ['a GUID that is passed over', { framing: 'confluent', schema: STOP }, `01 ${UNKNOWN} ${BODO}`, BODO_JSON],
    ['Glue', { framing: 'glue', schema: STOP }, `03 00 ${UNKNOWN} ${BODO}`, BODO_JSON],
    ['Glue with zlib', { framing: 'glue', schema: STOP }, `03 05 ${UNKNOWN} ${zlib(BODO)}`, BODO_JSON],
    ["Glue's index, by sorted full names", { framing: 'glue' }, `03 00 ${guid(7)} 02 0805`, '{"c":5}'],
    ["Glue's index inside zlib", { framing: 'glue' }, `03 05 ${guid(7)} ${zlib('01 0805')}`, '{"b":5}'],
    ['JSON in Glue', { framing: 'glue' }, `03 05 ${guid(5)} ${zlib('7b7d')}`, '{}'],
    ['Apicurio', { framing: 'apicurio' }, '00 0000000000000001 0e', '{"n":7}'],
    ['Apicurio, passed over', { framing: 'apicurio', schema: STOP }, `00 0000000000000063 ${BODO}`, BODO_JSON],
    ["Apicurio's name of a message", { framing: 'apicurio' }, '00 0000000000000007 03 0a01 42 0805', '{"b":5}'],
    ['Apicurio with no name', { framing: 'apicurio' }, '00 0000000000000006 0805', '{"n":5}'],
    ['gRPC', { framing: 'grpc', schema: PROTO }, '00 00000002 0805 00 00000000', '{"id":5}\n{}\n'],
    ['concatenated Avro', { batch: 'concatenated', schema: STOP }, BODO + BODO, `${BODO_JSON}\n${BODO_JSON}\n`],
    [
      'concatenated Avro that starts like a frame',
      { batch: 'concatenated', subject: 'n', version: '1' },
      '00 01',
      '{"n":0}\n{"n":-1}\n',
    ],
  ])('%s', async (_, options, input, output) => {
    expect((await convert(options, hex(input))).text).toBe(output);
  });

  test("Glue's index counts the entries of maps", async () => {
    const schema = 'syntax = "proto3"; message Z { int32 z = 1; } message A { map<string, int32> m = 1; }';
    expect((await convert({ framing: 'glue', schema }, hex(`03 00 ${UNKNOWN} 02 0805`))).text).toBe('{"z":5}');
  });

  test('Apicurio messages of one schema may differ in whether they name their type', async () => {
    const lines = ['00 0000000000000006 0805', '00 0000000000000006 03 0a01 4e 0806', '00 0000000000000006'];
    const { text } = await convert('framing=apicurio&batch=hex', lines.join('\n'));
    expect(text).toBe('{"n":5}\n{"n":6}\n{}\n');
  });

  test.each([1000, 70_001, undefined])('many gRPC frames, some compressed, in chunks of %s', async (chunk) => {
    const schema = 'syntax = "proto3"; message T { string t = 1; }';
    const texts = Array.from({ length: 20_000 }, (_, index) => String(index).padEnd(100, '.'));
    const frames = texts.map((text, index) => {
      const message = Buffer.concat([hex('0a64'), Buffer.from(text)]);
      return index % 3 === 0 ? frame(0, message) : frame(1, index % 3 === 1 ? gzipSync(message) : deflateSync(message));
    });
    const { text } = await convert({ framing: 'grpc', schema }, Buffer.concat(frames), { chunk });
    expect(text).toBe(texts.map((t) => `{"t":"${t}"}\n`).join(''));
  });

  test.each([999, undefined])('concatenated records run across segments, in chunks of %s', async (chunk) => {
    const large = Buffer.concat([hex('02 80808001'), Buffer.alloc(1 << 20, 'x')]);
    const input = Buffer.concat([hex(BODO.repeat(100_000)), large, hex(BODO)]);
    const { text } = await convert({ batch: 'concatenated', schema: STOP }, input, { chunk });
    expect(text === `${`${BODO_JSON}\n`.repeat(100_000)}{"id":1,"town":"${'x'.repeat(1 << 20)}"}\n${BODO_JSON}\n`).toBe(
      true,
    );
  });

  test('a compressed payload keeps its place in a list', async () => {
    const list = [`03 05 ${guid(1)} ${zlib('02')}`, `03 05 ${guid(1)} 0000`, `03 00 ${guid(1)} 06`].map(hex);
    const result = await converterWith().convertPayloads(optionsOf('framing=glue&mode=PERMISSIVE'), packPayloads(list));
    expect(unpackPayloads(result.payloads).map(String)).toEqual(['{"n":1}', 'null', '{"n":3}']);
    expect(result.problems).toMatchObject([{ record: 1, code: 'malformed_binary' }]);
  });
});

describe('writing', () => {
  test.each([
    ['to=avro&id=1&framing=confluent-guid', '{"n":7}', `01 ${guid(1)} 0e`],
    ['to=protobuf&id=7&message=B.C&framing=confluent-guid', '{"c":5}', `01 ${guid(7)} 04 02 00 0805`],
    ['to=avro&id=1&framing=glue', '{"n":7}', `03 00 ${guid(1)} 0e`],
    ['to=protobuf&id=7&message=B.C&framing=glue', '{"c":5}', `03 00 ${guid(7)} 02 0805`],
    ['to=avro&id=1&framing=apicurio', '{"n":7}', '00 0000000000000001 0e'],
    ['to=protobuf&id=7&message=B&framing=apicurio', '{"b":5}', '00 0000000000000007 03 0a01 42 0805'],
    ['to=protobuf&id=6&framing=grpc', '[{"n":5},{}]', '00 00000002 0805 00 00000000'],
    ['to=protobuf&id=6&framing=grpc&batch=delimited', '[{"n":5}]', '07 00 00000002 0805'],
    ['to=avro&id=1&batch=concatenated', '[{"n":1},{"n":2}]', '02 04'],
  ])('%s', async (query, input, output) => {
    expect((await convert(query, input)).bytes).toEqual(hex(output));
  });

  test('compression=deflate compresses each message', async () => {
    const glue = (await convert('to=protobuf&id=7&message=B&framing=glue&compression=deflate', '{"b":5}')).bytes;
    expect([glue.subarray(0, 18), inflateSync(glue.subarray(18))]).toEqual([hex(`03 05 ${guid(7)}`), hex('01 0805')]);
    const grpc = (await convert('to=protobuf&id=6&framing=grpc&compression=deflate', '{"n":5}')).bytes;
    expect(grpc).toEqual(frame(1, deflateSync(hex('0805'))));
  });

  test('concatenated Avro becomes delimited Protobuf, which could not be told apart otherwise', async () => {
    const { bytes } = await convert('from=avro&id=1&batch=concatenated&to=protobuf', hex('02 04'));
    expect(bytes[0]! + 1).toBe(bytes.length / 2);
  });

  test.each([
    ['"null"', 'null\nnull\n'],
    [record('Empty', {}), '{}\n{}\n'],
  ])('records of %s take no bytes, so they are not concatenated', async (schema, text) => {
    const options = { from: 'ndjson', to: 'avro', schema };
    expect(await refusal({ ...options, batch: 'concatenated' }, text)).toMatchObject({
      code: 'invalid_option',
      detail: expect.stringContaining('would lose their count'),
    });
    expect((await convert({ ...options, batch: 'delimited' }, text)).bytes).toEqual(hex('00 00'));
  });

  test.each([
    ['to=protobuf&id=6&batch=concatenated', 'is for raw Avro'],
    ['to=avro&id=1&batch=concatenated&framing=confluent', 'is for raw Avro'],
    ['to=avro&id=1&framing=confluent-header', 'only by publishing'],
    ['to=avro&id=1&framing=glue&compression=snappy', 'only with deflate'],
    ['to=avro&id=1&framing=apicurio&compression=deflate', 'compression is for container files'],
    [{ to: 'avro', schema: record('N', { n: 'int' }), framing: 'glue' }, 'needs the UUID'],
    [{ to: 'json', subject: 'n', framing: 'single-object' }, 'single-object is for binary output'],
  ])('%j is refused', async (query, detail) => {
    expect(await refusal(query, '{"n":1}')).toMatchObject({
      code: 'invalid_option',
      detail: expect.stringContaining(detail),
    });
  });
});

describe('a framing that was not named', () => {
  const GRPC_BODY = '00 00000009 0805 0805 0805 088501';
  test.each([
    [{}, `03 00 ${UNKNOWN} ${BODO}`, 'framing=glue'],
    [{ schema: STOP }, `03 05 ${UNKNOWN} ${zlib(BODO)}`, 'framing=glue'],
    [{ subject: 'n.proto' }, `03 00 ${UNKNOWN} 00 0805`, 'framing=glue'],
    [{}, `00 0000000000000001 0e`, 'framing=apicurio'],
    [{ subject: 'n' }, '00 00000000651875f7 0e', 'framing=apicurio'],
    [{ subject: 'n' }, `00 0000000000000001 0e`, 'framing=apicurio'],
    [{ schema: STOP }, `00 0000000000000063 ${BODO}`, 'framing=apicurio'],
    [{ schema: STOP, framing: 'confluent' }, `00 0000000000000063 ${BODO}`, 'framing=apicurio'],
    [{}, GRPC_BODY, 'framing=grpc'],
    [{ subject: 'n.proto' }, GRPC_BODY, 'framing=grpc'],
    [{ schema: PROTO }, GRPC_BODY + GRPC_BODY, 'framing=grpc'],
    [{ schema: PROTO }, frame(1, gzipSync(hex('0805'))).toString('hex'), 'framing=grpc'],
    // Its length is the id of a Protobuf schema.
    [{}, '00 00000006 0801 0802 0803', 'framing=grpc'],
    [{ schema: STOP }, `01 ${UNKNOWN} ${BODO}`, 'framing=confluent'],
    [{ framing: 'glue' }, '00 00000001 0e 0e', 'framing=confluent'],
    [{ schema: STOP }, BODO + BODO, 'batch=concatenated'],
  ])('%j on %s names %s', async (options, input, cure) => {
    const { detail } = await refusal(options, hex(input));
    expect(detail).toContain(cure);
    expect(detail).not.toContain('framing=raw');
  });
});

describe('bad input', () => {
  test.each([
    [{ framing: 'glue' }, `03 07 ${guid(1)} 0e`, 'bad_framing'],
    [{ framing: 'glue' }, `03 05 ${guid(1)} ${zlib('0e').slice(0, -4)}`, 'malformed_binary'],
    [{ framing: 'glue' }, `03 05 ${guid(1)} ${zlib('0e')} 01`, 'trailing_bytes'],
    [{ framing: 'glue' }, `03 00 ${guid(7)} 09`, 'message_not_found'],
    [{ framing: 'glue', subject: 'text' }, `03 00 ${guid(1)} 0e`, 'schema_mismatch'],
    [{ framing: 'apicurio' }, '00 ff00000000000001 0e', 'bad_framing'],
    [{ framing: 'apicurio', message: 'A' }, '00 0000000000000007 03 0a01 42 0805', 'schema_mismatch'],
    [{ framing: 'grpc', schema: PROTO }, '00 00000002 0805 00 00000002 08', 'truncated_input'],
    [{ framing: 'grpc', schema: PROTO }, '00 00000002 0805 00 00', 'truncated_input'],
    [{ framing: 'grpc', schema: PROTO }, '80 00000002 0805', 'bad_framing'],
    [{ framing: 'grpc', schema: PROTO }, '00 ffffffff 0805', 'limit_exceeded'],
    [{ batch: 'concatenated', schema: STOP }, `${BODO} 2a0a42`, 'truncated_input'],
    [{ batch: 'concatenated', schema: '"null"' }, '00', 'trailing_bytes'],
    [{ batch: 'concatenated', schema: PROTO }, '0805', 'invalid_option'],
  ])('%j on %s is %s', async (options, input, code) => {
    expect(await refusal(options, hex(input))).toMatchObject({ code });
  });

  test('decompression stops at the limits of a record and of a request', async () => {
    const options = { framing: 'grpc', schema: 'syntax = "proto3"; message T { bytes t = 1; }' };
    const large = frame(1, gzipSync(Buffer.concat([hex('0a a08d06'), Buffer.alloc(100_000)])));
    const detail = (setting: string) => ({ code: 'limit_exceeded', detail: expect.stringContaining(setting) });
    expect(await refusal(options, large, { limits: { maxRecordBytes: 50_000 } })).toMatchObject(
      detail('maxRecordBytes'),
    );
    const many = Buffer.concat(Array(100).fill(large));
    expect(await refusal(options, many, { limits: { maxRequestBytes: 1e6 } })).toMatchObject(detail('maxRequestBytes'));
  });
});

test.each([
  [{}, `01 ${guid(1)} 0e`, 'confluent-guid', ['magic byte', 'schema GUID', 'n']],
  [
    { framing: 'glue' },
    `03 05 ${guid(6)} ${zlib('00 0805')}`,
    'glue',
    ['header version', 'compression', 'schema version id', 'message index', 'n'],
  ],
  [
    { framing: 'apicurio' },
    '00 0000000000000006 03 0a01 4e 0805',
    'apicurio',
    ['magic byte', 'schema id', 'message name', 'n'],
  ],
  [{ framing: 'grpc', id: 6 }, '00 00000002 0805', 'grpc', ['compressed flag', 'length', 'n']],
  [{ batch: 'concatenated', id: 1 }, '02', 'raw', ['n']],
])('%j is explained', async (options, input, framing, names) => {
  const { sections } = await explain({ registry: lookup, limits: DEFAULT_LIMITS }, options, { bytes: hex(input) });
  expect(sections.map((section) => [section.framing, section.problem, section.parts.map(({ name }) => name)])).toEqual([
    [framing, undefined, names],
  ]);
});
