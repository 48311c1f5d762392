import { setImmediate } from 'node:timers/promises';
import type { Cancellation } from '../base/cancellation.js';
import { GatewayError } from '../base/errors.js';
import { sumOf } from '../base/lists.js';
import { isQuick } from './container/compression.js';
import type { Batch, Binding, Job, Rejection, Segment } from './job.js';
import { release, spare } from './memory.js';
import type { Stretch } from './record-loop.js';
import { runStretch } from './stretch.js';
import { TASKS_PER_THREAD } from './threads/courier.js';
import { belongsOnThread, MAX_INLINE_BYTES } from './threads/placement.js';
import { runOnThread, THREAD_COUNT } from './threads/pool.js';

/** Making an error takes as long as converting this many bytes. */
const REJECTION_WEIGHT = 2048;
const MAX_PIECES_AHEAD = THREAD_COUNT * TASKS_PER_THREAD + 2;

/** A segment, with what only the main thread knows of it. */
export interface Piece {
  segment: Segment;
  /** For all its records. A segment of messages may bring `frames` instead. */
  binding?: Binding;
  /** Adds what the segment's maker knows, such as a file name. `index` counts records within the piece. */
  explain?(rejection: Rejection, index: number): void;
}

interface Running {
  piece: Piece;
  stretch: Stretch | Promise<Stretch>;
}

/** The work in a segment, as bytes of plain input. */
function weigh(segment: Segment): number {
  if (segment.layout === 'messages' || segment.layout === 'csv')
    return segment.bytes.length + REJECTION_WEIGHT * (segment.refused?.size ?? 0);
  if (segment.layout !== 'blocks') return segment.bytes.length;
  let weight = 0;
  for (const { bytes, compression } of segment.blocks) {
    if (!isQuick(compression, bytes.length)) return Number.POSITIVE_INFINITY;
    weight += compression === 'uncompressed' ? bytes.length : 3 * bytes.length;
  }
  return weight;
}

/** A large block stays in memory, decompressed, until the last of its stretches has run. */
function keptBytes({ rest }: Stretch): number {
  return rest?.layout === 'blocks' ? sumOf(rest.blocks, ({ bytes }) => bytes.length) + (rest.room ?? 0) : 0;
}

function bytesOf(segment: Segment): Uint8Array[] {
  return segment.layout === 'blocks' ? segment.blocks.map(({ bytes }) => bytes) : [segment.bytes];
}

/** The memory of what a worker leaves is ours alone, so a large block can return without a copy. */
async function runThere(job: Job, segment: Segment, binding: Binding | undefined): Promise<Stretch> {
  const stretch = await runOnThread('runStretch', job, segment, binding);
  if (stretch.rest !== undefined) for (const bytes of bytesOf(stretch.rest)) spare(new Uint8Array(bytes.buffer));
  return stretch;
}

function runHere(job: Job, segment: Segment, binding: Binding | undefined): Stretch | Promise<Stretch> {
  function releaseIfDone(stretch: Stretch): Stretch {
    if (stretch.rest === undefined) bytesOf(segment).forEach(release);
    return stretch;
  }
  const stretch = runStretch(job, segment, binding);
  return stretch instanceof Promise ? stretch.then(releaseIfDone) : releaseIfDone(stretch);
}

/**
 * Runs a job over its input, on all cores when it is large, and gives the batches in input order. It reads only a few
 * pieces ahead of its caller. The first error in input order ends it.
 */
export async function* runJob(
  job: Job,
  pieces: Piece | AsyncIterable<Piece>,
  { signal }: { signal?: Cancellation } = {},
): AsyncGenerator<Batch> {
  const running: Running[] = [];
  let jobBytes = 0;
  let firstRecord = 0;
  let heldBytes = 0;

  function hold(stretch: Stretch): Stretch {
    heldBytes += keptBytes(stretch);
    signal?.reserveUpTo?.(heldBytes);
    return stretch;
  }

  function run(segment: Segment, binding: Binding | undefined, bytes: number): Stretch | Promise<Stretch> {
    jobBytes += bytes;
    const stretch = (belongsOnThread(bytes, jobBytes) ? runThere : runHere)(job, segment, binding);
    return stretch instanceof Promise ? stretch.then(hold) : hold(stretch);
  }

  function start(piece: Piece): void {
    const stretch = run(piece.segment, piece.binding, weigh(piece.segment));
    // It is awaited in its turn, or never if the job ends first.
    if (stretch instanceof Promise) stretch.catch(() => {});
    running.push({ piece, stretch });
  }

  let source = 'segment' in pieces ? undefined : pieces[Symbol.asyncIterator]();
  let inputFailure: { error: unknown } | undefined;
  if ('segment' in pieces) start(pieces);
  try {
    for (;;) {
      while (source !== undefined && running.length < MAX_PIECES_AHEAD) {
        // Other requests get their turn, and so do the replies that tell which threads are free.
        if (jobBytes > MAX_INLINE_BYTES) await setImmediate();
        signal?.throwIfAborted();
        const next = await source.next().catch((error: unknown) => {
          inputFailure = { error };
        });
        if (next && !next.done) start(next.value);
        else source = undefined;
        if (!(running[0]?.stretch instanceof Promise)) break;
      }
      const head = running.shift();
      if (head === undefined) break;
      const { piece } = head;
      const pieceStart = firstRecord;
      for (let pending = head.stretch; ; ) {
        const stretch = pending instanceof Promise ? await pending : pending;
        signal?.throwIfAborted();
        const failure = stretch.failure && { problem: stretch.failure };
        for (const rejection of failure ? [failure] : stretch.rejections) {
          rejection.problem.record! += firstRecord;
          piece.explain?.(rejection, rejection.problem.record! - pieceStart);
        }
        if (failure) throw GatewayError.from(failure.problem);
        firstRecord += stretch.records;
        yield stretch;
        if (stretch.rest === undefined) break;
        await setImmediate();
        heldBytes -= keptBytes(stretch);
        // What was too much for one stretch is more work than its size says.
        pending = run(stretch.rest, piece.binding, Number.POSITIVE_INFINITY);
      }
    }
  } finally {
    // Not awaited: the source may be waiting for bytes that never come.
    source?.return?.().catch(() => {});
  }
  if (inputFailure === undefined) return;
  const { error } = inputFailure;
  if (error instanceof GatewayError && error.offset !== undefined) error.record ??= firstRecord;
  throw error;
}
