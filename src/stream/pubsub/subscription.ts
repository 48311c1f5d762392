import { randomUUID } from 'node:crypto';
import type { protos } from '@google-cloud/pubsub';
import { GatewayError } from '../../base/errors.js';
import { runsOf } from '../../base/lists.js';
import { invalidOption } from '../../gateway/options.js';
import { ONE_TRY, type PubSubClient, pubSubError, reply, STATUS, statusOf } from './client.js';

/** Short, so that what a dead process held soon comes again. Leases are extended for as long as it takes. */
const ACK_DEADLINE_SECONDS = 10;
/** A request may have 512 KB. */
const MAX_ACK_ID_BYTES = 400_000;
const READER_ROLES = 'both roles/pubsub.subscriber and roles/pubsub.viewer';
const EDITOR_ROLE = 'roles/pubsub.editor';
const DAY_SECONDS = 86_400;
const DEFAULT_RETENTION_SECONDS = 7 * DAY_SECONDS;
/** The least that the service allows. */
const SHORT_LIVED = { messageRetentionDuration: { seconds: 600 }, expirationPolicy: { ttl: { seconds: DAY_SECONDS } } };
/** The statuses that Google's own subscriber tries again, for no longer than a lease lasts. */
const WITH_RETRIES = {
  retry: {
    retryCodes: [STATUS.resourceExhausted, STATUS.aborted, STATUS.internal, STATUS.unavailable],
    backoffSettings: {
      initialRetryDelayMillis: 100,
      retryDelayMultiplier: 2,
      maxRetryDelayMillis: 2000,
      initialRpcTimeoutMillis: ONE_TRY.timeout,
      rpcTimeoutMultiplier: 1,
      maxRpcTimeoutMillis: ONE_TRY.timeout,
      totalTimeoutMillis: 1000 * ACK_DEADLINE_SECONDS,
    },
  },
};

export type ReceivedMessage = protos.google.pubsub.v1.IReceivedMessage;
type Description = protos.google.pubsub.v1.ISubscription;
type Pull = Promise<[protos.google.pubsub.v1.IPullResponse]> & { cancel(): void };

/** The service says only "User not authorized to perform this action". */
function refusal(cause: unknown, needs: string): GatewayError {
  const error = pubSubError(cause);
  return statusOf(cause) === STATUS.permissionDenied
    ? new GatewayError(error.code, `${needs} (${error.detail})`)
    : error;
}

async function removing(name: string, call: Promise<unknown>): Promise<void> {
  await call.catch((cause: unknown) => {
    if (statusOf(cause) === STATUS.notFound) return;
    const { code, detail } = pubSubError(cause);
    throw new GatewayError(code, `${name} could not be removed: ${detail}`);
  });
}

function previewNameBeside(name: string): string {
  return name.replace(/[^/]+$/, `serdegate-preview-${randomUUID()}`);
}

async function describe({ subscriber }: PubSubClient, name: string): Promise<Description | undefined> {
  try {
    return (await subscriber.getSubscription({ subscription: name }, ONE_TRY))[0];
  } catch (cause) {
    if (statusOf(cause) === STATUS.notFound) return undefined;
    throw refusal(cause, `reading ${name} takes ${READER_ROLES}`);
  }
}

/** It is no error if another replica came first. */
async function create({ subscriber }: PubSubClient, wanted: Description): Promise<void> {
  await subscriber.createSubscription(wanted, ONE_TRY).catch((cause: unknown) => {
    const status = statusOf(cause);
    if (status === STATUS.notFound) throw new GatewayError('topic_not_found', `there is no topic ${wanted.topic}`);
    if (status !== STATUS.alreadyExists) throw refusal(cause, `creating ${wanted.name} takes ${EDITOR_ROLE}`);
  });
}

/** The calls on one subscription. */
export class Subscription {
  /** Why the last call failed. Pulls and acknowledgements run in the background, so the loop learns of it later. */
  lastError?: GatewayError;
  private readonly pulls = new Set<Pull>();

  private constructor(
    private readonly client: PubSubClient,
    readonly name: string,
    readonly description: Description,
    /** It was made for a preview, which removes it. */
    readonly isTemporary = false,
    /** The snapshot that a copy was filled from. */
    private readonly snapshot?: string,
  ) {}

  /** Creates it if it is missing. A preview gets a temporary one in its place, which expires should we fail to remove it. */
  static async open(
    client: PubSubClient,
    subscriptionId: string,
    topicId?: string,
    isPreview = false,
  ): Promise<Subscription> {
    const name = client.nameOf('subscriptions', subscriptionId);
    const topic = topicId === undefined ? undefined : client.nameOf('topics', topicId);
    let description = await describe(client, name);
    if (!description && topic) {
      const wanted = { name, topic, ackDeadlineSeconds: ACK_DEADLINE_SECONDS };
      if (isPreview) {
        const temporary = { ...wanted, ...SHORT_LIVED, name: previewNameBeside(name) };
        await create(client, temporary);
        return new Subscription(client, temporary.name, temporary, true);
      }
      // Without a policy, it would be deleted with its backlog after 31 idle days.
      await create(client, { ...wanted, enableExactlyOnceDelivery: true, expirationPolicy: {} });
      description = await describe(client, name);
    }
    if (!description)
      throw new GatewayError('topic_not_found', `there is no subscription ${name}; give topicId to create it`);
    // A project may be named by its number on one side and by its id on the other.
    if (topic && description.topic?.split('/').at(-1) !== topic.split('/').at(-1)) {
      throw invalidOption(`the subscription ${name} belongs to ${description.topic}, not to ${topic}`);
    }
    return new Subscription(client, name, description);
  }

