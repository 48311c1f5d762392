/** The rules for `allOf`, `anyOf` and `oneOf`. */
import type { Incompatibility } from '../../incompatibility.js';
import { finding, type ShapeComparison } from './comparison.js';
import { followed, type JsonShape, placeIn } from './shape.js';

const KEEP_BRANCHES = "keep each of the writer's branches, and change a branch only so that it accepts more";

/** Where a branch was meant to match, what is wrong inside it helps more than "no branch". */
function nearestCauses(
  pairs: [reader: JsonShape, writer: JsonShape][],
  comparison: ShapeComparison,
): Incompatibility[] {
  const nearest = pairs.find(([reader, writer]) => followed(reader).kind === followed(writer).kind);
  return nearest ? comparison.compare(...nearest) : [];
}

/** For a pair of which one side has branches. The result is undefined if no branch settles it, or says what is wrong. */
export function compareWithBranches(
  reader: JsonShape,
  writer: JsonShape,
  comparison: ShapeComparison,
): Incompatibility[] | undefined {
  const { branches = [], kind } = reader.branches ? reader : writer;
  const needsOneBranch = branches.length === 1 || (reader.branches ? kind !== 'allOf' : kind === 'allOf');
  if (!needsOneBranch) return undefined;
  const pairs = branches.map((branch): [JsonShape, JsonShape] =>
    reader.branches ? [branch, writer] : [reader, branch],
  );
  if (pairs.some((pair) => comparison.compare(...pair).length === 0)) return [];
  const causes = nearestCauses(pairs, comparison);
  return causes.length > 0 ? causes : undefined;
}

export function compareBranches(reader: JsonShape, writer: JsonShape, comparison: ShapeComparison): Incompatibility[] {
  const place = placeIn(reader);
  if (!mayReplace(reader, writer)) {
    const description = `the reader combines its branches by ${reader.kind} and the writer by ${writer.kind}`;
    return finding('COMBINED_TYPE_CHANGED', place, description, 'combine them in the same way in both schemas');
  }
  const [read, written] = [distinctBranches(reader, comparison), distinctBranches(writer, comparison)];
  const findings: Incompatibility[] = [];
  if (read.size > written.size && reader.kind === 'allOf') {
    const description = `a value must meet ${read.size} schemas for the reader, and only ${written.size} for the writer`;
    findings.push(...finding('PRODUCT_TYPE_EXTENDED', place, description, 'leave out the further constraint'));
  }
  if (read.size < written.size && writer.kind !== 'allOf') {
    const description = `the writer has ${written.size} branches, and the reader only ${read.size}`;
    findings.push(...finding('SUM_TYPE_NARROWED', place, description, KEEP_BRANCHES));
  }
  const unmatched = unmatchedBranches(read, written, comparison);
  if (unmatched.length === 0) return findings;
  const description = "the writer's branches cannot each be paired with one of the reader's that accepts it";
  return [
    ...nearestCauses(unmatched, comparison),
    ...findings,
    ...finding('COMBINED_TYPE_SUBSCHEMAS_CHANGED', place, description, KEEP_BRANCHES),
  ];
}

function mayReplace(reader: JsonShape, writer: JsonShape): boolean {
  if (reader.kind === writer.kind || reader.kind === 'anyOf') return true;
  const [readsOne, writesOne] = [reader.branches?.length === 1, writer.branches?.length === 1];
  return (writesOne && (readsOne || reader.kind === 'oneOf')) || (readsOne && writer.kind === 'allOf');
}

/** The branches by the ids of their JSON. */
function distinctBranches({ branches = [] }: JsonShape, { values, budget }: ShapeComparison): Map<number, JsonShape> {
  budget.spend(branches.length);
  return new Map(branches.map((branch) => [values.idOf(branch.json), branch]));
}

/**
 * Pairs the branches one to one, by Kuhn's algorithm. The result is empty if that covers the shorter list. Otherwise it
 * pairs a branch that is left over with each that is free on the other side.
 */
function unmatchedBranches(
  read: Map<number, JsonShape>,
  written: Map<number, JsonShape>,
  comparison: ShapeComparison,
): [reader: JsonShape, writer: JsonShape][] {
  const [fewer, more] = written.size <= read.size ? [written, read] : [read, written];
  const pairOf = (one: JsonShape, other: JsonShape): [JsonShape, JsonShape] =>
    fewer === read ? [one, other] : [other, one];
  const fits = (one: JsonShape, other: JsonShape): boolean => comparison.compare(...pairOf(one, other)).length === 0;
  const partners = new Map<JsonShape, JsonShape>();
  const free = new Set(more.values());

  function take(one: JsonShape, other: JsonShape): true {
    partners.set(other, one);
    free.delete(other);
    return true;
  }

  function findPartner(one: JsonShape, tried: Set<JsonShape>): boolean {
    for (const other of free) if (fits(one, other)) return take(one, other);
    comparison.budget.spend(partners.size);
    for (const [other, holder] of partners) {
      if (tried.has(other) || !fits(one, other)) continue;
      if (findPartner(holder, tried.add(other))) return take(one, other);
    }
    return false;
  }

  // Unchanged branches are paired first, so that a large union costs little more than its changes.
  const changed: JsonShape[] = [];
  for (const [id, one] of fewer) {
    const same = more.get(id);
    if (same && fits(one, same)) take(one, same);
    else changed.push(one);
  }
  const leftOver = changed.find((one) => !findPartner(one, new Set()));
  return leftOver ? [...free].map((other) => pairOf(leftOver, other)) : [];
}
