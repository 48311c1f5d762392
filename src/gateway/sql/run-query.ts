import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { DuckDBConnection } from '@duckdb/node-api';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { loadDriver } from '../../base/optional-driver.js';
import { findFiles } from '../../dataset/scan/find-files.js';
import { planScan, type Scan } from '../../dataset/scan/scan.js';
import { openTable, type Table } from '../../dataset/scan/table.js';
import { columnNames } from '../../schema/avro/names.js';
import type { RecordType } from '../../schema/model.js';
import type { StoreOptions } from '../../store/files/open.js';
import { codecOptions } from '../convert/codec-options.js';
import { rowsOf } from '../datasets/read-records.js';
import { rowFile, rowOutput } from '../datasets/row-file.js';
import type { InputColumn } from './input-types.js';
import { withNumeralCasts } from './numeral-columns.js';
import { type FilesReference, findReferences } from './references.js';
import { printedNames, resultRecordOf } from './result-types.js';
import { sqlName, sqlString } from './text.js';
import { type Findings, settledColumnOf } from './value-types.js';

export interface QueryContext extends StoreOptions {
  limits: Limits;
  timeZone: string;
  /** Whether the result needs names that Avro allows. */
  becomesAvro: boolean;
  /** An empty folder for the query's own files. The caller removes it. */
  scratch: string;
  /** Runs the reading of one path, so that it can show its progress. */
  watch(scan: Scan, label: string, work: (scan: Scan) => Promise<void>): Promise<void>;
}

/** The rows of a result lie in a file, as lines of plain JSON of its type. */
export interface QueryResult {
  type: RecordType;
  path: string;
}

const READ_FILES = `CREATE MACRO read_files(path, format := 'avro', filter := '') AS TABLE
  SELECT * FROM query_table('files_' || sha256(path) || sha256(filter))`;

/** DuckDB names our scratch file, and options that the user cannot set. */
const STAGED_FILE = /JSON transform error in file "[^"]*files_\w+\.ndjson", in line \d+: (.*)\n.*/;
const STAGED_VALUE = '$1; SQL takes stored dates and timestamps in the years 1 to 9999';

/**
 * Runs one SELECT on DuckDB. The columns that it uses reach DuckDB as files of JSON: both sides then work on all cores
 * with no JavaScript value per cell, whereas a table function in JavaScript could not wait for a disk or for S3.
 */
export async function runQuery(given: string, context: QueryContext): Promise<QueryResult> {
  const duckdb = await loadDriver('@duckdb/node-api', 'serdegate sql', () => import('@duckdb/node-api'));
  const instance = await duckdb.DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    temp_directory: join(context.scratch, 'spill'),
  });
  const connection = await instance.connect();
  try {
    const tree = await syntaxTreeOf(given, connection);
    const { files, columns } = findReferences(tree);
    const tables: Table[] = [];
    const findings: Findings = { hasInfinities: false };
    await explained(connection.run(`SET TimeZone = ${sqlString(context.timeZone)}; ${READ_FILES}`));
    for (const [view, reference] of new Map(files.map((one) => [viewName(one), one]))) {
      const table = await openTable({ files: await findFiles([reference.path], context) }, context.limits);
      tables.push(table);
      await explained(connection.run(await stage(connection, view, table, reference, columns, findings, context)));
    }
    const query = withNumeralCasts(given, tree, tables);
    const statement = await explained(connection.prepare(query));
    const indexes = Array.from({ length: statement.columnCount }, (_, index) => index);
    const result = resultRecordOf(
      indexes.map((index) => statement.columnName(index)),
      indexes.map((index) => statement.columnType(index)),
      duckdb.DuckDBTypeId,
      context.becomesAvro ? columnNames : printedNames,
      findings.hasInfinities,
    );
    const path = join(context.scratch, 'result.ndjson');
    const selected = result.columns.map(
      ({ name, rewrite }, index) => `${rewrite(`result.c${index}`)} AS ${sqlName(name)}`,
    );
    const source = `query(${sqlString(query)}) AS result(${indexes.map((index) => `c${index}`).join(', ')})`;
    await explained(
      connection.run(`COPY (SELECT ${selected.join(', ')} FROM ${source}) TO ${sqlString(path)} (FORMAT json)`),
    );
    return { type: result.type, path };
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

async function syntaxTreeOf(query: string, connection: DuckDBConnection): Promise<unknown> {
  const reply = await connection.runAndReadAll(
    'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)',
    [query],
  );
  const tree: { error_type?: string; error_message?: string; statements?: unknown[] } = JSON.parse(
    String(reply.value(0, 0)),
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

/** Copies the used columns of a path to a file, and returns the statement that declares a view of them. */
async function stage(
  connection: DuckDBConnection,
  view: string,
  table: Table,
  { path, filter }: FilesReference,
  used: Set<string> | undefined,
  findings: Findings,
  context: QueryContext,
): Promise<string> {
  const { limits, timeZone } = context;
  const { fields } = table.schema;
  const wanted = fields.filter(({ name }) => used?.has(name.toLowerCase()) ?? true);
  // Counting rows needs some column.
  const names = (wanted.length > 0 ? wanted : fields.slice(0, 1)).map(({ name }) => name);
  const planned = planScan(table, { columns: names, filter: filter || undefined }, codecOptions({ timeZone }, limits));
  const staged = join(context.scratch, `${view}.ndjson`);
  await context.watch(planned, path, async (scan) =>
    pipeline(rowFile(await rowsOf(scan, {}), rowOutput({})), createWriteStream(staged)),
  );

  function sourceOf(read: { name: string; sqlType: string }[]): string {
    const types = read.map(({ name, sqlType }) => `${name}: ${sqlString(sqlType)}`).join(', ');
    return `read_json(${sqlString(staged)}, format = 'newline_delimited', hive_partitioning = false, maximum_object_size = ${2 * limits.maxRecordBytes}, columns = {${types}})`;
  }
  const columns: (InputColumn & { name: string })[] = [];
  for (const field of planned.output.fields) {
    const name = sqlName(field.name);
    const column = await explained(
      settledColumnOf(connection, field.type, (sqlType) => sourceOf([{ name, sqlType }]), findings),
    );
    columns.push({ name, ...column });
  }
  return `CREATE VIEW ${view} AS SELECT ${columns.map(({ name, rewrite }) => `${rewrite(`staged.${name}`)} AS ${name}`).join(', ')} FROM ${sourceOf(columns)} AS staged`;
}

/** DuckDB's message, as an error of the query's text or of the data. */
function explained<Result>(work: Promise<Result>): Promise<Result> {
  return work.catch((cause: Error) => {
    const isOfData = /^(?:Conversion|Out of Range|Invalid Input|IO|Out of Memory) Error/.test(cause.message);
    // An excerpt of our statement around the query would only mislead.
    const detail = isOfData
      ? cause.message.replace(/\s+LINE \d+:.*/s, '').replace(STAGED_FILE, STAGED_VALUE)
      : cause.message;
    throw new GatewayError(isOfData ? 'invalid_value' : 'invalid_query', detail, { cause });
  });
}
