import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { GatewayError } from '../../base/errors.js';
import { sumOf } from '../../base/lists.js';
import type { InputOptions } from '../../gateway/convert/options.js';
import { namesSchema } from '../../gateway/convert/schemas.js';
import type { SourceStatus, StreamCounts } from '../../gateway/stream-contract.js';
import { type Payloads, packPayloads } from '../../pipeline/split/payloads.js';
import type { Checkpoint } from '../checkpoint.js';
import { AvroRows, columnsType } from '../columns.js';
import { recordSchema } from '../descriptor.js';
import { type Delivery, DRAINED, type SourceContext, type StreamSource } from '../source.js';
import { PubSubClient, type TopicSchema, topicSchema } from './client.js';
import { PUBSUB, type PubSubOptions } from './descriptor.js';
import { type HeldMessage, Inbox } from './inbox.js';
import { Subscription } from './subscription.js';

const WAIT_MS = 25;
const SWEEP_MS = 10_000;
const DEFAULT_WINDOW_MS = 3_600_000;

const COLUMNS = columnsType(PUBSUB.columns);

/** A message with no known format is stored as the row that Databricks' connector gives. */
const UNDECODED: InputOptions = {
  from: 'avro',
  framing: 'raw',
  schema: JSON.stringify(
    recordSchema('PubSubMessage', {
      messageId: 'string',
      payload: 'bytes',
      attributes: 'string',
      publishTimestampInMillis: 'long',
    }),
  ),
};

export async function openPubSub(options: PubSubOptions, context: SourceContext): Promise<StreamSource> {
  const client = await PubSubClient.connect(options);
  try {
    const subscription = await Subscription.open(client, options.subscriptionId, options.topicId, !options.commits);
    const checkpoint = await context.checkpoint(`pubsub ${subscription.name}`);
    // The emulator cannot copy a backlog, so a preview there reads the subscription itself, unless that makes dead letters.
    const inPlace = client.isEmulator && !subscription.isTemporary && !subscription.description.deadLetterPolicy;
    if (options.commits || inPlace) return new PubSubSource(client, subscription, options, checkpoint, context.counts);
    if (subscription.isTemporary)
      context.warn(`there is no subscription ${options.subscriptionId}, so only new messages are shown`);
    else if (client.isEmulator)
      context.warn('with a dead-letter policy, a preview of the emulator shows only new messages');
    const ofCopy = { ...options, commits: true, deleteSubscriptionOnStreamStop: true };
    const own = subscription.isTemporary ? subscription : await subscription.copy();
    return new PubSubSource(client, own, ofCopy, checkpoint, context.counts);
  } catch (error) {
    await client.close();
    throw error;
  }
}

class PubSubSource implements StreamSource {
  private readonly inbox: Inbox;
  private nextSweepAt = 0;
  private acknowledging?: Promise<void>;
  /** How long an id is kept after its acknowledgement. With none, it is kept while its message may be delivered. */
  private readonly windowMs?: number;
  private readonly namesSchema: boolean;

  constructor(
    private readonly client: PubSubClient,
    private readonly subscription: Subscription,
    private readonly options: PubSubOptions,
    readonly checkpoint: Checkpoint,
    private readonly counts: StreamCounts,
  ) {
    this.inbox = new Inbox(subscription, options, counts);
    this.namesSchema = namesSchema(options.reading);
    const mayForget = subscription.forgetsAcknowledged || !checkpoint.durable;
    this.windowMs = options.deduplicationWindow ?? (mayForget ? DEFAULT_WINDOW_MS : undefined);
  }

  async fetch(): Promise<Delivery | undefined | typeof DRAINED> {
    const { inbox } = this;
    const [first] = inbox.ready;
    if (first === undefined) {
      if (inbox.isDrained) return DRAINED;
      if (this.subscription.lastError) throw this.subscription.lastError;
      return sleep(WAIT_MS, undefined);
    }
    // A batch is read by one set of options, so each revision of the topic's schema gets batches of its own.
    const schema = this.schemaOf(first);
    const { from, framing } = this.options.reading;
    const namesFormat = this.namesSchema || from !== undefined || framing !== undefined;
    const { format, rejection } = schema
      ? await this.readingOf(schema)
      : { format: namesFormat ? undefined : UNDECODED };
    const batch = inbox.take((message) => {
      const other = this.schemaOf(message);
      return other?.name === schema?.name && other?.isJson === schema?.isJson;
    });
    const fresh = await this.unstoredOf(batch).catch((error: unknown) => {
      inbox.putBack(batch);
      throw error;
    });
    const expiresMs = Date.now() + 1000 * this.subscription.retentionSeconds + DEFAULT_WINDOW_MS;
    return {
      messages: format === UNDECODED ? undecodedRows(fresh) : packPayloads(fresh.map(({ data }) => data)),
      format,
      rejection: fresh.length > 0 ? rejection : undefined,
      bytes: sumOf(fresh, ({ data }) => data.length),
      duplicates: batch.length - fresh.length,
      moves: fresh.map(({ key }) => ({ key, to: '', expiresMs })),
      originOf: (record) => {
        const { messageId } = fresh[record] as HeldMessage;
        return { source: 'pubsub', subscription: this.subscription.name, messageId };
      },
      envelopeOf: (record) => {
        const { orderingKey, attributes } = fresh[record] as HeldMessage;
        return new AvroRows().envelope(orderingKey || null, Object.entries(attributes)).bytes;
      },
      columns: this.options.includeMetadata ? { type: COLUMNS, rows: metadataRows(fresh) } : undefined,
      acknowledge: async () => {
        // The next batch is stored meanwhile: the service may take a long round trip to confirm.
        await this.acknowledging;
        inbox.release(batch);
        this.acknowledging = this.acknowledge(batch);
      },
    };
  }

