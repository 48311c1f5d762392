import type { Migration } from '../migration.js';

export interface StreamTables {
  /** One for each pair of a dataset and a source. */
  stream_checkpoints: { id: string; name: string };
  /** What was taken: a partition's offset, a message's id, a file's length. */
  stream_marks: { checkpoint_id: string; key: string; value: string; expires_ms: number | null };
  stream_pauses: { name: string };
}

export const STREAM_MIGRATIONS: Migration[] = [
  ({ text }) => [
    `create table stream_checkpoints (id ${text} primary key, name text not null)`,
    `create table stream_marks (
      checkpoint_id ${text} not null, key ${text} not null, value text not null, expires_ms bigint,
      primary key (checkpoint_id, key))`,
    'create index stream_marks_by_expiry on stream_marks (expires_ms) where expires_ms is not null',
    `create table stream_pauses (name ${text} primary key)`,
  ],
];
