import { GatewayError } from '../base/errors.js';
import { DEFAULT_LIMITS, limitExceeded } from '../base/limits.js';
import { describeJson, isJsonObject, parseJson, toJsonText } from './avro/json.js';
import { type AvroSchema, parseAvroSchema } from './avro/parse.js';
import { type ProtobufSchema, parseProtobufSchema } from './protobuf/schema.js';
import type { ParseOptions, SchemaFormat, SchemaSource } from './source.js';
import { withinStack } from './stack.js';

export type { AvroSchema, ParseOptions, SchemaFormat, SchemaSource };

/** A JSON Schema is stored and served, but not interpreted. */
export interface JsonSchema {
  format: 'json';
  /** The document without whitespace. */
  text: string;
}

export type Schema = AvroSchema | ProtobufSchema | JsonSchema;

function parseJsonSchema(text: string): JsonSchema {
  const document = parseJson(text);
  if (!isJsonObject(document) && typeof document !== 'boolean') {
    throw new GatewayError('invalid_schema', `expected a JSON Schema as an object, found ${describeJson(document)}`);
  }
  return { format: 'json', text: toJsonText(document) };
}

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
      return withinStack(() => parseJsonSchema(source.text));
  }
}
