import { allocate, ascend, bytes, descend, state, TEMP_SLOT, tape } from '../arena.js';
import { nextMember, readKey, skipSpace, skipValue } from '../json/scanner.js';
import { Char } from '../json/tokens.js';
import { startsWith } from '../literal.js';
import { spend } from './budget.js';
import { canonicalAt } from './canonical.js';
import type { Check, Property } from './check.js';
import { applyAgain, type Evaluated } from './composite.js';
import { matches } from './scalars.js';
import { validate, validatePart } from './validate.js';
import { INVALID, violate } from './violation.js';

export function validateObject(check: Check, start: number, evaluated: Evaluated): number {
  descend();
  const { tapeTop } = state;
  // The tape holds a bit for each named property, which is set once the object has shown it.
  const words = (check.properties.length >> 5) + 1;
  const present = allocate(words);
  tape[present] = 0;
  if (words > 1) clearWords(present, words, start);
  let previous: Property | undefined;
  let requiredCount = 0;
  let position = skipSpace(start + 1);
  while (bytes[position] !== Char.CloseBrace) {
    const keyStart = position;
    let property = previous === undefined ? check.firstProperty : previous.next;
    if (property !== undefined && startsWith(keyStart, property)) {
      position = skipSpace(keyStart + property.length);
    } else {
      position = readKey(keyStart) | 0;
      property = findProperty(check, previous);
    }

    let valueCheck: Check | undefined;
    if (property !== undefined) {
      if (isPresent(property, present)) return violate(check, 'properties', position, position);
      tape[present + (property.index >> 5)]! |= 1 << property.index;
      requiredCount += property.requiredCount;
      valueCheck = property.check;
      previous = property;
    }
    if (valueCheck === undefined || check.readsKeys) {
      position = validateMember(check, valueCheck, keyStart, position, evaluated) | 0;
    } else {
      evaluated?.add(position);
      position = validatePart(valueCheck, position) | 0;
    }
    if (position === INVALID) return INVALID;
    position = nextMember(position, Char.CloseBrace);
  }
  ascend();
  let end = position + 1;
  if (requiredCount < check.requiredCount) return refuseMissing(check, present, start, end);
  if (check.hasSetRules) end = checkPropertySet(check, present, start, end, evaluated);
  state.tapeTop = tapeTop;
  return end;
}

function clearWords(first: number, count: number, reached: number): void {
  spend(count >> 3, reached);
  for (let word = first; word < first + count; word++) tape[word] = 0;
}

function isPresent({ index }: Property, present: number): boolean {
  'use inline';
  return (tape[present + (index >> 5)]! & (1 << index)) !== 0;
}

/** Looks up the key in `TEMP_SLOT`, and expects it after `previous` from here on. */
function findProperty(check: Check, previous: Property | undefined): Property | undefined {
  const property = check.propertyByName.find(tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!)?.value;
  // One property left out is no reason to forget the order.
  if (property === undefined || property === (previous ? previous.next : check.firstProperty)?.next) return property;
  if (previous === undefined) check.firstProperty = property;
  else previous.next = property;
  return property;
}

/** For a member that `properties` does not settle alone. `named` is what that has for it. */
export function validateMember(
  check: Check,
  named: Check | undefined,
  keyStart: number,
  start: number,
  evaluated: Evaluated,
): number {
  const { propertyNames, patternProperties, additionalProperties } = check;
  if (propertyNames && applyAgain(propertyNames, keyStart, undefined) === INVALID) return INVALID;
  let end = named ? validate(named, start, undefined) : 0;
  if (end !== INVALID && patternProperties.length > 0) {
    readKey(keyStart);
    const [textStart, textEnd] = [tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!];
    for (const [pattern, patterned] of patternProperties) {
      if (end !== INVALID && matches(pattern, textStart, textEnd, start)) end = applyAgain(patterned, start, undefined);
    }
  }
  if (end === 0 && additionalProperties === undefined) return skipValue(start);
  evaluated?.add(start);
  return end === 0 ? validateUnnamed(check, additionalProperties!, start) : end;
}

/** Applies `additionalProperties` or `unevaluatedProperties`, whose `false` has an error of its own. */
export function validateUnnamed(owner: Check, check: Check, start: number): number {
  return check.tokens === 0 ? violate(owner, 'additionalProperties', start, start) : validate(check, start, undefined);
}

function refuseMissing(check: Check, present: number, start: number, end: number): number {
  const missing = check.properties.find((property) => property.requiredCount > 0 && !isPresent(property, present))!;
  spend(missing.index, end);
  return violate(check, 'required', start, end, missing.name);
}

function checkPropertySet(check: Check, present: number, start: number, end: number, evaluated: Evaluated): number {
  const { minProperties, maxProperties } = check.schema;
  if (minProperties !== undefined || maxProperties !== undefined) {
    const count = countKeys(start, end);
    if (count < (minProperties ?? 0)) return violate(check, 'minProperties', start, end);
    if (count > (maxProperties ?? count)) return violate(check, 'maxProperties', start, end);
  }
  spend(check.dependentRequired.length + check.dependentSchemas.length, end);
  for (const [property, others] of check.dependentRequired) {
    if (!isPresent(property, present)) continue;
    spend(others.length, end);
    const missing = others.find((other) => !isPresent(other, present));
    if (missing) return violate(check, 'required', start, end, missing.name);
  }
  for (const [property, dependent] of check.dependentSchemas) {
    if (isPresent(property, present) && applyAgain(dependent, start, evaluated) === INVALID) return INVALID;
  }
  return end;
}

/** A key that is repeated counts once. */
function countKeys(start: number, end: number): number {
  spend(end - start, end);
  const keys = new Set<string>();
  for (let at = skipSpace(start + 1); at < end - 1; at = nextMember(skipValue(readKey(at)), Char.CloseBrace))
    keys.add(canonicalAt(at));
  return keys.size;
}
