// Changes that a registry lets pass, although they break clients that read JSON, or change what stored columns mean.
import { listSome } from '../../base/hints.js';
import { childrenOf } from '../../schema/avro/equality.js';
import { logicalAttributes } from '../../schema/avro/logical.js';
import type { AvroSchema } from '../../schema/avro/parse.js';
import { type Field, isNamed, type NamedType, shortName, type Type } from '../../schema/model.js';
import { ownField, typeName } from '../../schema/protobuf/compatibility.js';
import { reservedRanges } from '../../schema/protobuf/link/check-enum.js';
import { rangesOf } from '../../schema/protobuf/link/check-message.js';
import { type Enum, isMapEntry, type Message, type ProtoField } from '../../schema/protobuf/link/declarations.js';
import { isRepeated } from '../../schema/protobuf/link/features.js';
import { findByFullName } from '../../schema/protobuf/link/lookup.js';
import { findRange } from '../../schema/protobuf/link/ranges.js';
import { jsonNameOf } from '../../schema/protobuf/names.js';
import type { ProtobufSchema } from '../../schema/protobuf/schema.js';

export interface BreakingChange {
  rule: string;
  /** The full name of what changed, or of the type that has the field. */
  name: string;
  /** Avro alone. */
  field?: string;
  message: string;
  /** It does no harm by itself, or the schema shows that it is meant. */
  isWarning?: boolean;
}

const NEW_FIELD = 'Keep the field as it was, or add a new one and reserve the old number.';

export function* protobufChanges(next: ProtobufSchema, old: ProtobufSchema): Generator<BreakingChange> {
  for (const before of old.file.declarations) {
    const after = findByFullName(next.file.package, before.fullName);
    if (before.kind === 'message' && after?.kind === 'message') {
      if (!before.proto.options?.mapEntry) yield* messageChanges(after, before);
    } else if (before.kind === 'enum' && after?.kind === 'enum') yield* enumChanges(after, before);
    else if (before.kind === 'enum') {
      const message = `The enum ${before.fullName} was removed, so its stored values lose their names. Keep it, even if it is unused.`;
      yield { rule: 'ENUM_REMOVED', name: before.fullName, message };
    }
  }
}

function* messageChanges(after: Message, before: Message): Generator<BreakingChange> {
  for (const field of after.fields) {
    const { fullName: name, proto } = field;
    const [namesake, holder] = [before.members.get(proto.name), ownField(before, field)];
    if (namesake?.kind === 'field' && namesake !== holder) {
      const outcome = holder
        ? `stored values of ${holder.proto.name} would be read as ${proto.name}`
        : 'its stored values would be lost';
      const message = `The field ${name} moved from number ${namesake.proto.number} to ${proto.number}, so ${outcome}. Give it its old number back.`;
      yield { rule: 'FIELD_NUMBER_CHANGED', name, message };
    } else if (holder) yield* fieldChanges(field, holder);
    else if (findRange(rangesOf(before), proto.number)?.use === 'reserved') {
      const message = `The field ${name} reuses the reserved number ${proto.number}, so values of a removed field would be read as ${proto.name}. Give it a new number.`;
      yield { rule: 'FIELD_NUMBER_REUSED', name, message };
    }
  }
  for (const field of before.fields) {
    const { fullName: name, proto } = field;
    if (ownField(after, field) || after.members.has(proto.name) || findRange(rangesOf(after), proto.number)) continue;
    const message = `The field ${name} was removed, and a later field could reuse its number. Add "reserved ${proto.number};".`;
    yield { rule: 'FIELD_NOT_RESERVED', name, message, isWarning: true };
  }
}

function* fieldChanges(after: ProtoField, before: ProtoField): Generator<BreakingChange> {
  const { fullName: name, proto } = after;
  if (proto.name !== before.proto.name) {
    const message = `Number ${proto.number} of ${after.scope.fullName} was ${before.proto.name} and is ${proto.name}, so stored values of ${before.proto.name} would be read as ${proto.name}, and JSON clients and columns know only the old name. ${NEW_FIELD}`;
    yield { rule: 'FIELD_NUMBER_REUSED', name, message };
  } else if (jsonNameOf(proto) !== jsonNameOf(before.proto)) {
    const message = `The JSON name of ${name} changed from ${jsonNameOf(before.proto)} to ${jsonNameOf(proto)}, which JSON clients do not know. Keep the old one.`;
    yield { rule: 'FIELD_JSON_NAME_CHANGED', name, message };
  }
  if (typeOf(after) !== typeOf(before)) {
    const message = `The field ${name} had ${typeOf(before)} and has ${typeOf(after)}, which JSON and columns hold differently. ${NEW_FIELD}`;
    yield { rule: 'FIELD_TYPE_CHANGED', name, message };
  }
}

