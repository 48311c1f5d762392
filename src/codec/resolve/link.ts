/**
 * Resolution: from the tape of one type to the tape of another. It serves evolution and projection within Avro, and
 * the mapping between Avro and Protobuf, so that readers and writers each know one schema only.
 */

import { memoized } from '../../base/memoized.js';
import { PairMap } from '../../schema/avro/pair-map.js';
import { allocate, ENTRY_WORDS, SLOT_WORDS, setWords, tape } from '../arena.js';
import { Fault, inEntry, inItem } from '../fault.js';
import { keyText } from '../map-keys.js';
import { Kind, type Node } from '../node.js';
import { isBoxFor, linkBox, linkUnbox } from './boxes.js';
import { conflictOf, linkConflict } from './conflicts.js';
import { linkRecords } from './records.js';
import { linkKeys, linkScalars } from './scalars.js';
import { convertsByMeaning, linkByMeaning } from './semantic.js';
import { attempt, type Linker, refusal, type Step, share, shareUnion } from './step.js';
import { linkFromUnion, linkToUnion } from './unions.js';

/** Keeps linking within the call stack. */
const MAX_LINK_DEPTH = 600;

const [resolvingSteps, convertingSteps] = [false, true].map((convertsValues) =>
  memoized((source: Node) =>
    memoized((target: Node) =>
      new PairLinker(source.form >= Kind.Message, target.form >= Kind.Message, convertsValues).link(source, target),
    ),
  ),
);

/**
 * The step between two schemas, made on first use. With `convertsValues` it takes each number that the target holds
 * exactly, even where Avro's rules refuse the types.
 */
export function stepBetween(source: Node, target: Node, convertsValues = false): Step {
  return (convertsValues ? convertingSteps : resolvingSteps)!(source)(target);
}

class PairLinker implements Linker {
  private readonly outcomes = new PairMap<Step | Fault>();
  private depth = 0;

  constructor(
    readonly fromProtobuf: boolean,
    readonly toProtobuf: boolean,
    readonly convertsValues: boolean,
  ) {}

  link(source: Node, target: Node): Step {
    if (source === target) return source.kind === Kind.Union ? shareUnion : share;
    let outcome = this.outcomes.get(source, target);
    if (!outcome) {
      if (this.depth === MAX_LINK_DEPTH)
        throw new Fault('schema_mismatch', 'the schemas are nested too deeply to match');
      // Types recurse, so the pair may come up again before its step exists.
      let finished: Step;
      this.outcomes.set(source, target, (from, to) => finished(from, to));
      this.depth++;
      outcome = attempt(() => this.makeStep(source, target));
      this.depth--;
      finished = outcome instanceof Fault ? refusal(outcome) : outcome;
      this.outcomes.set(source, target, outcome);
    }
    if (outcome instanceof Fault) throw outcome.copy();
    return outcome;
  }

  private makeStep(source: Node, target: Node): Step {
    const conflict = conflictOf(source) ?? conflictOf(target);
    if (conflict) return linkConflict(source, conflict);
    if (convertsByMeaning(source, target)) return linkByMeaning(source, target);
    if (this.toProtobuf && !this.fromProtobuf && isBoxFor(target, source)) return linkBox(this, source, target);
    if (this.fromProtobuf && !this.toProtobuf && isBoxFor(source, target)) return linkUnbox(this, source, target);
    if (source.kind === Kind.Union) return linkFromUnion(this, source, target);
    if (target.kind === Kind.Union) return linkToUnion(this, source, target);
    if (source.kind === target.kind) {
      if (source.kind === Kind.Record) return linkRecords(this, source, target);
      if (source.kind === Kind.Array) return linkArrays(this, source, target);
      if (source.kind === Kind.Map) return linkMaps(this, source, target);
    }
    return linkScalars(this, source, target);
  }
}

function linkArrays(linker: Linker, { items: source }: Node, { items: target }: Node): Step {
  const step = linker.link(source, target);
  if (step === share && source.itemWords === target.itemWords) return share;
  return (from, to) => resolveItems(step, source.itemWords, target.itemWords, from, to);
}

function resolveItems(step: Step, sourceWords: number, targetWords: number, from: number, to: number): void {
  const count = tape[from + 1]!;
  const first = allocate(count * targetWords);
  let index = 0;
  try {
    for (; index < count; index++) step(tape[from]! + index * sourceWords, first + index * targetWords);
  } catch (error) {
    throw inItem(error, index);
  }
  setWords(to, first, count);
}

function linkMaps(linker: Linker, source: Node, target: Node): Step {
  const keyStep = linkKeys(linker, source.keys, target.keys);
  const valueStep = linker.link(source.items, target.items);
  if (keyStep === share && valueStep === share) return share;
  return (from, to) => {
    const count = tape[from + 1]!;
    const first = allocate(count * ENTRY_WORDS);
    for (let offset = 0; offset < count * ENTRY_WORDS; offset += ENTRY_WORDS) {
      const entry = tape[from]! + offset;
      try {
        keyStep(entry, first + offset);
        valueStep(entry + SLOT_WORDS, first + offset + SLOT_WORDS);
      } catch (error) {
        throw inEntry(error, keyText(source, entry));
      }
    }
    setWords(to, first, count);
  };
}
