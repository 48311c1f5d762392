import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../../test/interop/support/install.js';
import { markdownTable } from '../support/table.js';
import { speedupChart } from './chart.js';
import { isMeasured, nameOf, type Result } from './results.js';
import { failuresList, groupBy, lossesList, ratesTable, ratioMatrix, rivalMatrix, unique } from './tables.js';
import { FURTHER_TARGETS, MAIN_TARGETS, targetsTable } from './targets.js';

const PAGE = join(PROJECT_ROOT, 'docs/benchmarks.md');
const CHART = join(PROJECT_ROOT, 'docs/benchmarks.svg');

/** The suites of conversions, by the matrix that they share. */
const MATRICES = {
  batches: ['library', 'http', 'grpc-stream', 'grpc-unary', 'files-thousand'],
  one: ['library-prepared', 'library-one', 'http-one', 'grpc-one', 'files-one'],
  million: ['library-million', 'http-million', 'grpc-million', 'files'],
};
const CONVERSIONS = Object.values(MATRICES).flat();
const AGAINST_PEER = [...CONVERSIONS, 'datasets', 'ingest', 'json-schema', 'json-schema-avro'];

/** What stands on each side in the suites that have no peer. */
export const SIDE_NAMES: Record<string, [string, string]> = {
  scaling: ['Two cores', 'One core'],
  growth: ['The whole', 'A tenth'],
};

/** The generated parts of the page, by the names of their marks. */
function sectionsOf(results: Result[], descriptions: Map<string, string>): Record<string, string> {
  const of = (...suites: string[]): Result[] => suites.flatMap((name) => results.filter(({ suite }) => suite === name));
  const firstCells = groupBy(of(...CONVERSIONS).filter(isMeasured), ({ suite }) => suite).map(([first]) => first!);
  const rates = firstCells.map((cell) => [
    ...[cell.suite, descriptions.get(cell.suite)!, nameOf(cell)],
    ...[cell.ours.perSecond, cell.peer.perSecond],
  ]);
  const runs = unique(results.map(({ run }) => run));
  return {
    targets: [
      targetsTable(results, MAIN_TARGETS),
      targetsTable(results, FURTHER_TARGETS),
      failuresList(results),
      `From ${runs.join('; ')}.`,
    ]
      .filter(Boolean)
      .join('\n\n'),
    losses: lossesList(of(...AGAINST_PEER).filter(isMeasured)),
    suites: markdownTable(['Suite', 'Measures', 'Its first cell', 'Ours, records/s', 'Peer'], rates),
    ...Object.fromEntries(Object.entries(MATRICES).map(([name, suites]) => [name, ratioMatrix(of(...suites))])),
    rivals: rivalMatrix(of('library', 'files').filter(isMeasured)),
    ...Object.fromEntries(
      ['datasets', 'ingest', 'json-schema', 'json-schema-avro', 'scaling', 'growth'].map((name) => [
        name,
        ratesTable(of(name), SIDE_NAMES[name]),
      ]),
    ),
  };
}

export function writePage(results: Result[], descriptions: Map<string, string>): void {
  for (const [name, markdown] of Object.entries(sectionsOf(results, descriptions))) writeSection(name, markdown);
  const measured = results.filter(isMeasured);
  const rows = AGAINST_PEER.map((name) => measured.filter(({ suite }) => suite === name));
  writeFileSync(CHART, speedupChart(rows.filter((cells) => cells.length > 0)));
}

/** Puts a section between its marks in the page, or at the end when it is new. */
export function writeSection(name: string, markdown: string): void {
  const [open, close] = [`<!-- bench:${name} -->`, `<!-- /bench:${name} -->`];
  const page = readFileSync(PAGE, 'utf8');
  const marked = `${open}\n${markdown.trim()}\n${close}`;
  const start = page.indexOf(open);
  const rest = page.slice(page.indexOf(close) + close.length);
  writeFileSync(PAGE, start < 0 ? `${page}\n${marked}\n` : page.slice(0, start) + marked + rest);
}
