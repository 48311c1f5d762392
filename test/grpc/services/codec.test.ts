import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { GatewayError } from '../../../src/base/errors.js';
import { CONVERT_OPTIONS } from '../../../src/gateway/convert/options.js';
import { loadDefinitions } from '../../../src/grpc/definitions.js';
import { readPayloadField, writePayloadField } from '../../../src/grpc/payload-field.js';
import { SERVICES } from '../../../src/grpc/services/all.js';
import { toStatus } from '../../../src/grpc/status.js';
import { unpackPayloads } from '../../../src/pipeline/split/payloads.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { metricOf } from '../../support/metrics.js';

let server: TestGateway;
let codec: ReturnType<typeof grpcClient>;
beforeAll(async () => {
  server = await startGateway({ schemas: 'examples/schemas', maxGrpcMessageBytes: '4MiB' });
  codec = grpcClient(server.grpcAddress, 'CodecService');
});
afterAll(async () => {
  codec.close();
  await server.stop();
});

const definitions = loadDefinitions(SERVICES);
const { Convert } = definitions['serdegate.v1.CodecService'];
const review = (rating: unknown, comment: string | null = null) =>
  Buffer.from(JSON.stringify({ review_id: 'r1', rating, comment }));
const failure = (method: string, request: object) =>
  codec.call(method, request).then(expect.unreachable, (error) => error);
const callWithBytes = (bytes: Buffer) =>
  new Promise((resolve) =>
    codec.stub.makeUnaryRequest(
      Convert.path,
      () => bytes,
      Convert.responseDeserialize,
      {},
      (error, reply) => resolve(error ?? reply),
    ),
  );

test('the request has a field of the right type for each option, and no other', () => {
  const types = { text: 'STRING', keyword: 'STRING', integer: 'INT32', version: 'INT32', boolean: 'BOOL' };
  const declared = Object.entries(CONVERT_OPTIONS).map(([name, { type }]) => [name, `TYPE_${types[type]}`]);
  const fields = definitions['serdegate.v1.ConvertRequest'].type.field.map(({ name, type }) => [name, type]);
  expect(Object.fromEntries(fields)).toEqual({
    payloads: 'TYPE_BYTES',
    idempotencyKey: 'TYPE_STRING',
    ...Object.fromEntries(declared),
  });
});

test('each service has a handler for each RPC of its file', () => {
  for (const { name, rpcs } of SERVICES) {
    expect(Object.keys(rpcs).sort()).toEqual(Object.keys(definitions[`serdegate.v1.${name}`]).sort());
  }
});

test('a reply has one payload for each, as over HTTP', async () => {
  const payloads = Array.from({ length: 1000 }, (_, index) => review(index, 'é'.repeat(index % 200)));
  const encoded = await codec.call('ToAvro', { subject: 'review', payloads, framing: '', version: 0 });
  const overHttp = await server.fetch('/v1/to_avro?subject=review', { body: payloads[999] });
  expect(encoded.payloads[999]).toEqual(Buffer.from(await overHttp.arrayBuffer()));
  const decoded = await codec.call('FromAvro', { payloads: encoded.payloads });
  expect([decoded.records, decoded.payloads.map(String)]).toEqual([1000, payloads.map(String)]);
});

test('an empty Protobuf message is a payload too, and no payloads give none', async () => {
  const request = { subject: 'user.proto', framing: 'raw' };
  const encoded = await codec.call('ToProtobuf', { ...request, payloads: ['{}', '{"id":1}'].map(Buffer.from) });
  expect(encoded.payloads.map((bytes) => bytes.toString('hex'))).toEqual(['', '0801']);
  const decoded = await codec.call('FromProtobuf', { ...request, payloads: encoded.payloads });
  expect(decoded.payloads.map(String)).toEqual(['{}', '{"id":"1"}']);
  expect((await codec.call('ToProtobuf', request)).payloads).toEqual([]);
});

test('an error has the code, record and path of HTTP, and PERMISSIVE lists them', async () => {
  const request = { subject: 'review', payloads: [review(1), review('five')] };
  const error = await failure('ToAvro', request);
  expect([error.code, error.details]).toEqual([status.INVALID_ARGUMENT, expect.stringMatching(/^record 1: rating: /)]);
  expect(error.metadata.getMap()).toMatchObject({
    'serdegate-code': 'type_mismatch',
    'serdegate-record': '1',
    'serdegate-path': 'rating',
  });
  expect(await codec.call('ToAvro', { ...request, mode: 'permissive' })).toMatchObject({
    payloads: [expect.any(Buffer), Buffer.alloc(0)],
    records: 1,
    rejected: 1,
    problems: [{ code: 'type_mismatch', record: 1, path: 'rating' }],
  });
  expect((await failure('ToAvro', { ...request, subject: 'nope' })).code).toBe(status.NOT_FOUND);
});

