import { quote } from '../../base/hints.js';
import { parseJsonIfValid } from '../../base/json.js';
import type { CsvSpelling } from '../../codec/csv/reader.js';
import { Fault } from '../../codec/fault.js';
import { isBase64 } from '../../codec/json/semantic.js';
import { changedValue, json } from '../../codec/json/style.js';
import { Kind, type Node } from '../../codec/node.js';
import { timeZoneOf } from '../../codec/text/time-zone.js';
import { describeType } from '../../schema/model.js';
import { cellForm, isNumber, unwrapped } from './columns.js';
import type { Conventions } from './conventions.js';
import { DateReader, isEpoch } from './dates.js';
import { NumberReader } from './numbers.js';
import type { CsvOptions } from './options.js';

const INTEGER = /^-?\d+$/;
const SHORTENED_BY_SPREADSHEET = /^-?\d[.,]\d{1,5}E\+1[1-9]$/;
const UNITS: Record<number, string> = { 0: 'days', 3: 'millis', 6: 'micros', 9: 'nanos' };

/** Reads the cells that are not spelt in the standard way. Unknown text goes on as a string, for the codec to refuse. */
export class Spelling implements CsvSpelling {
  readonly numbers: NumberReader;
  readonly dates: DateReader;
  readonly hasDatePatterns: boolean;

  /** `conventions` is called only if a cell is ambiguous. Refuses options that make no sense. */
  constructor(
    private readonly options: CsvOptions & { timeZone?: string },
    separator: string,
    conventions: () => Conventions,
  ) {
    this.numbers = new NumberReader(options.locale, separator, () => conventions().marks);
    this.dates = new DateReader(options, () => conventions().orders);
    this.hasDatePatterns = this.dates.hasPatterns;
  }

  respell(declared: Node, cell: string): string {
    const node = unwrapped(declared);
    switch (cell.trimStart().startsWith('{') ? node.form : cellForm(node)) {
      case Kind.String:
        return JSON.stringify(cell);
      case Kind.Union:
        return jsonOrText(cell, node);
      case Kind.Value:
        return parseJsonIfValid(cell) === undefined ? JSON.stringify(cell) : cell;
      case Kind.Record:
      case Kind.Message:
      case Kind.Wrapper:
      case Kind.Any:
      case Kind.Array:
      case Kind.Map:
      case Kind.Duration:
        return jsonCell(cell, node);
      default:
        return this.scalar(node, cell.trim()) ?? JSON.stringify(cell.trim());
    }
  }

  private scalar(node: Node, text: string): string | undefined {
    const { numbers, dates, options } = this;
    if (node.kind === Kind.Enum) return symbolOf(node, text);
    if (node.isImplied && node.form === Kind.Decimal && isBase64(text)) return undefined;
    if (node.isImplied && node.form !== Kind.Decimal && INTEGER.test(text)) return this.count(node, text);
    if (isNumber(node) && json.style.isExact && isCode(text))
      throw changedValue(`${quote(text)} is a code and no number`);
    if (isNumber(node) && node.form < Kind.Float && SHORTENED_BY_SPREADSHEET.test(text)) {
      const detail = `${quote(text)} is how a spreadsheet shortens a long number, whose last digits are lost`;
      throw new Fault('ambiguous_value', `${detail}; format the column as text there, and save it again`);
    }
    if (isNumber(node)) return numbers.read(text, node.form < Kind.Float) ?? notFinite(text);
    switch (cellForm(node)) {
      case Kind.Boolean:
        return /^(?:t|true|y|yes|1)$/i.test(text) ? 'true' : /^(?:f|false|n|no|0)$/i.test(text) ? 'false' : undefined;
      case Kind.Date:
        if (isEpoch(options.dateFormat) && INTEGER.test(text)) return numbers.read(text, true);
        return quoted(dates.date(text)) ?? refuseBareNumber(text, 'dateFormat', node);
      case Kind.Time:
        return quoted(dates.time(text));
      case Kind.Timestamp:
      case Kind.LocalTimestamp: {
        // From 2001 to 2286 a count of seconds has ten digits, so the length of a count tells its unit.
        const isCount = isEpoch(options.timestampFormat) || (text.length === 10 + node.scale && text[0] !== '-');
        if (isCount && INTEGER.test(text)) return numbers.read(text, true);
        return quoted(dates.timestamp(text)) ?? refuseBareNumber(text, 'timestampFormat', node);
      }
      case Kind.TimestampMessage:
        return quoted(this.withOffset(dates.timestamp(text)));
      default:
        return undefined;
    }
  }

