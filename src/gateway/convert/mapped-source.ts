import { jsonSchemaAsAvro } from '../../schema/mapping/json-schema-to-avro.js';
import type { JsonSchema } from '../../schema/schema.js';
import type { ResolvedSource } from './contract.js';

/** Binary records in the mapping of a JSON Schema. Those of Avro print as the JSON that they were made from. */
export async function mappedSource(format: 'avro' | 'protobuf', schema: JsonSchema): Promise<ResolvedSource> {
  const { type, jsonSchema } = jsonSchemaAsAvro(schema.resolve());
  if (format === 'avro') return { format, type, jsonSchema };
  const { avroAsProtobuf } = await import('../../schema/mapping/avro-as-protobuf.js');
  return { format, type: avroAsProtobuf(type) };
}
