import { memoized } from '../../base/memoized.js';
import { claimName, isPrimitiveName, portableFieldNames } from '../avro/names.js';
import { type Field, nullable, type RecordType, type Type, withoutNull } from '../model.js';
import { withinStack } from '../stack.js';
import { recordIn, recursionGroups } from './recursion.js';
import { wrappedType } from './wrappers.js';

/** Levels of mutually recursive messages that become records. The next level stays Protobuf, as bytes. */
const RECURSION_DEPTH = 4;
/** Spark expands every use of a record, so recursion is cut sooner when the columns would pass this. */
const MAX_COLUMNS = 10_000;

const ZERO_BY_KIND: Partial<Record<Type['kind'], string>> = {
  boolean: 'false',
  string: '""',
  bytes: '""',
  array: '[]',
  map: '{}',
  ulong: '"\\u0000"',
};

export interface MappedMessage {
  type: RecordType;
  /** What the Avro schema cannot say or hold, a sentence each. */
  losses: string[];
}

interface Place {
  message: RecordType;
  field: Field;
  level: number;
}

function zeroOf(type: Type): string {
  return type.kind === 'enum' ? JSON.stringify(type.symbols[0]) : (ZERO_BY_KIND[type.kind] ?? '0');
}

class Mapper {
  readonly losses = new Set<string>();
  private readonly levels = new Map<RecordType, RecordType[]>();
  private readonly names: Set<string>;

  constructor(
    private readonly groups: Map<RecordType, RecordType>,
    private readonly depth: number,
  ) {
    this.names = new Set([...groups.keys()].map((message) => message.name));
  }

  /** A message has one record for each level at which it occurs in its group, so the schema grows only by that factor. */
  mapMessage(message: RecordType, level: number): RecordType {
    const levels = this.levels.get(message) ?? [];
    this.levels.set(message, levels);
    const known = levels[level];
    if (known) return known;

    const keepsName = level === 0 && !isPrimitiveName(message.name);
    const name = keepsName ? message.name : claimName(`${message.name}_level${level + 1}`, this.names);
    const record: RecordType = { kind: 'record', name, fields: [] };
    levels[level] = record;
    // Spark cannot tell columns apart by letter case.
    const fieldNames = portableFieldNames(message.fields, (fieldName) => fieldName.toLowerCase());
    record.fields = message.fields.map((field, index) => {
      const fieldName = fieldNames[index] as string;
      const type = this.mapType(field.type, { message, field, level });
      return {
        name: fieldName,
        ...this.withPresence(field, type),
        ...(fieldName !== field.name && { aliases: [field.name] }),
      };
    });
    return record;
  }

  /** Every field that Protobuf may leave out gets a default, so that versions of a message resolve as Avro too. */
  private withPresence(field: Field, type: Type): Pick<Field, 'type' | 'defaultJson'> {
    if (field.protobuf?.oneof)
      this.losses.add('the members of a oneof become nullable fields that do not exclude each other');
    if (field.defaultJson !== undefined) this.losses.add('declared defaults are left out: an unset field is null');
    switch (field.protobuf?.presence) {
      case 'required':
        return { type };
      case 'implicit':
        return { type, defaultJson: zeroOf(field.type) };
      default:
        return { type: nullable(type), defaultJson: 'null' };
    }
  }

  private mapType(type: Type, place: Place): Type {
    switch (type.kind) {
      case 'record':
        return this.mapInnerMessage(type, place);
      case 'array':
        return { kind: 'array', items: this.mapType(type.items, place) };
      case 'map':
        if (type.keys) this.lose(place, 'map keys become text');
        return { kind: 'map', values: this.mapType(type.values, place) };
      case 'enum':
        this.losses.add(`the enum ${type.name} becomes a string, which takes any text`);
        return { kind: 'string' };
      case 'uint':
        return { kind: 'long' };
      case 'ulong':
        return { kind: 'bytes', logical: { name: 'decimal', precision: 20, scale: 0 } };
      case 'fixed':
      case 'union':
        return type;
      default:
        return { kind: type.kind };
    }
  }

  private mapInnerMessage(inner: RecordType, place: Place): Type {
    if (inner.name === 'google.protobuf.Timestamp') {
      this.lose(place, 'a Timestamp keeps microseconds, not nanoseconds');
      return { kind: 'long', logical: { name: 'timestamp-micros' } };
    }
    const wrapped = wrappedType(inner);
    if (wrapped) return this.mapType(wrapped, place);
    const level = this.groups.get(inner) === this.groups.get(place.message) ? place.level + 1 : 0;
    if (level >= this.depth) {
      this.lose(place, `recursion is cut at depth ${this.depth}, below which ${inner.name} stays Protobuf bytes`);
      return { kind: 'bytes' };
    }
    return this.mapMessage(inner, level);
  }

  private lose({ message, field }: Place, what: string): void {
    this.losses.add(`${message.name}.${field.name}: ${what}`);
  }
}

/** The columns of a record once every record in it is expanded. */
function countColumns(record: RecordType, counts = new Map<RecordType, number>()): number {
  const count =
    counts.get(record) ??
    record.fields.reduce((sum, field) => {
      const inner = recordIn(withoutNull(field.type));
      return sum + 1 + (inner ? countColumns(inner, counts) : 0);
    }, 0);
  counts.set(record, count);
  return count;
}

function mapAtDeepestFit(message: RecordType): MappedMessage {
  const groups = recursionGroups(message);
  for (let depth = RECURSION_DEPTH; ; depth--) {
    const mapper = new Mapper(groups, depth);
    const type = mapper.mapMessage(message, 0);
    if (depth === 1 || countColumns(type) <= MAX_COLUMNS) return { type, losses: [...mapper.losses] };
  }
}

/** The Avro record that a Protobuf message is stored as. The same message always gives the same objects. */
export const protobufAsAvro = memoized((message: RecordType) => withinStack(() => mapAtDeepestFit(message)));
