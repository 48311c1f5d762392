/** DuckDB takes a date or a local time for one of UTC where it meets an instant in nanoseconds, whatever the zone. */
import type { Session } from '../../pipeline/duckdb/session.js';
import { sqlName } from '../../pipeline/duckdb/text.js';
import { invalidQuery } from './statement.js';
import { nodesOf } from './syntax.js';

interface BoundExpression {
  type?: string;
  return_type?: { id: string };
  children?: BoundExpression[];
}

function ignoresZone({ type, return_type: target, children }: BoundExpression): boolean {
  if (type !== 'OPERATOR_CAST' || target?.id !== 'TIMESTAMPTZ_NS') return false;
  return /^(?:DATE|TIMESTAMP(?:_\w+)?)$/.test(children?.[0]?.return_type?.id ?? '');
}

/** Refuses such a query. It is for those in another zone than UTC. */
export async function requireZoneIsKept(query: string, views: readonly string[], session: Session): Promise<void> {
  let hasSuchInstants = false;
  for (const view of views)
    hasSuchInstants ||= JSON.stringify((await session.describe(`FROM ${sqlName(view)}`)).types).includes('_TZ_NS"');
  if (!hasSuchInstants) return;
  // A plan that scans our views cannot be serialized, so empty tables stand in for them.
  const standIns = views.map((view) => `CREATE TEMP TABLE ${sqlName(view)} AS FROM ${sqlName(view)} LIMIT 0;`);
  await session.run(`BEGIN; ${standIns.join(' ')}`);
  const [[plan] = []] = await session.run('SELECT json_serialize_plan($1::VARCHAR, optimize := false)', [query]);
  await session.run('ROLLBACK');
  if (nodesOf(JSON.parse(String(plan))).some(ignoresZone))
    throw invalidQuery(
      'beside an instant in nanoseconds, a date or a local time would be taken in UTC and not in timeZone; cast the instant to DATE or TIMESTAMP_NS',
    );
}
