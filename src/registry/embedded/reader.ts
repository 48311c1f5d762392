import { hash } from 'node:crypto';
import { type RawBuilder, type Selectable, type SelectQueryBuilder, sql } from 'kysely';
import { quote } from '../../base/hints.js';
import type { Queries } from '../../store/catalog/catalog.js';
import type { Tables } from '../../store/catalog/tables.js';
import type { VersionReader } from '../backend.js';
import { schemaNotFound, subjectNotFound, versionNotFound } from '../errors.js';
import type { VersionSelector } from '../lookup.js';
import { MAX_NUMBER, type StoredSchema, type StoredVersion } from '../protocol.js';
import { DEFAULT_CONTEXT, qualify, splitSubject } from '../subjects.js';
import { readSetting } from './settings.js';

export type VersionRow = Selectable<Tables['registry_versions']>;
type SchemaRow = Selectable<Tables['registry_schemas']>;
export type SchemaKey = Pick<StoredSchema, 'context' | 'id'>;

/** Keys are stored as digests, since a message's name may be longer than an index allows. */
export const storedKey = (key: string): string => hash('sha256', key, 'base64url');

const isStorable = (number: number): boolean => Number.isInteger(number) && number >= 0 && number <= MAX_NUMBER;

/** Reads subjects, versions and schemas, from the catalog or within a transaction. */
export class RegistryReader implements VersionReader {
  constructor(readonly db: Queries) {}

  async schema({ context, id }: SchemaKey): Promise<StoredSchema | undefined> {
    if (!isStorable(id)) return undefined;
    const row = await this.#schemas.where('context', '=', context).where('id', '=', id).executeTakeFirst();
    return row && toSchema(row);
  }

  /** A plain subject is tried in the default context and then in the others, before the id alone. */
  async schemaById(id: number, subject = ''): Promise<StoredSchema> {
    let { context, name } = splitSubject(subject);
    if (context === undefined && name !== '' && isStorable(id)) {
      const holders = await this.#versions.where('id', '=', id).orderBy('context').execute();
      context = holders.find((holder) => splitSubject(holder.subject).name === name)?.context;
    }
    const schema = await this.schema({ context: context ?? DEFAULT_CONTEXT, id });
    if (!schema) throw schemaNotFound(id);
    return schema;
  }

  async schemasByGuid(guid: string): Promise<[StoredSchema, ...StoredSchema[]]> {
    if (!/^[\da-f-]{36}$/i.test(guid)) throw schemaNotFound(quote(guid));
    const query = this.#schemas.where('guid', '=', guid.toLowerCase());
    const [first, ...others] = (await query.orderBy('context').orderBy('id').execute()).map(toSchema);
    if (!first) throw schemaNotFound(quote(guid));
    return [first, ...others];
  }

  async version(subject: string, selector: VersionSelector, includeDeleted = false): Promise<StoredVersion> {
    let query = this.#withSchemas().where('v.subject', '=', qualify(subject));
    if (selector !== 'latest') query = query.where('v.version', '=', isStorable(selector) ? selector : 0);
    if (selector === 'latest' || !includeDeleted) query = query.where('v.deleted', '=', 0);
    const row = await query.orderBy('v.version', 'desc').limit(1).executeTakeFirst();
    if (row) return toVersion(row);
    const [first, ...later] = await this.existingVersions(subject, includeDeleted);
    throw versionNotFound(
      selector,
      `The newest of the subject ${quote(subject)} is ${(later.at(-1) ?? first).version}.`,
    );
  }

  /** In ascending order, soft-deleted ones too. */
  versionRows(subject: string): Promise<VersionRow[]> {
    return this.#versions.where('subject', '=', qualify(subject)).orderBy('version').execute();
  }

  /** The versions of a subject that must exist. */
  async existingVersions(subject: string, includeDeleted: boolean): Promise<[VersionRow, ...VersionRow[]]> {
    const [first, ...later] = (await this.versionRows(subject)).filter((row) => includeDeleted || !row.deleted);
    if (first) return [first, ...later];
    throw subjectNotFound(subject);
  }

  /** Every version of a subject with its schema, newest first. */
  async versions(subject: string): Promise<StoredVersion[]> {
    const rows = await this.#withSchemas()
      .where('v.subject', '=', qualify(subject))
      .orderBy('v.version', 'desc')
      .execute();
    return rows.map(toVersion);
  }

  versionsOf({ context, id }: SchemaKey): Promise<VersionRow[]> {
    const query = this.#versions.where('id', '=', isStorable(id) ? id : -1);
    return query.where('context', '=', context).orderBy('subject').orderBy('version').execute();
  }

