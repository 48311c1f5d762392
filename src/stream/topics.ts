import type { Caller } from '../base/access.js';
import { GatewayError } from '../base/errors.js';
import { didYouMean, quote } from '../base/hints.js';
import { runsOf } from '../base/lists.js';
import { memoized } from '../base/memoized.js';
import type { InputContext } from '../gateway/convert/contract.js';
import { createConverter } from '../gateway/convert/converter.js';
import { feed } from '../gateway/convert/input.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import { PayloadSink } from '../gateway/convert/output.js';
import { resolveBody } from '../gateway/convert/resolve.js';
import { findSchema, namesSchema } from '../gateway/convert/schemas.js';
import { compressesMessages, findTarget, outputFraming, targetFor } from '../gateway/convert/target.js';
import { outputFormat } from '../gateway/formats/table.js';
import { defaultFraming, framingNamed } from '../gateway/framings/table.js';
import { invalidOption } from '../gateway/options.js';
import {
  type KafkaTopic,
  MAX_PUBLISHED_MESSAGES,
  type OutgoingMessage,
  type PublishRequest,
  type Receipt,
  type SendOutcome,
  type Topics,
  tooManyMessages,
} from '../gateway/stream-contract.js';
import type { Output } from '../pipeline/consumers/output.js';
import type { PassResult } from '../pipeline/job.js';
import { joinPayloads, unpackPayloads } from '../pipeline/split/payloads.js';
import { exactKeyOf, keyOf, keyPath } from './message-key.js';
import type { Headers, Producer, RecordMessage } from './producer.js';
import { checkValues } from './topic-values.js';

/** What is sent before waiting for the broker: well within the queue of Kafka's client. */
const WINDOW_BYTES = 8 * 1024 * 1024;
const WINDOW_MESSAGES = 10_000;
const TOPIC_NAME = /^[\w.-]{1,249}$/;

export interface TopicPlan {
  /** With `*`, which stands for any text, it is a pattern of names. */
  name: string;
  isKafka?: boolean;
  options: ConvertOptions;
  keyField?: string;
  open(): Promise<Producer>;
}

const matcherOf = memoized(
  ({ name }: TopicPlan) => new RegExp(`^${name.replaceAll('.', '\\.').replaceAll(/\*+/g, '.*')}$`),
);

function notAllowed(what: string): GatewayError {
  return new GatewayError('topic_not_found', `the configuration has no ${what}`);
}

function weigh({ value, key }: OutgoingMessage): number {
  return Math.max((value?.length ?? 0) + (key?.length ?? 0), WINDOW_BYTES / WINDOW_MESSAGES);
}

/** Converts records and publishes them. A topic is connected to on first use. */
export class ConfiguredTopics implements Topics {
  private readonly producers = new Map<TopicPlan, Promise<Producer>>();

  constructor(
    private readonly plans: readonly TopicPlan[],
    private readonly context: InputContext,
  ) {}

  async publish(caller: Caller, name: string, request: PublishRequest): Promise<Receipt[]> {
    const plan = this.planOf(name);
    if (!plan) {
      const others = this.plans.map((other) => other.name).filter((other) => caller.may('write', other));
      throw notAllowed(`topic ${quote(name)}${didYouMean(name, others)}`);
    }
    const { messages, schemaHeaders } = await this.convert(plan, request);
    const headers = [...request.headers, ...schemaHeaders];
    const producer = await this.producerFor(plan, name);
    producer.check(messages, headers);
    const receipts: Receipt[][] = [];
    for (const window of runsOf(messages, weigh, WINDOW_BYTES)) {
      const sent = await producer.send(window, headers).catch((error: GatewayError) => {
        this.dropIfBroken(plan, producer);
        throw new GatewayError(error.code, `${error.detail}; some of the messages may have been published`);
      });
      receipts.push(sent);
    }
    return receipts.flat();
  }

