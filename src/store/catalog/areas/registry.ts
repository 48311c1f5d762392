import type { Migration } from '../migration.js';

export interface RegistryTables {
  /** One row. Every change raises `generation`, which tells replicas to drop what they have cached. */
  registry_state: { generation: number };
  /** `last_id` only rises, so an id is never given out twice. */
  registry_contexts: { context: string; last_id: number };
  /** `refs`, `metadata` and `rule_set` are JSON. */
  registry_schemas: {
    context: string;
    id: number;
    guid: string;
    schema_type: 'AVRO' | 'PROTOBUF' | 'JSON';
    text: string;
    refs: string;
    metadata: string | null;
    rule_set: string | null;
  };
  /** Further ways to find a schema: its Avro fingerprint, the messages that it defines, its equivalent forms. */
  registry_keys: { key: string; context: string; id: number };
  /** The subject versions that each schema refers to. */
  registry_references: { subject: string; version: number; context: string; id: number };
  /** `subject` carries its context, as in `:.ctx:name`. */
  registry_versions: {
    subject: string;
    version: number;
    context: string;
    id: number;
    deleted: 0 | 1;
    created_ms: number;
  };
  /** `scope` is a subject, a context (`:.ctx:`) or, when empty, the registry. `value` is JSON. */
  registry_settings: { scope: string; kind: 'config' | 'mode' | 'file' | 'lastId'; value: string };
}

export const REGISTRY_MIGRATIONS: Migration[] = [
  ({ text }) => [
    'create table registry_state (generation bigint not null)',
    'insert into registry_state values (0)',
    `create table registry_contexts (context ${text} primary key, last_id integer not null)`,
    `create table registry_schemas (
      context ${text} not null, id integer not null, guid ${text} not null, schema_type text not null,
      text text not null, refs text not null, metadata text, rule_set text, primary key (context, id))`,
    'create index registry_schemas_by_guid on registry_schemas (guid)',
    `create table registry_keys (
      key ${text} not null, context ${text} not null, id integer not null, primary key (key, context, id))`,
    'create index registry_keys_by_id on registry_keys (context, id)',
    `create table registry_references (
      subject ${text} not null, version integer not null, context ${text} not null, id integer not null,
      primary key (subject, version, context, id))`,
    'create index registry_references_by_id on registry_references (context, id)',
    `create table registry_versions (
      subject ${text} not null, version integer not null, context ${text} not null, id integer not null,
      deleted integer not null, created_ms bigint not null, primary key (subject, version))`,
    'create index registry_versions_by_id on registry_versions (id, context)',
    `create table registry_settings (
      scope ${text} not null, kind ${text} not null, value text not null, primary key (scope, kind))`,
  ],
];
