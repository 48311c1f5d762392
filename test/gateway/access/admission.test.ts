import { once } from 'node:events';
import { readdirSync, readlinkSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { deflateRawSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Admission } from '../../../src/gateway/access/admission.js';
import { encodeBlock, encodeHeader, newSync } from '../../../src/pipeline/container/write.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { metricOf } from '../../support/metrics.js';
import { openSocket, postHead } from '../../support/raw-http.js';

const PATH = '/v1/to_avro?schema=%22string%22';
const LINE = `"${'x'.repeat(997)}"\n`;

/** An upload that sends briskly and never ends. It is slow only by the clock, which these tests hold still. */
async function startUpload(server: TestGateway, declaredBytes: number, sentLines = 200) {
  const upload = await openSocket(server.url);
  upload.socket.write(postHead(PATH, `content-length: ${declaredBytes}`) + LINE.repeat(sentLines));
  onTestFinished(() => void upload.socket.destroy());
  return upload;
}

async function startWithStillClock(settings: Record<string, unknown>) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const server = await startGateway(settings);
  onTestFinished(server.stop);
  // `expect.poll` would move the clock.
  async function until(name: string, isMet: (value: number) => boolean) {
    while (!isMet(await metricOf(server.gateway, name))) await setTimeout(5);
  }
  return { server, until };
}

test('past the bound large requests wait and then get 503, while small ones and probes go on', async () => {
  const { server, until } = await startWithStillClock({ maxInFlightBytes: '4MB' });
  // Alone, it is let in although it is past the bound.
  const first = await startUpload(server, 5_000_000);
  await until('in_flight_bytes', (bytes) => bytes > 5_000_000);

  const asking = await openSocket(server.url);
  asking.socket.write(postHead(PATH, 'content-length: 5000000', 'expect: 100-continue'));
  await once(asking.socket, 'data');
  expect(asking.received()).toMatch(/^HTTP\/1.1 503.*retry-after: 1.*overloaded/s);
  asking.socket.destroy();
  expect((await server.fetch(PATH, { json: 'small' })).status).toBe(200);
  expect((await server.fetch('/readyz')).status).toBe(200);

  const refused = server.fetch(PATH, { body: gzipSync(LINE.repeat(2000)) });
  await until('waiting_requests', (count) => count === 1);
  for (let elapsed = 0; elapsed < 2000; elapsed += 250) {
    await new Promise((resolve) => first.socket.write(LINE.repeat(400), resolve));
    await setTimeout(20);
    vi.advanceTimersByTime(250);
  }
  expect((await refused).status).toBe(503);

  const waiting = server.fetch(PATH, { body: Buffer.from(LINE.repeat(2000)) });
  await until('waiting_requests', (count) => count === 1);
  first.socket.destroy();
  expect((await waiting).status).toBe(200);
});

test('an upload is charged for what it has sent, not for what it declares', async () => {
  const { server, until } = await startWithStillClock({ maxInFlightBytes: '24MiB' });
  for (let count = 0; count < 12; count++) await startUpload(server, count % 2 ? 16_000_000 : 2_000_000, 4);
  await until('in_flight_bytes', (bytes) => bytes >= 12 * 20_000);
  expect(await metricOf(server.gateway, 'in_flight_bytes')).toBeLessThan(12 * 32_000);
  expect((await server.fetch(PATH, { body: Buffer.from(LINE.repeat(2000)) })).status).toBe(200);
});

test('slow clients that hold more than their share are cut off for a request that waits', async () => {
  const { server, until } = await startWithStillClock({ maxInFlightBytes: '8MB' });
  const uploads = [await startUpload(server, 1_900_000), await startUpload(server, 3_900_000)];
  await until('in_flight_bytes', (bytes) => bytes > 5_800_000);
  await setTimeout(50);
  vi.advanceTimersByTime(5000);
  expect(await metricOf(server.gateway, 'in_flight_requests')).toBe(2);

  const waiting = server.fetch(PATH, { body: Buffer.from(LINE.repeat(2000)) });
  await until('waiting_requests', (count) => count === 1);
  vi.advanceTimersByTime(250);
  expect((await waiting).status).toBe(200);
  expect(uploads.map((upload) => upload.received().slice(0, 12))).toEqual(['', 'HTTP/1.1 408']);
});

