import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Message, TopicPartition, TopicPartitionOffset } from '@confluentinc/kafka-javascript';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { sumOf } from '../../base/lists.js';
import type { SourceStatus } from '../../gateway/stream-contract.js';
import { expectJob } from '../../pipeline/threads/placement.js';
import { occupyMainThread } from '../../pipeline/threads/pool.js';
import type { Checkpoint } from '../checkpoint.js';
import { type Delivery, DRAINED, type SourceContext } from '../source.js';
import { Assignment } from './assignment.js';
import { type Jump, KafkaBatch } from './batch.js';
import { CODES, disconnect, failuresOf, type KafkaConsumer, kafkaError } from './client.js';
import type { Damage } from './damage.js';
import { EARLIEST, type KafkaOptions, LATEST } from './descriptor.js';
import { Health } from './health.js';
import { KafkaKeys } from './keys.js';
import { markOf, nameOf } from './marks.js';
import type { Offsets, Positions } from './positions.js';
import type { ConnectedSource } from './reconnecting.js';

/** Only a backlog fills a batch. It is then large enough to go straight to files, rather than through the catalog. */
const STORED_BATCH_BYTES = 16 * 1024 * 1024;
/** Printed batches are small, since their lines are held in memory while a user waits. */
const PRINTED_BATCH_BYTES = 1024 * 1024;
const MAX_GATHER_MS = 2000;
const POLLS_PER_BATCH = 8;
/** Nothing is known of their size yet. */
const FIRST_POLL_MESSAGES = 1;
/** More are no faster, and make the young generation grow. */
const MAX_POLL_MESSAGES = 400;
/** The client makes each message's objects on the main thread, which so many in a row keep busy. */
const BACKLOG_MESSAGES = 20_000;
/** The wait after a poll that emptied the queue. It is spent here, since in the client it would hold a thread. */
const POLL_GAP_MS = 25;
const BACKLOG_GAP_MS = 2;
const DISCOVERY_MS = 5000;
/** The client looks for its group's coordinator even if it never joins, and reports this refusal. */
const GROUP_DENIED = 30;
/** The limit of a partition that is offline, until its end is known. */
const NO_LIMIT = Number.POSITIVE_INFINITY;

export function isClassicGroup({ client }: KafkaOptions): boolean {
  return client?.['group.protocol'] !== 'consumer';
}

export function batchBytesOf({ maxBatchBytes = STORED_BATCH_BYTES }: KafkaOptions): number {
  return Math.min(STORED_BATCH_BYTES, maxBatchBytes);
}

export class KafkaSource implements ConnectedSource {
  /** Under `availableNow`: where each partition ended at the start. */
  limits?: Offsets;
  unacknowledged = 0;
  private readonly inGroup: boolean;
  private readonly assignment: Assignment;
  private readonly health: Health;
  private reachedEnds: TopicPartitionOffset[] = [];
  private pollMessages = FIRST_POLL_MESSAGES;
  private nextPollAt = 0;
  /** It starts short, since the first messages of a backlog are only a fetch away. */
  private gapMs = BACKLOG_GAP_MS;
  private nextDiscoveryAt = 0;
  /** The topics that the group was last asked for. */
  private subscribed?: string;
  /** Whether the group owes it an assignment. Under the `consumer` protocol, a spare member may never get one. */
  private awaitsGroup = false;

  constructor(
    private readonly consumer: KafkaConsumer,
    private readonly options: KafkaOptions,
    readonly checkpoint: Checkpoint,
    private readonly positions: Positions,
    private readonly damage: Damage,
  ) {
    // A run that must read every partition joins no group. The catalog still keeps it from storing a message twice.
    this.inGroup = options.commits && !(options.availableNow && checkpoint.durable);
    this.assignment = new Assignment(consumer, options, positions, this.inGroup);
    this.health = new Health(this.assignment);
    consumer.setDefaultConsumeTimeout(1);
    consumer.on('partition.eof', (end) => this.reachedEnds.push(end));
    consumer.on('rebalance', ({ code }, partitions) =>
      this.assignment.expect({ kind: code === CODES.assignPartitions ? 'assign' : 'revoke', partitions }),
    );
  }

  get fault(): GatewayError | undefined {
    return failuresOf(this.consumer).fatal ?? this.positions.hidden ?? this.health.fault;
  }

  get isReading(): boolean {
    return this.health.isReading;
  }

  get isBroken(): boolean {
    return failuresOf(this.consumer).fatal !== undefined || this.health.isStuck;
  }

  /** `limits` are those of an earlier client of the same run. */
  async start({ warn }: SourceContext, limits?: Offsets): Promise<void> {
    const { subscribe = [], availableNow } = this.options;
    await this.positions.refuseOtherCluster();
    const topics = await this.positions.discover();
    const { hidden } = this.positions;
    if (hidden && (availableNow || topics.size === 0)) throw hidden;
    for (const name of subscribe.filter((wanted) => !topics.has(wanted))) {
      const detail = `Kafka has no topic ${quote(name)} that this client may see`;
      if (availableNow) throw new GatewayError('topic_not_found', detail);
      warn(`${detail}; it will be read once it is there`);
    }
    const partitions = [...topics.values()].flat();
    await this.positions.begin(partitions);
    if (availableNow) this.limits = limits ?? (await this.endsOf(partitions));
    this.follow(topics);
  }

