import { assertSameAnswer, checkBatch } from '../answers.js';
import { type Cell, delimit, MAIN_ROUTES, takesOne } from '../cells.js';
import { codecService } from '../peer/grpc-services.js';
import { flat, text } from '../shapes/core.js';
import { figuresOf, isFlatOnMainRoute, PAIRINGS, type Suite } from '../suite.js';
import { grpcLoad, loadJob, type Traffic } from '../support/load.js';
import { coldnessGauge, type Job, measureInTurns, measureWarm, warmUp } from '../support/measure.js';
import { BATCHES_IN_FLIGHT } from './http.js';
import { ONE_RECORD, type Servers, startServers } from './servers.js';

const UNARY: Traffic = { method: codecService.Convert!, messagesPerCall: 1, concurrency: BATCHES_IN_FLIGHT };
const STREAMING: Traffic = { ...UNARY, method: codecService.ConvertStream!, messagesPerCall: 2 };

export const grpcOne: Suite = {
  name: 'grpc-one',
  description: 'One record a unary call, 32 in flight',
  ...ONE_RECORD,
  async start(cells, { pace }) {
    const servers = await startServers(cells);
    const coldness = coldnessGauge(0.5);
    return async (pairing) => {
      const cell = await servers.prepare(pairing, 1);
      const sides = await sidesOf(servers, cell, { ...UNARY, concurrency: 32 });
      await assertSameAnswer(cell, sides[0].payloads[0]!, sides[1].payloads[0]!, false);
      const jobs = sides.map(({ load }) => loadJob(load));
      return figuresOf(await measureWarm(jobs, pace, coldness(cell.route.name, cell.shape.name)), 1);
    };
  },
};

function batchesBy(traffic: Traffic, coldnessScale: number): Suite['start'] {
  return async (cells, { pace, batchRecords }) => {
    const servers = await startServers(cells);
    const coldness = coldnessGauge(coldnessScale);
    return async (pairing) => {
      const cell = await servers.prepare(pairing, batchRecords);
      const { jobs, note } = await checkedJobs(servers, cell, traffic);
      const rates = await measureWarm(jobs, pace, coldness(cell.route.name, cell.shape.name));
      return figuresOf(rates, cell.records * traffic.messagesPerCall, note);
    };
  };
}

export const grpcUnary: Suite = {
  name: 'grpc-unary',
  description: '1,000 records a unary call, four in flight',
  cells: PAIRINGS,
  isUsual: ({ shape }) => shape === flat,
  start: batchesBy(UNARY, 0.6),
};

export const grpcStream: Suite = {
  name: 'grpc-stream',
  description: '1,000 records a message, on four two-way streams',
  cells: PAIRINGS,
  isUsual: ({ shape, route }) => shape !== text || MAIN_ROUTES.includes(route),
  start: batchesBy(STREAMING, 1),
};

export const grpcLarge: Suite = {
  name: 'grpc-million',
  description: 'A million records on one two-way stream, 1,000 a message',
  cells: PAIRINGS,
  isUsual: isFlatOnMainRoute,
  async start(cells, { pace, largeRecords }) {
    const servers = await startServers(cells);
    const coldness = coldnessGauge(0.25);
    const messagesPerCall = Math.ceil(largeRecords / 1000);
    return async (pairing) => {
      const cell = await servers.prepare(pairing, Math.min(largeRecords, 1000));
      const { jobs: short, note } = await checkedJobs(servers, cell, { ...STREAMING, concurrency: 1 });
      const cold = coldness(cell.route.name);
      for (const job of short) await warmUp(job, pace, cold);
      const jobs = (await sidesOf(servers, cell, { ...STREAMING, messagesPerCall })).map(({ load }) => loadJob(load));
      return figuresOf(await measureInTurns(jobs, pace), cell.records * messagesPerCall, note);
    };
  },
};

async function checkedJobs(servers: Servers, cell: Cell, traffic: Traffic): Promise<{ jobs: Job[]; note?: string }> {
  const sides = await sidesOf(servers, cell, traffic);
  const [ours, peer] = sides.map(({ payloads }) => {
    if (!takesOne(cell.route)) return payloads[0]!;
    return cell.route.to === 'json' ? Buffer.from(payloads.join('\n')) : delimit(payloads);
  });
  return { jobs: sides.map(({ load }) => loadJob(load)), note: await checkBatch(cell, ours!, peer!) };
}

/** A message has a payload for each record, or one payload that is CSV, a container, or the JSON for one. */
async function sidesOf({ ours, peer }: Servers, cell: Cell, traffic: Traffic) {
  const payloads = takesOne(cell.route) ? await cell.payloads() : [await cell.batch()];
  return [
    await grpcLoad(ours, { payloads, ...cell.options(false) }, traffic),
    await grpcLoad(peer, { payloads, subject: cell.label }, traffic),
  ] as const;
}
