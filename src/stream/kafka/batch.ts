import type { Message, TopicPartitionOffset } from '@confluentinc/kafka-javascript';
import type { Origin } from '../../dataset/dead-letters.js';
import { SchemaHints } from '../../gateway/framings/schema-hints.js';
import { type Payloads, payloadAt } from '../../pipeline/split/payloads.js';
import { AvroRows, columnsType } from '../columns.js';
import type { MetadataColumns } from '../source.js';
import type { PartitionCursor } from './assignment.js';
import { KAFKA } from './descriptor.js';
import type { KafkaKeys } from './keys.js';
import { nameOf, wasRead } from './marks.js';
import type { Offsets } from './positions.js';

const NO_BYTES = Buffer.alloc(0);
const COLUMNS = columnsType(KAFKA.columns);
const NO_HEADERS = [] as const;
const RUN_BYTES = 56;

/** A partition's offsets did not follow each other. */
export interface Jump {
  cursor: PartitionCursor;
  from: number;
  to: number;
  /** The log was cut at `to`, or anywhere before it. */
  isInexact: boolean;
}

/** Payloads from the index `first` on, whose offsets follow each other in one partition. */
interface Run {
  first: number;
  cursor: PartitionCursor;
  offset: number;
}

/**
 * Gathers polls into one batch, and moves the cursors past them. It keeps none of the client's objects: held until the
 * commit, they would outlive the young generation, and collecting them would cost more than converting them.
 */
export class KafkaBatch {
  /** The partitions that a message or an end came from. */
  readonly answered = new Set<PartitionCursor>();
  readonly jumps: Jump[] = [];
  polled = 0;
  tombstones = 0;
  private readonly metadata?: AvroRows;
  /** Any message may become a dead letter, and its key and headers are needed then. */
  private readonly envelopes = new AvroRows();
  private readonly schemaHints = new SchemaHints('value');
  private readonly values = new AvroRows();
  private readonly runs: Run[] = [];
  /** The limit of the partition whose messages are being added. */
  private limit = 0;

  constructor(
    private readonly cursors: ReadonlyMap<string, PartitionCursor>,
    /** Messages from these offsets on are left for another run. */
    private readonly limits: Offsets | undefined,
    includeMetadata = false,
    readonly keys?: KafkaKeys,
  ) {
    if (includeMetadata) this.metadata = new AvroRows();
  }

  get bytes(): number {
    return this.values.length;
  }

  get heldBytes(): number {
    const optional = (this.metadata?.heldBytes ?? 0) + (this.keys?.heldBytes ?? 0);
    return this.values.heldBytes + this.envelopes.heldBytes + RUN_BYTES * this.runs.length + optional;
  }

  get columns(): MetadataColumns | undefined {
    return this.metadata && { type: COLUMNS, rows: this.metadata };
  }

  add(messages: readonly Message[], reachedEnds: readonly TopicPartitionOffset[]): void {
    const { values, runs } = this;
    let run = runs.at(-1);
    let cursor: PartitionCursor | undefined;
    for (const message of messages) {
      const { offset } = message;
      if (message.partition !== cursor?.partition || message.topic !== cursor.topic) cursor = this.switchTo(message);
      if (cursor === undefined) continue;
      if (cursor.rereads && wasRead(cursor, message)) continue;
      if (offset !== cursor.next) this.jump(cursor, offset);
      cursor.rereads = undefined;
      if (cursor.next >= this.limit) continue;
      cursor.next++;
      cursor.leaderEpoch = message.leaderEpoch;
      const value = message.value ?? (this.keys?.takesTombstones ? NO_BYTES : null);
      if (value === null) {
        this.tombstones++;
        continue;
      }
      if (run?.cursor !== cursor || offset - run.offset !== values.count - run.first) {
        run = { first: values.count, cursor, offset };
        runs.push(run);
      }
      values.encoded(value).endRow();
      this.schemaHints.add(cursor.topic, message.headers);
      const headers = message.headers?.flatMap((header) => Object.entries(header)) ?? NO_HEADERS;
      this.envelopes.envelope(message.key, headers).endRow();
      this.keys?.add(message);
      if (this.metadata) writePosition(this.metadata, message).envelope(message.key, headers).endRow();
    }
    this.polled += messages.length;

    // The markers of transactions take offsets too, so a partition may end past its last message.
    const hadMessages = new Set(this.answered);
    for (const reached of reachedEnds) {
      cursor = this.switchTo(reached);
      if (cursor === undefined) continue;
      const wentBack = reached.offset < cursor.next && (cursor.rereads || !hadMessages.has(cursor));
      if (reached.offset > cursor.next || wentBack) this.jump(cursor, reached.offset);
      cursor.rereads = undefined;
    }
  }

  takePayloads(): Payloads {
    return { bytes: this.values.bytes, bounds: this.values.bounds, hints: this.schemaHints.runs };
  }

  originOf(record: number): Origin {
    // A compacted topic may have a run for each message.
    let [low, high] = [0, this.runs.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.runs[middle] as Run).first <= record) low = middle;
      else high = middle - 1;
    }
    const { first, cursor, offset } = this.runs[low] as Run;
    return { source: 'kafka', topic: cursor.topic, partition: cursor.partition, offset: offset + record - first };
  }

  envelopeOf(record: number): Uint8Array {
    return payloadAt(this.envelopes, record);
  }

  private switchTo(place: TopicPartitionOffset): PartitionCursor | undefined {
    const name = nameOf(place);
    const cursor = this.cursors.get(name);
    if (cursor) this.answered.add(cursor);
    this.limit = this.limits ? (this.limits.get(name) ?? 0) : Number.POSITIVE_INFINITY;
    return cursor;
  }

  private jump(cursor: PartitionCursor, to: number): void {
    const from = cursor.next;
    const isInexact = to < from && cursor.rereads === 'last';
    if (to < from) cursor.leaderEpoch = undefined;
    else if (from >= this.limit) return;
    // Of a partition's gaps, only the first can reach back before its start.
    if (this.jumps.at(-1)?.cursor !== cursor || to < from) this.jumps.push({ cursor, from, to, isInexact });
    cursor.next = Math.min(to, this.limit);
  }
}

function writePosition(rows: AvroRows, { topic, partition, offset, timestamp = -1 }: Message): AvroRows {
  rows.sized(topic).long(partition).long(offset);
  return timestamp < 0 ? rows.long(0) : rows.long(1).long(timestamp);
}
