import { didYouMean } from '../../base/hints.js';
import { pairFields } from '../../schema/field-pairs.js';
import { describeType, type RecordType } from '../../schema/model.js';
import {
  allocate,
  allocateAbsent,
  ascend,
  BRANCH,
  descend,
  Loss,
  noteLoss,
  PRESENT,
  SLOT_WORDS,
  tape,
  ZERO_SLOT,
} from '../arena.js';
import { Fault, inField } from '../fault.js';
import { claimOneof, readDefault } from '../json/read-record.js';
import { type FieldNode, Kind, type Node } from '../node.js';
import { requireOwnFields } from '../protobuf/required.js';
import { isSet } from '../protobuf/writer.js';
import { crossesFormats, type Direction, type Linker, mismatch, refusal, runStep, type Step } from './step.js';
import { unexpectedNull } from './unions.js';

/** How one field of the target gets its value. */
interface Binding {
  readonly target: FieldNode;
  /** Where the source's field lies in its block. A step that needs none ignores it. */
  readonly sourceOffset: number;
  readonly step: Step;
  /** In place of `step`, when the source is a Protobuf field that is not set. */
  readonly whenUnset: Step | undefined;
}

interface Pairing extends Direction {
  readonly source: Node;
  readonly target: Node;
  readonly bindings: Binding[];
  /** The source's fields that the target has no place for. */
  readonly unused: FieldNode[];
}

export function linkRecords(linker: Linker, source: Node, target: Node): Step {
  const origins = originsOf(source, target);
  const used = new Set(origins);
  const unused = source.fields.filter((field) => !used.has(field) && field.node.kind !== Kind.Null);
  if (crossesFormats(linker) && origins.length > 0 && unused.length > 0 && !origins.some(Boolean))
    throw mismatch(source, target);

  const bindings = target.fields.flatMap((field, index): Binding[] => {
    const origin = origins[index];
    try {
      const step = origin ? linkFields(linker, origin, field) : stepForMissing(linker, source, field);
      if (!step) return [];
      const whenUnset = origin && linker.fromProtobuf ? stepForUnset(linker, origin, step, field) : undefined;
      return [{ target: field, sourceOffset: origin?.offset ?? 0, step, whenUnset }];
    } catch (error) {
      throw inField(error, field.name);
    }
  });
  const { fromProtobuf, toProtobuf } = linker;
  const pairing: Pairing = { source, target, bindings, unused, fromProtobuf, toProtobuf };
  return (from, to) => resolveFields(pairing, from, to);
}

function resolveFields(pairing: Pairing, from: number, to: number): void {
  const { target, bindings } = pairing;
  const sourceBlock = tape[from]!;
  const block = pairing.toProtobuf ? allocateAbsent(target.blockWords) : allocate(target.blockWords);
  let index = 0;
  // The depth is checked again, since the reader saw a message that is held in bytes as flat.
  descend();
  try {
    for (; index < bindings.length; index++) {
      const { target: field, sourceOffset, step, whenUnset } = bindings[index]!;
      const value = sourceBlock + sourceOffset;
      const slot = block + field.offset;
      if (whenUnset !== undefined && tape[value + PRESENT] === 0) whenUnset(value, slot);
      else runStep(step, value, slot);
      if (field.oneofOffset !== 0 && tape[slot + PRESENT] !== 0) claimOneof(target, field, block, undefined);
    }
  } catch (error) {
    throw inField(error, bindings[index]!.target.name);
  }
  ascend();
  if (target.hasRequiredFields) requireOwnFields(target, block);
  if (pairing.fromProtobuf) noteLeftOut(pairing.source, pairing.unused, sourceBlock);
  tape[to] = block;
}

export const NO_FIELDS: FieldNode[] = [];

/** Notes when a message holds unknown fields, or sets one of `fields`. */
export function noteLeftOut(message: Node, fields: FieldNode[], block: number): void {
  'use inline';
  if (tape[block + message.unknownOffset + PRESENT] !== 0) noteLoss(Loss.UnknownFields | Loss.Unresolved);
  for (let index = 0; index < fields.length; index++)
    if (isSet(fields[index]!, block + fields[index]!.offset)) noteLoss(Loss.Unresolved);
}

/** For each of the target's fields, the source's field that gives its value, if any. */
export function originsOf(source: Node, target: Node): (FieldNode | undefined)[] {
  const indexes = pairFields(source.type as RecordType, target.type as RecordType);
  return indexes.map((index) => (index === undefined ? undefined : source.fields[index]));
}

function linkFields(linker: Linker, source: FieldNode, target: FieldNode): Step {
  if (linker.toProtobuf && !linker.fromProtobuf) return intoProtobufField(linker, source.node, target);
  const step = linker.link(source.node, target.node);
  if (!linker.toProtobuf) return step;
  return (from, to) => {
    runStep(step, from, to);
    tape[to + PRESENT] = 1;
  };
}

function stepForUnset(linker: Linker, source: FieldNode, step: Step, target: FieldNode): Step {
  return linker.toProtobuf ? () => {} : fromUnsetField(source, step, target.node, defaultStep(target));
}

/** Sets a Protobuf field from an Avro value, or leaves it unset for null. */
export function intoProtobufField(linker: Linker, source: Node, target: FieldNode): Step {
  if (source.kind === Kind.Null) return () => {};
  const step = linker.link(source, target.node);
  const { nullBranch } = source;
  return (from, to) => {
    if (nullBranch < 0 || tape[from + BRANCH] !== nullBranch) {
      runStep(step, from, to);
      tape[to + PRESENT] = 1;
    } else if (!target.hasPresence) {
      // Readers will see zero or an empty list in place of the null.
      noteLoss(Loss.Value);
    }
  };
}

/** An unset field becomes its type's zero if it has no presence. Otherwise it becomes null or, failing that, a default. */
export function fromUnsetField(source: FieldNode, step: Step, target: Node, targetDefault?: Step): Step {
  if (!source.hasPresence) return (_, to) => step(ZERO_SLOT, to);
  if (target.nullBranch >= 0) return nullStep(target);
  if (targetDefault) return targetDefault;
  if (source.defaultText.length === 0) return refusal(unexpectedNull(target));
  return (_, to) => {
    const value = allocate(SLOT_WORDS);
    readDefault(source, value);
    step(value, to);
  };
}

export function nullStep({ nullBranch }: Node): Step {
  return (_, to) => {
    tape[to + BRANCH] = nullBranch;
  };
}

function defaultStep(field: FieldNode): Step | undefined {
  if (field.defaultText.length === 0 && field.node.kind !== Kind.Null) return undefined;
  return field.defaultsToNull ? nullStep(field.node) : (_, to) => readDefault(field, to);
}

/** The step for a field of the target that the source lacks. A Protobuf target needs none, as the field stays unset. */
function stepForMissing(linker: Linker, source: Node, field: FieldNode): Step | undefined {
  if (linker.toProtobuf && field.field.protobuf?.presence !== 'required') return undefined;
  const step = linker.toProtobuf ? undefined : defaultStep(field);
  if (step) return step;
  const cure =
    didYouMean(
      field.name,
      source.fields.map(({ name }) => name),
    ) || ', and the target schema gives it no default';
  throw new Fault('schema_mismatch', `${describeType(source.type)} has no field \`${field.name}\`${cure}`);
}
