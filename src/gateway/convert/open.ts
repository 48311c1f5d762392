/** Opens a resolved input: a file by its format, and messages by their framing. */

import { after, awaited, type Eventually, eagerly, type Sequence, type Steps, wait } from '../../base/eager.js';
import type { Limits } from '../../base/limits.js';
import { compileReader } from '../../codec/plan.js';
import { bomLength } from '../../pipeline/bytes.js';
import type { MessageSegment } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import { ByteSource } from '../../pipeline/split/byte-source.js';
import { type BoundMessages, decompressed } from '../../pipeline/split/compressed.js';
import { concatenatedCutter } from '../../pipeline/split/concatenated.js';
import { delimitedCutter, encodedLineCutter } from '../../pipeline/split/messages.js';
import { payloadSegments, wholeMessage } from '../../pipeline/split/payloads.js';
import { type Cutter, cuts } from '../../pipeline/split/split.js';
import type { Schema } from '../../schema/schema.js';
import { acceptedFramings, InputFrames } from '../framings/frames.js';
import type { Framing, MessageOptions } from '../framings/framing.js';
import { framingNamed, framingShownBy } from '../framings/table.js';
import { invalidOption } from '../options.js';
import { codecOptions } from './codec-options.js';
import type { Bind, FrameFinder, InputContext, Recut, ResolvedInput, Segmenter, Segments } from './contract.js';
import { firstMessage, isLinesOfText, messageFraming } from './form.js';
import type { ConvertOptions } from './options.js';
import { findSchema, namesSchema, textSchemaNames } from './schemas.js';

export function openInput(context: InputContext, options: ConvertOptions, input: ResolvedInput): Eventually<Segmenter> {
  const { format, layout } = input;
  if ('bytes' in input && layout !== 'messages' && format?.open) return format.open(context, options, input);
  const many = 'payloads' in input || options.batch !== undefined || !!framingNamed(options.framing)?.cutter;
  let reading: MessageReading;
  const segments = (bind: Bind): Eventually<Segments> =>
    after(eagerly(readingOf(context, options, input, bind)), (found) => {
      reading = found;
      return withFrames(cutMessages(reading, input), reading.frames);
    });
  return { many, segments, recut: () => recutter(reading), frameFinder: () => frameFinder(reading) };
}

/** The segments as `runJob` takes them. */
export function inTurn(segments: Segments): BoundSegment | AsyncIterable<BoundSegment> {
  return Symbol.iterator in segments ? awaited(segments) : segments;
}

/** How messages are cut and framed, which the options and the start of the first message decide. */
interface MessageReading {
  options: MessageOptions;
  limits: Limits;
  inline: Schema | undefined;
  isFramed: boolean;
  accepted: Framing[];
  /** Absent for a list of payloads, and for a body that is one message. */
  cutter: Cutter<MessageSegment> | undefined;
  decompress: Framing['decompress'];
  frames: InputFrames;
}

function* readingOf(
  context: InputContext,
  given: ConvertOptions,
  input: ResolvedInput,
  bind: Bind,
): Steps<MessageReading> {
  const { registry, limits } = context;
  const { batch } = given;
  const isText = input.layout === 'text';
  // With text in, `framing` describes the output.
  const options: MessageOptions = isText
    ? { ...given, ...textSchemaNames(given), framing: undefined, format: input.format?.codec }
    : { ...given, format: input.format?.codec };
  if (!isText && batch !== undefined) options.framing = messageFraming(given);
  const first = firstMessage(input.head, batch);
  const isFramed = showsFraming(given, first);
  // A message that does not describe itself is in the format of the schema that is named.
  const needsFormat = options.format === undefined && !isFramed && namesSchema(options);
  const needsSchema = needsFormat || options.schema !== undefined || (isText && !namesSchema(options));
  const named = needsSchema ? yield* wait(findSchema(options, registry, limits)) : undefined;
  if (needsFormat) options.format = named?.schema.format;

  const inline = options.schema === undefined ? undefined : named?.schema;
  const accepted = acceptedFramings(options, inline, first);
  const hints = 'payloads' in input ? input.payloads.hints : undefined;
  const frames = new InputFrames(context, options, inline, accepted, bind, hints);
  const cutter = 'payloads' in input ? undefined : yield* cutterOf(context, options, isFramed);
  const decompress = framingNamed(options.framing)?.decompress;
  return { options, limits, inline, isFramed, accepted, cutter, decompress, frames };
}

