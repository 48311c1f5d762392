import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { GatewayError } from '../../base/errors.js';
import { MARKER_PATH } from '../../dataset/commit-log/marker.js';
import type { WriteOptions } from '../../gateway/datasets/options.js';
import { invalidOption } from '../../gateway/options.js';
import { isDataDirInUse } from '../../store/catalog/data-dir.js';
import { DiskStore } from '../../store/files/disk.js';
import type { FileStore } from '../../store/files/file-store.js';
import { openFileStore, type StoreOptions } from '../../store/files/open.js';

/** The folder that a command is to write to, unless that would go behind a gateway's back. */
export async function openOutFolder(
  location: string,
  settings: StoreOptions,
  { saveMode }: WriteOptions,
): Promise<FileStore> {
  // An unset shell variable must not turn an overwrite on the current folder.
  if (location.trim() === '') throw invalidOption('--out is empty; name a folder');
  if (statSync(location, { throwIfNoEntry: false })?.isFile())
    throw invalidOption(`${location} is a file; --out takes a folder`);
  const store = await openFileStore(location, settings);
  const folders = foldersDownTo(store instanceof DiskStore ? realPath(store.location) : store.location);
  const cure = 'write through POST /v1/datasets/{name}/records, or choose another folder';
  if (store instanceof DiskStore && (await Promise.all(folders.map(isDataDirInUse))).includes(true)) {
    throw new GatewayError('data_dir_in_use', `${location} is in the data folder of a running gateway; ${cure}`);
  }
  // Files may be added to a gateway's dataset, but its catalog would miss those that an overwrite removed.
  for (const folder of saveMode === 'overwrite' ? folders : []) {
    const above = await openFileStore(folder, settings);
    // The credentials may not reach that far up.
    if (await above.stat(MARKER_PATH).catch(() => undefined)) {
      throw new GatewayError('data_dir_in_use', `${location} belongs to a gateway's datasets; ${cure}`);
    }
  }
  return store;
}

function foldersDownTo(location: string): string[] {
  const parent = dirname(location);
  return parent === location || parent.endsWith(':') || parent.endsWith(':/')
    ? [location]
    : [...foldersDownTo(parent), location];
}

/** Follows links as far as the path exists. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(realPath(dirname(path)), basename(path));
}
