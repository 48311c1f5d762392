import { once } from 'node:events';
import { connect, constants } from 'node:http2';
import { promisify } from 'node:util';
import { deflateSync, gzipSync } from 'node:zlib';
import { credentials, makeClientConstructor, status } from '@grpc/grpc-js';
import { service as healthService } from 'grpc-health-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Ticket } from '../../src/gateway/access/ticket.js';
import { startGateway } from '../support/gateway.js';
import { grpcClient } from '../support/grpc.js';
import { metricOf } from '../support/metrics.js';

const REQUEST = { to: 'avro', schema: '"int"', payloads: [Buffer.from('1')] };

function frameMessage(message: Buffer) {
  const framed = Buffer.concat([Buffer.alloc(5), message]);
  framed.writeUInt32BE(message.length, 1);
  return framed;
}

async function start(settings = {}) {
  const server = await startGateway(settings);
  const codec = grpcClient(server.grpcAddress, 'CodecService');
  const session = connect(`http://${server.grpcAddress}`).on('error', () => {});
  onTestFinished(async () => {
    codec.close();
    session.destroy();
    await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBe(0);
    await server.stop();
  });

  /** Sends the first bytes of a message that is never finished. */
  function startMessage(method: string, sentBytes: number) {
    const path = `/serdegate.v1.CodecService/${method}`;
    const stream = session.request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' });
    stream.on('error', () => {}).write(Buffer.concat([Buffer.from([0, 0, 0x40, 0, 0]), Buffer.alloc(sentBytes)]));
    return { stream, code: once(stream, 'response').then(([headers]) => headers['serdegate-code']) };
  }

  /** Sends all the bytes of a call, whole or in chunks, and gives its headers and trailers, and how many answers came. */
  async function rawCall(method: string, bytes: Buffer | Buffer[], headers = {}) {
    const path = `/serdegate.v1.CodecService/${method}`;
    const stream = session.request({
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
      ...headers,
    });
    const seen = {};
    for (const event of ['response', 'trailers']) stream.on(event, (more) => Object.assign(seen, more));
    const chunks = [];
    const closed = once(
      stream.on('data', (chunk) => chunks.push(chunk)),
      'close',
    );
    for (const chunk of [bytes].flat()) await new Promise((resolve) => stream.write(chunk, resolve));
    stream.end();
    await closed;
    let answers = 0;
    for (let rest = Buffer.concat(chunks); rest.length > 0; rest = rest.subarray(5 + rest.readUInt32BE(1))) answers++;
    return { ...seen, answers };
  }
  const message = codec.stub.Convert.requestSerialize(REQUEST);
  return { server, codec, session, startMessage, rawCall, message };
}

