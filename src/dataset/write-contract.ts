/** What writes to a dataset and to a bare folder share. It loads no catalog, so that `serdegate write` starts quickly. */

export const SAVE_MODES = ['append', 'overwrite', 'errorIfExists', 'ignore'] as const;
/** `dynamic` is an overwrite of only the partitions that get records. */
export type SaveMode = (typeof SAVE_MODES)[number] | 'dynamic';

export interface WriteReply {
  written: number;
  rejected: number;
  /** Written records in which a value lost something. Absent when there are none. */
  lossy?: number;
}
