import { GatewayError } from '../base/errors.js';
import { didYouMean, quote } from '../base/hints.js';
import { DATE_PARTS, type DatePart, EPOCH_DIGITS, type EpochUnit } from '../codec/dataset/partition-column.js';
import { MAX_PARTITION_COLUMNS } from '../codec/dataset/partition-key.js';
import { fieldNamed } from '../schema/avro/select.js';
import { TOMBSTONE_COLUMN } from '../schema/avro/tombstones.js';
import { digitsOf } from '../schema/avro/widen.js';
import { describeType, type Field, type RecordType, type Type, withoutNull } from '../schema/model.js';
import { meaningOf } from '../schema/semantic.js';

const INGEST_TIME = '_ingest_time';
const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
/** A field's name may be typed as in a CSV header, with spaces or hyphens inside. */
const FIELD = String.raw`${NAME}(?:[ -][\p{L}\p{N}_]+)*?`;
const PATH = String.raw`${FIELD}(?:\.${FIELD})*`;
const ALIASED = new RegExp(String.raw`^(.*?)(?:\s+as\s+(${NAME}))?$`, 'isu');
const CALL = /^(\w+)\s*\(\s*(.*?)\s*\)$/s;
const WHOLE_PATH = new RegExp(`^${PATH}$`, 'u');
const EPOCH_UNITS = Object.keys(EPOCH_DIGITS) as EpochUnit[];
const FUNCTIONS = [...DATE_PARTS, ...EPOCH_UNITS.map((unit) => `timestamp_${unit}`)];
const TIME_TYPES = /^(date|(local-)?timestamp-\w+)$/;

/** One entry of `partitionBy`. */
export interface PartitionExpression {
  /** The name of the column, and of its folders. */
  column: string;
  /** The names that lead to the field. Empty for the time of ingestion. */
  path: string[];
  part?: DatePart;
  /** The field is a whole number that counts these since 1970. */
  epochUnit?: EpochUnit;
}

export interface PartitionColumn {
  name: string;
  type: Type;
}

/** Takes a list, or one text with commas between the entries. */
export function parsePartitionBy(entries: string | readonly string[]): PartitionExpression[] {
  const texts = [entries].flat().flatMap((entry) => entry.replaceAll('`', '').split(','));
  const expressions = texts.filter((text) => text.trim() !== '').map((text) => parseExpression(text.trim()));
  if (expressions.length > MAX_PARTITION_COLUMNS) throw refusal(`takes at most ${MAX_PARTITION_COLUMNS} columns`);
  const columns = new Set<string>();
  for (const { column } of expressions) {
    if (columns.has(column.toLowerCase())) throw refusal(`names two columns \`${column}\`; rename one with AS`);
    columns.add(column.toLowerCase());
  }
  return expressions;
}

export function printExpression(expression: PartitionExpression): string {
  const { column, path, part, epochUnit } = expression;
  const field = path.join('.') || INGEST_TIME;
  const value = epochUnit ? `timestamp_${epochUnit}(${field})` : field;
  return (part ? `${part}(${value})` : value) + (column === defaultColumnOf(expression) ? '' : ` AS ${column}`);
}

function defaultColumnOf({ path, part, epochUnit }: Omit<PartitionExpression, 'column'>): string {
  return part ?? (epochUnit ? `timestamp_${epochUnit}` : (path.at(-1) as string));
}

/** Whether the column is a top-level field itself, so that the files may leave it out. */
export function isPlainField({ column, path, part, epochUnit }: PartitionExpression): boolean {
  return part === undefined && epochUnit === undefined && path.length === 1 && path[0] === column;
}

/** Whether a field is a column that is derived for folders, as an export of the dataset has it. */
export function repeatsColumn({ name, type }: Field, expression: PartitionExpression): boolean {
  const { column, path, part } = expression;
  if (!isSameName(name, column) || (part === undefined && isSameName(path.join('.'), column))) return false;
  if (part === undefined) return !['record', 'array', 'map', 'union'].includes(withoutNull(type).kind);
  return (part === 'date' ? ['date'] : ['int', 'long']).includes(describeType(withoutNull(type)));
}

/**
 * The index of each field on the way to an expression's value, and the type of its column. It throws when the record
 * has no such field, or one that cannot name a folder. Tombstones that come before any record have no fields to give.
 */
