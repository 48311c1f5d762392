/** Messages that are each compressed by themselves. */

import { unzipSync, type Zlib } from 'node:zlib';
import type { Sequence } from '../../base/eager.js';
import { GatewayError, isInputFault, type Problem } from '../../base/errors.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import type { MessageSegment } from '../job.js';
import type { BoundSegment } from '../run.js';
import { tooLargeRequest } from './body.js';
import { SEGMENT_BYTES } from './byte-source.js';
import { FRAMING_ALLOWANCE, packPayloads, payloadAt } from './payloads.js';

type Decompress = (message: Buffer, limits: Limits) => Buffer;
export type BoundMessages = BoundSegment & { segment: MessageSegment };

/** A copy of a message in which the zlib or gzip stream from `start` on is inflated. That stops at the limit. */
export function inflateAfter(message: Buffer, start: number, limits: Limits): Buffer {
  const compressed = message.subarray(start);
  let inflated: { buffer: Buffer; engine: Zlib };
  try {
    const maxOutputLength = limits.maxRecordBytes + FRAMING_ALLOWANCE;
    const chunkSize = Math.min(Math.max(8 * compressed.length, 256), SEGMENT_BYTES);
    inflated = unzipSync(compressed, { maxOutputLength, chunkSize, info: true }) as never;
  } catch (cause) {
    if (cause instanceof RangeError) throw limitExceeded('a decompressed record', 'maxRecordBytes', limits);
    const detail = `the message is marked as compressed, but is not zlib or gzip: ${(cause as Error).message}`;
    throw new GatewayError('malformed_binary', detail);
  }
  if (inflated.engine.bytesWritten < compressed.length) {
    throw new GatewayError('trailing_bytes', 'bytes are left after the compressed record');
  }
  return Buffer.concat([message.subarray(0, start), inflated.buffer]);
}

/** Cuts segments anew as their messages grow, so that memory stays at one segment. A rejection keeps the original bytes. */
export function* decompressed(
  segments: Sequence<MessageSegment>,
  decompress: Decompress,
  limits: Limits,
): Sequence<BoundMessages> {
  let totalBytes = 0;
  for (const original of segments) {
    if (original instanceof Promise) {
      yield original;
      continue;
    }
    for (let first = 0; 2 * first < original.bounds.length; ) {
      const { bound, grownBytes } = decompressFrom(original, first, decompress, limits);
      totalBytes += grownBytes;
      if (totalBytes > limits.maxRequestBytes) throw tooLargeRequest(limits);
      first += bound.segment.bounds.length / 2;
      yield bound;
    }
  }
}

function decompressFrom(
  original: MessageSegment,
  first: number,
  decompress: Decompress,
  limits: Limits,
): { bound: BoundMessages; grownBytes: number } {
  const payloads = { bytes: original.bytes, bounds: original.bounds as Uint32Array };
  const messages: Buffer[] = [];
  let refused: Map<number, Problem> | undefined;
  let grownBytes = 0;
  for (let index = first; 2 * index < payloads.bounds.length && grownBytes < SEGMENT_BYTES; index++) {
    const message = payloadAt(payloads, index);
    let plain = message;
    let problem = original.refused?.get(index);
    try {
      if (problem === undefined) plain = decompress(message, limits);
    } catch (error) {
      if (!isInputFault(error)) throw error;
      problem = error.toProblem();
      // It was inflated up to the limit, which took as long as any record of that size.
      if (error.code === 'limit_exceeded') grownBytes += limits.maxRecordBytes;
    }
    if (problem !== undefined) {
      refused ??= new Map();
      refused.set(messages.length, problem);
    }
    if (plain !== message) grownBytes += plain.length;
    messages.push(plain);
  }
  if (first === 0 && grownBytes === 0) return { bound: { segment: { ...original, refused } }, grownBytes };
  const firstRecord = (original.firstRecord ?? 0) + first;
  const bound: BoundMessages = {
    segment: { layout: 'messages', ...packPayloads(messages), next: 0, refused, firstRecord },
    explain(rejection, index) {
      rejection.payload &&= new Uint8Array(payloadAt(payloads, first + index));
    },
  };
  return { bound, grownBytes };
}
