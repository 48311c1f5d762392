// Batches offered at four times the gateway's capacity, first mixed with bad requests and then alone. Argument: seconds (300).
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { connect } from 'node:net';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { cpuSeconds, median, residentMegabytes } from '../support/measure.js';
import { allowedCores, startGateway } from '../support/processes.js';
import { Random } from '../support/random.js';
import { markdownTable } from '../support/table.js';

const seconds = Number(process.argv[2] ?? 300);
const OVERLOAD = 4;
const STAGES = 6;
/** A client gives up after this long, as real ones do. */
const PATIENCE_MS = 10_000;
const TO_AVRO = '/v1/to_avro?subject=review';

// The gateway has one core and the load the others, so that neither slows the other.
const [gatewayCore, ...loadCores] = allowedCores();
if (loadCores.length === 0) throw new Error('This needs two cores.');
const gateway = await startGateway(['--log-level', 'error'], ['taskset', '--cpu-list', String(gatewayCore)]);
execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', loadCores.join(), String(process.pid)]);
const port = Number(new URL(gateway.url).port);
const agent = new Agent({ keepAlive: true });
const random = new Random(7);

const line = (index: number): string => `{"review_id":"r${index}","rating":${index % 5},"comment":"Good\\tvalue"}\n`;
const batch = Buffer.from(Array.from({ length: 15_000 }, (_, index) => line(index)).join(''));
const one = Buffer.from(line(1));
const deflated = gzipSync(batch);

/** Gives the status, or what became of the connection. */
function post(path: string, body: Buffer, headers = {}, through: Agent | false = agent): Promise<string> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const fail = (error: NodeJS.ErrnoException): void => resolve(signal.aborted ? 'gave up' : String(error.code));
    request({ host: '127.0.0.1', port, path, method: 'POST', agent: through, headers, signal }, (reply) => {
      reply.on('error', fail).on('end', () => resolve(String(reply.statusCode)));
      reply.resume();
    })
      .on('error', fail)
      .end(body);
  });
}

