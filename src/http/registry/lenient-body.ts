import { GatewayError } from '../../base/errors.js';
import type { OpenApiSchema } from '../route.js';

const MAX_DEPTH = 32;

/**
 * A body as Confluent's server takes it. Clients write null for what they leave out, and scripts quote numbers and
 * booleans, or leave a property's value unquoted.
 */
export function leniently(value: unknown, shape: OpenApiSchema | undefined, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return asScalar(value, shape?.type);
  if (depth > MAX_DEPTH) throw new GatewayError('malformed_json', `the body is nested more than ${MAX_DEPTH} deep`);
  if (Array.isArray(value)) return value.map((item) => leniently(item, shape?.items as OpenApiSchema, depth + 1));
  const shapeOf = (key: string): OpenApiSchema | undefined =>
    (shape?.properties as Record<string, OpenApiSchema> | undefined)?.[key] ??
    (shape?.additionalProperties as OpenApiSchema);
  const entries = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(entries.map(([key, member]) => [key, leniently(member, shapeOf(key), depth + 1)]));
}

function asScalar(value: unknown, type: unknown): unknown {
  // The text of any other number is already lost: 1.10 would become "1.1".
  if (type === 'string' && (typeof value === 'boolean' || Number.isSafeInteger(value))) return String(value);
  if (typeof value !== 'string') return value;
  if (type === 'integer' && /^-?\d+$/.test(value)) return Number(value);
  return type === 'boolean' && /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : value;
}
