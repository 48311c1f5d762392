import type { IAdminClient, Metadata, TopicDescription, TopicPartition } from '@confluentinc/kafka-javascript';
import { ask, describeCluster, type KafkaConsumer, REQUEST_TIMEOUT_MS } from './client.js';
import type { KafkaOptions } from './descriptor.js';

/** A pattern never matches the brokers' own topics, as in Java's client. */
const INTERNAL = ['__consumer_offsets', '__transaction_state', '__share_group_state'];
/** Brokers before 2.8 give every topic this id. */
const NO_ID = '0 0';
const ASK_AGAIN_MS = 60_000;

/** What the cluster has of the subscribed topics. */
export class SubscribedTopics {
  private readonly pattern?: RegExp;
  private nextIdsAt = 0;

  constructor(
    private readonly consumer: KafkaConsumer,
    private readonly admin: IAdminClient,
    private readonly options: KafkaOptions,
    readonly clusterId: string,
  ) {
    // Matched here: the client's own patterns are POSIX ones, in which `\d` is a `d`.
    if (options.subscribePattern !== undefined) this.pattern = new RegExp(`^(?:${options.subscribePattern})$`);
    // librdkafka's mock names a controller that it does not have, and so never answers.
    if (clusterId.startsWith('mockCluster')) this.nextIdsAt = Number.POSITIVE_INFINITY;
  }

  /** Returns the partitions of each subscribed topic. */
  async list(): Promise<Map<string, TopicPartition[]>> {
    const { topics }: Metadata = await describeCluster(this.consumer, this.options);
    return new Map(
      topics
        .filter(
          ({ name }) =>
            this.options.subscribe?.includes(name) ?? (this.pattern?.test(name) && !INTERNAL.includes(name)),
        )
        .map(({ name, partitions }) => [name, partitions.map(({ id }) => ({ topic: name, partition: id }))]),
    );
  }

  /** A topic that is made anew gets another id. Only the controller is asked for them, and reading goes on without it. */
  async idsOf(names: string[]): Promise<Map<string, string>> {
    if (names.length === 0 || Date.now() < this.nextIdsAt) return new Map();
    const topics = await ask<TopicDescription[]>(this.options, (done) =>
      this.admin.describeTopics(names, { timeout: REQUEST_TIMEOUT_MS }, done),
    ).catch(() => {
      this.nextIdsAt = Date.now() + ASK_AGAIN_MS;
      return [];
    });
    const ids = topics
      .filter(({ error }) => !error)
      .map(({ name, topicId }): [string, string] => [
        name,
        `${topicId.mostSignificantBits} ${topicId.leastSignificantBits}`,
      ]);
    return new Map(ids.filter(([, id]) => id !== NO_ID));
  }
}
