// The latency of one-record requests while a large body converts. Argument: its megabytes (500).
import { Agent, request } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { upload } from '../support/load.js';
import { residentMegabytes } from '../support/measure.js';
import { scratchFile, startGateway } from '../support/processes.js';
import { markdownTable } from '../support/table.js';

const megabytes = Number(process.argv[2] ?? 500);
const SMALL_PER_SECOND = 500;

const line = (index: number): string =>
  `{"review_id":"r${index}","rating":${index % 5},"comment":"A quiet room, and a \\"view\\" of the café"}\n`;
const piece = Buffer.from(Array.from({ length: 10_000 }, (_, index) => line(index)).join(''));
const file = scratchFile(piece, Math.ceil((megabytes * 1e6) / piece.length));

const gateway = await startGateway();
const url = `${gateway.url}/v1/to_avro?subject=review`;
const agent = new Agent({ keepAlive: true });

function timeSmall(): Promise<number> {
  const startedAt = performance.now();
  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', agent }, (reply) => {
      if (reply.statusCode !== 200) reject(new Error(`a small request got ${reply.statusCode}`));
      reply.resume().on('end', () => resolve(performance.now() - startedAt));
    })
      .on('error', reject)
      .end(line(1));
  });
}

/** Small requests go out on schedule, so that a stall delays all that fall in it and not just one. */
async function beside(name: string, work: Promise<unknown>): Promise<(string | number)[]> {
  const pending: Promise<number>[] = [];
  const startedAt = performance.now();
  const sender = setInterval(() => pending.push(timeSmall()), 1000 / SMALL_PER_SECOND);
  await work.finally(() => clearInterval(sender));
  const seconds = (performance.now() - startedAt) / 1000;
  const latencies = (await Promise.all(pending)).sort((a, b) => a - b);
  const at = (share: number): number => latencies[Math.ceil(share * latencies.length) - 1]!;
  return [name, seconds, latencies.length, at(0.5), at(0.99), at(1), residentMegabytes(gateway.pid).peak];
}

const sendFile = (query: string): Promise<void> => upload(url + query, file, 'application/x-ndjson');

try {
  await beside('warm-up', setTimeout(2000));
  const rows = [
    await beside('Nothing', setTimeout(2000)),
    await beside(`${megabytes} MB of NDJSON to messages`, sendFile('')),
    await beside(`${megabytes} MB of NDJSON to a container`, sendFile('&framing=container')),
    await beside(`${megabytes} MB of NDJSON to messages and a dataset`, sendFile('&dataset=reviews')),
  ];
  console.log(markdownTable(['Beside', 'Seconds', 'Small requests', 'p50 ms', 'p99 ms', 'Slowest', 'Peak MB'], rows));
} finally {
  agent.destroy();
  await gateway.stop();
}
