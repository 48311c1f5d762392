import type { GetSchemaVersionCommandInput, GetSchemaVersionCommandOutput, Glue } from '@aws-sdk/client-glue';
import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { loadDriver } from '../base/optional-driver.js';
import type { Freshness } from './backend.js';
import { type ForeignRegistry, type FoundSchema, NO_ID } from './foreign.js';
import type { ForeignId, VersionSelector } from './lookup.js';
import { SCHEMA_TYPES, type StoredVersion } from './protocol.js';
import { DEFAULT_CONTEXT } from './subjects.js';

export interface GlueOptions {
  region: string;
  /** In place of the region's own. */
  endpoint?: string;
}

const PREFIX = 'glue:';
const LATEST_TTL_MS = 30_000;
const TIMEOUT_MS = 10_000;

/** AWS Glue's schema registry. Its schemas are the subjects `glue:REGISTRY/SCHEMA`. Credentials are the SDK's own. */
export class GlueRegistry implements ForeignRegistry {
  readonly kinds = ['glue'] as const;
  readonly subjects = {
    prefix: PREFIX,
    version: (subject: string, version: VersionSelector): Promise<StoredVersion> => this.#version(subject, version),
  };
  #client?: Promise<Glue>;

  constructor(private readonly options: GlueOptions) {}

  epoch(freshness: Freshness): number {
    return freshness === 'lasting' ? 0 : Math.floor(Date.now() / LATEST_TTL_MS);
  }

  async schemaOf({ value }: ForeignId, subject?: string): Promise<FoundSchema> {
    const found = await this.#fetch({ SchemaVersionId: String(value) });
    if (!found) throw new GatewayError('schema_not_found', `Glue has no schema version ${value}`);
    if (subject === undefined || subject === found.subject) return found;
    throw new GatewayError(
      'schema_mismatch',
      `Glue's schema ${value} is not a version of the subject ${quote(subject)}`,
    );
  }

  async #version(subject: string, version: VersionSelector): Promise<StoredVersion> {
    const [, RegistryName, SchemaName] = /^([^/]+)\/([^/]+)$/.exec(subject.slice(PREFIX.length)) ?? [];
    if (SchemaName === undefined) {
      throw new GatewayError('invalid_option', `expected ${PREFIX}REGISTRY/SCHEMA, found ${quote(subject)}`);
    }
    const SchemaVersionNumber = version === 'latest' ? { LatestVersion: true } : { VersionNumber: version };
    const found = await this.#fetch({ SchemaId: { RegistryName, SchemaName }, SchemaVersionNumber });
    if (found) return found;
    if (version === 'latest') throw new GatewayError('subject_not_found', `Glue has no schema ${quote(subject)}`);
    throw new GatewayError('version_not_found', `Glue has no version ${version} of ${quote(subject)}`);
  }

  async #fetch(request: GetSchemaVersionCommandInput): Promise<(FoundSchema & StoredVersion) | undefined> {
    this.#client ??= this.#connect();
    const client = await this.#client;
    let reply: GetSchemaVersionCommandOutput;
    try {
      reply = await client.getSchemaVersion(request, { abortSignal: AbortSignal.timeout(TIMEOUT_MS) });
    } catch (cause) {
      const { name, code = name } = cause as NodeJS.ErrnoException;
      // Glue calls an id invalid, and not unknown, when it is no well-formed UUID of its own.
      if (name === 'EntityNotFoundException' || name === 'InvalidInputException') return undefined;
      throw this.#unavailable(`gave no schema (${code})`, cause);
    }
    const { SchemaDefinition: schema, SchemaVersionId: guid, SchemaArn = '', VersionNumber: version = 0 } = reply;
    const schemaType = SCHEMA_TYPES.find((type) => type === reply.DataFormat);
    if (!schema || !guid || !schemaType) throw this.#unavailable('answered without a schema');
    const subject = PREFIX + SchemaArn.replace(/^.*?:schema\//, '');
    const foreignId = { kind: 'glue', value: guid } as const;
    return {
      context: DEFAULT_CONTEXT,
      id: NO_ID,
      guid,
      foreignId,
      subject,
      version,
      schemaType,
      schema,
      references: [],
    };
  }

  async #connect(): Promise<Glue> {
    const sdk = await loadDriver('@aws-sdk/client-glue', "AWS Glue's registry", () => import('@aws-sdk/client-glue'));
    return new sdk.Glue(this.options);
  }

  #unavailable(what: string, cause?: unknown): GatewayError {
    return new GatewayError('registry_unavailable', `Glue's registry in ${this.options.region} ${what}`, { cause });
  }
}
