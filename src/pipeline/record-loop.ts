import { isMainThread } from 'node:worker_threads';
import { GatewayError, isInputFault, type Problem } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import { scaledToMemory } from '../base/memory-bounds.js';
import { compileRebase } from '../codec/avro/legacy-calendar.js';
import { wasValidationCostly } from '../codec/json-schema/budget.js';
import { compileReader, type Reader } from '../codec/plan.js';
import { isRecordLossy, loadInput, outputLength, readRecord, rewindOutput } from '../codec/transcode.js';
import type { Consumer, RecordHandler } from './consumers/consumer.js';
import type { Output } from './consumers/output.js';
import { CONSUMERS } from './consumers/table.js';
import { BlockCursor } from './cursors/blocks.js';
import { CsvCursor } from './cursors/csv.js';
import type { Cursor } from './cursors/cursor.js';
import { JsonCursor } from './cursors/json.js';
import { MessageCursor } from './cursors/messages.js';
import {
  type Binding,
  type Frame,
  type Job,
  type MessageSegment,
  optionsFor,
  type PassResult,
  type Rejection,
  type Segment,
} from './job.js';
import { threadCount } from './threads/pool.js';

// A few bytes of input can stand for a great deal of output or work, so a pass ends at the first of these.
export const maxPassBytes = (): number => scaledToMemory(4 * 1024 * 1024);
const MAX_PASS_RECORDS = 200_000;
const MAX_PASS_REJECTIONS = 200;
/** Other requests wait meanwhile. */
const MAX_PASS_MS = 25;
/** For a main thread that leaves the rest to a worker, which may have to start first. */
const MAX_FIRST_PASS_MS = 100;
const RECORDS_PER_CLOCK_READING = 1024;

/** One pass of the loop. Its records count from its own first. */
export interface Pass extends PassResult {
  /** What the pass left of the segment. */
  rest?: Segment;
  /** The error that ends the job. `results` are then empty. */
  failure?: Problem;
}

interface Bound {
  reader: Reader;
  handlers: RecordHandler[];
}

export function openCursor(segment: Segment, limits: Limits): Cursor {
  switch (segment.layout) {
    case 'messages':
      return new MessageCursor(segment);
    case 'blocks':
      return new BlockCursor(segment, limits);
    case 'csv':
      return new CsvCursor(segment);
    default:
      return new JsonCursor(segment);
  }
}

/** A job's consumers on this thread, with the readers and handlers that they have been bound to. */
export class BoundConsumers {
  readonly list: Consumer<unknown, unknown>[];
  readonly holdsBytes: boolean;
  readonly #bounds = new Map<Binding, Bound>();

  constructor(readonly job: Job) {
    this.list = job.consumers.map(
      ({ consumer, settings }) => CONSUMERS[consumer](settings as never, job.codec) as Consumer<unknown, unknown>,
    );
    this.holdsBytes = this.list.some((consumer) => consumer.heldBytes !== undefined);
  }

  boundTo(binding: Binding): Bound {
    let bound = this.#bounds.get(binding);
    if (bound === undefined) {
      bound = bind(this.job, this.list, binding);
      this.#bounds.set(binding, bound);
    }
    return bound;
  }
}

function bind(job: Job, consumers: Consumer<unknown, unknown>[], { source, targets }: Binding): Bound {
  const typesRead = consumers.flatMap((consumer, index) => consumer.typesRead?.(targets[index], source) ?? source.type);
  const reader = compileReader(source.format, source.type, optionsFor(source, job.codec), typesRead);
  const handlers = consumers.map((consumer, index) => consumer.bind(source, targets[index]));
  if (source.legacyCalendar) {
    // Joining the first handler costs other inputs nothing.
    const rebase = compileRebase(reader!, source.legacyCalendar.timeZone ?? job.codec.timeZone);
    const first = handlers[0]!;
    handlers[0] = (bytes, start, end, index) => {
      rebase();
      first(bytes, start, end, index);
    };
  }
  return { reader, handlers };
}

/** The one loop over records. It never waits, since all the jobs of a thread share the codec's memory. */
class RecordLoop {
  records = 0;
  lossy = 0;
  readonly rejections: Rejection[] = [];
  /** By frame. Each is made when its first record comes, so that a schema that cannot be used fails only those. */
  private readonly bounds: Bound[];
  private readonly holdsBytes: boolean;
  /** How many consumers have taken the current record. */
  private handled = 0;
  private deadline = 0;

  constructor(
    private readonly consumers: BoundConsumers,
    private readonly cursor: Cursor,
    private readonly messages: MessageSegment | undefined,
    bound: Bound | undefined,
  ) {
    this.bounds = bound === undefined ? [] : [bound];
    this.holdsBytes = consumers.holdsBytes;
  }

