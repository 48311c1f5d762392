import { memoized } from '../../base/memoized.js';
import type { Type } from '../../schema/model.js';
import { nodeOf } from '../compile.js';
import { Kind, Node } from '../node.js';
import { originsOf } from './records.js';

const BYTES: Type = { kind: 'bytes' };

/** The parts of an Avro record, with those skipped that none of the Avro records in `targets` has a field for. */
export function projectedParts(source: Node, targets: Node[]): Node[] {
  const isProjection = (target: Node): boolean => target !== source && target.form === Kind.Record;
  if (targets.length === 0 || !targets.every(isProjection)) return source.parts;
  return targets
    .map((target) => partsFor(source)(target))
    .reduce((parts, others) => parts.map((part, index) => (part === source.parts[index] ? part : others[index]!)));
}

const partsFor = memoized((source: Node) =>
  memoized((target: Node): Node[] => {
    const used = new Set(originsOf(source, target));
    return source.fields.map((field) => (used.has(field) ? field.node : unchecked(field.node)));
  }),
);

/** Reading a number, or text as bytes, takes less time than the call that would skip it. */
function unchecked(node: Node): Node {
  if (node.kind === Kind.String) return nodeOf(BYTES);
  if (node.kind < Kind.Record) return node;
  const standIn = new Node(node.kind === Kind.Union ? Kind.Union : Kind.Skipped, node.type);
  standIn.parts = [node];
  standIn.branches = node.branches.map((branch) => ({ ...branch, node: unchecked(branch.node) }));
  standIn.nullBranch = node.nullBranch;
  return standIn;
}
