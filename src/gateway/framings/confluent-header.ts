import { GatewayError } from '../../base/errors.js';
import { asBuffer } from '../../pipeline/bytes.js';
import { hasMark } from '../../pipeline/framing.js';
import type { MessageHeader, MessagePart } from '../../pipeline/split/payloads.js';
import { CONFLUENT } from './confluent.js';
import { CONFLUENT_GUID } from './confluent-guid.js';
import type { Framing } from './framing.js';

const headerName = (part: MessagePart): string => `__${part}_schema_id`;

/** The record alone, with either of Confluent's prefixes as the value of a Kafka header. */
export const CONFLUENT_HEADER: Framing = {
  title: "Confluent's header",
  magic: [],
  fixedBytes: 0,
  hasId: true,
  isEvident: true,
  variantOf: 'confluent',
  formats: ['avro', 'protobuf', 'json'],

  headers: {
    names: (part) => ({ ids: [headerName(part)] }),
    write(target, part) {
      // Confluent's serializers write the GUID, which a registry older than Confluent 8 does not have.
      const { prefix } = (target.registered?.guid === undefined ? CONFLUENT : CONFLUENT_GUID).write(target);
      return [[headerName(part), asBuffer(prefix as Uint8Array)]];
    },
  },

  *read(context, options) {
    const { headers = [] } = options;
    const [name, value] = headers.findLast(([other]) => other.endsWith('_schema_id')) as MessageHeader;
    const prefix = [CONFLUENT, CONFLUENT_GUID].find((framing) => hasMark(framing, value, 0, value.length));
    if (prefix !== undefined && value.length >= prefix.fixedBytes) return yield* prefix.read(context, options, value);
    const found = value.toString('hex', 0, CONFLUENT_GUID.fixedBytes);
    throw new GatewayError(
      'bad_framing',
      `expected 00 and an id or 01 and a GUID in the header ${name}, found ${found}`,
    );
  },

  write: ({ type }) => ({ type, bareBytes: type.kind === 'bytes' }),
  explain: () => [],
};
