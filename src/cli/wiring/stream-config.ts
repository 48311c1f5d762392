import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { list, mapping, text } from '../../base/setting-kinds.js';
import { CONVERT_OPTIONS } from '../../gateway/convert/options.js';
import type { DatasetContext } from '../../gateway/datasets/declare.js';
import { foldName, invalidOption, optionParser } from '../../gateway/options.js';
import { PUBLISH_OPTIONS } from '../../gateway/stream-contract.js';
import { DatasetDestination } from '../../stream/destination.js';
import type { Producer } from '../../stream/producer.js';
import type { StreamPlan } from '../../stream/stream.js';
import type { TopicPlan } from '../../stream/topics.js';
import type { Setting, ValuesOf } from '../settings/settings.js';
import {
  KAFKA_CLUSTER_SETTINGS,
  PUBSUB_ACCESS_SETTINGS,
  SOURCE_SETTINGS,
  type SourceKind,
} from '../settings/source-settings.js';
import { describeFailure } from '../terminal/failure.js';
import {
  kafkaCluster,
  pubSubAccess,
  required,
  SOURCE_PLANS,
  type SourceValues,
  STREAM_OPTIONS,
  streamOptionsOf,
  withParsedSchema,
} from './stream-plans.js';

type Section = Record<string, unknown>;
type ConfiguredStream = Pick<StreamPlan, 'name' | 'source' | 'destination'>;

const { subject, version, id, schema, message, framing, to, json, unknownFields, timeZone } = CONVERT_OPTIONS;
const TOPIC_OPTIONS = {
  ...{ subject, version, id, schema, message, framing, to, json, unknownFields, timeZone },
  keyField: PUBLISH_OPTIONS.keyField,
};
const KAFKA_TOPIC_SETTINGS = {
  ...KAFKA_CLUSTER_SETTINGS,
  topic: { kind: text('name'), description: "The Kafka topic. Default: the entry's name" },
} as const satisfies Record<string, Setting>;

/** The entries under `streams:`. */
export function planStreams(streams: Section, context: DatasetContext): ConfiguredStream[] {
  const { limits, datasets } = context;
  const groups = new Map<string, string>();
  return eachEntry('streams', streams, (name, entry) => {
    const { kind, section, protoPath, rest } = splitEntry(entry, Object.keys(SOURCE_SETTINGS) as SourceKind[]);
    const given = optionParser(STREAM_OPTIONS)(rest);
    const dataset = given.dataset ?? name;
    const options = streamOptionsOf(kind, { ...given, dataset }, protoPath, limits);
    const values = within(kind, () => parseSection(SOURCE_SETTINGS[kind], section));
    const around = {
      options,
      limits,
      storeLocation: datasets.storage.store.location,
      availableNow: false,
      commits: true,
      includeMetadata: given.includeMetadata ?? false,
    };
    const source = within(kind, () => SOURCE_PLANS[kind](values as never, around));

    // Consumers of one group or subscription share its messages, so each dataset would get only some.
    const { groupId, projectId, bootstrapServers } = values as Partial<SourceValues['kafka'] & SourceValues['pubsub']>;
    const topics = kind === 'files' || (kind === 'kafka' && !groupId) ? [] : source.reads.split(',');
    for (const shared of topics.map((topic) => JSON.stringify([bootstrapServers, groupId, projectId, topic]))) {
      const rival = groups.get(shared);
      const own = kind === 'kafka' ? 'groupId' : 'subscriptionId';
      if (rival) throw invalidOption(`it would share its messages with ${rival}; give it a ${own} of its own`);
      groups.set(shared, name);
    }
    return { name, source, destination: new DatasetDestination(context, dataset, options, given.checkpoint) };
  });
}

/** The entries under `topics:`. */
export function planTopics(topics: Section, limits: Limits): TopicPlan[] {
  return eachEntry('topics', topics, (name, entry) => {
    const { kind, section, protoPath, rest } = splitEntry(entry, ['kafka', 'pubsub']);
    const { keyField, ...given } = optionParser(TOPIC_OPTIONS)(rest);
    if (given.framing === 'container') throw invalidOption('a message holds one record, so it cannot be a container');
    const open = within(kind, () => (kind === 'kafka' ? kafkaOpener(name, section) : pubSubOpener(name, section)));
    return { name, options: withParsedSchema(given, protoPath, limits), keyField, open };
  });
}

function kafkaOpener(name: string, section: unknown): () => Promise<Producer> {
  const values = parseSection(KAFKA_TOPIC_SETTINGS, section);
  const cluster = kafkaCluster(values);
  return async () => (await import('../../stream/kafka/producer.js')).openKafkaProducer(cluster, values.topic ?? name);
}

function pubSubOpener(name: string, section: unknown): () => Promise<Producer> {
  const values = parseSection(PUBSUB_ACCESS_SETTINGS, section);
  const access = pubSubAccess(values);
  return async () =>
    (await import('../../stream/pubsub/producer.js')).openPubSubProducer(access, values.topicId ?? name);
}

function eachEntry<Plan>(key: string, entries: Section, plan: (name: string, entry: Section) => Plan): Plan[] {
  return Object.entries(entries).map(([name, entry]) =>
    within(`${key}.${name}`, () => {
      if (!/^[\w.-]+$/.test(name)) throw invalidOption('a name has letters, digits, `_`, `-` and `.`');
      return plan(name, mapping().parse(entry));
    }),
  );
}

/** Parts an entry into the section of its one broker or folder, and the options beside it. */
function splitEntry<Kind extends string>(
  entry: Section,
  kinds: Kind[],
): { kind: Kind; section: unknown; protoPath?: string[]; rest: Section } {
  const found: [Kind, unknown][] = [];
  const rest: Section = {};
  let protoPath: string[] | undefined;
  for (const [key, value] of Object.entries(entry)) {
    const kind = kinds.find((candidate) => candidate === foldName(key));
    if (kind) found.push([kind, kind === 'files' && typeof value === 'string' ? { path: value } : value]);
    else if (foldName(key) === 'protopath') protoPath = list(text('dir')).parse(value);
    else if (foldName(key) === 'partitionby') rest[key] = String(value);
    else if (typeof value !== 'object' || value === null) rest[key] = value;
    else throw invalidOption(`${quote(key)} has a list or a mapping, but is none of ${kinds.join(', ')}`);
  }
  if (found.length > 1) throw invalidOption(`give only one of ${kinds.join(', ')}`);
  const [kind, section] = required(found[0], `one of ${kinds.join(', ')}`);
  return { kind, section, protoPath, rest };
}

function parseSection<Table extends Record<string, Setting>>(table: Table, section: unknown): ValuesOf<Table> {
  const keys = Object.keys(table);
  const given: Section = {};
  for (const [typed, value] of Object.entries(mapping().parse(section))) {
    const key = keys.find((known) => foldName(known) === foldName(typed));
    if (key === undefined) throw invalidOption(`unknown setting ${quote(typed)}${didYouMean(typed, keys)}`);
    if (key in given) throw invalidOption(`${key} is set twice`);
    given[key] = value;
  }
  const values = Object.entries(table).map(([key, { kind, default: fallback }]) => {
    const value = given[key] ?? fallback;
    return [key, value === undefined ? undefined : within(key, () => kind.parse(value))];
  });
  return Object.fromEntries(values);
}

/** Puts the place in the file before what is wrong there. */
function within<Result>(place: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const isPlain = error instanceof GatewayError || !('syscall' in (error as Error));
    throw invalidOption(`${place}: ${isPlain ? (error as Error).message : describeFailure(error).message}`);
  }
}