  run(): void {
    const { cursor } = this;
    const maxBytes = maxPassBytes();
    // The list of refused messages travels with every rest, so they are all dealt with in one pass.
    const maxRejections = MAX_PASS_REJECTIONS + (this.messages?.refused?.size ?? 0);
    for (; cursor.advance() && this.records < MAX_PASS_RECORDS; this.records++) {
      const mark = outputLength();
      if ((this.holdsBytes ? mark + this.heldBytes() : mark) >= maxBytes) return;
      if (this.rejections.length >= maxRejections) return;
      const isTimeToLook = (this.records + 1) % RECORDS_PER_CLOCK_READING === 0 || wasValidationCostly();
      if (isTimeToLook && this.isOverdue()) return;
      try {
        this.handled = 0;
        const bound = this.bounds[cursor.frame] ?? this.bindFrame();
        cursor.read(bound.reader);
        const { handlers } = bound;
        for (let index = 0; index < handlers.length; this.handled = ++index) {
          handlers[index]!(cursor.bytes, cursor.start, cursor.end, cursor.index);
        }
        if (isRecordLossy(bound.reader)) this.lossy++;
      } catch (error) {
        this.reject(error, mark);
      }
    }
  }

  private isOverdue(): boolean {
    const now = performance.now();
    this.deadline ||= now + (isMainThread && threadCount() > 1 ? MAX_FIRST_PASS_MS : MAX_PASS_MS);
    return now > this.deadline;
  }

  private heldBytes(): number {
    let bytes = 0;
    const { list } = this.consumers;
    for (let index = 0; index < list.length; index++) bytes += list[index]!.heldBytes?.() ?? 0;
    return bytes;
  }

  private bindFrame(): Bound {
    // A message whose framing was refused has no frame.
    this.cursor.read(undefined);
    const bound = this.consumers.boundTo(this.messages!.frames![this.cursor.frame]!.binding);
    this.bounds[this.cursor.frame] = bound;
    return bound;
  }

  private reject(error: unknown, mark: number): void {
    const { cursor } = this;
    const { job, list } = this.consumers;
    if (!isInputFault(error) || !job.permissive || !cursor.skip()) throw error;
    rewindOutput(mark);
    // A copy, since the segment's memory may move on to another thread.
    const payload = job.keepRejected ? new Uint8Array(cursor.bytes.subarray(cursor.start, cursor.end)) : undefined;
    const problem = problemAt(cursor, error, this.records);
    const header = job.keepRejected && this.rejections.length === 0 ? cursor.header?.() : undefined;
    this.rejections.push({ problem, payload, header });
    for (const [index, consumer] of list.entries()) consumer.reject?.(index < this.handled);
  }
}

/** Runs the loop once over a segment. */
export function consume(
  consumers: BoundConsumers,
  segment: Segment,
  binding: Binding | undefined,
  inflatedBytes: number,
): Pass | Promise<Pass> {
  const { job, list } = consumers;
  for (const consumer of list) consumer.begin?.();
  const bound = binding && consumers.boundTo(binding);
  const cursor = openCursor(segment, job.codec.limits);
  const loop = new RecordLoop(consumers, cursor, segment.layout === 'messages' ? segment : undefined, bound);
  const { rejections } = loop;
  rewindOutput(0);
  try {
    loop.run();
  } catch (error) {
    rewindOutput(0);
    if (!(error instanceof GatewayError)) throw error;
    const failure = problemAt(cursor, error, loop.records);
    return { results: [], records: loop.records, rejections, lossy: 0, inflatedBytes, failure };
  }
  const results = list.map((consumer) => consumer.finish());
  const pass: Pass = {
    results,
    records: loop.records,
    rejections,
    lossy: loop.lossy,
    inflatedBytes,
    rest: cursor.rest(),
  };
  if (!results.some((result) => result instanceof Promise)) return pass;
  return Promise.all(results).then((settled) => ({ ...pass, results: settled }));
}

/** A pass over one message, for a job whose only consumer is `output`. It throws what the loop would reject. */
export function consumeRecord(
  consumers: BoundConsumers,
  { binding, prefixLength }: Frame,
  message: Uint8Array,
): { output: Buffer; lossy: number } {
  const consumer = consumers.list[0]!;
  const { reader, handlers } = consumers.boundTo(binding);
  consumer.begin?.();
  rewindOutput(0);
  loadInput(message);
  readRecord(reader!, prefixLength, message.length);
  handlers[0]!(message, 0, message.length, 0);
  return { output: (consumer.finish() as Output).bytes as Buffer, lossy: isRecordLossy(reader) ? 1 : 0 };
}

function problemAt(cursor: Cursor, error: GatewayError, record: number): Problem {
  return { ...placed(error, record, cursor.locate(error.offset)), detail: cursor.describe?.(error) ?? error.detail };
}

export function placed(error: GatewayError, record: number, offset: number): Problem {
  return { ...error.toProblem(), record, offset };
}
