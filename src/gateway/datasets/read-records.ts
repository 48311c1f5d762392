import type { Limits } from '../../base/limits.js';
import type { RowFormat } from '../../codec/dataset/scan-row.js';
import { planScan, runScan, type Scan } from '../../dataset/scan/scan.js';
import { openTable, type Table } from '../../dataset/scan/table.js';
import type { Rows } from '../../pipeline/consumers/rows.js';
import { parseAvroSchema } from '../../schema/avro/parse.js';
import type { RecordType } from '../../schema/model.js';
import { codecOptions } from '../convert/input.js';
import { CONVERT_OPTIONS, type WithParsedSchemas } from '../convert/options.js';
import { schemaFormatOf } from '../convert/schemas.js';
import { invalidOption, type OptionDeclarations, type OptionsOf, optionParser } from '../options.js';
import type { DatasetContext } from './declare.js';

const { avroSchema, json, int64, compression } = CONVERT_OPTIONS;

export const ROW_OUTPUT_OPTIONS = {
  to: {
    type: 'keyword',
    values: ['json', 'avro', 'csv'],
    synonyms: { ndjson: 'json', jsonl: 'json' },
    description: 'The format of the output: lines of JSON (default), an Avro container file, or CSV.',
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

/** Rows of one schema and format, as they are read. */
export interface RowStream {
  type: RecordType;
  format: RowFormat;
  rows: AsyncIterable<Rows>;
}

export function planRead(table: Table, options: ReadOptions, limits: Limits): Scan {
  const { filter, limit } = options;
  const columns = options.columns?.trim() ? options.columns.split(',') : undefined;
  const query = { columns, limit, filter: filter?.trim() || undefined, readerSchema: readerSchemaOf(options, limits) };
  // CSV input takes plain JSON in its cells.
  return planScan(
    table,
    query,
    codecOptions({ ...options, to: 'json', ...(options.to === 'csv' && { json: 'plain' }) }, limits),
  );
}

/** Gives `present` the dataset's records as of now, pending ones included, and holds them until it is done. */
export async function* readDataset<Item>(
  { datasets, limits }: DatasetContext,
  name: string,
  options: ReadOptions,
  present: (stream: RowStream) => AsyncIterable<Item>,
  extras: { marksEnds?: boolean; signal?: AbortSignal; mayName?: (name: string) => boolean },
): AsyncGenerator<Item> {
  const snapshot = await datasets.snapshot(name, extras.mayName);
  try {
    const table = await openTable({ ...snapshot, timeZone: snapshot.declaration.timeZone ?? 'UTC' }, limits);
    const scan = planRead(table, options, limits);
    const format = options.to ?? 'json';
    yield* present({ type: scan.output, format, rows: runScan(scan, format, extras) });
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
