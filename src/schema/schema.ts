import { DEFAULT_LIMITS, limitExceeded } from '../base/limits.js';
import { type AvroSchema, parseAvroSchema } from './avro/parse.js';
import { type JsonSchema, parseJsonSchema } from './json-schema/parse.js';
import { type ProtobufSchema, parseProtobufSchema } from './protobuf/schema.js';
import type { ParseOptions, SchemaFormat, SchemaSource } from './source.js';

export type { AvroSchema, JsonSchema, ParseOptions, SchemaFormat, SchemaSource };

export type Schema = AvroSchema | ProtobufSchema | JsonSchema;

export function parseSchema(source: SchemaSource, options: ParseOptions = {}): Schema {
  const { limits = DEFAULT_LIMITS } = options;
  if (Buffer.byteLength(source.text) > limits.maxSchemaBytes)
    throw limitExceeded('the schema', 'maxSchemaBytes', limits);
  switch (source.format) {
    case 'avro':
      return parseAvroSchema(source, options);
    case 'protobuf':
      return parseProtobufSchema(source, options);
    case 'json':
      return parseJsonSchema(source, options);
  }
}
