/** A JSON Schema for the JSON that the gateway prints: plain JSON for an Avro type, ProtoJSON for a Protobuf message. */
import { LosslessNumber, stringify } from 'lossless-json';
import type { JsonObject } from '../avro/json.js';
import { wrappedType } from '../mapping/wrappers.js';
import {
  branchName,
  type EnumType,
  type FixedType,
  isNullable,
  type PrimitiveType,
  type RecordType,
  type Type,
} from '../model.js';
import { withinStack } from '../stack.js';
import { jsonKindOf, type TypeScriptOptions } from '../typescript/print.js';

const RANGES: Partial<Record<Type['kind'], [string, string]>> = {
  int: ['-2147483648', '2147483647'],
  uint: ['0', '4294967295'],
  long: ['-9223372036854775808', '9223372036854775807'],
  ulong: ['0', '18446744073709551615'],
};

const WELL_KNOWN = new Map<string, JsonObject>(
  Object.entries({
    Any: { type: 'object' },
    Duration: { type: 'string' },
    FieldMask: { type: 'string' },
    Timestamp: { type: 'string', format: 'date-time' },
    Struct: { type: 'object' },
    ListValue: { type: 'array' },
    Value: {},
    NullValue: { type: 'null' },
  }).map(([name, printed]) => [`google.protobuf.${name}`, printed]),
);

function closedObject(properties: JsonObject, required: string[]): JsonObject {
  return {
    type: 'object',
    properties,
    required: required.length > 0 ? required : undefined,
    additionalProperties: false,
  };
}

class JsonSchemaWriter {
  readonly losses = new Set<string>();
  private readonly definitions = new Map<string, JsonObject>();

  constructor(
    private readonly root: Type,
    private readonly options: TypeScriptOptions,
  ) {}

  printRoot(): JsonObject {
    const { root } = this;
    const own = root.kind === 'record' ? (this.wellKnown(root) ?? this.record(root)) : this.print(root);
    const definitions = this.definitions.size > 0 ? Object.fromEntries(this.definitions) : undefined;
    return { $schema: 'http://json-schema.org/draft-07/schema#', ...own, definitions };
  }

  private print(type: Type): JsonObject {
    switch (type.kind) {
      case 'record':
        return this.wellKnown(type) ?? this.reference(type);
      case 'enum': {
        const symbols = { type: 'string', enum: type.symbols };
        // An open Protobuf enum prints a number that it lacks as that number.
        const isOpen = type.protobuf?.closed === false;
        return this.wellKnown(type) ?? (isOpen ? { anyOf: [symbols, this.print({ kind: 'int' })] } : symbols);
      }
      case 'array':
        return { type: 'array', items: this.print(type.items) };
      case 'map':
        return { type: 'object', additionalProperties: this.print(type.values) };
      case 'union':
        return type.branches.length === 0 ? { not: {} } : { anyOf: this.branches(type.branches) };
      default:
        return this.scalar(type);
    }
  }

  private wellKnown(type: RecordType | EnumType): JsonObject | undefined {
    if (!type.protobuf) return undefined;
    const wrapped = wrappedType(type);
    return wrapped ? this.print(wrapped) : WELL_KNOWN.get(type.name);
  }

  private reference(type: RecordType): JsonObject {
    if (type === this.root) return { $ref: '#' };
    if (!this.definitions.has(type.name)) this.definitions.set(type.name, {}).set(type.name, this.record(type));
    return { $ref: `#/definitions/${encodeURIComponent(type.name)}` };
  }

  private record({ name: title, doc, fields }: RecordType): JsonObject {
    const required: string[] = [];
    const properties = fields.map(({ name, type, doc, protobuf, defaultJson }) => {
      const key = protobuf && !this.options.protoNames ? protobuf.jsonName : name;
      if (protobuf?.oneof) this.losses.add(`${title}.${protobuf.oneof}: the members do not exclude each other`);
      if (!protobuf && (defaultJson ?? 'null') !== 'null') this.losses.add(`${title}.${name}: the default is left out`);
      if (protobuf ? protobuf.presence === 'required' : defaultJson === undefined && !isNullable(type))
        required.push(key);
      return [key, { description: doc, ...this.print(type) }];
    });
    return { title, description: doc, ...closedObject(Object.fromEntries(properties), required) };
  }

  /** Branches that print as the same kind of JSON value are wrapped. */
  private branches(branches: Type[]): JsonObject[] {
    const kinds = branches.map(jsonKindOf);
    return branches.flatMap((branch, index): JsonObject[] => {
      const bare = this.print(branch);
      const kind = kinds[index] as string;
      const wrapped = closedObject({ [branchName(branch)]: bare }, [branchName(branch)]);
      if (kinds.indexOf(kind) !== kinds.lastIndexOf(kind)) return [wrapped];
      return kind === 'number' && bare.type === 'string' && kinds.includes('string') ? [bare, wrapped] : [bare];
    });
  }

  private scalar({ kind, logical }: PrimitiveType | FixedType): JsonObject {
    if (logical?.name === 'duration') {
      const part = this.print({ kind: 'uint' });
      return closedObject({ months: part, days: part, millis: part }, ['months', 'days', 'millis']);
    }
    if (logical?.name.endsWith('decimal'))
      return { type: 'string', pattern: '^-?[0-9]+(\\.[0-9]+)?([eE][+-]?[0-9]+)?$' };
    if (logical?.name === 'date' || logical?.name === 'uuid') return { type: 'string', format: logical.name };
    if (logical) return { type: 'string', format: logical.name.startsWith('timestamp') ? 'date-time' : undefined };
    if (kind === 'bytes' || kind === 'fixed') return { type: 'string', contentEncoding: 'base64' };
    if (kind === 'float' || kind === 'double') {
      this.losses.add('a `number` cannot be NaN or infinite');
      return { type: 'number' };
    }
    const [minimum, maximum] = RANGES[kind]?.map((text) => new LosslessNumber(text)) ?? [];
    if (minimum === undefined) return { type: kind };
    const isQuoted = kind.endsWith('long') && this.options.int64 === 'string';
    return isQuoted ? { type: 'string', pattern: '^-?[0-9]+$' } : { type: 'integer', minimum, maximum };
  }
}

export function printJsonSchema(
  root: Type,
  { int64, protoNames }: TypeScriptOptions = {},
): { text: string; losses: string[] } {
  const isProtobuf = root.kind === 'record' && root.protobuf !== undefined;
  const writer = new JsonSchemaWriter(root, { int64: int64 ?? (isProtobuf ? 'string' : 'number'), protoNames });
  return { text: withinStack(() => `${stringify(writer.printRoot(), null, 2)}\n`), losses: [...writer.losses] };
}
