import { ROUTES } from '../cells.js';
import { geometricMean } from '../support/measure.js';
import { figure, markdownTable } from '../support/table.js';
import { forMeans, isMeasured, type Measured, nameOf, type Result, speedup, speedupPerCore, times } from './results.js';

export const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  return unique(items.map(keyOf)).map((key) => items.filter((item) => keyOf(item) === key));
}

const rivalsIn = (cells: Measured[]): string[] => unique(cells.flatMap(({ rivals = {} }) => Object.keys(rivals)));

/** How many times as fast as a rival we are; NaN where it did not run. */
export const lead = ({ ours, rivals }: Measured, rival: string): number =>
  ours.perSecond / (rivals?.[rival] ?? Number.NaN);

const bare = (ratio: number): string => times(ratio).slice(0, -1);

/** Leaves out the columns that have nothing in them. */
function compactTable(header: string[], rows: (string | number)[][]): string {
  if (rows.length === 0) return 'Not measured.';
  const isUsed = (_: unknown, column: number): boolean => rows.some((row) => row[column]);
  return markdownTable(
    header.filter(isUsed),
    rows.map((row) => row.filter(isUsed)),
  );
}

/** A row for each cell, with its rates. */
export function ratesTable(results: Result[], [ourName, peerName] = ['Ours', 'Peer']): string {
  const rows = results.map((cell) => {
    if (!isMeasured(cell)) return [cell.shape, cell.route, '', '', 'failed', '', '', ''];
    const { ours, peer, rivals = {}, note } = cell;
    const leads = Object.keys(rivals).map((rival) => `${rival}: ${times(lead(cell, rival))}`);
    return [
      ...[cell.shape, cell.route, ours.perSecond, peer.perSecond, times(speedup(cell)), times(speedupPerCore(cell))],
      ours.peakMegabytes ? `${figure(ours.peakMegabytes)}, ${figure(peer.peakMegabytes!)}` : '',
      leads.join('; '),
      note ?? '',
    ];
  });
  return compactTable(
    [
      'Cell',
      'Route',
      `${ourName}, records/s`,
      peerName,
      'Ratio',
      'Per core',
      'Peak MB of each',
      'Against others',
      'Note',
    ],
    rows,
  );
}

export function meansLine(cells: Measured[]): string {
  const [byClock, perCore] = [speedup, speedupPerCore].map((ratio) => times(geometricMean(forMeans(cells).map(ratio))));
  return `Geometric mean: ${byClock} by the clock and ${perCore} per core.`;
}

/** A row for each group, which starts with its labels, and a column for each route. */
function matrix<Cell extends Result>(
  header: string[],
  groups: { labels: string[]; cells: Cell[]; entry(cell: Cell): string }[],
): string {
  const rows = groups.map(({ labels, cells, entry }, at) => [
    labels[0] === groups[at - 1]?.labels[0] ? '' : labels[0]!,
    ...labels.slice(1),
    ...ROUTES.map(({ name }) => cells.find(({ route }) => route === name)).map((cell) => (cell ? entry(cell) : '')),
  ]);
  // With spaces, a heading can wrap.
  return compactTable([...header, ...ROUTES.map(({ name }) => name.replaceAll('_', ' '))], rows);
}

/** The ratios of conversions. That per core is left out for the library, which runs on one. */
export function ratioMatrix(results: Result[]): string {
  const entry = (cell: Result): string => {
    if (!isMeasured(cell)) return 'failed';
    const perCore = cell.suite.startsWith('library') ? '' : ` (${bare(speedupPerCore(cell))})`;
    return `${bare(speedup(cell))}${perCore}${cell.note ? ' †' : ''}`;
  };
  const groups = groupBy(results, ({ suite, shape }) => `${suite} ${shape}`);
  const table = matrix(
    ['Suite', 'Shape'],
    groups.map((cells) => ({ labels: [cells[0]!.suite, cells[0]!.shape], cells, entry })),
  );
  const notes = unique(results.filter(isMeasured).flatMap(({ note }) => note ?? []));
  return notes.length > 0 ? `${table}\n\n† A wrong value: ${notes.join('; ')}.` : table;
}

export function rivalMatrix(results: Measured[]): string {
  const groups = groupBy(results, ({ suite }) => suite).flatMap((suite) =>
    rivalsIn(suite).flatMap((rival) =>
      groupBy(
        suite.filter(({ rivals }) => rivals?.[rival]),
        ({ shape }) => shape,
      ).map((cells) => ({
        labels: [cells[0]!.suite, rival, cells[0]!.shape],
        cells,
        entry: (cell: Measured) => bare(lead(cell, rival)),
      })),
    ),
  );
  return matrix(['Suite', 'Against', 'Shape'], groups);
}

/** The cells that are slower than the peer or a rival, by kind of loss. Their figures are in the tables. */
export function lossesList(results: Measured[]): string {
  const kinds: [string, (cell: Measured) => boolean][] = [
    ['Slower than the peer', (cell) => speedup(cell) < 1],
    ['Quicker by the clock, but slower per core', (cell) => speedup(cell) >= 1 && speedupPerCore(cell) < 1],
    ...rivalsIn(results).map((rival): (typeof kinds)[number] => [
      `Slower than ${rival}`,
      (cell) => lead(cell, rival) < 1,
    ]),
  ];
  const lists = kinds.flatMap(([title, isLost]) => {
    const items = groupBy(results, ({ suite }) => suite).flatMap((cells) => {
      const shapes = groupBy(cells.filter(isLost), ({ shape }) => shape);
      const names = shapes.map((lost) => `${lost[0]!.shape} ${lost.map(({ route }) => route).join(', ')}`).join('; ');
      return names ? `- \`${cells[0]!.suite}\`: ${cells.every(isLost) ? 'every cell' : names}` : [];
    });
    return items.length > 0 ? `${title}:\n\n${items.join('\n')}` : [];
  });
  return lists.join('\n\n') || 'No cell is slower than the peer or another program.';
}

export function failuresList(results: Result[]): string {
  return results
    .flatMap((cell) => (isMeasured(cell) ? [] : `- \`${cell.suite}\` failed at ${nameOf(cell)}: ${cell.error}`))
    .join('\n');
}
