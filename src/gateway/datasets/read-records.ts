import type { Cancellation } from '../../base/cancellation.js';
import type { Limits } from '../../base/limits.js';
import { memoized } from '../../base/memoized.js';
import type { RowPlan } from '../../codec/dataset/scan-row.js';
import { etagOf } from '../../dataset/commit-log/dataset-row.js';
import { recordTable } from '../../dataset/dataset-snapshot.js';
import { filterWithHashes } from '../../dataset/protect/hash-literals.js';
import { folderRuleMaker } from '../../dataset/scan/folder-rule.js';
import { planScan, runScan, type Scan } from '../../dataset/scan/scan.js';
import { withPlan } from '../../dataset/scan/segments.js';
import type { Table } from '../../dataset/scan/table.js';
import type { Rows } from '../../pipeline/consumers/rows.js';
import { parseAvroSchema } from '../../schema/avro/parse.js';
import type { RecordType } from '../../schema/model.js';
import { codecOptions } from '../convert/codec-options.js';
import { CONVERT_OPTIONS, type WithParsedSchemas } from '../convert/options.js';
import { schemaFormatOf } from '../convert/schemas.js';
import { inLanguageOf, loadMappingTo } from '../convert/target.js';
import type { Format } from '../formats/format.js';
import { outputFormat } from '../formats/table.js';
import { invalidOption, type OptionDeclarations, type OptionsOf, optionParser } from '../options.js';
import type { DatasetContext } from './declare.js';

const { to, avroSchema, json, int64, compression } = CONVERT_OPTIONS;

export const ROW_OUTPUT_OPTIONS = {
  to: {
    ...to,
    description:
      'The format of the output: lines of JSON (default), CSV, an Avro container file, a Parquet file, or Protobuf messages each after its length.',
  },
  json,
  int64: { ...int64, description: 'How 64-bit integers are printed in JSON. Default: number.' },
  compression,
} as const satisfies OptionDeclarations;

export const READ_OPTIONS = {
  ...ROW_OUTPUT_OPTIONS,
  columns: { type: 'text', description: 'The columns to read, with commas between; dotted for nested ones.' },
  avroSchema,
  filter: { type: 'text', description: "A condition as in SQL, such as year = 2026 AND city IN ('Oslo', 'Rome')." },
  limit: { type: 'integer', description: 'The most records to read.' },
  timeZone: { type: 'text', description: 'The zone of instants that a filter gives without an offset. Default: UTC.' },
} as const satisfies OptionDeclarations;

export type ReadOptions = WithParsedSchemas<OptionsOf<typeof READ_OPTIONS>>;

export const parseReadOptions = optionParser(READ_OPTIONS);

/** Those who share a snapshot share its table. */
const tables = memoized((_files: object): { limits?: Limits; table?: Promise<Table> } => ({}));

/** Rows of one schema and format, as they are read. */
export interface RowStream {
  type: RecordType;
  format: Format;
  rows: AsyncIterable<Rows>;
}

export function planRead(table: Table, options: ReadOptions, limits: Limits, hashKey?: string): Scan {
  const { limit } = options;
  const filter = options.filter?.trim() ? filterWithHashes(options.filter.trim(), table.schema, hashKey) : undefined;
  const columns = options.columns?.trim() ? options.columns.split(',') : undefined;
  const query = { columns, limit, filter, readerSchema: readerSchemaOf(options, limits) };
  return planScan(table, query, codecOptions(options, limits));
}

/** What a format needs added to a plan whose rows have this type. */
export async function mappingFor(format: Format, output: RecordType): Promise<Pick<RowPlan, 'message'>> {
  await loadMappingTo(format);
  const mapped = inLanguageOf(format, output);
  return mapped === output ? {} : { message: mapped };
}

/** The rows of a scan, in the format that the options ask for. */
export async function rowsOf(
  scan: Scan,
  options: ReadOptions,
  extras?: { marksEnds?: boolean; signal?: Cancellation },
): Promise<RowStream> {
  const format = outputFormat(options);
  const mapping = await mappingFor(format, scan.output);
  const files = scan.files.map((file) => withPlan(file, mapping));
  return { type: scan.output, format, rows: runScan({ ...scan, files }, format.codec, extras) };
}

/** Gives `present` the dataset's records as of now, pending ones included, and holds them until it is done. */
export async function* readDataset<Item>(
  { datasets, limits }: DatasetContext,
  name: string,
  options: ReadOptions,
  present: (stream: RowStream) => AsyncIterable<Item>,
  extras: {
    marksEnds?: boolean;
    signal?: Cancellation;
    mayName?: (name: string) => boolean;
    onEtag?(etag: string): void;
  },
): AsyncGenerator<Item> {
  const { hashKey } = datasets.storage.settings;
  // A reader's schema can give the filter's names another meaning.
  const filter = options.avroSchema === undefined && options.filter?.trim();
  const ruledOutBy = filter
    ? folderRuleMaker((schema) => filterWithHashes(filter, schema, hashKey), codecOptions(options, limits))
    : undefined;
  const snapshot = await datasets.sharedSnapshot(name, extras.mayName, ruledOutBy);
  try {
    extras.onEtag?.(etagOf(snapshot.row));
    const opened = tables(snapshot.files);
    if (opened.limits !== limits)
      Object.assign(opened, { limits, table: recordTable(snapshot, snapshot.files, limits) });
    const table = await (opened.table as Promise<Table>);
    const scan = planRead(table, options, limits, hashKey);
    yield* present(await rowsOf(scan, options, extras));
  } finally {
    await snapshot.release();
  }
}

function readerSchemaOf({ avroSchema: given }: ReadOptions, limits: Limits): RecordType | undefined {
  if (given === undefined) return undefined;
  const isAvroText = typeof given === 'string' && schemaFormatOf(given) === 'avro';
  const schema = isAvroText ? parseAvroSchema({ text: given, references: [] }, { limits }) : given;
  if (typeof schema !== 'string' && schema.format === 'avro' && schema.root.kind === 'record') return schema.root;
  throw invalidOption('avroSchema must be the Avro schema of a record');
}
