import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { planScan, type Scan } from '../../dataset/scan/scan.js';
import { openTable, type Table } from '../../dataset/scan/table.js';
import { DuckDbError, openSession, type RowSource, type Session } from '../../pipeline/duckdb/session.js';
import { sqlString } from '../../pipeline/duckdb/text.js';
import { columnNames } from '../../schema/avro/names.js';
import type { StoreOptions } from '../../store/files/open.js';
import { codecOptions } from '../convert/codec-options.js';
import { findRecordFiles } from '../parquet/files.js';
import { withNumeralCasts } from './numeral-columns.js';
import { type FilesReference, findReferences } from './references.js';
import { printedNames } from './result-types.js';
import { type QueryResult, selectLines } from './select-lines.js';

export interface QueryContext extends StoreOptions {
  limits: Limits;
  timeZone: string;
  /** Whether the result needs names that Avro allows. */
  becomesAvro: boolean;
  /** An empty folder for the query's own files. The caller removes it. */
  scratch: string;
  /** Starts the reading of one path, so that it can show its progress. */
  read(scan: Scan, label: string): RowSource;
}

const READ_FILES = `CREATE MACRO read_files(path, format := 'avro', filter := '') AS TABLE
  SELECT * FROM query_table('files_' || sha256(path) || sha256(filter))`;

/** Runs one SELECT on DuckDB, while `use` reads its result. */
export async function runQuery<Used>(
  given: string,
  context: QueryContext,
  use: (result: QueryResult) => Promise<Used>,
): Promise<Used> {
  const settings = { temp_directory: join(context.scratch, 'spill') };
  const session = await openSession({ feature: 'serdegate sql', settings });
  try {
    const tree = await syntaxTreeOf(given, session);
    const { files, columns } = findReferences(tree);
    const tables: Table[] = [];
    let hasInfinities = false;
    await session.run(`SET TimeZone = ${sqlString(context.timeZone)}; ${READ_FILES}`);
    for (const [view, reference] of new Map(files.map((one) => [viewName(one), one]))) {
      const table = await openTable(
        { files: await findRecordFiles([reference.path], context, context.limits) },
        context.limits,
      );
      tables.push(table);
      if ((await addFiles(session, view, table, reference, columns, context)).mayHoldInfinities) hasInfinities = true;
    }
    const query = withNumeralCasts(given, tree, tables);
    return await use(
      await selectLines(session, query, context.becomesAvro ? columnNames : printedNames, hasInfinities),
    );
  } catch (error) {
    throw error instanceof DuckDbError ? explained(error) : error;
  } finally {
    await session.close();
  }
}

async function syntaxTreeOf(query: string, session: Session): Promise<unknown> {
  const rows = await session.run('SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)', [
    query,
  ]);
  const tree: { error_type?: string; error_message?: string; statements?: unknown[] } = JSON.parse(
    String(rows[0]?.[0]),
  );
  if (tree.error_type === 'parser') throw new GatewayError('invalid_query', String(tree.error_message));
  if (tree.statements?.length === 1) return tree.statements;
  throw new GatewayError('invalid_query', 'expected one SELECT; to store its result, give --out DIR');
}

/** As the macro names it. */
function viewName({ path, filter }: FilesReference): string {
  const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex');
  return `files_${digestOf(path)}${digestOf(filter)}`;
}

/** Declares the columns of a path that the query may use. */
function addFiles(
  session: Session,
  name: string,
  table: Table,
  { path, filter }: FilesReference,
  used: Set<string> | undefined,
  { limits, timeZone, read }: QueryContext,
): Promise<{ mayHoldInfinities: boolean }> {
  const { fields } = table.schema;
  const wanted = fields.filter(({ name }) => used?.has(name.toLowerCase()) ?? true);
  const plan = (columns: string[]): Scan =>
    planScan(table, { columns, filter: filter || undefined }, codecOptions({ timeZone }, limits));
  // Counting rows needs some column.
  const type = plan((wanted.length > 0 ? wanted : fields.slice(0, 1)).map(({ name }) => name)).output;
  return session.addTable({ name, type, scan: (columns) => read(plan(columns), path) });
}

/** DuckDB's message, as an error of the query's text or of the data. */
function explained(cause: DuckDbError): GatewayError {
  const isOfData = /^(?:Conversion|Out of Range|Invalid Input|IO|Out of Memory) Error/.test(cause.message);
  // An excerpt of our statement around the query would only mislead.
  const detail = isOfData ? cause.message.replace(/\s+LINE \d+:.*/s, '') : cause.message;
  return new GatewayError(isOfData ? 'invalid_value' : 'invalid_query', detail, { cause });
}
