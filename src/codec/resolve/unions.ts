import { describeType, isNamed, shortName } from '../../schema/model.js';
import { BRANCH, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { Kind, type Node } from '../node.js';
import { isNumber } from './numbers.js';
import { attempt, type Linker, mismatch, refusal, runStep, type Step } from './step.js';

/** A branch that the target cannot hold is refused only when it comes, so a nullable field reads as a required one. */
export function linkFromUnion(linker: Linker, source: Node, target: Node): Step {
  const outcomes = source.branches.map(({ node }) => attempt(() => linker.link(node, target)));
  const valueOutcomes = outcomes.filter((_, index) => index !== source.nullBranch);
  if (valueOutcomes.length > 0 && valueOutcomes.every((outcome) => outcome instanceof Fault)) throw valueOutcomes[0];
  const steps = outcomes.map((outcome, index) => {
    if (!(outcome instanceof Fault)) return outcome;
    return refusal(index === source.nullBranch ? unexpectedNull(target) : outcome);
  });
  return (from, to) => steps[tape[from + BRANCH]!]!(from, to);
}

export function unexpectedNull(target: Node): Fault {
  return new Fault('type_mismatch', `the target schema needs ${describeType(target.type)} here, found null`);
}

/** Takes the branch that is most like the source, of those that can hold it. */
export function linkToUnion(linker: Linker, source: Node, target: Node): Step {
  // Where values convert, a branch that takes the type by Avro's own rules still comes first.
  const isLastResort = (branch: Node): boolean =>
    linker.convertsValues &&
    isNumber(source) &&
    branch.kind !== Kind.Null &&
    !(isNumber(branch) && branch.kind >= source.kind);
  const candidates = target.branches
    .map((branch) => ({ branch, likeness: isLastResort(branch.node) ? 0.5 : likeness(source, branch.node, target) }))
    .filter((candidate) => candidate.likeness > 0)
    .sort((a, b) => b.likeness - a.likeness);
  let firstFault: Fault | undefined;
  for (const { branch } of candidates) {
    const step = attempt(() => linker.link(source, branch.node));
    if (step instanceof Fault) {
      firstFault ??= step;
      continue;
    }
    const { index } = branch;
    return (from, to) => {
      tape[to + BRANCH] = index;
      runStep(step, from, to);
    };
  }
  throw firstFault ?? mismatch(source, target);
}

function likeness(source: Node, branch: Node, union: Node): number {
  if ((source.kind === Kind.Null) !== (branch.kind === Kind.Null)) return 0;
  if (source.kind !== branch.kind) return source.form === branch.form ? 3 : branch.kind === Kind.Float ? 1 : 2;
  if (!isNamed(source.type) || !isNamed(branch.type))
    return source.form === branch.form && source.scale === branch.scale ? 6 : 4;
  if (source.type.name === branch.type.name || branch.type.aliases?.includes(source.type.name)) return 6;
  if (shortName(source.type.name) === shortName(branch.type.name)) return 5;
  // A type of another name matches only if it is the one branch of its kind.
  return union.branches.filter(({ node }) => node.kind === source.kind).length === 1 ? 4 : 0;
}
