import type { Limits } from '../base/limits.js';
import { printAvroSchema } from '../schema/avro/print.js';
import { serializeProtobufSchema } from '../schema/protobuf/serialize.js';
import type { VersionReader } from './backend.js';
import type { SchemaType, StoredSchema } from './protocol.js';
import { parseStored } from './sources.js';

export const OTHER_FORMS: Partial<Record<SchemaType, string>> = { AVRO: 'resolved', PROTOBUF: 'serialized' };

/** A schema's text as `format` asks for it. A format that its type lacks is ignored. */
export async function renderSchema(
  stored: StoredSchema,
  format: string | undefined,
  versions: VersionReader,
  limits: Limits,
): Promise<string> {
  if (!format || format.toLowerCase() !== OTHER_FORMS[stored.schemaType]) return stored.schema;
  const schema = await parseStored(stored, versions, limits);
  if (schema.format === 'protobuf') return serializeProtobufSchema(schema);
  return schema.format === 'avro' ? printAvroSchema(schema.root) : schema.text;
}
