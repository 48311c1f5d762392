import { quote } from '../../base/hints.js';
import { CODES, RegistryError, versionNotFound } from '../errors.js';
import type { VersionSelector } from '../lookup.js';
import { DEFAULT_CONTEXT, qualify } from '../subjects.js';
import type { RegistryReader, VersionRow } from './reader.js';
import { requireWritable, writeSetting } from './settings.js';
import { purgeVersion } from './writer.js';

const notSoftDeleted = (code: number, what: string): RegistryError =>
  new RegistryError(code, `${what} must be soft-deleted before it is deleted permanently`);

const softDeleted = (code: number, what: string): RegistryError =>
  new RegistryError(code, `${what} was soft-deleted; set permanent=true to delete it permanently`);

export async function deleteSubject(reader: RegistryReader, subject: string, permanent: boolean): Promise<number[]> {
  const rows = await reader.existingVersions(subject, true);
  const live = rows.filter((row) => !row.deleted);
  const what = `Subject ${quote(subject)}`;
  if (permanent && live.length > 0) throw notSoftDeleted(CODES.subjectNotSoftDeleted, what);
  if (!permanent && live.length === 0) throw softDeleted(CODES.subjectSoftDeleted, what);
  const doomed = permanent ? rows : live;
  await deleteVersions(reader, subject, doomed, permanent);
  return doomed.map(({ version }) => version);
}

export async function deleteVersion(
  reader: RegistryReader,
  subject: string,
  selector: VersionSelector,
  permanent: boolean,
): Promise<number> {
  const rows = await reader.existingVersions(subject, true);
  const row =
    selector === 'latest'
      ? (rows.findLast(({ deleted }) => !deleted) ?? rows.at(-1))
      : rows.find(({ version }) => version === selector);
  if (!row) throw versionNotFound(selector);
  const what = `Version ${row.version} of the subject ${quote(subject)}`;
  if (permanent && !row.deleted) throw notSoftDeleted(CODES.versionNotSoftDeleted, what);
  if (!permanent && row.deleted) throw softDeleted(CODES.versionSoftDeleted, what);
  await deleteVersions(reader, subject, [row], permanent);
  return row.version;
}

async function deleteVersions(
  reader: RegistryReader,
  subject: string,
  rows: VersionRow[],
  permanent: boolean,
): Promise<void> {
  const { db } = reader;
  await requireWritable(db, subject);
  // Newest first, since a version may refer to an earlier one of its own subject.
  for (const row of rows.toReversed()) {
    const referrer = (await reader.referrers(subject, row.version)).find(({ deleted }) => permanent || !deleted);
    if (referrer) {
      throw new RegistryError(
        CODES.stillReferenced,
        `Schema ${referrer.id} refers to version ${row.version} of the subject ${quote(subject)}; delete the versions that hold it first`,
      );
    }
    if (permanent) await purgeVersion(db, row);
    else
      await db
        .updateTable('registry_versions')
        .set({ deleted: 1 })
        .where('subject', '=', subject)
        .where('version', '=', row.version)
        .execute();
  }
  if ((await reader.versionRows(subject)).length === 0)
    await db.deleteFrom('registry_settings').where('scope', '=', subject).execute();
}

export async function deleteContext(reader: RegistryReader, context: string): Promise<void> {
  const scope = qualify('', context);
  if (context === DEFAULT_CONTEXT) throw new RegistryError(CODES.notPermitted, 'The default context cannot be deleted');
  await requireWritable(reader.db, scope);
  if ((await reader.subjects(scope)).length > 0) {
    throw new RegistryError(
      CODES.contextNotEmpty,
      `The context ${quote(context)} still has subjects; delete them permanently first`,
    );
  }
  const lastId = await reader.lastId(context);
  await reader.db.deleteFrom('registry_contexts').where('context', '=', context).execute();
  await reader.db.deleteFrom('registry_settings').where('scope', '=', scope).execute();
  if (lastId > 0) await writeSetting(reader.db, scope, 'lastId', lastId);
}
