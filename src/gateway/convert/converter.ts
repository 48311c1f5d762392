import { buffer } from 'node:stream/consumers';
import type { Cancellation } from '../../base/cancellation.js';
import { eagerly, type Steps, wait } from '../../base/eager.js';
import { GatewayError, type Problem } from '../../base/errors.js';
import type { BoundSegment } from '../../pipeline/run.js';
import { joinPayloads, type Payloads, packPayloads, unpackPayloads } from '../../pipeline/split/payloads.js';
import { Spool, spoolMemoryBytes } from '../../pipeline/spool.js';
import { LookupLog } from '../../registry/lookup-log.js';
import type { BodyOutput } from '../formats/format.js';
import { isFramed } from '../formats/format.js';
import { outputFormat } from '../formats/table.js';
import { framingNamed } from '../framings/table.js';
import { invalidOption } from '../options.js';
import type {
  Body,
  Converted,
  ConvertedPayloads,
  Converter,
  Counts,
  InputContext,
  InputForm,
  ResolvedBody,
  ResolvedInput,
  Segmenter,
} from './contract.js';
import type { Purpose } from './form.js';
import { consumersOf, feed, feedNow, type Sink } from './input.js';
import { openInput } from './open.js';
import type { ConvertOptions } from './options.js';
import { BodySink, PayloadSink, requireRoomInMemory } from './output.js';
import { type Plan, PlanCache } from './plans.js';
import { planRecord } from './record-plan.js';
import { holdsBodies, resolveBody, resolvePayloads } from './resolve.js';
import { type OutputPlan, outputBatch, planOutput } from './target.js';

/** A write to a dataset that is under way. Nothing of it is stored before `commit`. */
export interface DatasetSink extends Sink {
  commit(counts: Counts): Promise<Counts['stored']>;
  abort(): Promise<void>;
}

export interface ConvertContext extends InputContext {
  /** Where large outputs wait. Default: the system's folder for temporary files. */
  spoolDir?: string;
  /** The file that they wait in instead, for a caller that converts once and gives the file another name. */
  spoolFile?: string;
  /** Serves the `dataset` option. */
  openDataset?(options: ConvertOptions, input: InputForm): Promise<DatasetSink>;
}

interface CachingContext extends ConvertContext {
  cache: PlanCache;
}

export function createConverter(given: ConvertContext): Converter {
  const context = { ...given, cache: new PlanCache() };
  return {
    convert: (options, body, signal) => convert(context, options, body, signal),
    convertPayloads: (options, payloads, signal) => convertPayloads(context, options, payloads, signal),
  };
}

async function convert(
  context: CachingContext,
  options: ConvertOptions,
  body: Body,
  signal?: Cancellation,
): Promise<Converted> {
  const match = context.cache.known(options)?.matchRecord(body, context.limits);
  const holds = match?.lookups?.holds();
  if (match && (holds === true || (await holds))) {
    signal?.throwIfAborted();
    const converted = match.record.convert(match.frame, match.bytes);
    if (converted !== undefined) return converted;
  }
  return await resolveAndConvert(context, options, body, signal);
}

