// Durable one-record writes beside plain conversions, on 64 connections, and the files that they leave
import { closeSync, fdatasyncSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { loadJob } from '../support/load.js';
import { type Job, measureWarm, median } from '../support/measure.js';
import { scratchFile, scratchFolder, startGateway } from '../support/processes.js';
import { figure, markdownTable } from '../support/table.js';

const writes = Number(process.argv[2] ?? 100_000);
const MONTHS = 12;
const REPLY_BYTES = '{"written":1,"rejected":0}'.length;

function syncMilliseconds(): number {
  const file = openSync(join(scratchFolder(), 'probe'), 'w');
  const times = Array.from({ length: 200 }, () => {
    const start = performance.now();
    writeSync(file, Buffer.alloc(4096));
    fdatasyncSync(file);
    return performance.now() - start;
  });
  closeSync(file);
  return median(times);
}

const server = await startGateway();
const { url, stop } = server;
try {
  const booking = (month: number): Buffer =>
    Buffer.from(`{"booking_id":1,"check_in":"2026-${String(month).padStart(2, '0')}-01","amount":"120.50"}`);
  const post = (path: string, month: number, concurrency: number, replyBytes: number): Job =>
    loadJob({
      server,
      path,
      contentType: 'application/json',
      bodyFile: scratchFile(booking(month)),
      concurrency,
      replyBytes,
    });
  const declare = (name: string): Promise<Response> =>
    fetch(`${url}/v1/datasets/${name}`, {
      method: 'PUT',
      body: JSON.stringify({ subject: 'booking', partitionBy: ['year(check_in)', 'month(check_in)'] }),
    });

  await declare('spread');
  const start = performance.now();
  await Promise.all(
    Array.from({ length: MONTHS }, (_, month) =>
      post('/v1/datasets/spread/records', month + 1, 5, REPLY_BYTES)(Math.floor((writes + month) / MONTHS)),
    ),
  );
  const seconds = (performance.now() - start) / 1000;
  await fetch(`${url}/v1/datasets/spread/flush`, { method: 'POST' });
  const { records, files } = (await (await fetch(`${url}/v1/datasets/spread`)).json()) as {
    records: number;
    files: unknown[];
  };
  if (records !== writes) throw new Error(`${records} of ${writes} records were stored`);

  await declare('rate');
  const conversion = '/v1/to_avro?subject=booking';
  const { byteLength } = await (await fetch(url + conversion, { method: 'POST', body: booking(1) })).arrayBuffer();
  const jobs = [post(conversion, 1, 64, byteLength), post('/v1/datasets/rate/records', 1, 64, REPLY_BYTES)];
  const rates = await measureWarm(jobs, {
    rounds: 5,
    roundSeconds: Math.min(2, writes / 50_000),
    maxSeconds: 15,
    coldSeconds: 0,
  });

  console.log(
    `${figure(writes)} one-record writes over ${MONTHS} partitions took ${figure(seconds)} s and left ${files.length} files.`,
  );
  console.log(`The disk syncs in ${figure(syncMilliseconds())} ms.\n`);
  const rows = ['Plain conversion', 'Durable write'].map((name, index) => {
    const { perSecond, perCpuSecond } = rates[index]!;
    return [name, perSecond, perCpuSecond, `${figure((100 * perSecond) / rates[0]!.perSecond)}%`];
  });
  console.log(markdownTable(['64 connections', 'Requests a second', 'A CPU second', 'Of plain conversions'], rows));
} finally {
  await stop();
}
