import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import {
  type Condition,
  type Constant,
  compileFilter,
  digestOf,
  EQUAL,
  GREATER,
  integerOnTape,
  LESS,
  parseExactDecimal,
  semanticDigestOf,
  type Test,
} from '../../codec/dataset/row-filter.js';
import { type CodecOptions, compileReader } from '../../codec/plan.js';
import { SECONDS_PER_DAY } from '../../codec/text/calendar.js';
import { loadInput, readRecord } from '../../codec/transcode.js';
import { hashedUnder } from '../../schema/avro/identity.js';
import { fieldNamed, selectColumns } from '../../schema/avro/select.js';
import { describeType, type Field, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import { isImplied, type Meaning, semanticTypeOf } from '../../schema/semantic.js';
import { type DayRanges, mayLieIn, mustLieIn } from './day-ranges.js';
import { type Comparison, type FilterLiteral, type ParsedFilter, parseFilter } from './filter-syntax.js';

type IntegerConstant = Extract<Constant, { kind: 'integer' }>;
type Numerals = ReadonlyMap<string, readonly string[]>;

/** A condition, over a record of just the columns that it tests. */
export interface Filter {
  type: RecordType;
  condition: Condition;
}

/** `numerals` has the values of the folder columns that compare as numbers even where they are text. */
export function bindFilter(
  given: string | ParsedFilter,
  schema: RecordType,
  options: CodecOptions,
  numerals: Numerals = new Map(),
): Filter {
  const parsed = typeof given === 'string' ? parseFilter(given) : given;
  const type = selectColumns(schema, columnsOf(parsed));
  const bind = (condition: Condition<Comparison>): Condition =>
    'terms' in condition
      ? { op: condition.op, terms: condition.terms.map(bind) }
      : bindTest(condition, type, options, numerals);
  return { type, condition: bind(parsed) };
}

/**
 * Makes the test of whether `some` record in a folder may match, or `every` one must. It is given the columns that a
 * folder settles, as JSON, and the days of those that it only narrows. A test of any other column may pass or fail.
 */
export function folderTest(
  { type, condition }: Filter,
  options: CodecOptions,
  records: 'some' | 'every' = 'some',
): (known: Map<string, string>, days: DayRanges) => boolean {
  const paths = new Map(testsOf(condition).map(({ fields }) => [fields.join(), fields]));
  if ('terms' in condition && paths.size > 1) {
    const terms = condition.terms.map((term) => folderTest({ type, condition: term }, options, records));
    return (known, days) => terms[condition.op === 'and' ? 'every' : 'some']((term) => term(known, days));
  }
  // Tests of one column, such as a long IN, are made together.
  const fields = fieldsOnPath(type, [...paths.values()][0] as number[]);
  const path = fields.map(({ name }) => name).join('.');
  const field = fields.at(-1) as Field;
  const record: RecordType = { kind: 'record', name: 'Folder', fields: [{ name: 'value', type: field.type }] };
  const ofValue = (part: Condition): Condition =>
    'terms' in part ? { op: part.op, terms: part.terms.map(ofValue) } : { ...part, fields: [0] };
  const passes = compileFilter(compileReader('json', record, options).node, ofValue(condition));
  const liesIn = records === 'some' ? mayLieIn : mustLieIn;
  return (known, days) => {
    const value = known.get(path);
    if (value !== undefined) return readOntoTape(`{"value":${value}}`, record, options) ? records === 'some' : passes();
    const range = days.get(path);
    const byDays = (part: Condition): boolean =>
      'terms' in part ? part.terms[part.op === 'and' ? 'every' : 'some'](byDays) : liesIn(range, field.type, part);
    return byDays(condition);
  };
}

/** The keys of the only values of a column that can pass, if the filter lists them. Whole numbers and text have keys. */
export function keysAskedFor({ type, condition }: Filter, column: Field): Set<string> | undefined {
  const { kind } = withoutNull(column.type);
  const keysOf = (part: Condition): string[] | undefined => {
    if ('terms' in part) {
      const lists = part.terms.map(keysOf);
      if (part.op === 'and') return lists.find((keys) => keys !== undefined);
      return lists.includes(undefined) ? undefined : (lists as string[][]).flat();
    }
    if (part.op !== 'compare' || part.accepts !== EQUAL) return undefined;
    if (type.fields[part.fields[0] as number]?.name !== column.name) return undefined;
    const { constant } = part;
    if (constant.kind === 'integer' && (kind === 'int' || kind === 'long')) return [String(constant.value)];
    if (constant.kind !== 'bytes' || (kind !== 'string' && kind !== 'enum')) return undefined;
    return [JSON.stringify(Buffer.from(constant.value).toString())];
  };
  const keys = keysOf(condition);
  return keys && new Set(keys);
}

/** The key of a value, as `keysAskedFor` gives it. Undefined if it has none, or is not of the type. */
export function keyOfValue(json: string, type: Type, options: CodecOptions): string | undefined {
  const present = withoutNull(type);
  if (readOntoTape(json, present, options)) return undefined;
  if (present.kind === 'int' || present.kind === 'long') return String(integerOnTape());
  return json.startsWith('"') ? json : undefined;
}

function testsOf(condition: Condition): Test[] {
  return 'terms' in condition ? condition.terms.flatMap(testsOf) : [condition];
}

/** The same filter, with a digest in place of each value that it asks for by equality. */
export function withDigests(parsed: ParsedFilter, { type, condition }: Filter, salt: string): ParsedFilter {
  if ('terms' in parsed) {
    const bound = 'terms' in condition ? condition.terms : [];
    const terms = parsed.terms.map((term, at) => withDigests(term, { type, condition: bound[at] as Condition }, salt));
    return { op: parsed.op, terms };
  }
  if (parsed.op !== 'compare' || condition.op !== 'compare' || parsed.accepts !== EQUAL) return parsed;
  const { constant, fields } = condition;
  if (constant.kind === 'digest' || (constant.kind === 'integer' && constant.hasFraction)) return parsed;
  if (constant.kind === 'moment' || constant.kind === 'decimal') {
    return { ...parsed, literal: { kind: 'digest', text: `${salt} ${semanticDigestOf(constant, salt)}` } };
  }
  const value = constant.kind === 'orders' ? Buffer.from(parsed.literal.text) : constant.value;
  const scale = scaleOf(withoutNull((fieldsOnPath(type, fields).at(-1) as Field).type));
  return { ...parsed, literal: { kind: 'digest', text: `${salt} ${digestOf(value, scale, salt)}` } };
}

export function fieldsOnPath(record: RecordType, indexes: readonly number[]): Field[] {
  let type: Type = record;
  return indexes.map((index) => {
    const field = (type as RecordType).fields[index] as Field;
    type = withoutNull(field.type);
    return field;
  });
}

/** How many digits of a column's integers are a fraction: of one for a decimal, and of a second for a time. */
function scaleOf(type: Type): number {
  const logical = 'logical' in type ? type.logical : undefined;
  if (logical?.name === 'decimal') return logical.scale;
  return { millis: 3, micros: 6, nanos: 9 }[logical?.name.split('-').at(-1) ?? ''] ?? 0;
}

/** Returns the error, if the JSON is not of the type. */
function readOntoTape(json: string, type: Type, options: CodecOptions): GatewayError | undefined {
  const bytes = Buffer.from(json);
  const reader = compileReader('json', type, { ...options, json: 'plain' });
  try {
    loadInput(bytes);
    readRecord(reader, 0, bytes.length);
    return undefined;
  } catch (error) {
    if (error instanceof GatewayError) return error;
    throw error;
  }
}

function columnsOf(condition: Condition<Comparison>): string[] {
  return 'terms' in condition ? condition.terms.flatMap(columnsOf) : [condition.column.join('.')];
}

function bindTest(comparison: Comparison, record: RecordType, options: CodecOptions, numerals: Numerals): Test {
  const path = comparison.column.join('.');
  const refuse = (cause: string): GatewayError => new GatewayError('invalid_option', `filter: \`${path}\` ${cause}`);
  let type: Type = record;
  let isHashed = false;
  const fields = comparison.column.map((name) => {
    const outer: Type = type;
    if (outer.kind !== 'record') throw refuse(`lies inside ${describeType(outer)}; serdegate sql can look there`);
    const field = fieldNamed(outer, name) as Field;
    type = withoutNull(field.type);
    isHashed = hashedUnder(field) !== undefined;
    return outer.fields.indexOf(field);
  });
  if (comparison.op !== 'compare') return { fields, op: comparison.op };
  const { literal, accepts } = comparison;
  if (literal.kind === 'hash') throw refuse('is not a hashed column, so compare it with the value itself');
  if (isHashed && literal.kind !== 'digest' && !/^[\da-f]{64}$/.test(literal.text))
    throw refuse("is hashed, so write the value as hash('…')");
  const values = numerals.get((record.fields[fields[0] as number] as Field).name);
  // Quotes ask for one spelling, so `= '01067'` does not find 1067. No such reading exists for an order.
  const asksForSpelling = literal.kind === 'text' && (accepts === EQUAL || accepts === (LESS | GREATER));
  const orders = values && isText(type) && !asksForSpelling ? ordersOf(values, literal.text) : undefined;
  const constant = orders ?? constantOf(literal, type, options);
  if (typeof constant === 'string') throw refuse(`is ${describeType(type)}, ${constant}`);
  return { fields, op: 'compare', accepts, constant };
}

function isText(type: Type): boolean {
  return type.kind === 'string';
}

/** How each of a column's values stands to a number, exactly. Undefined if `text` is no number. */
function ordersOf(values: readonly string[], text: string): Constant | undefined {
  // At this scale no number that a folder's name can spell has a fraction left.
  const scale = 1300;
  const number = scaled(text, scale);
  if (number === undefined) return undefined;
  const orderOf = (value: string): number => {
    const difference = (scaled(value, scale) as typeof number).value - number.value;
    return difference < 0n ? LESS : difference > 0n ? GREATER : EQUAL;
  };
  return { kind: 'orders', value: new Map(values.map((value) => [value, orderOf(value)])) };
}

/** The literal in the units of a column's type, or the reason that it has none. */
function constantOf({ kind, text }: FilterLiteral, type: Type, options: CodecOptions): Constant | string {
  const logical = 'logical' in type ? type.logical : undefined;
  if (kind === 'digest') {
    const [salt = '', value = ''] = text.split(' ');
    return { kind, value, salt, scale: scaleOf(type) };
  }
  const mismatch = `which cannot be compared with ${quote(text)}`;
  if (logical?.name === 'decimal') return scaled(text, logical.scale) ?? mismatch;
  const meaning = semanticTypeOf(type)?.meaning;
  if ((meaning ?? logical?.name) === 'big-decimal') {
    const value = parseExactDecimal(text);
    return value ? { kind: 'decimal', value } : mismatch;
  }
  if (meaning !== undefined) return semanticMoment({ kind, text }, meaning, options);
  if (type.kind === 'fixed' && logical?.name === 'uuid') {
    const hex = text.replaceAll('-', '');
    return /^[\da-f]{32}$/i.test(hex) ? { kind: 'bytes', value: Buffer.from(hex, 'hex') } : mismatch;
  }
  switch (type.kind) {
    case 'boolean':
      if (!/^(?:true|false)$/i.test(text)) return mismatch;
      return { kind: 'integer', value: /^t/i.test(text) ? 1n : 0n, hasFraction: false };
    case 'int':
    case 'long':
      return logical === undefined ? (scaled(text, 0) ?? mismatch) : moment({ kind, text }, type, options);
    case 'float':
    case 'double':
      if (!scaled(text, 0) && !/^(?:NaN|-?Infinity)$/.test(text)) return mismatch;
      return { kind: 'double', value: type.kind === 'float' ? Math.fround(Number(text)) : Number(text) };
    case 'enum':
    case 'string':
      if (kind !== 'text') return `so write the value in quotes: '${text}'`;
      if (type.kind === 'enum' && !type.symbols.includes(text)) {
        return `which has no symbol ${quote(text)}${didYouMean(text, type.symbols)}`;
      }
      return { kind: 'bytes', value: Buffer.from(text) };
    default:
      return 'which only IS NULL can test';
  }
}

function moment({ kind, text }: FilterLiteral, type: Type, options: CodecOptions): IntegerConstant | string {
  if (kind !== 'text' && isImplied(type)) return scaled(text, 0) ?? `which cannot be compared with ${quote(text)}`;
  if (kind !== 'text') return "so write the value in quotes, in ISO 8601, as in '2026-03-01'";
  const isDayAlone = describeType(type).includes('timestamp') && /^\d{4}-\d\d-\d\d$/.test(text);
  const error = readOntoTape(JSON.stringify(isDayAlone ? `${text}T00:00:00` : text), type, options);
  if (error) return `and its value is not: ${error.detail}`;
  const unitDigits = { millis: 3, micros: 6 }[describeType(type).slice(-6)] ?? 9;
  const hasFraction = /[1-9]/.test(/\.(\d+)/.exec(text)?.[1]?.slice(unitDigits) ?? '');
  return { kind: 'integer', value: integerOnTape(), hasFraction };
}

/** The literal for a column that holds its dates or times as records or as text. */
function semanticMoment(literal: FilterLiteral, meaning: Meaning, options: CodecOptions): Constant | string {
  const { text } = literal;
  if (/^-?infinity$/i.test(text))
    return { kind: 'moment', seconds: Number(text.replace(/i.*/i, 'Infinity')), nanos: 0 };
  // Nanoseconds would span too few years, so the fraction is kept apart.
  const name = meaning.replace('nanos', 'micros') as 'date' | `${'time' | 'timestamp' | 'local-timestamp'}-micros`;
  const whole = (name.includes('timestamp') ? text : text.replace(/Z$/, '')).replace(/\.\d+/, '');
  const type: Type = { kind: name === 'date' ? 'int' : 'long', logical: { name } };
  const constant = moment({ ...literal, text: whole }, type, options);
  if (typeof constant === 'string') return constant;
  const seconds = Number(name === 'date' ? constant.value * BigInt(SECONDS_PER_DAY) : constant.value / 1_000_000n);
  return {
    kind: 'moment',
    seconds,
    nanos: Number(`${/\.(\d+)/.exec(text)?.[1] ?? 0}`.padEnd(9, '0').replace(/^\d{9}/, '$&.')),
  };
}

/** A decimal number times ten to the power of `scale`, rounded down. */
function scaled(text: string, scale: number): IntegerConstant | undefined {
  const exact = parseExactDecimal(text);
  if (exact === undefined) return undefined;
  const { digits } = exact;
  const shift = scale - exact.scale;
  if (shift >= 0) return { kind: 'integer', value: digits * 10n ** BigInt(shift), hasFraction: false };
  const divisor = 10n ** BigInt(-shift);
  const hasFraction = digits % divisor !== 0n;
  return { kind: 'integer', value: digits / divisor - (hasFraction && digits < 0n ? 1n : 0n), hasFraction };
}