  async fetch(): Promise<Delivery | undefined | typeof DRAINED> {
    const { assignment } = this;
    this.damage.throwIfLasting();
    if (!assignment.isSettled || this.isDrained) {
      if (this.unacknowledged > 0) return undefined;
      await assignment.settle();
      if (this.isDrained) return DRAINED;
    }
    if (Date.now() >= this.nextDiscoveryAt) {
      this.follow(await this.positions.discover());
      if (!assignment.isSettled) return undefined;
    }
    const began = Date.now();
    if (began < this.nextPollAt) await sleep(this.nextPollAt - began);
    const batch = await this.gather();
    // While messages flow, a partition may only be waiting for its share of the fetches.
    this.health.observe(batch.answered, batch.polled === 0 ? Date.now() - began : 0, this.awaitsGroup);
    const cuts = batch.jumps.filter(({ isInexact }) => isInexact).map(({ cursor }) => cursor);
    if (cuts.length > 0 && !this.options.failOnDataLoss) {
      assignment.findCuts(cuts);
      return undefined;
    }
    await this.checkJumps(batch.jumps).catch((error: unknown) => {
      assignment.isStale = true;
      throw error;
    });
    return this.deliveryOf(batch);
  }

  rewind(): void {
    this.unacknowledged = 0;
    this.assignment.isStale = true;
  }

  hold(held: boolean): void {
    this.assignment.wantsPause = held;
  }

  async monitor(): Promise<void> {
    const cursors = [...this.assignment.cursors.values()];
    const ends = await this.positions.edges(cursors, LATEST);
    for (const cursor of cursors) {
      const name = nameOf(cursor);
      cursor.end = ends.get(name);
      cursor.isOffline = cursor.end === undefined;
      if (this.limits?.get(name) === NO_LIMIT) this.limits.set(name, cursor.end ?? NO_LIMIT);
    }
    const [offline, ...others] = cursors.filter(({ isOffline }) => isOffline).map(nameOf);
    if (offline === undefined) return;
    const which = others.length === 0 ? offline : `${offline} and ${others.length} more`;
    const rest = ends.size > 0 ? '; the other partitions are being read' : '';
    throw new GatewayError('broker_unavailable', `Kafka: no leader answers for ${which}${rest}`);
  }

  status(): SourceStatus {
    const partitions = Array.from(this.assignment.cursors.values(), ({ topic, partition, offset, end }) => ({
      topic,
      partition,
      offset,
      lag: end === undefined ? undefined : Math.max(0, end - Math.max(0, offset)),
    }));
    const isKnown = this.assignment.isAssigned && partitions.every(({ lag }) => lag !== undefined);
    return { lag: isKnown ? sumOf(partitions, ({ lag = 0 }) => lag) : undefined, partitions };
  }

  async close(): Promise<void> {
    this.assignment.abandon();
    await disconnect(this.consumer, this.options);
  }

  private get isDrained(): boolean {
    const { limits, assignment } = this;
    if (!limits || !assignment.isAssigned) return false;
    // What is read again may yet show that the log was cut.
    return [...assignment.cursors].every(
      ([name, { next, rereads }]) => Math.max(0, next) >= (limits.get(name) ?? 0) && !rereads,
    );
  }

  private async endsOf(partitions: TopicPartition[]): Promise<Offsets> {
    const ends = await this.positions.edges(partitions, LATEST);
    return new Map(partitions.map(nameOf).map((name) => [name, ends.get(name) ?? NO_LIMIT]));
  }

  /** Whether the broker is known to have more, even if the client's queue is empty. */
  private get isBehind(): boolean {
    const { limits, assignment } = this;
    if (!assignment.isSettled || assignment.wantsPause) return false;
    return [...assignment.cursors].some(
      ([name, { next, end, isOffline }]) => !isOffline && next < ((limits ? limits.get(name) : end) ?? 0),
    );
  }

  /** Reads these topics from now on. */
  private follow(topics: Map<string, TopicPartition[]>): void {
    const { assignment, consumer } = this;
    this.nextDiscoveryAt = this.limits && !this.positions.hidden ? Number.POSITIVE_INFINITY : Date.now() + DISCOVERY_MS;
    const names = [...topics.keys()].sort();
    this.awaitsGroup = this.inGroup && names.length > 0 && isClassicGroup(this.options);
    if (this.inGroup && names.length > 0) {
      if (String(names) !== this.subscribed) consumer.subscribe(names);
      this.subscribed = String(names);
    } else if (this.subscribed === undefined) {
      const partitions = [...topics.values()].flat().filter((each) => !assignment.cursors.has(nameOf(each)));
      if (partitions.length > 0) assignment.expect({ kind: 'assign', partitions });
      else assignment.isAssigned = true;
    }
  }

