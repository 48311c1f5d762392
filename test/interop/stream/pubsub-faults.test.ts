// Google's client against a scripted service, for the answers that the emulator never gives.
import { generateKeyPairSync } from 'node:crypto';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { protos } from '@google-cloud/pubsub';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { afterEach, expect, test, vi } from 'vitest';
import { resolveSettings } from '../../../src/cli/settings/resolve.js';
import { DatasetDestination } from '../../../src/stream/destination.js';
import { PubSubClient } from '../../../src/stream/pubsub/client.js';
import { PUBSUB } from '../../../src/stream/pubsub/descriptor.js';
import { Subscription } from '../../../src/stream/pubsub/subscription.js';
import { Stream } from '../../../src/stream/stream.js';
import { deadLettersOf, range, until } from '../../stream/support.js';
import { EVENT, openWorld } from '../../support/datasets.js';
import { event, RAW_EVENTS } from './support.js';

const { v1 } = protos.google.pubsub;
const REPLIES = { GetSubscription: v1.Subscription, GetTopic: v1.Topic, GetSchema: v1.Schema, Pull: v1.PullResponse };
const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  vi.unstubAllEnvs();
});

/** Each answer is named `Service/Method`. What it throws is the call's status. */
async function connectTo(answers: Record<string, (request) => unknown>) {
  const server = new Server();
  for (const [name, answer] of Object.entries({ 'Subscriber/GetSubscription': () => ({}), ...answers })) {
    const method = name.split('/')[1]!;
    server.register(
      `/google.pubsub.v1.${name}`,
      ({ request }, done) =>
        Promise.resolve(request)
          .then(answer)
          .then((reply) => done(null, reply), done),
      (reply) => Buffer.from(REPLIES[method]?.encode(reply).finish() ?? []),
      (bytes) => (v1[`${method}Request`] ?? v1[method.replace('Create', '')]).decode(bytes),
      'unary',
    );
  }
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', ServerCredentials.createInsecure());
  vi.stubEnv('PUBSUB_EMULATOR_HOST', `127.0.0.1:${port}`);
  vi.stubEnv('METADATA_SERVER_DETECTION', 'none');
  const client = await PubSubClient.connect({ projectId: 'shop' });
  cleanUps.push(() => client.close().finally(() => server.forceShutdown()));
  return client;
}

test('acknowledgements go in order, within the size of a request, and again after a passing fault', async () => {
  const ackIds = range(5000).map((id) => String(id).padStart(200));
  const received: string[][] = [];
  let faults = 2;
  const client = await connectTo({
    'Subscriber/Acknowledge'(request) {
      if (faults-- > 0) throw { code: status.UNAVAILABLE };
      received.push(request.ackIds);
    },
  });
  expect(await (await Subscription.open(client, 's')).acknowledge(ackIds)).toHaveLength(5000);
  expect(received.flat().map(Number)).toEqual(range(5000));
  expect(Math.max(...received.map((run) => run.join('').length))).toBeLessThan(500_000);
});

test('a preview without the right to copy names the role, and leaves no copy', async () => {
  const made = new Set<string>();
  const client = await connectTo({
    'Subscriber/CreateSubscription': ({ name }) => made.add(name),
    'Subscriber/DeleteSubscription': ({ subscription }) => made.delete(subscription),
    'Subscriber/CreateSnapshot': () => Promise.reject({ code: status.PERMISSION_DENIED }),
  });
  await expect((await Subscription.open(client, 's')).copy()).rejects.toThrow('roles/pubsub.editor');
  expect(made).toEqual(new Set());
});

test('a subscriber who may not see the subscription is told the role that is missing', async () => {
  const client = await connectTo({
    'Subscriber/GetSubscription': () => Promise.reject({ code: status.PERMISSION_DENIED }),
  });
  await expect(Subscription.open(client, 's')).rejects.toThrow('roles/pubsub.viewer');
});

