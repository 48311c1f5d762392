import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, realpath, rename, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { GatewayError } from '../../base/errors.js';
import { KeyedMutex } from '../../base/keyed-mutex.js';
import { scaledToMemory } from '../../base/memory-bounds.js';
import { DiskWatch } from './disk-watch.js';
import {
  type FileEntry,
  type FileStore,
  type FolderWatch,
  fileNotFound,
  folderOf,
  joinPath,
  SYSTEM_FOLDER,
  stagingOf,
  storeFailure,
} from './file-store.js';
import { forEachFile } from './for-each-file.js';

const READ_CHUNK_BYTES = 1024 * 1024;

export class DiskStore implements FileStore {
  readonly location: string;
  readonly maxPathBytes = Number.POSITIVE_INFINITY;
  private readonly syncs = new KeyedMutex();

  constructor(root: string) {
    this.location = resolve(root);
  }

  async list(folder: string, skip?: (name: string) => boolean): Promise<FileEntry[]> {
    const entries: FileEntry[] = [];
    /** `links` are those followed so far, each with the folder that it leads to. */
    const visit = async (parent: string, links: { path: string; target: string }[]): Promise<void> => {
      const listed = (await unlessMissing(readdir(this.locate(parent), { withFileTypes: true }))) ?? [];
      const children = listed.filter(({ name }) => !skip?.(name));
      await forEachFile(children, async (child) => {
        const path = joinPath(parent, child.name);
        if (child.isDirectory()) return visit(path, links);
        const stats = await unlessMissing(stat(this.locate(path)));
        if (stats?.isFile()) entries.push({ path, bytes: stats.size, modifiedMs: stats.mtimeMs, link: links[0]?.path });
        if (!stats?.isDirectory()) return;
        const target = await realpath(this.locate(path));
        if (links.some((link) => link.target === target)) {
          throw new GatewayError('dataset_conflict', `the link ${links[0]?.path} leads in a circle; remove it`);
        }
        await visit(path, [...links, { path, target }]);
      });
    };
    await visit(folder, []).catch(fail);
    return entries.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  watch(folder: string, skip: (name: string) => boolean): FolderWatch {
    return new DiskWatch(this.locate(folder), skip);
  }

  async exists(): Promise<boolean> {
    const names = await unlessMissing(readdir(this.location)).catch(fail);
    return names !== undefined && names.join() !== SYSTEM_FOLDER;
  }

  async stat(path: string): Promise<FileEntry | undefined> {
    const stats = await unlessMissing(stat(this.locate(path))).catch(fail);
    return stats?.isFile() ? { path, bytes: stats.size, modifiedMs: stats.mtimeMs } : undefined;
  }

  async *read(path: string, start = 0): AsyncIterable<Buffer> {
    try {
      const file = await open(this.locate(path));
      try {
        // A stream allocates two whole chunks for even a tiny file, which was most of the cost of scanning thousands.
        const { size } = await file.stat();
        for (let position = start; position < size; ) {
          const buffer = Buffer.allocUnsafeSlow(Math.min(size - position, scaledToMemory(READ_CHUNK_BYTES)));
          const { bytesRead } = await file.read({ buffer, position });
          if (bytesRead === 0) break;
          position += bytesRead;
          yield buffer.subarray(0, bytesRead);
        }
      } finally {
        await file.close();
      }
    } catch (error) {
      if (codeOf(error) === 'ENOENT') throw fileNotFound(this.location, path);
      fail(error);
    }
  }

  async put(path: string, content: Uint8Array): Promise<void> {
    const draft = stagingOf(randomUUID());
    await this.create(draft, content);
    await this.move(draft, path);
  }

  stage(path: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    return this.create(stagingOf(path), content);
  }

  async publish(path: string): Promise<boolean> {
    return (await this.rename(stagingOf(path), path)) || (await this.stat(path)) !== undefined;
  }

  discard(path: string): Promise<void> {
    return rm(this.locate(stagingOf(path)), { force: true }).catch(fail);
  }

  async move(from: string, to: string): Promise<void> {
    await this.rename(from, to);
    await this.settle(folderOf(from));
  }

  async remove(path: string): Promise<void> {
    await rm(this.locate(path), { force: true }).catch(fail);
    await this.settle(folderOf(path));
  }

  private locate(path: string): string {
    return join(this.location, path);
  }

  private async create(path: string, content: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    const file = this.locate(path);
    try {
      const handle = await this.inFolder(dirname(file), false, () => open(file, 'wx'));
      try {
        await writeFile(handle, content);
        await handle.datasync();
      } finally {
        await handle.close();
      }
      await this.syncFolder(dirname(file));
    } catch (error) {
      await rm(file, { force: true }).catch(() => {});
      fail(error);
    }
  }

  /** Returns whether there was a file to rename. */
  private async rename(from: string, to: string): Promise<boolean> {
    const [source, target] = [this.locate(from), this.locate(to)];
    const renamed = await this.inFolder(dirname(target), true, () =>
      rename(source, target).then(
        () => true,
        async (error: unknown) =>
          codeOf(error) === 'ENOENT' && !(await this.stat(from)) ? false : Promise.reject(error),
      ),
    ).catch(fail);
    // The folder is synced even if another process did the rename, since that one may have died before it synced.
    await (renamed ? this.syncFolder(dirname(target)).catch(fail) : this.settle(folderOf(to)));
    return renamed;
  }

  /** Makes a removal durable, and removes the folders that it emptied, as a bucket has none either. */
  private async settle(folder: string): Promise<void> {
    let remaining = folder;
    while (remaining !== '' && (await removeIfEmpty(this.locate(remaining)))) remaining = folderOf(remaining);
    await this.syncFolder(this.locate(remaining)).catch(fail);
  }

  /** Runs a step that needs a folder, making it on demand. Another process may remove it again while it is empty. */
  private async inFolder<T>(folder: string, mayBeNew: boolean, step: () => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        const first = mayBeNew || attempt > 1 ? await mkdir(folder, { recursive: true }) : undefined;
        for (let made = folder; first !== undefined && made.length >= first.length; made = dirname(made)) {
          await this.syncFolder(dirname(made));
        }
        return await step();
      } catch (error) {
        if (codeOf(error) !== 'ENOENT' || attempt === 5) throw error;
      }
    }
  }

  /** Files that change one folder together share a sync of it. */
  private async syncFolder(folder: string): Promise<void> {
    // Windows cannot open a folder, and journals its changes.
    if (process.platform === 'win32') return;
    await this.syncs.share(folder, async () => {
      const handle = await unlessMissing(open(folder, 'r'));
      await handle?.sync().finally(() => handle.close());
    });
  }
}

function removeIfEmpty(folder: string): Promise<boolean> {
  return rmdir(folder).then(
    () => true,
    (error: unknown) => codeOf(error) === 'ENOENT',
  );
}

function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  return operation.catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  });
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}

function fail(error: unknown): never {
  throw storeFailure(codeOf(error), error);
}
