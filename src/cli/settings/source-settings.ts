import { createPrivateKey } from 'node:crypto';
import { quote } from '../../base/hints.js';
import {
  byteSize,
  duration,
  filePath,
  integer,
  type Kind,
  mapping,
  onOff,
  scalar,
  text,
} from '../../base/setting-kinds.js';
import { EARLIEST, LATEST, type StartingOffsets } from '../../stream/kafka/options.js';
import type { Setting } from './settings.js';

/** A list in the file, or one text with commas. */
function names(placeholder: string): Kind<string[]> {
  return {
    placeholder,
    parse(given) {
      const items = [given].flat().flatMap((item) => text(placeholder).parse(item).split(','));
      const found = [...new Set(items.map((item) => item.trim()).filter(Boolean))];
      if (found.length === 0) throw new Error('expected a value, found none');
      return found;
    },
  };
}

const topicNames: Kind<string[]> = {
  placeholder: 'topic,...',
  parse(given) {
    const topics = names('topic').parse(given);
    const bad = topics.find((topic) => !/^[\w.-]+$/.test(topic));
    if (bad) throw new Error(`${quote(bad)} is no topic's name; for a pattern, use subscribePattern`);
    return topics;
  },
};

/** Without its anchors, since whole names are matched anyway. */
const topicPattern = scalar('regex', (given) => new RegExp(given.replace(/^\^|\$$/g, '')).source);

const startingOffsets: Kind<StartingOffsets> = {
  placeholder: 'earliest|latest|json',
  parse(given) {
    const word = typeof given === 'string' ? given.trim().toLowerCase() : undefined;
    if (word === 'earliest' || word === 'latest') return word === 'earliest' ? EARLIEST : LATEST;
    const expected = 'expected earliest, latest, or offsets by topic and partition, as in {"users":{"0":23,"1":-2}}';
    const entriesOf = (value: unknown): [string, unknown][] => Object.entries(mapping().parse(value));
    const offsetOf = ([partition, offset]: [string, unknown]): [string, number] => {
      if (!/^\d+ (\d{1,15}|-[12])$/.test(`${partition} ${offset}`)) throw new Error(expected);
      return [partition, Number(offset)];
    };
    try {
      const topics = entriesOf(typeof given === 'string' ? JSON.parse(given) : given);
      return Object.fromEntries(
        topics.map(([topic, each]) => [topic, Object.fromEntries(entriesOf(each).map(offsetOf))]),
      );
    } catch {
      throw new Error(expected);
    }
  },
};

/** Its errors quote nothing, since the values are often passwords. */
const clientSettings: Kind<Record<string, string>> = {
  placeholder: 'key=value',
  repeatable: true,
  parse(given) {
    const pairOf = (item: unknown): [string, unknown] => {
      const [, key, value] = /^([^=]+)=(.*)$/s.exec(String(item)) ?? [];
      if (key === undefined) throw new Error('expected KEY=VALUE');
      return [key.trim(), value];
    };
    const pairs = Array.isArray(given) ? given.map(pairOf) : Object.entries(mapping().parse(given));
    // The client quotes a name that it does not know, and such a one would hold its value.
    if (pairs.some(([key]) => /[=:\s]/.test(key))) throw new Error('expected a colon and a space after each name');
    return Object.fromEntries(pairs.map(([key, value]) => [key, scalar('value', String).parse(value)]));
  },
};

