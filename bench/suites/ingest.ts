import { equal } from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import avsc from 'avsc';
import { CORE_SHAPES, flat, nested } from '../shapes/core.js';
import type { Shape } from '../shapes/shape.js';
import { inRecords, type Place, type Suite } from '../suite.js';
import { type Backlog, folderBacklog, kafkaBacklog, pubSubBacklog } from '../support/backlogs.js';
import { send } from '../support/load.js';
import { cpuSeconds, measureInTurns, type Rate, residentMegabytes, type Timing } from '../support/measure.js';
import { SERDEGATE_COMMAND, scratchFile, scratchFolder, startGateway, timeCommand } from '../support/processes.js';

/** Each source's backlog, and its share of a large input, which is smaller where the test's broker is slow. */
const SOURCES = {
  kafka: { fill: kafkaBacklog, share: 0.5 },
  pubsub: { fill: pubSubBacklog, share: 0.03 },
  files: { fill: folderBacklog, share: 1 },
};
/** Of that, for the shapes of larger records. */
const LARGER_SHARE = 0.4;
const LONG = avsc.Type.forSchema('long');

interface IngestCell extends Place {
  shape: Shape;
  source: keyof typeof SOURCES;
  through: 'command' | 'gateway';
}

const CELLS = (['kafka', 'pubsub', 'files'] as const).flatMap((source) =>
  CORE_SHAPES.flatMap((shape) =>
    (['command', 'gateway'] as const).map(
      (through): IngestCell => ({ shape, source, through, route: { name: `${source}-${through}` } }),
    ),
  ),
);

export const ingest: Suite<IngestCell> = {
  name: 'ingest',
  description: 'A backlog into sealed files: Protobuf from Kafka and Pub/Sub, and NDJSON from a folder',
  // Pub/Sub cannot say when a backlog ends, so the command's time would be that of its wait for more.
  cells: CELLS.filter(({ source, through }) => source !== 'pubsub' || through === 'gateway'),
  isUsual: ({ shape, source, through }) =>
    shape === flat || (shape === nested && source === 'kafka' && through === 'command'),
  async start(_cells, { pace, largeRecords }) {
    // The command and the gateway drain the same backlog, and stand beside the same run of the peer.
    let last: { key: string; backlog: Backlog; peer?: Rate } | undefined;
    return async ({ shape, source, through }) => {
      const { fill, share } = SOURCES[source];
      const key = `${source} ${shape.name}`;
      const wanted = Math.ceil(largeRecords * share * (shape === flat ? 1 : LARGER_SHARE));
      if (last?.key !== key) last = { key, backlog: await fill(shape, wanted) };
      const { backlog } = last;

      const measure = async (drain: (out: string) => Promise<Timing>, stores = true): Promise<Rate> => {
        const job = async (): Promise<Timing> => {
          const out = scratchFolder();
          const timing = await drain(out);
          if (stores) equal(countRecords(out), backlog.records, 'The files do not hold every record once');
          return timing;
        };
        const [rate] = await measureInTurns([job], source === 'pubsub' ? { ...pace, rounds: 1 } : pace);
        return inRecords(rate!, backlog.records);
      };
      const ours = await measure((out) => (through === 'command' ? byCommand : inGateway)(source, backlog, out));
      last.peer ??= await measure((out) => timeCommand(backlog.peer(out)));
      const dropping = through === 'command' && backlog.dropping;
      const rivals = dropping && {
        'a consumer that stores nothing': (await measure(() => timeCommand(dropping), false)).perSecond,
      };
      return { ours, peer: last.peer, rivals: rivals || undefined };
    };
  },
};

function byCommand(name: string, { source: { path, ...source }, format }: Backlog, dataDir: string): Promise<Timing> {
  const flags = Object.entries({ ...source, ...format, dataDir, dataset: 'd' }).flatMap(([option, value]) => [
    `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
    value,
  ]);
  return timeCommand([...SERDEGATE_COMMAND, 'ingest', name, ...(path ? [path] : []), ...flags, '--available-now']);
}

/** From the gateway's start until it has sealed everything, less its wait to join a Kafka group. */
async function inGateway(name: string, { source, format, records }: Backlog, dataDir: string): Promise<Timing> {
  const config = scratchFile(Buffer.from(JSON.stringify({ streams: { d: { [name]: source, ...format } } })));
  let start = performance.now();
  const { url, pid, stop } = await startGateway([
    '--config',
    config,
    '--data-dir',
    dataDir,
    '--schemas',
    scratchFolder(),
  ]);
  for (let polledAt = performance.now(); ; await sleep(50)) {
    const status = JSON.parse(String(await send(`${url}/v1/streams/d`)));
    if (status.state === 'failed' || status.deadLetters > 0) throw new Error(JSON.stringify(status));
    if (status.partitions?.length === 0) start += performance.now() - polledAt;
    polledAt = performance.now();
    if (status.records >= records) break;
  }
  await send(`${url}/v1/datasets/d/flush`, Buffer.alloc(0));
  const wallSeconds = (performance.now() - start) / 1000;
  const timing = { wallSeconds, cpuSeconds: cpuSeconds(pid), peakMegabytes: residentMegabytes(pid).peak };
  // An orderly stop leaves the group, which the next round joins.
  await stop();
  return timing;
}

/** The records of the Avro files below a folder, as their blocks count them. */
function countRecords(folder: string): number {
  let records = 0;
  for (const path of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!path.endsWith('.avro')) continue;
    const file = readFileSync(join(folder, path));
    // The header ends with the marker that also ends each block, and a block starts with its count.
    const marker = file.subarray(-16);
    for (let at = file.indexOf(marker) + 16; at < file.length; at = file.indexOf(marker, at) + 16) {
      records += LONG.decode(file, at).value;
    }
  }
  return records;
}
