/**
 * Checksums for the container files that serdegate stores. Avro has none for a header, for a block's count, or for
 * the data of half of its codecs. Ours are one entry of the header, which other readers pass over.
 */
import { crc32 } from 'node:zlib';
import { GatewayError } from '../../base/errors.js';
import { asBuffer } from '../bytes.js';
import type { ByteSource } from '../split/byte-source.js';
import { damaged } from './damaged.js';

export const FORMAT_KEY = 'serdegate.format';
export const CHECKSUMS_KEY = 'serdegate.checksums';
/** The bytes after the header have one CRC-32 for each range of this size. */
export const RANGE_BYTES = 128 * 1024;
/** This is enough for a file of 16 GiB. */
export const MAX_CHECKSUMS_BYTES = 1024 * 1024;

const FORMAT_WITH_CHECKSUMS = '2';
const CRC_DIGITS = 8;

/** The size and the checksums of all that follows a file's header. */
export interface BodyChecksums {
  bytes: number;
  ranges: number[];
}

type Entries = Iterable<readonly [string, Uint8Array]>;

/** Takes in the next bytes of a body. */
export function extendChecksums(body: BodyChecksums, chunk: Uint8Array): void {
  for (let start = 0; start < chunk.length; ) {
    const part = chunk.subarray(start, start + RANGE_BYTES - (body.bytes % RANGE_BYTES));
    const index = Math.floor(body.bytes / RANGE_BYTES);
    body.ranges[index] = crc32(part, body.ranges[index] ?? 0);
    start += part.length;
    body.bytes += part.length;
  }
}

/**
 * A header's entries, between those that protect them and the body. Ours are text, as fastavro requires, and stand apart
 * so that no damaged length can hide both and leave the schema.
 */
export function withChecksums(entries: Entries, sync: Uint8Array, body: BodyChecksums): [string, Uint8Array][] {
  const covered = [[FORMAT_KEY, Buffer.from(FORMAT_WITH_CHECKSUMS)], ...entries] as [string, Uint8Array][];
  const ranges = body.ranges.map(hex).join('');
  const text = [asBuffer(sync).toString('hex'), hex(crcOfEntries(covered)), body.bytes, ranges].join(' ');
  return [...covered, [CHECKSUMS_KEY, Buffer.from(`${hex(crc32(text))} ${text}`)]];
}

/** Checks a header's entries, and gives the checksums of its body if it has any. */
export function readChecksums(entries: ReadonlyMap<string, Buffer>, sync: Buffer): BodyChecksums | undefined {
  const value = entries.get(CHECKSUMS_KEY);
  if (value === undefined) {
    if (entries.get(FORMAT_KEY)?.toString() === FORMAT_WITH_CHECKSUMS) throw wrongChecksum('its header', 0);
    return undefined;
  }
  const [own, ownSync, header, bytes, ranges = ''] = value.toString('latin1').split(' ');
  if (own !== hex(crc32(value.subarray(CRC_DIGITS + 1)))) throw wrongChecksum('its header', 0);
  // Tools that rewrite a file, such as avro-tools, copy its entries but choose a new sync marker.
  if (ownSync !== sync.toString('hex')) return undefined;
  const covered = [...entries].filter(([key]) => key !== CHECKSUMS_KEY);
  if (header !== hex(crcOfEntries(covered))) throw wrongChecksum('its header', 0);
  return { bytes: Number(bytes), ranges: (ranges.match(/.{8}/g) ?? []).map((digits) => Number.parseInt(digits, 16)) };
}

/** Checks a body as it arrives. Blocks that another program has appended to it have no checksums, and pass. */
export class BodyChecker {
  readonly #start: number;
  /** How many bytes of the body have been found right. */
  #checked = 0;

  /** `input` stands at the start of the body. */
  constructor(
    private readonly input: ByteSource,
    private readonly checksums: BodyChecksums,
  ) {
    this.#start = input.offset;
  }

  /** Checks the bytes at hand, and gives them up to the end of the last range that has arrived whole. */
  checkedBytes(): Buffer {
    const { input, checksums } = this;
    const taken = input.offset - this.#start;
    while (this.#checked < checksums.bytes) {
      const end = Math.min(this.#checked + RANGE_BYTES, checksums.bytes);
      if (end - taken > input.bytes.length) {
        if (input.ended) throw this.#cutOff();
        return input.bytes.subarray(0, this.#checked - taken);
      }
      const range = input.bytes.subarray(this.#checked - taken, end - taken);
      if (crc32(range) !== checksums.ranges[this.#checked / RANGE_BYTES]) {
        throw wrongChecksum(`the range of ${range.length} bytes`, this.#start + this.#checked);
      }
      this.#checked = end;
    }
    return input.bytes;
  }

  /** Whether the bytes before this offset in the file have all passed. */
  hasChecked(end: number): boolean {
    return end <= this.#start + this.#checked;
  }

  #cutOff(): GatewayError {
    const offset = this.input.offset + this.input.bytes.length;
    const detail = `the container file has ${offset} of its ${this.#start + this.checksums.bytes} bytes; it was cut off`;
    return new GatewayError('truncated_input', detail, { offset });
  }
}

function crcOfEntries(entries: Entries): number {
  let crc = 0;
  for (const [key, value] of entries) crc = crc32(`${key} ${asBuffer(value).toString('latin1')} `, crc);
  return crc;
}

function hex(crc: number): string {
  return crc.toString(16).padStart(CRC_DIGITS, '0');
}

function wrongChecksum(what: string, offset: number): GatewayError {
  return damaged(`${what} fails its checksum`, offset);
}
