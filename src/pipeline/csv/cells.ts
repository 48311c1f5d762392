import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { CellForm } from '../../codec/csv/cells.js';
import { timeZoneOf } from '../../codec/text/time-zone.js';
import { wrappedType } from '../../schema/mapping/wrappers.js';
import { describeType, type EnumType, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import { DateReader, datePatterns, isEpoch, type Order, ordersShownBy } from './dates.js';
import { type DecimalMark, marksShownBy, NumberReader } from './numbers.js';
import type { CsvOptions } from './options.js';

/** Turns a cell into JSON text. Text that it cannot read goes on as a string, for the codec to refuse. */
type Respell = (cell: string) => string;

export interface CellReader {
  /** Which cells can do without `read`. */
  form: CellForm;
  read: Respell;
}

/** How the first rows of a file spell numbers and dates, where they leave no doubt. */
export interface Habits {
  marks: DecimalMark[];
  orders: Order[];
}

const BOOLEANS = new Map([
  ...['true', 't', 'yes', 'y', '1'].map((word) => [word, 'true'] as const),
  ...['false', 'f', 'no', 'n', '0'].map((word) => [word, 'false'] as const),
]);
const NOT_FINITE = /^(?:(nan)|([-+]?)inf(?:inity)?)$/i;
const INTEGER = /^-?\d+$/;
const FRACTION_DIGITS = { millis: 3, micros: 6, nanos: 9 };

/** The type whose spelling a cell follows: without its null, and without a Protobuf wrapper. */
export function cellType(type: Type): Type {
  const bare = withoutNull(type);
  return (bare.kind === 'record' && bare.protobuf && wrappedType(bare)) || bare;
}

export function habitsOf(numbers: string[], dates: string[]): Habits {
  return { marks: marksShownBy(numbers), orders: ordersShownBy(dates) };
}

/** What a column of this type can show of the file's habits. */
export function evidenceOf(type: Type): 'number' | 'date' | undefined {
  const name = spellingOf(cellType(type));
  if (/^(?:u?int|u?long|float|double|(?:big-)?decimal)$/.test(name)) return 'number';
  return /^date$|timestamp/i.test(name) ? 'date' : undefined;
}

function spellingOf(type: Type): string {
  if (type.kind === 'record') return isWellKnown(type, 'Timestamp|Duration|FieldMask|Value') ? type.name : 'record';
  return ('logical' in type && type.logical?.name) || type.kind;
}

function isWellKnown(type: RecordType, names: string): boolean {
  return type.protobuf !== undefined && new RegExp(`^google\\.protobuf\\.(?:${names})$`).test(type.name);
}

/** The readers of one file's cells, which share what the file shows of its numbers and dates. */
export class CellReaders {
  readonly numbers: NumberReader;
  readonly dates: DateReader;

  /** `findHabits` is called at most once, and only if a cell is ambiguous. */
  constructor(
    private readonly options: CsvOptions & { timeZone?: string },
    separator: string,
    findHabits: () => Habits,
  ) {
    let habits: Habits | undefined;
    const shown = (): Habits => {
      habits ??= findHabits();
      return habits;
    };
    this.numbers = new NumberReader(options.locale, separator, () => shown().marks);
    this.dates = new DateReader(options, () => shown().orders);
  }

  readerFor(declared: Type): CellReader {
    const { numbers, dates } = this;
    const type = cellType(declared);
    const unlessPatterned = (form: CellForm): CellForm => (dates.patterns.length > 0 ? CellForm.None : form);
    if (type.kind === 'enum') return { form: CellForm.Symbol, read: enumReader(type) };
    if (type.kind === 'union') return { form: CellForm.None, read: (cell) => jsonOrText(cell, type.branches) };
    const spelling = spellingOf(type);
    switch (spelling) {
      case 'string':
        return { form: CellForm.Text, read: JSON.stringify };
      case 'boolean':
        return { form: CellForm.Boolean, read: orText((text) => BOOLEANS.get(text.toLowerCase())) };
      case 'int':
      case 'long':
      case 'uint':
      case 'ulong':
        return { form: CellForm.Number, read: orText((text) => numbers.read(text, true)) };
      case 'float':
      case 'double':
        return { form: CellForm.Number, read: orText((text) => numbers.read(text, false) ?? notFinite(text)) };
      case 'decimal':
      case 'big-decimal':
        return { form: CellForm.Number, read: orText((text) => numbers.read(text, false)) };
      case 'date':
        return { form: unlessPatterned(CellForm.Date), read: this.dateReader() };
      case 'time-millis':
      case 'time-micros':
        return { form: CellForm.None, read: orText((text) => quoted(dates.time(text))) };
      case 'google.protobuf.Timestamp':
        return {
          form: unlessPatterned(CellForm.Rfc3339),
          read: orText((text) => quoted(this.withOffset(dates.timestamp(text)))),
        };
      case 'google.protobuf.Value':
        return { form: CellForm.None, read: (cell) => (parseJson(cell) === undefined ? JSON.stringify(cell) : cell) };
      case 'record':
      case 'array':
      case 'map':
      case 'duration':
        return { form: CellForm.None, read: (cell) => jsonCell(cell, type) };
      default:
        return spelling.includes('timestamp-')
          ? { form: unlessPatterned(CellForm.Timestamp), read: this.timestampReader(spelling) }
          : { form: CellForm.Word, read: orText(() => undefined) };
    }
  }

  private dateReader(): Respell {
    const epoch = isEpoch(this.options.dateFormat);
    return orText((text) => {
      if (epoch && INTEGER.test(text)) return this.numbers.read(text, true);
      return quoted(this.dates.date(text)) ?? refuseBareNumber(text, 'dateFormat', 'days');
    });
  }

  private timestampReader(logicalName: string): Respell {
    const unit = logicalName.slice(logicalName.lastIndexOf('-') + 1) as keyof typeof FRACTION_DIGITS;
    // From 2001 to 2286 a count of seconds has ten digits, so the length of a count tells its unit.
    const counted = isEpoch(this.options.timestampFormat)
      ? INTEGER
      : new RegExp(`^\\d{${10 + FRACTION_DIGITS[unit]}}$`);
    return orText((text) => {
      if (counted.test(text)) return this.numbers.read(text, true);
      return quoted(this.dates.timestamp(text)) ?? refuseBareNumber(text, 'timestampFormat', unit);
    });
  }

  /** ProtoJSON demands an offset, which people leave out. */
  private withOffset(timestamp: string | undefined): string | undefined {
    if (timestamp === undefined || /(?:Z|[-+]\d\d:\d\d)$/.test(timestamp)) return timestamp;
    const local = Date.parse(`${timestamp}Z`);
    // For a date that does not exist, the codec has the better message.
    if (Number.isNaN(local)) return `${timestamp}Z`;
    const zone = timeZoneOf(this.options.timeZone ?? 'UTC');
    const offset = zone.offsetForLocal(Math.floor(local / 1000));
    if (offset === undefined || offset % 60 !== 0) {
      throw new GatewayError(
        'ambiguous_value',
        `${quote(timestamp)} is not one instant in ${zone.name}; add an offset`,
      );
    }
    return `${timestamp}${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset) * 1000).toISOString().slice(11, 16)}`;
  }
}

export function checkSpellingOptions(options: CsvOptions): void {
  const { locale } = options;
  datePatterns(options);
  if (locale === undefined) return;
  let known = false;
  try {
    known = Intl.NumberFormat.supportedLocalesOf(locale).length > 0;
  } catch {
    // A malformed tag gets the same advice as an unknown one.
  }
  if (!known)
    throw new GatewayError('invalid_option', `locale ${quote(locale)} is no language tag like en-US or de-DE`);
}

function orText(read: (text: string) => string | undefined): Respell {
  return (cell) => {
    const text = cell.trim();
    return read(text) ?? JSON.stringify(text);
  };
}

function quoted(text: string | undefined): string | undefined {
  return text && `"${text}"`;
}

function notFinite(text: string): string | undefined {
  const match = NOT_FINITE.exec(text);
  if (match === null) return undefined;
  return match[1] ? '"NaN"' : `"${match[2] === '-' ? '-' : ''}Infinity"`;
}

function refuseBareNumber(text: string, option: string, unit: string): undefined {
  if (!/^-?\d+(?:[.,]\d+)?$/.test(text)) return undefined;
  throw new GatewayError(
    'ambiguous_value',
    `${quote(text)} may be a spreadsheet's day number or a count since 1970; ` +
      `save the column as dates, or set ${option} to its pattern, or to epoch if it counts ${unit} since 1970`,
  );
}

function enumReader(type: EnumType): Respell {
  const exact = new Set(type.symbols);
  const byLowerCase = new Map<string, string | undefined>();
  for (const symbol of type.symbols) {
    const key = symbol.toLowerCase();
    byLowerCase.set(key, byLowerCase.has(key) ? undefined : JSON.stringify(symbol));
  }
  return orText((text) => {
    if (exact.has(text)) return undefined;
    return type.protobuf && /^-?(?:0|[1-9]\d*)$/.test(text) ? text : byLowerCase.get(text.toLowerCase());
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The cell goes on as it was written, so numbers stay exact. Parsing proves that it cannot reach outside its field. */
function jsonCell(cell: string, type: Type): string {
  if (parseJson(cell) !== undefined) return cell;
  const form = type.kind === 'array' ? 'JSON, as in ["a","b"]' : 'a JSON object, or as dotted columns';
  throw new GatewayError('type_mismatch', `expected ${describeType(type)} as ${form}; found ${quote(cell)}`);
}

/** A cell of a union is JSON if some branch takes that kind of JSON, and otherwise text. */
function jsonOrText(cell: string, branches: Type[]): string {
  const value = parseJson(cell);
  const takes = (branch: Type): boolean => {
    if (typeof value === 'number') return evidenceOf(branch) === 'number';
    if (typeof value === 'boolean') return branch.kind === 'boolean';
    return Array.isArray(value) ? branch.kind === 'array' : value !== undefined && value !== null;
  };
  return branches.some(takes) ? cell : JSON.stringify(cell);
}
