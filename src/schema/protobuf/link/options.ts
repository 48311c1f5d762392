import { type DescMessage, fromBinary, type Message as ProtoMessage } from '@bufbuild/protobuf';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import {
  EnumOptionsSchema,
  EnumValueOptionsSchema,
  ExtensionRangeOptionsSchema,
  FieldOptionsSchema,
  FieldDescriptorProto_Type as FieldType,
  FileOptionsSchema,
  MessageOptionsSchema,
  MethodOptionsSchema,
  OneofOptionsSchema,
  ServiceOptionsSchema,
  FieldOptions_OptionTargetType as Target,
} from '@bufbuild/protobuf/wkt';
import { GatewayError } from '../../../base/errors.js';
import { didYouMean, quote } from '../../../base/hints.js';
import { memoized } from '../../../base/memoized.js';
import { SCALARS_BY_TYPE } from '../scalars.js';
import { invalidSchema, type LiteralEntry, type OptionName, type ProtoLiteral } from '../source-file.js';
import type { Message, ProtoField, ProtoFile, ProtoMember, ProtoScope, ScalarValue, Values } from './declarations.js';
import { isDelimited, isRepeated, presenceOf } from './features.js';
import { type LiteralNotation, scalarValue } from './literals.js';
import { lookup } from './lookup.js';

export type OptionOwner = ProtoMember['kind'] | 'file' | 'extension range';

/** The message that holds the options of each kind of declaration. */
export const OPTION_OWNERS: Record<OptionOwner, { schema: DescMessage; target: Target }> = {
  file: { schema: FileOptionsSchema, target: Target.TARGET_TYPE_FILE },
  message: { schema: MessageOptionsSchema, target: Target.TARGET_TYPE_MESSAGE },
  field: { schema: FieldOptionsSchema, target: Target.TARGET_TYPE_FIELD },
  oneof: { schema: OneofOptionsSchema, target: Target.TARGET_TYPE_ONEOF },
  enum: { schema: EnumOptionsSchema, target: Target.TARGET_TYPE_ENUM },
  'enum value': { schema: EnumValueOptionsSchema, target: Target.TARGET_TYPE_ENUM_ENTRY },
  service: { schema: ServiceOptionsSchema, target: Target.TARGET_TYPE_SERVICE },
  method: { schema: MethodOptionsSchema, target: Target.TARGET_TYPE_METHOD },
  'extension range': { schema: ExtensionRangeOptionsSchema, target: Target.TARGET_TYPE_EXTENSION_RANGE },
};

