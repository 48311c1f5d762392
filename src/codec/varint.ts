/**
 * Variable-length integers, as Avro and Protobuf share them. A 64-bit value is two words. Four bytes of a varint hold
 * 28 bits, and are read and written together.
 */
import { bytes, bytesBefore, putWord, setWords, tape, wordAt } from './arena.js';
import { Fault, truncated } from './fault.js';

const CONTINUATION_BITS = 0x80808080 | 0;
const MAX_VARINT_BYTES = 10;

/** The high word of the varint last read, and where it ends. */
export const varint = { high: 0, end: 0 };

/** Returns the low word of the varint at `start`, and leaves the rest in `varint`. */
export function readVarint(start: number, end: number): number {
  'use inline';
  const first = bytes[start]!;
  if (first >= 0x80 || start >= end) return readLongVarint(start, end) | 0;
  varint.high = 0;
  varint.end = start + 1;
  return first;
}

export function skipVarint(start: number, end: number): number {
  'use inline';
  readVarint(start, end);
  return varint.end;
}

/** The bits that a word holds, up to its first byte that is marked in `stops`. */
function gatherBits(word: number, stops: number): number {
  'use inline';
  const kept = word & (stops ^ (stops - 1));
  const pairs = (kept & 0x007f007f) | ((kept & 0x7f007f00) >> 1);
  return (pairs & 0x3fff) | ((pairs >> 2) & 0x0fffc000);
}

function readLongVarint(start: number, end: number): number {
  let position = start;
  let word = wordAt(position);
  let stops = ~word & CONTINUATION_BITS;
  let low = gatherBits(word, stops);
  let high = 0;
  while (stops === 0) {
    position += 4;
    word = wordAt(position);
    stops = ~word & CONTINUATION_BITS;
    const bits = gatherBits(word, stops);
    if (position === start + 4) {
      low |= bits << 28;
      high = bits >> 4;
    } else if (bits <= 0xff && (stops & 0xffff) !== 0) {
      high |= bits << 24;
    } else {
      throw overlongVarint(start, end);
    }
  }
  varint.high = high;
  varint.end = position + bytesBefore(stops) + 1;
  if (varint.end > end) throw truncated('a number', start);
  return low;
}

function overlongVarint(start: number, end: number): Fault {
  if (start + MAX_VARINT_BYTES > end) return truncated('a number', start);
  return new Fault('malformed_binary', 'a number has more than 64 bits', start);
}

/** Stores the signed value of a zigzag form. */
export function storeZigzag(slot: number, low: number, high: number): void {
  'use inline';
  const sign = (low << 31) >> 31;
  setWords(slot, ((low >>> 1) | (high << 31)) ^ sign, (high >>> 1) ^ sign);
}

/** Reads a signed varint into `slot`, and returns where it ends. */
export function readZigzag(start: number, end: number, slot: number): number {
  'use inline';
  const low = readVarint(start, end);
  storeZigzag(slot, low, varint.high);
  return varint.end;
}

/** Writes an unsigned value. May overwrite up to three bytes past it. */
export function writeVarint(low: number, high: number, out: number): number {
  'use inline';
  if (((low & ~0x7f) | high) !== 0) return writeLongVarint(low, high, out) | 0;
  bytes[out] = low;
  return out + 1;
}

/** The low 28 bits, seven to a byte. */
function spreadBits(bits: number): number {
  'use inline';
  const pairs = (bits & 0x3fff) | ((bits & 0x0fffc000) << 2);
  return (pairs & 0x007f007f) | ((pairs & 0x3f803f80) << 1);
}

/** Multiplying by 37 / 256 divides by seven. */
function varintBytes(value: number): number {
  'use inline';
  return ((38 - Math.clz32(value | 1)) * 37) >> 8;
}

function writeLongVarint(lowWord: number, highWord: number, start: number): number {
  let out = start;
  let low = lowWord;
  for (let high = highWord; ((low >>> 28) | high) !== 0; high >>>= 28, out += 4) {
    putWord(out, spreadBits(low) | CONTINUATION_BITS);
    low = (low >>> 28) | (high << 4);
  }
  const length = varintBytes(low);
  putWord(out, spreadBits(low) | (0x808080 >> (32 - 8 * length)));
  return out + length;
}

export function writeZigzag(slot: number, out: number): number {
  'use inline';
  const low = tape[slot]!;
  const high = tape[slot + 1]!;
  const sign = high >> 31;
  return writeVarint((low << 1) ^ sign, ((high << 1) | (low >>> 31)) ^ sign, out);
}

/** How many bytes to leave for a length that is known only afterwards: as many as it took last time. */
export interface LengthGuess {
  lengthBytes: number;
}

/** Puts at `mark` the length of what was written from `start` to `end`, and returns the new end. */
export function closeLength(guess: LengthGuess, mark: number, start: number, end: number): number {
  'use inline';
  if (end - start >= 0x80 || start !== mark + 1) return closeLongLength(guess, mark, start, end) | 0;
  bytes[mark] = end - start;
  return end;
}

function closeLongLength(guess: LengthGuess, mark: number, start: number, end: number): number {
  const length = end - start;
  guess.lengthBytes = varintBytes(length);
  const content = mark + guess.lengthBytes;
  if (content !== start) bytes.copyWithin(content, start, end);
  const firstWord = wordAt(content);
  writeLongVarint(length, 0, mark);
  putWord(content, firstWord);
  return content + length;
}
