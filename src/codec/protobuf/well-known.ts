import { type EnumType, type RecordType, shortName, type Type } from '../../schema/model.js';
import { Kind } from '../node.js';
import { SECONDS_PER_DAY } from '../text/calendar.js';
import { isPrintableDay } from '../text/iso-time.js';

/** The types that ProtoJSON spells in a way of their own, each with the fields that its readers and writers rely on. */
const WELL_KNOWN = new Map<string, [Kind, string]>([
  ['Any', [Kind.Any, 'string bytes']],
  ['Timestamp', [Kind.TimestampMessage, 'long int']],
  ['Duration', [Kind.DurationMessage, 'long int']],
  ['FieldMask', [Kind.FieldMask, 'string[]']],
  ['Value', [Kind.Value, 'enum double string boolean record record']],
  ['NullValue', [Kind.NullValue, '']],
  ['Struct', [Kind.Wrapper, 'map']],
  ['ListValue', [Kind.Wrapper, 'record[]']],
  ['BoolValue', [Kind.Wrapper, 'boolean']],
  ['BytesValue', [Kind.Wrapper, 'bytes']],
  ['StringValue', [Kind.Wrapper, 'string']],
  ['DoubleValue', [Kind.Wrapper, 'double']],
  ['FloatValue', [Kind.Wrapper, 'float']],
  ['Int32Value', [Kind.Wrapper, 'int']],
  ['Int64Value', [Kind.Wrapper, 'long']],
  ['UInt32Value', [Kind.Wrapper, 'uint']],
  ['UInt64Value', [Kind.Wrapper, 'ulong']],
]);

/** A schema may declare a type of such a name with other fields; that one is an ordinary type. */
export function wellKnownForm(type: RecordType | EnumType): Kind | undefined {
  const name = shortName(type.name);
  const [form, shape] = (type.name === `google.protobuf.${name}` && WELL_KNOWN.get(name)) || [];
  const isEnum = type.kind === 'enum';
  if (isEnum !== (form === Kind.NullValue)) return undefined;
  return isEnum || type.fields.map((field) => shapeOf(field.type)).join(' ') === shape ? form : undefined;
}

function shapeOf(type: Type): string {
  return type.kind === 'array' ? `${type.items.kind}[]` : type.kind;
}

export const MAX_DURATION_SECONDS = 315_576_000_000;

export function isTimestampInRange(seconds: number): boolean {
  'use inline';
  return isPrintableDay(Math.floor(seconds / SECONDS_PER_DAY));
}
