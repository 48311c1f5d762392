import { branchesOf, type Field, type RecordType, type Type } from '../model.js';
import { withinStack } from '../stack.js';
import { isSameType } from './equality.js';
import { matchItems, namesOf } from './match-columns.js';
import { branchFor } from './merge.js';
import { PairMap } from './pair-map.js';
import { withUniqueNames } from './unique-names.js';

/** A reader's schema that also finds the columns that were renamed since it was written. */
export function withCurrentNames(reader: RecordType, table: RecordType): RecordType {
  const seen = new PairMap<true>();

  function follow(type: Type, column: Type | undefined): void {
    if (type.kind === 'array' && column?.kind === 'array') followBranches(type.items, column.items);
    if (type.kind === 'map' && column?.kind === 'map') followBranches(type.values, column.values);
    if (type.kind !== 'record' || column?.kind !== 'record' || seen.get(type, column)) return;
    seen.set(type, column, true);
    const { partners } = matchItems<Field>(type.fields, column.fields, [
      { older: ({ name }) => [name] },
      { older: namesOf, newer: ({ name }) => [name] },
      { older: namesOf },
    ]);
    for (const [field, { name, type: columnType }] of partners) {
      if (!namesOf(field).includes(name)) field.aliases = [...(field.aliases ?? []), name];
      followBranches(field.type, columnType);
    }
  }

  function followBranches(type: Type, column: Type): void {
    for (const branch of branchesOf(type)) follow(branch, branchFor(branch, column));
  }

  return withinStack(() => {
    const copy = withUniqueNames(reader);
    follow(copy, table);
    return isSameType(copy, reader) ? reader : copy;
  });
}