  kafkaTopic(name: string): KafkaTopic {
    const plan = this.planOf(name);
    if (!plan?.isKafka) throw notAllowed(`Kafka topic ${quote(name)}`);
    const { options } = plan;
    return {
      name,
      subject: options.subject,
      check: async (messages) =>
        namesSchema(options) ? checkValues(this.context, name, options, messages) : new Map(),
      send: (messages) => this.sendEach(plan, name, messages),
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled(Array.from(this.producers.values(), async (producer) => (await producer).close()));
  }

  private async sendEach(plan: TopicPlan, name: string, messages: readonly OutgoingMessage[]): Promise<SendOutcome[]> {
    const outcomes: SendOutcome[][] = [];
    for (const window of runsOf(messages, weigh, WINDOW_BYTES)) {
      try {
        const producer = (await this.producerFor(plan, name)) as Required<Producer>;
        outcomes.push(await producer.sendEach(window));
        this.dropIfBroken(plan, producer);
      } catch (error) {
        if (!(error instanceof GatewayError)) throw error;
        outcomes.push(window.map(() => error));
      }
    }
    return outcomes.flat();
  }

  /** An entry of that very name comes before the patterns, which are tried in order. */
  private planOf(name: string): TopicPlan | undefined {
    if (!TOPIC_NAME.test(name)) return undefined;
    return this.plans.find((plan) => plan.name === name) ?? this.plans.find((plan) => matcherOf(plan).test(name));
  }

  /** The topics of a pattern share one connection. */
  private async producerFor(plan: TopicPlan, name: string): Promise<Producer> {
    const producer = await this.producerOf(plan);
    return (plan.name !== name && producer.forTopic?.(name)) || producer;
  }

  private dropIfBroken(plan: TopicPlan, producer: Producer): void {
    if (producer.isBroken && this.producers.delete(plan)) void producer.close();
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
  private async convert(
    plan: TopicPlan,
    { key, keyField, body, signal }: PublishRequest,
  ): Promise<{ messages: RecordMessage[]; schemaHeaders: Headers }> {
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
    if (schema.format === 'json' && format.codec !== 'json')
      throw invalidOption(`a topic with a JSON Schema takes json, and not ${format.title}`);
    const target = await findTarget(context, given, format);
    const field = key === undefined ? (keyField ?? plan.keyField) : undefined;
    const path = field === undefined ? undefined : keyPath(target.type, field);

    const options: ConvertOptions = { ...given, from: undefined, to: schema.format, json: plan.options.json };
    const input = await resolveBody(body, options, 'encode', context.limits, true);
    if (input.layout !== 'text') throw invalidOption('the body is binary; records are published from JSON or CSV');
    const framing = outputFraming(options, input, target) ?? defaultFraming(target);
    const schemaHeaders = framingNamed(framing)?.headers?.write(target, 'value') ?? [];
    const isCompressed = compressesMessages(options, framing);
    const sink = new MessageSink({ format, framing, target, isCompressed }, context.limits, signal);
    await feed(context, options, input, [sink], signal);
    const binary = joinPayloads(sink.parts);
    if (binary.bounds.length === 0) return { messages: [], schemaHeaders };

    if (target.jsonSchema) {
      const values = unpackPayloads(binary);
      const textStart = targetFor({ ...target, format: 'json' }, { format, framing, target }).prefix?.length;
      const messages = values.map((value) => ({
        value,
        key: path ? exactKeyOf(value.subarray(textStart), path) : key,
      }));
      return { messages, schemaHeaders };
    }

    const asJson = async (style: ConvertOptions): Promise<Buffer[]> => {
      const written = {
        from: schema.format,
        schema,
        message: given.message,
        framing: schemaHeaders.length > 0 ? 'raw' : framing,
      } as const;
      const { payloads } = await createConverter(context).convertPayloads({ ...written, ...style }, binary, signal);
      return unpackPayloads(payloads);
    };
    const forKeys = path && (await asJson({ int64: 'string', protoNames: true, emitDefaults: true }));
    const values = isJson ? await asJson({ json: given.json }) : unpackPayloads(binary);
    const messages = values.map((value, index) => ({
      value,
      key: forKeys ? keyOf(forKeys[index] as Buffer, path) : key,
    }));
    return { messages, schemaHeaders };
  }
}

class MessageSink extends PayloadSink {
  private messages = 0;

  override receive(output: Output, batch: PassResult): void {
    this.messages += batch.records;
    if (this.messages > MAX_PUBLISHED_MESSAGES) throw tooManyMessages();
    super.receive(output, batch);
  }
}
