import type { Problem } from '../../base/errors.js';
import { didYouMean } from '../../base/hints.js';
import { readCsvRecord } from '../../codec/csv/reader.js';
import { cellText, scannedRow, scanRow } from '../../codec/csv/scanner.js';
import type { Reader } from '../../codec/plan.js';
import { bindColumns, type Columns } from '../csv/columns.js';
import { type Conventions, conventionsOf } from '../csv/conventions.js';
import { BodyRows } from '../csv/rows.js';
import { Spelling } from '../csv/spelling.js';
import type { FileHeader, Segment } from '../job.js';
import type { Cursor } from './cursor.js';

const NULL_WORD = /^(?:null|none|nil|n\/?a|#n\/a|\\n|nan|nat|-)$/i;

export class CsvCursor extends BodyRows implements Cursor {
  readonly needsHeader = true;
  frame = 0;
  #columns: Columns | undefined = undefined;
  readonly #spelling = new Spelling(this.segment.options, this.segment.dialect.separator, () => this.#conventions());

  readonly #indexBefore = (this.segment.firstRow ?? 0) - 1;

  get index(): number {
    return this.#indexBefore + this.count;
  }

  read(reader: Reader | undefined): void {
    this.#columns ??= bindColumns(reader!.node, this.segment.names, this.segment.options);
    const fault = this.fault();
    if (fault !== undefined) throw fault;
    readCsvRecord(reader!, this.#columns.root, this.#spelling);
  }

  /** A segment that comes without them is the whole input, and is searched only once a cell is ambiguous. */
  #conventions(): Conventions {
    const { segment } = this;
    if (segment.conventions === undefined) {
      segment.conventions = conventionsOf(segment, this.#columns!.evidence);
      scanRow(this.start);
    }
    return segment.conventions;
  }

  skip(): boolean {
    return !scannedRow.isUnclosed && !this.hasOtherHeader;
  }

  locate(): number {
    return this.segment.offset + this.start;
  }

  describe({ code, path = '', detail }: Problem): string {
    if (scannedRow.isUnclosed) return detail;
    const key = pathKey(path);
    const column = this.#columns?.leaves.findIndex((leaf) => leaf && key.startsWith(pathKey(leaf.path))) ?? -1;
    const cell = cellText(column)?.trim();
    const where = `line ${this.line}${column < 0 ? '' : `, column ${column + 1}`}`;
    if (code === 'missing_field' && column < 0) {
      return `${where}: the field is required and the header has no such column${didYouMean(path, this.segment.names)}`;
    }
    if (code === 'missing_field' && !cell) return `${where}: the field is required and its cell is empty`;
    const cure = cell && NULL_WORD.test(cell) ? `; if that stands for no value, set nullValue=${cell}` : '';
    return `${where}: ${detail}${cure}`;
  }

  header(): FileHeader {
    const { names, dialect } = this.segment;
    return { csv: { names, dialect, conventions: this.#conventions() } };
  }

  rest(): Segment | undefined {
    if (this.start >= this.bytes.length) return undefined;
    return { ...this.segment, next: this.start, line: this.line, firstRow: this.index };
  }
}

/** One spelling for `a["k"]` and `a.k`, and for a Protobuf field's two names. */
function pathKey(path: string): string {
  return `${path
    .replaceAll('[', '.')
    .replace(/["\]_]/g, '')
    .toLowerCase()}.`;
}
