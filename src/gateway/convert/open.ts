/** Opens a resolved input: a file by its format, and messages by their framing. */
import { bomLength } from '../../pipeline/bytes.js';
import { FrameReader } from '../../pipeline/framing.js';
import type { MessageSegment } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import { delimitedCutter, encodedLineCutter } from '../../pipeline/split/messages.js';
import { payloadSegments, wholeMessage } from '../../pipeline/split/payloads.js';
import { split } from '../../pipeline/split/split.js';
import type { Framing, MessageOptions } from '../framings/framing.js';
import { hasFingerprintOf } from '../framings/single-object.js';
import { FRAMINGS, framingShownBy, MARKED_FRAMINGS } from '../framings/table.js';
import { invalidOption } from '../options.js';
import type { Bind, InputContext, ResolvedInput, Segmenter } from './contract.js';
import type { ConvertOptions } from './options.js';
import { firstMessage } from './resolve.js';
import { findSchema, type NamedSchema, namesSchema, SCHEMA_LANGUAGES, textSchemaNames } from './schemas.js';

export function openInput(
  context: InputContext,
  options: ConvertOptions,
  input: ResolvedInput,
): Segmenter | Promise<Segmenter> {
  const { format, layout } = input;
  if ('bytes' in input && layout !== 'messages' && format?.open) return format.open(context, options, input);
  const many = 'payloads' in input || options.batch !== undefined;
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
  const first = firstMessage(input.head, batch);
  const isFramed = !given.unrelatedPayloads && framingShownBy(first) !== undefined;
  // A message that does not describe itself is in the format of the schema that is named.
  const needsFormat = options.format === undefined && !isFramed && namesSchema(options);
  const needsSchema = needsFormat || options.schema !== undefined || (isText && !namesSchema(options));
  const named = needsSchema ? await findSchema(options, registry, limits) : undefined;
  if (needsFormat) options.format = named?.schema.format;

  const frames = new FrameReader(
    acceptedFramings(options, options.schema === undefined ? undefined : named, first),
    async (message, framing) => {
      const { source, prefixLength, bareBytes, lacksIndexes } = await framing.read(context, options, message);
      return { prefixLength, bareBytes, lacksIndexes, binding: await bind(source) };
    },
    given.mode === 'PERMISSIVE',
  );
  let segments: MessageSegment[] | AsyncIterable<MessageSegment>;
  if ('payloads' in input) segments = payloadSegments(input.payloads, limits);
  else if (batch === undefined) segments = [await wholeMessage(input.bytes, limits)];
  else if (batch === 'delimited') segments = split(input.bytes, delimitedCutter(limits), limits);
  else {
    input.bytes.skip(bomLength(input.bytes.bytes));
    const blankIsEmpty = options.format === 'protobuf' && namesSchema(options) && !isFramed;
    segments = split(input.bytes, encodedLineCutter(batch, blankIsEmpty), limits);
  }
  const only = Array.isArray(segments) && segments.length === 1 ? segments[0] : undefined;
  if (only === undefined) return withFrames(segments, frames);
  await frames.assign(only);
  return { segment: only };
}

/** The framings that messages may have, given what the options say and the first of the messages. */
function acceptedFramings(options: MessageOptions, inline: NamedSchema | undefined, first: Uint8Array): Framing[] {
  const { framing, format = inline?.schema.format } = options;
  if (framing === 'container') {
    throw invalidOption('framing=container reads a whole Avro file; to write one from messages, use toFraming');
  }
  if (framing !== undefined) {
    if (format === undefined || FRAMINGS[framing].formats.includes(format)) return [FRAMINGS[framing]];
    const titles = FRAMINGS[framing].formats.map((name) => SCHEMA_LANGUAGES[name as keyof typeof SCHEMA_LANGUAGES]);
    throw invalidOption(`${framing} framing is for ${titles.join(' or ')}`);
  }
  if (format === 'avro' && inline?.schema.format === 'avro') {
    // Raw Avro can start with anything, but hardly with its own schema's fingerprint.
    return [FRAMINGS[hasFingerprintOf(inline.schema.root, first) ? 'single-object' : 'raw']];
  }
  const marked = MARKED_FRAMINGS.map((name) => FRAMINGS[name]);
  if (format === undefined) return marked;
  // No bare record of Protobuf or JSON starts as a framing does.
  const bare = format !== 'avro' && namesSchema(options) ? [FRAMINGS.raw] : [];
  return [...marked.filter(({ formats }) => formats.includes(format)), ...bare];
}

async function* withFrames(
  segments: AsyncIterable<MessageSegment> | Iterable<MessageSegment>,
  frames: FrameReader<Framing>,
): AsyncGenerator<BoundSegment> {
  for await (const segment of segments) {
    await frames.assign(segment);
    yield { segment };
  }
}