test('slow clients and waiting requests take nothing from the room for small ones', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const admission = new Admission(8_000_000, 30_000);
  function open(bytes: number) {
    const ticket = admission.open();
    ticket.reserve(bytes);
    return ticket;
  }
  open(6_000_000);
  for (let count = 0; count < 6; count++) open(200_000).awaitUpload(() => expect.unreachable());
  vi.advanceTimersByTime(1000);
  for (let count = 0; count < 4; count++) void open(200_000).awaitRoom(1_000_000);
  expect(admission.heldBytes).toBe(8_000_000);

  for (let count = 0; count < 10; count++) open(200_000);
  expect(() => open(1)).toThrow(/too much is in flight/);
});

test('what a small request grows to counts too: a decompressed block, or a list of payloads', async () => {
  const { server, until } = await startWithStillClock({ maxInFlightBytes: '4MB' });
  const codec = grpcClient(server.grpcAddress, 'CodecService');
  onTestFinished(() => codec.close());
  const sync = newSync();
  const header = encodeHeader({ schema: '{"type":"fixed","name":"F","size":1000}', compression: 'deflate', sync });
  const body = Buffer.concat([header, encodeBlock(8000, deflateRawSync(Buffer.alloc(8_000_000)), sync)]);
  const fields = [{ name: 'text', type: 'string', default: 'x'.repeat(1000) }];
  const schema = JSON.stringify({ type: 'record', name: 'R', fields });
  async function outcomes() {
    const before = await metricOf(server.gateway, 'in_flight_bytes');
    const reply = await server.fetch('/v1/from_avro', { body });
    await reply.arrayBuffer();
    // The client may have its reply a moment before the gateway gives the bytes back.
    await until('in_flight_bytes', (bytes) => bytes === before);
    const call = codec.call('ToAvro', { schema, payloads: Array(2000).fill(Buffer.from('{}')) });
    return [reply.status, await call.then(({ records }) => records).catch(({ details }) => details)];
  }

  const other = await startUpload(server, 2_000_000);
  await until('in_flight_bytes', (bytes) => bytes > 2_000_000);
  expect(await outcomes()).toEqual([503, expect.stringContaining('too much is in flight')]);

  other.socket.destroy();
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBe(0);
  expect(await outcomes()).toEqual([200, 2000]);
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBe(0);
});

test.runIf(process.platform === 'linux')(
  'a spool file goes when its client does, in the upload or the reply',
  async () => {
    const server = await startGateway();
    onTestFinished(server.stop);
    const target = (descriptor: string) => {
      try {
        return readlinkSync(`/proc/self/fd/${descriptor}`);
      } catch {
        return 'closed meanwhile';
      }
    };
    const openSpools = () => readdirSync('/proc/self/fd').filter((descriptor) => target(descriptor).includes('.spool'));
    const body = LINE.repeat(24_000);

    for (const missingBytes of [1000, 0]) {
      const { socket } = await openSocket(server.url);
      socket.pause().write(postHead(PATH, `content-length: ${body.length + missingBytes}`) + body);
      await expect.poll(openSpools, { timeout: 30_000 }).toHaveLength(1);
      if (missingBytes === 0) await expect.poll(() => socket.readableLength, { timeout: 30_000 }).toBeGreaterThan(0);
      socket.destroy();
      await expect.poll(openSpools, { timeout: 10_000 }).toHaveLength(0);
    }
    await expect.poll(() => metricOf(server.gateway, 'requests_total', { code: 'cancelled' })).toBe(2);
  },
);
