import type { Limits } from '../../base/limits.js';
import type { RowPlan } from '../../codec/dataset/scan-row.js';
import type { Rows } from '../../pipeline/consumers/rows.js';
import type { Binding, Job } from '../../pipeline/job.js';
import { runJob } from '../../pipeline/run.js';
import { ByteSource } from '../../pipeline/split/byte-source.js';
import { JSON_LINES } from '../../pipeline/split/json.js';
import { split, withBinding } from '../../pipeline/split/split.js';
import { codecOptions } from '../convert/codec-options.js';
import type { Body } from '../convert/contract.js';
import type { WriteOptions } from '../datasets/options.js';
import { mappingFor, type ReadOptions, type RowStream } from '../datasets/read-records.js';
import { outputFormat } from '../formats/table.js';
import type { QueryResult } from './select-lines.js';

/** A query's result, printed as any other rows are. */
export async function resultRows(
  result: QueryResult,
  options: ReadOptions,
  limits: Limits,
  marksEnds = false,
): Promise<RowStream> {
  const { type } = result;
  const format = outputFormat(options);
  const plan: RowPlan = {
    row: type,
    output: type,
    folderValues: [],
    folderZone: 'UTC',
    ...(await mappingFor(format, type)),
  };
  const job: Job = {
    codec: codecOptions({ int64: options.int64, json: options.json }, limits),
    consumers: [{ consumer: 'rows', settings: { format: format.codec, marksEnds } }],
    permissive: false,
  };
  const binding: Binding = { source: { format: 'json', type, plain: true }, targets: [plan] };
  async function* rows(): AsyncGenerator<Rows> {
    const segments = split(new ByteSource(result.lines), JSON_LINES, limits);
    for await (const { results } of runJob(job, withBinding(segments, binding))) yield results[0] as Rows;
  }
  return { type, format, rows: rows() };
}

/** A query's result, as the input of a write. */
export function asWriteInput({ type, lines }: QueryResult): { options: WriteOptions; body: Body } {
  async function* bytes(): AsyncGenerator<Buffer> {
    let isEmpty = true;
    for await (const chunk of lines) {
      isEmpty = false;
      yield chunk;
    }
    // A write takes an empty input for a mistake.
    if (isEmpty) yield Buffer.from('[]');
  }
  return { options: { from: 'ndjson', schema: { format: 'avro', root: type } }, body: { bytes: bytes() } };
}
