import type { CatalogTransaction } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { folderOf, nameOf } from '../../store/files/file-store.js';
import { forEachFile } from '../../store/files/for-each-file.js';
import { type DataFile, requireRemovable } from '../data-file.js';
import { parseDeclaration } from '../declaration.js';
import type { NewFile } from '../new-file.js';
import type { RecordSet } from '../record-set.js';
import { countOf, type FileMatches } from '../scan/find-matches.js';
import { withoutRecords } from '../without-records.js';
import type { DatasetRow, DeclaredRow } from './dataset-row.js';
import { retireBlocks, retireFiles, retireForeign } from './retire.js';
import type { OwnFile, PendingFile } from './snapshot.js';
import { LostClaim } from './staging.js';
import type { Storage } from './storage.js';

/** A file of a snapshot, of whichever kind. */
type HeldFile = DataFile & Partial<OwnFile & PendingFile>;

/**
 * Takes records out of a pinned dataset, as part of one intent. Files that keep some are replaced, and pending records
 * are sealed without them.
 */
export class Removal {
  /** The name of the file that takes the place of each. */
  readonly successors = new Map<DataFile, string>();
  private readonly matches: FileMatches[];

  constructor(
    private readonly storage: Storage,
    private readonly pinned: DeclaredRow,
    matches: readonly FileMatches[],
    /** The `successors` of an earlier removal from the same snapshot, whose matches these must include. */
    private readonly earlier: ReadonlyMap<DataFile, string> = new Map(),
  ) {
    this.matches = matches.filter((entry) => countOf(entry) > 0);
    requireRemovable(this.matches.map(({ file }) => file));
  }

  get isEmpty(): boolean {
    return this.matches.length === 0;
  }

  /** The files to stage for the intent. */
  newFiles(): Promise<NewFile[]> {
    const { compression } = parseDeclaration(this.pinned.declaration);
    const partial = this.matches.filter((entry) => countOf(entry) < entry.records);
    return forEachFile(partial, async ({ file, records, matches }) => {
      const { schemaId = '', sortsAt }: HeldFile = file;
      const removed = matches as RecordSet;
      const rewritten = await withoutRecords(file, removed, compression, this.storage.spoolDir);
      this.successors.set(file, rewritten.name);
      return { ...rewritten, folder: folderOf(file.path), schemaId, sortsAt, records: records - removed.size };
    });
  }

  /** Throws if another job has taken any of the files or blocks. */
  async retire(transaction: CatalogTransaction, row: DatasetRow, at: number): Promise<void> {
    const names: string[] = [];
    const ticks: number[][] = [];
    const foreign: DataFile[] = [];
    for (const { file } of this.matches as { file: HeldFile }[]) {
      if (this.earlier.has(file) || file.id) names.push(this.earlier.get(file) ?? nameOf(file.path));
      else if (file.ticks) ticks.push(file.ticks);
      else foreign.push(file);
    }
    let missing = names.length + ticks.flat().length + foreign.length;
    for (const chunk of inChunks(names)) {
      missing -= await retireFiles(transaction, row, at, (file) => file('name', 'in', chunk));
    }
    for (const chunk of inChunks(ticks.flat())) {
      missing -= await retireBlocks(transaction, row, at, (block) => block('added_at', 'in', chunk));
    }
    missing -= await retireForeign(transaction, row, at, { listedAt: this.pinned.clock, files: foreign });
    if (missing !== 0 || row.id !== this.pinned.id) throw new LostClaim('the records');
  }
}

/** Throws if another job has taken any of a snapshot's own files or blocks among these. */
export async function requireHeld(
  transaction: CatalogTransaction,
  pinned: DatasetRow,
  files: readonly HeldFile[],
): Promise<void> {
  const since = (table: 'dataset_files' | 'dataset_blocks') =>
    transaction.selectFrom(table).where('dataset_id', '=', pinned.id).where('retired_at', '>', pinned.clock);
  const ids = new Set((await since('dataset_files').select('id').execute()).map(({ id }) => id));
  const ticks = new Set((await since('dataset_blocks').select('added_at').execute()).map((block) => block.added_at));
  if (files.some((file) => ids.has(file.id ?? '') || file.ticks?.some((tick) => ticks.has(tick)))) {
    throw new LostClaim('the dead letters');
  }
}
