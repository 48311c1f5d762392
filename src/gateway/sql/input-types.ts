import { describeType, type FixedType, type PrimitiveType, type Type, withoutNull } from '../../schema/model.js';
import { hasInfinities, isImplied, meaningOf } from '../../schema/semantic.js';
import { inList, inMap, inStruct, type Rewrite, sqlName, UNCHANGED } from './text.js';

/** How DuckDB reads a column from plain JSON, and what then gives it its own type. */
export interface InputColumn {
  sqlType: string;
  rewrite: Rewrite;
}

/** Stands for the decimal with just the digits that the values need. */
export const ANY_DECIMAL = 'DECIMAL';
export const MAX_DECIMAL_PRECISION = 38;
/** Named types can multiply a small schema into a huge tree. What lies past this many values of a column is JSON. */
const MAX_VALUES = 5000;

const SQL_TYPES: Record<string, string> = {
  boolean: 'BOOLEAN',
  int: 'INTEGER',
  long: 'BIGINT',
  float: 'FLOAT',
  double: 'DOUBLE',
  date: 'DATE',
  'time-millis': 'TIME',
  'time-micros': 'TIME',
  'timestamp-millis': 'TIMESTAMPTZ',
  'timestamp-micros': 'TIMESTAMPTZ',
  'timestamp-nanos': 'TIMESTAMPTZ_NS',
  'local-timestamp-millis': 'TIMESTAMP',
  'local-timestamp-micros': 'TIMESTAMP',
  'local-timestamp-nanos': 'TIMESTAMP_NS',
  duration: 'STRUCT(months UINTEGER, days UINTEGER, millis UINTEGER)',
};

const plain = (sqlType: string): InputColumn => ({ sqlType, rewrite: UNCHANGED });

/**
 * What SQL has no type for (a union of several types, a record inside itself) is JSON. `typeByValues` gives the type of
 * what only its values can settle, from the SQL of a list of those in one row of the column.
 */
export function inputColumnOf(
  columnType: Type,
  typeByValues: (values: Rewrite, wanted: string) => string,
): InputColumn {
  let valuesLeft = MAX_VALUES;
  function visit(declared: Type, enclosing: Type[], values: Rewrite): InputColumn {
    const type = withoutNull(declared);
    if (type.kind === 'union' || enclosing.includes(type) || --valuesLeft < 0) return plain('JSON');
    const wanted = wantedTypeOf(type);
    if (wanted !== undefined) return plain(typeByValues(values, wanted));
    const item = `item${enclosing.length}`;
    const below = (inner: Type, listIn: string): InputColumn =>
      visit(
        inner,
        [...enclosing, type],
        (column) => `flatten(list_transform(${values(column)}, lambda ${item}: ${listIn}))`,
      );
    switch (type.kind) {
      case 'array': {
        const { sqlType, rewrite } = below(type.items, item);
        return { sqlType: `${sqlType}[]`, rewrite: inList(rewrite, enclosing.length) };
      }
      case 'map': {
        const { sqlType, rewrite } = below(type.values, `map_values(${item})`);
        return { sqlType: `MAP(VARCHAR, ${sqlType})`, rewrite: inMap(rewrite, enclosing.length) };
      }
      case 'record': {
        if (type.fields.length === 0) return plain('JSON');
        const fields = type.fields.map((field) => ({
          name: field.name,
          ...below(field.type, `[${item}.${sqlName(field.name)}]`),
        }));
        const sqlType = `STRUCT(${fields.map((field) => `${sqlName(field.name)} ${field.sqlType}`).join(', ')})`;
        return {
          sqlType,
          rewrite: fields.every(({ rewrite }) => rewrite === UNCHANGED) ? UNCHANGED : inStruct(fields),
        };
      }
      case 'enum':
        return plain('VARCHAR');
      default:
        return scalarColumn(type);
    }
  }
  return visit(columnType, [], (column) => `[${column}]`);
}

/**
 * The SQL type for a decimal of no fixed scale, or for a semantic type. Either can hold values that this type cannot,
 * such as a partial date or a time past 24 hours.
 */
function wantedTypeOf(type: Type): string | undefined {
  const meaning = meaningOf(type);
  const name = describeType(meaning);
  if (name === 'big-decimal' || (isImplied(type) && name.startsWith('decimal'))) return ANY_DECIMAL;
  if (meaning !== type) return SQL_TYPES[name.replace('nanos', 'micros')];
  const isSemantic = hasInfinities(type) || ('properties' in type && type.properties?.has('connect.name'));
  return isSemantic && /date|time/.test(name) ? SQL_TYPES[name] : undefined;
}

function scalarColumn({ kind, logical }: PrimitiveType | FixedType): InputColumn {
  if (logical?.name === 'decimal' && logical.precision <= MAX_DECIMAL_PRECISION) {
    return plain(`DECIMAL(${logical.precision}, ${logical.scale})`);
  }
  if (logical === undefined && (kind === 'bytes' || kind === 'fixed')) {
    return { sqlType: 'VARCHAR', rewrite: (text) => `from_base64(${text})` };
  }
  return plain(SQL_TYPES[logical?.name ?? kind] ?? 'VARCHAR');
}
