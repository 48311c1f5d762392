/**
 * A Spark streaming query lists the files of each batch that it commits in `_spark_metadata`. The folder's other files
 * are those of batches that failed, whose records were written again later.
 */
import { GatewayError } from '../base/errors.js';
import { isHiddenName, parsePartitionFolderName } from '../base/folder-names.js';
import { groupsOf } from '../base/lists.js';
import { type FileEntry, type FileStore, folderOf, joinPath, nameOf, readText } from '../store/files/file-store.js';
import { forEachFile } from '../store/files/for-each-file.js';

export const SPARK_LOG_FOLDER = '_spark_metadata';
const BATCH_NAME = /^\d+(\.compact)?$/;

/** The size of each committed file, by the absolute path that it was written to. */
export type SparkLog = Map<string, number>;

export interface ListedFile extends FileEntry {
  /** The size that a log gives for it. */
  written?: { bytes: number };
  /** A log lists it, but the store does not. */
  isMissing?: true;
}

/** Lists the files below a folder, as `FileStore.list` does. Where a log governs them, it gives those that the log lists. */
export async function listCommitted(
  store: FileStore,
  folder: string,
  skip: (name: string) => boolean,
): Promise<ListedFile[]> {
  let hasLog = false;
  const entries = await store.list(folder, (name) => {
    hasLog ||= name === SPARK_LOG_FOLDER;
    return name !== SPARK_LOG_FOLDER && skip(name);
  });
  if (!hasLog) return entries;
  let files: ListedFile[] = entries.filter(({ path }) => !path.split('/').includes(SPARK_LOG_FOLDER));
  const batches = entries.filter(({ path }) => nameOf(folderOf(path)) === SPARK_LOG_FOLDER);
  const logs: Map<string, FileEntry[]> = groupsOf(batches, ({ path }) => folderOf(folderOf(path)));
  // A listing does not show where an empty log lies, unless there is no other place for it.
  if (logs.size === 0 && files.every(({ path }) => joinPath(folder, pathInSink(path)) === path)) logs.set(folder, []);
  for (const [sink, log] of logs) {
    const isInSink = ({ path }: FileEntry): boolean => sink === '' || path.startsWith(`${sink}/`);
    const committed = committedAmong(files.filter(isInSink), sink, await readLog(store, log));
    files = [...files.filter((file) => !isInSink(file)), ...committed];
  }
  return files;
}

/** What the log in a store's root, if it has one, says of one partition. The paths are as seen from that partition. */
export async function readLogAbove(store: FileStore, partition: string): Promise<SparkLog | undefined> {
  // The credentials may not reach that far up.
  const batches = await store.list(SPARK_LOG_FOLDER, isHiddenName).catch(() => []);
  if (batches.length === 0) return undefined;
  const log: SparkLog = new Map();
  for (const [path, size] of await readLog(store, batches)) {
    const start = path.lastIndexOf(`/${partition}/`);
    if (start >= 0) log.set(path.slice(start + partition.length + 2), size);
  }
  return log;
}

/** A log has absolute paths, and its folder may have moved since. File names hold a UUID, so they tell files apart. */
export function committedAmong(files: readonly FileEntry[], sink: string, log: SparkLog): ListedFile[] {
  const byName = groupsOf(files, ({ path }) => nameOf(path));
  return [...log].map(([logged, bytes]): ListedFile => {
    const namesakes = byName.get(nameOf(logged)) ?? [];
    const found = namesakes.find(({ path }) =>
      `/${logged}`.endsWith(sink === '' ? `/${path}` : path.slice(sink.length)),
    );
    if (found) return { ...found, written: { bytes } };
    return { path: joinPath(sink, pathInSink(logged)), bytes, modifiedMs: 0, written: { bytes }, isMissing: true };
  });
}

/** A file's partition folders and its name. */
function pathInSink(path: string): string {
  const names = path.split('/');
  const sink = names.findLastIndex((name, index) => index < names.length - 1 && !parsePartitionFolderName(name));
  return names.slice(sink + 1).join('/');
}

/** The newest compacted batch repeats all those before it. */
export async function readLog(store: FileStore, entries: readonly FileEntry[]): Promise<SparkLog> {
  const batches = entries
    .filter(({ path }) => BATCH_NAME.test(nameOf(path)))
    .map(({ path }) => ({ path, id: Number.parseInt(nameOf(path), 10), isCompacted: path.endsWith('.compact') }))
    .sort((a, b) => a.id - b.id || Number(a.isCompacted) - Number(b.isCompacted));
  const needed = batches.slice(
    Math.max(
      0,
      batches.findLastIndex(({ isCompacted }) => isCompacted),
    ),
  );
  const firstId = needed[0]?.isCompacted ? needed[0].id : 0;
  for (const [index, { path, id }] of needed.entries()) {
    if (id !== firstId + index) throw damagedLog(store, folderOf(path), `it lacks batch ${firstId + index}`);
  }
  const sizes = new Map<string, number>();
  for (const changes of await forEachFile(needed, ({ path }) => readBatch(store, path))) {
    for (const { path, size, action } of changes) {
      if (action === 'delete') sizes.delete(path);
      else sizes.set(path, size);
    }
  }
  return sizes;
}

async function readBatch(store: FileStore, path: string): Promise<{ path: string; size: number; action: string }[]> {
  const [version, ...lines] = ((await readText(store, path)) ?? '').split(/\r?\n/);
  if (version !== 'v1') throw damagedLog(store, path, 'it does not start with "v1"');
  return lines.flatMap((line, index) => {
    if (line === '') return [];
    try {
      const { path: uri, size, isDir, action } = JSON.parse(line);
      const decoded = decodeURIComponent(uri);
      // Anybody may have made the folder, so a log must not be able to point outside it.
      const isFile = typeof uri === 'string' && !isHiddenName(nameOf(decoded)) && !/[\\\0]/.test(decoded);
      if (isFile && Number.isInteger(size) && /^(add|delete)$/.test(action))
        return isDir ? [] : { path: decoded, size, action };
    } catch {}
    throw damagedLog(store, path, `its line ${index + 2} does not describe a file`);
  });
}

function damagedLog({ location }: FileStore, path: string, reason: string): GatewayError {
  const cure = `restore it, or move ${SPARK_LOG_FOLDER} away to read every file, committed or not`;
  return new GatewayError('data_loss', `Spark's log ${joinPath(location, path)} is damaged: ${reason}; ${cure}`);
}
