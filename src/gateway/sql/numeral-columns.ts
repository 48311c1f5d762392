/** Folder values such as `month=03` are text to DuckDB, which would neither compare nor sort them as numbers. */
import type { Table } from '../../dataset/scan/table.js';
import { withoutNull } from '../../schema/model.js';
import { nodesOf, type SyntaxNode, withReplaced } from './syntax.js';

/** The query, with a cast around each such column where it is compared with a number, or where rows are sorted by it. */
export function withNumeralCasts(query: string, tree: SyntaxNode, tables: readonly Table[]): string {
  const valuesByName = numeralTexts(tables);
  if (valuesByName.size === 0) return query;
  const compared: (SyntaxNode | undefined)[] = [];
  const sorted: SyntaxNode[] = [];
  for (const node of nodesOf(tree)) {
    // The query gives this name a meaning of its own.
    if (node.alias && nameOf(node) !== node.alias.toLowerCase()) valuesByName.delete(node.alias.toLowerCase());
    if (node.class === 'COMPARISON' && isNumber(node.right)) compared.push(node.left);
    if (node.class === 'COMPARISON' && isNumber(node.left)) compared.push(node.right);
    if (node.class === 'BETWEEN' && isNumber(node.lower)) compared.push(node.input);
    const orders = node.type === 'SELECT_NODE' ? node.modifiers?.flatMap(({ orders = [] }) => orders) : undefined;
    for (const { expression } of orders ?? []) sorted.push(expression);
  }
  const columns = [
    ...compared.filter((column): column is SyntaxNode => valuesByName.has(nameOf(column))),
    ...sorted.filter((column) => !sortsAsText(valuesByName.get(nameOf(column)) ?? [])),
  ];
  const castOf = (column: SyntaxNode): [SyntaxNode, (text: string) => string] => {
    const isWhole = valuesByName.get(nameOf(column))?.every((value) => /^[-+]?\d{1,29}$/.test(value));
    return [column, (text) => `CAST(${text} AS ${isWhole ? 'DECIMAL(38, 9)' : 'DOUBLE'})`];
  };
  return withReplaced(query, columns.map(castOf));
}

/** The values of the text columns that hold only numbers in every table that has them, by name in lower case. */
function numeralTexts(tables: readonly Table[]): Map<string, string[]> {
  const valuesByName = new Map<string, string[]>();
  const others = new Set<string>();
  for (const table of tables) {
    const { numerals } = table;
    for (const { name, type } of table.schema.fields) {
      const [key, values] = [name.toLowerCase(), numerals.get(name)];
      if (values && withoutNull(type).kind === 'string')
        valuesByName.set(key, values.concat(valuesByName.get(key) ?? []));
      else others.add(key);
    }
  }
  for (const key of others) valuesByName.delete(key);
  return valuesByName;
}

function nameOf(expression: SyntaxNode | undefined): string {
  return expression?.column_names?.at(-1)?.toLowerCase() ?? '';
}

function isNumber(expression: SyntaxNode | undefined): boolean {
  return expression?.literal?.kind === 'INTEGER' || expression?.literal?.kind === 'NUMERIC';
}

/** Digits that are padded to one width sort rightly as they are. */
function sortsAsText(values: readonly string[]): boolean {
  return values.every((value) => /^\d+$/.test(value) && value.length === values[0]?.length);
}
