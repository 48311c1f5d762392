// The manual's tables of options, settings and errors, from their declarations.
import { readFileSync } from 'node:fs';
import { status } from '@grpc/grpc-js';
import { ERROR_CATEGORIES } from '../src/base/errors.js';
import type { Setting } from '../src/base/setting-kinds.js';
import { SETTINGS } from '../src/cli/settings/settings.js';
import { STREAM_OPTIONS } from '../src/cli/wiring/stream-plans.js';
import { CONVERT_OPTIONS, INPUT_OPTIONS } from '../src/gateway/convert/options.js';
import { DECLARATION_OPTIONS, WRITE_OPTIONS } from '../src/gateway/datasets/options.js';
import { READ_OPTIONS } from '../src/gateway/datasets/read-records.js';
import type { OptionDeclarations } from '../src/gateway/options.js';
import { STATUS_OF_CATEGORY as GRPC_STATUS } from '../src/grpc/status.js';
import { STATUS_OF_CATEGORY as HTTP_STATUS } from '../src/http/problem.js';
import { SOURCES } from '../src/stream/sources.js';

const code = (text: string | undefined): string => (text ? `\`${text}\`` : '');

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** The options, without those that one of the `earlier` sets describes. */
function optionTable(options: OptionDeclarations, ...earlier: OptionDeclarations[]): string {
  const rows = Object.entries(options)
    .filter(([name, option]) => !earlier.some((others) => others[name] === option))
    .map(([name, option]) => {
      const values = option.type === 'keyword' ? ` One of ${option.values.map(code).join(', ')}.` : '';
      return [code(name), option.description.replaceAll('*', '\\*') + values];
    });
  return table(['Option', 'Meaning'], rows);
}

function settingTable(settings: Record<string, Setting>): string {
  const rows = Object.entries(settings).map(([key, { kind, description, default: fallback, fileOnly }]) => [
    code(key),
    fileOnly ? 'file only' : code(kind.placeholder),
    code(fallback),
    kind.repeatable ? `${description}. A list` : description,
  ]);
  return table(['Setting', 'Value', 'Default', 'Meaning'], rows);
}

/** The cause of each code is the comment on its declaration. */
function errorTable(): string {
  const source = readFileSync('src/base/errors.ts', 'utf8');
  const rows = Object.entries(ERROR_CATEGORIES).map(([name, category]) => {
    const [, cause] = new RegExp(`/\\*\\* (.*)\\. \\*/\\s+${name}:`).exec(source) ?? [];
    if (!cause) throw new Error(`give the error code ${name} a comment of one line that states its cause`);
    return [code(name), String(HTTP_STATUS[category]), code(status[GRPC_STATUS[category]]), cause];
  });
  return table(['Code', 'HTTP', 'gRPC', 'Cause'], rows);
}

function tables(): Record<string, string> {
  return {
    settings: settingTable(SETTINGS),
    errors: errorTable(),
    input: optionTable(INPUT_OPTIONS),
    output: optionTable(CONVERT_OPTIONS, INPUT_OPTIONS),
    declaration: optionTable(DECLARATION_OPTIONS, CONVERT_OPTIONS),
    write: optionTable(WRITE_OPTIONS, CONVERT_OPTIONS, DECLARATION_OPTIONS),
    read: optionTable(READ_OPTIONS, CONVERT_OPTIONS),
    stream: optionTable(STREAM_OPTIONS, WRITE_OPTIONS),
    ...Object.fromEntries(SOURCES.map(({ name, settings }) => [name, settingTable(settings)])),
  };
}

/** The page, with the table of that name below each `<!-- generated:name -->`. */
export function withReferenceTables(path: string): string {
  const byName = tables();
  return readFileSync(path, 'utf8').replace(/(<!-- generated:(\w+) -->\n)(?:\|.*\n)*/g, (_, marker, name) => {
    if (!byName[name]) throw new Error(`${path} names the table ${name}, which there is not`);
    return `${marker}${byName[name]}\n`;
  });
}
