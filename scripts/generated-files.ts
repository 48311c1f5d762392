import { describeApi } from '../src/http/openapi/document.js';
import { builtInDescriptors } from './built-in-descriptors.js';
import { clientTypes } from './client-types.js';
import { withReferenceTables } from './reference-tables.js';

const REFERENCE_PAGES = ['docs/configuration.md', 'docs/errors.md', 'docs/options.md'];

/** What each generated file should hold, by path. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const document = `${JSON.stringify(describeApi(), null, 2)}\n`;
  return {
    'openapi/serdegate.json': document,
    'openapi/types.ts': await clientTypes(document),
    'src/schema/protobuf/built-in-descriptors.json': builtInDescriptors(),
    ...Object.fromEntries(REFERENCE_PAGES.map((path) => [path, withReferenceTables(path)])),
  };
}