/** `admit` may refuse the output by its size. It is asked as the output grows, and so before anything is stored. */
async function resolveAndConvert(
  context: CachingContext,
  options: ConvertOptions,
  body: Body,
  signal?: Cancellation,
  admit?: (byteLength: number) => void,
): Promise<Converted> {
  const resolving = resolveBody(body, options, purposeOf(options), context.limits, isBatchOf(options));
  const input = resolving instanceof Promise ? await resolving : resolving;
  const plans = context.cache.of(options, input);
  const match = plans?.match(input);
  const holds = match?.plan.lookups?.holds();
  if (match && (holds === true || (await holds))) {
    signal?.throwIfAborted();
    const converted = convertNow(match.plan, options, input, match.segments, true, admit);
    if (converted !== undefined) return converted;
  }

  if (match) plans?.drop(match.plan);
  const lookups = plans && new LookupLog(context.registry);
  const planning = lookups ? { ...context, registry: lookups } : context;
  const { segmenter, output, bodyOutput } = await eagerly(openBody(planning, options, input));
  // A caller that holds its input in memory has room for an output of that order.
  const maxMemoryBytes = Math.max(spoolMemoryBytes(), body.bytes instanceof Uint8Array ? 4 * body.bytes.length : 0);
  const spool = new Spool(context.spoolDir, { path: context.spoolFile, maxMemoryBytes, ownsChunks: true });
  const written = bodyOutput.encode ? new Spool(context.spoolDir, { ownsChunks: true }) : spool;
  const sink = new BodySink(output, bodyOutput, context.limits, written, bodyOutput.encode ? undefined : admit);
  async function finish(): Promise<void> {
    if (sink.lacksHeader) await sink.writeHeader();
    if (bodyOutput.encode === undefined) return;
    for await (const chunk of bodyOutput.encode(written, { spoolDir: context.spoolDir, signal })) {
      admit?.(spool.byteLength + chunk.length);
      await spool.write(chunk);
    }
  }
  try {
    const counts = await run(planning, options, input, sink, signal, segmenter, finish);
    if (lookups?.isRepeatable && segmenter.recut && bodyOutput.header === undefined) {
      const consumers = consumersOf(options, context.limits, sink);
      // A body that had to be waited for is a stream, or was decoded.
      const record =
        resolving instanceof Promise ? undefined : planRecord(body, counts, segmenter, consumers, bodyOutput);
      plans?.add({ form: input, recut: segmenter.recut(), consumers, output, body: bodyOutput, lookups, record });
    }
    return convertedOf(counts, bodyOutput, spool);
  } catch (error) {
    await spool.discard();
    throw error;
  } finally {
    if (written !== spool) await written.discard();
  }
}

/** Finds the schemas that the options name for a body, and how its output is written. */
export function* openBody(
  context: InputContext,
  options: ConvertOptions,
  input: ResolvedBody,
): Steps<{ segmenter: Segmenter; output: OutputPlan; bodyOutput: BodyOutput }> {
  const segmenter = yield* wait(openInput(context, options, input));
  const output = yield* wait(planOutput(context, options, input));
  const layout = {
    batch: outputBatch(options, input, output),
    compression: options.compression,
    framing: output.framing,
  };
  return { segmenter, output, bodyOutput: output.format.output(layout, segmenter.many) };
}

const IN_MEMORY = { maxMemoryBytes: Number.POSITIVE_INFINITY, ownsChunks: true };

/** Converts a body's segments in memory and on this thread. See `runJobNow` for `isBrief`. */
export function convertNow(
  { consumers, output, body }: Pick<Plan, 'consumers' | 'output' | 'body'>,
  options: ConvertOptions,
  input: ResolvedBody,
  segments: Iterable<BoundSegment>,
  isBrief: boolean,
  admit?: (byteLength: number) => void,
): Converted | undefined {
  const spool = new Spool(undefined, IN_MEMORY);
  const sink = new BodySink(output, body as BodyOutput, consumers.job.codec.limits, spool, admit);
  const counts = feedNow(consumers, options, input, sink, segments, isBrief);
  return counts && convertedOf(counts, body as BodyOutput, spool);
}

function convertedOf(counts: Counts, { contentType }: BodyOutput, spool: Spool): Converted {
  const { records, rejected, lossy, problems, stored } = counts;
  const { byteLength } = spool;
  return { contentType, body: spool.finish(), byteLength, records, rejected, lossy, problems, stored };
}

async function convertPayloads(
  context: CachingContext,
  options: ConvertOptions,
  payloads: Payloads,
  signal?: Cancellation,
): Promise<ConvertedPayloads> {
  if (asksForFile(options) || holdsBodies(payloads, options)) {
    return convertBodies(context, options, unpackPayloads(payloads), signal);
  }
  const { limits } = context;
  const input = resolvePayloads(payloads, options, purposeOf(options));
  const plans = context.cache.of(options, input);
  const match = plans?.match(input);
  const holds = match?.plan.lookups?.holds();
  if (match && (holds === true || (await holds))) {
    signal?.throwIfAborted();
    const sink = new PayloadSink(match.plan.output, limits, signal);
    const counts = feedNow(match.plan.consumers, options, input, sink, match.segments, true);
    if (counts !== undefined) return convertedPayloadsOf(counts, sink);
  }

  if (match) plans?.drop(match.plan);
  const lookups = plans && new LookupLog(context.registry);
  const planning = lookups ? { ...context, registry: lookups } : context;
  const output = await planOutput(planning, options, input);
  if (output.framing === 'container') return convertBodies(context, options, unpackPayloads(payloads), signal);
  const segmenter = await openInput(planning, options, input);
  const sink = new PayloadSink(output, limits, signal);
  const counts = await run(planning, options, input, sink, signal, segmenter);
  if (lookups?.isRepeatable && segmenter.recut) {
    const consumers = consumersOf(options, limits, sink);
    plans?.add({
      form: input,
      recut: segmenter.recut(),
      consumers,
      output,
      body: undefined,
      lookups,
      record: undefined,
    });
  }
  return convertedPayloadsOf(counts, sink);
}

