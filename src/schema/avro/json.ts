import { isLosslessNumber, isNumber, LosslessNumber, parse, stringify } from 'lossless-json';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { describePosition, quoted } from '../tokens.js';

export type JsonObject = Record<string, unknown>;

/** Strings and punctuation stay as they are. One match takes up to 500, since fewer cost calls and more fill the stack. */
const PASSED_OVER = `(?:[^"/NI\\d\\uFEFF-]+|${quoted('"')}){1,500}`;
const TOKEN = new RegExp(
  `${PASSED_OVER}|${/(-?\d[\d.eE+-]*)|(NaN|-?Infinity)|(\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|^\uFEFF)/.source}`,
  'g',
);

/** Java allows comments in a schema and Python writes a bare NaN. Blanking keeps the positions of errors. */
function toStandardJson(text: string, spellNumber: (digits: string) => string): string {
  return text.replace(TOKEN, (token, digits?: string, word?: string, comment?: string) => {
    if (digits) return spellNumber(digits);
    if (word) return `"${word}"`;
    return comment ? comment.replace(/[^\n]/g, ' ') : token;
  });
}

/** Parses the JSON of a schema or a default. Numbers come as `LosslessNumber`s. */
export function parseJson(text: string): unknown {
  // The built-in parser needs a tenth of the library's memory, but rounds numbers, so it is given their indexes.
  const numbers: LosslessNumber[] = [];
  const standard = toStandardJson(text, (digits) =>
    isNumber(digits) ? ` ${numbers.push(new LosslessNumber(digits)) - 1} ` : digits,
  );
  try {
    const parsed: unknown = JSON.parse(standard);
    return numbers.length > 0 ? withNumbers(parsed, numbers) : parsed;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new GatewayError('invalid_schema', describeSyntaxError(toStandardJson(text, String)));
  }
}

/** A reviver would do the same, but with too much stack for the deepest schemas. */
function withNumbers(value: unknown, numbers: LosslessNumber[]): unknown {
  if (typeof value === 'number') return numbers[value];
  if (typeof value !== 'object' || value === null) return value;
  const members = value as JsonObject;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
    members[key] = withNumbers(members[key], numbers);
  return value;
}

/** Asks the library, since the built-in parser does not always say where it stopped. */
function describeSyntaxError(text: string): string {
  if (text.trim() === '') return 'the schema is empty';
  try {
    parse(text, null, { onDuplicateKey: () => undefined });
    return 'the schema is not JSON';
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const { message } = error;
    const [, cause = message, position = '0'] = /^(.*) at position (\d+)$/s.exec(message) ?? [];
    const place = describePosition(text, Number(position));
    return `the schema is not JSON: ${cause.slice(0, 120)} at ${place}${likelyCure(text.trim())}`;
  }
}

function likelyCure(text: string): string {
  if (/^(syntax|edition|package|message)\b/.test(text)) {
    return '; this looks like Protobuf, so give its schemaType as PROTOBUF';
  }
  return /^\w{1,20}$/.test(text) ? `; a type's name goes in quotes, as in "${text}"` : '';
}

export function toJsonText(value: unknown): string {
  return stringify(value) ?? 'null';
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isLosslessNumber(value);
}

/** A number written without fraction or exponent, as a bigint. */
export function integerOf(value: unknown): bigint | undefined {
  return isLosslessNumber(value) && /^-?\d{1,20}$/.test(value.value) ? BigInt(value.value) : undefined;
}

/** A JSON value in a few words, for errors. */
export function describeJson(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return 'an array';
  return isJsonObject(value) ? 'an object' : String(value).slice(0, 40);
}
