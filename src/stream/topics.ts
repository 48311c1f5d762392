import type { Caller } from '../base/access.js';
import { GatewayError } from '../base/errors.js';
import { didYouMean, quote } from '../base/hints.js';
import { runsOf } from '../base/lists.js';
import type { InputContext } from '../gateway/convert/contract.js';
import { createConverter } from '../gateway/convert/converter.js';
import { feed } from '../gateway/convert/input.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import { PayloadSink } from '../gateway/convert/output.js';
import { resolveBody } from '../gateway/convert/resolve.js';
import { findSchema, namesSchema } from '../gateway/convert/schemas.js';
import { findTarget, outputFraming } from '../gateway/convert/target.js';
import { outputFormat } from '../gateway/formats/table.js';
import { invalidOption } from '../gateway/options.js';
import type { PublishRequest, Receipt, Topics } from '../gateway/stream-contract.js';
import type { Output } from '../pipeline/consumers/output.js';
import type { PassResult } from '../pipeline/job.js';
import { joinPayloads, unpackPayloads } from '../pipeline/split/payloads.js';
import { keyOf, keyPath } from './message-key.js';
import type { OutgoingMessage, Producer } from './producer.js';

/** What is sent before waiting for the broker: well within the queue of Kafka's client. */
const WINDOW_BYTES = 8 * 1024 * 1024;
const WINDOW_MESSAGES = 10_000;
/** A request's messages and receipts are all in memory at once. */
const MAX_MESSAGES = 100_000;

export interface TopicPlan {
  name: string;
  options: ConvertOptions;
  keyField?: string;
  open(): Promise<Producer>;
}

/** Converts records and publishes them. A topic is connected to on first use. */
export class ConfiguredTopics implements Topics {
  private readonly producers = new Map<TopicPlan, Promise<Producer>>();

  constructor(
    private readonly plans: readonly TopicPlan[],
    private readonly context: InputContext,
  ) {}

  async publish(caller: Caller, name: string, request: PublishRequest): Promise<Receipt[]> {
    const plan = this.plans.find((candidate) => candidate.name === name);
    if (!plan) {
      const others = this.plans.map((other) => other.name).filter((other) => caller.may('write', other));
      const detail = `the configuration has no topic ${quote(name)}${didYouMean(name, others)}`;
      throw new GatewayError('topic_not_found', detail);
    }
    const messages = await this.convert(plan, request);
    const producer = await this.producerOf(plan);
    producer.check(messages, request.headers);
    const receipts: Receipt[][] = [];
    const weigh = ({ value }: OutgoingMessage): number => Math.max(value.length, WINDOW_BYTES / WINDOW_MESSAGES);
    for (const window of runsOf(messages, weigh, WINDOW_BYTES)) {
      const sent = await producer.send(window, request.headers).catch((error: GatewayError) => {
        if (producer.isBroken && this.producers.delete(plan)) void producer.close();
        throw new GatewayError(error.code, `${error.detail}; some of the messages may have been published`);
      });
      receipts.push(sent);
    }
    return receipts.flat();
  }

  async close(): Promise<void> {
    await Promise.allSettled(Array.from(this.producers.values(), async (producer) => (await producer).close()));
  }

  private producerOf(plan: TopicPlan): Promise<Producer> {
    let producer = this.producers.get(plan);
    if (!producer) {
      producer = plan.open();
      producer.catch(() => this.producers.delete(plan));
      this.producers.set(plan, producer);
    }
    return producer;
  }

  /** All of the body converts, or nothing is sent. */
  private async convert(plan: TopicPlan, { key, keyField, body, signal }: PublishRequest): Promise<OutgoingMessage[]> {
    if (key !== undefined && keyField !== undefined) throw invalidOption('give key or keyField, not both');
    const { context } = this;
    const topicFormat = namesSchema(plan.options) ? undefined : await (await this.producerOf(plan)).format?.();
    if (!topicFormat && !namesSchema(plan.options)) {
      throw invalidOption(`the topic ${quote(plan.name)} has no subject or schema to write in`);
    }
    const given = { ...plan.options, ...topicFormat };
    const { schema } = await findSchema(given, context.registry, context.limits);
    const isJson = given.to !== undefined && outputFormat(given).codec === 'json';
    const format = outputFormat({ to: given.to === undefined || isJson ? schema.format : given.to });
    if (!format.hasMessages)
      throw invalidOption(`a message cannot be ${format.title}; a topic takes json, avro or protobuf`);
    const target = await findTarget(context, given, format);
    const field = key === undefined ? (keyField ?? plan.keyField) : undefined;
    const path = field === undefined ? undefined : keyPath(target.type, field);

    const options: ConvertOptions = { ...given, from: undefined, to: schema.format, json: plan.options.json };
    const input = await resolveBody(body, options, 'encode', context.limits, true);
    if (input.layout !== 'text') throw invalidOption('the body is binary; records are published from JSON or CSV');
    const framing = outputFraming(options, input, target) ?? (target.registered ? 'confluent' : 'raw');
    const sink = new MessageSink({ format, framing, target }, context.limits, signal);
    await feed(context, options, input, [sink], signal);
    const binary = joinPayloads(sink.parts);
    if (binary.bounds.length === 0) return [];

    const asJson = async (style: ConvertOptions): Promise<Buffer[]> => {
      const written = { from: schema.format, schema, message: given.message, framing };
      const { payloads } = await createConverter(context).convertPayloads({ ...written, ...style }, binary, signal);
      return unpackPayloads(payloads);
    };
    const forKeys = path && (await asJson({ int64: 'string', protoNames: true, emitDefaults: true }));
    const values = isJson ? await asJson({ json: given.json }) : unpackPayloads(binary);
    return values.map((value, index) => ({ value, key: forKeys ? keyOf(forKeys[index] as Buffer, path) : key }));
  }
}

class MessageSink extends PayloadSink {
  private messages = 0;

  override receive(output: Output, batch: PassResult): void {
    this.messages += batch.records;
    if (this.messages > MAX_MESSAGES) {
      throw new GatewayError('limit_exceeded', `one request publishes at most ${MAX_MESSAGES} messages`);
    }
    super.receive(output, batch);
  }
}
