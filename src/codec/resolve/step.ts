import { describeType } from '../../schema/model.js';
import { allocate, BRANCH, copyWords, SLOT_WORDS, tape } from '../arena.js';
import { Fault } from '../fault.js';
import type { Node } from '../node.js';

/**
 * Fills the slot `to` with the value of the slot `from`, as the target type has it. A step that does much calls a
 * function for it, since V8 does not fold the arena's arrays into a closure.
 */
export type Step = (from: number, to: number) => void;

/** The step between types that lie on the tape alike. Parts are shared, not copied. */
export const share: Step = copyWords;

/** Runs a step. Most steps are `share`, which is done in place because it takes less time than a call. */
export function runStep(step: Step, from: number, to: number): void {
  'use inline';
  if (step === share) copyWords(from, to);
  else step(from, to);
}

export const shareUnion: Step = (from, to) => {
  tape[to + BRANCH] = tape[from + BRANCH]!;
  copyWords(from, to);
};

export function chained(first: Step, second: Step): Step {
  return (from, to) => runBoth(first, second, from, to);
}

function runBoth(first: Step, second: Step, from: number, to: number): void {
  const between = allocate(SLOT_WORDS);
  first(from, between);
  second(between, to);
}

export interface Direction {
  readonly fromProtobuf: boolean;
  readonly toProtobuf: boolean;
}

/** What the steps of one pair of schemas share while they are made. */
export interface Linker extends Direction {
  /** Numbers of any two types pair, and each value must then fit. */
  readonly convertsValues: boolean;
  /** Makes the step for a pair of types. Throws a `Fault` when no value of the one fits the other. */
  link(source: Node, target: Node): Step;
}

export function crossesFormats({ fromProtobuf, toProtobuf }: Direction): boolean {
  return fromProtobuf !== toProtobuf;
}

export function mismatch(source: Node, target: Node): Fault {
  return new Fault('schema_mismatch', `${describeType(source.type)} cannot be read as ${describeType(target.type)}`);
}

/** The step for a pair of types, or the reason that there is none. */
export function attempt(makeStep: () => Step): Step | Fault {
  try {
    return makeStep();
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}

/** A step for values that the target cannot hold, which matters only if one comes. */
export function refusal(fault: Fault): Step {
  return () => {
    throw fault.copy();
  };
}
