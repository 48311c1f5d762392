import { isUtf8 } from 'node:buffer';
import { GatewayError, type Problem } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { type Field, isNullable } from '../../schema/model.js';
import type { CsvOptions } from './options.js';
import { Row, rowBytes, rowCount, rowPart, rowTexts } from './rows.js';
import { type Dialect, LINE_END, splitRows } from './split.js';

const SEPARATORS = [',', ';', '\t', '|'];
const MAX_TITLE_ROWS = 50;

export const NOT_UTF8: Problem = {
  code: 'malformed_csv',
  detail: 'the text is not UTF-8; save it as UTF-8, or name its encoding, as in encoding=windows-1252',
};

export interface Layout {
  dialect: Dialect;
  /** Trimmed. A column without a name has an empty one. */
  header: string[];
  /** Where the first row after the header starts. */
  bodyOffset: number;
  bodyLine: number;
}

/** The field of the schema that a column's name stands for. */
export type FieldFinder = (name: string) => Field | undefined;

interface Line {
  cells: string[];
  start: number;
  end: number;
}

interface Choice {
  header: Line;
  score: number;
  /** No other line or separator needs a look. */
  isSure?: boolean;
}

/**
 * Finds the separator and the header: those that name the most fields or, with no schema, give the table its shape.
 * Returns nothing for an input without a row. `isWhole` says that `sample` is all of it.
 */
export function findLayout(
  sample: Buffer,
  isWhole: boolean,
  options: CsvOptions,
  fieldNamed?: FieldFinder,
): Layout | undefined {
  // Excel's own hint, which it writes and obeys, may follow the byte order mark.
  const [preamble = '', hint] = /^\uFEFF?(?:"?sep=(.)"?(?:\r\n?|\n))?/i.exec(sample.toString('utf8', 0, 16)) ?? [];
  const given = options.sep === undefined ? hint : checkSeparator(options.sep);
  const escapeCharacter = checkEscape(options.escape);

  let best: (Choice & { dialect: Dialect }) | undefined;
  for (const separator of given === undefined ? SEPARATORS : [given]) {
    if (best?.isSure || (best !== undefined && !sample.includes(separator))) continue;
    const dialect: Dialect = { separator, escape: escapeCharacter };
    const lines = firstLines(sample, Buffer.byteLength(preamble), isWhole, dialect);
    const choice = fieldNamed ? headerByNames(lines, fieldNamed) : headerByShape([...lines]);
    if (choice !== undefined && choice.score > (best?.score ?? -1)) best = { ...choice, dialect };
  }
  if (best === undefined) {
    if (isWhole && !/[^\s,;|"]/.test(sample.toString('utf8', Buffer.byteLength(preamble)))) return undefined;
    const cause = isWhole ? 'a quote in it is never closed' : `it must end within the first ${sample.length} bytes`;
    throw new GatewayError('malformed_csv', `found no header row; ${cause}`);
  }

  const { cells, start, end } = best.header;
  const line = sample.subarray(start, end);
  if (!isUtf8(line) || line.includes(0)) throw GatewayError.from(NOT_UTF8);
  const header = cells.map(headerName);
  const takesNulls = header.map((name) => fieldNamed?.(name)).every((field) => !field || isNullable(field.type));
  const dialect = {
    ...best.dialect,
    ...styleOf(line.toString().trim(), cells, best.dialect.separator, takesNulls),
    nullValue: options.nullValue,
  };
  const bodyOffset = end + (LINE_END.exec(sample.toString('latin1', end, end + 3))?.[0].length ?? 0);
  const bodyLine = sample.toString('latin1', 0, bodyOffset).split(LINE_END).length;
  return { dialect, header, bodyOffset, bodyLine };
}

/** What the header shows of how its writer spells rows. */
function styleOf(line: string, cells: string[], separator: string, takesNulls: boolean): Partial<Dialect> {
  // As CSV output does, where a record of nulls can only be a row of empty cells.
  const quotesFirstAlone = !cells[0]!.includes(',') && /^"[^"]+"(?:$|,[^\s"])/.test(line);
  return {
    spaced: !separator.endsWith(' ') && cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' ')),
    quotesAll: !quotesFirstAlone && line.startsWith('"') && line.endsWith('"'),
    nullRowWidth: quotesFirstAlone && takesNulls ? cells.length : undefined,
  };
}

