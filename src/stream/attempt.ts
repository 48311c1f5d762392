import type { Problem } from '../base/errors.js';
import type { PassResult } from '../pipeline/job.js';
import type { CatalogTransaction } from '../store/catalog/catalog.js';
import type { Checkpoint, Move } from './checkpoint.js';

/** Paths come from the input, so past this many reasons only their codes tell them apart. */
const MAX_REASONS = 1000;

/** Counts rejections by their code and field, and keeps the first of each as an example. */
export class RejectionReasons {
  private readonly reasons = new Map<string, { problem: Problem; count: number }>();

  add(problem: Problem, count = 1): void {
    const exact = `${problem.code} ${problem.path?.replace(/\[\d+\]/g, '')}`;
    const key = this.reasons.size < MAX_REASONS || this.reasons.has(exact) ? exact : problem.code;
    const reason = this.reasons.get(key);
    if (reason) reason.count += count;
    else this.reasons.set(key, { problem, count });
  }

  commonestFirst(): { problem: Problem; count: number }[] {
    return [...this.reasons.values()].sort((a, b) => b.count - a.count);
  }
}

/** One try at storing a delivery. A stream adds up the counts of only those that were committed. */
export class Attempt {
  /** How many of the deliveries that it was given it takes. */
  deliveries = 1;
  records = 0;
  skipped = 0;
  rescued = 0;
  reasons = new RejectionReasons();
  /** Set once it has begun to move the position. */
  moves?: readonly Move[];

  constructor(private readonly checkpoint: Checkpoint) {}

  count({ records, rejections }: PassResult, { skipped = 0, rescued = 0 } = {}): void {
    this.records += records - rejections.length - skipped;
    this.skipped += skipped;
    this.rescued += rescued;
    for (const { problem } of rejections) this.reasons.add(problem);
  }

  move(moves: readonly Move[], transaction?: CatalogTransaction): Promise<void> {
    this.moves = moves;
    return this.checkpoint.move(moves, transaction);
  }

  /** A commit can take effect although it reports a failure. */
  async wasCommitted(): Promise<boolean> {
    const marks = await this.checkpoint.read(this.moves?.map(({ key }) => key) ?? []);
    return !!this.moves?.every(({ key, to }) => marks.get(key) === to);
  }
}