  /** The versions whose schema has a key: live ones first, then newest first. */
  async search(key: string, subject?: string): Promise<StoredVersion[]> {
    let query = this.#withSchemas()
      .innerJoin('registry_keys as k', (join) => join.onRef('k.context', '=', 'v.context').onRef('k.id', '=', 'v.id'))
      .where('k.key', '=', storedKey(key));
    if (subject !== undefined) query = query.where('v.subject', '=', qualify(subject));
    const rows = await query
      .orderBy('v.deleted')
      .orderBy('v.created_ms', 'desc')
      .orderBy('v.version', 'desc')
      .execute();
    return rows.map(toVersion);
  }

  /** The versions whose schemas refer to a version. */
  referrers(subject: string, version: number): Promise<VersionRow[]> {
    return this.db
      .selectFrom('registry_references as r')
      .innerJoin('registry_versions as v', (join) =>
        join.onRef('v.context', '=', 'r.context').onRef('v.id', '=', 'r.id'),
      )
      .selectAll('v')
      .where('r.subject', '=', qualify(subject))
      .where('r.version', '=', version)
      .orderBy('v.id')
      .execute();
  }

  /** The subjects that start with `prefix`, sorted, each with its count of live versions. */
  subjects(prefix: string): Promise<{ subject: string; live: number }[]> {
    return this.db
      .selectFrom('registry_versions')
      .select(['subject', sql<number>`sum(1 - deleted)`.as('live')])
      .where(startsWith(prefix))
      .groupBy('subject')
      .orderBy('subject')
      .execute();
  }

  /** The versions of the subjects that start with `prefix`, sorted. */
  versionsUnder(prefix: string): Promise<Pick<VersionRow, 'subject' | 'version' | 'deleted'>[]> {
    const query = this.db.selectFrom('registry_versions').select(['subject', 'version', 'deleted']);
    return query.where(startsWith(prefix)).orderBy('subject').orderBy('version').execute();
  }

  async contexts(): Promise<string[]> {
    const rows = await this.db.selectFrom('registry_contexts').select('context').execute();
    return [...new Set([DEFAULT_CONTEXT, ...rows.map(({ context }) => context)])].sort();
  }

  /** The highest counted id of a context. */
  async lastId(context: string): Promise<number> {
    const query = this.db.selectFrom('registry_contexts').select('last_id').where('context', '=', context);
    return (
      (await query.executeTakeFirst())?.last_id ?? (await readSetting(this.db, qualify('', context), 'lastId')) ?? 0
    );
  }

  get #schemas(): SelectQueryBuilder<Tables, 'registry_schemas', SchemaRow> {
    return this.db.selectFrom('registry_schemas').selectAll();
  }

  get #versions(): SelectQueryBuilder<Tables, 'registry_versions', VersionRow> {
    return this.db.selectFrom('registry_versions').selectAll();
  }

  #withSchemas(): SelectQueryBuilder<Tables & { v: VersionRow; s: SchemaRow }, 'v' | 's', SchemaRow & VersionRow> {
    return this.db
      .selectFrom('registry_versions as v')
      .innerJoin('registry_schemas as s', (join) =>
        join.onRef('s.context', '=', 'v.context').onRef('s.id', '=', 'v.id'),
      )
      .selectAll('s')
      .select(['v.subject', 'v.version', 'v.deleted', 'v.created_ms']);
  }
}

/** A prefix lies in one context or, after `:*:`, in any. */
function startsWith(prefix: string): RawBuilder<boolean> {
  const isWildcard = prefix.startsWith(':*:');
  const { context = DEFAULT_CONTEXT, name } = splitSubject(isWildcard ? prefix.slice(3) : prefix);
  const nameStart = sql`case when subject like ':.%' then length(context) + 3 else 1 end`;
  const isNamed = sql<boolean>`substr(subject, ${nameStart}, length(${name})) = ${name}`;
  return isWildcard ? isNamed : sql`context = ${context} and ${isNamed}`;
}

function toSchema(row: SchemaRow): StoredSchema {
  return {
    context: row.context,
    id: row.id,
    guid: row.guid,
    schemaType: row.schema_type,
    references: JSON.parse(row.refs),
    metadata: row.metadata === null ? undefined : JSON.parse(row.metadata),
    ruleSet: row.rule_set === null ? undefined : JSON.parse(row.rule_set),
    schema: row.text,
  };
}

function toVersion(row: SchemaRow & VersionRow): StoredVersion {
  return {
    subject: row.subject,
    version: row.version,
    ...toSchema(row),
    ts: row.created_ms,
    deleted: row.deleted === 1,
  };
}
