// The real client against faults that the mock cluster can be made to show.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DatasetDestination } from '../../../src/stream/destination.js';
import { parseLines, range, until } from '../../stream/support.js';
import { EVENT, openWorld } from '../../support/datasets.js';
import { spawnGateway, startGateway } from '../../support/gateway.js';
import { CLIENT_SECRET, startOAuthServer } from '../../support/oauth.js';
import { buildKafkaAddon, startKafka } from '../support/kafka.js';
import { startProducer } from '../support/kafka-clients.js';
import { startKafkaWithSasl } from '../support/kafka-sasl.js';
import {
  configFile,
  event,
  ingest,
  QUICK_GROUP,
  RAW_EVENT_FLAGS,
  RAW_EVENTS,
  scratch,
  startStream,
} from './support.js';

const [FIND_COORDINATOR, HEARTBEAT] = [10, 12];
const [UNKNOWN_TOPIC, TOPIC_DENIED, GROUP_DENIED, FENCED] = [3, 29, 30, 82];
const WAIT = { timeout: 90_000, interval: 100 };

beforeAll(buildKafkaAddon);

/** A cluster of its own, whose topic `t` has a message in each of four partitions. */
async function setUp({ onTestFinished }) {
  const kafka = await startKafka();
  const { bootstrapServers } = kafka;
  const send = async (ids: number[], partition?: number) => {
    const producer = await startProducer(bootstrapServers);
    await producer.send('t', ids.map(event), partition).finally(producer.close);
  };
  await send(range(4));
  const world = await openWorld();
  const replica = await world.replica();
  const streams: { stop(): Promise<void> }[] = [];
  onTestFinished(async () => {
    await Promise.allSettled(streams.map((stream) => stream.stop()));
    await Promise.all([world.close(), kafka.stop()]);
  });
  const source = { bootstrapServers, subscribe: 't', startingOffsets: 'earliest', client: QUICK_GROUP };
  const start = async (typed = {}, mode = {}) => {
    const stream = await startStream('kafka', { ...source, ...typed }, replica, mode);
    streams.push(stream);
    return stream;
  };
  return { kafka, send, replica, source, start };
}

