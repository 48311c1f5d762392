import type { OptionDeclaration, OptionDeclarations } from '../../gateway/options.js';
import type { MediaContent, OpenApiSchema, ReplyDoc } from '../route.js';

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

/** Text of a media type, shown by an example. */
export function plain(type: string, example: string, description?: string): MediaContent {
  return { [type]: { schema: { type: 'string', description }, example } };
}

/** A member whose name ends in `?` may be absent. */
export function object(title: string, members: Record<string, OpenApiSchema>): OpenApiSchema {
  const required = Object.keys(members).filter((name) => !name.endsWith('?'));
  const properties = Object.fromEntries(Object.entries(members).map(([name, of]) => [name.replace('?', ''), of]));
  return { title, type: 'object', properties, ...(required.length > 0 && { required }) };
}

/** The replies of a route that answers with 200. */
export function ok(description: string, content: MediaContent): Record<number, ReplyDoc> {
  return { 200: { description, content } };
}

export function okJson(description: string, schema: OpenApiSchema, example?: unknown): Record<number, ReplyDoc> {
  return ok(description, json(schema, example));
}

export function describeOptions(declarations: OptionDeclarations): Record<string, OpenApiSchema> {
  return Object.fromEntries(Object.entries(declarations).map(([name, option]) => [name, describeOption(option)]));
}

function describeOption(option: OptionDeclaration): OpenApiSchema {
  const { type, description } = option;
  if (type === 'keyword') return { description, type: 'string', enum: option.values };
  if (type === 'version') return { description, oneOf: [{ type: 'integer', minimum: 1 }, { const: 'latest' }] };
  if (type === 'list') return listOf({ type: 'string' }, description);
  return { description, type: type === 'text' ? 'string' : type };
}
