import { isUtf8 } from 'node:buffer';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { type CsvDialect, cells, cellText, scannedRow, scanRow, useDialect } from '../../codec/csv/scanner.js';
import { loadInput } from '../../codec/transcode.js';
import { asBuffer } from '../bytes.js';
import type { CsvSegment } from '../job.js';

export const NOT_UTF8 = 'the text is not UTF-8; save it as UTF-8, or name its encoding, as in encoding=windows-1252';

export function malformedCsv(detail: string): GatewayError {
  return new GatewayError('malformed_csv', detail);
}

export function rowTooLong(line: number, limits: Limits): GatewayError {
  return limitExceeded(
    `the row on line ${line}, which may hold a quote that is never closed,`,
    'maxRecordBytes',
    limits,
  );
}

/** Quotes survive scanning only after a space, as in `"a", "b"`, or a byte order mark. */
export function headerName(cell: string | null): string {
  return (cell ?? '').replace(/^[ \uFEFF]+"(.*)"$/, '$1').trim();
}

/** Steps through the rows that are not blank. They lie in the codec's memory, so nothing may be awaited meanwhile. */
export class CsvRows {
  start = 0;
  end = 0;
  line = 0;
  /** How many rows were passed, blank ones and this one included. */
  count = 0;

  constructor(
    readonly bytes: Uint8Array,
    dialect: CsvDialect,
    public next: number,
    public nextLine: number,
  ) {
    loadInput(bytes);
    useDialect(dialect, bytes.length);
  }

  advance(): boolean {
    while (this.step()) if (!scannedRow.isBlank) return true;
    return false;
  }

  /** Moves to the next row, blank or not. */
  step(): boolean {
    this.start = this.next;
    this.line = this.nextLine;
    if (this.start >= this.bytes.length) return false;
    this.next = scanRow(this.start);
    this.end = scannedRow.end;
    this.nextLine += scannedRow.lineCount;
    this.count++;
    return true;
  }

  /** Whether the row would be the same if more input followed. A line end takes up to three bytes. */
  isWhole(): boolean {
    return this.end + 3 <= this.bytes.length;
  }

  text(start = this.start): string {
    return asBuffer(this.bytes).toString('utf8', start, this.end);
  }
}

/** The rows below a header. */
export class BodyRows extends CsvRows {
  /** The rows below another header have other columns, so none of them can be read. */
  protected hasOtherHeader = false;
  readonly #isAllUtf8: boolean;
  readonly #width: number;
  readonly #allowedOthers: number;
  readonly #unnamed: number[];
  /** A bit for the length of each name, by its first letter, so that few rows need comparing with the header. */
  readonly #nameLengths = new Int32Array(32);

  constructor(protected readonly segment: CsvSegment) {
    super(segment.bytes, segment.dialect, segment.next, segment.line);
    const { names, options } = segment;
    this.#isAllUtf8 = isUtf8(this.bytes);
    this.#width = names.findLastIndex((name) => name !== '') + 1;
    this.#allowedOthers = this.#width > 2 ? 1 : 0;
    this.#unnamed = options.unknownFields === 'reject' ? [...names.keys()].filter((at) => names[at] === '') : [];
    for (const name of names) this.#nameLengths[Buffer.from(name)[0]! & 31]! |= 1 << Buffer.byteLength(name);
  }

  /** Why the row does not fit the header, the encoding or the limit. */
  fault(): GatewayError | undefined {
    const { names, dialect, options } = this.segment;
    const { cellCount, filledCount, badQuote } = scannedRow;
    if (this.end - this.start > options.limits.maxRecordBytes) return rowTooLong(this.line, options.limits);
    if (badQuote >= 0) return this.#badQuote();
    if (!this.#isAllUtf8 && !isUtf8(this.bytes.subarray(this.start, this.end))) return malformedCsv(NOT_UTF8);
    if (this.#mayBeHeader()) {
      const fault = this.#headerFault();
      if (fault !== undefined) return fault;
    }
    if (cellCount < this.#width || filledCount > names.length) {
      const cure =
        cellCount < this.#width
          ? `is ${quote(this.text())} cut short?`
          : `a cell that holds ${quote(dialect.separator)} needs quotes`;
      return malformedCsv(`the row has ${cellCount} cells and the header has ${this.#width}; ${cure}`);
    }
    for (let at = 0; at < this.#unnamed.length && this.#unnamed[at]! < filledCount; at++) {
      const cell = cellText(this.#unnamed[at]!);
      if (!cell?.trim()) continue;
      const detail = `column ${this.#unnamed[at]! + 1} has no name but holds ${quote(cell)}; unknownFields=ignore skips it`;
      return new GatewayError('unknown_field', detail);
    }
    return undefined;
  }

  #badQuote(): GatewayError {
    if (scannedRow.isUnclosed) return malformedCsv(`a quote in the row on line ${this.line} is never closed`);
    const cell = this.text(scannedRow.badQuote);
    const cure = cell.includes('\\"')
      ? 'if a backslash escapes quotes here, set escape=\\'
      : 'write a quote inside quotes as ""';
    return malformedCsv(`the quotes in ${quote(cell)} do not pair; ${cure}`);
  }

  /** Whether all cells but one start like a name and have its length. */
  #mayBeHeader(): boolean {
    const { bytes } = this;
    let others = 0;
    for (let at = 0; at < 3 * Math.min(this.#width, scannedRow.cellCount); at += 3) {
      const first = bytes[cells[at]!]!;
      const length = cells[at + 1]! - cells[at]!;
      // Spaces or a byte order mark may come before a name.
      const isBare = length > 0 && first !== 0x20 && first !== 0xef;
      if (isBare && (this.#nameLengths[first & 31]! & (1 << length)) === 0 && ++others > this.#allowedOthers)
        return false;
    }
    // In a file of one column, the name is a likely value, unless it starts a file.
    return this.#width > 1 || !!cellText(0)?.startsWith('\uFEFF');
  }

  /** The header of a joined file holds the same names in any order and letter case, or all but one of them. */
  #headerFault(): GatewayError | undefined {
    const names = this.segment.names.slice(0, this.#width).map((name) => name.toLowerCase());
    const texts = Array.from({ length: scannedRow.filledCount }, (_, at) => headerName(cellText(at)).toLowerCase());
    if (`${texts}` === `${names}`) return malformedCsv('the row repeats the header; were several files joined?');
    const shared = new Set(texts.filter((text) => text !== '' && names.includes(text))).size;
    const isHeaderStated = this.segment.options.skipRows !== undefined;
    if (isHeaderStated || shared < Math.max(2, this.#width - this.#allowedOthers)) return undefined;
    this.hasOtherHeader = true;
    const cure = 'send joined files one by one, or if it is a record, state the one header with skipRows';
    return malformedCsv(`the row is a header with other columns than the first; ${cure}`);
  }
}
