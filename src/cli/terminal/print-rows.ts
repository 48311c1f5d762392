import { pipeline } from 'node:stream/promises';
import { isLosslessNumber, parse, stringify } from 'lossless-json';
import type { ReadOptions, RowStream } from '../../gateway/datasets/read-records.js';
import { rowFile, rowOutput } from '../../gateway/datasets/row-file.js';
import { outputFormat } from '../../gateway/formats/table.js';
import { invalidOption } from '../../gateway/options.js';
import { OutputFile } from '../arguments/output-file.js';

const DEFAULT_TABLE_ROWS = 100;
const MAX_CELL_CHARACTERS = 60;
/** The table library takes time quadratic in its rows. */
const ROWS_PER_TABLE = 200;

/** Writes rows to a file, or else prints them: as a table on a terminal, unless a format was asked for. */
export function printRows(stream: RowStream, options: ReadOptions, path?: string): Promise<void> {
  const names = stream.type.fields.map(({ name }) => name);
  return printRowFile(rowFile(stream, rowOutput(options)), options, path, names);
}

/** The same for rows that are a file already. Without `names`, a table takes them from its first row. */
export async function printRowFile(
  chunks: AsyncIterable<Uint8Array>,
  options: ReadOptions,
  path?: string,
  names?: string[],
): Promise<void> {
  if (path !== undefined) return new OutputFile(path).write(chunks);
  const { isTTY } = process.stdout;
  if (isTTY && !outputFormat(options).text) throw invalidOption('the output is binary; redirect it, or use --out FILE');
  const isTable = isTTY && options.to === undefined;
  await pipeline(isTable ? tables(chunks, options.limit ?? DEFAULT_TABLE_ROWS, names) : chunks, process.stdout);
}

/** Draws lines of JSON. */
export async function* tables(
  chunks: AsyncIterable<Uint8Array>,
  maxRows: number,
  given?: string[],
): AsyncGenerator<string> {
  const { default: Table } = await import('cli-table3');
  let names = given;
  const table = new Table({ head: names?.map(cellText) ?? [], style: { head: [], border: [], compact: true } });
  let shown = 0;
  const decoder = new TextDecoder();
  let rest = '';
  for await (const bytes of chunks) {
    const lines = (rest + decoder.decode(bytes, { stream: true })).split('\n');
    rest = lines.pop() as string;
    for (const line of lines) {
      if (shown++ === maxRows) {
        yield `${table}\nThe first ${maxRows} records are shown; --to json prints them all.\n`;
        return;
      }
      if (table.length === ROWS_PER_TABLE) {
        yield `${table}\n`;
        table.length = 0;
      }
      const record = parse(line) as Record<string, unknown>;
      names ??= Object.keys(record);
      table.options.head = names.map(cellText);
      table.push(names.map((name) => ({ content: cellText(record[name]), hAlign: alignmentOf(record[name]) })));
    }
  }
  yield `${table}\n`;
}

function alignmentOf(value: unknown): 'left' | 'right' {
  return isLosslessNumber(value) ? 'right' : 'left';
}

/** Control characters are spelt out, since a terminal would obey them. */
function cellText(value: unknown): string {
  const text = typeof value === 'string' ? value : (stringify(value) ?? '');
  const cut = text.length > MAX_CELL_CHARACTERS ? `${text.slice(0, MAX_CELL_CHARACTERS - 1).toWellFormed()}…` : text;
  return cut.replace(/\p{Cc}/gu, (found) => `\\x${found.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
