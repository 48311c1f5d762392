export const ROWS_PER_STATEMENT = 500;

/** Chunks that keep a statement below the limits on parameters: 32,766 in SQLite, and 65,535 in PostgreSQL. */
export function* inChunks<T>(items: readonly T[]): Iterable<T[]> {
  for (let start = 0; start < items.length; start += ROWS_PER_STATEMENT) {
    yield items.slice(start, start + ROWS_PER_STATEMENT);
  }
}
