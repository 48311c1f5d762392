import type { Session } from '../../pipeline/duckdb/session.js';
import { sqlName, sqlString } from '../../pipeline/duckdb/text.js';
import type { RecordType } from '../../schema/model.js';
import { resultRecordOf } from './result-types.js';

/** The rows of a result, as lines of plain JSON of its type. */
export interface QueryResult {
  type: RecordType;
  lines: AsyncIterable<Buffer>;
}

/** The query runs as its lines are read. */
export async function selectLines(
  session: Session,
  query: string,
  fieldNames: (headers: readonly string[]) => string[],
  hasInfinities = false,
): Promise<QueryResult> {
  const { names, types } = await session.describe(query);
  const { type, columns } = resultRecordOf(names, types, fieldNames, hasInfinities);
  // DuckDB's errors show these, and no variable of a rewrite can be taken for one.
  const aliases = columns.map(({ name }, index) => sqlName(`${index + 1} (${name})`));
  const members = columns.map(({ name, rewrite }, index) => `${sqlName(name)}: ${rewrite(`result.${aliases[index]}`)}`);
  const source = `query(${sqlString(query)}) AS result(${aliases.join(', ')})`;
  return { type, lines: session.lines(`SELECT to_json({${members.join(', ')}}) FROM ${source}`) };
}
