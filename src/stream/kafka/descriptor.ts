import { quote } from '../../base/hints.js';
import { type OAuthClient, oauthClientOf } from '../../base/oauth.js';
import { integer, mapping, onOff, type SettingKind, scalar, text, type ValuesOf } from '../../base/setting-kinds.js';
import { invalidOption } from '../../gateway/options.js';
import { recordSchema, required, type SourceDescriptor, type SourceSetup, TIMESTAMP } from '../descriptor.js';

/** As in Spark's `startingOffsets`, and in Kafka's own request for offsets. */
export const EARLIEST = -2;
export const LATEST = -1;

type StartingOffsets = typeof EARLIEST | typeof LATEST | Record<string, Record<string, number>>;
export type KafkaCluster = ValuesOf<typeof CLUSTER_SETTINGS> & { bootstrapServers: string; oauth?: OAuthClient };
export type KafkaOptions = ValuesOf<typeof SETTINGS> & KafkaCluster & SourceSetup;

/** A list in the file, or one text with commas. */
function namesIn(given: unknown): string[] {
  const items = [given].flat().flatMap((item) => text('name').parse(item).split(','));
  const found = [...new Set(items.map((item) => item.trim()).filter(Boolean))];
  if (found.length === 0) throw new Error('expected a value, found none');
  return found;
}

const brokers: SettingKind<string> = { placeholder: 'host:port,...', parse: (given) => namesIn(given).join() };

const topicNames: SettingKind<string[]> = {
  placeholder: 'topic,...',
  parse(given) {
    const topics = namesIn(given);
    const bad = topics.find((topic) => !/^[\w.-]+$/.test(topic));
    if (bad) throw new Error(`${quote(bad)} is no topic's name; for a pattern, use subscribePattern`);
    return topics;
  },
};

/** The pattern's anchors are dropped, since whole names are matched anyway. */
const topicPattern = scalar('regex', (given) => new RegExp(given.replace(/^\^|\$$/g, '')).source);

