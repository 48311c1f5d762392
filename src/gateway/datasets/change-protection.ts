import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Restart } from '../../dataset/datasets.js';
import type { Declaration } from '../../dataset/declaration.js';
import { layoutOf } from '../../dataset/layout.js';
import { recordBehind } from '../../dataset/protect/history.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import { MergedSchema } from '../../schema/avro/merged-schema.js';
import { findSchema, namesSchema, typeOf } from '../convert/schemas.js';
import type { DatasetContext } from './declare.js';
import { versionsOf } from './subject-versions.js';

/** Refuses a `drop`, `hash` or `where` that does not fit a dataset, and says what becomes of its schemas. */
export async function checkProtectionChange(
  { datasets, registry, limits }: DatasetContext,
  name: string,
  before: Declaration,
  after: Declaration,
): Promise<Restart> {
  const { hashKey } = datasets.storage.settings;
  const earlier = await datasets.schemasOf(name);
  const { subject, message } = after;
  const declared = namesSchema(after) ? typeOf((await findSchema(after, registry, limits)).schema, message) : undefined;
  const type = declared ?? MergedSchema.EMPTY.with(mergeSchemas(earlier).sources.map(recordBehind)).columns;
  const versions = subject === undefined ? undefined : () => versionsOf(registry, subject, type);
  const { schema } = await layoutOf(type, after, { earlier, hashKey, versions });
  const isSameHash = String(before.hash?.toSorted()) === String(after.hash?.toSorted());
  const detail = `hash cannot change while the dataset ${quote(name)} has records, or dead letters that a deletion could not read, since a column of mixed values could not be erased by its value; write to a new dataset`;
  return {
    // A dataset that names no schema has only its old ones to read JSON and CSV by.
    schemas: declared ? [schema] : isSameHash ? undefined : [],
    refusal: isSameHash ? undefined : new GatewayError('dataset_conflict', detail),
  };
}
