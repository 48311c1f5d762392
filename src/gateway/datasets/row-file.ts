import { compress } from '../../pipeline/container/compression.js';
import type { Compression } from '../../pipeline/container/format.js';
import { encodeBlock, encodeHeader, newSync } from '../../pipeline/container/write.js';
import { csvHeader } from '../../pipeline/csv/header.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { RowStream } from './read-records.js';

export const ROW_CONTENT_TYPES = {
  json: 'application/x-ndjson',
  csv: 'text/csv; charset=utf-8',
  avro: 'application/avro',
} as const;

/** Rows as one file. Its header waits for the first of them, so that an early failure leaves no output at all. */
export async function* rowFile(
  { type, format, rows }: RowStream,
  compression: Compression = 'snappy',
): AsyncGenerator<Uint8Array> {
  const sync = newSync();
  let header: Buffer | undefined;
  if (format === 'avro') header = encodeHeader({ schema: printAvroSchema(type), compression, sync });
  if (format === 'csv') header = csvHeader(type);
  for await (const { bytes, count } of rows) {
    if (header !== undefined) yield header;
    header = undefined;
    yield format === 'avro' ? encodeBlock(count, await compress(compression, bytes), sync) : bytes;
  }
  if (header !== undefined) yield header;
}
