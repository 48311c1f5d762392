import { describeType } from '../../schema/model.js';
import { allocateAbsent, Loss, noteLoss, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { approximate, divide, division, POWERS_OF_TEN, storeProduct } from '../int64.js';
import { storeSecondsAndNanos } from '../json/read-well-known.js';
import { invalidTime } from '../json/write-well-known.js';
import { Kind, type Node } from '../node.js';
import { isTimestampInRange } from '../protobuf/well-known.js';
import { slotOrZero } from '../protobuf/writer.js';
import { holdsInfinity, infinitySign, storeInfinity } from '../semantic/infinity.js';
import { textOf } from './conflicts.js';
import { NO_FIELDS, noteLeftOut } from './records.js';
import { mismatch, type Step, share } from './step.js';

const NANO_DIGITS = 9;

/** What a temporal type measures. Types convert only within one of these. */
function measureOf({ form }: Node): Kind | undefined {
  if (form === Kind.Date || form === Kind.Time) return form;
  return form === Kind.Timestamp || form === Kind.LocalTimestamp || form === Kind.TimestampMessage
    ? Kind.Timestamp
    : undefined;
}

export function isTemporal(node: Node): boolean {
  return measureOf(node) !== undefined;
}

function doesNotFit(target: Node, why: string): Fault {
  return new Fault('invalid_value', `the target schema needs ${describeType(target.type)}, and this time ${why}`);
}

export function linkTimes(source: Node, target: Node): Step {
  if (measureOf(source) !== measureOf(target)) throw mismatch(source, target);
  if (source.kind === Kind.Record) return (from, to) => fromTimestampMessage(source, target, from, to);
  if (source.scale === target.scale) return share;
  const unitsPerSecond = POWERS_OF_TEN[source.scale]! | 0;
  const nanosPerUnit = POWERS_OF_TEN[NANO_DIGITS - source.scale]! | 0;
  return (from, to) => {
    const sign = infinitySign(source, from);
    if (sign !== 0) return convertInfinity(target, sign, to);
    divide(from, false, unitsPerSecond);
    const nanos = division.remainder * nanosPerUnit;
    try {
      if (target.kind === Kind.Record) storeTimestampMessage(target, division.quotient, nanos, to);
      else if (!storeInUnit(target, division.quotient, nanos, to)) throw doesNotFit(target, 'has finer digits');
    } catch (error) {
      throw error instanceof Fault ? new Fault(error.code, `${error.detail}: ${textOf(source, from)}`) : error;
    }
  };
}

function convertInfinity(target: Node, sign: number, to: number): void {
  if (target.kind === Kind.Record || !holdsInfinity(target)) throw doesNotFit(target, 'is infinite');
  storeInfinity(target, sign, to);
}

/** Stores a time in the target's unit, and tells whether every digit was kept. */
function storeInUnit(target: Node, seconds: number, nanos: number, to: number): boolean {
  'use inline';
  const nanosPerUnit = POWERS_OF_TEN[NANO_DIGITS - target.scale]! | 0;
  const units = (nanos / nanosPerUnit) | 0;
  if (!storeProduct(to, target.kind, seconds, POWERS_OF_TEN[target.scale]! | 0, units))
    throw doesNotFit(target, 'is out of its range');
  return units * nanosPerUnit === nanos;
}

function fromTimestampMessage(source: Node, target: Node, from: number, to: number): void {
  const block = tape[from]!;
  const secondsSlot = slotOrZero(block, source.fields[0]!);
  const seconds = approximate(secondsSlot, false);
  const nanos = tape[slotOrZero(block, source.fields[1]!)]!;
  if (!isTimestampInRange(seconds) || nanos < 0 || nanos >= 1e9) throw invalidTime('Timestamp', secondsSlot, nanos);
  if (!storeInUnit(target, seconds, nanos, to)) noteLoss(Loss.Value | Loss.Unresolved);
  noteLeftOut(source, NO_FIELDS, block);
}

function storeTimestampMessage(target: Node, seconds: number, nanos: number, to: number): void {
  if (!isTimestampInRange(seconds)) throw doesNotFit(target, 'is outside the years 1 to 9999');
  const block = allocateAbsent(target.blockWords);
  storeSecondsAndNanos(block, seconds, nanos);
  tape[to] = block;
}
