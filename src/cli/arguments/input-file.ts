import { createReadStream, fstatSync, openSync } from 'node:fs';
import type { Body } from '../../gateway/convert/contract.js';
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
