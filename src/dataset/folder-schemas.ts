/** A folder has no catalog, so the schemas that a write must go with are those in its files' headers. */
import type { Limits } from '../base/limits.js';
import { memoized } from '../base/memoized.js';
import { MergedSchema } from '../schema/avro/merged-schema.js';
import { printAvroSchema } from '../schema/avro/print.js';
import type { RecordType } from '../schema/model.js';
import { nameOf } from '../store/files/file-store.js';
import type { Collector } from './collector.js';
import type { DataFile } from './data-file.js';
import { type InputFile, openTable, type Table } from './scan/table.js';
import { type DatasetSchema, storedSchema } from './stored-schema.js';
import { checkKeyOf, requireValuesKept } from './value-checks.js';

/** Folder names only guess at their types, so they are left out. */
function tableOf(files: readonly InputFile[], limits: Limits): Promise<Table> {
  return openTable({ files: files.map((file) => ({ location: file.path, ...file, path: nameOf(file.path) })) }, limits);
}

/** The schemas of these files, in the order in which they merge. */
export async function schemasIn(files: readonly DataFile[], limits: Limits): Promise<DatasetSchema[]> {
  const { merged } = await tableOf(files, limits);
  return merged.sources.map((source) => storedSchema(printAvroSchema(source)));
}

/**
 * Throws unless the files and the collected records read as one table, with every value as it was written. `checked`
 * has the keys of the checks that those records have passed.
 */
export async function requireOneTable(
  staying: readonly DataFile[],
  records: Collector,
  checked: ReadonlySet<string>,
  limits: Limits,
): Promise<void> {
  const table = await tableOf([...staying, ...(await records.asDataFiles())], limits);
  const { merged } = table;
  const earlier = new Set(table.files.slice(0, staying.length).map(({ source }) => source));
  const before = MergedSchema.EMPTY.with(merged.sources.filter((source) => earlier.has(source)));
  const clash = merged.clashes[before.clashes.length];
  if (clash) throw clash;
  const keysOf = memoized((source: RecordType) => ({
    now: checkKeyOf(merged, source),
    before: earlier.has(source) ? checkKeyOf(before, source) : '',
  }));
  const files = table.files.filter(({ source }, index) => {
    const keys = source && keysOf(source);
    return keys && (index < staying.length ? keys.now !== keys.before : !checked.has(keys.now));
  });
  await requireValuesKept({ ...table, files }, limits);
}
