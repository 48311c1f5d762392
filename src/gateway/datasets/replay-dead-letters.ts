import { groupsOf } from '../../base/lists.js';
import { EQUAL, LESS } from '../../codec/dataset/row-filter.js';
import type { Guard } from '../../dataset/commit-log/admission.js';
import { Removal } from '../../dataset/commit-log/removal.js';
import { LostClaim } from '../../dataset/commit-log/staging.js';
import type { DataFile } from '../../dataset/data-file.js';
import { type DatasetSnapshot, deadLetterTable } from '../../dataset/dataset-snapshot.js';
import { type Erasure, erasuresOf } from '../../dataset/erasures.js';
import { RecordSet } from '../../dataset/record-set.js';
import type { ParsedFilter } from '../../dataset/scan/filter-syntax.js';
import { countOf, type FileMatches, findMatches, planMatches } from '../../dataset/scan/find-matches.js';
import type { OptionsOf } from '../options.js';
import type { DatasetContext } from './declare.js';
import { parseGivenFilter } from './delete-records.js';
import { type Letter, type LetterBatch, letterBatches } from './letter-batches.js';
import { matchLetters, REJECTED_MS, type ZonedFilter } from './match-letters.js';
import { DEAD_LETTER_OPTIONS } from './read-dead-letters.js';
import { type TakeLetters, writeLetters } from './write-letters.js';

export const REPLAY_OPTIONS = { filter: DEAD_LETTER_OPTIONS.filter } as const;

export interface ReplayReply {
  written: number;
  /** Those that stay dead letters. */
  rejected: number;
  /** Those that an earlier deletion by filter would have removed, and that are removed now. Absent when there are none. */
  erased?: number;
  /** Those that fail the dataset's `where`, and are removed without being written. Absent when there are none. */
  skipped?: number;
}

/** Writes dead letters again. Each that is written leaves the dead letters in the same commit. */
export async function replayDeadLetters(
  context: DatasetContext,
  name: string,
  options: OptionsOf<typeof REPLAY_OPTIONS>,
  signal?: AbortSignal,
): Promise<ReplayReply> {
  const filter = options.filter === undefined ? undefined : parseGivenFilter(options.filter);
  const { deletions, storage, upkeep } = context.datasets;
  const counts = { written: 0, rejected: 0, erased: 0, skipped: 0 };
  await deletions.run(name, async (snapshot) => {
    // What an earlier attempt committed stands, and what it left is tried again.
    counts.rejected = 0;
    const erasures = await erasuresOf(storage.catalog.db, snapshot.row);
    for (const chosen of await findMatches(planMatches(await deadLetterTable(snapshot.deadLetters), filter), {
      signal,
    })) {
      if (countOf(chosen) > 0) await new FileReplay(context, snapshot, chosen, erasures, counts, signal).run();
    }
  });
  const { erased, skipped, ...reply } = counts;
  if (erased > 0) await upkeep.cleanUp(name, true);
  return { ...reply, erased: erased || undefined, skipped: skipped || undefined };
}

/** Replays the chosen letters of one file. Each commit replaces the file by one with fewer letters. */
class FileReplay {
  private gone = new RecordSet();
  private successors: ReadonlyMap<DataFile, string> = new Map();

  constructor(
    private readonly context: DatasetContext,
    private readonly snapshot: DatasetSnapshot,
    private readonly chosen: FileMatches,
    private readonly erasures: readonly Erasure[],
    private readonly counts: Required<ReplayReply>,
    private readonly signal?: AbortSignal,
  ) {}

  async run(): Promise<void> {
    const { context, snapshot, chosen, counts, signal } = this;
    const commit: TakeLetters = async (accepted, write, { collector }) => {
      await this.remove(accepted, (removal) =>
        context.datasets.writes.commit({ ...write, removal, guard: this.requireSameErasures }, collector, 'append'),
      );
      counts.written += write.reply.written;
      counts.skipped += write.reply.skipped ?? 0;
    };
    for await (const batch of letterBatches(context, snapshot, chosen.file, chosen.matches, signal)) {
      const letters = (await this.withoutErased(batch)).filter(({ hasBadKey }) => !hasBadKey);
      await writeLetters(context, snapshot.row.name, { ...batch, letters }, commit, { signal });
    }
    counts.rejected += countOf(chosen) - this.gone.size;
  }

  /** Removes the letters that an erasure matches. Those that it cannot be tested against stay, and are not written. */
  private async withoutErased(batch: LetterBatch): Promise<Letter[]> {
    const { context, snapshot, erasures } = this;
    const throughMs = erasures.reduce((latest, erasure) => Math.max(latest, erasure.throughMs), -1);
    const earlier = batch.letters.filter(({ rejectedMs }) => rejectedMs <= throughMs);
    const verdicts = await matchLetters(
      context,
      snapshot,
      { ...batch, letters: earlier },
      filtersOf(erasures),
      this.signal,
    );
    const erased = earlier.filter(({ index }) => verdicts.get(index));
    if (erased.length > 0) {
      await this.remove(erased, (removal) => context.datasets.deletions.commit(snapshot, removal));
      this.counts.erased += erased.length;
    }
    return batch.letters.filter(({ index, rejectedMs }) => rejectedMs > throughMs || verdicts.get(index) === false);
  }

  private async remove(letters: readonly Letter[], commit: (removal: Removal) => Promise<unknown>): Promise<void> {
    const matches = this.gone.with(letters.map(({ index }) => index));
    const removal = new Removal(
      this.context.datasets.storage,
      this.snapshot.row,
      [{ ...this.chosen, matches }],
      this.successors,
    );
    await commit(removal);
    this.gone = matches;
    this.successors = removal.successors;
  }

  private readonly requireSameErasures: Guard = async (transaction) => {
    const known = new Set(this.erasures.map(({ id }) => id));
    const current = await erasuresOf(transaction, this.snapshot.row);
    if (current.some(({ id }) => !known.has(id))) throw new LostClaim('the dead letters');
  };
}

/** One filter for each time zone, so that a batch is scanned once however many erasures there are. */
function filtersOf(erasures: readonly Erasure[]): ZonedFilter[] {
  const termOf = ({ filter, throughMs }: Erasure): ParsedFilter => {
    const literal = { kind: 'number', text: String(throughMs) } as const;
    return {
      op: 'and',
      terms: [{ column: [REJECTED_MS.name], op: 'compare', accepts: LESS | EQUAL, literal }, filter],
    };
  };
  return [...groupsOf(erasures, ({ timeZone }) => timeZone)].map(([timeZone, members]) => ({
    timeZone,
    filter: { op: 'or', terms: members.map(termOf) },
  }));
}
