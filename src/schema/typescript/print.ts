import { claimName, toPortableName } from '../avro/names.js';
import { wrappedType } from '../mapping/wrappers.js';
import {
  branchName,
  type EnumType,
  type Field,
  type FixedType,
  type PrimitiveType,
  type RecordType,
  shortName,
  type Type,
} from '../model.js';
import { semanticTypeOf } from '../semantic.js';
import { withinStack } from '../stack.js';

export interface TypeScriptOptions {
  /** Default: `number` for Avro, `string` for Protobuf. */
  int64?: 'number' | 'string';
  protoNames?: boolean;
}

const RESERVED_NAMES =
  `any as await bigint boolean break case catch class const continue debugger default delete do else enum
  export extends false finally for function if implements import in infer instanceof interface keyof let never new null number
  object package private protected public readonly return static string super switch symbol this throw true try typeof undefined
  unique unknown var void while with yield`.split(/\s+/);

const FLOAT = 'number | "NaN" | "Infinity" | "-Infinity"';
const DURATION = '{ months: number; days: number; millis: number }';

/** ProtoJSON spells these in a way of their own. Wrappers are spelt as their one field. */
const WELL_KNOWN = new Map(
  Object.entries({
    Any: '{ "@type"?: string; [key: string]: unknown }',
    Duration: 'string',
    FieldMask: 'string',
    Timestamp: 'string',
    Struct: '{ [key: string]: unknown }',
    ListValue: 'unknown[]',
    Value: 'unknown',
    NullValue: 'null',
  }).map(([name, printed]) => [`google.protobuf.${name}`, printed]),
);

/** The kind of JSON value that an Avro type prints as. Branches of a union that share one are wrapped. */
export function jsonKindOf(type: Type): string {
  const logical = 'logical' in type ? type.logical?.name : undefined;
  if (type.kind === 'record' || type.kind === 'map' || logical === 'duration') return 'object';
  if (logical !== undefined || ['enum', 'bytes', 'fixed'].includes(type.kind)) return 'string';
  return ['int', 'long', 'float', 'double'].includes(type.kind) ? 'number' : type.kind;
}

function printKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);
}

function printDoc(doc: string | undefined, indent = ''): string {
  return doc ? `${indent}/** ${doc.replaceAll('*/', '*\\/').replace(/\s+/g, ' ').trim()} */\n` : '';
}

class TypeScriptWriter {
  readonly losses = new Set<string>();
  private readonly declarations: string[] = [];
  private readonly names = new Map<Type, string>();
  private readonly taken = new Set(RESERVED_NAMES);

  constructor(private readonly options: TypeScriptOptions) {}

  printFile(root: Type): string {
    const printed = this.printType(root, 'the root');
    if (!this.names.has(root)) this.declarations.unshift(`export type ${claimName('Root', this.taken)} = ${printed};`);
    return `${this.declarations.join('\n\n')}\n`;
  }

  private printType(type: Type, path: string): string {
    if (type.kind === 'record' && !type.protobuf && semanticTypeOf(type)) {
      return `string | ${this.names.get(type) ?? this.declare(type)}`;
    }
    switch (type.kind) {
      case 'record':
      case 'enum':
        return (type.protobuf && this.printWellKnown(type, path)) ?? this.names.get(type) ?? this.declare(type);
      case 'array': {
        const items = this.printType(type.items, path);
        return items.includes('|') ? `(${items})[]` : `${items}[]`;
      }
      case 'map':
        return `{ [key: string]: ${this.printType(type.values, path)} }`;
      case 'union':
        return this.printUnion(type.branches, path);
      default:
        return this.printScalar(type, path);
    }
  }

  private printWellKnown(type: RecordType | EnumType, path: string): string | undefined {
    const wrapped = wrappedType(type);
    return wrapped ? this.printType(wrapped, path) : WELL_KNOWN.get(type.name);
  }

  private printScalar(type: PrimitiveType | FixedType, path: string): string {
    if (type.logical?.name === 'duration') return DURATION;
    if (type.logical) return 'string';
    if (type.kind === 'float' || type.kind === 'double') return FLOAT;
    if (type.kind === 'long' || type.kind === 'ulong') {
      if (this.options.int64 === 'string') return 'string';
      this.losses.add(`${path}: a number is exact only up to 2^53; int64=string keeps every digit`);
      return 'number';
    }
    return type.kind === 'uint' ? 'number' : jsonKindOf(type);
  }

  private printUnion(branches: Type[], path: string): string {
    const counts = new Map<string, number>();
    for (const kind of branches.map(jsonKindOf)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const members = branches.flatMap((branch) => {
      const bare = this.printType(branch, path);
      const wrapped = `{ ${printKey(branchName(branch))}: ${bare} }`;
      const kind = jsonKindOf(branch);
      if (counts.get(kind) !== 1) return wrapped;
      // A number that prints as text (NaN, a quoted long) is wrapped when it could pass for another branch.
      return kind === 'number' && bare !== 'number' && counts.has('string') ? [bare, wrapped] : bare;
    });
    return members.join(' | ') || 'never';
  }

  private declare(type: RecordType | EnumType): string {
    const name = claimName(toPortableName(shortName(type.name)), this.taken);
    this.names.set(type, name);
    const index = this.declarations.push('') - 1;
    const declaration =
      type.kind === 'enum'
        ? `type ${name} = ${printSymbols(type)};`
        : `interface ${name} {\n${type.fields.map((field) => this.printField(type, field)).join('')}}`;
    this.declarations[index] = `${printDoc(type.doc)}export ${declaration}`;
    return name;
  }

  private printField(record: RecordType, { name, type, doc, protobuf }: Field): string {
    if (protobuf?.oneof) this.losses.add(`${record.name}.${protobuf.oneof}: the members do not exclude each other`);
    const key = printKey(protobuf && !this.options.protoNames ? protobuf.jsonName : name);
    const mark = protobuf && protobuf.presence !== 'required' ? '?' : '';
    return `${printDoc(doc, '  ')}  ${key}${mark}: ${this.printType(type, `${record.name}.${name}`)};\n`;
  }
}

/** An open Protobuf enum prints a number that it lacks as that number. */
function printSymbols({ symbols, protobuf }: EnumType): string {
  const members = symbols.map((symbol) => JSON.stringify(symbol));
  return [...members, ...(protobuf && !protobuf.closed ? ['number'] : [])].join(' | ') || 'never';
}

/** Types for the JSON that the gateway prints: plain JSON for an Avro type, ProtoJSON for a Protobuf message. */
export function printTypeScript(
  root: Type,
  { int64, protoNames }: TypeScriptOptions = {},
): { text: string; losses: string[] } {
  const isProtobuf = root.kind === 'record' && root.protobuf !== undefined;
  const writer = new TypeScriptWriter({ int64: int64 ?? (isProtobuf ? 'string' : 'number'), protoNames });
  return { text: withinStack(() => writer.printFile(root)), losses: [...writer.losses] };
}
