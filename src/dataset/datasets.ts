import { GatewayError } from '../base/errors.js';
import { didYouMean } from '../base/hints.js';
import type { Limits } from '../base/limits.js';
import type { RecordType } from '../schema/model.js';
import { adoptFiles } from './commit-log/adopt.js';
import { forgetEarlierProcess } from './commit-log/cleanup.js';
import { type Compacted, compact } from './commit-log/compact.js';
import {
  type DeclaredRow,
  datasetNotFound,
  findRow,
  isDeclared,
  requireEtag,
  saveRow,
  withDataset,
} from './commit-log/dataset-row.js';
import { recordIntent } from './commit-log/intents.js';
import { findMismatch, MarkerMismatch } from './commit-log/marker.js';
import { retireScope } from './commit-log/retire.js';
import { rewriteInMergedSchema } from './commit-log/rewrite.js';
import { addSchemas, holdsRecords, schemasOf } from './commit-log/schemas.js';
import { dropReplayNotes } from './commit-log/scrub.js';
import type { Sealed } from './commit-log/seal.js';
import { PinnedDataset } from './commit-log/snapshot.js';
import type { Storage } from './commit-log/storage.js';
import { type ReportFailure, retryingLostClaims, Upkeep } from './commit-log/upkeep.js';
import { type DatasetSnapshot, schemaIdsOf, snapshotOf } from './dataset-snapshot.js';
import { checkDatasetName, type Declaration, parseDeclaration } from './declaration.js';
import { Deletions } from './deletions.js';
import { erasuresOf } from './erasures.js';
import { Expiry, type MessageFinder } from './expiry.js';
import { Listings } from './list-files.js';
import { Pins } from './pins.js';
import type { FolderRuleMaker } from './scan/folder-rule.js';
import { SharedSnapshots } from './shared-snapshots.js';
import { datasetRecipeOf } from './spark-recipe.js';
import { type DatasetSchema, mergeSchemas } from './stored-schema.js';
import { type Verification, verifyFiles } from './verify.js';
import { Writes } from './writes.js';

/** Room for a dataset's name (128 bytes), a partition's folders (700) and a file's name. */
const MAX_PATH_BYTES = 920;

export interface Dataset {
  id: string;
  name: string;
  declaration: Declaration;
  /** The declaration as it is stored. */
  json: string;
  /** The list of its schemas as it is stored. Another list gives another object. */
  schemaIds: string;
}

/** What a change of a declaration does beyond that. */
export interface Restart {
  /** They replace the schemas of a dataset that has no records. */
  schemas?: readonly DatasetSchema[];
  /** It is thrown if the dataset has some, or remembers a deletion, whose filter knows them as they were stored. */
  refusal?: GatewayError;
}

/** The datasets of one catalog and one file store. Any number of processes may share them on PostgreSQL. */
export class Datasets {
  readonly upkeep: Upkeep;
  readonly deletions: Deletions;
  readonly expiry: Expiry;
  readonly writes: Writes;
  private readonly pins: Pins;
  private readonly listings: Listings;
  private readonly shared = new SharedSnapshots((name) => this.snapshot(name));
  /** Callers key their caches on these objects. With a shared catalog, each is checked again before it is used. */
  private readonly known = new Map<string, Dataset>();

  constructor(
    readonly storage: Storage,
    private readonly report: ReportFailure,
    messageFinder?: MessageFinder,
  ) {
    this.upkeep = new Upkeep(storage, report);
    this.pins = new Pins(storage, this.upkeep);
    this.listings = new Listings(storage);
    this.deletions = new Deletions(storage, this.upkeep, (name) => this.snapshot(name, undefined, true));
    this.expiry = new Expiry(storage, this.deletions, report, messageFinder);
    this.writes = new Writes(storage, this.upkeep, this.pins, this.listings, this.known, report);
  }

