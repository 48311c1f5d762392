import { compress } from '../../pipeline/container/compression.js';
import { encodeBlock } from '../../pipeline/container/write.js';
import type { BodyOutput } from '../formats/format.js';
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

/** The header waits for the first rows, so that an early failure leaves no output at all. */
export async function* rowFile({ type, rows }: RowStream, output: BodyOutput): AsyncGenerator<Uint8Array> {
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
