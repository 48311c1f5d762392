import { promisify } from 'node:util';
import { buildKafkaAddon } from './kafka.js';

/** Sends with Confluent's Node client. Message `i` goes to partition `i % 4` unless one is given. */
export async function startProducer(bootstrapServers: string) {
  await buildKafkaAddon();
  const { Producer } = (await import('@confluentinc/kafka-javascript')).default;
  const producer = new Producer({
    'bootstrap.servers': bootstrapServers,
    'enable.idempotence': true,
    'queue.buffering.max.messages': 1_000_000,
    dr_cb: true,
  });
  await promisify(producer.connect.bind(producer))({});
  const topics = new Set<string>();
  let failure: unknown;
  producer.on('delivery-report', (error) => {
    failure ??= error;
  });
  return {
    async send(topic: string, values: readonly (Buffer | null)[], partition?: number): Promise<void> {
      // The mock makes a topic when it is first asked about it.
      if (!topics.has(topic)) await promisify(producer.getMetadata.bind(producer))({ topic, timeout: 60_000 });
      topics.add(topic);
      for (const [index, value] of values.entries()) producer.produce(topic, partition ?? index % 4, value);
      await promisify(producer.flush.bind(producer))(120_000);
      if (failure) throw failure;
    },
    /** The client places each message by its key. */
    async sendKeyed(topic: string, messages: readonly { key: Buffer; value: Buffer | null; time: number }[]) {
      await this.send(topic, []);
      for (const { key, value, time } of messages) producer.produce(topic, null, value, key, time);
      await this.send(topic, []);
    },
    close: () => new Promise((resolve) => producer.disconnect(resolve)),
  };
}
