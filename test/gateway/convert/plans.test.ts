import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { GatewayError } from '../../../src/base/errors.js';
import { convert, packPayloads, prepare, unpackPayloads } from '../../../src/index.js';
import { FrameReader } from '../../../src/pipeline/framing.js';
import { fingerprintOf } from '../../../src/schema/avro/fingerprint.js';
import { parseSchema } from '../../../src/schema/schema.js';
import { converterWith, hex, lookup, optionsOf, record } from './support.js';

const AVRO = record('N', { n: 'int' });
const PROTO = 'syntax = "proto3"; message A { int32 n = 1; } message B { string b = 1; }';
const fingerprint = fingerprintOf(parseSchema({ format: 'avro', text: AVRO, references: [] }).root).toString('hex');

const TEXTS = ['{"n":1}', '\ufeff {"n":2}', '[{"n":3},{"n":4}]', '{"n":5}\n{"n":6}\n', '[]', '', '{"n":"x"}'];
const BROKEN_TEXTS = ['[{"n":"x"},{"n":1', '[{"n":1},]', '{"n":1}\n{"m":1}', '0202\n04', 'AAAAAAEC\nAAAAAAICAmE='];
const MESSAGES = ['02', '0802', '0000000001 02', '0000000002 04 0261', '0000000009 02', `c301 ${fingerprint} 06`];
const OTHERS = [
  '0000000006 00 0805',
  '0000000007 0202 0a00',
  '0000000006 0805',
  '0000000000 01 02',
  '0102 0104',
  '01 02 05',
];
const BATCHES = ['06 0000000001 02 08 0000000002 04 0261', '06 0000000001 02 06 0000000001 04', '06 0000000001 02 09'];
const INPUTS = [
  ...[...TEXTS, ...BROKEN_TEXTS].map((text) => Buffer.from(text)),
  ...[...MESSAGES, ...OTHERS, ...BATCHES].map(hex),
];
const sequences = fc.array(fc.constantFrom(...INPUTS), { minLength: 30, maxLength: 30 });
const RUNS = { numRuns: 8, seed: 19 };

const INLINE = [
  { to: 'avro', schema: AVRO },
  { to: 'avro', schema: AVRO, batch: 'base64', mode: 'PERMISSIVE' },
  { to: 'protobuf', schema: AVRO, framing: 'raw' },
  { to: 'avro', schema: '{"type":"object","properties":{"n":{"type":"integer"}},"additionalProperties":false}' },
  { schema: AVRO },
  { from: 'avro', schema: AVRO },
  { from: 'avro', schema: AVRO, framing: 'confluent' },
  { from: 'avro', schema: AVRO, framing: 'grpc' },
  { from: 'avro', schema: AVRO, framing: 'glue' },
  { from: 'avro', schema: AVRO, batch: 'delimited' },
  { from: 'avro', schema: AVRO, batch: 'concatenated' },
  { from: 'avro', schema: AVRO, batch: 'hex', mode: 'PERMISSIVE' },
  { from: 'avro', toSchema: AVRO },
  { from: 'avro', toSchema: AVRO, framing: 'raw' },
  { from: 'protobuf', schema: PROTO },
  { from: 'protobuf', to: 'avro', schema: PROTO },
];
const REGISTERED = [
  ...['', 'to=avro&subject=n', 'subject=n', 'toSubject=n', 'from=avro&to=avro', 'subject=n.proto', 'to=csv'],
  ...['batch=delimited', 'batch=delimited&mode=PERMISSIVE', 'batch=delimited&to=avro&toFraming=raw', 'batch=base64'],
].map(optionsOf);

async function outcome(work) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof GatewayError) return error.toProblem();
    throw error;
  }
}

