import { invalidOption } from '../options.js';
import { explainIndexes, readAfterId, writeAfterId } from './confluent-prefix.js';
import { type Framing, framingPart } from './framing.js';
import { numberedSchema, UUID_BYTES, uuidAt, uuidBytes } from './schema-id.js';

const MAGIC = 1;
const ID_END = 1 + UUID_BYTES;

/** A one, the schema's GUID, and for Protobuf the message indexes. */
export const CONFLUENT_GUID: Framing = {
  title: "Confluent's GUID prefix",
  magic: [MAGIC],
  fixedBytes: ID_END,
  hasId: true,
  isEvident: true,
  variantOf: 'confluent',
  formats: ['avro', 'protobuf', 'json'],
  resembles: (message) => message[0] === MAGIC && message.length > ID_END,

  read: (context, options, message) => readAfterId(context, options, uuidAt(message, 1), message, ID_END),

  write(target) {
    const { id, guid, schema } = numberedSchema(target, "Confluent's");
    if (guid === undefined) throw invalidOption(`the registry gives schema ${id} no GUID; use framing=confluent`);
    return writeAfterId(Buffer.from([MAGIC, ...uuidBytes(guid)]), schema, target.type);
  },

  explain(message, prefixLength) {
    const magic = framingPart('magic byte', 'Confluent', 0, 1, String(MAGIC));
    if (message.length < ID_END) return [magic];
    const guid = framingPart('schema GUID', 'UUID', 1, ID_END, uuidAt(message, 1));
    return [magic, guid, ...explainIndexes(message, ID_END, prefixLength)];
  },
};
