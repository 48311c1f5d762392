import { pipeline } from 'node:stream/promises';
import { isLosslessNumber, parse, stringify } from 'lossless-json';
import type { ReadOptions, RowStream } from '../../gateway/datasets/read-records.js';
import { rowFile, rowOutput } from '../../gateway/datasets/row-file.js';
import { invalidOption } from '../../gateway/options.js';
import { OutputFile } from '../arguments/output-file.js';

const DEFAULT_TABLE_ROWS = 100;
const MAX_CELL_CHARACTERS = 60;
/** The table library takes time quadratic in its rows. */
const ROWS_PER_TABLE = 200;

/** Writes rows to a file, or else prints them: as a table on a terminal, unless a format was asked for. */
export async function printRows(stream: RowStream, options: ReadOptions, path?: string): Promise<void> {
  const chunks = rowFile(stream, rowOutput(options));
  if (path !== undefined) return new OutputFile(path).write(chunks);
  const { isTTY } = process.stdout;
  if (isTTY && !stream.format.text) throw invalidOption('the output is binary; redirect it, or use --out FILE');
  const isTable = isTTY && options.to === undefined;
  await pipeline(isTable ? tables(stream, options.limit ?? DEFAULT_TABLE_ROWS) : chunks, process.stdout);
}

/** Draws lines of JSON. */
export async function* tables({ type, rows }: RowStream, maxRows: number): AsyncGenerator<string> {
  const { default: Table } = await import('cli-table3');
  const names = type.fields.map(({ name }) => name);
  const table = new Table({ head: names.map(cellText), style: { head: [], border: [], compact: true } });
  let shown = 0;
  for await (const { bytes } of rows) {
    for (const line of Buffer.from(bytes).toString().split('\n').slice(0, -1)) {
      if (shown++ === maxRows) {
        yield `${table}\nThe first ${maxRows} records are shown; --to json prints them all.\n`;
        return;
      }
      if (table.length === ROWS_PER_TABLE) {
        yield `${table}\n`;
        table.length = 0;
      }
      const record = parse(line) as Record<string, unknown>;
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
