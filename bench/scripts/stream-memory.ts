// Peak resident memory while a gateway with `memory` at 256 MiB drains backlogs. Arguments: kafka, files or pubsub (all).
import { setTimeout as sleep } from 'node:timers/promises';
import { startPubSub } from '../../test/interop/support/pubsub.js';
import { flat } from '../shapes/core.js';
import { record, type Shape } from '../shapes/shape.js';
import { type Backlog, folderBacklog, kafkaBacklog, pubSubBacklog } from '../support/backlogs.js';
import { send } from '../support/load.js';
import { residentMegabytes } from '../support/measure.js';
import { atCleanUp, cleanUp, scratchFile, startGateway } from '../support/processes.js';
import { markdownTable } from '../support/table.js';

/** 200 kB a record. */
const large: Shape = {
  name: 'large',
  avro: record('Large', { text: 'string' }),
  make: (random) => ({ text: Array.from({ length: 20_000 }, () => random.int(1e8, 1e9 - 1)).join() }),
};
/** How many records of each shape a backlog has. */
const SOURCES = {
  kafka: { fill: kafkaBacklog, flat: 500_000, large: 500 },
  files: { fill: folderBacklog, flat: 1_000_000, large: 500 },
  pubsub: { fill: pubSubBacklog, flat: 20_000, large: 500 },
};

/** Each stream has a backlog of its own. */
async function peakMebibytes(name: keyof typeof SOURCES, shapes: Shape[]): Promise<number> {
  const { fill, ...sizes } = SOURCES[name];
  const backlogs: Backlog[] = [];
  for (const shape of shapes) backlogs.push(await fill(shape, shape === flat ? sizes.flat : sizes.large));
  const entries = backlogs.map(({ source, format }, at) => [`d${at}`, { [name]: source, ...format }]);
  const config = scratchFile(Buffer.from(JSON.stringify({ streams: Object.fromEntries(entries) })));
  const { url, pid, stop } = await startGateway(['--config', config, '--memory', '256MiB']);
  for (const [at, { records }] of backlogs.entries()) {
    for (; ; await sleep(100)) {
      const status = JSON.parse(String(await send(`${url}/v1/streams/d${at}`)));
      if (status.state === 'failed' || status.deadLetters > 0) throw new Error(JSON.stringify(status));
      if (status.records >= records) break;
    }
    await send(`${url}/v1/datasets/d${at}/flush`, Buffer.alloc(0));
  }
  const { peak } = residentMegabytes(pid);
  await stop();
  return Math.round((peak * 1e6) / 2 ** 20);
}

try {
  const rows = [];
  for (const name of Object.keys(SOURCES) as (keyof typeof SOURCES)[]) {
    if (process.argv.length > 2 && !process.argv.includes(name)) continue;
    // A gateway can be pointed at only one emulator.
    if (name === 'pubsub') {
      const { host, stop } = await startPubSub();
      atCleanUp(stop);
      process.env.INTEROP_PUBSUB_HOST = host;
    }
    rows.push([name, await peakMebibytes(name, [large]), await peakMebibytes(name, [flat, large, flat, large])]);
    await cleanUp();
  }
  console.log(markdownTable(['Peak MiB', 'One stream of 200 kB records', 'Two of those and two of `flat`'], rows));
} finally {
  await cleanUp();
}
