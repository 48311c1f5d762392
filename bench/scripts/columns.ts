// SQL over an Avro file, and its conversion to Parquet beside polars and fastavro with pyarrow. Arguments: flat records (5,000,000; a fifth as many nested ones), and the `dist/serdegate.js` of an earlier release to compare SQL with.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { arrowPythonPath } from '../../test/interop/support/arrow.js';
import { PROJECT_ROOT, run } from '../../test/interop/support/install.js';
import { flat, nested } from '../shapes/core.js';
import type { Shape } from '../shapes/shape.js';
import { median, type Timing } from '../support/measure.js';
import { SERDEGATE_COMMAND, scratchFile, scratchFolder, timeCommand } from '../support/processes.js';
import { Random } from '../support/random.js';
import { figure, markdownTable } from '../support/table.js';

const flatRecords = Number(process.argv[2] ?? 5_000_000);
const earlier = process.argv[3];
/** More than a row group holds, so that no dictionary of Parquet's gains from the repeats. */
const DISTINCT = 250_000;
const FEW = 1000;
const ROUNDS = flatRecords < DISTINCT ? 1 : 3;
/** A side that takes longer than this runs once. */
const SLOW_SECONDS = 10;

/** Each uses every column, and has one exact answer in any order of the rows. */
const AGGREGATES: Record<string, string> = {
  flat: 'sum(id), max("user"), sum(rating), max(price), count_if(verified), max("at"), max(comment)',
  nested: `sum(id), max(status), max(placedAt), max(customer.address.street), sum(len(lines)), max(tags[1]),
    sum(cardinality(attributes)), max(total)`,
};

const python = [await arrowPythonPath(), join(PROJECT_ROOT, 'bench/rivals/to_parquet.py')];
const folder = scratchFolder();

async function avroFileOf(shape: Shape, records: number): Promise<string> {
  const random = new Random(1);
  const distinct = Math.min(records, shape === flat ? DISTINCT : DISTINCT / 5);
  const lines = Array.from({ length: distinct }, (_, index) => `${JSON.stringify(shape.make(random, index))}\n`);
  const input = scratchFile(Buffer.from(lines.join('')), Math.round(records / distinct));
  const flags = ['--from', 'ndjson', '--schema', JSON.stringify(shape.avro), '--out', `${input}.avro`];
  await timeCommand([...SERDEGATE_COMMAND, 'convert', input, ...flags]);
  return `${input}.avro`;
}

const rows: (string | number)[][] = [];

/** Runs the sides in turns, and compares the first with each other. Returns the files that they printed into. */
async function compare(job: string, sides: Record<string, string[]>): Promise<string[]> {
  const runs = Object.entries(sides).map(([name, command], index) => ({
    name,
    command,
    output: join(folder, `printed-${index}`),
    timings: [] as Required<Timing>[],
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { command, output, timings } of runs) {
      if ((timings[0]?.wallSeconds ?? 0) < SLOW_SECONDS) timings.push(await timeCommand(command, output));
    }
  }
  const medians = runs.map(({ name, timings }) => {
    const of = (key: keyof Timing): number => median(timings.map((timing) => timing[key]));
    return { name, wall: of('wallSeconds'), cpu: of('cpuSeconds'), peak: of('peakMegabytes') };
  });
  for (const [index, { name, wall, cpu, peak }] of medians.entries()) {
    const ratio = index === 0 ? '' : `${figure(wall / medians[0]!.wall)}x`;
    rows.push([index === 0 ? job : '', name, wall, ratio, cpu, peak]);
  }
  return runs.map(({ output }) => output);
}

for (const [shape, records] of [
  [flat, flatRecords],
  [nested, flatRecords / 5],
] as const) {
  const [file, small] = [await avroFileOf(shape, records), await avroFileOf(shape, FEW)];
  const title = `${figure(records)} ${shape.name}`;
  const sql = (query: string, path = file): string[] => ['sql', query.replace('FILE', `read_files('${path}')`)];
  const sidesOf = (query: string): Record<string, string[]> => ({
    serdegate: [...SERDEGATE_COMMAND, ...sql(query)],
    ...(earlier && { 'the earlier release': [process.execPath, earlier, ...sql(query)] }),
  });
  const requireSame = (outputs: string[]): void =>
    assert.equal(new Set(outputs.map((output) => readFileSync(output, 'utf8'))).size, 1, 'the answers differ');

  requireSame(await compare(`Aggregate, ${title}`, sidesOf(`SELECT ${AGGREGATES[shape.name]} FROM FILE`)));
  const limited = 'SELECT * FROM FILE LIMIT 5';
  const onFew = { [`serdegate on ${figure(FEW)}`]: [...SERDEGATE_COMMAND, ...sql(limited, small)] };
  requireSame(await compare(`\`LIMIT 5\`, ${title}`, { ...sidesOf(limited), ...onFew }));

  const outputOf = (side: string): string => join(folder, `${side}.parquet`);
  // polars cannot read Avro's maps.
  const rivals = shape === flat ? ['fastavro', 'polars'] : ['fastavro'];
  await compare(`To Parquet, ${title}`, {
    serdegate: [...SERDEGATE_COMMAND, 'convert', file, '--out', outputOf('serdegate')],
    ...Object.fromEntries(rivals.map((name) => [name, [...python, name, file, outputOf(name)]])),
  });
  await run(python[0]!, [python[1]!, 'same', ...[...rivals, 'serdegate'].map(outputOf)]);
}

console.log(markdownTable(['Job and records', 'Side', 'Seconds', 'Of ours', 'CPU seconds', 'Peak MB'], rows));
console.log(`\nEach is a whole process: the median of ${ROUNDS} runs, or one run of over ${SLOW_SECONDS} seconds.`);
console.log("Both files are compressed with snappy. polars cannot read the nested records' map.");
