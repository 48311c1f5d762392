/** SQL with no gateway, whose tables are the paths that `read_files` names. */
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { quote } from '../../base/hints.js';
import type { Scan } from '../../dataset/scan/scan.js';
import { openTable } from '../../dataset/scan/table.js';
import { DuckDbError, openSession, type RowSource } from '../../pipeline/duckdb/session.js';
import type { StoreOptions } from '../../store/files/open.js';
import { findRecordFiles } from '../parquet/files.js';
import { explained } from './errors.js';
import { planQuery, type QuerySettings, type QueryTable, type TableProvider } from './plan-query.js';
import type { QueryResult } from './select-lines.js';
import { invalidQuery, parseStatement } from './statement.js';
import type { SyntaxNode } from './syntax.js';

export interface FilesContext extends StoreOptions, QuerySettings {
  /** An empty folder for the query's own files. The caller removes it. */
  scratch: string;
  /** Starts the reading of one path, so that it can show its progress. */
  read(scan: Scan, label: string): RowSource;
}

/** One call of `read_files`. */
interface Files {
  path: string;
  filter: string;
}

const READ_FILES = `CREATE MACRO read_files(path, format := 'avro', filter := '') AS TABLE
  SELECT * FROM query_table('files_' || sha256(path) || sha256(filter))`;
const USAGE =
  "expected read_files('PATH', format => 'avro', filter => 'year = 2026'), with text in single quotes; the last two are optional";

/** Runs one SELECT, while `use` reads its result. */
export async function queryFiles<Used>(
  query: string,
  context: FilesContext,
  use: (result: QueryResult) => Promise<Used>,
): Promise<Used> {
  const { select, creates } = parseStatement(query);
  if (creates) {
    const partitions = creates.partitionBy === undefined ? '' : ' and --partition-by';
    throw invalidQuery(
      `CREATE TABLE needs a gateway, which --url names; to store the result in a folder, give the SELECT alone with --out DIR${partitions}`,
    );
  }
  const settings = { temp_directory: join(context.scratch, 'spill') };
  const session = await openSession({ feature: 'serdegate sql', settings });
  try {
    await session.run(READ_FILES);
    return await use(await planQuery(session, select, fileTables(context), context));
  } catch (error) {
    const table = error instanceof DuckDbError && /^Catalog Error: Table with name (.+) does not/.exec(error.message);
    if (!table) throw explained(error);
    const cure = "name a gateway with --url, or a folder with read_files('PATH')";
    throw invalidQuery(`there is no table ${quote(table[1] as string)}; ${cure}`);
  } finally {
    await session.close();
  }
}

function fileTables(context: FilesContext): TableProvider {
  const byView = new Map<string, Files>();
  async function open(view: string): Promise<QueryTable> {
    const { path, filter } = byView.get(view) as Files;
    const table = await openTable({ files: await findRecordFiles([path], context, context.limits) }, context.limits);
    return { table, filter: filter || undefined, read: (scan) => context.read(scan, path) };
  }
  return {
    viewOf({ function: call }) {
      if (call?.function_name?.toLowerCase() !== 'read_files') return undefined;
      const files = filesOf(call);
      // As the macro names it.
      const view = `files_${digestOf(files.path)}${digestOf(files.filter)}`;
      byView.set(view, files);
      return view;
    },
    open: (views) => Promise.all(views.map(open)),
  };
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

function filesOf(call: SyntaxNode): Files {
  const given = new Map<string, string>();
  for (const { name = 'path', expression } of call.arguments ?? []) {
    const key = name.toLowerCase();
    if (!['path', 'format', 'filter'].includes(key) || given.has(key) || expression.literal?.kind !== 'STRING')
      throw invalidQuery(USAGE);
    given.set(key, expression.literal.text ?? '');
  }
  const [path, format = 'avro', filter = ''] = ['path', 'format', 'filter'].map((key) => given.get(key));
  if (path === undefined) throw invalidQuery(USAGE);
  if (!['avro', 'parquet'].includes(format.toLowerCase())) {
    const cure = "DuckDB's own read_csv and read_json read the others";
    throw invalidQuery(`read_files reads avro and parquet, not ${quote(format)}; ${cure}`);
  }
  return { path, filter };
}
