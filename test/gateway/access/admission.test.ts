import { readdirSync, readlinkSync } from 'node:fs';
import { deflateRawSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { encodeBlock, encodeHeader, newSync } from '../../../src/pipeline/container/write.js';
import { startGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { metricOf } from '../../support/metrics.js';
import { openSocket, postHead } from '../../support/raw-http.js';

const PATH = '/v1/to_avro?schema=%22string%22';
const LINE = `"${'x'.repeat(997)}"\n`;

test('past the bound large requests get 503 before they upload, while small ones and probes go on', async () => {
  const server = await startGateway({ maxInFlightBytes: '4MB' });
  onTestFinished(server.stop);
  async function startUpload() {
    const upload = await openSocket(server.url);
    upload.socket.write(postHead(PATH, 'content-length: 5000000', 'expect: 100-continue'));
    await expect.poll(upload.received).not.toBe('');
    return upload;
  }

  // Alone, it is let in although it is past the bound.
  const first = await startUpload();
  expect(first.received()).toContain('100 Continue');
  expect((await startUpload()).received()).toMatch(/^HTTP\/1.1 503.*retry-after: 1.*overloaded/s);
  expect((await server.fetch(PATH, { body: gzipSync(LINE.repeat(2000)) })).status).toBe(503);
  expect((await server.fetch(PATH, { json: 'small' })).status).toBe(200);
  expect((await server.fetch('/readyz')).status).toBe(200);

  first.socket.destroy();
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBe(0);
  expect((await server.fetch(PATH, { body: Buffer.from(LINE.repeat(2000)) })).status).toBe(200);
});

test('what a small request grows to counts too: a decompressed block, or a list of payloads', async () => {
  const server = await startGateway({ maxInFlightBytes: '4MB' });
  const codec = grpcClient(server.grpcAddress, 'CodecService');
  onTestFinished(() => server.stop());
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
    await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBe(before);
    const call = codec.call('ToAvro', { schema, payloads: Array(2000).fill(Buffer.from('{}')) });
    return [reply.status, await call.then(({ records }) => records).catch(({ details }) => details)];
  }

  const other = await openSocket(server.url);
  other.socket.write(postHead(PATH, 'content-length: 2000000', 'expect: 100-continue'));
  await expect.poll(other.received).toContain('100 Continue');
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
