/** The schema and the framing that a conversion writes its records in. */

import { type Eventually, eagerly, type Steps, wait } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import type { OutputTarget } from '../../pipeline/consumers/output.js';
import { requireSharedField } from '../../schema/field-pairs.js';
import { protobufAsAvro } from '../../schema/mapping/protobuf-to-avro.js';
import { describeType, type RecordType, type Type } from '../../schema/model.js';
import { type Format, isFramed } from '../formats/format.js';
import { outputFormat } from '../formats/table.js';
import { defaultFraming, FRAMINGS, framingNamed } from '../framings/table.js';
import { invalidOption } from '../options.js';
import type { InputContext, InputForm, ResolvedSource, TargetSchema } from './contract.js';
import type { ConvertOptions } from './options.js';
import { avroAsProtobuf, loadProtobufMapping } from './protobuf-mapping.js';
import { findSchema, namesSchema, SCHEMA_LANGUAGES, type SchemaNames, sourceOf, targetNames } from './schemas.js';

export interface OutputPlan {
  format: Format;
  /** Absent: a message has Confluent's framing if its schema is registered, and is otherwise raw. */
  framing: ConvertOptions['framing'];
  /** Absent: records keep their own schema, or take its mapping to the other language. */
  target: TargetSchema | undefined;
  /** Whether each message is compressed by itself. */
  isCompressed?: boolean;
}

/** Must precede an `inLanguageOf` that gives Protobuf. */
export function loadMappingTo({ schemaFormat }: Format): Eventually<unknown> {
  return schemaFormat === 'protobuf' ? loadProtobufMapping() : undefined;
}

function languageOf(type: Type): 'avro' | 'protobuf' {
  return type.kind === 'record' && type.protobuf !== undefined ? 'protobuf' : 'avro';
}

/** A type as a format can write it: itself, or its mapping to the other schema language. */
export function inLanguageOf({ schemaFormat }: Format, type: Type): Type {
  if (schemaFormat === undefined || schemaFormat === languageOf(type)) return type;
  return schemaFormat === 'avro' ? protobufAsAvro(type as RecordType).type : avroAsProtobuf(type);
}

export function planOutput(context: InputContext, options: ConvertOptions, input: InputForm): Eventually<OutputPlan> {
  return eagerly(planningOutput(context, options, input));
}

function* planningOutput(context: InputContext, options: ConvertOptions, input: InputForm): Steps<OutputPlan> {
  const format = outputFormat(options);
  // A container brings its writer schema, so the one that is named with it can only be to read into.
  const names = targetNames(options) ?? (input.layout === 'container' && namesSchema(options) ? options : undefined);
  const target = names && (yield* wait(findTarget(context, names, format)));
  if (!target && format.schemaFormat === 'protobuf') yield* wait(loadMappingTo(format));
  const framing = outputFraming(options, input, target);
  if (framingNamed(framing)?.headers) {
    throw invalidOption(`${framing} framing puts the id in a Kafka header, so it is written only by publishing`);
  }
  return { format, target, framing, isCompressed: compressesMessages(options, framing) };
}

export function findTarget(context: InputContext, names: SchemaNames, format: Format): Eventually<TargetSchema> {
  return eagerly(findingTarget(context, names, format));
}

function* findingTarget({ registry, limits }: InputContext, names: SchemaNames, format: Format): Steps<TargetSchema> {
  const { schema, registered } = yield* wait(findSchema(names, registry, limits));
  const { type, jsonSchema } = sourceOf(format.codec, { schema }, names.message);
  if (jsonSchema) {
    yield* wait(loadMappingTo(format));
    return {
      type: inLanguageOf(format, type),
      jsonSchema,
      registered: format.codec === 'json' ? registered : undefined,
    };
  }
  if (format.text) return { type: inLanguageOf(format, type) };
  if (format.schemaFormat === schema.format) return { type, registered };
  const detail = `the output is ${format.title}, but the schema to write it in is ${SCHEMA_LANGUAGES[schema.format]}`;
  throw new GatewayError('schema_mismatch', detail);
}

