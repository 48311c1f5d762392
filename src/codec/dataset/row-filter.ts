/** Tests the record on the tape against a condition, without making a value of any field. */

import { createHash } from 'node:crypto';
import { groupsOf } from '../../base/lists.js';
import type { EnumType } from '../../schema/model.js';
import { bytes, doubles, ROOT_SLOT, state, tape, textOf } from '../arena.js';
import { toBigInt } from '../int64.js';
import { writeBigDecimal } from '../json/write-scalar.js';
import { Kind, type Node } from '../node.js';
import { loadMoment, Moment, writeMeaning } from '../semantic/value.js';
import { parsedSeconds, parsedTime } from '../text/iso-time.js';
import { NULL_SLOT, pathTo, slotAt } from './field-path.js';

/** The results of comparing a value with a constant. A comparison is the set of these that it accepts. */
export const LESS = 1;
export const EQUAL = 2;
export const GREATER = 4;

/** A constant in the column's own units. `hasFraction` says that the constant lies between this integer and the next. */
export type Constant =
  | { kind: 'integer'; value: bigint; hasFraction: boolean }
  | { kind: 'double'; value: number }
  /** For a record or a text that stands for a date or a time. The seconds may be infinite. */
  | { kind: 'moment'; seconds: number; nanos: number }
  /** For a decimal whose scale varies from value to value. */
  | { kind: 'decimal'; value: ExactDecimal }
  | { kind: 'bytes'; value: Uint8Array }
  /** For a text column whose few values are known: how each stands to the constant. */
  | { kind: 'orders'; value: Map<string, number> }
  /** A value that is known only by its `digestOf`, so that nothing but equality can be tested. */
  | { kind: 'digest'; value: string; salt: string; scale: number };

export interface ExactDecimal {
  digits: bigint;
  scale: number;
}

export function parseExactDecimal(text: string): ExactDecimal | undefined {
  const [, sign, whole = '', fraction = '', exponent = '0'] =
    /^([-+]?)(\d*)\.?(\d*)(?:e([-+]?\d{1,3}))?$/i.exec(text) ?? [];
  if (whole + fraction === '') return undefined;
  return { digits: BigInt(`${sign}${whole}${fraction}`), scale: fraction.length - Number(exponent) };
}

/** `fields` are the indexes on the way to the column. */
export type Test = { fields: number[] } & (
  | { op: 'null' | 'not-null' }
  | { op: 'compare'; accepts: number; constant: Constant }
);

/** A condition has no NOT, so a comparison with null can be false where SQL would call it unknown. */
export type Condition<Leaf = Test> = Leaf | { op: 'and' | 'or'; terms: Condition<Leaf>[] };

/** Tells whether the record in `slot` passes. */
export type RowFilter = (slot?: number) => boolean;

export function compileFilter(record: Node, condition: Condition): RowFilter {
  if ('terms' in condition) {
    const decisive = condition.op === 'or';
    // IN is a list of equalities of which one must hold, and NOT IN one of inequalities that all must.
    const listed = decisive ? EQUAL : LESS | GREATER;
    const groups = groupsOf(condition.terms, (term) =>
      term.op === 'compare' && term.accepts === listed && isOrdered(term.constant) ? term.fields.join() : term,
    );
    const terms = [...groups.values()].map((group) =>
      group.length === 1 ? compileFilter(record, group[0]) : compileList(record, group as [Comparing], listed),
    );
    return (slot) => {
      for (let index = 0; index < terms.length; index++) if (terms[index]!(slot) === decisive) return decisive;
      return !decisive;
    };
  }
  const { steps, node } = pathTo(record, condition.fields);
  if (condition.op !== 'compare') {
    const wantsNull = condition.op === 'null';
    return (slot = ROOT_SLOT) => (slotAt(steps, slot) === NULL_SLOT) === wantsNull;
  }
  const { accepts } = condition;
  const compare = comparer(node, condition.constant);
  return (root = ROOT_SLOT) => {
    const slot = slotAt(steps, root);
    return slot !== NULL_SLOT && (compare(slot) & accepts) !== 0;
  };
}

type Comparing = Extract<Test, { op: 'compare' }>;

