import { rmSync } from 'node:fs';
import { assertSameAnswer, checkBatch } from '../answers.js';
import { type Cell, MAIN_ROUTES } from '../cells.js';
import { figuresOf, inCopies, isFlatOnMainRoute, LARGE_PAIRINGS, PAIRINGS, type Suite } from '../suite.js';
import { httpLoad, loadJob } from '../support/load.js';
import { coldnessGauge, measureInTurns, measureWarm, warmUp } from '../support/measure.js';
import { ONE_RECORD, type Servers, startServers } from './servers.js';

export const BATCHES_IN_FLIGHT = 4;
const CONCURRENCY = { one: 32, batch: BATCHES_IN_FLIGHT, large: 1 };

export const httpOne: Suite = {
  name: 'http-one',
  description: 'One record a request, 32 in flight',
  ...ONE_RECORD,
  async start(cells, { pace }) {
    const servers = await startServers(cells);
    const coldness = coldnessGauge(0.5);
    return async (pairing) => {
      const cell = await servers.prepare(pairing, 1);
      const [ours, peer] = await sidesOf(servers, cell, 'one', (await cell.payloads())[0]!);
      await assertSameAnswer(cell, ours.reply, peer.reply, false);
      const jobs = [loadJob(ours.load), loadJob(peer.load)];
      return figuresOf(await measureWarm(jobs, pace, coldness(cell.route.name, cell.shape.name)), 1);
    };
  },
};

export const httpBatch: Suite = {
  name: 'http',
  description: '1,000 records a request, four in flight',
  cells: PAIRINGS,
  async start(cells, { pace, batchRecords }) {
    const servers = await startServers(cells);
    const coldness = coldnessGauge();
    return async (pairing) => {
      const cell = await servers.prepare(pairing, batchRecords);
      const [ours, peer] = await sidesOf(servers, cell, 'batch', await cell.batch());
      const note = await checkBatch(cell, ours.reply, peer.reply);
      const jobs = [loadJob(ours.load), loadJob(peer.load)];
      return figuresOf(await measureWarm(jobs, pace, coldness(cell.route.name, cell.shape.name)), cell.records, note);
    };
  },
};

export const httpLarge: Suite = {
  name: 'http-million',
  description: 'A million records in one request',
  cells: LARGE_PAIRINGS,
  isUsual: isFlatOnMainRoute,
  async start(cells, { pace, largeRecords }) {
    const servers = await startServers(cells);
    const coldness = coldnessGauge(0.25);
    const { distinct, copies } = inCopies(largeRecords);
    return async (pairing) => {
      const cell = await servers.prepare(pairing, distinct);
      const lines = await cell.lines();
      const sides = await sidesOf(servers, cell, 'large', lines);
      const note = await checkBatch(cell, sides[0].reply, sides[1].reply);
      const bodyFile = cell.fileOf(lines, copies);
      const cold = coldness(cell.route.name);
      for (const { load } of sides) await warmUp(loadJob(load), pace, cold);
      const jobs = sides.map(({ load }) => loadJob({ ...load, bodyFile, replyBytes: copies * load.replyBytes }));
      return figuresOf(await measureInTurns(jobs, pace).finally(() => rmSync(bodyFile)), distinct * copies, note);
    };
  },
};

async function sidesOf({ ours, peer }: Servers, cell: Cell, size: keyof typeof CONCURRENCY, body: Buffer) {
  const common = { contentType: cell.contentType(size === 'large'), concurrency: CONCURRENCY[size] };
  return [
    await httpLoad({ ...common, server: ours, path: gatewayPath(cell, size !== 'one') }, body),
    await httpLoad({ ...common, server: peer, path: `/${size}?subject=${cell.label}` }, body),
  ] as const;
}

export function gatewayPath(cell: Cell, isBatch: boolean): string {
  const { from, to, ...options } = cell.options(isBatch);
  return MAIN_ROUTES.includes(cell.route)
    ? `/v1/${cell.route.name}?${new URLSearchParams(options)}`
    : `/v1/convert?${new URLSearchParams(cell.options(isBatch))}`;
}
