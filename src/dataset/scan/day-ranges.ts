/** Lets a test of `check_in` skip the folders of `year(check_in)`, `month(check_in)` and so on. */

import { type DatePart, EPOCH_DIGITS, type EpochUnit } from '../../codec/dataset/partition-column.js';
import { EQUAL, GREATER, LESS, type Test } from '../../codec/dataset/row-filter.js';
import { daysInMonth, SECONDS_PER_DAY, toEpochDays } from '../../codec/text/calendar.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { digitsOf } from '../../schema/avro/widen.js';
import { describeType, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import { meaningOf, semanticTypeOf } from '../../schema/semantic.js';
import type { PartitionExpression } from '../partition-by.js';
import type { FolderValue } from './folder-values.js';

interface DayRange {
  /** Days since 1970, both included. */
  first: number;
  last: number;
  /** What the field counts, where it is a whole number that the partition takes for a timestamp. */
  epochUnit?: EpochUnit;
}
/** By the dotted path of the field. */
export type DayRanges = Map<string, DayRange>;

const TIME_TYPE = /^(?:date|(?:local-)?timestamp-(millis|micros|nanos))$/;
const UNIT_DIGITS: Record<string, number> = { ...EPOCH_DIGITS, nanos: 9 };

/** The days that a file's folders allow, by the dotted path of each field that they were named after. */
export function dayRangesOf(
  schema: RecordType,
  partitionBy: readonly PartitionExpression[],
  folders: Map<string, FolderValue>,
): DayRanges {
  const partsByField = new Map<string, Partial<Record<DatePart, string>> & Pick<DayRange, 'epochUnit'>>();
  for (const { column, path, part, epochUnit } of partitionBy) {
    const name = dottedNameOf(schema, path) ?? '';
    const value = folders.get(column.toLowerCase())?.value;
    const parts = partsByField.get(name) ?? { epochUnit };
    // Parts of two readings of one number make no date together.
    if (name && part && value && parts.epochUnit === epochUnit) partsByField.set(name, { ...parts, [part]: value });
  }
  const ranges: DayRanges = new Map();
  for (const [name, { date, year, month, day, epochUnit }] of partsByField) {
    const [y, m, d] = (date?.split('-') ?? [year, month, month && day]).map((text) => text && Number(text));
    if (!y) continue;
    const last = toEpochDays(y, m || 12, d || daysInMonth(y, m || 12));
    ranges.set(name, { first: toEpochDays(y, m || 1, d || 1), last, epochUnit });
  }
  return ranges;
}

function dottedNameOf(type: Type, [first = '', ...inner]: readonly string[]): string | undefined {
  const field = type.kind === 'record' ? fieldNamed(type, first) : undefined;
  if (!field || inner.length === 0) return field?.name;
  const rest = dottedNameOf(withoutNull(field.type), inner);
  return rest && `${field.name}.${rest}`;
}

/** Whether a value on one of these days may pass the test. */
export function mayLieIn(range: DayRange | undefined, type: Type, test: Test): boolean {
  const possible = ordersIn(range, type, test);
  return possible === undefined || test.op !== 'compare' || (test.accepts & possible) !== 0;
}

/** Whether every value on these days passes the test. None of them is null, since nulls have a folder of their own. */
export function mustLieIn(range: DayRange | undefined, type: Type, test: Test): boolean {
  const possible = ordersIn(range, type, test);
  // A partial date lies in the folder of its year, and passes no test.
  if (semanticTypeOf(withoutNull(type))?.parts.year !== undefined) return false;
  return possible !== undefined && test.op === 'compare' && (possible & ~test.accepts) === 0;
}

/** How the values on these days can stand to a test's constant, if that is known. */
function ordersIn(range: DayRange | undefined, type: Type, test: Test): number | undefined {
  if (!range || test.op !== 'compare') return undefined;
  const { constant } = test;
  const column = withoutNull(type);
  // A decimal's constant is in the units of its own scale.
  const epochType = digitsOf(column)?.scale === 0 && range.epochUnit ? `timestamp-${range.epochUnit}` : undefined;
  const [typeName, unit] = epochType
    ? [epochType, range.epochUnit]
    : (TIME_TYPE.exec(describeType(meaningOf(column))) ?? []);
  if (!typeName) return undefined;
  // An instant's date is that of its write's zone, which is less than a day from UTC.
  const slack = typeName.startsWith('timestamp') ? 1 : 0;
  const [start, end] = [range.first - slack, range.last + 1 + slack];
  if (constant.kind === 'moment') {
    const day = constant.seconds / SECONDS_PER_DAY;
    return day < start ? GREATER : day >= end ? LESS : LESS | EQUAL | GREATER;
  }
  if (constant.kind !== 'integer') return undefined;
  const perDay = unit === undefined ? 1n : BigInt(SECONDS_PER_DAY) * 10n ** BigInt(UNIT_DIGITS[unit] as number);
  const least = BigInt(start) * perDay;
  const most = BigInt(end) * perDay - 1n;
  const { value, hasFraction } = constant;
  return (
    (least < value || (least === value && hasFraction) ? LESS : 0) |
    (least <= value && value <= most ? EQUAL : 0) |
    (most > value ? GREATER : 0)
  );
}
