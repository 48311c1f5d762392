import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import {
  CONFLUENT_PREFIX_BYTES,
  type MessageFraming,
  readMessageIndexes,
  requirePrefix,
  SINGLE_OBJECT_PREFIX_BYTES,
} from '../../pipeline/framing.js';
import type { RecordSource } from '../../pipeline/job.js';
import type { RegisteredSchema, SchemaLookup } from '../../registry/lookup.js';
import { fingerprintOf } from '../../schema/avro/fingerprint.js';
import type { Type } from '../../schema/model.js';
import { hasMessageAtDepth, messageAt } from '../../schema/protobuf/message-indexes.js';
import { findMessage, topLevelMessages } from '../../schema/protobuf/messages.js';
import type { ProtobufSchema } from '../../schema/protobuf/schema.js';
import { invalidOption } from '../options.js';
import type { InputOptions } from './options.js';
import {
  FORMAT_NAMES,
  findById,
  findSchema,
  type NamedSchema,
  namesSchema,
  requireVersionOf,
  typeOf,
} from './schemas.js';

export interface InputContext {
  registry: SchemaLookup;
  limits: Limits;
}

/** What some records of the input are read as. */
export interface ResolvedSource extends RecordSource {
  /** The registered schema that `type` belongs to. */
  registered?: RegisteredSchema;
}

export interface FramedSource {
  source: ResolvedSource;
  prefixLength: number;
  bareBytes?: boolean;
  lacksIndexes?: boolean;
}

const NO_TYPE: Type = { kind: 'null' };

/** The framings that messages may have, given what the options say and the first of the messages. */
export function acceptedFramings(
  options: InputOptions,
  inline: NamedSchema | undefined,
  first: Uint8Array,
): MessageFraming[] {
  const { framing, from = inline?.schema.format } = options;
  if (framing === 'container')
    throw invalidOption('framing=container reads a whole Avro file; to write one from messages, use toFraming');
  if (framing === 'single-object' && from === 'protobuf') throw invalidOption('single-object framing is for Avro');
  if (framing !== undefined) return [framing];
  if (from === 'avro' && inline?.schema.format === 'avro') {
    // Raw Avro can start with anything, but hardly with its own schema's fingerprint.
    const isSingleObject =
      first[0] === 0xc3 && fingerprintOf(inline.schema.root).equals(first.subarray(2, SINGLE_OBJECT_PREFIX_BYTES));
    return [isSingleObject ? 'single-object' : 'raw'];
  }
  if (from === 'protobuf' || from === 'json') return namesSchema(options) ? ['confluent', 'raw'] : ['confluent'];
  return ['confluent', 'single-object'];
}

/** Finds the schema of a message from its framing. */
export function resolveFrame(
  context: InputContext,
  options: InputOptions,
  message: Buffer,
  framing: MessageFraming,
): Promise<FramedSource> {
  if (framing === 'confluent') return resolveConfluent(context, options, message);
  return framing === 'raw' ? resolveRaw(context, options) : resolveSingleObject(context, options, message);
}

async function resolveRaw({ registry, limits }: InputContext, options: InputOptions): Promise<FramedSource> {
  const { schema, registered } = await findSchema(options, registry, limits);
  const type = typeOf(schema, options.message);
  if (options.from !== 'json') requireFormat(options, { schema, registered });
  return { source: { format: options.from === 'json' ? 'json' : schema.format, type, registered }, prefixLength: 0 };
}

async function resolveSingleObject(
  { registry, limits }: InputContext,
  options: InputOptions,
  message: Buffer,
): Promise<FramedSource> {
  requirePrefix(message, SINGLE_OBJECT_PREFIX_BYTES, 'single-object');
  const fingerprint = message.subarray(2, SINGLE_OBJECT_PREFIX_BYTES);
  const { schema, subject, id } = options;
  // Schemas that differ only in logical types share a fingerprint, so the one that is named comes first.
  let named = namesSchema(options) ? await findSchema(options, registry, limits) : undefined;
  if (named === undefined || !fingerprintOf(typeOf(named.schema, undefined)).equals(fingerprint)) {
    if (schema !== undefined || id !== undefined) {
      const detail = `the message's fingerprint ${fingerprint.toString('hex')} is not that of the given schema`;
      throw new GatewayError('schema_mismatch', detail);
    }
    const registered = await registry.byFingerprint(fingerprint.toString('hex'), subject);
    if (subject !== undefined) await requireVersionOf(registered.id, subject, registry);
    named = { schema: registered.schema, registered };
  }
  return {
    source: { format: 'avro', type: typeOf(named.schema, undefined), registered: named.registered },
    prefixLength: SINGLE_OBJECT_PREFIX_BYTES,
  };
}

