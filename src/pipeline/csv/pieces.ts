import { setImmediate } from 'node:timers/promises';
import { GatewayError, type Problem } from '../../base/errors.js';
import { didYouMean } from '../../base/hints.js';
import { describeType, withoutNull } from '../../schema/model.js';
import type { Binding } from '../job.js';
import type { BoundSegment } from '../run.js';
import type { ByteSource } from '../split/byte-source.js';
import { checkSpellingOptions, type Habits } from './cells.js';
import { bindColumns, type Columns, resolveColumn } from './columns.js';
import type { CsvReadOptions } from './options.js';
import { type CsvSegment, habitsShownBy } from './row-json.js';
import { cellText, Row, rowBytes, rowPart } from './rows.js';
import { openTable, type Slice } from './table.js';

const NULL_WORD = /^(?:null|none|nil|n\/?a|#n\/a|\\n|nan|nat|-)$/i;

/** Rows of CSV, whose errors are told in the terms of the CSV. Throws only for what spoils the whole input. */
export async function* csvPieces(
  input: ByteSource,
  binding: Binding,
  options: CsvReadOptions,
): AsyncGenerator<BoundSegment> {
  const root = withoutNull(binding.source.type);
  if (root.kind !== 'record') {
    const detail = `CSV needs the schema of a record, and this one is ${describeType(binding.source.type)}`;
    throw new GatewayError('invalid_option', detail);
  }
  const table = await openTable(input, options, (name) => resolveColumn(root, name, options.limits.maxDepth)?.at(-1));
  if (table === undefined) return;
  const { header } = table;
  const { separator } = table.dialect;
  const columns = bindColumns(root, header, options);
  checkSpellingOptions(options);

  // Only these go to other threads.
  const { locale, dateFormat, timestampFormat, timeZone, unknownFields, limits } = options;
  const reading = {
    header,
    separator,
    options: { locale, dateFormat, timestampFormat, timeZone, unknownFields, limits },
  };
  let habits: Habits | undefined;
  for await (const slice of table.slices) {
    if (!slice.isLast) habits ??= habitsShownBy(slice.rows, columns);
    const segment: CsvSegment = { layout: 'csv', ...slice.rows, next: 0, ...reading, habits };
    yield {
      segment,
      binding,
      explain(rejection, row) {
        rejection.problem = locate(rejection.problem, slice, row, header, columns);
        rejection.payload &&= Buffer.from(rowBytes(slice.rows, row));
      },
    };
    // CSV is split on this thread, and other requests get their turn between slices.
    if (!slice.isLast) await setImmediate();
  }
}

/** The problem of a row, whoever raised it, with its line, column and offset in the CSV. */
function locate(problem: Problem, { rows, offset }: Slice, row: number, header: string[], columns: Columns): Problem {
  const { code, path = '' } = problem;
  const key = pathKey(path);
  const column = columns.leaves.findIndex((leaf) => leaf && key.startsWith(pathKey(leaf.path)));
  const cell = cellText(rows, row, column)?.trim();
  let { detail } = problem;
  if (code === 'missing_field' && column < 0) {
    detail = `the field is required and the header has no such column${didYouMean(path, header)}`;
  } else if (code === 'missing_field' && !cell) {
    detail = 'the field is required and its cell is empty';
  } else if (cell && NULL_WORD.test(cell)) {
    detail += `; if that stands for no value, set nullValue=${cell}`;
  }
  const where = `line ${rowPart(rows, row, Row.Line)}${column < 0 ? '' : `, column ${column + 1}`}`;
  return { ...problem, detail: `${where}: ${detail}`, offset: offset + rowPart(rows, row, Row.Start) };
}

/** One spelling for `a["k"]` and `a.k`, and for a Protobuf field's two names. */
function pathKey(path: string): string {
  return `${path
    .replaceAll('[', '.')
    .replace(/["\]_]/g, '')
    .toLowerCase()}.`;
}
