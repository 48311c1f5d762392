import { checkOutput, putWord, state, viewOf, wordAt } from '../arena.js';
import { maskOf } from '../literal.js';
import { writeBytes } from '../transcode.js';
import { HEADER_BYTES, MAX_INLINE_BYTES, STRING_BYTES } from './chunk.js';

const FIRST_CAPACITY = 64;
const FIRST_HEAP_WORDS = 256;
/** From here on, a native copy beats the loop. */
const NATIVE_COPY_BYTES = 128;
const EMPTY: DataView = new DataView(new ArrayBuffer(0));
const NO_WORDS: Int32Array = new Int32Array(0);

const MAX_SPARE_BYTES = 4 * 1024 * 1024;

/** By length. Each pass grows its buffers anew, and that garbage would bring on full collections. */
const spares = new Map<number, ArrayBuffer[]>();
let spareBytes = 0;

function takeMemory(length: number): ArrayBuffer {
  const spare = spares.get(length)?.pop();
  if (spare !== undefined) spareBytes -= length;
  return spare ?? new ArrayBuffer(length);
}

function giveBack({ buffer, byteLength }: ArrayBufferView): void {
  if (byteLength === 0 || spareBytes + byteLength > MAX_SPARE_BYTES) return;
  if (!spares.has(byteLength)) spares.set(byteLength, []);
  spares.get(byteLength)!.push(buffer as ArrayBuffer);
  spareBytes += byteLength;
}

/** What the buffers of one tree have allocated. */
export interface Usage {
  bytes: number;
}

/** One column's part of a chunk. */
export class ColumnBuffer {
  count = 0;
  data = EMPTY;
  /** The same memory as `data`. */
  words = NO_WORDS;
  private capacity = 0;
  private validity = EMPTY;
  private hasNulls = false;
  private heap = NO_WORDS;
  /** In words. */
  private heapTop = 0;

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
    const { words, validity, width } = this;
    const index = this.count - 1;
    validity.setUint8(index >> 3, validity.getUint8(index >> 3) & ~(1 << (index & 7)));
    this.hasNulls = true;
    // DuckDB may look at the length of a string or a list that is null.
    if (width === STRING_BYTES) for (let word = 0; word < 4; word++) words[(at >> 2) + word] = 0;
  }

  /** Adds a span of the arena as a string. */
  addSpan(start: number, end: number): void {
    const at = this.add() >> 2;
    const { words } = this;
    const length = (end - start) | 0;
    words[at] = length;
    words[at + 1] = wordAt(start) & maskOf(length);
    if (length <= MAX_INLINE_BYTES) {
      words[at + 2] = wordAt(start + 4) & maskOf(length - 4);
      words[at + 3] = wordAt(start + 8) & maskOf(length - 8);
      return;
    }
    const top = this.heapTop;
    const whole = length >> 2;
    if (top + whole >= this.heap.length) this.growHeap(top + whole + 1);
    const { heap } = this;
    if (length >= NATIVE_COPY_BYTES) new Uint8Array(heap.buffer).set(viewOf(start, end), 4 * top);
    else for (let word = 0; word < whole; word++) heap[top + word] = wordAt(start + 4 * word);
    // Zeros fill the last word, so that the heap as a whole is UTF-8.
    heap[top + whole] = wordAt(start + 4 * whole) & maskOf(length & 3);
    words[at + 2] = 4 * top;
    this.heapTop = top + ((length + 3) >> 2);
  }

  /** Moves the values to the codec's output. */
  flush(): void {
    const { count, validity } = this;
    const parts = [
      new Uint8Array(validity.buffer, 0, this.hasNulls ? 8 * Math.ceil(count / 64) : 0),
      new Uint8Array(this.data.buffer, 0, count * this.width),
      new Uint8Array(this.heap.buffer, 0, 4 * this.heapTop),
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

  /** Ends its use. */
  release(): void {
    for (const part of [this.data, this.validity, this.heap]) giveBack(part);
  }

  private grow(): void {
    this.capacity = Math.max(FIRST_CAPACITY, 2 * this.capacity);
    this.data = new DataView(this.enlarged(this.data, this.capacity * this.width, 0));
    this.words = new Int32Array(this.data.buffer);
    this.validity = new DataView(this.enlarged(this.validity, this.capacity / 8, 0xff));
  }

  private growHeap(neededWords: number): void {
    const words = Math.max(2 ** Math.ceil(Math.log2(neededWords)), FIRST_HEAP_WORDS);
    this.heap = new Int32Array(this.enlarged(this.heap, 4 * words, 0));
  }

  private enlarged(old: ArrayBufferView, length: number, filler: number): ArrayBuffer {
    this.usage.bytes += length - old.byteLength;
    // Doubling leaves up to half of the room unused.
    checkOutput(state.outputTop + this.usage.bytes / 2);
    const memory = new Uint8Array(takeMemory(length));
    if (filler !== 0) memory.fill(filler);
    memory.set(new Uint8Array(old.buffer));
    giveBack(old);
    return memory.buffer;
  }
}
