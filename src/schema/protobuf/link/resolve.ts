import { FieldDescriptorProto_Type as FieldType } from '@bufbuild/protobuf/wkt';
import { didYouMean, quote } from '../../../base/hints.js';
import { SCALARS_BY_NAME, SCALARS_BY_TYPE } from '../scalars.js';
import { invalidSchema } from '../source-file.js';
import type { Enum, Message, ProtoField, ProtoFile, ProtoMember, ProtoMethod, ProtoScope } from './declarations.js';
import { isType, lookup, lookupUnimported } from './lookup.js';

/** A descriptor repeats a type's full name at each use, so long names could multiply the size of a schema. */
const MAX_NAME_CHARACTERS = 64_000_000;

/** Finds the types that a file names, and writes their full names into its descriptor. */
export function resolveTypes(file: ProtoFile): void {
  let nameCharacters = 0;
  for (const member of file.declarations) {
    if (member.kind === 'field') {
      resolveFieldType(member);
      claimNumber(member);
    } else if (member.kind === 'method') {
      member.proto.inputType = `.${findMessageType(member, member.proto.inputType).fullName}`;
      member.proto.outputType = `.${findMessageType(member, member.proto.outputType).fullName}`;
    }
    nameCharacters += fullNameCharacters(member);
    if (nameCharacters > MAX_NAME_CHARACTERS) {
      throw invalidSchema(
        file,
        member.proto,
        `written in full, the file's names pass ${MAX_NAME_CHARACTERS} characters`,
      );
    }
  }
}

function fullNameCharacters({ kind, proto, fullName }: ProtoMember): number {
  if (kind === 'field') return proto.typeName.length + proto.extendee.length;
  return kind === 'method' ? proto.inputType.length + proto.outputType.length : fullName.length;
}

function resolveFieldType(field: ProtoField): void {
  const { file, proto } = field;
  const hasType = Object.hasOwn(proto, 'type');
  if (proto.typeName === '') {
    if (hasType && SCALARS_BY_TYPE.has(proto.type)) return;
    throw invalidSchema(file, proto, `${field.fullName} has no type`);
  }
  field.type = findType(field, proto.typeName, isType);
  const kinds = field.type.kind === 'enum' ? [FieldType.ENUM] : [FieldType.MESSAGE, FieldType.GROUP];
  if (!hasType) proto.type = field.type.kind === 'enum' ? FieldType.ENUM : FieldType.MESSAGE;
  if (!kinds.includes(proto.type)) {
    throw invalidSchema(file, proto, `the type of ${field.fullName} does not agree with ${field.type.fullName}`);
  }
  proto.typeName = `.${field.type.fullName}`;
}

function claimNumber(field: ProtoField): void {
  const { file, proto } = field;
  if (proto.extendee !== '') {
    field.extendee = findMessageType(field, proto.extendee);
    proto.extendee = `.${field.extendee.fullName}`;
  }
  const owner = field.extendee ?? field.scope;
  if (owner.kind !== 'message') return;
  const earlier = owner.byNumber.get(proto.number);
  if (!earlier) owner.byNumber.set(proto.number, field);
  // protoc only warns when two files extend a message with one number. Data could then be read as either, so we
  // allow it for options alone.
  else if (earlier.file === file || !earlier.extendee || !owner.fullName.startsWith('google.protobuf.')) {
    throw invalidSchema(file, proto, `the number ${proto.number} of ${field.fullName} is taken by ${earlier.fullName}`);
  }
}

function findType(
  { file, scope, proto }: ProtoField | ProtoMethod,
  name: string,
  wanted?: typeof isType,
): Message | Enum {
  const found = lookup(file, scope, name, wanted);
  if (found?.kind === 'message' || found?.kind === 'enum') return found;
  throw invalidSchema(file, proto, found ? `${quote(name)} is not a type` : explainUndefined(file, scope, name));
}

function findMessageType(user: ProtoField | ProtoMethod, name: string): Message {
  const type = findType(user, name);
  if (type.kind === 'message') return type;
  throw invalidSchema(user.file, user.proto, `${quote(name)} is an enum, where a message is needed`);
}

export function describeMissingImport(path: string): string {
  return `the import ${quote(path)} was not found among the schema's references, or in its folders`;
}

/** Why `lookup` found nothing, with the likely cure. */
function explainUndefined(file: ProtoFile, scope: ProtoScope, name: string): string {
  const hidden = lookupUnimported(scope, name);
  if (hidden && hidden.kind !== 'package' && !file.visibleFiles.has(hidden.file)) {
    return `${quote(name)} is defined in ${hidden.file.path}, which this file does not import`;
  }
  if (name.includes('.') && lookup(file, scope, `.${name}`)) {
    return `${quote(name)} is looked for in an inner scope, which lacks it; start from the root with ${quote(`.${name}`)}`;
  }
  const [missing] = file.missingImports;
  if (missing !== undefined) return `${quote(name)} is not defined, and ${describeMissingImport(missing)}`;
  const lastDot = name.lastIndexOf('.');
  const hint = didYouMean(name.slice(lastDot + 1), typeNames(file, scope, name.slice(0, Math.max(lastDot, 0))));
  return `${quote(name)} is not defined${hint || (lastDot > 0 ? '; is its file imported?' : '')}`;
}

/** The types that could follow `prefix`, or stand alone when that is empty. */
function* typeNames(file: ProtoFile, scope: ProtoScope, prefix: string): Generator<string> {
  if (prefix === '') yield* SCALARS_BY_NAME.keys();
  let holder = prefix === '' ? scope : lookup(file, scope, prefix);
  for (; holder && 'members' in holder; holder = prefix === '' ? holder.scope : undefined) {
    for (const [name, member] of holder.members) if (isType(member)) yield name;
  }
}