function showsFraming({ unrelatedPayloads }: ConvertOptions, first: Buffer): boolean {
  return !unrelatedPayloads && framingShownBy(first) !== undefined;
}

function* cutterOf(
  { registry, limits }: InputContext,
  options: MessageOptions,
  isFramed: boolean,
): Steps<Cutter<MessageSegment> | undefined> {
  const { batch } = options;
  const framing = framingNamed(options.framing);
  if (batch === 'delimited') return delimitedCutter(limits);
  if (batch === 'base64' || batch === 'hex') {
    const blankIsEmpty = options.format === 'protobuf' && namesSchema(options) && !isFramed && !framing?.fixedBytes;
    return encodedLineCutter(batch, blankIsEmpty);
  }
  if (framing?.cutter || batch === undefined) return framing?.cutter?.(limits);
  const { schema } = yield* wait(findSchema(options, registry, limits));
  if (options.framing !== 'raw' || schema.format !== 'avro' || options.format === 'json') {
    throw invalidOption('batch=concatenated is for raw Avro, whose records show their own ends; use batch=delimited');
  }
  return concatenatedCutter(compileReader('avro', schema.root, codecOptions(options, limits)));
}

function cutMessages(reading: MessageReading, input: ResolvedInput): Sequence<MessageSegment | BoundMessages> {
  const { options, cutter, decompress, limits } = reading;
  let segments: Sequence<MessageSegment>;
  if ('payloads' in input) segments = payloadSegments(input.payloads, limits);
  else if (cutter === undefined) segments = oneMessage(input.bytes, limits);
  else {
    if (isLinesOfText(options)) input.bytes.skip(bomLength(input.bytes.bytes));
    segments = cuts(input.bytes, cutter, limits);
  }
  return decompress ? decompressed(segments, decompress, limits) : segments;
}

function oneMessage(input: ByteSource, limits: Limits): Sequence<MessageSegment> {
  const whole = wholeMessage(input, limits);
  if (!(whole instanceof Promise)) return [whole];
  // An array's iterator also gives what is added while it waits.
  const sequence: (MessageSegment | Promise<void>)[] = [whole.then((segment) => void sequence.push(segment))];
  return sequence;
}

function* withFrames(segments: Sequence<MessageSegment | BoundMessages>, frames: InputFrames): Sequence<BoundSegment> {
  for (const next of segments) {
    if (next instanceof Promise) {
      yield next;
      continue;
    }
    const bound = 'segment' in next ? next : { segment: next };
    const assigning = eagerly(frames.assign(bound.segment));
    if (assigning instanceof Promise) yield assigning;
    yield bound;
  }
}

function recutter(reading: MessageReading): Recut {
  const { options, isFramed, cutter, decompress, frames } = reading;
  return (input) => {
    // Compressed messages may come to any size, so they are cut only as they are converted.
    if (decompress) return undefined;
    const first = firstMessage(input.head, options.batch);
    if (showsFraming(options, first) !== isFramed || !acceptsTheSame(reading, first)) return undefined;
    const own = cutter && 'bytes' in input ? { ...input, bytes: new ByteSource(input.bytes.bytes) } : input;
    const segments: BoundSegment[] = [];
    for (const segment of cutMessages(reading, own) as Iterable<MessageSegment>) {
      if (!frames.assignKnown(segment)) return undefined;
      segments.push({ segment });
    }
    return segments;
  };
}

function frameFinder(reading: MessageReading): FrameFinder {
  const { isFramed, decompress, frames } = reading;
  return (message) => {
    // Only a message that shows a framing can change which ones are accepted.
    if (decompress || (isFramed && !acceptsTheSame(reading, message))) return undefined;
    const frame = frames.knownFrameOf(message);
    return frame?.bareBytes ? undefined : frame;
  };
}

function acceptsTheSame({ options, inline, accepted }: MessageReading, first: Buffer): boolean {
  return inline === undefined || acceptedFramings(options, inline, first)[0] === accepted[0];
}