  rewind(): void {
    this.inbox.putBack();
  }

  hold(held: boolean): void {
    this.inbox.hold(held);
  }

  async monitor(): Promise<void> {
    if (this.subscription.lastError) throw this.subscription.lastError;
    if (Date.now() < this.nextSweepAt) return;
    await this.checkpoint.removeExpired();
    this.nextSweepAt = Date.now() + SWEEP_MS;
  }

  status(): SourceStatus {
    const { inbox } = this;
    return {
      lag: inbox.size,
      numRecordsReadyToProcess: inbox.ready.length,
      sizeOfRecordsReadyToProcess: inbox.readyBytes,
      numDuplicatesSinceStreamStart: this.counts.duplicates,
    };
  }

  async close(isFailure: boolean): Promise<void> {
    try {
      await Promise.all([this.inbox.close(), this.acknowledging]);
      // After a failure, its messages are still to be stored.
      const { subscription, options } = this;
      if (options.deleteSubscriptionOnStreamStop && (subscription.isTemporary || !isFailure))
        await subscription.remove();
    } finally {
      await this.client.close();
    }
  }

  /** A message outlives the revision that it was published under, and cannot be read without it. */
  private async readingOf(schema: TopicSchema): Promise<Pick<Delivery, 'format' | 'rejection'>> {
    try {
      return { format: await this.client.formatOf(schema) };
    } catch (error) {
      if ((error as GatewayError).code !== 'topic_not_found') throw error;
      const detail = `the message's schema ${schema.name} was deleted; to read such messages, name a schema`;
      return { rejection: new GatewayError('schema_not_found', detail, { record: 0 }) };
    }
  }

  private async unstoredOf(batch: HeldMessage[]): Promise<HeldMessage[]> {
    // Release 0.1.0 knew a message by its id and checksum. It can have stored only those from before this start.
    const keys = batch.map(({ key, messageId, data, publishedMs }) =>
      publishedMs > this.inbox.startedMs ? [key] : [key, `${messageId} ${crc32(data).toString(36)}`],
    );
    const known = await this.checkpoint.read(keys.flat());
    return batch.filter((_, index) => !keys[index]?.some((key) => known.has(key)));
  }

  private schemaOf({ attributes }: HeldMessage): TopicSchema | undefined {
    if (this.namesSchema) return undefined;
    const { googclient_schemaname, googclient_schemarevisionid, googclient_schemaencoding } = attributes;
    return topicSchema(googclient_schemaname, googclient_schemarevisionid, googclient_schemaencoding);
  }

  private async acknowledge(batch: HeldMessage[]): Promise<void> {
    if (!this.options.commits) return;
    const confirmed = new Set(await this.subscription.acknowledge(batch.map(({ ackId }) => ackId)));
    if (this.windowMs === undefined) return;
    const keys = batch.filter(({ ackId }) => confirmed.has(ackId)).map(({ key }) => key);
    // If this fails, the ids are only kept for longer.
    await this.checkpoint.expireAt(keys, Date.now() + this.windowMs).catch(() => {});
  }
}

function undecodedRows(messages: readonly HeldMessage[]): Payloads {
  const rows = new AvroRows();
  for (const { messageId, data, attributes, publishedMs } of messages) {
    rows.sized(messageId).sized(data).sized(JSON.stringify(attributes)).long(publishedMs).endRow();
  }
  return rows;
}

function metadataRows(messages: readonly HeldMessage[]): Payloads {
  const rows = new AvroRows();
  for (const { messageId, publishedMs, orderingKey, attributes } of messages) {
    rows.sized(messageId).long(publishedMs).sized(orderingKey).pairs(Object.entries(attributes)).endRow();
  }
  return rows;
}
