/** The properties by which an Avro schema says how it holds JSON that a JSON Schema describes. */
import { type Field, type RecordType, type Type, withoutNull } from '../model.js';

const ROLE = 'serdegate.json';
const KEY = 'serdegate.key';
export const EXTRA_FIELD = '_extra';

/**
 * `object` and `value` mark the root: a record that is the JSON object, or one whose only field holds the JSON value.
 * `text` marks a string that holds JSON text, and `extra` the field with the members that no other field holds.
 */
export type JsonRole = 'object' | 'value' | 'text' | 'extra';

export function withRole(role: JsonRole): Pick<Field, 'properties'> {
  return { properties: new Map([[ROLE, `"${role}"`]]) };
}

export function roleOf(owner: Type | Field): string | undefined {
  return 'properties' in owner ? owner.properties?.get(ROLE)?.slice(1, -1) : undefined;
}

export function isJsonText(type: Type): boolean {
  return type.kind === 'string' && roleOf(type) === 'text';
}

export function isMappedRoot(type: Type): boolean {
  return type.kind === 'record' && (roleOf(type) === 'object' || (roleOf(type) === 'value' && type.fields.length > 0));
}

/** Whether a field stands for no key of the JSON, so that what it holds lies at the path of its record. */
export function isKeyless(record: RecordType, field: Field): boolean {
  // A dataset's export keeps the mark of a type, but not that of a field.
  return roleOf(record) === 'value' || (field.name === EXTRA_FIELD && isJsonText(withoutNull(field.type)));
}

/** For a field whose name is not its JSON key. */
export function withJsonKey(key: string): Pick<Field, 'properties'> {
  return { properties: new Map([[KEY, JSON.stringify(key)]]) };
}

export function jsonKeyOf({ name, properties }: Field): string {
  const key = properties?.get(KEY);
  return key?.startsWith('"') ? JSON.parse(key) : name;
}
