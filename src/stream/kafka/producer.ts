import type { LibrdKafkaError } from '@confluentinc/kafka-javascript';
import { GatewayError } from '../../base/errors.js';
import type { Receipt } from '../../gateway/stream-contract.js';
import { type Producer, sizer } from '../producer.js';
import { CODES, connect, kafkaError, loadKafka } from './client.js';
import type { KafkaCluster } from './descriptor.js';

const DEFAULT_MAX_MESSAGE_BYTES = 1_000_000;
/** The most that a record's framing can take, which the client counts against that limit. */
const FRAMING_BYTES = 36;
/** The client sends an empty buffer with no memory behind it as a tombstone, which deletes its key. */
const EMPTY_VALUE = Buffer.allocUnsafeSlow(1).subarray(0, 0);

type Report = (error: LibrdKafkaError | null, receipt: Receipt) => void;

export async function openKafkaProducer(cluster: KafkaCluster, topic: string): Promise<Producer> {
  const { Producer } = await loadKafka();
  const settings = {
    defaults: {
      'enable.idempotence': true,
      // Keys go to the partitions that Java's client would choose.
      partitioner: 'murmur2_random',
      'message.timeout.ms': 15_000,
      // The gateway bounds what is in flight. A full queue would refuse the rest of a request that is partly sent.
      'queue.buffering.max.messages': 0,
    },
    fixed: { 'request.required.acks': -1, dr_cb: true },
  };
  const client = await connect(Producer, cluster, settings, topic);
  const maxBytes = Number(cluster.client?.['message.max.bytes'] ?? DEFAULT_MAX_MESSAGE_BYTES);
  let isBroken = false;
  client.setPollInBackground(true);
  client.on('delivery-report', (error, { opaque, partition, offset }) =>
    (opaque as Report)(error, { partition, offset }),
  );

  return {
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
    send: (messages, headers) =>
      new Promise<Receipt[]>((resolve, reject) => {
        const named = headers.map(([name, value]) => ({ [name]: value }));
        const receipts: Receipt[] = [];
        let waiting = messages.length;
        for (const [index, { value, key }] of messages.entries()) {
          const report: Report = (error, receipt) => {
            if (error) reject(error);
            receipts[index] = receipt;
            if (--waiting === 0) resolve(receipts);
          };
          client.produce(topic, null, value.length === 0 ? EMPTY_VALUE : value, key, null, report, named);
        }
      }).catch((error: LibrdKafkaError) => {
        isBroken ||= error.code === CODES.fatal;
        throw kafkaError(error);
      }),
    close: () => new Promise((resolve) => client.disconnect(() => resolve())),
  };
}
