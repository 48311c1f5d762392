import { quote } from '../../base/hints.js';
import { Fault } from '../../codec/fault.js';
import { compileDatePattern, type DateParts, datePartOf, MONTH_NAME, OFFSET } from './date-pattern.js';
import type { CsvOptions } from './options.js';

export type DateOrder = 'day-first' | 'month-first';

type PatternOption = 'dateFormat' | 'timestampFormat';

interface StatedPattern {
  /** Also takes the pattern's date with another time or none, so that its day and month never change places. */
  read(text: string): DateParts | undefined;
  /** Absent where the year comes first. */
  order?: DateOrder;
}

const TIME =
  '(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?(?:\\s?(?<half>[AP])\\.?M\\.?)?';

/** Each is compiled on first use, since all of them would add a millisecond to the start of every command. */
function onDemand(source: string): (text: string) => DateParts | undefined {
  let expression: RegExp | undefined;
  return (text) => {
    expression ??= new RegExp(`^${source}$`, 'iu');
    return expression.exec(text)?.groups;
  };
}

const withTime = (date: string): ReturnType<typeof onDemand> =>
  onDemand(`(?:\\p{L}{3,9},? )?${date}(?:(?:T|,? {1,2}| at )${TIME} ?${OFFSET}?)?`);

const timeOfDay = onDemand(TIME);
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';
const YEAR = '(?<year>\\d{4}|\\d\\d)';
/** The spellings that say which number is the day. Where dots separate, it is always the first. */
const SPELLINGS = [
  withTime(`(?<year>\\d{4})[-/.](?<month>\\d\\d?|${MONTH_NAME})[-/.]${DAY}`),
  withTime(`${DAY}\\. ?(?<month>\\d\\d?)\\. ?${YEAR}`),
  withTime(`${DAY}\\.?[-/ ]?(?<month>${MONTH_NAME}),?[-/ ]?${YEAR}`),
  withTime(`(?<month>${MONTH_NAME})[-/ ]${DAY},?[-/ ]${YEAR}`),
  withTime('(?<year>(?:19|2\\d)\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)'),
];
/** Read as if the day came first. */
const eitherOrder = withTime(`(?<day>\\d\\d?)[-/](?<month>\\d\\d?)[-/]${YEAR}`);
const MAX_SPELLING_LENGTH = 200;

/**
 * Reads dates and times as people write them, and gives them in ISO 8601. Each method returns nothing for text that it
 * does not know. Whether a date exists is for the codec to say.
 */
export class DateReader {
  readonly hasPatterns: boolean;
  /** For each option, its own pattern and then that of the other. */
  private readonly patterns: Record<PatternOption, (StatedPattern | undefined)[]>;
  private months: Map<string, number> | undefined;

  /** `shownOrders` is called only if a cell is ambiguous. */
  constructor(
    private readonly options: CsvOptions,
    private readonly shownOrders: () => DateOrder[],
  ) {
    const date = statedPattern(options, 'dateFormat');
    const timestamp = statedPattern(options, 'timestampFormat');
    this.patterns = { dateFormat: [date, timestamp], timestampFormat: [timestamp, date] };
    this.hasPatterns = date !== undefined || timestamp !== undefined;
  }

  date(text: string): string | undefined {
    const parts = this.parts(text, 'dateFormat');
    if (parts === undefined) return undefined;
    // Spreadsheets add midnight to a date. Any other time would be lost.
    return /^[0:.]+$/.test(formatTime(parts)) ? this.formatDate(parts) : undefined;
  }

  timestamp(text: string): string | undefined {
    const parts = this.parts(text, 'timestampFormat');
    const date = parts && this.formatDate(parts);
    return date && `${date}T${formatTime(parts)}${formatOffset(parts.offset)}`;
  }

  time(text: string): string | undefined {
    const parts = timeOfDay(text);
    return parts && formatTime(parts);
  }

  private parts(text: string, option: PatternOption): DateParts | undefined {
    if (text.length > MAX_SPELLING_LENGTH) return undefined;
    for (const pattern of this.patterns[option]) {
      const parts = pattern?.read(text);
      // As in Spark, `yy` counts from 2000.
      if (parts !== undefined) return { ...parts, year: parts.year?.padStart(4, '20') };
    }
    for (const spelling of SPELLINGS) {
      const parts = spelling(text);
      if (parts !== undefined) return withCentury(parts, text, option);
    }
    const parts = eitherOrder(text);
    if (parts === undefined) return undefined;
    const order = this.orderOf(withCentury(parts, text, option), text, option);
    return order === 'day-first' ? parts : { ...parts, day: parts.month, month: parts.day };
  }

