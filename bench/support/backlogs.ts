import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startKafka } from '../../test/interop/support/kafka.js';
import { startProducer } from '../../test/interop/support/kafka-clients.js';
import { startPubSub } from '../../test/interop/support/pubsub.js';
import { Cell, ROUTES } from '../cells.js';
import type { KafkaJob } from '../peer/kafka.js';
import type { PubSubJob } from '../peer/pubsub.js';
import { SchemaFolder } from '../schemas.js';
import type { Shape } from '../shapes/shape.js';
import { inCopies } from '../suite.js';
import { bundle } from './bundle.js';
import { atCleanUp, scratchFolder } from './processes.js';

/** The mock cluster keeps 5 MiB in each of a topic's four partitions. */
const TOPIC_BYTES = 16_000_000;
const FRAMING_BYTES = 20;
const FILES = 10;
/** The gateway's default `settleTime`. */
const SETTLE_MS = 3000;

/** Records that wait in a source. */
export interface Backlog {
  records: number;
  /** The gateway's options for the source, and for the format of what it holds. */
  source: Record<string, string>;
  format: Record<string, string>;
  /** The command of a peer that stores them all in a folder. */
  peer(out: string): string[];
  /** That of a consumer that drops what it reads. */
  dropping?: string[];
}

function cellOf(shape: Shape, route: string, records: number): Cell {
  return new Cell(
    shape,
    ROUTES.find(({ name }) => name === route)!,
    new SchemaFolder([shape]),
    inCopies(records).distinct,
  );
}

/** Raw Protobuf messages, with how each side reads them. */
async function protobufMessages(shape: Shape, records: number) {
  const cell = cellOf(shape, 'protobuf_to_avro', records);
  const distinct = (await cell.payloads()).map((payload) => Buffer.from(payload));
  const { sources, target } = cell.conversion;
  return {
    messages: Array.from({ length: records }, (_, at) => distinct[at % distinct.length]!),
    format: { from: 'protobuf', framing: 'raw', schema: cell.schemaPaths[0]! },
    store: (out: string) => ({ source: sources[0]!, target: target!, file: join(out, 'peer.avro') }),
  };
}

/** Starts the mock cluster, and fills as many topics as it needs to keep all the messages. */
export async function kafkaBacklog(shape: Shape, records: number): Promise<Backlog> {
  const { bootstrapServers: brokers, stop } = await startKafka();
  atCleanUp(stop);
  const { messages, format, store } = await protobufMessages(shape, records);
  const bytes = messages.reduce((sum, { length }) => sum + length + FRAMING_BYTES, 0);
  const perTopic = Math.floor((records * TOPIC_BYTES) / bytes);
  const prefix = randomUUID();
  const topics = Array.from({ length: Math.ceil(records / perTopic) }, (_, at) => `${prefix}-${at}`);
  const producer = await startProducer(brokers);
  for (const [at, topic] of topics.entries())
    await producer.send(topic, messages.slice(at * perTopic, (at + 1) * perTopic));
  await producer.close();

  const program = await bundle('peer/kafka.ts');
  const consumer = (store?: KafkaJob['store']): string[] => {
    const job: KafkaJob = { brokers, topics, messages: records, store };
    return [process.execPath, program, JSON.stringify(job)];
  };
  const source = { bootstrapServers: brokers, subscribePattern: `${prefix}-.*`, startingOffsets: 'earliest' };
  return { records, source, format, peer: (out) => consumer(store(out)), dropping: consumer() };
}

/** Starts Google's emulator, with a subscription for each side, which can be drained once. */
export async function pubSubBacklog(shape: Shape, records: number): Promise<Backlog> {
  atCleanUp((await startPubSub()).stop);
  const projectId = 'bench';
  const client = new (await import('@google-cloud/pubsub')).PubSub({ projectId });
  const name = `bench-${randomUUID()}`;
  const [topic] = await client.createTopic(name);
  // The first is drained here, to warm the emulator up for whichever side comes first.
  const [warming] = await topic.createSubscription(`${name}-warm`, { flowControl: { maxMessages: 10_000 } });
  for (const side of ['ours', 'peer']) await topic.createSubscription(`${name}-${side}`);
  const { messages, format, store } = await protobufMessages(shape, records);
  topic.setPublishOptions({ batching: { maxMessages: 1000 } });
  await Promise.all(messages.map((data) => topic.publishMessage({ data })));
  let left = records;
  await new Promise<void>((drained, failed) =>
    warming.on('error', failed).on('message', (message) => {
      message.ack();
      if (--left === 0) drained();
    }),
  );
  await warming.close();
  await client.close();

  const program = await bundle('peer/pubsub.ts');
  const peer = (out: string): string[] => {
    const job: PubSubJob = { projectId, subscriptionId: `${name}-peer`, messages: records, store: store(out) };
    return [process.execPath, program, JSON.stringify(job)];
  };
  return { records, source: { projectId, subscriptionId: `${name}-ours` }, format, peer };
}

/** A folder of NDJSON files that have rested long enough to be taken at once. */
export async function folderBacklog(shape: Shape, records: number): Promise<Backlog> {
  const perFile = Math.ceil(records / FILES);
  const cell = cellOf(shape, 'to_container', perFile);
  const { copies } = inCopies(perFile);
  const [path, lines] = [scratchFolder(), await cell.lines()];
  for (let at = 0; at < FILES; at++) renameSync(cell.fileOf(lines, copies), join(path, `${at}.ndjson`));
  await sleep(SETTLE_MS);
  const program = await bundle('peer/folder.ts');
  return {
    records: FILES * copies * cell.records,
    source: { path },
    format: { schema: cell.schemaPaths[0]! },
    peer: (out) => [process.execPath, program, JSON.stringify(cell.conversion), path, out],
  };
}
