/** The clients of the mixed load. Each does one thing, and says what came of it. */
import { randomBytes } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { Agent, request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { bookingLines } from './bookings.js';
import { send } from './load.js';
import type { Server } from './processes.js';
import { Random } from './random.js';

/** A status, or what became of the connection. */
export type Outcome = string;

export interface Target {
  url: string;
  port: number;
  /** Records whose write got 200. */
  acknowledged: number;
  /** A stream watches this folder. */
  folder: string;
  /** Records that have been put there. */
  delivered: number;
}

interface Client {
  count: number;
  pauseMs?: number;
  act(target: Target, ending: AbortSignal): Promise<Outcome>;
}

const PATIENCE_MS = 60_000;
const STALL_MS = 20_000;
const BATCH_RECORDS = 9000;
const TO_AVRO = '/v1/to_avro?subject=booking';
const READ = '/v1/datasets/large/records';
const DOCUMENTS = '/v1/datasets/documents/records';
const writeTo = (name: string): string =>
  `/v1/datasets/${name}/records?subject=booking&partitionBy=year(check_in),month(check_in)`;

const agent = new Agent({ keepAlive: true });
const random = new Random(19);
const one = Buffer.from(bookingLines(1));
const batch = Buffer.from(bookingLines(BATCH_RECORDS));
const large = Buffer.concat(Array(30).fill(batch));
const manyIds = Array.from({ length: 2000 }, (_, index) => 7 * index).join();
const wideFields = Array.from({ length: 200 }, (_, at) => ({ name: `f${at}`, type: ['null', 'int'], default: null }));
const wideSchema = { type: 'array', items: { type: 'record', name: 'Wide', fields: wideFields } };
const emptyItems = Buffer.from(`{"items":[${Array(400_000).fill('{}')}]}`);
const QUERIES = [
  'SELECT guests, count(*), sum(amount) FROM large GROUP BY guests',
  'SELECT * FROM large ORDER BY amount DESC LIMIT 10',
  // This takes all the memory that a query may have.
  'SELECT * FROM large ORDER BY amount',
  'SELECT count(DISTINCT booking_id) FROM large WHERE month = 3',
];
const BAD_REQUESTS: [string, Buffer, Record<string, string>?][] = [
  [TO_AVRO, batch.subarray(0, 500_001)],
  [TO_AVRO, Buffer.alloc(100_000, '[')],
  [TO_AVRO, gzipSync(batch).subarray(0, 1000), { 'content-encoding': 'gzip' }],
  [TO_AVRO, gzipSync(Buffer.alloc(100_000_000, '"')), { 'content-encoding': 'gzip' }],
  [writeTo('written'), Buffer.concat([batch, Buffer.from('{"booking_id":"x"}')])],
  ['/v1/from_avro?subject=booking&framing=raw', Buffer.from(random.bytes(200))],
];

function call({ port }: Target, path: string, body?: Buffer, headers = {}): Promise<Outcome> {
  return new Promise((resolve) => {
    const fail = (error: NodeJS.ErrnoException): void => resolve(String(error.code));
    const signal = AbortSignal.timeout(PATIENCE_MS);
    request({ host: '127.0.0.1', port, path, method: body ? 'POST' : 'GET', agent, headers, signal }, (reply) => {
      reply.on('error', fail).on('end', () => resolve(String(reply.statusCode)));
      reply.resume();
    })
      .on('error', fail)
      .end(body);
  });
}

async function write(target: Target, body: Buffer, records: number): Promise<Outcome> {
  const outcome = await call(target, writeTo('written'), body);
  if (outcome === '200') target.acknowledged += records;
  return outcome;
}

async function deliver(target: Target): Promise<Outcome> {
  const hidden = join(target.folder, '.next');
  await writeFile(hidden, batch);
  await rename(hidden, join(target.folder, `${target.delivered}.ndjson`));
  target.delivered += BATCH_RECORDS;
  return 'delivered';
}

/** Sends a request's head, takes only the first bytes of its reply, and leaves when `linger` has ended. */
async function misbehave({ port }: Target, head: string, linger: (socket: Socket) => Promise<unknown>) {
  let outcome = 'left';
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  socket.once('data', (bytes) => {
    const status = bytes.toString('latin1', 9, 12);
    if (status === '200') socket.pause();
    else outcome = status;
  });
  socket.write(`${head}\r\nhost: localhost\r\n\r\n`);
  await linger(socket).catch(() => {});
  socket.destroy();
  return outcome;
}

const stall = (signal: AbortSignal): Promise<void> =>
  setTimeout(random.int(0.5 * STALL_MS, STALL_MS), undefined, { signal });

export const CLIENTS: Record<string, Client> = {
  small: { count: 2, pauseMs: 20, act: (target) => call(target, TO_AVRO, one) },
  batches: { count: 4, act: (target) => call(target, TO_AVRO, batch) },
  'large-batches': { count: 1, pauseMs: 1000, act: (target) => call(target, TO_AVRO, large) },
  writes: { count: 16, pauseMs: 500, act: (target) => write(target, batch, BATCH_RECORDS) },
  'small-writes': { count: 2, pauseMs: 50, act: (target) => write(target, one, 1) },
  'large-writes': { count: 1, pauseMs: 5000, act: (target) => write(target, large, 30 * BATCH_RECORDS) },
  files: { count: 1, pauseMs: 1000, act: deliver },
  reads: { count: 2, pauseMs: 500, act: (target) => call(target, READ) },
  parquet: { count: 1, pauseMs: 2000, act: (target) => call(target, `${READ}?to=parquet`) },
  'large-rows': { count: 1, pauseMs: 2000, act: (target) => call(target, `${DOCUMENTS}?to=parquet`) },
  'small-reads': { count: 1, pauseMs: 100, act: (target) => call(target, '/v1/datasets/small/records') },
  'long-filters': {
    count: 1,
    pauseMs: 1000,
    act: (target) => call(target, `${READ}?filter=booking_id+IN+(${manyIds})`),
  },
  sql: {
    count: 2,
    pauseMs: 1000,
    act: (target) => call(target, '/v1/sql', Buffer.from(JSON.stringify({ query: random.pick(QUERIES) }))),
  },
  'stalled-readers': {
    count: 48,
    act: (target, ending) => misbehave(target, `GET ${READ} HTTP/1.1`, () => stall(ending)),
  },
  'stalled-uploads': {
    count: 8,
    act: (target, ending) =>
      misbehave(target, `POST ${TO_AVRO} HTTP/1.1\r\ncontent-length: ${batch.length}`, (socket) => {
        socket.write(batch.subarray(0, -1));
        return stall(ending);
      }),
  },
  'slow-uploads': {
    count: 12,
    act: (target, signal) =>
      misbehave(target, `POST ${TO_AVRO} HTTP/1.1\r\ncontent-length: 16000000`, async (socket) => {
        for (let sent = 0; socket.writable && sent < 200_000; sent += 1000) {
          socket.write(large.subarray(sent, sent + 1000));
          await setTimeout(500, undefined, { signal });
        }
      }),
  },
  'wide-records': { count: 4, pauseMs: 2000, act: (target) => call(target, '/v1/to_avro?subject=wide', emptyItems) },
  'bad-input': { count: 2, pauseMs: 200, act: (target) => call(target, ...random.pick(BAD_REQUESTS)) },
};

/** Stores what the clients read: 603,000 rows in one dataset, 20 of 3 MB in another, and one in a third. */
export async function prepare({ url }: Server, folder: string): Promise<Target> {
  const schema = JSON.stringify({ type: 'record', name: 'Items', fields: [{ name: 'items', type: wideSchema }] });
  await send(`${url}/subjects/wide/versions`, Buffer.from(JSON.stringify({ schema })));
  await send(url + writeTo('large'), Buffer.concat(Array(67).fill(batch)));
  const document = { type: 'record', name: 'Document', fields: [{ name: 'text', type: 'string' }] };
  await send(`${url}/subjects/document/versions`, Buffer.from(JSON.stringify({ schema: JSON.stringify(document) })));
  for (let row = 0; row < 20; row++) {
    const text = randomBytes(1_500_000).toString('hex');
    await send(`${url}${DOCUMENTS}?subject=document`, Buffer.from(JSON.stringify({ text })));
  }
  for (const name of ['small', 'written']) await send(url + writeTo(name), one);
  return { url, port: Number(new URL(url).port), acknowledged: 1, folder, delivered: 0 };
}

/** Counts the rows that a read gives, which does not rely on the catalog's own counts. */
export async function storedRecords({ url }: Target, dataset: string): Promise<number> {
  agent.destroy();
  const reply = await fetch(`${url}/v1/datasets/${dataset}/records?columns=guests`);
  if (!reply.ok) throw new Error(`The last read failed: ${await reply.text()}`);
  let lines = 0;
  for await (const chunk of reply.body!) for (const byte of chunk) if (byte === 10) lines++;
  return lines;
}
