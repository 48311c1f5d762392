import { quote } from '../../base/hints.js';
import type { Queries } from '../../store/catalog/catalog.js';
import { CODES, RegistryError } from '../errors.js';
import type { Config, Mode } from '../protocol.js';
import { contextOf, qualify } from '../subjects.js';

/** The scope of the whole registry. The others are contexts (`:.ctx:`) and subjects. */
export const GLOBAL_SCOPE = '';

interface Values {
  config: Config;
  mode: Mode;
  /** The id that the subject's file had when it was last loaded. */
  file: number;
  /**
   * The highest id of a deleted context. Its messages may outlive it, so a new context of that name counts on from
   * there.
   */
  lastId: number;
}

export async function readSetting<Kind extends keyof Values>(
  db: Queries,
  scope: string,
  kind: Kind,
): Promise<Values[Kind] | undefined> {
  const query = db.selectFrom('registry_settings').select('value').where('scope', '=', scope).where('kind', '=', kind);
  const row = await query.executeTakeFirst();
  return row && JSON.parse(row.value);
}

/** An undefined value removes the setting. */
export async function writeSetting<Kind extends keyof Values>(
  db: Queries,
  scope: string,
  kind: Kind,
  value: Values[Kind] | undefined,
): Promise<void> {
  await db.deleteFrom('registry_settings').where('scope', '=', scope).where('kind', '=', kind).execute();
  if (value !== undefined)
    await db
      .insertInto('registry_settings')
      .values({ scope, kind, value: JSON.stringify(value) })
      .execute();
}

/** What is set for the registry, the scope's context and the scope itself, in that order. */
async function readLayers<Kind extends keyof Values>(db: Queries, scope: string, kind: Kind): Promise<Values[Kind][]> {
  const rows = await db
    .selectFrom('registry_settings')
    .select('value')
    .where('scope', 'in', [GLOBAL_SCOPE, qualify('', contextOf(scope)), scope])
    .where('kind', '=', kind)
    .orderBy('scope')
    .execute();
  return rows.map(({ value }) => JSON.parse(value));
}

/** Has no `compatibilityLevel` while nobody has chosen one. */
export async function effectiveConfig(db: Queries, scope: string): Promise<Config> {
  return Object.assign({}, ...(await readLayers(db, scope, 'config')));
}

export async function effectiveMode(db: Queries, scope: string): Promise<Mode> {
  const modes = await readLayers(db, scope, 'mode');
  return modes.includes('READONLY_OVERRIDE') ? 'READONLY_OVERRIDE' : (modes.at(-1) ?? 'READWRITE');
}

export async function requireWritable(db: Queries, scope: string): Promise<void> {
  if (!(await effectiveMode(db, scope)).startsWith('READONLY')) return;
  const what = scope === GLOBAL_SCOPE ? 'The registry' : `The subject ${quote(scope)}`;
  throw new RegistryError(CODES.notPermitted, `${what} is in read-only mode; set its mode to READWRITE first`);
}
