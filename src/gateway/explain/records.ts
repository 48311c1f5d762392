/** Some records of an input, cut out by the cursors that a conversion uses. */

import { setImmediate } from 'node:timers/promises';
import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError, type Problem } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { CodecOptions } from '../../codec/plan.js';
import { compileReader, compileValidatedWriter, compileWriter } from '../../codec/plan.js';
import { rewindOutput, viewOutput, writeRecord } from '../../codec/transcode.js';
import { decompress } from '../../pipeline/container/compression.js';
import { type Binding, type Frame, optionsFor, type RecordSource, type Segment } from '../../pipeline/job.js';
import { openCursor } from '../../pipeline/record-loop.js';
import type { BoundSegment } from '../../pipeline/run.js';
import type { ResolvedSource, Segmenter } from '../convert/contract.js';
import { inTurn } from '../convert/open.js';

/** No further record is taken once those before it are this large. */
export const MAX_EXPLAINED_BYTES = 1024 * 1024;

export interface FoundRecord {
  /** Its place in the input. */
  index: number;
  /** With its framing. */
  bytes: Buffer;
  /** Absent when the framing was refused. */
  source?: ResolvedSource;
  frame?: Frame;
  problem?: Problem;
  /** A row of CSV that failed, and so is still as it came. */
  isRow: boolean;
}

export class RecordFinder {
  readonly records: FoundRecord[] = [];
  /** How many blocks of a container were reached. */
  blockCount = 0;
  /** Whether the input goes on after the records. */
  hasMore = false;
  private byteCount = 0;
  private index = 0;

  constructor(
    private readonly codec: CodecOptions,
    private readonly first: number,
    private readonly limit: number,
    private readonly signal?: Cancellation,
  ) {}

  async search(input: Segmenter): Promise<void> {
    const segments = inTurn(await input.segments((source) => ({ source, targets: [] })));
    for await (const bound of Symbol.asyncIterator in segments ? segments : [segments]) {
      for await (const segment of this.readable(bound, this.codec.limits)) {
        if (!this.take(segment, bound)) return;
      }
      if (this.hasMore) return;
      // Records are passed over on the main thread, where other requests must get their turn.
      await setImmediate();
      this.signal?.throwIfAborted();
    }
  }

  private async *readable({ segment }: BoundSegment, limits: Limits): AsyncGenerator<Segment> {
    if (segment.layout !== 'blocks') return yield segment;
    for (const block of segment.blocks) {
      if (this.index < this.first && this.index + block.count <= this.first) {
        this.index += block.count;
        continue;
      }
      // Blocks of no records would otherwise go on without bound.
      this.hasMore = this.isFull || this.blockCount >= this.limit;
      if (this.hasMore) return;
      this.blockCount++;
      const bytes = await decompress(block.compression, block.bytes, limits, this.signal);
      yield { layout: 'blocks', blocks: [{ ...block, bytes, compression: 'uncompressed' }] };
    }
  }

  private get isFull(): boolean {
    return this.records.length >= this.limit || this.byteCount >= MAX_EXPLAINED_BYTES;
  }

  /** The record on the tape as JSON, which can be explained by itself. */
  private printRecord(source: RecordSource): Buffer {
    rewindOutput(0);
    const { type, jsonSchema } = source;
    const options = optionsFor(source, this.codec);
    writeRecord(
      jsonSchema
        ? compileValidatedWriter(type, undefined, jsonSchema, options)
        : compileWriter('json', type, type, options),
    );
    return Buffer.from(viewOutput());
  }

  /** Returns whether to go on. */
  private take(segment: Segment, bound: BoundSegment): boolean {
    const cursor = openCursor(segment, this.codec.limits);
    const messages = segment.layout === 'messages' ? segment : undefined;
    for (let index = 0; cursor.advance(); index++, this.index++) {
      this.hasMore = this.isFull;
      if (this.hasMore) return false;
      const isPassed = this.index < this.first;
      // Only in a container does a record have to be read to find its end.
      if (isPassed && segment.layout !== 'blocks' && cursor.skip()) continue;
      const frame = messages?.refused?.has(index) ? undefined : messages?.frames?.[cursor.frame];
      const binding: Binding | undefined = bound.binding ?? frame?.binding;
      const source = binding?.source;
      const rejection: { problem?: Problem } = {};
      let canGoOn = true;
      let json: Buffer | undefined;
      try {
        cursor.read(source && compileReader(source.format, source.type, optionsFor(source, this.codec)));
        if (source && cursor.needsHeader) json = this.printRecord(source);
      } catch (error) {
        if (!(error instanceof GatewayError)) throw error;
        rejection.problem = { ...error.toProblem(), detail: cursor.describe?.(error) ?? error.detail };
        bound.explain?.(rejection as { problem: Problem }, index);
        canGoOn = cursor.skip();
      }
      if (isPassed && canGoOn) continue;
      const end = canGoOn ? cursor.end : cursor.start + this.codec.limits.maxRecordBytes;
      const bytes = json ?? Buffer.from(cursor.bytes.subarray(cursor.start, end));
      this.records.push({
        index: this.index,
        bytes,
        source,
        frame,
        isRow: !json && !!cursor.needsHeader,
        ...rejection,
      });
      this.byteCount += bytes.length;
      if (!canGoOn) return false;
    }
    return true;
  }
}
