import { after, type Eventually } from '../../base/eager.js';
import { jsonSchemaAsAvro } from '../../schema/mapping/json-schema-to-avro.js';
import type { JsonSchema } from '../../schema/schema.js';
import type { ResolvedSource } from './contract.js';
import { loadProtobufMapping } from './protobuf-mapping.js';

/** Binary records in the mapping of a JSON Schema. Those of Avro print as the JSON that they were made from. */
export function mappedSource(format: 'avro' | 'protobuf', schema: JsonSchema): Eventually<ResolvedSource> {
  const { type, jsonSchema } = jsonSchemaAsAvro(schema.resolve());
  if (format === 'avro') return { format, type, jsonSchema };
  return after(loadProtobufMapping(), (avroAsProtobuf) => ({ format, type: avroAsProtobuf(type) }));
}