test.each([...INLINE, ...REGISTERED])('a kept plan gives what a new one does: %#', async (given) => {
  const options = Object.freeze({ ...given });
  const inList = async (converter, bytes) => {
    const converted = await converter.convertPayloads(options, packPayloads([bytes]));
    return { ...converted, payloads: unpackPayloads(converted.payloads) };
  };
  const check = fc.asyncProperty(sequences, async (inputs) => {
    const kept = converterWith();
    for (const bytes of inputs) {
      const expected = await outcome(() => converterWith().convert({ ...options }, { bytes }));
      expect(await outcome(() => kept.convert(options, { bytes }))).toEqual(expected);
      expect(await outcome(() => inList(kept, bytes))).toEqual(await outcome(() => inList(converterWith(), bytes)));
    }
  });
  await fc.assert(check, RUNS);
});

test.each(INLINE)('a prepared conversion gives at once what convert does: %#', async (options) => {
  const check = fc.asyncProperty(sequences, async (inputs) => {
    const prepared = await prepare(options);
    for (const bytes of inputs) {
      const actual = await outcome(() => [prepared.convert(bytes)]);
      expect(actual).toEqual(await outcome(async () => [await convert(options, bytes)]));
    }
  });
  await fc.assert(check, RUNS);
});

// Nearly any bytes are a record of these, so a body that was taken for one by mistake would show.
const ANY_BYTES = (size) => JSON.stringify({ type: 'fixed', name: 'F', size });
const STARTS = [
  ...['1f8b08', 'fffe', 'feff', 'efbbbf', '4f626a01', '5041523115', '7b22', '7b7d', '5b31', '207b22'],
  ...['00', '0000000001', '0000000000 0000000000 0000000000', '01', '0300', `c301 ${fingerprint}`, 'c301', '02', '7b'],
].map(hex);

test.each([
  { schema: ANY_BYTES(16) },
  { from: 'avro', schema: ANY_BYTES(16) },
  { from: 'avro', schema: ANY_BYTES(16), framing: 'raw' },
  { from: 'avro', schema: ANY_BYTES(11), framing: 'confluent' },
  { from: 'avro', to: 'avro', schema: ANY_BYTES(16), toFraming: 'single-object' },
])('a kept plan never takes a file, a text or a framing for a bare record: %#', async (given) => {
  const options = Object.freeze({ ...given });
  const labels = [{}, { contentType: 'application/octet-stream' }, { name: 'a.avro' }, { contentEncoding: 'gzip' }];
  const bodies = fc.tuple(fc.constantFrom(...STARTS), fc.constantFrom({}, {}, {}, ...labels));
  const check = fc.asyncProperty(fc.array(bodies, { minLength: 80, maxLength: 80 }), async (starts) => {
    const kept = converterWith();
    for (const [start, label] of starts) {
      const body = { ...label, bytes: Buffer.concat([start, Buffer.alloc(16, 'a')], 16) };
      const expected = await outcome(() => converterWith().convert({ ...options }, body));
      expect(await outcome(() => kept.convert(options, body))).toEqual(expected);
    }
  });
  await fc.assert(check, RUNS);
});

test('a kept plan does not take text in another character set for UTF-8', async () => {
  const options = Object.freeze({ to: 'avro', schema: record('S', { s: 'string' }) });
  const [converter, contentType] = [converterWith(), 'application/json; charset=iso-8859-2'];
  const encode = async (text) => (await converter.convert(options, { bytes: Buffer.from(text), contentType })).body;
  expect([await encode('{"s":"a"}'), await encode('{"s":"é"}')]).toEqual([hex('02 61'), hex('08 c482 c5a0')]);
});

test('an empty body that was rejected does not make a later batch pass for one record', async () => {
  const options = Object.freeze({ schema: AVRO, from: 'json', batch: 'hex', mode: 'PERMISSIVE' });
  const converter = converterWith();
  const send = (text) => converter.convert(options, { bytes: Buffer.from(text), contentType: 'application/json' });
  expect(await send('')).toMatchObject({ records: 0, rejected: 1 });
  const batch = `{${' '.repeat(70)}"n":1}`;
  expect(await send(batch)).toMatchObject({ contentType: 'application/x-ndjson', body: Buffer.from('{"n":1}\n') });
});

