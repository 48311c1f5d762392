import { MAX_HEADER_BYTES } from '../../codec/csv/scanner.js';
import type { CsvSegment } from '../job.js';
import { type ByteSource, SEGMENT_BYTES } from '../split/byte-source.js';
import { split } from '../split/split.js';
import { type CsvHeader, findHeader, type HeaderChooser, type SampleRow } from './find-header.js';
import type { CsvReadOptions } from './options.js';
import { CsvRows, rowTooLong } from './rows.js';

export const LINE_END = /\r{0,2}\n|\r/;

/** Repeated lines take `MAX_HEADER_BYTES` at most in their file, and up to three times that as UTF-8. */
const MAX_REPEATED_BYTES = 4 * MAX_HEADER_BYTES;

const NO_ROW: SampleRow = { cells: [], rowsAbove: 0, start: 0, end: 0, line: 1, next: 0, nextLine: 2 };

export interface CsvTable {
  header: CsvHeader;
  /** The rows below the header. */
  segments: AsyncGenerator<CsvSegment>;
  /** Whether input follows the segments that were taken so far. */
  hasMore(): boolean;
}

/** Reads as far as the header. Returns nothing for an input without a row. */
export async function openTable(
  input: ByteSource,
  given: CsvReadOptions,
  choose: HeaderChooser,
): Promise<CsvTable | undefined> {
  await input.fill(given.repeatedLines ? MAX_REPEATED_BYTES : MAX_HEADER_BYTES + 1);
  const sample = input.bytes.subarray(0, MAX_HEADER_BYTES);
  const known = given.fileHeader?.csv;
  const header: CsvHeader | undefined = known
    ? { names: known.names, dialect: known.dialect, row: NO_ROW }
    : findHeader(sample, sample.length === input.bytes.length, given, choose);
  if (header === undefined) return undefined;
  const start = Math.max(header.row.next, endOfLines(input.bytes, given.repeatedLines ?? 0));
  let earlier = start > header.row.next ? Buffer.from(input.bytes.subarray(header.row.next, start)) : undefined;
  input.skip(start);

  // Only these go to other threads.
  const { skipRows, locale, dateFormat, timestampFormat, timeZone, unknownFields, limits } = given;
  const options = { skipRows, locale, dateFormat, timestampFormat, timeZone, unknownFields, limits };
  const { names, dialect } = header;
  let nextLine = header.row.nextLine;
  let nextRow = 0;

  function cut(_: ByteSource, window: number, isLast: boolean): CsvSegment | undefined {
    const { offset } = input;
    const line = nextLine;
    const firstRow = nextRow;
    let length = window;
    if (!isLast) {
      const rows = new CsvRows(input.bytes.subarray(0, window), dialect, 0, line);
      while (rows.step() && rows.isWhole()) nextRow++;
      length = rows.start;
      nextLine = rows.line;
    }
    if (length > 0) {
      const earlierRows = earlier;
      earlier = undefined;
      const bytes = input.take(length);
      return { layout: 'csv', bytes, next: 0, offset, line, firstRow, names, dialect, options, earlierRows };
    }
    if (window < limits.maxRecordBytes + SEGMENT_BYTES) return undefined;
    throw rowTooLong(line, limits);
  }
  return { header, segments: split(input, { cut }, limits), hasMore: () => !input.ended || input.bytes.length > 0 };
}

function endOfLines(bytes: Buffer, count: number): number {
  if (count === 0) return 0;
  const last = [...bytes.toString('latin1', 0, MAX_REPEATED_BYTES).matchAll(new RegExp(LINE_END, 'g'))][count - 1];
  return last ? last.index + last[0].length : bytes.length;
}
