import type { VersionSelector } from './lookup.js';
import type { SchemaRequest, StoredSchema, StoredVersion, SubjectVersion } from './protocol.js';

/** Answers by id are `lasting`. Answers by name are `current`, and may change with each registration. */
export type Freshness = 'lasting' | 'current';

export interface VersionReader {
  version(subject: string, version: VersionSelector, includeDeleted?: boolean): Promise<StoredVersion>;
}

export interface CheckOptions {
  /** Check against this version alone, not those that the level selects. */
  version?: VersionSelector;
  normalize?: boolean;
}

/** What the embedded registry and an upstream one have in common. */
export interface Backend extends VersionReader {
  /** An answer that was read under one epoch holds until the epoch changes. */
  epoch(freshness: Freshness): number | Promise<number>;
  /** `subject` picks the context. */
  schemaById(id: number, subject?: string): Promise<StoredSchema>;
  schemaByGuid(guid: string): Promise<StoredSchema>;
  /** The versions that hold a schema, soft-deleted ones too. */
  versionsOf(schema: Pick<StoredSchema, 'context' | 'id'>): Promise<SubjectVersion[]>;
  /** Those with one of the keys of `searchKeysOf`, newest first. */
  search(key: string, subject?: string): Promise<StoredSchema[]>;
  /** The version of the subject that is this schema. */
  find(subject: string, request: SchemaRequest, normalize?: boolean): Promise<StoredVersion>;
  register(subject: string, request: SchemaRequest, normalize?: boolean): Promise<StoredVersion>;
  /** Why the schema could not be registered. Empty when it is compatible. */
  check(subject: string, request: SchemaRequest, options?: CheckOptions): Promise<string[]>;
}