  /** Where a date or a time is only implied, a whole number is the count that the schema declares. */
  private count(node: Node, text: string): string | undefined {
    if (node.form === Kind.Time) return text;
    const option = node.form === Kind.Date ? 'dateFormat' : 'timestampFormat';
    if (isEpoch(this.options[option])) return text;
    const spelt = node.form === Kind.Date ? this.dates.date(text) : this.dates.timestamp(text);
    if (spelt === undefined) return text;
    return this.options[option] === undefined ? refuseBareNumber(text, option, node) : quoted(spelt);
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
      throw new Fault('ambiguous_value', `${quote(timestamp)} is not one instant in ${zone.name}; add an offset`);
    }
    return `${timestamp}${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset) * 1000).toISOString().slice(11, 16)}`;
  }
}

/** Such as `007`, `+47` or `12E3`, which a number would not give back. */
export function isCode(text: string): boolean {
  return /^(?:\+\d+$|-?0\d|\d+e\d+$)/i.test(text);
}

function quoted(text: string | undefined): string | undefined {
  return text && `"${text}"`;
}

function notFinite(text: string): string | undefined {
  if (/^nan$/i.test(text)) return '"NaN"';
  return /^[-+]?inf(?:inity)?$/i.test(text) ? `"${text[0] === '-' ? '-' : ''}Infinity"` : undefined;
}

function refuseBareNumber(text: string, option: string, { scale }: Node): undefined {
  if (!/^-?\d+(?:[.,]\d+)?$/.test(text)) return undefined;
  throw new Fault(
    'ambiguous_value',
    `${quote(text)} may be a spreadsheet's day number or a count since 1970; ` +
      `save the column as dates, or set ${option} to its pattern, or to epoch if it counts ${UNITS[scale]} since 1970`,
  );
}

const symbolsByLowerCase = new WeakMap<Node, Map<string, string | undefined>>();

/** Letter case counts only between symbols that differ in nothing else. */
function symbolOf(node: Node, text: string): string | undefined {
  if ('protobuf' in node.type && node.type.protobuf && /^-?(?:0|[1-9]\d*)$/.test(text)) return text;
  let symbols = symbolsByLowerCase.get(node);
  if (symbols === undefined) {
    symbols = new Map();
    for (const symbol of node.symbolByName.texts) {
      symbols.set(symbol.toLowerCase(), symbols.has(symbol.toLowerCase()) ? undefined : symbol);
    }
    symbolsByLowerCase.set(node, symbols);
  }
  return quoted(symbols.get(text.toLowerCase()));
}

/** The cell goes on as it was written, so numbers stay exact. Parsing proves that it is one value and no more. */
function jsonCell(cell: string, { kind, type }: Node): string {
  if (parseJsonIfValid(cell) !== undefined) return cell;
  const form = kind === Kind.Array ? 'JSON, as in ["a","b"]' : 'a JSON object, or as dotted columns';
  throw new Fault('type_mismatch', `expected ${describeType(type)} as ${form}; found ${quote(cell)}`);
}

/** A cell of a union is JSON if some branch takes that kind of JSON, and otherwise text. */
function jsonOrText(cell: string, { branches }: Node): string {
  const value = parseJsonIfValid(cell);
  const takes = ({ node }: { node: Node }): boolean => {
    if (typeof value === 'number') return isNumber(node);
    if (typeof value === 'boolean') return node.kind === Kind.Boolean;
    return Array.isArray(value) ? node.kind === Kind.Array : value !== undefined && value !== null;
  };
  return branches.some(takes) ? cell : JSON.stringify(cell);
}
