import type { TopicPartition, TopicPartitionOffset } from '@confluentinc/kafka-javascript';
import { ask, type KafkaConsumer, kafkaError, REQUEST_TIMEOUT_MS } from './client.js';
import type { KafkaOptions } from './descriptor.js';
import { nameOf, type Positions } from './positions.js';

/** One partition that this consumer reads. Its `offset` is the one that the checkpoint holds. */
export interface PartitionCursor extends TopicPartitionOffset {
  /** The offset after the last message that was fetched. */
  next: number;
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
    if (!this.options.commits || offsets.length === 0) return;
    try {
      this.consumer.commit(offsets);
    } catch {}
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
    if (this.isIncremental) this.consumer.incrementalAssign(located);
    else this.consumer.assign(located);
    const cursors = located.map((each): PartitionCursor => ({ ...each, next: each.offset }));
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
      await ask<void>(this.options, (done) => this.consumer.seek(position, REQUEST_TIMEOUT_MS, done));
      Object.assign(this.cursors.get(nameOf(position)) as PartitionCursor, position, { next: position.offset });
    }
    this.isStale = false;
  }
}
