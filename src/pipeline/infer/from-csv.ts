import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { cellText, scannedRow } from '../../codec/csv/scanner.js';
import { Fault } from '../../codec/fault.js';
import { type Conventions, conventionsOf, NO_CONVENTIONS } from '../csv/conventions.js';
import type { DateReader } from '../csv/dates.js';
import type { CsvReadOptions } from '../csv/options.js';
import { BodyRows } from '../csv/rows.js';
import { isCode, Spelling } from '../csv/spelling.js';
import { openTable } from '../csv/split.js';
import { checkTitle } from '../csv/title.js';
import type { CsvSegment } from '../job.js';
import type { ByteSource } from '../split/byte-source.js';
import { headerByShape } from './csv-header.js';
import { addNumber, addText, classifyText, mergeShapes, type Shape } from './shape.js';
import { recordOfShape } from './shape-type.js';

/** Not `007`, `+47`, `555 123 456` or `12E3`, which are likelier codes than numbers. */
const LIKE_A_NUMBER = /^-?(?:0|[1-9]\d*)(?:(?:[.,]\d+)+(?:e[-+]?\d+)?|e[-+]\d+)?$/i;
const GROUPED_OR_COMMA = /,|\..*\./;
/** `1,099.00` and `1 099,00` have one reading, whatever the separator. */
const GROUPED_FRACTION = /^-?[1-9]\d{0,2}([,.'\u2019\s])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+$/;

/** What a file may turn out to show of its numbers, and of its dates: nothing, one way, the other, or both. */
const POSSIBLE: Conventions[] = [
  NO_CONVENTIONS,
  { marks: ['.'], orders: ['day-first'] },
  { marks: [','], orders: ['month-first'] },
  { marks: ['.', ','], orders: ['day-first', 'month-first'] },
];

/** Only columns of numbers or dates are evidence, and which those are is known only at the end of the file. */
interface Column {
  /** The cells that have one reading. */
  sure: Shape;
  /** The others, as each of `POSSIBLE` reads them. */
  unsure: Shape[];
}

/** The shape of a CSV file's rows. A column whose cells are of several kinds, or ambiguous, is text. */
export async function shapeOfCsv(input: ByteSource, options: CsvReadOptions, skipsBad: boolean): Promise<Shape> {
  const table = await openTable(input, options, headerByShape(options.skipRows !== undefined));
  if (table === undefined) return { count: 0 };
  const { header } = table;
  const observer = new CellObserver(options, header.dialect.separator);
  const columns = header.names.map((): Column => ({ sure: { count: 0 }, unsure: [] }));
  let first: CsvSegment | undefined;
  let count = 0;
  for await (const segment of table.segments) {
    first ??= segment;
    for (const rows = new BodyRows(segment); rows.advance(); ) {
      const fault = rows.fault();
      if (fault && skipsBad && !scannedRow.isUnclosed) continue;
      if (fault) throw new GatewayError(fault.code, `line ${rows.line}: ${fault.detail}`, { record: count });
      count++;
      for (let column = 0; column < columns.length; column++) observer.observe(columns[column]!, cellText(column));
    }
  }
  const object = { count, fields: fieldsOf(header.names, settle(columns, first)) };
  if (header.title) checkTitle(header, recordOfShape(object, 'Row'), options, observer.spellings[0]!);
  return { count, object };
}

function fieldsOf(names: string[], shapes: Shape[]): Map<string, Shape> {
  const fields = new Map<string, Shape>();
  for (const [index, name] of names.entries()) {
    if (fields.has(name)) throw new GatewayError('duplicate_field', `two columns are named ${quote(name)}`);
    if (name !== '') fields.set(name, shapes[index]!);
  }
  return fields;
}

/** Finds the types under which the reader will see the very conventions that those types were found by. */
function settle(columns: Column[], first: CsvSegment | undefined): Shape[] {
  const under = ({ sure, unsure }: Column, index: number): Shape =>
    ofOneKind(mergeShapes(structuredClone([sure, unsure[index] ?? { count: 0 }])));
  let shapes = columns.map((column) => (isText(under(column, 1)) ? under(column, 2) : under(column, 1)));
  // A column that turns to text takes its evidence with it, which may leave another one ambiguous.
  for (let isSettled = !columns.some(({ unsure }) => unsure.length > 0); !isSettled; ) {
    const typed = [...shapes.keys()].filter((column) => first!.names[column] !== '' && !isText(shapes[column]!));
    const numbers = typed.filter((column) => shapes[column]!.numbers);
    const { marks, orders } = conventionsOf(first!, { numbers, dates: typed.filter((column) => shapes[column]!.text) });
    const byMarks = POSSIBLE.findIndex((possible) => `${possible.marks}` === `${marks}`);
    const byOrders = POSSIBLE.findIndex((possible) => `${possible.orders}` === `${orders.toSorted()}`);
    shapes = shapes.map((shape, at) =>
      isText(shape) ? shape : under(columns[at]!, shape.numbers ? byMarks : byOrders),
    );
    isSettled = !typed.some((column) => isText(shapes[column]!));
  }
  return shapes.map((shape, column) => ({ ...shape, hasCode: columns[column]!.sure.hasCode }));
}

function isText({ text }: Shape): boolean {
  return text?.kind === 'text';
}

function ofOneKind(shape: Shape): Shape {
  const kinds = Number(!!shape.hasBoolean) + Number(!!shape.numbers) + Number(!!shape.text);
  if (kinds <= 1) return shape;
  return Object.assign(shape, { hasBoolean: false, numbers: undefined, text: { kind: 'text', fractionDigits: 0 } });
}

class CellObserver {
  readonly spellings: Spelling[];
  private readonly readsLocalNumbers: boolean;
  private wasAmbiguous = false;

  constructor(options: CsvReadOptions, separator: string) {
    // Between commas, `"1,234"` and `1.234.567` may as well be a list or a version.
    this.readsLocalNumbers = separator !== ',' || options.locale !== undefined;
    this.spellings = POSSIBLE.map(
      (conventions) =>
        new Spelling(options, separator, () => {
          this.wasAmbiguous = true;
          return conventions;
        }),
    );
  }

  observe({ sure, unsure }: Column, cell: string | null): void {
    sure.count++;
    const text = cell?.trim();
    if (cell === null || (!text && !isText(sure))) sure.hasNull = true;
    if (!text) return;
    sure.hasCode ||= isCode(text.trim());
    if (isText(sure)) return;
    this.wasAmbiguous = false;
    const value = this.read(text, this.spellings[0]!);
    if (!this.wasAmbiguous) {
      add(sure, value);
      return;
    }
    for (const [index, spelling] of this.spellings.entries()) {
      unsure[index] ??= { count: 0 };
      add(unsure[index], this.read(text, spelling));
    }
  }

  private read(text: string, { numbers, dates }: Spelling): CellValue {
    try {
      const isLocal = GROUPED_OR_COMMA.test(text);
      const isNumber =
        (LIKE_A_NUMBER.test(text) && (this.readsLocalNumbers || !isLocal)) || GROUPED_FRACTION.test(text);
      const number = isNumber ? numbers.read(text, false) : undefined;
      return number ?? (/^(?:true|false)$/i.test(text) || classifyCell(text, dates));
    } catch (error) {
      if (error instanceof Fault) return classifyText('');
      throw error;
    }
  }
}

/** A number as JSON writes it, any boolean, or a kind of text. */
type CellValue = string | true | Shape['text'];

function add(shape: Shape, value: CellValue): void {
  if (typeof value === 'string') addNumber(shape, value);
  else if (value === true) shape.hasBoolean = true;
  else addText(shape, value);
  ofOneKind(shape);
}

function classifyCell(text: string, dates: DateReader): Shape['text'] {
  const asWritten = classifyText(text);
  if (asWritten.kind !== 'text' && !dates.hasPatterns) return asWritten;
  return classifyText((text.includes(':') ? dates.timestamp(text) : dates.date(text)) ?? '');
}
