import {
  FieldDescriptorProto_Type as FieldType,
  FieldOptions_JSType as JsType,
  FieldDescriptorProto_Label as Label,
  FeatureSet_FieldPresence as Presence,
  FeatureSet_RepeatedFieldEncoding as RepeatedEncoding,
} from '@bufbuild/protobuf/wkt';
import { defaultJsonName, jsonNameOf, mapEntryName } from '../names.js';
import { SCALARS_BY_TYPE } from '../scalars.js';
import { invalidSchema, MAX_FIELD_NUMBER, MAX_INT32 } from '../source-file.js';
import { isMessageSet, rangesOf } from './check-message.js';
import { isMapEntry, type Message, type ProtoField } from './declarations.js';
import { isClosed, isPackable, isRepeated, presenceOf } from './features.js';
import { findRange } from './ranges.js';

const IMPLEMENTATION_NUMBERS = { first: 19000, last: 19999 };

/** Each check says what is wrong with a field, in words that follow its name, or returns nothing. */
type Fault = string | undefined;

export function checkField(field: ProtoField): void {
  const fault =
    numberFault(field) ??
    syntaxFault(field) ??
    (field.extendee && extensionFault(field, field.extendee)) ??
    (isMapEntry(field.type) ? mapFault(field, field.type) : undefined) ??
    optionFault(field) ??
    presenceFault(field) ??
    featureFault(field);
  if (fault) throw invalidSchema(field.file, field.proto, `the field ${field.fullName} ${fault}`);
}

function numberFault({ proto: { number }, extendee }: ProtoField): Fault {
  const max = extendee && isMessageSet(extendee) ? MAX_INT32 : MAX_FIELD_NUMBER;
  if (number < 1 || number > max) return `needs a number from 1 to ${max}`;
  const { first, last } = IMPLEMENTATION_NUMBERS;
  return number >= first && number <= last
    ? `has a number from ${first} to ${last}, which Protobuf keeps for itself`
    : undefined;
}

function syntaxFault({ file, proto, type, scope, oneof, extendee }: ProtoField): Fault {
  const { syntax } = file.proto;
  if (proto.proto3Optional && (syntax !== 'proto3' || proto.label !== Label.OPTIONAL || !(oneof || extendee))) {
    return 'is wrongly marked as a proto3 optional';
  }
  if (proto.type === FieldType.GROUP) {
    if (syntax !== '') return 'is a group, which only proto2 has; use a message';
    const wellFormed = type?.file === file && type.scope === scope && /^[A-Z]/.test(type.proto.name);
    if (!wellFormed || type.proto.name.toLowerCase() !== proto.name) return 'is a group, but not named as its message';
  }
  if (proto.label === Label.REQUIRED && syntax !== '') return 'is "required", which only proto2 has';
  if (syntax === 'proto3' && type?.kind === 'enum' && isClosed(type)) {
    return `is in a proto3 file, so it cannot use the closed (proto2) enum ${type.fullName}`;
  }
  return undefined;
}

function extensionFault(field: ProtoField, extendee: Message): Fault {
  const { file, proto } = field;
  if (findRange(rangesOf(extendee), proto.number)?.use !== 'extension') {
    return `has the number ${proto.number}, which ${extendee.fullName} does not declare for extensions`;
  }
  if (file.proto.syntax === 'proto3' && !/^google\.protobuf\.\w+Options$/.test(extendee.fullName)) {
    return 'is an extension, which proto3 allows only for custom options';
  }
  if (presenceOf(field) === 'required') return 'is an extension, so it cannot be required';
  if (jsonNameOf(proto) !== defaultJsonName(proto.name)) return 'is an extension, so it cannot have a json_name';
  if (isMessageSet(extendee) && (isRepeated(field) || proto.type !== FieldType.MESSAGE)) {
    return 'extends a message set, so it must be a single message';
  }
  return undefined;
}

function mapFault(field: ProtoField, entry: Message): Fault {
  const [key, value] = entry.fields;
  const wellFormed =
    isRepeated(field) &&
    !field.extendee &&
    entry.scope === field.scope &&
    entry.proto.name === mapEntryName(field.proto.name) &&
    entry.members.size === 2 &&
    entry.proto.extensionRange.length === 0 &&
    ['key', 'value'].every((name, index) => {
      const part = entry.fields[index]?.proto;
      return part?.name === name && part.number === index + 1 && part.label === Label.OPTIONAL;
    });
  if (!wellFormed || !key || !value) return `uses the map entry ${entry.fullName} as a message; write map<key, value>`;
  if (key.type || [FieldType.FLOAT, FieldType.DOUBLE, FieldType.BYTES].includes(key.proto.type)) {
    return 'is a map, whose keys must be integers, bool or string';
  }
  if (value.type?.kind === 'enum' && value.type.proto.value[0]?.number !== 0) {
    return `is a map, so the first value of the enum ${value.type.fullName} must be 0`;
  }
  return undefined;
}

function optionFault(field: ProtoField): Fault {
  const { options, type } = field.proto;
  if (jsonNameOf(field.proto).includes('\0')) return 'has a NUL character in its json_name';
  if (!options || field.file.tolerant) return undefined;
  if (Object.hasOwn(options, 'packed') && field.file.proto.syntax === 'editions') {
    return 'sets "packed", which editions replace with features.repeated_field_encoding';
  }
  if (options.packed && !isPackable(field)) return 'cannot be packed: only repeated numbers, bools and enums can';
  if ((options.lazy || options.unverifiedLazy) && type !== FieldType.MESSAGE)
    return 'cannot be lazy: only messages can';
  if (options.jstype !== JsType.JS_NORMAL && !SCALARS_BY_TYPE.get(type)?.name.endsWith('64')) {
    return 'cannot have a jstype: only 64-bit integers can';
  }
  return undefined;
}

function presenceFault(field: ProtoField): Fault {
  if (isRepeated(field) || presenceOf(field) !== 'implicit') return undefined;
  if (Object.hasOwn(field.proto, 'defaultValue')) return 'has implicit presence, so it cannot have a default';
  if (field.type?.kind === 'enum' && isClosed(field.type)) return 'has implicit presence, so its enum must be open';
  return undefined;
}

/** A feature may reach any field from the file, but a field may set only those that apply to it. */
function featureFault(field: ProtoField): Fault {
  const features = field.proto.options?.features;
  if (!features || isMapEntry(field.scope)) return undefined;
  const isMessage = field.type?.kind === 'message';
  const parts = isMapEntry(field.type) ? field.type.fields : [field];
  if (features.fieldPresence && (field.oneof || field.extendee || isRepeated(field))) {
    return 'cannot set field_presence: it is repeated, an extension or in a oneof';
  }
  if (features.fieldPresence === Presence.IMPLICIT && isMessage)
    return 'is a message, so its presence cannot be implicit';
  if (features.repeatedFieldEncoding && !isRepeated(field))
    return 'cannot set repeated_field_encoding: it is not repeated';
  if (features.repeatedFieldEncoding === RepeatedEncoding.PACKED && !isPackable(field)) {
    return 'cannot be packed: only repeated numbers, bools and enums can';
  }
  if (features.utf8Validation && !parts.some(({ proto }) => proto.type === FieldType.STRING)) {
    return 'cannot set utf8_validation: it holds no string';
  }
  if (features.messageEncoding && (!isMessage || isMapEntry(field.type))) {
    return 'cannot set message_encoding: it is not a message';
  }
  return undefined;
}
