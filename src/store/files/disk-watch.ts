/** Follows a tree of folders with inotify, which queues an event before the call that changed a folder returns. */
import { type Dirent, type FSWatcher, type Stats, watch } from 'node:fs';
import { lstat, readdir, readFile, stat, statfs } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { memoryBytes } from '../../base/memory-bounds.js';
import { type FolderWatch, folderOf, joinPath } from './file-store.js';
import { forEachFile } from './for-each-file.js';

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. On a network file system, other machines' changes raise no event. */
const LOCAL_FILE_SYSTEMS = new Set([0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x1021994, 0x794c7630]);
const MAX_WATCHERS = 100_000;
/** A watcher takes about 3 kB, so together they stay within a twentieth of `memory`. */
const MEMORY_PER_WATCHER = 64 * 1024;
/** With more changes than this to look at, the tree is listed again. */
const MAX_CHANGES = 10_000;
/** Node does not report that the kernel's queue overflowed, so this many events in one turn count as an overflow. */
const BURST_EVENTS = 2048;
/** Closing a watcher queues an event too. */
const CLOSES_PER_TURN = 256;

interface Folder {
  watcher: FSWatcher;
  children: Set<string>;
}

// All the watchers of a thread share one queue.
let watchers = 0;
let eventsInTurn = 0;
let bursts = 0;
const closing: FSWatcher[] = [];

export class DiskWatch implements FolderWatch {
  private readonly folders = new Map<string, Folder>();
  private readonly changed = new Set<string>();
  private files = new Set<string>();
  /** The root's inode and the count of bursts, as they were when the tree was listed. */
  private listedAt: string | undefined;
  private maxWatchers = 0;
  private isClosed = false;

  constructor(
    private readonly root: string,
    private readonly skip: (name: string) => boolean,
  ) {}

  async newFiles(): Promise<Set<string> | undefined> {
    if (this.isClosed) return undefined;
    try {
      const { dev, ino } = await stat(this.root, { bigint: true });
      // A whole poll of the event loop lies between these, and delivers all that was queued before this call.
      await nextTurn();
      await nextTurn();
      const state = `${dev} ${ino} ${bursts}`;
      await (state === this.listedAt ? this.visitChanged() : this.visitAll(state));
    } catch (error) {
      // A tree that is gone may come back. One that is too large or cannot be read would fail again.
      if (isGone(error)) this.listedAt = undefined;
      else this.close();
      return undefined;
    }
    return this.isClosed ? undefined : this.files;
  }

  close(): void {
    this.isClosed = true;
    // The caller may still be looking at the set that it was given.
    this.files = new Set();
    this.forget('');
  }

  private async visitAll(state: string): Promise<void> {
    this.maxWatchers = await maxWatchersAt(this.root);
    this.forget('');
    this.changed.clear();
    this.listedAt = state;
    await this.visit('');
  }

  private async visitChanged(): Promise<void> {
    const paths = [...this.changed].sort();
    this.changed.clear();
    for (const path of paths) {
      this.forget(path);
      if (!this.folders.has(folderOf(path))) continue;
      await this.add(path, await lstat(join(this.root, path)).catch(unlessGone));
    }
  }

  private async add(path: string, entry: Dirent | Stats | undefined): Promise<void> {
    if (entry?.isDirectory()) await this.visit(path).catch(unlessGone);
    else if (entry) this.files.add(path);
  }

  /** The watcher comes first, so that what the listing misses raises an event. */
  private async visit(path: string): Promise<void> {
    if (this.isClosed || watchers >= this.maxWatchers) throw new Error('no more folders can be watched');
    const location = join(this.root, path);
    const watcher = watch(location, { persistent: false }, (_, name) => this.note(path, name));
    watcher.on('error', () => this.close());
    watchers++;
    this.folders.set(path, { watcher, children: new Set() });
    if (path !== '') this.folders.get(folderOf(path))?.children.add(path);
    const entries = (await readdir(location, { withFileTypes: true })).filter(({ name }) => !this.skip(name));
    await forEachFile(entries, (entry) => this.add(joinPath(path, entry.name), entry));
  }

  private note(folder: string, name: string | null): void {
    countEvent();
    // An event of the root itself has the root's name. A new root may get the inode of the old one.
    const isOfRoot = folder === '' && name === basename(this.root);
    if (name === null || isOfRoot || this.changed.size >= MAX_CHANGES) this.listedAt = undefined;
    else if (!this.skip(name)) this.changed.add(joinPath(folder, name));
  }

  private forget(path: string): void {
    this.files.delete(path);
    if (!this.folders.has(path)) return;
    for (const file of this.files) if (path === '' || file.startsWith(`${path}/`)) this.files.delete(file);
    this.folders.get(folderOf(path))?.children.delete(path);
    const below = [path];
    for (const each of below) {
      const { watcher, children } = this.folders.get(each) as Folder;
      for (const child of children) below.push(child);
      this.folders.delete(each);
      closeSoon(watcher);
    }
  }
}

/** Leaves half of the user's watches to other programs. */
async function maxWatchersAt(location: string): Promise<number> {
  if (process.platform !== 'linux' || !LOCAL_FILE_SYSTEMS.has((await statfs(location)).type)) return 0;
  const limit = (name: string): Promise<number> =>
    readFile(`/proc/sys/fs/inotify/${name}`, 'utf8').then(Number, () => 0);
  if ((await limit('max_queued_events')) < 2 * BURST_EVENTS) return 0;
  return Math.min(MAX_WATCHERS, memoryBytes() / MEMORY_PER_WATCHER, (await limit('max_user_watches')) / 2);
}

function countEvent(): void {
  if (++eventsInTurn === BURST_EVENTS) bursts++;
  if (eventsInTurn > 1) return;
  setImmediate(() => {
    eventsInTurn = 0;
  });
}

function closeSoon(watcher: FSWatcher): void {
  watchers--;
  if (closing.push(watcher) === 1) setImmediate(closeSome);
}

function closeSome(): void {
  for (const watcher of closing.splice(-CLOSES_PER_TURN)) watcher.close();
  if (closing.length > 0) setImmediate(closeSome);
}

function isGone(error: unknown): boolean {
  return /^(?:ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '');
}

function unlessGone(error: unknown): undefined {
  if (!isGone(error)) throw error;
}
