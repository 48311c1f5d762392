/** Decimals as DuckDB holds them: an unscaled integer in little-endian two's complement. */
import { bytes, state, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { writeBigDecimal } from '../json/write-scalar.js';
import { Kind, type Node } from '../node.js';
import { writeMeaning } from '../semantic/value.js';
import { writeDecimal } from '../text/decimal.js';
import type { ColumnBuffer } from './buffer.js';
import type { SqlType } from './chunk.js';
import { MAX_DECIMAL_WIDTH, type Survey } from './sql-type.js';

const NUMBER = /^(-?)(\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/i;
const MAX_QUOTED_DIGITS = 60;

export function decimalBytes(width: number): number {
  return width <= 4 ? 2 : width <= 9 ? 4 : width <= 18 ? 8 : 16;
}

/** A value that is nearer to zero than this, as a double, surely has no more than `width` digits. */
export function decimalBound(width: number): number {
  return 10 ** width * (1 - 1e-12);
}

/** Adds a decimal that has the column's scale, and says whether it did. One near the bound needs `addRescaled`. */
export function addUnscaled(buffer: ColumnBuffer, slot: number, bound: number): boolean {
  const start = tape[slot]!;
  const end = tape[slot + 1]!;
  const sign = start < end && bytes[start]! >= 0x80 ? -1 : 0;
  let value = sign;
  // Leading bytes that repeat the sign leave the value at 0 or -1.
  for (let at = start; at < end; at++) value = value * 256 + bytes[at]!;
  if (!(Math.abs(value) < bound)) return false;
  const out = buffer.add();
  const { data, width } = buffer;
  for (let index = 0; index < width; index++)
    data.setInt8(out + index, index < end - start ? bytes[end - 1 - index]! : sign);
  return true;
}

/** Any kind of decimal as its significant digits times a power of ten, with the scale that it was written in. */
function parse(node: Node, slot: number): { text: string; digits: string; exponent: number; scale: number } {
  const out = state.outputTop;
  let end: number;
  if (node.semantic) end = writeMeaning(node, slot, out);
  else end = node.form === Kind.BigDecimal ? writeBigDecimal(slot, out) : writeDecimal(slot, node.scale, out);
  if (end < 0) throw new Fault('invalid_value', 'the record does not hold a decimal number');
  const text = bytes.toString('latin1', out, end);
  const [, , whole, fraction = '', power = 0] = NUMBER.exec(text)!;
  const all = `${whole}${fraction}`.replace(/^0+/, '');
  let length = all.length;
  while (all[length - 1] === '0') length--;
  const scale = fraction.length - Number(power);
  return { text, digits: all.slice(0, length), exponent: length === 0 ? 0 : all.length - length - scale, scale };
}

export function addRescaled(buffer: ColumnBuffer, node: Node, slot: number, { width = 0, scale = 0 }: SqlType): void {
  const { text, digits, exponent } = parse(node, slot);
  const zeros = exponent + scale;
  if (digits !== '' && (zeros < 0 || digits.length + zeros > width)) {
    const shown = text.length > MAX_QUOTED_DIGITS ? `${text.slice(0, MAX_QUOTED_DIGITS)}…` : text;
    const cause = width === MAX_DECIMAL_WIDTH ? `; a column of SQL or Parquet has at most ${width} digits` : '';
    throw new Fault('invalid_value', `${shown} does not fit DECIMAL(${width},${scale})${cause}`);
  }
  let value = BigInt(digits + '0'.repeat(zeros)) * (text.startsWith('-') ? -1n : 1n);
  const out = buffer.add();
  for (let index = 0; index < buffer.width; index += 2, value >>= 16n)
    buffer.data.setUint16(out + index, Number(value & 0xffffn), true);
}

export function surveyDecimal(survey: Survey, node: Node, slot: number): void {
  const { digits, exponent, scale } = parse(node, slot);
  survey.wholeDigits = Math.max(survey.wholeDigits, digits.length + exponent);
  survey.scale = Math.max(survey.scale, scale);
}
