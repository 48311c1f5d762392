import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { batchBytesWithinMemory } from '../../base/memory-bounds.js';
import { list, mapping, type Setting, text } from '../../base/setting-kinds.js';
import { CONVERT_OPTIONS } from '../../gateway/convert/options.js';
import { compressesMessages } from '../../gateway/convert/target.js';
import type { DatasetContext } from '../../gateway/datasets/declare.js';
import { FORMATS } from '../../gateway/formats/table.js';
import { framingNamed } from '../../gateway/framings/table.js';
import { foldName, invalidOption, optionParser } from '../../gateway/options.js';
import { PUBLISH_OPTIONS } from '../../gateway/stream-contract.js';
import { required, type SourceDescriptor } from '../../stream/descriptor.js';
import { DatasetDestination } from '../../stream/destination.js';
import { SOURCES } from '../../stream/sources.js';
import type { StreamPlan } from '../../stream/stream.js';
import type { TopicPlan } from '../../stream/topics.js';
import { underKnownKeys } from '../settings/config-file.js';
import { describeFailure } from '../terminal/failure.js';
import { planStream, STREAM_OPTIONS, withParsedSchema } from './stream-plans.js';

type Section = Record<string, unknown>;
type ConfiguredStream = Pick<StreamPlan, 'name' | 'source' | 'destination'>;

const { subject, version, id, schema, message, framing, to, json, unknownFields, timeZone, compression } =
  CONVERT_OPTIONS;
const TOPIC_OPTIONS = {
  ...{ subject, version, id, schema, message, framing, to, json, unknownFields, timeZone, compression },
  keyField: PUBLISH_OPTIONS.keyField,
};
const LIST_OPTIONS = Object.entries(STREAM_OPTIONS).flatMap(([name, option]) =>
  'commas' in option ? foldName(name) : [],
);
const PUBLISHERS = SOURCES.flatMap(({ name, publishing }) => (publishing ? { name, ...publishing } : []));

/** The entries under `streams:`. */
export function planStreams(streams: Section, context: DatasetContext): ConfiguredStream[] {
  const maxBatchBytes = batchBytesWithinMemory(Object.keys(streams).length);
  const setup = { limits: context.limits, storeLocation: context.datasets.storage.store.location, maxBatchBytes };
  const owners = new Map<string, string>();
  return eachEntry('streams', streams, (name, entry) => {
    const { descriptor, settings, protoPath, rest } = splitEntry(entry, SOURCES);
    const given = { dataset: name, ...optionParser(STREAM_OPTIONS)(rest) };
    const { source, options } = planStream(descriptor, settings, given, {
      ...setup,
      protoPath,
      availableNow: false,
      commits: true,
    });
    const { setting, keys = [] } = source.exclusive ?? {};
    for (const key of keys) {
      const owner = owners.get(`${setting} ${key}`);
      if (owner) throw invalidOption(`it would share its messages with ${owner}; give it a ${setting} of its own`);
      owners.set(`${setting} ${key}`, name);
    }
    return { name, source, destination: new DatasetDestination(context, given.dataset, options, given.checkpoint) };
  });
}

/** The entries under `topics:`. */
export function planTopics(topics: Section, limits: Limits): TopicPlan[] {
  return eachEntry('topics', topics, (name, entry) => {
    const { descriptor, settings, protoPath, rest } = splitEntry(entry, PUBLISHERS);
    const { keyField, ...given } = optionParser(TOPIC_OPTIONS)(rest);
    if (given.framing === 'container') throw invalidOption('a message holds one record, so it cannot be a container');
    const { isKafka } = descriptor;
    if (name.includes('*') && !isKafka) throw invalidOption("only Kafka's topics can be allowed by a pattern");
    if (framingNamed(given.framing)?.headers && (!isKafka || (given.to && FORMATS[given.to].text))) {
      throw invalidOption(`${given.framing} framing is for Avro or Protobuf in Kafka`);
    }
    compressesMessages(given, given.framing);
    return {
      name,
      isKafka,
      options: withParsedSchema(given, protoPath, limits),
      keyField,
      open: descriptor.plan(settings, name),
    };
  });
}

function eachEntry<Plan>(key: string, entries: Section, plan: (name: string, entry: Section) => Plan): Plan[] {
  return Object.entries(entries).map(([name, entry]) =>
    within(`${key}.${name}`, () => {
      if (!/^[\w.-]+$/.test(key === 'topics' ? name.replaceAll('*', '_') : name))
        throw invalidOption('a name has letters, digits, `_`, `-` and `.`');
      return plan(name, mapping().parse(entry));
    }),
  );
}

/** Splits an entry into the settings of its one broker or folder, and the options beside them. */
function splitEntry<Descriptor extends Pick<SourceDescriptor, 'name' | 'settings' | 'argument'>>(
  entry: Section,
  descriptors: readonly Descriptor[],
): { descriptor: Descriptor; settings: Section; protoPath?: string[]; rest: Section } {
  const names = descriptors.map(({ name }) => name).join(', ');
  const found: [Descriptor, unknown][] = [];
  const rest: Section = {};
  let protoPath: string[] | undefined;
  for (const [key, value] of Object.entries(entry)) {
    const named = descriptors.find(({ name }) => name === foldName(key));
    if (named) found.push([named, named.argument && typeof value === 'string' ? { [named.argument]: value } : value]);
    else if (foldName(key) === 'protopath') protoPath = list(text('dir')).parse(value);
    else if (LIST_OPTIONS.includes(foldName(key))) rest[key] = String(value);
    else if (typeof value !== 'object' || value === null) rest[key] = value;
    else throw invalidOption(`${quote(key)} has a list or a mapping, but is none of ${names}`);
  }
  if (found.length > 1) throw invalidOption(`give only one of ${names}`);
  const [descriptor, section] = required(found[0], `one of ${names}`);
  const settings = within(descriptor.name, () => parseSection(descriptor.settings, section));
  return { descriptor, settings, protoPath, rest };
}

function parseSection(table: Record<string, Setting>, section: unknown): Section {
  const given = underKnownKeys(mapping().parse(section), Object.keys(table), invalidOption);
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
