import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { glob } from 'tinyglobby';
import { GatewayError } from '../../base/errors.js';
import { isHiddenName } from '../../base/folder-names.js';

const DATA_FILES = '*.{avro,ndjson,jsonl,json,csv,tsv}{,.gz}';
const CONCURRENT_STATS = 16;

/** A folder's files, by their paths from it. Those under `excluded` are left out. */
export async function listFiles(folder: string, filter = DATA_FILES, excluded?: string): Promise<Map<string, Stats>> {
  // The walk itself passes over a folder that it cannot read, which would look like an empty one.
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw new GatewayError('storage_unavailable', `the folder ${folder} is gone`);
  }
  const paths = await glob(`**/${filter}`, { cwd: folder, caseSensitiveMatch: false });
  const isExcluded = (path: string): boolean => !!excluded && join(folder, path).startsWith(join(excluded, '/'));
  const entries = await pMap(
    paths.filter((path) => !path.split('/').some(isHiddenName) && !isExcluded(path)),
    async (path): Promise<[string, Stats][]> => {
      const stats = await stat(join(folder, path)).catch(() => undefined);
      return stats?.isFile() && stats.size > 0 ? [[path, stats]] : [];
    },
    { concurrency: CONCURRENT_STATS },
  );
  return new Map(entries.flat());
}
