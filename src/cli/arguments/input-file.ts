import { closeSync, createReadStream, fstatSync, openSync, statSync } from 'node:fs';
import type { Body } from '../../gateway/convert/contract.js';
import type { Rereadable } from '../../gateway/formats/format.js';
import { fileChunks } from '../../pipeline/split/file-chunks.js';
import { withProgress } from '../terminal/progress.js';

/** Runs `work` on a file, or on standard input when the path is absent or `-`. */
export async function withInputFile<Result>(
  path: string | undefined,
  work: (body: Body) => Promise<Result>,
): Promise<Result> {
  const descriptor = path === undefined || path === '-' ? 0 : openSync(path, 'r');
  const stats = fstatSync(descriptor);
  const stream = stats.isFile()
    ? undefined
    : descriptor === 0
      ? process.stdin
      : createReadStream('', { fd: descriptor });
  const bytes = withProgress(stream ?? fileChunks(descriptor), path ?? '', stats.size);
  return work({ bytes, name: path }).finally(() => {
    // After a failure, an open input would keep the process waiting and the progress bar showing.
    stream?.destroy();
    return bytes.return(undefined);
  });
}

/** Nothing for a pipe, or for a file of no bytes. */
export function rereadableFile(path: string): Rereadable | undefined {
  const stats = statSync(path);
  async function* parts(): AsyncGenerator<Buffer> {
    const descriptor = openSync(path, 'r');
    try {
      yield* withProgress(fileChunks(descriptor), path, stats.size);
    } finally {
      closeSync(descriptor);
    }
  }
  return stats.isFile() && stats.size > 0 ? { byteLength: stats.size, parts } : undefined;
}
