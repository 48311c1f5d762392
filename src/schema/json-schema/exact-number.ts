/** JSON numbers of any size and precision. No operation takes time that grows with the exponent. */
import { GatewayError } from '../../base/errors.js';

/** `sign` times `digits` times ten to the `exponent`. `digits` has no zero at either end, so zero has none at all. */
export interface ExactNumber {
  sign: number;
  digits: string;
  exponent: number;
}

const MAX_EXPONENT = 1e15;

export function parseExact(text: string): ExactNumber {
  const [mantissa = '', power = '0'] = text.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return { sign: 0, digits: '', exponent: 0 };
  if (Math.abs(Number(power)) > MAX_EXPONENT)
    throw new GatewayError('limit_exceeded', `a number has an exponent beyond ${MAX_EXPONENT}`);
  let end = all.length;
  while (all[end - 1] === '0') end--;
  const exponent = Number(power) - fraction.length + all.length - end;
  return { sign: text.startsWith('-') ? -1 : 1, digits: all.slice(first, end), exponent };
}

/** Below zero if `a` is less than `b`, and above zero if it is greater. */
export function compareExact(a: ExactNumber, b: ExactNumber): number {
  if (a.sign !== b.sign) return a.sign - b.sign;
  const magnitudes = a.digits.length + a.exponent - (b.digits.length + b.exponent);
  return a.sign * (magnitudes || Number(a.digits > b.digits) - Number(a.digits < b.digits));
}

export function isMultipleOf(value: ExactNumber, divisor: ExactNumber): boolean {
  if (value.sign === 0) return true;
  if (value.exponent < divisor.exponent) return false;
  // Zeros supply only twos and fives, and the divisor has fewer than four of either for each digit.
  const zeros = Math.min(value.exponent - divisor.exponent, 4 * divisor.digits.length);
  return BigInt(value.digits + '0'.repeat(zeros)) % BigInt(divisor.digits) === 0n;
}

/** One spelling for all those of a number. */
export function canonicalNumber(text: string): string {
  const { sign, digits, exponent } = parseExact(text);
  return `${sign < 0 ? '-' : ''}${digits}e${exponent}`;
}
