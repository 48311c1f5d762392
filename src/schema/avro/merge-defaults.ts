import { branchesOf, type Type } from '../model.js';
import { integerOf, isJsonObject, parseJson, toJsonText } from './json.js';
import { namesOf } from './match-columns.js';
import { digitsOf, isSameScalar, isScalar, unitDigitsOf } from './widen.js';

/** A default of one type as the same value of the wider type that it was merged into. */
export function widenDefault(json: string, type: Type, wider: Type): string {
  const value = parseJson(json);
  const widened = widenValue(value, type, wider);
  return widened === value ? json : toJsonText(widened);
}

function widenValue(value: unknown, declared: Type, merged: Type): unknown {
  const [type, wider] = [declared, merged].map((one) => branchesOf(one).find(({ kind }) => kind !== 'null'));
  if (value === null || !type || !wider || type === wider) return value;
  if (type.kind === 'array' && wider.kind === 'array' && Array.isArray(value)) {
    return value.map((item) => widenValue(item, type.items, wider.items));
  }
  if (isJsonObject(value)) {
    const members = Object.entries(value).map(([key, member]) => {
      const [inner, widerInner] = [type, wider].map((one) => memberType(one, key));
      return [key, inner && widerInner ? widenValue(member, inner, widerInner) : member];
    });
    return Object.fromEntries(members);
  }
  if (!isScalar(wider) || (isScalar(type) && isSameScalar(type, wider))) return value;
  // Avro spells a default of bytes with one character for each byte.
  if (wider.kind === 'bytes' && !wider.logical && typeof value === 'string')
    return Buffer.from(value).toString('latin1');
  const unscaled = typeof value === 'string' ? fromTwosComplement(value) : integerOf(value);
  const [scale, widerScale] = [type, wider].map((one) => unitDigitsOf(one) ?? digitsOf(one)?.scale);
  if (unscaled === undefined || scale === undefined) return value;
  if (wider.logical?.name === 'big-decimal') {
    const digits = toTwosComplement(unscaled);
    return `${zigzag(digits.length)}${digits}${zigzag(scale)}`;
  }
  if (widerScale === undefined || widerScale < scale) return value;
  const scaled = unscaled * 10n ** BigInt(widerScale - scale);
  return wider.kind === 'bytes' ? toTwosComplement(scaled) : parseJson(String(scaled));
}

function memberType(type: Type, key: string): Type | undefined {
  if (type.kind === 'map') return type.values;
  return type.kind === 'record' ? type.fields.find((field) => namesOf(field).includes(key))?.type : undefined;
}

function fromTwosComplement(bytes: string): bigint {
  return BigInt.asIntN(8 * bytes.length, BigInt(`0x0${Buffer.from(bytes, 'latin1').toString('hex')}`));
}

function toTwosComplement(value: bigint): string {
  const length = Math.floor((value < 0n ? ~value : value).toString(2).length / 8) + 1;
  const hex = BigInt.asUintN(8 * length, value).toString(16);
  return Buffer.from(hex.padStart(2 * length, '0'), 'hex').toString('latin1');
}

function zigzag(count: number): string {
  let text = '';
  let rest = 2 * count;
  for (; rest >= 0x80; rest >>>= 7) text += String.fromCharCode((rest & 0x7f) | 0x80);
  return text + String.fromCharCode(rest);
}
