import { sqlName } from '../../pipeline/duckdb/text.js';

/** Makes an expression of another. */
export type Rewrite = (expression: string) => string;

export const UNCHANGED: Rewrite = (expression) => expression;

/** `depth` keeps the variables of nested lambdas apart. */
export function inList(rewrite: Rewrite, depth: number): Rewrite {
  if (rewrite === UNCHANGED) return UNCHANGED;
  return (list) => `list_transform(${list}, lambda item${depth}: ${rewrite(`item${depth}`)})`;
}

export function inMap(rewrite: Rewrite, depth: number): Rewrite {
  if (rewrite === UNCHANGED) return UNCHANGED;
  const inEntry: Rewrite = (entry) => `{key: ${entry}.key, value: ${rewrite(`${entry}.value`)}}`;
  return (map) => `map_from_entries(${inList(inEntry, depth)(`map_entries(${map})`)})`;
}

/** Gives the fields of a struct these names, and rewrites their values. */
export function inStruct(fields: { name: string; rewrite: Rewrite }[]): Rewrite {
  return (struct) => {
    const members = fields.map(
      ({ name, rewrite }, index) => `${sqlName(name)}: ${rewrite(`struct_extract_at(${struct}, ${index + 1})`)}`,
    );
    return `CASE WHEN ${struct} IS NOT NULL THEN {${members.join(', ')}} END`;
  };
}
