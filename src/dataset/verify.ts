import pMap from 'p-map';
import { FileError } from '../base/file-error.js';
import { LIMIT_CEILINGS, type Limits } from '../base/limits.js';
import { sumOf } from '../base/lists.js';
import { DEFAULT_CODEC_OPTIONS } from '../codec/plan.js';
import { nameOf } from '../store/files/file-store.js';
import type { StoreOptions } from '../store/files/open.js';
import { type DataFile, holdsData } from './data-file.js';
import { findFiles } from './scan/find-files.js';
import { planScan, runScan } from './scan/scan.js';
import { openTable } from './scan/table.js';

/** A large file keeps all cores busy by itself. The second one hides the wait for small ones to open. */
const FILES_AT_ONCE = 2;

export interface DamagedFile {
  file: string;
  /** The byte at which the first damage was found. */
  offset: number;
  reason: string;
}

export interface Verification {
  /** How many were checked, the damaged among them. */
  files: number;
  /** In the files that are whole. */
  records: number;
  damaged: DamagedFile[];
}

/** Decodes every record of a file, and returns how many there are. It throws a `FileError` if the file is damaged. */
export async function verifyFile(file: DataFile, given: Limits, signal?: AbortSignal): Promise<number> {
  // A record that was stored under higher limits is not damaged, and a dead letter may be past them on purpose.
  const limits = { ...given, ...LIMIT_CEILINGS };
  // The file stands alone, so that neither its folders' names nor another file's schema can fail it.
  const alone = { ...file, location: file.location ?? file.path, path: nameOf(file.path) };
  const scan = planScan(await openTable({ files: [alone] }, limits), {}, { ...DEFAULT_CODEC_OPTIONS, limits });
  let records = 0;
  for await (const { count } of runScan(scan, 'avro', { signal })) records += count;
  return records;
}

/** Goes on past damaged files, and stops only if the store or the catalog fails. */
export async function verifyFiles(
  files: readonly DataFile[],
  limits: Limits,
  { signal, onDamage }: { signal?: AbortSignal; onDamage?(error: FileError): void } = {},
): Promise<Verification> {
  const outcomes = await pMap(
    files.filter(holdsData),
    (file) =>
      verifyFile(file, limits, signal).catch((error: unknown) => {
        if (!(error instanceof FileError) || error.category === 'unavailable') throw error;
        onDamage?.(error);
        return { file: error.file, offset: error.offset ?? 0, reason: error.reason };
      }),
    { concurrency: FILES_AT_ONCE },
  );
  return {
    files: outcomes.length,
    records: sumOf(outcomes, (outcome) => (typeof outcome === 'number' ? outcome : 0)),
    damaged: outcomes.filter((outcome) => typeof outcome !== 'number'),
  };
}

/** Checks what `serdegate read` would read, and the dead letters. With no catalog, it cannot tell that a file is gone. */
export async function verifyPaths(
  paths: readonly string[],
  options: StoreOptions,
  limits: Limits,
): Promise<Verification> {
  return verifyFiles(await findFiles(paths, { ...options, includesDeadLetters: true }), limits);
}
