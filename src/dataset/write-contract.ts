/** Writes to datasets and to plain folders share these. They load no catalog, so `serdegate write` starts quickly. */

export const SAVE_MODES = ['append', 'overwrite', 'errorIfExists', 'ignore'] as const;
/** `dynamic` is an overwrite of only the partitions that get records. */
export type SaveMode = (typeof SAVE_MODES)[number] | 'dynamic';

export interface WriteReply {
  written: number;
  rejected: number;
  /** Written records in which a value lost something. Absent when there are none. */
  lossy?: number;
}
