// A consumer on the gateway's Kafka client, with its settings: it drops what it reads, or writes it to an Avro file.
import { createWriteStream, fsyncSync, openSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import Kafka, { type Message } from '@confluentinc/kafka-javascript';
import { avroType } from './avro-types.js';
import type { SchemaFile } from './codec.js';
import { blockEncoder } from './container.js';
import { protobufDecoder } from './protobuf.js';

export interface KafkaJob {
  brokers: string;
  topics: string[];
  messages: number;
  store?: { source: SchemaFile; target: SchemaFile; file: string };
}

const { brokers, topics, messages, store } = JSON.parse(process.argv[2]!) as KafkaJob;
const consumer = new Kafka.KafkaConsumer({
  'bootstrap.servers': brokers,
  'group.id': 'peer',
  'enable.auto.commit': false,
  'enable.auto.offset.store': false,
  'fetch.queue.backoff.ms': 5,
  'queued.max.messages.kbytes': 16_384,
  'fetch.wait.max.ms': 100,
});
await promisify(consumer.connect.bind(consumer))({});
consumer.assign(topics.flatMap((topic) => [0, 1, 2, 3].map((partition) => ({ topic, partition, offset: 0 }))));
consumer.setDefaultConsumeTimeout(100);
const consume = promisify<number, Message[]>(consumer.consume.bind(consumer));

async function* batches(): AsyncGenerator<Message[]> {
  for (let left = messages; left > 0; ) {
    const batch = await consume(Math.min(left, 1000));
    left -= batch.length;
    yield batch;
  }
}

if (store) {
  const decoder = protobufDecoder([store.source], true);
  const encoder = blockEncoder(avroType(store.target));
  const written = pipeline(encoder, createWriteStream(store.file));
  for await (const batch of batches()) for (const { value } of batch) encoder.write(decoder.one(value!));
  encoder.end();
  await written;
  fsyncSync(openSync(store.file, 'r'));
} else {
  for await (const _ of batches());
}
consumer.disconnect();
