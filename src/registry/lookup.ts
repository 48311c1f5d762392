import type { Schema, SchemaSource } from '../schema/schema.js';

export type VersionSelector = number | 'latest';

/** An id of another kind of registry. `apicurio` is a content id or a global id, whichever that registry is set to. */
export interface ForeignId {
  kind: 'glue' | 'apicurio' | 'contentId' | 'globalId';
  value: string | number;
}

/** A registered schema, parsed. `schema` and `source` keep their identity while cached, so plans may key on them. */
export interface RegisteredSchema {
  id: number;
  guid?: string;
  /** Present if Confluent's API does not know the schema. Then `id` means nothing. */
  foreignId?: ForeignId;
  schema: Schema;
  /** With its references resolved: plain data, enough to parse it again on another thread. */
  source: SchemaSource;
  /** A digest of `source`. Equal keys mean equal schemas, in any process. */
  key: string;
}

export interface SubjectSchema extends RegisteredSchema {
  subject: string;
  version: number;
}

/**
 * How conversions, datasets and streams find schemas. A hit costs a map lookup. A miss is 'schema_not_found',
 * 'subject_not_found', 'version_not_found' or 'message_not_found'; an outage is in the category 'unavailable'.
 * A schema with rules that the gateway does not run is refused with 'unsupported_rules'.
 */
export interface SchemaLookup {
  /** `subject` only picks the context in which ids are counted. */
  byId(id: number, subject?: string): Promise<RegisteredSchema>;
  /** `guid` is UUID text, as in Confluent's Kafka headers. */
  byGuid(guid: string): Promise<RegisteredSchema>;
  /** Nothing if no registry of that kind is set up. With `subject`, a schema that is none of its versions is refused. */
  byForeignId(id: ForeignId, subject?: string): Promise<SubjectSchema | undefined>;
  bySubject(subject: string, version?: VersionSelector): Promise<SubjectSchema>;
  /** Whether `id` is one of the subject's versions. Soft-deleted ones count, since their messages live on. */
  isVersionOf(id: number, subject: string): Promise<boolean>;
  /** `fingerprint` is the 8 bytes after `C3 01`, in wire order, as lower-case hex. `subject` narrows the search. */
  byFingerprint(fingerprint: string, subject?: string): Promise<RegisteredSchema>;
  /** The newest Protobuf schema that defines the message with this full name. */
  byMessageName(name: string): Promise<RegisteredSchema>;
}
