import { buffer } from 'node:stream/consumers';
import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError, type Problem } from '../../base/errors.js';
import { joinPayloads, type Payloads, packPayloads, unpackPayloads } from '../../pipeline/split/payloads.js';
import { SPOOL_MEMORY_BYTES, Spool } from '../../pipeline/spool.js';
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
  ResolvedInput,
  Segmenter,
} from './contract.js';
import type { Purpose } from './form.js';
import { feed, type Sink } from './input.js';
import { openInput } from './open.js';
import type { ConvertOptions } from './options.js';
import { BodySink, PayloadSink, requireRoomInMemory } from './output.js';
import { holdsBodies, resolveBody, resolvePayloads } from './resolve.js';
import { outputBatch, planOutput } from './target.js';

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

export function createConverter(context: ConvertContext): Converter {
  return {
    convert: (options, body, signal) => convert(context, options, body, signal),
    convertPayloads: (options, payloads, signal) => convertPayloads(context, options, payloads, signal),
  };
}

/** `admit` may refuse the output by its size. It is asked as the output grows, and so before anything is stored. */
async function convert(
  context: ConvertContext,
  options: ConvertOptions,
  body: Body,
  signal?: Cancellation,
  admit?: (byteLength: number) => void,
): Promise<Converted> {
  const isBatch = options.batch !== undefined || asksForFile(options);
  const input = await resolveBody(body, options, purposeOf(options), context.limits, isBatch);
  const segmenter = await openInput(context, options, input);
  const plan = await planOutput(context, options, input);
  const batch = outputBatch(options, input, plan);
  const output = plan.format.output({ batch, compression: options.compression, framing: plan.framing }, segmenter.many);
  // A caller that holds its input in memory has room for an output of that order.
  const maxMemoryBytes = Math.max(SPOOL_MEMORY_BYTES, body.bytes instanceof Uint8Array ? 4 * body.bytes.length : 0);
  const spool = new Spool(context.spoolDir, { path: context.spoolFile, maxMemoryBytes, ownsChunks: true });
  const sink = new BodySink(plan, output, context.limits, spool, admit);
  try {
    const { records, rejected, lossy, problems, stored } = await run(context, options, input, sink, signal, segmenter);
    if (sink.lacksHeader) await sink.writeHeader();
    const { contentType } = output;
    return {
      contentType,
      body: spool.finish(),
      byteLength: spool.byteLength,
      records,
      rejected,
      lossy,
      problems,
      stored,
    };
  } catch (error) {
    await spool.discard();
    throw error;
  }
}

async function convertPayloads(
  context: ConvertContext,
  options: ConvertOptions,
  payloads: Payloads,
  signal?: Cancellation,
): Promise<ConvertedPayloads> {
  if (asksForFile(options) || holdsBodies(payloads, options)) {
    return convertBodies(context, options, unpackPayloads(payloads), signal);
  }
  const input = resolvePayloads(payloads, options, purposeOf(options));
  const plan = await planOutput(context, options, input);
  if (plan.framing === 'container') return convertBodies(context, options, unpackPayloads(payloads), signal);
  const sink = new PayloadSink(plan, context.limits, signal);
  const { records, rejected, lossy, problems } = await run(context, options, input, sink, signal);
  return { payloads: joinPayloads(sink.parts), records, rejected, lossy, problems };
}

async function convertBodies(
  context: ConvertContext,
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
    const converted = await convert(context, options, { bytes }, signal, admit).catch((error: unknown) => {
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

function purposeOf(options: ConvertOptions): Purpose {
  const isFramedJson = options.to === 'json' && isFramed(options.toFraming ?? options.framing);
  return outputFormat(options).text && !isFramedJson ? 'decode' : 'encode';
}

/** Whether either side is a file with a header, which is a batch however few records it has. */
function asksForFile(options: ConvertOptions): boolean {
  const { framing, toFraming, compression } = options;
  const isCompressedFile = compression !== undefined && !framingNamed(toFraming ?? framing)?.decompress;
  return framing === 'container' || toFraming === 'container' || isCompressedFile || !outputFormat(options).hasMessages;
}

async function run(
  context: ConvertContext,
  options: ConvertOptions,
  input: ResolvedInput,
  sink: Sink,
  signal?: Cancellation,
  segmenter?: Segmenter,
): Promise<Counts> {
  if (options.dataset === undefined) {
    if (options.partitionBy !== undefined) throw invalidOption('partitionBy describes a dataset; name it with dataset');
    return await feed(context, options, input, [sink], signal, segmenter);
  }
  if (context.openDataset === undefined) throw invalidOption('dataset needs a running gateway');
  const dataset = await context.openDataset(options, input);
  let counts: Counts;
  try {
    counts = await feed(context, options, input, [sink, dataset], signal, segmenter);
  } catch (error) {
    await dataset.abort();
    throw error;
  }
  return { ...counts, stored: await dataset.commit(counts) };
}
