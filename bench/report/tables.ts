import { ROUTES } from '../cells.js';
import { geometricMean } from '../support/measure.js';
import { figure, markdownTable } from '../support/table.js';
import { isMeasured, type Measured, nameOf, type Result, speedup, speedupPerCore, times } from './results.js';

export const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  return unique(items.map(keyOf)).map((key) => items.filter((item) => keyOf(item) === key));
}

/** How many times as fast as a rival we are. */
export const lead = ({ ours, rivals }: Measured, rival: string): number => ours.perSecond / rivals![rival]!;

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
  const [byClock, perCore] = [speedup, speedupPerCore].map((ratio) => times(geometricMean(cells.map(ratio))));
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
    unique(suite.flatMap(({ rivals = {} }) => Object.keys(rivals))).flatMap((rival) =>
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

/** The cells that are slower than the peer or a rival, or that failed. Their figures are in the other tables. */
export function lossesTable(results: Result[]): string {
  const list = (cells: Result[], label = (cell: Result): string => cell.route): string =>
    groupBy(cells, ({ shape }) => shape)
      .map((group) => `\`${group[0]!.shape}\` ${group.map(label).join(', ')}`)
      .join('; ');
  const ahead = (cell: Measured): string[] => Object.keys(cell.rivals ?? {}).filter((rival) => lead(cell, rival) < 1);
  const rows = groupBy(results, ({ suite }) => suite).map((suite) => {
    const cells = suite.filter(isMeasured);
    return [
      suite[0]!.suite,
      list(cells.filter((cell) => speedup(cell) < 1)),
      list(cells.filter((cell) => speedup(cell) >= 1 && speedupPerCore(cell) < 1)),
      list(
        cells.filter((cell) => ahead(cell).length > 0),
        (cell) => `${cell.route} (${ahead(cell as Measured).join(', ')})`,
      ),
    ];
  });
  const losing = rows.filter((row) => row.slice(1).some(Boolean));
  const header = ['Suite', 'Slower than the peer', 'Slower only per core', 'Slower than another program'];
  return losing.length > 0 ? compactTable(header, losing) : 'No cell is slower than the peer or another program.';
}

export function failuresList(results: Result[]): string {
  return results
    .flatMap((cell) => (isMeasured(cell) ? [] : `- \`${cell.suite}\` failed at ${nameOf(cell)}: ${cell.error}\n`))
    .join('');
}
