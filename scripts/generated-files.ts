import { readFileSync } from 'node:fs';
import { flagOf } from '../src/cli/settings/resolve.js';
import { SETTINGS, type Setting } from '../src/cli/settings/settings.js';
import { describeApi } from '../src/http/openapi/document.js';
import { clientTypes } from './client-types.js';

/** What each generated file should hold, by path. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const document = `${JSON.stringify(describeApi(), null, 2)}\n`;
  return {
    'openapi/serdegate.json': document,
    'openapi/types.ts': await clientTypes(document),
    'docs/configuration.md': withTable('docs/configuration.md', '| Key | Flag | Default | Meaning |', settingRows()),
  };
}

function settingRows(): string[][] {
  const code = (text: string | undefined): string => (text ? `\`${text}\`` : '');
  return Object.entries<Setting>(SETTINGS).map(([key, { kind, description, default: fallback, fileOnly }]) => [
    code(key),
    fileOnly ? 'file only' : code([flagOf(key), kind.placeholder].filter(Boolean).join(' ')),
    code(fallback),
    kind.repeatable ? `${description}. A list` : description,
  ]);
}

/** The page, with new rows in the table that has this header. */
function withTable(path: string, header: string, rows: string[][]): string {
  const page = readFileSync(path, 'utf8');
  const start = page.indexOf(header);
  const lines = rows.map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`);
  const table = [header, header.replace(/[^|]+/g, '---'), ...lines].join('\n');
  return page.slice(0, start) + table + page.slice(page.indexOf('\n\n', start));
}
