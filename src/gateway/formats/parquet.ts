import { startsWith } from '../../pipeline/bytes.js';
import type { Compression } from '../../pipeline/container/format.js';
import type { DuckDbFile } from '../../pipeline/duckdb/file.js';
import { limitedSource } from '../../pipeline/split/body.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import type { ResolvedBody } from '../convert/contract.js';
import { invalidOption } from '../options.js';
import { AVRO } from './avro.js';
import type { Format } from './format.js';

export const PARQUET_NAME = /\.parquet$/i;

const MAGIC = Buffer.from('PAR1\x15');

const CODECS: Partial<Record<Compression, string>> = {
  snappy: 'snappy',
  deflate: 'gzip',
  zstandard: 'zstd',
  uncompressed: 'uncompressed',
};

export function parquetCodecOf(compression: Compression): string {
  const codec = CODECS[compression];
  if (codec !== undefined) return codec;
  throw invalidOption(`Parquet has no ${compression} compression; expected ${Object.keys(CODECS).join(', ')}`);
}

/** After the magic comes a structure of Thrift's, which tells the file from text that starts alike. */
export function isParquet(head: Buffer): boolean {
  return startsWith(head, 0, head.length, MAGIC);
}

/** The schema and the places of the rows are at a file's end, so all of it is stored first. */
async function stored({ bytes }: ResolvedBody): Promise<DuckDbFile> {
  const { DuckDbFile } = await import('../../pipeline/duckdb/file.js');
  return DuckDbFile.temporary(undefined, bytes.rest(SEGMENT_BYTES));
}

/** DuckDB writes it from an Avro container file and reads it into one, so the codec sees only Avro. */
export const PARQUET: Format = {
  title: 'Parquet',
  codec: 'avro',
  mediaTypes: /parquet/,
  endings: ['parquet'],
  startsLike: isParquet,
  schemaFormat: 'avro',
  hasMessages: false,
  needsTrust: true,

  async open(context, options, input) {
    if (!context.isTrusted)
      throw invalidOption('a Parquet file is not read here; serdegate convert makes Avro or JSON of it');
    if ((options.framing ?? 'container') !== 'container')
      throw invalidOption('a Parquet file has no framing; give that of the output as toFraming');
    const { containerOfParquet } = await import('../parquet/read.js');
    const bytes = limitedSource(containerOfParquet(await stored(input), context.limits), context.limits);
    return AVRO.open(context, options, { ...input, bytes });
  },

  async schemaOf(input) {
    const { fromFooter } = await import('../parquet/read.js');
    return fromFooter(await stored(input), ({ type }) => type);
  },

  output({ compression = 'snappy' }) {
    const codec = parquetCodecOf(compression);
    return {
      ...AVRO.output({ framing: 'container', compression: 'uncompressed' }, true),
      contentType: 'application/vnd.apache.parquet',
      async *encode(written, context) {
        const { parquetOf } = await import('../parquet/write.js');
        const container = { bytes: written.byteLength, read: () => written.parts(SEGMENT_BYTES) };
        yield* parquetOf(container, { ...context, codec });
      },
    };
  },
};