/** A PEM key, or all of a service account's JSON key, which names its account too. */
const privateKey = scalar('pem|json', (given): { pem: string; email?: string } => {
  try {
    // The line breaks of a key that was copied out of the JSON are still escaped.
    const key = /^\s*\{/.test(given) ? JSON.parse(given.trim()) : { private_key: given.replaceAll('\\n', '\n') };
    createPrivateKey(key.private_key);
    return { pem: key.private_key, email: key.client_email };
  } catch {
    throw new Error(
      "expected a PEM key, from -----BEGIN PRIVATE KEY----- on, or the text of a service account's JSON key",
    );
  }
});

export const KAFKA_CLUSTER_SETTINGS = {
  bootstrapServers: { kind: names('host:port,...'), description: 'Brokers to ask for the cluster' },
  client: { kind: clientSettings, description: 'A setting of librdkafka, such as security.protocol=sasl_ssl' },
} as const satisfies Record<string, Setting>;

export const KAFKA_SETTINGS = {
  ...KAFKA_CLUSTER_SETTINGS,
  subscribe: { kind: topicNames, description: 'Topics to read' },
  subscribePattern: { kind: topicPattern, description: 'Read the topics whose whole names match this' },
  groupId: {
    kind: text('id'),
    description: 'The consumer group (default: one of its own, named serdegate-DATASET-...)',
  },
  startingOffsets: {
    kind: startingOffsets,
    description: 'Where a first start begins (default: latest; earliest with --available-now)',
  },
  maxOffsetsPerTrigger: { kind: integer(1, 1_000_000), default: '500000', description: 'Most messages in one commit' },
  failOnDataLoss: { kind: onOff(), default: 'true', description: 'Stop when unread messages are gone' },
} as const satisfies Record<string, Setting>;

export const PUBSUB_ACCESS_SETTINGS = {
  projectId: { kind: text('id'), description: 'The Google Cloud project' },
  topicId: { kind: text('id'), description: 'The topic; needed to create a missing subscription' },
  keyFile: { kind: filePath, description: "A service account's JSON key, in place of the default credentials" },
  clientEmail: { kind: text('email'), description: "A service account's address" },
  privateKey: { kind: privateKey, description: 'Its key; better given as SERDEGATE_PRIVATE_KEY' },
  clientId: { kind: text('id'), description: 'Its client id' },
  privateKeyId: { kind: text('id'), description: "Its key's id" },
} as const satisfies Record<string, Setting>;

export const PUBSUB_SETTINGS = {
  ...PUBSUB_ACCESS_SETTINGS,
  subscriptionId: { kind: text('id'), description: 'The subscription; created if it is missing' },
  numFetchPartitions: { kind: integer(1, 64), default: '4', description: 'Pulls under way at once' },
  maxRecordsPerFetch: { kind: integer(1, 100_000), default: '1000', description: 'Messages that one pull asks for' },
  maxFetchPeriod: {
    kind: duration(600_000, 100),
    default: '10s',
    description: 'How long one pull waits',
  },
  maxBytesPerTrigger: { kind: byteSize(), default: '4MiB', description: 'Soft bound on the payloads of one commit' },
  deduplicationWindow: {
    kind: duration(Number.MAX_SAFE_INTEGER / 2),
    description: "How long a message's id is kept after its acknowledgement (default: while it may be delivered again)",
  },
  deleteSubscriptionOnStreamStop: {
    kind: onOff(),
    default: 'false',
    description: 'Delete the subscription, with what it still holds, when the stream is stopped',
  },
} as const satisfies Record<string, Setting>;

export const FOLDER_SETTINGS = {
  path: { kind: text('dir'), fileOnly: true, description: 'The folder to watch' },
  pathGlobFilter: { kind: text('glob'), description: 'Names to take (default: those of Avro, JSON and CSV files)' },
  settleTime: { kind: duration(), default: '3s', description: 'How long a file must rest before it is taken' },
  includeExistingFiles: { kind: onOff(), default: 'true', description: 'Take what is there at the first start' },
  allowOverwrites: { kind: onOff(), default: 'false', description: 'Take a file again when it has been replaced' },
} as const satisfies Record<string, Setting>;

export const SOURCE_SETTINGS = { kafka: KAFKA_SETTINGS, pubsub: PUBSUB_SETTINGS, files: FOLDER_SETTINGS } as const;
export type SourceKind = keyof typeof SOURCE_SETTINGS;