test('the health service follows readiness, with no key', async () => {
  const { server } = await start({ apiKey: ['key'] });
  const Health = makeClientConstructor(healthService, 'Health');
  const health = new Health(server.grpcAddress, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  onTestFinished(() => health.close());
  const check = (service) =>
    new Promise((resolve) => health.Check({ service }, (error, reply) => resolve(error ?? reply)));

  expect(await check('serdegate.v1.CodecService')).toEqual({ status: 'SERVING' });
  expect(await check('nope')).toMatchObject({ code: status.NOT_FOUND });
  expect(await check('x'.repeat(10_000))).toMatchObject({ code: status.RESOURCE_EXHAUSTED });
  server.gateway.readinessChecks.disk = () => Promise.reject(new Error('full'));
  expect(await check('')).toEqual({ status: 'NOT_SERVING' });
  const { statuses } = await promisify(health.List.bind(health))({});
  expect(statuses['serdegate.v1.CodecService']).toEqual({ status: 'NOT_SERVING' });
  const watch = health.Watch({}).on('error', () => {});
  expect(await once(watch, 'data')).toEqual([{ status: 'NOT_SERVING' }]);
  watch.cancel();
});

test('half a message times out, but a stream may rest between messages', async () => {
  const { codec, startMessage } = await start({ clientTimeout: '400ms' });
  const resting = codec.stub.ConvertStream();
  await Promise.all([once(resting, 'data'), resting.write(REQUEST)]);
  const halves = ['Convert', 'ConvertStream'].map((method) => startMessage(method, 10).code);
  expect(await Promise.all(halves)).toEqual(['request_timeout', 'request_timeout']);
  const [[ended]] = await Promise.all([once(resting, 'status'), resting.end(REQUEST)]);
  expect(ended.code).toBe(status.OK);
});

test('a stream that ends in the middle of a message does not pass for whole', async () => {
  const { stream, code } = (await start()).startMessage('ConvertStream', 10);
  stream.end();
  expect(await code).toBe('malformed_request');
});

test('nor does one whose cut message comes together with a whole one', async () => {
  const { rawCall, message } = await start();
  const bytes = Buffer.concat([frameMessage(message), frameMessage(message).subarray(0, -1)]);
  expect(await rawCall('ConvertStream', bytes)).toMatchObject({ 'serdegate-code': 'malformed_request' });
});

test('messages come out whole wherever their chunks are cut', async () => {
  const { codec, rawCall } = await start();
  const messages = ['1', '22', '333'].map((text) =>
    codec.stub.Convert.requestSerialize({ ...REQUEST, payloads: [Buffer.from(text)] }),
  );
  const bytes = Buffer.concat(messages.map(frameMessage));
  for (let size = 1; size <= bytes.length; size++) {
    const chunks = [];
    for (let start = 0; start < bytes.length; start += size) chunks.push(bytes.subarray(start, start + size));
    expect(await rawCall('ConvertStream', chunks)).toMatchObject({ 'grpc-status': '0', answers: 3 });
  }
});

test('a unary call with a second message is UNIMPLEMENTED, and stores nothing', async () => {
  const { server, codec, rawCall } = await start({ schemas: 'examples/schemas' });
  const request = { subject: 'review', dataset: 'twice', payloads: [Buffer.from('{"review_id":"a","rating":1}')] };
  const framed = frameMessage(codec.stub.ToAvro.requestSerialize(request));
  for (const bytes of [Buffer.concat([framed, framed]), [framed, framed]]) {
    expect(await rawCall('ToAvro', bytes)).toMatchObject({ 'grpc-status': String(status.UNIMPLEMENTED), answers: 0 });
  }
  expect((await server.fetch('/v1/datasets/twice/records')).status).toBe(404);
  expect(await rawCall('ToAvro', framed)).toMatchObject({ 'grpc-status': '0', answers: 1 });
});

test('a compressed message is read up to the limit, and an unknown compression is answered with the known', async () => {
  const { rawCall, message } = await start({ maxGrpcMessageBytes: '1MB' });
  const send = (encoding, bytes) =>
    rawCall('Convert', frameMessage(bytes).fill(1, 0, 1), { 'grpc-encoding': encoding });
  expect(await send('gzip', gzipSync(message))).toMatchObject({ 'grpc-status': '0' });
  expect(await send('deflate', deflateSync(message))).toMatchObject({ 'grpc-status': '0' });
  expect(await send('gzip', gzipSync(Buffer.alloc(2e6)))).toMatchObject({ 'serdegate-code': 'limit_exceeded' });
  const internal = { 'grpc-status': String(status.INTERNAL), 'serdegate-code': 'malformed_request' };
  expect(await send('gzip', message)).toMatchObject(internal);
  expect(await send('gzip', gzipSync(message).subarray(0, -9))).toMatchObject(internal);
  expect(await send('identity', message)).toMatchObject(internal);
  expect(await send('zstd', message)).toMatchObject({
    'grpc-status': String(status.UNIMPLEMENTED),
    'grpc-accept-encoding': 'identity,deflate,gzip',
  });
});

test('the answers to earlier requests of a stream come before the refusal of an unknown compression', async () => {
  const { codec, rawCall } = await start();
  const payloads = Array(2000).fill(Buffer.from('1'));
  const plain = frameMessage(codec.stub.Convert.requestSerialize({ ...REQUEST, payloads }));
  const bytes = Buffer.concat([plain, plain, Buffer.from(plain).fill(1, 0, 1)]);
  expect(await rawCall('ConvertStream', bytes, { 'grpc-encoding': 'zstd' })).toMatchObject({
    'grpc-status': String(status.UNIMPLEMENTED),
    'grpc-accept-encoding': 'identity,deflate,gzip',
    answers: 2,
  });
});

/** No client counts as slow then. */
function holdClockStill() {
  const tick = vi.spyOn(Ticket.prototype, 'tick').mockImplementation(() => {});
  onTestFinished(() => tick.mockRestore());
}

test('a message is charged for what has come of it, not for what it declares', async () => {
  const { server, startMessage } = await start();
  const { stream } = startMessage('Convert', 10_000);
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBeGreaterThan(26_000);
  expect(await metricOf(server.gateway, 'in_flight_bytes')).toBeLessThan(40_000);
  stream.close();
});

test('what a compressed message grows to counts against the bound', async () => {
  holdClockStill();
  const { server, rawCall, startMessage } = await start({ maxInFlightBytes: '8MB' });
  const first = startMessage('Convert', 200_000);
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBeGreaterThan(4_000_000);
  const bytes = frameMessage(gzipSync(Buffer.alloc(5e6))).fill(1, 0, 1);
  expect(await rawCall('Convert', bytes, { 'grpc-encoding': 'gzip' })).toMatchObject({
    'serdegate-code': 'overloaded',
  });
  first.stream.close();
});

test('a deadline ends a call, unless it is a month away', async () => {
  const { codec } = await start();
  const [near, far] = [200, 30 * 86_400_000].map((ms) => codec.stub.ConvertStream({ deadline: Date.now() + ms }));
  const ended = once(far.resume(), 'status');
  expect((await once(near, 'error'))[0].code).toBe(status.DEADLINE_EXCEEDED);
  far.end(REQUEST);
  expect((await ended)[0].code).toBe(status.OK);
});

test.each([
  ['a deadline that cannot be read', { 'grpc-timeout': 'soon' }, status.INTERNAL],
  ['a call with no message', {}, status.INVALID_ARGUMENT],
  ['an unknown RPC', { ':path': '/serdegate.v1.CodecService/Other' }, status.UNIMPLEMENTED],
])('%s is refused', async (_name, headers, code) => {
  const { session } = await start();
  const stream = session.request({
    ':method': 'POST',
    ':path': '/serdegate.v1.CodecService/Convert',
    'content-type': 'application/grpc',
    ...headers,
  });
  const [response] = await once(stream.end(), 'response');
  expect(response['grpc-status']).toBe(String(code));
});

test('an answer that its client has not read by the deadline is not kept', async () => {
  const { codec, session } = await start();
  const request = { to: 'avro', schema: '"string"', payloads: [Buffer.from(`"${'a'.repeat(200_000)}"`)] };
  await codec.call('Convert', request);
  const stream = session.request({
    ':method': 'POST',
    ':path': '/serdegate.v1.CodecService/Convert',
    'content-type': 'application/grpc',
    'grpc-timeout': '1S',
  });
  await once(stream.end(frameMessage(codec.stub.Convert.requestSerialize(request))), 'response');
  await expect.poll(() => stream.rstCode, { timeout: 4000 }).toBe(constants.NGHTTP2_CANCEL);
});

test('requests that are served one by one do not shed each other on a stream', async () => {
  const { codec } = await start({ maxInFlightBytes: '8MB' });
  const record = Buffer.from(`"${'a'.repeat(1000)}"\n`);
  const writing = { to: 'avro', schema: '"string"', compression: 'deflate' };
  const files = await codec.call('Convert', { ...writing, payloads: [Buffer.concat(Array(4000).fill(record))] });
  const list = (count) => ({ to: 'avro', schema: '"string"', payloads: Array(count).fill(record) });
  for (const requests of [Array(4).fill({ payloads: files.payloads }), [list(1000), list(7000)]]) {
    const stream = codec.stub.ConvertStream();
    for (const request of requests) stream.write(request);
    expect(await stream.end().toArray()).toHaveLength(requests.length);
  }
});

test('a credential that is no valid metadata is not printed', async () => {
  const { rawCall, message } = await start({ apiKey: ['key'] });
  const printed = vi.spyOn(console, 'error');
  onTestFinished(() => printed.mockRestore());
  const reply = await rawCall('Convert', frameMessage(message), { authorization: 'Bearer s\xe9cret' });
  expect([reply['serdegate-code'], printed.mock.calls]).toEqual(['unauthenticated', []]);
});

test('past the bound a call is shed and small ones go on', async () => {
  holdClockStill();
  const { server, codec, startMessage } = await start({ maxInFlightBytes: '2MB' });
  const first = startMessage('Convert', 1_000_000);
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes'), { timeout: 10_000 }).toBeGreaterThan(1_000_000);
  expect(await startMessage('Convert', 1_000_000).code).toBe('overloaded');
  expect((await codec.call('Convert', REQUEST)).records).toBe(1);
  first.stream.close();
});

test('a shutdown ends a resting stream with UNAVAILABLE', async () => {
  const { server, codec } = await start();
  const stream = codec.stub.ConvertStream();
  await Promise.all([once(stream, 'data'), stream.write(REQUEST)]);
  const [[error]] = await Promise.all([once(stream, 'error'), server.stop()]);
  expect([error.code, error.metadata.get('serdegate-code')]).toEqual([status.UNAVAILABLE, ['shutting_down']]);
});
