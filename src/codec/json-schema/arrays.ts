import { ascend, bytes, descend } from '../arena.js';
import { nextMember, skipSpace, skipValue } from '../json/scanner.js';
import { Char } from '../json/tokens.js';
import { spend } from './budget.js';
import { canonicalAt } from './canonical.js';
import type { Check } from './check.js';
import { applyAgain, type Evaluated } from './composite.js';
import { CANONICAL_STEPS } from './scalars.js';
import { validatePart } from './validate.js';
import { INVALID, violate } from './violation.js';

export function validateArray(check: Check, start: number, evaluated: Evaluated): number {
  const { prefixItems, items, contains } = check;
  const distinct = check.hasUniqueItems ? new Set<string>() : undefined;
  let count = 0;
  let contained = 0;
  descend();
  let position = skipSpace(start + 1);
  for (; bytes[position] !== Char.CloseBracket; count++) {
    const itemCheck = count < prefixItems.length ? prefixItems[count] : items;
    let end: number;
    if (itemCheck === undefined) {
      end = skipValue(position) | 0;
    } else {
      end = validatePart(itemCheck, position) | 0;
      if (end === INVALID) return INVALID;
      evaluated?.add(position);
    }
    if (contains !== undefined && applyAgain(contains, position, undefined) !== INVALID) {
      contained++;
      if (check.schema.draft >= 2020) evaluated?.add(position);
    }
    if (distinct !== undefined && isRepeated(distinct, position, end))
      return violate(check, 'uniqueItems', position, end);
    position = nextMember(end, Char.CloseBracket);
  }
  ascend();
  if (count < check.minItems) return violate(check, 'minItems', start, position);
  if (count > check.maxItems) return violate(check, 'maxItems', start, position);
  if (contains === undefined) return position + 1;
  const { minContains = 1, maxContains = count } = check.schema;
  if (contained < minContains) return violate(check, 'minContains', start, position);
  return contained > maxContains ? violate(check, 'maxContains', start, position) : position + 1;
}

function isRepeated(earlier: Set<string>, start: number, end: number): boolean {
  spend(CANONICAL_STEPS * (end - start), end);
  const { size } = earlier;
  return earlier.add(canonicalAt(start)).size === size;
}
