import { GatewayError } from '../../base/errors.js';
import { Char } from '../../codec/json/tokens.js';
import type { Reader } from '../../codec/plan.js';
import { loadInput, readNextRecord, skipJsonValue } from '../../codec/transcode.js';
import { bomLength, CARRIAGE_RETURN, LINE_FEED, lineEndOf, skipSpace } from '../bytes.js';
import type { JsonSegment, Segment } from '../job.js';
import type { Cursor } from './cursor.js';

export class JsonCursor implements Cursor {
  bytes: Uint8Array;
  start = 0;
  end = 0;
  index = 0;
  frame = 0;
  readonly #inArray: boolean;
  /** Where the next record is looked for. */
  #next: number;
  #afterComma = false;
  #lineEnd: number | undefined = undefined;

  constructor(private readonly segment: JsonSegment) {
    this.bytes = segment.bytes;
    this.#inArray = segment.layout === 'json-elements';
    this.#next = segment.next;
    loadInput(this.bytes);
  }

  advance(): boolean {
    const { bytes } = this;
    // Files that were joined together bring their byte order marks with them.
    const lineStart = this.#inArray ? this.#next : this.#next + bomLength(bytes, this.#next);
    this.start = skipSpace(bytes, lineStart, bytes.length);
    return this.start < bytes.length || this.#afterComma;
  }

  read(reader: Reader | undefined): void {
    if (this.start === this.bytes.length) throw danglingComma(this.start);
    this.#endAt(readNextRecord(reader!, this.start, this.bytes.length));
  }

  #endAt(end: number): void {
    const { bytes } = this;
    let position = skipSpace(bytes, end, bytes.length);
    if (this.#inArray) {
      this.#afterComma = position < bytes.length;
      if (this.#afterComma && bytes[position++] !== Char.Comma)
        throw expected('a comma or the end of the array', position - 1);
    } else if (position < bytes.length && !hasLineEnd(bytes, this.start, position)) {
      throw expected('the end of the line after a record', position);
    }
    this.end = end;
    this.#next = position;
  }

  skip(): boolean {
    if (this.#next > this.start) return true;
    try {
      this.#endAt(skipJsonValue(this.start, this.bytes.length));
      return true;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
    }
    if (this.#inArray) return false;
    this.#lineEnd ??= lineEndOf(this.bytes);
    const lineEnd = this.bytes.indexOf(this.#lineEnd, this.start);
    this.#next = lineEnd < 0 ? this.bytes.length : lineEnd;
    this.end = this.bytes[this.#next - 1] === CARRIAGE_RETURN ? this.#next - 1 : this.#next;
    return true;
  }

  locate(offset = this.start): number {
    return this.segment.offset + offset;
  }

  rest(): Segment | undefined {
    if (this.start < this.bytes.length) return { ...this.segment, next: this.start };
    // What is left is the comma, which has no record after it.
    return this.#afterComma ? { ...this.segment, next: this.bytes.lastIndexOf(Char.Comma) } : undefined;
  }
}

/** Whether a line ends in the white space before `position`. */
function hasLineEnd(bytes: Uint8Array, start: number, position: number): boolean {
  for (let before = position - 1; before > start && bytes[before]! <= 0x20; before--) {
    if (bytes[before] === LINE_FEED || bytes[before] === CARRIAGE_RETURN) return true;
  }
  return false;
}

function expected(what: string, offset: number): GatewayError {
  return new GatewayError('malformed_json', `expected ${what}`, { offset });
}

export function danglingComma(offset: number): GatewayError {
  return expected('a record on each side of a comma in the array', offset);
}