describe.concurrent('faults', () => {
  test('a fenced consumer is replaced', async (context) => {
    const { kafka, send, replica, start } = await setUp(context);
    const stream = await start({ client: { ...QUICK_GROUP, 'group.instance.id': 'one' } });
    await until(() => stream.status().records === 4, 90_000);
    await kafka.control('push_request_errors', HEARTBEAT, 1, FENCED);
    await context.expect.poll(() => stream.status().error?.detail, WAIT).toContain('fenced');
    await send(range(4, 4));
    await context.expect.poll(stream.status, WAIT).toMatchObject({ state: 'running', records: 8 });
    expect(await replica.ids('d')).toEqual(range(8));
  });

  test('a denied group shows until it is granted, and stops no run that joins none', async (context) => {
    const { kafka, source } = await setUp(context);
    await kafka.control('push_request_errors', FIND_COORDINATOR, 1000, ...Array(1000).fill(GROUP_DENIED));
    const flags = ['kafka', '--bootstrap-servers', kafka.bootstrapServers, '--subscribe', 't', '--available-now'];
    expect(parseLines((await ingest(...flags, ...RAW_EVENT_FLAGS)).stdout)).toHaveLength(4);
    expect(await ingest(...flags, ...RAW_EVENT_FLAGS, '--dataset', 'd', '--data-dir', scratch())).toMatchObject({
      status: 0,
      stderr: 'serdegate: stored 4 records\n',
    });
    const gateway = await startGateway({ streams: { d: { kafka: source, ...RAW_EVENTS } } });
    const status = async () => (await gateway.fetch('/v1/streams/d')).json();
    await until(async () => (await status()).error, 90_000);
    await sleep(4000);
    expect(await status()).toMatchObject({ state: 'retrying', error: { code: 'broker_refused' } });
    await kafka.control('clear_request_errors', FIND_COORDINATOR);
    await context.expect.poll(status, WAIT).toMatchObject({ state: 'running', records: 4 });
    await gateway.stop();
  });

  test('a topic that is denied for a while is waited for', async (context) => {
    const { kafka, send, start } = await setUp(context);
    const stream = await start();
    await until(() => stream.status().records === 4, 90_000);
    await kafka.control('topic_set_error', 't', TOPIC_DENIED);
    await context.expect.poll(() => stream.status().error?.code, WAIT).toBe('broker_refused');
    // The mock denies a topic only in its metadata, and goes on serving fetches.
    await sleep(8000);
    expect(stream.status().state).not.toBe('failed');
    await kafka.control('topic_set_error', 't', 0);
    await send(range(4, 4));
    await context.expect.poll(stream.status, WAIT).toMatchObject({ state: 'running', records: 8 });
  });

  test("a position past the end of its leader epoch is a loss, and one at that end isn't", async (context) => {
    const { kafka, send, replica, start } = await setUp(context);
    const drain = async () => {
      const stream = await start({}, { availableNow: true });
      await until(() => /stopped|failed/.test(stream.status().state), 90_000);
      return stream.status();
    };
    await drain();
    const checkpoint = await new DatasetDestination(replica.context, 'd', {}).checkpoint('kafka');
    const [key, first] = [...(await checkpoint.read())].find(([name]) => name.endsWith('/t/0'))!;
    await kafka.control('partition_set_leader', 't', 0, 1);
    await send(range(10, 4), 0);
    expect(await drain()).toMatchObject({ state: 'stopped', records: 10 });
    // The mock cannot cut a log. This is the position of a stream that read 5 messages which the new leader lacks.
    const from = (await checkpoint.read([key])).get(key);
    await checkpoint.move([{ key, from, to: first.replace('1@', '6@') }]);
    const lost = {
      state: 'failed',
      records: 0,
      error: { code: 'data_loss', detail: expect.stringContaining('it was cut') },
    };
    expect(await drain()).toMatchObject(lost);
    await context.expect.poll((await start()).status, WAIT).toMatchObject(lost);
  });

  test.for([false, true])('an offline partition holds up no other (read before: %s)', async (wasRead, context) => {
    const { kafka, send, replica, start } = await setUp(context);
    if (wasRead) {
      const earlier = await start({}, { availableNow: true });
      await until(() => earlier.status().state === 'stopped', 90_000);
    }
    await send(range(4, 4));
    await kafka.control('partition_set_leader', 't', 1, -1);
    const stream = await start();
    const error = { detail: expect.stringContaining('no leader answers for t/1') };
    await context.expect.poll(stream.status, WAIT).toMatchObject({ records: wasRead ? 3 : 6, error });
    await kafka.control('partition_set_leader', 't', 1, 1);
    await context.expect.poll(stream.status, WAIT).toMatchObject({ state: 'running', records: wasRead ? 4 : 8 });
    expect(await replica.ids('d')).toEqual(range(8));
  });

  test('publishing to a missing topic is a 404, until the topic is there', async (context) => {
    const { kafka } = await setUp(context);
    await kafka.control('topic_set_error', 'later', UNKNOWN_TOPIC);
    const target = { kafka: { bootstrapServers: kafka.bootstrapServers }, schema: EVENT };
    const gateway = await startGateway({ topics: { later: target } });
    const publish = async () => (await gateway.fetch('/v1/topics/later', { json: { id: 1, k: 0 } })).status;
    expect([await publish(), await publish()]).toEqual([404, 404]);
    await kafka.control('topic_set_error', 'later', 0);
    await context.expect.poll(publish, WAIT).toBe(200);
    await gateway.stop();
  });
});

