import type { IAdminClient, Metadata, TopicDescription, TopicPartition } from '@confluentinc/kafka-javascript';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { ask, describeCluster, type KafkaConsumer, kafkaError, REQUEST_TIMEOUT_MS } from './client.js';
import type { KafkaOptions } from './descriptor.js';
import { nameOf } from './marks.js';

/** A pattern never matches the brokers' own topics, as in Java's client. */
const INTERNAL = ['__consumer_offsets', '__transaction_state', '__share_group_state'];
/** Brokers before 2.8 give every topic this id. */
const NO_ID = '0 0';
const ASK_AGAIN_MS = 60_000;

/** The brokers that answer belong to another cluster than those that the client connected to. */
export class ClusterChanged extends GatewayError {
  constructor() {
    super('broker_unavailable', "Kafka: the cluster's id has changed");
  }
}

/** What the cluster has of the subscribed topics. */
export class SubscribedTopics {
  private readonly pattern?: RegExp;
  private nextDescriptionAt = 0;
  private readonly leaders = new Map<string, number>();

  constructor(
    private readonly consumer: KafkaConsumer,
    private readonly admin: IAdminClient,
    private readonly options: KafkaOptions,
    readonly clusterId: string,
  ) {
    // Matched here: the client's own patterns are POSIX ones, in which `\d` is a `d`.
    if (options.subscribePattern !== undefined) this.pattern = new RegExp(`^(?:${options.subscribePattern})$`);
    // librdkafka's mock names a controller that it does not have, and so never answers.
    if (clusterId.startsWith('mockCluster')) this.nextDescriptionAt = Number.POSITIVE_INFINITY;
  }

  /** Returns the partitions of each subscribed topic. A topic that is listed with none has an error. */
  async list(): Promise<Map<string, TopicPartition[]>> {
    const { topics }: Metadata = await describeCluster(this.consumer, this.options);
    await this.requireSameCluster();
    const found = topics.filter(({ name, partitions }) => partitions.length > 0 && this.isSubscribed(name));
    for (const { name: topic, partitions } of found) {
      for (const { id, leader } of partitions) this.leaders.set(nameOf({ topic, partition: id }), leader);
    }
    return new Map(
      found.map(({ name, partitions }) => [name, partitions.map(({ id }) => ({ topic: name, partition: id }))]),
    );
  }

  /** The broker that led a partition at the last listing. */
  leaderOf(partition: TopicPartition): number | undefined {
    return this.leaders.get(nameOf(partition));
  }

  async requireSameCluster(): Promise<void> {
    if ((await clusterIdOf(this.consumer, this.options)) !== this.clusterId) throw new ClusterChanged();
  }

  /**
   * A listing leaves out the topics that this client may not see, as it does those that do not exist. Asked about one
   * by name, a broker tells the two apart. Returns the error of each topic that it has one for.
   */
  async whyUnlisted(names: string[]): Promise<Map<string, GatewayError>> {
    const errors = new Map<string, GatewayError>();
    for (const { name, error } of await this.describe(names)) {
      if (!error) continue;
      const { code, detail } = kafkaError(error);
      errors.set(name, new GatewayError(code, `the topic ${quote(name)} cannot be read: ${detail}`));
    }
    return errors;
  }

  /** A topic that is made anew gets another id. */
  async idsOf(names: string[]): Promise<Map<string, string>> {
    const ids = (await this.describe(names))
      .filter(({ error }) => !error)
      .map(({ name, topicId }): [string, string] => [
        name,
        `${topicId.mostSignificantBits} ${topicId.leastSignificantBits}`,
      ]);
    return new Map(ids.filter(([, id]) => id !== NO_ID));
  }

  isSubscribed(name: string): boolean {
    return this.options.subscribe?.includes(name) ?? (!!this.pattern?.test(name) && !INTERNAL.includes(name));
  }

  /** Only the controller is asked, and reading goes on without its answer. */
  private async describe(names: string[]): Promise<TopicDescription[]> {
    if (names.length === 0 || Date.now() < this.nextDescriptionAt) return [];
    return ask<TopicDescription[]>(this.options, (done) =>
      this.admin.describeTopics(names, { timeout: REQUEST_TIMEOUT_MS }, done),
    ).catch(() => {
      this.nextDescriptionAt = Date.now() + ASK_AGAIN_MS;
      return [];
    });
  }
}

/** The client answers from the last metadata that it got. */
export function clusterIdOf(consumer: KafkaConsumer, options: KafkaOptions): Promise<string> {
  return ask<string>(options, (done) => consumer.clusterId(REQUEST_TIMEOUT_MS, done));
}
