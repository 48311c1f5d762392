/** A tombstone is stored as a row in which every field is null, even one that a later schema adds with a default. */
import { branchesOf, type Field, isNullable, nullable, type RecordType } from '../model.js';

export const TOMBSTONE_COLUMN = '_tombstone';
const MARK = 'serdegate.tombstones';

/** The schema of tombstones among records that have these columns. */
export function tombstoneRecordOf(columns: RecordType): RecordType {
  const fields = columns.fields.map((field) => ({ ...field, type: nullable(field.type), defaultJson: 'null' }));
  return { ...columns, fields, properties: new Map([...(columns.properties ?? []), [MARK, 'true']]) };
}

export function isTombstoneRecord({ properties }: RecordType): boolean {
  return properties?.has(MARK) === true;
}

/** The mark says something of one schema's rows, so a merge does not take it over. */
export function withoutTombstoneMark(record: RecordType): RecordType {
  if (!isTombstoneRecord(record)) return record;
  return { ...record, properties: new Map([...(record.properties ?? [])].filter(([name]) => name !== MARK)) };
}

/** A column that tombstones lack. Null comes last, so that its default stays that of the first branch. */
export function withRoomForNull(field: Field): Field {
  if (isNullable(field.type)) return field;
  return { ...field, type: { kind: 'union', branches: [...branchesOf(field.type), { kind: 'null' }] } };
}
