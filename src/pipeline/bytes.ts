/** The same memory as a Buffer. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function startsWith(bytes: Uint8Array, start: number, end: number, prefix: ArrayLike<number>): boolean {
  if (end - start < prefix.length) return false;
  for (let index = 0; index < prefix.length; index++) if (bytes[start + index] !== prefix[index]) return false;
  return true;
}

export const MAX_VARINT_BYTES = 10;

/** Reads the varints of framing and containers. Those inside records are the codec's. */
export class VarintReader {
  constructor(
    private readonly bytes: Uint8Array,
    public position = 0,
  ) {}

  /** NaN when the bytes end first, and Infinity when it is too long. Inexact past 2^53, where every limit lies below. */
  unsigned(): number {
    // Most take one byte or two, which needs neither a loop nor a double.
    const first = this.bytes[this.position++];
    if (first === undefined) return Number.NaN;
    if (first < 0x80) return first;
    const second = this.bytes[this.position++];
    if (second === undefined) return Number.NaN;
    const low = (first & 0x7f) | ((second & 0x7f) << 7);
    return second < 0x80 ? low : this.afterTwoBytes(low);
  }

  private afterTwoBytes(low: number): number {
    let value = low;
    for (let scale = 128 * 128, left = MAX_VARINT_BYTES - 2; left > 0; scale *= 128, left--) {
      const byte = this.bytes[this.position++];
      if (byte === undefined) return Number.NaN;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    return Number.POSITIVE_INFINITY;
  }

  zigzag(): number {
    const value = this.unsigned();
    return value % 2 === 1 ? -(value + 1) / 2 : value / 2;
  }
}

export function varintBytes(value: number): number[] {
  const bytes: number[] = [];
  let rest = value;
  for (; rest >= 0x80; rest = Math.floor(rest / 128)) bytes.push((rest % 128) | 0x80);
  bytes.push(rest);
  return bytes;
}

/** The zigzag varint of a count, a length or an index. */
export function zigzagBytes(value: number): number[] {
  return varintBytes(2 * value);
}

export const LINE_FEED = 0x0a;
export const CARRIAGE_RETURN = 0x0d;

function isSpace(byte: number): boolean {
  return byte <= 0x20 && (byte === 0x20 || byte === LINE_FEED || byte === CARRIAGE_RETURN || byte === 0x09);
}

/** The first position from `start` that holds no white space, or `end`. */
export function skipSpace(bytes: Uint8Array, start: number, end: number): number {
  let position = start;
  while (position < end && isSpace(bytes[position]!)) position++;
  return position;
}

/** Where the text before `end` stops once its trailing white space is left off. */
export function trimEnd(bytes: Uint8Array, start: number, end: number): number {
  let position = end;
  while (position > start && isSpace(bytes[position - 1]!)) position--;
  return position;
}

/** The byte that ends the text's lines: a line feed, unless there is none between any two, as in old Mac files. */
export function lineEndOf(text: Uint8Array): number {
  const lines = asBuffer(text).subarray(0, trimEnd(text, 0, text.length));
  return lines.includes(LINE_FEED) || !lines.includes(CARRIAGE_RETURN) ? LINE_FEED : CARRIAGE_RETURN;
}

export function bomLength(bytes: Uint8Array, start = 0): number {
  return start + 3 <= bytes.length && bytes[start] === 0xef && bytes[start + 1] === 0xbb && bytes[start + 2] === 0xbf
    ? 3
    : 0;
}
