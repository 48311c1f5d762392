import { randomInt } from 'node:crypto';
import { bytes, putDouble, putWord, wordAt } from './arena.js';

/** The start of a literal is held in fields, since a loop over an array costs more than the stores that it saves. */
const HEAD_BYTES = 16;

/** Text encoded ahead of time, to compare and write several bytes at a time. */
export class Literal {
  readonly length: number;
  /** The bits of a word that belong to the text: all of them, unless it is shorter. */
  readonly mask: number;
  /** The first two words and the last two, which may overlap. */
  readonly firstWord: number;
  readonly secondWord: number;
  readonly priorWord: number;
  readonly lastWord: number;
  /** The first eight bytes and the next, as doubles. UTF-8 never spells a NaN, whose bits could change. */
  readonly firstEight: number;
  readonly secondEight: number;
  /** Filled up with zeros. */
  readonly words: number[] = [];

  constructor(text: string) {
    const length = Buffer.byteLength(text);
    const padded = Buffer.from(text + '\0'.repeat(HEAD_BYTES));
    this.length = length;
    this.mask = maskOf(length);
    this.firstWord = padded.readInt32LE(0);
    this.secondWord = padded.readInt32LE(4);
    this.priorWord = padded.readInt32LE(Math.max(length - 8, 0));
    this.lastWord = padded.readInt32LE(Math.max(length - 4, 0));
    this.firstEight = padded.readDoubleLE(0);
    this.secondEight = padded.readDoubleLE(8);
    for (let at = 0; at < length; at += 4) this.words.push(padded.readInt32LE(at));
  }
}

/** The bits of a word's first `byteCount` bytes. */
function maskOf(byteCount: number): number {
  'use inline';
  return byteCount >= 4 ? -1 : byteCount <= 0 ? 0 : (1 << (byteCount << 3)) - 1;
}

export function startsWith(position: number, literal: Literal): boolean {
  'use inline';
  const { length } = literal;
  return (
    (wordAt(position) & literal.mask) === literal.firstWord &&
    (length <= 4 ||
      (wordAt(position + length - 4) === literal.lastWord &&
        (length <= 8 ||
          (wordAt(position + 4) === literal.secondWord &&
            wordAt(position + length - 8) === literal.priorWord &&
            (length <= HEAD_BYTES || middleMatches(position, literal))))))
  );
}

function middleMatches(position: number, { words, length }: Literal): boolean {
  for (let at = 8; at < length - 8; at += 4) if (wordAt(position + at) !== words[at >> 2]) return false;
  return true;
}

/** May overwrite up to `HEAD_BYTES` past the text. */
export function writeLiteral(literal: Literal, out: number): number {
  'use inline';
  putDouble(out, literal.firstEight);
  putDouble(out + 8, literal.secondEight);
  if (literal.length > HEAD_BYTES) writeRest(literal, out);
  return out + literal.length;
}

function writeRest({ words }: Literal, out: number): void {
  for (let index = HEAD_BYTES / 4; index < words.length; index++) putWord(out + 4 * index, words[index]!);
}

// Random, so that nobody can prepare keys that collide.
const HASH_SEED = randomInt(2 ** 30);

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

/** One spelling of a field, a symbol or a branch. */
class Name<T> extends Literal {
  constructor(
    readonly text: string,
    readonly value: T,
  ) {
    super(text);
  }
}

/** Finds a name by its bytes, with no string made. */
export class NameTable<T> {
  /** Made at the first search: they take much memory, and only JSON input needs them. */
  private buckets: (Name<T> | undefined)[] | undefined = undefined;

  /** Where a name repeats, the first one counts. */
  constructor(readonly entries: readonly (readonly [string, T])[]) {}

  private fill(): (Name<T> | undefined)[] {
    const buckets: (Name<T> | undefined)[] = new Array(2 << (32 - Math.clz32(this.entries.length))).fill(undefined);
    const mask = buckets.length - 1;
    for (const [text, value] of this.entries) {
      const name = new Name(text, value);
      let bucket = name.words.reduce(mixHash, HASH_SEED) & mask;
      while (buckets[bucket] && buckets[bucket]?.text !== text) bucket = (bucket + 1) & mask;
      buckets[bucket] ??= name;
    }
    this.buckets = buckets;
    return buckets;
  }

  find(start: number, end: number): Name<T> | undefined {
    const buckets = this.buckets ?? this.fill();
    const mask = buckets.length - 1;
    for (let bucket = hashSpan(start, end) & mask; ; bucket = (bucket + 1) & mask) {
      const name = buckets[bucket];
      if (name === undefined || (name.length === end - start && startsWith(start, name))) return name;
    }
  }

  get texts(): string[] {
    return this.entries.map(([text]) => text);
  }
}

const MAX_DENSE_NUMBER = 512;

/** Finds a field or a symbol by its number. Numbers are usually small, but need not be. */
export class NumberTable<T> {
  private readonly dense: (T | undefined)[] = [];
  private readonly sparse: Map<number, T>;

  /** Where a number repeats, the first one counts. */
  constructor(entries: readonly (readonly [number, T])[]) {
    this.sparse = new Map(entries.toReversed());
    const highest = entries.reduce((max, [number]) => (number <= MAX_DENSE_NUMBER ? Math.max(max, number) : max), -1);
    for (let number = 0; number <= highest; number++) this.dense.push(this.sparse.get(number));
  }

  get(number: number): T | undefined {
    return number >= 0 && number < this.dense.length ? this.dense[number] : this.sparse.get(number);
  }
}

export function spansEqual(start: number, end: number, otherStart: number, otherEnd: number): boolean {
  if (end - start !== otherEnd - otherStart) return false;
  for (let done = 0; done < end - start; done++) if (bytes[start + done] !== bytes[otherStart + done]) return false;
  return true;
}
