import { GatewayError } from '../../base/errors.js';
import { VarintReader, zigzagBytes } from '../../pipeline/bytes.js';
import type { OutputTarget } from '../../pipeline/consumers/output.js';
import type { RecordType, Type } from '../../schema/model.js';
import { hasMessageAtDepth, indexesOf, messageAt } from '../../schema/protobuf/message-indexes.js';
import { findMessage, topLevelMessages } from '../../schema/protobuf/messages.js';
import type { ProtobufSchema } from '../../schema/protobuf/schema.js';
import type { ResolvedSource } from '../convert/contract.js';
import { findById, findSchema, namesSchema, typeOf } from '../convert/schemas.js';
import { invalidOption } from '../options.js';
import { type Framing, framingPart, requireFormat } from './framing.js';

const PREFIX_BYTES = 5;
const MAX_MESSAGE_INDEXES = 100;
const NO_TYPE: Type = { kind: 'null' };

/** By the type and then the id, so that a one-record request builds none. */
const targets = new WeakMap<Type, OutputTarget & { id: number }>();

/** A zero, the schema id in four bytes, and for Protobuf the message indexes. */
export const CONFLUENT: Framing = {
  title: "Confluent's magic byte",
  magic: [0],
  fixedBytes: PREFIX_BYTES,
  formats: ['avro', 'protobuf', 'json'],

  async read({ registry, limits }, options, message) {
    const id = message.readUInt32BE(1);
    if (options.format === 'json' && namesSchema(options)) {
      // JSON carries its own names, so any Avro or Protobuf schema can give it types, whatever its id.
      const { schema, registered } = await findSchema(options, registry, limits);
      if (schema.format !== 'json') {
        const source: ResolvedSource = { format: 'json', type: typeOf(schema, options.message), registered };
        return { source, prefixLength: PREFIX_BYTES };
      }
    }
    if (options.id !== undefined && options.id !== id) {
      throw new GatewayError('schema_mismatch', `the message names schema ${id}, but id=${options.id} is given`);
    }
    // An inline schema stands in for the registry, which a person with one message from a log may not reach.
    const registered = options.schema === undefined ? await findById(id, options.subject, registry) : undefined;
    const { schema } = registered ?? (await findSchema(options, registry, limits));
    requireFormat(options, { schema, registered });
    if (schema.format === 'json') {
      const untyped = { prefixLength: PREFIX_BYTES };
      return { source: { format: 'json', type: NO_TYPE, untyped, registered }, prefixLength: PREFIX_BYTES };
    }
    if (schema.format === 'avro') {
      const type = schema.root;
      const bareBytes = type.kind === 'bytes';
      return { source: { format: 'avro', type, registered }, prefixLength: PREFIX_BYTES, bareBytes };
    }
    if (lacksIndexes(message, schema)) {
      const type = unindexedMessage(schema, options.message);
      return { source: { format: 'protobuf', type, registered }, prefixLength: PREFIX_BYTES, lacksIndexes: true };
    }
    const { indexes, prefixLength } = readIndexes(message);
    // An inline schema may be an excerpt, whose messages stand elsewhere than the producer's.
    const isExcerpt = registered === undefined && options.message !== undefined;
    const type = isExcerpt ? findMessage(schema, options.message) : messageAt(schema, indexes, options.message);
    return { source: { format: 'protobuf', type, registered }, prefixLength };
  },

  write({ type, registered }) {
    if (registered === undefined) {
      throw invalidOption("Confluent's framing needs the id of a registered schema; name one by subject or toSubject");
    }
    const { id, schema } = registered;
    let target = targets.get(type);
    if (target?.id !== id) {
      const indexes = schema.format === 'protobuf' ? indexBytes(indexesOf(schema, type as RecordType)) : [];
      const prefix = Buffer.from([0, 0, 0, 0, 0, ...indexes]);
      prefix.writeUInt32BE(id, 1);
      target = { id, type, prefix, bareBytes: type.kind === 'bytes' };
      targets.set(type, target);
    }
    return target;
  },

  explain(message, prefixLength = PREFIX_BYTES) {
    const parts = [framingPart('magic byte', 'Confluent', 0, 1, '0')];
    if (message.length < PREFIX_BYTES) return parts;
    parts.push(framingPart('schema id', 'big-endian int', 1, PREFIX_BYTES, String(message.readUInt32BE(1))));
    if (prefixLength === PREFIX_BYTES) return parts;
    const path = `[${readIndexes(message).indexes.join(',') || 0}]`;
    return [...parts, framingPart('message indexes', 'varints', PREFIX_BYTES, prefixLength, path)];
  },
};

/** The commonest path, [0], is written as an empty one. */
function indexBytes(path: readonly number[]): number[] {
  return path.length === 1 && path[0] === 0 ? [0] : [path.length, ...path].flatMap(zigzagBytes);
}

/** The path to a Protobuf message within its file, and the length of the whole prefix. */
function readIndexes(message: Uint8Array): { indexes: number[]; prefixLength: number } {
  const reader = new VarintReader(message, PREFIX_BYTES);
  const count = reader.zigzag();
  const indexes: number[] = [];
  while (indexes.length < count && count <= MAX_MESSAGE_INDEXES) indexes.push(reader.zigzag());
  if (indexes.length === count && indexes.every((index) => index >= 0)) {
    return { indexes, prefixLength: reader.position };
  }
  throw new GatewayError('bad_framing', 'expected Protobuf message indexes after the schema id');
}

/** KafkaJS writes no indexes. A field's tag is 8 or more, which as a count of them would mean 4 levels of nesting. */
function lacksIndexes(message: Buffer, schema: ProtobufSchema): boolean {
  const first = message[PREFIX_BYTES] ?? 0;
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
