/** DuckDB's own reading of a query, and changes to the text that it points into. */
import type { Session } from '../../pipeline/duckdb/session.js';
import { invalidQuery } from './statement.js';

/** The members that matter here, of any node in the tree that `json_serialize_sql` gives. */
export interface SyntaxNode {
  type?: string;
  class?: string;
  alias?: string;
  /** Both count bytes. */
  query_location: number;
  query_location_length: number;

  cte_map?: { map?: { key: string; value: SyntaxNode }[] };
  cte_name?: string;
  select_list?: SyntaxNode[];
  from_table?: SyntaxNode;
  where_clause?: SyntaxNode;
  having?: SyntaxNode;
  qualify?: SyntaxNode;
  modifiers?: { orders?: { expression: SyntaxNode }[] }[];
  sample?: object;

  qualified_name?: { path?: string[] };
  column_name_alias?: string[];
  function?: SyntaxNode;
  query?: SyntaxNode;
  ref_type?: string;
  join_type?: string;
  using_columns?: string[];

  column_names?: string[];
  /** An empty text is left out, as any other empty member is. */
  literal?: { kind: string; text?: string };
  function_name?: string;
  arguments?: { name?: string; expression: SyntaxNode }[];
  type_expr?: SyntaxNode & { type_name: string };
  syntax_type?: string;
  children?: SyntaxNode[];
  child?: SyntaxNode;
  left?: SyntaxNode;
  right?: SyntaxNode;
  lhs?: SyntaxNode;
  input?: SyntaxNode;
  lower?: SyntaxNode;
  upper?: SyntaxNode;
}

const UNQUOTED_NAME = '; a name with a hyphen or a dot goes in double quotes or backticks';

export async function parseSelect(query: string, session: Session): Promise<SyntaxNode> {
  const serialize = 'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)';
  const tree: { error_type?: string; error_message?: string; statements?: { node: SyntaxNode }[] } = JSON.parse(
    String((await session.run(serialize, [query]))[0]?.[0]),
  );
  const { error_type: errorType, error_message: message = '', statements = [] } = tree;
  if (errorType === 'parser') throw invalidQuery(message + (/near "[-.]/.test(message) ? UNQUOTED_NAME : ''));
  const root = statements.length === 1 ? statements[0]?.node : undefined;
  if (root === undefined) throw invalidQuery('expected a SELECT, or CREATE TABLE name USING AVRO AS SELECT …');
  if (nodesOf(root).some((node) => node.class === 'PARAMETER'))
    throw invalidQuery('a query takes no parameters; write each value in its place');
  return root;
}

export function membersOf(node: object): SyntaxNode[] {
  return Object.values(node).filter((member) => typeof member === 'object' && member !== null);
}

/** A node and all that lie below it. */
export function nodesOf(root: SyntaxNode): SyntaxNode[] {
  const nodes = [root];
  for (const node of nodes) for (const member of membersOf(node)) nodes.push(member);
  return nodes;
}

/** DuckDB ignores the case of ASCII letters alone. */
export function folded(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** The query with other text for some nodes, none of which lies inside another. */
export function withReplaced(query: string, replacements: Iterable<[SyntaxNode, (text: string) => string]>): string {
  // DuckDB repeats a node where it expands a shorthand.
  const byStart = new Map([...replacements].map((entry) => [entry[0].query_location, entry]));
  const bytes = Buffer.from(query);
  let [text, end] = ['', 0];
  for (const [start, [node, replace]] of [...byStart].sort(([a], [b]) => a - b)) {
    text += bytes.toString('utf8', end, start);
    end = start + node.query_location_length;
    text += replace(bytes.toString('utf8', start, end));
  }
  return text + bytes.toString('utf8', end);
}
