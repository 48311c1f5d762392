import { basename, dirname } from 'node:path/posix';
import picomatch from 'picomatch';
import { GatewayError } from '../../base/errors.js';
import { joinPath } from '../../store/files/file-store.js';
import { openFileStore, type StoreOptions } from '../../store/files/open.js';
import { avroFilesAmong } from '../data-file.js';
import { listDataFiles } from '../folder.js';
import type { InputFile } from './table.js';

/** The Avro files that files, folders and globs name, on disk or in S3. Each comes once. */
export async function findFiles(paths: readonly string[], options: StoreOptions): Promise<InputFile[]> {
  const found = new Map<string | undefined, InputFile>();
  for (const path of paths) {
    const files = await filesAt(path.replace(/(?<=[^/])\/+$/, ''), options);
    if (files.length === 0) throw new GatewayError('file_not_found', `there is no Avro file at ${path}`);
    for (const file of files) found.set(file.location, found.get(file.location) ?? file);
  }
  return [...found.values()];
}

async function filesAt(path: string, options: StoreOptions): Promise<InputFile[]> {
  const isBucket = /^\w+:\/\/[^/]*$/.test(path);
  const parent = await openFileStore(isBucket ? path : dirname(path), options);
  const name = basename(path);
  const entry = isBucket || name.startsWith('..') || name === '.' ? undefined : await parent.stat(name);
  if (entry) return [{ ...entry, location: joinPath(parent.location, name), read: () => parent.read(name) }];

  const inFolder = await filesBelow(path, () => true, options);
  const { isGlob, base, glob } = picomatch.scan(path);
  if (inFolder.length > 0 || !isGlob) return inFolder;
  // A glob may name files, or the folders above them.
  return filesBelow(base || '.', picomatch([glob, `${glob}/**`]), options);
}

async function filesBelow(
  folder: string,
  matches: (path: string) => boolean,
  options: StoreOptions,
): Promise<InputFile[]> {
  const store = await openFileStore(folder, options);
  const files = await avroFilesAmong((await listDataFiles(store)).filter(({ path }) => matches(path)));
  return files.map((file) => ({ ...file, location: joinPath(store.location, file.path) }));
}
