import { cellText } from '../../codec/csv/scanner.js';
import type { CsvSegment } from '../job.js';
import { type DateOrder, ordersShownBy } from './dates.js';
import { type DecimalMark, marksShownBy } from './numbers.js';
import { BodyRows } from './rows.js';

/** Less than any first segment holds, so that the evidence never depends on how the input arrived. */
const SAMPLE_BYTES = 256 * 1024;
const SAMPLE_ROWS = 8192;

/** How the first rows of a file spell numbers and dates, where they leave no doubt. */
export interface Conventions {
  marks: DecimalMark[];
  orders: DateOrder[];
}

export const NO_CONVENTIONS: Conventions = { marks: [], orders: [] };

/** The columns that hold numbers, and those that hold dates. No other is evidence. */
export interface EvidenceColumns {
  numbers: number[];
  dates: number[];
}

export function conventionsOf(first: CsvSegment, columns: EvidenceColumns): Conventions {
  const numbers: string[] = [];
  const dates: string[] = [];
  // The segment's own rows come last, since its reader goes on from them.
  for (const bytes of first.earlierRows ? [first.earlierRows, first.bytes] : [first.bytes]) {
    const rows = new BodyRows({ ...first, bytes, next: 0 });
    while (rows.advance() && rows.end < SAMPLE_BYTES && rows.count <= SAMPLE_ROWS) {
      if (rows.fault() !== undefined) continue;
      for (const column of columns.numbers) numbers.push(cellText(column) ?? '');
      for (const column of columns.dates) dates.push(cellText(column) ?? '');
    }
  }
  return { marks: marksShownBy(numbers), orders: ordersShownBy(dates) };
}
