import { LRUCache } from 'lru-cache';
import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError } from '../../base/errors.js';
import { sumOf } from '../../base/lists.js';
import { memoized } from '../../base/memoized.js';
import { type CodecOptions, compileWriter, type RecordFormat } from '../../codec/plan.js';
import type { Rows } from '../../pipeline/consumers/rows.js';
import { UNRESERVED_BLOCK_BYTES } from '../../pipeline/container/codecs.js';
import type { RowSource } from '../../pipeline/duckdb/session.js';
import { collectGarbageIfDue } from '../../pipeline/garbage.js';
import type { Job } from '../../pipeline/job.js';
import { maxPassBytes } from '../../pipeline/record-loop.js';
import { runJob } from '../../pipeline/run.js';
import { isSameType } from '../../schema/avro/equality.js';
import { withCurrentNames } from '../../schema/avro/follow-columns.js';
import type { MergedSchema } from '../../schema/avro/merged-schema.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { fieldNamed, selectColumns } from '../../schema/avro/select.js';
import { isTombstoneRecord } from '../../schema/avro/tombstones.js';
import { requireSharedField } from '../../schema/field-pairs.js';
import { shortestFloat } from '../../schema/float.js';
import { describeType, type Field, type RecordType, withoutNull } from '../../schema/model.js';
import { inFile } from '../read-file.js';
import { dayRangesOf } from './day-ranges.js';
import { bindFilter, folderTest } from './filter.js';
import type { ParsedFilter } from './filter-syntax.js';
import { folderValueJson } from './folder-values.js';
import { type FileScan, segmentsOf } from './segments.js';
import { type Table, type TableFile, withFields } from './table.js';

/** Rows as text seldom come to more than this multiple of their files. */
const USUAL_GROWTH = 16;
/** A large record is in memory as it was read, as a block, decompressed, and as output. */
const COPIES_OF_RECORD = 4;
/** A scan keeps what it has compiled for so many schemas. */
const MAX_SHAPES = 32;

export interface ScanQuery {
  columns?: string[];
  /** The schema to read into. */
  readerSchema?: RecordType;
  filter?: string | ParsedFilter;
  /** Only skips folders: the records of the others are not tested against it. */
  folderFilter?: ParsedFilter;
  limit?: number;
}

export interface Scan {
  output: RecordType;
  /** Those that can hold a matching record. */
  files: FileScan[];
  limit: number | undefined;
  codec: CodecOptions;
}

interface RowShape {
  /** The file's record, with the names of the columns. */
  stored: RecordType;
  /** The same, and then `added`. */
  row: RecordType;
  /** The columns that come from folders, each with its key among them. */
  added: [string, Field][];
}

type Shapes = LRUCache<RecordType, RowShape>;

/**
 * By the columns that a query asks for, the schemas of a table that are known to give them. A later scan then plans only
 * the files that it reaches, however many versions the table has.
 */
const readableSources = memoized((_merged: MergedSchema) =>
  memoized(
    (_schema: RecordType) => new LRUCache<string, WeakSet<RecordType>>({ max: 16, memoMethod: () => new WeakSet() }),
  ),
);

/** The shapes of a table's last query, for the next one that asks for the same columns. */
const lastShapes = memoized((_merged: MergedSchema) =>
  memoized((_schema: RecordType) => new LRUCache<string, Shapes>({ max: 1, memoMethod: noShapes })),
);

function noShapes(): Shapes {
  return new LRUCache({ max: MAX_SHAPES });
}

/** Settles all that can be known without reading a record, so that such errors come before any output. */
export function planScan(table: Table, query: ScanQuery, options: CodecOptions): Scan {
  const codec = { convertsValues: true, ...options };
  const readerSchema = query.readerSchema && withCurrentNames(query.readerSchema, table.schema);
  const schema = readerSchema ? withFolderTypesOf(readerSchema, table) : table.schema;
  if (readerSchema) requireSharedField(schema, readerSchema);
  const whole = readerSchema ?? schema;
  const output = query.columns ? selectColumns(whole, query.columns) : whole;
  const filter = query.filter === undefined ? undefined : bindFilter(query.filter, schema, codec, table.numerals);
  const folderZone = table.timeZone ?? codec.timeZone;
  const mayMatch = filter && folderTest(filter, { ...codec, timeZone: folderZone });
  const mustMatch = filter && folderTest(filter, { ...codec, timeZone: folderZone }, 'every');
  const isNeeded =
    query.folderFilter &&
    folderTest(bindFilter(query.folderFilter, schema, codec, table.numerals), { ...codec, timeZone: folderZone });
  const folderColumns = new Map<string, Field>();
  for (const key of new Set(table.files.flatMap(({ folders }) => [...folders.keys()]))) {
    folderColumns.set(key, fieldNamed(schema, key) as Field);
  }

  const isWanted = (key: string): boolean => !!(fieldNamed(output, key) ?? (filter && fieldNamed(filter.type, key)));
  const wantedFolders = [...folderColumns].filter(([key]) => isWanted(key));
  const asked = JSON.stringify([
    query.columns,
    filter && printAvroSchema(filter.type),
    wantedFolders.map(([key]) => key),
  ]);
  const shapes = readerSchema ? noShapes() : lastShapes(table.merged)(schema).memo(asked);
  function shapeOf(source: RecordType, type: RecordType): RowShape {
    const known = shapes.get(source);
    if (known) return known;
    collectGarbageIfDue();
    const view = table.merged.viewOf(source);
    // No folder has a value for the columns that a tombstone lacks, so they are null whatever their defaults.
    const lacking = isTombstoneRecord(source) ? table.merged.schema.fields : [];
    const added = [
      ...new Map([...lacking.map((field) => [field.name.toLowerCase(), field] as const), ...wantedFolders]),
    ];
    // Where the types of a column clash, a reader's schema may still take both.
    const shape = rowShapeOf(source, type, readerSchema ? table.merged.namedAsColumns(source) : view, added);
    if (filter) compileWriter('avro', rowShapeOf(source, type, view, added).row, filter.type, codec);
    if (isSameType(shape.row, output)) shape.row = output;
    compileWriter('avro', shape.row, output, codec);
    shapes.set(source, shape);
    return shape;
  }
  const readable = readerSchema ? new WeakSet() : readableSources(table.merged)(schema).memo(asked);

  const files = table.files.flatMap((entry): FileScan[] => {
    const { file, type, folders } = entry;
    // Only of our own files is it known how their folders came about.
    const partitionBy = file.schemaText === undefined ? [] : table.partitionBy;
    const byFolders = (test: typeof mayMatch): boolean =>
      !test || test(settledColumns(entry, folderColumns), dayRangesOf(schema, partitionBy, folders));
    if (!byFolders(mayMatch) || !byFolders(isNeeded)) return [];
    if (type instanceof GatewayError) throw type;
    const source = entry.source ?? type;
    try {
      if (!readable.has(source)) shapeOf(source, type);
      readable.add(source);
    } catch (error) {
      throw inFile(error, file);
    }
    function prepare(): ReturnType<FileScan['prepare']> {
      const { stored, row, added } = shapeOf(source, type as RecordType);
      const folderValues = added.map(([key, field]) => folderValueJson(folders.get(key)?.value ?? null, field.type));
      return { type: stored, plan: { row, folderValues, folderZone, filter, output } };
    }
    return [{ file, prepare, matchesAll: () => byFolders(mustMatch) }];
  });
  return { output, files, limit: query.limit, codec };
}