  /**
   * Checks that the catalog and the store belong together, and starts the upkeep. Returns the datasets in which
   * adoption set pending records aside.
   */
  async start({ adopt = false } = {}): Promise<string[]> {
    const { storage } = this;
    // Otherwise records could be acknowledged that can never be sealed.
    const excess = MAX_PATH_BYTES - storage.store.maxPathBytes;
    if (excess > 0) {
      const detail = `${storage.store.location} leaves too little room for the paths of files; shorten it by ${excess} bytes`;
      throw new GatewayError('invalid_option', detail);
    }
    const mismatch = await findMismatch(storage);
    if (mismatch && !adopt) throw new MarkerMismatch(storage, mismatch);
    if (!storage.catalog.shared) await forgetEarlierProcess(storage);
    const doubtful = adopt ? await adoptFiles(storage, mismatch !== undefined) : [];
    this.upkeep.start((signal) => this.expiry.expireDue(signal));
    return doubtful;
  }

  async close(): Promise<void> {
    this.listings.close();
    await this.upkeep.stop();
    await this.upkeep.flushAll().catch(this.report);
  }

  async find(name: string): Promise<Dataset | undefined> {
    const { catalog } = this.storage;
    const known = this.known.get(name);
    if (known && !catalog.shared) return known;
    checkDatasetName(name);
    const row = await findRow(catalog.db, name);
    if (!isDeclared(row)) this.known.delete(name);
    else if (row.id !== known?.id || row.declaration !== known.json || row.schema_ids !== known.schemaIds) {
      this.known.set(name, datasetOf(row));
    }
    return this.known.get(name);
  }

  async list(): Promise<(Dataset & { pendingBytes: number })[]> {
    const rows = await this.storage.catalog.db.selectFrom('datasets').selectAll().orderBy('name').execute();
    return rows.filter(isDeclared).map((row) => ({ ...datasetOf(row), pendingBytes: row.pending_bytes }));
  }

  async schemasOf(name: string): Promise<DatasetSchema[]> {
    const { db } = this.storage.catalog;
    const row = await findRow(db, name);
    return row ? schemasOf(db, row) : [];
  }

  flush(name: string): Promise<Sealed> {
    checkDatasetName(name);
    return this.upkeep.flush(name);
  }

  async compact(name: string): Promise<Compacted> {
    const filesBefore = await this.rewriteForSpark(name);
    const compacted = await retryingLostClaims(() =>
      this.pins.hold(name, async (pinned) => {
        if (!isDeclared(pinned.row)) throw datasetNotFound(name);
        const compacted = await compact(this.storage, pinned.row, await pinned.ownFiles());
        await this.upkeep.finish(pinned.row);
        return compacted;
      }),
    );
    return { ...compacted, filesBefore: filesBefore ?? compacted.filesBefore };
  }

  /** Where Spark cannot read the files together, gives them one schema. Returns how many there were, if it did. */
  private async rewriteForSpark(name: string): Promise<number | undefined> {
    const isNeeded = await this.pins.hold(name, async (pinned) => {
      if (!isDeclared(pinned.row) || pinned.schemas.length < 2) return false;
      const inUse = schemaIdsOf([...(await pinned.ownFiles()), ...(await pinned.pendingFiles())]);
      return datasetRecipeOf(pinned.schemas, inUse, parseDeclaration(pinned.row.declaration)).needsRewrite;
    });
    if (!isNeeded) return undefined;
    // Pending records would be sealed in the schemas that they came in.
    await this.flush(name);
    return retryingLostClaims(() =>
      this.pins.hold(name, async (pinned) => {
        if (!isDeclared(pinned.row)) throw datasetNotFound(name);
        const files = await pinned.ownFiles();
        await rewriteInMergedSchema(this.storage, pinned.row, pinned.schemas, files);
        return files.length;
      }),
    ).finally(() => this.known.delete(name));
  }

  /** Reads every file, pending record and dead letter of a dataset, and lists what is damaged. */
  async verify(name: string, limits: Limits, signal?: AbortSignal): Promise<Verification> {
    const { files, deadLetters, release } = await this.snapshot(name);
    const onDamage = (error: unknown): void => this.report(error, name);
    return verifyFiles([...files, ...deadLetters], limits, { signal, onDamage }).finally(release);
  }

