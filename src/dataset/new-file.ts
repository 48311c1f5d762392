import { randomUUID } from 'node:crypto';
import { type BodyChecksums, extendChecksums } from '../pipeline/container/checksums.js';
import { compress } from '../pipeline/container/compression.js';
import { type Compression, type ContainerHeader, SYNC_BYTES } from '../pipeline/container/format.js';
import { encodeBlock, encodeHeader, newSync } from '../pipeline/container/write.js';
import { SEGMENT_BYTES } from '../pipeline/split/byte-source.js';
import { Spool } from '../pipeline/spool.js';
import { type FileStore, joinPath } from '../store/files/file-store.js';
import { forEachFile } from '../store/files/for-each-file.js';

/** A block of this size compresses well, and still lets readers split a file between threads. */
export const BLOCK_BYTES = 256 * 1024;
const MIN_WRITE_BYTES = 64 * 1024;

const OWN_NAME = /(?:^|\/)part-00000-[\da-f]{8}-[\da-f]{4}-8[\da-f-]{21}\.c000[.a-z2]*\.avro$/;
const FILE_METADATA = new Map([
  // Tells Spark that dates are proleptic Gregorian. Without it, Databricks shifts those before 1582 and Spark 3 fails.
  ['org.apache.spark.version', Buffer.from('4.0.0')],
]);

/** Avro records back to back. */
export interface Records {
  count: number;
  bytes: Uint8Array;
}

/** The records of one partition and schema. */
export interface Group {
  folder: string;
  /** Empty for a file that was rewritten from one of others'. */
  schemaId: string;
}

export interface NewFile extends Group {
  name: string;
  records: number;
  /** Its place among the dataset's files, when it takes that of another. */
  sortsAt?: number;
  content: AsyncIterable<Uint8Array>;
}

export interface StagedFile extends Omit<NewFile, 'content'> {
  bytes: number;
  /** Its sync marker in hex, which tells it from every other file. */
  sync: string;
}

export function groupKey({ folder, schemaId }: Group): string {
  return `${schemaId}/${folder}`;
}

export function groupOfKey(key: string): Group {
  const slash = key.indexOf('/');
  return { folder: key.slice(slash + 1), schemaId: key.slice(0, slash) };
}

/** A name as Spark would give it, which no other file has had or will have. Our UUIDs have version 8, and Spark's 4. */
export function freshFileName(compression: Compression): string {
  const uuid = randomUUID().replace(/(?<=^.{14})4/, '8');
  return `part-00000-${uuid}.c000${compression === 'uncompressed' ? '' : `.${compression}`}.avro`;
}

export function hasOwnName(path: string): boolean {
  return OWN_NAME.test(path);
}

/** A file to store, around blocks that are compressed already. They wait in a spool until their checksums are known. */
export async function* containerOf(
  schema: string,
  compression: Compression,
  blocks: AsyncIterable<Records>,
  spoolDir?: string,
): AsyncIterable<Buffer> {
  const sync = newSync();
  const spool = new Spool(spoolDir);
  const checksums: BodyChecksums = { bytes: 0, ranges: [] };
  try {
    for await (const chunk of inWrites(framed(blocks, sync))) {
      extendChecksums(checksums, chunk);
      await spool.write(chunk);
    }
    yield* withHeader({ schema, compression, sync, checksums }, spool.parts(SEGMENT_BYTES));
  } finally {
    await spool.discard();
  }
}

/** Uncompressed blocks as a container that is read at once and never stored, so it needs no checksums. */
export function transientContainerOf(schema: string, blocks: AsyncIterable<Records>): AsyncIterable<Buffer> {
  return plainContainerOf({ schema, compression: 'uncompressed' }, blocks);
}

/** A container with just the given header entries, and none of ours. */
export async function* plainContainerOf(
  { schema, compression, metadata }: Pick<ContainerHeader, 'schema' | 'compression' | 'metadata'>,
  blocks: AsyncIterable<Records>,
): AsyncIterable<Buffer> {
  const sync = newSync();
  yield encodeHeader({ schema, compression, sync, metadata });
  yield* inWrites(framed(blocks, sync));
}

/** A file to store, from a body whose checksums are known. */
export async function* withHeader(header: ContainerHeader, body: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let unsent: Buffer | undefined = encodeHeader({ ...header, metadata: FILE_METADATA });
  for await (const chunk of inWrites(body)) {
    // The header joins the first chunk, so that a small file takes one write.
    yield unsent ? Buffer.concat([unsent, chunk]) : chunk;
    unsent = undefined;
  }
  if (unsent) yield unsent;
}

async function* framed(blocks: AsyncIterable<Records>, sync: Uint8Array): AsyncIterable<Buffer> {
  for await (const { count, bytes } of blocks) yield encodeBlock(count, bytes, sync);
}

/** Joins small parts into chunks that are worth a write. */
async function* inWrites(parts: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let chunks: Buffer[] = [];
  let bytes = 0;
  for await (const part of parts) {
    chunks.push(part);
    bytes += part.length;
    if (bytes < MIN_WRITE_BYTES) continue;
    yield chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    chunks = [];
    bytes = 0;
  }
  if (chunks.length > 0) yield Buffer.concat(chunks);
}

export async function* compressed(compression: Compression, blocks: AsyncIterable<Records>): AsyncIterable<Records> {
  for await (const { count, bytes } of blocks) yield { count, bytes: await compress(compression, bytes) };
}

export function stageFiles(store: FileStore, base: string, files: readonly NewFile[]): Promise<StagedFile[]> {
  return forEachFile(files, async ({ content, ...file }) => {
    let bytes = 0;
    // A container ends with its sync marker.
    let tail = Buffer.alloc(0);
    async function* counted(): AsyncIterable<Uint8Array> {
      for await (const chunk of content) {
        bytes += chunk.length;
        tail = Buffer.concat([tail, chunk.subarray(-SYNC_BYTES)]).subarray(-SYNC_BYTES);
        yield chunk;
      }
    }
    await store.stage(joinPath(base, file.folder, file.name), counted());
    return { ...file, bytes, sync: tail.toString('hex') };
  });
}
