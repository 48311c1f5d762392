import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { resolveSettings } from '../../../src/cli/settings/resolve.js';
import { planStream } from '../../../src/cli/wiring/stream-plans.js';
import { DatasetDestination } from '../../../src/stream/destination.js';
import { KAFKA } from '../../../src/stream/kafka/descriptor.js';
import { Printer } from '../../../src/stream/printer.js';
import { Stream } from '../../../src/stream/stream.js';
import { EVENT, openWorld, type Replica, type World } from '../../support/datasets.js';
import { parseLines, range, until } from '../support.js';
import { type Cluster, standInForKafka } from './stand-in.js';

const READING = { from: 'json', schema: EVENT } as const;

let world: World;
let replica: Replica;
let cluster: Cluster;
let warnings: string[];
let printed: string;
const runs = new Map<Stream, Promise<unknown>>();

beforeEach(async () => {
  cluster = standInForKafka();
  world = await openWorld();
  replica = await world.replica();
  [warnings, printed] = [[], ''];
});
afterEach(async () => {
  for (const stream of runs.keys()) stream.stop();
  await Promise.all(runs.values());
  runs.clear();
  await world.close();
});

const storing = (checkpoint?: string) => new DatasetDestination(replica.context, 'd', READING, checkpoint);

async function create(typed = {}, { availableNow = false, isPreview = false, isGateway = true, checkpoint = '' } = {}) {
  const given = { bootstrapServers: 'stand-in', subscribe: 't', startingOffsets: 'earliest', ...typed };
  const values = await resolveSettings(KAFKA.settings, given, {});
  const setup = { limits: replica.context.limits, availableNow, commits: !isPreview };
  const { source, options } = planStream(KAFKA, values, { ...READING, dataset: isPreview ? undefined : 'd' }, setup);
  const warn = (message: string) => void warnings.push(message);
  const print = async (bytes) => {
    printed += bytes;
  };
  const destination = isPreview ? new Printer(replica.context, options, { print, warn }) : storing(checkpoint);
  return new Stream({ name: 's', source, destination, waitsForSetup: isGateway && !availableNow, warn });
}

async function start(...args: Parameters<typeof create>) {
  const stream = await create(...args);
  runs.set(
    stream,
    stream.run().catch(() => {}),
  );
  return stream;
}

const drain = async (typed = {}, mode = {}) => (await create(typed, { availableNow: true, ...mode })).run();
const reaches = (stream: Stream, status: object) => expect.poll(() => stream.status()).toMatchObject(status);
const refused = (text: string) => ({
  state: 'retrying',
  error: { code: 'broker_refused', detail: expect.stringContaining(text) },
});
const marks = async () => Object.fromEntries(await (await storing().checkpoint('kafka')).read());

test('a run of tombstones is not polled one at a time', async () => {
  const [log] = cluster.create('t');
  log.messages.push(...range(2000).map(() => ({ value: null, leaderEpoch: 0 })));
  log.isMute = true;
  const stream = await start();
  await until(() => cluster.consumers.length > 0);
  const consume = vi.spyOn(cluster.consumers[0], 'consume');
  log.isMute = false;
  await until(() => stream.status().tombstones === 2000);
  expect(consume.mock.calls.filter(([count]) => count > 100).length).toBeGreaterThan(1);
});

