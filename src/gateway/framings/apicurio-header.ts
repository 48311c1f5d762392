import { GatewayError } from '../../base/errors.js';
import type { MessageHeader, MessagePart } from '../../pipeline/split/payloads.js';
import { chooseMessage, ID_BYTES, idAt, idBytes, typeNameOf } from './apicurio-message.js';
import type { Framing } from './framing.js';
import { readById } from './schema-id.js';

const TYPE_HEADER = 'apicurio.protobuf.type';

const typeHeader = (part: MessagePart): string => (part === 'key' ? `${TYPE_HEADER}.key` : TYPE_HEADER);

/** The record alone, with Apicurio's content id or global id in a Kafka header. */
export const APICURIO_HEADER: Framing = {
  title: "Apicurio's header",
  magic: [],
  fixedBytes: 0,
  hasId: true,
  isEvident: true,
  variantOf: 'apicurio',
  formats: ['avro', 'protobuf', 'json'],

  headers: {
    names: (part) => ({
      ids: [`apicurio.${part}.contentId`, `apicurio.${part}.globalId`],
      others: [typeHeader(part), `apicurio.${part}.encoding`],
    }),
    write(target, part) {
      // The ids of Apicurio's Confluent API are content ids.
      const id: MessageHeader = [`apicurio.${part}.contentId`, idBytes(target)];
      const name = typeNameOf(target);
      return name ? [id, [typeHeader(part), name]] : [id];
    },
  },

  read(context, options, message) {
    const last = (pattern: RegExp): MessageHeader | undefined =>
      options.headers?.findLast(([name]) => pattern.test(name));
    const [name, value] = (last(/contentId$/) ?? last(/globalId$/)) as MessageHeader;
    if (value.length !== ID_BYTES) {
      throw new GatewayError('bad_framing', `expected ${ID_BYTES} bytes in the header ${name}, found ${value.length}`);
    }
    if (last(/encoding$/)?.[1].toString() === 'JSON' && options.format !== 'json') {
      const detail = "a header says that the record is in Avro's JSON encoding; use from=json and json=avro";
      throw new GatewayError('bad_framing', detail);
    }
    const id = { kind: name.endsWith('contentId') ? 'contentId' : 'globalId', value: idAt(value, 0) } as const;
    const typeName = last(/protobuf\.type/)?.[1].toString();
    return readById(context, options, id, 0, (schema) => chooseMessage(schema, message, 0, options.message, typeName));
  },

  write: ({ type }) => ({ type }),
  explain: () => [],
};
