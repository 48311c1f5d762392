import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type * as Kafka from '@confluentinc/kafka-javascript';
import { GatewayError } from '../../base/errors.js';
import { KeyedMutex } from '../../base/keyed-mutex.js';
import { memoized } from '../../base/memoized.js';
import { loadDriver } from '../../base/optional-driver.js';
import { invalidOption } from '../../gateway/options.js';
import { BrokerError } from '../../gateway/stream-contract.js';
import type { KafkaCluster } from './descriptor.js';
import { ClientFailures } from './failures.js';
import { tokenSettings } from './tokens.js';

const PACKAGE = '@confluentinc/kafka-javascript';
export const REQUEST_TIMEOUT_MS = 4000;

/** librdkafka's error codes. Those below zero are its own, the others the broker's. */
export const CODES = {
  badChecksum: -199,
  badCompression: -198,
  unknownPartition: -190,
  unknownTopic: -188,
  timedOut: -185,
  assignPartitions: -175,
  unknownFormat: -170,
  authentication: -169,
  fatal: -150,
  unknown: -1,
  unknownTopicOrPartition: 3,
  messageTooLarge: 10,
  batchTooLarge: 18,
  topicDenied: 29,
  clusterDenied: 31,
  saslFailed: 58,
} as const;
/** Errors that Kafka's protocol calls not retriable. A change of settings or rights may fix them. */
const REFUSALS: readonly number[] = Object.values({
  fatal: CODES.fatal,
  invalidTopic: 17,
  inconsistentGroupProtocol: 23,
  invalidGroupId: 24,
  invalidSessionTimeout: 26,
  groupDenied: 30,
  invalidTimestamp: 32,
  unsupportedVersion: 35,
  unsupportedCompression: 76,
  groupFull: 81,
  invalidRecord: 87,
});

const ALIASES: Record<string, string> = {
  acks: 'request.required.acks',
  'metadata.broker.list': 'bootstrap.servers',
  'sasl.mechanisms': 'sasl.mechanism',
};

/** With the methods that the client has, but its types lack. */
export type KafkaConsumer = Kafka.KafkaConsumer & {
  rebalanceProtocol(): 'NONE' | 'EAGER' | 'COOPERATIVE';
  incrementalAssign(partitions: Kafka.TopicPartitionOffset[]): void;
  incrementalUnassign(partitions: Kafka.TopicPartition[]): void;
};

type Client = Kafka.KafkaConsumer | Kafka.Producer;
type Callback<Result> = (error: Kafka.LibrdKafkaError | null, result: Result) => void;

const calls = new KeyedMutex();

export const failuresOf: (client: Client) => ClientFailures = memoized((_: Client) => new ClientFailures());

export function loadKafka(): Promise<typeof Kafka> {
  return loadDriver(PACKAGE, 'Kafka', async () => createRequire(import.meta.url)(PACKAGE));
}

export function kafkaError(cause: unknown): GatewayError {
  if (cause instanceof GatewayError) return cause;
  const { code, message } = cause as Kafka.LibrdKafkaError;
  const detail = `Kafka: ${message}`;
  if (code === CODES.unknownTopic || code === CODES.unknownTopicOrPartition) {
    return new GatewayError('topic_not_found', detail);
  }
  if (code === CODES.unknownPartition) return new BrokerError('topic_not_found', detail, 'partition');
  if (code === CODES.authentication || code === CODES.saslFailed) {
    return new BrokerError('broker_refused', detail, 'authentication');
  }
  if (code === CODES.topicDenied || code === CODES.clusterDenied) {
    return new BrokerError('broker_refused', detail, 'authorization');
  }
  if (code === CODES.messageTooLarge || code === CODES.batchTooLarge) return new GatewayError('limit_exceeded', detail);
  return new GatewayError(REFUSALS.includes(code) ? 'broker_refused' : 'broker_unavailable', detail);
}

