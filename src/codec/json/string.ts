/** JSON strings, in and out. Text stays UTF-8 throughout. */
import {
  bytes,
  bytesBefore,
  checkOutput,
  keepScratch,
  OUTPUT_END,
  putWord,
  setWords,
  state,
  tape,
  wordAt,
} from '../arena.js';
import { Fault } from '../fault.js';
import { parseHexByte, writeHexByte } from '../text/hex.js';
import { requireUtf8 } from '../text/utf8.js';
import { json } from './style.js';
import { syntaxFault } from './syntax-fault.js';
import { Char } from './tokens.js';

const ESCAPED = Buffer.from('"\\\b\f\n\r\t/');
const ESCAPE_LETTERS = Buffer.from('"\\bfnrt/');
const BYTE_BY_LETTER = new Uint8Array(256);
const LETTER_BY_BYTE = new Uint8Array(128);
for (const [index, byte] of ESCAPED.entries()) {
  BYTE_BY_LETTER[ESCAPE_LETTERS[index]!] = byte;
  LETTER_BY_BYTE[byte] = ESCAPE_LETTERS[index]!;
}
const UNICODE_ESCAPE_LENGTH = 6;
const LONG_STRING_BYTES = 256;

/** Marks the top bit of each quote, backslash and control character in a word. Marks above the lowest may be false. */
function markSpecial(word: number): number {
  'use inline';
  // Flipping one bit puts the quote next to the control characters.
  return (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
}

/** Reads the string whose quote is at `quote` into `slot`. The zero that follows every record ends the scan. */
export function readString(quote: number, slot: number): number {
  'use inline';
  let position = quote + 1;
  let marks = markSpecial(wordAt(position));
  while (marks === 0) {
    position += 4;
    marks = markSpecial(wordAt(position));
  }
  position += bytesBefore(marks);
  if (bytes[position] === Char.Quote) setWords(slot, quote + 1, position);
  else position = unescapeToScratch(quote + 1, slot) | 0;
  if (json.mayHoldBadText) checkText(quote + 1, position);
  return position + 1;
}

/** A call of its own, so that it is not expanded wherever a string is read. */
function checkText(start: number, end: number): void {
  requireUtf8(start, end);
}

/** For a long string, finds the first quote after the one at `start`. For any other value it returns `start` or less. */
export function longStringEnd(start: number): number {
  if (bytes[start] !== Char.Quote || state.end - start < LONG_STRING_BYTES) return start;
  for (let at = start + 1; at < start + LONG_STRING_BYTES; at += 4) if (markSpecial(wordAt(at)) !== 0) return start;
  return start + 1 + bytes.subarray(start + 1, state.end).indexOf(Char.Quote);
}

/** Copies text to `out` up to its first special character, or to at least `end`. Returns how many bytes that is. */
function copyPlain(start: number, end: number, out: number): number {
  'use inline';
  let from = start;
  let to = out;
  do {
    const word = wordAt(from);
    const marks = markSpecial(word);
    putWord(to, word);
    if (marks !== 0) return from - start + bytesBefore(marks);
    from += 4;
    to += 4;
  } while (from < end);
  return from - start;
}

/** Returns where the closing quote is. */
function unescapeToScratch(start: number, slot: number): number {
  let position = start;
  let out = state.scratchTop;
  for (;;) {
    const plain = copyPlain(position, OUTPUT_END, out);
    position += plain;
    out += plain;
    const byte = bytes[position];
    if (byte === Char.Quote) break;
    if (byte !== Char.Backslash) throw syntaxFault('a closing quote, or an escape for a control character', position);
    const unescaped = BYTE_BY_LETTER[bytes[position + 1]!]!;
    if (unescaped !== 0) {
      bytes[out++] = unescaped;
      position += 2;
    } else {
      const codePoint = readCodePoint(position);
      out = writeCodePoint(codePoint, out);
      position += codePoint > 0xffff ? 2 * UNICODE_ESCAPE_LENGTH : UNICODE_ESCAPE_LENGTH;
    }
  }
  keepScratch(slot, state.scratchTop, out);
  return position;
}

function readCodeUnit(backslash: number): number {
  if (bytes[backslash + 1] !== Char.LowerU) throw syntaxFault('an escape', backslash + 1);
  const unit = (parseHexByte(backslash + 2) << 8) | parseHexByte(backslash + 4);
  if (unit < 0)
    throw syntaxFault('four hex digits', backslash + UNICODE_ESCAPE_LENGTH > state.end ? state.end : backslash + 2);
  return unit;
}

function readCodePoint(backslash: number): number {
  const unit = readCodeUnit(backslash);
  if ((unit & 0xf800) !== 0xd800) return unit;
  const next = backslash + UNICODE_ESCAPE_LENGTH;
  if (next === state.end || (next + 1 === state.end && bytes[next] === Char.Backslash))
    throw syntaxFault('the rest of the string', state.end);
  const second =
    unit < 0xdc00 && bytes[next] === Char.Backslash && bytes[next + 1] === Char.LowerU ? readCodeUnit(next) : 0;
  if ((second & 0xfc00) === 0xdc00) return 0x10000 + ((unit & 0x3ff) << 10) + (second & 0x3ff);
  throw new Fault(
    'invalid_value',
    `\\u${unit.toString(16)} is half of a surrogate pair, and so no character`,
    backslash,
  );
}

function writeCodePoint(codePoint: number, out: number): number {
  const trailing = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
  bytes[out] = trailing === 0 ? codePoint : (0xff80 >> trailing) | (codePoint >> (6 * trailing));
  for (let index = 1; index <= trailing; index++)
    bytes[out + index] = 0x80 | ((codePoint >> (6 * (trailing - index))) & 0x3f);
  return out + trailing + 1;
}

export function writeString(slot: number, quote: number): number {
  'use inline';
  const end = tape[slot + 1]!;
  let position = tape[slot]!;
  let out = quote + 1;
  bytes[quote] = Char.Quote;
  checkOutput(out + end - position);
  for (;;) {
    const plain = copyPlain(position, end, out);
    position += plain;
    out += plain;
    if (position >= end) break;
    out = writeEscape(bytes[position++]!, out);
    checkOutput(out + end - position);
  }
  // The last word may reach past the string.
  out -= position - end;
  bytes[out] = Char.Quote;
  return out + 1;
}

function writeEscape(byte: number, out: number): number {
  'use inline';
  const letter = LETTER_BY_BYTE[byte]!;
  bytes[out] = Char.Backslash;
  bytes[out + 1] = letter || Char.LowerU;
  return letter === 0 ? writeHexByte(byte, writeHexByte(0, out + 2)) : out + 2;
}

/** Writes bytes as Avro's JSON does, a code point for each. */
export function writeLatin1(slot: number, quote: number): number {
  let out = quote + 1;
  bytes[quote] = Char.Quote;
  for (let position = tape[slot]!; position < tape[slot + 1]!; position++) {
    const byte = bytes[position]!;
    out = markSpecial(byte | 0x41414100) === 0 ? writeCodePoint(byte, out) : writeEscape(byte, out);
    checkOutput(out);
  }
  bytes[out] = Char.Quote;
  return out + 1;
}

/** Replaces the text in `slot` by a byte for each code point, and tells whether all of them fit one. */
export function decodeLatin1(slot: number): boolean {
  let out = state.scratchTop;
  for (let position = tape[slot]!; position < tape[slot + 1]!; position++) {
    const byte = bytes[position]!;
    if (byte > 0xc3) return false;
    bytes[out++] = byte < 0x80 ? byte : (byte << 6) | (bytes[++position]! & 0x3f);
  }
  keepScratch(slot, state.scratchTop, out);
  return true;
}
