/** CSV's syntax, with no schema in sight. A line feed stands behind the input, so the loops need no test for its end. */
import { bytes, bytesBefore, putWord, state, wordAt } from '../arena.js';
import { Char } from '../json/tokens.js';
import { Literal, startsWith } from '../literal.js';
import { formulaGuardLength } from './writer.js';

/** No header is longer, so no row has more cells that matter. Further ones are only counted. */
export const MAX_HEADER_BYTES = 256 * 1024;

/** Optimised code takes over only at a call, so an endless row is scanned in several. */
const CELLS_PER_CALL = 1024;

export interface CsvDialect {
  separator: string;
  escape: '"' | '\\';
  nullValue?: string;
  /** The header has a space after each separator, so such spaces belong to no value. */
  spaced?: boolean;
  /** The header is all in quotes, so `""` may be nothing more than an empty cell. */
  quotesAll?: boolean;
  /** A row of just this many empty cells is a record of nulls. Any other row without a value is blank. */
  nullRowWidth?: number;
}

export const enum Cell {
  /** It is empty, or holds the text that stands for null. */
  Null,
  Plain,
  Escaped,
}

/** For each cell of the row last scanned: where its text starts and ends, and its kind. */
export const cells = new Int32Array(3 * (MAX_HEADER_BYTES + 2));

export const scannedRow = {
  cellCount: 0,
  /** How many cells there are up to the last that is not blank. */
  filledCount: 0,
  quotedCount: 0,
  isBlank: false,
  /** Before its line end. */
  end: 0,
  lineCount: 0,
  /** Where a cell starts whose quotes do not pair, or -1. */
  badQuote: -1,
  /** Whether that is because the input ends first. */
  isUnclosed: false,
};

const COMMA = new Literal(',');

const syntax = {
  end: 0,
  separator: COMMA,
  nullValue: undefined as Literal | undefined,
  escape: Char.Quote,
  /** Four of them, as a word. */
  escapes: 0,
  spaced: false,
  quotesAll: false,
  nullRowWidth: 0,
};

/** Prepares to scan the input, which ends at `end`. */
export function useDialect(dialect: CsvDialect, end: number): void {
  bytes[end] = Char.Newline;
  syntax.end = end;
  syntax.separator = dialect.separator === ',' ? COMMA : new Literal(dialect.separator);
  syntax.nullValue = dialect.nullValue ? new Literal(dialect.nullValue) : undefined;
  syntax.escape = dialect.escape.charCodeAt(0);
  syntax.escapes = Math.imul(syntax.escape, 0x01010101);
  syntax.spaced = dialect.spaced ?? false;
  syntax.quotesAll = dialect.quotesAll ?? false;
  syntax.nullRowWidth = dialect.nullRowWidth ?? 0;
}

const QUOTES = 0x22222222;

/** Marks the top bit of each byte of a word that is the one which fills `wanted`. Only the lowest mark is sure. */
function markByte(word: number, wanted: number): number {
  'use inline';
  const rest = word ^ wanted;
  return (rest - 0x01010101) & ~rest & 0x80808080;
}

/** The next byte that is the one which fills `wanted`, a control character up to CR or, `inQuotes`, a quote. */
function findSpecial(start: number, wanted: number, inQuotes: boolean): number {
  'use inline';
  let position = start - 4;
  let marks = 0;
  do {
    position += 4;
    const word = wordAt(position);
    marks = markByte(word, wanted) | ((word - 0x0e0e0e0e) & ~word & 0x80808080);
    if (inQuotes) marks |= markByte(word, QUOTES);
  } while (marks === 0);
  return position + bytesBefore(marks);
}

function isLineEnd(position: number): boolean {
  'use inline';
  return bytes[position] === Char.Newline || bytes[position] === Char.Return;
}

/** Python's writer makes CR CR LF of a line end on Windows. */
function skipLineEnd(start: number): number {
  'use inline';
  if (bytes[start] === Char.Newline) return start + 1;
  const feed = bytes[start + 1] === Char.Return ? start + 2 : start + 1;
  return feed < syntax.end && bytes[feed] === Char.Newline ? feed + 1 : start + 1;
}

/** Whether a span holds more than spaces. In UTF-8, a space that does not break is C2 A0. */
export function isVisible(start: number, end: number): boolean {
  'use inline';
  for (let at = start; at < end; at++) {
    if (bytes[at]! > Char.Space && bytes[at] !== 0xc2 && bytes[at] !== 0xa0) return true;
  }
  return false;
}

