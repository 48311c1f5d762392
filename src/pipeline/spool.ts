import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { GatewayError } from '../base/errors.js';
import { scaledToMemory } from '../base/memory-bounds.js';
import { asBuffer } from './bytes.js';
import { allocate, concatenate, giveUp, recycle } from './memory.js';

export const spoolMemoryBytes = (): number => scaledToMemory(8 * 1024 * 1024);
const READ_BYTES = 512 * 1024;

export interface SpoolOptions {
  /** Names the file in place of the folder, and it keeps that name: the caller renames or removes it. */
  path?: string;
  maxMemoryBytes?: number;
  /** The writer has no more use for what it writes, so that memory can be used again. */
  ownsChunks?: boolean;
}

/** The file loses its name before anything is written to it, so the system frees it however the process ends. */
export async function openNamelessFile(folder = tmpdir()): Promise<FileHandle> {
  const path = join(folder, `serdegate-${randomUUID()}.spool`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

export function cannotSpool(cause: unknown): GatewayError {
  const reason = (cause as NodeJS.ErrnoException).code ?? 'a write failed';
  return new GatewayError('storage_unavailable', `a large output could not be spooled to disk (${reason})`, { cause });
}

/** Holds output until it is known to be complete: in memory, and past a few megabytes in a file with no name. */
export class Spool {
  byteLength = 0;
  #chunks: Uint8Array[] = [];
  #file?: FileHandle;

  constructor(
    private readonly folder?: string,
    private readonly options: SpoolOptions = {},
  ) {}

  /** Await each write before the next. It returns nothing while the bytes stay in memory. */
  write(bytes: Uint8Array): Promise<void> | undefined {
    this.#chunks.push(bytes);
    this.byteLength += bytes.length;
    return this.byteLength > (this.options.maxMemoryBytes ?? spoolMemoryBytes()) ? this.#flush() : undefined;
  }

  async #flush(): Promise<void> {
    try {
      const { path } = this.options;
      this.#file ??= await (path === undefined ? openNamelessFile(this.folder) : open(path, 'wx+', 0o600));
      for (const chunk of this.#chunks.splice(0)) {
        // `writeFile` would wait for the event loop after every 512 KiB.
        for (let done = 0; done < chunk.length; ) done += (await this.#file.write(chunk, done)).bytesWritten;
        this.#drop(chunk);
      }
    } catch (cause) {
      throw cannotSpool(cause);
    }
  }

  /** All that was written. A stream frees the file when it ends or is destroyed. */
  finish(): Buffer | Readable {
    if (this.#file !== undefined) return this.#stream();
    if (this.#chunks.length !== 1) {
      const whole = concatenate(this.#chunks);
      for (const chunk of this.#chunks.splice(0, Infinity, whole)) this.#drop(chunk);
    }
    return asBuffer(this.#chunks[0]!);
  }

  #drop(chunk: Uint8Array): void {
    if (this.options.ownsChunks) recycle(chunk);
  }

  #stream(): Readable {
    const stream = Readable.from(this.parts(READ_BYTES), { objectMode: false, highWaterMark: 0 });
    return stream.once('close', () => this.discard().catch(() => {}));
  }

  /** A part of what was written, once the writing is over. */
  async read(start: number, length: number): Promise<Uint8Array> {
    if (this.#file === undefined) return (this.finish() as Buffer).subarray(start, start + length);
    const { buffer, bytesRead } = await this.#file.read(allocate(length), 0, length, start);
    if (bytesRead < length) throw new GatewayError('storage_unavailable', 'a spool file could not be read back');
    return buffer;
  }

  /** All that was written, in parts. Unlike `finish`, it can be called again. */
  async *parts(length: number): AsyncGenerator<Buffer> {
    for (let start = 0; start < this.byteLength; start += length) {
      const part = asBuffer(await this.read(start, Math.min(length, this.byteLength - start)));
      yield this.#file === undefined ? part : giveUp(part);
    }
  }

  async discard(): Promise<void> {
    this.#chunks = [];
    await this.#file?.close();
  }
}
