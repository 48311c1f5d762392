import { type Dirent, readdir, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import pMap from 'p-map';
import { glob } from 'tinyglobby';
import { GatewayError } from '../../base/errors.js';
import { isHiddenName } from '../../base/folder-names.js';
import { committedAmong, readLog, SPARK_LOG_FOLDER } from '../../dataset/spark-log.js';
import { FORMATS } from '../../gateway/formats/table.js';
import { DiskStore } from '../../store/files/disk.js';
import { joinPath } from '../../store/files/file-store.js';

const DATA_FILES = `*.{${Object.values(FORMATS).flatMap(({ endings, needsTrust }) => (needsTrust ? [] : endings))}}{,.gz}`;
const CONCURRENT_STATS = 16;

export interface FolderListing {
  /** The files to read, by their paths from the folder. */
  files: Map<string, Stats>;
  /** How many other files there are, which are empty, do not match the filter or are not committed. */
  skipped: number;
  /** The system's error for each subfolder that cannot be read. */
  unreadable: Map<string, string>;
}

/** Hidden files, and those under `excluded`, are no input and are not counted. */
export async function listFiles(folder: string, filter = DATA_FILES, excluded?: string): Promise<FolderListing> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw new GatewayError('storage_unavailable', `the folder ${folder} is gone`);
  }
  const isInput = (path: string): boolean =>
    !path.split('/').some(isHiddenName) && !(excluded && join(folder, path, '/').startsWith(join(excluded, '/')));
  const unreadable = new Map<string, string>();
  const sparkSinks = new Set<string>();
  // The walk passes over a folder that it cannot read, which would look like an empty one.
  const readFolder = (full: string, _: unknown, done: (error: Error | null, entries: Dirent[]) => void): void =>
    readdir(full, { withFileTypes: true }, (error, entries) => {
      const path = relative(folder, full).replaceAll(sep, '/');
      if (isInput(path) && error && error.code !== 'ENOENT') unreadable.set(path, String(error.code));
      if (isInput(path) && entries?.some(({ name }) => name === SPARK_LOG_FOLDER)) sparkSinks.add(path);
      done(error, entries);
    });
  const matching = async (pattern: string): Promise<string[]> => {
    const options = { cwd: folder, caseSensitiveMatch: false, fs: { readdir: readFolder as typeof readdir } };
    return (await glob(`**/${pattern}`, options)).filter(isInput);
  };
  const all = await matching('*');
  const own = unreadable.get('');
  if (own) throw new GatewayError('storage_unavailable', `the folder ${folder} cannot be read (${own})`);
  let wanted = await matching(filter);
  for (const sink of sparkSinks) wanted = await withoutUncommitted(wanted, folder, sink);
  const entries = await pMap(
    wanted,
    async (path): Promise<[string, Stats][]> => {
      const stats = await stat(join(folder, path)).catch(() => undefined);
      return stats?.isFile() && stats.size > 0 ? [[path, stats]] : [];
    },
    { concurrency: CONCURRENT_STATS },
  );
  const files = new Map(entries.flat());
  return { files, skipped: all.filter((path) => !files.has(path)).length, unreadable };
}

/** Spark writes a failed batch again under other names, so in its folder only the files of its log are input. */
async function withoutUncommitted(paths: string[], folder: string, sink: string): Promise<string[]> {
  const store = new DiskStore(folder);
  const log = await readLog(store, await store.list(joinPath(sink, SPARK_LOG_FOLDER), isHiddenName));
  const isInSink = (path: string): boolean => sink === '' || path.startsWith(`${sink}/`);
  const files = paths.filter(isInSink).map((path) => ({ path, bytes: 0, modifiedMs: 0 }));
  const committed = new Set(committedAmong(files, sink, log).flatMap(({ path, isMissing }) => (isMissing ? [] : path)));
  return paths.filter((path) => !isInSink(path) || committed.has(path));
}
