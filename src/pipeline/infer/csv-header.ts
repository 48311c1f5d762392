/** With no schema, only the shape of a table can tell its header. */
import { quote } from '../../base/hints.js';
import { eitherRow, type HeaderChoice, type HeaderChooser, type SampleRow } from '../csv/find-header.js';

/** A number, a date or a time. */
const VALUE = /^\s*[-+]?\d[-\d.,:/+ TZ]*$/;
/** Tables often have a column for each year. */
const YEAR = /^\s*(?:19|20)\d\d\s*$/;

const isFilled = (cell: string): boolean => cell.trim() !== '';
const isValue = (cell: string): boolean => VALUE.test(cell);

/** `isFirst` says that the header is known to be the first row, which leaves only the separator to find. */
export function headerByShape(isFirst: boolean): HeaderChooser {
  return (sample, separator): HeaderChoice | undefined => {
    const rows = [...sample];
    if (rows.length === 0) return undefined;
    const { row, doubt } = isFirst ? { row: rows[0]!, doubt: undefined } : choose(rows, separator);
    // A separator counts when it splits the header, and splits the rows below alike.
    const width = row.cells.length;
    const alike = rows.filter(({ cells }) => cells.length === width).length;
    return { row, doubt, score: width > 1 ? alike + 1 - 1 / width : 0 };
  };
}

function choose(rows: SampleRow[], separator: string): Omit<HeaderChoice, 'score'> {
  const first = rows[0]!;
  const row = firstWideRow(rows);
  const index = rows.indexOf(row);
  const below = rows.slice(index + 1);
  const namesValues = namesColumnOfValues(row, below);
  if (row === first) {
    const [second, ...rest] = below;
    const isSecondApart = second !== undefined && second.rowsAbove > row.rowsAbove + 1;
    if (isSecondApart && !namesValues && namesColumnOfValues(second, rest))
      return { row, doubt: eitherRow(row, second) };
    if (namesValues || !looksLikeRecord(row, below)) return { row };
    const cure = `put a header first, or set skipRows=${row.rowsAbove} if this is one`;
    return {
      row,
      doubt: `expected a header row of names, but ${quote(row.cells.join(separator))} could be a record; ${cure}`,
    };
  }

  const above = rows.slice(0, index);
  const isProse = row.cells.slice(1).every((cell) => cell.startsWith(' '));
  const isSetApart = row.rowsAbove > above.at(-1)!.rowsAbove + 1 && !isProse;
  // Whether a title that is as wide as the table could be a record is known once the columns have types.
  const isTitle = above.every(({ cells }) => cells[0]!.startsWith('# ') || cells.length >= row.cells.length);
  if ((namesValues || isSetApart || isTitle) && !looksLikeRecord(row, below)) return { row };
  // A single word heads a column of lists such as `a|b`, and a row of names heads rows that are too long.
  const isName =
    first.cells.length === 1 ? separator !== ',' && !/\S \S/.test(first.cells[0]!) : row.cells.some(isValue);
  if (isName) return { row: first };
  return { row, doubt: eitherRow(first, row) };
}

/** The first row to fill most of the usual width, or all of it but an unnamed index column. */
function firstWideRow(rows: SampleRow[]): SampleRow {
  const rowsOfWidth = new Map<number, number>();
  for (const { cells } of rows) rowsOfWidth.set(cells.length, (rowsOfWidth.get(cells.length) ?? 0) + 1);
  const [usual] = [...rowsOfWidth].reduce((most, next) => (next[0] * next[1] > most[0] * most[1] ? next : most));
  const filled = ({ cells }: SampleRow): number => cells.filter(isFilled).length;
  const width = Math.min(usual, Math.max(...rows.map(filled)));
  const isWide = (row: SampleRow): boolean => filled(row) + (row.cells[0] === '' ? 1 : 0) > width / 2;
  return rows.find((row) => !row.cells[0]!.startsWith('# ') && isWide(row)) ?? rows[0]!;
}

/** Text above nothing but numbers or dates is their name. */
function namesColumnOfValues({ cells }: SampleRow, below: SampleRow[]): boolean {
  return cells.some((name, column) => {
    if (!isFilled(name) || isValue(name)) return false;
    const filled = below.map((row) => row.cells[column] ?? '').filter(isFilled);
    return filled.length > 0 && filled.every(isValue);
  });
}

/** In a sorted file the first row is a record, and the header is a later row without a value. */
function looksLikeRecord({ cells }: SampleRow, below: SampleRow[]): boolean {
  const values = cells.filter(isValue);
  if (values.length === 0) return false;
  const isNames = (row: SampleRow): boolean => row.cells.every((cell) => isFilled(cell) && !isValue(cell));
  const headsYears = (column: number): boolean =>
    below.length > 0 && below.every((row) => YEAR.test(row.cells[column] ?? ''));
  const isName = (cell: string, column: number): boolean => !isValue(cell) || (YEAR.test(cell) && !headsYears(column));
  return !cells.every(isName) || values.length === cells.length || below.some(isNames);
}
