import { FileError } from '../../base/file-error.js';
import { sumOf } from '../../base/lists.js';
import { timeZoneOf } from '../../codec/text/time-zone.js';
import { Removal, requireHeld } from '../../dataset/commit-log/removal.js';
import { DAMAGED_FOLDER, type DataFile, holdsData } from '../../dataset/data-file.js';
import { type DatasetSnapshot, deadLetterTable, recordTable } from '../../dataset/dataset-snapshot.js';
import { rememberErasure } from '../../dataset/erasures.js';
import { filterWithHashes } from '../../dataset/protect/hash-literals.js';
import { RecordSet } from '../../dataset/record-set.js';
import { bindFilter, type Filter } from '../../dataset/scan/filter.js';
import { type ParsedFilter, parseFilter } from '../../dataset/scan/filter-syntax.js';
import { countOf, type FileMatches, findMatches, matchCodec, planMatches } from '../../dataset/scan/find-matches.js';
import { type MatchOptions, matchRecords, type RecordMatches, unreadableOf } from '../../dataset/scan/match-records.js';
import { type DeleteReply, deleteReply } from '../../dataset/write-contract.js';
import { invalidOption, type OptionsOf } from '../options.js';
import type { DatasetContext } from './declare.js';
import { messageFinder, schemasForFilter } from './later-schemas.js';
import { letterBatches } from './letter-batches.js';
import { matchByTestedColumns, matchLetters, type ZonedFilter } from './match-letters.js';
import { DEAD_LETTER_OPTIONS } from './read-dead-letters.js';
import { READ_OPTIONS } from './read-records.js';

const dryRun = { type: 'boolean', description: 'Only count what would be deleted.' } as const;

export const DELETE_RECORDS_OPTIONS = { filter: READ_OPTIONS.filter, dryRun, timeZone: READ_OPTIONS.timeZone } as const;
export const DELETE_DEAD_LETTERS_OPTIONS = { filter: DEAD_LETTER_OPTIONS.filter, dryRun } as const;

/** Dead letters that a filter could not be tested against. */
interface Unreadable {
  count: number;
  files: Set<DataFile>;
  latestMs: number;
}

/** Removes the records that match, with the dead letters that do, in one commit. */
export async function deleteRecords(
  context: DatasetContext,
  name: string,
  { filter: text, dryRun = false, timeZone = 'UTC' }: OptionsOf<typeof DELETE_RECORDS_OPTIONS>,
  signal?: AbortSignal,
): Promise<DeleteReply> {
  if (text === undefined)
    throw invalidOption('a filter is required; to remove all records, overwrite them with the JSON []');
  const given = text;
  const parsed = parseGivenFilter(given);
  timeZoneOf(timeZone);
  const { deletions, storage } = context.datasets;
  async function job(held: DatasetSnapshot): Promise<DeleteReply> {
    const snapshot = { ...held, schemas: await schemasForFilter(context, held, parsed) };
    const table = await recordTable(snapshot, snapshot.files);
    const zoned = { filter: parseFilter(filterWithHashes(given, table.schema, storage.settings.hashKey)), timeZone };
    const bound = bindFilter(zoned.filter, table.schema, matchCodec(timeZone), table.numerals);
    const options = { timeZone, findMessage: messageFinder(context, snapshot.declaration), signal };
    const records = await matchRecords(table, zoned.filter, options);
    const { setAside, unreadableFiles } = await matchSetAside(snapshot, zoned.filter, options);
    const { letters, unreadable } = await matchDeadLetters(context, snapshot, zoned, bound, signal);
    const removal = new Removal(storage, snapshot.row, [...records, ...setAside, ...letters]);
    if (!dryRun) {
      await deletions.commit(snapshot, removal, async (transaction) => {
        if (unreadable.count === 0) return;
        // A replay on another replica may have turned them into records meanwhile.
        await requireHeld(transaction, snapshot.row, [...unreadable.files]);
        await rememberErasure(transaction, snapshot.row, { ...zoned, throughMs: unreadable.latestMs }, bound);
      });
    }
    return deleteReply({
      deleted: sumOf(records, countOf),
      deletedDeadLetters: sumOf(letters, countOf),
      deletedSetAside: sumOf(setAside, countOf),
      unreadableRecords: sumOf([...records, ...setAside], unreadableOf),
      unreadableDeadLetters: unreadable.count,
      unreadableFiles,
    });
  }
  return deletions.run(name, job, !dryRun);
}

