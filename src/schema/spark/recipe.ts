/**
 * Spark has two ways to read files of several schemas, and each is silently wrong for some changes. Given `avroSchema`,
 * it follows aliases and defaults, but takes a decimal's digits or a time's count as they are, whatever their scale or
 * unit. Without it, it converts those, but gives null for a column that a file lacks or has by another name.
 */

import { memoized } from '../../base/memoized.js';
import { childrenOf, isSameType } from '../avro/equality.js';
import { isUntyped } from '../avro/identity.js';
import { branchFor } from '../avro/merge.js';
import { claimName } from '../avro/names.js';
import { PairMap } from '../avro/pair-map.js';
import { isTombstoneRecord } from '../avro/tombstones.js';
import { withUniqueNames } from '../avro/unique-names.js';
import { digitsOf, isSameScalar, isScalar, MAX_DECIMAL_PRECISION } from '../avro/widen.js';
import { branchesOf, describeType, type Field, isNamed, type NamedType, type RecordType, type Type } from '../model.js';
import { isImplied, withoutImplied } from '../semantic.js';
import { withinStack } from '../stack.js';

/** The schema of some files. */
export interface FileSchema {
  type: RecordType;
  /** The same fields in the same order, with the names of their columns. */
  named: RecordType;
}

export interface SparkRecipe {
  /** The columns as Spark is to be told of them. */
  columns: RecordType;
  /** The option `avroSchema`, where it is needed. */
  avroSchema?: RecordType;
  /** Neither way reads all the files rightly. */
  needsRewrite: boolean;
}

const BOTH_WAYS = ['int long', 'int double', 'float double', 'uuid string'];
const BY_AVRO_SCHEMA = [...BOTH_WAYS, 'long double', 'string bytes'];
const BY_NAME = [...BOTH_WAYS, 'timestamp-millis timestamp-micros', 'local-timestamp-millis local-timestamp-micros'];

/** One way to read a file's types as the columns'. */
interface Reading {
  field(field: Field, column: Field, record: RecordType): boolean;
  missing(column: Field): boolean;
  /** For a column that must read as null, whatever its default. */
  missingAsNull(column: Field): boolean;
  named(type: NamedType, column: NamedType): boolean;
  /** For types that differ, and have no parts in common. `mayBeAbsent` says that a record can do without such a value. */
  value(type: Type, column: Type, mayBeAbsent: boolean): boolean;
}

const lowerCase = (name: string): string => name.toLowerCase();
const valuesOf = (type: Type): Type[] => branchesOf(type).filter(({ kind }) => kind !== 'null');
const pairOf = (type: Type, column: Type): string => `${describeType(type)} ${describeType(column)}`;
const isDecimal = (type: Type): boolean =>
  isScalar(type) && type.logical?.name === 'decimal' && type.logical.precision <= MAX_DECIMAL_PRECISION;

/** `table` is the merge of the files' schemas, less the columns that only folders hold. */
export function sparkRecipeOf(table: RecordType, files: readonly FileSchema[]): SparkRecipe {
  return withinStack(() => {
    const columns = withUniqueNames(table, (part) => ('aliases' in part ? { ...part, aliases: undefined } : part));
    const columnNames = tellApart(columns);
    const readsAll = (reading: Reading): boolean => files.every((file) => reads(reading, file, columns, columnNames));
    const isByNameRight = readsAll(byName());
    if (isByNameRight && files.every(({ type }) => isSameType(type, table))) return { columns, needsRewrite: false };
    if (readsAll(byAvroSchema(columns))) return { columns, avroSchema: columns, needsRewrite: false };
    return { columns, needsRewrite: !isByNameRight };
  });
}

function namedTypesIn(root: RecordType): Set<NamedType> {
  const found = new Set<NamedType>();
  const visit = (type: Type): void => {
    if (isNamed(type) && found.has(type)) return;
    if (isNamed(type)) found.add(type);
    for (const child of childrenOf(type)) visit(child);
  };
  visit(root);
  return found;
}

/** Numbers the names that differ only in letter case, which Spark refuses. Returns the name that each field had. */
function tellApart(root: RecordType): Map<Field, string> {
  const names = new Map<Field, string>();
  for (const type of namedTypesIn(root)) {
    const fields = type.kind === 'record' ? type.fields : [];
    const [taken, seen] = [new Set(fields.map(({ name }) => lowerCase(name))), new Set<string>()];
    for (const field of fields) {
      names.set(field, field.name);
      if (seen.has(lowerCase(field.name))) field.name = claimName(field.name, taken, lowerCase);
      seen.add(lowerCase(field.name));
    }
  }
  return names;
}

