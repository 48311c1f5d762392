import { LIMIT_CEILINGS } from '../../base/limits.js';
import { deadLetterTable } from '../../dataset/dataset-snapshot.js';
import { DEAD_LETTER_COLUMNS } from '../../dataset/dead-letters.js';
import type { OptionsOf } from '../options.js';
import type { DatasetContext } from './declare.js';
import { planRead, READ_OPTIONS, rowsOf } from './read-records.js';
import { rowFile, rowOutput } from './row-file.js';

export const DEAD_LETTER_OPTIONS = {
  to: READ_OPTIONS.to,
  columns: READ_OPTIONS.columns,
  filter: { type: 'text', description: "A condition as in SQL, such as code = 'type_mismatch'." },
  limit: READ_OPTIONS.limit,
} as const;

/** A dataset's dead letters as one file, oldest first. */
export async function* readDeadLetters(
  context: DatasetContext,
  name: string,
  options: OptionsOf<typeof DEAD_LETTER_OPTIONS>,
): AsyncIterable<Uint8Array> {
  // A payload may have been rejected for its very size.
  const limits = { ...context.limits, ...LIMIT_CEILINGS };
  const snapshot = await context.datasets.snapshot(name);
  try {
    const table = await deadLetterTable(snapshot.deadLetters, limits);
    const columns = options.columns?.trim() || DEAD_LETTER_COLUMNS.join();
    yield* rowFile(
      await rowsOf(planRead(table, { ...options, columns }, limits), options),
      rowOutput(options),
      context,
    );
  } finally {
    await snapshot.release();
  }
}
