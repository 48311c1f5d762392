import { isUtf8 } from 'node:buffer';
import { LosslessNumber, parse } from 'lossless-json';
import { GatewayError } from '../../base/errors.js';
import { bareWordCure } from '../../base/hints.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { Char } from '../../codec/json/tokens.js';
import { asBuffer, bomLength, skipSpace } from '../bytes.js';
import type { JsonSegment } from '../job.js';
import { type ByteSource, SEGMENT_BYTES } from '../split/byte-source.js';
import { JSON_LINES, JsonArrayCutter, lastLineBoundary } from '../split/json.js';
import { split } from '../split/split.js';
import { addNumber, addText, classifyText, MAX_NESTED_FIELDS, type Shape, turnIntoMap } from './shape.js';

const MAX_COLUMNS = 10_000;

/** The shape of one JSON record, an array of them or lines of them. `skipsBad` passes over lines that are no record. */
export async function shapeOfJson(input: ByteSource, limits: Limits, skipsBad: boolean): Promise<Shape> {
  await input.fill(SEGMENT_BYTES);
  const start = skipSpace(input.bytes, bomLength(input.bytes), input.bytes.length);
  const isArray = input.bytes[start] === Char.OpenBracket;
  input.skip(isArray ? start + 1 : start);
  const root: Shape = { count: 0 };
  let record = 0;
  for await (const segment of split(input, isArray ? new JsonArrayCutter() : JSON_LINES, limits)) {
    for (const value of valuesOf(segment, limits)) {
      const isRecord = isObject(value) && !(value instanceof GatewayError);
      if (isRecord) observe(root, value, 0, limits);
      else if (!skipsBad || (isArray && value instanceof GatewayError)) {
        const error = value instanceof GatewayError ? value : notAnObject();
        throw Object.assign(error, { record });
      }
      record++;
    }
  }
  return root;
}

function notAnObject(): GatewayError {
  return new GatewayError('type_mismatch', 'expected a JSON object, since a schema is inferred from records');
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber);
}

/** Each value of a segment, or the error in its place. */
function* valuesOf({ layout, bytes: view, offset }: JsonSegment, limits: Limits): Generator<unknown> {
  const bytes = asBuffer(view);
  const parseSpan = (start: number, end: number, open = '', close = ''): unknown => {
    try {
      if (!isUtf8(bytes.subarray(start, end))) throw new SyntaxError('it is not UTF-8');
      return parse(open + bytes.toString('utf8', start, end) + close);
    } catch (cause) {
      if (cause instanceof RangeError) return limitExceeded('nesting', 'maxDepth', limits);
      const { message } = cause as Error;
      const rest = (open + bytes.toString('utf8', start, end)).slice(Number(/position (\d+)$/.exec(message)?.[1]));
      const detail = `the text is not JSON: ${message.slice(0, 200)}${bareWordCure(rest)}`;
      return new GatewayError('malformed_json', detail, { offset: offset + start });
    }
  };
  if (layout === 'json-elements') {
    const elements = parseSpan(0, bytes.length, '[', ']');
    yield* Array.isArray(elements) ? elements : [elements];
    return;
  }
  const bounds = [bytes.length];
  while (bounds.at(-1)! > 0) bounds.push(lastLineBoundary(bytes, bounds.at(-1)!));
  for (let index = bounds.length - 1; index > 0; index--) yield parseSpan(bounds[index]!, bounds[index - 1]!);
}

function observe(shape: Shape, value: unknown, depth: number, limits: Limits): void {
  if (depth > limits.maxDepth) throw limitExceeded('nesting', 'maxDepth', limits);
  shape.count++;
  if (value === null) shape.hasNull = true;
  else if (typeof value === 'boolean') shape.hasBoolean = true;
  else if (typeof value === 'string') observeText(shape, value);
  else if (value instanceof LosslessNumber) addNumber(shape, value.value);
  else if (Array.isArray(value)) {
    shape.items ??= { count: 0 };
    for (const item of value) observe(shape.items, item, depth + 1, limits);
  } else {
    shape.object ??= { count: 0, fields: new Map() };
    shape.object.count++;
    const members = Object.entries(value as object);
    if (members.length === 1 && mayWrap(...members[0]!)) {
      shape.wrappedBranches ??= new Set();
      shape.wrappedBranches.add(members[0]![0]);
    }
    for (const [key, member] of members) {
      observe(memberShape(shape.object, key, depth), member, depth + 1, limits);
    }
  }
}

/** Whether a union's branch of this name would take the value. */
function mayWrap(branch: string, value: unknown): boolean {
  if (value === null) return branch === 'null';
  if (typeof value === 'boolean') return branch === 'boolean';
  if (typeof value === 'string' && branch === 'string') return true;
  if (typeof value === 'string' || value instanceof LosslessNumber) return /^(?:int|long|double|bytes)$/.test(branch);
  return branch === (Array.isArray(value) ? 'array' : 'map');
}

function memberShape(object: NonNullable<Shape['object']>, key: string, depth: number): Shape {
  let shape = object.values ?? object.fields.get(key);
  if (shape !== undefined) return shape;
  if (depth > 0 && object.fields.size === MAX_NESTED_FIELDS) return turnIntoMap(object);
  if (object.fields.size === MAX_COLUMNS) {
    throw new GatewayError('limit_exceeded', `the records have over ${MAX_COLUMNS} different keys; give a schema`);
  }
  shape = { count: 0 };
  object.fields.set(key, shape);
  return shape;
}

/** A string becomes a timestamp only if that prints as the very same text. */
function observeText(shape: Shape, value: string): void {
  if (shape.text?.kind === 'text') return;
  const text = classifyText(value);
  const digits = text.fractionDigits;
  const printsAlike = (digits === 3 || digits === 6) && digits === (shape.text?.fractionDigits ?? digits);
  addText(shape, text.kind === 'date' || printsAlike ? text : { ...text, kind: 'text' });
}
