/** A folder has no catalog, so the schemas that a write must go with are those in its files' headers. */
import { GatewayError } from '../base/errors.js';
import { FileError } from '../base/file-error.js';
import { quote } from '../base/hints.js';
import type { Limits } from '../base/limits.js';
import { memoized } from '../base/memoized.js';
import { MergedSchema } from '../schema/avro/merged-schema.js';
import { printAvroSchema } from '../schema/avro/print.js';
import { familyOf } from '../schema/avro/widen.js';
import type { RecordType } from '../schema/model.js';
import { folderOf, nameOf } from '../store/files/file-store.js';
import { forEachFile } from '../store/files/for-each-file.js';
import type { Collector } from './collector.js';
import type { DataFile } from './data-file.js';
import type { Declaration } from './declaration.js';
import { parsePartitionBy } from './partition-by.js';
import { fieldAt, isPartitionAmong } from './partition-changes.js';
import { folderValuesOf, inferFolderType } from './scan/folder-values.js';
import { type InputFile, openTable, type Table } from './scan/table.js';
import { type DatasetSchema, mergeSchemas, storedSchema } from './stored-schema.js';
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

/** The same for files that are to be replaced, of which some may be damaged. */
export async function readableSchemasIn(files: readonly DataFile[], limits: Limits): Promise<DatasetSchema[]> {
  const none = (error: unknown): DataFile[] => {
    if (error instanceof FileError && error.category !== 'unavailable') return [];
    throw error;
  };
  const readable = await forEachFile(files, (file) => tableOf([file], limits).then(() => [file], none));
  return schemasIn(readable.flat(), limits);
}

/** A first row that names none of a folder's columns is likelier a record than a header, and would be lost as one. */
export function requireKnownHeader(held: readonly DatasetSchema[], records: Collector, declaration: Declaration): void {
  // A header that names a partition field is one, even if the files leave that field out.
  if (held.length === 0 || parsePartitionBy(declaration.partitionBy).some(({ path }) => path.length > 0)) return;
  const before = mergeSchemas(held).columns.fields;
  for (const schema of records.schemas.values()) {
    const merged = mergeSchemas([...held, schema]);
    const { fields } = merged.sourceAt(held.length);
    if (merged.columns.fields.length < before.length + fields.length) continue;
    const detail = `the first row names none of the folder's columns, such as ${quote(before[0]?.name ?? '')}`;
    throw new GatewayError('dataset_conflict', `${detail}; add a header, or choose another folder`);
  }
}

/** The files that a dynamic overwrite with these records replaces. */
export function replacedAmong(
  present: readonly DataFile[],
  held: readonly DatasetSchema[],
  records: Collector,
  declaration: Declaration,
): DataFile[] {
  const folders = records.partitionFolders;
  if (folders.length === 0) return [];
  const before = mergeSchemas(held).schema;
  const { schema } = mergeSchemas([...held, ...records.schemas.values()]);
  const paths = [...present.map(({ path }) => path), ...folders.map((folder) => `${folder}/`)];
  const columns = parsePartitionBy(declaration.partitionBy).flatMap(({ column: name, path, part }) => {
    const type = fieldAt(schema, path)?.type;
    if (part || !type || familyOf(type) !== 'number') return [];
    if (fieldAt(before, path)) return { name, type };
    // Only the folders tell the type of a column that the files leave out, and there `1.10` may be text.
    const values = paths.flatMap((file) => folderValuesOf(file).get(name.toLowerCase())?.value ?? []);
    return { name, type: inferFolderType(values) };
  });
  const isReplaced = isPartitionAmong(folders, columns);
  return present.filter(({ path }) => isReplaced(folderOf(path)));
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
