import { type Message as ProtoMessage, toBinary } from '@bufbuild/protobuf';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { FieldDescriptorProto_Type as FieldType } from '@bufbuild/protobuf/wkt';
import type {
  Message,
  ProtoDeclaration,
  ProtoField,
  ProtoFile,
  ProtoScope,
  ScalarValue,
  Values,
} from '../link/declarations.js';
import { isDelimited, isPackable, isRepeated } from '../link/features.js';
import { optionsType } from '../link/link.js';
import { printFloat } from '../link/literals.js';
import { isType, lookup } from '../link/lookup.js';
import { OPTION_OWNERS, type OptionOwner, requiredFields, wireTypeOf } from '../link/options.js';
import { SCALARS_BY_TYPE } from '../scalars.js';
import { invalidSchema, MAX_OPTION_NESTING } from '../source-file.js';
import { printString } from './strings.js';

/** The first of a declaration's short, full and rooted names that leads to it from `scope`. */
export function referenceTo(file: ProtoFile, scope: ProtoScope, target: ProtoDeclaration): string {
  const { fullName } = target;
  const inPackage = file.package.fullName === '' ? fullName : fullName.slice(file.package.fullName.length + 1);
  const candidates = isType(target) ? [fullName.slice(fullName.lastIndexOf('.') + 1), inPackage, fullName] : [fullName];
  return candidates.find((name) => !KEYWORD.test(name) && lookup(file, scope, name) === target) ?? `.${fullName}`;
}

/** A type's name that starts with one of these words would be read as the keyword. */
const KEYWORD =
  /^(double|float|bool|string|bytes|(u|s)?int(32|64)|s?fixed(32|64)|optional|required|repeated|group|map|stream|message|enum|oneof|option|extend|extensions|reserved|export|local)(\.|$)/;

/** Each option as `name = value`, in the order of their numbers. A descriptor's unknown ones have no name to print. */
export function printOptions(file: ProtoFile, scope: ProtoScope, owner: OptionOwner, options?: ProtoMessage): string[] {
  if (!options) return [];
  const statements = (prefix: string, inner: Values): string[] =>
    inOrder(inner).flatMap(([field, item]) => {
      const name = prefix + (field.extendee ? `(${referenceTo(file, scope, field)})` : field.proto.name);
      return item instanceof Map && isSetInParts(field, item)
        ? statements(`${name}.`, item)
        : `${name} = ${printValue(field, item)}`;
    });
  const values = file.optionValues.get(options) ?? decodeOptions(file, owner, options);
  return statements('', values).concat(file.uninterpretedOptions.get(options) ?? []);
}

/** Features are set one by one by convention. So is a message that lacks a required field, which braces would demand. */
function isSetInParts(field: ProtoField, values: Values): boolean {
  if (field.type?.kind !== 'message' || isRepeated(field) || values.size === 0) return false;
  return field.type.fullName === 'google.protobuf.FeatureSet' || !isComplete(field.type, values);
}

function isComplete(type: Message, values: Values): boolean {
  return (
    requiredFields(type).every((field) => values.has(field)) &&
    [...values].every(([field, [item]]) => !(item instanceof Map) || isComplete(field.type as Message, item))
  );
}

function inOrder(values: Values): [ProtoField, ScalarValue | Values][] {
  return [...values]
    .sort(([a], [b]) => a.proto.number - b.proto.number)
    .flatMap(([field, items]) => items.map((item): [ProtoField, ScalarValue | Values] => [field, item]));
}

function printValue(field: ProtoField, value: ScalarValue | Values): string {
  if (value instanceof Map) {
    const entries = inOrder(value).map(([inner, item]) => `${entryName(inner)}: ${printValue(inner, item)}`);
    return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
  }
  if (field.type?.kind === 'enum') return field.type.names.get(Number(value)) ?? String(value);
  if (typeof value === 'number') return printFloat(value, field);
  return typeof value === 'object' ? printString(value) : String(value);
}

function entryName({ extendee, fullName, proto, type }: ProtoField): string {
  if (extendee) return `[${fullName}]`;
  return proto.type === FieldType.GROUP && type ? type.proto.name : proto.name;
}

function decodeOptions(file: ProtoFile, owner: OptionOwner, options: ProtoMessage): Values {
  const values: Values = new Map();
  try {
    readValues(file, optionsType(file, owner), toBinary(OPTION_OWNERS[owner].schema, options), values, 1);
  } catch {
    throw invalidSchema(file, undefined, `the descriptor holds broken options for a ${owner}`);
  }
  return values;
}

function readValues(file: ProtoFile, type: Message, bytes: Uint8Array, values: Values, depth: number): void {
  if (depth > MAX_OPTION_NESTING) throw new RangeError('options nest too deep');
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len; ) {
    const [number, wireType] = reader.tag();
    // What is skipped of a group ends with its closing tag.
    if (wireType === WireType.EndGroup) return;
    const content = wireType === WireType.LengthDelimited ? reader.bytes() : reader.skip(wireType, number);
    const field = type.byNumber.get(number);
    if (!field || field.proto.name === 'uninterpreted_option' || (field.extendee && !file.visibleFiles.has(field.file)))
      continue;
    const packed = wireType === WireType.LengthDelimited && isPackable(field);
    if (!packed && wireType !== (isDelimited(field) ? WireType.StartGroup : wireTypeOf(field.proto.type))) continue;
    const items = values.get(field) ?? [];
    values.set(field, items);
    if (field.type?.kind === 'message') {
      if (isRepeated(field) || items.length === 0) items.push(new Map());
      readValues(file, field.type, content, items.at(-1) as Values, depth + 1);
    } else {
      if (!isRepeated(field)) items.length = 0;
      readScalars(field, content, items);
    }
  }
}

function readScalars({ proto }: ProtoField, content: Uint8Array, items: (ScalarValue | Values)[]): void {
  const name = SCALARS_BY_TYPE.get(proto.type)?.name ?? 'int32';
  if (name === 'string' || name === 'bytes') {
    items.push(Buffer.from(content));
    return;
  }
  for (const reader = new BinaryReader(content); reader.pos < reader.len; ) {
    items.push(name === 'bool' || name === 'float' || name === 'double' ? reader[name]() : BigInt(reader[name]()));
  }
}
