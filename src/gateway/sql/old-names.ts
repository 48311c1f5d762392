/** Lets a query use the name that a column had before it was renamed, as a read does. */
import { sqlName } from '../../pipeline/duckdb/text.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { type RecordType, type Type, withoutNull } from '../../schema/model.js';
import type { FromItem, References, SelectScope } from './references.js';
import { folded, nodesOf, type SyntaxNode, withReplaced } from './syntax.js';

type SchemaFinder = (item: FromItem) => RecordType | undefined;

/** The query with today's names. A name stays wherever it has, or may have, another meaning. */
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
    const current = parameters.has(folded(path[0] ?? '')) ? undefined : currentPath(path, scope, schemaOf);
    if (current === undefined || meansResultColumn(node, scope.select)) return [];
    // An outer query knows the column by the name that this one gave it.
    const keepsName = scope.select !== root && !node.alias && scope.select.select_list?.includes(node);
    const text = current.map(sqlName).join('.') + (keepsName ? ` AS ${sqlName(path.at(-1) as string)}` : '');
    return [[node, () => text]];
  });
  return withReplaced(query, replacements);
}

/** Undefined unless the path has an old name. */
function currentPath(path: string[], innermost: SelectScope, schemaOf: SchemaFinder): string[] | undefined {
  const [first = '', ...rest] = path;
  for (let scope: SelectScope | undefined = innermost; scope; scope = scope.outer) {
    const named = scope.items.find(({ binding }) => binding === folded(first));
    if (named && rest.length > 0) return renamed(named, rest, schemaOf(named));
    if (scope.items.some((item) => !schemaOf(item))) return undefined;
    const fieldOf = (item: FromItem): string | undefined => fieldNamed(schemaOf(item) as RecordType, first)?.name;
    const holders = scope.items.filter((item) => fieldOf(item) !== undefined);
    const current = holders.filter((item) => folded(fieldOf(item) as string) === folded(first));
    const [item, other] = current.length > 0 ? current : holders;
    if (item === undefined && !named && !defines(scope.select, first)) continue;
    if (item === undefined || other !== undefined) return undefined;
    // With nothing to qualify it, today's name could be taken for another column.
    const isAlone =
      scope === innermost && scope.items.length === 1 && !defines(scope.select, fieldOf(item) as string, first);
    return item.binding !== undefined || isAlone ? renamed(item, path, schemaOf(item)) : undefined;
  }
  return undefined;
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
