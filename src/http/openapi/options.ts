import type { OptionDeclaration, OptionDeclarations } from '../../gateway/options.js';
import type { OpenApiSchema } from '../route.js';

/** Options as the query parameters of a route's documentation. */
export function describeOptions(
  declarations: OptionDeclarations,
  omitted: string[] = [],
): Record<string, OpenApiSchema> {
  return Object.fromEntries(
    Object.entries(declarations)
      .filter(([name]) => !omitted.includes(name))
      .map(([name, declaration]) => [name, { description: declaration.description, ...schemaOf(declaration) }]),
  );
}

function schemaOf(declaration: OptionDeclaration): OpenApiSchema {
  if (declaration.type === 'keyword') return { type: 'string', enum: declaration.values };
  if (declaration.type === 'version') return { oneOf: [{ type: 'integer', minimum: 1 }, { const: 'latest' }] };
  return { type: declaration.type === 'text' ? 'string' : declaration.type };
}