const ANY_URL = /^type\.google(apis|prod)\.com\//;
/** These bear on the bytes, so a fault in one is never passed over. */
const OPTIONS_OF_ENCODING = /^(features(?!\s*\.\s*\()|map_entry|message_set_wire_format)\b/;

const targetsOf = memoized((field: ProtoField) => new Set(field.proto.options?.targets));
export const requiredFields = memoized((type: Message) => type.fields.filter((one) => presenceOf(one) === 'required'));

/**
 * Moves the option statements of a file into its descriptor. As in protoc they pass through the wire format, so custom
 * options end up as unknown fields. `optionsType` gives the declaration of `google.protobuf.FileOptions` and its kin.
 */
export function interpretOptions(file: ProtoFile, optionsType: (owner: OptionOwner) => Message): void {
  if (file.options.size === 0) return;
  // With no text, a fault that is passed over costs no search for its line.
  const unplaced = { ...file, text: '' };
  const interpret = (proto: { options?: ProtoMessage }, scope: ProtoScope, owner: OptionOwner): void => {
    const statements = file.options.get(proto);
    if (!statements) return;
    const values: Values = new Map();
    const uninterpreted: string[] = [];
    const interpreter = new OptionInterpreter(file, scope, owner);
    const trial = file.tolerant ? new OptionInterpreter(unplaced, scope, owner) : undefined;
    for (const { text, path, value } of statements) {
      const [name] = path;
      const type = optionsType(owner);
      if (!value || (file.allowUndeclared && name?.extension && !lookup(file, scope, name.text)))
        uninterpreted.push(text);
      else if (!trial || OPTIONS_OF_ENCODING.test(text)) interpreter.setOption(type, values, path, value);
      // A first try on no values keeps a fault from leaving half an option behind.
      else if (![new Map(), values].every((into) => trial.trySetOption(type, into, path, value)))
        uninterpreted.push(text);
    }
    proto.options = fromBinary(OPTION_OWNERS[owner].schema, writeValues(new BinaryWriter(), values).finish());
    file.optionValues.set(proto.options, values);
    if (uninterpreted.length > 0) file.uninterpretedOptions.set(proto.options, uninterpreted);
  };
  interpret(file.proto, file.package, 'file');
  for (const member of file.declarations) {
    interpret(member.proto, member.scope, member.kind);
    if (member.kind !== 'message') continue;
    for (const range of member.proto.extensionRange) interpret(range, member.scope, 'extension range');
  }
}

/** Turns the literals in the options of one declaration into values. */
class OptionInterpreter {
  constructor(
    private readonly file: ProtoFile,
    private readonly scope: ProtoScope,
    private readonly owner: OptionOwner,
  ) {}

  setOption(type: Message, values: Values, path: OptionName[], literal: ProtoLiteral): void {
    const [name, ...rest] = path;
    if (!name) return;
    const field = this.findField(type, name, literal);
    if (rest.length === 0) {
      this.addValue(values, field, literal, 'proto');
      return;
    }
    if (field.type?.kind !== 'message' || isRepeated(field)) {
      const cause = `the option ${field.fullName} is not a single message, so its value cannot be set in parts`;
      throw invalidSchema(this.file, literal.at, cause);
    }
    const [earlier] = values.get(field) ?? [];
    const inner = earlier instanceof Map ? earlier : new Map();
    values.set(field, [inner]);
    this.setOption(field.type, inner, rest, literal);
  }

  trySetOption(type: Message, values: Values, path: OptionName[], literal: ProtoLiteral): boolean {
    try {
      this.setOption(type, values, path, literal);
      return true;
    } catch (error) {
      if (error instanceof GatewayError) return false;
      throw error;
    }
  }

  private findField(type: Message, name: OptionName, literal: ProtoLiteral): ProtoField {
    const found = name.extension ? lookup(this.file, this.scope, name.text) : memberField(type, name.text);
    const holder = found?.kind === 'field' ? (found.extendee ?? found.scope) : undefined;
    if (found?.kind !== 'field' || holder?.fullName !== type.fullName || name.text === 'uninterpreted_option') {
      const names = type.fields.map(({ proto }) => proto.name);
      const hint = name.extension ? '; import the file that declares it' : didYouMean(name.text, names);
      const cause = `${quote(name.text)} is not ${name.extension ? 'an extension' : 'a field'} of ${type.fullName}`;
      throw invalidSchema(this.file, literal.at, `unknown option: ${cause}${found ? '' : hint}`);
    }
    const targets = targetsOf(found);
    if (targets.size > 0 && !targets.has(OPTION_OWNERS[this.owner].target)) {
      throw invalidSchema(this.file, literal.at, `the option ${found.fullName} cannot be set on this ${this.owner}`);
    }
    return found;
  }

  private addValue(values: Values, field: ProtoField, literal: ProtoLiteral, notation: LiteralNotation): void {
    const earlier = values.get(field) ?? [];
    if (earlier.length > 0 && !isRepeated(field)) {
      throw invalidSchema(this.file, literal.at, `the option ${field.fullName} is set twice`);
    }
    values.set(field, earlier);
    for (const item of literal.kind === 'list' && isRepeated(field) ? literal.items : [literal]) {
      earlier.push(
        field.type?.kind === 'message' && item.kind === 'message'
          ? this.messageValues(field.type, item.entries, item.at)
          : scalarValue(this.file, field, item, notation),
      );
    }
  }

  private messageValues(type: Message, entries: LiteralEntry[], at: number): Values {
    const values: Values = new Map();
    const chosen = new Map<object, ProtoField>();
    for (const { name, value } of entries) {
      if (type.fullName === 'google.protobuf.Any' && ANY_URL.test(name.text)) {
        this.packAny(type, values, { name, value });
        continue;
      }
      const field = this.findField(type, name, value);
      if (field.oneof && (chosen.get(field.oneof) ?? field) !== field) {
        throw invalidSchema(this.file, value.at, `an option sets two members of the oneof ${field.oneof.fullName}`);
      }
      if (field.oneof) chosen.set(field.oneof, field);
      this.addValue(values, field, value, 'text format');
    }
    const missing = requiredFields(type).find((field) => !values.has(field));
    if (missing) throw invalidSchema(this.file, at, `an option lacks the required field ${missing.fullName}`);
    return values;
  }

  /** Fills an Any from an entry of the form `[type.googleapis.com/full.Name] { … }`. */
  private packAny(any: Message, values: Values, { name, value }: LiteralEntry): void {
    const type = lookup(this.file, this.scope, `.${name.text.slice(name.text.indexOf('/') + 1)}`);
    const [typeUrl, payload] = any.fields;
    if (type?.kind !== 'message' || value.kind !== 'message' || !typeUrl || !payload || values.size > 0) {
      throw invalidSchema(this.file, value.at, `an Any needs one message of a known type, not ${quote(name.text)}`);
    }
    const bytes = writeValues(new BinaryWriter(), this.messageValues(type, value.entries, value.at)).finish();
    values.set(typeUrl, [Buffer.from(name.text)]).set(payload, [Buffer.from(bytes)]);
  }
}

/** The text format calls a group by the name of its message. */
function memberField(type: Message, name: string): ProtoField | undefined {
  const member = type.members.get(name);
  const field = member?.kind === 'message' ? type.members.get(name.toLowerCase()) : member;
  return field?.kind === 'field' && (field === member || isDelimited(field)) ? field : undefined;
}

function writeValues(writer: BinaryWriter, values: Values): BinaryWriter {
  for (const [field, items] of values) {
    const { number } = field.proto;
    for (const item of items) {
      if (!(item instanceof Map)) writeScalar(writer, field, item);
      else if (isDelimited(field))
        writeValues(writer.tag(number, WireType.StartGroup), item).tag(number, WireType.EndGroup);
      else writeValues(writer.tag(number, WireType.LengthDelimited).fork(), item).join();
    }
  }
  return writer;
}

function writeScalar(writer: BinaryWriter, { proto }: ProtoField, value: ScalarValue): void {
  const name = SCALARS_BY_TYPE.get(proto.type)?.name ?? 'int32';
  writer.tag(proto.number, wireTypeOf(proto.type));
  if (name === 'string' || name === 'bytes') writer.bytes(value as Buffer);
  else if (name === 'bool') writer.bool(value === true);
  else if (name === 'float') writer.float(Math.fround(Number(value)));
  else writer[name]((name.endsWith('64') ? value : Number(value)) as number);
}

/** The wire type of one unpacked value. */
export function wireTypeOf(type: FieldType): WireType {
  if ([FieldType.DOUBLE, FieldType.FIXED64, FieldType.SFIXED64].includes(type)) return WireType.Bit64;
  if ([FieldType.FLOAT, FieldType.FIXED32, FieldType.SFIXED32].includes(type)) return WireType.Bit32;
  return [FieldType.STRING, FieldType.BYTES, FieldType.MESSAGE].includes(type)
    ? WireType.LengthDelimited
    : WireType.Varint;
}
