import { equal } from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runSpark } from '../../test/interop/support/spark.js';
import { datasetService } from '../peer/grpc-services.js';
import { RIVALS, Rivals, ratesOf } from '../rivals/rivals.js';
import { figuresOf, inCopies, type Place, type Suite } from '../suite.js';
import { BOOKING_SCHEMA, bookingLines, sumOfBookings } from '../support/bookings.js';
import { grpcBodyFile, grpcLoad, httpLoad, loadJob, send } from '../support/load.js';
import { coldnessGauge, type Job, measureInTurns, measureWarm, timed, warmUp } from '../support/measure.js';
import { scratchFile, scratchFolder, timeCommand } from '../support/processes.js';
import { type DatasetSide, linesIn, ourSide, peerSide } from './dataset-sides.js';

const NDJSON = 'application/x-ndjson';
/** With fewer, a block of one of the twelve partitions would hold the same record twice. */
const DISTINCT_BOOKINGS = 50_000;
const MIN_GUESTS = { write: 1, scan: 1, filter: 5 };
const CONCURRENCY = { one: 32, thousand: 4, million: 1 };

interface DatasetCell extends Place {
  size: keyof typeof CONCURRENCY;
  work: keyof typeof MIN_GUESTS;
  through: 'command' | 'http' | 'grpc';
}

const CELLS = (['million', 'thousand', 'one'] as const).flatMap((size) =>
  (['write', 'scan', 'filter'] as const).flatMap((work) =>
    (['command', 'http', 'grpc'] as const).map(
      (through): DatasetCell => ({ size, work, through, shape: { name: size }, route: { name: `${work}-${through}` } }),
    ),
  ),
);

/** Something in a sample's size, on which answers are checked, and in the whole size, which is `copies` times that. */
interface Sized<Value> {
  sample: Value;
  whole: Value;
}

/** NDJSON files, and the gateway's datasets of the same records, which both sides read. */
interface Bookings {
  distinct: number;
  copies: number;
  files: Sized<string>;
  folders: Sized<string>;
}

/** One side's jobs, and as NDJSON what it stored or read of the sample. */
interface Trial extends Sized<Job> {
  result: string;
  finish?(): Promise<unknown>;
}

export const datasets: Suite<DatasetCell> = {
  name: 'datasets',
  description: 'Bookings from NDJSON into snappy files in 12 partitions, and back',
  cells: CELLS.filter(({ size, work }) => work !== 'filter' || size === 'million'),
  async start(_cells, settings) {
    const { pace, batchRecords, largeRecords } = settings;
    const sides = await Promise.all([ourSide(), peerSide()]);
    const rivals = new Rivals(settings);
    const coldness = coldnessGauge(0.25);
    const prepared: Partial<Record<DatasetCell['size'], Bookings>> = {};
    let spark: ReturnType<typeof timeSpark> | undefined;

    return async (cell) => {
      const { size, work, through } = cell;
      prepared[size] ??= await prepare(sides[0], { one: 1, thousand: batchRecords, million: largeRecords }[size]);
      const bookings = prepared[size];
      const records = bookings.distinct * bookings.copies;
      const trials: Trial[] = [];
      for (const side of sides) trials.push(await (work === 'write' ? writing : scanning)(side, cell, bookings));
      for (const { result } of trials) check(result, bookings, work);

      const jobs = trials.map(({ whole }) => whole);
      const cold = coldness(cell.route.name) + 0.25;
      const isRepeated = through !== 'command' && size !== 'million';
      if (through !== 'command' && !isRepeated) for (const { sample } of trials) await warmUp(sample, pace, cold);
      const figures = figuresOf(
        await (isRepeated ? measureWarm(jobs, pace, cold) : measureInTurns(jobs, pace)),
        records,
      );
      // Or the gateway would seal its records during a later cell.
      for (const { finish } of trials) await finish?.();

      if (size !== 'million' || through !== 'command') return figures;
      const sparkRate = async (): Promise<number> => {
        spark ??= timeSpark(bookings);
        return records / (await spark)[work];
      };
      figures.rivals = await ratesOf({
        ...(settings.rivals && { fastavro: () => fastavroRate(rivals, bookings, work) }),
        ...(settings.spark && { Spark: sparkRate }),
      });
      return figures;
    };
  },
};

function check(lines: string, { files }: Bookings, work: DatasetCell['work']): void {
  equal(
    sumOfBookings(lines),
    sumOfBookings(readFileSync(files.sample, 'utf8'), MIN_GUESTS[work]),
    'The answers differ',
  );
}

async function prepare(ours: DatasetSide, records: number): Promise<Bookings> {
  const { distinct, copies } = inCopies(records, DISTINCT_BOOKINGS);
  const lines = Buffer.from(bookingLines(distinct));
  const files = { sample: scratchFile(lines), whole: scratchFile(lines, copies) };
  const store = async (file: string): Promise<string> => {
    const folder = await ours.newDataset();
    await send(ours.server.url + ours.write(folder, file, true).http, readFileSync(file), NDJSON);
    await ours.flush(folder);
    return folder;
  };
  return { distinct, copies, files, folders: { sample: await store(files.sample), whole: await store(files.whole) } };
}

