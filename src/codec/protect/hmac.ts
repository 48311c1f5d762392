/**
 * HMAC-SHA-256 (RFC 2104, FIPS 180-4) of a span in the arena. A short value takes two rounds of the compression
 * function, which is several times quicker than setting up a native HMAC for it.
 */
import { createHash } from 'node:crypto';
import { keepScratch, state, tape, view } from '../arena.js';

const BLOCK_BYTES = 64;
const BLOCK_WORDS = 16;
const DIGEST_WORDS = 8;
const HEX_BYTES = 64;
const ROUNDS = 64;
/** The first bit of the padding, in a word of its own. */
const PADDING = 1 << 31;

const PRIMES: number[] = [];
for (let number = 2; PRIMES.length < ROUNDS; number++)
  if (PRIMES.every((prime) => number % prime !== 0)) PRIMES.push(number);
const fractionBits = (root: number): number => (root % 1) * 2 ** 32;
const ROUND_CONSTANTS = Int32Array.from(PRIMES, (prime) => fractionBits(Math.cbrt(prime)));
const INITIAL = Int32Array.from(PRIMES.slice(0, DIGEST_WORDS), (prime) => fractionBits(Math.sqrt(prime)));
const hexDigit = (value: number): number => '0123456789abcdef'.charCodeAt(value);
/** The two hex digits of each byte. */
const HEX_PAIRS = new Int32Array(256).map((_, byte) => (hexDigit(byte >> 4) << 8) | hexDigit(byte & 15));

const schedule = new Int32Array(ROUNDS);
const digest = new Int32Array(DIGEST_WORDS);

/** The digests after the key's inner and outer blocks, which every value starts from. */
export interface HmacKey {
  inner: Int32Array;
  outer: Int32Array;
}

export function hmacKeyOf(secret: string): HmacKey {
  const block = Buffer.alloc(BLOCK_BYTES);
  const given = Buffer.from(secret);
  block.set(given.length > BLOCK_BYTES ? createHash('sha256').update(given).digest() : given);
  function after(pad: number): Int32Array {
    for (let word = 0; word < BLOCK_WORDS; word++) schedule[word] = block.readInt32BE(4 * word) ^ pad;
    compress(INITIAL);
    return digest.slice();
  }
  return { inner: after(0x36363636), outer: after(0x5c5c5c5c) };
}

/** Replaces the span in `slot` by the lowercase hex of its HMAC. */
export function hashInPlace({ inner, outer }: HmacKey, slot: number): void {
  const start = tape[slot]!;
  const end = tape[slot + 1]!;
  let before = inner;
  let position = start;
  for (; end - position >= BLOCK_BYTES; position += BLOCK_BYTES) {
    for (let word = 0; word < BLOCK_WORDS; word++) schedule[word] = view.getInt32(position + 4 * word);
    compress(before);
    before = digest;
  }

  let filled = 0;
  for (; end - position >= 4; position += 4) schedule[filled++] = view.getInt32(position);
  const tailBits = 8 * (end - position);
  schedule[filled++] = (view.getInt32(position) & ~(-1 >>> tailBits)) | (PADDING >>> tailBits);
  for (let word = filled; word < BLOCK_WORDS; word++) schedule[word] = 0;
  if (filled > BLOCK_WORDS - 2) {
    compress(before);
    before = digest;
    schedule.fill(0, 0, BLOCK_WORDS);
  }
  const length = BLOCK_BYTES + end - start;
  schedule[BLOCK_WORDS - 2] = length >>> 29;
  schedule[BLOCK_WORDS - 1] = length << 3;
  compress(before);

  for (let word = 0; word < DIGEST_WORDS; word++) {
    schedule[word] = digest[word]!;
    schedule[DIGEST_WORDS + word] = 0;
  }
  schedule[DIGEST_WORDS] = PADDING;
  schedule[BLOCK_WORDS - 1] = 8 * (BLOCK_BYTES + 4 * DIGEST_WORDS);
  compress(outer);

  const out = state.scratchTop;
  for (let word = 0; word < DIGEST_WORDS; word++) {
    const value = digest[word]!;
    view.setInt32(out + 8 * word, (HEX_PAIRS[value >>> 24]! << 16) | HEX_PAIRS[(value >>> 16) & 0xff]!);
    view.setInt32(out + 8 * word + 4, (HEX_PAIRS[(value >>> 8) & 0xff]! << 16) | HEX_PAIRS[value & 0xff]!);
  }
  keepScratch(slot, out, out + HEX_BYTES);
}

function rotate(word: number, bits: number): number {
  'use inline';
  return (word >>> bits) | (word << (32 - bits));
}

/** Fills `digest` from the digest so far and the block at the start of `schedule`. */
function compress(before: Int32Array): void {
  let a = before[0]!;
  let b = before[1]!;
  let c = before[2]!;
  let d = before[3]!;
  let e = before[4]!;
  let f = before[5]!;
  let g = before[6]!;
  let h = before[7]!;
  for (let round = 0; round < ROUNDS; round++) {
    let word = schedule[round]!;
    if (round >= BLOCK_WORDS) {
      const early = schedule[round - 15]!;
      const late = schedule[round - 2]!;
      const earlyMix = rotate(early, 7) ^ rotate(early, 18) ^ (early >>> 3);
      const lateMix = rotate(late, 17) ^ rotate(late, 19) ^ (late >>> 10);
      word = (schedule[round - 16]! + earlyMix + schedule[round - 7]! + lateMix) | 0;
      schedule[round] = word;
    }
    const choice = g ^ (e & (f ^ g));
    const first = (h + ROUND_CONSTANTS[round]! + word + choice + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25))) | 0;
    const second = (((a & b) | (c & (a | b))) + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22))) | 0;
    h = g;
    g = f;
    f = e;
    e = (d + first) | 0;
    d = c;
    c = b;
    b = a;
    a = (first + second) | 0;
  }
  digest[0] = before[0]! + a;
  digest[1] = before[1]! + b;
  digest[2] = before[2]! + c;
  digest[3] = before[3]! + d;
  digest[4] = before[4]! + e;
  digest[5] = before[5]! + f;
  digest[6] = before[6]! + g;
  digest[7] = before[7]! + h;
}