/** Looks a column's value up among many constants, by halving them. */
function compileList(record: Node, tests: [Comparing, ...Comparing[]], accepts: number): RowFilter {
  const { steps, node } = pathTo(record, tests[0].fields);
  const constants = tests.map(({ constant }) => constant).sort(compareConstants);
  const comparers = constants.map((constant) => comparer(node, constant));
  return (root = ROOT_SLOT) => {
    const slot = slotAt(steps, root);
    let order = slot === NULL_SLOT ? 0 : LESS;
    for (let low = 0, high = comparers.length; low < high && (order === LESS || order === GREATER); ) {
      const middle = (low + high) >> 1;
      order = comparers[middle]!(slot);
      if (order === LESS) high = middle;
      else low = middle + 1;
    }
    return (order & accepts) !== 0;
  };
}

function isOrdered({ kind }: Constant): boolean {
  return kind !== 'digest' && kind !== 'orders';
}

/** For two constants of one column, in the order in which `comparer` sees them. */
function compareConstants(a: Constant, b: Constant): number {
  if (a.kind === 'integer' && b.kind === 'integer') return Number(a.value - b.value) || +a.hasFraction - +b.hasFraction;
  if (a.kind === 'bytes' && b.kind === 'bytes') return Buffer.compare(a.value, b.value);
  if (a.kind === 'double' && b.kind === 'double')
    return a.value - b.value || +Number.isNaN(a.value) - +Number.isNaN(b.value);
  return compareSemantic(a as SemanticConstant, b as SemanticConstant) - EQUAL;
}

/** The integer that was last read as a record of its own, such as a date's days. */
export function integerOnTape(): bigint {
  return toBigInt(ROOT_SLOT, false);
}

/** Reads an integer column of the record in a slot, to the precision of a double. Null reads as infinity. */
export function compileInteger(record: Node, fields: readonly number[]): (slot: number) => number {
  const { steps } = pathTo(record, fields);
  return (root) => {
    const slot = slotAt(steps, root);
    return slot === NULL_SLOT ? Number.POSITIVE_INFINITY : tape[slot + 1]! * 2 ** 32 + (tape[slot]! >>> 0);
  };
}

let lastDigest = { text: '', digest: '' };

/**
 * An integer counts in units of ten to the power of minus `scale`. A number has one digest whatever its type and scale,
 * since a column may widen.
 */
export function digestOf(value: bigint | number | Uint8Array, scale: number, salt: string): string {
  const spelled = typeof value === 'bigint' ? decimalText(value, scale) : value;
  const text = `${salt} ${typeof spelled === 'object' ? Buffer.from(spelled).toString('hex') : spelled}`;
  // Many tests in a row ask about the same value.
  if (text !== lastDigest.text) lastDigest = { text, digest: createHash('sha256').update(text).digest('base64') };
  return lastDigest.digest;
}

function decimalText(value: bigint, scale: number): string {
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${value < 0n ? '-' : ''}${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, '');
}

/** A value in the form that a constant of its column has. */
function valueAt(node: Node, slot: number): bigint | number | Uint8Array {
  const { type } = node;
  if (type.kind === 'enum') return Buffer.from(type.symbols[tape[slot]!]!);
  if (type.kind === 'boolean') return tape[slot] === 0 ? 0n : 1n;
  if (type.kind === 'float' || type.kind === 'double') return doubles[slot >> 1]!;
  if (type.kind === 'int' || type.kind === 'long') return toBigInt(slot, false);
  const value = Buffer.from(bytes.subarray(tape[slot]!, tape[slot + 1]!));
  return node.form === Kind.Decimal ? BigInt.asIntN(8 * value.length, BigInt(`0x0${value.toString('hex')}`)) : value;
}

function orderOf(difference: number): number {
  return difference < 0 ? LESS : difference > 0 ? GREATER : EQUAL;
}