describe('a client that cannot go on', () => {
  test.each([true, false])('is replaced after a fatal error (seen by a poll: %s)', async (isPolled) => {
    const [log] = cluster.create('t');
    log.append(range(3));
    const stream = await start();
    await reaches(stream, { records: 3 });
    log.isMute = true;
    cluster.consumers[0].fence(isPolled);
    log.append(range(2, 3));
    await until(() => cluster.consumers.length === 2);
    expect(warnings).toContainEqual(expect.stringContaining('fenced by other consumer'));
    expect(stream.status().state).toBe('retrying');
    log.isMute = false;
    await reaches(stream, { state: 'running', error: undefined, records: 5 });
    expect(await replica.ids('d')).toEqual(range(5));
    expect(cluster.consumers[0].isClosed).toBe(true);
  });

  test('a preview goes on from what it had printed', async () => {
    const [log] = cluster.create('t');
    log.append(range(3));
    const stream = await start({}, { isPreview: true, isGateway: false });
    await reaches(stream, { records: 3 });
    cluster.consumers[0].fence(true);
    log.append([3]);
    await reaches(stream, { records: 4 });
    expect(parseLines(printed).map(({ id }) => id)).toEqual(range(4));
  });

  test('one that is behind and gets nothing says so, and is replaced in the end', async () => {
    const [healthy, mute] = cluster.create('t', 2);
    healthy.append([0]);
    mute.append([1, 2]);
    mute.isMute = true;
    const stream = await start();
    const detail = 'Kafka: t/1 has messages up to offset 2, but its leader sends none';
    await reaches(stream, { state: 'retrying', records: 1, lag: 2, error: { detail } });
    await until(() => cluster.consumers.length > 1);
    mute.isMute = false;
    await reaches(stream, { state: 'running', records: 3 });
  });

  test('neither an idle stream nor a paused one counts as stalled', async () => {
    const [log] = cluster.create('t');
    const stream = await start();
    await reaches(stream, { lag: 0 });
    await sleep(1200);
    await stream.setPaused(true);
    log.append([0]);
    await reaches(stream, { lag: 1 });
    await sleep(1200);
    await stream.setPaused(false);
    await reaches(stream, { state: 'running', records: 1 });
    expect(warnings).toEqual([]);
  });
});

describe('rights', () => {
  test('a denied group stays in the status until it is granted', async () => {
    cluster.create('t')[0].append(range(2));
    cluster.isGroupDenied = true;
    const stream = await start();
    await reaches(stream, refused('Group authorization'));
    await sleep(500);
    expect(stream.status()).toMatchObject(refused('Group authorization'));
    cluster.isGroupDenied = false;
    await reaches(stream, { state: 'running', error: undefined, records: 2 });
  });

  test('a command that needs the group stops, and one that joins none works', async () => {
    cluster.create('t')[0].append(range(2));
    cluster.isGroupDenied = true;
    await expect((await create({}, { isGateway: false })).run()).rejects.toMatchObject({ code: 'broker_refused' });
    await drain({}, { isPreview: true });
    await drain();
    expect([parseLines(printed).length, await replica.ids('d')]).toEqual([2, range(2)]);
  });

  test.each([
    ['hidden', true],
    ['hidden', false],
    ['unreadable', true],
  ])('a topic that is %s for a while is waited for (in a gateway: %s)', async (how, isGateway) => {
    const [[log], [other]] = [cluster.create('t'), cluster.create('u')];
    log.append([0]);
    const stream = await start({ subscribe: 't,u' }, { isGateway });
    await reaches(stream, { records: 1 });
    cluster[how].add('t');
    await reaches(stream, refused('Topic authorization'));
    other.append([1]);
    await sleep(600);
    await reaches(stream, { ...refused('Topic authorization'), records: 2 });
    log.append([2]);
    cluster[how].clear();
    await reaches(stream, { state: 'running', error: undefined, records: 3 });
    expect(await replica.ids('d')).toEqual(range(3));
  });

  test('at the start, a hidden topic is a refusal and a deleted one a loss', async () => {
    cluster.create('t')[0].append([0]);
    await drain();
    cluster.hidden.add('t');
    await expect(drain()).rejects.toMatchObject({ code: 'broker_refused' });
    cluster.hidden.clear();
    cluster.topics.clear();
    await expect(drain()).rejects.toMatchObject({ code: 'data_loss' });
  });
});

describe('a log that was cut while the stream was stopped', () => {
  test.each([4, 10, 20])('is a loss when 10 messages went and %i came', async (count) => {
    const [log] = cluster.create('t');
    log.append(range(20));
    await drain();
    log.elect(10);
    log.append(range(count, 20));
    await expect(drain()).rejects.toMatchObject({ code: 'data_loss' });
    await reaches(await start(), { state: 'failed', records: 0, error: { code: 'data_loss' } });
  });

  test('is read on from the cut by a stream that is told to go on', async () => {
    const [log] = cluster.create('t');
    log.append(range(100));
    await drain();
    log.elect(10);
    log.append(range(200, 100));
    await drain({ failOnDataLoss: 'false' });
    await drain();
    expect(await replica.ids('d')).toEqual(range(300));
    expect(warnings).toEqual([expect.stringContaining('went back from offset 100 to 10')]);
  });

  test('a clean election is none', async () => {
    const [log] = cluster.create('t');
    log.append(range(5));
    await drain();
    log.elect();
    await drain();
    log.append(range(5, 5));
    await drain();
    expect([await replica.ids('d'), (await marks())['first/t/0']]).toEqual([range(10), '10@1']);
  });
});

