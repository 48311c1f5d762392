import { geometricMean } from '../support/measure.js';
import { markdownTable } from '../support/table.js';
import { forMeans, isMeasured, type Measured, type Result, speedup, speedupPerCore, times } from './results.js';
import { lead } from './tables.js';

interface Verdict {
  text: string;
  isMet: boolean;
}

interface Target {
  work: string;
  suites: string[];
  /** Which of the suites' cells count. Default: all. */
  covers?(cell: Result): boolean;
  goal: string;
  byClock(cells: Measured[]): Verdict;
  perCore?(cells: Measured[]): Verdict;
}

/** Peak memory that is within this of another counts as the same. */
const SAME_MEMORY = 1.1;

function reach(cells: Measured[], ratio: (cell: Measured) => number, mean: number, each: number): Verdict {
  const ratios = cells.map(ratio);
  const short = ratios.filter((one) => one < each).length;
  const shortfall = short > 0 ? `; ${short} of ${ratios.length} cells under ${each}x` : '';
  const found = geometricMean(forMeans(cells).map(ratio));
  return {
    text: `**${times(found)}**, lowest ${times(Math.min(...ratios))}${shortfall}`,
    isMet: found >= mean && short === 0,
  };
}

function overPeer(work: string, suites: string[], { mean = 0, each = 0 }, covers?: Target['covers']): Target {
  return {
    work,
    suites,
    covers,
    goal: !each ? `${mean}x` : mean ? `${mean}x, and every cell ${each}x` : `Every cell ${each}x`,
    byClock: (cells) => reach(cells, speedup, mean, each),
    perCore: (cells) => reach(cells, speedupPerCore, mean, each),
  };
}

function cellsLike(shapes: RegExp, routes: RegExp): Target['covers'] {
  return ({ shape, route }) => shapes.test(shape) && routes.test(route);
}

function aheadOf(rival: string): Target {
  return {
    work: `Large files, against ${rival}`,
    suites: ['files'],
    goal: 'Ahead in every cell',
    byClock(cells) {
      const raced = cells.filter(({ rivals }) => rivals?.[rival]);
      return raced.length > 0
        ? reach(raced, (cell) => lead(cell, rival), 1, 1)
        : { text: 'not measured', isMet: false };
    },
  };
}

function tenfold(ratio: (cell: Measured) => number): (cells: Measured[]) => Verdict {
  return (cells) => {
    const time = 10 / Math.min(...cells.map(ratio));
    return { text: `**${times(time)}** at most`, isMet: time <= 11 };
  };
}

export const MAIN_TARGETS: Target[] = [
  overPeer('Batches over HTTP', ['http'], { mean: 7, each: 2.5 }),
  overPeer('Batches over gRPC streams', ['grpc-stream'], { mean: 7, each: 2.5 }),
  overPeer('Batches in process, one thread', ['library'], { mean: 6, each: 2 }),
  overPeer('One record in process, with `prepare`', ['library-prepared'], { mean: 3 }),
  overPeer('One record in process, with `convert`', ['library-one'], { mean: 1 }),
  overPeer('One record a request, HTTP', ['http-one'], { each: 1.1 }),
  overPeer('One record a request, gRPC', ['grpc-one'], { each: 1.1 }),
  overPeer('Small files on the command line', ['files-one', 'files-thousand'], { mean: 1 }),
  overPeer('Large files on the command line', ['files'], { mean: 5 }),
  overPeer(
    'A small dataset read, over HTTP and gRPC',
    ['datasets'],
    { mean: 1 },
    cellsLike(/^one$/, /^scan-(http|grpc)/),
  ),
  overPeer(
    'A durable write of one record, likewise',
    ['datasets'],
    { mean: 1 },
    cellsLike(/^one$/, /^write-(http|grpc)/),
  ),
  overPeer('Ingest of small Kafka messages', ['ingest'], { mean: 1.3 }, cellsLike(/^flat$/, /^kafka/)),
  overPeer('Ingest of folders', ['ingest'], { mean: 3 }, cellsLike(/^flat$/, /^files/)),
];

export const FURTHER_TARGETS: Target[] = [
  overPeer('Validating batches against a JSON Schema', ['json-schema'], { mean: 1.5 }),
  overPeer('Validating batches into Avro', ['json-schema-avro'], { mean: 3 }),
  aheadOf('fastavro'),
  aheadOf('Java Avro'),
  { ...overPeer('Two cores against one, on batches', ['scaling'], { mean: 1.6 }), perCore: undefined },
  {
    work: 'Ten times the input: time',
    suites: ['growth'],
    goal: 'At most 11x',
    byClock: tenfold(speedup),
    perCore: tenfold(speedupPerCore),
  },
  {
    work: 'Ten times the input: memory',
    suites: ['growth'],
    goal: `The same: at most ${SAME_MEMORY}x`,
    byClock(cells) {
      const memory = Math.max(...cells.map(({ ours, peer }) => ours.peakMegabytes! / peer.peakMegabytes!));
      return { text: `**${times(memory)}** at most`, isMet: memory <= SAME_MEMORY };
    },
  },
];

/** A row for each target. One whose suite has a failed cell is not met. */
export function targetsTable(results: Result[], targets: Target[]): string {
  const rows = targets.map(({ work, suites, covers, goal, byClock, perCore }) => {
    const all = results.filter((result) => suites.includes(result.suite) && (covers?.(result) ?? true));
    const cells = all.filter(isMeasured);
    if (cells.length === 0) return [work, goal, 'not measured', '', 'No'];
    const [clock, core] = [byClock(cells), perCore?.(cells)];
    const met = !clock.isMet ? 'No' : core?.isMet === false ? 'By the clock only' : 'Yes';
    return [work, goal, clock.text, core?.text ?? '', cells.length < all.length ? 'No: a cell failed' : met];
  });
  return markdownTable(['Work', 'Target', 'By the clock', 'Per core', 'Met'], rows);
}
