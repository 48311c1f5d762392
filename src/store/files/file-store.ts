import { createHash } from 'node:crypto';
import { GatewayError } from '../../base/errors.js';

export interface FileEntry {
  /** From the store's root, with `/` between names. */
  path: string;
  bytes: number;
  modifiedMs: number;
  /** The symbolic link to a folder that a listing followed to reach it. */
  link?: string;
}

/** Holds all that a store keeps for itself. Spark skips names that start with `_`. */
export const SYSTEM_FOLDER = '_serdegate';

/**
 * A tree of files, on a disk or in a bucket. A change is durable when its promise resolves, and may be repeated.
 * A failing store throws `storage_unavailable`.
 */
export interface FileStore {
  /** The root, for messages: a path or an `s3://` URL. */
  readonly location: string;
  readonly maxPathBytes: number;
  /** Every file below a folder (`''` is the root), sorted by path. `skip` is asked about each name on the way. */
  list(folder: string, skip?: (name: string) => boolean): Promise<FileEntry[]>;
  /** Follows the files that `list` would give, where the store can. The caller closes it. */
  watch?(folder: string, skip: (name: string) => boolean): FolderWatch;
  /** Whether the root is there, even if empty. One that holds only the system folder does not count. */
  exists(): Promise<boolean>;
  stat(path: string): Promise<FileEntry | undefined>;
  /** From the byte `start` on. Throws `file_not_found` if the file is missing, which in a bucket it may go midway. */
  read(path: string, start?: number): AsyncIterable<Buffer>;
  /** Creates or replaces a small file in one step. */
  put(path: string, content: Uint8Array): Promise<void>;
  /** Stores what is to become `path` where no reader sees it. */
  stage(path: string, content: AsyncIterable<Uint8Array>): Promise<void>;
  /** Makes a staged file appear whole. That consumes the staging. Returns false if there is neither that nor the file. */
  publish(path: string): Promise<boolean>;
  /** Removes whatever is staged for `path`. */
  discard(path: string): Promise<void>;
  /** At every instant the file is at one of the two paths. Does nothing when `from` is missing. */
  move(from: string, to: string): Promise<void>;
  remove(path: string): Promise<void>;
}

export interface FolderWatch {
  /**
   * The paths below the folder, links included, less those that the caller has deleted from this set and that have not
   * changed since. No change from before the call is missed: if one may be, it gives undefined. Calls must not overlap.
   */
  newFiles(): Promise<Set<string> | undefined>;
  close(): void;
}

/** A lifecycle rule has put the file where it can be removed, but neither read nor moved. */
export class ArchivedFile extends GatewayError {
  constructor() {
    super('store_mismatch', 'a file is in an archive storage class; restore it first');
  }
}

export function stagingOf(path: string): string {
  return `${SYSTEM_FOLDER}/staging/${createHash('sha256').update(path).digest('hex').slice(0, 32)}`;
}

export function joinPath(...parts: string[]): string {
  return parts.filter((part) => part !== '').join('/');
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function fileNotFound(location: string, path: string): GatewayError {
  return new GatewayError('file_not_found', `there is no file ${joinPath(location, path)}`);
}

export function isFileNotFound(error: unknown): boolean {
  return error instanceof GatewayError && error.code === 'file_not_found';
}

/** `reason` is a short code such as `ENOSPC`: the cause itself may hold paths and addresses, so it is only logged. */
export function storeFailure(reason: string, cause: unknown): GatewayError {
  if (cause instanceof GatewayError) return cause;
  return new GatewayError('storage_unavailable', `the file store failed (${reason})`, { cause });
}

/** A small file's text, if the file exists. */
export async function readText(store: FileStore, path: string): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of store.read(path)) chunks.push(chunk);
  } catch (error) {
    if (isFileNotFound(error)) return undefined;
    throw error;
  }
  return Buffer.concat(chunks).toString();
}
