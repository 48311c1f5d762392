import { LIMIT_CEILINGS } from '../../base/limits.js';
import { DEAD_LETTER_SCHEMA } from '../../dataset/dead-letters.js';
import { runScan } from '../../dataset/scan/scan.js';
import { openTable } from '../../dataset/scan/table.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import type { OptionsOf } from '../options.js';
import type { DatasetContext } from './declare.js';
import { planRead, READ_OPTIONS } from './read-records.js';
import { rowFile } from './row-file.js';

export const DEAD_LETTER_OPTIONS = {
  columns: READ_OPTIONS.columns,
  filter: { type: 'text', description: "A condition as in SQL, such as code = 'type_mismatch'." },
  limit: READ_OPTIONS.limit,
} as const;

/** A dataset's dead letters as NDJSON, oldest first. */
export async function* readDeadLetters(
  context: DatasetContext,
  name: string,
  options: OptionsOf<typeof DEAD_LETTER_OPTIONS>,
): AsyncIterable<Uint8Array> {
  // A payload may have been rejected for its very size.
  const limits = { ...context.limits, ...LIMIT_CEILINGS };
  const snapshot = await context.datasets.snapshot(name);
  try {
    const table = await openTable({ files: snapshot.deadLetters, schema: mergeSchemas([DEAD_LETTER_SCHEMA]) }, limits);
    const scan = planRead(table, options, limits);
    yield* rowFile({ type: scan.output, format: 'json', rows: runScan(scan, 'json', {}) }, undefined);
  } finally {
    await snapshot.release();
  }
}
