/** Why a value is invalid. Most violations only rule out a branch of a union, so their words are found at the end. */

import { isLosslessNumber } from 'lossless-json';
import type { ErrorCode } from '../../base/errors.js';
import { clip, didYouMean, listSome, quote } from '../../base/hints.js';
import { bytes, state, TEMP_SLOT } from '../arena.js';
import { Fault, inEntry, inField, inItem } from '../fault.js';
import { nextMember, readKey, skipSpace, skipValue } from '../json/scanner.js';
import { Char } from '../json/tokens.js';
import { describeValue, excerptOf } from '../json/value-fault.js';
import type { Check } from './check.js';

/** What validation returns in place of a value's end. */
export const INVALID = -1;

const EXPECTED = {
  minimum: 'at least %',
  exclusiveMinimum: 'more than %',
  maximum: 'at most %',
  exclusiveMaximum: 'less than %',
  multipleOf: 'a multiple of %',
  minLength: 'a length of at least %',
  maxLength: 'a length of at most %',
  pattern: 'a match of the pattern %',
  minItems: 'no fewer items than %',
  maxItems: 'no more items than %',
  minContains: 'no fewer items that fit `contains` than %',
  maxContains: 'no more items that fit `contains` than %',
  minProperties: 'no fewer properties than %',
  maxProperties: 'no more properties than %',
  uniqueItems: 'an item that differs from those before it',
  not: 'a value that does not fit `not`',
  anyOf: 'a value that fits a branch of `anyOf`',
  oneOf: 'a value that fits exactly one branch of `oneOf`',
};

export type Keyword =
  keyof typeof EXPECTED | 'type' | 'enum' | 'const' | 'required' | 'additionalProperties' | 'properties';

export interface Violation {
  check: Check | undefined;
  keyword: Keyword;
  /** Where the value starts, and how far it was read. */
  start: number;
  reached: number;
  /** The property that is missing, or more words on a union. */
  note: string;
  /** Of a union: the violation of the branch that read furthest. */
  nearest: Violation | undefined;
}

/** The latest one. */
export const violation: Violation = {
  check: undefined,
  keyword: 'type',
  start: 0,
  reached: 0,
  note: '',
  nearest: undefined,
};

export function violate(check: Check, keyword: Keyword, start: number, reached: number, note = ''): number {
  violation.check = check;
  violation.keyword = keyword;
  violation.start = start;
  violation.reached = reached;
  violation.note = note;
  violation.nearest = undefined;
  return INVALID;
}

/** `depthLeft` is what the record began with. */
export function violationFault(recordStart: number, depthLeft: number): Fault {
  state.depthLeft = depthLeft;
  const fault = faultOf(violation, recordStart);
  if (!violation.nearest) return fault;
  const { path, detail } = faultOf(violation.nearest, recordStart);
  return faultOf(violation, recordStart, `; in the nearest branch, ${path ? `${path}: ` : ''}${detail}`);
}

function faultOf(found: Violation, recordStart: number, more = ''): Fault {
  const steps = stepsTo(found.start, recordStart);
  const [code, detail] = describe(found, steps.at(-1));
  const fault = new Fault(
    code,
    `${detail} (${clip(found.check!.schema.place, 200)} in the schema)${more}`,
    found.start,
  );
  if (found.keyword === 'required') steps.push(found.note);
  for (const step of steps.reverse()) {
    if (typeof step === 'number') inItem(fault, step);
    else if (/^[^.[\]"\s]+$/.test(step)) inField(fault, clip(step));
    else inEntry(fault, step);
  }
  return fault;
}

function describe({ check, keyword, start, note }: Violation, key: string | number | undefined): [ErrorCode, string] {
  const { schema, propertyByName } = check!;
  const expected = (what: string): string => `expected ${what}, found ${describeValue(start)}${note}`;
  switch (keyword) {
    case 'required':
      return ['missing_field', `the property ${quote(note)} is required, and is missing`];
    case 'additionalProperties': {
      const cure = didYouMean(String(key), propertyByName.texts) || '; remove it, or add it to the schema';
      return ['unknown_field', `the property ${quote(String(key))} is not allowed${cure}`];
    }
    case 'properties':
      return ['duplicate_field', 'the property is given twice'];
    case 'type':
      return ['type_mismatch', expected(schema.types?.join(' or ') ?? 'no value here')];
    case 'const':
      return ['invalid_value', expected(shown(schema.const))];
    case 'enum':
      return ['invalid_value', expected(`one of ${listSome(schema.enum!.map(shown))}`)];
    default:
      return ['invalid_value', expected(EXPECTED[keyword].replace('%', () => clip(String(schema[keyword] ?? 1))))];
  }
}

/** A value of the schema. Its numbers have lost their methods if it has crossed to a thread. */
function shown(value: unknown): string {
  if (isLosslessNumber(value)) return clip(value.value);
  return clip(JSON.stringify(value, (_key, part) => (isLosslessNumber(part) ? Number(part.value) : part)));
}

/** The keys and indexes on the way to `target`. Finding them afterwards spares valid records the cost. */
function stepsTo(target: number, recordStart: number): (string | number)[] {
  const steps: (string | number)[] = [];
  /** Returns where the value ends, or `INVALID` once the target is found. */
  function search(start: number): number {
    if (start >= target) return INVALID;
    const isObject = bytes[start] === Char.OpenBrace;
    if (!isObject && bytes[start] !== Char.OpenBracket) return skipValue(start);
    const closer = isObject ? Char.CloseBrace : Char.CloseBracket;
    let position = skipSpace(start + 1);
    for (let index = 0; bytes[position] !== closer; index++) {
      if (isObject) position = readKey(position);
      steps.push(isObject ? excerptOf(TEMP_SLOT) : index);
      const end = search(position);
      if (end === INVALID) return INVALID;
      steps.pop();
      position = nextMember(end, closer);
    }
    return position + 1;
  }
  search(recordStart);
  return steps;
}
