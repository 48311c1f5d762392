import type { Message, TopicPartitionOffset } from '@confluentinc/kafka-javascript';
import type { Origin } from '../../dataset/dead-letters.js';
import { SchemaHints } from '../../gateway/framings/schema-hints.js';
import { joinPayloads, type Payloads, payloadAt } from '../../pipeline/split/payloads.js';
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

/** A partition's offsets did not follow each other. */
export interface Jump {
  cursor: PartitionCursor;
  from: number;
  to: number;
  /** The log was cut at `to`, or anywhere before it. */
  isInexact: boolean;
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
  bytes = 0;
  tombstones = 0;
  private readonly metadata?: AvroRows;
  /** Any message may become a dead letter, and its key and headers are needed then. */
  private readonly envelopes = new AvroRows();
  private readonly schemaHints = new SchemaHints('value');
  private readonly parts: Payloads[] = [];
  private readonly partitions: PartitionCursor[] = [];
  private readonly offsets: number[] = [];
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

  get heldBytes(): number {
    return this.bytes + this.envelopes.length + (this.metadata?.length ?? 0) + (this.keys?.heldBytes ?? 0);
  }

  get columns(): MetadataColumns | undefined {
    return this.metadata && { type: COLUMNS, rows: this.metadata };
  }

  add(messages: readonly Message[], reachedEnds: readonly TopicPartitionOffset[]): void {
    const bytes = Buffer.allocUnsafe(messages.reduce((sum, { size }) => sum + size, 0));
    const bounds: number[] = [];
    let end = 0;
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
      bytes.set(value, end);
      bounds.push(end, end + value.length);
      end += value.length;
      this.schemaHints.add(cursor.topic, message.headers);
      this.partitions.push(cursor);
      this.offsets.push(offset);
      const headers = message.headers?.flatMap((header) => Object.entries(header)) ?? NO_HEADERS;
      this.envelopes.envelope(message.key, headers).endRow();
      this.keys?.add(message);
      if (this.metadata) writePosition(this.metadata, message).envelope(message.key, headers).endRow();
    }
    this.parts.push({ bytes: bytes.subarray(0, end), bounds });
    this.bytes += end;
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
    return { ...joinPayloads(this.parts.splice(0)), hints: this.schemaHints.runs };
  }

  originOf(record: number): Origin {
    const { topic, partition } = this.partitions[record] as PartitionCursor;
    return { source: 'kafka', topic, partition, offset: this.offsets[record] as number };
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
