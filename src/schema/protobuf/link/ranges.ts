import { isIdentifier } from '../names.js';
import { invalidSchema, type SourceFile } from '../source-file.js';
import type { Enum, EnumValue, Message, ProtoField } from './declarations.js';

/** Numbers that are reserved, or set aside for extensions. */
export interface NumberRange {
  first: number;
  last: number;
  use: 'reserved' | 'extension';
  /** The part of the descriptor that declares it. */
  proto: object;
}

/** Puts ranges in order, and refuses those that are empty, out of bounds or overlapping. */
export function sortRanges(file: SourceFile, ranges: NumberRange[], min: number): NumberRange[] {
  ranges.sort((a, b) => a.first - b.first);
  ranges.forEach((range, index) => {
    const previous = ranges[index - 1];
    if (range.first < min) throw invalidSchema(file, range.proto, `${range.use} numbers start at ${min}`);
    if (range.last < range.first) throw invalidSchema(file, range.proto, `${describe(range)} ends before it starts`);
    if (previous && previous.last >= range.first) {
      throw invalidSchema(file, range.proto, `${describe(range)} overlaps ${describe(previous)}`);
    }
  });
  return ranges;
}

export function findRange(sorted: readonly NumberRange[], number: number): NumberRange | undefined {
  for (let low = 0, high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    const range = sorted[middle] as NumberRange;
    if (number < range.first) high = middle;
    else if (number > range.last) low = middle + 1;
    else return range;
  }
  return undefined;
}

/** Refuses a field or an enum value whose name or number its owner has reserved. */
export function checkReserved(owner: Message | Enum, ranges: NumberRange[], members: (ProtoField | EnumValue)[]): void {
  const { file, proto } = owner;
  const names = new Set(proto.reservedName);
  if (names.size < proto.reservedName.length) throw invalidSchema(file, proto, 'a name is reserved twice');
  if (file.proto.syntax === 'editions' && !proto.reservedName.every(isIdentifier)) {
    throw invalidSchema(file, proto, 'a reserved name is not a valid name');
  }
  for (const { fullName, proto: member } of members) {
    const range = findRange(ranges, member.number);
    if (range) throw invalidSchema(file, member, `the number of ${fullName} is reserved by ${describe(range)}`);
    if (names.has(member.name)) throw invalidSchema(file, member, `the name of ${fullName} is reserved`);
  }
}

function describe({ use, first, last }: NumberRange): string {
  return `the ${use} range ${first} to ${last}`;
}