/** `view` is `source` with the names of the columns, and `type` those of its fields that the file holds. */
function rowShapeOf(source: RecordType, type: RecordType, view: RecordType, folders: [string, Field][]): RowShape {
  const held = new Set(type.fields.map(({ name }) => name));
  const fields = view.fields.filter((_, index) => held.has((source.fields[index] as Field).name));
  const stored = fields.length === view.fields.length ? view : { ...view, fields };
  // A folder's value has the type that it was written with, and widens as any other.
  const added = folders
    .filter(([key]) => !fieldNamed(stored, key))
    .map(([key, column]): [string, Field] => [key, fieldNamed(view, key) ?? column]);
  const row = withFields(
    stored,
    added.map(([, field]) => field),
  );
  return { stored, row, added };
}

/** A reader's schema says better than a folder's name can what type its value has. */
function withFolderTypesOf(readerSchema: RecordType, { schema, inferred }: Table): RecordType {
  const retyped = (field: Field): Field =>
    (inferred.includes(field.name) && fieldNamed(readerSchema, field.name)) || field;
  return { ...schema, fields: schema.fields.map(retyped) };
}

/** The columns whose value in every record of a file follows from its folders, as JSON. */
export function settledColumns(
  { folders, type: stored, isOurs }: Omit<TableFile, 'file'>,
  columns: Map<string, Field>,
): Map<string, string> {
  const settled = new Map<string, string>();
  for (const [key, { value }] of folders) {
    // The file's own copy wins, and others' need not match the folder.
    if (!isOurs && !(stored instanceof GatewayError) && fieldNamed(stored, key)) continue;
    const { name, type } = columns.get(key) as Field;
    const typeName = describeType(withoutNull(type));
    // The null folder holds empty strings and infinities too, and a time depends on the zone or unit of its writer.
    const isVague = typeName.includes('time') || (value === null && withoutNull(type).kind === 'string');
    if (isVague || (isOurs && typeName === 'double' && mayBeFloat(Number(value)))) continue;
    settled.set(name, folderValueJson(value, type));
  }
  return settled;
}

/** The folder `k=0.1` may be from when the column was a float, and its records then read as 0.10000000149011612. */
function mayBeFloat(value: number): boolean {
  const float = Math.fround(value);
  return float !== value && shortestFloat(float) === value;
}

/** A scan as SQL reads it. */
export function rowSourceOf({ files, codec }: Scan): RowSource {
  return { codec, segments: segmentsOf(files, codec.limits) };
}

/** A scan holds one pass's input and its output, however long its caller takes over them. A pass has at least one record. */
function heldBytesOf(files: readonly FileScan[]): number {
  const passBytes = Math.min(2 * maxPassBytes(), USUAL_GROWTH * sumOf(files, ({ file }) => file.bytes));
  const storedBytes = files.reduce((most, { file }) => Math.max(most, file.records ? file.bytes / file.records : 0), 0);
  // A block that decompresses to more reserves its own memory.
  const recordBytes = Math.max(storedBytes, Math.min(USUAL_GROWTH * storedBytes, UNRESERVED_BLOCK_BYTES));
  return recordBytes > maxPassBytes() ? Math.ceil(COPIES_OF_RECORD * recordBytes) : passBytes;
}

/** The rows of a scan, in the order of its files. Nothing is read far ahead of the caller. */
export async function* runScan(
  { files, limit, codec }: Scan,
  format: RecordFormat,
  { marksEnds = false, signal }: { marksEnds?: boolean; signal?: Cancellation } = {},
): AsyncGenerator<Rows> {
  const settings = { format, marksEnds: marksEnds || limit !== undefined };
  const job: Job = { codec, consumers: [{ consumer: 'rows', settings }], permissive: false };
  let left = limit ?? Number.POSITIVE_INFINITY;
  if (left === 0) return;
  await signal?.awaitRoom?.(heldBytesOf(files));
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
