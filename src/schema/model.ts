/**
 * One type model for Avro and Protobuf. Types form a graph, since records recurse. They are plain data, so they cross
 * to worker threads as they are, and nothing changes them once a schema is parsed, so caches may key on their identity.
 */
export type Type = PrimitiveType | FixedType | EnumType | RecordType | ArrayType | MapType | UnionType;

export type NamedType = FixedType | EnumType | RecordType;

/** `uint` and `ulong` occur in Protobuf alone. */
export type PrimitiveKind =
  'null' | 'boolean' | 'int' | 'long' | 'uint' | 'ulong' | 'float' | 'double' | 'bytes' | 'string';

export type TimeUnit = 'millis' | 'micros' | 'nanos';

/**
 * A logical type of Avro 1.12, or `time-nanos`, which is only ever implied. One that is unknown, or does not fit its
 * underlying type, stays in `properties`.
 */
export type LogicalType =
  | { name: 'decimal'; precision: number; scale: number }
  | {
      name:
        | 'big-decimal'
        | 'uuid'
        | 'duration'
        | 'date'
        | `time-${TimeUnit}`
        | `timestamp-${TimeUnit}`
        | `local-timestamp-${TimeUnit}`;
    };

/** Marks a stored type that its column's type does not hold. No schema's text has it. */
export interface TypeConflict {
  /** It is expected to have no values, and so fails only when one comes. */
  isEmpty: boolean;
  detail: string;
}

interface Annotated {
  conflict?: TypeConflict;
  /** Attributes of an Avro schema that the model has no place for, each as JSON text so that numbers stay exact. */
  properties?: ReadonlyMap<string, string>;
}

interface Named extends Annotated {
  /** The full name, with its namespace or package and no leading dot. */
  name: string;
  /** Full names. */
  aliases?: string[];
  doc?: string;
}

interface Scalar {
  logical?: LogicalType;
  /** The logical type follows from `connect.name`. The schema's text does not declare it, so other readers miss it. */
  isImplied?: true;
  /** Why a known logical type that the schema gives this type is ignored, as a clause for errors. */
  logicalFault?: string;
}

export interface PrimitiveType extends Annotated, Scalar {
  kind: PrimitiveKind;
  /** Protobuf integers: `zigzag` for `sint*`, `fixed` for `fixed*` and `sfixed*`, absent for a plain varint. */
  encoding?: 'zigzag' | 'fixed';
}

export interface FixedType extends Named, Scalar {
  kind: 'fixed';
  size: number;
}

export interface EnumType extends Named {
  kind: 'enum';
  symbols: string[];
  /** Avro: what a reader takes for a symbol that it lacks. */
  defaultSymbol?: string;
  protobuf?: {
    /** The number of each symbol. Aliases repeat one. */
    numbers: number[];
    /** A closed enum (proto2) treats a number that it lacks as an unknown field. */
    closed: boolean;
  };
}

/** An Avro record or a Protobuf message. */
export interface RecordType extends Named {
  kind: 'record';
  /** Declared as an Avro `error`, which is a record in all but its keyword. */
  isError?: true;
  /** In declaration order. A message's extensions follow its own fields. */
  fields: Field[];
  protobuf?: {
    /** Every message of the schema, its imports and the well-known types, by full name: what an `Any` may hold. */
    messages: ReadonlyMap<string, RecordType>;
    /** Its extensions have an encoding that the codec lacks, so they are kept as unknown fields. */
    isMessageSet?: boolean;
    /** The ranges of its reserved field numbers, each without its `end`. */
    reserved?: { start: number; end: number }[];
  };
}

export interface Field extends Annotated {
  /** An extension is named `[its.full.name]`. */
  name: string;
  type: Type;
  aliases?: string[];
  doc?: string;
  /** The default as JSON text in Avro's notation for defaults. Protobuf's `[default = …]` takes the same notation. */
  defaultJson?: string;
  protobuf?: ProtobufField;
}

export interface ProtobufField {
  number: number;
  jsonName: string;
  /** Repeated fields and maps are `implicit`. Messages and members of a oneof never are. */
  presence: 'implicit' | 'explicit' | 'required';
  /** The oneof that the field belongs to. The synthetic one of a proto3 `optional` does not count. */
  oneof?: string;
  packed?: boolean;
  /** A group: the message stands between start and end tags, with no length. */
  delimited?: boolean;
}

/** An Avro array or a repeated field. */
export interface ArrayType extends Annotated {
  kind: 'array';
  items: Type;
}

export interface MapType extends Annotated {
  kind: 'map';
  /** Protobuf's key type. Absent means string. */
  keys?: PrimitiveType;
  values: Type;
}

export interface UnionType {
  kind: 'union';
  branches: Type[];
}

export function isNamed(type: Type): type is NamedType {
  return type.kind === 'record' || type.kind === 'enum' || type.kind === 'fixed';
}

/** The last part of a full name. */
export function shortName(fullName: string): string {
  return fullName.slice(fullName.lastIndexOf('.') + 1);
}

/** The name that tells a branch apart in its union. */
export function branchName(type: Type): string {
  return isNamed(type) ? type.name : type.kind;
}

export function isNullable(type: Type): boolean {
  return type.kind === 'null' || (type.kind === 'union' && type.branches.some((branch) => branch.kind === 'null'));
}

/** A union's branches. Any other type is its own one branch. */
export function branchesOf(type: Type): Type[] {
  return type.kind === 'union' ? type.branches : [type];
}

/** The union of null and the type, with null first so that it can be the default. */
export function nullable(type: Type): UnionType {
  return {
    kind: 'union',
    branches: [{ kind: 'null' }, ...branchesOf(type).filter((branch) => branch.kind !== 'null')],
  };
}

/** `T` for a union of null and `T`; any other type as it is. */
export function withoutNull(type: Type): Type {
  if (type.kind !== 'union') return type;
  const [only, ...others] = type.branches.filter((branch) => branch.kind !== 'null');
  return only !== undefined && others.length === 0 ? only : type;
}

/** A type in a few words, for errors. */
export function describeType(type: Type): string {
  switch (type.kind) {
    case 'union':
      return type.branches.map(describeType).join(' or ');
    case 'array':
    case 'map':
      return type.kind;
    case 'record':
      return `${type.protobuf ? 'message' : 'record'} ${type.name}`;
    case 'enum':
      return `enum ${type.name}`;
    case 'uint':
      return 'uint32';
    case 'ulong':
      return 'uint64';
    default:
      if (type.logical?.name === 'decimal') return `decimal(${type.logical.precision},${type.logical.scale})`;
      return type.logical?.name ?? (type.kind === 'fixed' ? `fixed ${type.name} of ${type.size} bytes` : type.kind);
  }
}

export function propertyOf(owner: Type | Pick<Field, 'properties'>, name: string): unknown {
  const json = 'properties' in owner ? owner.properties?.get(name) : undefined;
  return json === undefined ? undefined : JSON.parse(json);
}
