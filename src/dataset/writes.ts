import { Readable } from 'node:stream';
import { SYSTEM_FOLDER } from '../store/files/file-store.js';
import type { Collector } from './collector.js';
import { findKeys, firstReply, isCatalogFailure, type Write } from './commit-log/admission.js';
import { checkAgain, checkStored } from './commit-log/check-write.js';
import { findRow } from './commit-log/dataset-row.js';
import { GroupCommit } from './commit-log/group-commit.js';
import { requireMatch, requireNoKnownMismatch } from './commit-log/marker.js';
import type { ForeignFiles } from './commit-log/retire.js';
import { ChecksOutdated, SchemaChange, type StoredCheck } from './commit-log/schema-change.js';
import { commitStaged } from './commit-log/staged-write.js';
import { withStaging } from './commit-log/staging.js';
import { newId, type Storage } from './commit-log/storage.js';
import type { ReportFailure, Upkeep } from './commit-log/upkeep.js';
import { type Declaration, parseDeclaration } from './declaration.js';
import { requireSamePartitions } from './folder.js';
import type { Listings } from './list-files.js';
import type { Pins } from './pins.js';
import type { DatasetSchema } from './stored-schema.js';
import type { SaveMode, WriteReply } from './write-contract.js';

/** A write checks its values again this often at most, while other writes keep changing the schemas or sealing. */
const MAX_CHECKS = 10;
const PROBE_BYTES = 64 * 1024;
const NO_FOREIGN_FILES: ForeignFiles = { listedAt: 0, files: [] };

/** Commits writes to the datasets, each through the catalog or straight to files. */
export class Writes {
  private readonly groupCommit: GroupCommit;
  private mayBeUnwritable = false;

  /** `known` is the cache of datasets. A write takes out the one whose schemas it may have changed. */
  constructor(
    private readonly storage: Storage,
    private readonly upkeep: Upkeep,
    private readonly pins: Pins,
    private readonly listings: Listings,
    private readonly known: Map<string, { schemaIds: string }>,
    private readonly report: ReportFailure,
  ) {
    this.groupCommit = new GroupCommit(storage);
  }

  async declare(dataset: string, declaration: Declaration, schema: DatasetSchema): Promise<void> {
    const reply = { written: 0, rejected: 0 };
    const write = { dataset, declaration: JSON.stringify(declaration), declares: true, schemas: [schema], reply };
    await this.checkFolder(write);
    await this.groupCommit.append(write, []);
  }

  /** Looks for a committed write with this key. The function gives its reply for the same digest, and throws otherwise. */
  async earlierWrite(id: string, key: string): Promise<((digest: string) => WriteReply) | undefined> {
    const [earlier] = await findKeys(this.storage.catalog.db, id, [key]);
    return earlier && ((digest) => firstReply(earlier, digest));
  }

  /** Resolves once the write is durable, or with the first reply when it repeats an earlier one. */
  commit(write: Write, records: Collector, mode: SaveMode): Promise<WriteReply> {
    return this.store(write, records, mode).catch((error: unknown) => {
      this.mayBeUnwritable ||= isCatalogFailure(error);
      throw error;
    });
  }

  /**
   * Rejects while the store does not answer, or does not match the catalog. A full disk does answer, so after a failed
   * write this also tries a write.
   */
  async probe(): Promise<void> {
    await requireMatch(this.storage);
    if (!this.mayBeUnwritable) return;
    const content = Readable.from([Buffer.alloc(PROBE_BYTES)]);
    await withStaging(
      this.storage,
      SYSTEM_FOLDER,
      [{ folder: '', name: newId(), schemaId: '', records: 0, content }],
      async () => {},
    );
    this.mayBeUnwritable = false;
  }

  /** Throws if a stored value would change once these schemas have joined a dataset's. */
  checkStored(name: string, schemas: readonly DatasetSchema[], declaration: string): Promise<StoredCheck> {
    return this.pins.hold(name, (pinned) =>
      checkStored(pinned, new SchemaChange(pinned.schemas, schemas, declaration)),
    );
  }

  private async store(write: Write, records: Collector, mode: SaveMode): Promise<WriteReply> {
    await requireNoKnownMismatch(this.storage);
    if (write.declares && mode !== 'overwrite') await this.checkFolder(write);
    let { checks } = write;
    for (let attempt = 1; ; attempt++) {
      try {
        // A write that was outdated once commits alone, so that it can check what came just before it.
        const reply = await (mode === 'append' && records.isSmall && attempt === 1 && !write.removal
          ? this.groupCommit.append(write, records.blocks())
          : this.storeAsFiles({ ...write, checks }, records, mode));
        const schemaIds = this.known.get(write.dataset)?.schemaIds ?? '';
        const isChange = attempt > 1 || mode === 'overwrite' || write.schemas.some(({ id }) => !schemaIds.includes(id));
        if (isChange) this.known.delete(write.dataset);
        return reply;
      } catch (error) {
        if (!(error instanceof ChecksOutdated) || attempt === MAX_CHECKS) throw error;
        checks = await this.pins.hold(write.dataset, (pinned) => checkAgain(pinned, write, records, mode));
      }
    }
  }

  private async storeAsFiles(write: Write, records: Collector, mode: SaveMode): Promise<WriteReply> {
    const files = await records.files();
    const reply = await (mode === 'append'
      ? commitStaged(this.storage, write, files, mode, NO_FOREIGN_FILES)
      : this.withForeignFiles(write.dataset, (foreign) => commitStaged(this.storage, write, files, mode, foreign)));
    await this.finishCommitted(write.dataset);
    return reply;
  }

  private withForeignFiles<Result>(name: string, work: (foreign: ForeignFiles) => Promise<Result>): Promise<Result> {
    return this.pins.hold(name, async (pinned) =>
      work({ listedAt: pinned.row.clock, files: await this.listings.foreignFilesOf(pinned) }),
    );
  }

  /** Others may have filled the folder before the dataset was declared, and their partitions must be the same. */
  private checkFolder({ dataset, declaration }: Write): Promise<void> {
    return this.withForeignFiles(dataset, async ({ files }) =>
      requireSamePartitions(dataset, files, parseDeclaration(declaration)),
    );
  }

  /** The change is durable already, so a failure here is not the caller's: upkeep and the next read try again. */
  private async finishCommitted(name: string): Promise<void> {
    try {
      const row = await findRow(this.storage.catalog.db, name);
      if (row) await this.upkeep.finish(row);
    } catch (error) {
      this.report(error, name);
    }
  }
}
