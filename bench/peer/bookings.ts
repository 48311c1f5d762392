import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { avroType } from './avro-types.js';
import { readSchema } from './codec.js';
import { blockDecoder, blockEncoder } from './container.js';
import { parseLines } from './json.js';
import { readFile, runsOf } from './stream.js';

const DAY_MS = 86_400_000;
const SCHEMA = { folder: 'examples/schemas', file: 'booking.avsc' };
// Dates and instants are converted by hand, which is quicker than by logical types.
const type = avroType(SCHEMA);
const syncMarker = randomBytes(16);

interface Blocks {
  encoder: ReturnType<typeof blockEncoder>;
  chunks: Buffer[];
}

/** Writes bookings into a snappy file for each year and month, with avsc's streams. */
export class BookingFolder {
  private readonly files = new Map<string, FileHandle>();
  private months = new Map<string, Blocks>();
  private lastCommit = Promise.resolve();
  private nextCommit?: Promise<void>;

  constructor(private readonly path: string) {}

  write(value: object): void {
    const booking = value as { check_in: string | number; created_at: string | number };
    const month = (booking.check_in as string).slice(0, 7);
    booking.check_in = Date.parse(booking.check_in as string) / DAY_MS;
    booking.created_at = Date.parse(booking.created_at as string) * 1000;
    (this.months.get(month) ?? this.begin(month)).encoder.write(booking);
  }

  /** Writes NDJSON durably, and returns the number of records. */
  async writeAll(input: Buffer | Readable): Promise<number> {
    let written = 0;
    const write = (booking: object): void => {
      this.write(booking);
      written++;
    };
    if (Buffer.isBuffer(input)) parseLines(input, write);
    else for await (const run of runsOf(input, 'json')) parseLines(run, write);
    await this.commit();
    return written;
  }

  /** Resolves once all that was written is on disk. Writes that come during one commit share the next. */
  commit(): Promise<void> {
    this.nextCommit ??= this.lastCommit = this.lastCommit.then(async () => {
      const { months } = this;
      [this.months, this.nextCommit] = [new Map(), undefined];
      await Promise.all(Array.from(months, ([month, blocks]) => this.append(month, blocks)));
    });
    return this.nextCommit;
  }

  private begin(month: string): Blocks {
    const chunks: Buffer[] = [];
    const encoder = blockEncoder(type, { writeHeader: false, syncMarker }).on('data', (chunk) => chunks.push(chunk));
    this.months.set(month, { encoder, chunks });
    return { encoder, chunks };
  }

  private async append(month: string, { encoder, chunks }: Blocks): Promise<void> {
    await once(encoder.end(), 'end');
    if (!this.files.has(month)) {
      const partition = join(this.path, `year=${month.slice(0, 4)}`, `month=${Number(month.slice(5))}`);
      mkdirSync(partition, { recursive: true });
      this.files.set(month, await open(join(partition, 'part.avro'), 'w'));
      chunks.unshift(blockEncoder(JSON.parse(readSchema(SCHEMA)), { writeHeader: true, syncMarker }).read());
    }
    const file = this.files.get(month)!;
    await file.writev(chunks);
    await file.datasync();
  }
}

/** Gives each booking of a folder that has at least `minGuests` as JSON, with its partition's columns. */
export async function scanBookings(folder: string, minGuests: number, emit: (json: string) => void): Promise<void> {
  for (const path of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    const [, year, month] = /^year=(\d+)\/month=(\d+)\/[^.].*\.avro$/.exec(path) ?? [];
    if (year === undefined) continue;
    const partition = `,"year":${year},"month":${month}}`;
    const decoder = readFile(join(folder, path)).pipe(blockDecoder(type));
    decoder.on('data', (booking) => {
      if (booking.guests < minGuests) return;
      booking.check_in = new Date(booking.check_in * DAY_MS).toISOString().slice(0, 10);
      booking.created_at = new Date(booking.created_at / 1000).toISOString();
      emit(JSON.stringify(booking).slice(0, -1) + partition);
    });
    await once(decoder, 'end');
  }
}

/** `scanBookings` as NDJSON, in pieces of about 64 KiB. */
export async function printBookings(folder: string, minGuests: number, print: (text: string) => void): Promise<void> {
  let text = '';
  await scanBookings(folder, minGuests, (json) => {
    text += `${json}\n`;
    if (text.length < 65_536) return;
    print(text);
    text = '';
  });
  print(text);
}
