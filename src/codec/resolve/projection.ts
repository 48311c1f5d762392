import { memoized } from '../../base/memoized.js';
import { isInItsSlot, Kind, Node } from '../node.js';
import { originsOf } from './records.js';

/** The parts of an Avro record, with those skipped that none of the Avro records in `targets` has a field for. */
export function projectedParts(source: Node, targets: Node[]): Node[] {
  const isProjection = (target: Node): boolean => target !== source && target.form === Kind.Record;
  if (targets.length === 0 || !targets.every(isProjection)) return source.parts;
  return targets
    .map((target) => partsFor(source)(target))
    .reduce((parts, others) => parts.map((part, index) => (part.kind === Kind.Skipped ? others[index]! : part)));
}

const partsFor = memoized((source: Node) =>
  memoized((target: Node): Node[] => {
    const used = new Set(originsOf(source, target));
    // Reading a number takes less time than the call that would skip it.
    return source.fields.map((field) =>
      used.has(field) || isInItsSlot(field.node) ? field.node : skipped(field.node),
    );
  }),
);

function skipped(node: Node): Node {
  const skipper = new Node(Kind.Skipped, node.type);
  skipper.parts = [node];
  return skipper;
}
