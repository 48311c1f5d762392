import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { sumOf } from '../../src/base/lists.js';
import { setMemory } from '../../src/base/memory-bounds.js';
import { planStreams } from '../../src/cli/wiring/stream-config.js';
import { Inbox } from '../../src/stream/pubsub/inbox.js';
import { Stream } from '../../src/stream/stream.js';
import { EVENT, openWorld, type Replica, type World } from '../support/datasets.js';
import { standInForKafka } from './kafka/stand-in.js';
import { range, until } from './support.js';

const MIB = 2 ** 20;

let world: World;
let replica: Replica;
beforeEach(async () => {
  world = await openWorld();
  replica = await world.replica();
});
afterEach(async () => {
  setMemory();
  await world.close();
});

test.each([
  [100_000, 0],
  [50, 100_000],
])('a backlog in Kafka of %i messages comes in batches of a share of the memory', async (count, width) => {
  const cluster = standInForKafka(1);
  const [log] = cluster.create('t');
  log.messages = range(count).map((id) => ({ value: Buffer.from(`{"id":${id},"k":0}`.padEnd(width)), leaderEpoch: 0 }));
  setMemory(256 * MIB);
  const kafka = { bootstrapServers: 'stand-in', subscribe: 't', startingOffsets: 'earliest' };
  const entry = { kafka, from: 'json', schema: EVENT };
  const [plan] = planStreams({ a: entry, b: entry, c: entry, d: entry }, replica.context);
  const store = vi.spyOn(plan.destination, 'store');
  const stream = new Stream({ ...plan, waitsForSetup: false, warn() {} });
  const run = stream.run();
  await until(() => stream.status().records === count);
  stream.stop();
  await run;

  // The last poll of a batch may pass the share by an eighth, and by one message.
  const largest = Math.max(...store.mock.calls.map(([{ bytes }]) => bytes));
  expect(largest).toBeLessThanOrEqual(1.125 * MIB + width);
  expect(cluster.consumers[0].settings).toMatchObject({
    'queued.max.messages.kbytes': 1024,
    'queued.min.messages': 1024,
  });
});

test.each([10, 200_000])('Pub/Sub is not pulled past the share of the memory by messages of %i bytes', async (size) => {
  let pulled = 0;
  const data = Buffer.alloc(size);
  const pull = async (count: number) => range(count).map(() => ({ message: { messageId: String(pulled++), data } }));
  const subscription = { ackDeadlineSeconds: 60, pull, cancelPulls() {}, lease() {} };
  const defaults = { numFetchPartitions: 4, maxRecordsPerFetch: 1000, maxBytesPerTrigger: 4 * MIB, commits: true };
  const inbox = new Inbox(subscription as never, { ...defaults, maxBatchBytes: MIB } as never, {} as never);
  onTestFinished(() => inbox.close());
  inbox.hold(false);
  for (const _ of range(3)) {
    await until(() => inbox.readyBytes >= MIB || inbox.ready.length >= 1024);
    expect(inbox.size).toBeLessThanOrEqual(2048);
    expect(sumOf(inbox.ready, (message) => message.data.length)).toBeLessThanOrEqual(2 * MIB + 4 * size);
    inbox.release(inbox.take(() => true));
  }
});
