/**
 * Papa Parse splits the text. It is given a character for each byte, so nothing is decoded, and the lengths of its cells
 * say where each lies in the input. Only those places are kept.
 */
import Papa from 'papaparse';
import type { Problem } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { NO_VALUE, UNESCAPED } from '../../codec/csv/cells.js';
import { Row, type Rows } from './rows.js';

/** What the parser takes at a time: little enough that its cells die young. */
const MAX_RUN_BYTES = 48 * 1024;
const MIN_RUN_BYTES = 64;
const FIRST_CAPACITY = 4096;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
/** What CSV output does to text that a spreadsheet would run as a formula. */
const GUARDED = /^'+[=+\-@\t\r]/;
const ESCAPES = { '"': /"(")/g, '\\': /(?:\\|"(?="))(["\\])/g };

/** Python's writer makes CR CR LF of a line end on Windows. */
export const LINE_END = /\r{0,2}\n|\r/;

export interface Dialect {
  separator: string;
  escape: keyof typeof ESCAPES;
  nullValue?: string;
  /** The header has a space after each separator, so such spaces belong to no value. */
  spaced?: boolean;
  /** The header is all in quotes, so `""` may be nothing more than an empty cell. */
  quotesAll?: boolean;
  /** A row of just this many empty cells is a record of nulls. Any other row without a value is blank. */
  nullRowWidth?: number;
}

export interface Split {
  rows: Rows;
  /** How many bytes the rows took, and the number of the line that follows them. */
  length: number;
  line: number;
}

/** Takes whole rows from the start of `bytes`, and stops once it has `enoughRows`. `isLast`: nothing follows them. */
export function splitRows(bytes: Buffer, dialect: Dialect, isLast: boolean, line: number, enoughRows: number): Split {
  const splitter = new Splitter(bytes, dialect, line);
  const fullRun = Math.min(MAX_RUN_BYTES, MIN_RUN_BYTES * enoughRows);
  for (let size = fullRun; splitter.position < bytes.length && splitter.index.length < enoughRows * Row.Size; ) {
    const from = splitter.position;
    const to = Math.min(from + size, bytes.length);
    // The parser reads on past a stray quote, so runs start small again after one, or time would be quadratic.
    if (!splitter.takeLines(to, isLast && to === bytes.length)) size = MIN_RUN_BYTES;
    else if (splitter.position > from) size = Math.min(2 * size, fullRun);
    else if (to < bytes.length) size *= 2;
    else break;
  }
  return splitter.finish();
}

function parse(text: string, delimiter: string): Papa.ParseResult<string[]> {
  let parsed: Papa.ParseResult<string[]> | undefined;
  // Without `chunk` it keeps a list of the rows that nobody can empty. Its fast mode is the slower one.
  const chunk = (results: typeof parsed): unknown => (parsed = results);
  const config = { delimiter, newline: '\n' as const, fastMode: false, chunk };
  Papa.parse(text, config);
  return parsed!;
}

/** Hides what the parser does not know, keeping every length: lone CRs, backslash escapes, and spaces before a quote. */
function inStandardForm(written: string, dialect: Dialect): string {
  let text = withoutLoneReturns(written);
  // No separator holds the byte FF, which UTF-8 lacks.
  if (dialect.escape === '\\') text = text.replace(/\\["\\]/g, '\xff\xff');
  if (!dialect.spaced) return text;
  const separator = Buffer.from(dialect.separator).toString('hex').replace(/../g, '\\x$&');
  // A quote opens a cell, or goes on with one after the bound, which spares the stack. Any other is text.
  const opening = `(?:(?<=^|\\n|${separator})( *)|(?<="))"`;
  return text.replace(new RegExp(`${opening}([^"]*"?(?:"[^"]*"?){0,999})|"("*)`, 'g'), '"$1$2$3');
}

/** A CR at the end stays, since a LF may follow. `replace` would take a hundred bytes of memory for each. */
function withoutLoneReturns(text: string): string {
  let copy: Buffer | undefined;
  for (const lone = /\r(?!\r?(?:\n|$))/g; text.includes('\r', lone.lastIndex) && lone.test(text); ) {
    copy ??= Buffer.from(text, 'latin1');
    copy[lone.lastIndex - 1] = LINE_FEED;
  }
  return copy?.toString('latin1') ?? text;
}

const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

/** In UTF-8, a space that does not break is C2 A0. */
function isVisible(value: string): boolean {
  for (let at = 0; at < value.length; at++) {
    const byte = value.charCodeAt(at);
    if (byte > 0x20 && byte !== 0xc2 && byte !== 0xa0) return true;
  }
  return false;
}

function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

/** A list that costs the collector nothing: an array of this many numbers would be copied by every collection. */
class IntList {
  length = 0;
  items = new Int32Array(16);

  addPair(first: number, second: number): void {
    const { length } = this;
    if (length === this.items.length) this.grow();
    this.items[length] = first;
    this.items[length + 1] = second;
    this.length = length + 2;
  }

  private grow(): void {
    const { items } = this;
    this.items = new Int32Array(Math.max(2 * items.length, FIRST_CAPACITY));
    this.items.set(items);
  }

  view(start = 0): Int32Array {
    return this.items.subarray(start, this.length);
  }
}

class Splitter {
  position = 0;
  readonly index = new IntList();
  private readonly cells = new IntList();
  private readonly refused = new Map<number, Problem>();
  private readonly unescaped: string[] = [];
  private readonly separator: string;
  private readonly nullValue: string | undefined;

  constructor(
    private readonly bytes: Buffer,
    private readonly dialect: Dialect,
    private line: number,
  ) {
    this.separator = asBytes(dialect.separator);
    this.nullValue = dialect.nullValue ? asBytes(dialect.nullValue) : undefined;
  }

  /** Takes the rows that end by `to`. Stops after one with a stray quote, giving false. */
  takeLines(to: number, isLast: boolean): boolean {
    const base = this.position;
    const run = this.bytes.toString('latin1', base, to);
    const written = isLast && !run.endsWith('\n') ? `${run}\n` : run;
    const text = inStandardForm(written, this.dialect);
    const original = text === written ? undefined : written;
    const { data, errors } = parse(text.slice(0, text.lastIndexOf('\n') + 1), this.separator);
    const [error] = errors;
    // The last row is the nothing after the last line end, or one whose quote is still open.
    const count = error?.row ?? data.length - 1;
    let at = 0;
    for (let row = 0; row < count; row++) at = this.addRow(data[row]!, text, original, base, at);
    // V8 puts the parser's closures among its old objects, so they would keep every cell until a full collection.
    data.length = 0;
    const isStray = error?.code === 'InvalidQuotes';
    if (isStray) at = this.addStrayRow(text, base, at, error.index!);
    this.position = Math.min(base + at, to);
    return !isStray;
  }

  /** Returns where the next row starts in `text`, which starts at `base` in the input, and may mask an `original`. */
  private addRow(values: string[], text: string, original: string | undefined, base: number, from: number): number {
    const { bytes, cells, dialect, separator, nullValue, line } = this;
    const first = cells.length;
    let at = from;
    let quotedCells = 0;
    let hasValue = false;
    for (let column = 0; column < values.length; column++) {
      const isLast = column === values.length - 1;
      let value = values[column]!;
      let start = at;
      let end = at + value.length;
      const isQuoted = text.charCodeAt(at) === QUOTE;
      if (isQuoted) {
        quotedCells++;
        this.line += countOf('\n', value);
        end += 1 + countOf('"', value);
        start = (original ?? text).indexOf('"', at) + 1;
        at = text.indexOf(isLast ? '\n' : separator, end + 1);
        if (original !== undefined) value = original.slice(start, end).replace(ESCAPES[dialect.escape], '$1');
      } else {
        at = end;
        if (isLast) while (end > start && bytes[base + end - 1] === RETURN) end--;
        if (dialect.spaced) start = Math.min(end, at - value.trimStart().length);
        if (end - start < value.length || original !== undefined) value = (original ?? text).slice(start, end);
      }
      at += isLast ? 1 : separator.length;
      hasValue ||= isVisible(value);
      const isNull = value.length === 0 ? !isQuoted : nullValue !== undefined && value === nullValue;
      if (isNull) cells.addPair(NO_VALUE, NO_VALUE);
      else if (isQuoted) this.addQuotedValue(value, base + start, base + end);
      else cells.addPair(base + start, base + end);
    }
    this.line++;
    const isAllQuoted = dialect.quotesAll === true && quotedCells === values.length;
    if (isAllQuoted) this.takeEmptyForNull(first);
    const isRecord = hasValue || (quotedCells > 0 && !isAllQuoted) || this.isNullRow(first);
    if (isRecord) this.addToIndex(base + from, base + at - 1, line, first);
    else cells.length = first;
    return at;
  }

  private addQuotedValue(value: string, start: number, end: number): void {
    const guard = !this.dialect.quotesAll && value.charCodeAt(0) === APOSTROPHE && GUARDED.test(value) ? 1 : 0;
    if (value.length === end - start) this.cells.addPair(start + guard, end);
    else this.cells.addPair(UNESCAPED, this.unescaped.push(value.slice(guard)) - 1);
  }

  private takeEmptyForNull(first: number): void {
    const { items, length } = this.cells;
    for (let at = first; at < length; at += 2) if (items[at] === items[at + 1]) items[at] = items[at + 1] = NO_VALUE;
  }

  private isNullRow(first: number): boolean {
    const { cells, dialect } = this;
    return (cells.length - first) / 2 === dialect.nullRowWidth && cells.view(first).every((at) => at === NO_VALUE);
  }

  /** The row ends with the line that holds the stray quote. `opened` is where its cell's text starts. */
  private addStrayRow(text: string, base: number, from: number, opened: number): number {
    const stray = opened + text.slice(opened).replaceAll('""', '__').indexOf('"');
    const end = text.indexOf('\n', stray);
    const cell = this.bytes.toString('utf8', base + opened - 1, base + end).trimEnd();
    const cure = cell.includes('\\"')
      ? 'if a backslash escapes quotes here, set escape=\\'
      : 'write a quote inside quotes as ""';
    const detail = `the quotes in ${quote(cell)} do not pair; ${cure}`;
    this.refused.set(this.index.length / Row.Size, { code: 'malformed_csv', detail });
    this.addToIndex(base + from, base + end, this.line, this.cells.length);
    this.line += 1 + countOf('\n', text.slice(from, end));
    return end + 1;
  }

  private addToIndex(start: number, lineEnd: number, line: number, firstCell: number): void {
    let end = lineEnd;
    while (end > start && this.bytes[end - 1] === RETURN) end--;
    this.index.addPair(start, end);
    this.index.addPair(line, firstCell);
  }

  finish(): Split {
    const { position, line, refused, unescaped } = this;
    const bytes = this.bytes.subarray(0, position);
    const rows = { bytes, index: this.index.view(), cells: this.cells.view(), unescaped, refused };
    return { rows, length: position, line };
  }
}
