/**
 * The semantic types of Kafka Connect, Debezium, Confluent and Google, as logical types. One on a number or on bytes has
 * the encoding of a logical type, and simply becomes it. A record or a text keeps its own shape, which can hold more
 * than the logical type (an offset, a partial date), and stands for that type wherever a value is compared or converted.
 */

import { memoized } from '../base/memoized.js';
import { type LogicalType, type PrimitiveType, propertyOf, type RecordType, type Type, withoutNull } from './model.js';

const CONNECT = 'org.apache.kafka.connect.data';
const TIME = 'io.debezium.time';
const INFINITIES = 'hasInfinities';
const DEFAULT_CONNECT_PRECISION = 64;

type SimpleName = Exclude<LogicalType['name'], 'decimal'>;

/** By the underlying type and `connect.name`. */
const IMPLIED = new Map<string, SimpleName>([
  [`int ${CONNECT}.Date`, 'date'],
  [`int ${CONNECT}.Time`, 'time-millis'],
  [`long ${CONNECT}.Timestamp`, 'timestamp-millis'],
  [`int ${TIME}.Date`, 'date'],
  [`int ${TIME}.Time`, 'time-millis'],
  [`long ${TIME}.MicroTime`, 'time-micros'],
  [`long ${TIME}.NanoTime`, 'time-nanos'],
  [`long ${TIME}.Timestamp`, 'local-timestamp-millis'],
  [`long ${TIME}.MicroTimestamp`, 'local-timestamp-micros'],
  [`long ${TIME}.NanoTimestamp`, 'local-timestamp-nanos'],
]);

/** What a record or a text can stand for. */
export type Meaning = 'big-decimal' | 'date' | 'time-nanos' | 'timestamp-nanos' | 'local-timestamp-nanos';

const TEXTS = new Map<unknown, Meaning>([
  [`${TIME}.ZonedTimestamp`, 'timestamp-nanos'],
  [`${TIME}.IsoTimestamp`, 'timestamp-nanos'],
  [`${TIME}.IsoDate`, 'date'],
  [`${TIME}.IsoTime`, 'time-nanos'],
]);

const WHOLE = ['int', 'long', 'uint'];

/** The parts of a value, each with the kinds of field that may hold it. */
const PART_KINDS = {
  unscaled: ['bytes'],
  scale: WHOLE,
  digits: ['string'],
  year: WHOLE,
  month: WHOLE,
  day: WHOLE,
  hour: WHOLE,
  minute: WHOLE,
  second: WHOLE,
  nanos: WHOLE,
  offsetSeconds: WHOLE,
  precision: WHOLE,
  specialValue: ['string'],
  zoneId: ['string'],
};

export type ValuePart = keyof typeof PART_KINDS;

const DATE = 'year month day';
const CLOCK = 'hour minute second nanos';

/** Each record's meaning, and its fields. A field is named after its part, or else is given as `field:part`. */
const RECORDS = new Map<string, [Meaning, string]>([
  ['io.debezium.data.VariableScaleDecimal', ['big-decimal', 'scale value:unscaled']],
  ['confluent.type.Decimal', ['big-decimal', 'value:unscaled precision scale']],
  ['google.type.Decimal', ['big-decimal', 'value:digits']],
  ['google.type.Date', ['date', DATE]],
  ['google.type.TimeOfDay', ['time-nanos', 'hours:hour minutes:minute seconds:second nanos']],
  [`${TIME}.StructuredDate`, ['date', `${DATE} specialValue`]],
  [`${TIME}.StructuredTime`, ['time-nanos', `${CLOCK} precision`]],
  [`${TIME}.StructuredTimestamp`, ['local-timestamp-nanos', `${DATE} ${CLOCK} precision specialValue`]],
  [
    `${TIME}.StructuredZonedTimestamp`,
    ['timestamp-nanos', `${DATE} ${CLOCK} offsetSeconds precision specialValue zoneId`],
  ],
]);
const OPTIONAL_PARTS: string[] = ['precision', 'specialValue', 'zoneId'];

export interface SemanticType {
  meaning: Meaning;
  /** The index of the field that holds each part. Text has none. */
  parts: Partial<Record<ValuePart, number>>;
}

