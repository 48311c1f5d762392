import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';

/** One call of `read_files`. */
export interface FilesReference {
  path: string;
  filter: string;
}

export interface References {
  files: FilesReference[];
  /** Each name that the query may use as a column, in lower case. Absent when it may use any column. */
  columns: Set<string> | undefined;
}

/** The members that matter here, of any node in the tree that `json_serialize_sql` gives. */
interface SyntaxNode {
  type?: string;
  class?: string;
  alias?: string;
  ref_type?: string;
  function_name?: string;
  column_names?: string[];
  using_columns?: string[];
  column_name_alias?: string[];
  arguments?: { name?: string; expression: { literal?: { kind: string; text: string } } }[];
}

/** These take columns without naming them. */
const TAKES_ALL = new Set(['STAR', 'POSITIONAL_REFERENCE', 'NATURAL', 'SHOW_REF', 'PIVOT']);

export function findReferences(tree: unknown): References {
  const files: FilesReference[] = [];
  const columns = new Set<string>();
  const wholeNames = new Set<string>();
  const tableNames: string[] = [];
  let takesAll = false;
  const pending = [tree];
  for (const node of pending as (SyntaxNode | null)[]) {
    if (typeof node !== 'object' || node === null) continue;
    for (const member of Object.values(node)) pending.push(member);
    if (node.function_name?.toLowerCase() === 'read_files') files.push(filesOf(node));
    if (node.type === 'TABLE_FUNCTION' && node.alias) tableNames.push(node.alias.toLowerCase());
    if (node.column_names?.length === 1) wholeNames.add(String(node.column_names[0]).toLowerCase());
    for (const name of [node.column_names ?? [], node.using_columns ?? []].flat()) columns.add(name.toLowerCase());
    takesAll ||=
      TAKES_ALL.has(node.type ?? '') || TAKES_ALL.has(node.ref_type ?? '') || !!node.column_name_alias?.length;
  }
  // A table's name alone is its whole row.
  takesAll ||= tableNames.some((name) => wholeNames.has(name));
  return { files, columns: takesAll ? undefined : columns };
}

function filesOf(call: SyntaxNode): FilesReference {
  const given = new Map<string, string>();
  for (const { name = 'path', expression } of call.arguments ?? []) {
    const key = name.toLowerCase();
    if (!['path', 'format', 'filter'].includes(key) || given.has(key) || expression.literal?.kind !== 'STRING')
      throw usage();
    given.set(key, expression.literal.text);
  }
  const [path, format = 'avro', filter = ''] = ['path', 'format', 'filter'].map((key) => given.get(key));
  if (path === undefined) throw usage();
  if (!['avro', 'parquet'].includes(format.toLowerCase())) {
    const cure = "DuckDB's own read_csv and read_json read the others";
    throw new GatewayError('invalid_query', `read_files reads avro and parquet, not ${quote(format)}; ${cure}`);
  }
  return { path, filter };
}

function usage(): GatewayError {
  const form = "read_files('PATH', format => 'avro', filter => 'year = 2026')";
  return new GatewayError('invalid_query', `expected ${form}, with text in single quotes; the last two are optional`);
}
