import { checkOutput, putWord, state, viewOf, wordAt } from '../arena.js';
import { maskOf } from '../literal.js';
import { writeBytes } from '../transcode.js';
import { HEADER_BYTES, MAX_INLINE_BYTES, STRING_BYTES } from './chunk.js';

const FIRST_CAPACITY = 64;
/** From here on, a native copy beats the loop. */
const NATIVE_COPY_BYTES = 128;
const EMPTY: DataView = new DataView(new ArrayBuffer(0));

/** What the buffers of one tree have allocated. */
export interface Usage {
  bytes: number;
}

/** One column's part of a chunk. */
export class ColumnBuffer {
  count = 0;
  data = EMPTY;
  private capacity = 0;
  private validity = EMPTY;
  private hasNulls = false;
  private heap = EMPTY;
  private heapTop = 0;
  private heapCapacity = 0;

  constructor(
    /** The bytes of one value. */
    readonly width: number,
    private readonly usage: Usage,
  ) {}

  /** Adds a value, and returns where in `data` it is to be written. */
  add(): number {
    if (this.count === this.capacity) this.grow();
    return this.count++ * this.width;
  }

  addNull(): void {
    const at = this.add();
    const { data, validity, width } = this;
    const index = this.count - 1;
    validity.setUint8(index >> 3, validity.getUint8(index >> 3) & ~(1 << (index & 7)));
    this.hasNulls = true;
    // DuckDB may look at the length of a string or a list that is null.
    if (width === STRING_BYTES) for (let word = 0; word < width; word += 4) data.setInt32(at + word, 0);
  }

  /** Adds a span of the arena as a string. */
  addSpan(start: number, end: number): void {
    const at = this.add();
    const { data } = this;
    const length = end - start;
    data.setInt32(at, length, true);
    data.setInt32(at + 4, wordAt(start) & maskOf(length), true);
    if (length <= MAX_INLINE_BYTES) {
      data.setInt32(at + 8, wordAt(start + 4) & maskOf(length - 4), true);
      data.setInt32(at + 12, wordAt(start + 8) & maskOf(length - 8), true);
      return;
    }
    const top = this.heapTop;
    if (top + length + 4 > this.heapCapacity) this.growHeap(top + length + 4);
    const { heap } = this;
    if (length >= NATIVE_COPY_BYTES) new Uint8Array(heap.buffer).set(viewOf(start, end), top);
    else for (let done = 0; done < length; done += 4) heap.setInt32(top + done, wordAt(start + done), true);
    data.setInt32(at + 8, top, true);
    this.heapTop = top + length;
  }

  /** Moves the values to the codec's output. */
  flush(): void {
    const { count, validity } = this;
    const parts = [
      new Uint8Array(validity.buffer, 0, this.hasNulls ? 8 * Math.ceil(count / 64) : 0),
      new Uint8Array(this.data.buffer, 0, count * this.width),
      new Uint8Array(this.heap.buffer, 0, this.heapTop),
    ];
    const header = state.outputTop;
    state.outputTop += HEADER_BYTES;
    putWord(header, count);
    for (const [index, part] of parts.entries()) {
      putWord(header + 4 + 4 * index, part.length);
      writeBytes(part);
    }
    parts[0]!.fill(0xff);
    this.count = this.heapTop = 0;
    this.hasNulls = false;
  }

  private grow(): void {
    this.capacity = Math.max(FIRST_CAPACITY, 2 * this.capacity);
    this.data = this.enlarged(this.data, this.capacity * this.width, 0);
    this.validity = this.enlarged(this.validity, this.capacity / 8, 0xff);
  }

  private growHeap(needed: number): void {
    this.heapCapacity = Math.max(needed, 2 * this.heapCapacity, FIRST_CAPACITY * STRING_BYTES);
    this.heap = this.enlarged(this.heap, this.heapCapacity, 0);
  }

  private enlarged(old: DataView, length: number, filler: number): DataView {
    this.usage.bytes += length - old.byteLength;
    // Doubling leaves up to half of the room unused.
    checkOutput(state.outputTop + this.usage.bytes / 2);
    const memory = new Uint8Array(length);
    if (filler !== 0) memory.fill(filler);
    memory.set(new Uint8Array(old.buffer));
    return new DataView(memory.buffer);
  }
}
