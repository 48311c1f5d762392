import { buffer } from 'node:stream/consumers';
import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError } from '../../base/errors.js';
import { isContainer } from '../../pipeline/container/format.js';
import { joinPayloads, type Payloads, packPayloads, payloadAt, unpackPayloads } from '../../pipeline/split/payloads.js';
import { SPOOL_MEMORY_BYTES, Spool } from '../../pipeline/spool.js';
import { invalidOption } from '../options.js';
import type { Body, Converted, ConvertedPayloads, Converter, Counts } from './contract.js';
import type { InputContext } from './frames.js';
import { drain, type Sink } from './input.js';
import { type OpenInput, openBody, openPayloads } from './open.js';
import type { ConvertOptions } from './options.js';
import { BodySink, type OutputPlan, PayloadSink, requireRoomInMemory } from './output.js';
import { checkSchemaNames } from './schemas.js';
import { destinationNames, findDestination, loadProtobufMapping, outputFraming } from './target.js';

/** A write to a dataset that is under way. Nothing of it is stored before `commit`. */
export interface DatasetSink extends Sink {
  commit(counts: Counts): Promise<unknown>;
  abort(): Promise<void>;
}

export interface ConvertContext extends InputContext {
  /** Where large outputs wait. Default: the system's folder for temporary files. */
  spoolDir?: string;
  /** The file that they wait in instead, for a caller that converts once and gives the file another name. */
  spoolFile?: string;
  /** Serves the `dataset` option. */
  openDataset?(options: ConvertOptions): Promise<DatasetSink>;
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
  checkSchemaNames(options);
  const jsonIsBatch = options.batch !== undefined || asksForContainer(options);
  const input = await openBody(context, options, body, jsonIsBatch);
  // A caller that holds its input in memory has room for an output of that order.
  const maxMemoryBytes = Math.max(SPOOL_MEMORY_BYTES, body.bytes instanceof Uint8Array ? 4 * body.bytes.length : 0);
  const spool = new Spool(context.spoolDir, { path: context.spoolFile, maxMemoryBytes, ownsChunks: true });
  const sink = new BodySink(await planOutput(context, options, input), input.many, context.limits, spool, admit);
  try {
    const { records, rejected } = await run(context, options, input, sink, signal);
    if (sink.lacksHeader) await spool.write(sink.header());
    const { contentType, lossy } = sink;
    return { contentType, body: spool.finish(), byteLength: spool.byteLength, records, rejected, lossy };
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
  const { batch, from, framing } = options;
  const holdsFiles = framing === undefined && from !== 'protobuf' && isContainer(payloadAt(payloads, 0));
  if (batch !== undefined || from === 'csv' || holdsFiles || asksForContainer(options)) {
    return convertBodies(context, options, unpackPayloads(payloads), signal);
  }
  checkSchemaNames(options);
  const input = openPayloads(context, options, payloads);
  const sink = new PayloadSink(await planOutput(context, options, input), context.limits, signal);
  const { records, rejected } = await run(context, options, input, sink, signal);
  return { payloads: joinPayloads(sink.parts), problems: sink.problems, records, rejected, lossy: sink.lossy };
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
  const total = { records: 0, rejected: 0, lossy: 0 };
  let byteLength = 0;
  const admit = (more: number): void => requireRoomInMemory(byteLength + more, context.limits, signal);
  for (const [index, bytes] of bodies.entries()) {
    const converted = await convert(context, options, { bytes }, signal, admit).catch((error: unknown) => {
      if (!(error instanceof GatewayError) || bodies.length === 1) throw error;
      throw new GatewayError(error.code, `in payload ${index}: ${error.detail}`, error);
    });
    const { body } = converted;
    byteLength += converted.byteLength;
    outputs.push(Buffer.isBuffer(body) ? body : await buffer(body));
    total.records += converted.records;
    total.rejected += converted.rejected;
    total.lossy += converted.lossy;
  }
  return { ...total, payloads: packPayloads(outputs), problems: [] };
}

function asksForContainer({ framing, toFraming, compression }: ConvertOptions): boolean {
  return framing === 'container' || toFraming === 'container' || compression !== undefined;
}

async function planOutput(context: ConvertContext, options: ConvertOptions, { kind }: OpenInput): Promise<OutputPlan> {
  const names = destinationNames(options, kind);
  const destination = names && (await findDestination(context, names, options.to));
  if (!destination && options.to === 'protobuf') await loadProtobufMapping();
  return { options, destination, framing: outputFraming(options, kind, destination) };
}

async function run(
  context: ConvertContext,
  options: ConvertOptions,
  input: OpenInput,
  sink: Sink,
  signal?: Cancellation,
): Promise<Counts> {
  if (options.dataset === undefined) return await drain(input, options, context.limits, [sink], signal);
  if (context.openDataset === undefined) throw invalidOption('dataset needs a running gateway');
  const dataset = await context.openDataset(options);
  let counts: Counts;
  try {
    counts = await drain(input, options, context.limits, [sink, dataset], signal);
  } catch (error) {
    await dataset.abort();
    throw error;
  }
  await dataset.commit(counts);
  return counts;
}
