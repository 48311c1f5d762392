import type { DescriptorProto, EnumDescriptorProto, FieldDescriptorProto } from '@bufbuild/protobuf/wkt';
import { quote } from '../../../base/hints.js';
import { isIdentifier } from '../names.js';
import { checkDeclarationCount, invalidSchema, MAX_MESSAGE_NESTING, type SourceFile } from '../source-file.js';
import type {
  Message,
  Oneof,
  Package,
  ProtoField,
  ProtoFile,
  ProtoMember,
  ProtoScope,
  ProtoService,
} from './declarations.js';

const MAX_PACKAGE_CHARACTERS = 511;
const MAX_PACKAGE_PARTS = 101;
const MAX_FULL_NAME_CHARACTERS = 1024;

export function declarePackage(source: SourceFile, root: Package): Package {
  const { proto } = source;
  const parts = proto.package === '' ? [] : proto.package.split('.');
  if (proto.package.length > MAX_PACKAGE_CHARACTERS || parts.length > MAX_PACKAGE_PARTS) {
    throw invalidSchema(source, proto, 'the package name is too long');
  }
  let scope = root;
  for (const part of parts) {
    if (!isIdentifier(part)) throw invalidSchema(source, proto, `${quote(proto.package)} is not a package name`);
    const fullName = fullNameIn(scope, part);
    const inner = scope.members.get(part) ?? { kind: 'package', fullName, scope, members: new Map() };
    if (inner.kind !== 'package') {
      throw invalidSchema(
        source,
        proto,
        `the package ${fullName} has the name of a ${inner.kind} in ${inner.file.path}`,
      );
    }
    scope.members.set(part, inner);
    scope = inner;
  }
  return scope;
}

/** Enters all that a file declares into its package. */
export function declareMembers(file: ProtoFile): void {
  const { proto, package: scope } = file;
  for (const message of proto.messageType) declareMessage(file, scope, message, 1);
  for (const enumProto of proto.enumType) declareEnum(file, scope, enumProto);
  for (const serviceProto of proto.service) {
    const service: ProtoService = declare({ kind: 'service', ...named(file, scope, serviceProto), members: new Map() });
    for (const method of serviceProto.method) declare({ kind: 'method', ...named(file, service, method) });
  }
  for (const extension of proto.extension) declareField(file, scope, extension, true);
}

function declareMessage(file: ProtoFile, scope: ProtoScope, proto: DescriptorProto, depth: number): void {
  if (depth > MAX_MESSAGE_NESTING) throw invalidSchema(file, proto, `messages nest deeper than ${MAX_MESSAGE_NESTING}`);
  const message: Message = declare({
    kind: 'message',
    ...named(file, scope, proto),
    members: new Map(),
    fields: [],
    byNumber: new Map(),
  });
  const oneofs = proto.oneofDecl.map(
    (oneof): Oneof => declare({ kind: 'oneof', ...named(file, message, oneof), fields: [] }),
  );
  for (const fieldProto of proto.field) {
    const field = declareField(file, message, fieldProto, false);
    message.fields.push(field);
    if (!Object.hasOwn(fieldProto, 'oneofIndex')) continue;
    field.oneof = oneofs[fieldProto.oneofIndex];
    if (!field.oneof) throw invalidSchema(file, fieldProto, `the oneof of ${field.fullName} does not exist`);
    field.oneof.fields.push(field);
  }
  for (const enumProto of proto.enumType) declareEnum(file, message, enumProto);
  for (const extension of proto.extension) declareField(file, message, extension, true);
  for (const nested of proto.nestedType) declareMessage(file, message, nested, depth + 1);
}

function declareField(
  file: ProtoFile,
  scope: ProtoScope,
  proto: FieldDescriptorProto,
  isExtension: boolean,
): ProtoField {
  const field: ProtoField = declare({ kind: 'field', ...named(file, scope, proto) });
  if (isExtension !== (proto.extendee !== '')) {
    throw invalidSchema(file, proto, `${field.fullName} must have an extendee if, and only if, it is an extension`);
  }
  return field;
}

function declareEnum(file: ProtoFile, scope: ProtoScope, proto: EnumDescriptorProto): void {
  const numbers = new Map(proto.value.map(({ name, number }) => [name, number]));
  const names = new Map(proto.value.toReversed().map(({ name, number }) => [number, name]));
  declare({ kind: 'enum', ...named(file, scope, proto), numbers, names });
  for (const value of proto.value) declare({ kind: 'enum value', ...named(file, scope, value) });
}

function named<Proto extends { name: string }>(
  file: ProtoFile,
  scope: ProtoScope,
  proto: Proto,
): { file: ProtoFile; scope: ProtoScope; proto: Proto; fullName: string } {
  return { file, scope, proto, fullName: fullNameIn(scope, proto.name) };
}

function fullNameIn(scope: ProtoScope, name: string): string {
  return scope.fullName === '' ? name : `${scope.fullName}.${name}`;
}

function declare<Declared extends ProtoMember>(member: Declared): Declared {
  const { file, scope, proto, fullName } = member;
  if (!isIdentifier(proto.name)) throw invalidSchema(file, proto, `${quote(proto.name)} is not a valid name`);
  if (fullName.length > MAX_FULL_NAME_CHARACTERS) {
    throw invalidSchema(file, proto, `a full name is longer than ${MAX_FULL_NAME_CHARACTERS} characters`);
  }
  const earlier = scope.members.get(proto.name);
  if (earlier) {
    const elsewhere = earlier.kind !== 'package' && earlier.file !== file ? ` in ${earlier.file.path}` : '';
    const reason = [earlier.kind, member.kind].includes('enum value')
      ? '; enum values share the scope around their enum, so give them a prefix'
      : '';
    // Of two clashing names, the reader expects to be shown the later one.
    const offsets = [proto, 'proto' in earlier ? earlier.proto : proto].flatMap((part) => file.offsets.get(part) ?? []);
    const where = offsets.length > 0 ? Math.max(...offsets) : undefined;
    throw invalidSchema(file, where, `${fullName} is already defined${elsewhere}${reason}`);
  }
  scope.members.set(proto.name, member);
  checkDeclarationCount(file, file.declarations.push(member), proto);
  return member;
}
