import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { convert } from '../src/index.js';
import { startGateway, type TestGateway } from './support/gateway.js';
import { grpcClient } from './support/grpc.js';
import { metricOf } from './support/metrics.js';

// Memory is overwritten as it is released, so that whoever still reads it is found out at once.
vi.mock('../src/pipeline/memory.js', async (importOriginal) => {
  const memory = await importOriginal<typeof import('../src/pipeline/memory.js')>();
  function release(bytes) {
    if (memory.isGivenUp(bytes) && bytes.length > 0) new Uint8Array(bytes.buffer).fill(0xee);
    memory.release(bytes);
  }
  return { ...memory, release, recycle: (bytes) => release(memory.spare(bytes)) };
});

const schema = JSON.stringify({ type: 'record', name: 'Note', fields: [{ name: 'text', type: 'string' }] });
// On each side of the sizes at which memory is reused, work goes to a thread, and a body is cut, streamed or spooled.
const BATCHES = [10, 20, 60, 600, 1200, 2500, 9000].map((kilobytes) =>
  Array.from({ length: kilobytes }, (_, row) => JSON.stringify({ text: ''.padEnd(1000, `${kilobytes}.${row} `) })),
);
const textOf = (lines) => `${lines.join('\n')}\n`;

let server: TestGateway;
let codec: ReturnType<typeof grpcClient>;
beforeAll(async () => {
  server = await startGateway();
  codec = grpcClient(server.grpcAddress, 'CodecService');
});
afterAll(async () => {
  codec.close();
  await server.stop();
});

async function http(path, query = {}, body?) {
  const response = await server.fetch(`/v1/${path}?${new URLSearchParams(query)}`, { body });
  expect(response.status).toBe(200);
  return Buffer.from(await response.arrayBuffer());
}

const ROUND_TRIPS = {
  async 'an HTTP reply'(lines) {
    return http('from_avro', {}, await http('to_avro', { schema, compression: 'snappy' }, textOf(lines)));
  },
  async 'a gRPC reply'(lines) {
    const request = { schema, from: 'json', payloads: lines.map((line) => Buffer.from(line)) };
    return textOf((await codec.call('Convert', request)).payloads);
  },
  async 'a dataset'(lines) {
    const path = `datasets/notes-${lines.length}/records`;
    await http(path, { schema, mode: 'PERMISSIVE' }, textOf([...lines, '{"text":1}']));
    return http(path);
  },
  async "a library caller's buffer"(lines) {
    const file = await convert({ schema, to: 'avro', compression: 'uncompressed' }, textOf(lines));
    await convert({}, file);
    return convert({}, file);
  },
};

test.each(Object.keys(ROUND_TRIPS))('%s holds its own bytes while memory is reused', async (name) => {
  const results = await Promise.all(BATCHES.map(ROUND_TRIPS[name]));
  expect(results.map((result, index) => String(result) === textOf(BATCHES[index]))).not.toContain(false);
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes')).toBe(0);
});
