import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseLines, range, until } from '../../stream/support.js';
import { readFolder } from '../../support/avro-files.js';
import { EVENT, openWorld } from '../../support/datasets.js';
import { spawnGateway, startGateway } from '../../support/gateway.js';
import { run } from '../support/install.js';
import { type Kafka, startKafka, startOldKafka } from '../support/kafka.js';
import { startProducer } from '../support/kafka-clients.js';
import { protocPath, runPython } from '../support/python.js';
import { startService } from '../support/service.js';
import {
  configFile,
  event,
  idsOf,
  ingest,
  QUICK_GROUP,
  RAW_EVENT_FLAGS,
  RAW_EVENTS,
  recordsIn,
  scratch,
  startStream,
  unique,
} from './support.js';

const generated = scratch();
let kafka: Kafka;
let producer: Awaited<ReturnType<typeof startProducer>>;
beforeAll(async () => {
  kafka = await startKafka();
  producer = await startProducer(kafka.bootstrapServers);
  await run(await protocPath(), ['-Iexamples/schemas', `--python_out=${generated}`, 'user.proto']);
});
afterAll(async () => {
  await producer.close();
  await kafka.stop();
});

const python = (action: string, topic: string, request: object) =>
  runPython('test/interop/stream/kafka_client.py', {
    action,
    topic,
    brokers: kafka.bootstrapServers,
    generated,
    ...request,
  });
const from = (topic: string) => ['kafka', '--bootstrap-servers', kafka.bootstrapServers, '--subscribe', topic];
const events = (count: number, first = 0) => range(count, first).map(event);
const quickly = Object.entries(QUICK_GROUP).flatMap((pair) => ['--client', pair.join('=')]);
const settingsFor = (subscribe: string) => ({
  bootstrapServers: kafka.bootstrapServers,
  subscribe,
  startingOffsets: 'earliest',
  client: QUICK_GROUP,
});

/** With a producer of its own, which remembers no earlier topic of that name. */
async function sendOnce(topic: string, messages: Buffer[], brokers = kafka.bootstrapServers) {
  const sender = await startProducer(brokers);
  await sender.send(topic, messages).finally(sender.close);
}