/** Scans the row at `rowStart` into `cells` and `scannedRow`, and returns where the next one starts. */
export function scanRow(start: number): number {
  const { separator } = syntax;
  scannedRow.cellCount = scannedRow.filledCount = scannedRow.quotedCount = 0;
  scannedRow.lineCount = 1;
  scannedRow.badQuote = -1;
  scannedRow.isUnclosed = false;
  let end = scanCells(start) | 0;
  while (!isLineEnd(end)) end = scanCells(end + separator.length) | 0;

  const { cellCount, filledCount, quotedCount, badQuote } = scannedRow;
  const isAllQuoted = syntax.quotesAll && quotedCount === cellCount;
  const keptWords = isAllQuoted ? Math.min(3 * cellCount, cells.length) : 0;
  for (let at = 0; at < keptWords; at += 3) if (cells[at] === cells[at + 1]) cells[at + 2] = Cell.Null;
  const isNullRow = cellCount === syntax.nullRowWidth && end - start === (cellCount - 1) * separator.length;
  scannedRow.isBlank = filledCount === 0 && (quotedCount === 0 || isAllQuoted) && !isNullRow && badQuote < 0;
  scannedRow.end = end;
  const next = skipLineEnd(end);
  return Math.min(next, syntax.end);
}

/** Adds cells to the row, and returns where the line end or the separator after the last of them is. */
function scanCells(first: number): number {
  const { separator, nullValue, spaced } = syntax;
  const separatorByte = separator.firstWord & 0xff;
  const separators = Math.imul(separatorByte, 0x01010101);
  let count = scannedRow.cellCount;
  for (let position = first | 0; ; position += separator.length) {
    if (spaced) while (bytes[position] === Char.Space) position++;
    let start = position;
    let end = position;
    let kind = Cell.Plain;
    if (bytes[position] === Char.Quote) {
      scannedRow.quotedCount++;
      for (end = ++start; ; ) {
        end = findSpecial(end, syntax.escapes, true);
        if (end >= syntax.end) return endAtBadQuote(position, syntax.end, true);
        if (isEscape(end)) {
          kind = Cell.Escaped;
          end += 2;
        } else if (bytes[end] === Char.Quote) {
          break;
        } else if (isLineEnd(end)) {
          scannedRow.lineCount++;
          end = skipLineEnd(end) | 0;
        } else {
          end++;
        }
      }
      for (position = end + 1; !startsWith(position, separator) && !isLineEnd(position); position++) {
        if (bytes[position] !== Char.Space && bytes[position] !== Char.Tab) return endAtBadQuote(start - 1, end, false);
      }
      if (!syntax.quotesAll) start += formulaGuardLength(start, end);
    } else {
      for (; ; position++) {
        position = findSpecial(position, separators, false);
        if (bytes[position] !== separatorByte) {
          if (isLineEnd(position)) break;
        } else if (separator.length === 1 || startsWith(position, separator)) {
          break;
        }
      }
      end = position;
      if (start === end) kind = Cell.Null;
    }
    if (isVisible(start, end)) scannedRow.filledCount = count + 1;
    const isNullValue = nullValue !== undefined && end - start === nullValue.length && startsWith(start, nullValue);
    const at = 3 * Math.min(count++, MAX_HEADER_BYTES + 1);
    cells[at] = start;
    cells[at + 1] = isNullValue ? start : end;
    cells[at + 2] = isNullValue ? Cell.Null : kind;
    if (bytes[position] !== separatorByte || count % CELLS_PER_CALL === 0) {
      scannedRow.cellCount = count;
      return position;
    }
  }
}

/** Whether the byte at `position` only says that the next one is text. */
function isEscape(position: number): boolean {
  'use inline';
  return bytes[position] === Char.Quote
    ? bytes[position + 1] === Char.Quote
    : bytes[position] === syntax.escape &&
        (bytes[position + 1] === Char.Quote || bytes[position + 1] === syntax.escape);
}

/** Such a row has no cells, and ends with the line on which the quotes went wrong. */
function endAtBadQuote(cellStart: number, position: number, isUnclosed: boolean): number {
  scannedRow.cellCount = scannedRow.filledCount = 0;
  scannedRow.badQuote = cellStart;
  scannedRow.isUnclosed = isUnclosed;
  let end = position;
  while (!isLineEnd(end)) end++;
  return end;
}

/** Copies a cell's text to `start` without its escapes, and returns where it ends there. */
export function unescapeCell(column: number, start: number): number {
  const end = cells[3 * column + 1]!;
  let position = cells[3 * column]!;
  let out = start | 0;
  while (position < end) {
    const word = wordAt(position);
    const marks = markByte(word, QUOTES) | markByte(word, syntax.escapes);
    const plain = marks === 0 ? 4 : bytesBefore(marks);
    putWord(out, word);
    position += plain;
    out += plain;
    if (marks === 0 || position >= end) continue;
    if (isEscape(position)) position++;
    bytes[out++] = bytes[position++]!;
  }
  // The last word may reach past the cell.
  return out - (position - end);
}

/** Null for a cell that has no value or is not there. */
export function cellText(column: number): string | null {
  const at = 3 * column;
  if (column < 0 || column >= scannedRow.cellCount || cells[at + 2] === Cell.Null) return null;
  if (cells[at + 2] === Cell.Plain) return bytes.toString('utf8', cells[at], cells[at + 1]);
  return bytes.toString('utf8', state.scratchTop, unescapeCell(column, state.scratchTop));
}
