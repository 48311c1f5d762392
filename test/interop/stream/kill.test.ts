import { mkdirSync, readdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Random } from '../../../bench/support/random.js';
import { range, until } from '../../stream/support.js';
import { EVENT } from '../../support/datasets.js';
import { spawnGateway } from '../../support/gateway.js';
import { startKafka } from '../support/kafka.js';
import { startProducer } from '../support/kafka-clients.js';
import { startPubSub } from '../support/pubsub.js';
import { configFile, event, idsOf, QUICK_GROUP, RAW_EVENTS, recordsIn, scratch, unique } from './support.js';

const MESSAGES = Number(process.env.INTEROP_STREAM_MESSAGES ?? 6000);
const KILLS = Number(process.env.INTEROP_STREAM_KILLS ?? 3);
const OUTAGE_MS = 12_000;
const WAIT_MS = 180_000 + 3 * MESSAGES;
/** A kill finds a round's share partly stored. */
const PER_COMMIT = Math.ceil(MESSAGES / KILLS / 10);

interface Subject {
  /** The stream's entry in the configuration, at each start. */
  stream(start: number): object;
  send(ids: number[]): Promise<unknown>;
  /** Offers again what was acknowledged. */
  redeliver(): Promise<unknown>;
  outage(): Promise<unknown>;
}

/** Each round sends its share, and kills the gateway at a random moment after its first commit. */
async function survive(name: string, subject: Subject) {
  const random = new Random(7);
  const dataDir = scratch();
  let cutShort = 0;
  let sent = 0;
  for (let round = 0; round <= KILLS; round++) {
    const ids = range(Math.round((MESSAGES * (round + 1)) / (KILLS + 1)) - sent, sent);
    sent += ids.length;
    await subject.send(ids);
    if (round === 2 || round === KILLS) await subject.redeliver();
    const streams = { d: { partitionBy: 'k', ...subject.stream(round) } };
    const gateway = await spawnGateway(['--config', configFile({ streams }), '--seal-after', '200ms'], { dataDir });
    const get = async (path: string) => (await gateway.fetch(`/v1/${path}/d`)).json();
    try {
      await until(async () => (await get('streams')).records > 0, WAIT_MS);
      if (round === 1) {
        await Promise.all([subject.outage(), until(async () => (await get('streams')).state === 'retrying', WAIT_MS)]);
        await until(async () => (await get('streams')).state === 'running', WAIT_MS);
      }
      if (round < KILLS) {
        if ((await get('streams')).lag > 0 || (await get('datasets')).records < sent) cutShort++;
        await sleep(random.int(0, 60));
        await gateway.stop('SIGKILL');
      } else {
        await until(
          async () => (await get('streams')).lag === 0 && (await get('datasets')).records >= MESSAGES,
          WAIT_MS,
        );
        const { duplicates, deadLetters } = await get('streams');
        expect([deadLetters, await gateway.stop()]).toEqual([0, 0]);
        console.info(
          `${name}: ${MESSAGES} messages, ${KILLS} kills, ${cutShort} with a backlog, ${duplicates} duplicates dropped in the last run`,
        );
      }
      expect(gateway.logs.filter((line) => line.includes('"level":"error"'))).toEqual([]);
    } catch (error) {
      console.error(name, round, await get('streams').catch(() => {}), gateway.logs.join('\n'));
      await gateway.stop('SIGKILL');
      throw error;
    }
  }
  const stored = idsOf(await recordsIn(dataDir, 'd'));
  expect([stored.length, stored.findIndex((id, index) => id !== index)]).toEqual([MESSAGES, -1]);
}

describe.concurrent('each message is in the files once, through kills, redelivery and an outage', {
  timeout: 300_000 + KILLS * 60_000,
}, () => {
  test('from Kafka', async ({ onTestFinished }) => {
    const kafka = await startKafka();
    const { bootstrapServers } = kafka;
    const producer = await startProducer(bootstrapServers);
    onTestFinished(() => producer.close().then(kafka.stop));
    const topic = unique('killed');
    let groups = 0;
    await survive('Kafka', {
      stream: () => ({
        kafka: {
          ...{ bootstrapServers, subscribe: topic, groupId: `${topic}-${groups}`, startingOffsets: 'earliest' },
          ...{ maxOffsetsPerTrigger: PER_COMMIT, client: QUICK_GROUP },
        },
        ...RAW_EVENTS,
      }),
      send: (ids) => producer.send(topic, ids.map(event)),
      // A new group has no offsets, so by Kafka's account everything is still to be read.
      redeliver: async () => groups++,
      outage: () => kafka.freeze(OUTAGE_MS),
    });
  });

  test('from Pub/Sub', async ({ onTestFinished }) => {
    const emulator = await startPubSub();
    const pubSub = new (await import('@google-cloud/pubsub')).PubSub({ projectId: 'shop' });
    onTestFinished(() => pubSub.close().then(emulator.stop));
    const name = unique('killed');
    await pubSub.createTopic(name);
    const topic = pubSub.topic(name, { batching: { maxMessages: 1000 } });
    const settings = { ackDeadlineSeconds: 10, retainAckedMessages: true, enableExactlyOnceDelivery: true };
    const [subscription] = await topic.createSubscription(name, settings);
    await survive('Pub/Sub', {
      stream: () => ({
        pubsub: {
          projectId: 'shop',
          subscriptionId: name,
          maxBytesPerTrigger: Math.ceil(MESSAGES / KILLS),
          maxRecordsPerFetch: 500,
          maxFetchPeriod: '1s',
        },
        ...RAW_EVENTS,
      }),
      send: (ids) => Promise.all(ids.map((id) => topic.publishMessage({ data: event(id) }))),
      redeliver: () => subscription.seek(new Date(0)),
      outage: () => emulator.freeze(OUTAGE_MS + 8000),
    });
  });

  test('from a folder', async () => {
    const path = join(scratch(), 'in');
    mkdirSync(path);
    await survive('Folder', {
      stream: () => ({ files: { path, settleTime: '100ms' }, schema: EVENT }),
      async send(ids) {
        // Hundreds of files share a commit.
        const perFile = Math.ceil(PER_COMMIT / 500);
        for (let start = 0; start < ids.length; start += perFile) {
          const lines = ids.slice(start, start + perFile).map((id) => `{"id":${id},"k":${id % 3}}\n`);
          writeFileSync(join(path, `${ids[start]}.ndjson`), lines.join(''));
        }
      },
      async redeliver() {
        for (const file of readdirSync(path)) utimesSync(join(path, file), new Date(), new Date());
      },
      async outage() {
        renameSync(path, `${path}.away`);
        await sleep(OUTAGE_MS);
        renameSync(`${path}.away`, path);
      },
    });
  });
});
