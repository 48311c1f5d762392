/** JSON's syntax, apart from any schema. A zero byte stands at the record's end, so nothing here tests for it. */
import { ascend, bytes, descend, state, TEMP_SLOT } from '../arena.js';
import { type Fault, limitFault } from '../fault.js';
import { Literal, startsWith } from '../literal.js';
import { Token } from '../node.js';
import { scanNumber } from '../text/number.js';
import { readString } from './string.js';
import { syntaxFault } from './syntax-fault.js';
import { Char, tokenAt } from './tokens.js';

export const NULL = new Literal('null');
export const TRUE = new Literal('true');
export const FALSE = new Literal('false');

export function skipSpace(start: number): number {
  'use inline';
  // V8 pads the start of a loop, so it pays not to enter one.
  if (bytes[start]! > Char.Space) return start;
  let position = start;
  while (isSpace(bytes[position]!)) position++;
  return position;
}

function isSpace(byte: number): boolean {
  'use inline';
  return byte === Char.Space || byte === Char.Newline || byte === Char.Return || byte === Char.Tab;
}

/** Moves from the end of a member or an item to the start of the next one, or to `closer`. */
export function nextMember(start: number, closer: Char.CloseBrace | Char.CloseBracket): number {
  'use inline';
  const comma = bytes[start] === Char.Comma ? start : skipSpace(start);
  if (bytes[comma] !== Char.Comma) {
    if (bytes[comma] !== closer) throw separatorFault(comma, closer);
    return comma;
  }
  const next = skipSpace(comma + 1);
  if (bytes[next] === closer) throw separatorFault(comma, closer);
  return next;
}

function separatorFault(position: number, closer: number): Fault {
  if (bytes[position] === Char.Comma) return syntaxFault('more after the comma', skipSpace(position + 1));
  return syntaxFault(`\`,\` or \`${String.fromCharCode(closer)}\``, position);
}

/** Reads a key into `TEMP_SLOT`, and returns where its value starts. */
export function readKey(start: number): number {
  if (bytes[start] !== Char.Quote) throw syntaxFault('a key in double quotes', start);
  const colon = skipSpace(readString(start, TEMP_SLOT));
  if (bytes[colon] !== Char.Colon) throw syntaxFault('`:`', colon);
  return skipSpace(colon + 1);
}

export function skipKeyword(keyword: Literal, start: number): number {
  'use inline';
  if (!startsWith(start, keyword)) throw keywordFault(keyword, start);
  return start + keyword.length;
}

function keywordFault({ length }: Literal, start: number): Fault {
  const isCut = start <= state.end && start + length > state.end && state.isOpenEnded;
  return syntaxFault('a value', isCut ? state.end : start);
}

/** Leaves the number in `scanned`. */
export function skipNumber(start: number): number {
  const end = scanNumber(start);
  requireCompleteNumber(end);
  return end;
}

/** Refuses a number that is malformed or may be cut off. `end` is what `scanNumber` returned. */
export function requireCompleteNumber(end: number): void {
  if (end < 0) throw syntaxFault('a number with no leading zero, and digits after each sign', ~end);
  // Outside all brackets, nothing has to follow a number.
  if (end === state.end && state.isOpenEnded && state.depthLeft < state.limits.maxDepth)
    throw syntaxFault('the end of the number', end);
}

export function skipValue(start: number): number {
  switch (tokenAt(start)) {
    case Token.Null:
      return skipKeyword(NULL, start);
    case Token.Boolean:
      return skipKeyword(bytes[start] === Char.LowerT ? TRUE : FALSE, start);
    case Token.Number:
      return skipNumber(start);
    case Token.String: {
      const { scratchTop } = state;
      const end = readString(start, TEMP_SLOT);
      state.scratchTop = scratchTop;
      return end;
    }
    case Token.Array:
      return skipMembers(start, Char.CloseBracket);
    case Token.Object:
      return skipMembers(start, Char.CloseBrace);
    default:
      throw syntaxFault('a value', start);
  }
}

function skipMembers(start: number, closer: Char.CloseBrace | Char.CloseBracket): number {
  descend();
  let position = skipSpace(start + 1);
  for (; bytes[position] !== closer; position = nextMember(position, closer)) {
    position = skipValue(closer === Char.CloseBrace ? readKey(position) : position);
  }
  ascend();
  return position + 1;
}

/** Charges for input that will be read again. Nested look-ahead is quadratic, so a record gets a budget for it. */
export function chargeLookahead(byteCount: number): void {
  state.lookaheadLeft -= byteCount;
  if (state.lookaheadLeft < 0) throw limitFault('the search for union branches and `@type` keys', 'maxRecordBytes');
}

/** Passes over a value that will be read again. */
export function lookPast(start: number): number {
  const end = skipValue(start);
  chargeLookahead(end - start);
  return end;
}
