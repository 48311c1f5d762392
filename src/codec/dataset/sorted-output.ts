import { scaledToMemory } from '../../base/memory-bounds.js';
import { OUTPUT_START, state, wordAt } from '../arena.js';

/** Copies into `held` run in whole words, so they may pass their end by this much. */
const SLACK_BYTES = 4;
const FIRST_BYTES = 4096;
/** A larger buffer is released after its pass, so that one huge record does not keep memory in use. */
const MAX_KEPT_BYTES = 8 * 1024 * 1024;

// These buffers are reused like the arena, since a thread sorts one pass at a time.
let held = new DataView(new ArrayBuffer(FIRST_BYTES));
/** The bucket and the end of each record. */
let records = new Int32Array(FIRST_BYTES);

/** Records in the order of their buckets: bucket `i` has `counts[i]` of them, and its bytes end at `ends[i]`. */
export interface SortedRecords {
  bytes: Uint8Array;
  counts: Int32Array;
  ends: Int32Array;
}

/** Takes records out of the codec's output as they are written, and sorts them into buckets at the end. */
export class SortedOutput {
  heldBytes = 0;
  private words = 0;
  /** The buffer's size is kept here, since asking its view takes a call. */
  private capacity = held.byteLength;

  /** Moves all that follows the first `outputLength` bytes of the output into a bucket, as one record. */
  take(outputLength: number, bucket: number): void {
    const start = OUTPUT_START + outputLength;
    const length = state.outputTop - start;
    const { heldBytes: at, words } = this;
    if (at + length + SLACK_BYTES > this.capacity || words === records.length) this.capacity = grow(at + length, words);
    const target = held;
    for (let done = 0; done < length; done += 4) target.setInt32(at + done, wordAt(start + done), true);
    state.outputTop = start;
    this.heldBytes = at + length;
    records[words] = bucket;
    records[words + 1] = at + length;
    this.words = words + 2;
  }

  /** `bytes` is as long as `heldBytes`. */
  finish(buckets: number, bytes: Uint8Array): SortedRecords {
    const { heldBytes, words } = this;
    const sorted = { bytes, counts: new Int32Array(buckets), ends: new Int32Array(buckets) };
    if (buckets === 1) {
      bytes.set(new Uint8Array(held.buffer, 0, heldBytes));
      sorted.counts[0] = words / 2;
      sorted.ends[0] = heldBytes;
    } else {
      measure(words, sorted.counts, sorted.ends);
      scatter(words, new DataView(bytes.buffer, bytes.byteOffset, heldBytes), sorted.ends);
    }
    if (held.byteLength > scaledToMemory(MAX_KEPT_BYTES)) held = new DataView(new ArrayBuffer(FIRST_BYTES));
    return sorted;
  }
}

/** Returns the capacity of `held`. */
function grow(bytes: number, words: number): number {
  if (words === records.length) {
    const larger = new Int32Array(2 * words);
    larger.set(records);
    records = larger;
  }
  if (bytes + SLACK_BYTES > held.byteLength) {
    const larger = new Uint8Array(Math.max(bytes + SLACK_BYTES, 2 * held.byteLength));
    larger.set(new Uint8Array(held.buffer));
    held = new DataView(larger.buffer);
  }
  return held.byteLength;
}

/** Counts each bucket's records, and finds where its bytes start. */
function measure(words: number, counts: Int32Array, starts: Int32Array): void {
  const list = records;
  for (let index = 0, from = 0; index < words; index += 2) {
    const bucket = list[index]!;
    counts[bucket]!++;
    starts[bucket]! += list[index + 1]! - from;
    from = list[index + 1]!;
  }
  for (let bucket = 0, total = 0; bucket < starts.length; bucket++) {
    const size = starts[bucket]!;
    starts[bucket] = total;
    total += size;
  }
}

/** Each bucket's cursor moves from its start to its end. */
function scatter(words: number, target: DataView, cursors: Int32Array): void {
  const [source, list] = [held, records];
  for (let index = 0, from = 0; index < words; index += 2) {
    const bucket = list[index]!;
    const end = list[index + 1]!;
    let to = cursors[bucket]!;
    for (; from + 4 <= end; from += 4, to += 4) target.setInt32(to, source.getInt32(from, true), true);
    for (; from < end; from++, to++) target.setUint8(to, source.getUint8(from));
    cursors[bucket] = to;
  }
}
