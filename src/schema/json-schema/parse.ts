import { GatewayError } from '../../base/errors.js';
import { DEFAULT_LIMITS } from '../../base/limits.js';
import { describeJson, isJsonObject, parseJson, toJsonText } from '../avro/json.js';
import type { ParseOptions, SchemaSource } from '../source.js';
import { withinStack } from '../stack.js';
import type { Stages } from '../stages.js';
import { linkJsonSchema } from './link.js';
import type { Subschema } from './model.js';

export interface JsonSchema {
  format: 'json';
  /** The document without whitespace. */
  text: string;
  /** The schema with its references resolved, the same at each call. It throws if the schema is invalid. */
  resolve(): Subschema;
}

/** Under `tolerant` any JSON object passes, so that a stored schema is served even if it cannot be used. */
export function* jsonSchemaStages(source: SchemaSource, options: ParseOptions = {}): Stages<JsonSchema> {
  const { limits = DEFAULT_LIMITS, tolerant } = options;
  const document = withinStack(() => parseJson(source.text));
  if (!isJsonObject(document) && typeof document !== 'boolean') {
    throw new GatewayError('invalid_schema', `expected a JSON Schema as an object, found ${describeJson(document)}`);
  }
  let root: Subschema | undefined;
  function resolve(): Subschema {
    root ??= withinStack(() => linkJsonSchema(source, limits, document));
    return root;
  }
  yield;
  if (!tolerant) resolve();
  yield;
  return { format: 'json', text: withinStack(() => toJsonText(document)), resolve };
}