describe('behind SASL', () => {
  let kafka: Awaited<ReturnType<typeof startKafkaWithSasl>>;
  beforeAll(async () => {
    kafka = await startKafkaWithSasl();
  });
  afterAll(() => kafka.stop());

  const client = { 'security.protocol': 'sasl_plaintext' };

  test("no batch of messages is larger than a topic's limit is likely to be", async () => {
    const schema = '{"type":"record","name":"R","fields":[{"name":"text","type":"string"}]}';
    const gateway = await startGateway({
      topics: { big: { kafka: { bootstrapServers: kafka.bootstrapServers }, schema } },
    });
    const reply = await gateway.fetch('/v1/topics/big', { json: Array(3000).fill({ text: 'x'.repeat(1000) }) });
    expect((await reply.json()).published).toBe(3000);
    await gateway.stop();
    expect(kafka.largestProduceBytes).toBeLessThan(20_000);
  });

  test('OAuth tokens are refreshed, an outage of their issuer shows and passes, and no secret does', async () => {
    const issuer = await startOAuthServer(4);
    const access = {
      bootstrapServers: kafka.bootstrapServers,
      client,
      oauthTokenUrl: issuer.tokenUrl,
      oauthClientId: 'lake',
      oauthClientSecret: CLIENT_SECRET,
      oauthExtensions: { logicalCluster: 'lkc-1' },
    };
    const gateway = await startGateway({
      topics: { t: { kafka: access, schema: EVENT } },
      streams: {
        d: { kafka: { ...access, subscribe: 't', startingOffsets: 'earliest' }, ...RAW_EVENTS },
        wrong: { kafka: { ...access, subscribe: 't', oauthClientSecret: 'hunter3' }, ...RAW_EVENTS },
      },
    });
    const status = async (name = 'd') => (await gateway.fetch(`/v1/streams/${name}`)).json();
    const publish = async (id: number) => (await gateway.fetch('/v1/topics/t', { json: { id, k: 0 } })).status;
    expect(await publish(0)).toBe(200);
    await expect.poll(status, WAIT).toMatchObject({ records: 1 });
    const next = issuer.issued + 1;
    await expect.poll(() => kafka.logins, WAIT).toContain(`auth=Bearer token-${next} logicalCluster=lkc-1`);
    // A broker refuses the last token once it has expired.
    [issuer.isDown, kafka.isRefusing] = [true, true];
    await expect.poll(async () => (await status()).error?.detail, WAIT).toContain('HTTP 503');
    [issuer.isDown, kafka.isRefusing] = [false, false];
    await expect.poll(() => publish(1), WAIT).toBe(200);
    await expect.poll(status, WAIT).toMatchObject({ state: 'running', records: 2 });
    const wrong = await status('wrong');
    expect(wrong.error).toMatchObject({ code: 'broker_refused', detail: expect.stringContaining('invalid_client') });
    await gateway.stop();
    expect(JSON.stringify([wrong, gateway.logs])).not.toMatch(/hunter|token-\d/);
  });

  test("MSK gets a token from Amazon's signer, and its refusal shows without it", async () => {
    const env = {
      AWS_ACCESS_KEY_ID: 'AKIAFAKE',
      AWS_SECRET_ACCESS_KEY: 'hunter2',
      AWS_PROFILE: '',
      AWS_EC2_METADATA_DISABLED: 'true',
    };
    const source = { bootstrapServers: kafka.bootstrapServers, client, mskRegion: 'eu-west-1', subscribe: 'msk' };
    kafka.isRefusing = true;
    const gateway = await spawnGateway(['--config', configFile({ streams: { d: { kafka: source, ...RAW_EVENTS } } })], {
      env,
    });
    const status = async () => (await gateway.fetch('/v1/streams/d')).json();
    await expect.poll(async () => (await status()).error?.code, WAIT).toBe('broker_refused');
    const token = kafka.logins.at(-1)!.replace('auth=Bearer ', '');
    expect(JSON.stringify(await status())).not.toContain(token);
    expect(Object.fromEntries(new URL(Buffer.from(token, 'base64url').toString()).searchParams)).toMatchObject({
      Action: 'kafka-cluster:Connect',
      'X-Amz-Credential': expect.stringMatching(/^AKIAFAKE\/\d+\/eu-west-1\/kafka-cluster\//),
    });
    kafka.isRefusing = false;
    await expect.poll(async () => (await status()).state, WAIT).toBe('running');
    await gateway.stop();
  });
});
