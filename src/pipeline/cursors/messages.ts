import { GatewayError, type Problem } from '../../base/errors.js';
import type { Reader } from '../../codec/plan.js';
import { loadInput, readRecord } from '../../codec/transcode.js';
import { bomLength, zigzagBytes } from '../bytes.js';
import type { MessageSegment, Segment } from '../job.js';
import type { Cursor } from './cursor.js';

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

  skip(): boolean {
    return true;
  }

  locate(offset = this.start): number {
    return offset + (this.segment.offset ?? -this.start);
  }

  rest(): Segment | undefined {
    return 2 * this.#current < this.segment.bounds.length ? { ...this.segment, next: this.#current } : undefined;
  }
}
