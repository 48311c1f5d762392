import { parseAvroSchema } from './avro/parse.js';
import type { ParseOptions, Schema, SchemaSource } from './schema.js';

/** As `parseSchema`, but the code for Protobuf, which is a fifth of a command's start-up, loads on first use. */
export async function loadSchema(source: SchemaSource, options?: ParseOptions): Promise<Schema> {
  if (source.format === 'avro') return parseAvroSchema(source, options);
  return (await import('./schema.js')).parseSchema(source, options);
}
