/** The parts of JSON that is validated and not typed: each value under the kind that JSON itself gives it. */
import { clip } from '../../base/hints.js';
import { bytes, TEMP_SLOT, textOf } from '../arena.js';
import { nextMember, readKey, skipSpace, skipValue } from '../json/scanner.js';
import { Char, tokenAt } from '../json/tokens.js';
import { Token } from '../node.js';
import type { Outline } from './outline.js';

const KIND_BY_TOKEN = ['JSON', 'null', 'boolean', 'number', 'string', 'array', 'object'];
const MAX_VALUE_LENGTH = 1000;

export function outlineJsonText(outline: Outline, start: number): number {
  const first = skipSpace(start);
  return tokenAt(first) === Token.Object ? addParts(outline, first) : addValue(outline, 'value', first, first);
}

function addValue(outline: Outline, name: string, start: number, valueStart: number): number {
  const token = tokenAt(valueStart);
  return outline.add(name, KIND_BY_TOKEN[token]!, start, (part) => {
    part.valueStart = valueStart;
    if (token >= Token.Array) return addParts(outline, valueStart);
    const end = skipValue(valueStart);
    part.value = clip(bytes.toString('utf8', valueStart, end), MAX_VALUE_LENGTH);
    return end;
  });
}

function addParts(outline: Outline, start: number): number {
  const isObject = tokenAt(start) === Token.Object;
  const closer = isObject ? Char.CloseBrace : Char.CloseBracket;
  let position = skipSpace(start + 1);
  for (let index = 0; bytes[position] !== closer; index++) {
    const valueStart = isObject ? readKey(position) : position;
    position = nextMember(addValue(outline, isObject ? textOf(TEMP_SLOT) : `[${index}]`, position, valueStart), closer);
  }
  return position + 1;
}
