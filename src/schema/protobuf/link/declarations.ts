import type {
  DescriptorProto,
  EnumDescriptorProto,
  EnumValueDescriptorProto,
  FieldDescriptorProto,
  MethodDescriptorProto,
  OneofDescriptorProto,
  ServiceDescriptorProto,
} from '@bufbuild/protobuf/wkt';
import type { SourceFile } from '../source-file.js';

/** A file whose names are resolved and whose options are part of its descriptor. */
export interface ProtoFile extends SourceFile {
  imports: ProtoFile[];
  /** The files whose names it may use: itself, its imports, and what those import publicly. */
  visibleFiles: Set<ProtoFile>;
  visiblePackages: Set<Package>;
  package: Package;
  /** All that it declares, outer before inner, in the descriptor's order. */
  declarations: ProtoMember[];
  /** What the text gave each options message of the descriptor. */
  optionValues: Map<object, Values>;
  /** The text of the options that are undeclared or faulty, likewise. */
  uninterpretedOptions: Map<object, string[]>;
  /** Whether to pass over faults that do not bear on data. */
  tolerant: boolean;
  allowUndeclared: boolean;
  /** The paths that it imports and that were not given. An empty file stands for each. */
  missingImports: string[];
}

/** Integers and enum numbers are bigints, text and bytes are buffers. */
export type ScalarValue = bigint | number | boolean | Buffer;

/** The values of the fields of an option's message. */
export type Values = Map<ProtoField, (ScalarValue | Values)[]>;

export type ProtoDeclaration = Package | ProtoMember;
export type ProtoMember = Message | Enum | EnumValue | ProtoField | Oneof | ProtoService | ProtoMethod;
/** A declaration that holds names. An enum is not one, since its values belong to the scope around it. */
export type ProtoScope = Package | Message | ProtoService;

/** A package, or the nameless root of all the files of one schema. */
export interface Package {
  kind: 'package';
  fullName: string;
  scope?: Package;
  members: Map<string, ProtoDeclaration>;
}

interface Declared<Kind, Proto> {
  kind: Kind;
  fullName: string;
  scope: ProtoScope;
  file: ProtoFile;
  proto: Proto;
}

export interface Message extends Declared<'message', DescriptorProto> {
  members: Map<string, ProtoDeclaration>;
  fields: ProtoField[];
  /** Its fields and the extensions that any file of the schema gives it. */
  byNumber: Map<number, ProtoField>;
}

export interface Enum extends Declared<'enum', EnumDescriptorProto> {
  numbers: Map<string, number>;
  /** The first name of each number. */
  names: Map<number, string>;
}

export interface ProtoField extends Declared<'field', FieldDescriptorProto> {
  /** Absent for a scalar. */
  type?: Message | Enum;
  /** The synthetic oneof of a proto3 `optional` counts. */
  oneof?: Oneof;
  extendee?: Message;
}

export interface Oneof extends Declared<'oneof', OneofDescriptorProto> {
  fields: ProtoField[];
}

export interface ProtoService extends Declared<'service', ServiceDescriptorProto> {
  members: Map<string, ProtoDeclaration>;
}

export type EnumValue = Declared<'enum value', EnumValueDescriptorProto>;
export type ProtoMethod = Declared<'method', MethodDescriptorProto>;

export function isMapEntry(type: ProtoDeclaration | undefined): type is Message & { proto: { options: object } } {
  return type?.kind === 'message' && type.proto.options?.mapEntry === true;
}

/** The declarations of a scope that these parts of its descriptor stand for. */
export function membersOf<Kind extends ProtoMember>(scope: ProtoScope, protos: { name: string }[]): Kind[] {
  return protos.map(({ name }) => scope.members.get(name) as Kind);
}

/** The messages that stand directly in a scope and belong to `file`, in order. */
export function messagesIn(file: ProtoFile, scope: Package | Message): Message[] {
  return membersOf(scope, scope.kind === 'package' ? file.proto.messageType : scope.proto.nestedType);
}
