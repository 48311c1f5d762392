/** Confluent's registry gives each subschema one kind before it compares two. This is that view of a schema. */
import { GatewayError } from '../../../base/errors.js';
import { DEFAULT_LIMITS } from '../../../base/limits.js';
import { memoized } from '../../../base/memoized.js';
import { type JsonObject, toJsonText } from '../../avro/json.js';
import { placeOf } from '../keywords.js';
import { linkJsonSchema } from '../link.js';
import { annotationOf, type JsonTypeName, reachableSubschemas, type Subschema } from '../model.js';

const COMBINERS = ['allOf', 'anyOf', 'oneOf'] as const;

/** A subschema, or one part of a subschema that has keywords of several kinds. */
export interface JsonShape {
  kind:
    | Exclude<JsonTypeName, 'integer'>
    | (typeof COMBINERS)[number]
    | 'empty'
    | 'false'
    | 'enum'
    | 'const'
    | 'not'
    | 'conditional'
    | 'reference';
  schema: Subschema;
  /** What is written of it, by which duplicate branches are known. */
  json: unknown;
  isInteger?: boolean;
  /** Those of `allOf`, `anyOf` or `oneOf`. */
  branches?: JsonShape[];
  /** An `allOf` that stands for several kinds in one subschema. */
  isImplied?: boolean;
}

/** The keywords that imply a type where `type` does not name it. */
const KEYWORDS_OF_TYPE = {
  array: ['items', 'minItems', 'maxItems', 'uniqueItems', 'additionalItems', 'contains'],
  object: [
    'properties',
    'patternProperties',
    'additionalProperties',
    'required',
    'minProperties',
    'maxProperties',
    'dependencies',
    'propertyNames',
  ],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  string: ['minLength', 'maxLength', 'pattern', 'format'],
};
const MODERN_KEYWORDS_OF_TYPE = {
  array: [...KEYWORDS_OF_TYPE.array, 'prefixItems', 'unevaluatedItems', 'minContains', 'maxContains'],
  object: [...KEYWORDS_OF_TYPE.object, 'unevaluatedProperties', 'dependentRequired', 'dependentSchemas'],
  number: KEYWORDS_OF_TYPE.number,
  string: KEYWORDS_OF_TYPE.string,
};
const IGNORED_IN_DRAFT_4 = ['contains', 'propertyNames'];
const IGNORED_IN_MODERN_DRAFTS = ['format', 'additionalItems'];

export function isModern({ draft }: Subschema): boolean {
  return draft > 7;
}

export const shapeOf: (schema: Subschema) => JsonShape = memoized((schema: Subschema): JsonShape => {
  const { json } = schema;
  if (json === false) return { kind: 'false', schema, json };
  const parts = partsOf(schema);
  if (parts.length > 1) return { kind: 'allOf', schema, json, branches: parts, isImplied: true };
  return { kind: 'empty', schema, ...parts[0], json };
});

function partsOf(schema: Subschema): JsonShape[] {
  const part = (kind: JsonShape['kind'], ...keywords: string[]): JsonShape => ({
    kind,
    schema,
    json: pick(schema, keywords),
  });
  const parts: JsonShape[] = [];
  if (schema.ref ?? schema.dynamicRef) parts.push(part('reference', '$ref', '$dynamicRef', '$recursiveRef'));
  if (schema.ref && !isModern(schema)) return parts;
  if (schema.enum) parts.push(part('enum', 'enum'));
  if (schema.const !== undefined) parts.push(part('const', 'const'));
  if (schema.not) parts.push(part('not', 'not'));
  if (schema.if ?? schema.ifTrue ?? schema.ifFalse) parts.push(part('conditional', 'if', 'then', 'else'));
  for (const combiner of COMBINERS) {
    const branches = schema[combiner]?.map(shapeOf);
    if (branches)
      parts.push({ ...part(combiner, combiner), branches: isModern(schema) ? spliced(branches) : branches });
  }
  return [...parts, ...typedPartsOf(schema)];
}