export function outputFraming(
  options: ConvertOptions,
  { layout }: Pick<InputForm, 'layout'>,
  target: TargetSchema | undefined,
): OutputPlan['framing'] {
  const { toFraming, batch, compression } = options;
  const format = outputFormat(options);
  if (format.text) {
    const framing = toFraming ?? (layout === 'text' ? options.framing : undefined);
    const fits = framing !== undefined && framing !== 'container' && FRAMINGS[framing].formats.includes(format.codec);
    if (fits && compression === undefined) return framing;
    if (toFraming === undefined && (framing ?? 'raw') === 'raw' && compression === undefined) return undefined;
    const unused = compression === undefined ? `framing=${framing}` : 'compression';
    throw invalidOption(`${toFraming ? 'toFraming' : unused} is for binary output; add to=avro`);
  }
  let framing = toFraming ?? (layout === 'text' ? options.framing : undefined);
  if (!format.hasMessages) {
    if (framing === undefined && (batch === undefined || layout === 'messages')) return 'container';
    throw invalidOption(`${framing ? 'a framing' : 'batch'} is for messages, and the output is a ${format.title} file`);
  }
  const keepsContainer = layout === 'container' && batch === undefined && target?.registered === undefined;
  const hasContainer = format.open !== undefined;
  if (hasContainer && (compression !== undefined || keepsContainer)) framing ??= 'container';
  if (batch === 'concatenated' && format.codec === 'avro') framing ??= 'raw';
  const fits = framing === 'container' ? hasContainer : !framing || FRAMINGS[framing].formats.includes(format.codec);
  if (!fits) throw invalidOption(`${framing} framing is for Avro, and the output is ${format.title}`);
  if (framing === 'container' && batch !== undefined && layout !== 'messages') {
    throw invalidOption('a container file is a batch by itself; leave batch out');
  }
  return framing;
}

export function compressesMessages({ compression }: ConvertOptions, framing: OutputPlan['framing']): boolean {
  if (compression === undefined || framing === 'container') return false;
  if (!framingNamed(framing)?.decompress) {
    throw invalidOption('compression is for container files, and for the framings that have it');
  }
  if (compression === 'deflate' || compression === 'uncompressed') return compression === 'deflate';
  throw invalidOption(`${framing} framing is compressed only with deflate`);
}

/** How a body's messages are set apart. Binary input may be concatenated although its output cannot be. */
export function outputBatch(
  { batch }: ConvertOptions,
  { layout }: InputForm,
  { format, framing }: OutputPlan,
): ConvertOptions['batch'] {
  if (framingNamed(framing)?.cutter) return batch ?? 'concatenated';
  if (batch !== 'concatenated' || (format.codec === 'avro' && framing === 'raw')) return batch;
  if (layout === 'messages') return undefined;
  throw invalidOption('batch=concatenated is for raw Avro, whose records show their own ends; use batch=delimited');
}

/** What the records of one source are written as. */
export function targetFor(source: ResolvedSource, plan: OutputPlan): OutputTarget {
  const { format, framing } = plan;
  const target = plan.target ?? defaultTarget(source, plan);
  if (format.codec === 'json' && (target.jsonSchema || isFramed(framing))) return jsonTarget(source, target, framing);
  if (target.jsonSchema && target.jsonSchema !== source.jsonSchema) {
    const detail = `the output is ${format.title}, but the schema to write it in is a JSON Schema; use to=json`;
    throw new GatewayError('schema_mismatch', detail);
  }
  const { type } = target;
  if (plan.target) requireSharedField(source.type, type);
  requireWritable(format, type);
  if (format.text || framing === 'container') return { type };
  return FRAMINGS[framing ?? defaultFraming(target)].write(target, plan.isCompressed);
}

export function requireWritable(format: Format, type: Type): void {
  if (format.hasMessages || type.kind === 'record') return;
  throw invalidOption(`${format.title} needs the schema of a record, and this one is ${describeType(type)}`);
}

/** JSON under a JSON Schema is the source's own JSON, validated. The framing only adds its prefix. */
function jsonTarget({ type }: ResolvedSource, target: TargetSchema, framing: OutputPlan['framing']): OutputTarget {
  const { jsonSchema } = target;
  if (jsonSchema === undefined)
    throw invalidOption('a framed JSON message names a JSON Schema; give one by subject or toSubject, or change `to`');
  if (framing === undefined || framing === 'container') return { type, jsonSchema };
  return { ...FRAMINGS[framing].write(target), type, jsonSchema };
}

function defaultTarget(source: ResolvedSource, { format, framing }: OutputPlan): TargetSchema {
  const type = inLanguageOf(format, source.type);
  // The id of a JSON Schema does not stand for its mapping.
  if (source.jsonSchema && format.codec !== 'json') return { type };
  if (type === source.type) return source;
  const own = languageOf(source.type);
  // Text under a schema of the other language is likelier sent to the wrong route than meant for the mapping.
  if (source.format !== own && !format.text && framing === undefined) {
    const cure = `use to_${own} or to=${own}, or add framing=raw to write its mapping to ${format.title}`;
    throw new GatewayError('schema_mismatch', `the schema is ${SCHEMA_LANGUAGES[own]}; ${cure}`);
  }
  return { type };
}
