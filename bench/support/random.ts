/** Seeded random values, so that every run measures the same data. */
export class Random {
  constructor(private state = 1) {}

  /** In [0, 1), with 32 random bits. */
  private next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  /** In [0, 1), with every bit of a double random. */
  double(): number {
    return (Math.floor(this.next() * 2 ** 21) + this.next()) / 2 ** 21;
  }

  /** From `min` to `max`, both included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.double() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.int(0, items.length - 1)]!;
  }

  list<Item>(min: number, max: number, make: (index: number) => Item): Item[] {
    return Array.from({ length: this.int(min, max) }, (_, index) => make(index));
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const keyed = items.map((item) => ({ item, key: this.next() }));
    return keyed.sort((left, right) => left.key - right.key).map(({ item }) => item);
  }

  bytes(length: number): Buffer {
    return Buffer.alloc(length).map(() => this.next() * 256) as Buffer;
  }

  words(min: number, max: number, vocabulary: readonly string[] = WORDS): string {
    return this.list(min, max, () => this.pick(vocabulary)).join(' ');
  }

  /** An ISO 8601 instant in 2026, to the millisecond. */
  instant(): string {
    return new Date(Date.UTC(2026, 0, 1) + this.int(0, 365 * 86_400 - 1) * 1000 + this.int(1, 999)).toISOString();
  }
}

const WORDS = (
  'quiet room with a view of the harbour breakfast was late but staff were kind and clean close to station ' +
  'would stay again small bed noisy street excellent value parking garden terrace'
).split(' ');