async function sendAndLeave(text: string): Promise<string> {
  const socket = connect(port, '127.0.0.1').resume().end(text);
  await once(socket, 'close', { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => socket.destroy());
  return 'left';
}

const BAD_REQUESTS = [
  () => post(TO_AVRO, batch.subarray(0, 50_001)),
  () => post(TO_AVRO, Buffer.from('{"review_id":"r1","rating":"five"}')),
  () => post(TO_AVRO, Buffer.alloc(10_000, '[')),
  () => post(TO_AVRO, deflated.subarray(0, 1000), { 'content-encoding': 'gzip' }),
  () => post(`/v1/to_avro?subject=${random.int(0, 1e9)}`, Buffer.from('{}')),
  () => post('/v1/from_avro?subject=review&framing=raw', Buffer.from(random.bytes(200))),
  () => post('/v1/from_protobuf?subject=user.proto', Buffer.from(random.bytes(200))),
  () => post(`/${random.int(0, 1e9)}`, Buffer.from('{}')),
  () => sendAndLeave(`POST ${TO_AVRO} HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9000000\r\n\r\n${line(1)}`),
  () => sendAndLeave('not HTTP\r\n\r\n'),
];

async function measureCapacity(forSeconds: number): Promise<number> {
  const end = performance.now() + forSeconds * 1000;
  let served = 0;
  async function keepBusy(): Promise<void> {
    while (performance.now() < end) if ((await post(TO_AVRO, batch)) === '200') served++;
  }
  await Promise.all(Array.from({ length: 8 }, keepBusy));
  return served / forSeconds;
}

/** The best of several rounds, so that neither warming up nor a busy moment makes the overload lighter. */
async function bestCapacity(): Promise<number> {
  let best = 0;
  for (let round = 0; round < 5; round++) best = Math.max(best, await measureCapacity(Math.min(2, seconds / 15)));
  return best;
}

/** Sends on schedule whether or not replies have come. */
async function offer(
  perSecond: number,
  forSeconds: number,
  isMixed: boolean,
  record: (outcome: string) => void,
): Promise<number> {
  const startedAt = performance.now();
  let sent = 0;
  for (let elapsed = 0; elapsed < forSeconds; elapsed = (performance.now() - startedAt) / 1000) {
    for (; sent < elapsed * perSecond; sent++) {
      void post(TO_AVRO, batch).then(record);
      if (isMixed && sent % 4 === 0)
        void random
          .pick(BAD_REQUESTS)()
          .then((outcome) => record(`bad: ${outcome}`));
      // Catching up without reading replies would open a connection for each request, and fall further behind.
      await setImmediate();
    }
    await setTimeout(5);
  }
  return sent;
}

/** One record at a time, every other one on a new connection. Gives the slowest in milliseconds. */
async function probe(forSeconds: number, record: (outcome: string) => void): Promise<number> {
  const end = performance.now() + forSeconds * 1000;
  let slowestMs = 0;
  for (let sent = 0; performance.now() < end; sent++) {
    const startedAt = performance.now();
    record(`small: ${await post(TO_AVRO, one, {}, sent % 2 === 0 && agent)}`);
    slowestMs = Math.max(slowestMs, performance.now() - startedAt);
    await setTimeout(100);
  }
  return slowestMs;
}

/** Leaving out the scrape itself. */
async function requestsInFlight(): Promise<number> {
  const metrics = await (await fetch(`${gateway.url}/metrics`)).text();
  return Number(/^serdegate_in_flight_requests (\d+)/m.exec(metrics)![1]) - 1;
}

try {
  const capacity = await bestCapacity();
  const rows: ((capacity: number) => (string | number)[])[] = [];
  let faults = 0;
  let unanswered = 0;
  let outcomes: Record<string, number> = {};
  function record(outcome: string): void {
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    if (outcome.endsWith('500')) faults++;
    if (outcome.startsWith('small') && !outcome.endsWith('200')) unanswered++;
  }
  const stageSeconds = seconds / STAGES;
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  const probed = probe(seconds, record);
  for (let stage = 1; stage <= STAGES; stage++) {
    const memory: number[] = [];
    const sampler = setInterval(() => memory.push(residentMegabytes(gateway.pid).now), 200);
    const cpuBefore = cpuSeconds();
    const startedAt = performance.now();
    const sent = await offer(OVERLOAD * capacity, stageSeconds, stage <= STAGES / 2, record).finally(() =>
      clearInterval(sampler),
    );
    const elapsed = (performance.now() - startedAt) / 1000;
    const { 200: served = 0, 503: shed = 0, ...others } = outcomes;
    const rest = Object.entries(others).map(([outcome, count]) => `${outcome} ×${count}`);
    const cpuShare = (cpuSeconds() - cpuBefore) / elapsed;
    rows.push((capacity) => [
      `${(stage * seconds) / STAGES} s`,
      `${(sent / elapsed / capacity).toFixed(1)}x`,
      percent(cpuShare),
      served / elapsed,
      shed / elapsed,
      percent(served / elapsed / capacity),
      median(memory),
      Math.max(...memory),
      rest.sort().join(', '),
    ]);
    outcomes = {};
  }
  const slowestMs = await probed;
  const deadline = performance.now() + 6 * PATIENCE_MS;
  while ((await requestsInFlight()) > 0 && performance.now() < deadline) await setTimeout(500);
  const left = await requestsInFlight();
  const afterwards = await post(TO_AVRO, batch);
  const capacityAfter = await bestCapacity();

  console.log(
    `Capacity: ${capacity.toFixed(0)} batches of ${(batch.length / 1e6).toFixed(1)} MB a second, and ${capacityAfter.toFixed(0)} afterwards.\n`,
  );
  console.log(
    markdownTable(
      ['Until', 'Offered', "Load's CPU", 'Served/s', 'Shed/s', 'Of capacity', 'Median MB', 'Highest MB', 'Others'],
      // A machine's speed drifts, so the figures are set against the higher of the two.
      rows.map((row) => row(Math.max(capacity, capacityAfter))),
    ),
  );
  console.log(`\nSmall requests that failed: ${unanswered}. The slowest took ${slowestMs.toFixed(0)} ms.`);
  console.log(
    `Replies with 500: ${faults}. Afterwards: ${left} requests left in flight, and a batch gets ${afterwards}.`,
  );
  if (faults > 0 || unanswered > 0 || left > 0 || afterwards !== '200' || gateway.log() !== '')
    throw new Error(`It failed.\n${gateway.log()}`);
} finally {
  agent.destroy();
  await gateway.stop();
}
