import { createHash } from 'node:crypto';
import { stringify as stableStringify } from 'safe-stable-stringify';
import type { Queries } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { FIRST_FILE_ID, type SchemaContent, type StoredSchema, type SubjectVersion } from '../protocol.js';
import { qualify } from '../subjects.js';
import { RegistryReader, type SchemaKey, storedKey, type VersionRow } from './reader.js';

/** As Confluent derives it, except that metadata and rules are hashed as JSON. */
function guidOf({ schema, references, metadata, ruleSet }: SchemaContent): string {
  const md5 = createHash('md5').update(schema);
  for (const { name, subject, version } of references) {
    const versionBytes = Buffer.alloc(4);
    versionBytes.writeInt32BE(version);
    md5.update(name).update(subject).update(versionBytes);
  }
  if (metadata || ruleSet) md5.update(stableStringify([metadata, ruleSet]));
  return md5.digest('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Schemas with the same key get the same id. The text in `content` must be as this registry prints it. */
export function identityKey({ schemaType, schema, references, metadata, ruleSet }: SchemaContent): string {
  return `identity:${stableStringify([schemaType, schema, references, metadata, ruleSet])}`;
}

export async function idsWithKey(db: Queries, key: string, context: string): Promise<number[]> {
  const query = db
    .selectFrom('registry_keys')
    .select('id')
    .where('key', '=', storedKey(key))
    .where('context', '=', context);
  return (await query.orderBy('id').execute()).map(({ id }) => id);
}

export async function insertSchema(db: Queries, stored: StoredSchema, keys: string[]): Promise<void> {
  const { context, id, references, metadata, ruleSet } = stored;
  await db
    .insertInto('registry_schemas')
    .values({
      context,
      id,
      guid: stored.guid ?? guidOf(stored),
      schema_type: stored.schemaType,
      text: stored.schema,
      refs: JSON.stringify(references),
      metadata: metadata ? JSON.stringify(metadata) : null,
      rule_set: ruleSet ? JSON.stringify(ruleSet) : null,
    })
    .execute();
  for (const chunk of inChunks(keys)) {
    const rows = chunk.map((key) => ({ key: storedKey(key), context, id }));
    await db.insertInto('registry_keys').values(rows).execute();
  }
  for (const { subject, version } of references) {
    await db
      .insertInto('registry_references')
      .values({ subject: qualify(subject, context), version, context, id })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  const last_id = Math.max(await new RegistryReader(db).lastId(context), id < FIRST_FILE_ID ? id : 0);
  await db
    .insertInto('registry_contexts')
    .values({ context, last_id })
    .onConflict((conflict) => conflict.column('context').doUpdateSet({ last_id }))
    .execute();
}

/** The new version replaces a soft-deleted one of the same schema, unless something refers to that. */
export async function insertVersion(
  db: Queries,
  { subject, version, context, id }: SubjectVersion & SchemaKey,
): Promise<void> {
  await db
    .insertInto('registry_versions')
    .values({ subject, version, context, id, deleted: 0, created_ms: Date.now() })
    .execute();
  const reader = new RegistryReader(db);
  for (const row of await reader.versionsOf({ context, id })) {
    if (row.subject !== subject || !row.deleted) continue;
    if ((await reader.referrers(subject, row.version)).length === 0) await purgeVersion(db, row);
  }
}

/** Removes a version, and its schema with the last version that holds it. */
export async function purgeVersion(db: Queries, { subject, version, context, id }: VersionRow): Promise<void> {
  await db.deleteFrom('registry_versions').where('subject', '=', subject).where('version', '=', version).execute();
  if ((await new RegistryReader(db).versionsOf({ context, id })).length > 0) return;
  for (const table of ['registry_schemas', 'registry_keys', 'registry_references'] as const) {
    await db.deleteFrom(table).where('context', '=', context).where('id', '=', id).execute();
  }
}