async function resolveConfluent(
  { registry, limits }: InputContext,
  options: InputOptions,
  message: Buffer,
): Promise<FramedSource> {
  requirePrefix(message, CONFLUENT_PREFIX_BYTES, 'confluent');
  const id = message.readUInt32BE(1);
  if (options.from === 'json' && namesSchema(options)) {
    // JSON carries its own names, so any Avro or Protobuf schema can give it types, whatever its id.
    const { schema, registered } = await findSchema(options, registry, limits);
    if (schema.format !== 'json') {
      const source: ResolvedSource = { format: 'json', type: typeOf(schema, options.message), registered };
      return { source, prefixLength: CONFLUENT_PREFIX_BYTES };
    }
  }
  if (options.id !== undefined && options.id !== id) {
    throw new GatewayError('schema_mismatch', `the message names schema ${id}, but id=${options.id} is given`);
  }
  // An inline schema stands in for the registry, which a person with one message from a log may not reach.
  const registered = options.schema === undefined ? await findById(id, options.subject, registry) : undefined;
  const { schema } = registered ?? (await findSchema(options, registry, limits));
  requireFormat(options, { schema, registered });
  if (schema.format === 'protobuf') {
    if (lacksIndexes(message, schema)) {
      const type = unindexedMessage(schema, options.message);
      return {
        source: { format: 'protobuf', type, registered },
        prefixLength: CONFLUENT_PREFIX_BYTES,
        lacksIndexes: true,
      };
    }
    const { indexes, prefixLength } = readMessageIndexes(message);
    // An inline schema may be an excerpt, whose messages stand elsewhere than the producer's.
    const isExcerpt = registered === undefined && options.message !== undefined;
    const type = isExcerpt ? findMessage(schema, options.message) : messageAt(schema, indexes, options.message);
    return { source: { format: 'protobuf', type, registered }, prefixLength };
  }
  const source: ResolvedSource =
    schema.format === 'avro'
      ? { format: 'avro', type: schema.root, registered }
      : { format: 'json', type: NO_TYPE, untyped: true, registered };
  return { source, prefixLength: CONFLUENT_PREFIX_BYTES, bareBytes: source.type.kind === 'bytes' };
}

/** KafkaJS writes no indexes. A field's tag is 8 or more, which as a count of them would mean 4 levels of nesting. */
function lacksIndexes(message: Buffer, schema: ProtobufSchema): boolean {
  const first = message[CONFLUENT_PREFIX_BYTES] ?? 0;
  return first >= 8 && !hasMessageAtDepth(schema, first / 2);
}

function unindexedMessage(schema: ProtobufSchema, name: string | undefined): Type {
  if (name !== undefined) return findMessage(schema, name);
  const [only, ...others] = topLevelMessages(schema);
  if (only && others.length === 0) return only;
  throw new GatewayError(
    'bad_framing',
    'no Protobuf message indexes follow the schema id, as with KafkaJS; set `message` to say which of the messages it is',
  );
}

function requireFormat({ from }: InputOptions, { schema: { format }, registered }: NamedSchema): void {
  if (from === undefined || from === format) return;
  const which = registered === undefined ? 'the schema' : `schema ${registered.id}`;
  const cure = format === 'json' ? 'use convert with no from' : `use from_${format}, or from=${format}`;
  throw new GatewayError(
    'schema_mismatch',
    `the input is read as ${from}, but ${which} is ${FORMAT_NAMES[format]}; ${cure}`,
  );
}
