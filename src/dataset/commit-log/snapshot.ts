import { GatewayError } from '../../base/errors.js';
import { isHiddenName } from '../../base/folder-names.js';
import type { Queries } from '../../store/catalog/catalog.js';
import { isFileNotFound, joinPath, nameOf } from '../../store/files/file-store.js';
import { avroFilesAmong, type DataFile, readRetirable, retiredPath, SET_ASIDE_FOLDER } from '../data-file.js';
import { DEAD_LETTER_FOLDER } from '../dead-letters.js';
import { parseDeclaration } from '../declaration.js';
import { type Group, transientContainerOf } from '../new-file.js';
import { listCommitted } from '../spark-log.js';
import type { DatasetSchema } from '../stored-schema.js';
import { blankRow, type DatasetRow, findRow, lockOf } from './dataset-row.js';
import { type FileRow, pathOf } from './intents.js';
import { heldAt, pendingGroups, pendingPath, readPending } from './pending.js';
import { fileSchemaFinder, schemasOf } from './schemas.js';
import { newId, type Storage } from './storage.js';

/** A pin that is not renewed for this long belongs to a dead replica. If that replica wakes, its scan fails. */
const PIN_LIFETIME_MS = 300_000;

export type KnownFile = DataFile & Group & { schemaText: string; records: number };
/** A file that has a row in the catalog. */
export type RecordedFile = DataFile & { id: string; sortsAt: number };
export type OwnFile = KnownFile & RecordedFile;
/** `ticks` are those of its blocks. */
export type PendingFile = KnownFile & { ticks: number[] };

/**
 * A dataset as of one tick of its clock. Cleanup keeps what it holds until it is released. Finish the dataset's
 * intents before reading files: those of an unfinished one are not in place yet.
 */
export class PinnedDataset {
  private readonly renewal: NodeJS.Timeout;
  private readonly fileSchema: (id: string) => string;

  private constructor(
    private readonly storage: Storage,
    private readonly pinId: string,
    readonly row: DatasetRow,
    readonly schemas: readonly DatasetSchema[],
  ) {
    this.fileSchema = fileSchemaFinder(schemas);
    this.renewal = setInterval(() => this.renew(), PIN_LIFETIME_MS / 5).unref();
  }

  /** Pins them all at one instant. A name that is not declared has no files of ours, but its folder may hold others'. */
  static async open(storage: Storage, names: readonly string[]): Promise<PinnedDataset[]> {
    const pins = await storage.catalog.transaction(names.map(lockOf), async (transaction) => {
      const added = [];
      for (const name of names)
        added.push(await addPin(transaction, (await findRow(transaction, name)) ?? blankRow(name)));
      return added;
    });
    return pins.map(({ id, row, schemas }) => new PinnedDataset(storage, id, row, schemas));
  }

  /** For a caller that has the catalog to itself. */
  static async at(storage: Storage, db: Queries, row: DatasetRow): Promise<PinnedDataset> {
    const { id, schemas } = await addPin(db, row);
    return new PinnedDataset(storage, id, row, schemas);
  }

  /** The files that we sealed, dead letters among them, oldest first. `folders` must fit in one statement. */
  async ownFiles(folders?: readonly string[]): Promise<OwnFile[]> {
    if (folders?.length === 0) return [];
    const rows = await this.storage.catalog.db
      .selectFrom('dataset_files')
      .selectAll()
      .where(heldAt(this.row.id, this.row.clock))
      .$if(folders !== undefined, (query) => query.where('folder', 'in', folders ?? []))
      .orderBy(({ fn }) => fn.coalesce('sorts_at', 'added_at'))
      .execute();
    const { declaration } = this.row;
    const compression = declaration === null ? undefined : parseDeclaration(declaration).compression;
    return rows.flatMap((file) => {
      const { folder, records, bytes, schema_id: schemaId } = file;
      if (schemaId === null) return [];
      const written = { bytes, compression, sync: file.sync ?? undefined };
      const stat = (): Promise<number> => this.storedBytes(file);
      return {
        ...this.dataFile(file),
        written,
        stat,
        folder,
        records,
        schemaId,
        schemaText: this.fileSchema(schemaId),
      };
    });
  }

  /** The pending records of each partition and schema, as a file. */
  async pendingFiles(folders?: readonly string[]): Promise<PendingFile[]> {
    if (folders?.length === 0) return [];
    const { db } = this.storage.catalog;
    return (await pendingGroups(db, this.row.id, this.row.clock, { folders })).map((group) => {
      const { folder, schemaId, records, bytes } = group;
      const schemaText = this.fileSchema(schemaId);
      const read = (): AsyncIterable<Buffer> => transientContainerOf(schemaText, readPending(db, this.row, group));
      const ticks = group.blocks.map((block) => block.added_at);
      return {
        path: pendingPath(group),
        dataset: this.row.name,
        folder,
        schemaId,
        schemaText,
        records,
        bytes,
        ticks,
        read,
      };
    });
  }

