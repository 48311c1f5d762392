import {
  FeatureSet_EnumType as EnumType,
  type FeatureSet,
  FieldDescriptorProto_Type as FieldType,
  FeatureSet_JsonFormat as JsonFormat,
  FieldDescriptorProto_Label as Label,
  FeatureSet_MessageEncoding as MessageEncoding,
  FeatureSet_FieldPresence as Presence,
  FeatureSet_RepeatedFieldEncoding as RepeatedEncoding,
} from '@bufbuild/protobuf/wkt';
import type { ProtobufField } from '../../model.js';
import {
  type Enum,
  isMapEntry,
  type Message,
  type ProtoDeclaration,
  type ProtoField,
  type ProtoMember,
} from './declarations.js';

type FeatureName = 'fieldPresence' | 'enumType' | 'repeatedFieldEncoding' | 'messageEncoding' | 'jsonFormat';

/** The nearest setting of a feature, from the declaration out to its file; undefined when the default holds. */
function feature<Name extends FeatureName>(member: ProtoMember, name: Name): FeatureSet[Name] | undefined {
  for (let holder: ProtoDeclaration = member; holder.kind !== 'package'; holder = holder.scope) {
    const value = holder.proto.options?.features?.[name];
    if (value) return value;
  }
  return member.file.proto.options?.features?.[name] || undefined;
}

function isProto2({ file }: ProtoMember): boolean {
  return file.proto.syntax === '';
}

export function isRepeated(field: ProtoField): boolean {
  return field.proto.label === Label.REPEATED;
}

export function presenceOf(field: ProtoField): ProtobufField['presence'] {
  if (isRepeated(field)) return 'implicit';
  const presence = feature(field, 'fieldPresence');
  if (field.proto.label === Label.REQUIRED || presence === Presence.LEGACY_REQUIRED) return 'required';
  if (field.oneof || field.extendee || field.type?.kind === 'message') return 'explicit';
  return field.file.proto.syntax === 'proto3' || presence === Presence.IMPLICIT ? 'implicit' : 'explicit';
}

export function isPackable(field: ProtoField): boolean {
  const { type } = field.proto;
  return isRepeated(field) && field.type?.kind !== 'message' && type !== FieldType.STRING && type !== FieldType.BYTES;
}

export function isPacked(field: ProtoField): boolean {
  if (!isPackable(field)) return false;
  const { options } = field.proto;
  if (options && Object.hasOwn(options, 'packed')) return options.packed;
  return !isProto2(field) && feature(field, 'repeatedFieldEncoding') !== RepeatedEncoding.EXPANDED;
}

export function isDelimited(field: ProtoField): boolean {
  if (field.type?.kind !== 'message' || isMapEntry(field.type) || isMapEntry(field.scope)) return false;
  return field.proto.type === FieldType.GROUP || feature(field, 'messageEncoding') === MessageEncoding.DELIMITED;
}

export function isClosed(type: Enum): boolean {
  return isProto2(type) || feature(type, 'enumType') === EnumType.CLOSED;
}

/** Whether names that clash in JSON are an error, not a mere warning of protoc's. */
export function needsDistinctJsonNames(type: Message | Enum): boolean {
  return !isProto2(type) && feature(type, 'jsonFormat') !== JsonFormat.LEGACY_BEST_EFFORT;
}

/** The label that the text spells before the field, if any. */
export function spelledLabel(field: ProtoField): string | undefined {
  if (isRepeated(field)) return 'repeated';
  if (field.proto.label === Label.REQUIRED) return 'required';
  return field.proto.proto3Optional || (field.file.proto.syntax === '' && !field.oneof) ? 'optional' : undefined;
}
