/** The proleptic Gregorian calendar by integer arithmetic. Years here start in March, so a leap day comes last. */
export const SECONDS_PER_DAY = 86_400;

const DAYS_PER_400_YEARS = 146_097;
/** From 1 March of the year -400, which keeps every sum positive, to 1970. */
const EPOCH_DAYS = 719_468 + DAYS_PER_400_YEARS;

function daysBeforeYear(year: number): number {
  'use inline';
  return year * 365 + (year >> 2) - ((year / 100) | 0) + ((year / 400) | 0);
}

function daysBeforeMonth(monthFromMarch: number): number {
  'use inline';
  return ((153 * monthFromMarch + 2) / 5) | 0;
}

/** Days since 1970, for a year from 0 on. */
export function toEpochDays(year: number, month: number, day: number): number {
  'use inline';
  const isEarly = month < 3;
  return (
    daysBeforeYear(year + (isEarly ? 399 : 400)) + daysBeforeMonth(month + (isEarly ? 9 : -3)) + day - 1 - EPOCH_DAYS
  );
}

/** The days that ISO 8601 spells with four digits of year. */
export const FIRST_DAY = toEpochDays(1, 1, 1);
export const LAST_DAY = toEpochDays(9999, 12, 31);

/** The result of `splitEpochDays`. */
export const civilDate = { year: 0, month: 0, day: 0 };

/** For a day from `FIRST_DAY` on. */
export function splitEpochDays(epochDays: number): void {
  'use inline';
  const days = epochDays + EPOCH_DAYS;
  let year = ((days + 2) / 365.2425) | 0;
  if (daysBeforeYear(year) > days) year--;
  const dayOfYear = days - daysBeforeYear(year);
  const monthFromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  const isEarly = monthFromMarch > 9;
  civilDate.year = year - (isEarly ? 399 : 400);
  civilDate.month = monthFromMarch + (isEarly ? -9 : 3);
  civilDate.day = dayOfYear - daysBeforeMonth(monthFromMarch) + 1;
}

export function daysInMonth(year: number, month: number): number {
  'use inline';
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}
