import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveSettings } from '../src/cli/settings/resolve.js';
import { SETTINGS } from '../src/cli/settings/settings.js';
import { openSession } from '../src/pipeline/duckdb/session.js';
import { ReadAhead } from '../src/pipeline/read-ahead.js';
import { residentDataBytes } from '../src/pipeline/resident-data.js';
import { belongsOnThread } from '../src/pipeline/threads/placement.js';
import { runOnThreadFor, withdrawTasks } from '../src/pipeline/threads/pool.js';
import { spawnGateway, startGateway } from './support/gateway.js';
import { metricOf } from './support/metrics.js';
import { openSocket } from './support/raw-http.js';

const MIB = 2 ** 20;

async function start() {
  const server = await startGateway({ memory: '256MiB' });
  onTestFinished(server.stop);
  return server;
}

async function registerWide(server) {
  const fields = Array.from({ length: 200 }, (_, at) => ({ name: `f${at}`, type: ['null', 'int'], default: null }));
  const items = { type: 'array', items: { type: 'record', name: 'Wide', fields } };
  const schema = JSON.stringify({ type: 'record', name: 'R', fields: [{ name: 'items', type: items }] });
  await server.fetch('/subjects/wide/versions', { json: { schema } });
}

test('the bounds follow memory, or the limit of the container, unless they are given', async () => {
  const limit = vi.spyOn(process, 'constrainedMemory');
  onTestFinished(() => limit.mockRestore());
  const small = { memory: 256 * MIB, maxInFlightBytes: 24 * MIB, maxRecordBytes: 4 * MIB, maxSchemaBytes: MIB };
  for (const none of [0, 2 ** 64]) {
    limit.mockReturnValue(none);
    expect(await resolveSettings(SETTINGS, {}, {})).toMatchObject({ memory: undefined, maxInFlightBytes: 256 * MIB });
    expect(await resolveSettings(SETTINGS, {}, { SERDEGATE_MEMORY: '256MiB' })).toMatchObject(small);
  }
  limit.mockReturnValue(256 * MIB);
  expect(await resolveSettings(SETTINGS, {}, {})).toMatchObject(small);
  expect(await resolveSettings(SETTINGS, { memory: '8GiB', maxInFlightBytes: '1MiB' }, {})).toMatchObject({
    maxInFlightBytes: MIB,
    maxRecordBytes: 16 * MIB,
  });
});

test('a small record that would grow past its share of memory is refused', async () => {
  const server = await start();
  await registerWide(server);
  const convert = (count: number) =>
    server.fetch('/v1/to_avro?subject=wide', { json: { items: Array(count).fill({}) } });
  expect((await convert(2000)).status).toBe(200);
  // Each item takes 3.2 kB, so these would take 10 MB.
  expect(await (await convert(3000)).json()).toMatchObject({
    code: 'limit_exceeded',
    path: expect.stringMatching(/^items/),
  });
});

test('stalled readers are charged before they scan, do not lock others out, and free it all when they leave', async () => {
  const server = await start();
  const schema = JSON.stringify({ type: 'record', name: 'R', fields: [{ name: 'text', type: 'string' }] });
  const body = `{"text":"${'x'.repeat(1000)}"}\n`.repeat(30_000);
  await server.fetch(`/v1/datasets/large/records?schema=${schema}`, { body });
  const readers = await Promise.all(Array.from({ length: 48 }, () => openSocket(server.url)));
  for (const { socket } of readers)
    socket.pause().write('GET /v1/datasets/large/records HTTP/1.1\r\nhost: localhost\r\n\r\n');
  await expect.poll(() => metricOf(server.gateway, 'waiting_requests'), { timeout: 10_000 }).toBeGreaterThan(30);
  expect(await metricOf(server.gateway, 'in_flight_bytes')).toBeLessThan(24 * MIB);

  await expect.poll(() => metricOf(server.gateway, 'waiting_requests'), { timeout: 20_000 }).toBe(0);
  // It takes a moment to tell that a reader has stalled, but far less than the 30 seconds of its timeout.
  const read = async () => (await (await server.fetch('/v1/datasets/large/records')).text()).length;
  await expect.poll(read, { timeout: 15_000 }).toBe(body.length);
  for (const { socket } of readers) socket.destroy();
  await expect.poll(() => metricOf(server.gateway, 'in_flight_bytes'), { timeout: 10_000 }).toBe(0);
});