  /**
   * A subscription of our own with the same backlog. Pub/Sub cannot show a message without delivering it, which hides it
   * from other consumers and counts towards its dead-letter topic. The copy expires, should we fail to remove it.
   */
  async copy(): Promise<Subscription> {
    const { subscriber } = this.client;
    const { topic, filter, messageTransforms, enableMessageOrdering, messageRetentionDuration } = this.description;
    const name = previewNameBeside(this.name);
    const snapshot = name.replace('/subscriptions/', '/snapshots/');
    const description = {
      ...{ name, topic, filter, messageTransforms, enableMessageOrdering, messageRetentionDuration },
      // `availableNow` waits this long for more, and a seek may take a minute to have its effect.
      ackDeadlineSeconds: 60,
      expirationPolicy: { ttl: { seconds: this.retentionSeconds + DAY_SECONDS } },
    };
    const copy = new Subscription(this.client, name, description, true, snapshot);
    try {
      await subscriber.createSubscription(description, ONE_TRY);
      await subscriber.createSnapshot({ name: snapshot, subscription: this.name }, ONE_TRY);
      await subscriber.seek({ subscription: name, snapshot }, ONE_TRY);
      return copy;
    } catch (cause) {
      await copy.remove().catch(() => {});
      throw refusal(
        cause,
        `a preview copies the subscription, which takes ${EDITOR_ROLE}; --dataset and --commit do not`,
      );
    }
  }

  /** For how long after it is published a message may be delivered. */
  get retentionSeconds(): number {
    const { messageRetentionDuration: own, topicMessageRetentionDuration: topics } = this.description;
    return Math.max(Number(own?.seconds ?? DEFAULT_RETENTION_SECONDS), Number(topics?.seconds ?? 0));
  }

  /** Elsewhere an acknowledgement may be lost though its call succeeds, or a seek may bring the message back. */
  get forgetsAcknowledged(): boolean {
    const { enableExactlyOnceDelivery, retainAckedMessages, topicMessageRetentionDuration } = this.description;
    return Boolean(enableExactlyOnceDelivery && !retainAckedMessages && !topicMessageRetentionDuration);
  }

  get ackDeadlineSeconds(): number {
    return this.description.ackDeadlineSeconds || ACK_DEADLINE_SECONDS;
  }

  /** Returns no messages if none came in time or the pull was cancelled. */
  async pull(maxMessages: number, timeout: number): Promise<ReceivedMessage[]> {
    const { subscriber } = this.client;
    const headers = { 'x-goog-request-params': `subscription=${encodeURIComponent(this.name)}` };
    // Only this layer's promise can be cancelled, and a pull that waits would keep the process from ending.
    const call = subscriber.innerApiCalls.pull as (request: object, options: object) => Pull;
    const pull = call({ subscription: this.name, maxMessages }, { timeout, retry: null, otherArgs: { headers } });
    this.pulls.add(pull);
    try {
      return (await pull)[0].receivedMessages ?? [];
    } catch (error) {
      if (!this.pulls.has(pull)) return [];
      if (statusOf(error) !== STATUS.deadlineExceeded)
        throw refusal(error, `reading ${this.name} takes ${READER_ROLES}`);
      // Silence may mean that there is no message, or that there is no service.
      await reply(subscriber.getSubscription({ subscription: this.name }, ONE_TRY));
      return [];
    } finally {
      this.pulls.delete(pull);
    }
  }

  cancelPulls(): void {
    const pulls = [...this.pulls];
    this.pulls.clear();
    for (const pull of pulls) pull.cancel();
  }

  /** Gives the ids whose acknowledgement the service has confirmed. */
  acknowledge(ackIds: readonly string[]): Promise<string[]> {
    return this.inRequests(ackIds, (run) =>
      this.client.subscriber.acknowledge({ subscription: this.name, ackIds: run }, WITH_RETRIES),
    );
  }

  /** With no seconds, it hands the messages back. If that fails they come again, and are known by their ids. */
  async lease(ackIds: readonly string[], ackDeadlineSeconds: number): Promise<void> {
    await this.inRequests(ackIds, (run) =>
      this.client.subscriber.modifyAckDeadline({ subscription: this.name, ackIds: run, ackDeadlineSeconds }, ONE_TRY),
    );
  }

  async remove(): Promise<void> {
    const { client, name, snapshot } = this;
    try {
      await removing(name, client.subscriber.deleteSubscription({ subscription: name }, WITH_RETRIES));
    } finally {
      if (snapshot) await removing(snapshot, client.subscriber.deleteSnapshot({ snapshot }, WITH_RETRIES));
    }
  }

  /** Sends one request at a time, since with ordering keys exactly-once delivery refuses them out of order. */
  private async inRequests(ackIds: readonly string[], send: (run: string[]) => Promise<unknown>): Promise<string[]> {
    const confirmed: string[][] = [];
    for (const run of runsOf(ackIds, ({ length }) => length + 3, MAX_ACK_ID_BYTES)) {
      try {
        await send(run);
        confirmed.push(run);
        this.lastError = undefined;
      } catch (error) {
        // Under exactly-once delivery it lists ids whose lease ran out. Whether the others went through is not said.
        const { errorInfoMetadata: expired = {} } = error as { errorInfoMetadata?: object };
        if (run.some((id) => id in expired)) continue;
        this.lastError = pubSubError(error);
        break;
      }
    }
    return confirmed.flat();
  }
}