test('200 kB sent for an int is refused with its path', async () => {
  const error = await failure('ToAvro', { subject: 'review', payloads: [review('🦉'.repeat(50_000))] });
  expect([error.code, error.metadata.get('serdegate-path')]).toEqual([status.INVALID_ARGUMENT, ['rating']]);
  expect(error.details.length).toBeLessThan(500);
});

test('trailers stay under 8 KiB whatever the error holds', () => {
  const text = '🦉\ud83e%\n'.repeat(10_000);
  const error = new GatewayError('invalid_value', text, { path: text, record: 2 ** 31, offset: 2 ** 40 });
  const outcome = toStatus(error, 'i'.repeat(128));
  const trailers = Object.entries(outcome).map(([name, value]) => [name, String(value)]);
  const HPACK_ENTRY_OVERHEAD = 32;
  const size = trailers.reduce((sum, [name, value]) => sum + name.length + value.length + HPACK_ENTRY_OVERHEAD, 0);
  expect(size).toBeLessThan(8192 - 500);
  expect(text.toWellFormed()).toContain(decodeURIComponent(outcome['serdegate-path']).slice(0, -1));
});

test('a message that is broken, too large or of too many items is refused, naming the cause', async () => {
  expect(await callWithBytes(Buffer.from('0a05ff', 'hex'))).toMatchObject({ code: status.INVALID_ARGUMENT });
  expect(await failure('Convert', { payloads: [Buffer.alloc(5_000_000)] })).toMatchObject({
    code: status.RESOURCE_EXHAUSTED,
    details: expect.stringContaining('maxGrpcMessageBytes'),
  });
  expect(await callWithBytes(Buffer.alloc(2_000_002, '0a00', 'hex'))).toMatchObject({
    code: status.RESOURCE_EXHAUSTED,
    details: expect.stringContaining('1000000 items'),
  });
});

test('payloads are read and written as protobufjs does, in any order of fields', () => {
  const part = fc.oneof(
    fc.record({ payloads: fc.array(fc.uint8Array({ maxLength: 300, size: 'max' }), { maxLength: 3 }) }),
    fc.record({ subject: fc.string(), version: fc.integer() }),
  );
  const property = fc.property(fc.array(part), (parts) => {
    const message = Buffer.concat(parts.map((each) => Convert.requestSerialize(each)));
    const expected = Convert.requestDeserialize(message);
    const { payloads, rest } = readPayloadField(message, 1);
    expect({ ...Convert.requestDeserialize(rest), payloads: unpackPayloads(payloads) }).toEqual(expected);
    expect(Convert.requestDeserialize(writePayloadField(payloads, rest).subarray(5))).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a stream answers in order, with options for each request, until an error', async () => {
  const stream = codec.stub.ConvertStream();
  const answers = [];
  stream.on('data', ({ payloads }) => answers.push(payloads[0].toString('hex')));
  stream.write({ to: 'avro', schema: '"int"', payloads: [Buffer.from('1')] });
  stream.write({ to: 'avro', schema: '"string"', payloads: [Buffer.from('"a"')] });
  stream.write({ to: 'avro', schema: '"int"', payloads: [Buffer.from('"a"')] });
  const [error] = await once(stream, 'error');
  expect([answers, error.code]).toEqual([['02', '0261'], status.INVALID_ARGUMENT]);
});

test('requests of all sizes overlap on a stream, and each gets its own answer in order', async () => {
  const stream = codec.stub.ConvertStream();
  const requests = Array.from({ length: 60 }, (_, index) =>
    Array.from({ length: [1, 3000, 0, 900, 12_000][index % 5] }, (_, row) => `"${index} ${row} ${'x'.repeat(90)}"`),
  );
  for (const texts of requests)
    stream.write({ from: 'json', schema: '"string"', payloads: texts.map((text) => Buffer.from(text)) });
  const answers = await stream.end().toArray();
  expect(answers.map(({ payloads }, index) => payloads.join() === requests[index].join())).toEqual(
    Array(60).fill(true),
  );
});

test('a stream whose client does not read stops being read', async () => {
  const MESSAGES = 200;
  const served = () => metricOf(server.gateway, 'records_total', { operation: `${Convert.path}Stream` });
  const before = await served();
  const stream = codec.stub.ConvertStream();
  const request = { to: 'avro', subject: 'review', payloads: [review(1, 'x'.repeat(100_000))] };
  for (let sent = 0; sent < MESSAGES; sent++) stream.write(request);
  stream.end();
  // The grpc-js client takes all that comes until it has been asked for a first message.
  await once(stream, 'readable');
  for (let last = before; last === before || last !== (await served()); await setTimeout(200)) last = await served();
  expect((await served()) - before).toBeLessThan(MESSAGES / 2);
  expect(await stream.toArray()).toHaveLength(MESSAGES);
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBe(0);
});