describe.concurrent('Kafka', () => {
  test('a tombstone is skipped and counted, and an empty payload is a record', async () => {
    const [topic, dataDir] = [unique('tombstones'), scratch()];
    const first = {
      user: { username: 'a' },
      key: 'k',
      headers: [
        ['h', '1'],
        ['h', '2'],
      ],
    };
    await python('produce', topic, {
      batches: [{ messages: [first, {}, { user: { username: 'b' } }, { hex: '' }, {}] }],
    });
    const flags = [...from(topic), '--group-id', topic, '--available-now', '--include-metadata', '--from', 'protobuf'];
    flags.push('--schema', 'examples/schemas/user.proto', '--framing', 'raw', '--dataset', 'u', '--data-dir', dataDir);
    expect(await ingest(...flags)).toMatchObject({ status: 0, stderr: 'serdegate: stored 3 records; tombstones: 2\n' });
    expect(await recordsIn(dataDir, 'u')).toMatchObject([
      {
        username: 'a',
        _topic: topic,
        _partition: 0,
        _offset: 0,
        _key: Buffer.from('k').toJSON(),
        _headers: [{ key: 'h' }, { key: 'h' }],
      },
      { username: 'b', _offset: 2, _key: null, _headers: [], _timestamp: expect.any(Number) },
      { username: '', _offset: 3 },
    ]);
    expect(await python('committed', topic, { group: topic })).toEqual([5, 0, 0, 0]);
    expect((await ingest(...flags)).stderr).toBe('serdegate: stored 0 records\n');
  });

  test('a bad message becomes a dead letter between two versions of a schema; FAILFAST stops at it', async () => {
    const topic = unique('mixed');
    const v2 = JSON.parse(EVENT);
    v2.fields.push({ name: 'note', type: 'string', default: '' });
    const source = { bootstrapServers: kafka.bootstrapServers, subscribe: topic, startingOffsets: 'earliest' };
    const gateway = await startGateway({
      streams: {
        d: { kafka: { ...source, groupId: `${topic}-d` } },
        strict: { kafka: { ...source, groupId: `${topic}-strict` }, mode: 'FAILFAST' },
      },
    });
    const get = async (path: string) => (await gateway.fetch(`/v1/${path}`)).text();
    const messages = [
      { schema: EVENT, avro: { id: 1, k: 0 } },
      { hex: '7b7d' },
      { schema: JSON.stringify(v2), avro: { id: 2, k: 0, note: 'new' } },
    ];
    await python('produce', topic, { registry: gateway.url, batches: [{ messages }] });
    await until(async () => /"records":2.*"lag":0,"partitions"/.test(await get('streams/d')), 90_000);
    await until(async () => (await get('streams/strict')).includes('"failed"'), 90_000);
    expect(parseLines(await get('datasets/d/dead-letters'))).toMatchObject([
      {
        origin: { source: 'kafka', topic, partition: 0, offset: 1 },
        payload: btoa('{}'),
        reason: expect.stringContaining('magic byte'),
      },
    ]);
    expect(JSON.parse(await get('streams/strict')).error.detail).toContain(`topic ${topic}, partition 0, offset 1`);
    await gateway.fetch('/v1/datasets/d/flush', { method: 'POST' });
    expect(idsOf(await recordsIn(gateway.dataDir, 'd'))).toEqual([1, 2]);
    await gateway.stop();
    expect((await python('committed', topic, { group: `${topic}-d` }))[0]).toBe(3);
    expect((await python('committed', topic, { group: `${topic}-strict` }))[0]).toBeLessThanOrEqual(1);
  });

  test.each(['before', 'after'])('ten buffered records whose partition is revoked %s they are stored', async (when) => {
    const topic = unique(`revoked-${when}`);
    const world = await openWorld();
    const [a, b] = [await world.replica(), await world.replica()];
    const settings = { ...settingsFor(topic), groupId: topic };
    await producer.send(topic, []);
    const first = await startStream('kafka', settings, a);
    await until(() => first.status().partitions?.length === 4, 90_000);
    const stalled = a.stallAt('before commit');
    await producer.send(topic, events(10));
    const wake = await stalled;
    const second = await startStream('kafka', settings, b);
    // The group gives up on the stalled member, and the other one stores the ten.
    await (when === 'before' ? until(() => second.status().records === 10, 90_000) : sleep(700));
    wake();
    await until(() => [first, second].every((stream) => stream.status().partitions?.length === 2), 90_000);
    await producer.send(topic, events(8, 10));
    await until(() => first.status().records + second.status().records >= 18, 90_000);
    await until(async () => `${await python('committed', topic, { group: topic })}` === '5,5,4,4', 90_000);
    await Promise.all([first.stop(), second.stop()]);
    expect(await a.ids('d')).toEqual(range(18));
    if (when === 'before') expect(first.status().records).toBe(4);
    await world.close();
  });

  test('a preview commits nothing and leaves the group alone; with --commit it moves on', async () => {
    const topic = unique('look');
    await producer.send(topic, events(6));
    const flags = [...from(topic), ...RAW_EVENT_FLAGS, '--group-id', topic, '--available-now', ...quickly];
    const printed = async (...more: string[]) => idsOf(parseLines((await ingest(...flags, ...more)).stdout));
    expect(await printed()).toEqual(range(6));
    expect(await python('committed', topic, { group: topic })).toEqual([null, null, null, null]);
    expect(await printed('--starting-offsets', JSON.stringify({ [topic]: { 0: 1, 1: -1 } }))).toEqual([2, 3, 4]);
    expect(await printed('--commit')).toEqual(range(6));
    await producer.send(topic, events(1, 6));
    expect(await printed('--commit')).toEqual([6]);
  });

  test('a preview takes no partition from a running member of its group', async () => {
    const topic = unique('member');
    await producer.send(topic, events(4));
    const world = await openWorld();
    const settings = { ...settingsFor(topic), groupId: topic };
    const member = await startStream('kafka', settings, await world.replica());
    await until(() => member.status().records === 4, 90_000);
    const shares = new Set<unknown>();
    const timer = setInterval(() => shares.add(member.status().partitions?.length), 5);
    const args = ['dist/serdegate.js', 'ingest', ...from(topic), ...RAW_EVENT_FLAGS, '--group-id', topic];
    const look = await startService(process.execPath, [...args, '--starting-offsets', 'earliest'], /(\{.*\n){4}/);
    await sleep(1500);
    await look.stop('SIGINT');
    clearInterval(timer);
    expect([await look.exited, ...shares]).toEqual([0, 4]);
    await member.stop();
    await world.close();
  });

  test('reads every compression and transactions, from the topics that a pattern names', async () => {
    const name = unique('codecs');
    const settings = [
      ...['gzip', 'snappy', 'lz4', 'zstd'].map((type) => ({ 'compression.type': type })),
      { 'transactional.id': name },
    ];
    const batches = settings.map((each, at) => ({
      settings: { ...each, 'linger.ms': 200 },
      messages: range(50, 50 * at).map((id) => ({ hex: Buffer.from(JSON.stringify({ id, k: 0 })).toString('hex') })),
    }));
    await python('produce', `${name}-a`, { batches: batches.slice(0, -1) });
    await python('produce', `${name}-tx`, { batches: batches.slice(-1) });
    await producer.send(`${name}-ab`, events(1));
    const { stdout, stderr } = await ingest(
      ...[
        'kafka',
        '--bootstrap-servers',
        kafka.bootstrapServers,
        '--subscribe-pattern',
        `${name}-.`,
        '--available-now',
      ],
      ...['--from', 'json', '--schema', EVENT, '--max-offsets-per-trigger', '7'],
    );
    expect([idsOf(parseLines(stdout)), stderr]).toEqual([range(200), '']);
    // The mock leaves the checksum of a transaction's marker at zero.
    const unchecked = ['--client', 'check.crcs=false', '--max-offsets-per-trigger', '7'];
    const marked = await ingest(
      ...from(`${name}-tx`),
      '--available-now',
      '--from',
      'json',
      '--schema',
      EVENT,
      ...unchecked,
    );
    expect([idsOf(parseLines(marked.stdout)), marked.stderr]).toEqual([range(50, 200), '']);
  });

  test('stops when retention has removed unread messages, unless told to go on', async () => {
    const [topic, dataDir] = [unique('lossy'), scratch()];
    const flags = [
      ...from(topic),
      '--from',
      'json',
      '--schema',
      EVENT,
      '--available-now',
      '--dataset',
      'd',
      '--data-dir',
      dataDir,
    ];
    const padded = (id: number) => Buffer.from(JSON.stringify({ id, k: 0 }).padEnd(900_000));
    await producer.send(topic, [padded(0)], 0);
    await ingest(...flags);
    // The mock keeps 5 MiB a partition.
    await producer.send(topic, range(8, 1).map(padded), 0);
    expect(await ingest(...flags)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/from offset 1, .*failOnDataLoss/),
    });
    expect(await ingest(...flags, '--fail-on-data-loss', 'false')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('were lost'),
    });
    expect(idsOf(await recordsIn(dataDir, 'd'))).toEqual([0, 4, 5, 6, 7, 8]);
  });

  test('a topic that was made anew is not read on from its old offsets', async () => {
    const [topic, dataDir] = [unique('anew'), scratch()];
    const flags = [...from(topic), ...RAW_EVENT_FLAGS, '--available-now', '--dataset', 'd', '--data-dir', dataDir];
    await sendOnce(topic, events(4));
    await ingest(...flags);
    await kafka.control('topic_delete', topic);
    expect(await ingest(...flags)).toMatchObject({ status: 1, stderr: expect.stringContaining('is now deleted') });
    await sendOnce(topic, events(12, 4));
    expect(await ingest(...flags)).toMatchObject({ status: 1, stderr: expect.stringContaining('made anew') });
    await ingest(...flags, '--fail-on-data-loss', 'false');
    expect(idsOf(await recordsIn(dataDir, 'd'))).toEqual(range(16));
  });

  test.each([4, 16])('a running stream that is told to go on takes %i messages of a topic made anew', async (count) => {
    const topic = unique(`anew-${count}`);
    await sendOnce(topic, events(8));
    const world = await openWorld();
    const replica = await world.replica();
    const stream = await startStream('kafka', { ...settingsFor(topic), failOnDataLoss: 'false' }, replica);
    await until(() => stream.status().records === 8, 90_000);
    await kafka.control('topic_delete', topic);
    await sendOnce(topic, events(count, 8));
    await until(async () => new Set(await replica.ids('d')).size === 8 + count, 90_000);
    await stream.stop();
    // A topic that is at once longer than the old one is read on from there until its id is seen.
    if (count < 8) expect(await replica.ids('d')).toEqual(range(8 + count));
    await world.close();
  });

  test("a group reads the topics of a pattern, also later ones, but never the brokers' own", async () => {
    const name = unique('digits');
    await producer.send(`${name}-1`, events(4));
    await producer.send('__consumer_offsets', events(1, 99));
    const world = await openWorld();
    const replica = await world.replica();
    const pattern = { subscribe: undefined, subscribePattern: `${name}-\\d+|__.*` };
    const stream = await startStream('kafka', { ...settingsFor(name), ...pattern }, replica);
    await until(() => stream.status().records >= 4, 90_000);
    await producer.send(`${name}-22`, events(4, 4));
    await until(() => stream.status().records >= 8, 90_000);
    await stream.stop();
    expect(await replica.ids('d')).toEqual(range(8));
    await world.close();
  });

  test('datasets of one name in two catalogs each get every message', async () => {
    const topic = unique('namesakes');
    await producer.send(topic, []);
    const worlds = [await openWorld(), await openWorld()];
    const start = async (world) => startStream('kafka', settingsFor(topic), await world.replica());
    const streams = await Promise.all(worlds.map(start));
    await until(() => streams.every((stream) => stream.status().partitions?.length), 90_000);
    await producer.send(topic, events(8));
    await until(() => streams.every((stream) => stream.status().records === 8));
    await Promise.all(streams.map((stream) => stream.stop()));
    await Promise.all(worlds.map((world) => world.close()));
  });

  test.each([
    ['classic', { ...QUICK_GROUP, 'max.poll.interval.ms': '3000' }],
    ['consumer', { 'group.protocol': 'consumer', 'max.poll.interval.ms': '3000' }],
  ])('a member of a %s group comes back after its store stalled past max.poll.interval.ms', async (kind, client) => {
    const topic = unique(`evicted-${kind}`);
    await producer.send(topic, events(4));
    const world = await openWorld();
    const replica = await world.replica();
    const stalled = replica.stallAt('before commit');
    const stream = await startStream('kafka', { ...settingsFor(topic), client }, replica);
    const wake = await stalled;
    await sleep(5000);
    await producer.send(topic, events(4, 4));
    wake();
    await until(() => stream.status().records === 8, 90_000);
    await stream.stop();
    expect(await replica.ids('d')).toEqual(range(8));
    await world.close();
  });

  test('reads from a broker that has no ids for its topics', async ({ onTestFinished }) => {
    const { bootstrapServers, stop } = await startOldKafka();
    onTestFinished(stop);
    await sendOnce('old', events(8), bootstrapServers);
    const flags = ['kafka', '--bootstrap-servers', bootstrapServers, '--subscribe', 'old', '--available-now'];
    const { stdout, stderr } = await ingest(...flags, ...RAW_EVENT_FLAGS);
    expect([idsOf(parseLines(stdout)), stderr]).toEqual([range(8), '']);
  });

  test('a paused stream shows its lag, and fails if retention passes it', async () => {
    const topic = unique('paused');
    await producer.send(topic, []);
    const source = { bootstrapServers: kafka.bootstrapServers, subscribe: topic, groupId: topic };
    const gateway = await startGateway({ streams: { d: { kafka: source, from: 'json', schema: EVENT } } });
    const status = async (action = '') =>
      (await gateway.fetch(`/v1/streams/d${action}`, { method: action ? 'POST' : 'GET' })).json();
    const json = (length: number) => (id: number) => Buffer.from(JSON.stringify({ id, k: 0 }).padEnd(length));
    await until(async () => (await status()).lag === 0, 90_000);
    await status('/pause');
    await producer.send(topic, range(5).map(json(0)));
    await until(async () => (await status()).lag === 5);
    await status('/resume');
    await until(async () => (await status()).records === 5);
    await status('/pause');
    await producer.send(topic, range(8, 5).map(json(900_000)), 0);
    await status('/resume');
    await until(async () => (await status()).state === 'failed');
    expect(await status()).toMatchObject({ records: 5, error: { code: 'data_loss' } });
    await gateway.stop();
  });

  test('a backlog too large for the catalog is stored whole, with a bad message in its midst', async () => {
    const [topic, dataDir] = [unique('backlog'), scratch()];
    const schema = JSON.parse(EVENT);
    schema.fields.push({ name: 'note', type: 'string' });
    const messages = range(12_000).map((id) => Buffer.from(JSON.stringify({ id, k: 0, note: 'x'.repeat(1000) })));
    await producer.send(topic, messages.toSpliced(6000, 0, Buffer.from('{')));
    const flags = [...from(topic), '--from', 'json', '--schema', JSON.stringify(schema), '--available-now'];
    const { stderr } = await ingest(...flags, '--dataset', 'd', '--data-dir', dataDir);
    expect(stderr).toMatch(
      /^serdegate: stored 12000 records; dead letters: 1\n.* 1 with truncated_input, such as: .*\n.*_dead_letters\n$/,
    );
    expect(idsOf(await recordsIn(dataDir, 'd'))).toEqual(range(12_000));
    expect((await recordsIn(dataDir, 'd/_dead_letters'))[0].origin).toMatchObject({ partition: 0, offset: 1500 });
  });

  test.each(['frozen', 'gone'])('a stop signal seals and ends while the broker is %s', async (outage) => {
    const [own, topic, dataDir] = [await startKafka(), unique('stopped'), scratch()];
    const { bootstrapServers } = own;
    await sendOnce(topic, events(8), bootstrapServers);
    const source = { bootstrapServers, subscribe: topic, startingOffsets: 'earliest' };
    const config = configFile({ streams: { d: { kafka: source, ...RAW_EVENTS } } });
    const gateway = await spawnGateway(['--config', config], { dataDir });
    const status = async () => (await gateway.fetch('/v1/streams/d')).json();
    try {
      await until(async () => (await status()).records === 8, 90_000);
      await (outage === 'gone' ? own.stop() : own.suspend());
      await until(async () => (await status()).state === 'retrying', 90_000);
      expect(await gateway.stop()).toBe(0);
      expect(idsOf(await recordsIn(dataDir, 'd'))).toEqual(range(8));
    } finally {
      await Promise.all([gateway.stop('SIGKILL'), own.stop()]);
    }
  });

  test('mistakes in the options are named, and no password is', async () => {
    const sasl = ['security.protocol=sasl_plaintext', 'sasl.username=lake', 'sasl.password=hunter2'];
    const mistakes = [
      [['--client', 'no.such=hunter2'], 2, 'no.such'],
      [['--client', 'enable.auto.commit=true'], 2, 'cannot be set'],
      [['--client', 'security.protocol=ssl', '--client', 'ssl.ca.location=/no/such.pem'], 2, 'certificate'],
      [['--client', 'security.protocol=sasl_ssl', '--client', 'sasl.password=hunter2'], 2, 'sasl.username'],
      [['--client', 'metadata.broker.list=elsewhere'], 2, 'cannot be set'],
      [sasl.flatMap((setting) => ['--client', setting]), 1, 'broker_refused'],
      [['--available-now'], 1, 'no topic'],
    ] as const;
    for (const [flags, status, text] of mistakes) {
      const outcome = await ingest(...from('never-made'), ...flags);
      expect(outcome).toMatchObject({ status, stderr: expect.stringContaining(text) });
      expect(outcome.stderr).not.toContain('hunter2');
    }
  });

  test('a record with no bytes is published as an empty value, not as a tombstone', async () => {
    const topic = unique('empty');
    const schema = 'examples/schemas/user.proto';
    const target = { kafka: { bootstrapServers: kafka.bootstrapServers }, schema, framing: 'raw' };
    const gateway = await startGateway({ topics: { [topic]: target } });
    for (const json of [{}, [{}, {}]]) await gateway.fetch(`/v1/topics/${topic}`, { json });
    await gateway.stop();
    const flags = ['--available-now', '--from', 'protobuf', '--framing', 'raw', '--schema', schema];
    expect(await ingest(...from(topic), ...flags)).toMatchObject({ stdout: '{}\n'.repeat(3), stderr: '' });
  });

  test('the example publishes users, which Python reads, and drains them into files', async () => {
    const dataDir = scratch();
    const env = { KAFKA_BROKERS: kafka.bootstrapServers };
    const gateway = await spawnGateway(['--config', 'examples/kafka-to-files/serdegate.yaml'], { dataDir, env });
    const body = readFileSync('examples/kafka-to-files/users.ndjson', 'utf8');
    const reply = await (await gateway.fetch('/v1/topics/users?header=trace=a=b', { body })).json();
    const read = await python('read_users', 'common-user-info', { count: 3 });
    expect(read.sort((a, b) => a.key - b.key)).toEqual(
      parseLines(body).map((user, at) => ({ key: user.id, user, headers: [['trace', 'a=b']], ...reply.messages[at] })),
    );
    const large = await gateway.fetch('/v1/topics/users', { json: [{}, { username: 'x'.repeat(2e6) }] });
    expect(await large.json()).toMatchObject({ code: 'limit_exceeded', record: 1 });
    const nearly = [{}, { username: 'x'.repeat(999_900) }];
    const withHeader = await gateway.fetch(`/v1/topics/users?header=h=${'x'.repeat(70)}`, { json: nearly });
    expect(await withHeader.json()).toMatchObject({ code: 'limit_exceeded', record: 1 });
    await until(async () => (await (await gateway.fetch('/v1/streams/users')).json()).records === 3, 90_000);
    expect(await gateway.stop()).toBe(0);
    const files = await readFolder(join(dataDir, 'datasets/users'));
    expect(files.map(({ partition, records }) => [partition, records.map(({ username }) => username).sort()])).toEqual([
      ['day=2026-03-01', ['ada', 'grace']],
      ['day=2026-03-02', ['edsger']],
    ]);
  });
});
