import { GatewayError } from '../../base/errors.js';
import { counted } from '../../base/hints.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import type { Reader } from '../../codec/plan.js';
import { loadInput, readNextRecord } from '../../codec/transcode.js';
import type { Block } from '../container/format.js';
import type { BlockSegment, Segment } from '../job.js';
import type { Cursor } from './cursor.js';

const WINDOW_BYTES = 1024 * 1024;

/** Reads blocks up to the first that is still compressed. A large one goes through the codec a window at a time. */
export class BlockCursor implements Cursor {
  bytes: Uint8Array = new Uint8Array(0);
  start = 0;
  end = 0;
  index = 0;
  frame = 0;
  #nextBlock = 0;
  #offset = 0;
  /** Records of the block that are yet to be read. */
  #left = 0;
  #windowStart = 0;
  #windowEnd = 0;
  #wasRead = false;

  constructor(
    private readonly segment: BlockSegment,
    private readonly limits: Limits,
  ) {}

  advance(): boolean {
    this.#wasRead = false;
    while (this.#left === 0) {
      if (this.end < this.bytes.length) {
        const detail = `a block holds ${counted(this.bytes.length - this.end, 'byte')} more than its records take`;
        throw new GatewayError('trailing_bytes', detail);
      }
      const block = this.segment.blocks[this.#nextBlock];
      if (block?.compression !== 'uncompressed') return false;
      this.#nextBlock++;
      this.#enter(block);
    }
    this.start = this.end;
    return true;
  }

  #enter({ bytes, count, offset }: Block): void {
    this.bytes = bytes;
    this.#left = count;
    this.#offset = offset;
    this.start = this.end = 0;
    if (count > bytes.length + this.limits.maxRecordBytes) {
      throw limitExceeded(`a block of ${count} records in ${bytes.length} bytes`, 'maxRecordBytes', this.limits);
    }
    this.#load(WINDOW_BYTES);
  }

  #load(length: number): void {
    this.#windowStart = this.start;
    this.#windowEnd = Math.min(this.start + length, this.bytes.length);
    loadInput(this.bytes.subarray(this.#windowStart, this.#windowEnd));
  }

  read(reader: Reader | undefined): void {
    for (;;) {
      const base = this.#windowStart;
      try {
        this.end = base + readNextRecord(reader!, this.start - base, this.#windowEnd - base);
        break;
      } catch (error) {
        if ((error as GatewayError).code !== 'truncated_input' || this.#windowEnd === this.bytes.length) throw error;
        const { maxRecordBytes } = this.limits;
        const tried = this.#windowEnd - this.start;
        if (tried > maxRecordBytes) throw limitExceeded('a record', 'maxRecordBytes', this.limits);
        this.#load(Math.max(WINDOW_BYTES, Math.min(4 * tried, maxRecordBytes + 1)));
      }
    }
    this.#left--;
    this.#wasRead = true;
  }

  /** Nothing marks where an Avro record ends, so only one that was read to its end can be passed. */
  skip(): boolean {
    return this.#wasRead;
  }

  locate(): number {
    return this.#offset;
  }

  rest(): Segment | undefined {
    const blocks = this.segment.blocks.slice(this.#nextBlock);
    if (this.#left > 0) {
      const bytes = this.bytes.subarray(this.start);
      blocks.unshift({ bytes, count: this.#left, compression: 'uncompressed', offset: this.#offset });
    }
    return blocks.length > 0 ? { layout: 'blocks', blocks } : undefined;
  }
}
