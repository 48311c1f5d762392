import { GatewayError } from '../../base/errors.js';
import { groupsOf, sumOf } from '../../base/lists.js';
import { etagOf } from '../../dataset/commit-log/dataset-row.js';
import type { DataFile } from '../../dataset/data-file.js';
import type { DatasetSnapshot } from '../../dataset/dataset-snapshot.js';
import type { Datasets } from '../../dataset/datasets.js';
import type { Declaration } from '../../dataset/declaration.js';
import { isSameName } from '../../dataset/partition-by.js';
import { datasetRecipeOf } from '../../dataset/spark-recipe.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { RecordType } from '../../schema/model.js';
import { printSparkDdl } from '../../schema/spark/print.js';
import { folderOf, joinPath } from '../../store/files/file-store.js';

interface Totals {
  /** Sealed and pending. Those in others' files are not counted. */
  records: number;
  pendingRecords: number;
  /** Of the files. */
  bytes: number;
}

export interface DatasetDescription extends Omit<Declaration, 'schema'>, Totals {
  name: string;
  etag: string;
  location: string;
  /** JSON text, so that the numbers in its defaults stay exact. */
  schemaText: string;
  /** Absent when Spark cannot read the schema. */
  sparkDdl?: string;
  /** The options to give Spark's reader with it. */
  sparkOptions: { avroSchema?: string };
  /** Whether Spark misreads the files, by any options, until compaction has rewritten them. */
  sparkNeedsCompaction: boolean;
  deadLetters: number;
  partitions: (Totals & { path: string; files: number })[];
  files: { path: string; bytes: number; records?: number }[];
}

export async function describeDataset(
  datasets: Datasets,
  name: string,
  mayName?: (name: string) => boolean,
): Promise<DatasetDescription> {
  const snapshot = await datasets.snapshot(name, mayName);
  await snapshot.release();
  const pending = new Set<DataFile>(snapshot.pending);
  const sealedOf = (files: readonly DataFile[]): DataFile[] => files.filter((file) => !pending.has(file));
  const totalsOf = (files: readonly DataFile[]): Totals => ({
    records: sumOf(files, ({ records = 0 }) => records),
    pendingRecords: sumOf(files, (file) => (pending.has(file) ? (file.records ?? 0) : 0)),
    bytes: sumOf(sealedOf(files), ({ bytes }) => bytes),
  });
  const files = snapshot.files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const { schema: _, isSchemaFixed: _isFixed, ...declaration } = snapshot.declaration;
  const recipe = datasetRecipeOf(snapshot.schemas, snapshot.schemasInUse, snapshot.declaration);
  return {
    name,
    ...declaration,
    etag: etagOf(snapshot.row),
    location: joinPath(datasets.storage.store.location, name),
    schemaText: printAvroSchema(snapshot.schema),
    sparkDdl: sparkDdlOf(recipe.columns, snapshot),
    sparkOptions: recipe.avroSchema ? { avroSchema: printAvroSchema(recipe.avroSchema) } : {},
    sparkNeedsCompaction: recipe.needsRewrite,
    ...totalsOf(files),
    deadLetters: sumOf(snapshot.deadLetters, ({ records }) => records),
    partitions: [...groupsOf(files, ({ path }) => folderOf(path))]
      .filter(([path]) => path !== '')
      .map(([path, members]) => ({ path, files: sealedOf(members).length, ...totalsOf(members) })),
    files: sealedOf(files).map(({ path, bytes, records }) => ({ path, bytes, records })),
  };
}

/** Every column with its exact type, so that Spark infers none from a folder's name or from one file. */
function sparkDdlOf(schema: RecordType, { partitionColumns }: DatasetSnapshot): string | undefined {
  const derived = partitionColumns.filter(({ name }) => !schema.fields.some((field) => isSameName(field.name, name)));
  try {
    return printSparkDdl({ ...schema, fields: [...schema.fields, ...derived] }).text;
  } catch (error) {
    if (error instanceof GatewayError) return undefined;
    throw error;
  }
}
