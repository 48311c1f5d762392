/** Folder values such as `month=03` are text to DuckDB, which would neither compare nor sort them as numbers. */
import type { Table } from '../../dataset/scan/table.js';
import { withoutNull } from '../../schema/model.js';

/** The members that matter here, of any node in the tree that `json_serialize_sql` gives. Locations count bytes. */
interface Expression {
  class?: string;
  type?: string;
  alias?: string;
  column_names?: string[];
  query_location: number;
  query_location_length: number;
  literal?: { kind: string };
  left?: Expression;
  right?: Expression;
  input?: Expression;
  lower?: Expression;
  modifiers?: { orders?: { expression: Expression }[] }[];
}

/** The query, with a cast around each such column where it is compared with a number, or where rows are sorted by it. */
export function withNumeralCasts(query: string, tree: unknown, tables: readonly Table[]): string {
  const valuesByName = numeralTexts(tables);
  if (valuesByName.size === 0) return query;
  const compared: (Expression | undefined)[] = [];
  const sorted: Expression[] = [];
  const nodes = [tree] as (Expression | null)[];
  for (const node of nodes) {
    if (typeof node !== 'object' || node === null) continue;
    for (const member of Object.values(node)) nodes.push(member);
    // The query gives this name a meaning of its own.
    if (node.alias && nameOf(node) !== node.alias.toLowerCase()) valuesByName.delete(node.alias.toLowerCase());
    if (node.class === 'COMPARISON' && isNumber(node.right)) compared.push(node.left);
    if (node.class === 'COMPARISON' && isNumber(node.left)) compared.push(node.right);
    if (node.class === 'BETWEEN' && isNumber(node.lower)) compared.push(node.input);
    const orders = node.type === 'SELECT_NODE' ? node.modifiers?.flatMap(({ orders = [] }) => orders) : undefined;
    for (const { expression } of orders ?? []) sorted.push(expression);
  }
  const columns = [
    ...compared.filter((column): column is Expression => valuesByName.has(nameOf(column))),
    ...sorted.filter((column) => !sortsAsText(valuesByName.get(nameOf(column)) ?? [])),
  ];
  let text = Buffer.from(query);
  for (const column of columns.sort((a, b) => b.query_location - a.query_location)) {
    const [start, end] = [column.query_location, column.query_location + column.query_location_length];
    const isWhole = valuesByName.get(nameOf(column))?.every((value) => /^[-+]?\d{1,29}$/.test(value));
    const cast = `CAST(${text.subarray(start, end)} AS ${isWhole ? 'DECIMAL(38, 9)' : 'DOUBLE'})`;
    text = Buffer.concat([text.subarray(0, start), Buffer.from(cast), text.subarray(end)]);
  }
  return text.toString();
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

function nameOf(expression: Expression | undefined): string {
  return expression?.column_names?.at(-1)?.toLowerCase() ?? '';
}

function isNumber(expression: Expression | undefined): boolean {
  return expression?.literal?.kind === 'INTEGER' || expression?.literal?.kind === 'NUMERIC';
}

/** Digits that are padded to one width sort rightly as they are. */
function sortsAsText(values: readonly string[]): boolean {
  return values.every((value) => /^\d+$/.test(value) && value.length === values[0]?.length);
}