/** Quotes survive parsing only after a space, as in `"a", "b"`, or a byte order mark. */
export function headerName(cell: string): string {
  return cell.replace(/^[ \uFEFF]+"(.*)"$/, '$1').trim();
}

function checkSeparator(sep: string): string {
  if (/^(\\t|tab)$/i.test(sep)) return '\t';
  if (/^[^"\r\n]{1,8}$/.test(sep)) return sep;
  throw new GatewayError('invalid_option', `sep must be a few characters, no quote or line end; got ${quote(sep)}`);
}

function checkEscape(character = '"'): Dialect['escape'] {
  if (character === '"' || character === '\\') return character;
  throw new GatewayError('invalid_option', `escape must be a quote or a backslash; got ${quote(character)}`);
}

/** Splits no further than it is asked to, since the first line is usually the header. */
function* firstLines(sample: Buffer, start: number, isWhole: boolean, dialect: Dialect): Generator<Line> {
  for (let from = start, count = 0; count < MAX_TITLE_ROWS; ) {
    const { rows, length } = splitRows(sample.subarray(from), dialect, isWhole, 1, 1);
    if (length === 0) return;
    for (let row = 0; row < rowCount(rows) && count++ < MAX_TITLE_ROWS; row++) {
      // Under the wrong separator, quotes do not pair.
      const cells = rows.refused.has(row) ? [rowBytes(rows, row).toString()] : rowTexts(rows, row);
      if (cells.join('').trim() === '') continue;
      yield { cells, start: from + rowPart(rows, row, Row.Start), end: from + rowPart(rows, row, Row.End) };
    }
    from += length;
  }
}

function headerByNames(lines: Iterable<Line>, fieldNamed: FieldFinder): Choice | undefined {
  let best: Choice | undefined;
  for (const line of lines) {
    const names = new Set(line.cells.map(headerName).filter((name) => name !== ''));
    const score = [...names].filter(fieldNamed).length;
    // Past a convincing header lie values, which may happen to spell the names of fields.
    const isSure = score > 1 && score === names.size;
    if (score > (best?.score ?? -1)) best = { header: line, score, isSure };
    if (isSure) break;
  }
  return best;
}

/** The header is the first row to fill most of the usual width, or all of it but an unnamed index column. */
function headerByShape(lines: Line[]): Choice | undefined {
  if (lines.length === 0) return undefined;
  const rowsOfWidth = new Map<number, number>();
  for (const { cells } of lines) rowsOfWidth.set(cells.length, (rowsOfWidth.get(cells.length) ?? 0) + 1);
  const [usual] = [...rowsOfWidth].reduce((most, next) => (next[0] * next[1] > most[0] * most[1] ? next : most));
  const filled = ({ cells }: Line): number => cells.filter((cell) => cell.trim() !== '').length;
  const width = Math.min(usual, Math.max(...lines.map(filled)));
  const isWide = (line: Line): boolean => filled(line) + (line.cells[0] === '' ? 1 : 0) > width / 2;
  const found = lines.find((line) => !line.cells[0]!.startsWith('# ') && isWide(line)) ?? lines[0]!;
  const header = found === lines[0] || isBelowTitle(found, lines) ? found : lines[0]!;
  // A separator counts when it splits the header, and splits the rows below alike.
  const alike = lines.filter((line) => line.cells.length === header.cells.length).length;
  return { header, score: header.cells.length > 1 ? alike + 1 - 1 / header.cells.length : 0 };
}

/** Passing over a title drops rows, so the row below it must not look like data under a narrow header. */
function isBelowTitle(header: Line, lines: Line[]): boolean {
  const hasNumber = ({ cells }: Line): boolean => cells.some((cell) => /^\s*-?\d/.test(cell));
  const [first] = lines;
  const mayBeOneColumn = lines[1] === header && first!.cells.length === 1 && !first!.cells[0]!.trim().includes(' ');
  return !hasNumber(header) && (!mayBeOneColumn || lines.some(hasNumber));
}
