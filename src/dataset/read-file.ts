/** Reads the blocks of a data file, and checks them against all that is known of it. Every reader comes through here. */

import { GatewayError } from '../base/errors.js';
import { FileError } from '../base/file-error.js';
import type { Limits } from '../base/limits.js';
import { sumOf } from '../base/lists.js';
import { asBuffer } from '../pipeline/bytes.js';
import { damaged } from '../pipeline/container/damaged.js';
import type { Block, ContainerHeader } from '../pipeline/container/format.js';
import { readBlocks, readHeader } from '../pipeline/container/read.js';
import { ByteSource } from '../pipeline/split/byte-source.js';
import type { DataFile } from './data-file.js';

const RESTORE = 'restore it from a backup, or see "Damage" in docs/datasets.md';

export interface OpenFile {
  input: ByteSource;
  close(): Promise<unknown>;
}

export function openFile(file: DataFile): OpenFile {
  const chunks = file.read()[Symbol.asyncIterator]();
  return { input: new ByteSource({ [Symbol.asyncIterator]: () => chunks }), close: async () => chunks.return?.() };
}

/** The blocks of an open file, still compressed, in groups. The last checks come after the last group. */
export async function* checkedBlocks(
  file: DataFile,
  input: ByteSource,
  limits: Limits,
): AsyncGenerator<{ header: ContainerHeader; blocks: Block[] }> {
  let records = 0;
  try {
    const header = await readHeader(input, limits);
    checkHeader(file, header);
    for await (const blocks of readBlocks(input, header, limits)) {
      if (input.ended) checkSize(file, input.offset + input.bytes.length);
      const added = sumOf(blocks, ({ count }) => count);
      if (records + added > (file.records ?? Number.POSITIVE_INFINITY)) {
        throw damaged(`it holds more than its ${file.records} records`, blocks[0]?.offset);
      }
      records += added;
      yield { header, blocks };
    }
    checkSize(file, input.offset);
    if (records < (file.records ?? 0))
      throw damaged(`it holds ${records} of its ${file.records} records`, input.offset);
  } catch (error) {
    throw whileReading(error, file, { offset: input.offset, record: records });
  }
}

/** The same, one block at a time, for a reader that opens no file ahead. */
export async function* blocksOf(file: DataFile, limits: Limits): AsyncGenerator<Block> {
  const { input, close } = openFile(file);
  try {
    for await (const { blocks } of checkedBlocks(file, input, limits)) yield* blocks;
  } finally {
    await close();
  }
}

/** Finds out, without reading it, whether a file is gone or has another size than it was written with. */
export async function checkStored(file: DataFile): Promise<void> {
  try {
    if (file.stat) checkSize(file, await file.stat());
  } catch (error) {
    throw whileReading(error, file, { offset: 0 });
  }
}

/** Names the file in an error of its own. */
export function inFile(error: unknown, { location, path, dataset }: DataFile): unknown {
  if (!(error instanceof GatewayError) || error instanceof FileError) return error;
  const { code, detail, ...place } = error.toProblem();
  return new FileError(code, detail, { ...place, cause: error.cause, file: location ?? path, dataset });
}

/** Names the file in an error that reading it caused. `reached` places an error that has no place of its own. */
export function whileReading(error: unknown, file: DataFile, reached: { offset: number; record?: number }): unknown {
  if (!(error instanceof GatewayError) || error instanceof FileError) return error;
  const { code, detail, path, offset = reached.offset, record = reached.record } = error.toProblem();
  // The gateway wrote its own files well formed, and the caller is not to blame for what became of them.
  const isLoss = file.records !== undefined && error.category === 'malformed';
  const place = { path, offset, record, cause: error.cause };
  return inFile(new GatewayError(isLoss ? 'data_loss' : code, isLoss ? `${detail}; ${RESTORE}` : detail, place), file);
}

function checkHeader({ schemaText, written }: DataFile, header: ContainerHeader): void {
  const isOther =
    (schemaText !== undefined && header.schema !== schemaText) ||
    (written?.compression !== undefined && header.compression !== written.compression) ||
    (written?.sync !== undefined && asBuffer(header.sync).toString('hex') !== written.sync);
  if (isOther) throw damaged('its header is not the one that it was written with', 0);
}

function checkSize({ written }: DataFile, bytes: number): void {
  if (written === undefined || bytes === written.bytes) return;
  throw damaged(`it has ${bytes} bytes, but was written with ${written.bytes}`, Math.min(bytes, written.bytes));
}