  /** Polls until the batch is full or has caught up. */
  private async gather(): Promise<KafkaBatch> {
    const { maxOffsetsPerTrigger, includeMetadata, changes } = this.options;
    const keys = changes && new KafkaKeys(changes.storesTombstones);
    const batch = new KafkaBatch(this.assignment.cursors, this.limits, includeMetadata, keys);
    const maxBytes = this.checkpoint.durable ? batchBytesOf(this.options) : PRINTED_BATCH_BYTES;
    const deadline = Date.now() + MAX_GATHER_MS;
    while (batch.polled < maxOffsetsPerTrigger && batch.heldBytes < maxBytes && Date.now() < deadline) {
      const wanted = Math.min(this.pollMessages, maxOffsetsPerTrigger - batch.polled);
      const messages = await this.poll(wanted);
      batch.add(messages, this.reachedEnds.splice(0));
      if (batch.polled > 0) {
        // Skipped tombstones hold nothing, so any number of them fit.
        const fitting = (maxBytes * batch.polled) / batch.heldBytes;
        this.pollMessages = Math.min(MAX_POLL_MESSAGES, Math.ceil(fitting / POLLS_PER_BATCH));
      }
      if (batch.polled > BACKLOG_MESSAGES) occupyMainThread();
      expectJob(batch.heldBytes);
      if (messages.length === wanted) continue;
      if (batch.polled === 0 || !this.isBehind) {
        this.gapMs = this.isBehind ? Math.min(2 * this.gapMs, POLL_GAP_MS) : POLL_GAP_MS;
        this.nextPollAt = Date.now() + this.gapMs;
        break;
      }
      await sleep(BACKLOG_GAP_MS);
    }
    return batch;
  }

  /** It never throws: the cursors are past what the batch has so far, so that must be delivered. */
  private async poll(wanted: number): Promise<Message[]> {
    try {
      return await promisify<Message[]>((done) => this.consumer.consume(wanted, done))();
    } catch (cause) {
      this.notePollError(cause as { code: number });
      return [];
    }
  }

  private notePollError(cause: { code: number }): void {
    const { assignment, consumer } = this;
    // The ends that came in the same poll are lost. After a seek each partition answers again, if it can.
    assignment.isStale = true;
    if (this.damage.note(cause)) return;
    const error = kafkaError(cause);
    if (cause.code === CODES.fatal) failuresOf(consumer).fatal ??= error;
    else if (cause.code === GROUP_DENIED && !this.inGroup) assignment.mayCommit = false;
    else if (error.code === 'topic_not_found') this.nextDiscoveryAt = 0;
    else this.health.report(error);
  }

  private deliveryOf(batch: KafkaBatch): Delivery | undefined {
    const moved = Array.from(batch.answered, (cursor) => {
      const { mark: from, next: offset, leaderEpoch } = cursor;
      cursor.mark = markOf({ offset, leaderEpoch });
      return { cursor, offset, from, to: cursor.mark };
    }).filter(({ from, to }) => from !== to);
    const messages = batch.takePayloads();
    if (moved.length === 0 && messages.bounds.length === 0) return undefined;
    this.unacknowledged++;
    return {
      messages,
      bytes: batch.bytes,
      tombstones: batch.tombstones,
      moves: moved.map(({ cursor, from, to }) => ({ key: this.positions.keyOf(cursor), from, to })),
      originOf: (record) => batch.originOf(record),
      envelopeOf: (record) => batch.envelopeOf(record),
      columns: batch.columns,
      keys: batch.keys,
      acknowledge: () => {
        this.unacknowledged--;
        this.assignment.commit(moved.map(({ cursor, offset }) => Object.assign(cursor, { offset })));
      },
    };
  }

  /** Compaction and transactions leave gaps too. One that begins before the partition does is a loss. */
  private async checkJumps(jumps: Jump[]): Promise<void> {
    await this.positions.followIds(jumps.filter(({ from, to }) => to < from).map(({ cursor }) => cursor.topic));
    const lows = await this.positions.edges([...new Set(jumps.map(({ cursor }) => cursor))], EARLIEST);
    for (const { cursor, from, to, isInexact } of jumps) {
      const name = nameOf(cursor);
      const low = lows.get(name);
      if (isInexact)
        this.positions.lose(`${name} no longer has the messages that were read up to offset ${from}: it was cut`);
      else if (to < from)
        this.positions.lose(`${name} went back from offset ${from} to ${to}: it was cut or made anew`);
      else if (from === EARLIEST) continue;
      else if (low === undefined) throw new GatewayError('broker_unavailable', `Kafka: no leader answers for ${name}`);
      else if (from < low) this.positions.lose(`${name} lost its offsets ${from} to ${to - 1}`);
    }
  }
}
