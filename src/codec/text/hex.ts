import { bytes, state } from '../arena.js';
import { CASE_BIT, Char } from '../json/tokens.js';

const DIGITS = Buffer.from('0123456789abcdef');
const VALUES = new Int8Array(256).fill(-1);
for (const [value, byte] of DIGITS.entries()) VALUES[byte] = VALUES[value < 10 ? byte : byte ^ CASE_BIT] = value;

export const UUID_BYTES = 16;
const UUID_LENGTH = 36;
/** A bit for each byte of a UUID that a dash comes before. */
const DASHES = (1 << 4) | (1 << 6) | (1 << 8) | (1 << 10);

/** The byte that two hex digits stand for; negative when they are not hex digits. */
export function parseHexByte(at: number): number {
  return (VALUES[bytes[at]!]! << 4) | VALUES[bytes[at + 1]!]!;
}

export function writeHexByte(byte: number, out: number): number {
  bytes[out] = DIGITS[byte >> 4]!;
  bytes[out + 1] = DIGITS[byte & 15]!;
  return out + 2;
}

/** Tells whether the span is a UUID, and leaves its bytes at the top of the scratch space. */
export function parseUuid(start: number, end: number): boolean {
  if (end - start !== UUID_LENGTH) return false;
  for (let index = 0, at = start; index < UUID_BYTES; index++, at += 2) {
    if (DASHES & (1 << index) && bytes[at++] !== Char.Minus) return false;
    const byte = parseHexByte(at);
    if (byte < 0) return false;
    bytes[state.scratchTop + index] = byte;
  }
  return true;
}

export function writeUuid(start: number, first: number): number {
  let out = first;
  for (let index = 0; index < UUID_BYTES; index++) {
    if (DASHES & (1 << index)) bytes[out++] = Char.Minus;
    out = writeHexByte(bytes[start + index]!, out);
  }
  return out;
}
