import { GatewayError } from '../../base/errors.js';
import { Char } from '../../codec/json/tokens.js';
import { CARRIAGE_RETURN, LINE_FEED, skipSpace, trimEnd } from '../bytes.js';
import { danglingComma } from '../cursors/json.js';
import type { JsonSegment } from '../job.js';
import type { ByteSource } from './byte-source.js';
import type { Cutter } from './split.js';

/** How far the scan goes by words before it asks whether it is in a long string. */
const RUN_BYTES = 256;

/**
 * The start of the last record within `end` that begins a line and is not the first; 0 when there is none. Within a
 * JSON value, one value never follows another without a comma or colon, so the bytes around a line break tell.
 */
export function lastLineBoundary(bytes: Buffer, end: number): number {
  return lastBoundaryAt(LINE_FEED, bytes, end) || lastBoundaryAt(CARRIAGE_RETURN, bytes, end);
}

function lastBoundaryAt(lineEnd: number, bytes: Buffer, end: number): number {
  for (let from = end; from > 0; ) {
    const found = bytes.lastIndexOf(lineEnd, from - 1);
    if (found < 0) break;
    from = trimEnd(bytes, 0, found);
    const next = skipSpace(bytes, found, end);
    if (from === 0 || next === end) continue;
    const before = bytes[from - 1];
    const after = bytes[next];
    const valueEnds =
      before !== Char.Comma && before !== Char.Colon && before !== Char.OpenBrace && before !== Char.OpenBracket;
    const valueStarts =
      after !== Char.Comma && after !== Char.Colon && after !== Char.CloseBrace && after !== Char.CloseBracket;
    if (valueEnds && valueStarts) return next;
  }
  return 0;
}

/** JSON values with line breaks between them: NDJSON, or pretty-printed values one after another. */
export const JSON_LINES: Cutter<JsonSegment> = {
  cut(input, window, last) {
    if (skipSpace(input.bytes, 0, window) === window) input.skip(window);
    const { offset, bytes } = input;
    const end = last ? bytes.length : lastLineBoundary(bytes, Math.min(window, bytes.length));
    return end === 0 ? undefined : { layout: 'json-lines', bytes: input.take(end), next: 0, offset };
  },
};

/** The elements of one JSON array. The input starts after its opening bracket. */
export class JsonArrayCutter implements Cutter<JsonSegment> {
  #closed = false;
  #first = true;

  cut(input: ByteSource, window: number, last: boolean): JsonSegment | undefined {
    const { bytes, offset } = input;
    if (this.#closed) {
      const next = skipSpace(bytes, 0, window);
      if (next < window) {
        const detail = 'expected nothing after the array of records';
        throw new GatewayError('malformed_json', detail, { offset: offset + next });
      }
      input.skip(window);
      return undefined;
    }
    // The last segment needs no scan: the codec checks all that lies between the brackets.
    const closing = trimEnd(bytes, 0, window) - 1;
    const end = last && bytes[closing] === Char.CloseBracket ? closing : lastElementEnd(bytes, window);
    if (end < 0) {
      if (!last) return undefined;
      const detail = 'the input ends within the array of records; it was cut off, or a bracket or quote is not closed';
      throw new GatewayError('truncated_input', detail, { offset: offset + window });
    }
    if (bytes[end] === Char.CloseBrace) {
      throw new GatewayError('malformed_json', 'expected "]" to close the array, found "}"', { offset: offset + end });
    }
    this.#closed = bytes[end] === Char.CloseBracket;
    if (skipSpace(bytes, 0, end) === end && !(this.#first && this.#closed)) throw danglingComma(offset + end);
    this.#first = false;
    return { layout: 'json-elements', bytes: input.take(end + 1).subarray(0, end), next: 0, offset };
  }
}

/** The top bit of each byte of the word that is a quote. */
function quotesIn(word: number): number {
  const differences = word ^ 0x22222222;
  return ~(((differences & 0x7f7f7f7f) + 0x7f7f7f7f) | differences) & 0x80808080;
}

/** The same for `[`, `\`, `]`, `{`, `|` and `}`, which lie side by side but for one bit. */
function bracketsIn(word: number): number {
  const folded = (word | 0x20202020) & 0x7f7f7f7f;
  return (folded + 0x05050505) & ~(folded + 0x02020202) & ~word & 0x80808080;
}

/** The position of what closes the array, or else of the last comma between its elements; -1 when there is neither. */
function lastElementEnd(bytes: Buffer, end: number): number {
  const words = new DataView(bytes.buffer, bytes.byteOffset, end);
  let comma = -1;
  let depth = 0;
  let inString = false;
  for (let position = 0; position < end; position++) {
    // Within an element only brackets and escapes matter, and whether an odd number of quotes came before them.
    if (depth > 0) {
      const runEnd = Math.min(position + RUN_BYTES, end - 4);
      let quotes = 0;
      for (; position < runEnd; position += 4) {
        const word = words.getInt32(position, true);
        const brackets = bracketsIn(word);
        if (brackets !== 0) {
          const first = brackets & (~brackets + 1);
          quotes ^= quotesIn(word) & ((first - 1) | 0);
          position += (31 - Math.clz32(first)) >> 3;
          break;
        }
        quotes ^= quotesIn(word);
      }
      quotes ^= quotes >> 16;
      if (((quotes ^ (quotes >> 8)) & 0x80) !== 0) inString = !inString;
      if (inString && position >= runEnd) position = nextQuote(bytes, position, end);
    }
    const byte = bytes[position];
    if (byte === Char.Quote) inString = !inString;
    else if (inString) position += byte === Char.Backslash ? 1 : 0;
    else if (byte === Char.OpenBrace || byte === Char.OpenBracket) depth++;
    else if ((byte === Char.CloseBrace || byte === Char.CloseBracket) && --depth < 0) return position;
    else if (byte === Char.Comma && depth === 0) comma = position;
  }
  return comma;
}

/** The next quote, or the backslashes just before it. With none, the last byte. */
function nextQuote(bytes: Buffer, start: number, end: number): number {
  let position = bytes.indexOf(Char.Quote, start);
  if (position < 0 || position >= end) position = end - 1;
  while (position > start && bytes[position - 1] === Char.Backslash) position--;
  return position;
}
