import { basename, dirname } from 'node:path/posix';
import { GatewayError } from '../../base/errors.js';
import { parsePartitionFolderName } from '../../base/folder-names.js';
import { joinPath } from '../../store/files/file-store.js';
import { openFileStore, type StoreOptions } from '../../store/files/open.js';
import { avroFilesAmong, type DataFile, holdsData } from '../data-file.js';
import { type ListOptions, listDataFiles } from '../folder.js';
import { readLogAbove, type SparkLog } from '../spark-log.js';
import { inPathOrder } from './folder-values.js';

interface FindOptions extends StoreOptions, Pick<ListOptions, 'includesDeadLetters'> {
  /** The names of the files to take from a folder that has no Avro file. */
  otherwise?: RegExp;
}

/** The Avro files that files, folders and globs name, on disk or in S3. Each comes once. */
export async function findFiles(paths: readonly string[], options: FindOptions): Promise<DataFile[]> {
  const found = new Map<string | undefined, DataFile>();
  for (const path of paths) {
    const files = await filesAt(path.replace(/(?<=[^/])\/+$/, ''), options);
    if (files.length === 0) throw new GatewayError('file_not_found', `there is no Avro file at ${path}`);
    for (const file of files) found.set(file.location, found.get(file.location) ?? file);
  }
  const files = [...found.values()];
  if (files.length === 0 || files.some(holdsData)) return files;
  throw new GatewayError('file_not_found', `there is no Avro file at ${paths.join(' or ')} that is not empty`);
}

async function filesAt(path: string, options: FindOptions): Promise<DataFile[]> {
  const isBucket = /^\w+:\/\/[^/]*$/.test(path);
  const parent = await openFileStore(isBucket ? path : dirname(path), options);
  const name = basename(path);
  const entry = isBucket || name.startsWith('..') || name === '.' ? undefined : await parent.stat(name);
  if (entry) return [{ ...entry, location: joinPath(parent.location, name), read: () => parent.read(name) }];

  const inFolder = await filesBelow(path, () => true, options);
  if (inFolder.length > 0) return inFolder;
  const { default: picomatch } = await import('picomatch');
  const { isGlob, base, glob } = picomatch.scan(path);
  if (!isGlob) return [];
  // A glob may name files, or the folders above them.
  return filesBelow(base || '.', picomatch([glob, `${glob}/**`]), options);
}

async function filesBelow(
  folder: string,
  matches: (path: string) => boolean,
  options: FindOptions,
): Promise<DataFile[]> {
  const store = await openFileStore(folder, options);
  const listed = await listDataFiles(store, {
    includesDeadLetters: options.includesDeadLetters,
    logAbove: await sparkLogAbove(store.location, options),
  });
  const matching = listed.filter(({ path }) => matches(path));
  const avro = await avroFilesAmong(matching.filter(({ path }) => !options.otherwise?.test(path)));
  const files = avro.length > 0 ? avro : matching.filter(({ path }) => options.otherwise?.test(path));
  return inPathOrder(files).map((file) => ({ ...file, location: joinPath(store.location, file.path) }));
}

/** A partition folder that is read by itself is still governed by the log of the folder that it is a partition of. */
async function sparkLogAbove(location: string, options: StoreOptions): Promise<SparkLog | undefined> {
  for (let sink = location; parsePartitionFolderName(basename(sink)); ) {
    sink = dirname(sink);
    const log = await readLogAbove(await openFileStore(sink, options), location.slice(sink.length + 1));
    if (log) return log;
  }
  return undefined;
}
