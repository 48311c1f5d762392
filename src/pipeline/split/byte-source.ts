import { asBuffer } from '../bytes.js';
import { concatenate, giveUp, hasOwnMemory, recycle, release } from '../memory.js';

/** About what is cut off at a time: enough to dwarf the cost of a message to a thread, and little to hold in memory. */
export const SEGMENT_BYTES = 512 * 1024;

/** Messages are sorted by schema on the main thread, and bad ones explained there, so a segment holds only so many. */
export const SEGMENT_MESSAGES = 8192;

/** An input that is read from the front, whether it is all in memory or still arriving. Its owner closes a stream. */
export class ByteSource {
  /** What has arrived and is not yet taken. */
  bytes: Buffer;
  /** Where `bytes` start in the input. */
  offset = 0;
  #chunks?: AsyncIterator<Uint8Array>;
  /** Whether `bytes` lie in memory that nobody else sees. */
  #owned: boolean;
  /** What the last `take` moved. As long as that is `bytes` itself, no view of it has been handed out. */
  #leftOver?: Buffer;

  constructor(input: Uint8Array | AsyncIterable<Uint8Array>, isDisposable = false) {
    this.#owned = isDisposable && input instanceof Uint8Array && hasOwnMemory(input);
    if (input instanceof Uint8Array) {
      this.bytes = asBuffer(input);
    } else {
      this.bytes = Buffer.alloc(0);
      this.#chunks = input[Symbol.asyncIterator]();
    }
  }

  /** Nothing follows `bytes`. */
  get ended(): boolean {
    return this.#chunks === undefined;
  }

  /** Whether the memory of `bytes` may be released once they are taken. */
  get isOwned(): boolean {
    return this.#owned;
  }

  /** Reads until `length` bytes are at hand or the input ends. */
  async fill(length: number): Promise<void> {
    const chunks: Uint8Array[] = [this.bytes];
    let total = this.bytes.length;
    while (this.#chunks !== undefined && total < length) {
      const next = await this.#chunks.next();
      if (next.done) {
        this.#chunks = undefined;
      } else {
        chunks.push(next.value);
        total += next.value.length;
      }
    }
    if (chunks.length === 1) return;
    this.bytes = concatenate(chunks);
    this.#owned = hasOwnMemory(this.bytes);
    if (chunks[0] === this.#leftOver) recycle(this.#leftOver!);
    for (const chunk of chunks.slice(1)) release(chunk);
  }

  skip(length: number): void {
    this.bytes = this.bytes.subarray(length);
    this.offset += length;
  }

  /** Cuts off the first bytes. Unless much more is at hand, their memory is given up with them and the rest moves. */
  take(length: number): Buffer {
    const taken = this.bytes.subarray(0, length);
    this.skip(length);
    this.#owned &&= this.bytes.length <= 4 * length;
    if (this.#owned) {
      giveUp(new Uint8Array(taken.buffer));
      this.bytes = this.#leftOver = concatenate([this.bytes]);
      this.#owned = hasOwnMemory(this.bytes);
    }
    return taken;
  }

  /** All that is left, in chunks of at most `chunkBytes`. */
  async *rest(chunkBytes: number): AsyncGenerator<Buffer> {
    for (await this.fill(1); this.bytes.length > 0; await this.fill(1)) {
      const chunk = this.bytes.subarray(0, chunkBytes);
      this.skip(chunk.length);
      yield chunk;
    }
  }
}
