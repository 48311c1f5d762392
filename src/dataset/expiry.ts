/** Applies `retain` to a dataset's records and dead letters. */
import { createHash } from 'node:crypto';
import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { sumOf } from '../base/lists.js';
import { LESS } from '../codec/dataset/row-filter.js';
import { inChunks } from '../store/catalog/chunks.js';
import { isDeclared } from './commit-log/dataset-row.js';
import { Removal } from './commit-log/removal.js';
import { LostClaim } from './commit-log/staging.js';
import type { Storage } from './commit-log/storage.js';
import type { ReportFailure } from './commit-log/upkeep.js';
import { DAMAGED_FOLDER, type DataFile } from './data-file.js';
import { type DatasetSnapshot, deadLetterTable, recordTable } from './dataset-snapshot.js';
import { type Declaration, parseDeclaration } from './declaration.js';
import type { Deletions } from './deletions.js';
import { cutoffIn, retainMs, timeColumnOf } from './retention.js';
import type { ParsedFilter } from './scan/filter-syntax.js';
import { countOf } from './scan/find-matches.js';
import { matchRecords, type RecordMatches, unreadableOf } from './scan/match-records.js';
import type { FindMessage } from './scan/rescued-columns.js';
import type { FileScan } from './scan/segments.js';
import type { Table } from './scan/table.js';
import { type DeleteReply, deleteReply } from './write-contract.js';

const MAX_CHECK_INTERVAL_MS = 60_000;
const MAX_GRACE_MS = 1_800_000;
const GRACE_PER_RETAIN = 1 / 20;

/** The earliest time in each file, by a digest of the file and the column. It is null where all are null. */
type FileAges = Map<string, number | null>;

/** Gives a dataset's way to read `_rescued_data`, which takes a registry. */
export type MessageFinder = (declaration: Declaration) => FindMessage;

interface ExpiryRun {
  instantMs: number;
  /** A file that was read before is read again only once it holds a record that is this much past the cutoff. */
  graceMs: number;
  timeZone: string;
  known: FileAges;
  /** Gets the ages of the files that stay as they are. */
  current: FileAges;
  findMessage: FindMessage;
  signal?: AbortSignal;
}

export class Expiry {
  private readonly lastChecks = new Map<string, { atMs: number; clock: number; declaration: string }>();

  constructor(
    private readonly storage: Storage,
    private readonly deletions: Deletions,
    private readonly report: ReportFailure,
    private readonly messageFinder: MessageFinder = () => async () => undefined,
  ) {}

  /** Removes all that has expired by now. */
  expire(name: string, signal?: AbortSignal): Promise<DeleteReply> {
    return this.deletions.run(name, (snapshot) => this.expireIn(snapshot, 0, signal), true);
  }

  /** Checks the datasets that have changed, and the others now and then. The grace keeps it from rewriting files all the time. */
  async expireDue(signal?: AbortSignal): Promise<void> {
    const { catalog, settings } = this.storage;
    const rows = await catalog.db
      .selectFrom('datasets')
      .selectAll()
      .where('declaration', 'like', '%"retain":%')
      .execute();
    for (const { name, clock, declaration } of rows.filter(isDeclared)) {
      const { retain } = parseDeclaration(declaration);
      if (retain === undefined || signal?.aborted) continue;
      const graceMs = Math.min(MAX_GRACE_MS, retainMs(retain) * GRACE_PER_RETAIN);
      const last = this.lastChecks.get(name);
      const waitMs = clock === last?.clock ? graceMs : Math.min(graceMs, MAX_CHECK_INTERVAL_MS, settings.sealAfterMs);
      if (last?.declaration === declaration && Date.now() - last.atMs < waitMs) continue;
      this.lastChecks.set(name, { atMs: Date.now(), clock, declaration });
      await this.deletions
        .run(name, (snapshot) => this.expireIn(snapshot, graceMs, signal))
        .catch((error: unknown) => signal?.aborted || error instanceof LostClaim || this.report(error, name));
    }
  }

