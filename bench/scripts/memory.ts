// Peak resident memory while a large input converts, and while bookings spread over 5,000 partitions. Argument: megabytes (1,000).
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { BOOKING_SCHEMA, bookingLines } from '../support/bookings.js';
import { upload } from '../support/load.js';
import { residentMegabytes } from '../support/measure.js';
import { SERDEGATE_COMMAND, scratchFile, scratchFolder, startGateway, timeCommand } from '../support/processes.js';
import { markdownTable } from '../support/table.js';

const megabytes = Number(process.argv[2] ?? 1000);
const NDJSON = 'application/x-ndjson';
const lines = Buffer.from(bookingLines(Math.min(200_000, 1000 * megabytes), 5000));
const ndjson = scratchFile(lines, Math.ceil((megabytes * 1e6) / lines.length));
const [container, partitioned] = ['bookings.avro', 'bookings'].map((name) => join(scratchFolder(), name)) as [
  string,
  string,
];

async function byCommand(...args: string[]): Promise<number> {
  return (await timeCommand([...SERDEGATE_COMMAND, ...args])).peakMegabytes;
}

/** Each request has a gateway to itself. */
async function overHttp(path: string, file: string, contentType: string): Promise<number> {
  const { url, pid, stop } = await startGateway();
  await upload(`${url}/v1/${path}`, file, contentType);
  const { peak } = residentMegabytes(pid);
  await stop();
  return peak;
}

const schema = ['--schema', BOOKING_SCHEMA];
const rows = [
  [
    'NDJSON to a container',
    await byCommand('convert', ndjson, '--to', 'avro', '--framing', 'container', '--out', container, ...schema),
    await overHttp('to_avro?subject=booking&framing=container', ndjson, NDJSON),
  ],
  [
    'A container to NDJSON',
    await byCommand('convert', container),
    await overHttp('from_avro', container, 'application/avro'),
  ],
  [
    'NDJSON into 5,000 partitions',
    await byCommand('write', ndjson, '--out', partitioned, '--partition-by', 'check_in', ...schema),
    await overHttp('datasets/d/records?subject=booking&partitionBy=check_in', ndjson, NDJSON),
  ],
  ['5,000 partitions to NDJSON', await byCommand('read', partitioned), ''],
];
const title = `${Math.round(statSync(ndjson).size / 1e6).toLocaleString('en-US')} MB of bookings`;
console.log(markdownTable([title, 'Command line, MB', 'HTTP, MB'], rows));
