import { GatewayError } from '../../base/errors.js';
import { claimName, columnNames } from '../../schema/avro/names.js';
import type { Field, RecordType, Type } from '../../schema/model.js';
import type { Numbers, ObjectShape, Shape } from './shape.js';

/** A decimal gets the widest precision that Spark reads, as room for later values. */
const DECIMAL_PRECISION = 38;

/** The record that holds every value of an object's shape exactly. `name` is its full name. */
export function recordOfShape(object: ObjectShape, name: string): RecordType {
  const namespace = name.slice(0, name.lastIndexOf('.') + 1);
  const recordNames = new Set([name.slice(namespace.length)]);

  function recordOf({ count, fields }: ObjectShape, fullName: string): RecordType {
    const names = columnNames([...fields.keys()]);
    return {
      kind: 'record',
      name: fullName,
      fields: [...fields].map(([key, shape], index): Field => {
        const fieldName = names[index]!;
        const isOptional = shape.hasNull || shape.count < count || shape.count === 0;
        return {
          name: fieldName,
          type: typeOf(shape, fieldName, isOptional),
          ...(fieldName !== key && { aliases: [key] }),
          ...(isOptional && { defaultJson: 'null' }),
        };
      }),
    };
  }

  function typeOf(shape: Shape, fieldName: string, isOptional = shape.hasNull): Type {
    const { numbers, text, items, object: inner } = shape;
    const branches: Type[] = [];
    if (shape.hasBoolean) branches.push({ kind: 'boolean' });
    if (numbers) branches.push(numberType(numbers));
    // Beside a number, a date could be taken for one.
    if (text) branches.push(numbers ? { kind: 'string' } : textType(text));
    // A decimal would take the strings that spell a number, if it came first.
    if (text && branches.at(-2)?.kind === 'bytes') branches.push(...branches.splice(-2, 1));
    if (items) branches.push({ kind: 'array', items: typeOf(items, fieldName) });
    if (inner?.fields.size) {
      branches.push(recordOf(inner, nameFor(inner, fieldName)));
    } else if (inner) {
      branches.push({ kind: 'map', values: typeOf(inner.values ?? { count: 0 }, fieldName) });
    }
    if (branches.length === 0) branches.push({ kind: 'string' });
    if (isOptional) branches.unshift({ kind: 'null' });
    if (branches.length === 1) return branches[0]!;
    const wrapped = branches.find(({ kind }) => shape.wrappedBranches?.has(kind))?.kind;
    if (wrapped === undefined) return { kind: 'union', branches };
    const found = `an object whose one key is "${wrapped}" stands beside values of that type, and would be read as one`;
    throw new GatewayError('ambiguous_value', `${found}; rename the key, or give a schema`, { path: fieldName });
  }

  /** In a union, a key that is its record's name would be read as a wrapper. */
  function nameFor({ fields }: ObjectShape, fieldName: string): string {
    for (;;) {
      const typeName = claimName(fieldName.charAt(0).toUpperCase() + fieldName.slice(1), recordNames);
      if (!fields.has(typeName) && !fields.has(namespace + typeName)) return namespace + typeName;
    }
  }

  return recordOf(object, name);
}

export function numberType({ allLong, allDouble, wholeDigits, scale }: Numbers): Type {
  if (allLong) return { kind: 'long' };
  if (allDouble) return { kind: 'double' };
  if (wholeDigits + scale > DECIMAL_PRECISION) return { kind: 'bytes', logical: { name: 'big-decimal' } };
  return { kind: 'bytes', logical: { name: 'decimal', precision: DECIMAL_PRECISION, scale } };
}

function textType({ kind, fractionDigits }: NonNullable<Shape['text']>): Type {
  if (kind === 'text') return { kind: 'string' };
  if (kind === 'date') return { kind: 'int', logical: { name: 'date' } };
  return { kind: 'long', logical: { name: `${kind}-${fractionDigits === 3 ? 'millis' : 'micros'}` } };
}
