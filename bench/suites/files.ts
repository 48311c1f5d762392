import { rmSync } from 'node:fs';
import { checkBatch } from '../answers.js';
import { Cell, CONTAINER_ROUTES, ROUTES } from '../cells.js';
import { Rivals } from '../rivals/rivals.js';
import { SchemaFolder } from '../schemas.js';
import { flat, nested, text } from '../shapes/core.js';
import {
  type Figures,
  figuresOf,
  inCopies,
  isFlatOnMainRoute,
  LARGE_PAIRINGS,
  type Suite,
  shapesOf,
} from '../suite.js';
import { bundle } from '../support/bundle.js';
import { type FileConversion, fileJob, outputOf, printing } from '../support/file-jobs.js';
import { measureInTurns, type Pace } from '../support/measure.js';
import { SERDEGATE_COMMAND, timeCommand } from '../support/processes.js';
import { ONE_RECORD } from './servers.js';

/** The share of a large file's records for shapes whose records are large, which keeps their JSON near 300 MB. */
const SHARES: Record<string, number> = { flat: 1, ids: 1, decimals: 1, nested: 0.5, sparse: 0.05, blobs: 0.03 };
const OTHER_SHARE = 0.25;

/** The routes to and from the files that people keep: containers, and delimited Protobuf. */
const FILE_ROUTES = ROUTES.filter(({ name }) => /^(to|from)_(container|protobuf)$/.test(name));

export const files: Suite = {
  name: 'files',
  description: 'A file of a million `flat` records, or about 300 MB of larger ones',
  cells: LARGE_PAIRINGS,
  isUsual: ({ shape, route }) =>
    shape === flat ||
    (shape === nested && FILE_ROUTES.includes(route)) ||
    (shape === text && CONTAINER_ROUTES.includes(route)),
  async start(cells, settings) {
    const schemas = new SchemaFolder(shapesOf(cells));
    const peer = await bundle('peer/cli.ts');
    const rivals = new Rivals(settings);
    return async (pairing) => {
      const { shape, route } = pairing;
      const { distinct, copies } = inCopies(Math.ceil(settings.largeRecords * (SHARES[shape.name] ?? OTHER_SHARE)));
      const cell = new Cell(shape, route, schemas, distinct);
      const lines = await cell.lines();
      const file = cell.fileOf(lines, copies);
      const figures = await compare(cell, peer, cell.fileOf(lines, 1), settings.pace, file, distinct * copies);
      if (FILE_ROUTES.includes(route))
        figures.rivals = await rivals.convert(pairing, 1000, { file, records: distinct * copies });
      rmSync(file);
      return figures;
    };
  },
};

function smallFiles(recordsIn: (batchRecords: number) => number): Suite['start'] {
  return async (cells, { pace, batchRecords }) => {
    const schemas = new SchemaFolder(shapesOf(cells));
    const peer = await bundle('peer/cli.ts');
    return async ({ shape, route }) => {
      const cell = new Cell(shape, route, schemas, recordsIn(batchRecords));
      return compare(cell, peer, cell.fileOf(await cell.lines(), 1), pace);
    };
  };
}

export const filesOne: Suite = {
  name: 'files-one',
  description: 'A file of one record',
  cells: LARGE_PAIRINGS.filter((pairing) => ONE_RECORD.cells.includes(pairing)),
  isUsual: isFlatOnMainRoute,
  start: smallFiles(() => 1),
};

export const filesBatch: Suite = {
  name: 'files-thousand',
  description: 'A file of 1,000 records',
  cells: LARGE_PAIRINGS,
  isUsual: isFlatOnMainRoute,
  start: smallFiles((batchRecords) => batchRecords),
};

/** Checks both commands on a file of the cell's records, and times them on `file`. */
async function compare(
  cell: Cell,
  peer: string,
  sample: string,
  pace: Pace,
  file = sample,
  records = cell.records,
): Promise<Figures> {
  const peerCommand = [process.execPath, peer, JSON.stringify(cell.conversion)];
  const conversions = [ourConversion(cell), printing(peerCommand)];
  const outputs: Buffer[] = [];
  for (const convert of conversions) outputs.push(await outputOf(convert, sample));
  const note = await checkBatch(cell, outputs[0]!, outputs[1]!);
  const jobs = conversions.map((convert) => fileJob(convert, file));
  return figuresOf(await measureInTurns(jobs, pace), records, note);
}

/** `serdegate convert` for a cell. */
export function ourConversion(cell: Cell): FileConversion {
  const { from, to, sources, target } = cell.conversion;
  const [schema, toSchema] = cell.schemaPaths;
  const hasProto = cell.schemaPaths.some((path) => path.endsWith('.proto'));
  const flags = {
    from: cell.options(true).from,
    to: cell.options(true).to,
    ...(from !== 'container' && { schema }),
    ...(from !== 'container' && hasProto && { 'proto-path': (target ?? sources[0]!).folder }),
    ...(toSchema && { 'to-schema': toSchema }),
    ...(to === 'container' ? { framing: 'container' } : from !== 'container' && { batch: 'delimited' }),
  };
  const args = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value!]);
  return (input, output) => timeCommand([...SERDEGATE_COMMAND, 'convert', input, '--out', output, ...args]);
}
