import type { Cancellation } from '../../base/cancellation.js';
import { eagerly, type Steps, wait } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import type { ConsumerName, ConsumerSpec, ResultOf, TargetOf } from '../../pipeline/consumers/table.js';
import { type Binding, type Job, type PassResult, textSchemaOf } from '../../pipeline/job.js';
import { BoundConsumers } from '../../pipeline/record-loop.js';
import { type BoundSegment, runJob, runJobNow } from '../../pipeline/run.js';
import { tooLargeRequest } from '../../pipeline/split/body.js';
import type { Type } from '../../schema/model.js';
import { codecOptions } from './codec-options.js';
import type { Bind, Counts, InputContext, InputForm, ResolvedInput, ResolvedSource, Segmenter } from './contract.js';
import { addLikelyFraming, withLikelyCure } from './likely-cure.js';
import { inTurn, openInput } from './open.js';
import type { ConvertOptions } from './options.js';

/** So many rejections of a body are explained in its reply. */
const MAX_PROBLEMS = 10;

/** The main thread's half of a consumer: it says what to make of each schema, and takes what was made. */
export interface Sink<Name extends ConsumerName = ConsumerName> extends ConsumerSpec<Name> {
  /** Rejections carry their payload. */
  keepRejected?: boolean;
  /** Called first. */
  begin?(input: InputForm): void;
  /** The Avro or Protobuf type that JSON under a JSON Schema is read as, in place of its mapping. */
  jsonType?: Type;
  /** Called for each writer schema, in input order. */
  target(source: ResolvedSource): TargetOf<Name> | Promise<TargetOf<Name>>;
  /** Called in input order. The next call waits for a promise that it returns. */
  receive(result: ResultOf<Name>, pass: PassResult): void | Promise<void>;
}

/** Reads an input into sinks. A caller that has opened it already gives the `segmenter`. */
export async function feed(
  context: InputContext,
  options: ConvertOptions,
  input: ResolvedInput,
  sinks: readonly Sink[],
  signal?: Cancellation,
  segmenter?: Segmenter,
): Promise<Counts> {
  const { limits } = context;
  const { segments } = segmenter ?? (await openInput(context, options, input));
  for (const sink of sinks) sink.begin?.(input);
  const intake = new Intake(input, options, limits, sinks);
  try {
    for await (const pass of runJob(jobOf(options, limits, sinks), inTurn(await segments(bindTo(sinks))), { signal })) {
      const received = intake.receive(pass);
      if (received !== undefined) await received;
    }
  } catch (error) {
    throw explained(error, input, options);
  }
  return intake.counts;
}

/** As `feed`, for segments that are bound already and a sink that never waits. See `runJobNow` for `isBrief`. */
export function feedNow(
  consumers: BoundConsumers,
  options: ConvertOptions,
  input: ResolvedInput,
  sink: Sink,
  segments: Iterable<BoundSegment>,
  isBrief: boolean,
): Counts | undefined {
  const intake = new Intake(input, options, consumers.job.codec.limits, [sink]);
  try {
    return runJobNow(consumers, segments, intake, isBrief) ? intake.counts : undefined;
  } catch (error) {
    throw explained(error, input, options);
  }
}

export function explained(error: unknown, input: ResolvedInput, options: ConvertOptions): unknown {
  return error instanceof GatewayError ? withLikelyCure(error, input, options) : error;
}

/** For `feedNow`, which may be given them for any number of inputs. */
export function consumersOf(options: ConvertOptions, limits: Limits, sink: Sink): BoundConsumers {
  return new BoundConsumers(jobOf(options, limits, [sink]));
}

function jobOf(options: ConvertOptions, limits: Limits, sinks: readonly Sink[]): Job {
  return {
    codec: codecOptions(options, limits),
    consumers: sinks.map(({ consumer, settings }) => ({ consumer, settings })),
    permissive: options.mode === 'PERMISSIVE',
    keepRejected: sinks.some((sink) => sink.keepRejected),
  };
}

/** Counts the passes over one input, holds them to the limits, and hands them to the sinks. */
class Intake {
  readonly counts: Counts = { records: 0, rejected: 0, lossy: 0, problems: [] };
  #inflatedBytes = 0;

  constructor(
    private readonly input: ResolvedInput,
    private readonly options: ConvertOptions,
    private readonly limits: Limits,
    private readonly sinks: readonly Sink[],
  ) {}

  receive(pass: PassResult): Promise<void> | undefined {
    const { counts, input, limits } = this;
    counts.rejected += pass.rejections.length;
    counts.records += pass.records - pass.rejections.length;
    counts.lossy += pass.lossy;
    for (const rejection of pass.rejections) {
      if (input.layout === 'messages') addLikelyFraming(rejection, this.options);
      if (counts.problems.length < MAX_PROBLEMS || 'payloads' in input) counts.problems.push(rejection.problem);
    }
    this.#inflatedBytes += pass.inflatedBytes;
    if (this.#inflatedBytes > limits.maxRequestBytes) throw tooLargeRequest(limits);
    // A record of no bytes counts as one.
    if (counts.records > limits.maxRequestBytes) throw limitExceeded('the count of records', 'maxRequestBytes', limits);
    return this.#handOn(pass, 0);
  }

  #handOn(pass: PassResult, first: number): Promise<void> | undefined {
    for (let index = first; index < this.sinks.length; index++) {
      const received = this.sinks[index]?.receive(pass.results[index] as never, pass);
      if (received instanceof Promise) return received.then(() => this.#handOn(pass, index + 1));
    }
    return undefined;
  }
}

export function bindTo(sinks: readonly Sink[]): Bind {
  return (source) => eagerly(bind(source, sinks));
}

function* bind(found: ResolvedSource, sinks: readonly Sink[]): Steps<Binding> {
  const jsonType = textSchemaOf(found) && sinks[0]?.jsonType;
  const source = jsonType ? { ...found, type: jsonType } : found;
  const targets: unknown[] = [];
  for (const sink of sinks) targets.push(yield* wait(sink.target(source)));
  const { format, type, plain, jsonSchema, legacyCalendar } = source;
  return { source: { format, type, plain, jsonSchema, legacyCalendar }, targets };
}
