import type { Limits } from '../../base/limits.js';
import { clashingName } from '../../codec/columns/sql-type.js';
import { timeZoneOf } from '../../codec/text/time-zone.js';
import type { ParsedFilter } from '../../dataset/scan/filter-syntax.js';
import { planScan, type Scan } from '../../dataset/scan/scan.js';
import type { Table } from '../../dataset/scan/table.js';
import type { RowSource, Session } from '../../pipeline/duckdb/session.js';
import { sqlName, sqlString } from '../../pipeline/duckdb/text.js';
import { columnNames } from '../../schema/avro/names.js';
import { codecOptions } from '../convert/codec-options.js';
import { folderFilterOf } from './folder-filter.js';
import { requireZoneIsKept } from './nanosecond-instants.js';
import { withNumeralCasts } from './numeral-columns.js';
import { withCurrentColumnNames } from './old-names.js';
import { findReferences, type References } from './references.js';
import { printedNames } from './result-types.js';
import { type QueryResult, selectLines } from './select-lines.js';
import { parseSelect, type SyntaxNode } from './syntax.js';

export interface QueryTable {
  table: Table;
  /** Rows that fail it are no part of the table. */
  filter?: string;
  read(scan: Scan): RowSource;
}

/** Where the tables of a query come from. */
export interface TableProvider {
  /** The view that a table's name or a function's call stands for, unless it is one of DuckDB's own. */
  viewOf(node: SyntaxNode): string | undefined;
  /** Gives a table for each view, in their order. It may refuse the query. */
  open(views: string[], query: SyntaxNode): Promise<QueryTable[]>;
}

export interface QuerySettings {
  limits: Limits;
  timeZone: string;
  /** Whether the result needs names that Avro allows. */
  becomesAvro: boolean;
}

/** Gives a session the tables of one SELECT, which then runs as its lines are read. */
export async function planQuery(
  session: Session,
  given: string,
  { viewOf, open }: TableProvider,
  { limits, timeZone, becomesAvro }: QuerySettings,
): Promise<QueryResult> {
  timeZoneOf(timeZone);
  let tree = await parseSelect(given, session);
  let references = findReferences(tree);
  const views = [...new Set(references.tables.flatMap(({ node }) => viewOf(node) ?? []))];
  const opened = await open(views, tree);
  const tables = new Map(opened.map((table, index) => [views[index] as string, table]));

  const query = withCurrentColumnNames(given, tree, references, ({ node, isOutside }) =>
    isOutside && !node.column_name_alias ? tables.get(viewOf(node) ?? '')?.table.schema : undefined,
  );
  if (query !== given) {
    tree = await parseSelect(query, session);
    references = findReferences(tree);
  }

  // The machine's language would otherwise choose the calendar.
  await session.run(`SET TimeZone = ${sqlString(timeZone)}; SET Calendar = 'gregorian'`);
  const codec = codecOptions({ timeZone }, limits);
  let hasInfinities = false;
  for (const [name, { table, filter, read }] of tables) {
    let folderFilter: ParsedFilter | undefined;
    const plan = (columns: string[]): Scan => planScan(table, { columns, filter, folderFilter }, codec);
    const type = planScan({ ...table, files: [] }, { columns: usedColumns(table, references), filter }, codec).output;
    const { mayHoldInfinities } = await session.addTable({ name, type, scan: (columns) => read(plan(columns)) });
    hasInfinities ||= mayHoldInfinities;
    // Types that depend on values have been settled by now from all folders, so skipping some cannot change them.
    const uses = references.tables.filter(({ node }) => viewOf(node) === name);
    if (uses.every(({ scope }) => scope?.select.where_clause))
      folderFilter = folderFilterOf(uses, table, await session.describe(`FROM ${sqlName(name)}`), codec);
  }
  const select = withNumeralCasts(
    query,
    tree,
    opened.map(({ table }) => table),
  );
  if (timeZone !== 'UTC') await requireZoneIsKept(select, viewOf, session);
  return selectLines(session, select, becomesAvro ? columnNames : printedNames, hasInfinities);
}

function usedColumns({ schema }: Table, { columnNames: used }: References): string[] {
  const names = schema.fields.map(({ name }) => name);
  // Names that clash are numbered by their places.
  const wanted = used && !clashingName(names) ? names.filter((name) => used.has(name.toLowerCase())) : names;
  // Counting rows needs some column.
  return wanted.length > 0 ? wanted : names.slice(0, 1);
}
