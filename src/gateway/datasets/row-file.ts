import { compress } from '../../pipeline/container/compression.js';
import { encodeBlock } from '../../pipeline/container/write.js';
import { Spool } from '../../pipeline/spool.js';
import type { BodyOutput, EncodeContext } from '../formats/format.js';
import { outputFormat } from '../formats/table.js';
import { invalidOption } from '../options.js';
import type { ReadOptions, RowStream } from './read-records.js';

/** How rows are written as one file. */
export function rowOutput(options: Pick<ReadOptions, 'to' | 'compression'>): BodyOutput {
  const { compression } = options;
  const format = outputFormat(options);
  const output = format.output({ framing: format.text ? undefined : 'container', compression }, true);
  if (compression === undefined || output.settings.layout === 'blocks') return output;
  throw invalidOption('compression is for container files; add to=avro');
}

export async function* rowFile(
  stream: RowStream,
  output: BodyOutput,
  context: EncodeContext = {},
): AsyncGenerator<Uint8Array> {
  if (output.encode === undefined) return yield* written(stream, output);
  const spool = new Spool(context.spoolDir, { ownsChunks: true });
  try {
    for await (const chunk of written(stream, output)) {
      context.admit?.(spool.byteLength + chunk.length);
      await spool.write(chunk);
    }
    yield* output.encode(spool, context);
  } finally {
    await spool.discard();
  }
}

/** The header waits for the first rows, so that an early failure leaves no output at all. */
async function* written({ type, rows }: RowStream, output: BodyOutput): AsyncGenerator<Uint8Array> {
  const { settings } = output;
  let header = output.header?.(type);
  for await (const { bytes, count } of rows) {
    if (header !== undefined) yield header;
    header = undefined;
    if (settings.layout !== 'blocks') yield bytes;
    else yield encodeBlock(count, await compress(settings.compression, bytes), settings.sync);
  }
  if (header !== undefined) yield header;
}
