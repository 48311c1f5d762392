/** Makes Parquet of Avro container files, by DuckDB's `COPY` over a scan of them. */

import { GatewayError } from '../../base/errors.js';
import { FileError } from '../../base/file-error.js';
import { quote } from '../../base/hints.js';
import { KeyedMutex } from '../../base/keyed-mutex.js';
import { DEFAULT_LIMITS, LIMIT_CEILINGS } from '../../base/limits.js';
import { memoryBytes, scaledToMemory } from '../../base/memory-bounds.js';
import { clashingName } from '../../codec/columns/sql-type.js';
import { DEFAULT_CODEC_OPTIONS } from '../../codec/plan.js';
import type { DataFile } from '../../dataset/data-file.js';
import { planScan, rowSourceOf } from '../../dataset/scan/scan.js';
import { openTable, type Table } from '../../dataset/scan/table.js';
import { DuckDbFile } from '../../pipeline/duckdb/file.js';
import { DuckDbError, openSession, type RowSource, type Session } from '../../pipeline/duckdb/session.js';
import { sqlString } from '../../pipeline/duckdb/text.js';
import { cannotSpool, spoolMemoryBytes } from '../../pipeline/spool.js';
import type { EncodeContext } from '../formats/format.js';
import { invalidOption } from '../options.js';

/** A row group waits in memory until it is whole. */
const ROW_GROUP_BYTES = 16 * 1024 * 1024;
/** What DuckDB takes before its first row, and then for each byte of a row group. */
const BASE_BYTES = 16 * 1024 * 1024;
const BYTES_PER_BYTE = 3;
/** A row group's bytes can be bounded only where order is not asked for. One thread keeps the order all the same. */
const SETTINGS = { threads: '1', preserve_insertion_order: 'false', temp_directory: '' };
const ANY_RECORDS = { ...DEFAULT_LIMITS, ...LIMIT_CEILINGS };

/** DuckDB's code and thread would take 60 MB of this process for good, so with less memory it runs in SQL's process. */
const runsApart = (): boolean => memoryBytes() < 512 * 1024 * 1024 && process.platform === 'linux';
const GROWTH_SHARE = 1 / 3;

export interface ParquetOptions extends EncodeContext {
  /** DuckDB's name for the compression. */
  codec: string;
}

/** Writes files that all have the same columns, one at a time. */
export class ParquetWriter {
  /** Those that the next scan reads. */
  #files: Table['files'];

  private constructor(
    readonly session: Session,
    private readonly table: Table,
    private readonly options: ParquetOptions,
  ) {
    this.#files = table.files;
  }

  /** The columns hold the records of all of `inputs`, which may be read several times. */
  static async open(inputs: DataFile[], options: ParquetOptions): Promise<ParquetWriter> {
    const table = await openTable({ files: inputs }, options.limits ?? ANY_RECORDS).catch((error: unknown) =>
      Promise.reject(explained(error)),
    );
    const names = table.schema.fields.map(({ name }) => name);
    if (names.length === 0) throw invalidOption('Parquet needs a record with at least one field');
    const twin = clashingName(names);
    if (twin !== undefined) {
      const detail = `${quote(twin)} differs from another column only in letter case, which Parquet's writer cannot keep`;
      throw new GatewayError('schema_mismatch', `${detail}; rename it with avroSchema, or leave it out`);
    }
    const bounds = runsApart()
      ? { maxGrowthBytes: memoryBytes() * GROWTH_SHARE, memoryBytes: memoryBytes() }
      : undefined;
    const writer = new ParquetWriter(
      await openSession({ feature: 'Parquet', settings: SETTINGS, bounds }),
      table,
      options,
    );
    try {
      await writer.session.addTable({ name: 'records', type: table.schema, scan: (columns) => writer.#scan(columns) });
      return writer;
    } catch (error) {
      await writer.session.close();
      throw explained(error);
    }
  }

  /** The file of one of the inputs. `metadata` goes into its footer. */
  async write(input: DataFile, metadata?: [key: string, value: string]): Promise<DuckDbFile> {
    const { codec, spoolDir } = this.options;
    const output = await DuckDbFile.temporary(spoolDir);
    const pairs = metadata ? `, KV_METADATA {${metadata.map(sqlString).join(': ')}}` : '';
    const options = `COMPRESSION ${codec}, ROW_GROUP_SIZE_BYTES ${scaledToMemory(ROW_GROUP_BYTES)}, USE_TMP_FILE false${pairs}`;
    this.#files = this.table.files.filter(({ file }) => file === input);
    try {
      await this.session.run(
        `COPY records TO ${sqlString(runsApart() ? output.pathForChild : output.path)} (FORMAT parquet, ${options})`,
      );
      return output;
    } catch (error) {
      await output.close();
      throw explained(error);
    }
  }

  #scan(columns: string[]): RowSource {
    const { signal, limits = ANY_RECORDS } = this.options;
    const scan = planScan({ ...this.table, files: this.#files }, { columns }, { ...DEFAULT_CODEC_OPTIONS, limits });
    const { codec, segments } = rowSourceOf(scan);
    async function* untilCancelled(): RowSource['segments'] {
      for await (const segment of segments) {
        signal?.throwIfAborted();
        yield segment;
      }
    }
    return { codec, segments: untilCancelled() };
  }
}

/** The scanned file has no name that the caller knows. */
function explained(error: unknown): unknown {
  if (error instanceof FileError)
    return new GatewayError(error.code, error.reason, { path: error.path, record: error.record });
  if (error instanceof DuckDbError && error.message.startsWith('Out of Memory Error'))
    return new GatewayError('limit_exceeded', 'these records need more memory as Parquet; raise memory', {
      cause: error,
    });
  return error instanceof DuckDbError && error.message.startsWith('IO Error') ? cannotSpool(error) : error;
}

/** Each writer has a thread and a row group, so they take turns. A small file does not wait for a large one. */
const turns = new KeyedMutex();

export async function* parquetOf(
  container: Pick<DataFile, 'bytes' | 'read'>,
  options: ParquetOptions,
): AsyncGenerator<Buffer> {
  const { signal } = options;
  const input = { ...container, path: 'records' };
  const output = await turns.run(input.bytes > spoolMemoryBytes() ? 'large' : 'small', async () => {
    signal?.throwIfAborted();
    await signal?.awaitRoom?.(
      scaledToMemory(BASE_BYTES) + BYTES_PER_BYTE * Math.min(input.bytes, scaledToMemory(ROW_GROUP_BYTES)),
    );
    const writer = await ParquetWriter.open([input], options);
    return writer.write(input).finally(() => writer.session.close());
  });
  yield* output.drain();
}
