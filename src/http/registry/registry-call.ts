import type { Static } from 'typebox';
import type { Caller } from '../../base/access.js';
import { clip, didYouMean, quote } from '../../base/hints.js';
import type { Gateway } from '../../gateway/gateway.js';
import { requireReferences } from '../../registry/access.js';
import type { Backend } from '../../registry/backend.js';
import { EmbeddedRegistry } from '../../registry/embedded/embedded.js';
import { CODES, RegistryError, schemaNotFound } from '../../registry/errors.js';
import type { VersionSelector } from '../../registry/lookup.js';
import {
  MAX_NUMBER,
  SCHEMA_TYPES,
  type SchemaRequest,
  type StoredSchema,
  type StoredVersion,
} from '../../registry/protocol.js';
import { renderSchema } from '../../registry/render.js';
import { contextNamed, qualify } from '../../registry/subjects.js';
import type { HttpCall } from '../call.js';
import { parseJsonBody } from '../json-body.js';
import type { OpenApiSchema } from '../route.js';
import { leniently } from './lenient-body.js';
import { type QueryName, SCHEMA_REQUEST } from './shapes.js';

/** The subject in the path, within the path's context. With none, the context itself or the whole registry. */
export function scopeOf(call: HttpCall): string {
  return qualify(call.param('subject'), contextNamed(call.param('within')));
}

export function oneOf<Word extends string>(
  words: readonly Word[],
  given: string,
  what: string,
  errorCode: number,
): Word {
  const word = words.find((candidate) => candidate === given.trim().toUpperCase());
  if (word) return word;
  throw new RegistryError(
    errorCode,
    `Invalid ${what} ${quote(given)}: expected one of ${words.join(', ')}${didYouMean(given, words)}`,
  );
}

/** A request to Confluent's API. Unknown parameters and body fields are ignored, as its clients expect. */
export class RegistryCall {
  readonly http: HttpCall;
  readonly #gateway: Gateway;
  #body?: Promise<unknown>;

  constructor(http: HttpCall, gateway: Gateway) {
    this.http = http;
    this.#gateway = gateway;
  }

  get caller(): Caller {
    return this.http.caller;
  }

  get backend(): Backend {
    return this.#gateway.registry.backend;
  }

  get isEmbedded(): boolean {
    return this.#gateway.registry.primary instanceof EmbeddedRegistry;
  }

  get embedded(): EmbeddedRegistry {
    const { primary } = this.#gateway.registry;
    if (primary instanceof EmbeddedRegistry) return primary;
    throw new Error('a call that needs the embedded registry was not forwarded');
  }

  get scope(): string {
    return scopeOf(this.http);
  }

  get version(): VersionSelector {
    const text = this.http.param('version');
    if (text.toLowerCase() === 'latest' || text === '-1') return 'latest';
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_NUMBER) return Number(text);
    throw new RegistryError(
      CODES.invalidVersion,
      `The specified version '${clip(text)}' is not a valid version id. Give 1 to ${MAX_NUMBER}, or "latest"`,
    );
  }

  texts(name: QueryName): string[] {
    return [this.http.query[name] ?? []].flat();
  }

  text(name: QueryName): string | undefined {
    return this.texts(name)[0];
  }

  flag(name: QueryName): boolean {
    return this.text(name)?.toLowerCase() === 'true';
  }

  /** A subject, or the start of some, from the query. It lies within the path's context, if there is one. */
  subjectParameter(name: 'subject' | 'subjectPrefix'): string | undefined {
    const given = this.text(name);
    const within = this.http.param('within');
    return within ? qualify(given?.replace(/^:\*:/, '') ?? '', contextNamed(within)) : given;
  }

  page<Item>(items: Item[], defaultLimit = Number.POSITIVE_INFINITY): Item[] {
    const offset = Math.max(this.#integer('offset') ?? 0, 0);
    const limit = this.#integer('limit') ?? -1;
    return items.slice(offset, offset + (limit < 0 ? defaultLimit : limit));
  }

  /** The schema that the path's id or guid names. */
  async schema(): Promise<StoredSchema> {
    const [guid, id] = [this.http.param('guid'), this.http.param('id')];
    if (guid) return this.backend.schemaByGuid(guid);
    if (!/^\d+$/.test(id)) throw schemaNotFound(quote(id));
    return this.backend.schemaById(Number(id), this.subjectParameter('subject') || undefined);
  }

  /** A schema as the reply shows it, in the format that was asked for. */
  async present({ context, ...stored }: StoredSchema & Partial<StoredVersion>): Promise<Partial<StoredVersion>> {
    const schema = await renderSchema({ ...stored, context }, this.text('format'), this.backend, this.#gateway.limits);
    return { ...stored, references: stored.references.length > 0 ? stored.references : undefined, schema };
  }

  async body<const Schema extends OpenApiSchema>(schema: Schema, errorCode = 422): Promise<Static<Schema>> {
    this.#body ??= this.http.bytes().then((bytes) => leniently(parseJsonBody(bytes), schema));
    const value = await this.#body;
    const { Errors } = await import('typebox/schema');
    const [isValid, [error]] = Errors(schema, value);
    if (isValid) return value as Static<Schema>;
    const path = error?.instancePath.slice(1).replaceAll('/', '.') || 'the body';
    const cure = path === 'schema' ? `; quote the schema's text, as jq -Rs '{schema: .}' FILE does` : '';
    throw new RegistryError(errorCode, `Invalid request: ${path} ${error?.message}${cure}`);
  }

  async schemaRequest(): Promise<SchemaRequest> {
    const { schemaType, guid, ...rest } = await this.body(SCHEMA_REQUEST, CODES.invalidSchema);
    const type = oneOf(SCHEMA_TYPES, schemaType || 'AVRO', 'schemaType', CODES.invalidSchema);
    const request = { ...rest, schemaType: type, guid: guid || undefined } as SchemaRequest;
    requireReferences(this.caller, this.scope, request);
    return request;
  }

  /** The body as it was read, for passing on. */
  async bodyText(): Promise<string | undefined> {
    return this.#body && JSON.stringify(await this.#body);
  }

  #integer(name: QueryName): number | undefined {
    const text = this.text(name);
    if (!text) return undefined;
    if (/^-?\d+$/.test(text)) return Number(text);
    throw new RegistryError(400, `${name} must be a whole number, not ${quote(text)}`);
  }
}
