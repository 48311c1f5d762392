import type { Content, JsonSchema } from '../route.js';

export const count = (description: string): JsonSchema => ({ type: 'integer', description });
export const text = (description: string): JsonSchema => ({ type: 'string', description });
export const flag = (description: string): JsonSchema => ({ type: 'boolean', description });
export const listOf = (items: JsonSchema, description: string): JsonSchema => ({ type: 'array', items, description });
export const json = (schema: JsonSchema, example?: unknown): Content => ({ 'application/json': { schema, example } });

export function object(title: string, properties: Record<string, JsonSchema>, optional: string[] = []): JsonSchema {
  const required = Object.keys(properties).filter((name) => !optional.includes(name));
  return { title, type: 'object', properties, ...(required.length > 0 && { required }) };
}
