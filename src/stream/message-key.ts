import { didYouMean, quote } from '../base/hints.js';
import { invalidOption } from '../gateway/options.js';
import { isJsonObject, parseJson, toJsonText } from '../schema/avro/json.js';
import { isMappedRoot, jsonKeyOf } from '../schema/json-schema/mapped.js';
import { describeType, type Type, withoutNull } from '../schema/model.js';

const NO_KEY_KINDS: readonly Type['kind'][] = ['record', 'array', 'map', 'union'];

/** The names that lead to a key field, as the schema spells them. */
export function keyPath(root: Type, keyField: string): string[] {
  let type = root;
  const path = keyField.split('.').map((part) => {
    const fields = type.kind === 'record' ? type.fields : [];
    const field = fields.find((one) => one.name === part || (one.protobuf?.jsonName ?? jsonKeyOf(one)) === part);
    if (!field) {
      const names = fields.map(({ name }) => name);
      throw invalidOption(`keyField: ${describeType(type)} has no field ${quote(part)}${didYouMean(part, names)}`);
    }
    type = withoutNull(field.type);
    return isMappedRoot(root) ? jsonKeyOf(field) : field.name;
  });
  if (NO_KEY_KINDS.includes(type.kind)) {
    throw invalidOption(`keyField: ${quote(keyField)} is ${describeType(type)}, and a key is one value`);
  }
  return path;
}

/** The key of a record in JSON whose 64-bit integers are strings. A null gives none. */
export function keyOf(json: Buffer, path: readonly string[]): string | undefined {
  const value = path.reduce((object, name) => object?.[name], JSON.parse(json.toString()));
  return value?.toString();
}

/** The key of a record under a JSON Schema. A value that is no string gives its JSON text, with every digit. */
export function exactKeyOf(json: Buffer, path: readonly string[]): string | undefined {
  const member = (object: unknown, name: string): unknown =>
    isJsonObject(object) && Object.hasOwn(object, name) ? object[name] : undefined;
  const value = path.reduce(member, parseJson(json.toString())) ?? undefined;
  return value === undefined || typeof value === 'string' ? value : toJsonText(value);
}
