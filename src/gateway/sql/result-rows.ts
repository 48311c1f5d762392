import { createReadStream } from 'node:fs';
import type { Limits } from '../../base/limits.js';
import type { RowPlan } from '../../codec/dataset/scan-row.js';
import type { Rows } from '../../pipeline/consumers/rows.js';
import type { Job } from '../../pipeline/job.js';
import { type BoundSegment, runJob } from '../../pipeline/run.js';
import { ByteSource, SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { JSON_LINES } from '../../pipeline/split/json.js';
import { split } from '../../pipeline/split/split.js';
import { codecOptions } from '../convert/input.js';
import type { ReadOptions, RowStream } from '../datasets/read-records.js';
import type { QueryResult } from './run-query.js';

export function resultBytes({ path }: QueryResult): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: SEGMENT_BYTES });
}

/** A query's result, printed as any other rows are. */
export function resultRows(result: QueryResult, options: ReadOptions, limits: Limits): RowStream {
  const { type } = result;
  const { to: format = 'json', int64 } = options;
  const plan: RowPlan = { row: type, output: type, folderValues: [], folderZone: 'UTC' };
  const job: Job = {
    codec: codecOptions({ int64, json: format === 'csv' ? 'plain' : options.json }, limits),
    consumers: [{ consumer: 'rows', settings: { format, marksEnds: false } }],
    permissive: false,
  };
  async function* pieces(): AsyncGenerator<BoundSegment> {
    for await (const segment of split(new ByteSource(resultBytes(result)), JSON_LINES, limits)) {
      yield { segment, binding: { source: { format: 'json', type, plain: true }, targets: [plan] } };
    }
  }
  async function* rows(): AsyncGenerator<Rows> {
    for await (const { results } of runJob(job, pieces())) yield results[0] as Rows;
  }
  return { type, format, rows: rows() };
}
