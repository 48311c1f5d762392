import type { MediaContent, OpenApiSchema } from '../route.js';

export const count = (description: string): OpenApiSchema => ({ type: 'integer', description });
export const text = (description: string): OpenApiSchema => ({ type: 'string', description });
export const flag = (description: string): OpenApiSchema => ({ type: 'boolean', description });
export const listOf = (items: OpenApiSchema, description: string): OpenApiSchema => ({
  type: 'array',
  items,
  description,
});
export const json = (schema: OpenApiSchema, example?: unknown): MediaContent => ({
  'application/json': { schema, example },
});

export function object(
  title: string,
  properties: Record<string, OpenApiSchema>,
  optional: string[] = [],
): OpenApiSchema {
  const required = Object.keys(properties).filter((name) => !optional.includes(name));
  return { title, type: 'object', properties, ...(required.length > 0 && { required }) };
}
