/** Finds the place of a writer's schema among those of a dataset or folder, and the text to store it by. */
import { createHash } from 'node:crypto';
import type { GatewayError } from '../base/errors.js';
import { hasIdentity, type Stamp, stampOf, withStamp } from '../schema/avro/identity.js';
import type { MergedSchema } from '../schema/avro/merged-schema.js';
import { printAvroSchema } from '../schema/avro/print.js';
import { withUniqueNames } from '../schema/avro/unique-names.js';
import type { RecordType } from '../schema/model.js';
import { type DatasetSchema, mergeSchemas, storedSchema } from './stored-schema.js';

export interface PlacedSchema {
  schema: DatasetSchema;
  /** The merge of the held schemas and this one. */
  merged: MergedSchema;
  /** This one among the sources of that merge. */
  source: RecordType;
  /** The clash that its types win, provided that the columns hold no value yet. */
  clash?: GatewayError;
}

interface Placing {
  /** The offered record with all that is known of its fields' past. It is asked for only if the record is new. */
  withHistory?(): Promise<RecordType>;
  /** The indexes of the fields that files leave out, given the record with the names of its columns. */
  leftOutOf(named: RecordType): number[];
}

export async function placeSchema(
  offered: RecordType,
  held: readonly DatasetSchema[],
  { withHistory, leftOutOf }: Placing,
): Promise<PlacedSchema> {
  const before = mergeSchemas(held);
  const text = printAvroSchema(offered);
  const digest = createHash('sha256').update(text).digest('hex').slice(0, 16);
  const index = held.findIndex((one, at) => one.text === text || stampOf(before.sourceAt(at))?.source === digest);
  const known = before.sources[index];
  // A folder's files may lack their partition fields, and then only their stamp is of use.
  if (known?.fields.length === offered.fields.length)
    return { schema: held[index] as DatasetSchema, merged: before, source: known };

  const record = (await withHistory?.()) ?? offered;
  const order = Math.max(held.length, ...before.sources.map((source) => (stampOf(source)?.order ?? 0) + 1));
  let stamp: Stamp = (known && stampOf(known)) ?? { order, source: digest };
  let stamped = withStamp(record, stamp);
  let trial = before.with([stamped]);
  const clash = trial.clashes[before.clashes.length];
  if (clash) {
    stamp = { ...stamp, retypes: true };
    stamped = withStamp(record, stamp);
    trial = before.with([stamped]);
  }
  const leftOut = leftOutOf(trial.namedAsColumns(stamped));
  const print = (type: RecordType): DatasetSchema => {
    const kept = type.fields.filter((_, at) => !leftOut.includes(at));
    const fileType = leftOut.length === 0 ? type : withUniqueNames({ ...type, fields: kept });
    return storedSchema(printAvroSchema(type), printAvroSchema(fileType));
  };
  // A first Avro schema has nothing to add, and is stored as its writer gave it.
  const plain = offered.fields.some(hasIdentity) ? undefined : print(offered);
  const isFirst = plain && (held.length === 0 || held.some(({ fileText }) => fileText === plain.fileText)) && !clash;
  const placed = withUniqueNames(trial.placed(stamped));
  // Writers' schemas that differ can still be stored alike, as when one input spells a header otherwise.
  const unstamped = (type: RecordType): string => printAvroSchema(withStamp(type, undefined));
  const placedText = unstamped(placed);
  const isTwin = (source: RecordType): boolean =>
    source.fields.length === placed.fields.length && unstamped(source) === placedText;
  const twin = clash ? -1 : before.sources.findIndex(isTwin);
  if (twin >= 0) return { schema: held[twin] as DatasetSchema, merged: before, source: before.sourceAt(twin) };
  const schema = isFirst ? plain : print(placed);
  const merged = mergeSchemas([...held, schema]);
  return { schema, merged, source: merged.sourceAt(held.length), clash };
}
