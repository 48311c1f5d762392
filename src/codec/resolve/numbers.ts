import { describeType } from '../../schema/model.js';
import { bytes, copyWords, doubles, keepScratch, state, tape, view } from '../arena.js';
import { Fault } from '../fault.js';
import { approximate, isInRange, storeProduct, toBigInt } from '../int64.js';
import { Kind, type Node } from '../node.js';
import { skipSignBytes } from '../text/decimal.js';
import { mismatch, type Step, share } from './step.js';

const MAX_INTEGER_DIGITS = 20;

export function isInteger({ kind }: Node): boolean {
  return kind >= Kind.Int && kind <= Kind.Ulong;
}

export function isNumber({ kind }: Node): boolean {
  return kind >= Kind.Int && kind <= Kind.Double;
}

function doesNotFit(value: number | bigint, target: Node): Fault {
  return new Fault(
    'invalid_value',
    `the target schema needs ${describeType(target.type)}, which cannot hold ${value} exactly`,
  );
}

/** By Avro's rules a number may only widen, unless `mayNarrow`. A value that would change is refused. */
export function linkNumbers(source: Node, target: Node, mayNarrow: boolean): Step {
  if (target.kind < source.kind && !mayNarrow) throw mismatch(source, target);
  const isUnsigned = source.kind === Kind.Ulong;
  const isWidening =
    target.kind === Kind.Double
      ? source.kind === Kind.Float
      : target.kind === Kind.Long && !isUnsigned && isInteger(source);
  if (source.kind === target.kind || isWidening) return share;

  if (isInteger(source) && isInteger(target)) {
    return (from, to) => {
      const high = tape[from + 1]!;
      if (!isInRange(target.kind, tape[from]!, isUnsigned ? high >>> 0 : high))
        throw doesNotFit(toBigInt(from, isUnsigned), target);
      copyWords(from, to);
    };
  }
  if (isInteger(source)) {
    return (from, to) => {
      const exact = approximate(from, isUnsigned);
      const value = target.kind === Kind.Float ? Math.fround(exact) : exact;
      if (value !== exact || (value | 0) !== tape[from]) throw doesNotFit(toBigInt(from, isUnsigned), target);
      doubles[to >> 1] = value;
    };
  }
  return (from, to) => {
    const value = doubles[from >> 1]!;
    copyWords(from, to);
    const fits =
      target.kind === Kind.Float
        ? Object.is(Math.fround(value), value)
        : Number.isInteger(value) && storeProduct(to, target.kind, value, 1, 0);
    if (!fits) throw doesNotFit(value, target);
  };
}

/** A step into a decimal that holds any 64-bit integer as it is, such as the one that `uint64` maps to. */
export function linkIntegerToDecimal(source: Node, target: Node): Step | undefined {
  if (target.kind !== Kind.Bytes || target.form !== Kind.Decimal) return undefined;
  if (target.scale !== 0 || target.precision < MAX_INTEGER_DIGITS) return undefined;
  return (from, to) => {
    const start = state.scratchTop;
    const high = tape[from + 1]!;
    bytes[start] = source.kind === Kind.Ulong ? 0 : high >> 31;
    view.setInt32(start + 1, high);
    view.setInt32(start + 5, tape[from]!);
    keepScratch(to, skipSignBytes(start, start + 9), start + 9);
  };
}
