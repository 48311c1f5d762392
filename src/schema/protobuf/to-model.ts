import type { EnumType, Field as ModelField, PrimitiveType, RecordType, Type } from '../model.js';
import { isMessageSet } from './link/check-message.js';
import { type Enum, isMapEntry, type Message, type ProtoField, type ProtoFile } from './link/declarations.js';
import { isClosed, isDelimited, isPacked, isRepeated, presenceOf } from './link/features.js';
import { jsonNameOf } from './names.js';
import { SCALARS_BY_TYPE } from './scalars.js';
import { unescapeBytes } from './text/strings.js';

type Types = Map<Message | Enum, RecordType | EnumType>;

const NON_FINITE: Record<string, string> = { inf: '"Infinity"', '-inf': '"-Infinity"', nan: '"NaN"' };

/** Adds the messages of linked files to `messages`, but for names that it holds already. Map entries become maps. */
export function addMessages(messages: Map<string, RecordType>, files: Iterable<ProtoFile>): void {
  const types: Types = new Map();
  for (const member of [...files].flatMap((file) => file.declarations)) {
    if (member.kind === 'enum') types.set(member, enumType(member));
    else if (member.kind === 'message' && !isMapEntry(member)) {
      const reserved = member.proto.reservedRange.map(({ start, end }) => ({ start, end }));
      const protobuf = { messages, isMessageSet: isMessageSet(member), reserved };
      types.set(member, { kind: 'record', name: member.fullName, fields: [], protobuf });
    }
  }
  for (const [member, type] of types) {
    if (member.kind !== 'message' || type.kind !== 'record') continue;
    type.fields = Array.from(isMessageSet(member) ? [] : member.byNumber.values())
      .sort((a, b) => Number(a.extendee !== undefined) - Number(b.extendee !== undefined))
      .map((field) => modelField(field, types));
    separateJsonNames(type.fields);
    if (!messages.has(type.name)) messages.set(type.name, type);
  }
}

function enumType(type: Enum): EnumType {
  return {
    kind: 'enum',
    name: type.fullName,
    symbols: [...type.numbers.keys()],
    protobuf: { numbers: [...type.numbers.values()], closed: isClosed(type) },
  };
}

function modelField(field: ProtoField, types: Types): ModelField {
  const { proto } = field;
  const name = field.extendee ? `[${field.fullName}]` : proto.name;
  return {
    name,
    type: fieldType(field, types),
    ...(Object.hasOwn(proto, 'defaultValue') && { defaultJson: defaultJson(field) }),
    protobuf: {
      number: proto.number,
      jsonName: field.extendee ? name : jsonNameOf(proto),
      presence: presenceOf(field),
      ...(field.oneof && !proto.proto3Optional && { oneof: field.oneof.proto.name }),
      ...(isPacked(field) && { packed: true }),
      ...(isDelimited(field) && { delimited: true }),
    },
  };
}

/** proto2 lets two fields share a JSON name. One value would hide the other, so such fields go by their own names. */
function separateJsonNames(fields: ModelField[]): void {
  const uses = new Map<string | undefined, number>();
  for (const { protobuf } of fields) uses.set(protobuf?.jsonName, (uses.get(protobuf?.jsonName) ?? 0) + 1);
  if (uses.size === fields.length) return;
  const names = new Set(fields.map(({ name }) => name));
  for (const { name, protobuf } of fields) {
    if (protobuf && (uses.get(protobuf.jsonName) !== 1 || names.has(protobuf.jsonName))) protobuf.jsonName = name;
  }
}

function fieldType(field: ProtoField, types: Types): Type {
  if (!isMapEntry(field.type)) {
    return isRepeated(field) ? { kind: 'array', items: valueType(field, types) } : valueType(field, types);
  }
  const [keys, values] = field.type.fields.map((part) => valueType(part, types)) as [PrimitiveType, Type];
  return keys.kind === 'string' ? { kind: 'map', values } : { kind: 'map', keys, values };
}

function valueType(field: ProtoField, types: Types): Type {
  return (field.type ? types.get(field.type) : SCALARS_BY_TYPE.get(field.proto.type)?.model) as Type;
}

function defaultJson({ proto, type }: ProtoField): string {
  const text = proto.defaultValue;
  const name = SCALARS_BY_TYPE.get(proto.type)?.name;
  if (name === 'bytes') return JSON.stringify(unescapeBytes(text)?.toString('latin1'));
  return type || name === 'string' ? JSON.stringify(text) : (NON_FINITE[text] ?? text);
}
