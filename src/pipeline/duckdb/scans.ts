/** The main thread's half of the table function: it runs the scans that DuckDB asks for. */
import type { Cancellation } from '../../base/cancellation.js';
import { layoutOf, type Survey, type TableLayout } from '../../codec/columns/sql-type.js';
import type { CodecOptions } from '../../codec/plan.js';
import type { RecordType } from '../../schema/model.js';
import type { ColumnChunks } from '../consumers/columns.js';
import type { Job } from '../job.js';
import { recycle } from '../memory.js';
import { type BoundSegment, runJob } from '../run.js';
import type { SqlType } from './protocol.js';

/** Segments whose target is a `RowPlan`. */
export interface RowSource {
  codec: CodecOptions;
  segments: AsyncIterable<BoundSegment>;
}

export interface SqlTable {
  name: string;
  /** An Avro record. Fields whose SQL type depends on their values are scanned once beforehand. */
  type: RecordType;
  /** Called for each scan, with the names of the fields that it needs. */
  scan(columns: string[]): RowSource;
}

/** The fields at `indexes`, as the SQL types at those indexes. */
export async function* columnsOf(
  table: SqlTable,
  types: readonly SqlType[],
  indexes: readonly number[],
  signal: Cancellation,
): AsyncGenerator<ColumnChunks> {
  const entryNames = indexes.map((index) => table.type.fields[index]!.name);
  const row: SqlType = { id: 'STRUCT', entryNames, entryTypes: indexes.map((index) => types[index]!) };
  const { codec, segments } = table.scan(entryNames);
  const job: Job = { codec, consumers: [{ consumer: 'columns', settings: { row } }], permissive: false };
  const source = segments[Symbol.asyncIterator]();
  try {
    const passes = runJob(job, { [Symbol.asyncIterator]: () => source }, { signal, mayStopEarly: true });
    for await (const { results } of passes) yield results[0] as ColumnChunks;
  } finally {
    // A job does not wait for its input to close.
    await source.return?.();
  }
}

export async function settledLayoutOf(table: SqlTable, signal: Cancellation): Promise<TableLayout> {
  const open = layoutOf(table.type);
  if (open.surveyedFields.length === 0) return open;
  const all: Survey[] = [];
  for await (const { bytes, surveys } of columnsOf(table, open.columns, open.surveyedFields, signal)) {
    recycle(bytes);
    for (const [index, found] of surveys.entries()) {
      const { hasMisfits, wholeDigits, scale } = all[index] ?? found;
      all[index] = {
        hasMisfits: hasMisfits || found.hasMisfits,
        wholeDigits: Math.max(wholeDigits, found.wholeDigits),
        scale: Math.max(scale, found.scale),
      };
    }
  }
  return layoutOf(table.type, all);
}

/** The bytes of the next pass that has any, or undefined at the end. */
export async function nextBatch(passes: AsyncGenerator<ColumnChunks>): Promise<Uint8Array | undefined> {
  for (;;) {
    const { done, value } = await passes.next();
    if (done || value.bytes.length > 0) return value?.bytes;
  }
}
