import { setImmediate } from 'node:timers/promises';
import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { isContainer } from '../../pipeline/container/format.js';
import { startsFramed } from '../../pipeline/guess.js';
import { shapeOfCsv } from '../../pipeline/infer/from-csv.js';
import { shapeOfJson } from '../../pipeline/infer/from-json.js';
import type { Shape } from '../../pipeline/infer/shape.js';
import { recordOfShape } from '../../pipeline/infer/shape-type.js';
import { limitedSource } from '../../pipeline/split/body.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { type Payloads, packPayloads, payloadAt } from '../../pipeline/split/payloads.js';
import { Spool } from '../../pipeline/spool.js';
import { mergeRecords } from '../../schema/avro/merge.js';
import { isLegalName, qualify } from '../../schema/avro/names.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import { branchesOf, describeType, isNullable, nullable, type RecordType, type Type } from '../../schema/model.js';
import type { Body, Counts } from '../convert/contract.js';
import { decodeBody } from '../convert/decode-body.js';
import { detectInput, mediaOf } from '../convert/detect.js';
import type { InputContext } from '../convert/frames.js';
import { feed, type Sink } from '../convert/input.js';
import { invalidOption } from '../options.js';
import type { WriteOptions } from './options.js';

const SIGNATURE_BYTES = 16;

export interface InferOptions extends WriteOptions {
  /** The schema of the records that these are to join. */
  joining?: RecordType;
}

/** The options that read an input by the schema that it was found to have. */
export interface Inferred {
  from: 'json' | 'csv';
  schema: string;
}

/** Reads all of a JSON or CSV body for an Avro schema that holds its values exactly. Binary input has none to infer. */
export async function inferSchema(body: Body, options: InferOptions, limits: Limits): Promise<Inferred | undefined> {
  const name = qualify(options.recordName ?? 'topLevelRecord', options.recordNamespace ?? '');
  if (!name.split('.').every(isLegalName)) throw invalidOption(`${quote(name)} is no legal name for an Avro record`);
  const media = mediaOf(body.contentType);
  const reading = { ...options, to: 'avro' } as const;
  const input = await decodeBody(body, reading, limits);
  const kind = detectInput(reading, media, input.bytes);
  if (kind === 'container' || kind === 'messages') return undefined;

  const saysJson = options.from === 'json' || media === 'json' || media === 'ndjson';
  const looksLikeJson = /^\s*(?:[[{]|$)/.test(input.bytes.toString('utf8', 0, SEGMENT_BYTES));
  const from = kind === 'json' && (saysJson || looksLikeJson) ? 'json' : 'csv';
  const skipsBad = options.mode === 'PERMISSIVE';
  const { object } = await (from === 'csv'
    ? shapeOfCsv(input, { ...options, unknownFields: 'ignore', limits }, skipsBad)
    : shapeOfJson(input, limits, skipsBad));
  if (!object?.fields.size) throw new GatewayError('invalid_value', 'the input has no field to infer a schema from');
  const record = recordOfShape(object, name);
  return {
    from,
    schema: printAvroSchema(
      options.joining ? withTypesOf(options.joining, record, [...object.fields.values()]) : record,
    ),
  };
}

/** One file may show whole amounts, or codes without a leading zero. Where its types clash, the earlier ones hold. */
function withTypesOf(earlier: RecordType, record: RecordType, shapes: Shape[]): RecordType {
  const fields = record.fields.map((field, index) => {
    const held = fieldNamed(earlier, field.name);
    if (held === undefined || mayChange(held.type, shapes[index] as Shape)) return field;
    try {
      mergeRecords({ ...record, fields: [held] }, { ...record, fields: [field] });
      return field;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      const type = isNullable(field.type) ? nullable(held.type) : held.type;
      return { ...field, type };
    }
  });
  return withUniqueNames({ ...record, fields });
}

function mayChange(type: Type, { numbers, hasCode, text, items, object }: Shape): boolean {
  const names = branchesOf(type).map(describeType);
  if (hasCode && names.some((name) => /^(int|long|float|double|decimal|big-decimal)/.test(name))) return true;
  if (numbers && (names.includes('float') || (names.includes('double') && !numbers.allDouble))) return true;
  return !!(items ?? object) || ((text?.fractionDigits ?? 0) > 3 && names.some((name) => name.endsWith('millis')));
}

/** As `feed`, for an input that names no schema. Text is read twice, so it is spooled. */
export async function feedInferred(
  context: InputContext & { spoolDir?: string },
  options: InferOptions,
  given: Body | Payloads | readonly Uint8Array[],
  sinks: readonly Sink[],
  signal?: Cancellation,
): Promise<Counts> {
  const { limits } = context;
  if (options.from === 'avro' || options.from === 'protobuf') return feed(context, options, given, sinks, signal);
  const body = 'bytes' in given ? given : packPayloads(given);
  if ('bounds' in body) {
    const lines = Array.from({ length: body.bounds.length / 2 }, (_, index) => [
      payloadAt(body, index),
      Buffer.from('\n'),
    ]);
    const inferred = await inferSchema(
      { bytes: Buffer.concat(lines.flat()), contentType: 'application/x-ndjson' },
      options,
      limits,
    );
    return feed(context, { ...options, ...inferred }, body, sinks, signal);
  }

  const input = limitedSource(body.bytes, limits);
  await input.fill(SIGNATURE_BYTES);
  const bytes = input.rest(SEGMENT_BYTES);
  if (isContainer(input.bytes) || startsFramed(input.bytes, 0))
    return feed(context, options, { ...body, bytes }, sinks, signal);
  const spool = new Spool(context.spoolDir);
  async function* replay(): AsyncGenerator<Uint8Array> {
    for await (const part of spool.parts(SEGMENT_BYTES)) {
      // Inference runs on the main thread, and a spool in memory would never let other requests in.
      await setImmediate();
      signal?.throwIfAborted();
      yield part;
    }
  }
  try {
    for await (const chunk of bytes) await spool.write(chunk);
    const inferred = await inferSchema({ ...body, bytes: replay() }, options, limits);
    return await feed(context, { ...options, ...inferred }, { ...body, bytes: replay() }, sinks, signal);
  } finally {
    await spool.discard();
  }
}
