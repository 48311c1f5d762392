import type { Problem } from '../../base/errors.js';
import { type Cells, NO_VALUE, UNESCAPED } from '../../codec/csv/cells.js';

/** The numbers that `Rows.index` has for each row. */
export const enum Row {
  Start,
  /** Before the line end. */
  End,
  Line,
  /** Where its cells start in `Rows.cells`. */
  FirstCell,
  Size,
}

/** Whole rows of CSV, with the place of every cell. Blank rows are left out. */
export interface Rows extends Cells {
  bytes: Buffer;
  index: Int32Array;
  /** The rows that are known to be bad, by index. */
  refused: Map<number, Problem>;
}

export function rowCount({ index }: Rows): number {
  return index.length / Row.Size;
}

export function rowPart({ index }: Rows, row: number, part: Row): number {
  return index[row * Row.Size + part]!;
}

export function cellCount(rows: Rows, row: number): number {
  const end = row + 1 < rowCount(rows) ? rowPart(rows, row + 1, Row.FirstCell) : rows.cells.length;
  return (end - rowPart(rows, row, Row.FirstCell)) / 2;
}

export function rowBytes(rows: Rows, row: number): Buffer {
  return rows.bytes.subarray(rowPart(rows, row, Row.Start), rowPart(rows, row, Row.End));
}

/** Null for a cell that has no value or is not there. */
export function cellText(rows: Rows, row: number, column: number): string | null {
  const at = rowPart(rows, row, Row.FirstCell) + 2 * column;
  if (column < 0 || column >= cellCount(rows, row) || rows.cells[at] === NO_VALUE) return null;
  const end = rows.cells[at + 1]!;
  if (rows.cells[at] === UNESCAPED) return Buffer.from(rows.unescaped[end]!, 'latin1').toString();
  return rows.bytes.toString('utf8', rows.cells[at], end);
}

export function rowTexts(rows: Rows, row: number): string[] {
  return Array.from({ length: cellCount(rows, row) }, (_, column) => cellText(rows, row, column) ?? '');
}

/** The values of some columns in the good rows. */
export function columnTexts(rows: Rows, columns: number[]): string[] {
  const texts: string[] = [];
  for (let row = 0; row < rowCount(rows); row++) {
    if (!rows.refused.has(row)) for (const column of columns) texts.push(cellText(rows, row, column) ?? '');
  }
  return texts;
}
