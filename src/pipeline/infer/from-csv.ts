import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { CellReaders, checkSpellingOptions, habitsOf } from '../csv/cells.js';
import type { DateReader } from '../csv/dates.js';
import type { CsvTableOptions } from '../csv/options.js';
import { cellText, columnTexts, Row, rowCount, rowPart } from '../csv/rows.js';
import { openTable } from '../csv/table.js';
import type { ByteSource } from '../split/byte-source.js';
import { addNumber, addText, classifyText, type Shape } from './shape.js';

/** Not `007`, `+47`, `555 123 456` or `12E3`, which are likelier codes than numbers. */
const LIKE_A_NUMBER = /^-?(?:0|[1-9]\d*)(?:(?:[.,]\d+)+(?:e[-+]?\d+)?|e[-+]\d+)?$/i;
const CODE = /^\s*[+0]\d+\s*$/;
const GROUPED_OR_COMMA = /,|\..*\./;
/** `1,099.00` and `1 099,00` have one reading, whatever the separator. */
const GROUPED_FRACTION = /^-?[1-9]\d{0,2}([,.'\u2019\s])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+$/;

/** The shape of a CSV file's rows. A column whose cells are of several kinds, or ambiguous, is text. */
export async function shapeOfCsv(input: ByteSource, options: CsvTableOptions, skipsBad: boolean): Promise<Shape> {
  checkSpellingOptions(options);
  const table = await openTable(input, options);
  if (table === undefined) return { count: 0 };
  const { header, dialect } = table;
  const columns = header.map((): Shape => ({ count: 0 }));
  const object = { count: 0, fields: fieldsOf(header, columns) };
  // Between commas, `"1,234"` and `1.234.567` may as well be a list or a version.
  const readsLocalNumbers = dialect.separator !== ',' || options.locale !== undefined;
  let readers: CellReaders | undefined;
  for await (const { rows } of table.slices) {
    readers ??= new CellReaders(options, dialect.separator, () => {
      const cells = columnTexts(rows, [...header.keys()]);
      return habitsOf(cells, cells);
    });
    for (let row = 0; row < rowCount(rows); row++) {
      const problem = rows.refused.get(row);
      if (problem && skipsBad) continue;
      if (problem) {
        const detail = `line ${rowPart(rows, row, Row.Line)}: ${problem.detail}`;
        throw new GatewayError(problem.code, detail, { record: object.count });
      }
      object.count++;
      for (let column = 0; column < columns.length; column++) {
        observe(columns[column]!, cellText(rows, row, column), readers, readsLocalNumbers);
      }
    }
  }
  return { count: object.count, object };
}

function fieldsOf(header: string[], columns: Shape[]): Map<string, Shape> {
  const fields = new Map<string, Shape>();
  if (header.every((name) => name === '' || LIKE_A_NUMBER.test(name))) {
    throw new GatewayError('malformed_csv', `expected a header row of names, found ${quote(header.join(','))}`);
  }
  for (const [index, name] of header.entries()) {
    if (fields.has(name)) throw new GatewayError('duplicate_field', `two columns are named ${quote(name)}`);
    if (name !== '') fields.set(name, columns[index]!);
  }
  return fields;
}

function observe(shape: Shape, cell: string | null, readers: CellReaders, readsLocalNumbers: boolean): void {
  shape.count++;
  if (cell === null) shape.hasNull = true;
  else if (shape.text?.kind === 'text') shape.hasCode ||= CODE.test(cell);
  else if (cell.trim() === '') shape.hasNull = true;
  else if (!addTyped(shape, cell.trim(), readers, readsLocalNumbers)) {
    Object.assign(shape, { hasBoolean: false, numbers: undefined, text: { kind: 'text', fractionDigits: 0 } });
    shape.hasCode = CODE.test(cell);
  }
}

function classifyCell(text: string, dates: DateReader): Shape['text'] {
  const asWritten = classifyText(text);
  if (asWritten.kind !== 'text' && dates.patterns.length === 0) return asWritten;
  return classifyText((text.includes(':') ? dates.timestamp(text) : dates.date(text)) ?? '');
}

/** Returns whether the cell is a boolean, a number or a date, like those above it. */
function addTyped(shape: Shape, text: string, { numbers, dates }: CellReaders, readsLocalNumbers: boolean): boolean {
  try {
    const isNumber =
      (LIKE_A_NUMBER.test(text) && (readsLocalNumbers || !GROUPED_OR_COMMA.test(text))) || GROUPED_FRACTION.test(text);
    const number = isNumber ? numbers.read(text, false) : undefined;
    if (number !== undefined) addNumber(shape, number);
    else if (/^(?:true|false)$/i.test(text)) shape.hasBoolean = true;
    else addText(shape, classifyCell(text, dates));
  } catch (error) {
    if (error instanceof GatewayError) return false;
    throw error;
  }
  return (
    shape.text?.kind !== 'text' && Number(!!shape.hasBoolean) + Number(!!shape.numbers) + Number(!!shape.text) === 1
  );
}