describe('another cluster', () => {
  test('stops the stream, and its advice stores each message once', async () => {
    const [log] = cluster.create('t');
    log.append(range(3));
    await drain();
    cluster.id = 'second';
    log.append([3]);
    for (const typed of [{}, { failOnDataLoss: 'false' }, { bootstrapServers: 'mirror' }]) {
      await expect(drain(typed)).rejects.toThrow(
        /from the cluster first, .* second; .*new checkpoint.*\{"t":\{"0":3\}\}/,
      );
    }
    await drain({ startingOffsets: '{"t":{"0":3}}' }, { checkpoint: 'moved' });
    expect(await replica.ids('d')).toEqual(range(4));
  });

  test('stops a stream that is running', async () => {
    cluster.create('t')[0].append(range(3));
    const stream = await start({ failOnDataLoss: 'false' });
    await reaches(stream, { records: 3 });
    cluster.id = 'second';
    await reaches(stream, {
      state: 'failed',
      records: 3,
      error: { detail: expect.stringContaining('belong to second') },
    });
  });

  test('may bring other topics to the same dataset', async () => {
    cluster.create('t')[0].append([0]);
    await drain();
    cluster.id = 'second';
    cluster.create('u')[0].append([1]);
    await drain({ subscribe: 'u' });
    expect(await replica.ids('d')).toEqual([0, 1]);
  });
});

describe('the positions that 0.1.0 stored', () => {
  const store = async (given: object) =>
    (await storing().checkpoint('kafka')).move(Object.entries(given).map(([key, to]) => ({ key, to })));
  const STORED = { group: 'serdegate-d-0a1b2c3d', 'begun t': '', 'id first/t': 'first 1', 'first/t/0': '3' };

  test('are read on from, and gain an epoch', async () => {
    await store(STORED);
    cluster.create('t')[0].append(range(5));
    await drain();
    expect([await replica.ids('d'), await marks()]).toEqual([[3, 4], { ...STORED, 'first/t/0': '5@0' }]);
  });

  test('tell another cluster, unless that was read too', async () => {
    await store(STORED);
    cluster.id = 'second';
    cluster.create('t')[0].append(range(2));
    await expect(drain()).rejects.toThrow('from the cluster first');
    await store({ 'second/t/0': '1' });
    await drain();
    expect(await replica.ids('d')).toEqual([1]);
  });
});

describe.each([
  ['has no leader', -1],
  ['has a silent leader', 2],
])('a partition that %s at the start', (_, leader) => {
  const OFFLINE = { state: 'retrying', error: { detail: expect.stringContaining('no leader answers for t/1') } };

  test.each([false, true])(
    'holds up no other, and is read once it is back (available now: %s)',
    async (availableNow) => {
      const [healthy, offline] = cluster.create('t', 2);
      healthy.append([0, 1]);
      offline.append([-1, 2, 3]);
      Object.assign(offline, { leader, low: 1 });
      cluster.silentBrokers.add(2);
      const stream = await start({}, { availableNow });
      await reaches(stream, { ...OFFLINE, records: 2 });
      offline.leader = 1;
      await reaches(stream, { state: availableNow ? 'stopped' : 'running', records: 4 });
      expect(await replica.ids('d')).toEqual(range(4));
    },
  );

  test('is a loss if its unread messages are gone when it is back', async () => {
    const [, offline] = cluster.create('t', 2);
    offline.append([0]);
    await drain();
    offline.append([1, 2]);
    Object.assign(offline, { leader, low: 2 });
    cluster.silentBrokers.add(2);
    const stream = await start();
    await reaches(stream, OFFLINE);
    offline.leader = 1;
    await reaches(stream, { state: 'failed', error: { code: 'data_loss' } });
  });
});