function typeOf(field: ProtoField): string {
  if (isMapEntry(field.type)) return `a map from ${field.type.fields.map(typeName).join(' to ')}`;
  return isRepeated(field) ? `a list of ${typeName(field)}` : typeName(field);
}

function* enumChanges(after: Enum, before: Enum): Generator<BreakingChange> {
  const [reserved, wasReserved] = [reservedRanges(after), reservedRanges(before)];
  const nameOf = (value: string): string => after.fullName.replace(/[^.]+$/, value);
  for (const [value, number] of before.numbers) {
    const [moved, successor] = [after.numbers.get(value), after.names.get(number)];
    const subject = `The value ${value} of the enum ${after.fullName}`;
    if (moved === number) continue;
    if (moved !== undefined) {
      const message = `${subject} moved from number ${number} to ${moved}, so stored values would change their meaning. Give it its old number back.`;
      yield { rule: 'ENUM_VALUE_NUMBER_CHANGED', name: nameOf(value), message };
    } else if (successor !== undefined) {
      const message = `${subject} was replaced by ${successor}, but JSON clients and stored columns hold the old name. Keep it.`;
      yield { rule: 'ENUM_VALUE_RENAMED', name: nameOf(successor), message };
    } else {
      const isWarning = findRange(reserved, number) !== undefined && after.proto.reservedName.includes(value);
      const message = `${subject} was removed, but JSON clients and stored columns may still hold it. Keep it, and mark it as deprecated.`;
      yield { rule: 'ENUM_VALUE_REMOVED', name: after.fullName, message, isWarning };
    }
  }
  for (const [value, number] of after.numbers) {
    if (!findRange(wasReserved, number)) continue;
    const message = `The value ${value} of the enum ${after.fullName} reuses the reserved number ${number}, so a removed value would be read as it. Give it a new number.`;
    yield { rule: 'ENUM_NUMBER_REUSED', name: nameOf(value), message };
  }
}

/** The named types that a schema's own file defines. */
function ownTypes({ root, referencedNames }: AvroSchema): NamedType[] {
  const reached = new Set([root]);
  for (const type of reached) for (const child of childrenOf(type)) reached.add(child);
  const referenced = new Set(referencedNames);
  return [...reached].filter(isNamed).filter(({ name }) => !referenced.has(name));
}

export function* avroChanges(next: AvroSchema, old: AvroSchema): Generator<BreakingChange> {
  const oldTypes = new Map(ownTypes(old).flatMap((type) => [[shortName(type.name), type] as const, [type.name, type]]));
  for (const after of ownTypes(next)) {
    const { name, aliases = [] } = after;
    const before = [name, ...aliases, shortName(name)].map((one) => oldTypes.get(one)).find(Boolean);
    if (after.kind === 'record' && before?.kind === 'record') yield* recordChanges(name, after.fields, before.fields);
    // Without a default, the registry refuses the change itself.
    if (after.kind !== 'enum' || before?.kind !== 'enum' || after.defaultSymbol === undefined) continue;
    const kept = new Set(after.symbols);
    const removed = before.symbols.filter((symbol) => !kept.has(symbol));
    const message = `The enum ${name} lost ${listSome(removed)}, so such stored values would be read as ${after.defaultSymbol}. Keep every symbol.`;
    if (removed.length > 0) yield { rule: 'ENUM_VALUE_REMOVED', name, message };
  }
}

function* recordChanges(name: string, after: Field[], before: Field[]): Generator<BreakingChange> {
  const oldFields = new Map(before.map((field) => [field.name, field]));
  for (const { name: field, aliases = [], type } of after) {
    const earlier = [field, ...aliases].map((one) => oldFields.get(one)).find(Boolean);
    if (!earlier) continue;
    if (earlier.name !== field) {
      const message = `The field ${earlier.name} of ${name} was renamed to ${field}. Avro readers follow the alias, but JSON clients must learn the new name.`;
      yield { rule: 'FIELD_RENAMED', name, field, message, isWarning: true };
    }
    const meanings = meaningsOf(type);
    const lost = meaningsOf(earlier.type).find((meaning) => !meanings.includes(meaning));
    if (lost === undefined) continue;
    const message = `The field ${field} of ${name} had the logical type ${lost} and has ${meanings[0] ?? 'none'}, so other readers would take stored values for different ones. Keep it, or add a new field.`;
    yield { rule: 'LOGICAL_TYPE_CHANGED', name, field, message };
  }
}

/** The logical types of a field. A decimal's precision is left out, since it changes the meaning of no value. */
function meaningsOf(type: Type): string[] {
  if (!('logical' in type) || !type.logical) return isNamed(type) ? [] : childrenOf(type).flatMap(meaningsOf);
  const attributes = new Map(logicalAttributes(type.logical));
  const scale = attributes.get('logicalType') === '"decimal"' ? ` with scale ${attributes.get('scale') ?? 0}` : '';
  return [`${attributes.get('logicalType')}${scale}`];
}
