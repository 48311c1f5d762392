import { wait } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import { fingerprintOf } from '../../schema/avro/fingerprint.js';
import type { Type } from '../../schema/model.js';
import { findSchema, namesSchema, requireVersionOf, typeOf } from '../convert/schemas.js';
import { type Framing, framingPart } from './framing.js';

const MAGIC = [0xc3, 1];
const PREFIX_BYTES = 10;

export function hasFingerprintOf(type: Type, message: Uint8Array): boolean {
  return message[0] === MAGIC[0] && fingerprintOf(type).equals(message.subarray(MAGIC.length, PREFIX_BYTES));
}

/** Avro's single-object encoding: `C3 01`, then the schema's fingerprint. */
export const SINGLE_OBJECT: Framing = {
  title: 'a single object',
  magic: MAGIC,
  fixedBytes: PREFIX_BYTES,
  hasId: true,
  isEvident: true,
  formats: ['avro'],
  resembles: (message) => message.length > PREFIX_BYTES && MAGIC.every((byte, index) => message[index] === byte),

  *read({ registry, limits }, options, message) {
    const { schema, subject, id } = options;
    // Schemas that differ only in logical types share a fingerprint, so the one that is named comes first.
    let named = namesSchema(options) ? yield* wait(findSchema(options, registry, limits)) : undefined;
    if (named === undefined || !hasFingerprintOf(typeOf(named.schema, undefined), message)) {
      const fingerprint = message.toString('hex', MAGIC.length, PREFIX_BYTES);
      if (schema !== undefined || id !== undefined) {
        const detail = `the message's fingerprint ${fingerprint} is not that of the given schema`;
        throw new GatewayError('schema_mismatch', detail);
      }
      const registered = yield* wait(registry.byFingerprint(fingerprint, subject));
      if (subject !== undefined) yield* wait(requireVersionOf(registered.id, subject, registry));
      named = { schema: registered.schema, registered };
    }
    const type = typeOf(named.schema, undefined);
    return { source: { format: 'avro', type, registered: named.registered }, prefixLength: PREFIX_BYTES };
  },

  write: ({ type }) => ({ type, prefix: Buffer.from([...MAGIC, ...fingerprintOf(type)]) }),

  explain: (message) =>
    [
      framingPart('marker', 'single object', 0, 2, 'c301'),
      framingPart('fingerprint', 'CRC-64-AVRO', 2, PREFIX_BYTES, message.toString('hex', 2, PREFIX_BYTES)),
    ].filter(({ end }) => end <= message.length),
};