/** Removes the dead letters that a read with the same filter shows, or all of them. */
export async function deleteDeadLetters(
  { datasets }: DatasetContext,
  name: string,
  { filter: text, dryRun = false }: OptionsOf<typeof DELETE_DEAD_LETTERS_OPTIONS>,
  signal?: AbortSignal,
): Promise<DeleteReply> {
  const filter = text === undefined ? undefined : parseGivenFilter(text);
  async function job(snapshot: DatasetSnapshot): Promise<DeleteReply> {
    const files = filter ? snapshot.deadLetters : [...snapshot.deadLetters, ...snapshot.hidden.deadLetters];
    const found = await findMatches(planMatches(await deadLetterTable(files), filter), { signal });
    if (!dryRun) await datasets.deletions.commit(snapshot, new Removal(datasets.storage, snapshot.row, found));
    return { deleted: sumOf(found, countOf) };
  }
  return datasets.deletions.run(name, job, !dryRun);
}

/** A blank filter is likelier a variable that was not set than a wish to take everything. */
export function parseGivenFilter(text: string): ParsedFilter {
  if (text.trim() === '')
    throw invalidOption('the filter is blank, so nothing was done; give a condition such as id = 7');
  return parseFilter(text);
}

async function matchSetAside(
  snapshot: DatasetSnapshot,
  filter: ParsedFilter,
  options: MatchOptions,
): Promise<{ setAside: RecordMatches[]; unreadableFiles: number }> {
  const { records, deadLetters } = snapshot.hidden;
  const setAside: RecordMatches[] = [];
  let unreadableFiles = deadLetters.filter(isKnownDamaged).length;
  if (records.length === 0) return { setAside, unreadableFiles };
  // The other files come along for their columns, which the filter may name.
  const table = await recordTable(snapshot, [...snapshot.files, ...records]);
  for (const file of records) {
    try {
      const own = { ...table, files: table.files.filter((entry) => entry.file === file) };
      setAside.push(...(await matchRecords(own, filter, options)));
    } catch (error) {
      if (!isKnownDamaged(file) || !(error instanceof FileError) || error.category === 'unavailable') throw error;
      unreadableFiles++;
    }
  }
  return { setAside, unreadableFiles };
}

function isKnownDamaged({ path }: DataFile): boolean {
  return path.startsWith(DAMAGED_FOLDER);
}

async function matchDeadLetters(
  context: DatasetContext,
  snapshot: DatasetSnapshot,
  zoned: ZonedFilter,
  bound: Filter,
  signal?: AbortSignal,
): Promise<{ letters: FileMatches[]; unreadable: Unreadable }> {
  const letters: FileMatches[] = [];
  const unreadable: Unreadable = { count: 0, files: new Set(), latestMs: 0 };
  for (const file of [...snapshot.deadLetters, ...snapshot.hidden.deadLetters]) {
    if (isKnownDamaged(file) || !holdsData(file)) continue;
    const matches = new RecordSet();
    let records = 0;
    for await (const batch of letterBatches(context, snapshot, file, 'all', signal)) {
      const whole = await matchLetters(context, snapshot, batch, [zoned], signal);
      // A payload may hold a column that its record would not, as when the schema that it is read into lacks it.
      const rest = { ...batch, letters: batch.letters.filter(({ index }) => !whole.get(index)) };
      const partial = await matchByTestedColumns(context, rest, zoned, bound.type, signal);
      for (const { index, rejectedMs } of batch.letters) {
        const isMatch = partial.get(index) ?? whole.get(index);
        if (isMatch) matches.add(index);
        if (isMatch !== undefined) continue;
        unreadable.count++;
        unreadable.files.add(file);
        unreadable.latestMs = Math.max(unreadable.latestMs, rejectedMs);
      }
      records += batch.letters.length;
    }
    letters.push({ file, records, matches });
  }
  return { letters, unreadable };
}
