import { shortestFloat } from '../../schema/float.js';
import { describeType } from '../../schema/model.js';
import { BRANCH, bytes, doubles, state, TEMP_SLOT, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { type Branch, type FieldNode, Kind, type Node, Token } from '../node.js';
import { memberForKey } from './members.js';
import { readJson } from './reader.js';
import { chargeLookahead, lookPast, NULL, nextMember, readKey, skipKeyword, skipSpace } from './scanner.js';
import { Dialect, json } from './style.js';
import { acceptedTokens, Char, tokenAt } from './tokens.js';
import { wrongKind, wrongValue } from './value-fault.js';

/** A failed attempt at a branch is charged as this many bytes of look-ahead, which take about as long. */
const ATTEMPT_COST = 64;

export function readUnion(node: Node, start: number, slot: number): number {
  const token = tokenAt(start);
  if (token === Token.Null && node.nullBranch >= 0) {
    tape[slot + BRANCH] = node.nullBranch;
    return skipKeyword(NULL, start);
  }
  const { dialect } = json.style;
  if (dialect === Dialect.Default) return readFirstFit(node, branchesForDefault(node, token), start, slot);
  const bare = node.branchesByToken[token]!;
  if (token === Token.Object) {
    const named = branchNamedBy(node, start);
    if (named && (dialect === Dialect.Avro || isWrapper(bare, start))) return readWrapped(node, named, start, slot);
  }
  if (dialect === Dialect.Avro) throw wrongValue(node, start, `; json=avro takes ${wrappedForms(node.branches)}`);
  if (bare.length === 1) return readBranch(bare[0]!, start, slot);
  if (token === Token.Object && bare.length > 0) return readBranch(chooseByKeys(node, bare, start), start, slot);
  return readFirstFit(node, bare, start, slot);
}

function readBranch(branch: Branch, start: number, slot: number): number {
  tape[slot + BRANCH] = branch.index;
  return readJson(branch.node, start, slot);
}

function wrappedForms(branches: Branch[]): string {
  return branches.map(({ name }) => (name === 'null' ? name : `{"${name}": …}`)).join(' or ');
}

function branchesForDefault(node: Node, token: Token): Branch[] {
  const prints = (branch: Branch): number => Number(acceptedTokens(branch.node.kind) === 1 << token);
  return node.branches
    .filter((branch) => acceptedTokens(branch.node.kind) & (1 << token))
    .sort((a, b) => (token === Token.String ? prints(b) - prints(a) : 0));
}

/** The branch that the first key of the object at `start` names, if it could take that key's value. Leaves the key in `TEMP_SLOT`. */
export function branchNamedBy(node: Node, start: number): Branch | undefined {
  const keyStart = skipSpace(start + 1);
  if (bytes[keyStart] === Char.CloseBrace) return undefined;
  const valueStart = readKey(keyStart);
  const branch = node.branchByName.find(tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!)?.value;
  const isOnlyReading = node.branchesByToken[Token.Object]!.length === 0 || json.style.dialect === Dialect.Avro;
  return branch && (isOnlyReading || branch.node.accepts & (1 << tokenAt(valueStart))) ? branch : undefined;
}

/** An object whose first key names a branch wraps that branch, unless a bare branch has such a key and more follow. */
function isWrapper(bare: Branch[], start: number): boolean {
  let mayBeBare = false;
  for (const { node } of bare)
    mayBeBare ||= json.style.ignoresUnknown || node.kind !== Kind.Record || memberForKey(node) !== undefined;
  return !mayBeBare || bytes[skipSpace(lookPast(firstValue(start)))] !== Char.Comma;
}

function firstValue(start: number): number {
  return readKey(skipSpace(start + 1));
}

function readWrapped(node: Node, branch: Branch, start: number, slot: number): number {
  const end = nextMember(readBranch(branch, firstValue(start), slot), Char.CloseBrace);
  if (bytes[end] !== Char.CloseBrace)
    throw wrongValue(node, start, ` that names the branch ${branch.name} and has further keys`);
  return end + 1;
}

/** How well a branch suits an object, judged by its keys and the kinds of their values. */
interface Fit {
  branch: Branch;
  unknownKeys: number;
  wrongValues: number;
  missingFields: number;
}

function isRequired(field: FieldNode): boolean {
  return !field.defaultsToNull && field.defaultText.length === 0;
}

/** Reading the object with each branch in turn would take time exponential in its depth, so only its own keys decide. */
function chooseByKeys(node: Node, branches: Branch[], start: number): Branch {
  const fits = branches.map(
    (branch): Fit => ({
      branch,
      unknownKeys: 0,
      wrongValues: 0,
      missingFields: branch.node.fields.filter(isRequired).length,
    }),
  );
  for (let at = skipSpace(start + 1); bytes[at] !== Char.CloseBrace; at = nextMember(lookPast(at), Char.CloseBrace)) {
    at = readKey(at);
    chargeLookahead(fits.length);
    for (const fit of fits) {
      const candidate = fit.branch.node;
      const field = memberForKey(candidate)?.field;
      const value = candidate.kind === Kind.Map ? candidate.items : field?.node;
      if (field && isRequired(field)) fit.missingFields--;
      if (!value) fit.unknownKeys += Number(candidate.kind === Kind.Record);
      else if (!(value.accepts & (1 << tokenAt(at)))) fit.wrongValues++;
    }
  }
  const fewestUnknown = Math.min(...fits.map((fit) => fit.unknownKeys + fit.missingFields));
  const complete = fits.filter(
    (fit) => fit.wrongValues === 0 && fit.missingFields <= 0 && (fit.unknownKeys === 0 || json.style.ignoresUnknown),
  );
  const leastIgnored = complete.filter((fit) => complete.every((other) => other.unknownKeys >= fit.unknownKeys));
  if (leastIgnored.length > 1) {
    const named = leastIgnored.map((fit) => fit.branch);
    throw new Fault(
      'ambiguous_value',
      `the object fits ${named.map(({ name }) => name).join(' and ')}; name the branch, as ${wrappedForms(named)}`,
      start,
    );
  }
  // With no fit, the nearest branch gives the most useful error.
  const [chosen, rival] =
    leastIgnored.length === 1
      ? leastIgnored
      : fits.filter((fit) => fit.unknownKeys + fit.missingFields === fewestUnknown);
  if (rival)
    throw new Fault('type_mismatch', `expected ${describeType(node.type)}, found an object whose keys fit none`, start);
  return chosen!.branch;
}

/** Takes the first branch that holds the value exactly, else the first that holds it at all. */
function readFirstFit(node: Node, branches: Branch[], start: number, slot: number): number {
  if (branches.length === 0) throw wrongKind(node, start);
  const { depthLeft, losses } = state;
  const isDefault = json.style.dialect === Dialect.Default;
  let rounding: Branch | undefined;
  for (const branch of branches) {
    try {
      state.losses = 0;
      const end = readBranch(branch, start, slot);
      if (isDefault || holdsExactly(branch, start, end, slot)) {
        state.losses |= losses;
        return end;
      }
      if (rounding === undefined || branch.node.kind === Kind.Double || branch.node.scale > rounding.node.scale)
        rounding = branch;
    } catch (error) {
      if (!(error instanceof Fault) || ['truncated_input', 'malformed_json', 'limit_exceeded'].includes(error.code))
        throw error;
      state.depthLeft = depthLeft;
      chargeLookahead(isDefault ? ATTEMPT_COST ** 2 : ATTEMPT_COST);
    }
  }
  if (rounding === undefined) throw wrongValue(node, start, ', which none of them holds');
  state.losses = losses;
  return readBranch(rounding, start, slot);
}

/** Whether the value just read from the span lost no digit on its way into `slot`. */
function holdsExactly({ node, isAlwaysWrapped }: Branch, start: number, end: number, slot: number): boolean {
  if (state.losses !== 0) return false;
  if (node.form === Kind.Bytes || node.form === Kind.Fixed) {
    // Many a short word passes for unpadded base64.
    return bytes.toString('base64', tape[slot], tape[slot + 1]) === bytes.toString('latin1', start + 1, end - 1);
  }
  if (bytes[start] === Char.Quote || (node.kind !== Kind.Float && node.kind !== Kind.Double)) return true;
  const text = bytes.toString('latin1', start, end);
  const value = doubles[slot >> 1]!;
  const shortest = node.kind === Kind.Double ? value : shortestFloat(value);
  // A large value prints with zeros for its last digits, and what a branch prints bare must come back to it.
  if (/^-?\d+$/.test(text)) return BigInt(text) === BigInt(value) || (!isAlwaysWrapped && String(shortest) === text);
  return value === Number(text) || (!isAlwaysWrapped && shortest === Number(text));
}