  /**
   * Avro files that others put in the folder. The listing skips our `own` files, which saves a `stat` of each.
   * `includesHidden` adds those among the dead letters and those that were set aside.
   */
  async foreignFiles(own: readonly OwnFile[] = [], includesHidden = false): Promise<DataFile[]> {
    const shown = includesHidden ? [DEAD_LETTER_FOLDER, SET_ASIDE_FOLDER] : [];
    const isSkipped = (name: string): boolean => isHiddenName(name) && !shown.includes(name);
    const { catalog, store } = this.storage;
    const ownNames = new Set(own.map(({ path }) => nameOf(path)));
    const listed = await listCommitted(store, this.row.name, (name) => ownNames.has(name) || isSkipped(name));
    // The catalog is asked after the listing, so that it knows every file of ours that the listing can have seen.
    const recorded = await catalog.db
      .selectFrom('dataset_files')
      .selectAll()
      .where('dataset_id', '=', this.row.id)
      .where((file) => file.or([file('retired_at', 'is', null), file('retired_at', '>', this.row.clock)]))
      .$if(listed.length === 0, (query) => query.where('schema_id', 'is', null))
      .execute();
    // Ours are known by their unique names, since some disks respell a folder's letter case or accents.
    const known = new Set(recorded.map((file) => (file.schema_id === null ? pathOf(this.row, file) : file.name)));
    // Spark's log goes on listing the files that an overwrite of ours has removed.
    const unknown = listed
      .filter(({ isMissing }) => !isMissing)
      .filter(({ path }) => !known.has(path) && !known.has(nameOf(path)))
      .map(({ path, bytes, modifiedMs, link, written }): DataFile => {
        const below = path.slice(this.row.name.length + 1);
        return {
          path: below,
          dataset: this.row.name,
          bytes,
          modifiedMs,
          link,
          written,
          read: () => this.readForeign(below),
        };
      });
    // These were retired after the pin, or rewritten by a deletion before it.
    const withRows = recorded
      .filter((file) => file.schema_id === null && file.added_at <= this.row.clock)
      .filter(({ folder }) => !folder.split('/').some(isSkipped))
      .map((file) => this.dataFile(file));
    return [...(await avroFilesAmong(unknown)), ...withRows];
  }

  /** Throws if the pin has expired, since cleanup may then have removed rows that the listings needed. Call it last. */
  async confirm(): Promise<void> {
    const pins = this.storage.catalog.db.selectFrom('dataset_pins').select('id');
    if (await pins.where('id', '=', this.pinId).executeTakeFirst()) return;
    throw new GatewayError('storage_unavailable', 'this read stalled for too long; try again');
  }

  async release(): Promise<void> {
    clearInterval(this.renewal);
    // A pin that cannot be removed expires.
    await this.storage.catalog.db
      .deleteFrom('dataset_pins')
      .where('id', '=', this.pinId)
      .execute()
      .catch(() => {});
  }

  private renew(): void {
    this.storage.catalog.db
      .updateTable('dataset_pins')
      .set({ expires_ms: Date.now() + PIN_LIFETIME_MS })
      .where('id', '=', this.pinId)
      .execute()
      .catch(() => {});
  }

  private dataFile(file: FileRow): RecordedFile {
    return {
      id: file.id,
      sortsAt: file.sorts_at ?? file.added_at,
      path: joinPath(file.folder, file.name),
      dataset: this.row.name,
      bytes: file.bytes,
      read: () => this.readRecorded(file),
    };
  }

  private async *readRecorded(file: FileRow): AsyncIterable<Buffer> {
    try {
      yield* readRetirable(this.storage.store, pathOf(this.row, file), async () => retiredPath(file.id));
    } catch (error) {
      throw isFileNotFound(error) ? fileIsGone() : error;
    }
  }

  private async storedBytes(file: FileRow): Promise<number> {
    const { store } = this.storage;
    const entry = (await store.stat(pathOf(this.row, file))) ?? (await store.stat(retiredPath(file.id)));
    if (!entry) throw fileIsGone();
    return entry.bytes;
  }

  private readForeign(path: string): AsyncIterable<Buffer> {
    return readRetirable(this.storage.store, joinPath(this.row.name, path), async () => {
      const retired = await this.storage.catalog.db
        .selectFrom('dataset_files')
        .select(['id', 'folder', 'name'])
        .where('dataset_id', '=', this.row.id)
        .where('retired_at', '>', this.row.clock)
        .execute();
      const found = retired.find(({ folder, name }) => joinPath(folder, name) === path);
      return found && retiredPath(found.id);
    });
  }
}

async function addPin(
  db: Queries,
  row: DatasetRow,
): Promise<{ id: string; row: DatasetRow; schemas: DatasetSchema[] }> {
  const id = newId();
  const pin = { id, dataset_id: row.id, at: row.clock, expires_ms: Date.now() + PIN_LIFETIME_MS };
  await db.insertInto('dataset_pins').values(pin).execute();
  return { id, row, schemas: await schemasOf(db, row) };
}

function fileIsGone(): GatewayError {
  const cure = 'put it back, overwrite its partition, or start once with --adopt-files';
  return new GatewayError('store_mismatch', `the file is gone from the store; ${cure}`);
}
