/** Writes a file again without some of its records. The others keep their schema and their very bytes. */
import { pMapIterable } from 'p-map';
import { memoized } from '../base/memoized.js';
import { DEFAULT_CODEC_OPTIONS } from '../codec/plan.js';
import { CHECKSUMS_KEY, FORMAT_KEY } from '../pipeline/container/checksums.js';
import { compress, decompress } from '../pipeline/container/compression.js';
import type { Block, Compression, ContainerHeader } from '../pipeline/container/format.js';
import { readHeader } from '../pipeline/container/read.js';
import { containerType } from '../pipeline/container/schema.js';
import type { Job } from '../pipeline/job.js';
import { runJob } from '../pipeline/run.js';
import type { Type } from '../schema/model.js';
import type { DataFile } from './data-file.js';
import { containerOf, freshFileName, type NewFile, plainContainerOf, type Records } from './new-file.js';
import { blocksOf, openFile, whileReading } from './read-file.js';
import type { RecordSet } from './record-set.js';
import { STORED_LIMITS } from './stored-schema.js';

const BLOCKS_AT_ONCE = 4;
const MEASURE: Job = {
  codec: { ...DEFAULT_CODEC_OPTIONS, limits: STORED_LIMITS },
  consumers: [{ consumer: 'lengths', settings: undefined }],
  permissive: false,
};

const withoutFields = memoized((type: Type): Type => (type.kind === 'record' ? { ...type, fields: [] } : type));

/** `declared` is the compression of the dataset's own files. Others' files keep theirs. */
export async function withoutRecords(
  file: DataFile,
  removed: RecordSet,
  declared: Compression,
  spoolDir?: string,
): Promise<Pick<NewFile, 'name' | 'content'>> {
  const header = file.schemaText === undefined ? await headerOf(file) : undefined;
  const { schema = file.schemaText as string, compression = declared } = header ?? {};
  const blocks = remainingBlocks(file, containerType({ schema }, STORED_LIMITS), removed, compression);
  const name = freshFileName(compression);
  if (!header || header.checksums) return { name, content: containerOf(schema, compression, blocks, spoolDir) };
  // Others' entries can change what values mean, as Spark's calendar does. Ours would claim that we laid the file out.
  const metadata = new Map([...(header.metadata ?? [])].filter(([key]) => key !== FORMAT_KEY && key !== CHECKSUMS_KEY));
  return { name, content: plainContainerOf({ schema, compression, metadata }, blocks) };
}

async function headerOf(file: DataFile): Promise<ContainerHeader> {
  const { input, close } = openFile(file);
  return readHeader(input, STORED_LIMITS).finally(close);
}

/** A block that loses no record is copied without being decompressed. */
async function* remainingBlocks(
  file: DataFile,
  type: Type,
  removed: RecordSet,
  compression: Compression,
): AsyncIterable<Records> {
  let next = 0;
  async function rewrite(block: Block): Promise<Records | undefined> {
    const first = next;
    next += block.count;
    const count = block.count - removed.countIn(first, next);
    if (count === 0) return undefined;
    if (count === block.count && block.compression === compression) return block;
    try {
      const bytes = await decompress(block.compression, block.bytes, STORED_LIMITS);
      const kept = await keptBytes({ ...block, bytes, compression: 'uncompressed' }, type, removed, first);
      return { count, bytes: await compress(compression, kept) };
    } catch (error) {
      throw whileReading(error, file, { offset: block.offset });
    }
  }
  for await (const block of pMapIterable(blocksOf(file, STORED_LIMITS), rewrite, { concurrency: BLOCKS_AT_ONCE })) {
    if (block) yield block;
  }
}

/** `first` is the place of the block's first record in its file. */
async function keptBytes(block: Block, type: Type, removed: RecordSet, first: number): Promise<Buffer> {
  // The block may share its memory with its neighbours, so the records are closed up in a copy.
  const bytes = Buffer.from(block.bytes);
  const binding = { source: { format: 'avro', type } as const, targets: [withoutFields(type)] };
  const segment = { layout: 'blocks' as const, blocks: [{ ...block, bytes }] };
  let index = first;
  let position = 0;
  let runStart = 0;
  let kept = 0;
  for await (const { results } of runJob(MEASURE, { segment, binding })) {
    for (const length of results[0] as Uint32Array) {
      if (removed.has(index++)) {
        if (runStart < position) kept += bytes.copy(bytes, kept, runStart, position);
        runStart = position + length;
      }
      position += length;
    }
  }
  return bytes.subarray(0, kept + bytes.copy(bytes, kept, runStart, position));
}
