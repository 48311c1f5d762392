import { GatewayError } from '../../base/errors.js';
import type { OutputTarget } from '../../pipeline/consumers/output.js';
import { confluentPrefix, singleObjectPrefix } from '../../pipeline/framing.js';
import type { RegisteredSchema } from '../../registry/lookup.js';
import { fingerprintOf } from '../../schema/avro/fingerprint.js';
import { protobufAsAvro } from '../../schema/mapping/protobuf-to-avro.js';
import type { RecordType, Type } from '../../schema/model.js';
import { indexesOf } from '../../schema/protobuf/message-indexes.js';
import { invalidOption } from '../options.js';
import type { InputContext, ResolvedSource } from './frames.js';
import type { OpenInput } from './open.js';
import type { ConvertOptions } from './options.js';
import { FORMAT_NAMES, findSchema, namesSchema, type SchemaNames, targetNames, typeOf } from './schemas.js';

type Framing = NonNullable<ConvertOptions['framing']>;

/** A schema to write records in. */
export interface TargetSchema {
  type: Type;
  registered?: RegisteredSchema;
}

function isMessage(type: Type): type is RecordType {
  return type.kind === 'record' && type.protobuf !== undefined;
}

/** A container brings its writer schema, so the one that is named with it can only be to read into. */
export function destinationNames(options: ConvertOptions, input: OpenInput['kind']): SchemaNames | undefined {
  return targetNames(options) ?? (input === 'container' && namesSchema(options) ? options : undefined);
}

export async function findDestination(
  { registry, limits }: InputContext,
  names: SchemaNames,
  to: ConvertOptions['to'] = 'json',
): Promise<TargetSchema> {
  const { schema, registered } = await findSchema(names, registry, limits);
  const type = typeOf(schema, names.message);
  if (to !== 'json' && to !== schema.format) {
    const detail = `the output is ${FORMAT_NAMES[to]}, but the schema to write it in is ${FORMAT_NAMES[schema.format]}`;
    throw new GatewayError('schema_mismatch', detail);
  }
  return { type, registered };
}

/** The framing that the options ask of the output. Absent: it depends on whether the schema is registered. */
export function outputFraming(
  options: ConvertOptions,
  input: OpenInput['kind'],
  destination: TargetSchema | undefined,
): Framing | undefined {
  const { to = 'json', toFraming, batch, compression } = options;
  if (to === 'json') {
    if (toFraming !== undefined || compression !== undefined) {
      throw invalidOption(`${toFraming ? 'toFraming' : 'compression'} is for binary output; add to=avro`);
    }
    return undefined;
  }
  const isText = input === 'json' || input === 'csv';
  let framing = toFraming ?? (isText ? options.framing : undefined);
  const keepsContainer = input === 'container' && batch === undefined && destination?.registered === undefined;
  if (to === 'avro' && (compression !== undefined || keepsContainer)) framing ??= 'container';
  if (to === 'protobuf' && (framing === 'container' || framing === 'single-object')) {
    throw invalidOption(`${framing} framing is for Avro; Protobuf takes confluent or raw`);
  }
  if (compression !== undefined && framing !== 'container') throw invalidOption('compression is for container files');
  if (framing === 'container' && batch !== undefined && input !== 'messages') {
    throw invalidOption('a container file is a batch by itself; leave batch out');
  }
  return framing;
}

let avroAsProtobuf: (type: Type) => RecordType;

/** Must precede a `defaultDestination` in Protobuf. That mapping needs the `.proto` parser, which is slow to load. */
export async function loadProtobufMapping(): Promise<void> {
  avroAsProtobuf ??= (await import('../../schema/mapping/avro-as-protobuf.js')).avroAsProtobuf;
}

/** With no schema to read into, records keep theirs, or take its mapping to the other format. */
export function defaultDestination(source: ResolvedSource, to: ConvertOptions['to'], framing?: Framing): TargetSchema {
  const { type, format } = source;
  if (to === undefined || to === 'json' || isMessage(type) === (to === 'protobuf')) return source;
  if (format === 'json' && framing === undefined) {
    const own = isMessage(type) ? 'protobuf' : 'avro';
    const cure = `use to_${own} or to=${own}, or add framing=raw to write its mapping to ${FORMAT_NAMES[to]}`;
    throw new GatewayError('schema_mismatch', `the schema is ${FORMAT_NAMES[own]}; ${cure}`);
  }
  return { type: isMessage(type) ? protobufAsAvro(type).type : avroAsProtobuf(type) };
}

/** By the type and then the id, so that a one-record request builds none. */
const confluentTargets = new WeakMap<Type, OutputTarget & { id: number }>();

export function frameDestination({ type, registered }: TargetSchema, framing: Framing | undefined): OutputTarget {
  if (framing === 'single-object') return { type, prefix: singleObjectPrefix(fingerprintOf(type)) };
  if (framing === 'raw' || framing === 'container') return { type };
  if (registered === undefined) {
    if (framing === undefined) return { type };
    throw invalidOption("Confluent's framing needs the id of a registered schema; name one by subject or toSubject");
  }
  const { id, schema } = registered;
  let target = confluentTargets.get(type);
  if (target?.id !== id) {
    const indexes = schema.format === 'protobuf' ? indexesOf(schema, type as RecordType) : undefined;
    target = { id, type, prefix: confluentPrefix(id, indexes), bareBytes: type.kind === 'bytes' };
    confluentTargets.set(type, target);
  }
  return target;
}
