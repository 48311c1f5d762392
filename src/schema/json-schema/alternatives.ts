/** What a schema says of a value, with `$ref`, `allOf`, `anyOf` and `oneOf` multiplied out. */
import { LosslessNumber } from 'lossless-json';
import { parseExact } from './exact-number.js';
import type { JsonTypeName, Subschema } from './model.js';

/** Subschemas that all hold of a value. A valid value meets at least one of its schema's alternatives. */
export type Alternative = Subschema[];

// Past these a subschema is left out, which only makes the alternatives say less.
const MAX_ALTERNATIVES = 256;
const MAX_PARTS = 64;
const MAX_STEPS = 2000;

/** The alternatives of a value that meets all of `schemas`. `spend` is told of the work. */
export function alternativesOf(schemas: Subschema[], spend: (steps: number) => void): Alternative[] {
  let steps = 0;

  function both(left: Alternative[], right: Alternative[]): Alternative[] {
    if (left.length * right.length > MAX_ALTERNATIVES) return left;
    spend(left.length * right.length);
    return left.flatMap((one) => right.map((other) => [...one, ...other].slice(0, MAX_PARTS)));
  }

  function expand(schema: Subschema, depth: number): Alternative[] {
    spend(1);
    if (schema.json === false) return [];
    if (++steps > MAX_STEPS || depth > MAX_PARTS) return [[]];
    const inner = (part: Subschema): Alternative[] => expand(part, depth + 1);
    const { ref, allOf = [], anyOf, oneOf } = schema;
    const unions = [anyOf, oneOf].flatMap((branches) => (branches ? [branches.flatMap(inner)] : []));
    return [...(ref ? [inner(ref)] : []), ...allOf.map(inner), ...unions].reduce(both, [[schema]]);
  }

  return schemas.map((schema) => expand(schema, 0)).reduce(both, [[]]);
}

function typeOfValue(value: unknown): JsonTypeName {
  if (value instanceof LosslessNumber) return parseExact(value.value).exponent >= 0 ? 'integer' : 'number';
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : (typeof value as JsonTypeName);
}

/** The values that `const` or `enum` allows. */
export function listedValues(schema: Subschema): unknown[] | undefined {
  return schema.const === undefined ? schema.enum : [schema.const];
}

/** The types that an alternative allows, if it limits them. `number` comes with `integer`. */
export function statedTypes(alternative: Alternative): JsonTypeName[] | undefined {
  const lists = alternative
    .flatMap((part) => [part.types, listedValues(part)?.map(typeOfValue)])
    .filter((types) => types !== undefined)
    .map((types) => new Set(types.includes('number') ? [...types, 'integer' as const] : types));
  return lists[0] && [...lists[0]].filter((type) => lists.every((list) => list.has(type)));
}

/** The type that a schema with no `type` is written for, though it lets any other pass. */
export function impliedType(alternative: Alternative): JsonTypeName | undefined {
  if (alternative.some((part) => part.properties ?? part.required ?? part.additionalProperties)) return 'object';
  return alternative.some((part) => part.items ?? part.prefixItems) ? 'array' : undefined;
}
