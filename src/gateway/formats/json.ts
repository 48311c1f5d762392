import { Char } from '../../codec/json/tokens.js';
import { bomLength, skipSpace } from '../../pipeline/bytes.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { JSON_LINES, JsonArrayCutter, lastLineBoundary } from '../../pipeline/split/json.js';
import { wholeMessage } from '../../pipeline/split/payloads.js';
import { split, withBinding } from '../../pipeline/split/split.js';
import { branchesOf, type Type } from '../../schema/model.js';
import type { ResolvedBody, ResolvedSource } from '../convert/contract.js';
import { textSource } from '../convert/schemas.js';
import { type Format, isFramed, messagesOutput } from './format.js';

const ARRAY_MESSAGES = ['google.protobuf.ListValue', 'google.protobuf.Value'];

export const JSON_FORMAT: Format = {
  title: 'JSON',
  codec: 'json',
  mediaTypes: /json/,
  endings: ['json'],
  startsLike: (head) => /^(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*[-\d[{"\]tfn])/.test(head.toString('latin1', 0, 64)),
  text: {
    malformed: 'malformed_json',
    async infer({ bytes }, { mode }, limits) {
      const { shapeOfJson } = await import('../../pipeline/infer/from-json.js');
      return shapeOfJson(bytes, limits, mode === 'PERMISSIVE');
    },
  },
  hasMessages: true,

  async open(context, options, input) {
    const { limits } = context;
    const { bytes } = input;
    const source = await textSource(context, options, 'json');
    if (!bytes.ended) await bytes.fill(SEGMENT_BYTES);
    const bom = bomLength(bytes.bytes);
    const start = skipSpace(bytes.bytes, bom, bytes.bytes.length);
    const isArray = bytes.bytes[start] === Char.OpenBracket && !takesArray(source);
    const many = isArray || isLines(input, start);
    return {
      many,
      async segments(bind) {
        const binding = await bind(source);
        if (!many) {
          const segment = await wholeMessage(bytes, limits);
          segment.bounds = [bom, segment.bytes.length];
          segment.offset = 0;
          return { segment, binding };
        }
        bytes.skip(isArray ? start + 1 : bom);
        return withBinding(split(bytes, isArray ? new JsonArrayCutter() : JSON_LINES, limits), binding);
      },
    };
  },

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
