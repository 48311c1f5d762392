import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { DEFAULT_LIMITS, LIMIT_CEILINGS, type Limits } from '../base/limits.js';
import { sumOf } from '../base/lists.js';
import { cachedSize } from '../base/memory-bounds.js';
import { columnOf, MergedSchema } from '../schema/avro/merged-schema.js';
import { parseAvroType } from '../schema/avro/parse.js';
import { isNullable, type RecordType } from '../schema/model.js';

const MAX_CACHED_MERGES = 200;
/** A merge takes memory in proportion to the texts of all its schemas. */
const MAX_CACHED_TEXT = 8 * 1024 * 1024;
/** What was accepted once must open whatever the limits are now. */
export const STORED_LIMITS: Limits = { ...DEFAULT_LIMITS, ...LIMIT_CEILINGS, maxSchemaBytes: Number.MAX_SAFE_INTEGER };

/** The Avro schema of some of a dataset's records. */
export interface DatasetSchema {
  id: string;
  text: string;
  /** The same, less the partition fields that the files leave out. */
  fileText: string;
}

const merges = new LRUCache<string, MergedSchema>({ max: MAX_CACHED_MERGES, maxSize: MAX_CACHED_TEXT });

export function storedSchema(text: string, fileText = text): DatasetSchema {
  return { id: createHash('sha256').update(text).update(fileText).digest('hex').slice(0, 24), text, fileText };
}

/** The merge of these, oldest first. Its sources are in the same order. */
export function mergeSchemas(schemas: readonly DatasetSchema[]): MergedSchema {
  const ids = schemas.map(({ id }) => id);
  const known = merges.get(ids.join());
  if (known) return known;
  // Schemas come one at a time, so the merge of all but the last is likely at hand.
  const start = merges.get(ids.slice(0, -1).join()) ?? MergedSchema.EMPTY;
  const merged = start.with(schemas.slice(start.sources.length).map(({ text }) => parseStoredSchema(text)));
  const size = cachedSize(1 + sumOf(schemas, ({ text }) => text.length));
  // However large they are, a few fit, such as a dataset's merge and the one that a write would make of it.
  merges.set(ids.join(), merged, { size: Math.min(size, MAX_CACHED_TEXT / 4) });
  return merged;
}

export function parseStoredSchema(text: string): RecordType {
  return parseAvroType(text, { tolerant: true, limits: STORED_LIMITS }) as RecordType;
}

/** Any two records merge if they share no field, so this catches records that were sent to the wrong dataset. */
export function requireRelated(dataset: string, held: MergedSchema, offered: RecordType): void {
  const { columns } = held.with([offered]);
  const filled = new Set(offered.fields.map((field) => columnOf(field, columns)));
  const own = held.columns.fields.filter(({ name }) => !name.startsWith('_'));
  const missing = own.filter((field) => !filled.has(columnOf(field, columns)));
  const required = missing.find((field) => field.defaultJson === undefined && !isNullable(field.type));
  if (!required && (missing.length < own.length || own.length === 0)) return;
  const lack = required ? `its field \`${required.name}\`` : 'all of its fields';
  throw new GatewayError(
    'dataset_conflict',
    `the dataset ${quote(dataset)} holds ${held.columns.name}, but ${offered.name} lacks ${lack}`,
  );
}