  /** Removes the dataset with its records and dead letters. */
  async remove(name: string): Promise<void> {
    await this.pins
      .hold(name, async (pinned) => {
        const foreign = { listedAt: pinned.row.clock, files: await pinned.foreignFiles([], true) };
        await withDataset(this.storage.catalog, name, async (transaction, declared) => {
          const row = { ...declared, declaration: null, schema_ids: '[]' };
          await transaction.deleteFrom('dataset_keys').where('dataset_id', '=', row.id).execute();
          await recordIntent(transaction, row, undefined, (at) =>
            retireScope(transaction, row, at, 'everything', foreign),
          );
          await dropReplayNotes(transaction, row);
        });
      })
      .finally(() => this.known.delete(name));
    this.listings.forget(name);
    await this.upkeep.cleanUp(name, true);
  }

  /** Replaces a declaration under the dataset's lock. `change` may throw, and gets the schema of what is stored. */
  async redeclare(
    name: string,
    change: (declaration: Declaration, schema: RecordType) => Declaration,
    ifMatch?: string,
    restart?: Restart,
  ): Promise<void> {
    checkDatasetName(name);
    await withDataset(this.storage.catalog, name, async (transaction, row) => {
      requireEtag(row, ifMatch);
      const { schema } = mergeSchemas(await schemasOf(transaction, row));
      const declaration = JSON.stringify(change(parseDeclaration(row.declaration), schema));
      const { schema_ids: schemaIds } = row;
      const isEmpty = restart && !(await holdsRecords(transaction, row));
      if (restart?.refusal && (!isEmpty || (await erasuresOf(transaction, row)).length > 0)) throw restart.refusal;
      if (isEmpty && restart.schemas) {
        row.schema_ids = '[]';
        await addSchemas(transaction, row, restart.schemas);
      }
      if (declaration !== row.declaration || schemaIds !== row.schema_ids)
        await saveRow(transaction, { ...row, declaration, revision: row.revision + 1 });
    }).finally(() => this.known.delete(name));
  }

  /** The caller releases it. `mayName` tells which other datasets an error may suggest. */
  async snapshot(
    name: string,
    mayName: (name: string) => boolean = () => false,
    includesHidden = false,
    ruledOutBy?: FolderRuleMaker,
  ): Promise<DatasetSnapshot> {
    const pinned = await this.pins.open(name);
    try {
      if (!isDeclared(pinned.row)) {
        // Another replica may have deleted it.
        this.listings.forget(name);
        const names = (await this.list()).map((dataset) => dataset.name);
        throw datasetNotFound(name, didYouMean(name, names.filter(mayName)));
      }
      return await snapshotOf(this.storage, this.listings, pinned, pinned.row, includesHidden, ruledOutBy);
    } catch (error) {
      await pinned.release();
      throw error;
    }
  }

  /**
   * As `snapshot`, for a reader that changes nothing in it. Those who ask before one has begun share it, so each still
   * sees every write that was acknowledged before it asked. One that can rule out folders of a large dataset gets its own.
   */
  async sharedSnapshot(
    name: string,
    mayName?: (name: string) => boolean,
    ruledOutBy?: FolderRuleMaker,
  ): Promise<DatasetSnapshot> {
    if (ruledOutBy && this.listings.maySkipFolders(name)) return this.snapshot(name, mayName, false, ruledOutBy);
    try {
      return await this.shared.join(name);
    } catch (error) {
      // Which names this error may suggest depends on who asks.
      if (error instanceof GatewayError && error.code === 'dataset_not_found') return this.snapshot(name, mayName);
      throw error;
    }
  }

  /** Several datasets as of one instant. The caller releases each. */
  async snapshots(names: readonly string[]): Promise<DatasetSnapshot[]> {
    const pins = await PinnedDataset.open(this.storage, names);
    try {
      const snapshots: DatasetSnapshot[] = [];
      for (const pinned of pins) {
        if (!isDeclared(pinned.row)) throw datasetNotFound(pinned.row.name);
        await this.upkeep.finish(pinned.row);
        snapshots.push(await snapshotOf(this.storage, this.listings, pinned, pinned.row, false));
      }
      return snapshots;
    } catch (error) {
      await Promise.all(pins.map((pinned) => pinned.release()));
      throw error;
    }
  }
}

function datasetOf({ id, name, declaration, schema_ids: schemaIds }: DeclaredRow): Dataset {
  return { id, name, declaration: parseDeclaration(declaration), json: declaration, schemaIds };
}
