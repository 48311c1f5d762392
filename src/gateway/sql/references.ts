/** Finds the tables and columns that a query names, each with the SELECT that it stands in. */
import { folded, membersOf, nodesOf, type SyntaxNode } from './syntax.js';

/** One item of a FROM clause. */
export interface FromItem {
  node: SyntaxNode;
  /** The name that qualifies its columns. */
  binding: string | undefined;
  /** It names a table or calls a function, where others are subqueries or names given by WITH. */
  isOutside: boolean;
  /** Only plain joins lie between it and the WHERE, so a row of it that is left out changes no other row of it. */
  isJoinedPlainly: boolean;
}

export interface SelectScope {
  select: SyntaxNode;
  items: FromItem[];
  /** A join has USING or NATURAL, so a column's bare name may stand for several. */
  mergesColumns: boolean;
  outer: SelectScope | undefined;
}

export interface References {
  /** Tables and table functions. One that is no item of a SELECT, such as the source of a PIVOT, has no scope. */
  tables: { node: SyntaxNode; scope?: SelectScope; item?: FromItem }[];
  columns: { node: SyntaxNode; scope: SelectScope }[];
  /** Each name that the query may use as a column, in lower case. Absent when it may use any column. */
  columnNames: Set<string> | undefined;
}

/** These take columns without naming them. */
const TAKES_ALL = new Set(['STAR', 'POSITIONAL_REFERENCE', 'NATURAL', 'SHOW_REF', 'PIVOT']);
const PLAIN_JOIN = /^(?:REGULAR|CROSS|NATURAL) (?:INNER|LEFT|RIGHT|FULL|OUTER)$/;

/** The parts of the name of a table or a function. */
export function pathOf(node: SyntaxNode): string[] {
  return (node.function ?? node).qualified_name?.path ?? [];
}

export function findReferences(root: SyntaxNode): References {
  const tables: References['tables'] = [];
  const columns: References['columns'] = [];

  /** `defined` has the names that WITH has given by here. */
  function visit(node: SyntaxNode, outer: SelectScope | undefined, given: ReadonlySet<string>): void {
    let defined = given;
    for (const { key, value } of node.cte_map?.map ?? []) {
      visit(value, outer, defined);
      defined = new Set(defined).add(folded(key));
    }
    const scope = node.type === 'SELECT_NODE' ? scopeOf(node, outer, defined) : outer;
    if (isOutside(node, defined)) {
      const item = scope?.items.find((one) => one.node === node);
      tables.push({ node, item, scope: item && scope });
    }
    if (node.class === 'COLUMN_REF' && scope) columns.push({ node, scope });
    for (const member of membersOf(node)) {
      if (member === node.cte_map) continue;
      const recurs = node.type === 'RECURSIVE_CTE_NODE' && member === node.right;
      visit(member, scope, recurs ? new Set(defined).add(folded(node.cte_name ?? '')) : defined);
    }
  }

  visit(root, undefined, new Set());
  return { tables, columns, columnNames: columnNamesOf(root, tables) };
}

function isOutside(node: SyntaxNode, defined: ReadonlySet<string>): boolean {
  if (node.type !== 'BASE_TABLE') return node.type === 'TABLE_FUNCTION';
  const [name = '', ...rest] = pathOf(node);
  return rest.length > 0 || !defined.has(folded(name));
}

function scopeOf(select: SyntaxNode, outer: SelectScope | undefined, defined: ReadonlySet<string>): SelectScope {
  const scope: SelectScope = { select, items: [], mergesColumns: false, outer };
  function add(node: SyntaxNode | undefined, isAbovePlain: boolean): void {
    if (node === undefined || node.type === 'EMPTY') return;
    const isPlain = isAbovePlain && !node.sample;
    if (node.type === 'JOIN' && !node.alias) {
      scope.mergesColumns ||= node.ref_type === 'NATURAL' || node.using_columns !== undefined;
      const isPlainJoin = isPlain && PLAIN_JOIN.test(`${node.ref_type} ${node.join_type}`);
      for (const side of [node.left, node.right]) add(side, isPlainJoin);
      return;
    }
    const binding = node.alias ?? (node.type === 'BASE_TABLE' ? pathOf(node).at(-1) : undefined);
    scope.items.push({
      node,
      binding: binding && folded(binding),
      isOutside: isOutside(node, defined),
      isJoinedPlainly: isPlain,
    });
  }
  add(select.from_table, !select.sample);
  return scope;
}

function columnNamesOf(root: SyntaxNode, tables: References['tables']): Set<string> | undefined {
  const names = new Set<string>();
  const bindings = new Set(tables.map(({ node }) => folded(node.alias ?? pathOf(node).at(-1) ?? '')));
  for (const node of nodesOf(root)) {
    const { type = '', ref_type: refType = '', column_names: path = [], using_columns: shared = [] } = node;
    // A table's name alone is its whole row.
    const isWholeRow = path.length === 1 && bindings.has(folded(path[0] as string));
    if (isWholeRow || TAKES_ALL.has(type) || TAKES_ALL.has(refType) || node.column_name_alias) return undefined;
    for (const name of [...path, ...shared]) names.add(name.toLowerCase());
    // `city.upper()` calls a function on a column.
    if (node.function_name) for (const name of pathOf(node).slice(0, -1)) names.add(name.toLowerCase());
  }
  return names;
}
