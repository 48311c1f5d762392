import { avroSchemaStages } from './avro/parse.js';
import type { ParseOptions, Schema, SchemaSource } from './schema.js';
import { withPauses } from './stages.js';

/**
 * As `parseSchema`, but other requests go on while a large schema is parsed. The code for Protobuf, which is a fifth of a
 * command's start-up, loads on first use.
 */
export async function loadSchema(source: SchemaSource, options?: ParseOptions): Promise<Schema> {
  const stagesOf = source.format === 'avro' ? avroSchemaStages : (await import('./schema.js')).schemaStages;
  return withPauses<Schema>(source, stagesOf(source, options));
}
