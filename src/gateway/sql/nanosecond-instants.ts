/** DuckDB takes a date or a local time for one of UTC where it meets an instant in nanoseconds, whatever the zone. */
import { basename } from 'node:path';
import type { Session } from '../../pipeline/duckdb/session.js';
import { sqlName } from '../../pipeline/duckdb/text.js';
import { findReferences, pathOf } from './references.js';
import { invalidQuery } from './statement.js';
import { nodesOf, parseSelect, type SyntaxNode, withReplaced } from './syntax.js';

interface BoundExpression {
  type?: string;
  return_type?: { id: string };
  children?: BoundExpression[];
}

function ignoresZone({ type, return_type: target, children }: BoundExpression): boolean {
  if (type !== 'OPERATOR_CAST' || target?.id !== 'TIMESTAMPTZ_NS') return false;
  return /^(?:DATE|TIMESTAMP(?:_\w+)?)$/.test(children?.[0]?.return_type?.id ?? '');
}

/** DuckDB's own ways to read files, beside a path in the place of a table. */
const FILE_READER = /^(?:read_\w+|\w+_scan|query|query_table)$/i;

/** The name that qualifies its columns. A path with no alias goes by its file's name, up to the first dot. */
function bindingOf(node: SyntaxNode): string {
  return node.alias ?? node.function?.function_name ?? basename(pathOf(node).join('.')).replace(/(?<=.)\..*/, '');
}

/** Refuses such a query. It is for those in another zone than UTC. */
export async function requireZoneIsKept(
  query: string,
  viewOf: (node: SyntaxNode) => string | undefined,
  session: Session,
): Promise<void> {
  // A plan that scans our views or files cannot be serialized, so empty tables stand in for them.
  const sourceByStandIn = new Map<string, string>();
  const replacements: [SyntaxNode, (text: string) => string][] = [];
  for (const { node } of findReferences(await parseSelect(query, session)).tables) {
    const view = viewOf(node);
    if (view !== undefined) sourceByStandIn.set(sqlName(view), sqlName(view));
    else if (!node.function || FILE_READER.test(node.function.function_name ?? '')) {
      const standIn = sqlName(`file at ${node.query_location}`);
      replacements.push([
        node,
        (source) => {
          sourceByStandIn.set(standIn, source);
          return `${standIn} AS ${sqlName(bindingOf(node))}`;
        },
      ]);
    }
  }
  const overStandIns = withReplaced(query, replacements);

  let hasSuchInstants = /TIMESTAMPTZ_NS/i.test(query);
  for (const source of sourceByStandIn.values())
    hasSuchInstants ||= JSON.stringify((await session.describe(`FROM ${source}`)).types).includes('_TZ_NS"');
  if (!hasSuchInstants) return;
  await session.run('BEGIN');
  for (const [standIn, source] of sourceByStandIn)
    await session.run(`CREATE TEMP TABLE ${standIn} AS FROM ${source} LIMIT 0`);
  const [[text] = []] = await session.run('SELECT json_serialize_plan($1::VARCHAR, optimize := false)', [overStandIns]);
  await session.run('ROLLBACK');
  const plan: SyntaxNode & { error: boolean } = JSON.parse(String(text));
  if (plan.error) {
    // A mistake in the query has a better message.
    await session.describe(query);
    throw invalidQuery(
      'this query has an instant in nanoseconds, and cannot be checked for a date that would be taken in UTC; run it with timeZone UTC',
    );
  }
  if (nodesOf(plan).some(ignoresZone))
    throw invalidQuery(
      'beside an instant in nanoseconds, a date or a local time would be taken in UTC and not in timeZone; cast the instant to DATE or TIMESTAMP_NS',
    );
}
