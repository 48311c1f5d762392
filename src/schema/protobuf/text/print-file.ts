import { FieldDescriptorProto_Type as FieldType, SymbolVisibility as Visibility } from '@bufbuild/protobuf/wkt';
import { isMessageSet } from '../link/check-message.js';
import {
  type Enum,
  type Message,
  membersOf,
  type Package,
  type ProtoField,
  type ProtoFile,
  type ProtoMember,
  type ProtoScope,
  type ProtoService,
} from '../link/declarations.js';
import { spelledLabel } from '../link/features.js';
import { findByFullName } from '../link/lookup.js';
import { defaultJsonName, jsonNameOf } from '../names.js';
import { SCALARS_BY_TYPE } from '../scalars.js';
import { editionOf, MAX_FIELD_NUMBER, MAX_INT32 } from '../source-file.js';
import { layOut, type ProtoPrintOptions, type Run } from './layout.js';
import { printOptions, referenceTo } from './print-options.js';
import { printString, unescapeBytes } from './strings.js';

const VISIBILITY_WORDS: Partial<Record<Visibility, string>> = {
  [Visibility.VISIBILITY_EXPORT]: 'export ',
  [Visibility.VISIBILITY_LOCAL]: 'local ',
};

/** The schema's own file as `.proto` text, without comments. Messages keep their order, since framing counts them. */
export function printProtobufSchema({ file }: { file: ProtoFile }, options: ProtoPrintOptions = {}): string {
  return new Printer(file, options).print();
}

class Printer {
  private readonly lines: string[] = [];
  private indent = '';

  constructor(
    private readonly file: ProtoFile,
    private readonly style: ProtoPrintOptions,
  ) {}

  print(): string {
    const { proto, package: scope } = this.file;
    this.line(
      proto.syntax === 'editions' ? `edition = "${editionOf(proto)}";` : `syntax = "${proto.syntax || 'proto2'}";`,
    );
    if (proto.package) this.line(`package ${proto.package};`);
    this.gap();
    const imports = proto.dependency.map((path) => ({ path, modifier: '' }));
    for (const index of proto.weakDependency) Object.assign(imports[index] ?? {}, { modifier: 'weak ' });
    for (const index of proto.publicDependency) Object.assign(imports[index] ?? {}, { modifier: 'public ' });
    if (this.style.normalize) imports.sort((a, b) => (a.path < b.path ? -1 : 1));
    for (const { path, modifier } of imports) this.line(`import ${modifier}${printString(path)};`);
    const optionImports = this.style.normalize ? proto.optionDependency.toSorted() : proto.optionDependency;
    for (const path of optionImports) this.line(`import option ${printString(path)};`);
    this.gap();
    for (const option of printOptions(this.file, scope, 'file', proto.options)) this.line(`option ${option};`);
    this.body(scope);
    for (const service of membersOf<ProtoService>(scope, proto.service)) this.service(service);
    return `${this.lines.join('\n').trimEnd()}\n`;
  }

  private line(text: string): void {
    this.lines.push(this.indent + text);
  }

  private gap(): void {
    const last = this.lines.at(-1);
    if (last !== '' && !last?.endsWith('{')) this.lines.push('');
  }

  private block(head: string, owner: ProtoMember | undefined, printBody: () => void): void {
    this.line(`${head} {`);
    this.indent += '  ';
    if (owner) for (const option of this.options(owner)) this.line(`option ${option};`);
    printBody();
    this.indent = this.indent.slice(2);
    this.line('}');
  }

  private options({ scope, kind, proto }: ProtoMember): string[] {
    return printOptions(this.file, scope, kind, proto.options);
  }

  private reference(scope: ProtoScope, type: Message | Enum): string {
    return this.style.normalize ? `.${type.fullName}` : referenceTo(this.file, scope, type);
  }

  /** The fields, messages, enums and extensions of a message or of the file. */
  private body(scope: Package | Message): void {
    const proto = scope.kind === 'message' ? scope.proto : this.file.proto;
    for (const item of layOut(this.file, scope, this.style)) {
      if (Array.isArray(item)) this.run(scope, item);
      else if (item === 'ranges') this.ranges(scope as Message);
      else {
        this.gap();
        this.block(headOf(item), item, () => this.body(item));
      }
    }
    for (const type of membersOf<Enum>(scope, proto.enumType)) this.enum(type);
  }

