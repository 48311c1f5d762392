import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';
import { Option, program } from 'commander';
import { PROJECT_ROOT, run } from '../test/interop/support/install.js';
import { measureSuite } from './measure-suite.js';
import { SIDE_NAMES, writePage, writeSection } from './report/page.js';
import { isMeasured, loadResults, merge, type Result, saveResults } from './report/results.js';
import { failuresList, meansLine, ratesTable } from './report/tables.js';
import { MAIN_TARGETS, targetsTable } from './report/targets.js';
import type { Place, Settings, Suite } from './suite.js';
import { datasets } from './suites/datasets.js';
import { files, filesBatch, filesOne } from './suites/files.js';
import { grpcLarge, grpcOne, grpcStream, grpcUnary } from './suites/grpc.js';
import { httpBatch, httpLarge, httpOne } from './suites/http.js';
import { ingest } from './suites/ingest.js';
import { validation, validationToAvro } from './suites/json-schema.js';
import { library, libraryLarge, libraryOne, libraryPrepared } from './suites/library.js';
import { growth, scaling } from './suites/scaling.js';
import type { Pace } from './support/measure.js';
import { markdownTable } from './support/table.js';

/** Those of the first table of targets. They come first, so that a run that is cut short has them. */
const MAIN_SUITES: Suite<Place>[] = [
  ...[library, httpBatch, grpcStream, libraryPrepared, libraryOne, httpOne, grpcOne],
  ...[filesBatch, filesOne, files, datasets, ingest],
];
const SUITES: Suite<Place>[] = [
  ...MAIN_SUITES,
  ...[scaling, growth, validation, validationToAvro],
  ...[httpLarge, libraryLarge, grpcLarge, grpcUnary],
];
const SCRIPTS = join(PROJECT_ROOT, 'bench/scripts');

const PACES = {
  quick: { rounds: 1, roundSeconds: 0.1, maxSeconds: 1, coldSeconds: 0.2 },
  default: { rounds: 3, roundSeconds: 0.12, maxSeconds: 1.2, coldSeconds: 1 },
  full: { rounds: 5, roundSeconds: 0.4, maxSeconds: 10, coldSeconds: 2 },
} satisfies Record<string, Pace>;

interface Flags {
  shape?: string[];
  route?: string[];
  records?: number;
  quick?: boolean;
  full?: boolean;
  rivals?: boolean;
  spark?: boolean;
  targets?: boolean;
  list?: boolean;
  write?: boolean;
}

const command = ['npm run bench', ...(process.argv.length > 2 ? ['--', ...process.argv.slice(2)] : [])].join(' ');
const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, Node ${process.versions.node}`;
const thisRun = `\`${command}\` on ${machine}`;

/** The programs in bench/scripts, each described by its first line. */
const scripts = readdirSync(SCRIPTS).map((file) => ({
  name: basename(file, '.ts'),
  description: readFileSync(join(SCRIPTS, file), 'utf8').split('\n', 1)[0]!.replace('// ', ''),
}));

function cellsOf(suite: Suite<Place>, { shape: shapes, route: routes, full }: Flags): Place[] {
  const asked = suite.cells.filter(
    ({ shape, route }) => (shapes?.includes(shape.name) ?? true) && (routes?.includes(route.name) ?? true),
  );
  const usual = asked.filter((cell) => suite.isUsual?.(cell) ?? true);
  return full || shapes || usual.length === 0 ? asked : usual;
}

