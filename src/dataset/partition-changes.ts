/** Folders keep their names when a schema changes, so each must go on standing for the same value of the same column. */
import { GatewayError } from '../base/errors.js';
import { parsePartitionFolderName } from '../base/folder-names.js';
import type { MergedSchema } from '../schema/avro/merged-schema.js';
import { fieldNamed } from '../schema/avro/select.js';
import { familyOf } from '../schema/avro/widen.js';
import { describeType, type RecordType, type Type, withoutNull } from '../schema/model.js';
import { isSameName, type PartitionColumn, type PartitionExpression, printExpression } from './partition-by.js';
import { folderValueJson } from './scan/folder-values.js';

/** The types whose folders are named by a count of their unit. */
const COUNTED_TIME = /^time-|-nanos$/;

/** Throws if the schemas that `after` adds would name folders after another column, or in another unit. */
export function requirePartitionsKept(
  before: MergedSchema,
  after: MergedSchema,
  expressions: readonly PartitionExpression[],
): void {
  for (const source of after.sources.slice(before.sources.length)) {
    for (const expression of expressions) {
      const change = changeOf(expression, before.schema, after.schema, after.namedAsColumns(source));
      if (change === undefined) continue;
      const detail = `the folders are named after ${printExpression(expression)}, but ${change}`;
      throw new GatewayError('dataset_conflict', detail, { path: expression.path.join('.') });
    }
  }
}

function changeOf(
  { path, part }: PartitionExpression,
  ...records: [before: RecordType, after: RecordType, source: RecordType]
): string | undefined {
  const [held, merged, own] = records.map((record) => fieldAt(record, path));
  if (!held || !merged || !own) return undefined;
  // A merge keeps each column at its index.
  if (merged.indexes.join() !== held.indexes.join()) {
    return "this schema gives that column's name to another field; choose another name for that field";
  }
  const [older, newer] = [describeType(held.type), describeType(own.type)];
  const isOtherUnit = part === undefined && older !== newer && familyOf(held.type) === familyOf(own.type);
  return isOtherUnit && (COUNTED_TIME.test(older) || COUNTED_TIME.test(newer))
    ? `${older} and ${newer} spell one time differently; keep the type, or give the new type a field of its own`
    : undefined;
}

/** The field that these names lead to. The files of a folder with no gateway may all lack it. */
export function fieldAt(record: RecordType, path: readonly string[]): { indexes: number[]; type: Type } | undefined {
  const indexes: number[] = [];
  let type: Type = record;
  for (const name of path) {
    if (type.kind !== 'record') return undefined;
    const field = fieldNamed(type, name);
    if (!field) return undefined;
    indexes.push(type.fields.indexOf(field));
    type = withoutNull(field.type);
  }
  return { indexes, type };
}

/** Tests whether a folder is of the same partition as one of `folders`. Once a column has widened, `k=1` is `k=1.0`. */
export function isPartitionAmong(
  folders: readonly string[],
  columns: readonly PartitionColumn[],
): (folder: string) => boolean {
  const numeric = columns.filter(({ type }) => familyOf(type) === 'number');
  function normalName(name: string): string {
    const found = parsePartitionFolderName(name);
    const column = found && numeric.find((one) => isSameName(one.name, found.column));
    return column && found.value !== null ? `${found.column}=${normalNumber(found.value, column.type)}` : name;
  }
  const partitionOf = (folder: string): string => folder.split('/').map(normalName).join('/');
  const partitions = new Set(folders.map(partitionOf));
  return (folder) => partitions.has(partitionOf(folder));
}

function normalNumber(text: string, type: Type): string {
  const json = folderValueJson(text, type);
  const isFloat = type.kind === 'float' || type.kind === 'double';
  const value = Number(json);
  if (isFloat && Number.isFinite(value) && !Object.is(value, -0)) return String(value);
  return /^-?\d+\.\d+$/.test(json) ? json.replace(/\.?0*$/, '') : json;
}
