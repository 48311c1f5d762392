/** Takes JSON apart as text, so that the data inside a request reaches the codec with all of its digits. */
import { Char } from '../../codec/json/tokens.js';
import { skipSpace, trimEnd } from '../../pipeline/bytes.js';

/** Follows the nesting of JSON text, which may come in chunks. It checks nothing. */
export class Nesting {
  depth = 0;
  #inString = false;
  #isEscaped = false;

  /** Whether the byte stands outside of any string. */
  step(byte: number): boolean {
    if (this.#inString) {
      this.#inString = this.#isEscaped || byte !== Char.Quote;
      this.#isEscaped = !this.#isEscaped && byte === Char.Backslash;
      return false;
    }
    if (byte === Char.OpenBrace || byte === Char.OpenBracket) this.depth++;
    else if (byte === Char.CloseBrace || byte === Char.CloseBracket) this.depth--;
    this.#inString = byte === Char.Quote;
    return !this.#inString;
  }
}

/** The texts of a valid array's elements, or of a valid object's names and values in turn. */
export function childrenOf(text: Buffer): Buffer[] {
  const children: Buffer[] = [];
  const nesting = new Nesting();
  let start = text.findIndex((byte) => byte === Char.OpenBrace || byte === Char.OpenBracket) + 1;
  nesting.depth = 1;
  for (let position = start; nesting.depth > 0; position++) {
    const byte = text[position] as number;
    const isSeparator = nesting.step(byte) && nesting.depth === 1 && (byte === Char.Comma || byte === Char.Colon);
    if (!isSeparator && nesting.depth > 0) continue;
    const child = text.subarray(skipSpace(text, start, position), trimEnd(text, start, position));
    if (child.length > 0) children.push(child);
    start = position + 1;
  }
  return children;
}

/** Valid JSON as REST Proxy prints it, with no white space or needless escapes, so that a key keeps its partition. */
export function compact(text: Buffer): Buffer {
  const compacted = Buffer.allocUnsafe(text.length);
  const nesting = new Nesting();
  let length = 0;
  for (let position = 0; position < text.length; position++) {
    const byte = text[position] as number;
    if (byte !== Char.Backslash) {
      if (!nesting.step(byte) || skipSpace(text, position, position + 1) === position) compacted[length++] = byte;
      continue;
    }
    const [escaped = ''] = ESCAPE.exec(text.toString('latin1', position, position + 12)) ?? [];
    length += compacted.write(JSON.stringify(JSON.parse(`"${escaped}"`)).slice(1, -1), length);
    position += escaped.length - 1;
  }
  return compacted.subarray(0, length);
}

/** A surrogate pair, another code unit, or a short escape. */
const ESCAPE = /^\\ud[89ab]..\\ud[c-f]..|^\\u....|^\\./i;
