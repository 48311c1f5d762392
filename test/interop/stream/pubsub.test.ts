import { generateKeyPairSync } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PubSub } from '@google-cloud/pubsub';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PubSubClient } from '../../../src/stream/pubsub/client.js';
import { Subscription } from '../../../src/stream/pubsub/subscription.js';
import { parseLines, range, until } from '../../stream/support.js';
import { crash, EVENT, openWorld } from '../../support/datasets.js';
import { startGateway } from '../../support/gateway.js';
import { run } from '../support/install.js';
import { type PubSubEmulator, startPubSub } from '../support/pubsub.js';
import { event, idsOf, ingest, RAW_EVENT_FLAGS, recordsIn, scratch, startStream, unique } from './support.js';

const projectId = 'shop';
let emulator: PubSubEmulator;
let pubSub: PubSub;
beforeAll(async () => {
  emulator = await startPubSub();
  pubSub = new (await import('@google-cloud/pubsub')).PubSub({ projectId });
});
afterAll(async () => {
  await pubSub.close();
  await emulator.stop();
});

/** A topic and a subscription of one name. */
async function createTopic(label: string, subscription = {}, metadata = {}) {
  const name = unique(label);
  const [topic] = await pubSub.createTopic({ name, ...metadata });
  await topic.createSubscription(name, { ackDeadlineSeconds: 10, ...subscription });
  const publish = (messages: Buffer[]) => Promise.all(messages.map((data) => topic.publishMessage({ data })));
  return { name, topic, publish };
}
const now = (subscription: string, ...flags: string[]) =>
  ingest(
    'pubsub',
    '--project-id',
    projectId,
    '--subscription-id',
    subscription,
    '--available-now',
    ...(flags.includes('--max-fetch-period') ? [] : ['--max-fetch-period', '2s']),
    ...flags,
  );
/** A large pull may take longer than the short period that keeps the other tests quick. */
const DEFAULT_PERIOD = ['--max-fetch-period', '10s'];
const printedIds = async (...args: Parameters<typeof now>) => idsOf(parseLines((await now(...args)).stdout));

