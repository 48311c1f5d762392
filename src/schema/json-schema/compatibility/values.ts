/** The rules for keywords that test a value itself. */
import { clip, listSome } from '../../../base/hints.js';
import { toJsonText } from '../../avro/json.js';
import type { Incompatibility } from '../../incompatibility.js';
import { isMultipleOf, parseExact } from '../exact-number.js';
import { finding, type ShapeComparison } from './comparison.js';
import { isModern, type JsonShape, placeIn } from './shape.js';

const BOUNDS_OF_KIND = {
  string: ['minLength', 'maxLength'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'],
  array: ['minItems', 'maxItems', 'minContains', 'maxContains'],
  object: ['minProperties', 'maxProperties'],
} as const;
type Bound = (typeof BOUNDS_OF_KIND)[keyof typeof BOUNDS_OF_KIND][number];

/** Confluent's name for a change of a keyword, such as MAX_LENGTH_ADDED. */
export function errorTypeOf(keyword: string, change: string): string {
  return `${keyword.replace(/[A-Z]/g, '_$&').toUpperCase()}_${change}`;
}

/** A keyword that the reader has, and that the writer lacks or has with a value that allows more. */
function tightened(
  reader: JsonShape,
  keyword: string,
  change: string,
  read: unknown,
  written?: unknown,
): Incompatibility[] {
  const writers = written === undefined ? 'has none' : `has ${clip(String(written))}`;
  const description = `the reader has ${keyword} ${clip(String(read))} and the writer ${writers}, so it may refuse the writer's values`;
  const cure = `give both the same ${keyword}, or leave it out of the reader`;
  return finding(errorTypeOf(keyword, change), placeIn(reader, keyword), description, cure);
}

function boundOf({ schema }: JsonShape, keyword: Bound): string | number | undefined {
  if (keyword === 'minContains' && schema.contains && isModern(schema)) return schema.minContains ?? 1;
  if (schema.draft > 4) return schema[keyword];
  // The switches that make draft 4's bounds exclusive are not compared.
  if (keyword === 'minimum') return schema.minimum ?? schema.exclusiveMinimum;
  if (keyword === 'maximum') return schema.maximum ?? schema.exclusiveMaximum;
  return keyword.startsWith('exclusive') ? undefined : schema[keyword];
}

export function compareBounds(
  kind: keyof typeof BOUNDS_OF_KIND,
  reader: JsonShape,
  writer: JsonShape,
): Incompatibility[] {
  return BOUNDS_OF_KIND[kind].flatMap((keyword) => {
    const [read, written] = [boundOf(reader, keyword), boundOf(writer, keyword)];
    if (read === undefined) return [];
    if (written === undefined) return tightened(reader, keyword, 'ADDED', read);
    const isUpper = /max/i.test(keyword);
    const isTighter = isUpper ? Number(read) < Number(written) : Number(read) > Number(written);
    return isTighter ? tightened(reader, keyword, isUpper ? 'DECREASED' : 'INCREASED', read, written) : [];
  });
}

export function comparePatterns(reader: JsonShape, writer: JsonShape): Incompatibility[] {
  const [read, written] = [reader.schema.pattern, writer.schema.pattern];
  if (read === undefined || read === written) return [];
  return tightened(reader, 'pattern', written === undefined ? 'ADDED' : 'CHANGED', read, written);
}

export function compareUniqueness(reader: JsonShape, writer: JsonShape): Incompatibility[] {
  return reader.schema.uniqueItems && !writer.schema.uniqueItems ? tightened(reader, 'uniqueItems', 'ADDED', true) : [];
}

export function compareDivisors(reader: JsonShape, writer: JsonShape, { budget }: ShapeComparison): Incompatibility[] {
  const [read, written] = [reader.schema.multipleOf, writer.schema.multipleOf];
  if (read === undefined || read === written) return [];
  if (written === undefined) return tightened(reader, 'multipleOf', 'ADDED', read);
  budget.spend(4 * (read.length + written.length));
  if (isMultipleOf(parseExact(written), parseExact(read))) return [];
  const change = isMultipleOf(parseExact(read), parseExact(written)) ? 'EXPANDED' : 'CHANGED';
  return tightened(reader, 'multipleOf', change, read, written);
}

export function compareNumberTypes(reader: JsonShape, writer: JsonShape): Incompatibility[] {
  if (!reader.isInteger || writer.isInteger) return [];
  const description = 'the reader takes only integers, and the writer any number';
  return finding('TYPE_NARROWED', placeIn(reader, 'type'), description, 'give the reader the type number');
}

/** For two of `enum`, or two of `const`. */
export function compareListedValues(
  reader: JsonShape,
  writer: JsonShape,
  { values, budget }: ShapeComparison,
): Incompatibility[] {
  const valuesOf = ({ kind, schema }: JsonShape): unknown[] =>
    kind === 'const' ? [schema.const] : (schema.enum ?? []);
  budget.spend(valuesOf(reader).length + valuesOf(writer).length);
  const read = new Set(valuesOf(reader).map((value) => values.idOf(value)));
  const missing = valuesOf(writer).filter((value) => !read.has(values.idOf(value)));
  if (missing.length === 0) return [];
  const written = new Set(valuesOf(writer).map((value) => values.idOf(value)));
  const errorType = [...read].every((id) => written.has(id)) ? 'ENUM_ARRAY_NARROWED' : 'ENUM_ARRAY_CHANGED';
  const texts = missing.map(toJsonText);
  budget.spend(texts.join().length >> 4);
  const description = `the reader's ${reader.kind} lacks ${listSome(texts.map((text) => clip(text)))}`;
  return finding(errorType, placeIn(reader, reader.kind), description, 'keep every value that the writer allows');
}