async function runSuites(suites: Suite<Place>[], flags: Flags): Promise<void> {
  const isWhole = !flags.shape && !flags.route;
  const settings: Settings = {
    pace: PACES[flags.quick ? 'quick' : flags.full ? 'full' : 'default'],
    // A first run may have programs to install. One that is written down should not lose long to a cell that hangs.
    patienceSeconds: flags.write && !flags.full && !flags.records && !flags.spark ? 120 : 1200,
    batchRecords: Math.min(flags.records ?? 1000, 10_000),
    largeRecords: flags.records ?? (flags.quick ? 50_000 : 1_000_000),
    rivals: flags.rivals ?? (isWhole || Boolean(flags.write)),
    spark: flags.spark,
  };
  const planned = suites.map((suite) => ({ suite, cells: cellsOf(suite, flags) })).filter(({ cells }) => cells.length);
  if (planned.length === 0) program.error('No cell has that shape and route; see --list');

  const all: Result[] = [];
  for (const { suite, cells } of planned) {
    console.error(`Running ${suite.name}: ${cells.length} cells, from ${(process.uptime() / 60).toFixed(1)} min`);
    const results = await measureSuite(suite, cells, settings, thisRun);
    const measured = results.filter(isMeasured);
    const means = measured.length > 1 ? `${meansLine(measured)}\n` : '';
    console.log(`\n${suite.name}: ${suite.description}\n\n${ratesTable(results, SIDE_NAMES[suite.name])}\n${means}`);
    all.push(...results);
    if (!flags.write) continue;
    saveResults(merge(loadResults(), results, isWhole));
    writePage(loadResults(), new Map(SUITES.map(({ name, description }) => [name, description])));
  }
  if (flags.targets) console.log(targetsTable(all, MAIN_TARGETS));
  if (!all.every(isMeasured)) program.error(failuresList(all));
}

async function runScript({ name, description }: (typeof scripts)[number], args: string[], flags: Flags): Promise<void> {
  const report = await run(process.execPath, [...process.execArgv, join(SCRIPTS, `${name}.ts`), ...args]);
  const markdown = `### ${name}\n\n${description}\n\n${report.trim()}\n\nFrom ${thisRun}.`;
  console.log(markdown);
  if (flags.write) writeSection(name, markdown);
}

function list(): void {
  const names = (suite: Suite<Place>, key: keyof Place): string =>
    [...new Set(suite.cells.map((cell) => cell[key].name))].join(' ');
  const rows = [...SUITES, ...scripts].map(({ name, description }) => [name, description]);
  console.log(markdownTable(['Suite or script', 'Measures'], rows));
  for (const suite of [library, datasets, ingest] as Suite<Place>[]) {
    const title = suite === library ? 'conversions' : suite.name;
    console.log(`\nFor ${title}:\n  --shape ${names(suite, 'shape')}\n  --route ${names(suite, 'route')}`);
  }
}

program
  .name('npm run bench --')
  .argument('[names...]', 'suites to run, or a script and its arguments (default: every suite)')
  .option('--shape <names...>', 'only these shapes, on every route')
  .option('--route <names...>', 'only these routes')
  .option('--records <count>', 'records in a large input, and up to 10,000 in a batch', Number)
  .addOption(new Option('--quick', 'one short round on small files: checks the answers').conflicts('full'))
  .option('--full', 'every shape on every route of each suite, with longer rounds')
  .option('--rivals', 'run Python and Java too (default: with --write, or without --shape and --route)')
  .option('--no-rivals', 'leave them out')
  .option('--spark', 'run Spark too, beside the large cells of datasets')
  .option('--targets', 'run the suites of the first table of targets, and print it')
  .option('--list', 'list the suites, scripts, shapes and routes')
  .option('--write', 'put the results in docs/benchmarks.md, in the place of those of the same cells')
  .action(async (names: string[], flags: Flags) => {
    if (flags.list) return list();
    const script = scripts.find(({ name }) => name === names[0]);
    if (script) return runScript(script, names.slice(1), flags);
    const find = (name: string): Suite<Place> =>
      SUITES.find((suite) => suite.name === name) ?? program.error(`There is no suite ${name}; see --list`);
    return runSuites(names.length > 0 ? names.map(find) : flags.targets ? MAIN_SUITES : SUITES, flags);
  });

// An orderly exit stops the servers and removes the scratch files.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
// What a failed cell leaves under way may fail too, once its processes are ended.
process.on('unhandledRejection', (error) => console.error(error));
await program.parseAsync();
process.exit();
