/** Settles the SQL types that depend on a column's values. One that would change or refuse a value gives way to text. */

import type { DuckDBConnection } from '@duckdb/node-api';
import type { Type } from '../../schema/model.js';
import { ANY_DECIMAL, type InputColumn, inputColumnOf, MAX_DECIMAL_PRECISION } from './input-types.js';
import type { Rewrite } from './text.js';

/** What the values of a query's input showed. */
export interface Findings {
  hasInfinities: boolean;
}

/** `sourceOf` gives the SQL that reads the column alone, as a type. */
export async function settledColumnOf(
  connection: DuckDBConnection,
  type: Type,
  sourceOf: (sqlType: string) => string,
  findings: Findings,
): Promise<InputColumn> {
  const open: [values: Rewrite, wanted: string][] = [];
  const asText = inputColumnOf(type, (values, wanted) => {
    open.push([values, wanted]);
    return 'VARCHAR';
  });
  const settled: string[] = [];
  for (const [values, wanted] of open) {
    const lists = `SELECT ${values('staged.own')} FROM ${sourceOf(asText.sqlType)} AS staged(own)`;
    settled.push(await typeHolding(connection, lists, wanted, findings));
  }
  return open.length === 0 ? asText : inputColumnOf(type, () => settled.shift() as string);
}

/** `lists` is a query that gives lists of the values as text. */
async function typeHolding(
  connection: DuckDBConnection,
  lists: string,
  wanted: string,
  findings: Findings,
): Promise<string> {
  async function measure(measures: string): Promise<number[]> {
    const values = `SELECT unnest(list) AS text FROM (${lists}) AS lists(list)`;
    const reply = await connection.runAndReadAll(`SELECT ${measures} FROM (${values}) WHERE text IS NOT NULL`);
    return (reply.getRows()[0] ?? []).map(Number);
  }
  if (wanted !== ANY_DECIMAL) {
    const hasFinerDigits = wanted.endsWith('_NS') ? 'false' : String.raw`regexp_matches(text, '\.\d{6}0*[1-9]')`;
    const [misfits, infinities] = await measure(`
      count_if(try_cast(text AS ${wanted}) IS NULL OR ${hasFinerDigits}), count_if(text ILIKE '%infinity')`);
    if (infinities) findings.hasInfinities = true;
    return misfits ? 'VARCHAR' : wanted;
  }
  const [misfits, whole = 0, scale = 0] = await measure(String.raw`
    count_if(NOT regexp_full_match(text, '-?\d+(\.\d+)?')),
    max(length(ltrim(split_part(text, '.', 1), '-0'))),
    max(length(split_part(text, '.', 2)))`);
  return misfits || whole + scale > MAX_DECIMAL_PRECISION ? 'VARCHAR' : `DECIMAL(${MAX_DECIMAL_PRECISION}, ${scale})`;
}
