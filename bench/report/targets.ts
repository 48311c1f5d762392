import { geometricMean, median } from '../support/measure.js';
import { markdownTable } from '../support/table.js';
import { isMeasured, type Measured, type Result, speedup, speedupPerCore, times } from './results.js';
import { lead } from './tables.js';

interface Verdict {
  text: string;
  isMet: boolean;
}

interface Target {
  work: string;
  suite: string;
  goal: string;
  byClock(cells: Measured[]): Verdict;
  perCore?(cells: Measured[]): Verdict;
}

/** Peak memory that is within this of another counts as the same. */
const SAME_MEMORY = 1.1;

function reach(ratios: number[], mean: number, each = 0): Verdict {
  const short = ratios.filter((ratio) => ratio < each).length;
  const middle = ratios.length > 20 ? `, median ${times(median(ratios))}` : '';
  const shortfall = short > 0 ? `; ${short} of ${ratios.length} cells under ${each}x` : '';
  return {
    text: `**${times(geometricMean(ratios))}**${middle}, lowest ${times(Math.min(...ratios))}${shortfall}`,
    isMet: geometricMean(ratios) >= mean && short === 0,
  };
}

function overPeer(work: string, suite: string, mean: number, each?: number): Target {
  return {
    work,
    suite,
    goal: each ? `${mean}x, and every cell ${each}x` : `${mean}x`,
    byClock: (cells) => reach(cells.map(speedup), mean, each),
    perCore: (cells) => reach(cells.map(speedupPerCore), mean, each),
  };
}

function aheadOf(rival: string): Target {
  return {
    work: `Large files, against ${rival}`,
    suite: 'files',
    goal: 'Ahead in every cell',
    byClock(cells) {
      const leads = cells.filter(({ rivals }) => rivals?.[rival]).map((cell) => lead(cell, rival));
      return leads.length > 0 ? reach(leads, 1, 1) : { text: 'not measured', isMet: false };
    },
  };
}

function tenfold(ratio: (cell: Measured) => number): (cells: Measured[]) => Verdict {
  return (cells) => {
    const time = 10 / Math.min(...cells.map(ratio));
    return { text: `**${times(time)}** at most`, isMet: time <= 11 };
  };
}

const TARGETS: Target[] = [
  overPeer('Batches in process, one thread', 'library', 4, 2),
  overPeer('Batches over HTTP', 'http', 4, 2),
  overPeer('Batches over gRPC streams', 'grpc-stream', 4, 2),
  overPeer('One record a request, HTTP', 'http-one', 1.1),
  overPeer('One record a request, gRPC', 'grpc-one', 1.1),
  overPeer('Validating batches against a JSON Schema', 'json-schema', 1.5),
  overPeer('Validating batches into Avro', 'json-schema-avro', 3),
  overPeer('Large files on the command line', 'files', 4),
  aheadOf('fastavro'),
  aheadOf('Java Avro'),
  { ...overPeer('Two cores against one, on batches', 'scaling', 1.6), perCore: undefined },
  {
    work: 'Ten times the input: time',
    suite: 'growth',
    goal: 'At most 11x',
    byClock: tenfold(speedup),
    perCore: tenfold(speedupPerCore),
  },
  {
    work: 'Ten times the input: memory',
    suite: 'growth',
    goal: `The same: at most ${SAME_MEMORY}x`,
    byClock(cells) {
      const memory = Math.max(...cells.map(({ ours, peer }) => ours.peakMegabytes! / peer.peakMegabytes!));
      return { text: `**${times(memory)}** at most`, isMet: memory <= SAME_MEMORY };
    },
  },
];

/** A row for each target. One whose suite has a failed cell is not met. */
export function targetsTable(results: Result[]): string {
  const rows = TARGETS.map(({ work, suite, goal, byClock, perCore }) => {
    const all = results.filter((result) => result.suite === suite);
    const cells = all.filter(isMeasured);
    if (cells.length === 0) return [work, goal, 'not measured', '', 'No'];
    const [clock, core] = [byClock(cells), perCore?.(cells)];
    const met = !clock.isMet ? 'No' : core?.isMet === false ? 'By the clock only' : 'Yes';
    return [work, goal, clock.text, core?.text ?? '', cells.length < all.length ? 'No: a cell failed' : met];
  });
  return markdownTable(['Work', 'Target', 'By the clock', 'Per core', 'Met'], rows);
}
