import { type Limits, limitExceeded } from '../base/limits.js';
import { runsOf, sumOf } from '../base/lists.js';
import { scaledToMemory } from '../base/memory-bounds.js';
import type { PartitionedRecords } from '../pipeline/consumers/partitions.js';
import { compress } from '../pipeline/container/compression.js';
import type { Compression } from '../pipeline/container/format.js';
import { joinPath } from '../store/files/file-store.js';
import { forEachFile } from '../store/files/for-each-file.js';
import { BlockSpool, type Extent } from './block-spool.js';
import type { PendingBlock } from './commit-log/group-commit.js';
import type { DataFile } from './data-file.js';
import { DEAD_LETTER_FOLDER, DEAD_LETTER_SCHEMA, type DeadLetter, encodeDeadLetter } from './dead-letters.js';
import {
  BLOCK_BYTES,
  containerOfSpooled,
  freshFileName,
  type Group,
  groupKey,
  groupOfKey,
  type NewFile,
  type Records,
} from './new-file.js';
import type { DatasetSchema } from './stored-schema.js';

/** Past this, every partition's records go to the spool, however few they are. */
const MAX_BUFFERED_BYTES = 24 * 1024 * 1024;
const MAX_KNOWN_IDS = 200_000;
/** Below this size, copying in a loop is faster than making a view to copy from. */
const NATIVE_COPY_BYTES = 128;
const DEAD_LETTER_GROUP = groupKey({ folder: DEAD_LETTER_FOLDER, schemaId: DEAD_LETTER_SCHEMA.id });
const NO_BYTES = Buffer.alloc(0);

export interface CollectorOptions {
  compression: Compression;
  /** Up to this much stays in memory and uncompressed. */
  maxSmallBytes: number;
  /** A partition with more than this, once compressed, gets several files. */
  maxFileBytes: number;
  limits: Limits;
  spoolDir?: string;
}

interface Bucket extends Group {
  /** Records that are not yet a whole block: `count` of them, in the first `used` bytes. */
  buffer: Buffer;
  used: number;
  count: number;
  extents: Extent[];
}

/**
 * Gathers one write's records by partition and schema, in bounded memory whatever their number. Nothing reaches a
 * dataset or a store from here, so a write that fails halfway leaves no trace.
 */
export class Collector {
  readonly schemas = new Map<string, DatasetSchema>();
  /** By `groupKey`. */
  private readonly buckets = new Map<string, Bucket>();
  /** Each thread numbers the partitions that it meets. This finds a bucket by the thread and that number. */
  private readonly bucketsById = new Map<number, Map<number, Bucket>>();
  private readonly folders = new Set<string>();
  private full: (Records & { bucket: Bucket })[] = [];
  private totalBytes = 0;
  private bufferedBytes = 0;
  private spool?: BlockSpool;

  constructor(private readonly options: CollectorOptions) {}

  /** A small write can be taken with `blocks` or `files`, and a large one only with `files`. */
  get isSmall(): boolean {
    return this.totalBytes <= this.options.maxSmallBytes;
  }

  /** The folders that got records. */
  get partitionFolders(): string[] {
    return [...this.folders];
  }

  /** The letter stays in memory until the next call of `add` or `files` spools it. */
  addDeadLetter(letter: DeadLetter): void {
    const bytes = encodeDeadLetter(letter);
    this.append(this.bucketOf(DEAD_LETTER_GROUP), 1, bytes, 0, bytes.length);
  }

  /** The records' memory is given up. Await each call before the next. */
  add({ bytes, counts, ends, names, ids, thread }: PartitionedRecords): Promise<void> | undefined {
    let byId = this.bucketsById.get(thread);
    if (!byId || byId.size > MAX_KNOWN_IDS) {
      byId = new Map();
      this.bucketsById.set(thread, byId);
    }
    let lines: string[] | undefined;
    for (let index = 0, start = 0; index < ids.length; start = ends[index++] as number) {
      let bucket = byId.get(ids[index] as number);
      if (bucket === undefined) {
        lines ??= names.split('\n');
        bucket = this.bucketOf(lines[index] as string);
        byId.set(ids[index] as number, bucket);
      }
      this.append(bucket, counts[index] as number, bytes, start, ends[index] as number);
    }
    if (this.bufferedBytes > scaledToMemory(MAX_BUFFERED_BYTES)) this.closeBlocks();
    return this.isSmall ? undefined : this.spill();
  }

  blocks(): PendingBlock[] {
    this.closeBlocks();
    return this.full.map(({ bucket: { folder, schemaId }, count, bytes }) => ({ folder, schemaId, count, bytes }));
  }

