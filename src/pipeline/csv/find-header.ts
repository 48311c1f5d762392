import { isUtf8 } from 'node:buffer';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { type CsvDialect, cellText, scannedRow } from '../../codec/csv/scanner.js';
import type { CsvOptions, CsvReadOptions } from './options.js';
import { CsvRows, headerName, malformedCsv, NOT_UTF8 } from './rows.js';

const SEPARATORS = [',', ';', '\t', '|'];
const MAX_TITLE_ROWS = 50;

export interface CsvHeader {
  dialect: CsvDialect;
  /** Trimmed. A column without a name has an empty one. */
  names: string[];
  row: SampleRow;
  /** The text above it, unless `skipRows` says to pass over that, and the separators that it may have. */
  title?: { bytes: Buffer; start: number; line: number; separators: string[]; hasRowsBelow: boolean };
}

/** One of the first rows of a file. */
export interface SampleRow extends Pick<CsvRows, 'start' | 'end' | 'line' | 'next' | 'nextLine'> {
  cells: string[];
  /** Blank ones included. */
  rowsAbove: number;
}

export interface HeaderChoice {
  row: SampleRow;
  score: number;
  /** No other separator needs trying. */
  isSure?: boolean;
  /** Why the file has a second reading, so that this one must not be taken. */
  doubt?: string;
}

/** Picks the header among the rows that one separator gives. */
export type HeaderChooser = (rows: Iterable<SampleRow>, separator: string) => HeaderChoice | undefined;

/** Finds the separator and the header that score best. Returns nothing for an input without a row. */
export function findHeader(
  sample: Buffer,
  isWhole: boolean,
  options: CsvOptions,
  choose: HeaderChooser,
): CsvHeader | undefined {
  // Excel's own hint, which it writes and obeys, may follow the byte order mark.
  const [preamble = '', hint] = /^\uFEFF?(?:"?sep=(.)"?(?:\r\n?|\n))?/i.exec(sample.toString('utf8', 0, 16)) ?? [];
  const [start, line] = [Buffer.byteLength(preamble), hint === undefined ? 1 : 2];
  const given = options.sep === undefined ? hint : checkSeparator(options.sep);
  const separators = given === undefined ? SEPARATORS : [given];
  const escapeCharacter = checkEscape(options.escape);
  const { skipRows } = options;

  let best: (HeaderChoice & { dialect: CsvDialect }) | undefined;
  for (const separator of separators) {
    if (best?.isSure || (best !== undefined && !sample.includes(separator))) continue;
    const dialect: CsvDialect = { separator, escape: escapeCharacter };
    const choice = choose(sampleRows(new CsvRows(sample, dialect, start, line), isWhole, skipRows ?? 0), separator);
    if (choice === undefined) continue;
    if (best === undefined || choice.score > best.score) best = { ...choice, dialect };
    else if (choice.score === best.score && choice.score > 1 && choice.row.cells.length > 1) {
      best.doubt ??= `either ${quote(best.dialect.separator)} or ${quote(separator)} could be the separator; set sep`;
    }
  }
  if (best === undefined) {
    if (isWhole && !/[^\s,;|"]/.test(sample.toString('utf8', start))) return undefined;
    const unclosed = scannedRow.isUnclosed ? 'a quote in it is never closed' : `skipRows=${skipRows} leaves no row`;
    throw malformedCsv(`found no header row; ${isWhole ? unclosed : `it must end within ${sample.length} bytes`}`);
  }

  const { row, doubt } = best;
  const text = sample.subarray(row.start, row.end);
  if (!isUtf8(text) || text.includes(0)) throw malformedCsv(NOT_UTF8);
  if (doubt !== undefined) throw malformedCsv(doubt);
  const dialect = { ...best.dialect, ...styleOf(text.toString().trim(), row.cells, best.dialect.separator) };
  const header: CsvHeader = {
    dialect: { ...dialect, nullValue: options.nullValue },
    names: row.cells.map(headerName),
    row,
  };
  if (skipRows === undefined && row.rowsAbove > 0) {
    const hasRowsBelow = new CsvRows(sample, dialect, row.next, 0).advance();
    header.title = { bytes: Buffer.from(sample.subarray(0, row.start)), start, line, separators, hasRowsBelow };
  }
  return header;
}

/** What the header shows of how its writer spells rows. */
function styleOf(line: string, cells: string[], separator: string): Partial<CsvDialect> {
  // As CSV output does, where a record of nulls can only be a row of empty cells.
  const quotesFirstAlone = !cells[0]!.includes(',') && /^"[^"]+"(?:$|,[^\s"])/.test(line);
  return {
    spaced: !separator.endsWith(' ') && cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' ')),
    quotesAll: !quotesFirstAlone && line.startsWith('"') && line.endsWith('"'),
    nullRowWidth: quotesFirstAlone ? cells.length : undefined,
  };
}

function checkSeparator(sep: string): string {
  if (/^(\\t|tab)$/i.test(sep)) return '\t';
  if (/^[^"\r\n]{1,8}$/.test(sep)) return sep;
  throw new GatewayError('invalid_option', `sep must be a few characters, no quote or line end; got ${quote(sep)}`);
}

function checkEscape(character = '"'): CsvDialect['escape'] {
  if (character === '"' || character === '\\') return character;
  throw new GatewayError('invalid_option', `escape must be a quote or a backslash; got ${quote(character)}`);
}

/** Scans no further than it is asked to, since the first row is usually the header. */
function* sampleRows(rows: CsvRows, isWhole: boolean, skipRows: number): Generator<SampleRow> {
  for (let count = 0; count < MAX_TITLE_ROWS && rows.advance(); ) {
    const { start, end, line, next, nextLine } = rows;
    if (scannedRow.isUnclosed || (!isWhole && !rows.isWhole())) return;
    // Under the wrong separator, quotes do not pair.
    const cells = scannedRow.badQuote < 0 ? rowTexts() : [rows.text()];
    if (rows.count <= skipRows || cells.join('').trim() === '') continue;
    count++;
    yield { cells, start, end, line, next, nextLine, rowsAbove: rows.count - 1 };
  }
}

export function rowTexts(): string[] {
  return Array.from({ length: scannedRow.cellCount }, (_, column) => cellText(column) ?? '');
}

/** With a schema, the header is the row that names the most fields. */
export function headerByNames(isField: (name: string) => boolean, options: CsvReadOptions): HeaderChooser {
  return (rows) => {
    let best: HeaderChoice | undefined;
    let isPartial = false;
    for (const row of rows) {
      const names = new Set(row.cells.map(headerName).filter((name) => name !== ''));
      const score = [...names].filter(isField).length;
      if (best === undefined || score > best.score) {
        isPartial = score > 0 && score < names.size && options.unknownFields === 'ignore';
        // Past a convincing header lie values, which may happen to spell the names of fields.
        best = { row, score, isSure: score > 1 && score === names.size };
      } else if (isPartial && score === best.score && `${row.cells}` !== `${best.row.cells}`) {
        best.doubt ??= eitherRow(best.row, row);
      }
      if (best.isSure || options.skipRows !== undefined) break;
    }
    // Between separators that name as many fields, one that splits the first row is the likelier.
    if (best?.row.rowsAbove === 0 && best.row.cells.length > 1) best.score += 0.5;
    return best;
  };
}

export function eitherRow(first: SampleRow, second: SampleRow): string {
  const cure = `set skipRows=${first.rowsAbove} or skipRows=${second.rowsAbove} to say which`;
  return `either line ${first.line} or line ${second.line} could be the header; ${cure}`;
}
