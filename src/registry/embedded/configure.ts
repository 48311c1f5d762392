import { quote } from '../../base/hints.js';
import { CODES, RegistryError, subjectNotFound } from '../errors.js';
import { type Config, DEFAULT_LEVEL, type Mode } from '../protocol.js';
import { checkScope, splitSubject } from '../subjects.js';
import { checkRuleSet } from './contracts.js';
import type { RegistryReader } from './reader.js';
import {
  effectiveConfig,
  effectiveMode,
  GLOBAL_SCOPE,
  readSetting,
  requireWritable,
  writeSetting,
} from './settings.js';
import { purgeVersion } from './writer.js';

export async function getConfig({ db }: RegistryReader, scope: string, inherit: boolean): Promise<Config> {
  if (inherit || scope === GLOBAL_SCOPE)
    return { compatibilityLevel: DEFAULT_LEVEL, ...(await effectiveConfig(db, scope)) };
  const config = await readSetting(db, scope, 'config');
  if (config) return config;
  throw new RegistryError(
    CODES.noConfig,
    `Subject ${quote(scope)} does not have subject-level compatibility configured`,
  );
}

export async function updateConfig({ db }: RegistryReader, scope: string, changes: Config): Promise<void> {
  checkScope(scope);
  checkRuleSet(changes.defaultRuleSet);
  checkRuleSet(changes.overrideRuleSet);
  await requireWritable(db, scope);
  await writeSetting(db, scope, 'config', { ...(await readSetting(db, scope, 'config')), ...changes });
}

export async function deleteConfig(reader: RegistryReader, scope: string): Promise<Config> {
  if (scope !== GLOBAL_SCOPE && !(await readSetting(reader.db, scope, 'config'))) throw subjectNotFound(scope);
  const config = await getConfig(reader, scope, false);
  await requireWritable(reader.db, scope);
  await writeSetting(reader.db, scope, 'config', undefined);
  return config;
}

export async function getMode({ db }: RegistryReader, scope: string, inherit: boolean): Promise<Mode> {
  const mode = await (inherit || scope === GLOBAL_SCOPE ? effectiveMode(db, scope) : readSetting(db, scope, 'mode'));
  if (mode) return mode;
  throw new RegistryError(CODES.noMode, `Subject ${quote(scope)} does not have subject-level mode configured`);
}

export async function setMode(reader: RegistryReader, scope: string, mode: Mode, force: boolean): Promise<void> {
  checkScope(scope);
  if (mode === 'IMPORT' && !force && (await effectiveMode(reader.db, scope)) !== 'IMPORT')
    await clearForImport(reader, scope);
  await writeSetting(reader.db, scope, 'mode', mode);
}

async function clearForImport(reader: RegistryReader, scope: string): Promise<void> {
  const isWholeContext = splitSubject(scope).name === '';
  const subjects = (await reader.subjects(scope)).filter(({ subject }) => isWholeContext || subject === scope);
  if (subjects.some(({ live }) => live > 0)) {
    throw new RegistryError(
      CODES.notPermitted,
      'Cannot import since found existing subjects; set force=true to import beside them',
    );
  }
  const inScope = new Set(subjects.map(({ subject }) => subject));
  for (const subject of inScope) {
    for (const row of await reader.versionRows(subject)) {
      const referrers = await reader.referrers(subject, row.version);
      if (referrers.some((referrer) => !inScope.has(referrer.subject))) {
        throw new RegistryError(
          CODES.stillReferenced,
          `Other schemas refer to the soft-deleted subject ${quote(subject)}; set force=true to keep it`,
        );
      }
      await purgeVersion(reader.db, row);
    }
  }
}

export async function deleteMode(reader: RegistryReader, scope: string): Promise<Mode> {
  if (scope !== GLOBAL_SCOPE && !(await readSetting(reader.db, scope, 'mode'))) throw subjectNotFound(scope);
  const mode = await getMode(reader, scope, false);
  await writeSetting(reader.db, scope, 'mode', undefined);
  return mode;
}
