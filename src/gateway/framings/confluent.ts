import type { OutputTarget } from '../../pipeline/consumers/output.js';
import type { Type } from '../../schema/model.js';
import { explainIndexes, readAfterId, writeAfterId } from './confluent-prefix.js';
import { type Framing, framingPart } from './framing.js';
import { numberedSchema } from './schema-id.js';

const ID_END = 5;

/** By the type and then the id, so that a one-record request builds none. */
const targets = new WeakMap<Type, OutputTarget & { id: number }>();

/** A zero, the schema id in four bytes, and for Protobuf the message indexes. */
export const CONFLUENT: Framing = {
  title: "Confluent's magic byte",
  magic: [0],
  fixedBytes: ID_END,
  hasId: true,
  isEvident: true,
  formats: ['avro', 'protobuf', 'json'],
  resembles: (message) => message[0] === 0 && message.length > ID_END,

  read: (context, options, message) => readAfterId(context, options, message.readUInt32BE(1), message, ID_END),

  write(given) {
    const { id, schema } = numberedSchema(given, "Confluent's");
    let target = targets.get(given.type);
    if (target?.id !== id) {
      const prefix = Buffer.alloc(ID_END);
      prefix.writeUInt32BE(id, 1);
      target = { id, ...writeAfterId(prefix, schema, given.type) };
      targets.set(given.type, target);
    }
    return target;
  },

  explain(message, prefixLength) {
    const magic = framingPart('magic byte', 'Confluent', 0, 1, '0');
    if (message.length < ID_END) return [magic];
    const id = framingPart('schema id', 'big-endian int', 1, ID_END, String(message.readUInt32BE(1)));
    return [magic, id, ...explainIndexes(message, ID_END, prefixLength)];
  },
};
