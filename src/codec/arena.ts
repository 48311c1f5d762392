/**
 * The codec's memory, one per thread. It is reserved once and in constants, so that V8 folds addresses and lengths into
 * the machine code; pages that are never touched cost nothing.
 *
 * `bytes` holds the input, then scratch space, then the output, so a span is two positions wherever its bytes lie.
 *
 * `tape` holds one record as slots of four words. A slot's index points at its value:
 *
 *     slot + PRESENT 1 or 0, for a field of a Protobuf message
 *     slot + BRANCH  the branch of a union, whose value shares the slot
 *     slot, slot + 1 integer, boolean, enum: low and high word (an Avro enum's index, a Protobuf enum's number)
 *                    float, double: `doubles[slot >> 1]`
 *                    string, bytes, fixed: start and end in `bytes`
 *                    record: the slot of its first field, with the others behind it
 *                    array, map: the slot of its first item, and the count. A map's item is a key slot and a value slot
 *
 * Numbers in an array have the two words of their value and nothing else.
 */
import { DEFAULT_LIMITS, LIMIT_CEILINGS } from '../base/limits.js';
import { limitFault } from './fault.js';

const MIB = 1024 * 1024;

export const MAX_INPUT_BYTES = LIMIT_CEILINGS.maxRecordBytes + MIB;
export const SCRATCH_START = MAX_INPUT_BYTES + MIB;
export const SCRATCH_END = SCRATCH_START + 160 * MIB;
// Scratch space is checked after each write, none of which is longer than the input.
export const OUTPUT_START = SCRATCH_END + MAX_INPUT_BYTES + MIB;
export const OUTPUT_END = OUTPUT_START + 400 * MIB;
// Output is checked after each field, whose name is no longer than a schema.
const OUTPUT_SLACK = 64 * MIB;
export const TAPE_WORDS = 128 * MIB;

function reserve(length: number): ArrayBuffer {
  try {
    return new ArrayBuffer(length);
  } catch (cause) {
    const cure = 'lift `ulimit -v`, and bound what it really uses with the memory setting';
    throw new Error(`cannot reserve 1.4 GB of address space, which each thread needs; ${cure}`, { cause });
  }
}

const BYTES_END = OUTPUT_END + OUTPUT_SLACK;
// It is one buffer, since each of this size sets off garbage collections.
const memory = reserve(BYTES_END + 4 * TAPE_WORDS);
// With a prototype of its own, it has a shape that nothing else changes, which V8 need not check after each call.
export const bytes: Buffer = Object.setPrototypeOf(Buffer.from(memory, 0, BYTES_END), Object.create(Buffer.prototype));
export const view = new DataView(memory, 0, BYTES_END);
export const tape = new Int32Array(memory, BYTES_END);
export const doubles = new Float64Array(memory, BYTES_END);

export const PRESENT = -2;
export const BRANCH = -1;
export const HEADER_WORDS = 2;
export const SLOT_WORDS = 4;
export const NUMBER_WORDS = 2;
export const ENTRY_WORDS = 8;

/** Never written: it reads as zero, as an empty string and as an empty list. */
export const ZERO_SLOT = 2;
/** For a value that is used at once: a length, a tag, a key. */
export const TEMP_SLOT = 6;
export const ROOT_SLOT = 10;
export const TAPE_START = 12;

/** Below these, a loop beats the cost of calling into native code. */
const NATIVE_COPY_BYTES = 96;
const NATIVE_FILL_WORDS = 256;
const FIRST_LIST_CAPACITY = 4;

/** The bits of `state.losses`. */
export const enum Loss {
  /** A value was rounded, cut or replaced. */
  Value = 1,
  /** A Protobuf message's unknown fields were dropped, which the caller may have asked for. */
  UnknownFields = 2,
  /** The last resolution left something out, even a field that the target does not want. It is not counted. */
  Unresolved = 4,
  /** The reader met an unknown Protobuf field, and kept it. That is no loss yet. */
  HasUnknownFields = 8,
}

/** What changes from record to record. */
export const state = {
  /** Where the record's input ends. */
  end: 0,
  /** Whether more input may follow `end`. */
  isOpenEnded: false,
  tapeTop: TAPE_START,
  tapeLimit: 0,
  scratchTop: SCRATCH_START,
  scratchLimit: 0,
  outputTop: OUTPUT_START,
  outputLimit: 0,
  depthLeft: 0,
  /** What is left for work that the record's size does not bound: items of no bytes, and looking ahead in JSON. */
  emptyItemsLeft: 0,
  lookaheadLeft: 0,
  /** What the record has lost since it began to be read. */
  losses: 0,
  limits: DEFAULT_LIMITS,
};

export function noteLoss(loss: Loss): void {
  'use inline';
  state.losses |= loss;
}

export function wordAt(position: number): number {
  'use inline';
  return view.getInt32(position, true);
}

export function putWord(position: number, word: number): void {
  'use inline';
  view.setInt32(position, word, true);
}

function doubleAt(position: number): number {
  'use inline';
  return view.getFloat64(position, true);
}

export function putDouble(position: number, value: number): void {
  'use inline';
  view.setFloat64(position, value, true);
}

/** How many bytes of a word come before the first whose top bit is set in `marks`. */
export function bytesBefore(marks: number): number {
  'use inline';
  return (31 - Math.clz32(marks & (~marks + 1))) >> 3;
}

