import { limitExceeded } from '../../base/limits.js';
import { bomLength, skipSpace } from '../../pipeline/bytes.js';
import { readBlocks, readHeader } from '../../pipeline/container/read.js';
import { containerType } from '../../pipeline/container/schema.js';
import { FrameReader } from '../../pipeline/framing.js';
import { startsFramed } from '../../pipeline/guess.js';
import type { Binding, MessageSegment, Segment } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import { type ByteSource, SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { JSON_LINES, JsonArrayCutter, lastLineBoundary, OPEN_BRACKET } from '../../pipeline/split/json.js';
import { delimitedCutter, encodedLineCutter } from '../../pipeline/split/messages.js';
import {
  FRAMING_ALLOWANCE,
  oneMessage,
  type Payloads,
  payloadAt,
  payloadSegments,
} from '../../pipeline/split/payloads.js';
import { split } from '../../pipeline/split/split.js';
import { branchesOf, type Type } from '../../schema/model.js';
import type { Body } from './contract.js';
import { decodeBody, HEAD_BYTES } from './decode-body.js';
import { charsetOf, detectInput, firstMessage, type Media, mediaOf } from './detect.js';
import { acceptedFramings, type InputContext, type ResolvedSource, resolveFrame } from './frames.js';
import type { ConvertOptions } from './options.js';
import { findSchema, namesSchema, targetNames, typeOf } from './schemas.js';

const JSON_ARRAY_MESSAGES = ['google.protobuf.ListValue', 'google.protobuf.Value'];

let csvReading: typeof import('../../pipeline/csv/pieces.js') | undefined;

export type Bind = (source: ResolvedSource) => Promise<Binding>;
type Pieces = BoundSegment | AsyncIterable<BoundSegment>;

/** An input whose kind and schema are known, ready to be cut into pieces. */
export interface OpenInput {
  kind: 'json' | 'csv' | 'container' | 'messages';
  /** A batch, even if it turns out to hold one record or none. */
  many: boolean;
  /** The first bytes, for telling a user what was sent by mistake. */
  head: Buffer;
  pieces(bind: Bind): Promise<Pieces>;
}

/** `jsonIsBatch` takes several JSON values whatever the content type says. */
export async function openBody(
  context: InputContext,
  options: ConvertOptions,
  body: Body,
  jsonIsBatch: boolean,
): Promise<OpenInput> {
  const { limits } = context;
  const media = mediaOf(body.contentType);
  const input = await decodeBody(body, options, limits);
  const head = input.isOwned ? Buffer.from(input.bytes.subarray(0, HEAD_BYTES)) : input.bytes;
  const kind = detectInput(options, media, head);
  if (kind === 'messages') return openMessages(context, options, input, head);
  if (kind === 'container') return openContainer(context, input, head);

  const names = withTextSchema(options);
  const { schema, registered } = await findSchema(names, context.registry, limits);
  const source: ResolvedSource = { format: 'json', type: typeOf(schema, names.message), registered };
  if (kind === 'csv') {
    const { unknownFields = 'reject', timeZone = 'UTC', encoding = charsetOf(body.contentType) } = options;
    const csvOptions = { ...options, unknownFields, timeZone, encoding, limits };
    csvReading ??= await import('../../pipeline/csv/pieces.js');
    const { csvPieces } = csvReading;
    const pieces = async (bind: Bind): Promise<Pieces> =>
      csvPieces(input, await bind({ ...source, plain: true }), csvOptions);
    return { kind, many: true, head, pieces };
  }

  if (!input.ended) await input.fill(SEGMENT_BYTES);
  const layout = jsonLayout(input.bytes, source.type, media, jsonIsBatch);
  async function pieces(bind: Bind): Promise<Pieces> {
    const binding = await bind(source);
    const bom = bomLength(input.bytes);
    if (layout === 'one') {
      if (!input.ended) await readOneRecord(context, input);
      const segment = oneMessage(input.bytes, limits);
      segment.bounds = [bom, input.bytes.length];
      segment.offset = 0;
      return { segment, binding };
    }
    input.skip(layout === 'array' ? skipSpace(input.bytes, bom, input.bytes.length) + 1 : bom);
    return bound(split(input, layout === 'array' ? new JsonArrayCutter() : JSON_LINES, limits), binding);
  }
  return { kind, many: layout !== 'one', head, pieces };
}

/** Text has no writer schema, so the one to read into will do for both. */
function withTextSchema(options: ConvertOptions): ConvertOptions {
  return namesSchema(options) ? options : { ...options, ...targetNames(options) };
}

function jsonLayout(
  bytes: Buffer,
  type: Type,
  media: Media | undefined,
  jsonIsBatch: boolean,
): 'one' | 'array' | 'lines' {
  const start = skipSpace(bytes, bomLength(bytes), bytes.length);
  if (bytes[start] === OPEN_BRACKET && !branchesOf(type).some(isJsonArray)) return 'array';
  if (media === 'ndjson') return 'lines';
  if (media !== undefined && !jsonIsBatch) return 'one';
  // Nothing at all is an empty batch, unless one record was promised.
  if (start === bytes.length) return media === undefined ? 'lines' : 'one';
  return jsonIsBatch || lastLineBoundary(bytes, Math.min(bytes.length, SEGMENT_BYTES)) > 0 ? 'lines' : 'one';
}

function isJsonArray(type: Type): boolean {
  return (
    type.kind === 'array' || (type.kind === 'record' && !!type.protobuf && JSON_ARRAY_MESSAGES.includes(type.name))
  );
}

async function readOneRecord({ limits }: InputContext, input: ByteSource): Promise<void> {
  await input.fill(limits.maxRecordBytes + FRAMING_ALLOWANCE + 1);
  if (!input.ended) throw limitExceeded('a record', 'maxRecordBytes', limits);
}

async function* bound(segments: AsyncIterable<Segment>, binding: Binding): AsyncGenerator<BoundSegment> {
  for await (const segment of segments) yield { segment, binding };
}

async function openContainer({ limits }: InputContext, input: ByteSource, head: Buffer): Promise<OpenInput> {
  const header = await readHeader(input, limits);
  async function* read(binding: Binding): AsyncGenerator<BoundSegment> {
    for await (const blocks of readBlocks(input, header, limits)) {
      yield { segment: { layout: 'blocks', blocks }, binding };
    }
  }
  const source: ResolvedSource = { format: 'avro', type: containerType(header, limits) };
  return { kind: 'container', many: true, head, pieces: async (bind) => read(await bind(source)) };
}

function openMessages(context: InputContext, options: ConvertOptions, input: ByteSource, head: Buffer): OpenInput {
  const { limits } = context;
  const { batch } = options;
  async function pieces(bind: Bind): Promise<Pieces> {
    const first = firstMessage(head, batch);
    const isFramed = startsFramed(first, 0);
    const completed = await withFormat(context, options, isFramed);
    const frames = await frameReader(context, completed, bind, first);
    if (batch === undefined) {
      if (!input.ended) await readOneRecord(context, input);
      const segment = oneMessage(input.bytes, limits);
      await frames.assign(segment);
      return { segment };
    }
    if (batch === 'delimited') return framed(split(input, delimitedCutter(limits), limits), frames);
    input.skip(bomLength(input.bytes));
    const blankIsEmpty = completed.from === 'protobuf' && namesSchema(options) && !isFramed;
    return framed(split(input, encodedLineCutter(batch, blankIsEmpty), limits), frames);
  }
  return { kind: 'messages', many: batch !== undefined, head, pieces };
}

/** Each payload is one message or one JSON record. */
export function openPayloads(context: InputContext, options: ConvertOptions, payloads: Payloads): OpenInput {
  const head = payloadAt(payloads, 0);
  const { unrelatedPayloads } = options;
  const isText = (unrelatedPayloads ? options.from : detectInput(options, undefined, head)) === 'json';
  // With text in, `framing` describes the output.
  const reading: ConvertOptions = isText ? { ...withTextSchema(options), from: 'json', framing: undefined } : options;
  async function pieces(bind: Bind): Promise<Pieces> {
    if (isText && !namesSchema(reading)) await findSchema(options, context.registry, context.limits);
    const completed = await withFormat(context, reading, !unrelatedPayloads && startsFramed(head, 0));
    const frames = await frameReader(context, completed, bind, head);
    const segments = payloadSegments(payloads, context.limits);
    if (segments.length !== 1) return framed(segments, frames);
    await frames.assign(segments[0] as MessageSegment);
    return { segment: segments[0] as MessageSegment };
  }
  return { kind: isText ? 'json' : 'messages', many: true, head, pieces };
}

/** A message that does not describe itself is in the format of the schema that is named. */
async function withFormat(context: InputContext, options: ConvertOptions, isFramed: boolean): Promise<ConvertOptions> {
  if (options.from !== undefined || isFramed || !namesSchema(options)) return options;
  const { schema } = await findSchema(options, context.registry, context.limits);
  return { ...options, from: schema.format };
}

async function frameReader(
  context: InputContext,
  options: ConvertOptions,
  bind: Bind,
  first: Uint8Array,
): Promise<FrameReader> {
  const inline = options.schema === undefined ? undefined : await findSchema(options, context.registry, context.limits);
  return new FrameReader(
    acceptedFramings(options, inline, first),
    async (message, framing) => {
      const { source, prefixLength, bareBytes, lacksIndexes } = await resolveFrame(context, options, message, framing);
      return { prefixLength, bareBytes, lacksIndexes, binding: await bind(source) };
    },
    options.mode === 'PERMISSIVE',
  );
}

async function* framed(
  segments: AsyncIterable<MessageSegment> | Iterable<MessageSegment>,
  frames: FrameReader,
): AsyncGenerator<BoundSegment> {
  for await (const segment of segments) {
    await frames.assign(segment);
    yield { segment };
  }
}