  private orderOf(parts: DateParts, text: string, option: PatternOption): DateOrder {
    const [own, other] = this.patterns[option];
    const stated = own?.order ?? other?.order;
    if (stated !== undefined) return stated;
    // Whoever gave a pattern did not expect this spelling, so other cells must not settle it.
    const shown = own === undefined ? this.shownOrders() : [];
    const [order] = shown.length === 1 ? shown : orderShownBy(parts);
    if (order !== undefined) return order;
    if (Number(parts.day) === Number(parts.month)) return 'day-first';
    const mark = text.includes('/') ? '/' : '-';
    const cure = `dateFormat=dd${mark}MM${mark}yyyy or dateFormat=MM${mark}dd${mark}yyyy`;
    const also = option === 'dateFormat' ? '' : `, or ${option}`;
    throw new Fault('ambiguous_value', `${quote(text)} may have the day or the month first; set ${cure}${also}`);
  }

  private formatDate({ year, month = '', day = '' }: DateParts): string | undefined {
    const number = /^\d/.test(month) ? month : this.monthNumber(month)?.toString();
    return number && `${year}-${number.padStart(2, '0')}-${day.padStart(2, '0')}`;
  }

  private monthNumber(name: string): number | undefined {
    const key = (text: string): string => text.toLowerCase().replace('.', '');
    if (this.months === undefined) {
      this.months = new Map([['sept', 9]]);
      for (const locale of ['en-US', this.options.locale ?? 'en-US']) {
        for (const month of ['long', 'short'] as const) {
          const format = new Intl.DateTimeFormat(locale, {
            month,
            day: 'numeric',
            calendar: 'gregory',
            timeZone: 'UTC',
          });
          for (let index = 0; index < 12; index++) {
            const part = format.formatToParts(Date.UTC(2000, index)).find(({ type }) => type === 'month');
            this.months.set(key(part?.value ?? ''), index + 1);
          }
        }
      }
    }
    return this.months.get(key(name));
  }
}

function statedPattern(options: CsvOptions, option: PatternOption): StatedPattern | undefined {
  const pattern = options[option];
  if (pattern === undefined || isEpoch(pattern)) return undefined;
  const whole = compileDatePattern(pattern, option);
  const date = datePartOf(pattern);
  if (date === undefined) return { read: (text) => whole.exec(text)?.groups };
  const withAnyTime = withTime(compileDatePattern(date, option).source.slice(1, -1));
  const order = date.startsWith('d') ? 'day-first' : date.startsWith('M') ? 'month-first' : undefined;
  return { read: (text) => whole.exec(text)?.groups ?? withAnyTime(text), order };
}

/** The pattern that asks for a type's underlying integer. */
export function isEpoch(pattern: string | undefined): boolean {
  return pattern?.toLowerCase() === 'epoch';
}

function withCentury(parts: DateParts, text: string, option: string): DateParts {
  if (parts.year?.length === 4) return parts;
  throw new Fault(
    'ambiguous_value',
    `${quote(text)} has a year of two digits; set ${option} to its pattern, such as dd/MM/yy, to count years from 2000`,
  );
}

/** The orders that some cell can only be read in. */
export function ordersShownBy(cells: string[]): DateOrder[] {
  const orders = new Set<DateOrder>();
  for (const cell of cells) {
    const parts = eitherOrder(cell.trim());
    if (parts !== undefined) for (const order of orderShownBy(parts)) orders.add(order);
  }
  return [...orders];
}

function orderShownBy(parts: DateParts): DateOrder[] {
  const [first, second] = [Number(parts.day), Number(parts.month)];
  if (first > 12 === second > 12) return [];
  return [first > 12 ? 'day-first' : 'month-first'];
}

function formatTime({ hour = '0', minute = '0', second = '0', fraction, half }: DateParts): string {
  let hours = Number(hour);
  if (half !== undefined && hours <= 12) hours = (hours % 12) + (half.toUpperCase() === 'P' ? 12 : 0);
  const clock = [String(hours), minute, second].map((part) => part.padStart(2, '0')).join(':');
  return fraction === undefined ? clock : `${clock}.${fraction}`;
}

function formatOffset(offset: string | undefined): string {
  if (offset === undefined) return '';
  const [, hours, minutes = '00'] = /([-+]\d\d):?(\d\d)?$/.exec(offset) ?? [];
  return hours === undefined ? 'Z' : `${hours}:${minutes}`;
}