test('a preview blames no role for another fault', async () => {
  const client = await connectTo({
    'Subscriber/CreateSubscription': () => Promise.reject({ code: status.UNAVAILABLE }),
  });
  await expect((await Subscription.open(client, 's')).copy()).rejects.toThrow(/^Pub\/Sub: 14 UNAVAILABLE/);
});

test("a preview's snapshot is removed after a passing fault, and even if its copy cannot be", async () => {
  const snapshots = new Set<string>();
  let faults = 1;
  const client = await connectTo({
    'Subscriber/CreateSubscription'() {},
    'Subscriber/CreateSnapshot': ({ name }) => snapshots.add(name),
    'Subscriber/Seek'() {},
    'Subscriber/DeleteSubscription': () => Promise.reject({ code: status.PERMISSION_DENIED }),
    'Subscriber/DeleteSnapshot'({ snapshot }) {
      if (faults-- > 0) throw { code: status.UNAVAILABLE };
      snapshots.delete(snapshot);
    },
  });
  const copy = await (await Subscription.open(client, 's')).copy();
  expect(snapshots.size).toBe(1);
  await expect(copy.remove()).rejects.toThrow(`${copy.name} could not be removed`);
  expect(snapshots.size).toBe(0);
});

test("a topic's schema is not asked for at every request, and a new revision is seen", async () => {
  let [definition, questions] = ['"int"', 0];
  const client = await connectTo({
    'Publisher/GetTopic'() {
      questions++;
      return { schemaSettings: { schema: 'projects/shop/schemas/s' } };
    },
    'SchemaService/GetSchema': () => ({ type: v1.Schema.Type.AVRO, definition }),
  });
  const current = async () => (await client.formatOf((await client.schemaOfTopic('projects/shop/topics/t'))!)).schema;
  expect(await Promise.all(range(20).map(current))).toEqual(Array(20).fill('"int"'));
  expect(questions).toBe(1);
  definition = '"long"';
  await until(async () => (await current()) === '"long"', 60_000);
});

const BEFORE = { seconds: 1_700_000_000 };

/** A subscription that delivers each of `pulls` once. `run` reads it into the dataset `d` until it is drained. */
async function scripted(pulls: object[][], answers = {}) {
  const [acknowledged, handedBack]: string[][] = [[], []];
  await connectTo({
    'Subscriber/GetSubscription': () => ({ ackDeadlineSeconds: 1 }),
    'Subscriber/Pull': () => ({
      receivedMessages: pulls
        .shift()
        ?.map((message) => ({ ackId: message.messageId, message: { publishTime: BEFORE, ...message } })),
    }),
    'Subscriber/Acknowledge': ({ ackIds }) => acknowledged.push(...ackIds),
    'Subscriber/ModifyAckDeadline': ({ ackIds, ackDeadlineSeconds }) =>
      ackDeadlineSeconds || handedBack.push(...ackIds),
    ...answers,
  });
  const world = await openWorld();
  cleanUps.push(world.close);
  const replica = await world.replica();
  async function run(reading: object) {
    const typed = { projectId: 'shop', subscriptionId: 's', maxFetchPeriod: '2s' };
    const settings = await resolveSettings(PUBSUB.settings, typed, {});
    const setup = { availableNow: true, commits: true, reading, limits: replica.context.limits };
    const source = { source: 'pubsub', ...PUBSUB.plan({ ...settings, ...setup }) };
    const destination = new DatasetDestination(replica.context, 'd', reading);
    const stream = new Stream({ name: 's', source, destination, waitsForSetup: false, warn() {} });
    await stream.run();
    return stream.status();
  }
  return { replica, run, acknowledged, handedBack };
}

