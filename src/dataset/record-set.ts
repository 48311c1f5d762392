/** Some of a file's records, by their places in it. Each takes one bit. */
export class RecordSet {
  size = 0;
  private bits = new Uint8Array(0);

  has(index: number): boolean {
    return ((this.bits[Math.floor(index / 8)] ?? 0) & (1 << (index & 7))) !== 0;
  }

  add(index: number): void {
    if (this.has(index)) return;
    const byte = Math.floor(index / 8);
    if (byte >= this.bits.length) {
      const larger = new Uint8Array(2 * byte + 1);
      larger.set(this.bits);
      this.bits = larger;
    }
    this.bits[byte] = (this.bits[byte] as number) | (1 << (index & 7));
    this.size++;
  }

  /** A copy that has these too. */
  with(indexes: readonly number[]): RecordSet {
    const copy = new RecordSet();
    copy.size = this.size;
    copy.bits = this.bits.slice();
    for (const index of indexes) copy.add(index);
    return copy;
  }

  countIn(start: number, end: number): number {
    let count = 0;
    for (let index = start; index < end; index++) if (this.has(index)) count++;
    return count;
  }
}
