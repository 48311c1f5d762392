import type { SqlType } from '../../pipeline/duckdb/protocol.js';
import { sqlName } from '../../pipeline/duckdb/text.js';
import { claimName, columnNames } from '../../schema/avro/names.js';
import {
  describeType,
  type LogicalType,
  nullable,
  type PrimitiveKind,
  type PrimitiveType,
  type RecordType,
  type Type,
} from '../../schema/model.js';
import { withInfinities } from '../../schema/semantic.js';
import { inList, inMap, inStruct, type Rewrite, UNCHANGED } from './text.js';

/** The Avro type of a result, and what makes DuckDB print it as plain JSON of that type, digit for digit. */
interface ResultColumn {
  type: Type;
  rewrite: Rewrite;
}

const asText: Rewrite = (value) => `CAST(${value} AS VARCHAR)`;
/** A decimal with no room for whole digits prints as `.5`. */
const asDecimal: Rewrite = (value) => String.raw`regexp_replace(${asText(value)}, '^(-?)\.', '\10.')`;
/** DuckDB would count an infinite date or timestamp as null. */
const finite: Rewrite = (value) =>
  `CASE WHEN ${value} IN ('infinity', '-infinity') THEN error('Avro has no infinite date or timestamp') ELSE ${value} END`;
const asMicros: Rewrite = (value) => `epoch_us(${finite(value)})`;
const asNanos: Rewrite = (value) => `epoch_ns(${finite(value)})`;
const asFloating: Rewrite = (value) =>
  `CASE WHEN isfinite(${value}) THEN to_json(${value}) WHEN isnan(${value}) THEN to_json('NaN') ` +
  `WHEN ${value} > 0 THEN to_json('Infinity') WHEN ${value} < 0 THEN to_json('-Infinity') END`;

/** Names the branch of an object, whose one key could otherwise pass for that name, as in `{"null": 1}`. */
function asBranch(name: string, rewrite: Rewrite): Rewrite {
  return (value) => `CASE WHEN ${value} IS NOT NULL THEN {${sqlName(name)}: ${rewrite(value)}} END`;
}

function scalar(kind: PrimitiveKind, rewrite = UNCHANGED, logical?: LogicalType): ResultColumn {
  return { type: logical ? { kind, logical } : { kind }, rewrite };
}

const LOCAL_MICROS = scalar('long', asMicros, { name: 'local-timestamp-micros' });

/** Any other type is text. */
const SCALARS: Partial<Record<SqlType['id'], ResultColumn>> = {
  BOOLEAN: scalar('boolean'),
  TINYINT: scalar('int'),
  UTINYINT: scalar('int'),
  SMALLINT: scalar('int'),
  USMALLINT: scalar('int'),
  INTEGER: scalar('int'),
  UINTEGER: scalar('long'),
  BIGINT: scalar('long'),
  // What sum() of integers gives, where Spark gives a long. A sum that does not fit is an error in both.
  HUGEINT: scalar('long', (value) => `CAST(${value} AS BIGINT)`),
  UBIGINT: scalar('bytes', asText, { name: 'decimal', precision: 20, scale: 0 }),
  FLOAT: scalar('float', asFloating),
  DOUBLE: scalar('double', asFloating),
  BLOB: scalar('bytes', (value) => `to_base64(${value})`),
  UUID: scalar('string', asText, { name: 'uuid' }),
  DATE: scalar('int', (value) => `(${finite(value)} - DATE '1970-01-01')`, { name: 'date' }),
  TIME: scalar('long', (value) => `epoch_us(${value})`, { name: 'time-micros' }),
  TIMESTAMP_S: LOCAL_MICROS,
  TIMESTAMP_MS: LOCAL_MICROS,
  TIMESTAMP: LOCAL_MICROS,
  TIMESTAMP_NS: scalar('long', asNanos, { name: 'local-timestamp-nanos' }),
  TIMESTAMP_TZ: scalar('long', asMicros, { name: 'timestamp-micros' }),
  TIMESTAMP_TZ_NS: scalar('long', asNanos, { name: 'timestamp-nanos' }),
};

/** A timestamp that can be infinite, as those of the query's input are. */
function keepingInfinities(column: ResultColumn): ResultColumn {
  if (!describeType(column.type).includes('timestamp')) return column;
  return {
    type: withInfinities(column.type as PrimitiveType),
    rewrite: (value) => `CASE WHEN isinf(${value}) THEN ${asText(value)} ELSE ${asText(column.rewrite(value))} END`,
  };
}

/** For rows that are only printed: `count(*)` is still `count_star`, but any other name stays as it is. */
export function printedNames(headers: readonly string[]): string[] {
  const taken = new Set<string>();
  return headers.map((name) =>
    claimName(name === '' || name.includes('(') ? (columnNames([name])[0] as string) : name, taken, (key) =>
      key.toLowerCase(),
    ),
  );
}

/** The record of a query's columns, all nullable, and the rewrite of each. */
export function resultRecordOf(
  names: readonly string[],
  types: readonly SqlType[],
  fieldNames: (headers: readonly string[]) => string[],
  hasInfinities = false,
): { type: RecordType; columns: { name: string; rewrite: Rewrite }[] } {
  const recordNames = new Set<string>();

  function recordOf(
    name: string,
    headers: readonly string[],
    members: readonly SqlType[],
    depth: number,
  ): ReturnType<typeof resultRecordOf> {
    const recordName = claimName(name, recordNames);
    const columns = fieldNames(headers).map((field, index) => ({
      name: field,
      ...visit(members[index] as SqlType, field, depth),
    }));
    const fields = columns.map((column) => ({ name: column.name, type: nullable(column.type), defaultJson: 'null' }));
    return { type: { kind: 'record', name: recordName, fields }, columns };
  }

  function visit(type: SqlType, fieldName: string, depth: number): ResultColumn {
    if (type.entryNames && type.entryTypes) {
      const record = recordOf(`${fieldName}_record`, type.entryNames, type.entryTypes, depth);
      const rewrite = inStruct(record.columns);
      return {
        type: record.type,
        rewrite: record.columns.length === 1 ? asBranch(record.type.name, rewrite) : rewrite,
      };
    }
    if (type.valueType) {
      const inner = visit(type.valueType, fieldName, depth + 1);
      return type.keyType
        ? { type: { kind: 'map', values: nullable(inner.type) }, rewrite: asBranch('map', inMap(inner.rewrite, depth)) }
        : { type: { kind: 'array', items: nullable(inner.type) }, rewrite: inList(inner.rewrite, depth) };
    }
    if (type.id === 'DECIMAL') {
      const { width: precision = 0, scale = 0 } = type;
      return scalar('bytes', precision > scale ? asText : asDecimal, { name: 'decimal', precision, scale });
    }
    const column = SCALARS[type.id] ?? scalar('string', asText);
    return hasInfinities ? keepingInfinities(column) : column;
  }

  return recordOf('topLevelRecord', names, types, 0);
}