test('the messages of a deleted revision become dead letters, or stop a stream under FAILFAST', async () => {
  const messages = ['gone', 'gone', 'kept'].map((revision, id) => ({
    messageId: String(id),
    data: event(id),
    attributes: { googclient_schemaname: 'projects/shop/schemas/e', googclient_schemarevisionid: revision },
  }));
  const pulls = [messages];
  const { replica, run, acknowledged } = await scripted(pulls, {
    'SchemaService/GetSchema': ({ name }) =>
      name.endsWith('@kept')
        ? { type: v1.Schema.Type.AVRO, definition: EVENT }
        : Promise.reject({ code: status.NOT_FOUND }),
  });
  await expect(run({ mode: 'FAILFAST' })).rejects.toThrow(/e@gone was deleted.*messageId 0/);
  expect(acknowledged).toEqual([]);
  pulls.push(messages);
  expect(await run({})).toMatchObject({ records: 1, deadLetters: 2 });
  expect(await deadLettersOf(replica.context, 'd')).toMatchObject(
    range(2).map((id) => ({ origin: { messageId: String(id) }, payload: event(id).toString('base64') })),
  );
  expect(acknowledged.sort()).toEqual(['0', '1', '2']);
});

test('--available-now hands back what was published after its start, once', async () => {
  const later = { messageId: 'later', data: event(1), publishTime: { seconds: Math.ceil(Date.now() / 1000) + 3600 } };
  const { replica, run, acknowledged, handedBack } = await scripted([
    [later, { messageId: 'earlier', data: event(0) }],
  ]);
  await run(RAW_EVENTS);
  expect([await replica.ids('d'), acknowledged, handedBack]).toEqual([[0], ['earlier'], ['later']]);
});

test('a redelivery is known whatever its payload, also by the key that 0.1.0 stored, and a reused id is not one', async () => {
  const pulls: object[][] = [[{ messageId: 'a', data: event(0) }]];
  const { replica, run } = await scripted(pulls);
  const destination = new DatasetDestination(replica.context, 'd', {});
  const checkpoint = await destination.checkpoint('pubsub projects/shop/subscriptions/s');
  await checkpoint.move([{ key: `old ${crc32(event(9)).toString(36)}`, to: '' }]);
  await run(RAW_EVENTS);
  pulls.push([
    { messageId: 'a', data: event(5) },
    { messageId: 'old', data: event(9) },
    { messageId: 'a', data: event(1), publishTime: { seconds: BEFORE.seconds + 60 } },
  ]);
  expect(await run(RAW_EVENTS)).toMatchObject({ duplicates: 2 });
  expect(await replica.ids('d')).toEqual([0, 1]);
});

test("a preview of a missing subscription makes one that expires, and not under that one's name", async () => {
  const made: { name: string }[] = [];
  const client = await connectTo({
    'Subscriber/GetSubscription': () => Promise.reject({ code: status.NOT_FOUND }),
    'Subscriber/CreateSubscription': (request) => made.push(request),
  });
  await Subscription.open(client, 's', 't', true);
  expect(made).toMatchObject([{ name: expect.stringContaining('/serdegate-preview-'), expirationPolicy: { ttl: {} } }]);
});

test('an endpoint is used in place of the default, and keeps TLS unless it starts with http://', async () => {
  await connectTo({ 'Subscriber/GetSubscription': () => ({ topic: 'answered' }) });
  const address = process.env.PUBSUB_EMULATOR_HOST;
  vi.stubEnv('PUBSUB_EMULATOR_HOST', undefined);
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const account = { clientEmail: 'lake@shop.example', privateKey: privateKey.export({ type: 'pkcs8', format: 'pem' }) };
  const connect = async (endpoint: string) => {
    const settings = await resolveSettings(PUBSUB.settings, { ...account, endpoint }, {});
    const client = await PubSubClient.connect({ ...settings, projectId: 'shop' });
    cleanUps.push(() => client.close());
    return client;
  };
  expect((await Subscription.open(await connect(`http://${address}`), 's')).description.topic).toBe('answered');
  expect((await connect(`${address}`)).isEmulator).toBe(false);
});