  /** The files' content can be read any number of times until `discard` is called. */
  async files(): Promise<NewFile[]> {
    this.closeBlocks();
    await this.spill();
    return [...this.buckets.values()].flatMap((bucket) =>
      runsOf(bucket.extents, ({ length }) => length, this.options.maxFileBytes).map((run) => this.fileOf(bucket, run)),
    );
  }

  /** The records as files to read, dead letters left out. After this only `files` gives them. */
  async asDataFiles(): Promise<(DataFile & Group)[]> {
    return (await this.files()).flatMap(({ folder, schemaId, content }) => {
      const schemaText = this.schemas.get(schemaId)?.fileText;
      const read = (): AsyncIterable<Buffer> => content as AsyncIterable<Buffer>;
      const path = joinPath(folder, 'this write');
      return schemaText === undefined
        ? []
        : { path, folder, schemaId, schemaText, bytes: Math.max(1, this.totalBytes), read };
    });
  }

  /** Makes a file of only a header, if a schema was seen. It tells readers the schema of a folder with no records. */
  emptyFile(): NewFile[] {
    const [schemaId] = this.schemas.keys();
    return schemaId === undefined ? [] : [this.fileOf({ folder: '', schemaId }, [])];
  }

  discard(): Promise<void> | undefined {
    return this.spool?.discard();
  }

  private fileOf({ folder, schemaId }: Group, extents: readonly Extent[]): NewFile {
    const { compression } = this.options;
    const { fileText } = this.schemas.get(schemaId) ?? DEAD_LETTER_SCHEMA;
    const open = (): AsyncIterable<Buffer> =>
      containerOfSpooled(fileText, compression, () => this.openSpool().read(extents));
    const content = { [Symbol.asyncIterator]: () => open()[Symbol.asyncIterator]() };
    return {
      folder,
      schemaId,
      name: freshFileName(compression),
      records: sumOf(extents, ({ count }) => count),
      content,
    };
  }

  private bucketOf(key: string): Bucket {
    const known = this.buckets.get(key);
    if (known) return known;
    const { folder, schemaId } = groupOfKey(key);
    const bucket: Bucket = { folder, schemaId, buffer: NO_BYTES, used: 0, count: 0, extents: [] };
    this.buckets.set(key, bucket);
    const { limits } = this.options;
    if (key !== DEAD_LETTER_GROUP && this.folders.add(folder).size > limits.maxPartitions) {
      throw limitExceeded('the number of partitions in this write', 'maxPartitions', limits);
    }
    return bucket;
  }

  private append(bucket: Bucket, count: number, bytes: Uint8Array, start: number, end: number): void {
    const length = end - start;
    if (bucket.used + length > bucket.buffer.length) this.makeRoom(bucket, length);
    const { buffer, used } = bucket;
    if (length > NATIVE_COPY_BYTES) buffer.set(bytes.subarray(start, end), used);
    else for (let done = 0; done < length; done++) buffer[used + done] = bytes[start + done] as number;
    bucket.used = used + length;
    bucket.count += count;
    this.totalBytes += length;
    this.bufferedBytes += length;
  }

  /** A partition that has filled one block is likely to fill the next. */
  private makeRoom(bucket: Bucket, length: number): void {
    const wanted = Math.min(4 * bucket.used, BLOCK_BYTES);
    if (bucket.used > 0 && bucket.used + length > BLOCK_BYTES) this.closeBlock(bucket);
    const larger = Buffer.allocUnsafe(Math.max(bucket.used + length, wanted));
    bucket.buffer.copy(larger, 0, 0, bucket.used);
    bucket.buffer = larger;
  }

  private closeBlocks(): void {
    for (const bucket of this.buckets.values()) if (bucket.count > 0) this.closeBlock(bucket);
  }

  private closeBlock(bucket: Bucket): void {
    this.full.push({ bucket, count: bucket.count, bytes: bucket.buffer.subarray(0, bucket.used) });
    this.bufferedBytes -= bucket.used;
    bucket.buffer = NO_BYTES;
    bucket.used = 0;
    bucket.count = 0;
  }

  private async spill(): Promise<void> {
    const blocks = this.full;
    if (blocks.length === 0) return;
    this.full = [];
    const spool = this.openSpool();
    const packed = await forEachFile(blocks, async ({ count, bytes }) => ({
      count,
      bytes: await compress(this.options.compression, bytes),
    }));
    for (const [index, extent] of (await spool.write(packed)).entries()) blocks[index]?.bucket.extents.push(extent);
  }

  private openSpool(): BlockSpool {
    this.spool ??= new BlockSpool(this.options.spoolDir);
    return this.spool;
  }
}
