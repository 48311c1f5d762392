/** Settles the schema that a write's input is read by. */

import type { Eventually } from '../../base/eager.js';
import { attempt } from '../../base/errors.js';
import { memoized } from '../../base/memoized.js';
import type { Dataset } from '../../dataset/datasets.js';
import type { Declaration } from '../../dataset/declaration.js';
import { RESCUED_DATA } from '../../dataset/layout.js';
import { parsePartitionBy, partitionColumnsOf } from '../../dataset/partition-by.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import { childrenOf } from '../../schema/avro/equality.js';
import { columnKey, withKey, withStamp } from '../../schema/avro/identity.js';
import { isJsonObject, parseJson } from '../../schema/avro/json.js';
import type { MergedSchema } from '../../schema/avro/merged-schema.js';
import { isLegalName } from '../../schema/avro/names.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import { EXTRA_FIELD, isMappedRoot } from '../../schema/json-schema/mapped.js';
import { type Field, nullable, type RecordType, type Type } from '../../schema/model.js';
import type { Body } from '../convert/contract.js';
import { targetNames } from '../convert/schemas.js';
import type { WriteOptions } from './options.js';

const LINE_FEED = 0x0a;
const EXPORT_ENDING_CHARACTERS = 1024;
const EXTRA_KEY = `"${EXTRA_FIELD}":`;
const RESCUED_COLUMN = new RegExp(`^(?:,"${RESCUED_DATA.name}":|.?,${RESCUED_DATA.name},)`);

export type WriteInput = Body | Payloads | readonly Uint8Array[];

const frozenOptions = memoized((existing: Dataset) =>
  memoized((given: WriteOptions) => Object.freeze(withDeclared(existing, given))),
);

/**
 * The options to read the input by. Where they name no schema, the dataset's applies. Frozen options, as remembered ones
 * are, give the same frozen object each time.
 */
export function inputOptionsOf(existing: Dataset | undefined, given: WriteOptions): WriteOptions {
  return existing && Object.isFrozen(given) ? frozenOptions(existing)(given) : withDeclared(existing, given);
}

function withDeclared(existing: Dataset | undefined, given: WriteOptions): WriteOptions {
  const { subject, schema, message, timeZone } = existing?.declaration ?? {};
  const options: WriteOptions = { timeZone, ...given };
  if (given.schema !== undefined) return options;
  // The dataset's schema is then what the records become, and says nothing of what they are.
  const target = targetNames(given);
  if (target && (subject === undefined || subject === target.subject)) return options;
  if (subject !== undefined) return { message, ...options, subject };
  if (given.subject !== undefined || given.id !== undefined) return options;
  return schema !== undefined || message !== undefined ? { message, ...options, schema } : options;
}

/** A dataset's columns, less those that the caller adds to each record. */
export function ownColumnsOf({ columns }: MergedSchema, added: readonly Field[] = []): RecordType {
  const fields = columns.fields.filter((field) => !added.some(({ name }) => name === field.name));
  return { ...withStamp(columns, undefined), fields };
}

const heldSchemas = memoized((_merged: MergedSchema) => new Map<string, string | undefined>());

/** The schema for text that fits a dataset's columns as they are. There is none when one column's key is another's name. */
export function heldSchemaOf(merged: MergedSchema, added: readonly Field[] = []): string | undefined {
  const [known, names] = [heldSchemas(merged), added.map(({ name }) => name).join()];
  if (!known.has(names)) known.set(names, printWithKeys(withUniqueNames(ownColumnsOf(merged, added))));
  return known.get(names);
}

/** A column that was named after a header takes only that header, even if it was stored with no key. */
function printWithKeys(root: RecordType): string | undefined {
  const types = new Set<Type>([root]);
  for (const type of types) {
    for (const child of childrenOf(type)) types.add(child);
    if (type.kind !== 'record') continue;
    const names = new Set(type.fields.map(({ name }) => name));
    if (type.fields.some((field) => columnKey(field) !== field.name && names.has(columnKey(field)))) return undefined;
    type.fields = type.fields.map((field) =>
      isLegalName(columnKey(field)) ? field : withKey(field, columnKey(field)),
    );
  }
  return printAvroSchema(root);
}

/** Matches the first line of JSON or CSV that ends with a column that only an export of the dataset has. */
const exportEndingOf = memoized(({ partitionBy }: Declaration): RegExp => {
  const derived = parsePartitionBy(partitionBy).filter(({ part, path, column }) => part || path.join('.') !== column);
  const names = [RESCUED_DATA.name, ...derived.map(({ column }) => column)].join('|');
  return new RegExp(`,(?:"(?:${names})":[^,{}[\\]]+\\}|(?:${names}))\\r?$`);
});

export function firstLineOf(head: Buffer): string {
  return head.toString('utf8', 0, Math.max(0, head.indexOf(LINE_FEED)));
}

export function startsAsExport(line: string, declaration: Declaration): boolean {
  // The columns that a later version of a message brought come after this one.
  const isInferred = (declaration.subject ?? declaration.schema ?? declaration.message) === undefined;
  const rescued = isInferred || !line.includes(RESCUED_DATA.name) ? -1 : line.lastIndexOf(RESCUED_DATA.name);
  if (rescued > 0 && RESCUED_COLUMN.test(line.slice(Math.max(0, rescued - 2)))) return true;
  return exportEndingOf(declaration).test(line.slice(-EXPORT_ENDING_CHARACTERS));
}

/**
 * The export of a JSON Schema's records has their columns, and is not the JSON that the schema describes. It is known by
 * a first line with every column, the extra field among them.
 */
export function startsAsMappedExport(line: string, merged: () => Promise<MergedSchema>): Eventually<boolean> {
  const row = line.includes(EXTRA_KEY) && attempt(() => parseJson(line));
  if (!isJsonObject(row) || !Object.hasOwn(row, EXTRA_FIELD)) return false;
  return merged().then(
    ({ columns }) => isMappedRoot(columns) && columns.fields.every(({ name }) => Object.hasOwn(row, name)),
  );
}

/** The schema that a dataset's records are exported in. */
export function exportSchemaOf(merged: MergedSchema, { partitionBy }: Declaration): string {
  const record = ownColumnsOf(merged);
  const derived = partitionColumnsOf(merged.schema, parsePartitionBy(partitionBy))
    .filter(({ name }) => !fieldNamed(record, name))
    .map(({ name, type }) => ({ name, type: nullable(type) }));
  return printAvroSchema(withUniqueNames({ ...record, fields: [...record.fields, ...derived] }));
}
