/** The use case that shows what each byte of an input means. Bad data is part of its answer, not an error. */

import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError, type Problem } from '../../base/errors.js';
import type { Part } from '../../codec/explain/outline.js';
import type { ExplainedRecord } from '../../codec/explain/record.js';
import type { CodecOptions, RecordFormat } from '../../codec/plan.js';
import { isContainer } from '../../pipeline/container/format.js';
import { optionsFor } from '../../pipeline/job.js';
import { limitedSource } from '../../pipeline/split/body.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { isNamed } from '../../schema/model.js';
import type { SchemaFormat } from '../../schema/schema.js';
import { codecOptions } from '../convert/codec-options.js';
import type { Body, InputContext, InputForm, ResolvedBody, ResolvedSource } from '../convert/contract.js';
import { withLikelyCure } from '../convert/likely-cure.js';
import { openInput } from '../convert/open.js';
import { type ConvertOptions, INPUT_OPTIONS, JSON_OUTPUT_OPTIONS } from '../convert/options.js';
import { resolveBody } from '../convert/resolve.js';
import { FRAMINGS, type FramingName, framingShownBy, framingsReadAs } from '../framings/table.js';
import { invalidOption, type OptionDeclarations } from '../options.js';
import { containerParts, explainAs, schemalessParts } from './framing.js';
import { type FoundRecord, MAX_EXPLAINED_BYTES, RecordFinder } from './records.js';

const DEFAULT_RECORDS = 20;
const MAX_RECORDS = 100;

const { mode: _mode, ...READING_OPTIONS } = INPUT_OPTIONS;

export const EXPLAIN_OPTIONS = {
  ...READING_OPTIONS,
  ...JSON_OUTPUT_OPTIONS,
  skip: { type: 'integer', description: 'Records to pass over first. Default: none.' },
  limit: { type: 'integer', description: `Records to explain: ${DEFAULT_RECORDS} by default, ${MAX_RECORDS} at most.` },
} as const satisfies OptionDeclarations;

/** Bytes and their parts. Positions in the parts and in the problem index `bytes`. */
export interface Section extends ExplainedRecord {
  /** `file` is the start of the input: a container's header and blocks, or what could not be cut into records. */
  kind: 'file' | 'record';
  /** A record's place in the input, from 0. */
  record?: number;
  bytes: Buffer;
  format?: RecordFormat;
  schemaFormat?: SchemaFormat;
  framing?: FramingName | 'container';
  schemaId?: number;
  /** The full name of the record or message. */
  typeName?: string;
}

export interface Explanation {
  sections: Section[];
  /** Whether records follow those that are explained. */
  hasMore: boolean;
}

export async function explain(
  context: InputContext,
  { skip = 0, limit = DEFAULT_RECORDS, ...given }: ConvertOptions & { skip?: number; limit?: number },
  body: Body,
  signal?: Cancellation,
): Promise<Explanation> {
  if (limit < 1 || limit > MAX_RECORDS) throw invalidOption(`limit is ${limit}; expected 1 to ${MAX_RECORDS}`);
  const options: ConvertOptions = { ...given, mode: 'PERMISSIVE' };
  const codec = codecOptions(options, context.limits);
  const source = limitedSource(body.bytes, context.limits);
  await source.fill(MAX_EXPLAINED_BYTES);
  const head = Buffer.from(source.bytes.subarray(0, MAX_EXPLAINED_BYTES));

  const finder = new RecordFinder(codec, skip, limit, signal);
  let input: ResolvedBody | undefined;
  let problem: Problem | undefined;
  try {
    const bytes = source.ended ? source.bytes : source.rest(SEGMENT_BYTES);
    input = await resolveBody({ ...body, bytes }, options, 'decode', context.limits);
    await finder.search(await openInput(context, options, input));
  } catch (error) {
    if (!(error instanceof GatewayError) || error.category !== 'malformed') throw error;
    problem = error.toProblem();
  }

  const sections = finder.records.map((record): Section => {
    const section = explainFound(record, codec, input?.layout, options.framing);
    section.problem &&= withCure({ ...section.problem, record: record.index }, input, options);
    return { ...section, record: record.index };
  });
  const isFile = isContainer(head) && input?.layout !== 'messages';
  if (isFile || problem) {
    const parts = isFile ? containerParts(head, finder.blockCount + (problem ? 1 : 0), codec) : [];
    const described = isFile ? ({ format: 'avro', framing: 'container' } as const) : {};
    const bytes = problem ? head : head.subarray(0, parts.at(-1)?.end);
    sections.unshift({ kind: 'file', bytes, ...described, parts: finished(parts, problem), isCut: false, problem });
  }
  return { sections, hasMore: finder.hasMore };
}

/** A block that runs past the bytes at hand is no fault of the file. */
function finished(parts: Part[], problem: Problem | undefined): Part[] {
  return problem ? parts : parts.map((part) => ({ ...part, isUnfinished: undefined }));
}

function withCure(problem: Problem, input: ResolvedBody | undefined, options: ConvertOptions): Problem {
  return input ? withLikelyCure(GatewayError.from(problem), input, options).toProblem() : problem;
}

function explainFound(
  record: FoundRecord,
  codec: CodecOptions,
  layout: InputForm['layout'] | undefined,
  named: ConvertOptions['framing'],
): Section {
  const { bytes, source, frame } = record;
  const among = named === undefined || named === 'container' ? undefined : framingsReadAs(named);
  const shown = layout === 'messages' && frame?.prefixLength !== 0 ? framingShownBy(bytes, among) : undefined;
  const prefix = FRAMINGS[shown ?? 'raw'].explain(bytes, frame?.prefixLength);
  const framing = layout === 'messages' ? (shown ?? 'raw') : layout === 'container' ? layout : undefined;
  if (source === undefined) {
    const parts = prefix.length > 0 ? prefix : schemalessParts(bytes, codec);
    const problem = record.problem && { ...record.problem, offset: prefix.at(-1)?.start ?? 0 };
    return { kind: 'record', bytes, framing: shown, parts, isCut: false, problem };
  }
  const { format, type, registered } = source;
  const start = frame?.prefixLength ?? 0;
  if (record.isRow) {
    const problem = record.problem && { ...record.problem, offset: undefined };
    return {
      kind: 'record',
      bytes,
      format: 'csv',
      schemaFormat: schemaFormatOf(source),
      parts: [],
      isCut: false,
      problem,
    };
  }
  const explained = frame?.bareBytes
    ? bareValue(bytes, start)
    : explainAs(format, type, optionsFor(source, codec), bytes, start);
  return {
    kind: 'record',
    bytes,
    format,
    schemaFormat: schemaFormatOf(source),
    framing,
    schemaId: registered?.foreignId ? undefined : registered?.id,
    typeName: isNamed(type) ? type.name : undefined,
    ...explained,
    parts: [...prefix, ...explained.parts],
    // The cursor's own problem lies around the record.
    problem: record.problem ? { ...record.problem, offset: explained.problem?.offset } : explained.problem,
  };
}

function schemaFormatOf({ type, jsonSchema }: ResolvedSource): SchemaFormat {
  if (jsonSchema) return 'json';
  return type.kind === 'record' && type.protobuf ? 'protobuf' : 'avro';
}

/** Confluent's bare bytes: one value that nothing reads any further. */
function bareValue(message: Buffer, start: number): ExplainedRecord {
  const part = { name: 'value', depth: 0, start, valueStart: start, end: message.length };
  const json = JSON.stringify(message.toString('base64', start));
  return { parts: [{ ...part, role: 'field', type: 'bytes' }], isCut: false, json };
}
