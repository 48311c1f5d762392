import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { PrimitiveKind } from '../model.js';
import { describeJson, type JsonObject } from './json.js';

/** A namespace is written once but repeated in every name under it, so memory needs this bound. */
const MAX_NAME_LENGTH = 2000;

export const PRIMITIVE_NAMES: readonly string[] = [
  'null',
  'boolean',
  'int',
  'long',
  'float',
  'double',
  'bytes',
  'string',
] satisfies PrimitiveKind[];

export function isPrimitiveName(name: string): name is PrimitiveKind {
  return PRIMITIVE_NAMES.includes(name);
}

/** The specification names ASCII alone, but Java takes any letter, so registries hold such names. */
export function isLegalName(name: string): boolean {
  // The classes of all letters take half a millisecond to compile.
  return /^[A-Za-z_]\w*$/.test(name) || /^[\p{L}_][\p{L}\p{Nd}_]*$/u.test(name);
}

/** The nearest name that every Avro library, and protoc, accepts. */
export function toPortableName(name: string): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '').replace(/\W/g, '_');
  return /^[A-Za-z_]/.test(plain) ? plain : `_${plain}`;
}

/** `name`, or `name_2` and so on when it is taken. Names clash when `keyOf` gives the same for them. */
export function claimName(name: string, taken: Set<string>, keyOf: (name: string) => string = String): string {
  let free = name;
  for (let suffix = 2; taken.has(keyOf(free)); suffix = Math.max(suffix + 1, suffix > 20 ? taken.size : 0)) {
    free = `${name}_${suffix}`;
  }
  taken.add(keyOf(free));
  return free;
}

/**
 * A portable name for each field of a record. Those that need no change choose first: fields pair by name, so a
 * made-up name must never be another field's own.
 */
export function portableFieldNames(
  fields: { name: string }[],
  keyOf: (name: string) => string,
  toName = toPortableName,
): string[] {
  const taken = new Set<string>();
  return fields
    .map(({ name }) => {
      const isKept = name === toName(name) && !taken.has(keyOf(name));
      return { name: isKept ? claimName(name, taken, keyOf) : name, isKept };
    })
    .map(({ name, isKept }) => (isKept ? name : claimName(toName(name.replace(/^\[|\]$/g, '')), taken, keyOf)));
}

/** Letters that ASCII has no stand-in for stay, as in Spark: without them `名前` and `住所` would be one name. */
function toColumnName(name: string): string {
  if (!/[^\P{L}\w]/u.test(name.normalize('NFKD'))) return toPortableName(name);
  return name
    .normalize('NFKC')
    .replace(/[^\p{L}\p{Nd}_]/gu, '_')
    .replace(/^(?=\p{Nd})/u, '_');
}

/** Field names for headers and keys as people write them: `Price ($)` is `Price`. They differ in more than letter case. */
export function columnNames(headers: readonly string[]): string[] {
  const tidy = (name: string): string =>
    toColumnName(name.trim())
      .replace(/_+/g, '_')
      .replace(/(?<=.)_$/, '');
  const fields = headers.map((name) => ({ name: name === toColumnName(name) ? name : `[${tidy(name)}]` }));
  return portableFieldNames(fields, (name) => name.toLowerCase(), toColumnName);
}

export function namespaceOf(fullName: string): string {
  return fullName.slice(0, Math.max(0, fullName.lastIndexOf('.')));
}

/** The namespace that a definition declares, or else `enclosing`. */
export function declaredNamespace(json: JsonObject, enclosing: string): string {
  const namespace = json.namespace ?? enclosing;
  if (typeof namespace === 'string') return namespace;
  throw new GatewayError('invalid_schema', `expected "namespace" as a string, found ${describeJson(namespace)}`);
}

/** The full name that `name` stands for inside `namespace`. A leading dot means no namespace. */
export function qualify(name: string, namespace: string): string {
  const fullName = name.includes('.') || namespace === '' ? name.replace(/^\./, '') : `${namespace}.${name}`;
  if (fullName.length <= MAX_NAME_LENGTH) return fullName;
  throw new GatewayError('invalid_schema', `the name ${quote(fullName)} is longer than ${MAX_NAME_LENGTH} characters`);
}
