import { open } from 'node:fs/promises';
import type { Body } from '../../gateway/convert/contract.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { movable } from '../../pipeline/threads/transfer.js';
import { withProgress } from '../terminal/progress.js';

/** Runs `work` on a file, or on standard input when the path is absent or `-`. `from` is the flag as it was typed. */
export async function withInputFile<Result>(
  path: string | undefined,
  from: unknown,
  work: (body: Body) => Promise<Result>,
): Promise<Result> {
  const file = path === undefined || path === '-' ? undefined : await open(path);
  const stream = file?.createReadStream({ highWaterMark: SEGMENT_BYTES }) ?? process.stdin;
  const bytes = withProgress(givenUp(stream), path ?? '', (await file?.stat())?.size);
  const contentEncoding = /\.gz$/i.test(path ?? '') ? 'gzip' : undefined;
  return work({ bytes, contentType: contentTypeOf(path, from), contentEncoding }).finally(() => {
    // After a failure, an open input would keep the process waiting and the progress bar showing.
    stream.destroy();
    return bytes.return(undefined);
  });
}

/** The pipeline then frees each chunk once it has copied it, which spares the collector. */
async function* givenUp(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield movable(chunk);
}

/** With none, the first bytes tell. */
function contentTypeOf(path = '', from: unknown): string | undefined {
  if (/\.(ndjson|jsonl)(\.gz)?$/i.test(path) || /^(ndjson|jsonl)$/i.test(String(from))) return 'application/x-ndjson';
  return /\.[ct]sv(\.gz)?$/i.test(path) ? 'text/csv' : undefined;
}
