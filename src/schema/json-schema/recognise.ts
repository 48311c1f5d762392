/** Tells a JSON Schema from Avro's JSON, where nothing but the text says which it is. */
import { GatewayError } from '../../base/errors.js';
import { isJsonObject, parseJson } from '../avro/json.js';

const AVRO_KEYS = ['fields', 'symbols', 'values', 'logicalType', 'protocol'];
const JSON_SCHEMA_TYPES = ['object', 'integer', 'number'];
const SHARED_TYPES = ['null', 'boolean', 'string', 'array'];
/** Those that Avro has no use for. */
const KEYWORDS =
  `$id $ref $defs $dynamicRef definitions enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
  minLength maxLength pattern prefixItems additionalItems unevaluatedItems contains minContains maxContains minItems
  maxItems uniqueItems properties patternProperties additionalProperties unevaluatedProperties propertyNames required
  dependencies dependentRequired dependentSchemas minProperties maxProperties allOf anyOf oneOf not if then else`.split(
    /\s+/,
  );

/** `plain` means the same in both languages. `clashing` is valid Avro, which would ignore its keywords. */
type Reading = 'avro' | 'json' | 'plain' | 'clashing';

function readingOf(schema: unknown): Reading {
  if (typeof schema === 'boolean') return 'json';
  if (!isJsonObject(schema)) return 'avro';
  if (schema.$schema !== undefined) return 'json';
  const { type, items } = schema;
  const has = (key: string): boolean => schema[key] !== undefined;
  const hasKeywords = KEYWORDS.some(has);
  if (JSON_SCHEMA_TYPES.includes(type as string)) return 'json';
  if (AVRO_KEYS.some(has)) return 'avro';
  if (type === undefined) return hasKeywords || has('items') || Object.keys(schema).length === 0 ? 'json' : 'avro';
  // Avro writes a union as a bare array, and never under `type`.
  if (Array.isArray(type))
    return type.every((name) => [...JSON_SCHEMA_TYPES, ...SHARED_TYPES].includes(name)) ? 'json' : 'avro';
  if (!SHARED_TYPES.includes(type as string)) return 'avro';
  const inner = type === 'array' ? readingOfItems(items) : 'plain';
  return inner === 'plain' && hasKeywords ? 'clashing' : inner;
}

/** A list is a union to Avro and a tuple to JSON Schema. */
function readingOfItems(items: unknown): Reading {
  if (items === undefined) return 'json';
  if (!Array.isArray(items)) return readingOf(items);
  const readings = items.map(readingOf);
  return (['avro', 'json', 'clashing'] as const).find((reading) => readings.includes(reading)) ?? 'plain';
}

/** Text that is neither counts as Avro, whose parser says what is wrong with it. */
export function isJsonSchemaText(text: string): boolean {
  let reading: Reading;
  try {
    reading = readingOf(parseJson(text));
  } catch {
    return false;
  }
  if (reading !== 'clashing') return reading === 'json';
  throw new GatewayError(
    'invalid_schema',
    'the schema is valid both as Avro and as a JSON Schema, and Avro would ignore its constraints; add "$schema": "http://json-schema.org/draft-07/schema#" for a JSON Schema, or remove them for Avro',
  );
}
