import { sql } from 'kysely';
import type { Limits } from '../../base/limits.js';
import { isLarge } from '../../schema/stages.js';
import type { Catalog } from '../../store/catalog/catalog.js';
import type { Backend, CheckOptions, Freshness } from '../backend.js';
import { isNotFound, schemaNotFound, versionNotFound } from '../errors.js';
import type { VersionSelector } from '../lookup.js';
import type { SchemaRequest, StoredSchema, StoredVersion, SubjectVersion } from '../protocol.js';
import { checkSubject, contextOf, qualify } from '../subjects.js';
import { Generation } from './generation.js';
import { clashesOf, matchingVersions, propose, reprintedVersions, validate } from './proposal.js';
import { RegistryReader, type SchemaKey } from './reader.js';
import { addVersion, repeatedVersion } from './register.js';
import { readSetting } from './settings.js';

/** The registry that lives in the catalog. */
export class EmbeddedRegistry implements Backend {
  readonly reader: RegistryReader;
  readonly #catalog: Catalog;
  readonly #limits: Limits;
  readonly #generation: Generation;

  constructor(catalog: Catalog, limits: Limits) {
    this.reader = new RegistryReader(catalog.db);
    this.#catalog = catalog;
    this.#limits = limits;
    this.#generation = new Generation(catalog);
  }

  /** Changes run one at a time across all replicas, so none shares a number or slips past a check. */
  async change<Result>(work: (reader: RegistryReader) => Promise<Result>): Promise<Result> {
    try {
      return await this.#catalog.transaction(['registry'], async (transaction) => {
        const result = await work(new RegistryReader(transaction));
        await transaction.updateTable('registry_state').set({ generation: sql`generation + 1` }).execute();
        return result;
      });
    } finally {
      this.#generation.changed();
    }
  }

  /** The subject that a name stands for: itself, unless its config has an alias. */
  async resolve(name: string): Promise<string> {
    const subject = qualify(name);
    checkSubject(subject);
    const alias = (await readSetting(this.reader.db, subject, 'config'))?.alias;
    return alias ? qualify(alias, contextOf(subject)) : subject;
  }

  epoch(freshness: Freshness): number | Promise<number> {
    return this.#generation.read(freshness);
  }

  schemaById(id: number, subject?: string): Promise<StoredSchema> {
    return this.reader.schemaById(id, subject);
  }

  async schemaByGuid(guid: string): Promise<StoredSchema> {
    return (await this.reader.schemasByGuid(guid))[0];
  }

  async version(subject: string, version: VersionSelector, includeDeleted?: boolean): Promise<StoredVersion> {
    return this.reader.version(await this.resolve(subject), version, includeDeleted);
  }

  versionsOf(schema: SchemaKey): Promise<SubjectVersion[]> {
    return this.reader.versionsOf(schema);
  }

  async search(key: string, subject?: string): Promise<StoredSchema[]> {
    const versions = await this.reader.search(key, subject && (await this.resolve(subject)));
    return [...new Map(versions.map((version) => [`${version.id} ${version.context}`, version])).values()];
  }

  async find(
    name: string,
    request: SchemaRequest,
    normalize?: boolean,
    includeDeleted = false,
  ): Promise<StoredVersion> {
    const subject = await this.resolve(name);
    await this.reader.existingVersions(subject, includeDeleted);
    const proposal = await propose(this.reader, this.#limits, subject, request, { normalize });
    for (const search of [matchingVersions, reprintedVersions]) {
      const [match] = await search(proposal);
      if (match && (includeDeleted || !match.deleted)) return match;
    }
    throw schemaNotFound();
  }

  async register(name: string, request: SchemaRequest, normalize?: boolean): Promise<StoredVersion> {
    const subject = await this.resolve(name);
    // A large schema is analysed first, since other requests may have to wait for the catalog during a snapshot.
    const analysis = isLarge(request.schema ?? '')
      ? (await propose(this.reader, this.#limits, subject, request, { normalize })).analysis
      : undefined;
    // Producers register at every start, so a repeat takes no lock and leaves the caches alone.
    const { repeat, earlier } = await this.#catalog.snapshot(async (db) => {
      const proposal = await propose(new RegistryReader(db), this.#limits, subject, request, {
        normalize,
        earlier: analysis,
      });
      return { repeat: await repeatedVersion(proposal, request), earlier: proposal.analysis };
    });
    if (repeat) return repeat;
    return this.change(async (reader) => {
      const proposal = await propose(reader, this.#limits, subject, request, { normalize, earlier });
      return (await repeatedVersion(proposal, request)) ?? addVersion(proposal, request);
    });
  }

  async check(name: string, request: SchemaRequest, { version, normalize }: CheckOptions = {}): Promise<string[]> {
    const subject = await this.resolve(name);
    const proposal = await propose(this.reader, this.#limits, subject, request, { normalize });
    if (version === undefined && (await repeatedVersion(proposal, {}))) return [];
    validate(proposal);
    if (version === undefined) return clashesOf(proposal);
    try {
      return await clashesOf(proposal, (await this.reader.version(subject, version)).version);
    } catch (error) {
      if (!isNotFound(error)) throw error;
      if (version === 'latest') return [];
      throw versionNotFound(version);
    }
  }
}
