import { type ChildProcess, spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../../test/interop/support/install.js';
import { assertSameAnswer, checkBatch } from '../answers.js';
import { Cell } from '../cells.js';
import { Rivals } from '../rivals/rivals.js';
import { SchemaFolder } from '../schemas.js';
import { flat, nested } from '../shapes/core.js';
import type { Shape } from '../shapes/shape.js';
import {
  figuresOf,
  inCopies,
  isFlatOnMainRoute,
  LARGE_PAIRINGS,
  PAIRINGS,
  type Pairing,
  type Suite,
  shapesOf,
} from '../suite.js';
import { bundle } from '../support/bundle.js';
import { type Job, measureInTurns, measureWarm, type Timing, warmUp } from '../support/measure.js';
import { atCleanUp, OUR_NODE_FLAGS, onCores, startGateway } from '../support/processes.js';
import type { Input, Order } from './library-side.js';
import { ONE_RECORD } from './servers.js';

function oneRecord(isPrepared: boolean): Suite['start'] {
  return async (cells, { pace }) => {
    const prepare = await startSides(cells, isPrepared);
    return async (pairing) => {
      const sides = await prepare(pairing, 1, async (cell) => ({ one: (await cell.payloads())[0]! }));
      await assertSameAnswer(sides.cell, ...sides.outputs, false);
      return figuresOf(await measureWarm(sides.jobs(), pace, sides.coldness), 1);
    };
  };
}

export const libraryOne: Suite = {
  name: 'library-one',
  description: 'One record a call of `convert`, with registered schemas',
  ...ONE_RECORD,
  start: oneRecord(false),
};

export const libraryPrepared: Suite = {
  name: 'library-prepared',
  description: 'One raw record a call, after `prepare`',
  cells: ONE_RECORD.cells.filter(({ shape }) => !shape.schemas && !shape.proto),
  isUsual: ONE_RECORD.isUsual,
  start: oneRecord(true),
};

export const library: Suite = {
  name: 'library',
  description: '1,000 records a call, on one core',
  cells: PAIRINGS,
  async start(cells, settings) {
    const prepare = await startSides(cells);
    const rivals = new Rivals(settings);
    return async (pairing) => {
      const sides = await prepare(pairing, settings.batchRecords, async (cell) => ({ batch: await cell.batch() }));
      const note = await checkBatch(sides.cell, ...sides.outputs);
      const rates = await measureWarm(sides.jobs(), settings.pace, sides.coldness);
      const figures = figuresOf(rates, settings.batchRecords, note);
      if (pairing.shape !== flat && pairing.shape !== nested) return figures;
      return { ...figures, rivals: await rivals.convert(pairing, settings.batchRecords) };
    };
  },
};

export const libraryLarge: Suite = {
  name: 'library-million',
  description: 'A million records from a file stream, on one core',
  cells: LARGE_PAIRINGS,
  isUsual: isFlatOnMainRoute,
  async start(cells, { pace, largeRecords }) {
    const prepare = await startSides(cells);
    const { distinct, copies } = inCopies(largeRecords);
    return async (pairing) => {
      let file = '';
      const sides = await prepare(pairing, distinct, async (cell) => {
        const lines = await cell.lines();
        file = cell.fileOf(lines, copies);
        return { file: cell.fileOf(lines, 1) };
      });
      const note = await checkBatch(sides.cell, ...sides.outputs);
      for (const job of sides.jobs()) await warmUp(job, pace, sides.coldness);
      const rates = await measureInTurns(sides.jobs(file), pace).finally(() => rmSync(file));
      return figuresOf(rates, distinct * copies, note);
    };
  },
};

interface Sides {
  cell: Cell;
  outputs: [ours: Buffer, peer: Buffer];
  coldness: number;
  /** Jobs that convert the same input again, or a file in its place. */
  jobs(file?: string): Job[];
}

type Prepare = (pairing: Pairing, records: number, inputOf: (cell: Cell) => Promise<Input>) => Promise<Sides>;

/** Each shape gets a new process for each side, so that neither's compiled code is shaped by the others. */
async function startSides(cells: Pairing[], isPrepared = false): Promise<Prepare> {
  const schemas = new SchemaFolder(shapesOf(cells));
  // It serves only as the registry, and is idle once each schema has been fetched.
  const registryUrl = isPrepared ? undefined : (await startGateway(['--schemas', schemas.path])).url;
  if (registryUrl) await schemas.learnIds(registryUrl);
  const program = await bundle('suites/library-side.ts');
  const libraryPath = join(PROJECT_ROOT, 'dist/index.js');

  let sides: ChildProcess[] = [];
  let lastShape: Shape | undefined;
  const stop = (): void => {
    // A side ends by itself once it is cut off, and only so does it write its profile.
    for (const side of sides) if (side.connected) process.env.PROFILE_DIR ? side.disconnect() : side.kill('SIGKILL');
  };
  atCleanUp(stop);

  return async ({ shape, route }, records, inputOf) => {
    const isNew = shape !== lastShape;
    if (isNew) {
      stop();
      sides = [startSide([...OUR_NODE_FLAGS, program]), startSide([program])];
      lastShape = shape;
    }
    const cell = new Cell(shape, route, schemas, records);
    const input = await inputOf(cell);
    const options = isPrepared ? cell.inlineOptions() : cell.options(!('one' in input));
    const ours = { libraryPath, registryUrl, options, isPrepared, contentType: cell.contentType('file' in input) };
    return {
      cell,
      outputs: [
        await ask(sides[0]!, { side: ours, input }),
        await ask(sides[1]!, { side: { conversion: cell.conversion }, input }),
      ],
      coldness: isNew ? 1.1 : 0.15,
      jobs: (file) => sides.map((side) => (times) => ask<Timing>(side, { times, file })),
    };
  };
}

export function startSide(nodeArgs: string[]): ChildProcess {
  const [launcher, ...args] = [...onCores(1), process.execPath, ...nodeArgs];
  return spawn(launcher!, args, { stdio: ['ignore', 2, 2, 'ipc'], serialization: 'advanced' });
}

export function ask<Answer>(side: ChildProcess, order: Order): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const onExit = (status: number | null): void => reject(new Error(`One side exited with ${status}`));
    side.once('exit', onExit).once('message', (answer) => {
      side.off('exit', onExit);
      resolve(answer as Answer);
    });
    side.send(order);
  });
}