test('a kept plan counts a record that loses something', async () => {
  const options = Object.freeze({
    to: 'avro',
    schema: record('T', { t: { type: 'long', logicalType: 'timestamp-millis' } }),
  });
  const converter = converterWith();
  const lossy = [];
  for (const digits of ['001', '001', '0015', '001']) {
    const bytes = Buffer.from(`{"t":"1970-01-01T00:00:00.${digits}Z"}`);
    lossy.push((await converter.convert(options, { bytes })).lossy);
  }
  expect(lossy).toEqual([0, 0, 1, 0]);
});

test('a prepared conversion takes a batch of many segments, and counts its records from the start', async () => {
  const prepared = await prepare({ to: 'avro', schema: AVRO });
  const lines = '{"n":1}\n'.repeat(300_000);
  expect(prepared.convert(lines).equals(Buffer.alloc(600_000, hex('0102')))).toBe(true);
  expect(await outcome(() => prepared.convert(`${lines}{"n":"x"}`))).toMatchObject({ record: 300_000, path: 'n' });
});

test('a prepared conversion refuses what it would have to wait for', async () => {
  await expect(prepare({ subject: 'n' })).rejects.toThrow('inline');
  await expect(prepare({ to: 'avro' })).rejects.toThrow('give schema');
  await expect(prepare({ to: 'csv', schema: AVRO })).rejects.toThrow('use convert');
  await expect(prepare({ schema: '{"type":"nothing"}' })).rejects.toBeInstanceOf(GatewayError);
  const container = await convert({ to: 'avro', schema: AVRO, framing: 'container' }, '{"n":1}');
  const prepared = await prepare({ to: 'avro', schema: AVRO });
  for (const input of [container, gzipSync('{"n":1}'), Buffer.from('\ufeff{"n":1}', 'utf16le')]) {
    expect(() => prepared.convert(input)).toThrow('use convert');
  }
  expect(() => prepared.convert({ n: 1 })).toThrow('JSON.stringify');
});

test('the library notices options that were changed in place', async () => {
  const options = { to: 'avro', schema: AVRO };
  expect(await convert(options, '{"n":1}')).toEqual(hex('02'));
  options.batch = 'hex';
  expect(String(await convert(options, '{"n":1}'))).toBe('02\n');
  options.schema = record('N', { n: 'float' });
  expect(String(await convert(options, '{"n":1}'))).toBe('0000803f\n');
});

test('a message is planned for once, and the registry is asked every time', async () => {
  const learning = vi.spyOn(FrameReader.prototype, 'assign');
  const byId = vi.fn(lookup.byId);
  const [converter, options] = [converterWith({ registry: { ...lookup, byId } }), Object.freeze({})];
  const decode = async (message) => String((await converter.convert(options, { bytes: hex(message) })).body);
  for (let turn = 0; turn < 5; turn++) {
    expect([await decode('0000000001 02'), await decode('0000000002 04 0261')]).toEqual(['{"n":1}', '{"n":2,"s":"a"}']);
  }
  expect([learning.mock.calls.length, byId.mock.calls.length]).toEqual([2, 10]);

  byId.mockRejectedValue(new GatewayError('forbidden', 'no longer'));
  await expect(decode('0000000001 02')).rejects.toMatchObject({ code: 'forbidden' });
  learning.mockRestore();
});

test('a new latest version is used at once', async () => {
  let latest = 1;
  const converter = converterWith({
    registry: { ...lookup, bySubject: (subject) => lookup.bySubject(subject, latest) },
  });
  const options = Object.freeze(optionsOf('to=avro&subject=n'));
  const bytes = Buffer.from('{"n":1}');
  const encode = async () => [
    (await converter.convert(options, { bytes })).body,
    ...unpackPayloads((await converter.convertPayloads(options, packPayloads([bytes]))).payloads),
  ];
  expect([...(await encode()), ...(await encode())]).toEqual(Array(4).fill(hex('0000000001 02')));
  latest = 2;
  expect(await encode()).toEqual(Array(2).fill(hex('0000000002 02 0278')));
});