function comparer(node: Node, constant: Constant): (slot: number) => number {
  if (constant.kind === 'double') {
    const { value } = constant;
    // As in Spark, NaN equals itself and is above all else.
    if (Number.isNaN(value)) return (slot) => (Number.isNaN(doubles[slot >> 1]) ? EQUAL : LESS);
    return (slot) => (doubles[slot >> 1]! < value ? LESS : doubles[slot >> 1] === value ? EQUAL : GREATER);
  }
  if (constant.kind === 'digest') {
    const { value, salt, scale } = constant;
    if (node.semantic !== undefined || node.form === Kind.BigDecimal) {
      return (slot) => (semanticDigestOf(semanticValueAt(node, slot), salt) === value ? EQUAL : 0);
    }
    return (slot) => (digestOf(valueAt(node, slot), scale, salt) === value ? EQUAL : 0);
  }
  if (constant.kind === 'moment' || constant.kind === 'decimal') {
    return (slot) => compareSemantic(semanticValueAt(node, slot), constant);
  }
  if (constant.kind === 'orders') return (slot) => constant.value.get(textOf(slot)) ?? 0;
  if (constant.kind === 'bytes') {
    const { value } = constant;
    if (node.kind !== Kind.Enum) return (slot) => orderOf(compareBytes(slot, value));
    const orders = (node.type as EnumType).symbols.map((symbol) => orderOf(Buffer.from(symbol).compare(value)));
    return (slot) => orders[tape[slot]!]!;
  }
  const { value } = constant;
  const whenSame = constant.hasFraction ? LESS : EQUAL;
  if (node.form === Kind.Decimal) {
    const size = (value.toString(16).length >> 1) + 1;
    const digits = Buffer.from(
      BigInt.asUintN(8 * size, value)
        .toString(16)
        .padStart(2 * size, '0'),
      'hex',
    );
    return (slot) => {
      const difference = compareSigned(slot, digits);
      return difference === 0 ? whenSame : orderOf(difference);
    };
  }
  if (node.kind === Kind.Boolean) return (slot) => orderOf((tape[slot] === 0 ? 0 : 1) - Number(value));
  // A high word past 32 bits is only approximate, and still orders rightly.
  const high = Number(value >> 32n);
  const low = Number(BigInt.asUintN(32, value));
  return (slot) => {
    const difference = tape[slot + 1]! - high || (tape[slot]! >>> 0) - low;
    return difference === 0 ? whenSame : orderOf(difference);
  };
}

type SemanticConstant = Extract<Constant, { kind: 'moment' | 'decimal' }>;

/** Absent for a value that is no whole date, time or number, such as a partial date. */
function semanticValueAt(node: Node, slot: number): SemanticConstant | undefined {
  if ((node.semantic ?? node).form === Kind.BigDecimal) {
    const start = state.scratchTop;
    const end = node.semantic ? writeMeaning(node, slot, start) : writeBigDecimal(slot, start);
    const value = end < 0 ? undefined : parseExactDecimal(bytes.toString('latin1', start, end));
    return value && { kind: 'decimal', value };
  }
  const moment = loadMoment(node, slot);
  if (moment === Moment.Whole) return { kind: 'moment', seconds: parsedSeconds(), nanos: parsedTime.nanos };
  const seconds = moment === Moment.Infinite ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
  return moment === Moment.Other ? undefined : { kind: 'moment', seconds, nanos: 0 };
}

export function semanticDigestOf(constant: SemanticConstant | undefined, salt: string): string | undefined {
  if (constant?.kind !== 'decimal')
    return constant && digestOf(Buffer.from(`${constant.seconds} ${constant.nanos}`), 0, salt);
  const { digits, scale } = constant.value;
  return digestOf(digits * 10n ** BigInt(Math.max(-scale, 0)), Math.max(scale, 0), salt);
}

function compareSemantic(own: SemanticConstant | undefined, other: SemanticConstant): number {
  if (own?.kind === 'decimal' && other.kind === 'decimal') return compareDecimals(own.value, other.value);
  if (own?.kind !== 'moment' || other.kind !== 'moment') return 0;
  return orderOf(own.seconds === other.seconds ? own.nanos - other.nanos : own.seconds - other.seconds);
}

function compareDecimals(own: ExactDecimal, other: ExactDecimal): number {
  const scale = Math.max(own.scale, other.scale);
  const [first, second] = [own, other].map((one) => one.digits * 10n ** BigInt(scale - one.scale)) as [bigint, bigint];
  return first < second ? LESS : first > second ? GREATER : EQUAL;
}

function compareBytes(slot: number, other: Uint8Array): number {
  const start = tape[slot]!;
  const length = tape[slot + 1]! - start;
  for (let index = 0; index < length && index < other.length; index++) {
    const difference = bytes[start + index]! - other[index]!;
    if (difference !== 0) return difference;
  }
  return length - other.length;
}

/** Compares two integers in big-endian two's complement, each of any length. */
function compareSigned(slot: number, other: Uint8Array): number {
  const end = tape[slot + 1]!;
  const length = end - tape[slot]!;
  const fill = length > 0 && bytes[end - length]! >= 0x80 ? 0xff : 0;
  const otherFill = other[0]! >= 0x80 ? 0xff : 0;
  if (fill !== otherFill) return otherFill - fill;
  for (let place = Math.max(length, other.length); place > 0; place--) {
    const own = place > length ? fill : bytes[end - place]!;
    const difference = own - (place > other.length ? fill : other[other.length - place]!);
    if (difference !== 0) return difference;
  }
  return 0;
}
