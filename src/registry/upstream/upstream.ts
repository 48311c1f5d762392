import { LRUCache } from 'lru-cache';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { cachedSize } from '../../base/memory-bounds.js';
import type { Backend, CheckOptions, Freshness } from '../backend.js';
import { CODES, RegistryError, schemaNotFound, unlessNotFound } from '../errors.js';
import type { VersionSelector } from '../lookup.js';
import {
  MAX_NUMBER,
  SCHEMA_TYPES,
  type SchemaRequest,
  type StoredSchema,
  type StoredVersion,
  type SubjectVersion,
} from '../protocol.js';
import { contextOf, DEFAULT_CONTEXT, qualify } from '../subjects.js';
import {
  type HttpMethod,
  type Parameters,
  path,
  UpstreamClient,
  type UpstreamOptions,
  type UpstreamReply,
} from './client.js';
import { SearchIndex } from './search-index.js';

const DEFAULT_CACHE_TTL_MS = 30_000;
const MAX_CACHED_REPLY_BYTES = 32 * 1024 * 1024;
const SCHEMA_BY_ID = /^\/schemas\/(ids|guids)\/[^/]+(\/schema)?$/;
/** The calls that a serializer makes besides fetching by id: a version, a lookup, and its topic's subject. */
const SERIALIZER_CALL = /^\/subjects\/[^/]+(\/versions\/[^/]+(\/schema)?)?$|^\/associations\//;
const CONTEXT_PREFIX = /^\/contexts\/[^/]+/;

const readOnly = (): RegistryError =>
  new RegistryError(
    CODES.notPermitted,
    'The gateway only reads its upstream registry; start it with --registry-write to change that',
  );