export function descend(): void {
  'use inline';
  if (--state.depthLeft < 0) throw limitFault('nesting', 'maxDepth');
}

export function ascend(): void {
  'use inline';
  state.depthLeft++;
}

function claimTape(words: number): number {
  'use inline';
  const top = state.tapeTop;
  if (words > state.tapeLimit - top) throw limitFault('the memory that this record needs', 'maxRecordBytes');
  state.tapeTop = top + words;
  return top;
}

/** Room for slots or list items. Returns the first one. */
export function allocate(words: number): number {
  'use inline';
  const top = claimTape(HEADER_WORDS + words);
  return top + HEADER_WORDS;
}

/** Room for slots, each marked absent. */
export function allocateAbsent(words: number): number {
  'use inline';
  const first = allocate(words);
  if (words >= NATIVE_FILL_WORDS) tape.fill(0, first + PRESENT, first + words);
  else for (let mark = first + PRESENT, end = mark + words; mark < end; mark += SLOT_WORDS) tape[mark] = 0;
  return first;
}

/** Adds items to the list in `list`, and returns the slot of the first. Capacity doubles, so the count implies it. */
export function appendItems(list: number, itemWords: number, added: number): number {
  'use inline';
  const count = tape[list + 1]!;
  if (count + added > capacityFor(count)) growList(list, itemWords, capacityFor(count + added));
  tape[list + 1] = count + added;
  return tape[list]! + count * itemWords;
}

export function appendItem(list: number, itemWords: number): number {
  'use inline';
  const count = tape[list + 1]!;
  const isFull = (count & ((count - 1) | (FIRST_LIST_CAPACITY - 1))) === 0;
  if (isFull) growList(list, itemWords, count === 0 ? FIRST_LIST_CAPACITY : 2 * count);
  tape[list + 1] = count + 1;
  return tape[list]! + count * itemWords;
}

function capacityFor(count: number): number {
  'use inline';
  return count === 0 ? 0 : 1 << (32 - Math.clz32((count - 1) | (FIRST_LIST_CAPACITY - 1)));
}

function growList(list: number, itemWords: number, capacity: number): void {
  const first = tape[list]!;
  const count = tape[list + 1]!;
  const heldWords = capacityFor(count) * itemWords;
  if (count > 0 && first + heldWords === state.tapeTop) {
    claimTape(capacity * itemWords - heldWords);
    return;
  }
  const moved = allocate(capacity * itemWords);
  if (count > 0)
    for (let word = -HEADER_WORDS; word < count * itemWords; word++) tape[moved + word] = tape[first + word]!;
  tape[list] = moved;
}

export function setWords(slot: number, low: number, high: number): void {
  'use inline';
  tape[slot] = low;
  tape[slot + 1] = high;
}

export function copyWords(from: number, to: number): void {
  'use inline';
  tape[to] = tape[from]!;
  tape[to + 1] = tape[from + 1]!;
}

/** Makes bytes just written to scratch space the value of `slot`. A zero follows them, so that scanners stop there. */
export function keepScratch(slot: number, start: number, end: number): void {
  'use inline';
  if (end > state.scratchLimit) throw limitFault('the memory that this record needs', 'maxRecordBytes');
  bytes[end] = 0;
  state.scratchTop = end + 1;
  setWords(slot, start, end);
}

/** Makes `text` the value of `slot`. For rare values only, since it takes a string. */
export function keepText(slot: number, text: string): void {
  keepScratch(slot, state.scratchTop, state.scratchTop + bytes.write(text, state.scratchTop));
}

/** The string in `slot`. For errors and rare values only. */
export function textOf(slot: number): string {
  return bytes.toString('utf8', tape[slot], tape[slot + 1]);
}

/** Refuses output that would pass the record's limit by reaching `position`. */
export function checkOutput(position: number): void {
  'use inline';
  if (position > state.outputLimit) throw limitFault('the output of this record', 'maxRecordBytes');
}

/**
 * Copies a span to `out` and returns where it ends there. May overwrite up to 16 bytes past that. The two may overlap if
 * `out` comes first.
 */
export function copyBytes(start: number, end: number, out: number): number {
  'use inline';
  const length = end - start;
  // Most strings take one round, so that the processor foresees the loop's end.
  let done = 0;
  do {
    const first = doubleAt(start + done);
    const second = doubleAt(start + done + 8);
    // The bits of a NaN might change on their way through a number.
    // biome-ignore lint/suspicious/noSelfCompare: `Number.isNaN` is a call until V8 has optimised the loop.
    if (length >= NATIVE_COPY_BYTES || first !== first || second !== second) {
      // What is done may have overwritten the start of the span.
      return copyNatively(start + done, end, out + done) | 0;
    }
    putDouble(out + done, first);
    putDouble(out + done + 8, second);
    done += 16;
  } while (done < length);
  return out + length;
}

function copyNatively(start: number, end: number, out: number): number {
  if (end - start >= NATIVE_COPY_BYTES) checkOutput(out + end - start);
  bytes.copyWithin(out, start, end);
  return out + end - start;
}

/** A view of part of the arena, for native calls. Cheaper to make than a Buffer. */
export function viewOf(start: number, end: number): Uint8Array {
  return new Uint8Array(memory, start, end - start);
}
