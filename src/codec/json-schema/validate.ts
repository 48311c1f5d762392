/** Validates JSON text where it lies. Each function returns where the value ends, or `INVALID` with `violation` set. */
import { bytes, state, TEMP_SLOT } from '../arena.js';
import { requireCompleteNumber, skipValue } from '../json/scanner.js';
import { readString } from '../json/string.js';
import { syntaxFault } from '../json/syntax-fault.js';
import { Char, tokenAt } from '../json/tokens.js';
import { Token } from '../node.js';
import { scanNumber, scanned } from '../text/number.js';
import { validateArray } from './arrays.js';
import { resetBudget } from './budget.js';
import type { Check } from './check.js';
import { type Evaluated, resetDynamicScope, validateComposite } from './composite.js';
import { validateObject } from './objects.js';
import { checkListed, checkNumber, checkString, checkWhole } from './scalars.js';
import { INVALID, violate, violationFault } from './violation.js';

export function beginValidation(recordStart: number): void {
  resetBudget(recordStart);
  resetDynamicScope();
}

/** Returns where the record ends, and throws at its first fault. */
export function validateRecord(check: Check, start: number): number {
  const { depthLeft, tapeTop, scratchTop } = state;
  beginValidation(start);
  const end = validate(check, start, undefined);
  if (end === INVALID) throw violationFault(start, depthLeft);
  state.tapeTop = tapeTop;
  state.scratchTop = scratchTop;
  return end;
}

export function validate(check: Check, start: number, evaluated: Evaluated): number {
  return check.isComposite ? validateComposite(check, start, evaluated) : validateAlone(check, start, evaluated);
}

/** For a member or an item. The loops over those use it directly, so that it is expanded in them. */
export function validatePart(check: Check, start: number): number {
  'use inline';
  if (check.isComposite) return validateComposite(check, start, undefined);
  return validateOwnKeywords(check, start, undefined);
}

/** Leaves out the subschemas that apply to the same value. */
export function validateAlone(check: Check, start: number, evaluated: Evaluated): number {
  return validateOwnKeywords(check, start | 0, evaluated);
}

function validateOwnKeywords(check: Check, start: number, evaluated: Evaluated): number {
  'use inline';
  const token = tokenAt(start);
  if ((check.tokens & (1 << token)) === 0) return refuseType(check, start);
  const isRuled = (check.ruledTokens & (1 << token)) !== 0;
  if (token === Token.String) {
    const stringEnd = readString(start, TEMP_SLOT);
    return isRuled ? checkString(check, start, stringEnd) : stringEnd;
  }
  if (token === Token.Number) {
    const numberEnd = scanNumber(start);
    if (numberEnd < 0 || numberEnd === state.end) requireCompleteNumber(numberEnd);
    const isDigitsAlone = scanned.lastDigitExponent === 0 && scanned.digitsEnd === numberEnd;
    if (!isDigitsAlone && check.isInteger && checkWhole(check, start, numberEnd) === INVALID) return INVALID;
    return isRuled ? checkNumber(check, start, numberEnd) : numberEnd;
  }
  return isRuled ? validateOther(check, start, evaluated) : skipValue(start);
}

function validateOther(check: Check, start: number, evaluated: Evaluated): number {
  let end: number;
  if (bytes[start] === Char.OpenBrace) end = validateObject(check, start, evaluated);
  else if (bytes[start] === Char.OpenBracket) end = validateArray(check, start, evaluated);
  else end = skipValue(start);
  return end === INVALID || check.valueSets.length === 0 ? end : checkListed(check, start, end);
}

export function refuseType(check: Check, start: number): number {
  if (tokenAt(start) === Token.Invalid) throw syntaxFault('a value', start);
  return violate(check, 'type', start, start);
}
