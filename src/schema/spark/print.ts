import { GatewayError } from '../../base/errors.js';
import { DEFAULT_LIMITS, limitExceeded } from '../../base/limits.js';
import {
  branchesOf,
  describeType,
  type Field,
  type FixedType,
  isNullable,
  type PrimitiveType,
  type RecordType,
  type Type,
} from '../model.js';
import { withinStack } from '../stack.js';

export const MAX_SPARK_PRECISION = 38;

const BY_KIND = {
  null: 'VOID',
  boolean: 'BOOLEAN',
  int: 'INT',
  long: 'BIGINT',
  uint: 'BIGINT',
  ulong: 'DECIMAL(20,0)',
  float: 'FLOAT',
  double: 'DOUBLE',
  bytes: 'BINARY',
  fixed: 'BINARY',
  string: 'STRING',
};

const BY_LOGICAL_TYPE: Record<string, string> = {
  date: 'DATE',
  'timestamp-millis': 'TIMESTAMP',
  'timestamp-micros': 'TIMESTAMP',
  'local-timestamp-millis': 'TIMESTAMP_NTZ',
  'local-timestamp-micros': 'TIMESTAMP_NTZ',
};

const BY_BRANCHES: Record<string, string> = { '': 'VOID', 'int long': 'BIGINT', 'double float': 'DOUBLE' };

function quoteName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `\`${name.replaceAll('`', '``')}\``;
}

/** The type that keeps the meaning of a scalar, if Spark has one. */
function exactScalar({ kind, logical, isImplied }: PrimitiveType | FixedType): string | undefined {
  if (isImplied) return undefined;
  if (logical === undefined) return kind === 'fixed' ? undefined : BY_KIND[kind];
  if (logical.name !== 'decimal') return BY_LOGICAL_TYPE[logical.name];
  return logical.precision <= MAX_SPARK_PRECISION ? `DECIMAL(${logical.precision},${logical.scale})` : undefined;
}

/** DDL has no names for types, so records that are used many times over can spell out to any size. */
function listOf<Item>(items: Item[], print: (item: Item, index: number) => string): string {
  let text = '';
  for (const [index, item] of items.entries()) {
    text += (index === 0 ? '' : ', ') + print(item, index);
    if (text.length > DEFAULT_LIMITS.maxSchemaBytes) throw limitExceeded('the DDL', 'maxSchemaBytes', DEFAULT_LIMITS);
  }
  return text;
}

/**
 * The columns of an Avro record as Spark reads them, such as `id BIGINT, tags ARRAY<STRING>`. `constraints` adds
 * NOT NULL and COMMENT, which a table definition wants and a read ignores.
 */
export function printSparkDdl(root: RecordType, { constraints = false } = {}): { text: string; losses: string[] } {
  if (root.fields.length === 0)
    throw new GatewayError('invalid_schema', `${root.name} has no fields, and DDL needs a column`);
  const losses = new Set<string>();
  /** Undefined while a record is being printed. */
  const structs = new Map<RecordType, string | undefined>();

  function lose(place: string, type: Type, printed: string, shown = printed): string {
    losses.add(`${place}: ${describeType(type)} becomes ${shown}`);
    return printed;
  }

  function printField(record: RecordType, field: Field, separator: string): string {
    const place = `${record.name}.${field.name}`;
    const column = quoteName(field.name) + separator + printType(field.type, place);
    if (!constraints) return column;
    if ((field.defaultJson ?? 'null') !== 'null') losses.add('defaults are left out');
    const comment = field.doc ? ` COMMENT '${field.doc.replace(/[\\']/g, '\\$&').replace(/\s+/g, ' ')}'` : '';
    return column + (isNullable(field.type) ? '' : ' NOT NULL') + comment;
  }

  function printFields(record: RecordType, separator: string): string {
    structs.set(record, undefined);
    return listOf(record.fields, (field) => printField(record, field, separator));
  }

  function printStruct(record: RecordType, place: string): string {
    if (!structs.has(record)) structs.set(record, `STRUCT<${printFields(record, ': ')}>`);
    const struct = structs.get(record);
    if (struct !== undefined) return struct;
    throw new GatewayError(
      'invalid_schema',
      `${record.name} holds itself at ${place}, and Spark SQL has no recursive types`,
    );
  }

  function printUnion(type: Type, place: string): string {
    const values = branchesOf(type).filter((branch) => branch.kind !== 'null');
    if (values.length === 1) return printType(values[0] as Type, place);
    const kinds = values.map((branch) => branch.kind).sort();
    const widened = BY_BRANCHES[kinds.join(' ')];
    if (widened) return lose(place, type, widened);
    const members = listOf(values, (branch, index) => `member${index}: ${printType(branch, place)}`);
    return lose(place, type, `STRUCT<${members}>`, 'a STRUCT with a member for each');
  }

  function printType(type: Type, place: string): string {
    switch (type.kind) {
      case 'record':
        return printStruct(type, place);
      case 'union':
        return printUnion(type, place);
      case 'array':
        return `ARRAY<${printType(type.items, place)}>`;
      case 'map':
        return `MAP<STRING, ${printType(type.values, place)}>`;
      case 'enum':
        return lose(place, type, 'STRING');
      default:
        return exactScalar(type) ?? lose(place, type, BY_KIND[type.kind]);
    }
  }

  return { text: withinStack(() => printFields(root, ' ')), losses: [...losses] };
}
