import { randomUUID } from 'node:crypto';
import { compress } from '../pipeline/container/compression.js';
import type { Compression } from '../pipeline/container/format.js';
import { encodeBlock, encodeHeader, newSync } from '../pipeline/container/write.js';
import { type FileStore, joinPath } from '../store/files/file-store.js';
import { forEachFile } from '../store/files/for-each-file.js';

/** Large enough to compress well, small enough for readers to split the work. */
export const BLOCK_BYTES = 256 * 1024;
const MIN_WRITE_BYTES = 64 * 1024;

export const FORMAT_KEY = 'serdegate.format';
const FILE_METADATA = new Map([
  [FORMAT_KEY, Buffer.from('1')],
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
  schemaId: string;
}

export interface NewFile extends Group {
  name: string;
  records: number;
  content: AsyncIterable<Uint8Array>;
}

export interface StagedFile extends Omit<NewFile, 'content'> {
  bytes: number;
}

export function groupKey({ folder, schemaId }: Group): string {
  return `${schemaId}/${folder}`;
}

export function groupOfKey(key: string): Group {
  const slash = key.indexOf('/');
  return { folder: key.slice(slash + 1), schemaId: key.slice(0, slash) };
}

/** A name as Spark would give it, which no other file has had or will have. */
export function freshFileName(compression: Compression): string {
  return `part-00000-${randomUUID()}.c000${compression === 'uncompressed' ? '' : `.${compression}`}.avro`;
}

/** A container file around blocks that are compressed already. */
export async function* containerOf(
  schema: string,
  compression: Compression,
  blocks: AsyncIterable<Records>,
): AsyncIterable<Buffer> {
  const sync = newSync();
  let chunks = [encodeHeader({ schema, compression, sync, metadata: FILE_METADATA })];
  let bytes = 0;
  for await (const block of blocks) {
    chunks.push(encodeBlock(block.count, block.bytes, sync));
    bytes += block.bytes.length;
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
    async function* counted(): AsyncIterable<Uint8Array> {
      for await (const chunk of content) {
        bytes += chunk.length;
        yield chunk;
      }
    }
    await store.stage(joinPath(base, file.folder, file.name), counted());
    return { ...file, bytes };
  });
}
