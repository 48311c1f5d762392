import { type CodecOptions, DEFAULT_CODEC_OPTIONS } from '../../codec/plan.js';
import type { PassMatches } from '../../pipeline/consumers/matches.js';
import type { Job } from '../../pipeline/job.js';
import { runJob } from '../../pipeline/run.js';
import type { DataFile } from '../data-file.js';
import { RecordSet } from '../record-set.js';
import { STORED_LIMITS } from '../stored-schema.js';
import type { Filter } from './filter.js';
import type { ParsedFilter } from './filter-syntax.js';
import { planScan, type Scan } from './scan.js';
import { segmentsOf, withPlan } from './segments.js';
import type { Table } from './table.js';

/** The records of one file that pass a filter. */
export interface FileMatches {
  file: DataFile;
  /** How many it holds. */
  records: number;
  /** It is `all` when the file's folders have decided, and the file was not read. */
  matches: RecordSet | 'all';
  /** Those of the matches that fail `certain`, if any do. */
  doubtful?: RecordSet;
  /** The least value that failed a filter of one test, under `findsLeast`. */
  least?: number;
}

export function countOf({ records, matches }: FileMatches): number {
  return matches === 'all' ? records : matches.size;
}

/** Plans to read only the columns that a filter tests. `timeZone` is that of its instants that have no offset. */
export function planMatches(table: Table, filter: ParsedFilter | undefined, timeZone = 'UTC'): Scan {
  return planScan(table, { filter }, matchCodec(timeZone));
}

export function matchCodec(timeZone: string): CodecOptions {
  return { ...DEFAULT_CODEC_OPTIONS, timeZone, limits: STORED_LIMITS };
}

/** Gives an entry for each file of the scan, in order, whether or not it holds a match. */
export async function findMatches(
  { files, codec }: Scan,
  { findsLeast = false, certain, signal }: { findsLeast?: boolean; certain?: Filter; signal?: AbortSignal } = {},
): Promise<FileMatches[]> {
  const found = files.map(({ file, matchesAll }): FileMatches => {
    if (file.records !== undefined && matchesAll()) return { file, records: file.records, matches: 'all' };
    return { file, records: 0, matches: new RecordSet(), least: Number.POSITIVE_INFINITY };
  });
  const undecided = files.flatMap((scan, file) =>
    found[file]?.matches === 'all' ? [] : withPlan(scan, { file, certain }),
  );
  const job: Job = { codec, consumers: [{ consumer: 'matches', settings: { findsLeast } }], permissive: false };
  for await (const { results, records } of runJob(job, segmentsOf(undecided, codec.limits), { signal })) {
    const { file, indexes, doubtful, least } = results[0] as PassMatches;
    const entry = found[file] as Required<FileMatches> & { matches: RecordSet };
    for (const index of indexes) entry.matches.add(entry.records + index);
    if (doubtful.length > 0) entry.doubtful ??= new RecordSet();
    for (const index of doubtful) entry.doubtful.add(entry.records + index);
    entry.records += records;
    entry.least = Math.min(entry.least, least);
  }
  return found;
}
