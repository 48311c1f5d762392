/** Hashing and comparing bytes in the arena. */
import { bytes, wordAt } from './arena.js';
import { maskOf } from './literal.js';

// Random, so that nobody can prepare keys that collide. Node seeds this generator from the system, and no reply shows it.
export const HASH_SEED = Math.floor(Math.random() * 2 ** 30);

export function mixHash(hash: number, word: number): number {
  'use inline';
  const mixed = Math.imul(hash ^ word, 0x2c1b3c6d);
  return Math.imul(mixed ^ (mixed >>> 15), 0x297a2d39) ^ (mixed >>> 13);
}

export function hashSpan(start: number, end: number): number {
  'use inline';
  let hash = HASH_SEED;
  for (let at = start; at < end; at += 4) hash = mixHash(hash, wordAt(at) & maskOf(end - at));
  return hash;
}

export function spansEqual(start: number, end: number, otherStart: number, otherEnd: number): boolean {
  if (end - start !== otherEnd - otherStart) return false;
  for (let done = 0; done < end - start; done++) if (bytes[start + done] !== bytes[otherStart + done]) return false;
  return true;
}