describe.concurrent('Pub/Sub', () => {
  test('leases outlast a stalled store, and a small bound on bytes does not stall the stream', async () => {
    const { name, publish } = await createTopic('leases', { enableExactlyOnceDelivery: true });
    const world = await openWorld();
    const replica = await world.replica({ sealAfterMs: 30_000 });
    const stalled = replica.stallAt('before commit');
    const settings = { projectId, subscriptionId: name, maxBytesPerTrigger: '100', maxRecordsPerFetch: '20' };
    const stream = await startStream('pubsub', settings, replica);
    await publish(range(10).map(event));
    const wake = await stalled;
    await sleep(15_000);
    await publish(range(990, 10).map(event));
    await until(() => stream.status().sizeOfRecordsReadyToProcess! >= 100);
    await sleep(500);
    expect(stream.status().lag).toBeLessThan(200);
    wake();
    await until(() => stream.status().records === 1000, 90_000);
    expect(stream.status()).toMatchObject({ numDuplicatesSinceStreamStart: 0, numRecordsReadyToProcess: 0 });
    await stream.stop();
    expect(await replica.ids('d')).toEqual(range(1000));
    expect(await printedIds(name, ...RAW_EVENT_FLAGS)).toEqual([]);
    await world.close();
  });

  test('nothing is acknowledged before it is durable', async () => {
    const { name, publish } = await createTopic('durable');
    const world = await openWorld();
    const replica = await world.replica();
    const stream = await startStream('pubsub', { projectId, subscriptionId: name }, replica);
    await until(() => stream.status().state === 'running');
    replica.watch = () => Promise.reject(crash());
    await publish(range(5).map(event));
    await until(() => stream.status().state === 'retrying');
    await stream.stop();
    expect(await printedIds(name, ...RAW_EVENT_FLAGS)).toEqual(range(5));
    await world.close();
  });

  test('--available-now waits for the messages that a dead consumer holds', async () => {
    const { name, publish } = await createTopic('orphans');
    await publish(range(5).map(event));
    const dead = await PubSubClient.connect({ projectId });
    expect(await (await Subscription.open(dead, name)).pull(5, 30_000)).not.toEqual([]);
    await dead.close();
    expect(await printedIds(name, ...RAW_EVENT_FLAGS, '--commit')).toEqual(range(5));
  });

  test('redeliveries are dropped across restarts, until their window has passed', async () => {
    const { name, publish } = await createTopic('again', { retainAckedMessages: true });
    const [, , bad] = await publish([event(0), event(1), Buffer.from([1])]);
    const dataDir = scratch();
    const store = async (...flags: string[]) =>
      (await now(name, ...RAW_EVENT_FLAGS, '--dataset', 'd', '--data-dir', dataDir, ...flags)).stderr;
    expect(await store('--include-metadata')).toMatch(
      /^serdegate: stored 2 records; dead letters: 1\n.* 1 with \w+, such as: k: .*\n.*_dead_letters\n$/,
    );
    expect((await recordsIn(dataDir, 'd/_dead_letters'))[0].origin).toMatchObject({ messageId: bad });
    expect((await recordsIn(dataDir, 'd'))[0]).toMatchObject({ _messageId: expect.any(String), _attributes: {} });
    await pubSub.subscription(name).seek(new Date(0));
    expect(await store('--deduplication-window', '0s')).toBe('serdegate: stored 0 records; duplicates: 3\n');
    await store();
    await pubSub.subscription(name).seek(new Date(0));
    expect(await store()).toMatch(/^serdegate: stored 2 records; dead letters: 1\n/);
  });

  test('a preview takes nothing, and shows the raw row when there is no schema', async () => {
    const { name, topic } = await createTopic('look');
    const messageId = await topic.publishMessage({ data: Buffer.from([0, 255]), attributes: { a: 'é' } });
    const row = {
      messageId,
      payload: 'AP8=',
      attributes: '{"a":"é"}',
      publishTimestampInMillis: expect.closeTo(Date.now(), -5),
    };
    expect(parseLines((await now(name)).stdout)).toEqual([row]);
    expect(parseLines((await now(name, '--commit')).stdout)).toEqual([row]);
    expect((await now(name)).stdout).toBe('');
  });

  test('a preview through a copy counts as no delivery, and leaves nothing behind when its pipe closes', async () => {
    const { topic: graveyard } = await createTopic('graveyard');
    const deadLetterPolicy = { deadLetterTopic: graveyard.name, maxDeliveryAttempts: 5 };
    const { name, topic, publish } = await createTopic('strict', { deadLetterPolicy });
    const look = `dist/serdegate.js ingest pubsub --project-id ${projectId} --subscription-id ${name}`;
    const timer = setInterval(() => publish([event(7)]), 200);
    const shown = run('bash', ['-c', `set -o pipefail; timeout 120 "${process.execPath}" ${look} | head -1`]);
    expect(JSON.parse(await shown.finally(() => clearInterval(timer)))).toMatchObject({ payload: 'DgI=' });
    expect((await topic.getSubscriptions())[0]).toHaveLength(1);
    expect((await pubSub.getSnapshots())[0].filter(({ metadata }) => metadata?.topic === topic.name)).toEqual([]);
    const client = await PubSubClient.connect({ projectId });
    const pulled = await (await Subscription.open(client, name)).pull(50, 30_000).finally(() => client.close());
    expect(new Set(pulled.map(({ deliveryAttempt }) => deliveryAttempt))).toEqual(new Set([1]));
  });

  test.each([
    ['loses acknowledgements', {}, 7 * 24 + 1],
    ['keeps what is acknowledged', { enableExactlyOnceDelivery: true, retainAckedMessages: true }, 7 * 24 + 1],
    ['delivers exactly once', { enableExactlyOnceDelivery: true }, 1],
  ])('an id is kept while it may come again from a subscription that %s', async (label, settings, hours) => {
    const { name, publish } = await createTopic(label.replaceAll(' ', '-'), settings);
    await publish([event(0)]);
    const world = await openWorld();
    const replica = await world.replica();
    const stream = await startStream('pubsub', { projectId, subscriptionId: name }, replica);
    await until(() => stream.status().records === 1, 90_000);
    await stream.stop();
    const marks = await replica.datasets.storage.catalog.db.selectFrom('stream_marks').selectAll().execute();
    expect(marks.map(({ expires_ms }) => Math.round((expires_ms! - Date.now()) / 3_600_000))).toEqual([hours]);
    await world.close();
  });

  test('--available-now takes all that waits under an ordering key behind a stalled store', async () => {
    const { name } = await createTopic('ordered', { enableMessageOrdering: true });
    const topic = pubSub.topic(name, { messageOrdering: true });
    for (const id of range(3)) await topic.publishMessage({ data: event(id), orderingKey: 'k' });
    const world = await openWorld();
    const replica = await world.replica();
    const stalled = replica.stallAt('before commit');
    const settings = { projectId, subscriptionId: name, maxRecordsPerFetch: '1', maxFetchPeriod: '1s' };
    const stream = await startStream('pubsub', settings, replica, { availableNow: true });
    const wake = await stalled;
    await sleep(16_000);
    wake();
    await until(() => stream.status().records === 3 || stream.status().state === 'stopped', 90_000);
    await stream.stop();
    expect(await replica.ids('d')).toEqual(range(3));
    await world.close();
  });

  test('nothing is published of a request that the service would refuse in part', async () => {
    const { name } = await createTopic('limits');
    const schema = '{"type":"record","name":"R","fields":[{"name":"key","type":"string"}]}';
    const gateway = await startGateway({ topics: { [name]: { pubsub: { projectId }, schema } } });
    const json = [{ key: 'a' }, { key: 'é'.repeat(513) }];
    const refusals = {
      'keyField=key': '1026 bytes in its key',
      'header=a=1&header=a=2': 'given twice',
      'header=Google=1': 'for itself',
      [`header=${'n'.repeat(257)}=1`]: "header's name",
      [`header=a=${'v'.repeat(1025)}`]: "header's value",
      [range(101)
        .map((at) => `header=${at}=`)
        .join('&')]: '101 headers',
    };
    for (const [query, text] of Object.entries(refusals)) {
      expect((await (await gateway.fetch(`/v1/topics/${name}?${query}`, { json })).json()).detail).toContain(text);
    }
    await gateway.stop();
    expect((await now(name)).stdout).toBe('');
  });

  test('a preview of a missing subscription leaves none', async () => {
    const { name, topic } = await createTopic('unmade');
    const outcome = await now(`${name}-new`, '--topic-id', name);
    expect(outcome).toMatchObject({ status: 0, stderr: expect.stringContaining('only new messages') });
    expect((await topic.getSubscriptions())[0]).toHaveLength(1);
  });

  test('the metrics say how much waits for a batch', async () => {
    const { name } = await createTopic('metrics');
    const pubsub = { projectId, subscriptionId: name, endpoint: `http://${emulator.host}` };
    const gateway = await startGateway({ streams: { d: { pubsub } } });
    const metrics = async () => (await gateway.fetch('/metrics')).text();
    await until(
      async () => (await metrics()).includes('serdegate_stream_num_records_ready_to_process{stream="d"} 0'),
      90_000,
    );
    expect(await metrics()).toContain('serdegate_stream_size_of_records_ready_to_process{stream="d"} 0');
    await gateway.stop();
  });

  test('creates a missing subscription with exactly-once delivery, and deletes it if asked', async () => {
    const { name } = await createTopic('fresh');
    const subscription = pubSub.subscription(`${name}-new`);
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const account = [
      '--client-email',
      'lake@shop.example',
      `--private-key=${privateKey.export({ type: 'pkcs8', format: 'pem' })}`,
    ];
    expect(await now(`${name}-new`)).toMatchObject({ status: 1, stderr: expect.stringContaining('give topicId') });
    expect(await now(`${name}-new`, '--topic-id', name, '--commit', ...account)).toMatchObject({
      status: 0,
      stderr: '',
    });
    expect((await subscription.getMetadata())[0]).toMatchObject({
      enableExactlyOnceDelivery: true,
      expirationPolicy: { ttl: null },
    });
    await now(`${name}-new`, '--commit', '--delete-subscription-on-stream-stop');
    expect(await subscription.exists()).toEqual([false]);
  });

  test.each(['BINARY', 'JSON'])("publishes and reads by a topic's own schema, as %s", async (encoding) => {
    const schema = await pubSub.createSchema(unique(`schema-${encoding}`), 'AVRO', EVENT);
    const { name, topic, publish } = await createTopic(
      encoding,
      {},
      { schemaSettings: { schema: await schema.getName(), encoding } },
    );
    await publish([encoding === 'JSON' ? Buffer.from('{"id":0,"k":0}') : event(0)]);
    const [official] = await topic.createSubscription(`${name}-official`);
    const gateway = await startGateway({ topics: { [name]: { pubsub: { projectId } } } });
    const reply = await (
      await gateway.fetch(`/v1/topics/${name}?header=a=b&keyField=id`, { json: { id: 1, k: 1 } })
    ).json();
    await gateway.stop();
    const message = await new Promise((resolve) => official.once('message', resolve));
    await official.close();
    expect(message).toMatchObject({
      id: reply.messages[0].messageId,
      data: encoding === 'JSON' ? Buffer.from('{"id":1,"k":1}') : event(1),
      attributes: { a: 'b' },
      orderingKey: '1',
    });
    expect(await printedIds(name)).toEqual([0, 1]);
  });

  test('publishes a batch larger than one request, and names a missing topic', async () => {
    const { name } = await createTopic('bulk');
    const topics = { [name]: { pubsub: { projectId }, schema: EVENT }, gone: { pubsub: { projectId }, schema: EVENT } };
    const gateway = await startGateway({ topics });
    const json = range(2500).map((id) => ({ id, k: 0 }));
    const { messages } = await (await gateway.fetch(`/v1/topics/${name}`, { json })).json();
    expect((await gateway.fetch('/v1/topics/gone', { json })).status).toBe(404);
    await gateway.stop();
    const rows = parseLines(
      (await now(name, ...RAW_EVENT_FLAGS, '--commit', '--include-metadata', ...DEFAULT_PERIOD)).stdout,
    );
    expect(rows.sort((a, b) => a.id - b.id).map(({ _messageId }) => ({ messageId: _messageId }))).toEqual(messages);
    expect(rows).toHaveLength(2500);
  });
});
