import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError } from '../../base/errors.js';
import { limitExceeded } from '../../base/limits.js';
import type { ConsumerName, ConsumerSpec, ResultOf, TargetOf } from '../../pipeline/consumers/table.js';
import { type Binding, type Job, type PassResult, textSchemaOf } from '../../pipeline/job.js';
import { runJob } from '../../pipeline/run.js';
import { tooLargeRequest } from '../../pipeline/split/body.js';
import type { Type } from '../../schema/model.js';
import { codecOptions } from './codec-options.js';
import type { Counts, InputContext, InputForm, ResolvedInput, ResolvedSource, Segmenter } from './contract.js';
import { addLikelyFraming, withLikelyCure } from './likely-cure.js';
import { openInput } from './open.js';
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
  const job: Job = {
    codec: codecOptions(options, limits),
    consumers: sinks.map(({ consumer, settings }) => ({ consumer, settings })),
    permissive: options.mode === 'PERMISSIVE',
    keepRejected: sinks.some((sink) => sink.keepRejected),
  };
  const counts: Counts = { records: 0, rejected: 0, lossy: 0, problems: [] };
  const maxProblems = 'payloads' in input ? Number.POSITIVE_INFINITY : MAX_PROBLEMS;
  let inflatedBytes = 0;
  try {
    for await (const pass of runJob(job, await segments((source) => bind(source, sinks)), { signal })) {
      counts.rejected += pass.rejections.length;
      counts.records += pass.records - pass.rejections.length;
      counts.lossy += pass.lossy;
      for (const rejection of pass.rejections) {
        if (input.layout === 'messages') addLikelyFraming(rejection, options);
        if (counts.problems.length < maxProblems) counts.problems.push(rejection.problem);
      }
      inflatedBytes += pass.inflatedBytes;
      if (inflatedBytes > limits.maxRequestBytes) throw tooLargeRequest(limits);
      // A record of no bytes counts as one.
      if (counts.records > limits.maxRequestBytes)
        throw limitExceeded('the count of records', 'maxRequestBytes', limits);
      for (let index = 0; index < sinks.length; index++) {
        const received = sinks[index]?.receive(pass.results[index] as never, pass);
        if (received !== undefined) await received;
      }
    }
  } catch (error) {
    throw error instanceof GatewayError ? withLikelyCure(error, input, options) : error;
  }
  return counts;
}

async function bind(found: ResolvedSource, sinks: readonly Sink[]): Promise<Binding> {
  const jsonType = textSchemaOf(found) && sinks[0]?.jsonType;
  const source = jsonType ? { ...found, type: jsonType } : found;
  const targets: unknown[] = [];
  for (const sink of sinks) {
    const target = sink.target(source);
    targets.push(target instanceof Promise ? await target : target);
  }
  const { format, type, plain, jsonSchema, legacyCalendar } = source;
  return { source: { format, type, plain, jsonSchema, legacyCalendar }, targets };
}
