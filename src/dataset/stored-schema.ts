import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { DEFAULT_LIMITS } from '../base/limits.js';
import { mergeRecords } from '../schema/avro/merge.js';
import { parseAvroType } from '../schema/avro/parse.js';
import { type Field, isNullable, type RecordType } from '../schema/model.js';

const MAX_CACHED_MERGES = 200;
/** What was accepted once must open whatever the limits are now. */
const NO_SIZE_LIMIT = { ...DEFAULT_LIMITS, maxSchemaBytes: Number.MAX_SAFE_INTEGER };

/** The Avro schema of some of a dataset's records. */
export interface DatasetSchema {
  id: string;
  text: string;
  /** The same, less the partition fields that the files leave out. */
  fileText: string;
}

const NO_COLUMNS: RecordType = { kind: 'record', name: 'topLevelRecord', fields: [] };

const merges = new LRUCache<string, RecordType>({ max: MAX_CACHED_MERGES });

export function storedSchema(text: string, fileText = text): DatasetSchema {
  return { id: createHash('sha256').update(text).update(fileText).digest('hex').slice(0, 24), text, fileText };
}

/** The one schema that reads all of these. Throws 'dataset_conflict' if there is none. */
export function mergeSchemas(schemas: readonly DatasetSchema[]): RecordType {
  if (schemas.length === 0) return NO_COLUMNS;
  const key = schemas.map(({ id }) => id).join();
  const merged =
    merges.get(key) ??
    schemas.map(({ text }) => parseRecord(text)).reduce((older, newer) => mergeRecords(older, newer));
  merges.set(key, merged);
  return merged;
}

/** Any two records merge if they share no field, so this catches records that were sent to the wrong dataset. */
export function requireRelated(dataset: string, held: RecordType, offered: RecordType): void {
  const namesOf = ({ name, aliases = [] }: Field): string[] => [name, ...aliases].map((text) => text.toLowerCase());
  const names = new Set(offered.fields.flatMap(namesOf));
  const own = held.fields.filter(({ name }) => !name.startsWith('_'));
  const missing = own.filter((field) => !namesOf(field).some((name) => names.has(name)));
  const required = missing.find((field) => field.defaultJson === undefined && !isNullable(field.type));
  if (!required && (missing.length < own.length || own.length === 0)) return;
  const lack = required ? `its field \`${required.name}\`` : 'all of its fields';
  throw new GatewayError(
    'dataset_conflict',
    `the dataset ${quote(dataset)} holds ${held.name}, but ${offered.name} lacks ${lack}`,
  );
}

function parseRecord(text: string): RecordType {
  return parseAvroType(text, { tolerant: true, limits: NO_SIZE_LIMIT }) as RecordType;
}
