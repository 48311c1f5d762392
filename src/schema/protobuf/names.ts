import type { FieldDescriptorProto } from '@bufbuild/protobuf/wkt';

export function jsonNameOf(field: FieldDescriptorProto): string {
  return Object.hasOwn(field, 'jsonName') ? field.jsonName : defaultJsonName(field.name);
}

/** The JSON name that protoc gives a field: underscores go, and what follows one is put in upper case. */
export function defaultJsonName(fieldName: string): string {
  let name = '';
  let start = 0;
  // No `replace`: this runs several times for each field, and its callbacks were a quarter of loading a large file.
  for (let end = fieldName.indexOf('_'); end >= 0; end = fieldName.indexOf('_', start)) {
    const next = fieldName.charAt(end + 1);
    name += fieldName.slice(start, end) + (next === '_' ? '' : next.toUpperCase());
    start = next === '_' ? end + 1 : end + 2;
  }
  return name + fieldName.slice(start);
}

/** The name of the message that stands for one entry of a map field. */
export function mapEntryName(fieldName: string): string {
  return `${defaultJsonName(`_${fieldName}`)}Entry`;
}

export function isIdentifier(text: string): boolean {
  return /^[A-Za-z_]\w*$/.test(text);
}
