// A subscriber on Google's client that writes Protobuf messages to an Avro file. It acknowledges before it syncs.
import { createWriteStream, fsyncSync, openSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { PubSub } from '@google-cloud/pubsub';
import { avroType } from './avro-types.js';
import type { SchemaFile } from './codec.js';
import { blockEncoder } from './container.js';
import { protobufDecoder } from './protobuf.js';

export interface PubSubJob {
  projectId: string;
  subscriptionId: string;
  messages: number;
  store: { source: SchemaFile; target: SchemaFile; file: string };
}

const { projectId, subscriptionId, messages, store } = JSON.parse(process.argv[2]!) as PubSubJob;
const decoder = protobufDecoder([store.source], true);
const encoder = blockEncoder(avroType(store.target));
const subscription = new PubSub({ projectId }).subscription(subscriptionId, { flowControl: { maxMessages: 10_000 } });

const seen = new Set<string>();
subscription.on('message', (message) => {
  message.ack();
  if (seen.has(message.id)) return;
  encoder.write(decoder.one(message.data));
  if (seen.add(message.id).size === messages) encoder.end();
});
await pipeline(encoder, createWriteStream(store.file));
fsyncSync(openSync(store.file, 'r'));
// Closing the subscription would only add waiting to its time.
process.exit();
