import { GatewayError } from '../../base/errors.js';
import { inflateAfter } from '../../pipeline/split/compressed.js';
import { lengthCutter } from '../../pipeline/split/messages.js';
import { type Framing, framingPart } from './framing.js';
import { RAW } from './raw.js';

const PLAIN = 0;
const COMPRESSED = 1;
const PREFIX_BYTES = 5;
/** No Protobuf message starts with a byte below the tag of field 1. */
const LEAST_TAG = 8;

function lengthAt(bytes: Buffer, start: number): number {
  return start + PREFIX_BYTES <= bytes.length ? bytes.readUInt32BE(start + 1) : Number.NaN;
}

/** gRPC's frames: whether the record is compressed, and its length in four bytes. The options must name its schema. */
export const GRPC: Framing = {
  title: 'a gRPC frame',
  magic: [],
  fixedBytes: PREFIX_BYTES,
  hasId: false,
  formats: RAW.formats,

  resembles(body) {
    let end = 0;
    while (body[end] === PLAIN || body[end] === COMPRESSED) end += PREFIX_BYTES + lengthAt(body, end);
    return end === body.length && (body[PREFIX_BYTES] ?? 0) >= LEAST_TAG && lengthAt(body, 0) > 0;
  },

  cutter: (limits) => lengthCutter(PREFIX_BYTES, lengthAt, limits),

  decompress(message, limits) {
    if (message.length < PREFIX_BYTES) return message;
    if (message[0] !== PLAIN && message[0] !== COMPRESSED) {
      const detail = `expected a gRPC frame to start with 00 or 01, found ${message.toString('hex', 0, 1)}`;
      throw new GatewayError('bad_framing', detail);
    }
    const [declared, found] = [lengthAt(message, 0), message.length - PREFIX_BYTES];
    if (declared !== found) {
      const detail = `the gRPC frame declares ${declared} bytes, but ${found} follow; a message holds exactly one frame`;
      throw new GatewayError('bad_framing', detail);
    }
    if (message[0] !== COMPRESSED) return message;
    const plain = inflateAfter(message, PREFIX_BYTES, limits);
    plain[0] = PLAIN;
    plain.writeUInt32BE(plain.length - PREFIX_BYTES, 1);
    return plain;
  },

  *read(context, options, message) {
    return {
      ...(yield* RAW.read(context, options, message)),
      prefixLength: PREFIX_BYTES,
    };
  },

  write: ({ type }, isCompressed) => ({
    type,
    prefix: Buffer.from([isCompressed ? COMPRESSED : PLAIN, 0, 0, 0, 0]),
    deflateFrom: isCompressed ? PREFIX_BYTES : undefined,
    lengthAt: 1,
  }),

  explain: (message) =>
    [
      framingPart('compressed flag', 'gRPC', 0, 1, String(message[0])),
      framingPart('length', 'big-endian int', 1, PREFIX_BYTES, String(lengthAt(message, 0))),
    ].filter(({ end }) => end <= message.length),
};
