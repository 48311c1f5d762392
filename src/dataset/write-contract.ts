/** Writes to datasets and to plain folders share these. They load no catalog, so `serdegate write` starts quickly. */

export const SAVE_MODES = ['append', 'overwrite', 'errorIfExists', 'ignore'] as const;
/** `dynamic` is an overwrite of only the partitions that get records. */
export type SaveMode = (typeof SAVE_MODES)[number] | 'dynamic';

export interface WriteReply {
  written: number;
  rejected: number;
  /** Records that failed `where`. Absent when there is no `where`. */
  skipped?: number;
  /** Written records whose payload is kept in `_rescued_data`. Absent when there are none. */
  rescued?: number;
  /** Written records in which a value lost something. Absent when there are none. */
  lossy?: number;
}

/** Each count but the first is absent when it is zero. */
export interface DeleteReply {
  deleted: number;
  deletedDeadLetters?: number;
  /** Records in `_set_aside/`, which no reader sees. */
  deletedSetAside?: number;
  /** Records that stay because it is not known whether their `_extra` or `_rescued_data` matches. */
  unreadableRecords?: number;
  /** Dead letters that stay because it is not known whether they match. */
  unreadableDeadLetters?: number;
  /** Files in `_set_aside/damaged/` that stay for the same reason. */
  unreadableFiles?: number;
}

export function deleteReply({ deleted, ...others }: DeleteReply): DeleteReply {
  return { deleted, ...Object.fromEntries(Object.entries(others).filter(([, count]) => count > 0)) };
}