function reads(reading: Reading, file: FileSchema, root: RecordType, names: Map<Field, string>): boolean {
  const seen = new PairMap<true>();

  function readsRecord(type: RecordType, named: RecordType, record: RecordType): boolean {
    if (seen.get(named, record)) return true;
    seen.set(named, record, true);
    const indexes = new Map(named.fields.map(({ name }, index) => [name, index]));
    return record.fields.every((column) => {
      const index = indexes.get(names.get(column) ?? column.name);
      if (index === undefined) return isTombstoneRecord(type) ? reading.missingAsNull(column) : reading.missing(column);
      const [field, namedField] = [type.fields[index], named.fields[index]] as [Field, Field];
      return reading.field(field, column, record) && readsType(field.type, namedField.type, column.type, false);
    });
  }

  function readsType(type: Type, named: Type, column: Type, mayBeAbsent: boolean): boolean {
    const [values, namedValues, columnValues] = [type, named, column].map(valuesOf) as [Type[], Type[], Type[]];
    const kindsOf = (types: Type[]): string => types.map(({ kind }) => kind).join();
    // Spark makes a struct of a union, with a member for each branch in order.
    const isAlike =
      columnValues.length > 1 ? kindsOf(values) === kindsOf(columnValues) : values.length === columnValues.length;
    if (!isAlike && !reading.value({ kind: 'null' }, column, true)) return false;
    return values.every((value, index) => {
      const branch = branchFor(value, column);
      if (branch === undefined || (columnValues.length > 1 && branch.kind !== value.kind)) return false;
      return readsValue(value, namedValues[index] as Type, branch, mayBeAbsent || type.kind === 'union');
    });
  }

  function readsValue(type: Type, named: Type, column: Type, mayBeAbsent: boolean): boolean {
    // Spark sees the bare number or bytes of an implied logical type, and so converts nothing.
    if (isImplied(column)) return isScalar(type) && isScalar(column) && isSameScalar(type, column);
    if (isImplied(type)) return readsValue(withoutImplied(type), named, column, mayBeAbsent);
    if (type.kind !== column.kind || (isScalar(type) && isScalar(column) && !isSameScalar(type, column))) {
      return reading.value(type, column, mayBeAbsent);
    }
    if (isNamed(type) && !reading.named(type, column as NamedType)) return false;
    if (type.kind === 'record') return readsRecord(type, named as RecordType, column as RecordType);
    const [inner, namedInner, columnInner] = [type, named, column].map((one) => childrenOf(one)[0]);
    return inner === undefined || readsType(inner, namedInner as Type, columnInner as Type, true);
  }

  return readsValue(file.type, file.named, root, false);
}

function byName(): Reading {
  return {
    field: (field, column) => lowerCase(field.name) === lowerCase(column.name),
    missing: (column) => column.defaultJson === 'null',
    missingAsNull: () => true,
    named: () => true,
    value: (type, column) =>
      BY_NAME.includes(type.kind === 'fixed' ? '' : pairOf(type, column)) ||
      (type.kind === 'enum' && column.kind === 'string') ||
      (isDecimal(type) && isDecimal(column)),
  };
}

/** It gives `root` the aliases that the files need. Each renames all that has the name, in every file. */
function byAvroSchema(root: RecordType): Reading {
  const typeOwners = new Map<string, NamedType>([...namedTypesIn(root)].map((type) => [type.name, type]));
  const fieldOwnersIn = memoized((record: RecordType) => new Map(record.fields.map((field) => [field.name, field])));

  function claim<Owner extends NamedType | Field>(owners: Map<string, Owner>, name: string, owner: Owner): boolean {
    if (owners.has(name)) return owners.get(name) === owner;
    owners.set(name, owner);
    owner.aliases = [...(owner.aliases ?? []), name];
    return true;
  }

  return {
    field: (field, column, record) => claim(fieldOwnersIn(record), field.name, column),
    // A default with parts may spell a field by an earlier name.
    missing: ({ defaultJson }) => defaultJson !== undefined && !/^[[{].+[\]}]$/s.test(defaultJson),
    missingAsNull: ({ defaultJson }) => defaultJson === 'null',
    named: (type, column) => claim(typeOwners, type.name, column),
    value: (type, column, mayBeAbsent) =>
      type.kind === 'null' ||
      (isUntyped(type) && mayBeAbsent) ||
      (type.kind !== 'fixed' && BY_AVRO_SCHEMA.includes(pairOf(type, column))) ||
      ([type, column].every((one) => one.kind === 'bytes' && isDecimal(one)) &&
        digitsOf(type)?.scale === digitsOf(column)?.scale),
  };
}
