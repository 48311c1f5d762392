import { GatewayError } from '../../base/errors.js';
import { type CodecOptions, compileWriter, type RecordFormat } from '../../codec/plan.js';
import type { Rows } from '../../pipeline/consumers/rows.js';
import type { Job } from '../../pipeline/job.js';
import { runJob } from '../../pipeline/run.js';
import { isSameType } from '../../schema/avro/equality.js';
import { fieldNamed, selectColumns } from '../../schema/avro/select.js';
import { requireSharedField, sharesNoField } from '../../schema/field-pairs.js';
import { describeType, type Field, type RecordType, withoutNull } from '../../schema/model.js';
import { inFile } from '../read-file.js';
import { dayRangesOf } from './day-ranges.js';
import { bindFilter, folderTest } from './filter.js';
import { folderValueJson, numeralsOf } from './folder-values.js';
import { type FileScan, segmentsOf } from './segments.js';
import { type Table, type TableFile, withFields } from './table.js';

export interface ScanQuery {
  columns?: string[];
  /** The schema to read into. */
  readerSchema?: RecordType;
  filter?: string;
  limit?: number;
}

export interface Scan {
  output: RecordType;
  /** Those that can hold a matching record. */
  files: FileScan[];
  limit: number | undefined;
  codec: CodecOptions;
}

/** Settles all that can be known without reading a record, so that such errors come before any output. */
export function planScan(table: Table, query: ScanQuery, codec: CodecOptions): Scan {
  const schema = query.readerSchema ? withFolderTypesOf(query.readerSchema, table) : table.schema;
  if (query.readerSchema) requireSomeColumn(query.readerSchema, schema, table);
  const whole = query.readerSchema ?? schema;
  const output = query.columns ? selectColumns(whole, query.columns) : whole;
  const filter = query.filter === undefined ? undefined : bindFilter(query.filter, schema, codec, numeralsOf(table));
  const folderZone = table.timeZone ?? codec.timeZone;
  const mayMatch = filter && folderTest(filter, { ...codec, timeZone: folderZone });
  const folderColumns = new Map<string, Field>();
  for (const key of new Set(table.files.flatMap(({ folders }) => [...folders.keys()]))) {
    folderColumns.set(key, fieldNamed(schema, key) as Field);
  }

  const shapes = new Map<RecordType, { row: RecordType; added: [string, Field][] }>();
  function shapeOf(type: RecordType): { row: RecordType; added: [string, Field][] } {
    const isWanted = (key: string): boolean => !!(fieldNamed(output, key) ?? (filter && fieldNamed(filter.type, key)));
    const added = [...folderColumns].filter(([key]) => isWanted(key) && !fieldNamed(type, key));
    const widened = withFields(
      type,
      added.map(([, field]) => field),
    );
    const row = isSameType(widened, output) ? output : widened;
    compileWriter('avro', row, output, codec);
    return { row, added };
  }

  const files = table.files.flatMap((entry): FileScan[] => {
    const { file, type, folders } = entry;
    // Only of our own files is it known how their folders came about.
    const partitionBy = file.schemaText === undefined ? [] : table.partitionBy;
    if (mayMatch && !mayMatch(settledColumns(entry, folderColumns), dayRangesOf(schema, partitionBy, folders)))
      return [];
    if (type instanceof GatewayError) throw type;
    try {
      const shape = shapes.get(type) ?? shapeOf(type);
      shapes.set(type, shape);
      const folderValues = shape.added.map(([key, field]) =>
        folderValueJson(folders.get(key)?.value ?? null, field.type),
      );
      return [{ file, type, plan: { row: shape.row, folderValues, folderZone, filter, output } }];
    } catch (error) {
      throw inFile(error, file);
    }
  });
  return { output, files, limit: query.limit, codec };
}

/** One file may lack every field of the reader's schema, as long as another file or a folder's name has one. */
function requireSomeColumn(readerSchema: RecordType, schema: RecordType, { files }: Table): void {
  const types = [...new Set(files.map(({ type }) => type))];
  const isInFile = types.some((type) => !(type instanceof GatewayError) && !sharesNoField(type, readerSchema));
  if (!isInFile) requireSharedField(schema, readerSchema);
}

/** A reader's schema says better than a folder's name can what type its value has. */
function withFolderTypesOf(readerSchema: RecordType, { schema, inferred }: Table): RecordType {
  const retyped = (field: Field): Field =>
    (inferred.includes(field.name) && fieldNamed(readerSchema, field.name)) || field;
  return { ...schema, fields: schema.fields.map(retyped) };
}

/** The columns whose value in every record of a file follows from its folders, as JSON. */
function settledColumns(
  { folders, type: stored, isOurs }: TableFile,
  columns: Map<string, Field>,
): Map<string, string> {
  const settled = new Map<string, string>();
  for (const [key, { value }] of folders) {
    // The file's own copy wins, and others' need not match the folder.
    if (!isOurs && !(stored instanceof GatewayError) && fieldNamed(stored, key)) continue;
    const { name, type } = columns.get(key) as Field;
    const typeName = describeType(withoutNull(type));
    // The null folder holds empty strings too, and a time of day depends on the zone of whoever wrote it.
    const isVague = value === null ? withoutNull(type).kind === 'string' : typeName.includes('timestamp');
    if (!isVague) settled.set(name, folderValueJson(value, type));
  }
  return settled;
}

/** The rows of a scan, in the order of its files. Nothing is read far ahead of the caller. */
export async function* runScan(
  { files, limit, codec }: Scan,
  format: RecordFormat,
  { marksEnds = false, signal }: { marksEnds?: boolean; signal?: AbortSignal } = {},
): AsyncGenerator<Rows> {
  const settings = { format, marksEnds: marksEnds || limit !== undefined };
  const job: Job = { codec, consumers: [{ consumer: 'rows', settings }], permissive: false };
  let left = limit ?? Number.POSITIVE_INFINITY;
  if (left === 0) return;
  for await (const { results } of runJob(job, segmentsOf(files, codec.limits), { signal })) {
    const rows = results[0] as Rows;
    if (rows.count > left) {
      const ends = rows.ends.slice(0, left);
      yield { bytes: rows.bytes.subarray(0, ends.at(-1)), count: left, ends };
    } else if (rows.count > 0) {
      yield rows;
    }
    left -= rows.count;
    if (left <= 0) return;
  }
}
