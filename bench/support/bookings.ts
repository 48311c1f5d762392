import { join } from 'node:path';
import { PROJECT_ROOT } from '../../test/interop/support/install.js';
import { Random } from './random.js';

export const BOOKING_SCHEMA = join(PROJECT_ROOT, 'examples/schemas/booking.avsc');

/** NDJSON of bookings in random order, whose check-ins spread over `days` days from the start of 2026. */
export function bookingLines(count: number, days = 365): string {
  const random = new Random(1);
  const line = (_: unknown, id: number): string => {
    const checkIn = new Date(Date.UTC(2026, 0, random.int(1, days))).toISOString().slice(0, 10);
    const amount = (random.int(2000, 200_000) / 100).toFixed(2);
    const booking = {
      booking_id: id,
      check_in: checkIn,
      amount,
      guests: random.int(1, 6),
      created_at: random.instant(),
    };
    return `${JSON.stringify(booking)}\n`;
  };
  return Array.from({ length: count }, line).join('');
}

/** The bookings of NDJSON as a text that depends neither on their order nor on how their values are spelt. */
export function sumOfBookings(lines: string, minGuests = 1): string {
  const sums = [0, 0, 0, 0, 0, 0];
  for (const line of lines.split('\n').filter(Boolean)) {
    const { booking_id, check_in, amount, guests, created_at, ...partition } = JSON.parse(line);
    if (guests < minGuests) continue;
    const { year = check_in.slice(0, 4), month = check_in.slice(5, 7) } = partition;
    const times = (Date.parse(check_in) % 1_000_003) + (Date.parse(created_at) % 1_000_003);
    const values = [1, booking_id, Math.round(amount * 100), guests, times, 12 * year + Number(month)];
    for (const [at, value] of values.entries()) sums[at] += value;
  }
  return sums.join();
}
