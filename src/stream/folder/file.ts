import type { Stats } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { MAX_HEADER_BYTES } from '../../codec/csv/scanner.js';
import type { Body } from '../../gateway/convert/contract.js';
import { formOf } from '../../gateway/convert/form.js';
import { labelOf } from '../../gateway/convert/label.js';
import type { WriteOptions } from '../../gateway/datasets/options.js';
import { bufferPool } from '../../pipeline/buffer-pool.js';
import { LINE_FEED } from '../../pipeline/bytes.js';
import { isContainer, SYNC_BYTES } from '../../pipeline/container/format.js';
import { readHeader } from '../../pipeline/container/read.js';
import { isGzip, utf16Encoding } from '../../pipeline/split/body.js';
import { ByteSource, SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { PositionMoved } from '../checkpoint.js';

const CARRIAGE_RETURN = 0x0d;

/** Changes whenever a file does. Unlike the time of modification, a copy cannot preserve it. */
export function stampOf({ size, ctimeMs }: Stats): string {
  return `${size} ${ctimeMs}`;
}

export interface FileOptions {
  limits: Limits;
  /** The stream's options, which may say what format its files are in. */
  reading?: WriteOptions;
}

/** One state of a watched file. If it turns out to have changed, reading it throws PositionMoved. */
export class WatchedFile {
  /** The CRC-32 of its bytes, as far as they have been read. */
  checksum = 0;

  private constructor(
    private readonly handle: FileHandle,
    private readonly path: string,
    private readonly stats: Stats,
    private readonly options: FileOptions,
  ) {}

  static async use<Result>(
    path: string,
    stats: Stats,
    options: FileOptions,
    work: (file: WatchedFile) => Promise<Result>,
  ): Promise<Result> {
    let handle: FileHandle | undefined;
    try {
      handle = await open(path);
      const file = new WatchedFile(handle, path, stats, options);
      await file.requireUnchanged();
      return await work(file);
    } catch (cause) {
      const { code, syscall, message } = cause as NodeJS.ErrnoException;
      if (syscall === undefined) throw cause;
      if (code === 'ENOENT') throw new PositionMoved();
      if (code === 'EACCES') throw new GatewayError('invalid_value', 'the file cannot be read: permission denied');
      throw new GatewayError('storage_unavailable', `${path} cannot be read: ${message}`);
    } finally {
      await handle?.close();
    }
  }

  /** Whether it ends where a writer may have finished, rather than inside a record. */
  async seemsComplete(): Promise<boolean> {
    const { size } = this.stats;
    const [head, tail] = [await this.read(0, SYNC_BYTES), await this.read(size - SYNC_BYTES, size)];
    if (isContainer(head)) return tail.equals((await this.containerHeader())?.subarray(-SYNC_BYTES) ?? head);
    const end = tail.toString('latin1').replaceAll('\0', '');
    return isGzip(head) || end.endsWith('\n') || (!this.isTable(head) && /[}\]]$/.test(end));
  }

  /** Of its first `length` bytes. It tells a file that has grown, or was only touched, from one that was changed. */
  async checksumOf(length: number): Promise<number> {
    for await (const _ of this.chunks(0, length));
    return this.checksum;
  }

  /** Its records from `start` on, behind its header. `checksum` is that of the bytes before them. */
  async body(start: number, checksum: number): Promise<Body> {
    const header = start === 0 ? undefined : await this.headerFor(start);
    this.checksum = checksum;
    return { bytes: this.chunks(start, this.stats.size, header), name: this.path };
  }

  /** How many lines `body` repeats before those from `start` on. */
  async repeatedLines(start: number): Promise<number> {
    const head = await this.tableHead(start);
    if (!head?.length) return 0;
    const { LINE_END } = await import('../../pipeline/csv/split.js');
    const lines = head.toString('latin1').split(LINE_END);
    return lines.length - (lines.at(-1) === '' ? 1 : 0);
  }

  private async headerFor(start: number): Promise<Buffer | undefined> {
    const head = await this.read(0, Math.min(start + 2, MAX_HEADER_BYTES));
    if (isContainer(head)) return this.containerHeader();
    const [last] = await this.read(start - 1, start);
    const [next] = await this.read(start, start + 1);
    const isBetweenLines = last === LINE_FEED || next === LINE_FEED || next === CARRIAGE_RETURN;
    const isEncoded = isGzip(head) || utf16Encoding(head) !== undefined;
    if (isEncoded || !isBetweenLines) {
      const risk = isEncoded
        ? ''
        : '; it was taken in the middle of a line, so its last stored record may be cut short';
      const detail = `the file grew after it was taken, and cannot be read on from byte ${start}${risk}; write files under a name that starts with a dot and then rename them, or raise settleTime`;
      throw new GatewayError('file_changed', detail);
    }
    return this.tableHead(start);
  }

  /** The first lines of those before `start`. Only the reader can tell the header, and how numbers and dates are spelt. */
  private async tableHead(start: number): Promise<Buffer | undefined> {
    const head = await this.read(0, Math.min(start, MAX_HEADER_BYTES));
    if (!this.isTable(head)) return undefined;
    if (head.length === start) return head;
    return head.subarray(0, Math.max(head.lastIndexOf(LINE_FEED), head.lastIndexOf(CARRIAGE_RETURN)) + 1);
  }

  /** Whether it is text whose rows mean nothing without the header above them. */
  private isTable(head: Buffer): boolean {
    const { reading = {} } = this.options;
    const { format } = formOf(reading, labelOf({ name: this.path }), reading.inferSchema ? 'infer' : 'store', head);
    return format?.hasMessages === false;
  }

  private async containerHeader(): Promise<Buffer | undefined> {
    const input = new ByteSource(this.chunks(0, this.stats.size));
    try {
      await readHeader(input, this.options.limits);
    } catch (error) {
      if (error instanceof GatewayError) return undefined;
      throw error;
    }
    return this.read(0, input.offset);
  }

  private async *chunks(start: number, end: number, header?: Buffer): AsyncGenerator<Buffer> {
    if (header) yield header;
    if (start === 0) this.checksum = 0;
    for (let at = start; at < end; at += SEGMENT_BYTES) {
      const chunk = await this.read(at, Math.min(at + SEGMENT_BYTES, end));
      this.checksum = crc32(chunk, this.checksum);
      yield bufferPool.handOver(chunk);
    }
    await this.requireUnchanged();
  }

  private async read(from: number, end: number): Promise<Buffer> {
    const start = Math.max(0, from);
    const buffer = bufferPool.take(end - start);
    const { bytesRead } = await this.handle.read(buffer, 0, buffer.length, start);
    return buffer.subarray(0, bytesRead);
  }

  private async requireUnchanged(): Promise<void> {
    if (stampOf(await this.handle.stat()) !== stampOf(this.stats)) throw new PositionMoved();
  }
}
