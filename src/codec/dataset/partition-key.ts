/** Finds the partition of the record on the tape. Values are spelt only once for each partition. */
import type { RecordType } from '../../schema/model.js';
import { nodeOf } from '../compile.js';
import { mixHash } from '../span-hash.js';
import { CompiledPartitionColumn, MAX_VALUE_BYTES, type PartitionKey } from './partition-column.js';

export const MAX_PARTITION_COLUMNS = 16;
const FIRST_BUCKETS = 64;
const MAX_BUCKETS = 64 * 1024;

/** A record may give each column's value a second time. */
const key = new Int32Array(2 * MAX_PARTITION_COLUMNS * (2 + MAX_VALUE_BYTES));

/**
 * Remembers partitions in a flat hash table, since with thousands of them the cost of a lookup is its cache misses. A
 * table that is half full starts anew, so one partition may be described more than once.
 */
export class Partitioner<Partition> {
  private readonly columns: CompiledPartitionColumn[];
  /** Places in `entries`, or 0. */
  private buckets = new Int32Array(FIRST_BUCKETS);
  /** Each key's words, after the index of its partition. No key is the start of another. */
  private entries = [0];
  private partitions: Partition[] = [];

  /** `describe` makes a partition of its values. It may refuse them by throwing. */
  constructor(
    type: RecordType,
    keys: readonly PartitionKey[],
    timeZone: string,
    private readonly describe: (values: (string | null)[]) => Partition,
    trailing = type,
  ) {
    this.columns = keys.map(
      (one) => new CompiledPartitionColumn(nodeOf(one.isTrailing ? trailing : type), one, timeZone),
    );
  }

  /** `trailer` is the slot of the columns that follow the record's own, if a key needs them. */
  partitionOfRecord(ingestSeconds: number, trailer = 0): Partition {
    const { columns, buckets, entries } = this;
    let length = 0;
    for (let index = 0; index < columns.length; index++)
      length = columns[index]!.put(key, length, ingestSeconds, trailer);
    const mask = buckets.length - 1;
    for (let bucket = hashOfKey(length) & mask; ; bucket = (bucket + 1) & mask) {
      const entry = buckets[bucket]!;
      if (entry === 0) return this.add(bucket, length, ingestSeconds, trailer);
      let same = 0;
      while (same < length && entries[entry + 1 + same] === key[same]) same++;
      if (same === length) return this.partitions[entries[entry]!]!;
    }
  }

  private add(bucket: number, length: number, ingestSeconds: number, trailer: number): Partition {
    if (2 * this.partitions.length >= this.buckets.length) {
      this.buckets = new Int32Array(Math.min(32 * this.buckets.length, MAX_BUCKETS));
      this.entries = [0];
      this.partitions = [];
      return this.partitionOfRecord(ingestSeconds, trailer);
    }
    const partition = this.describe(this.columns.map((column) => column.spell(ingestSeconds, trailer)));
    this.buckets[bucket] = this.entries.length;
    this.entries.push(this.partitions.push(partition) - 1, ...key.subarray(0, length));
    return partition;
  }
}

function hashOfKey(length: number): number {
  let hash = 0;
  for (let word = 0; word < length; word++) hash = mixHash(hash, key[word]!);
  return hash ^ (hash >>> 16);
}
