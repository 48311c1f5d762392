/** A schema as conversions carry it. Threads copy a graph by recursion, which a long chain of `$ref`s would overflow. */
import { reachableSubschemas, type Subschema } from './model.js';

/** Like a type it has a `kind`, and so crosses to each thread only once. */
export interface FlatJsonSchema {
  kind: 'json-schema';
  /** The root first. Each has indexes in place of its parts, and no annotations. */
  subschemas: object[];
  /** The `dynamicAnchors` of each resource, which its subschemas share. */
  anchors: Map<string, number>[];
}

const ONE_PART = [
  'ref',
  'items',
  'unevaluatedItems',
  'contains',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
  'not',
  'if',
  'ifTrue',
  'ifFalse',
] as const;
const MANY_PARTS = [
  'prefixItems',
  'allOf',
  'anyOf',
  'oneOf',
  'properties',
  'patternProperties',
  'dependentSchemas',
] as const;

type Replace = (part: never) => unknown;

function replaceEach(parts: unknown[] | Map<string, unknown>, replace: Replace): unknown {
  if (Array.isArray(parts)) return parts.map((part) => replace(part as never));
  return new Map([...parts].map(([name, part]) => [name, replace(part as never)]));
}

function replaceParts(schema: Subschema, replace: Replace, replaceAnchors: Replace): object {
  const copy: Record<string, unknown> = { ...schema, json: schema.json !== false };
  for (const key of ONE_PART) if (schema[key] !== undefined) copy[key] = replace(schema[key] as never);
  for (const key of MANY_PARTS) if (schema[key] !== undefined) copy[key] = replaceEach(schema[key], replace);
  const { dynamicRef, dynamicAnchors } = schema;
  if (dynamicRef) copy.dynamicRef = { ...dynamicRef, target: replace(dynamicRef.target as never) };
  if (dynamicAnchors !== undefined) copy.dynamicAnchors = replaceAnchors(dynamicAnchors as never);
  return copy;
}

function indexesOf<Item>(items: Item[]): (item: Item) => number | undefined {
  const indexes = new Map(items.map((item, index) => [item, index]));
  return (item) => indexes.get(item);
}

export function flatten(root: Subschema): FlatJsonSchema {
  const all = [...reachableSubschemas(root)];
  const anchors = [...new Set(all.flatMap((schema) => schema.dynamicAnchors ?? []))];
  const [indexOf, anchorsIndexOf] = [indexesOf(all), indexesOf(anchors)];
  return {
    kind: 'json-schema',
    subschemas: all.map((schema) => replaceParts(schema, indexOf, anchorsIndexOf)),
    anchors: anchors.map((named) => replaceEach(named, indexOf) as Map<string, number>),
  };
}

/** Returns the root. */
export function unflatten({ subschemas, anchors }: FlatJsonSchema): Subschema {
  const all = subschemas.map((flat) => ({ ...flat }) as Subschema);
  const at = (index: number): unknown => all[index];
  const shared = anchors.map((named) => replaceEach(named, at));
  for (const schema of all)
    Object.assign(
      schema,
      replaceParts(schema, at, (index: number) => shared[index]),
    );
  return all[0] as Subschema;
}
