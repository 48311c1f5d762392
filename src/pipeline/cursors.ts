import { GatewayError, type Problem } from '../base/errors.js';
import { type Limits, limitExceeded } from '../base/limits.js';
import type { Reader } from '../codec/plan.js';
import { loadInput, readNextRecord, readRecord, skipJsonValue } from '../codec/transcode.js';
import { bomLength, CARRIAGE_RETURN, LINE_FEED, lineEndOf, skipSpace, zigzagBytes } from './bytes.js';
import type { Block } from './container/format.js';
import type { BlockSegment, JsonSegment, MessageSegment, Segment } from './job.js';

const COMMA = 0x2c;
const WINDOW_BYTES = 1024 * 1024;

/** Steps through the records of one segment. */
export interface Cursor {
  /** The current record with its framing is `bytes` from `start` to `end`. `end` holds once it is read or passed. */
  bytes: Uint8Array;
  start: number;
  end: number;
  /** Its index in a list of payloads. */
  index: number;
  /** Which of the segment's frames it has. */
  frame: number;
  /** Moves to the next record. False at the end. */
  advance(): boolean;
  /** Puts the record on the codec's tape. With no reader it only checks that the record is not known to be bad. */
  read(reader: Reader | undefined): void;
  /** Finds the end of a record that failed. False when nothing after it can be told apart. */
  pass(): boolean;
  /** Turns an offset that the codec gave into one in the input. */
  locate(offset: number | undefined): number;
  /** What is left, from the current record on. */
  rest(): Segment | undefined;
}

export class MessageCursor implements Cursor {
  bytes: Uint8Array;
  start = 0;
  end = 0;
  index = 0;
  frame = 0;
  #current: number;
  #loaded = false;
  // Segments and frames come in many shapes, so what each record needs of them is kept here.
  readonly #bounds: ArrayLike<number>;
  readonly #frameOf: Uint32Array | undefined;
  readonly #refused: Map<number, Problem> | undefined;
  readonly #firstRecord: number;
  #describedFrame = -1;
  #prefixLength = 0;
  #isBareBytes = false;
  #mayHaveBom = false;

  constructor(private readonly segment: MessageSegment) {
    this.bytes = segment.bytes;
    this.#current = segment.next - 1;
    this.#bounds = segment.bounds;
    this.#frameOf = segment.frameOf;
    this.#refused = segment.refused;
    this.#firstRecord = segment.firstRecord ?? 0;
  }

  advance(): boolean {
    const bounds = this.#bounds;
    const current = ++this.#current;
    if (2 * current >= bounds.length) return false;
    this.start = bounds[2 * current]!;
    this.end = bounds[2 * current + 1]!;
    this.index = this.#firstRecord + current;
    if (this.#frameOf !== undefined) this.frame = this.#frameOf[current]!;
    return true;
  }

  read(reader: Reader | undefined): void {
    if (this.#refused?.has(this.#current)) throw GatewayError.from(this.#refused.get(this.#current)!);
    if (reader === undefined) return;
    if (this.frame !== this.#describedFrame) this.#describeFrame();
    let start = this.start + this.#prefixLength;
    if (this.#isBareBytes) {
      this.#readBareBytes(reader, start);
      return;
    }
    if (!this.#loaded) loadInput(this.bytes);
    this.#loaded = true;
    if (this.#mayHaveBom && start + 3 <= this.end) start += bomLength(this.bytes, start);
    readRecord(reader, start, this.end);
  }

  #describeFrame(): void {
    const frame = this.segment.frames?.[this.frame];
    this.#describedFrame = this.frame;
    this.#prefixLength = frame?.prefixLength ?? 0;
    this.#isBareBytes = frame?.bareBytes ?? false;
    this.#mayHaveBom = frame?.binding.source.format === 'json';
  }

  #readBareBytes(reader: Reader, start: number): void {
    const record = Buffer.concat([Buffer.from(zigzagBytes(this.end - start)), this.bytes.subarray(start, this.end)]);
    loadInput(record);
    this.#loaded = false;
    readRecord(reader, 0, record.length);
  }

  pass(): boolean {
    return true;
  }

  locate(offset = this.start): number {
    return offset + (this.segment.offset ?? -this.start);
  }

  rest(): Segment | undefined {
    return 2 * this.#current < this.segment.bounds.length ? { ...this.segment, next: this.#current } : undefined;
  }
}

export class JsonCursor implements Cursor {
  bytes: Uint8Array;
  start = 0;
  end = 0;
  index = 0;
  frame = 0;
  readonly #inArray: boolean;
  /** Where the next record is looked for. */
  #next: number;
  #afterComma = false;
  #lineEnd: number | undefined = undefined;

  constructor(private readonly segment: JsonSegment) {
    this.bytes = segment.bytes;
    this.#inArray = segment.layout === 'json-elements';
    this.#next = segment.next;
    loadInput(this.bytes);
  }

  advance(): boolean {
    const { bytes } = this;
    // Files that were joined together bring their byte order marks with them.
    const lineStart = this.#inArray ? this.#next : this.#next + bomLength(bytes, this.#next);
    this.start = skipSpace(bytes, lineStart, bytes.length);
    return this.start < bytes.length || this.#afterComma;
  }

  read(reader: Reader | undefined): void {
    if (this.start === this.bytes.length) throw danglingComma(this.start);
    this.#endAt(readNextRecord(reader!, this.start, this.bytes.length));
  }

  #endAt(end: number): void {
    const { bytes } = this;
    let position = skipSpace(bytes, end, bytes.length);
    if (this.#inArray) {
      this.#afterComma = position < bytes.length;
      if (this.#afterComma && bytes[position++] !== COMMA)
        throw expected('a comma or the end of the array', position - 1);
    } else if (position < bytes.length && !hasLineEnd(bytes, this.start, position)) {
      throw expected('the end of the line after a record', position);
    }
    this.end = end;
    this.#next = position;
  }

  pass(): boolean {
    if (this.#next > this.start) return true;
    try {
      this.#endAt(skipJsonValue(this.start, this.bytes.length));
      return true;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
    }
    if (this.#inArray) return false;
    this.#lineEnd ??= lineEndOf(this.bytes);
    const lineEnd = this.bytes.indexOf(this.#lineEnd, this.start);
    this.#next = lineEnd < 0 ? this.bytes.length : lineEnd;
    this.end = this.bytes[this.#next - 1] === CARRIAGE_RETURN ? this.#next - 1 : this.#next;
    return true;
  }

  locate(offset = this.start): number {
    return this.segment.offset + offset;
  }

  rest(): Segment | undefined {
    return this.start < this.bytes.length ? { ...this.segment, next: this.start } : undefined;
  }
}

/** Whether a line ends in the white space before `position`. */
function hasLineEnd(bytes: Uint8Array, start: number, position: number): boolean {
  for (let before = position - 1; before > start && bytes[before]! <= 0x20; before--) {
    if (bytes[before] === LINE_FEED || bytes[before] === CARRIAGE_RETURN) return true;
  }
  return false;
}

function expected(what: string, offset: number): GatewayError {
  return new GatewayError('malformed_json', `expected ${what}`, { offset });
}

export function danglingComma(offset: number): GatewayError {
  return expected('a record on each side of a comma in the array', offset);
}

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
        const detail = `a block holds ${this.bytes.length - this.end} bytes more than its records take`;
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
  pass(): boolean {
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
