import { isSafeNumber } from 'lossless-json';
import { daysInMonth } from '../../codec/text/calendar.js';

/** Past this many different keys, an object inside a record is taken for a map. */
export const MAX_NESTED_FIELDS = 500;

type TextKind = 'text' | 'date' | 'timestamp' | 'local-timestamp';

export interface Numbers {
  allLong: boolean;
  /** Whether a double prints each of them with the same digits. */
  allDouble: boolean;
  wholeDigits: number;
  scale: number;
}

/** All that has been seen at one place in the records. */
export interface Shape {
  /** Values of any kind, null included. */
  count: number;
  hasNull?: boolean;
  hasBoolean?: boolean;
  numbers?: Numbers;
  /** A CSV cell such as `007` or `+47`, which a number would not give back. */
  hasCode?: boolean;
  text?: { kind: TextKind; fractionDigits: number };
  items?: Shape;
  /** The branches that some object would be read as the wrapper of, as `{"string": "a"}` would. */
  wrappedBranches?: Set<string>;
  /** `values` takes the place of `fields` once there are too many of those. */
  object?: { count: number; fields: Map<string, Shape>; values?: Shape };
}

export type ObjectShape = NonNullable<Shape['object']>;

const SMALL_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;
const NUMBER = /^-?(\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/i;
const MOMENT =
  /^(?!0000)(\d{4})-(0[1-9]|1[0-2])-(?!00)(\d\d)(T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.(\d{1,6}))?(Z)?)?$/;

/** `text` is a number as JSON writes it. */
export function addNumber(shape: Shape, text: string): void {
  shape.numbers ??= { allLong: true, allDouble: true, wholeDigits: 1, scale: 0 };
  const { numbers } = shape;
  if (SMALL_INTEGER.test(text)) {
    numbers.wholeDigits = Math.max(numbers.wholeDigits, text.length - (text[0] === '-' ? 1 : 0));
    return;
  }
  const [, whole = '', fraction = '', exponent] = NUMBER.exec(text) ?? [];
  const isInteger = fraction === '' && exponent === undefined && whole.length < 20 && text !== '-0';
  numbers.allLong &&= isInteger && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  numbers.allDouble &&= (exponent === undefined && text.length <= 15) || isSafeNumber(text);
  numbers.wholeDigits = Math.max(numbers.wholeDigits, whole.length + Number(exponent ?? 0));
  numbers.scale = Math.max(numbers.scale, fraction.length - Number(exponent ?? 0));
}

/** An instant with an offset stays text, since a timestamp would lose the offset. */
export function classifyText(text: string): NonNullable<Shape['text']> {
  const [, year, month, day, time, fraction = '', zone] = MOMENT.exec(text) ?? [];
  const exists = Number(day) <= daysInMonth(Number(year), Number(month));
  const kind = !exists ? 'text' : time === undefined ? 'date' : zone ? 'timestamp' : 'local-timestamp';
  return { kind, fractionDigits: fraction.length };
}

export function addText(shape: Shape, text: Shape['text']): void {
  const known = shape.text;
  if (known === undefined || text === undefined) shape.text = known ?? text;
  else if (known.kind !== text.kind) known.kind = 'text';
  else known.fractionDigits = Math.max(known.fractionDigits, text.fractionDigits);
}

/** One shape for the values of all of these. They are used up. */
export function mergeShapes(shapes: Iterable<Shape>): Shape {
  const all: Shape = { count: 0 };
  for (const shape of shapes) mergeInto(all, shape);
  return all;
}

function mergeInto(into: Shape, from: Shape): Shape {
  into.count += from.count;
  into.hasNull ||= from.hasNull;
  into.hasBoolean ||= from.hasBoolean;
  addText(into, from.text);
  if (from.wrappedBranches) into.wrappedBranches = new Set([...(into.wrappedBranches ?? []), ...from.wrappedBranches]);
  const [ours, theirs] = [into.numbers, from.numbers];
  into.numbers =
    ours && theirs
      ? {
          allLong: ours.allLong && theirs.allLong,
          allDouble: ours.allDouble && theirs.allDouble,
          wholeDigits: Math.max(ours.wholeDigits, theirs.wholeDigits),
          scale: Math.max(ours.scale, theirs.scale),
        }
      : (ours ?? theirs);
  into.items = into.items && from.items ? mergeInto(into.items, from.items) : (into.items ?? from.items);
  if (into.object === undefined || from.object === undefined) {
    into.object ??= from.object;
    return into;
  }
  const { object } = into;
  object.count += from.object.count;
  for (const [key, shape] of from.object.fields)
    object.fields.set(key, mergeInto(object.fields.get(key) ?? { count: 0 }, shape));
  if (object.values || from.object.values || object.fields.size > MAX_NESTED_FIELDS)
    turnIntoMap(object, from.object.values);
  return into;
}

export function turnIntoMap(object: NonNullable<Shape['object']>, more?: Shape): Shape {
  object.values = mergeShapes([object.values ?? [], more ?? [], [...object.fields.values()]].flat());
  object.fields.clear();
  return object.values;
}
