import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { scaledToMemory } from '../../base/memory-bounds.js';
import type { RowPlan } from '../../codec/dataset/scan-row.js';
import { legacyCalendarOf } from '../../pipeline/container/schema.js';
import type { Binding, Rejection } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import type { RecordType } from '../../schema/model.js';
import type { DataFile } from '../data-file.js';
import { checkedBlocks, checkStored, type OpenFile, openFile, whileReading } from '../read-file.js';

/** With many small files, waiting for each to open would leave the cores idle, on S3 most of all. */
const FILES_AHEAD = 4;
/** The sizes of this many files are checked before the first record, while an error can still be the whole reply. */
const FILES_CHECKED_FIRST = 32;

export interface FileScan {
  file: DataFile;
  /** Called when the scan reaches the file. */
  prepare(): { type: RecordType; plan: RowPlan };
  /** Whether its folders show that all its records pass the filter. */
  matchesAll(): boolean;
}

/** The same file, with more in its plan. */
export function withPlan(scan: FileScan, added: object): FileScan {
  function prepare(): ReturnType<FileScan['prepare']> {
    const { type, plan } = scan.prepare();
    return { type, plan: { ...plan, ...added } };
  }
  return { ...scan, prepare };
}

/** The blocks of the files, in order, each group with the plan of its file. */
export async function* segmentsOf(files: readonly FileScan[], limits: Limits): AsyncGenerator<BoundSegment> {
  const opened: (OpenFile & { started: Promise<void> })[] = [];
  let next = 0;
  try {
    for (const scan of files) {
      for (const { file } of files.slice(next, next + scaledToMemory(FILES_AHEAD) - opened.length)) {
        const open = openFile(file);
        const started = open.input.fill(1);
        // It is awaited when its file is reached, or never if the scan ends first.
        started.catch(() => {});
        opened.push({ started, ...open });
        next++;
      }
      if (scan === files[0])
        await Promise.all(files.slice(0, FILES_CHECKED_FIRST).map(({ file }) => checkStored(file)));
      yield* segmentsOfFile(scan, opened[0] as (typeof opened)[number], limits);
      await opened.shift()?.close();
    }
  } finally {
    await Promise.allSettled(opened.map((open) => open.close()));
  }
}

async function* segmentsOfFile(
  { file, prepare }: FileScan,
  { input, started }: OpenFile & { started: Promise<void> },
  limits: Limits,
): AsyncGenerator<BoundSegment> {
  await started.catch((error: unknown) => Promise.reject(whileReading(error, file, { offset: 0 })));
  const { type, plan } = prepare();
  let binding: Binding | undefined;
  let records = 0;
  for await (const { header, blocks } of checkedBlocks(file, input, limits)) {
    binding ??= { source: { format: 'avro', type, legacyCalendar: legacyCalendarOf(header) }, targets: [plan] };
    const first = records;
    // A scan rejects no record: the first bad one ends it.
    const explain = ({ problem }: Rejection, index: number): never => {
      throw whileReading(GatewayError.from({ ...problem, record: first + index }), file, { offset: 0 });
    };
    for (const { count } of blocks) records += count;
    yield { segment: { layout: 'blocks', blocks }, binding, explain };
  }
}
