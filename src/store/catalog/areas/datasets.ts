import type { Migration } from '../migration.js';

/**
 * Each dataset has a clock that ticks for every block and intent. A block or file belongs to the dataset from
 * `added_at` until `retired_at`, so one reading of the clock is a snapshot.
 */
interface Held {
  dataset_id: string;
  /** The partition's folder, from the dataset's. */
  folder: string;
  records: number;
  bytes: number;
  added_at: number;
  retired_at: number | null;
}

export interface DatasetTables {
  /** One row: what the marker in the file store is compared with. */
  dataset_store: {
    catalog_id: string;
    last_intent: number;
    /** The count of intents that was last cleared for the marker. It rises only after the marker has been compared. */
    marked_intent: number;
  };
  datasets: {
    id: string;
    name: string;
    /** JSON. Null once deleted: the row stays until its files are gone. */
    declaration: string | null;
    /** JSON: the ids of the schemas in use, oldest first. */
    schema_ids: string;
    clock: number;
    pending_bytes: number;
    /** Until then, other replicas leave the sealing to the one that set it. */
    lease_until_ms: number;
    /** Rises with each write, deletion and change of the declaration. Unlike the clock, sealing and compaction leave it. */
    revision: number;
  };
  /** `file_text` lacks the partition fields that the files leave out. */
  dataset_schemas: { dataset_id: string; id: string; text: string; file_text: string };
  /** Pending records. Their bytes are in a table of their own, so that retiring a block does not rewrite them. */
  dataset_blocks: Held & {
    schema_id: string;
    created_ms: number;
    /** Null in the blocks of 0.1.0. */
    checksum: number | null;
    /** Set once sealing has found the block damaged, so that upkeep passes over it. */
    damaged: 1 | null;
  };
  dataset_block_data: { dataset_id: string; added_at: number; data: Uint8Array };
  /** Others' files have no schema, and get a row only when they are retired or rewritten. */
  dataset_files: Held & {
    id: string;
    name: string;
    schema_id: string | null;
    /** The sync marker in hex, which ties the row to the checksums in the file's header. Null in the files of 0.1.0. */
    sync: string | null;
    /** The `added_at` of the file that it was rewritten from, so that a deletion keeps the order of records. */
    sorts_at: number | null;
  };
  /** Intents that are not done yet. Each publishes the files added `at` its tick, and hides those retired then. */
  dataset_intents: { dataset_id: string; at: number };
  /** Files being staged that no intent has claimed. */
  dataset_stagings: { path: string; job: string; abandoned: 0 | 1; expires_ms: number };
  /** Running scans. */
  dataset_pins: { id: string; dataset_id: string; at: number; expires_ms: number };
  /** Idempotency keys, each with the digest of its request and its reply as JSON. */
  dataset_keys: { dataset_id: string; key: string; digest: string; reply: string; expires_ms: number };
  /** Changes whose removed values may still lie in the catalog's free space. */
  dataset_scrubs: { dataset_id: string; at: number };
  /** How the payloads of dead letters were read, as JSON, by its digest. */
  dataset_readings: { dataset_id: string; id: string; text: string };
  /** Deletions by filter that could not read some dead letters. Each applies to those rejected up to `through_ms`. */
  dataset_erasures: { dataset_id: string; id: string; through_ms: number; filter: Uint8Array };
  /** The earliest time in each file that retention has read. `file` is a digest of the file and of the column. */
  dataset_file_ages: { dataset_id: string; file: string; earliest_ms: number | null };
}

export const DATASET_MIGRATIONS: Migration[] = [
  ({ text, bytes }) => {
    const held = `dataset_id ${text} not null, folder ${text} not null, records bigint not null,
      bytes bigint not null, added_at bigint not null, retired_at bigint`;
    return [
      'create table dataset_store (catalog_id text not null, last_intent bigint not null)',
      `create table datasets (
        id ${text} primary key, name ${text} not null unique, declaration text, schema_ids text not null,
        clock bigint not null, pending_bytes bigint not null, lease_until_ms bigint not null)`,
      `create table dataset_schemas (
        dataset_id ${text} not null, id ${text} not null, text text not null, file_text text not null,
        primary key (dataset_id, id))`,
      `create table dataset_blocks (
        ${held}, schema_id ${text} not null, created_ms bigint not null, primary key (dataset_id, added_at))`,
      'create index dataset_blocks_by_age on dataset_blocks (dataset_id, retired_at, added_at)',
      `create table dataset_block_data (
        dataset_id ${text} not null, added_at bigint not null, data ${bytes} not null,
        primary key (dataset_id, added_at))`,
      `create table dataset_files (
        id ${text} primary key, ${held}, name ${text} not null, schema_id ${text})`,
      'create index dataset_files_by_age on dataset_files (dataset_id, retired_at, added_at)',
      `create table dataset_intents (
        dataset_id ${text} not null, at bigint not null, primary key (dataset_id, at))`,
      `create table dataset_stagings (
        path ${text} primary key, job ${text} not null, abandoned integer not null, expires_ms bigint not null)`,
      `create table dataset_pins (
        id ${text} primary key, dataset_id ${text} not null, at bigint not null, expires_ms bigint not null)`,
      `create table dataset_keys (
        dataset_id ${text} not null, key ${text} not null, digest text not null, reply text not null,
        expires_ms bigint not null, primary key (dataset_id, key))`,
      'create index dataset_keys_by_expiry on dataset_keys (expires_ms)',
    ];
  },
  () => [
    'alter table dataset_store add column marked_intent bigint not null default 0',
    'alter table dataset_blocks add column checksum bigint',
    'alter table dataset_blocks add column damaged integer',
    'alter table dataset_files add column sync text',
  ],
  ({ text, bytes }) => [
    'alter table datasets add column revision bigint not null default 0',
    'alter table dataset_files add column sorts_at bigint',
    `create table dataset_scrubs (dataset_id ${text} not null, at bigint not null, primary key (dataset_id, at))`,
    `create table dataset_readings (
      dataset_id ${text} not null, id ${text} not null, text text not null, primary key (dataset_id, id))`,
    `create table dataset_erasures (
      dataset_id ${text} not null, id ${text} not null, through_ms bigint not null, filter ${bytes} not null,
      primary key (dataset_id, id))`,
    `create table dataset_file_ages (
      dataset_id ${text} not null, file ${text} not null, earliest_ms bigint, primary key (dataset_id, file))`,
  ],
  () => [
    'create index dataset_files_by_folder on dataset_files (dataset_id, folder, added_at)',
    'create index dataset_files_by_tick on dataset_files (dataset_id, added_at)',
    'create index dataset_files_by_schema on dataset_files (dataset_id, schema_id)',
  ],
];
