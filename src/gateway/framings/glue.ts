import { GatewayError } from '../../base/errors.js';
import { memoized } from '../../base/memoized.js';
import { VarintReader, varintBytes } from '../../pipeline/bytes.js';
import { inflateAfter } from '../../pipeline/split/compressed.js';
import type { RecordType } from '../../schema/model.js';
import { findMessage } from '../../schema/protobuf/messages.js';
import type { ProtobufSchema } from '../../schema/protobuf/schema.js';
import { invalidOption } from '../options.js';
import { type Framing, framingPart } from './framing.js';
import { readById, UUID_BYTES, uuidAt, uuidBytes } from './schema-id.js';

const VERSION = 3;
const PLAIN = 0;
const ZLIB = 5;
const ID_END = 2 + UUID_BYTES;

/** Glue numbers all the messages of a file by their full names, nested ones and the entries of maps included. */
const messageNames = memoized(({ file }: ProtobufSchema): string[] =>
  file.declarations.flatMap((member) => (member.kind === 'message' ? member.fullName : [])).sort(),
);

/** AWS Glue's header: a three, the compression and the schema version's UUID. Protobuf starts with its message's index. */
export const GLUE: Framing = {
  title: "AWS Glue's header",
  magic: [VERSION],
  fixedBytes: ID_END,
  hasId: true,
  formats: ['avro', 'protobuf', 'json'],
  resembles: (message) =>
    message[0] === VERSION && (message[1] === PLAIN || message[1] === ZLIB) && message.length >= ID_END,

  decompress(message, limits) {
    if (message[0] !== VERSION || message.length < ID_END || message[1] === PLAIN) return message;
    if (message[1] !== ZLIB) {
      const detail = `expected Glue's compression byte to be 00 or 05, found ${message.toString('hex', 1, 2)}`;
      throw new GatewayError('bad_framing', detail);
    }
    const plain = inflateAfter(message, ID_END, limits);
    plain[1] = PLAIN;
    return plain;
  },

  read: (context, options, message) =>
    readById(context, options, { kind: 'glue', value: uuidAt(message, 2) }, ID_END, (schema, isExcerpt) => {
      const reader = new VarintReader(message, ID_END);
      const index = reader.unsigned();
      if (!Number.isFinite(index)) {
        throw new GatewayError('bad_framing', "expected the index of a Protobuf message after Glue's header");
      }
      const type = isExcerpt ? findMessage(schema, options.message) : messageAt(schema, index, options.message);
      return { type, prefixLength: reader.position };
    }),

  write({ type, registered }, isCompressed) {
    if (registered?.guid === undefined) {
      throw invalidOption("Glue's framing needs the UUID of a registered schema; name one by subject or toSubject");
    }
    const { schema, guid } = registered;
    const index = schema.format === 'protobuf' ? varintBytes(indexOf(schema, type as RecordType)) : [];
    const prefix = Buffer.from([VERSION, isCompressed ? ZLIB : PLAIN, ...uuidBytes(guid), ...index]);
    return { type, prefix, deflateFrom: isCompressed ? ID_END : undefined };
  },

  explain(message, prefixLength = ID_END) {
    const index = String(new VarintReader(message, ID_END).unsigned());
    return [
      framingPart('header version', 'AWS Glue', 0, 1, String(VERSION)),
      framingPart('compression', 'byte', 1, 2, String(message[1])),
      framingPart('schema version id', 'UUID', 2, ID_END, uuidAt(message, 2)),
      ...(prefixLength > ID_END ? [framingPart('message index', 'varint', ID_END, prefixLength, index)] : []),
    ].filter(({ end }) => end <= message.length);
  },
};

function messageAt(schema: ProtobufSchema, index: number, name: string | undefined): RecordType {
  const found = schema.messages.get(messageNames(schema)[index] ?? '');
  if (!found) throw new GatewayError('message_not_found', `the schema has no message at Glue's index ${index}`);
  if (name === undefined || findMessage(schema, name) === found) return found;
  const detail = `Glue's index ${index} names ${found.name}, but \`message\` is ${name}; leave it out`;
  throw new GatewayError('schema_mismatch', detail);
}

function indexOf(schema: ProtobufSchema, { name }: RecordType): number {
  const index = messageNames(schema).indexOf(name);
  if (index >= 0) return index;
  throw invalidOption(
    `Glue's framing cannot name ${name}, which comes from an import; use the subject of its own file`,
  );
}