  private run(scope: ProtoScope, run: Run): void {
    const [{ field: first }] = run;
    const printFields = (): void => {
      for (const { field, declares } of run) this.field(field, declares);
    };
    if (first.extendee) {
      this.gap();
      this.block(`extend ${this.reference(scope, first.extendee)}`, undefined, printFields);
    } else if (first.oneof && !first.proto.proto3Optional) {
      this.block(`oneof ${first.oneof.proto.name}`, first.oneof, printFields);
    } else printFields();
  }

  private field(field: ProtoField, declares: Message | undefined): void {
    const { proto } = field;
    const options = this.options(field);
    const jsonName = jsonNameOf(proto);
    if (jsonName !== defaultJsonName(proto.name)) options.unshift(`json_name = ${printString(jsonName)}`);
    if (Object.hasOwn(proto, 'defaultValue')) options.unshift(`default = ${printDefault(field)}`);
    const label = spelledLabel(field)?.concat(' ') ?? '';
    const tail = `= ${proto.number}${optionList(options)}`;
    if (!declares) this.line(`${label}${this.typeOf(field)} ${proto.name} ${tail};`);
    else if (proto.type === FieldType.GROUP) {
      this.block(`${label}group ${declares.proto.name} ${tail}`, declares, () => this.body(declares));
    } else {
      const [key, value] = declares.fields.map((part) => this.typeOf(part));
      this.line(`map<${key}, ${value}> ${proto.name} ${tail};`);
    }
  }

  private typeOf({ scope, type, proto }: ProtoField): string | undefined {
    return type ? this.reference(scope, type) : SCALARS_BY_TYPE.get(proto.type)?.name;
  }

  private ranges(message: Message): void {
    const { proto, scope } = message;
    const max = isMessageSet(message) ? MAX_INT32 - 1 : MAX_FIELD_NUMBER;
    for (const { start, end, options } of proto.extensionRange) {
      const printed = printOptions(this.file, scope, 'extension range', options);
      this.line(`extensions ${printRange(start, end - 1, max)}${optionList(printed)};`);
    }
    this.reserved(
      proto.reservedRange.map(({ start, end }) => printRange(start, end - 1, max)),
      proto.reservedName,
    );
  }

  private reserved(ranges: string[], names: string[]): void {
    const printedNames = this.file.proto.syntax === 'editions' ? names : names.map(printString);
    for (const list of [ranges, printedNames]) if (list.length > 0) this.line(`reserved ${list.join(', ')};`);
  }

  private enum(type: Enum): void {
    const { proto, scope } = type;
    this.gap();
    this.block(headOf(type), type, () => {
      // The first value is the default, so it stays where it is.
      const [first, ...rest] = membersOf(scope, proto.value).filter((value) => value.kind === 'enum value');
      if (this.style.normalize) rest.sort((a, b) => a.proto.number - b.proto.number);
      for (const value of first ? [first, ...rest] : []) {
        this.line(`${value.proto.name} = ${value.proto.number}${optionList(this.options(value))};`);
      }
      this.reserved(
        proto.reservedRange.map(({ start, end }) => printRange(start, end, MAX_INT32)),
        proto.reservedName,
      );
    });
  }

  private service(service: ProtoService): void {
    const side = (streams: boolean | undefined, name: string): string =>
      `(${streams ? 'stream ' : ''}${this.reference(service, findByFullName(service, name.slice(1)) as Message)})`;
    this.gap();
    this.block(`service ${service.proto.name}`, service, () => {
      for (const method of service.members.values()) {
        if (method.kind !== 'method') continue;
        const { name, clientStreaming, inputType, serverStreaming, outputType } = method.proto;
        const head = `rpc ${name}${side(clientStreaming, inputType)} returns ${side(serverStreaming, outputType)}`;
        if (this.options(method).length > 0) this.block(head, method, () => {});
        else this.line(`${head};`);
      }
    });
  }
}

function headOf({ kind, proto }: Message | Enum): string {
  return `${VISIBILITY_WORDS[proto.visibility] ?? ''}${kind} ${proto.name}`;
}

function printDefault({ proto: { type, defaultValue } }: ProtoField): string {
  if (type === FieldType.BYTES) return printString(unescapeBytes(defaultValue) ?? '');
  return type === FieldType.STRING ? printString(defaultValue) : defaultValue;
}

function printRange(first: number, last: number, max: number): string {
  return first === last ? `${first}` : `${first} to ${last === max ? 'max' : last}`;
}

function optionList(options: string[]): string {
  return options.length > 0 ? ` [${options.join(', ')}]` : '';
}
