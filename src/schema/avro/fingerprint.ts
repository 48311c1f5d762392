import { memoized } from '../../base/memoized.js';
import type { Type } from '../model.js';
import { printAvroSchema } from './print.js';

// The 64 bits are two words, since a BigInt for each byte is many times slower.
const EMPTY = { high: 0xc15d213a | 0, low: 0xa4d7a795 | 0 };
const HIGHS = new Int32Array(256);
const LOWS = new Int32Array(256);
HIGHS.forEach((_, byte) => {
  let high = 0;
  let low = byte;
  for (let bit = 0; bit < 8; bit++) {
    const mask = -(low & 1);
    low = ((low >>> 1) | (high << 31)) ^ (EMPTY.low & mask);
    high = (high >>> 1) ^ (EMPTY.high & mask);
  }
  HIGHS[byte] = high;
  LOWS[byte] = low;
});

/** CRC-64-AVRO of the Parsing Canonical Form: the 8 little-endian bytes of a single-object header. */
export const fingerprintOf = memoized((type: Type): Buffer => {
  let { high, low } = EMPTY;
  for (const byte of Buffer.from(printAvroSchema(type, { form: 'canonical' }))) {
    const index = (low ^ byte) & 0xff;
    low = ((low >>> 8) | (high << 24)) ^ (LOWS[index] as number);
    high = (high >>> 8) ^ (HIGHS[index] as number);
  }
  const fingerprint = Buffer.alloc(8);
  fingerprint.writeInt32LE(low, 0);
  fingerprint.writeInt32LE(high, 4);
  return fingerprint;
});
