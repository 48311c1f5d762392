/** The DuckDB type of each Avro type. It holds a value exactly, or that value is refused. */
import { describeType, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import { hasInfinities, isImplied, meaningOf } from '../../schema/semantic.js';
import type { SqlType } from './chunk.js';

/** What the values of one such type showed. */
export interface Survey {
  /** Some date or time is partial, or too fine or too large for its SQL type. */
  hasMisfits: boolean;
  /** Of decimals: the most digits before the point, and after it. */
  wholeDigits: number;
  scale: number;
}

export const MAX_DECIMAL_WIDTH = 38;
/** A wider decimal with no more than this scale keeps it, and then has room for 20 whole digits. */
const MAX_UNSURVEYED_SCALE = 18;
/** Named types can multiply a small schema into a huge tree. What lies past this many values of a column is JSON. */
const MAX_VALUES = 5000;

const TEXT: SqlType = { id: 'VARCHAR' };
const JSON_TEXT: SqlType = { id: 'VARCHAR', alias: 'JSON' };
const DURATION: SqlType = {
  id: 'STRUCT',
  entryNames: ['months', 'days', 'millis'],
  entryTypes: Array(3).fill({ id: 'UINTEGER' }),
};

/** Any other scalar is text. */
const SCALARS: Record<string, SqlType['id']> = {
  boolean: 'BOOLEAN',
  int: 'INTEGER',
  long: 'BIGINT',
  float: 'FLOAT',
  double: 'DOUBLE',
  bytes: 'BLOB',
  fixed: 'BLOB',
  date: 'DATE',
  'time-millis': 'TIME',
  'time-micros': 'TIME',
  'timestamp-millis': 'TIMESTAMP_TZ',
  'timestamp-micros': 'TIMESTAMP_TZ',
  'timestamp-nanos': 'TIMESTAMP_TZ_NS',
  'local-timestamp-millis': 'TIMESTAMP',
  'local-timestamp-micros': 'TIMESTAMP',
  'local-timestamp-nanos': 'TIMESTAMP_NS',
};

export interface TableLayout {
  /** One for each field. */
  columns: SqlType[];
  /** The indexes of the fields whose types are still open. */
  surveyedFields: number[];
  mayHoldInfinities: boolean;
}

/** Without `surveys`, the types that depend on values are left open, and numbered in order. */
export function layoutOf(record: RecordType, surveys?: readonly (Survey | undefined)[]): TableLayout {
  const surveyedFields: number[] = [];
  let mayHoldInfinities = false;
  let surveyed = 0;
  let valuesLeft = 0;

  function byValues(wanted: SqlType): SqlType {
    const index = surveyed++;
    if (surveys === undefined) return { ...wanted, surveyed: index };
    const { hasMisfits = false, wholeDigits = 0, scale = 0 } = surveys[index] ?? {};
    if (wanted.id !== 'DECIMAL') return hasMisfits ? TEXT : wanted;
    return decimal(Math.min(Math.max(scale, wanted.scale ?? 0), MAX_DECIMAL_WIDTH - wholeDigits));
  }

  function scalar(type: Type): SqlType {
    const meaning = meaningOf(type);
    const logical = 'logical' in meaning ? meaning.logical : undefined;
    const name = logical?.name ?? type.kind;
    if (logical?.name === 'decimal') {
      const { precision, scale } = logical;
      if (precision <= MAX_DECIMAL_WIDTH && scale >= 0) return decimal(scale, precision);
      return scale <= MAX_UNSURVEYED_SCALE ? decimal(scale) : byValues(decimal(scale));
    }
    if (name === 'big-decimal') return byValues(decimal(0));
    if (name === 'duration') return DURATION;
    mayHoldInfinities ||= name.includes('timestamp') && (meaning !== type || hasInfinities(type));
    // These can hold what SQL's types cannot, such as a partial date or a time past 24 hours.
    const isOpen = meaning !== type || (isImplied(type) && name.startsWith('time-'));
    if (isOpen) return byValues({ id: SCALARS[describeType(meaning).replace('nanos', 'micros')]! });
    return { id: SCALARS[name] ?? 'VARCHAR' };
  }

  function visit(declared: Type, enclosing: Type[]): SqlType {
    const type = withoutNull(declared);
    if (type.kind === 'union' || enclosing.includes(type) || --valuesLeft < 0) return JSON_TEXT;
    const below = (inner: Type): SqlType => visit(inner, [...enclosing, type]);
    if (type.kind === 'array') return { id: 'LIST', valueType: below(type.items) };
    if (type.kind === 'map') return { id: 'MAP', keyType: TEXT, valueType: below(type.values) };
    if (type.kind !== 'record' || meaningOf(type) !== type) return scalar(type);
    const entryNames = type.fields.map(({ name }) => name);
    if (entryNames.length === 0 || clashingName(entryNames) !== undefined) return JSON_TEXT;
    return { id: 'STRUCT', entryNames, entryTypes: type.fields.map((field) => below(field.type)) };
  }

  const columns = record.fields.map(({ type }, index) => {
    const before = surveyed;
    valuesLeft = MAX_VALUES;
    const column = visit(type, []);
    if (surveyed > before && surveys === undefined) surveyedFields.push(index);
    return column;
  });
  return { columns, surveyedFields, mayHoldInfinities };
}

function decimal(scale: number, width = MAX_DECIMAL_WIDTH): SqlType {
  return { id: 'DECIMAL', width, scale: Math.min(Math.max(scale, 0), width) };
}

/** A name that DuckDB, which ignores letter case, would take for an earlier one. */
export function clashingName(names: readonly string[]): string | undefined {
  const taken = new Set<string>();
  return names.find((name) => taken.size === taken.add(name.toLowerCase()).size);
}