/** An outside registry, in place of the embedded one. */
export class UpstreamRegistry implements Backend {
  readonly client: UpstreamClient;
  readonly mayWrite: boolean;
  readonly #ttlMs: number;
  readonly #index: SearchIndex;
  #epoch = 0;
  #epochEndsAt = 0;
  readonly #replies = new LRUCache<string, UpstreamReply, () => Promise<UpstreamReply>>({
    maxSize: MAX_CACHED_REPLY_BYTES,
    sizeCalculation: ({ text }, key) => cachedSize(text.length + key.length),
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: send }) => send(),
  });

  constructor(
    readonly options: UpstreamOptions,
    limits: Limits,
  ) {
    this.client = new UpstreamClient(options);
    this.mayWrite = options.write === true;
    this.#ttlMs = options.cacheTtlMs ?? DEFAULT_CACHE_TTL_MS;
    this.#index = new SearchIndex(this, (offset, limit) => this.#listPage(offset, limit), limits);
  }

  epoch(freshness: Freshness): number {
    if (freshness === 'lasting') return 0;
    const now = Date.now();
    if (now >= this.#epochEndsAt) {
      this.#epoch++;
      this.#epochEndsAt = now + this.#ttlMs;
    }
    return this.#epoch;
  }

  /** Passes on a call that changes nothing. Schemas by id are kept for good. */
  read(method: HttpMethod, route: string, parameters: Parameters, body?: string): Promise<UpstreamReply> {
    const send = (): Promise<UpstreamReply> => this.client.send(method, route, parameters, body);
    const key = JSON.stringify([method, route, parameters, body]);
    const call = route.replace(CONTEXT_PREFIX, '');
    if (SERIALIZER_CALL.test(call)) return this.#freshOrLast(key, send);
    if (!SCHEMA_BY_ID.test(call) || 'fetchMaxId' in parameters) return send();
    const context = async (): Promise<UpstreamReply> => {
      const reply = await send();
      if (!route.endsWith('/schema') && !reply.text.includes('"schema"')) throw this.#unexpected();
      return reply;
    };
    return this.#replies.forceFetch(key, { context });
  }

  async #freshOrLast(key: string, send: () => Promise<UpstreamReply>): Promise<UpstreamReply> {
    try {
      const reply = await send();
      this.#replies.set(key, reply);
      return reply;
    } catch (error) {
      if (error instanceof RegistryError) this.#replies.delete(key);
      const last = this.#replies.get(key);
      if (!last) throw error;
      return last;
    }
  }

  /**
   * Producers register at every start, so a schema that the registry already has gets its id even when writes are off.
   */
  async repeatOnly<Found>(lookUp: () => Promise<Found>): Promise<Found> {
    const found = await lookUp().catch(unlessNotFound);
    if (!found) throw readOnly();
    return found;
  }

  /** Runs a call that changes the registry. What it changes is seen at once. */
  async change<Result>(call: (client: UpstreamClient) => Promise<Result>): Promise<Result> {
    if (!this.mayWrite) throw readOnly();
    try {
      return await call(this.client);
    } finally {
      this.#epochEndsAt = 0;
    }
  }

  async schemaById(id: number, subject?: string): Promise<StoredSchema> {
    if (!(id >= 0 && id <= MAX_NUMBER)) throw schemaNotFound(id);
    const reply = await this.client.json<StoredVersion>('GET', path`/schemas/ids/${id}`, { subject });
    return { ...this.#toVersion({ ...reply, subject: reply.subject ?? subject ?? '' }), id };
  }

  async schemaByGuid(guid: string): Promise<StoredSchema> {
    const [holder] = await this.client.list<{ context: string; id: number }>(path`/schemas/guids/${guid}/ids`);
    if (!holder) throw schemaNotFound(guid);
    return this.schemaById(holder.id, qualify('', holder.context) || undefined);
  }

  async version(subject: string, version: VersionSelector, includeDeleted = false): Promise<StoredVersion> {
    const deleted = (includeDeleted && version !== 'latest') || undefined;
    return this.#toVersion(await this.client.json('GET', path`/subjects/${subject}/versions/${version}`, { deleted }));
  }

  async versionsOf({ context, id }: Pick<StoredSchema, 'context' | 'id'>): Promise<SubjectVersion[]> {
    if (!(id >= 0 && id <= MAX_NUMBER)) return [];
    const subject = context === DEFAULT_CONTEXT ? undefined : qualify('', context);
    return this.client.list(path`/schemas/ids/${id}/versions`, { subject, deleted: true });
  }

  search(key: string, subject?: string): Promise<StoredSchema[]> {
    return this.#index.search(key, subject);
  }

  async find(subject: string, request: SchemaRequest, normalize?: boolean): Promise<StoredVersion> {
    return this.#toVersion(await this.client.json('POST', path`/subjects/${subject}`, { normalize }, request));
  }

  async register(subject: string, request: SchemaRequest, normalize?: boolean): Promise<StoredVersion> {
    if (!this.mayWrite) return this.repeatOnly(() => this.find(subject, request, normalize));
    const reply = await this.change((client) =>
      client.json<StoredVersion>('POST', path`/subjects/${subject}/versions`, { normalize }, request),
    );
    // Before Confluent 8 the reply is the id alone.
    return reply.version && reply.schema
      ? this.#toVersion({ ...reply, subject })
      : this.find(subject, request, normalize);
  }

  async check(subject: string, request: SchemaRequest, { version, normalize }: CheckOptions = {}): Promise<string[]> {
    const route = path`/compatibility/subjects/${subject}/versions` + (version === undefined ? '' : `/${version}`);
    const reply = await this.client.json<{ is_compatible?: boolean; messages?: string[] }>(
      'POST',
      route,
      { normalize, verbose: true },
      request,
    );
    if (typeof reply.is_compatible !== 'boolean') throw this.#unexpected();
    if (reply.is_compatible) return [];
    return reply.messages?.length ? reply.messages : ['the registry gives no reason'];
  }

  async #listPage(offset: number, limit: number): Promise<StoredVersion[]> {
    const replies = await this.client.list<StoredVersion>('/schemas', { deleted: true, offset, limit });
    return replies.map((reply) => this.#toVersion(reply));
  }

  /** Fills in what a registry leaves out of a reply. */
  #toVersion(reply: StoredVersion): StoredVersion {
    const schemaType = reply.schemaType ?? 'AVRO';
    const references = reply.references ?? [];
    const isWellFormed =
      typeof reply.schema === 'string' && typeof reply.subject === 'string' && Array.isArray(references);
    if (!isWellFormed) throw this.#unexpected();
    if (!SCHEMA_TYPES.includes(schemaType))
      throw new GatewayError('invalid_schema', `the schema has the unknown type ${schemaType}`);
    return { ...reply, schemaType, references, context: contextOf(reply.subject) };
  }

  #unexpected(): GatewayError {
    return this.client.unavailable('did not answer as a schema registry does; check its URL');
  }
}
