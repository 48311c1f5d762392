import { allocate, BRANCH, bytes, copyWords, ENTRY_WORDS, SLOT_WORDS, state, tape, textOf } from './arena.js';
import { toBigInt } from './int64.js';
import { Kind, type Node } from './node.js';
import { HASH_SEED, hashSpan, mixHash, spansEqual } from './span-hash.js';

const MAX_FEW_KEYS = 6;

/** The key of a map's entry, for a path. */
export function keyText(map: Node, entry: number): string {
  const { kind } = map.keys;
  if (kind === Kind.Boolean) return String(tape[entry] !== 0);
  return kind === Kind.String ? textOf(entry) : String(toBigInt(entry, kind === Kind.Ulong));
}

/** Leaves one entry for each key, with its last value. Returns an entry whose key was repeated, or 0. */
export function mergeRepeatedKeys(map: Node, slot: number): number {
  'use inline';
  return tape[slot + 1]! < 2 ? 0 : mergeByHash(map, slot) | 0;
}

/** A few keys nearly always differ in their length or at one of their ends, which takes no table to see. */
function mayRepeatText(first: number, count: number): boolean {
  'use inline';
  if (count > MAX_FEW_KEYS) return true;
  for (let later = first + ENTRY_WORDS; later < first + count * ENTRY_WORDS; later += ENTRY_WORDS) {
    const start = tape[later]!;
    const length = tape[later + 1]! - start;
    for (let other = first; other < later; other += ENTRY_WORDS) {
      const otherStart = tape[other]!;
      if (tape[other + 1]! - otherStart !== length) continue;
      if (
        length === 0 ||
        (bytes[start] === bytes[otherStart] && bytes[start + length - 1] === bytes[otherStart + length - 1])
      )
        return true;
    }
  }
  return false;
}

function mergeByHash(map: Node, slot: number): number {
  const count = tape[slot + 1]!;
  const isText = map.keys.kind === Kind.String;
  if (isText && !mayRepeatText(tape[slot]!, count)) return 0;
  const { tapeTop } = state;
  const mask = (2 << (32 - Math.clz32(count - 1))) - 1;
  const buckets = allocate(mask + 1);
  for (let bucket = 0; bucket <= mask; bucket++) tape[buckets + bucket] = 0;

  const first = tape[slot]!;
  let kept = first;
  let repeated = 0;
  for (let entry = first; entry < first + count * ENTRY_WORDS; entry += ENTRY_WORDS) {
    const low = tape[entry]!;
    const high = tape[entry + 1]!;
    const hash = isText ? hashSpan(low, high) : mixHash(mixHash(HASH_SEED, low), high);
    let bucket = hash & mask;
    let twin = tape[buckets + bucket]!;
    while (twin !== 0 && !hasKey(twin, isText, low, high)) {
      bucket = (bucket + 1) & mask;
      twin = tape[buckets + bucket]!;
    }
    if (twin === 0) {
      tape[buckets + bucket] = kept;
      if (kept !== entry) moveEntry(entry, kept);
      kept += ENTRY_WORDS;
    } else {
      moveEntry(entry, twin);
      repeated = twin;
    }
  }
  tape[slot + 1] = (kept - first) / ENTRY_WORDS;
  state.tapeTop = tapeTop;
  return repeated;
}

function hasKey(entry: number, isText: boolean, low: number, high: number): boolean {
  return isText
    ? spansEqual(tape[entry]!, tape[entry + 1]!, low, high)
    : tape[entry] === low && tape[entry + 1] === high;
}

export function moveEntry(from: number, to: number): void {
  copyWords(from, to);
  copyWords(from + SLOT_WORDS, to + SLOT_WORDS);
  tape[to + SLOT_WORDS + BRANCH] = tape[from + SLOT_WORDS + BRANCH]!;
}
