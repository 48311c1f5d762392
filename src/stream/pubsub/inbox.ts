import { setTimeout as sleep } from 'node:timers/promises';
import { sumOf } from '../../base/lists.js';
import type { StreamCounts } from '../../gateway/stream-contract.js';
import { pubSubError } from './client.js';
import type { PubSubOptions } from './descriptor.js';
import type { ReceivedMessage, Subscription } from './subscription.js';

const MAX_READY_MESSAGES = 10_000;
/** A held message takes about this much beside its data, with its ids and its part of the commit. */
const MESSAGE_BYTES = 1024;
const WAIT_MS = 20;
const RETRY_MS = 500;
/** A preview of the subscription itself waits this long, so that other consumers can take what it handed back. */
const PREVIEW_GAP_MS = 1000;
/** The service needs this long to notice that a lease has run out. */
const LEASE_MARGIN_MS = 2000;

export interface HeldMessage {
  /** A redelivery has the same key. */
  key: string;
  /** Only the id of the latest delivery is valid. */
  ackId: string;
  messageId: string;
  data: Uint8Array;
  attributes: Record<string, string>;
  orderingKey: string;
  publishedMs: number;
}

/** Pulls messages up to a bound, and keeps their leases until they are released. */
export class Inbox {
  /** Pulled, and in no batch yet. */
  ready: HeldMessage[] = [];
  readyBytes = 0;
  readonly startedMs = Date.now();
  private readonly held = new Map<string, HeldMessage>();
  /**
   * Under `availableNow`: the acknowledgement ids of messages from after the start. They are handed back only at the end,
   * since each delivery counts towards a dead-letter policy.
   */
  private readonly later = new Map<string, string>();
  /** The messages that a preview of the subscription itself has printed. */
  private readonly shown = new Set<string>();
  private readonly closing = new AbortController();
  private readonly leaseTimer: NodeJS.Timeout;
  private pullers?: Promise<void>[];
  /** How many of the held messages are from before the start, and when one last was. */
  private backlog = 0;
  private backlogHeldAt = 0;
  private finishedPullers = 0;
  private isHeld = false;
  /** The stream's share of `memory`. The ready messages may take as much, and so may all the pulls under way. */
  private readonly share: number;
  private readonly maxBytes: number;
  private readonly maxMessages: number;
  /** The mean of the last pull that brought any. Until then they are taken to be large. */
  private messageBytes = 1024 * 1024;

  constructor(
    private readonly subscription: Subscription,
    private readonly options: PubSubOptions,
    private readonly counts: StreamCounts,
  ) {
    this.share = options.maxBatchBytes ?? Number.POSITIVE_INFINITY;
    this.maxBytes = Math.min(options.maxBytesPerTrigger, this.share);
    this.maxMessages = Math.min(MAX_READY_MESSAGES, this.share / MESSAGE_BYTES);
    const seconds = subscription.ackDeadlineSeconds;
    this.leaseTimer = setInterval(() => void this.leaseAll(seconds), (seconds * 1000) / 3);
  }

  /** Messages that were pulled and are not stored yet. */
  get size(): number {
    return this.held.size;
  }

  get isDrained(): boolean {
    return this.finishedPullers === this.options.numFetchPartitions && this.held.size === 0;
  }

  /** The first call starts the pulling. */
  hold(held: boolean): void {
    this.isHeld = held;
    if (held) this.subscription.cancelPulls();
    this.pullers ??= Array.from({ length: this.options.numFetchPartitions }, () => this.keepPulling());
  }

  /** Takes the next batch out of `ready`: messages that `fit`, up to the bound on its size. */
  take(fits: (message: HeldMessage) => boolean): HeldMessage[] {
    const [taken, left]: [HeldMessage[], HeldMessage[]] = [[], []];
    let bytes = 0;
    for (const message of this.ready) {
      const isTaken = bytes < this.maxBytes && taken.length < this.maxMessages && fits(message);
      (isTaken ? taken : left).push(message);
      if (isTaken) bytes += message.data.length;
    }
    this.ready = left;
    this.readyBytes -= bytes;
    return taken;
  }

  /** Makes a batch ready again, or all that it holds. */
  putBack(batch?: readonly HeldMessage[]): void {
    this.ready = batch ? [...batch, ...this.ready] : [...this.held.values()];
    this.readyBytes = sumOf(this.ready, ({ data }) => data.length);
  }

