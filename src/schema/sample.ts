/** A made-up record of a type, to start from. */
import { GatewayError } from '../base/errors.js';
import { type Limits, limitExceeded } from '../base/limits.js';
import { wrappedType } from './mapping/wrappers.js';
import { branchName, type FixedType, type PrimitiveType, type RecordType, type Type } from './model.js';

// Past either of these, only what the schema demands is filled in.
const GENEROUS_DEPTH = 8;
const GENEROUS_VALUES = 300;
const MAX_VALUES = 100_000;

const WELL_KNOWN: Readonly<Record<string, unknown>> = {
  'google.protobuf.Any': {},
  'google.protobuf.Timestamp': '2026-03-14T09:26:53Z',
  'google.protobuf.Duration': '90s',
  'google.protobuf.FieldMask': 'name',
  'google.protobuf.Struct': { key: 'value' },
  'google.protobuf.ListValue': ['value'],
  'google.protobuf.Value': 'value',
};

/** As a value for JSON.stringify, in plain JSON with every union wrapped, or in ProtoJSON. */
export function sampleOf(root: Type, limits: Limits): unknown {
  const open = new Set<Type>();
  let valueCount = 0;

  /** Undefined when every value of the type would hold a record that is already open. */
  function sample(type: Type, name: string, depth: number): unknown {
    valueCount += type.kind === 'fixed' ? 1 + type.size / 100 : 1;
    if (valueCount > MAX_VALUES) throw limitExceeded('the smallest record of this schema', 'maxRecordBytes', limits);
    if (depth > limits.maxDepth) return undefined;
    const isFrugal = depth > GENEROUS_DEPTH || valueCount > GENEROUS_VALUES;
    switch (type.kind) {
      case 'record':
        return open.has(type) ? undefined : sampleRecord(type, name, depth, isFrugal);
      case 'enum':
        // Protobuf's first symbol usually means "not set", and is not printed.
        return (type.protobuf && type.symbols[1]) ?? type.symbols[0];
      case 'array': {
        const item = isFrugal ? undefined : sample(type.items, name, depth + 1);
        return item === undefined ? [] : [item];
      }
      case 'map': {
        const key = type.keys ? scalar(type.keys, 'key') : 'key';
        return { [String(key)]: isFrugal ? undefined : sample(type.values, name, depth + 1) };
      }
      case 'union': {
        const hasNull = type.branches.some(({ kind }) => kind === 'null');
        for (const branch of hasNull && isFrugal ? [] : type.branches) {
          const value = branch.kind === 'null' ? undefined : sample(branch, name, depth);
          if (value !== undefined) return { [branchName(branch)]: value };
        }
        return hasNull ? null : undefined;
      }
      default:
        return scalar(type, name);
    }
  }

  function sampleRecord(type: RecordType, name: string, depth: number, isFrugal: boolean): unknown {
    if (type.protobuf && Object.hasOwn(WELL_KNOWN, type.name)) return WELL_KNOWN[type.name];
    const wrapped = type.protobuf && wrappedType(type);
    if (wrapped) return sample(wrapped, name, depth);
    const members: [string, unknown][] = [];
    const oneofs = new Set<string | undefined>();
    open.add(type);
    try {
      for (const { name, type: fieldType, protobuf } of type.fields) {
        const isOptional = protobuf !== undefined && protobuf.presence !== 'required';
        if (isOptional && (isFrugal || (protobuf.oneof !== undefined && oneofs.has(protobuf.oneof)))) continue;
        const value = sample(fieldType, name, depth + 1);
        if (value === undefined && !isOptional) return undefined;
        if (value !== undefined) oneofs.add(protobuf?.oneof);
        members.push([name, value]);
      }
      return Object.fromEntries(members);
    } finally {
      open.delete(type);
    }
  }

  const value = sample(root, 'text', 0);
  if (value !== undefined) return value;
  throw new GatewayError('invalid_schema', 'no record fits this schema: it must hold itself, or nests too deeply');
}

function scalar(type: PrimitiveType | FixedType, name: string): unknown {
  const { logical } = type;
  if (logical?.name === 'decimal')
    return `${logical.precision > logical.scale ? 4 : 0}${logical.scale > 0 ? '.5' : ''}`;
  if (logical?.name === 'big-decimal') return '4.5';
  if (logical?.name === 'uuid') return '123e4567-e89b-42d3-a456-426614174000';
  if (logical?.name === 'duration') return { months: 0, days: 1, millis: 0 };
  if (logical?.name === 'date') return '2026-03-14';
  if (logical?.name.startsWith('time-')) return '09:26:53';
  if (logical) return `2026-03-14T09:26:53${logical.name.startsWith('local') ? '' : 'Z'}`;
  switch (type.kind) {
    case 'null':
      return null;
    case 'boolean':
      return true;
    case 'string':
      return name.slice(0, 40);
    case 'bytes':
      return 'AQID';
    case 'fixed':
      return Buffer.alloc(type.size, 1).toString('base64');
    case 'float':
    case 'double':
      return 1.5;
    default:
      return type.kind === 'long' || type.kind === 'ulong' ? 1001 : 3;
  }
}
