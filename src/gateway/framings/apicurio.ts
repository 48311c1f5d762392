import { chooseMessage, delimitedName, ID_BYTES, idAt, idBytes, typeNameAt, typeNameOf } from './apicurio-message.js';
import { type Framing, framingPart } from './framing.js';
import { readById } from './schema-id.js';

const ID_END = 1 + ID_BYTES;

/** A zero and the schema id in eight bytes. Protobuf starts with the name of its message. */
export const APICURIO: Framing = {
  title: "Apicurio's 8-byte id",
  magic: [0],
  fixedBytes: ID_END,
  hasId: true,
  formats: ['avro', 'protobuf', 'json'],
  // No registry gives out the id 0, which is what the first half of this one is to Confluent's framing.
  resembles: (message) => message.length >= ID_END && message.readUIntBE(0, 5) === 0 && message.readUInt32BE(5) > 0,

  read: (context, options, message) =>
    readById(context, options, { kind: 'apicurio', value: idAt(message, 1) }, ID_END, (schema) =>
      chooseMessage(schema, message, ID_END, options.message),
    ),

  write(target) {
    const name = typeNameOf(target);
    return { type: target.type, prefix: Buffer.from([0, ...idBytes(target), ...(name ? delimitedName(name) : [])]) };
  },

  explain(message, prefixLength = ID_END) {
    const magic = framingPart('magic byte', 'Apicurio', 0, 1, '0');
    if (message.length < ID_END) return [magic];
    const id = framingPart('schema id', 'big-endian long', 1, ID_END, String(message.readBigUInt64BE(1)));
    const name = typeNameAt(message, ID_END, prefixLength)?.name;
    if (name === undefined) return [magic, id];
    return [magic, id, framingPart('message name', 'delimited message', ID_END, prefixLength, JSON.stringify(name))];
  },
};