function convertedPayloadsOf({ records, rejected, lossy, problems }: Counts, sink: PayloadSink): ConvertedPayloads {
  return { payloads: joinPayloads(sink.parts), records, rejected, lossy, problems };
}

async function convertBodies(
  context: CachingContext,
  options: ConvertOptions,
  bodies: readonly Uint8Array[],
  signal?: Cancellation,
): Promise<ConvertedPayloads> {
  if (options.dataset !== undefined && bodies.length > 1) {
    throw invalidOption('a dataset takes a request whole or not at all, so send one batch or file at a time');
  }
  const outputs: Buffer[] = [];
  const total: Counts = { records: 0, rejected: 0, lossy: 0, problems: [] };
  let byteLength = 0;
  const admit = (more: number): void => requireRoomInMemory(byteLength + more, context.limits, signal);
  for (const [index, bytes] of bodies.entries()) {
    const located = ({ detail }: Problem): string => (bodies.length > 1 ? `in payload ${index}: ${detail}` : detail);
    const converted = await resolveAndConvert(context, options, { bytes }, signal, admit).catch((error: unknown) => {
      throw error instanceof GatewayError ? new GatewayError(error.code, located(error), error) : error;
    });
    const { body } = converted;
    byteLength += converted.byteLength;
    outputs.push(Buffer.isBuffer(body) ? body : await buffer(body));
    total.records += converted.records;
    total.rejected += converted.rejected;
    total.lossy += converted.lossy;
    total.problems.push(...converted.problems.map((problem) => ({ ...problem, detail: located(problem) })));
  }
  return { ...total, payloads: packPayloads(outputs) };
}

export function purposeOf(options: ConvertOptions): Purpose {
  const isFramedJson = options.to === 'json' && isFramed(options.toFraming ?? options.framing);
  return outputFormat(options).text && !isFramedJson ? 'decode' : 'encode';
}

export function isBatchOf(options: ConvertOptions): boolean {
  return options.batch !== undefined || asksForFile(options);
}

/** Whether either side is a file with a header, which is a batch however few records it has. */
export function asksForFile(options: ConvertOptions): boolean {
  const { framing, toFraming, compression } = options;
  const isCompressedFile = compression !== undefined && !framingNamed(toFraming ?? framing)?.decompress;
  return framing === 'container' || toFraming === 'container' || isCompressedFile || !outputFormat(options).hasMessages;
}

/** `finish` ends the output, and may still fail, so it comes before anything is stored. */
async function run(
  context: ConvertContext,
  options: ConvertOptions,
  input: ResolvedInput,
  sink: Sink,
  signal?: Cancellation,
  segmenter?: Segmenter,
  finish?: () => Promise<void>,
): Promise<Counts> {
  if (options.dataset === undefined) {
    if (options.partitionBy !== undefined) throw invalidOption('partitionBy describes a dataset; name it with dataset');
    const counts = await feed(context, options, input, [sink], signal, segmenter);
    await finish?.();
    return counts;
  }
  if (context.openDataset === undefined) throw invalidOption('dataset needs a running gateway');
  const dataset = await context.openDataset(options, input);
  let counts: Counts;
  try {
    counts = await feed(context, options, input, [sink, dataset], signal, segmenter);
    await finish?.();
  } catch (error) {
    await dataset.abort();
    throw error;
  }
  return { ...counts, stored: await dataset.commit(counts) };
}
