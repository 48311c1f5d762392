import { isDeepStrictEqual } from 'node:util';
import { isJsonText } from '../json-schema/mapped.js';
import { describeType, type FixedType, type PrimitiveType, type Type } from '../model.js';
import { isImplied, meaningOf, withoutImplied } from '../semantic.js';

/** Past this many digits, neither Spark nor DuckDB has a decimal. */
export const MAX_DECIMAL_PRECISION = 38;

const INTEGER_DIGITS: Record<string, number> = { int: 10, long: 19 };
const UNIT_DIGITS: Record<string, number> = { millis: 3, micros: 6, nanos: 9 };

export type ScalarType = PrimitiveType | FixedType;

export function isScalar(type: Type): type is ScalarType {
  return !['record', 'enum', 'array', 'map', 'union'].includes(type.kind);
}

/** A semantic record merges with other types as the logical type that it stands for. */
function valueTypeOf(type: Type): Type {
  return type.kind === 'record' ? meaningOf(type) : type;
}

/** Types of one family are the same kind of value, whatever their size. */
export function familyOf(type: Type): string {
  // The text `7` is one value as a string and another as JSON, so one column cannot hold both.
  if (isJsonText(type)) return 'JSON text';
  const name = describeType(valueTypeOf(type));
  if (/^(int|long|float|double|big-decimal)$|^decimal\(/.test(name)) return 'number';
  if (type.kind === 'string' || type.kind === 'enum' || name === 'bytes') return 'text';
  return isScalar(valueTypeOf(type)) ? name.replace(/-(millis|micros|nanos)$/, '') : type.kind;
}

/** The digits before and after the point, of an integer or a decimal. */
export function digitsOf(type: Type): { whole: number; scale: number } | undefined {
  if (!isScalar(type)) return undefined;
  const { logical } = type;
  if (logical?.name === 'decimal') return { whole: logical.precision - logical.scale, scale: logical.scale };
  const whole = logical ? undefined : INTEGER_DIGITS[type.kind];
  return whole === undefined ? undefined : { whole, scale: 0 };
}

/** The digits after the second, of a time or a timestamp. */
export function unitDigitsOf(type: Type): number | undefined {
  return isScalar(type) ? UNIT_DIGITS[type.logical?.name.split('-').at(-1) ?? ''] : undefined;
}

/** Whether two scalars are alike in all but their names. */
export function isSameScalar(first: ScalarType, second: ScalarType): boolean {
  const sizeOf = (type: ScalarType): number => (type.kind === 'fixed' ? type.size : 0);
  if (isJsonText(first) !== isJsonText(second)) return false;
  return (
    first.kind === second.kind && sizeOf(first) === sizeOf(second) && isDeepStrictEqual(first.logical, second.logical)
  );
}

/** The smallest type for the values of two scalars or enums that differ, if there is one. */
export function widerType(one: Type, other: Type, maxPrecision = Number.POSITIVE_INFINITY): Type | undefined {
  const [first, second] = [one, other].map(valueTypeOf) as [Type, Type];
  const family = familyOf(first);
  if (family !== familyOf(second)) return isImplied(first) === isImplied(second) ? undefined : bareType(first, second);
  if (family === 'date') return first;
  if (family === 'text') return { kind: first.kind === 'bytes' || second.kind === 'bytes' ? 'bytes' : 'string' };
  if (family === 'number') return widerNumber(first as ScalarType, second as ScalarType, maxPrecision);
  const [firstDigits, secondDigits] = [unitDigitsOf(first), unitDigitsOf(second)];
  if (firstDigits === undefined || secondDigits === undefined) return undefined;
  return firstDigits >= secondDigits ? first : second;
}

/** Where a column is a bare number or bytes in one schema, what another schema only implies of it is dropped. */
export function bareType(first: Type, second: Type): Type | undefined {
  const both = [first, second].map(withoutImplied) as [Type, Type];
  return both.every((type) => isScalar(type) && !type.logical) ? widerType(...both) : undefined;
}

function widerNumber(first: ScalarType, second: ScalarType, maxPrecision: number): Type | undefined {
  const both = [first, second];
  const hasFloat = both.some(({ kind }) => kind === 'float' || kind === 'double');
  if (!first.logical && !second.logical)
    return first.kind === second.kind ? first : { kind: hasFloat ? 'double' : 'long' };
  if (hasFloat) return undefined;
  const [one, other] = both.map(digitsOf);
  if (!one || !other) return { kind: 'bytes', logical: { name: 'big-decimal' } };
  const scale = Math.max(one.scale, other.scale, 0);
  const limit = Math.max(maxPrecision, one.whole + one.scale, other.whole + other.scale);
  const precision = Math.min(Math.max(one.whole, other.whole) + scale, limit);
  return { kind: 'bytes', logical: { name: 'decimal', precision, scale } };
}

/** Whether some values of a type have no exact counterpart in the wider type that it was merged into. */
export function mayNotFit(type: Type, wider: Type): boolean {
  if (type.kind === 'record') return true;
  if (wider.kind === 'double') return type.kind === 'long';
  const [own, offered] = [digitsOf(type), digitsOf(wider)];
  if (own && offered) return own.whole > offered.whole;
  // A finer unit spans fewer years.
  return type.kind === 'long' && unitDigitsOf(type) !== unitDigitsOf(wider);
}

/** Whether the merged type is the type itself, or was widened from it. Neither is a union. */
export function fitsIn(type: Type, merged: Type): boolean {
  if (isScalar(type) && isScalar(merged) && isSameScalar(type, merged)) return true;
  if (!isScalar(merged)) return type.kind === merged.kind;
  const wider = widerType(type, merged, 0);
  return wider !== undefined && describeType(wider) === describeType(merged);
}
