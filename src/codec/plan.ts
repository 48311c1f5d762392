/** Readers and writers, ready to run. The work of making one is kept with its types, so asking again is cheap. */

import { DEFAULT_LIMITS, type Limits } from '../base/limits.js';
import type { FlatJsonSchema } from '../schema/json-schema/flat.js';
import type { Type } from '../schema/model.js';
import { takesNoBytes } from './avro/wire.js';
import { nodeOf } from './compile.js';
import { Fault } from './fault.js';
import { Dialect, type JsonStyle } from './json/style.js';
import { checkOf } from './json-schema/check.js';
import { mappedColumnOf } from './json-schema/columns.js';
import type { ValidatedReading, ValidatedWriting } from './json-schema/records.js';
import { Kind, type Node } from './node.js';
import { stepBetween } from './resolve/link.js';
import { projectedParts } from './resolve/projection.js';
import { chained, type Step } from './resolve/step.js';
import { timeZoneOf } from './text/time-zone.js';

export type RecordFormat = 'json' | 'csv' | 'avro' | 'protobuf';

/** A name that has crossed threads is compared letter by letter, whereas these are compared by address. */
const FORMATS = { json: 'json', csv: 'csv', avro: 'avro', protobuf: 'protobuf' } as const;

export interface CodecOptions {
  /** The JSON of an Avro type. A Protobuf message always has ProtoJSON. */
  json: 'plain' | 'avro';
  /** How 64-bit integers print. Default: as numbers for Avro, as strings for Protobuf. */
  int64?: 'number' | 'string';
  unknownFields: 'reject' | 'ignore';
  /** Refuses text that its type would round or respell, as befits a type that was only inferred. */
  exact?: boolean;
  /** For instants that are typed without an offset. */
  timeZone: string;
  protoNames: boolean;
  emitDefaults: boolean;
  /** Within Avro too, a number is read as any type that holds it exactly. */
  convertsValues?: boolean;
  /** What a reader of JSON validates each record against. */
  jsonSchema?: FlatJsonSchema;
  limits: Limits;
}

export const DEFAULT_CODEC_OPTIONS: Readonly<CodecOptions> = {
  json: 'plain',
  unknownFields: 'reject',
  timeZone: 'UTC',
  protoNames: false,
  emitDefaults: false,
  limits: DEFAULT_LIMITS,
};

export interface Reader {
  readonly format: RecordFormat;
  readonly node: Node;
  readonly style: JsonStyle;
  readonly limits: Limits;
  /** Of an Avro record: the fields as they are to be read. */
  readonly parts: Node[] | undefined;
  readonly validation: ValidatedReading | undefined;
}

export interface Writer {
  readonly format: RecordFormat;
  readonly node: Node;
  readonly style: JsonStyle;
  /** From the type that was read to the one that is written, when they differ. */
  readonly step: Step | undefined;
  readonly validation: ValidatedWriting | undefined;
}

/** `onlyAs` lists every type that the records will be looked at as. What none needs may be skipped. */
export function compileReader(
  format: RecordFormat,
  type: Type,
  options: CodecOptions,
  onlyAs: Type[] = [type],
): Reader {
  const node = nodeFor(format, type);
  const isAvroRecord = format === 'avro' && node.kind === Kind.Record;
  const parts = isAvroRecord ? projectedParts(node, onlyAs.map(nodeOf)) : undefined;
  const { limits } = options;
  const jsonSchema = format === 'json' ? options.jsonSchema : undefined;
  const check = jsonSchema && checkOf(jsonSchema);
  const validation = check && {
    check,
    fillsTape: onlyAs.length > 0,
    mapped: mappedColumnOf(type, check),
  };
  return { format: FORMATS[format], node, style: styleFor(node, options), limits, parts, validation };
}

/**
 * A writer of JSON that `target` must allow. `textSchema` is the schema of records that are read as validated text:
 * they are written as they came.
 */
export function compileValidatedWriter(
  source: Type,
  textSchema: FlatJsonSchema | undefined,
  target: FlatJsonSchema,
  options: CodecOptions,
): Writer {
  const check = textSchema === target ? undefined : checkOf(target);
  const validation = { check, copiesText: textSchema !== undefined, mapped: mappedColumnOf(source) };
  return { ...compileWriter('json', source, source, options), validation };
}

/** A writer for records that a reader of `source` has read. Refuses a `target` that can hold none of them. */
export function compileWriter(format: RecordFormat, source: Type, target: Type, options: CodecOptions): Writer {
  const node = nodeFor(format, target);
  try {
    const step = source === target ? undefined : stepBetween(nodeOf(source), node, options.convertsValues);
    // CSV input takes plain JSON in its cells.
    const style = styleFor(node, format === 'csv' ? { ...options, json: 'plain' } : options);
    return { format: FORMATS[format], node, style, step, validation: undefined };
  } catch (error) {
    throw error instanceof Fault ? error.toError(options.limits, 0) : error;
  }
}

/** A writer that resolves records to the Avro type `via` first, and from there to `target`. */
export function compileWriterVia(
  format: RecordFormat,
  source: Type,
  via: Type,
  target: Type,
  options: CodecOptions,
): Writer {
  const first = compileWriter('avro', source, via, options).step;
  const writer = compileWriter(format, via, target, options);
  return { ...writer, step: first && writer.step ? chained(first, writer.step) : (first ?? writer.step) };
}

function nodeFor(format: RecordFormat, type: Type): Node {
  const node = nodeOf(type);
  if (format !== 'json' && format !== 'csv' && (format === 'protobuf') !== node.form >= Kind.Message) {
    throw new TypeError(`${format} needs a type of its own format`);
  }
  return node;
}

function styleFor(node: Node, options: CodecOptions): JsonStyle {
  const isProtobuf = node.form >= Kind.Message;
  return {
    dialect: isProtobuf ? Dialect.Proto : options.json === 'avro' ? Dialect.Avro : Dialect.Plain,
    quotesLongs: options.int64 === undefined ? isProtobuf : options.int64 === 'string',
    ignoresUnknown: options.unknownFields === 'ignore',
    isExact: options.exact === true,
    usesDeclaredNames: options.protoNames,
    emitsDefaults: options.emitDefaults,
    timeZone: timeZoneOf(options.timeZone),
  };
}

export function isEmptyInAvro(type: Type): boolean {
  return takesNoBytes(nodeOf(type));
}
