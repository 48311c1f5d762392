/** The numbers that Debezium reserves for PostgreSQL's infinite timestamps. */
import { setWords, tape } from '../arena.js';
import type { Node } from '../node.js';

const NANO_DIGITS = 9;

function wordsOf(value: bigint): [low: number, high: number] {
  return [Number(BigInt.asIntN(32, value)), Number(value >> 32n)];
}

const COARSE = { above: wordsOf(9223372036825200000n), below: wordsOf(-9223372036832400000n) };
const NANOS = { above: wordsOf(2n ** 63n - 1n), below: wordsOf(-(2n ** 63n)) };

/** 1 for infinity, -1 for minus infinity, and 0 for any other value. */
export function infinitySign({ hasInfinities, scale }: Node, slot: number): number {
  if (!hasInfinities) return 0;
  const { above, below } = scale === NANO_DIGITS ? NANOS : COARSE;
  if (tape[slot + 1] === above[1] && tape[slot] === above[0]) return 1;
  return tape[slot + 1] === below[1] && tape[slot] === below[0] ? -1 : 0;
}

/** In nanoseconds the reserved numbers are times of the years 1677 and 2262, unless the type says otherwise. */
export function holdsInfinity({ hasInfinities, scale }: Node): boolean {
  return hasInfinities || scale < NANO_DIGITS;
}

export function storeInfinity({ scale }: Node, sign: number, slot: number): void {
  const [low, high] = (scale === NANO_DIGITS ? NANOS : COARSE)[sign > 0 ? 'above' : 'below'];
  setWords(slot, low, high);
}
