// Conversions, writes, reads, SQL, a stream, stalled and slow clients and bad input, in 256 MiB. Arguments: seconds (600), clients (all).
import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { residentDataBytes } from '../../src/pipeline/resident-data.js';
import { send } from '../support/load.js';
import { median, residentMegabytes } from '../support/measure.js';
import { CLIENTS, type Outcome, prepare, storedRecords } from '../support/mixed-clients.js';
import { cleanUp, scratchFile, scratchFolder, startGateway } from '../support/processes.js';
import { markdownTable } from '../support/table.js';

const [seconds = '600', ...chosen] = process.argv.slice(2);
const MEMORY_MIB = 256;
/** Threads that have no work end after 30 seconds. */
const REST_SECONDS = Math.min(35, Number(seconds) / 4);
/** Those that are neither slow nor at fault must get their share. */
const MUST_BE_SERVED = ['batches', 'writes', 'small-writes', 'reads', 'small-reads', 'sql'];

const unknown = chosen.find((name) => !(name in CLIENTS));
if (unknown) throw new Error(`There is no client ${unknown}. Choose from ${Object.keys(CLIENTS).join(', ')}.`);

const folder = scratchFolder();
const streams = { watched: { files: { path: folder }, subject: 'booking', partitionBy: ['year(check_in)'] } };
const config = { logLevel: 'error', memory: `${MEMORY_MIB}MiB`, sealAfter: '10s', streams };
const gateway = await startGateway(['--config', scratchFile(Buffer.from(JSON.stringify(config)))]);
const mebibytes = (which: 'now' | 'peak'): number =>
  Math.round((residentMegabytes(gateway.pid)[which] * 1e6) / 2 ** 20);

/** The gateway and the processes that run its SQL. */
const dataMebibytes = (): number => Math.round(residentDataBytes(gateway.pid) / 2 ** 20);

try {
  const atStart = mebibytes('now');
  const target = await prepare(gateway, folder);
  const before = mebibytes('now');
  const ending = AbortSignal.timeout(Number(seconds) * 1000);
  setMaxListeners(0, ending);

  async function run([name, { count, pauseMs = 0, act }]: [string, (typeof CLIENTS)[string]]) {
    const outcomes = new Map<Outcome, number>();
    const times: number[] = [];
    async function repeat(): Promise<void> {
      while (!ending.aborted) {
        const startedAt = performance.now();
        const outcome = await act(target, ending);
        outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
        if (outcome === '200') times.push(performance.now() - startedAt);
        await setTimeout(['200', '400'].includes(outcome) ? pauseMs : Math.max(pauseMs, 250));
      }
    }
    await Promise.all(Array.from({ length: count }, repeat));
    return { name, count, outcomes, times };
  }
  const clients = Object.entries(CLIENTS).filter(([name]) => ['small', ...chosen].includes(name) || !chosen.length);
  let together = 0;
  const sampler = setInterval(() => (together = Math.max(together, dataMebibytes())), 10);
  const results = await Promise.all(clients.map(run)).finally(() => clearInterval(sampler));
  await setTimeout(REST_SECONDS * 1000);
  const after = mebibytes('now');
  const inFlight = /^serdegate_in_flight_bytes (\d+)/m.exec(String(await send(`${gateway.url}/metrics`)))![1];
  const stored = await storedRecords(target, 'written');
  const ingested = target.delivered === 0 ? 0 : await storedRecords(target, 'watched');
  const peak = mebibytes('peak');

  const rows = results.map(({ name, count, outcomes, times }) => [
    name,
    count,
    [...outcomes]
      .map(([outcome, total]) => `${outcome} ×${total}`)
      .sort()
      .join(', '),
    times.length > 0 ? median(times) : '',
    times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : '',
  ]);
  const faults = results.reduce((sum, { outcomes }) => sum + (outcomes.get('500') ?? 0), 0);
  const isSmallServed = [...results[0]!.outcomes.keys()].join() === '200';
  const starved = results.filter(({ name, times }) => MUST_BE_SERVED.includes(name) && times.length === 0);
  console.log(markdownTable(['Client', 'At once', 'Outcomes', 'Median ms', 'Slowest ms'], rows));
  console.log(`
- Resident memory: ${peak} MiB at its peak, of ${MEMORY_MIB}; ${atStart} at the start, ${before} before the load, and ${after} at ${REST_SECONDS} s after it.
- Data of the gateway and SQL's processes together, without their code: ${together} MiB at most, sampled every 10 ms.
- Replies with 500: ${faults}. Bytes in flight afterwards, the asking request's included: ${inFlight}.
- Records acknowledged: ${target.acknowledged}. Stored: ${stored}.
- Records put into the stream's folder: ${target.delivered}. Stored: ${ingested}.
- Small requests were answered throughout: ${isSmallServed ? 'yes' : 'no'}.`);
  const isWhole =
    stored === target.acknowledged && ingested === target.delivered && faults === 0 && gateway.log() === '';
  if (Math.max(peak, together) > MEMORY_MIB || !isWhole || !isSmallServed || starved.length > 0) {
    throw new Error(`It failed.\n${gateway.log()}`);
  }
} finally {
  await gateway.stop();
  await cleanUp();
}
