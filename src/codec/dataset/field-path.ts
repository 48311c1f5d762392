/** Finds a field, however deep in records, on the tape. */
import { BRANCH, PRESENT, tape, ZERO_SLOT } from '../arena.js';
import { type FieldNode, Kind, type Node } from '../node.js';

export const NULL_SLOT = -1;

/** The fields that the indexes lead through, and the type of the last, inside any union with null. */
export function pathTo(record: Node, indexes: readonly number[]): { steps: FieldNode[]; node: Node } {
  let node = record;
  const steps = indexes.map((index) => {
    const field = node.fields[index]!;
    node = field.node.branches.find((branch) => branch.node.kind !== Kind.Null)?.node ?? field.node;
    return field;
  });
  return { steps, node };
}

/** The field's slot, or `NULL_SLOT` if the field or a record on the way to it is null or unset. */
export function slotAt(steps: readonly FieldNode[], record: number): number {
  let slot = record;
  for (let index = 0; index < steps.length; index++) {
    const field = steps[index]!;
    slot = tape[slot]! + field.offset;
    if (field.number !== 0 && tape[slot + PRESENT] === 0) {
      if (field.hasPresence) return NULL_SLOT;
      slot = ZERO_SLOT;
    }
    const { node } = field;
    if (node.kind === Kind.Null || (node.kind === Kind.Union && tape[slot + BRANCH] === node.nullBranch))
      return NULL_SLOT;
  }
  return slot;
}
