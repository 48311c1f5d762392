import { after, type Eventually, type Sequence } from '../../base/eager.js';
import type { Limits } from '../../base/limits.js';
import { Char } from '../../codec/json/tokens.js';
import { bomLength, skipSpace } from '../../pipeline/bytes.js';
import type { Binding } from '../../pipeline/job.js';
import type { BoundSegment } from '../../pipeline/run.js';
import { ByteSource, SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { JSON_LINES, JsonArrayCutter, lastLineBoundary } from '../../pipeline/split/json.js';
import { wholeMessage } from '../../pipeline/split/payloads.js';
import { cuts } from '../../pipeline/split/split.js';
import { branchesOf, type Type } from '../../schema/model.js';
import type { Recut, ResolvedBody, ResolvedSource, Segmenter, Segments } from '../convert/contract.js';
import { textSource } from '../convert/schemas.js';
import { type Format, isFramed, messagesOutput } from './format.js';

const ARRAY_MESSAGES = ['google.protobuf.ListValue', 'google.protobuf.Value'];
const AFTER_BRACKET = Buffer.from('-0123456789[{"]tfn');

export const JSON_FORMAT: Format = {
  title: 'JSON',
  codec: 'json',
  mediaTypes: /json/,
  endings: ['json'],
  startsLike: startsAsObjectOrArray,
  text: {
    malformed: 'malformed_json',
    async infer({ bytes }, { mode }, limits) {
      const { shapeOfJson } = await import('../../pipeline/infer/from-json.js');
      return shapeOfJson(bytes, limits, mode === 'PERMISSIVE');
    },
  },
  hasMessages: true,

  open: (context, options, input) =>
    after(textSource(context, options, 'json'), (source) =>
      after(input.bytes.ended ? undefined : input.bytes.fill(SEGMENT_BYTES), () =>
        segmenterOf(input, source, context.limits),
      ),
    ),

  output({ framing, batch }, many) {
    if (isFramed(framing)) return messagesOutput('json', batch, many);
    return {
      contentType: many ? 'application/x-ndjson' : 'application/json',
      settings: { format: 'json', layout: many ? 'lines' : 'payloads' },
    };
  },
};

export const NDJSON: Format = {
  ...JSON_FORMAT,
  mediaTypes: /ndjson|jsonl|json-?lines/,
  endings: ['ndjson', 'jsonl'],
  startsLike: undefined,
  isAlwaysBatch: true,
  output: (options) => JSON_FORMAT.output(options, true),
};

function startsAsObjectOrArray(head: Buffer): boolean {
  const end = Math.min(head.length, 64);
  const start = skipSpace(head, bomLength(head), end);
  if (start === end || (head[start] !== Char.OpenBrace && head[start] !== Char.OpenBracket)) return false;
  const next = head[skipSpace(head, start + 1, end)];
  if (head[start] === Char.OpenBrace) return next === Char.Quote || next === Char.CloseBrace;
  return next !== undefined && AFTER_BRACKET.includes(next);
}

type Arrangement = 'one' | 'array' | 'lines';

function segmenterOf(input: ResolvedBody, source: ResolvedSource, limits: Limits): Segmenter {
  const isArrayRecord = takesArray(source);
  const arrangement = arrangementOf(input, isArrayRecord);
  const many = arrangement !== 'one';
  let binding: Binding;
  return {
    many,
    segments: (bind) =>
      after(bind(source), (bound): Eventually<Segments> => {
        binding = bound;
        return many ? batchSegments(input.bytes, arrangement, bound, limits) : oneSegment(input.bytes, bound, limits);
      }),
    recut: () => recutter(isArrayRecord, many, binding, limits),
    frameFinder() {
      const frame = { prefixLength: 0, binding };
      return (bytes) => (bytes[0] === Char.OpenBrace ? frame : undefined);
    },
  };
}

function recutter(isArrayRecord: boolean, many: boolean, binding: Binding, limits: Limits): Recut {
  return (input) => {
    const { bytes } = input as ResolvedBody;
    const arrangement = arrangementOf(input as ResolvedBody, isArrayRecord);
    if (many === (arrangement === 'one')) return undefined;
    if (!many) return [oneSegment(bytes, binding, limits) as BoundSegment];
    return [...batchSegments(new ByteSource(bytes.bytes), arrangement, binding, limits)] as BoundSegment[];
  };
}

function arrangementOf(input: ResolvedBody, isArrayRecord: boolean): Arrangement {
  const { bytes } = input.bytes;
  const start = firstValueAt(bytes);
  if (bytes[start] === Char.OpenBracket && !isArrayRecord) return 'array';
  return isLines(input, start) ? 'lines' : 'one';
}

function firstValueAt(bytes: Buffer): number {
  return skipSpace(bytes, bomLength(bytes), bytes.length);
}

function oneSegment(input: ByteSource, binding: Binding, limits: Limits): Eventually<BoundSegment> {
  return after(wholeMessage(input, limits), (segment) => {
    segment.bounds = [bomLength(segment.bytes), segment.bytes.length];
    segment.offset = 0;
    return { segment, binding };
  });
}

function* batchSegments(
  input: ByteSource,
  arrangement: Arrangement,
  binding: Binding,
  limits: Limits,
): Sequence<BoundSegment> {
  const isArray = arrangement === 'array';
  input.skip(isArray ? firstValueAt(input.bytes) + 1 : bomLength(input.bytes));
  for (const next of cuts(input, isArray ? new JsonArrayCutter() : JSON_LINES, limits)) {
    yield next instanceof Promise ? next : { segment: next, binding };
  }
}

/** `start` is where the first value begins. */
function isLines({ bytes: { bytes }, many, mayBeEmpty }: ResolvedBody, start: number): boolean {
  if (start === bytes.length) return mayBeEmpty;
  return many ?? lastLineBoundary(bytes, Math.min(bytes.length, SEGMENT_BYTES)) > 0;
}

function takesArray({ type, isArrayValid }: ResolvedSource): boolean {
  return isArrayValid ?? branchesOf(type).some(printsAsArray);
}

function printsAsArray(type: Type): boolean {
  return type.kind === 'array' || (type.kind === 'record' && !!type.protobuf && ARRAY_MESSAGES.includes(type.name));
}
