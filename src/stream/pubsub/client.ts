import type { PubSub, protos, v1 } from '@google-cloud/pubsub';
import { LRUCache } from 'lru-cache';
import { GatewayError } from '../../base/errors.js';
import { loadDriver } from '../../base/optional-driver.js';
import type { InputOptions } from '../../gateway/convert/options.js';
import { invalidOption } from '../../gateway/options.js';
import type { PubSubAccess } from './descriptor.js';

/** gRPC's status codes. */
export const STATUS = {
  invalidArgument: 3,
  deadlineExceeded: 4,
  notFound: 5,
  alreadyExists: 6,
  permissionDenied: 7,
  resourceExhausted: 8,
  failedPrecondition: 9,
  aborted: 10,
  internal: 13,
  unavailable: 14,
  unauthenticated: 16,
} as const;
const REFUSALS: readonly unknown[] = [
  STATUS.invalidArgument,
  STATUS.permissionDenied,
  STATUS.failedPrecondition,
  STATUS.unauthenticated,
];
const DELETED_SCHEMA = '_deleted-schema_';
/** A topic may get a new revision at any time, but a project may ask only 6,000 such questions a minute. */
const SCHEMA_CACHE = { max: 100, ttl: 10_000, ignoreFetchAbort: true };

/** The stream retries and reports it, whereas the client would retry silently for minutes. */
export const ONE_TRY = { timeout: 10_000, retry: null };

export function statusOf(error: unknown): unknown {
  return (error as { code?: unknown }).code;
}

export function pubSubError(cause: unknown): GatewayError {
  if (cause instanceof GatewayError) return cause;
  const status = statusOf(cause);
  const detail = `Pub/Sub: ${(cause as Error).message}`;
  if (status === STATUS.notFound) return new GatewayError('topic_not_found', detail);
  return new GatewayError(REFUSALS.includes(status) ? 'broker_refused' : 'broker_unavailable', detail);
}

/** The first element of a call's reply. */
export async function reply<Reply>(call: Promise<[Reply, ...unknown[]]>): Promise<Reply> {
  try {
    return (await call)[0];
  } catch (error) {
    throw pubSubError(error);
  }
}

/**
 * The client's generated layer. Its own subscriber makes promises for each message, and cannot say whether an
 * acknowledgement arrived unless the subscription has exactly-once delivery.
 */
export class PubSubClient {
  private readonly topics = new LRUCache<string, protos.google.pubsub.v1.ITopic>({
    ...SCHEMA_CACHE,
    fetchMethod: (topic) => reply(this.publisher.getTopic({ topic }, ONE_TRY)),
  });
  private readonly definitions = new LRUCache<string, protos.google.pubsub.v1.ISchema>({
    ...SCHEMA_CACHE,
    fetchMethod: (name) => reply(this.schemas.getSchema({ name, view: 'FULL' }, ONE_TRY)),
  });

  private constructor(
    private readonly projectId: string,
    readonly isEmulator: boolean,
    readonly subscriber: v1.SubscriberClient,
    readonly publisher: v1.PublisherClient,
    private readonly schemas: v1.SchemaServiceClient,
  ) {}

  static async connect(access: PubSubAccess): Promise<PubSubClient> {
    const { projectId, endpoint, keyFile, clientId, clientEmail, privateKey, privateKeyId } = access;
    const library = await loadDriver('@google-cloud/pubsub', 'Pub/Sub', () => import('@google-cloud/pubsub'));
    const account = {
      type: 'service_account',
      client_id: clientId,
      client_email: clientEmail,
      private_key: privateKey?.pem,
      private_key_id: privateKeyId,
    };
    // It knows the emulator's variable and the scopes.
    const pubSub: PubSub = new library.PubSub({
      projectId,
      // By itself it takes any host outside googleapis.com for an emulator, and drops TLS.
      ...(endpoint && { apiEndpoint: endpoint.address, emulatorMode: endpoint.isPlain }),
      keyFilename: keyFile,
      credentials: privateKey ? account : undefined,
    });
    const settings = (await pubSub.getClientConfig()) as ConstructorParameters<typeof v1.SubscriberClient>[0];
    const { SubscriberClient, PublisherClient, SchemaServiceClient } = library.v1;
    const clients = [
      new SubscriberClient(settings),
      new PublisherClient(settings),
      new SchemaServiceClient(settings),
    ] as const;
    try {
      // Left to a first call, a failure here would be an unhandled rejection.
      for (const client of clients) await client.initialize();
    } catch (error) {
      // A parser's message may quote the key.
      const reason = error instanceof SyntaxError ? 'the key file is not JSON' : (error as Error).message;
      throw invalidOption(`Pub/Sub has no credentials; give keyFile, or clientEmail and privateKey: ${reason}`);
    }
    return new PubSubClient(projectId, pubSub.isEmulator, ...clients);
  }

  /** A full name stays as it is, so a topic may belong to another project. */
  nameOf(kind: 'topics' | 'subscriptions', id: string): string {
    return id.includes('/') ? id : `projects/${this.projectId}/${kind}/${id}`;
  }

  /** The schema that a topic has now, if any, as its messages' attributes would name it. */
  async schemaOfTopic(topic: string): Promise<TopicSchema | undefined> {
    const { schemaSettings } = await this.topics.forceFetch(topic);
    const { schema, lastRevisionId, encoding } = schemaSettings ?? {};
    return topicSchema(schema, lastRevisionId, encoding);
  }

  /** The options that read and write messages of a topic's schema. */
  async formatOf({ name, isJson }: TopicSchema): Promise<InputOptions> {
    // A revision never changes.
    const { definition, type } = await this.definitions.forceFetch(name, name.includes('@') ? { ttl: 0 } : {});
    const schema = definition ?? '';
    if (isJson) return { schema, from: 'json', json: 'avro' };
    return { schema, from: type === 'AVRO' ? 'avro' : 'protobuf', framing: 'raw' };
  }

  async close(): Promise<void> {
    await Promise.all([this.subscriber.close(), this.publisher.close(), this.schemas.close()]);
  }
}

export interface TopicSchema {
  /** With its revision, where that is known. */
  name: string;
  isJson: boolean;
}

export function topicSchema(
  name?: string | null,
  revision?: string | null,
  encoding?: unknown,
): TopicSchema | undefined {
  if (!name || name === DELETED_SCHEMA) return undefined;
  return { name: revision ? `${name}@${revision}` : name, isJson: encoding === 'JSON' };
}
