import { GatewayError } from '../../base/errors.js';
import type { SchemaSource } from '../source.js';
import { builtInPathOf } from './built-in.js';
import { printString } from './text/strings.js';

/** What is read of protobufjs's reflection objects. Which members one has tells its kind. */
interface Reflected {
  name: string;
  fullName: string;
  filename: string | null;
  parent: Reflected | null;
  options?: { default?: unknown; json_name?: string; proto3_optional?: boolean };
  nestedArray?: Reflected[];
  fieldsArray?: Field[];
  extensions?: [number, number][];
  values?: Record<string, number>;
  extend?: string;
}

interface Field extends Reflected {
  id: number;
  type: string;
  keyType?: string;
  resolvedType: Reflected | null;
  partOf: Reflected | null;
  declaringField: Field | null;
  extensionField: Field | null;
  repeated: boolean;
  required: boolean;
  packed: boolean;
  delimited: boolean;
  hasPresence?: unknown;
}

/** A `Type` of protobufjs. */
export interface ProtobufjsType {
  readonly fullName: string;
  readonly fieldsArray: readonly unknown[];
  readonly root: { resolveAll(): unknown };
}

const MAX_FIELD_NUMBER = 536_870_911;

/**
 * The `.proto` files that a type was loaded from, as far as protobufjs remembers them. They are printed in edition 2023,
 * which can state each field's presence and encoding whatever its file's syntax was.
 */
export function protobufjsSource(type: ProtobufjsType): SchemaSource {
  type.root.resolveAll();
  const root = outermost(type as unknown as Reflected);
  const references: SchemaSource['references'] = [];
  const printed = new Set([pathOf(root)]);
  const print = (member: Reflected): SchemaSource => {
    const file = new FilePrinter(member);
    const text = file.print();
    for (const [name, declared] of file.imports) {
      if (printed.has(name) || builtInPathOf(declared.fullName.slice(1))) continue;
      printed.add(name);
      references.push({ name, source: print(declared) });
    }
    return { format: 'protobuf', text, references: [] };
  };
  const builtIn = builtInPathOf(root.fullName.slice(1));
  return { format: 'protobuf', text: builtIn ? `import "${builtIn}";` : print(root).text, references };
}

function outermost(member: Reflected): Reflected {
  return member.parent?.fieldsArray ? outermost(member.parent) : member;
}

/** protobufjs has its own copies of Google's types, whose fields it has renamed, so ours are imported in their place. */
function pathOf(member: Reflected): string {
  return builtInPathOf(member.fullName.slice(1)) ?? `${member.filename ?? 'types'}${member.parent?.fullName}.proto`;
}

class FilePrinter {
  /** For each path, one of its top-level declarations. */
  readonly imports = new Map<string, Reflected>();
  private readonly path: string;
  private readonly scope: Reflected;

  constructor(member: Reflected) {
    this.path = pathOf(member);
    this.scope = member.parent ?? member;
  }

  print(): string {
    const { nestedArray = [], fullName } = this.scope;
    const body = this.members(nestedArray.filter((member) => pathOf(member) === this.path));
    const name = fullName.slice(1);
    const imports = [...this.imports.keys()].map((path) => `import ${printString(path)};`);
    return ['edition = "2023";', name && `package ${name};`, ...imports, body].join('\n');
  }

  private members(members: Reflected[]): string {
    return members
      .map((member) => {
        if (member.fieldsArray) return this.message(member);
        if (member.values) return printEnum(member);
        const extendee = (member as Field).extensionField?.parent;
        // Custom options say nothing about the data.
        if (!extendee || extendee.fullName.startsWith('.google.protobuf.')) return '';
        return `extend ${this.nameOf(extendee)} { ${this.field(member as Field)} }`;
      })
      .join('\n');
  }

  private message({ name, fieldsArray = [], nestedArray = [], extensions = [] }: Reflected): string {
    const groups = new Map<Reflected, Field[]>();
    for (const field of fieldsArray.filter(({ declaringField }) => !declaringField)) {
      const group = field.partOf && !field.options?.proto3_optional ? field.partOf : field;
      groups.set(group, [...(groups.get(group) ?? []), field]);
    }
    const fields = [...groups].map(([group, members]) => {
      const text = members.map((field) => this.field(field)).join('\n');
      return group === members[0] ? text : `oneof ${group.name} {\n${text}\n}`;
    });
    const ranges = extensions.map(([first, last]) => `extensions ${first} to ${Math.min(last, MAX_FIELD_NUMBER)};`);
    return [`message ${name} {`, ...fields, ...ranges, this.members(nestedArray), '}'].join('\n');
  }

  private field(field: Field): string {
    if (field.hasPresence === undefined) {
      throw new GatewayError('invalid_schema', 'protobufjs before 7.5 forgets which fields have presence; upgrade it');
    }
    const value = field.resolvedType ? this.nameOf(field.resolvedType) : field.type;
    const type = field.keyType ? `map<${field.keyType}, ${value}>` : `${field.repeated ? 'repeated ' : ''}${value}`;
    const options = fieldOptions(field).join(', ');
    return `${type} ${field.name} = ${field.id}${options && ` [${options}]`};`;
  }

  private nameOf(type: Reflected): string {
    const declared = outermost(type);
    if (pathOf(declared) !== this.path) this.imports.set(pathOf(declared), declared);
    return type.fullName;
  }
}

function fieldOptions(field: Field): string[] {
  const { default: given, json_name: jsonName } = field.options ?? {};
  const isMessage = field.resolvedType?.fieldsArray !== undefined;
  const isText = field.type === 'string' || field.type === 'bytes';
  const isSingular = !field.repeated && !field.keyType;
  return [
    field.required && 'features.field_presence = LEGACY_REQUIRED',
    isSingular && !isMessage && !field.hasPresence && 'features.field_presence = IMPLICIT',
    field.repeated && !isMessage && !isText && !field.packed && 'features.repeated_field_encoding = EXPANDED',
    field.delimited && !field.keyType && 'features.message_encoding = DELIMITED',
    given !== undefined && `default = ${isText ? printString(String(given)) : printConstant(given)}`,
    jsonName !== undefined && `json_name = ${printString(jsonName)}`,
  ].filter((option) => option !== false);
}

function printConstant(value: unknown): string {
  return typeof value === 'number' ? String(value).replace('Infinity', 'inf').replace('NaN', 'nan') : String(value);
}

function printEnum({ name, values = {} }: Reflected): string {
  const numbers = Object.values(values);
  return [
    `enum ${name} {`,
    numbers[0] === 0 ? '' : 'option features.enum_type = CLOSED;',
    new Set(numbers).size < numbers.length ? 'option allow_alias = true;' : '',
    ...Object.entries(values).map(([symbol, number]) => `${symbol} = ${number};`),
    '}',
  ].join('\n');
}
