import { parse as parseStrictly } from 'lossless-json';
import { GatewayError } from '../base/errors.js';
import { invalidOption } from '../gateway/options.js';
import { isJsonObject, parseJson, toJsonText } from '../schema/avro/json.js';

/** Drops a byte order mark. */
const decoder = new TextDecoder('utf-8', { fatal: true });

export function parseJsonBody(bytes: Buffer, parse: (text: string) => unknown = JSON.parse): unknown {
  if (bytes.length === 0) throw new GatewayError('malformed_json', 'expected a JSON body, but it is empty');
  try {
    return parse(decoder.decode(bytes));
  } catch (cause) {
    throw new GatewayError('malformed_json', `the body is not JSON: ${(cause as Error).message}`);
  }
}

/** The members of a JSON body, as options. A schema may be JSON itself, and its long defaults are not rounded. */
export function optionsInBody(bytes: Buffer): object {
  if (bytes.length === 0) return {};
  const members = parseJsonBody(bytes, (text) => {
    // The strict parser refuses comments and repeated keys. Its result is not used, since it loses a key named
    // __proto__.
    parseStrictly(text);
    return parseJson(text);
  });
  if (!isJsonObject(members)) throw invalidOption('the body must be a JSON object');
  return Object.fromEntries(
    Object.entries(members).map(([key, value]) => {
      const isList = key !== 'schema' && Array.isArray(value) && value.every((item) => typeof item === 'string');
      return [key, typeof value === 'object' && value !== null && !isList ? toJsonText(value as never) : value];
    }),
  );
}
