/** Base64 within the arena. */
import { bytes, checkOutput, keepScratch, putWord, state, tape, view } from '../arena.js';

const ALPHABET = Buffer.from('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/');
const PADDING = 0x3d;
/** Node's own base64 needs a string and two native calls for each value, which pays only from here. */
const NATIVE_BYTES = 256;

/** The two characters for each twelve bits. */
const PAIRS = new Uint16Array(4096).map((_, bits) => ALPHABET[bits >> 6]! | (ALPHABET[bits & 63]! << 8));

/** The six bits of each character, the URL-safe ones too; -1 for any other. */
const BITS = new Int8Array(256).fill(-1);
for (const [bits, byte] of ALPHABET.entries()) BITS[byte] = bits;
BITS['-'.charCodeAt(0)] = 62;
BITS['_'.charCodeAt(0)] = 63;

function encodeGroup(bits: number, out: number): void {
  'use inline';
  putWord(out, PAIRS[bits >> 12]! | (PAIRS[bits & 0xfff]! << 16));
}

export function writeBase64(slot: number, start: number): number {
  const end = tape[slot + 1]!;
  let at = tape[slot]!;
  let out = start;
  checkOutput(out + (end - at) + (((end - at) / 3) | 0));
  if (end - at >= NATIVE_BYTES) return out + bytes.write(bytes.toString('base64', at, end), out, 'latin1');
  for (; at + 3 <= end; at += 3, out += 4) encodeGroup(view.getInt32(at) >>> 8, out);
  if (at === end) return out;
  const hasTwo = at + 2 === end;
  encodeGroup((bytes[at]! << 16) | (hasTwo ? bytes[at + 1]! << 8 : 0), out);
  if (!hasTwo) bytes[out + 2] = PADDING;
  bytes[out + 3] = PADDING;
  return out + 4;
}

/** Stores in `slot` the bytes that the text stands for, and tells whether it is base64. */
export function decodeBase64(start: number, textEnd: number, slot: number): boolean {
  let at = start;
  let end = textEnd;
  if (end > at && (end - at) % 4 === 0 && bytes[end - 1] === PADDING) end -= bytes[end - 2] === PADDING ? 2 : 1;
  let out = state.scratchTop;
  if (end - at >= NATIVE_BYTES) {
    // Node skips what is not base64, which shows in the length.
    const length = bytes.write(bytes.toString('latin1', at, end), out, 'base64');
    keepScratch(slot, out, out + length);
    return (end - at) % 4 !== 1 && length === (3 * (end - at)) >> 2;
  }
  let allBits = 0;
  for (; at + 4 <= end; at += 4, out += 3) {
    const word = view.getInt32(at);
    const bits =
      (BITS[word >>> 24]! << 18) |
      (BITS[(word >> 16) & 0xff]! << 12) |
      (BITS[(word >> 8) & 0xff]! << 6) |
      BITS[word & 0xff]!;
    allBits |= bits;
    view.setInt32(out, bits << 8);
  }
  const rest = end - at;
  let bits = 0;
  for (let index = 0; index < rest; index++) bits |= BITS[bytes[at + index]!]! << (18 - 6 * index);
  if ((allBits | bits) < 0 || rest === 1) return false;
  view.setInt32(out, bits << 8);
  keepScratch(slot, state.scratchTop, rest === 0 ? out : out + rest - 1);
  return true;
}
