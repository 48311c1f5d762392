/** Lets a test of `check_in` skip the folders of `year(check_in)`, `month(check_in)` and so on. */
import type { DatePart } from '../../codec/dataset/partition-column.js';
import { EQUAL, GREATER, LESS, type Test } from '../../codec/dataset/row-filter.js';
import { daysInMonth, SECONDS_PER_DAY, toEpochDays } from '../../codec/text/calendar.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { describeType, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import type { PartitionExpression } from '../partition-by.js';
import type { FolderValue } from './folder-values.js';

/** Days since 1970, both included. */
type DayRange = [first: number, last: number];
export type DayRanges = Map<string, DayRange>;

const TIME_TYPE = /^(?:date|(?:local-)?timestamp-(millis|micros|nanos))$/;
const UNITS_PER_SECOND: Record<string, bigint> = { millis: 10n ** 3n, micros: 10n ** 6n, nanos: 10n ** 9n };

/** The days that a file's folders allow, by the dotted path of each field that they were named after. */
export function dayRangesOf(
  schema: RecordType,
  partitionBy: readonly PartitionExpression[],
  folders: Map<string, FolderValue>,
): DayRanges {
  const partsByField = new Map<string, Partial<Record<DatePart, string>>>();
  for (const { column, path, part } of partitionBy) {
    const name = dottedNameOf(schema, path);
    const value = folders.get(column.toLowerCase())?.value;
    if (name && part && value) partsByField.set(name, { ...partsByField.get(name), [part]: value });
  }
  const ranges: DayRanges = new Map();
  for (const [name, { date, year, month, day }] of partsByField) {
    const [y, m, d] = (date?.split('-') ?? [year, month, month && day]).map((text) => text && Number(text));
    if (y) ranges.set(name, [toEpochDays(y, m || 1, d || 1), toEpochDays(y, m || 12, d || daysInMonth(y, m || 12))]);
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
  return possible !== undefined && test.op === 'compare' && (possible & ~test.accepts) === 0;
}

/** How the values on these days can stand to a test's constant, if that is known. */
function ordersIn(range: DayRange | undefined, type: Type, test: Test): number | undefined {
  const [typeName, unit] = TIME_TYPE.exec(describeType(withoutNull(type))) ?? [];
  if (!range || !typeName || test.op !== 'compare' || test.constant.kind !== 'integer') return undefined;
  const perDay = unit === undefined ? 1n : BigInt(SECONDS_PER_DAY) * (UNITS_PER_SECOND[unit] as bigint);
  // An instant's date is that of its write's zone, which is less than a day from UTC.
  const slack = typeName.startsWith('timestamp') ? 1 : 0;
  const least = BigInt(range[0] - slack) * perDay;
  const most = BigInt(range[1] + 1 + slack) * perDay - 1n;
  const { value, hasFraction } = test.constant;
  return (
    (least < value || (least === value && hasFraction) ? LESS : 0) |
    (least <= value && value <= most ? EQUAL : 0) |
    (most > value ? GREATER : 0)
  );
}
