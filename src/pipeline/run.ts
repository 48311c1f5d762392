import { setImmediate } from 'node:timers/promises';
import type { Cancellation } from '../base/cancellation.js';
import { GatewayError } from '../base/errors.js';
import { sumOf } from '../base/lists.js';
import { UNRESERVED_BLOCK_BYTES } from './container/codecs.js';
import { isQuick } from './container/compression.js';
import { collectGarbageIfDue } from './garbage.js';
import type { Binding, Job, PassResult, Rejection, Segment } from './job.js';
import { release, spare } from './memory.js';
import { runPass } from './pass.js';
import { ReadAhead } from './read-ahead.js';
import { type BoundConsumers, consume, type Pass } from './record-loop.js';
import { belongsOnThread, MAX_INLINE_BYTES } from './threads/placement.js';
import { runOnThreadFor, threadCount, withdrawTasks } from './threads/pool.js';

/** Making an error takes as long as converting this many bytes. */
const REJECTION_WEIGHT = 2048;

/** A segment, with what only the main thread knows of it. */
export interface BoundSegment {
  segment: Segment;
  /** For all its records. A segment of messages may bring `frames` instead. */
  binding?: Binding;
  /** Adds what the segment's maker knows, such as a file name. `index` counts records within the segment. */
  explain?(rejection: Rejection, index: number): void;
}

interface Running {
  bound: BoundSegment;
  pass: Pass | Promise<Pass>;
}

/** The work in a segment, as bytes of plain input. */
function weigh(segment: Segment): number {
  if (segment.layout === 'messages') return segment.bytes.length + REJECTION_WEIGHT * (segment.refused?.size ?? 0);
  if (segment.layout !== 'blocks') return segment.bytes.length;
  let weight = 0;
  for (const { bytes, compression } of segment.blocks) {
    if (!isQuick(compression, bytes.length)) return Number.POSITIVE_INFINITY;
    weight += compression === 'uncompressed' ? bytes.length : 3 * bytes.length;
  }
  return weight;
}

/** A large block stays in memory, decompressed, until the last of its passes has run. */
function keptBytes({ rest }: Pass): number {
  return rest?.layout === 'blocks' ? sumOf(rest.blocks, ({ bytes }) => bytes.length) + (rest.room ?? 0) : 0;
}

function bytesOf(segment: Segment): Uint8Array[] {
  return segment.layout === 'blocks' ? segment.blocks.map(({ bytes }) => bytes) : [segment.bytes];
}

/** The memory of what a worker leaves is ours alone, so a large block can return without a copy. */
async function runThere(owner: object, job: Job, segment: Segment, binding: Binding | undefined): Promise<Pass> {
  const pass = await runOnThreadFor(owner, 'runPass', job, segment, binding);
  if (pass.rest !== undefined) for (const bytes of bytesOf(pass.rest)) spare(new Uint8Array(bytes.buffer));
  return pass;
}

function runHere(job: Job, segment: Segment, binding: Binding | undefined): Pass | Promise<Pass> {
  function releaseIfDone(pass: Pass): Pass {
    if (pass.rest === undefined) bytesOf(segment).forEach(release);
    return pass;
  }
  const pass = runPass(job, segment, binding);
  return pass instanceof Promise ? pass.then(releaseIfDone) : releaseIfDone(pass);
}

/**
 * Runs a job over its input, on all cores when it is large, and gives the passes in input order. It reads only a few
 * segments ahead of its caller, and at first none for one that `mayStopEarly`. The first error in input order ends it.
 */
