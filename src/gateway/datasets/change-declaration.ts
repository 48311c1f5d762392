import { DeclarationChanged } from '../../dataset/commit-log/admission.js';
import { type Declaration, declarationOf, writesAlike } from '../../dataset/declaration.js';
import { checkRetainBy } from '../../dataset/retention.js';
import { foldName, invalidOption, type OptionParser, type OptionsOf, optionParser } from '../options.js';
import { checkProtectionChange } from './change-protection.js';
import { type DatasetContext, withoutClearValues } from './declare.js';
import { CHANGEABLE_OPTIONS, DECLARATION_OPTIONS } from './options.js';

/** A member that is absent stays as it is, and one that is null is removed. */
export type DeclarationChanges = {
  [Name in keyof typeof CHANGEABLE_OPTIONS]?: OptionsOf<typeof CHANGEABLE_OPTIONS>[Name] | null;
};

const MEMBERS = new Map(Object.keys(DECLARATION_OPTIONS).map((name) => [foldName(name), name]));
const parseValues = optionParser(CHANGEABLE_OPTIONS);

/** As in a JSON merge patch, null removes a member. So does empty text, since a URL, a flag and gRPC have no null. */
export const parseChanges: OptionParser<typeof CHANGEABLE_OPTIONS> = (...sources) => {
  const given = sources.flatMap((source) => Object.entries(source)).filter(([, value]) => value !== undefined);
  const memberOf = (key: string): string => MEMBERS.get(foldName(key)) ?? key;
  const fixed = given
    .map(([key]) => memberOf(key))
    .find((name) => name in DECLARATION_OPTIONS && !(name in CHANGEABLE_OPTIONS));
  if (fixed) throw invalidOption(`${fixed} cannot be changed; only ${Object.keys(CHANGEABLE_OPTIONS).join(', ')} can`);
  const changes: Record<string, unknown> = parseValues(...given.map(([key, value]) => ({ [key]: value ?? '' })));
  for (const [key, value] of given) if (value === null || value === '') changes[memberOf(key)] = null;
  return changes;
};

/** Changes members of a declaration, all or none. */
export async function changeDeclaration(
  context: DatasetContext,
  name: string,
  changes: DeclarationChanges,
  ifMatch?: string,
): Promise<void> {
  const members = Object.entries(changes).map(([member, value]) => [member, value ?? undefined]);
  if (members.length === 0) throw invalidOption(`give one or more of ${Object.keys(CHANGEABLE_OPTIONS).join(', ')}`);
  // With no `retain`, the column that it counted from has no meaning.
  if (changes.retain === null) members.unshift(['retainBy', undefined]);
  const { datasets } = context;
  const changed = (before: Declaration): Declaration =>
    declarationOf(withoutClearValues({ ...before, ...Object.fromEntries(members) }, datasets.storage.settings.hashKey));
  const seen = ['drop', 'hash', 'where'].some((member) => member in changes) ? await datasets.find(name) : undefined;
  const restart = seen && (await checkProtectionChange(context, name, seen.declaration, changed(seen.declaration)));
  await datasets.redeclare(
    name,
    (before, schema) => {
      if (seen && !writesAlike(seen.json, JSON.stringify(before))) throw new DeclarationChanged(name);
      const after = changed(before);
      checkRetainBy(after, schema);
      return after;
    },
    ifMatch,
    restart,
  );
}
