import type { TopicPartition, TopicPartitionOffset } from '@confluentinc/kafka-javascript';
import { ask, type KafkaConsumer, kafkaError, REQUEST_TIMEOUT_MS } from './client.js';
import { EARLIEST, type KafkaOptions } from './descriptor.js';
import { markOf, nameOf } from './marks.js';
import type { PartitionPosition, Positions } from './positions.js';

/** More than one, since markers of transactions take offsets too, and compaction removes messages. */
const REREAD_OFFSETS = 16;

/** One partition that this consumer reads. Its `offset` is the one that the checkpoint holds. */
export interface PartitionCursor extends TopicPartition {
  offset: number;
  /** The offset after the last message that was fetched. */
  next: number;
  /** That of the last message that was fetched. */
  leaderEpoch?: number;
  /**
   * Set while messages from before `next` are read again, the last few or all, to see that the log still has them. The
   * client cannot be given an epoch to ask the broker with.
   */
  rereads?: 'last' | 'all';
  /** What the checkpoint holds once all that was fetched is stored. */
  mark: string;
  /** Whether a message or the partition's end has come since the client was last told where to read. */
  hasAnswered: boolean;
  /** Whether its leader failed to give its end, when it was last asked. */
  isOffline?: boolean;
  /** The offset after the broker's last message, when it was last asked. */
  end?: number;
}

export interface Rebalance {
  kind: 'assign' | 'revoke';
  partitions: TopicPartition[];
}

/**
 * The partitions that this consumer holds. They change only in `settle`, which is called while no batch is under way,
 * so what was fetched from a partition is stored or dropped before the group hears that it is free.
 */
export class Assignment {
  readonly cursors = new Map<string, PartitionCursor>();
  /** Whether it has received an assignment, even an empty one, since it last released every partition. */
  isAssigned = false;
  /** Whether the client must seek to the checkpoint. */
  isStale = false;
  wantsPause = false;
  /** A run that joins no group goes on without these commits if the group is denied to it. */
  mayCommit = true;
  private isPaused = false;
  private wasEverPaused = false;
  private isClosing = false;
  private readonly pending: Rebalance[] = [];

  constructor(
    private readonly consumer: KafkaConsumer,
    private readonly options: KafkaOptions,
    private readonly positions: Positions,
    private readonly inGroup: boolean,
  ) {
    positions.onReset = () => {
      this.isStale = this.cursors.size > 0;
    };
  }

  get isSettled(): boolean {
    return this.pending.length === 0 && !this.isStale && this.isPaused === this.wantsPause;
  }

  expect(rebalance: Rebalance): void {
    this.pending.push(rebalance);
    if (this.isClosing) this.abandon();
  }

  async settle(): Promise<void> {
    for (let next = this.pending[0]; next; this.pending.shift(), next = this.pending[0]) {
      if (next.kind === 'assign') await this.take(next.partitions);
      else this.release(next.partitions);
    }
    if (this.isPaused !== this.wantsPause) {
      this.applyPause([...this.cursors.values()], this.wantsPause);
      this.isPaused = this.wantsPause;
      this.wasEverPaused = true;
    }
    if (this.isStale) await this.seekToCheckpoint();
  }

  /** Commits to the group for tools that show lag. A stream resumes from its checkpoint, so a failure is harmless. */
  commit(cursors: Iterable<PartitionCursor>): void {
    const offsets = Array.from(cursors, ({ topic, partition, offset }) => ({ topic, partition, offset }));
    const known = offsets.filter(({ offset }) => offset >= 0);
    if (!this.options.commits || !this.mayCommit || known.length === 0) return;
    try {
      this.consumer.commit(known);
    } catch {}
  }

  /** Makes the next seek read these partitions from their start, to find where their logs were cut. */
  findCuts(cursors: PartitionCursor[]): void {
    for (const cursor of cursors) cursor.rereads = 'all';
    this.isStale = true;
  }

  /** From now on rebalances are answered at once: closing the client waits for that. */
  abandon(): void {
    this.isClosing = true;
    for (const { kind, partitions } of this.pending.splice(0)) {
      try {
        if (kind === 'assign' && this.isIncremental) this.consumer.incrementalAssign([]);
        else this.release(partitions);
      } catch {}
    }
  }

  private get isIncremental(): boolean {
    return !this.inGroup || this.consumer.rebalanceProtocol() === 'COOPERATIVE';
  }

  private async take(partitions: TopicPartition[]): Promise<void> {
    const located = await this.positions.locate(partitions, true);
    const cursors = located.map((position) => cursorAt(position, 'last'));
    if (this.isIncremental) this.consumer.incrementalAssign(cursors.map(startOf));
    else this.consumer.assign(cursors.map(startOf));
    for (const cursor of cursors) this.cursors.set(nameOf(cursor), cursor);
    // The client remembers a pause from an earlier assignment. A needless resume can race with its own, and stall it.
    if (this.wasEverPaused) this.applyPause(cursors, this.isPaused);
    this.commit(cursors);
    this.isAssigned = true;
  }

  private release(partitions: TopicPartition[]): void {
    for (const partition of partitions) this.cursors.delete(nameOf(partition));
    if (this.cursors.size === 0) this.isAssigned = false;
    if (this.isIncremental) this.consumer.incrementalUnassign(partitions);
    else this.consumer.unassign();
  }

  private applyPause(cursors: PartitionCursor[], paused: boolean): void {
    if (cursors.length === 0) return;
    try {
      this.consumer[paused ? 'pause' : 'resume'](cursors.map(({ topic, partition }) => ({ topic, partition })));
    } catch (error) {
      throw kafkaError(error);
    }
  }

  private async seekToCheckpoint(): Promise<void> {
    for (const position of await this.positions.locate([...this.cursors.values()], false)) {
      const held = this.cursors.get(nameOf(position)) as PartitionCursor;
      const cursor = cursorAt(position, held.rereads ?? 'last');
      await ask<void>(this.options, (done) => this.consumer.seek(startOf(cursor), REQUEST_TIMEOUT_MS, done));
      Object.assign(held, cursor);
    }
    this.isStale = false;
  }
}

function cursorAt(position: PartitionPosition, rereads: PartitionCursor['rereads']): PartitionCursor {
  const cursor = { ...position, next: position.offset, mark: markOf(position), hasAnswered: false };
  return { ...cursor, rereads: position.leaderEpoch === undefined ? undefined : rereads };
}

/** The client moves an offset that retention has passed to the partition's start. */
function startOf({ topic, partition, next, rereads }: PartitionCursor): TopicPartitionOffset {
  if (rereads === undefined) return { topic, partition, offset: next };
  return { topic, partition, offset: rereads === 'all' ? EARLIEST : Math.max(0, next - REREAD_OFFSETS) };
}
