/** Lets a query use the name that a column had before it was renamed, as a read does. */
import { quote } from '../../base/hints.js';
import { sqlName } from '../../pipeline/duckdb/text.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { type RecordType, type Type, withoutNull } from '../../schema/model.js';
import type { FromItem, References, SelectScope } from './references.js';
import { invalidQuery } from './statement.js';
import { folded, nodesOf, type SyntaxNode, withReplaced } from './syntax.js';

type SchemaFinder = (item: FromItem) => RecordType | undefined;

/** The query with today's names. A name that may have another meaning stays, or is refused if it could be misread. */
export function withCurrentColumnNames(
  query: string,
  root: SyntaxNode,
  { columns }: References,
  schemaOf: SchemaFinder,
): string {
  const parameters = new Set(
    nodesOf(root)
      .flatMap(({ lhs, syntax_type: syntax }) => (lhs && syntax === 'LAMBDA_KEYWORD' ? nodesOf(lhs) : []))
      .flatMap((node) => node.column_names?.map(folded) ?? []),
  );
  const replacements = columns.flatMap(({ node, scope }): [SyntaxNode, () => string][] => {
    const path = node.column_names ?? [];
    if (parameters.has(folded(path[0] ?? '')) || meansResultColumn(node, scope.select)) return [];
    const current = currentPath(node, scope, schemaOf);
    if (current === undefined) return [];
    // An outer query knows the column by the name that this one gave it.
    const keepsName = scope.select !== root && !node.alias && scope.select.select_list?.includes(node);
    const text = current.map(sqlName).join('.') + (keepsName ? ` AS ${sqlName(path.at(-1) as string)}` : '');
    return [[node, () => text]];
  });
  return withReplaced(query, replacements);
}

/** Undefined unless the path has an old name. */
function currentPath(node: SyntaxNode, innermost: SelectScope, schemaOf: SchemaFinder): string[] | undefined {
  const path = node.column_names ?? [];
  const [first = '', ...rest] = path;
  const fieldOf = (item: FromItem): string | undefined => {
    const schema = schemaOf(item);
    return schema && fieldNamed(schema, first)?.name;
  };
  let knowsAllColumns = true;
  for (let scope: SelectScope | undefined = innermost; scope; scope = scope.outer) {
    const named = scope.items.find(({ binding }) => binding === folded(first));
    if (named && rest.length > 0) return knowsAllColumns ? renamed(named, rest, schemaOf(named)) : undefined;
    knowsAllColumns &&= scope.items.every(schemaOf);
    const holders = scope.items.filter((item) => fieldOf(item) !== undefined);
    const current = holders.filter((item) => folded(fieldOf(item) as string) === folded(first));
    const [item, other] = current.length > 0 ? current : holders;
    if (item === undefined && !named && !defines(scope.select, first)) continue;
    const today = item && renamed(item, path, schemaOf(item));
    if (item === undefined || today === undefined) return undefined;
    // With nothing to qualify it, today's name could be taken for another column.
    const isAlone =
      scope === innermost && scope.items.length === 1 && !defines(scope.select, fieldOf(item) as string, first);
    if (knowsAllColumns && other === undefined && (item.binding !== undefined || isAlone)) return today;
    if (!mayBindElsewhere(node, scope, schemaOf)) return undefined;
    const name = path.join('.');
    throw invalidQuery(
      `${quote(name)} is a column's old name, and could mean another column here; qualify it with its table's name or alias`,
    );
  }
  return undefined;
}

/** Whether DuckDB, which knows no old names, could find this one after AS or in an outer query. */
function mayBindElsewhere(node: SyntaxNode, holder: SelectScope, schemaOf: SchemaFinder): boolean {
  const [name = ''] = node.column_names ?? [];
  const isApart = (other: SyntaxNode): boolean => !nodesOf(other).includes(node);
  function mayHold(item: FromItem): boolean {
    const schema = schemaOf(item);
    return item.binding === folded(name) || (schema ? fieldNamed(schema, name) !== undefined : isApart(item.node));
  }
  for (let scope: SelectScope | undefined = holder; scope; scope = scope.outer) {
    if (scope.select.select_list?.some((one) => folded(one.alias ?? '') === folded(name) && isApart(one))) return true;
    if (scope !== holder && scope.items.some(mayHold)) return true;
  }
  return false;
}

function renamed({ binding }: FromItem, path: string[], schema: RecordType | undefined): string[] | undefined {
  let type: Type | undefined = schema;
  const current = path.map((name) => {
    const field = type?.kind === 'record' ? fieldNamed(type, name) : undefined;
    type = field && withoutNull(field.type);
    return field?.name ?? name;
  });
  if (folded(current.join()) === folded(path.join())) return undefined;
  return binding === undefined ? current : [binding, ...current];
}

/** Whether a SELECT gives this name to anything but the column `except`. */
function defines({ select_list: list = [] }: SyntaxNode, name: string, except?: string): boolean {
  return list.some(
    ({ alias, column_names: path }) => alias && folded(alias) === folded(name) && (!except || path?.join() !== except),
  );
}

/** In ORDER BY, HAVING and QUALIFY, a name given by AS goes before a column's, except in the arguments of a function. */
function meansResultColumn(node: SyntaxNode, select: SyntaxNode): boolean {
  const [name = '', ...rest] = node.column_names ?? [];
  if (rest.length > 0 || !defines(select, name)) return false;
  const late = nodesOf([select.modifiers, select.having, select.qualify] as never);
  return late.includes(node) && !late.some((call) => call.function_name && nodesOf(call).includes(node));
}