function spliced(branches: JsonShape[]): JsonShape[] {
  return branches.flatMap((branch) => (branch.isImplied ? (branch.branches ?? []) : branch));
}

function typedPartsOf(schema: Subschema): JsonShape[] {
  const table: Partial<Record<JsonShape['kind'], string[]>> = isModern(schema)
    ? MODERN_KEYWORDS_OF_TYPE
    : KEYWORDS_OF_TYPE;
  const ignored = isModern(schema) ? IGNORED_IN_MODERN_DRAFTS : schema.draft === 4 ? IGNORED_IN_DRAFT_4 : [];
  const stated = (schema.types ?? []).map((type): JsonShape => {
    const kind = type === 'integer' ? 'number' : type;
    return { kind, schema, json: { type, ...pick(schema, table[kind] ?? []) }, isInteger: type === 'integer' };
  });
  const implied = (Object.entries(table) as [JsonShape['kind'], string[]][])
    .filter(([kind]) => !stated.some((shape) => shape.kind === kind))
    .map(([kind, keywords]) => ({ kind, schema, json: pick(schema, keywords) }))
    .filter(({ json }) => Object.keys(json).some((keyword) => !ignored.includes(keyword)));
  if (stated.length === 0 || !Array.isArray(annotationOf(schema, 'type'))) return [...stated, ...implied];
  return [{ kind: 'anyOf', schema, json: stated.map(({ json }) => json), branches: stated }, ...implied];
}

function pick(schema: Subschema, keywords: string[]): JsonObject {
  const members = keywords.map((keyword) => [keyword, annotationOf(schema, keyword)]);
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

/** The target of a reference. Any other shape is itself. */
export function followed(shape: JsonShape): JsonShape {
  const target = shape.kind === 'reference' && (shape.schema.ref ?? shape.schema.dynamicRef?.target);
  return target ? shapeOf(target) : shape;
}

export interface ArrayItems {
  /** The one schema for all items. */
  all?: Subschema;
  tuple: Subschema[];
  additional?: Subschema;
}

export const itemsOf: (schema: Subschema) => ArrayItems = memoized((schema: Subschema): ArrayItems => {
  const { items, draft } = schema;
  const tuple = schema.prefixItems ?? (draft === 2019 ? ignoredKeyword(schema, 'prefixItems')?.prefixItems : undefined);
  if (tuple) return { tuple, additional: items };
  if (!isModern(schema)) return { all: items, tuple: [], additional: ignoredKeyword(schema, 'additionalItems')?.items };
  if (items?.json === false) return { tuple: [], additional: items };
  return { all: items?.json === true ? undefined : items, tuple: [] };
});

/**
 * Confluent compares `additionalItems` with no tuple, and `prefixItems` in draft 2019-09. They constrain no value, so
 * the model lacks them. They are read apart from their document, and left out if they refer to it.
 */
function ignoredKeyword(schema: Subschema, keyword: 'additionalItems' | 'prefixItems'): Subschema | undefined {
  const value = annotationOf(schema, keyword);
  if (value === undefined) return undefined;
  const draft = keyword === 'prefixItems' ? 'draft/2020-12' : `draft-0${schema.draft}`;
  const holder = { $schema: `https://json-schema.org/${draft}/schema`, [keyword]: value };
  const text = toJsonText(keyword === 'prefixItems' ? holder : { ...holder, items: [] });
  try {
    const root = linkJsonSchema({ format: 'json', text, references: [] }, DEFAULT_LIMITS);
    for (const part of reachableSubschemas(root)) part.place = schema.place + part.place.slice(1);
    return root;
  } catch (error) {
    if (error instanceof GatewayError) return undefined;
    throw error;
  }
}

/** Where a keyword of a shape is written, or would be. */
export function placeIn({ schema }: JsonShape, ...steps: (string | number)[]): string {
  return steps.reduce<string>(placeOf, schema.place);
}
