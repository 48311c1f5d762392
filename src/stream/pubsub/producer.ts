import pMap from 'p-map';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { groupsOf, runsOf } from '../../base/lists.js';
import { invalidOption } from '../../gateway/options.js';
import type { Receipt } from '../../gateway/stream-contract.js';
import { type Headers, type Producer, type RecordMessage, sizer } from '../producer.js';
import { ONE_TRY, PubSubClient, reply } from './client.js';
import type { PubSubAccess } from './descriptor.js';

/** The service's own limits. The first leaves room for the topic's name. */
const MAX_REQUEST_BYTES = 10_000_000 - 512;
const MAX_REQUEST_MESSAGES = 1000;
const MAX_ATTRIBUTES = 100;
const MAX_NAME_BYTES = 256;
/** This limits both an attribute's value and an ordering key. */
const MAX_VALUE_BYTES = 1024;
/** The tags and lengths around a message, or around an attribute. */
const FRAMING_BYTES = 16;
/** One connection carries this many requests at once. Further ones would time out while they wait. */
const CONCURRENT_REQUESTS = 100;

export async function openPubSubProducer(access: PubSubAccess, topicId: string): Promise<Producer> {
  const client = await PubSubClient.connect(access);
  const topic = client.nameOf('topics', topicId);
  return {
    async format() {
      const schema = await client.schemaOfTopic(topic);
      if (!schema) return undefined;
      const { from, ...format } = await client.formatOf(schema);
      return { ...format, to: from as 'avro' | 'protobuf' | 'json' };
    },
    check,
    async send(messages, headers) {
      const attributes = Object.fromEntries(headers.map(([name, value]) => [name, value.toString()]));
      const sizeOf = sizer(headers, FRAMING_BYTES);
      const weigh = (message: RecordMessage): number =>
        Math.max(sizeOf(message), Math.floor(MAX_REQUEST_BYTES / MAX_REQUEST_MESSAGES));
      const receipts: Receipt[] = [];
      const numbered = messages.map((message, index) => ({ ...message, index }));
      // A request takes one ordering key, and those of one key are sent one after another.
      await pMap(
        groupsOf(numbered, ({ key = '' }) => key),
        async ([orderingKey, group]) => {
          for (const run of runsOf(group, weigh, MAX_REQUEST_BYTES)) {
            const request = { topic, messages: run.map(({ value }) => ({ data: value, attributes, orderingKey })) };
            const { messageIds } = await reply(client.publisher.publish(request, ONE_TRY));
            for (const [place, { index }] of run.entries()) receipts[index] = { messageId: messageIds?.[place] ?? '' };
          }
        },
        { concurrency: CONCURRENT_REQUESTS },
      );
      return receipts;
    },
    close: () => client.close(),
  };
}

function check(messages: readonly RecordMessage[], headers: Headers): void {
  requireAtMost(headers.length, MAX_ATTRIBUTES, 'headers');
  for (const [index, [name, value]] of headers.entries()) {
    requireAtMost(Buffer.byteLength(name), MAX_NAME_BYTES, "bytes in a header's name");
    requireAtMost(Buffer.byteLength(value), MAX_VALUE_BYTES, "bytes in a header's value");
    if (/^goog/i.test(name)) throw invalidOption(`Pub/Sub keeps names like ${quote(name)}, with \`goog\`, for itself`);
    if (headers.findIndex(([other]) => other === name) < index) {
      throw invalidOption(`the header ${quote(name)} is given twice, and Pub/Sub keeps one value for a name`);
    }
  }
  const sizeOf = sizer(headers, FRAMING_BYTES);
  for (const [record, message] of messages.entries()) {
    requireAtMost(Buffer.byteLength(message.key ?? ''), MAX_VALUE_BYTES, 'bytes in its key', record);
    requireAtMost(sizeOf(message), MAX_REQUEST_BYTES, 'bytes', record);
    if (message.value.length > 0 || headers.length > 0) continue;
    const detail = 'the message has no bytes, which Pub/Sub takes only with a header';
    throw new GatewayError('invalid_value', detail, { record });
  }
}

function requireAtMost(count: number, limit: number, what: string, record?: number): void {
  if (count <= limit) return;
  throw new GatewayError('limit_exceeded', `the message has ${count} ${what}, and Pub/Sub takes ${limit}`, { record });
}
