import { isUtf8 } from 'node:buffer';
import type { Problem } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { limitExceeded } from '../../base/limits.js';
import { headerName, type Layout, NOT_UTF8 } from './layout.js';
import type { CsvTableOptions } from './options.js';
import { cellCount, cellText, Row, type Rows, rowBytes, rowCount, rowPart, rowTexts } from './rows.js';

const SPACE = 0x20;
const BOM_START = 0xef;

/** Refuses the rows that do not fit the header, the encoding or the limit. `length` is that of their text. */
export function checkRows(rows: Rows, length: number, { header, dialect }: Layout, options: CsvTableOptions): void {
  const { limits } = options;
  const isAllUtf8 = isUtf8(rows.bytes.subarray(0, length));
  const width = header.findLastIndex((name) => name !== '') + 1;
  const unnamed = options.unknownFields === 'reject' ? header.flatMap((name, at) => (name === '' ? [at] : [])) : [];
  const firstName = Buffer.from(header[0]!);
  const malformed = (detail: string): Problem => ({ code: 'malformed_csv', detail });
  const counts = (count: number): string => `the row has ${count} cells and the header has ${width}`;

  function repeatsHeader(row: number): boolean {
    const start = rows.cells[rowPart(rows, row, Row.FirstCell)]!;
    // Spaces or a byte order mark may come before the name.
    const isBare = rows.bytes[start] !== SPACE && rows.bytes[start] !== BOM_START;
    for (let at = 0; isBare && at < firstName.length; at++) if (rows.bytes[start + at] !== firstName[at]) return false;
    return width > 1 && header.every((name, column) => name === headerName(cellText(rows, row, column) ?? ''));
  }

  function problemOf(row: number): Problem | undefined {
    const count = cellCount(rows, row);
    if (rowPart(rows, row, Row.End) - rowPart(rows, row, Row.Start) > limits.maxRecordBytes) {
      return limitExceeded('the row', 'maxRecordBytes', limits).toProblem();
    }
    if (!isAllUtf8 && !isUtf8(rowBytes(rows, row))) return NOT_UTF8;
    if (count < width) return malformed(`${counts(count)}; is the row cut short?`);
    if (count > header.length && rowTexts(rows, row).slice(header.length).join('').trim() !== '') {
      return malformed(`${counts(count)}; a cell that holds ${quote(dialect.separator)} needs quotes`);
    }
    if (repeatsHeader(row)) return malformed('the row repeats the header; were several files joined?');
    for (let at = 0; at < unnamed.length && unnamed[at]! < count; at++) {
      const cell = cellText(rows, row, unnamed[at]!);
      if (!cell?.trim()) continue;
      const detail = `column ${unnamed[at]! + 1} has no name but holds ${quote(cell)}; unknownFields=ignore skips it`;
      return { code: 'unknown_field', detail };
    }
    return undefined;
  }

  for (let row = 0; row < rowCount(rows); row++) {
    const problem = problemOf(row);
    if (problem !== undefined && !rows.refused.has(row)) rows.refused.set(row, problem);
  }
}