export async function* runJob(
  job: Job,
  input: BoundSegment | AsyncIterable<BoundSegment>,
  { signal, mayStopEarly }: { signal?: Cancellation; mayStopEarly?: boolean } = {},
): AsyncGenerator<PassResult> {
  const running: Running[] = [];
  const ahead = new ReadAhead();
  let jobBytes = 0;
  let firstRecord = 0;
  let heldBytes = 0;

  function hold(pass: Pass): Pass {
    heldBytes += keptBytes(pass);
    // A small block counts only once its turn has come. Until then it is within what `ReadAhead` lends.
    if (keptBytes(pass) > UNRESERVED_BLOCK_BYTES) signal?.reserveUpTo?.(heldBytes);
    return pass;
  }

  function run(segment: Segment, binding: Binding | undefined, bytes: number): Pass | Promise<Pass> {
    jobBytes += bytes;
    const pass = belongsOnThread(bytes, jobBytes)
      ? runThere(running, job, segment, binding)
      : runHere(job, segment, binding);
    return pass instanceof Promise ? pass.then(hold) : hold(pass);
  }

  function start(bound: BoundSegment): void {
    const pass = run(bound.segment, bound.binding, weigh(bound.segment));
    // It is awaited in input order, or never if the job ends first.
    if (pass instanceof Promise) pass.catch(() => {});
    running.push({ bound, pass });
  }

  let source = 'segment' in input ? undefined : input[Symbol.asyncIterator]();
  let inputFailure: { error: unknown } | undefined;
  if ('segment' in input) start(input);
  try {
    for (;;) {
      while (source !== undefined && ahead.allows(running.length)) {
        if (mayStopEarly && firstRecord === 0 && running.length > 0) break;
        // Other requests get to run, and so do the replies that tell which threads are free.
        if (jobBytes > MAX_INLINE_BYTES) await setImmediate();
        signal?.throwIfAborted();
        const next = await source.next().catch((error: unknown) => {
          inputFailure = { error };
        });
        if (next && !next.done) start(next.value);
        else source = undefined;
        if (!(running[0]?.pass instanceof Promise)) break;
      }
      const head = running.shift();
      if (head === undefined) break;
      const { bound } = head;
      const segmentStart = firstRecord;
      for (let pending = head.pass; ; ) {
        const pass = pending instanceof Promise ? await pending : pending;
        signal?.throwIfAborted();
        placeProblems(pass, bound, firstRecord, segmentStart);
        firstRecord += pass.records;
        if (keptBytes(pass) <= UNRESERVED_BLOCK_BYTES) signal?.reserveUpTo?.(keptBytes(pass));
        yield pass;
        if (pass.rest === undefined) break;
        await setImmediate();
        heldBytes -= keptBytes(pass);
        // What was too much for one pass is more work than its size says, which matters where there are threads to share it.
        pending = run(pass.rest, bound.binding, threadCount() > 1 ? Number.POSITIVE_INFINITY : weigh(pass.rest));
      }
    }
  } finally {
    ahead.end();
    withdrawTasks(running);
    // Not awaited: the source may be waiting for bytes that never come.
    source?.return?.().catch(() => {});
  }
  if (inputFailure !== undefined) throw placeFailure(inputFailure.error, firstRecord);
}

/**
 * Runs a job on this thread and never waits, so it takes no container's blocks. With `isBrief` it gives up, and returns
 * false, as soon as a segment proves too much for one pass.
 */
export function runJobNow(
  consumers: BoundConsumers,
  input: Iterable<BoundSegment>,
  receiver: { receive(pass: PassResult): unknown },
  isBrief: boolean,
): boolean {
  let firstRecord = 0;
  try {
    for (const bound of input) {
      const segmentStart = firstRecord;
      for (let segment: Segment | undefined = bound.segment; segment !== undefined; ) {
        collectGarbageIfDue();
        const pass = consume(consumers, segment, bound.binding, 0) as Pass;
        if (isBrief && pass.rest !== undefined) return false;
        placeProblems(pass, bound, firstRecord, segmentStart);
        firstRecord += pass.records;
        receiver.receive(pass);
        segment = pass.rest;
      }
    }
  } catch (error) {
    throw placeFailure(error, firstRecord);
  }
  return true;
}

/** Counts the records of a pass's problems from the start of the input, and throws the one that ends the job. */
function placeProblems(pass: Pass, bound: BoundSegment, firstRecord: number, segmentStart: number): void {
  const failure = pass.failure && { problem: pass.failure };
  for (const rejection of failure ? [failure] : pass.rejections) {
    rejection.problem.record! += firstRecord;
    bound.explain?.(rejection, rejection.problem.record! - segmentStart);
  }
  if (failure) throw GatewayError.from(failure.problem);
}

/** An error in cutting the input belongs to the record that would have come next. */
function placeFailure(error: unknown, nextRecord: number): unknown {
  if (error instanceof GatewayError && error.offset !== undefined) error.record ??= nextRecord;
  return error;
}
