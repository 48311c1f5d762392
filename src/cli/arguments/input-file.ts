import { createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import type { Body } from '../../gateway/convert/contract.js';
import { allocate, giveUp } from '../../pipeline/memory.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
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
  const bytes = withProgress(stream ?? chunksOf(descriptor), path ?? '', stats.size);
  return work({ bytes, name: path }).finally(() => {
    // After a failure, an open input would keep the process waiting and the progress bar showing.
    stream?.destroy();
    return bytes.return(undefined);
  });
}

/** Reads on this thread, since every core is busy and a hand-over costs more than the read. */
async function* chunksOf(descriptor: number): AsyncGenerator<Buffer> {
  for (;;) {
    const buffer = allocate(SEGMENT_BYTES);
    const bytesRead = readSync(descriptor, buffer);
    if (bytesRead === 0) return;
    yield giveUp(buffer.subarray(0, bytesRead));
  }
}