async function writing(side: DatasetSide, { size, through }: DatasetCell, bookings: Bookings): Promise<Trial> {
  const { distinct, copies, files } = bookings;
  const isLarge = size === 'million';
  if (through === 'command') {
    const write = (file: string, out = join(scratchFolder(), 'out')) =>
      timeCommand(side.write(out, file, true).command);
    const out = join(scratchFolder(), 'out');
    await write(files.sample, out);
    return { result: await linesIn(out), sample: () => write(files.sample), whole: () => write(files.whole) };
  }

  const { server } = side;
  const folder = await side.newDataset();
  const { http: path, grpc } = side.write(folder, files.sample, isLarge);
  const [lines, concurrency] = [readFileSync(files.sample), CONCURRENCY[size]];
  const payloads = String(lines)
    .split('\n', distinct)
    .map((line) => Buffer.from(line));
  const { load } = await (through === 'http'
    ? httpLoad({ server, path, contentType: NDJSON, concurrency }, lines)
    : grpcLoad(server, { ...grpc, payloads }, { method: datasetService.Write!, messagesPerCall: 1, concurrency }));
  const finish = (): Promise<unknown> => side.flush(folder);
  await finish();
  const trial = { result: await linesIn(folder), sample: loadJob(load), whole: loadJob(load), finish };
  if (!isLarge) return trial;

  const replyBytes = JSON.stringify({ written: distinct * copies, rejected: 0 }).length;
  // One gRPC message cannot hold it all, so there each copy is a call.
  const write = () =>
    through === 'http' ? loadJob({ ...load, bodyFile: files.whole, replyBytes })(1) : trial.sample(copies);
  return { ...trial, whole: () => finish().then(() => timed(() => write().then(finish), server.pid)) };
}

async function scanning(side: DatasetSide, { size, work, through }: DatasetCell, bookings: Bookings): Promise<Trial> {
  const sample = side.scan(bookings.folders.sample, MIN_GUESTS[work]);
  const whole = side.scan(bookings.folders.whole, MIN_GUESTS[work]);
  if (through === 'command') {
    const output = join(scratchFolder(), 'output');
    await timeCommand(sample.command, output);
    const result = readFileSync(output, 'utf8');
    return { result, sample: () => timeCommand(sample.command), whole: () => timeCommand(whole.command) };
  }

  const [{ server }, concurrency, method] = [side, CONCURRENCY[size], datasetService.Read!];
  const first = await (through === 'http'
    ? httpLoad({ server, path: sample.http, concurrency })
    : grpcLoad(server, sample.grpc, { method, messagesPerCall: 1, concurrency }));
  const request =
    through === 'http' ? { path: whole.http } : { bodyFile: grpcBodyFile(method.requestSerialize(whole.grpc)) };
  return {
    result: 'reply' in first ? String(first.reply) : first.payloads.join('\n'),
    sample: loadJob(first.load),
    whole: loadJob({ ...first.load, ...request, replyBytes: bookings.copies * first.load.replyBytes }),
  };
}

async function fastavroRate(rivals: Rivals, bookings: Bookings, work: DatasetCell['work']): Promise<number> {
  const { distinct, files, folders } = bookings;
  const out = scratchFolder();
  const words =
    work === 'write'
      ? ['write_bookings', BOOKING_SCHEMA, files.sample, out]
      : ['scan_bookings', BOOKING_SCHEMA, '/dev/null', folders.sample, String(MIN_GUESTS[work])];
  const checkOutput = async (output: Buffer) =>
    check(work === 'write' ? await linesIn(out) : String(output), bookings, work);
  return distinct * (await rivals.inPython(words, checkOutput));
}

/** Spark does the sample, which is checked and warms it up, and then the whole twice. Its better time counts. */
async function timeSpark(bookings: Bookings): Promise<Record<DatasetCell['work'], number>> {
  const { sample, whole } = bookings.files;
  const runs = [sample, whole, whole].map((file) => [file, scratchFolder()] as const);
  const script = readFileSync(join(RIVALS, 'spark.py'), 'utf8');
  const [, ...rounds] = await runSpark<number[][]>(script, [runs, [MIN_GUESTS.scan, MIN_GUESTS.filter]]);
  for (const work of ['scan', 'filter'] as const) {
    const out = join(runs[0]![1], String(MIN_GUESTS[work]));
    const parts = readdirSync(out).filter((name) => name.startsWith('part-'));
    check(parts.map((name) => readFileSync(join(out, name), 'utf8')).join(''), bookings, work);
  }
  const best = (step: number): number => Math.min(...rounds.map((seconds) => seconds[step]!));
  return { write: best(0), scan: best(1), filter: best(2) };
}
