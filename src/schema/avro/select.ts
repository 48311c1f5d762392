import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import { describeType, type Field, type RecordType, type Type, withoutNull } from '../model.js';
import { withinStack } from '../stack.js';
import { withUniqueNames } from './unique-names.js';

/** A column as it was asked for, and the part of it that is still to be found. */
interface Wanted {
  column: string;
  rest: string;
}

function refuse({ column }: Wanted, cause: string): never {
  throw new GatewayError('invalid_option', `there is no column ${quote(column)}: ${cause}`);
}

/** The field of that very name, or else one with that name or alias in any letter case. */
export function fieldNamed({ fields }: RecordType, name: string): Field | undefined {
  const matches = (known: string): boolean => known.toLowerCase() === name.toLowerCase();
  return (
    fields.find((field) => field.name === name) ??
    fields.find((field) => matches(field.name)) ??
    fields.find((field) => field.aliases?.some(matches))
  );
}

function selectFields(record: RecordType, wanted: Wanted[]): RecordType {
  const whole = new Set<Field>();
  const inside = new Map<Field, Wanted[]>();
  for (const one of wanted) {
    // A schema found in a file may have a dot in a field's name.
    const [head = '', ...tail] = fieldNamed(record, one.rest) ? [one.rest] : one.rest.split('.');
    const field = fieldNamed(record, head);
    if (!field) {
      const names = record.fields.map(({ name }) => name);
      refuse(one, `${describeType(record)} has no field ${quote(head)}${didYouMean(head, names)}`);
    }
    const parts = inside.get(field) ?? [];
    inside.set(field, parts);
    if (tail.length === 0) whole.add(field);
    else parts.push({ column: one.column, rest: tail.join('.') });
  }
  const fields = [...inside].map(([field, parts]) => {
    const type = selectInside(field.type, parts);
    return whole.has(field) ? field : { ...field, type };
  });
  return { ...record, fields };
}

function selectInside(type: Type, wanted: Wanted[]): Type {
  const [first] = wanted;
  if (first === undefined || type.kind === 'null') return type;
  if (type.kind === 'record') return selectFields(type, wanted);
  if (type.kind === 'array') return { ...type, items: selectInside(type.items, wanted) };
  if (type.kind === 'map') return { ...type, values: selectInside(type.values, wanted) };
  if (type.kind === 'union' && withoutNull(type) !== type) {
    return { ...type, branches: type.branches.map((branch) => selectInside(branch, wanted)) };
  }
  return refuse(first, `${describeType(type)} has no fields to choose from`);
}

/** The record with only these columns, in their order. A dotted one reaches into records, also inside arrays and maps. */
export function selectColumns(record: RecordType, columns: string[]): RecordType {
  const wanted = columns.map((column) => ({ column, rest: column.trim() }));
  return withinStack(() => withUniqueNames(selectFields(record, wanted)));
}
