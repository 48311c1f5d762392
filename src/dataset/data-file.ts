import { GatewayError } from '../base/errors.js';
import { type Compression, isContainer } from '../pipeline/container/format.js';
import { type FileStore, isFileNotFound, SYSTEM_FOLDER } from '../store/files/file-store.js';
import { forEachFile } from '../store/files/for-each-file.js';
import { hasOwnName } from './new-file.js';

/** No reader sees this folder, since its name starts with an underscore. */
export const SET_ASIDE_FOLDER = '_set_aside';
export const DAMAGED_FOLDER = `${SET_ASIDE_FOLDER}/damaged`;

/** An Avro container file of a dataset or folder. */
export interface DataFile {
  /** The path starts below the dataset's folder, and includes the partition folders. */
  path: string;
  /** How messages name it. Default: its path. */
  location?: string;
  dataset?: string;
  /** Its size. That of pending records is approximate. */
  bytes: number;
  /** The writer schema as JSON text, where it is known without opening the file. Absent for others' files. */
  schemaText?: string;
  /** Which of its dataset's schemas that is. Two have one text if they differ only in fields that the files leave out. */
  schemaId?: string;
  /** Only the gateway's own files have a known count. */
  records?: number;
  /** What the catalog, or Spark's log, recorded when the file was written. `sync` is its sync marker in hex. */
  written?: { bytes: number; compression?: Compression; sync?: string };
  /** Others may write a file again under the same name. */
  modifiedMs?: number;
  /** The symbolic link to a folder that it lies behind. */
  link?: string;
  /** May be called any number of times, and goes on working after the file was overwritten or compacted away. */
  read(): AsyncIterable<Buffer>;
  /** Its present size, for comparing with `written`. It throws as `read` does if the file is gone. */
  stat?(): Promise<number>;
}

/** A dataset at one instant. Nothing in it is removed until it is released. */
export interface Snapshot {
  /** Sealed files, others' files, and the pending records of each partition as an uncompressed file. */
  files: DataFile[];
  release(): Promise<void>;
}

/** Where a retired file waits for running scans. */
export function retiredPath(fileId: string): string {
  return `${SYSTEM_FOLDER}/retired/${fileId}`;
}

/** Reads a file that may be retired at any moment, and then goes on at its new path. */
export async function* readRetirable(
  store: FileStore,
  path: string,
  findRetired: () => Promise<string | undefined>,
): AsyncIterable<Buffer> {
  let offset = 0;
  try {
    for await (const chunk of store.read(path)) {
      offset += chunk.length;
      yield chunk;
    }
  } catch (error) {
    const retired = isFileNotFound(error) ? await findRetired() : undefined;
    if (retired === undefined || !(await store.stat(retired))) throw error;
    yield* store.read(retired, offset);
  }
}

/** Other writers leave files of no bytes behind, which Spark skips. We never do, so one of ours has been damaged. */
export function holdsData({ path, bytes, written }: DataFile): boolean {
  return (written?.bytes ?? bytes) > 0 || hasOwnName(path);
}

/** Picks the Avro files from whatever else people keep in a folder, which we never remove. */
export async function avroFilesAmong(files: readonly DataFile[]): Promise<DataFile[]> {
  const isAvro = await forEachFile(files, isAvroFile);
  return files.filter((_, index) => isAvro[index]);
}

/** What lies behind a link is read with the rest, but it is not ours to remove. */
export function requireRemovable(files: readonly DataFile[]): void {
  const link = files.find((file) => file.link !== undefined)?.link;
  if (link === undefined) return;
  throw new GatewayError(
    'dataset_conflict',
    `${link} is a link to another folder, whose files would be removed; remove the link first`,
  );
}

async function isAvroFile(file: DataFile): Promise<boolean> {
  if (/\.avro$/i.test(file.path)) return true;
  for await (const chunk of file.read()) return isContainer(chunk);
  return false;
}