test.runIf(process.platform === 'linux')('with no limit set, memory is given back once the load has gone', async () => {
  const server = await spawnGateway();
  onTestFinished(async () => void (await server.stop()));
  const resident = () => residentDataBytes(server.child.pid!);
  const atStart = resident();
  await registerWide(server);
  // These take 64 MB of the main thread's tape.
  const convert = async () => {
    const reply = await server.fetch('/v1/to_avro?subject=wide', { json: { items: Array(20_000).fill({}) } });
    return Buffer.from(await reply.arrayBuffer());
  };
  const converted = await convert();
  expect(converted.length).toBeGreaterThan(20_000 * 200);
  expect(resident()).toBeGreaterThan(atStart + 60 * MIB);
  await expect.poll(resident, { timeout: 20_000 }).toBeLessThan(atStart + 16 * MIB);
  expect((await convert()).equals(converted)).toBe(true);
});

test.each([false, true])('a reader of large records is charged for their copies (sealed: %s)', async (isSealed) => {
  const server = await start();
  const schema = JSON.stringify({ type: 'record', name: 'R', fields: [{ name: 'text', type: 'string' }] });
  const body = `{"text":"${'x'.repeat(3_000_000)}"}`;
  for (let row = 0; row < 8; row++) await server.fetch(`/v1/datasets/large/records?schema=${schema}`, { body });
  if (isSealed) await server.fetch('/v1/datasets/large/flush', { method: 'POST' });
  const reply = await server.fetch('/v1/datasets/large/records');
  expect(await metricOf(server.gateway, 'in_flight_bytes')).toBeGreaterThan(8 * MIB);
  expect((await reply.text()).length).toBe(8 * (body.length + 1));
});

test('with little memory, Parquet is the same as with plenty', async () => {
  const files = [];
  // The test runner's own memory would leave DuckDB no room.
  for (const flags of [['--memory', '256MiB'], []]) {
    const server = await spawnGateway(flags);
    const schema = JSON.stringify({ type: 'record', name: 'R', fields: [{ name: 'id', type: 'int' }] });
    const reply = await server.fetch(`/v1/convert?to=parquet&schema=${schema}`, { json: [{ id: 1 }, { id: 2 }] });
    files.push(Buffer.from(await reply.arrayBuffer()).toString('latin1'));
    await server.stop();
  }
  expect(files[0]).toMatch(/^PAR1.*PAR1$/s);
  expect(files[0]).toBe(files[1]);
});

test('jobs borrow the segments that they start ahead from one stock, and each may always have one', () => {
  const jobs = Array.from({ length: 48 }, () => new ReadAhead());
  function fill(job: ReadAhead): number {
    let running = 0;
    while (job.allows(running)) running++;
    return running;
  }
  const [first, ...others] = jobs.map(fill);
  expect(first).toBeGreaterThan(4);
  expect(others).toEqual([first, first, ...Array(45).fill(1)]);
  for (const job of jobs) job.end();
  expect(fill(jobs[47])).toBe(first);
  jobs[47].end();
});

test('threads serve jobs in rotation, and drop the tasks of one that has ended', async () => {
  const [long, short] = [{}, {}];
  const finished: object[] = [];
  const run = (owner: object) =>
    runOnThreadFor(owner, 'compressHere', 'deflate', Buffer.alloc(100_000)).then(() => finished.push(owner));
  await Promise.all(Array.from({ length: 12 }, () => run({})));
  finished.length = 0;
  for (let count = 0; count < 500; count++) void run(long);
  await run(short);
  withdrawTasks(long);
  await run(short);
  await setTimeout(100);
  expect(finished.length).toBeLessThan(250);
});

test.runIf(process.platform === 'linux')(
  "DuckDB's process ends when it and the gateway together near memory",
  async () => {
    const bounds = { maxGrowthBytes: 1024 * MIB, memoryBytes: residentDataBytes(process.pid) + 200 * MIB };
    const session = await openSession({ feature: 'SQL', bounds });
    onTestFinished(() => session.close());
    expect(await session.run('SELECT 1')).toEqual([[1]]);
    await expect(session.run('SELECT len(range(80000000))')).rejects.toMatchObject({ code: 'overloaded' });
  },
);

test('with little memory, a large record starts no worker thread', async () => {
  await start();
  expect(belongsOnThread(3 * MIB, 3 * MIB)).toBe(false);
});

test('with little memory, only two of the largest schemas stay parsed', async () => {
  const server = await start();
  for (const name of ['A', 'B', 'C', 'D']) {
    const schema = JSON.stringify({ type: 'record', name, doc: 'x'.repeat(900_000), fields: [] });
    await server.fetch(`/subjects/${name}/versions`, { json: { schema } });
    expect((await server.fetch(`/v1/to_avro?subject=${name}`, { json: {} })).status).toBe(200);
  }
  expect(await metricOf(server.gateway, 'cached_schemas')).toBe(2);
});