  private async expireIn(snapshot: DatasetSnapshot, graceMs: number, signal?: AbortSignal): Promise<DeleteReply> {
    const { row, hidden, declaration } = snapshot;
    const { retain, retainBy, timeZone = 'UTC' } = declaration;
    if (retain === undefined || retainBy === undefined) {
      const detail = `the dataset ${quote(row.name)} has no retention; set retain and retainBy with PATCH first`;
      throw new GatewayError('invalid_option', detail);
    }
    const { db } = this.storage.catalog;
    const ages = await db.selectFrom('dataset_file_ages').selectAll().where('dataset_id', '=', row.id).execute();
    const known = new Map(ages.map(({ file, earliest_ms }) => [file, earliest_ms]));
    const findMessage = this.messageFinder(declaration);
    const run = {
      instantMs: Date.now() - retainMs(retain),
      graceMs,
      timeZone,
      known,
      current: new Map(),
      findMessage,
      signal,
    };
    const among = async (files: DataFile[], open: (files: DataFile[]) => Promise<Table>, column: string) => {
      // What was set aside as damaged cannot be relied on to decode, and must not hold up the rest.
      const whole = files.filter(({ path }) => !path.startsWith(DAMAGED_FOLDER));
      return whole.length === 0 ? [] : findExpired(await open(whole), column, run);
    };
    const openRecords = (files: DataFile[]): Promise<Table> => recordTable(snapshot, files);
    const records = await among(snapshot.files, openRecords, retainBy);
    const setAside = await among(hidden.records, openRecords, retainBy);
    const letters = await among([...snapshot.deadLetters, ...hidden.deadLetters], deadLetterTable, 'rejectedAt');
    await this.saveAges(row.id, run);

    const removal = new Removal(this.storage, row, [...records, ...setAside, ...letters]);
    if (!removal.isEmpty) {
      await this.deletions.commit(snapshot, removal, async (transaction) => {
        const now = transaction.selectFrom('datasets').select('declaration').where('id', '=', row.id);
        // Retention may have been made longer meanwhile.
        if ((await now.executeTakeFirst())?.declaration !== row.declaration) throw new LostClaim('the declaration');
      });
    }
    return deleteReply({
      deleted: sumOf(records, countOf),
      deletedDeadLetters: sumOf(letters, countOf),
      deletedSetAside: sumOf(setAside, countOf),
      unreadableRecords: sumOf([...records, ...setAside], unreadableOf),
    });
  }

  private async saveAges(datasetId: string, { known, current }: ExpiryRun): Promise<void> {
    const { db } = this.storage.catalog;
    for (const stale of inChunks([...known.keys()].filter((file) => !current.has(file)))) {
      await db.deleteFrom('dataset_file_ages').where('dataset_id', '=', datasetId).where('file', 'in', stale).execute();
    }
    for (const added of inChunks([...current].filter(([file]) => !known.has(file)))) {
      await db
        .insertInto('dataset_file_ages')
        .values(added.map(([file, earliest_ms]) => ({ dataset_id: datasetId, file, earliest_ms })))
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }
}

async function findExpired(table: Table, retainBy: string, run: ExpiryRun): Promise<RecordMatches[]> {
  const { instantMs, graceMs, timeZone, known, current, findMessage, signal } = run;
  const column = timeColumnOf(table.schema, retainBy);
  const { text } = cutoffIn(column, instantMs, timeZone);
  const dueMs = cutoffIn(column, instantMs - graceMs, timeZone).ms;
  const filter: ParsedFilter = {
    column: column.path,
    op: 'compare',
    accepts: LESS,
    literal: { kind: 'text', text },
  };
  const keyOf = (file: DataFile): string => {
    // Pending records keep their path while their blocks change.
    const identity = [column, file.path, file.bytes, file.modifiedMs, 'ticks' in file && file.ticks];
    return createHash('sha256').update(JSON.stringify(identity)).digest('base64url');
  };
  const needsReading = ({ file, matchesAll }: FileScan): boolean => {
    const earliestMs = known.get(keyOf(file));
    if (earliestMs === undefined || (earliestMs !== null && earliestMs < dueMs) || matchesAll()) return true;
    current.set(keyOf(file), earliestMs);
    return false;
  };
  const found = await matchRecords(table, filter, {
    timeZone: 'UTC',
    findMessage,
    findsLeast: true,
    needsReading,
    signal,
  });
  for (const { file, least = 0 } of found.filter((entry) => countOf(entry) + unreadableOf(entry) === 0)) {
    const earliestMs = Math.min(Math.floor(least * column.unitMs), Number.MAX_SAFE_INTEGER);
    current.set(keyOf(file), Number.isFinite(least) ? earliestMs : null);
  }
  return found;
}
