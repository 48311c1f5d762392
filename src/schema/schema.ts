import { DEFAULT_LIMITS, limitExceeded } from '../base/limits.js';
import { type AvroSchema, avroSchemaStages } from './avro/parse.js';
import { type JsonSchema, jsonSchemaStages } from './json-schema/parse.js';
import { type ProtobufSchema, protobufSchemaStages } from './protobuf/schema.js';
import type { ParseOptions, SchemaFormat, SchemaSource } from './source.js';
import { type Stages, withoutPause } from './stages.js';

export type { AvroSchema, JsonSchema, ParseOptions, SchemaFormat, SchemaSource };

export type Schema = AvroSchema | ProtobufSchema | JsonSchema;

export function parseSchema(source: SchemaSource, options?: ParseOptions): Schema {
  return withoutPause(schemaStages(source, options));
}

export function* schemaStages(source: SchemaSource, options: ParseOptions = {}): Stages<Schema> {
  const { limits = DEFAULT_LIMITS } = options;
  if (Buffer.byteLength(source.text) > limits.maxSchemaBytes)
    throw limitExceeded('the schema', 'maxSchemaBytes', limits);
  switch (source.format) {
    case 'avro':
      return yield* avroSchemaStages(source, options);
    case 'protobuf':
      return yield* protobufSchemaStages(source, options);
    case 'json':
      return yield* jsonSchemaStages(source, options);
  }
}
