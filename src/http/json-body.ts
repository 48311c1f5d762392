import type { Static } from 'typebox';
import { GatewayError } from '../base/errors.js';
import { didYouMean, quote } from '../base/hints.js';
import type { OpenApiSchema } from './route.js';

/** Drops a byte order mark. */
const decoder = new TextDecoder('utf-8', { fatal: true });

export async function parseJsonBody<const Schema extends OpenApiSchema>(
  bytes: Buffer,
  schema: Schema,
): Promise<Static<Schema>> {
  return checkJsonBody(parseJson(bytes), schema);
}

export async function checkJsonBody<const Schema extends OpenApiSchema>(
  value: unknown,
  schema: Schema,
): Promise<Static<Schema>> {
  const { Errors } = await import('typebox/schema');
  const [valid, errors] = Errors(schema, value);
  if (valid) return value as Static<Schema>;
  // A key that is allowed but holds a wrong value is reported under both keywords; one that is not has a `false` schema.
  const hasUnknownKey = errors.some(({ keyword }) => keyword === 'boolean');
  const error = errors.find(({ keyword }) => hasUnknownKey && keyword === 'additionalProperties') ?? errors[0];
  const path = error?.instancePath.slice(1).replaceAll('/', '.') || undefined;
  if (error?.keyword !== 'additionalProperties') {
    throw new GatewayError('invalid_option', `${path ?? 'the body'} ${error?.message}`, { path });
  }
  const [key = ''] = error.params.additionalProperties;
  const hint = path ? '' : didYouMean(key, Object.keys(schema.properties ?? {}));
  throw new GatewayError('invalid_option', `the body has the unknown key ${quote(key)}${hint}`, { path });
}

function parseJson(bytes: Buffer): unknown {
  if (bytes.length === 0) throw new GatewayError('malformed_json', 'expected a JSON body, but it is empty');
  try {
    return JSON.parse(decoder.decode(bytes));
  } catch (cause) {
    throw new GatewayError('malformed_json', `the body is not JSON: ${(cause as Error).message}`);
  }
}
