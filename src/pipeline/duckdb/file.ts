import { type FileHandle, open } from 'node:fs/promises';
import { allocate, giveUp } from '../memory.js';
import { SEGMENT_BYTES } from '../split/byte-source.js';
import { cannotSpool, openNamelessFile } from '../spool.js';

/** A file that DuckDB reaches by its descriptor. So a temporary one needs no name, and no name is taken for a glob. */
export class DuckDbFile {
  private constructor(private readonly handle: FileHandle) {}

  static async at(path: string): Promise<DuckDbFile> {
    return new DuckDbFile(await open(path));
  }

  /** The system frees it once it is closed, however the process ends. */
  static async temporary(folder?: string, content?: AsyncIterable<Uint8Array>): Promise<DuckDbFile> {
    const fail = (cause: unknown): Promise<never> => Promise.reject(cannotSpool(cause));
    const handle = await openNamelessFile(folder).catch(fail);
    try {
      for await (const chunk of content ?? []) await handle.writeFile(chunk).catch(fail);
      return new DuckDbFile(handle);
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  get path(): string {
    return `/dev/fd/${this.handle.fd}`;
  }

  /** Only Linux has it. */
  get pathForChild(): string {
    return `/proc/${process.pid}/fd/${this.handle.fd}`;
  }

  /** Reads all of it, and then closes it. */
  async *drain(): AsyncGenerator<Buffer> {
    try {
      for (let position = 0; ; ) {
        const { buffer, bytesRead } = await this.handle.read(allocate(SEGMENT_BYTES), 0, SEGMENT_BYTES, position);
        if (bytesRead === 0) return;
        position += bytesRead;
        yield giveUp(buffer.subarray(0, bytesRead));
      }
    } finally {
      await this.close();
    }
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
