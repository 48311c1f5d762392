/**
 * Protobuf has no union, no null and no list of lists, so a message stands in: one with a single field, such as the
 * well-known wrappers, or one that is a single oneof, with a member for each branch but null.
 */

import { isNamed, shortName } from '../../schema/model.js';
import { allocateAbsent, BRANCH, PRESENT, tape } from '../arena.js';
import { type Branch, Kind, type Node } from '../node.js';
import { fromUnsetField, intoProtobufField, NO_FIELDS, noteLeftOut, nullStep } from './records.js';
import { convertsByMeaning } from './semantic.js';
import { type Linker, refusal, runStep, type Step } from './step.js';
import { unexpectedNull } from './unions.js';

function valueBranches(union: Node): Branch[] {
  return union.branches.filter(({ node }) => node.kind !== Kind.Null);
}

function haveOneName(a: Node, b: Node): boolean {
  return isNamed(a.type) && isNamed(b.type) && shortName(a.type.name) === shortName(b.type.name);
}

/** Whether `message` is only a box around a value of the Avro type `avro`. */
export function isBoxFor(message: Node, avro: Node): boolean {
  const [first] = message.fields;
  if (!first) return false;
  const branches = valueBranches(avro);
  if (branches.length > 1) {
    const isOneOneof = message.fields.every(
      ({ oneofOffset }) => oneofOffset !== 0 && oneofOffset === first.oneofOffset,
    );
    return (
      isOneOneof &&
      message.fields.length === branches.length &&
      !branches.some(({ node }) => haveOneName(node, message))
    );
  }
  const value = branches[0]?.node ?? avro;
  if (message.fields.length > 1 || value.kind === Kind.Null) return false;
  if (convertsByMeaning(message, value)) return false;
  if (value.kind === Kind.Record) return haveOneName(first.node, value) && !haveOneName(message, value);
  // Plain bytes otherwise hold the whole message.
  return value.form !== Kind.Bytes || first.node.kind === Kind.Bytes;
}

export function linkBox(linker: Linker, source: Node, box: Node): Step {
  const branches = valueBranches(source);
  const members = box.fields.map((field, index) => ({
    field,
    step: intoProtobufField(linker, branches.length > 1 ? branches[index]!.node : source, field),
  }));
  const memberByBranch = source.branches.map((branch) => members[branches.indexOf(branch)]);
  return (from, to) => {
    const block = allocateAbsent(box.blockWords);
    const member = source.kind === Kind.Union ? memberByBranch[tape[from + BRANCH]!] : members[0];
    if (member) member.step(from, block + member.field.offset);
    else if (!box.fields[0]!.hasPresence) throw unexpectedNull(box);
    tape[to] = block;
  };
}

export function linkUnbox(linker: Linker, box: Node, target: Node): Step {
  const branches = valueBranches(target);
  if (branches.length <= 1) {
    const field = box.fields[0]!;
    const step = linker.link(field.node, target);
    const whenEmpty = fromUnsetField(field, step, target);
    return (from, to) => {
      noteLeftOut(box, NO_FIELDS, tape[from]!);
      const value = tape[from]! + field.offset;
      runStep(tape[value + PRESENT] === 0 ? whenEmpty : step, value, to);
    };
  }
  const members = box.fields.map(({ node, offset }, index) => ({
    offset,
    branch: branches[index]!.index,
    step: linker.link(node, branches[index]!.node),
  }));
  const whenUnset = target.nullBranch >= 0 ? nullStep(target) : refusal(unexpectedNull(target));
  return (from, to) => {
    const block = tape[from]!;
    noteLeftOut(box, NO_FIELDS, block);
    for (const { offset, branch, step } of members) {
      if (tape[block + offset + PRESENT] === 0) continue;
      tape[to + BRANCH] = branch;
      step(block + offset, to);
      return;
    }
    whenUnset(from, to);
  };
}
