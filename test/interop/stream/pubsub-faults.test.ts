// Google's client against a scripted service, for the answers that the emulator never gives.
import { promisify } from 'node:util';
import { protos } from '@google-cloud/pubsub';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { afterEach, expect, test, vi } from 'vitest';
import { PubSubClient } from '../../../src/stream/pubsub/client.js';
import { Subscription } from '../../../src/stream/pubsub/subscription.js';
import { range, until } from '../../stream/support.js';

const { v1 } = protos.google.pubsub;
const REPLIES = { GetSubscription: v1.Subscription, GetTopic: v1.Topic, GetSchema: v1.Schema };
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
