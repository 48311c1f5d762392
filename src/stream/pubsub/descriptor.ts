import { byteSize, duration, filePath, integer, onOff, scalar, text, type ValuesOf } from '../../base/setting-kinds.js';
import { invalidOption } from '../../gateway/options.js';
import { required, type SourceDescriptor, type SourceSetup, TIMESTAMP } from '../descriptor.js';

export type PubSubAccess = ValuesOf<typeof ACCESS_SETTINGS> & { projectId: string };
export type PubSubOptions = ValuesOf<typeof SETTINGS> & PubSubAccess & SourceSetup & { subscriptionId: string };

/** A PEM key, or all of a service account's JSON key, which names its account too. */
const privateKey = scalar('pem|json', (given): { pem: string; email?: string } => {
  try {
    // The line breaks of a key that was copied out of the JSON are still escaped.
    const key = /^\s*\{/.test(given) ? JSON.parse(given.trim()) : { private_key: given.replaceAll('\\n', '\n') };
    process.getBuiltinModule('node:crypto').createPrivateKey(key.private_key);
    return { pem: key.private_key, email: key.client_email };
  } catch {
    throw new Error(
      "expected a PEM key, from -----BEGIN PRIVATE KEY----- on, or the text of a service account's JSON key",
    );
  }
});

/** Only `http://` switches TLS and credentials off, as an emulator needs. */
const endpoint = scalar('host:port', (given): { address: string; isPlain: boolean } => {
  const [, scheme = 'https', host, port] = /^(?:(https?):\/\/)?([\w.-]+)(?::(\d{1,5}))?\/?$/.exec(given.trim()) ?? [];
  if (host === undefined)
    throw new Error('expected a host, such as europe-west3-pubsub.googleapis.com, or http://HOST:PORT for an emulator');
  return { address: `${host}:${port ?? (scheme === 'http' ? 80 : 443)}`, isPlain: scheme === 'http' };
});

const ACCESS_SETTINGS = {
  projectId: { kind: text('id'), description: 'The Google Cloud project' },
  topicId: { kind: text('id'), description: 'The topic, by id or full name; needed to create a missing subscription' },
  endpoint: {
    kind: endpoint,
    description: 'A regional or private endpoint, or http://HOST:PORT for an emulator, which gets no credentials',
  },
  keyFile: { kind: filePath, description: "A service account's JSON key, in place of the default credentials" },
  clientEmail: { kind: text('email'), description: "A service account's address" },
  privateKey: { kind: privateKey, description: 'Its key; better given as SERDEGATE_PRIVATE_KEY' },
  clientId: { kind: text('id'), description: 'Its client id' },
  privateKeyId: { kind: text('id'), description: "Its key's id" },
} as const;

const SETTINGS = {
  ...ACCESS_SETTINGS,
  subscriptionId: { kind: text('id'), description: 'The subscription, by id or full name; created if it is missing' },
  numFetchPartitions: { kind: integer(1, 64), default: '4', description: 'Pulls under way at once' },
  maxRecordsPerFetch: {
    kind: integer(1, 100_000),
    default: '1000',
    description: 'Messages that one pull asks for; all pulls together bound the memory',
  },
  maxFetchPeriod: { kind: duration(600_000, 100), default: '10s', description: 'How long one pull waits' },
  maxBytesPerTrigger: { kind: byteSize(), default: '4MiB', description: 'Soft bound on the payloads of one commit' },
  deduplicationWindow: {
    kind: duration(Number.MAX_SAFE_INTEGER / 2),
    description: "How long a message's id is kept after its acknowledgement (default: while it may be delivered again)",
  },
  deleteSubscriptionOnStreamStop: {
    kind: onOff(),
    default: 'false',
    description: 'Delete the subscription, with what it still holds, when the stream is stopped; not for replicas',
  },
} as const;

export function accessOf(given: ValuesOf<typeof ACCESS_SETTINGS>): PubSubAccess {
  const { keyFile, privateKey, clientEmail = privateKey?.email } = given;
  if ((clientEmail === undefined) !== (privateKey === undefined)) {
    throw invalidOption(
      "clientEmail and privateKey go together, unless privateKey is a service account's whole JSON key",
    );
  }
  if (keyFile && privateKey) throw invalidOption('give keyFile or privateKey, not both');
  if ((given.clientId || given.privateKeyId) && !privateKey)
    throw invalidOption('clientId and privateKeyId need privateKey');
  return { ...given, clientEmail, projectId: required(given.projectId, 'projectId') };
}

export const PUBSUB: SourceDescriptor<typeof SETTINGS, typeof ACCESS_SETTINGS> = {
  name: 'pubsub',
  summary: 'Read a Google Pub/Sub subscription',
  examples: [
    'serdegate ingest pubsub --project-id shop --subscription-id lake',
    'serdegate ingest pubsub --project-id shop --topic-id reviews --subscription-id lake --from avro --schema review.avsc --framing raw --dataset reviews',
  ],
  delivers: 'messages',
  settings: SETTINGS,
  columns: {
    _messageId: 'string',
    _publishTimestamp: TIMESTAMP,
    _orderingKey: 'string',
    _attributes: { type: 'map', values: 'string' },
  },
  statusFields: {
    numRecordsReadyToProcess: 'Pub/Sub: messages that were pulled and wait for a batch.',
    sizeOfRecordsReadyToProcess: 'Pub/Sub: the bytes of the messages that wait for a batch.',
    numDuplicatesSinceStreamStart: 'Pub/Sub: redeliveries that were dropped.',
  },
  plan(given) {
    if (given.deleteSubscriptionOnStreamStop && !given.commits) {
      throw invalidOption('a preview deletes nothing; deleteSubscriptionOnStreamStop needs --dataset or --commit');
    }
    const options = { ...given, ...accessOf(given), subscriptionId: required(given.subscriptionId, 'subscriptionId') };
    return {
      reads: options.subscriptionId,
      exclusive: { setting: 'subscriptionId', keys: [`${options.projectId} ${options.subscriptionId}`] },
      open: async (context) => (await import('./source.js')).openPubSub(options, context),
    };
  },
  publishing: {
    settings: ACCESS_SETTINGS,
    plan(given, name) {
      const access = accessOf(given);
      return async () => (await import('./producer.js')).openPubSubProducer(access, given.topicId ?? name);
    },
  },
};
