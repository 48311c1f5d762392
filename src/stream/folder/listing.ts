import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { glob } from 'tinyglobby';
import { GatewayError } from '../../base/errors.js';
import { isHiddenName } from '../../base/folder-names.js';
import { FORMATS } from '../../gateway/formats/table.js';

const DATA_FILES = `*.{${Object.values(FORMATS).flatMap(({ endings }) => endings)}}{,.gz}`;
const CONCURRENT_STATS = 16;

export interface FolderListing {
  /** The files to read, by their paths from the folder. */
  files: Map<string, Stats>;
  /** How many other files there are, which are empty or do not match the filter. */
  skipped: number;
}

/** Hidden files, and those under `excluded`, are no input and are not counted. */
export async function listFiles(folder: string, filter = DATA_FILES, excluded?: string): Promise<FolderListing> {
  // The walk itself passes over a folder that it cannot read, which would look like an empty one.
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw new GatewayError('storage_unavailable', `the folder ${folder} is gone`);
  }
  const isExcluded = (path: string): boolean => !!excluded && join(folder, path).startsWith(join(excluded, '/'));
  const matching = async (pattern: string): Promise<string[]> => {
    const paths = await glob(`**/${pattern}`, { cwd: folder, caseSensitiveMatch: false });
    return paths.filter((path) => !path.split('/').some(isHiddenName) && !isExcluded(path));
  };
  const all = await matching('*');
  const entries = await pMap(
    await matching(filter),
    async (path): Promise<[string, Stats][]> => {
      const stats = await stat(join(folder, path)).catch(() => undefined);
      return stats?.isFile() && stats.size > 0 ? [[path, stats]] : [];
    },
    { concurrency: CONCURRENT_STATS },
  );
  const files = new Map(entries.flat());
  return { files, skipped: all.filter((path) => !files.has(path)).length };
}
