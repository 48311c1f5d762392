import { GatewayError } from '../base/errors.js';
import { didYouMean, quote } from '../base/hints.js';
import { DATE_PARTS, type DatePart } from '../codec/dataset/partition-column.js';
import { MAX_PARTITION_COLUMNS } from '../codec/dataset/partition-key.js';
import { fieldNamed } from '../schema/avro/select.js';
import { describeType, type Field, type RecordType, type Type, withoutNull } from '../schema/model.js';

const INGEST_TIME = '_ingest_time';
const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
/** A field's name may be typed as in a CSV header, with spaces or hyphens inside. */
const FIELD = String.raw`${NAME}(?:[ -][\p{L}\p{N}_]+)*?`;
const PATH = String.raw`${FIELD}(?:\.${FIELD})*`;
const EXPRESSION = new RegExp(String.raw`^(?:(\w+)\s*\(\s*(${PATH})\s*\)|(${PATH}))(?:\s+as\s+(${NAME}))?$`, 'iu');
const TIME_TYPES = /^(date|(local-)?timestamp-\w+)$/;

/** One entry of `partitionBy`. */
export interface PartitionExpression {
  /** The name of the column, and of its folders. */
  column: string;
  /** The names that lead to the field. Empty for the time of ingestion. */
  path: string[];
  part?: DatePart;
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

export function printExpression({ column, path, part }: PartitionExpression): string {
  const field = path.join('.') || INGEST_TIME;
  return (part ? `${part}(${field})` : field) + (column === (part ?? path.at(-1)) ? '' : ` AS ${column}`);
}

/** Whether the column is a top-level field itself, so that the files may leave it out. */
export function isPlainField({ column, path, part }: PartitionExpression): boolean {
  return part === undefined && path.length === 1 && path[0] === column;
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
 * has no such field, or one that cannot name a folder.
 */
export function resolveExpression(
  record: RecordType,
  expression: PartitionExpression,
): { fields: number[]; type: Type } {
  const { column, path, part } = expression;
  const text = printExpression(expression);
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
  if (namesake >= 0 && (part !== undefined || fields.length > 1 || namesake !== fields[0])) {
    throw mismatch(`${text}: the schema has a field \`${column}\` already; give the column another name with AS`);
  }
  const logical = 'logical' in type ? type.logical?.name : undefined;
  if (part === undefined) {
    const isScalar = ['boolean', 'int', 'long', 'float', 'double', 'string', 'enum'].includes(type.kind);
    if (!isScalar && logical !== 'decimal') throw mismatch(`${text}: ${describeType(type)} cannot name a folder`);
    return { fields, type };
  }
  if (path.length > 0 && type.kind !== 'string' && !TIME_TYPES.test(logical ?? '')) {
    throw mismatch(`${text}: expected a date, a timestamp or ISO text, but the field is ${describeType(type)}`);
  }
  return { fields, type: part === 'date' ? { kind: 'int', logical: { name: 'date' } } : { kind: 'int' } };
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
  const [, functionName, argument, field, alias] = EXPRESSION.exec(text) ?? [];
  const path = (argument ?? field)?.replace(/[ -]/g, '_').split('.');
  if (!path) throw refusal(`takes fields and functions such as year(check_in) AS y, not ${quote(text)}`);
  if (functionName === undefined) {
    if (field === INGEST_TIME) throw refusal(`takes ${INGEST_TIME} only in a function, as in date(${INGEST_TIME})`);
    return { column: alias ?? (path.at(-1) as string), path };
  }
  const part = DATE_PARTS.find((candidate) => isSameName(candidate, functionName));
  if (!part) {
    throw refusal(`knows ${DATE_PARTS.join(', ')}, not ${quote(functionName)}${didYouMean(functionName, DATE_PARTS)}`);
  }
  return { column: alias ?? part, path: argument === INGEST_TIME ? [] : path, part };
}

function refusal(detail: string): GatewayError {
  return new GatewayError('invalid_option', `partitionBy ${detail}`);
}

function mismatch(detail: string): GatewayError {
  return new GatewayError('schema_mismatch', `cannot partition by ${detail}`);
}