  release(messages: readonly HeldMessage[]): void {
    for (const { key, publishedMs } of messages) {
      if (!this.held.delete(key) || publishedMs > this.startedMs) continue;
      this.backlog--;
      this.backlogHeldAt = Date.now();
    }
  }

  /** Hands back what was not stored. */
  async close(): Promise<void> {
    this.closing.abort();
    clearInterval(this.leaseTimer);
    this.subscription.cancelPulls();
    await Promise.all(this.pullers ?? []);
    await this.leaseAll(0);
  }

  private async leaseAll(seconds: number): Promise<void> {
    const ackIds = [...Array.from(this.held.values(), ({ ackId }) => ackId), ...this.later.values()];
    if (this.options.commits) await this.subscription.lease(ackIds, seconds);
  }

  /**
   * Pub/Sub cannot say that a backlog is done, so `availableNow` ends after a time with nothing from it. That time
   * outlasts a lease: what went to a dead process, or to a pull that timed out, is hidden for so long. It begins once
   * all is stored, since under an ordering key the next messages come only then.
   */
  private async keepPulling(): Promise<void> {
    const { availableNow, commits, maxFetchPeriod, maxRecordsPerFetch, numFetchPartitions } = this.options;
    const { signal } = this.closing;
    const wait = (ms: number): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});
    const leaseMs = 1000 * this.subscription.ackDeadlineSeconds + LEASE_MARGIN_MS;
    const lastQuietMs = availableNow ? maxFetchPeriod + leaseMs : Number.POSITIVE_INFINITY;
    for (let quietMs = 0; !signal.aborted && quietMs < lastQuietMs; ) {
      if (this.isHeld || this.readyBytes >= this.maxBytes || this.ready.length >= this.maxMessages) {
        await wait(WAIT_MS);
        continue;
      }
      const began = Date.now();
      try {
        const timeoutMs = Math.min(maxFetchPeriod, Math.max(LEASE_MARGIN_MS, lastQuietMs - quietMs));
        const wanted = Math.min(maxRecordsPerFetch, Math.ceil(this.share / numFetchPartitions / this.messageBytes));
        const pulled = (await this.subscription.pull(wanted, timeoutMs)).map(heldMessageOf);
        if (pulled.length > 0)
          this.messageBytes = MESSAGE_BYTES + sumOf(pulled, ({ data }) => data.length) / pulled.length;
        const fresh = commits ? pulled : await this.handBack(pulled);
        for (const message of fresh) this.add(message);
        this.subscription.lastError = undefined;
        if (fresh.length === 0) await wait(commits ? WAIT_MS : PREVIEW_GAP_MS);
        quietMs = this.backlog > 0 ? 0 : Math.min(quietMs + Date.now() - began, Date.now() - this.backlogHeldAt);
      } catch (error) {
        this.subscription.lastError = pubSubError(error);
        await wait(RETRY_MS);
      }
    }
    this.finishedPullers++;
  }

  /** Returns the messages that were not shown before. */
  private async handBack(messages: HeldMessage[]): Promise<HeldMessage[]> {
    const ackIds = messages.map(({ ackId }) => ackId);
    await this.subscription.lease(ackIds, 0);
    return messages.filter(({ key }) => !this.shown.has(key) && this.shown.add(key));
  }

  private add(message: HeldMessage): void {
    if (this.options.availableNow && message.publishedMs > this.startedMs) {
      this.later.set(message.key, message.ackId);
      return;
    }
    const earlier = this.held.get(message.key);
    if (earlier) {
      earlier.ackId = message.ackId;
      this.counts.duplicates++;
      return;
    }
    this.held.set(message.key, message);
    this.ready.push(message);
    this.readyBytes += message.data.length;
    if (message.publishedMs <= this.startedMs) this.backlog++;
  }
}

function heldMessageOf({ ackId, message }: ReceivedMessage): HeldMessage {
  const { messageId, attributes, orderingKey, publishTime } = message ?? {};
  const data = (message?.data ?? Buffer.alloc(0)) as Uint8Array;
  const publishedMs = Number(publishTime?.seconds ?? 0) * 1000 + Math.floor((publishTime?.nanos ?? 0) / 1e6);
  return {
    // A recreated topic may reuse ids, and a subscription's transform may give a redelivery another payload.
    key: `${messageId}@${publishedMs.toString(36)}`,
    ackId: ackId ?? '',
    messageId: messageId ?? '',
    data,
    attributes: attributes ?? {},
    orderingKey: orderingKey ?? '',
    publishedMs,
  };
}
