/** Text that two JSON values share exactly when JSON Schema calls them equal: `1.0` is `1`, and keys have no order. */
import { hash } from 'node:crypto';
import { isLosslessNumber } from 'lossless-json';
import { canonicalNumber } from '../../schema/json-schema/exact-number.js';
import { bytes, state, TEMP_SLOT, textOf } from '../arena.js';
import { nextMember, readKey, skipSpace, skipValue } from '../json/scanner.js';
import { readString } from '../json/string.js';
import { Char, tokenAt } from '../json/tokens.js';
import { Token } from '../node.js';

/** V8 hashes very long strings by their length alone, which would make a set of them quadratic. */
const MAX_UNHASHED_LENGTH = 1024;

function shortened(text: string): string {
  return text.length > MAX_UNHASHED_LENGTH ? `#${hash('sha256', text)}` : text;
}

const ofString = (text: string): string => shortened(JSON.stringify(text));
const ofNumber = (text: string): string => shortened(canonicalNumber(text));
const ofArray = (items: string[]): string => shortened(`[${items}]`);
const ofObject = (members: string[]): string => shortened(`{${members.sort()}}`);

/** Of a value in a schema. */
export function canonicalOf(value: unknown): string {
  if (typeof value === 'string') return ofString(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (isLosslessNumber(value)) return ofNumber(value.value);
  if (Array.isArray(value)) return ofArray(value.map(canonicalOf));
  return ofObject(Object.entries(value).map(([key, member]) => `${ofString(key)}:${canonicalOf(member)}`));
}

/** Where the value that `canonicalAt` read last ends. */
let end = 0;

/** Of a value in the input, which has been scanned and so is well formed. */
export function canonicalAt(start: number): string {
  const token = tokenAt(start);
  if (token === Token.Array || token === Token.Object) return canonicalContainer(start, token === Token.Object);
  if (token === Token.String) {
    const { scratchTop } = state;
    end = readString(start, TEMP_SLOT);
    state.scratchTop = scratchTop;
    return ofString(textOf(TEMP_SLOT));
  }
  end = skipValue(start);
  const text = bytes.toString('latin1', start, end);
  return token === Token.Number ? ofNumber(text) : text;
}

function canonicalContainer(start: number, isObject: boolean): string {
  const closer = isObject ? Char.CloseBrace : Char.CloseBracket;
  const parts: string[] = [];
  let position = skipSpace(start + 1);
  for (; bytes[position] !== closer; position = nextMember(end, closer)) {
    parts.push(isObject ? `${canonicalAt(position)}:${canonicalAt(readKey(position))}` : canonicalAt(position));
  }
  end = position + 1;
  return isObject ? ofObject(parts) : ofArray(parts);
}
