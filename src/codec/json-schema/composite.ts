/** The keywords that apply further subschemas to the same value. */
import { ascend, bytes, descend, state } from '../arena.js';
import { nextMember, readKey, skipSpace, skipValue } from '../json/scanner.js';
import { Char, tokenAt } from '../json/tokens.js';
import { Token } from '../node.js';
import { enterSubschema, leaveSubschema, spend } from './budget.js';
import type { Check } from './check.js';
import { validateUnnamed } from './objects.js';
import { refuseType, validate, validateAlone } from './validate.js';
import { INVALID, type Violation, violate, violation } from './violation.js';

/** Where the members or items start that a subschema has evaluated. Absent unless an `unevaluated…` keyword asks. */
export type Evaluated = Set<number> | undefined;

/** Valid so far, but nothing has read the value to its end. */
const UNREAD = 0;
const APPLICATION_STEPS = 16;

/** The anchors of the resources that validation is within, outermost first. */
const dynamicScope: Map<string, Check>[] = [];

export function resetDynamicScope(): void {
  if (dynamicScope.length > 0) dynamicScope.length = 0;
}

/** Validates a value that something else reads too, and charges for that. An invalid one leaves nothing behind. */
export function applyAgain(check: Check, start: number, evaluated: Evaluated): number {
  const { depthLeft, tapeTop, scratchTop } = state;
  const own = evaluated && new Set<number>();
  enterSubschema(start);
  const end = validate(check, start, own);
  leaveSubschema();
  state.depthLeft = depthLeft;
  state.tapeTop = tapeTop;
  state.scratchTop = scratchTop;
  const reached = end === INVALID ? violation.reached : end;
  spend(APPLICATION_STEPS * (1 + (own?.size ?? 0)) + reached - start, reached);
  if (own !== undefined && end !== INVALID) for (const position of own) evaluated!.add(position);
  return end;
}

export function validateComposite(check: Check, start: number, outer: Evaluated): number {
  const token = tokenAt(start);
  if ((check.tokens & (1 << token)) === 0) return refuseType(check, start);
  const { dynamicAnchors } = check;
  const opensScope = dynamicAnchors !== undefined && !dynamicScope.includes(dynamicAnchors);
  if (opensScope) dynamicScope.push(dynamicAnchors);
  let unevaluated: Check | undefined;
  if (token === Token.Object) unevaluated = check.unevaluatedProperties;
  if (token === Token.Array) unevaluated = check.unevaluatedItems;
  const evaluated = unevaluated ? new Set<number>() : outer;

  // Passing over a value at each level of a recursive union would take time quadratic in its depth.
  const hasOwnRules = token === Token.Number || (check.ruledTokens & (1 << token)) !== 0;
  let end = hasOwnRules ? validateAlone(check, start, evaluated) : UNREAD;
  if (end !== INVALID) end = applyInPlace(check, start, end, evaluated);
  if (end !== INVALID && unevaluated) end = validateUnevaluated(check, unevaluated, start, evaluated!, outer);
  if (opensScope) dynamicScope.pop();
  return end === UNREAD ? skipValue(start) : end;
}

function applyInPlace(check: Check, start: number, knownEnd: number, evaluated: Evaluated): number {
  const { allOf, anyOf, oneOf } = check;
  let end = knownEnd;
  for (let index = 0; index < allOf.length && end !== INVALID; index++)
    end = applyAgain(allOf[index]!, start, evaluated);
  if (end !== INVALID && check.dynamicTarget) end = applyAgain(dynamicTargetOf(check), start, evaluated);
  if (end !== INVALID && anyOf.length > 0) end = applyUnion(check, 'anyOf', anyOf, start, evaluated);
  if (end !== INVALID && oneOf.length > 0) end = applyUnion(check, 'oneOf', oneOf, start, evaluated);
  if (end !== INVALID && check.not) {
    const forbiddenEnd = applyAgain(check.not, start, undefined);
    if (forbiddenEnd !== INVALID) return violate(check, 'not', start, forbiddenEnd);
  }
  if (end === INVALID || check.if === undefined) return end;
  const consequence = applyAgain(check.if, start, evaluated) === INVALID ? check.ifFalse : check.ifTrue;
  return consequence ? applyAgain(consequence, start, evaluated) : end;
}

function dynamicTargetOf({ schema, dynamicTarget }: Check): Check {
  const anchor = schema.dynamicRef?.anchor;
  if (anchor === undefined) return dynamicTarget!;
  return dynamicScope.find((anchors) => anchors.has(anchor))?.get(anchor) ?? dynamicTarget!;
}

function applyUnion(
  check: Check,
  keyword: 'anyOf' | 'oneOf',
  branches: Check[],
  start: number,
  evaluated: Evaluated,
): number {
  const tokenBit = 1 << tokenAt(start);
  let end = INVALID;
  let nearest: Violation | undefined;
  let tried = 0;
  spend(branches.length, start);
  for (let index = 0; index < branches.length; index++) {
    if ((branches[index]!.tokens & tokenBit) === 0) continue;
    tried++;
    const branchEnd = applyAgain(branches[index]!, start, evaluated);
    if (branchEnd === INVALID) {
      if (nearest === undefined || violation.reached > nearest.reached) nearest = { ...violation };
    } else if (keyword === 'oneOf' && end !== INVALID) {
      return violate(check, keyword, start, end, ', which fits several');
    } else {
      end = branchEnd;
      if (keyword === 'anyOf' && evaluated === undefined) break;
    }
  }
  // Where only one branch is for this kind of value, its own violation says the most.
  if (end !== INVALID || tried === 1) return end;
  violate(check, keyword, start, nearest?.reached ?? start);
  violation.nearest = nearest?.nearest ?? nearest;
  return INVALID;
}

function validateUnevaluated(
  owner: Check,
  check: Check,
  start: number,
  evaluated: Set<number>,
  outer: Evaluated,
): number {
  const isObject = bytes[start] === Char.OpenBrace;
  const closer = isObject ? Char.CloseBrace : Char.CloseBracket;
  descend();
  let position = skipSpace(start + 1);
  while (bytes[position] !== closer) {
    if (isObject) position = readKey(position);
    outer?.add(position);
    let end: number;
    if (evaluated.has(position)) end = skipValue(position);
    else end = isObject ? validateUnnamed(owner, check, position) : validate(check, position, undefined);
    if (end === INVALID) return INVALID;
    spend(end - position, end);
    position = nextMember(end, closer);
  }
  ascend();
  return position + 1;
}
