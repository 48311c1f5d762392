import { rmSync } from 'node:fs';
import { Cell, CONTAINER_ROUTES, MAIN_ROUTES } from '../cells.js';
import { SchemaFolder } from '../schemas.js';
import { flat, nested } from '../shapes/core.js';
import { figuresOf, inCopies, inRecords, LARGE_PAIRINGS, PAIRINGS, type Suite, shapesOf } from '../suite.js';
import { fileJob } from '../support/file-jobs.js';
import { httpLoad, loadJob } from '../support/load.js';
import { coldnessGauge, measureInTurns, measureWarm } from '../support/measure.js';
import { onCores, startGateway } from '../support/processes.js';
import { ourConversion } from './files.js';
import { BATCHES_IN_FLIGHT, gatewayPath } from './http.js';

/** The gateway on one core stands in the peer's place. */
export const scaling: Suite = {
  name: 'scaling',
  description: 'Batches of 1,000 over HTTP, to a gateway on two cores and to one on one',
  cells: PAIRINGS,
  isUsual: ({ shape, route }) => (shape === flat || shape === nested) && MAIN_ROUTES.includes(route),
  async start(cells, { pace, batchRecords }) {
    const schemas = new SchemaFolder(shapesOf(cells));
    const launchers = [2, 1].map(onCores);
    const servers = await Promise.all(launchers.map((launcher) => startGateway(['--schemas', schemas.path], launcher)));
    await schemas.learnIds(servers[0]!.url);
    const coldness = coldnessGauge();
    return async ({ shape, route }) => {
      const cell = new Cell(shape, route, schemas, batchRecords);
      const request = {
        path: gatewayPath(cell, true),
        contentType: cell.contentType(),
        concurrency: BATCHES_IN_FLIGHT,
      };
      const body = await cell.batch();
      const jobs = [];
      // The load is made on the gateway's own cores, or the one on one core would have part of a second.
      for (const [index, server] of servers.entries())
        jobs.push(loadJob((await httpLoad({ ...request, server }, body)).load, launchers[index]));
      // Few cells carry this target, so each gets more rounds.
      const longer = { ...pace, rounds: 2 * pace.rounds };
      return figuresOf(await measureWarm(jobs, longer, coldness(route.name, shape.name)), batchRecords);
    };
  },
};

/** The smaller file stands in the peer's place. */
export const growth: Suite = {
  name: 'growth',
  description: 'A file of three million records on the command line, and one of a tenth as many',
  cells: LARGE_PAIRINGS,
  isUsual: ({ shape, route }) => shape === nested && CONTAINER_ROUTES.includes(route),
  async start(cells, { pace, largeRecords }) {
    const schemas = new SchemaFolder(shapesOf(cells));
    const { distinct, copies } = inCopies(Math.ceil(0.3 * largeRecords));
    return async ({ shape, route }) => {
      const cell = new Cell(shape, route, schemas, distinct);
      const lines = await cell.lines();
      const files = [cell.fileOf(lines, 10 * copies), cell.fileOf(lines, copies)];
      const jobs = files.map((file) => fileJob(ourConversion(cell), file));
      const [whole, tenth] = await measureInTurns(jobs, pace);
      for (const file of files) rmSync(file);
      return { ours: inRecords(whole!, 10 * distinct * copies), peer: inRecords(tenth!, distinct * copies) };
    };
  },
};
