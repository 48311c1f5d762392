import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { RowPlan } from '../../codec/dataset/scan-row.js';
import { readBlocks, readHeader } from '../../pipeline/container/read.js';
import type { Rejection } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import type { RecordType } from '../../schema/model.js';
import { type InputFile, inFile, type OpenFile, openFile } from './table.js';

/** With many small files, waiting for each to open would leave the cores idle, on S3 most of all. */
const FILES_AHEAD = 4;

export interface FileScan {
  file: InputFile;
  type: RecordType;
  plan: RowPlan;
}

/** The blocks of the files, in order, each group with the plan of its file. */
export async function* segmentsOf(files: readonly FileScan[], limits: Limits): AsyncGenerator<BoundSegment> {
  const opened: (OpenFile & { started: Promise<void> })[] = [];
  let next = 0;
  try {
    for (const scan of files) {
      for (const { file } of files.slice(next, next + FILES_AHEAD - opened.length)) {
        const open = openFile(file);
        const started = open.input.fill(1);
        // It is awaited in its turn, or never if the scan ends first.
        started.catch(() => {});
        opened.push({ ...open, started });
        next++;
      }
      yield* segmentsOfFile(scan, opened[0] as (typeof opened)[number], limits);
      await opened.shift()?.close();
    }
  } finally {
    await Promise.allSettled(opened.map((open) => open.close()));
  }
}

async function* segmentsOfFile(
  { file, type, plan }: FileScan,
  { input, started }: OpenFile & { started: Promise<void> },
  limits: Limits,
): AsyncGenerator<BoundSegment> {
  const binding = { source: { format: 'avro' as const, type }, targets: [plan] };
  let records = 0;
  try {
    await started;
    for await (const blocks of readBlocks(input, await readHeader(input, limits), limits)) {
      const first = records;
      const explain = ({ problem }: Rejection, index: number): void => {
        problem.detail = `${file.location ?? file.path}: ${problem.detail}`;
        problem.record = first + index;
      };
      for (const { count } of blocks) records += count;
      yield { segment: { layout: 'blocks', blocks }, binding, explain };
    }
  } catch (error) {
    if (error instanceof GatewayError && error.offset !== undefined) error.record = records;
    throw inFile(error, file);
  }
}
