/** Opens a resolved input: a file by its format, and messages by their framing. */
import { compileReader } from '../../codec/plan.js';
import { bomLength } from '../../pipeline/bytes.js';
import type { MessageSegment } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import { decompressed } from '../../pipeline/split/compressed.js';
import { concatenatedCutter } from '../../pipeline/split/concatenated.js';
import { delimitedCutter, encodedLineCutter } from '../../pipeline/split/messages.js';
import { payloadSegments, wholeMessage } from '../../pipeline/split/payloads.js';
import { type Cutter, split } from '../../pipeline/split/split.js';
import { acceptedFramings, InputFrames } from '../framings/frames.js';
import type { MessageOptions } from '../framings/framing.js';
import { framingNamed, framingShownBy } from '../framings/table.js';
import { invalidOption } from '../options.js';
import { codecOptions } from './codec-options.js';
import type { Bind, InputContext, ResolvedInput, Segmenter } from './contract.js';
import { firstMessage, messageFraming } from './form.js';
import type { ConvertOptions } from './options.js';
import { findSchema, namesSchema, textSchemaNames } from './schemas.js';

export function openInput(
  context: InputContext,
  options: ConvertOptions,
  input: ResolvedInput,
): Segmenter | Promise<Segmenter> {
  const { format, layout } = input;
  if ('bytes' in input && layout !== 'messages' && format?.open) return format.open(context, options, input);
  const many = 'payloads' in input || options.batch !== undefined || !!framingNamed(options.framing)?.cutter;
  return { many, segments: (bind) => messageSegments(context, options, input, bind) };
}

async function messageSegments(
  context: InputContext,
  given: ConvertOptions,
  input: ResolvedInput,
  bind: Bind,
): Promise<BoundSegment | AsyncIterable<BoundSegment>> {
  const { registry, limits } = context;
  const { batch } = given;
  const isText = input.layout === 'text';
  // With text in, `framing` describes the output.
  const options: MessageOptions = isText
    ? { ...given, ...textSchemaNames(given), framing: undefined, format: input.format?.codec }
    : { ...given, format: input.format?.codec };
  if (!isText && batch !== undefined) options.framing = messageFraming(given);
  const first = firstMessage(input.head, batch);
  const isFramed = !given.unrelatedPayloads && framingShownBy(first) !== undefined;
  const framing = framingNamed(options.framing);
  // A message that does not describe itself is in the format of the schema that is named.
  const needsFormat = options.format === undefined && !isFramed && namesSchema(options);
  const needsSchema = needsFormat || options.schema !== undefined || (isText && !namesSchema(options));
  const named = needsSchema ? await findSchema(options, registry, limits) : undefined;
  if (needsFormat) options.format = named?.schema.format;

  const inline = options.schema === undefined ? undefined : named?.schema;
  const accepted = acceptedFramings(options, inline, first);
  const envelopes = 'payloads' in input ? input.payloads.envelopes : undefined;
  const frames = new InputFrames(context, options, inline, accepted, bind, envelopes);
  let segments: MessageSegment[] | AsyncIterable<MessageSegment>;
  if ('payloads' in input) segments = payloadSegments(input.payloads, limits);
  else if (batch === 'delimited') segments = split(input.bytes, delimitedCutter(limits), limits);
  else if (batch === 'base64' || batch === 'hex') {
    input.bytes.skip(bomLength(input.bytes.bytes));
    const blankIsEmpty = options.format === 'protobuf' && namesSchema(options) && !isFramed && !framing?.fixedBytes;
    segments = split(input.bytes, encodedLineCutter(batch, blankIsEmpty), limits);
  } else if (framing?.cutter) segments = split(input.bytes, framing.cutter(limits), limits);
  else if (batch === 'concatenated') segments = split(input.bytes, await avroCutter(context, options), limits);
  else segments = [await wholeMessage(input.bytes, limits)];

  if (framing?.decompress) return withFrames(decompressed(segments, framing.decompress, limits), frames);
  const only = Array.isArray(segments) && segments.length === 1 ? segments[0] : undefined;
  if (only === undefined) return withFrames(segments, frames);
  await frames.assign(only);
  return { segment: only };
}

async function avroCutter(
  { registry, limits }: InputContext,
  options: MessageOptions,
): Promise<Cutter<MessageSegment>> {
  const { schema } = await findSchema(options, registry, limits);
  if (options.framing !== 'raw' || schema.format !== 'avro' || options.format === 'json') {
    throw invalidOption('batch=concatenated is for raw Avro, whose records show their own ends; use batch=delimited');
  }
  return concatenatedCutter(compileReader('avro', schema.root, codecOptions(options, limits)));
}

async function* withFrames(
  segments: AsyncIterable<MessageSegment | (BoundSegment & { segment: MessageSegment })> | MessageSegment[],
  frames: InputFrames,
): AsyncGenerator<BoundSegment> {
  for await (const next of segments) {
    const bound = 'segment' in next ? next : { segment: next };
    await frames.assign(bound.segment);
    yield bound;
  }
}