const startingOffsets: SettingKind<StartingOffsets> = {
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
const clientSettings: SettingKind<Record<string, string>> = {
  placeholder: 'key=value',
  repeatable: true,
  parse(given) {
    const pairOf = (item: unknown): [string, unknown] => {
      const [, key, value] = /^([^=]+)=(.*)$/s.exec(String(item)) ?? [];
      if (key === undefined) throw new Error('expected KEY=VALUE');
      return [key.trim(), value];
    };
    const pairs = Array.isArray(given) ? given.map(pairOf) : Object.entries(mapping().parse(given));
    // The client's error would quote such a name, and the password in it.
    if (pairs.some(([key]) => /[=:\s]/.test(key))) throw new Error('expected a colon and a space after each name');
    return Object.fromEntries(pairs.map(([key, value]) => [key, scalar('value', String).parse(value)]));
  },
};

const CLUSTER_SETTINGS = {
  bootstrapServers: { kind: brokers, description: 'Brokers to ask for the cluster' },
  client: { kind: clientSettings, description: 'A setting of librdkafka, such as security.protocol=sasl_ssl' },
  oauthTokenUrl: {
    kind: text('url'),
    description: "An OAuth server's token endpoint, for SASL OAUTHBEARER; it gets Basic credentials",
  },
  oauthClientId: { kind: text('id'), description: 'The client id at that server' },
  oauthClientSecret: { kind: text('secret'), description: 'Its secret; better given as SERDEGATE_OAUTH_CLIENT_SECRET' },
  oauthScope: { kind: text('scope'), description: 'The scope to ask for' },
  oauthExtensions: { kind: clientSettings, description: 'A SASL extension, such as logicalCluster=lkc-123' },
  mskRegion: { kind: text('region'), description: 'Sign in to Amazon MSK by IAM, in this region' },
} as const;

/** Checks the settings that reading and publishing share. */
function clusterOf(given: ValuesOf<typeof CLUSTER_SETTINGS>): KafkaCluster {
  const { oauthTokenUrl: tokenUrl, oauthClientId: clientId, oauthClientSecret: clientSecret, mskRegion } = given;
  const oauth = oauthClientOf({ tokenUrl, clientId, clientSecret, scope: given.oauthScope }, 'oauth');
  if (oauth && mskRegion) throw invalidOption('give oauthTokenUrl or mskRegion, not both');
  if (given.oauthExtensions && !oauth) throw invalidOption('oauthExtensions needs oauthTokenUrl');
  if ((oauth || mskRegion) && !/^sasl_/i.test(given.client?.['security.protocol'] ?? 'sasl_ssl')) {
    throw invalidOption('client: tokens are sent only if security.protocol is sasl_ssl or sasl_plaintext');
  }
  return { ...given, oauth, bootstrapServers: required(given.bootstrapServers, 'bootstrapServers') };
}

const SETTINGS = {
  ...CLUSTER_SETTINGS,
  subscribe: { kind: topicNames, description: 'Topics to read' },
  subscribePattern: {
    kind: topicPattern,
    description: 'Read the topics whose whole names match this JavaScript pattern',
  },
  groupId: {
    kind: text('id'),
    description:
      'The consumer group, which no other dataset may share (default: one of its own, named serdegate-DATASET-...)',
  },
  startingOffsets: {
    kind: startingOffsets,
    description: 'Where a first start begins (default: latest; earliest with --available-now)',
  },
  maxOffsetsPerTrigger: { kind: integer(1, 1_000_000), default: '500000', description: 'Most messages in one commit' },
  failOnDataLoss: { kind: onOff(), default: 'true', description: 'Stop when unread messages are gone' },
} as const;

const TOPIC_SETTINGS = {
  ...CLUSTER_SETTINGS,
  topic: { kind: text('name'), description: "The Kafka topic. Default: the entry's name" },
} as const;

export const KAFKA: SourceDescriptor<typeof SETTINGS, typeof TOPIC_SETTINGS> = {
  name: 'kafka',
  summary: 'Read Kafka topics',
  examples: [
    'serdegate ingest kafka --bootstrap-servers localhost:9092 --subscribe users --from protobuf --schema user.proto --framing raw',
    "serdegate ingest kafka --bootstrap-servers localhost:9092 --subscribe users --registry-url http://registry:8081 --dataset users --partition-by 'date(created_at)' --available-now",
  ],
  delivers: 'messages',
  settings: SETTINGS,
  columns: {
    _topic: 'string',
    _partition: 'int',
    _offset: 'long',
    _timestamp: ['null', TIMESTAMP],
    _key: ['null', 'bytes'],
    _headers: { type: 'array', items: recordSchema('KafkaHeader', { key: 'string', value: 'bytes' }) },
  },
  plan(given) {
    const { subscribe, subscribePattern, groupId } = given;
    if ((subscribe === undefined) === (subscribePattern === undefined)) {
      throw invalidOption('give either subscribe or subscribePattern');
    }
    if (given.commits && given.dataset === undefined) required(groupId, 'groupId');
    const options = { ...given, ...clusterOf(given) };
    const inGroup = (subscribe ?? [subscribePattern]).map((topic) => `${options.bootstrapServers} ${groupId} ${topic}`);
    return {
      reads: subscribePattern ?? String(subscribe),
      exclusive: groupId === undefined ? undefined : { setting: 'groupId', keys: inGroup },
      open: async (context) => (await import('./open-source.js')).openKafka(options, context),
    };
  },
  publishing: {
    settings: TOPIC_SETTINGS,
    isKafka: true,
    plan(given, name) {
      const cluster = clusterOf(given);
      const isPattern = name.includes('*');
      if (isPattern && given.topic !== undefined)
        throw invalidOption('a pattern stands for the topics that it matches; leave topic out');
      const topic = isPattern ? undefined : (given.topic ?? name);
      return async () => (await import('./producer.js')).openKafkaProducer(cluster, topic);
    },
  },
};
