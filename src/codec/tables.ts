/** Finding a field, a symbol or a branch by its name or its number. */
import { Literal, startsWith } from './literal.js';
import { HASH_SEED, hashSpan, mixHash } from './span-hash.js';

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
    const hash = hashSpan(start, end);
    for (let bucket = hash & mask; ; bucket = (bucket + 1) & mask) {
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