export function resolveExpression(
  record: RecordType,
  expression: PartitionExpression,
): { fields: number[] | undefined; type: Type } {
  const { column, path, part, epochUnit } = expression;
  const text = printExpression(expression);
  if (path.length > 0 && holdsOnlyTombstones(record) && !fieldNamed(record, path[0] as string)) {
    return { fields: undefined, type: derivedTypeOf(expression) ?? { kind: 'string' } };
  }
  const fields: number[] = [];
  let type: Type = record;
  for (const name of path) {
    const candidates: Field[] = type.kind === 'record' ? type.fields : [];
    const field: Field | undefined = type.kind === 'record' ? fieldNamed(type, name) : undefined;
    if (!field) {
      const names = candidates.map((candidate) => candidate.name);
      throw mismatch(`${text}: ${describeType(type)} has no field \`${name}\`${didYouMean(name, names)}`);
    }
    fields.push(candidates.indexOf(field));
    type = withoutNull(field.type);
  }
  // Spark would put the folder's value in place of that field's.
  const namesake = record.fields.findIndex(({ name }) => isSameName(name, column));
  if (namesake >= 0 && (part !== undefined || epochUnit !== undefined || fields.length > 1 || namesake !== fields[0])) {
    throw mismatch(`${text}: the schema has a field \`${column}\` already; give the column another name with AS`);
  }
  const isTime = TIME_TYPES.test(describeType(meaningOf(type)));
  const derived = derivedTypeOf(expression);
  if (epochUnit !== undefined) {
    const cure = isTime ? `; leave out timestamp_${epochUnit}()` : '';
    if (digitsOf(type)?.scale !== 0)
      throw mismatch(`${text}: expected a whole number, but the field is ${describeType(type)}${cure}`);
  } else if (part === undefined) {
    const isScalar = ['boolean', 'int', 'long', 'float', 'double', 'string', 'enum'].includes(type.kind);
    const cure = isTime ? `; use date(${path.join('.')})` : '';
    if (!isScalar && digitsOf(type) === undefined)
      throw mismatch(`${text}: ${describeType(type)} cannot name a folder${cure}`);
  } else if (path.length > 0 && type.kind !== 'string' && !isTime) {
    const example = `${part}(timestamp_millis(${path.join('.')}))`;
    const cure = digitsOf(type)?.scale === 0 ? `; say what it counts, as in ${example}` : '';
    throw mismatch(`${text}: expected a date, a timestamp or ISO text, but the field is ${describeType(type)}${cure}`);
  }
  return { fields, type: derived ?? type };
}

/** The type of a column that a function gives. */
function derivedTypeOf({ part, epochUnit }: PartitionExpression): Type | undefined {
  if (part !== undefined) return part === 'date' ? { kind: 'int', logical: { name: 'date' } } : { kind: 'int' };
  return epochUnit && { kind: 'long', logical: { name: `timestamp-${epochUnit === 'micros' ? 'micros' : 'millis'}` } };
}

function holdsOnlyTombstones({ fields }: RecordType): boolean {
  return fields.some(({ name }) => name === TOMBSTONE_COLUMN) && fields.every(({ name }) => name.startsWith('_'));
}

export function partitionColumnsOf(record: RecordType, expressions: readonly PartitionExpression[]): PartitionColumn[] {
  return expressions.map((expression) => ({
    name: expression.column,
    type: resolveExpression(record, expression).type,
  }));
}

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

function parseExpression(text: string): PartitionExpression {
  const [, value = '', alias] = ALIASED.exec(text) ?? [];
  const [part, timestamp] = withoutCall(value, DATE_PARTS);
  const [epochUnit, field] = withoutCall(timestamp, EPOCH_UNITS, 'timestamp_');
  const unknown = CALL.exec(field)?.[1];
  if (unknown !== undefined && !FUNCTIONS.includes(unknown.toLowerCase())) {
    throw refusal(`knows ${FUNCTIONS.join(', ')}, not ${quote(unknown)}${didYouMean(unknown, FUNCTIONS)}`);
  }
  if (!WHOLE_PATH.test(field))
    throw refusal(`takes fields and functions such as year(check_in) AS y, not ${quote(text)}`);
  if (field === INGEST_TIME && (part === undefined || epochUnit !== undefined)) {
    throw refusal(`takes ${INGEST_TIME} only in a function, as in date(${INGEST_TIME})`);
  }
  const path = field === INGEST_TIME ? [] : field.replace(/[ -]/g, '_').split('.');
  const expression = { path, ...(part && { part }), ...(epochUnit && { epochUnit }) };
  return { column: alias ?? defaultColumnOf(expression), ...expression };
}

/** If the text calls one of these functions, its name and its argument. Otherwise no name, and the text itself. */
function withoutCall<Name extends string>(
  text: string,
  names: readonly Name[],
  prefix = '',
): [Name | undefined, string] {
  const [, called = '', argument = ''] = CALL.exec(text) ?? [];
  const name = names.find((candidate) => isSameName(prefix + candidate, called));
  return [name, name === undefined ? text : argument];
}

function refusal(detail: string): GatewayError {
  return new GatewayError('invalid_option', `partitionBy ${detail}`);
}

function mismatch(detail: string): GatewayError {
  return new GatewayError('schema_mismatch', `cannot partition by ${detail}`);
}