/** Connect goes by the parameters, even where they make no valid decimal of Avro's. */
function connectDecimalOf(type: PrimitiveType): LogicalType | undefined {
  const parameters = (propertyOf(type, 'connect.parameters') ?? {}) as Record<string, unknown>;
  const texts = [parameters.scale, parameters['connect.decimal.precision'] ?? DEFAULT_CONNECT_PRECISION].map(String);
  if (!texts.every((text) => /^-?\d{1,9}$/.test(text))) return undefined;
  const [scale, precision] = texts.map(Number) as [number, number];
  return precision > 0 ? { name: 'decimal', precision: Math.max(precision, scale), scale } : undefined;
}

/** Gives a type the logical type that its `connect.name` implies, unless it has one of its own. */
export function addImpliedLogicalType(type: PrimitiveType): PrimitiveType {
  const connectName = propertyOf(type, 'connect.name');
  if (type.logical || typeof connectName !== 'string') return type;
  const key = `${type.kind} ${connectName}`;
  const name = IMPLIED.get(key);
  const logical = key === `bytes ${CONNECT}.Decimal` ? connectDecimalOf(type) : name && { name };
  if (!logical) return type;
  return { kind: type.kind, properties: type.properties, logical, isImplied: true };
}

export function isImplied(type: Type): boolean {
  return 'isImplied' in type;
}

/** The type as readers that know no semantic types see it. */
export function withoutImplied(type: Type): Type {
  return isImplied(type) ? ({ kind: type.kind } as PrimitiveType) : type;
}

/** The same type with its implied logical type declared, where Avro has that logical type. */
export function withDeclaredLogicalType(type: Type): Type {
  const { kind, logical, properties = [] } = type as PrimitiveType;
  if (!isImplied(type) || logical?.name === 'time-nanos' || (logical?.name === 'decimal' && logical.scale < 0))
    return type;
  const others = [...properties].filter(([key]) => !['logicalType', 'precision', 'scale'].includes(key));
  return { kind, logical, properties: new Map(others) };
}

/** Debezium gives PostgreSQL's infinite timestamps as two reserved numbers. Another timestamp may say that it does too. */
export function hasInfinities(type: Type): boolean {
  if (propertyOf(type, INFINITIES) === true) return true;
  const connectName = type.kind === 'long' ? propertyOf(type, 'connect.name') : undefined;
  return typeof connectName === 'string' && IMPLIED.get(`long ${connectName}`)?.startsWith('local-') === true;
}

export function withInfinities(timestamp: PrimitiveType): PrimitiveType {
  return { ...timestamp, properties: new Map([[INFINITIES, 'true']]) };
}

/** A record of such a name that has other fields, or only some of them, is an ordinary one. */
const semanticRecordOf = memoized((record: RecordType): SemanticType | null => {
  const names = [record.name, ...(record.aliases ?? [])];
  const [meaning, spelling] = names.map((name) => RECORDS.get(name)).find(Boolean) ?? [];
  if (meaning === undefined || spelling === undefined) return null;
  const parts: SemanticType['parts'] = {};
  for (const entry of spelling.split(' ')) {
    const [name, part = name] = entry.split(':') as [ValuePart, ValuePart?];
    const index = record.fields.findIndex((field) => field.name === name);
    const field = record.fields[index];
    if (field && PART_KINDS[part].includes(withoutNull(field.type).kind)) parts[part] = index;
    else if (!OPTIONAL_PARTS.includes(part)) return null;
  }
  return Object.keys(parts).length === record.fields.length ? { meaning, parts } : null;
});

/** Defined for the records and texts that stand for a decimal, a date or a time. */
export function semanticTypeOf(type: Type): SemanticType | undefined {
  if (type.kind === 'record') return semanticRecordOf(type) ?? undefined;
  const meaning = type.kind === 'string' ? TEXTS.get(propertyOf(type, 'connect.name')) : undefined;
  return meaning && { meaning, parts: {} };
}

/** The logical type that a record or a text stands for. Any other type stands for itself. */
export function meaningOf(type: Type): Type {
  const name = semanticTypeOf(type)?.meaning;
  if (name === undefined) return type;
  return { kind: name === 'big-decimal' ? 'bytes' : name === 'date' ? 'int' : 'long', logical: { name } };
}
