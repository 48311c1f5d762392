// Memory of a gateway whose file store fails while a Kafka stream has a long backlog, and what it stores afterwards
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { nested } from '../shapes/core.js';
import { kafkaBacklog } from '../support/backlogs.js';
import { residentMegabytes } from '../support/measure.js';
import { cleanUp, scratchFolder, startGateway } from '../support/processes.js';
import { figure, markdownTable } from '../support/table.js';

const messages = Number(process.argv[2] ?? 2_000_000);
const stallSeconds = Number(process.argv[3] ?? 60);
const SAMPLES = 6;

const { source, format } = await kafkaBacklog(nested, messages);
const dataDir = scratchFolder();
const config = join(scratchFolder(), 'serdegate.yaml');
const stream = { kafka: source, ...format };
writeFileSync(config, JSON.stringify({ streams: { d: stream }, sealBytes: '8MiB', maxPendingBytes: '16MiB' }));
const { url, pid } = await startGateway(['--config', config, '--data-dir', dataDir]);
try {
  const status = async (): Promise<{ state: string; records: number; lag?: number }> =>
    (await fetch(`${url}/v1/streams/d`)).json() as never;
  const rows: (string | number)[][] = [];
  const sample = async (when: string): Promise<void> => {
    const { state, records, lag } = await status();
    rows.push([when, state, String(records), String(lag ?? ''), residentMegabytes(pid).now]);
  };
  const until = async (check: (now: Awaited<ReturnType<typeof status>>) => boolean): Promise<void> => {
    for (const deadline = Date.now() + 300_000; !check(await status()); await sleep(20)) {
      if (Date.now() > deadline) throw new Error(`the stream is stuck: ${JSON.stringify(await status())}`);
    }
  };

  await until(({ records }) => records > 0);
  // With a file in its place, nothing can be written below the folder.
  const store = join(dataDir, 'datasets');
  renameSync(store, `${store}.away`);
  writeFileSync(store, '');
  await until(({ state }) => state === 'retrying');
  for (let index = 1; index <= SAMPLES; index++) {
    await sleep((1000 * stallSeconds) / SAMPLES);
    await sample(`stalled for ${figure((index * stallSeconds) / SAMPLES)} s`);
  }
  rmSync(store);
  renameSync(`${store}.away`, store);
  await until(({ records }) => records >= messages);
  await sample('drained');
  console.log(`A backlog of ${figure(messages)} \`nested\` messages, with maxPendingBytes at 16 MiB.\n`);
  console.log(markdownTable(['when', 'state', 'records', 'lag', 'resident MB'], rows));
} finally {
  await cleanUp();
}
