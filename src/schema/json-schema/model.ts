/** A JSON Schema with its references resolved. It is a graph, since schemas recurse. */
import type { JsonObject } from '../avro/json.js';

/** 2019 and 2020 stand for the drafts 2019-09 and 2020-12. */
export type Draft = 4 | 6 | 7 | 2019 | 2020;

export const JSON_TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'] as const;
export type JsonTypeName = (typeof JSON_TYPES)[number];

/**
 * One schema object, or `true` or `false`. Keywords have the meaning that 2020-12 gives them, whatever the draft, and
 * one that the draft ignores is absent. Numbers that values are compared with stay text, so they keep every digit.
 */
export interface Subschema {
  /** Where it is written, such as `#/properties/age` or `address.json#`. */
  place: string;
  draft: Draft;
  /** As it is written, with its annotations. Numbers are `LosslessNumber`s. */
  json: JsonObject | boolean;

  ref?: Subschema;
  /** `$dynamicRef` or `$recursiveRef`. With an `anchor`, the outermost resource in use that has it replaces `target`. */
  dynamicRef?: { target: Subschema; anchor?: string };
  /** Those of the resource that it belongs to, if that has any. `$recursiveAnchor` has the empty name. */
  dynamicAnchors?: Map<string, Subschema>;

  types?: JsonTypeName[];
  enum?: unknown[];
  /** It may be null. */
  const?: unknown;

  minimum?: string;
  maximum?: string;
  exclusiveMinimum?: string;
  exclusiveMaximum?: string;
  multipleOf?: string;

  minLength?: number;
  maxLength?: number;
  pattern?: string;

  /** Also an array under `items`, whose `additionalItems` is then `items` here. */
  prefixItems?: Subschema[];
  items?: Subschema;
  unevaluatedItems?: Subschema;
  contains?: Subschema;
  minContains?: number;
  maxContains?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;

  properties?: Map<string, Subschema>;
  patternProperties?: Map<string, Subschema>;
  additionalProperties?: Subschema;
  unevaluatedProperties?: Subschema;
  propertyNames?: Subschema;
  required?: string[];
  /** These two also hold the two forms of `dependencies`. */
  dependentRequired?: Map<string, string[]>;
  dependentSchemas?: Map<string, Subschema>;
  minProperties?: number;
  maxProperties?: number;

  allOf?: Subschema[];
  anyOf?: Subschema[];
  oneOf?: Subschema[];
  not?: Subschema;
  if?: Subschema;
  /** `then` and `else`. An object with a member named `then` could pass for a promise. */
  ifTrue?: Subschema;
  ifFalse?: Subschema;
}

/** The subschemas that apply to the same value as `schema`, always or on a condition. */
export function inPlaceSubschemas(schema: Subschema): Subschema[] {
  const { ref, dynamicRef, allOf, anyOf, oneOf, not, ifTrue, ifFalse, dependentSchemas } = schema;
  return listed([ref, dynamicRef?.target, allOf, anyOf, oneOf, not, schema.if, ifTrue, ifFalse, dependentSchemas]);
}

/** The subschemas that apply to the items, the members or the keys of a value. */
export function innerSubschemas(schema: Subschema): Subschema[] {
  const { prefixItems, items, unevaluatedItems, contains, additionalProperties, unevaluatedProperties } = schema;
  const { properties, patternProperties, propertyNames } = schema;
  const forItems = [prefixItems, items, unevaluatedItems, contains];
  return listed([
    ...forItems,
    properties,
    patternProperties,
    additionalProperties,
    unevaluatedProperties,
    propertyNames,
  ]);
}

/** Most parts are absent, and `flat` is slow to pass over them. */
function listed(parts: (Subschema | Subschema[] | Map<string, Subschema> | undefined)[]): Subschema[] {
  const all: Subschema[] = [];
  for (const part of parts) {
    if (part === undefined) continue;
    if (Array.isArray(part) || part instanceof Map) for (const each of part.values()) all.push(each);
    else all.push(part);
  }
  return all;
}

/** Every subschema that `root` can apply, itself included. `visit` is called before a subschema's parts are listed. */
export function reachableSubschemas(root: Subschema, visit?: (schema: Subschema) => void): Set<Subschema> {
  const reached = new Set([root]);
  const anchorSets = new Set<Map<string, Subschema>>();
  for (const schema of reached) {
    visit?.(schema);
    for (const part of [...inPlaceSubschemas(schema), ...innerSubschemas(schema)]) reached.add(part);
    if (schema.dynamicAnchors === undefined || anchorSets.has(schema.dynamicAnchors)) continue;
    anchorSets.add(schema.dynamicAnchors);
    for (const anchored of schema.dynamicAnchors.values()) reached.add(anchored);
  }
  return reached;
}

/** The value of a keyword that validation does not use, such as `title` or `default`. */
export function annotationOf({ json }: Subschema, keyword: string): unknown {
  return typeof json === 'boolean' ? undefined : json[keyword];
}
