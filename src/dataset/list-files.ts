/**
 * Finds a dataset's files. A file of others' can add columns or matching records from any folder, so folders are left out
 * only while a watch of the store shows that there is none.
 */
import type { SelectQueryBuilder } from 'kysely';
import { LRUCache } from 'lru-cache';
import { isHiddenName } from '../base/folder-names.js';
import { KeyedMutex } from '../base/keyed-mutex.js';
import type { Queries } from '../store/catalog/catalog.js';
import { inChunks, ROWS_PER_STATEMENT } from '../store/catalog/chunks.js';
import type { Tables } from '../store/catalog/tables.js';
import { type FolderWatch, folderOf, joinPath } from '../store/files/file-store.js';
import type { DatasetRow } from './commit-log/dataset-row.js';
import type { OwnFile, PendingFile, PinnedDataset } from './commit-log/snapshot.js';
import type { Storage } from './commit-log/storage.js';
import type { DataFile } from './data-file.js';
import type { FolderRule } from './scan/folder-rule.js';
import { FolderTree } from './scan/folder-tree.js';

/** Fewer are listed in a few milliseconds. */
const MANY_FILES = 200;

interface Watched {
  id: string;
  watch: FolderWatch;
  /** Has the folder of every file and block that was added up to the ticks `through`. Some may be empty by now. */
  tree: FolderTree;
  through: { dataset_files: number; dataset_blocks: number };
  firstSize: number;
}

export class Listings {
  private readonly watched = new LRUCache<string, Watched>({ max: 100, dispose: ({ watch }) => watch.close() });
  /** The datasets that were small, or had files of others', when they were last listed. */
  private readonly listedWhole = new LRUCache<string, true>({ max: 1000 });
  private readonly updating = new KeyedMutex();

  constructor(private readonly storage: Storage) {}

  maySkipFolders(name: string): boolean {
    return this.storage.store.watch !== undefined && !this.listedWhole.has(name);
  }

  async filesOf(
    pinned: PinnedDataset,
    includesHidden: boolean,
    rule?: FolderRule,
  ): Promise<{ sealed: OwnFile[]; pending: PendingFile[]; foreign: DataFile[] }> {
    const { row } = pinned;
    const tree = rule && !includesHidden && (await this.treeIfAllOurs(row));
    if (tree) {
      const left = tree.foldersLeftBy(rule);
      const folders = left.length > ROWS_PER_STATEMENT ? undefined : left;
      // A failover can give the ticks of lost blocks to others, whose folders the tree would then lack.
      const pending = await pinned.pendingFiles(this.storage.catalog.shared ? undefined : folders);
      return { sealed: await pinned.ownFiles(folders), pending, foreign: [] };
    }
    const sealed = await pinned.ownFiles();
    const foreign = await pinned.foreignFiles(sealed, includesHidden);
    const isListedWhole = sealed.length <= MANY_FILES || foreign.length > 0;
    this.listedWhole.set(row.name, isListedWhole || undefined);
    if (isListedWhole) this.forget(row.name);
    return { sealed, pending: await pinned.pendingFiles(), foreign };
  }

  async foreignFilesOf(pinned: PinnedDataset): Promise<DataFile[]> {
    return (await this.treeIfAllOurs(pinned.row)) ? [] : pinned.foreignFiles();
  }

  forget(name: string): void {
    this.watched.delete(name);
  }

  close(): void {
    this.watched.clear();
  }

  private treeIfAllOurs(row: DatasetRow): Promise<FolderTree | undefined> {
    return this.updating.run(row.name, () => this.update(row));
  }

  private async update(row: DatasetRow): Promise<FolderTree | undefined> {
    const { db } = this.storage.catalog;
    const watched = await this.watchedFor(row);
    const unknown = await watched?.watch.newFiles();
    if (!watched || !unknown) return undefined;
    const held = fileRowsOf(db, row).where((file) =>
      file.or([file('retired_at', 'is', null), file('retired_at', '>', row.clock)]),
    );
    for (const folders of inChunks([...new Set([...unknown].map(folderOf))])) {
      const own = held.select(['folder', 'name', 'schema_id']).where('folder', 'in', folders);
      for (const file of await own.execute()) if (file.schema_id) unknown.delete(joinPath(file.folder, file.name));
    }
    // A file of others' that has been retired since the pin is out of the folder, but has a row.
    if (unknown.size > 0 || (await held.select('id').where('schema_id', 'is', null).limit(1).executeTakeFirst())) {
      return undefined;
    }

    // Starting afresh drops the folders that have been emptied.
    if (watched.tree.size > 2 * watched.firstSize) Object.assign(watched, emptyTree());
    for (const table of ['dataset_files', 'dataset_blocks'] as const) {
      const rows = db.selectFrom(table).select(['folder', 'added_at']).where('dataset_id', '=', row.id);
      for (const { folder, added_at: at } of await rows.where('added_at', '>', watched.through[table]).execute()) {
        watched.tree.add(folder);
        watched.through[table] = Math.max(watched.through[table], at);
      }
    }
    watched.firstSize ||= watched.tree.size;
    return watched.tree;
  }

  private async watchedFor(row: DatasetRow): Promise<Watched | undefined> {
    const { catalog, store } = this.storage;
    const known = this.watched.get(row.name);
    if (known?.id === row.id) return known;
    const isLarge = await fileRowsOf(catalog.db, row).select('id').limit(1).offset(MANY_FILES).executeTakeFirst();
    const watch = isLarge && store.watch?.(row.name, isHiddenName);
    this.watched.set(row.name, watch && { id: row.id, watch, ...emptyTree() });
    return this.watched.get(row.name);
  }
}

function fileRowsOf(db: Queries, row: DatasetRow): SelectQueryBuilder<Tables, 'dataset_files', object> {
  return db.selectFrom('dataset_files').where('dataset_id', '=', row.id);
}

function emptyTree(): Pick<Watched, 'tree' | 'through' | 'firstSize'> {
  return { tree: new FolderTree(), through: { dataset_files: 0, dataset_blocks: 0 }, firstSize: 0 };
}
