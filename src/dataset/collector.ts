import { type Limits, limitExceeded } from '../base/limits.js';
import { runsOf, sumOf } from '../base/lists.js';
import { scaledToMemory } from '../base/memory-bounds.js';
import { bufferPool } from '../pipeline/buffer-pool.js';
import type { PartitionedRecords } from '../pipeline/consumers/partitions.js';
import { type BodyChecksums, extendChecksums } from '../pipeline/container/checksums.js';
import { compress } from '../pipeline/container/compression.js';
import type { Compression } from '../pipeline/container/format.js';
import { encodeBlock, newSync } from '../pipeline/container/write.js';
import { joinPath } from '../store/files/file-store.js';
import { forEachFile } from '../store/files/for-each-file.js';
import { BlockSpool, type Extent } from './block-spool.js';
import type { PendingBlock } from './commit-log/group-commit.js';
import type { DataFile } from './data-file.js';
import { DEAD_LETTER_FOLDER, DEAD_LETTER_SCHEMA, type DeadLetter, encodeDeadLetter } from './dead-letters.js';
import {
  BLOCK_BYTES,
  freshFileName,
  type Group,
  groupKey,
  groupOfKey,
  type NewFile,
  type Records,
  withHeader,
} from './new-file.js';
import type { DatasetSchema } from './stored-schema.js';

/** Past this, every partition's records go to the spool, however few they are. */
const MAX_BUFFERED_BYTES = 24 * 1024 * 1024;
/** Conversion goes on while this much waits to be compressed and spooled. */
const MAX_UNSPOOLED_BYTES = 4 * 1024 * 1024;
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

/** All of a file but its header. It lies in the spool as it will in the file. */
interface FileBody {
  sync: Buffer;
  checksums: BodyChecksums;
  records: number;
  extents: Extent[];
}

interface Bucket extends Group {
  /** Records that are not yet a whole block: `count` of them, in the first `used` bytes. */
  buffer: Buffer;
  used: number;
  count: number;
  bodies: FileBody[];
}

interface Block extends Records {
  bucket: Bucket;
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
  private full: Block[] = [];
  private totalBytes = 0;
  private bufferedBytes = 0;
  private spooledBytes = 0;
  private spool?: BlockSpool;
  /** Set while full blocks go to the spool, and for good once that has failed. */
  private spilling?: Promise<void>;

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
    bufferPool.giveBack(bytes);
    if (this.bufferedBytes > scaledToMemory(MAX_BUFFERED_BYTES)) this.closeBlocks();
    if (this.isSmall) return undefined;
    const spilling = this.spill();
    const unspooledBytes = this.totalBytes - this.bufferedBytes - this.spooledBytes;
    return unspooledBytes > scaledToMemory(MAX_UNSPOOLED_BYTES) ? spilling : undefined;
  }

  blocks(): PendingBlock[] {
    this.closeBlocks();
    return this.full.map(({ bucket: { folder, schemaId }, count, bytes }) => ({ folder, schemaId, count, bytes }));
  }

  /** The files' content can be read any number of times until `discard` is called. */
  async files(): Promise<NewFile[]> {
    this.closeBlocks();
    await this.spill();
    return [...this.buckets.values()].flatMap((bucket) => bucket.bodies.map((body) => this.fileOf(bucket, body)));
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
    return schemaId === undefined ? [] : [this.fileOf({ folder: '', schemaId }, emptyBody())];
  }

  discard(): Promise<void> | undefined {
    this.full = [];
    const close = (): Promise<void> | undefined => this.spool?.discard();
    return this.spilling ? this.spilling.then(close, close) : close();
  }

  private fileOf({ folder, schemaId }: Group, { sync, checksums, records, extents }: FileBody): NewFile {
    const { compression } = this.options;
    const { fileText: schema } = this.schemas.get(schemaId) ?? DEAD_LETTER_SCHEMA;
    const open = (): AsyncIterable<Buffer> =>
      withHeader({ schema, compression, sync, checksums }, this.openSpool().read(extents));
    const content = { [Symbol.asyncIterator]: () => open()[Symbol.asyncIterator]() };
    return { folder, schemaId, name: freshFileName(compression), records, content };
  }

  private bucketOf(key: string): Bucket {
    const known = this.buckets.get(key);
    if (known) return known;
    const { folder, schemaId } = groupOfKey(key);
    const bucket: Bucket = { folder, schemaId, buffer: NO_BYTES, used: 0, count: 0, bodies: [] };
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
    bucket.buffer = bufferPool.enlarge(bucket.buffer, bucket.used, Math.max(bucket.used + length, wanted));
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

  private spill(): Promise<void> | undefined {
    if (this.full.length > 0 && !this.spilling) {
      this.spilling = this.spoolFullBlocks();
      // A later call awaits it.
      this.spilling.catch(() => {});
    }
    return this.spilling;
  }

  private async spoolFullBlocks(): Promise<void> {
    while (this.full.length > 0) {
      const runs = runsOf(this.full.splice(0), ({ bytes }) => bytes.length, MAX_UNSPOOLED_BYTES);
      for (let run = runs.shift(); run; run = runs.shift()) await this.spoolBlocks(run);
    }
    this.spilling = undefined;
  }

  private async spoolBlocks(blocks: Block[]): Promise<void> {
    const plainBytes = sumOf(blocks, ({ bytes }) => bytes.length);
    const packed = await forEachFile(blocks, async (block) => ({
      ...block,
      compressed: await compress(this.options.compression, block.bytes, true),
    }));
    const framed = packed.map(({ bucket, count, bytes, compressed }) => {
      const body = this.bodyWithRoom(bucket, compressed.length);
      const block = encodeBlock(count, compressed, body.sync);
      body.records += count;
      extendChecksums(body.checksums, block);
      bufferPool.giveBack(bytes);
      bufferPool.giveBack(compressed);
      return { body, block };
    });
    const extents = await this.openSpool().write(framed.map(({ block }) => block));
    for (const [index, extent] of extents.entries()) framed[index]?.body.extents.push(extent);
    this.spooledBytes += plainBytes;
  }

  private bodyWithRoom({ bodies }: Bucket, length: number): FileBody {
    const last = bodies.at(-1);
    if (!last || last.checksums.bytes + length > this.options.maxFileBytes) bodies.push(emptyBody());
    return bodies.at(-1) as FileBody;
  }

  private openSpool(): BlockSpool {
    this.spool ??= new BlockSpool(this.options.spoolDir);
    return this.spool;
  }
}

function emptyBody(): FileBody {
  return { sync: newSync(), checksums: { bytes: 0, ranges: [] }, records: 0, extents: [] };
}
