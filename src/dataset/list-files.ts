/** Finds a dataset's files. In a large one that only we write to, it leaves out the folders that a filter rules out. */
import { LRUCache } from 'lru-cache';
import { NULL_PARTITION } from '../base/folder-names.js';
import { memoized } from '../base/memoized.js';
import { ROWS_PER_STATEMENT } from '../store/catalog/chunks.js';
import type { OwnFile, PinnedDataset } from './commit-log/snapshot.js';
import type { Storage } from './commit-log/storage.js';
import type { DataFile } from './data-file.js';
import type { FolderRule } from './scan/folder-rule.js';

/** Fewer are listed in a few milliseconds. */
const MANY_FILES = 200;
/** Others' files can add columns from any folder, so all folders are looked into this often. */
const LIST_ALL_EVERY_MS = 60_000;

/** The ids, by name, of the large datasets in which the last whole listing found no file of others'. */
const allOurs = memoized((_storage: Storage) => new LRUCache<string, string>({ max: 1000, ttl: LIST_ALL_EVERY_MS }));

export function maySkipFolders(storage: Storage, name: string): boolean {
  return allOurs(storage).has(name);
}

export async function listFiles(
  storage: Storage,
  pinned: PinnedDataset,
  includesHidden: boolean,
  isRuledOut?: FolderRule,
): Promise<{ sealed: OwnFile[]; foreign: DataFile[] }> {
  const { id, name } = pinned.row;
  const few = isRuledOut && allOurs(storage).get(name) === id ? await filesLeft(pinned, isRuledOut) : undefined;
  if (few) return { sealed: few, foreign: [] };
  const sealed = await pinned.ownFiles();
  const foreign = await pinned.foreignFiles(sealed, includesHidden);
  allOurs(storage).set(name, sealed.length > MANY_FILES && foreign.length === 0 ? id : undefined);
  return { sealed, foreign };
}

/** Undefined if the rule leaves many folders, or if a file of others' has appeared. */
async function filesLeft(pinned: PinnedDataset, isRuledOut: FolderRule): Promise<OwnFile[] | undefined> {
  const folders = await pinned.folders();
  const names = new Set(folders.flatMap((folder) => folder.split('/')));
  const skipped = new Set([...names].filter(isRuledOut));
  // A null folder makes its column nullable, whatever the filter.
  const left = folders.filter(
    (folder) => folder.includes(NULL_PARTITION) || !folder.split('/').some((name) => skipped.has(name)),
  );
  if (left.length > ROWS_PER_STATEMENT) return undefined;
  const sealed = await pinned.ownFiles(left);
  return (await pinned.foreignFiles(sealed, false, skipped)).length === 0 ? sealed : undefined;
}
