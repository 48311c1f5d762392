import { type FileHandle, open } from 'node:fs/promises';
import type { Body } from '../../gateway/convert/contract.js';
import { allocate, giveUp } from '../../pipeline/memory.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { withProgress } from '../terminal/progress.js';

/** Runs `work` on a file, or on standard input when the path is absent or `-`. `from` is the flag as it was typed. */
export async function withInputFile<Result>(
  path: string | undefined,
  from: unknown,
  work: (body: Body) => Promise<Result>,
): Promise<Result> {
  const file = path === undefined || path === '-' ? undefined : await open(path);
  const size = (await file?.stat())?.size;
  const bytes = withProgress(file ? chunksOf(file) : process.stdin, path ?? '', size);
  const contentEncoding = /\.gz$/i.test(path ?? '') ? 'gzip' : undefined;
  return work({ bytes, contentType: contentTypeOf(path, from), contentEncoding }).finally(() => {
    // After a failure, an open input would keep the process waiting and the progress bar showing.
    if (file === undefined) process.stdin.destroy();
    return bytes.return(undefined).then(() => file?.close());
  });
}

async function* chunksOf(file: FileHandle): AsyncGenerator<Buffer> {
  for (;;) {
    const { buffer, bytesRead } = await file.read(allocate(SEGMENT_BYTES), 0, SEGMENT_BYTES, null);
    if (bytesRead === 0) return;
    yield giveUp(buffer.subarray(0, bytesRead));
  }
}

/** With none, the first bytes tell. */
function contentTypeOf(path = '', from: unknown): string | undefined {
  if (/\.(ndjson|jsonl)(\.gz)?$/i.test(path) || /^(ndjson|jsonl)$/i.test(String(from))) return 'application/x-ndjson';
  return /\.[ct]sv(\.gz)?$/i.test(path) ? 'text/csv' : undefined;
}
