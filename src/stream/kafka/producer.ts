import type { LibrdKafkaError } from '@confluentinc/kafka-javascript';
import { GatewayError } from '../../base/errors.js';
import type { KafkaTopic, SendOutcome } from '../../gateway/stream-contract.js';
import { type Producer, sizer } from '../producer.js';
import { CODES, connect, kafkaError, loadKafka } from './client.js';
import type { KafkaCluster } from './descriptor.js';

const DEFAULT_MAX_MESSAGE_BYTES = 1_000_000;
/** The most that a record's framing can take, which the client counts against that limit. */
const FRAMING_BYTES = 36;
/** The client sends an empty buffer with no memory behind it as a tombstone, which deletes its key. */
const EMPTY_VALUE = Buffer.allocUnsafeSlow(1).subarray(0, 0);

type Report = (error: LibrdKafkaError | null, receipt?: SendOutcome) => void;

const withMemory = <Given extends string | Buffer | null | undefined>(bytes: Given): Given | Buffer =>
  bytes?.length === 0 ? EMPTY_VALUE : bytes;

/** With no topic, only its `forTopic` is of use. */
export async function openKafkaProducer(cluster: KafkaCluster, first: string | undefined): Promise<Producer> {
  const { Producer } = await loadKafka();
  const settings = {
    defaults: {
      'enable.idempotence': true,
      // Keys go to the partitions that Java's client would choose.
      partitioner: 'murmur2_random',
      'message.timeout.ms': 15_000,
      // Java's default. A broker refuses a batch above its topic's limit, and this client never splits one.
      'batch.size': 16_384,
      // The client waits this long for a missing topic to appear, which by default outlasts a message's time-out.
      'topic.metadata.propagation.max.ms': 500,
      // The gateway bounds what is in flight. A full queue would refuse the rest of a request that is partly sent.
      'queue.buffering.max.messages': 0,
    },
    fixed: { 'request.required.acks': -1, dr_cb: true },
  };
  const client = await connect(Producer, cluster, settings, first);
  const maxBytes = Number(cluster.client?.['message.max.bytes'] ?? DEFAULT_MAX_MESSAGE_BYTES);
  let isBroken = false;
  client.setPollInBackground(true);
  client.on('delivery-report', (error, { opaque, partition, offset }) =>
    (opaque as Report)(error, { partition, offset }),
  );

  function sendEach(topic: string, messages: Parameters<KafkaTopic['send']>[0]): Promise<SendOutcome[]> {
    return new Promise((resolve) => {
      const outcomes: SendOutcome[] = [];
      let waiting = messages.length;
      if (waiting === 0) resolve(outcomes);
      for (const [index, { value, key, partition, timestamp, headers = [] }] of messages.entries()) {
        const report: Report = (error, receipt) => {
          isBroken ||= error?.code === CODES.fatal;
          outcomes[index] = error ? kafkaError(error) : (receipt as SendOutcome);
          if (--waiting === 0) resolve(outcomes);
        };
        const named = headers.map(([name, header]) => ({ [name]: withMemory(header) }));
        try {
          client.produce(topic, partition ?? null, withMemory(value), withMemory(key), timestamp, report, named);
        } catch (error) {
          report(error as LibrdKafkaError);
        }
      }
    });
  }

  const forTopic = (topic: string): Producer => ({
    forTopic,
    sendEach: (messages) => sendEach(topic, messages),
    get isBroken(): boolean {
      return isBroken;
    },
    check(messages, headers) {
      const sizes = messages.map(sizer(headers, FRAMING_BYTES));
      const record = sizes.findIndex((bytes) => bytes > maxBytes);
      if (record < 0) return;
      const detail = `the message has ${sizes[record]} bytes with its key and headers, and client.message.max.bytes is ${maxBytes}`;
      throw new GatewayError('limit_exceeded', detail, { record });
    },
    async send(messages, headers) {
      const outcomes = await sendEach(
        topic,
        messages.map(({ value, key }) => ({ value, key, headers })),
      );
      return outcomes.map((outcome) => {
        if (outcome instanceof GatewayError) throw outcome;
        return outcome;
      });
    },
    close: () => new Promise((resolve) => client.disconnect(() => resolve())),
  });
  return forTopic(first ?? '');
}