/**
 * A call that waits for a broker. It holds one of the four threads that Node also reads files with, so a cluster's
 * calls run one at a time: an outage then costs one thread, however many streams it stops.
 */
export function ask<Result>(cluster: KafkaCluster, call: (callback: Callback<Result>) => void): Promise<Result> {
  const asked = calls.run(cluster.bootstrapServers, () => promisify<Result>(call)());
  return asked.catch((error) => {
    throw kafkaError(error);
  });
}

/** `defaults` give way to the user's settings. `fixed` ones are what the guarantees rest on. */
export async function connect<Kind extends Client>(
  Kind: new (settings: object) => Kind,
  cluster: KafkaCluster,
  { defaults, fixed }: { defaults: object; fixed: object },
  topic?: string,
): Promise<Kind> {
  let client: Kind | undefined;
  const forTokens = await tokenSettings(cluster, (error) => {
    if (client) failuresOf(client).token = error;
  });
  const ours = { 'bootstrap.servers': cluster.bootstrapServers, ...forTokens, ...fixed };
  const given = cluster.client ?? {};
  const clash = Object.keys(given).find((name) => (ALIASES[name] ?? name) in ours);
  if (clash) throw invalidOption(`client: ${clash} follows from the other options, and cannot be set`);
  // The client's own default is Kerberos, which takes no password.
  const isPlain = 'sasl.password' in given && !('sasl.mechanism' in given || 'sasl.mechanisms' in given);
  try {
    client = new Kind({
      'client.id': 'serdegate',
      ...defaults,
      ...(isPlain && { 'sasl.mechanism': 'PLAIN' }),
      ...(forTokens && { 'security.protocol': 'sasl_ssl' }),
      ...given,
      ...ours,
    });
  } catch (error) {
    throw invalidOption(`client: ${(error as Error).message}`);
  }
  await establish(client, cluster, topic);
  return client;
}

function establish(client: Client, cluster: KafkaCluster, topic?: string): Promise<void> {
  failuresOf(client).listen(client);
  return ask<void>(cluster, (done) => {
    client.connect({ topic, allTopics: topic === undefined, timeout: REQUEST_TIMEOUT_MS }, (error) => {
      if (!error) return done(null);
      // It has no code when the client could not even be made, as with a certificate that is missing.
      const isUnmade = error.code === CODES.unknown;
      done((isUnmade ? invalidOption(`client: ${error.message}`) : explained(client, error)) as never);
    });
  });
}

/** Gives the cause of an outage, such as a wrong password, in place of the time-out that it led to. */
export function explained(client: Client, cause: unknown): GatewayError {
  const error = kafkaError(cause);
  if (error.code !== 'broker_unavailable') return error;
  const { token, reason, isRefused } = failuresOf(client);
  if (token) return token;
  if (isRefused) return kafkaError({ code: CODES.authentication, message: reason ?? 'the credentials were refused' });
  return reason === undefined ? error : new GatewayError(error.code, `${error.detail}; last failure: ${reason}`);
}

export function describeCluster(consumer: KafkaConsumer, cluster: KafkaCluster): Promise<Kafka.Metadata> {
  const request = { allTopics: true, timeout: REQUEST_TIMEOUT_MS };
  return ask<Kafka.Metadata>(cluster, (done) => consumer.getMetadata(request, done)).catch((error) => {
    throw explained(consumer, error);
  });
}

/**
 * Disconnecting waits for the last commits to be answered, for ever if the brokers are gone, and on a thread that keeps
 * the process from exiting. So during an outage it is put off until they are back, and the caller goes on.
 */
export async function disconnect(consumer: KafkaConsumer, cluster: KafkaCluster): Promise<void> {
  try {
    await describeCluster(consumer, cluster);
  } catch {
    void sleep(REQUEST_TIMEOUT_MS, undefined, { ref: false }).then(() => disconnect(consumer, cluster));
    return;
  }
  await new Promise((resolve) => consumer.disconnect(resolve));
}
