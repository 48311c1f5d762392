/** Parquet files as files of a table, for the commands that read paths. */
import { KeyedMutex } from '../../base/keyed-mutex.js';
import type { Limits } from '../../base/limits.js';
import type { DataFile } from '../../dataset/data-file.js';
import { inFile } from '../../dataset/read-file.js';
import { findFiles } from '../../dataset/scan/find-files.js';
import { newSync } from '../../pipeline/container/write.js';
import { DuckDbFile } from '../../pipeline/duckdb/file.js';
import { forEachFile } from '../../store/files/for-each-file.js';
import type { StoreOptions } from '../../store/files/open.js';
import { isParquet, PARQUET_NAME } from '../formats/parquet.js';

/** Many files are opened at once, and each would start a thread. */
const footers = new KeyedMutex();

/** As `findFiles`, and with Parquet files where they are named, or where a folder has no Avro file. */
export async function findRecordFiles(
  paths: readonly string[],
  options: StoreOptions,
  limits: Limits,
): Promise<DataFile[]> {
  return forEachFile(await findFiles(paths, { ...options, otherwise: PARQUET_NAME }), (file) =>
    asContainer(file, limits),
  );
}

/** DuckDB reads parts of a file in any order, so one that is not on disk is copied there. */
export function openForDuckDb({ location, read }: DataFile): Promise<DuckDbFile> {
  return location === undefined || location.includes('://')
    ? DuckDbFile.temporary(undefined, read())
    : DuckDbFile.at(location);
}

/** A file that reads as an Avro container, whichever of the two it is. */
export async function asContainer(file: DataFile, limits: Limits): Promise<DataFile> {
  if (!(await isParquetFile(file))) return file;
  const { containerBlocksOf, containerHeaderOf, fromFooter, withParquet } = await import('./read.js');
  const sync = newSync();
  let header: Promise<Buffer> | undefined;
  async function* read(): AsyncGenerator<Buffer> {
    try {
      header ??= footers.run('', async () =>
        fromFooter(await openForDuckDb(file), (one) => containerHeaderOf(one, sync)),
      );
      yield await header;
      yield* withParquet(await openForDuckDb(file), (parquet) => containerBlocksOf(parquet, sync, limits));
    } catch (error) {
      throw inFile(error, file);
    }
  }
  return { path: file.path, location: file.location, bytes: file.bytes, read };
}

async function isParquetFile(file: DataFile): Promise<boolean> {
  if (/\.avro$/i.test(file.path) || file.bytes === 0) return false;
  if (PARQUET_NAME.test(file.path)) return true;
  for await (const chunk of file.read()) return isParquet(chunk);
  return false;
}
