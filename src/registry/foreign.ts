import type { Backend, VersionReader } from './backend.js';
import type { ForeignId } from './lookup.js';
import type { StoredSchema, SubjectVersion } from './protocol.js';

/** The `id` of a schema that has only a foreign one. */
export const NO_ID = -1;

export type FoundSchema = StoredSchema & Partial<SubjectVersion> & { foreignId?: ForeignId };

/** A read-only source of schemas whose ids are not those of Confluent's API. */
export interface ForeignRegistry extends Pick<Backend, 'epoch'> {
  readonly kinds: readonly ForeignId['kind'][];
  /** With `subject`, a schema that is none of its versions is refused. */
  schemaOf(id: ForeignId, subject?: string): Promise<FoundSchema>;
  /** Present if it has subjects of its own, which start with the prefix. */
  readonly subjects?: VersionReader & { prefix: string };
}
