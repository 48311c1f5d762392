import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Freshness } from '../backend.js';
import { schemaNotFound, unlessNotFound } from '../errors.js';
import { type ForeignRegistry, type FoundSchema, NO_ID } from '../foreign.js';
import type { ForeignId } from '../lookup.js';
import type { SchemaContent, SchemaType } from '../protocol.js';
import { DEFAULT_CONTEXT } from '../subjects.js';
import { path, UpstreamClient, type UpstreamOptions } from './client.js';
import type { UpstreamRegistry } from './upstream.js';

const CONFLUENT_API = /\/apis\/ccompat\/v\d+\/*$/;

/**
 * An upstream that is Apicurio, known by the path of its Confluent API. It counts content ids and global ids apart, and
 * that API serves only one kind, so its own API is asked for the kind that a message holds.
 */
export function apicurioBehind(upstream: UpstreamRegistry): ForeignRegistry[] {
  return CONFLUENT_API.test(upstream.options.url) ? [new ApicurioRegistry(upstream)] : [];
}

class ApicurioRegistry implements ForeignRegistry {
  readonly kinds = ['apicurio', 'contentId', 'globalId'] as const;
  readonly #client: UpstreamClient;
  readonly #prefixKind: UpstreamOptions['apicurioId'];

  constructor(private readonly upstream: UpstreamRegistry) {
    const { options } = upstream;
    this.#client = new UpstreamClient({ ...options, url: options.url.replace(CONFLUENT_API, '/apis/registry/v3') });
    this.#prefixKind = options.apicurioId;
  }

  epoch(freshness: Freshness): number {
    return this.upstream.epoch(freshness);
  }

  async schemaOf(foreignId: ForeignId, subject?: string): Promise<FoundSchema> {
    const kind = foreignId.kind === 'apicurio' ? this.#prefixKind : foreignId.kind;
    if (kind === undefined) {
      const detail = "Apicurio's prefix may hold either of its ids; set apicurioId to contentId or globalId";
      throw new GatewayError('invalid_option', detail);
    }
    const content = await this.#fetch(kind, foreignId.value);
    if (subject === undefined) return { ...content, context: DEFAULT_CONTEXT, id: NO_ID, foreignId };
    const version = await this.upstream.find(subject, content).catch(unlessNotFound);
    if (version) return version;
    const detail = `the schema with the ${kind} ${foreignId.value} is not a version of the subject ${quote(subject)}`;
    throw new GatewayError('schema_mismatch', detail);
  }

  async #fetch(kind: string, id: ForeignId['value']): Promise<SchemaContent> {
    const route = path`/ids/${kind}s/${id}`;
    const reply = await this.#client.send('GET', route).catch(unlessMissing);
    if (!reply) throw schemaNotFound(`with the ${kind} ${id}`);
    const listed = await this.#client.list<{ name: string; artifactId: string; version: string }>(
      `${route}/references`,
    );
    const references = listed.map(({ name, artifactId, version }) => ({
      name,
      subject: artifactId,
      version: Number(version),
    }));
    return { schemaType: typeOfText(reply.text), schema: reply.text, references };
  }
}

function unlessMissing(error: GatewayError & { errorCode?: number }): undefined {
  if (error.errorCode !== 404) throw error;
  return undefined;
}

/** Content has no type of its own in Apicurio, since artifacts of several types may share it. */
function typeOfText(text: string): SchemaType {
  let schema: { $schema?: unknown; type?: unknown } | null;
  try {
    schema = JSON.parse(text);
  } catch {
    return 'PROTOBUF';
  }
  return schema?.$schema !== undefined || schema?.type === 'object' ? 'JSON' : 'AVRO';
}
