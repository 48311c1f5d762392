import { setImmediate } from 'node:timers/promises';
import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import type { Shape } from '../../pipeline/infer/shape.js';
import { recordOfShape } from '../../pipeline/infer/shape-type.js';
import { ByteSource, SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { unpackPayloads } from '../../pipeline/split/payloads.js';
import { Spool } from '../../pipeline/spool.js';
import { mergeRecords } from '../../schema/avro/merge.js';
import { isLegalName, qualify } from '../../schema/avro/names.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import { branchesOf, describeType, isNullable, nullable, type RecordType, type Type } from '../../schema/model.js';
import type { Counts, InputContext, ResolvedBody, ResolvedInput } from '../convert/contract.js';
import { feed, type Sink } from '../convert/input.js';
import type { ConvertOptions } from '../convert/options.js';
import { invalidOption } from '../options.js';
import type { WriteOptions } from './options.js';

const LINE_FEED = Buffer.from('\n');

export interface InferOptions extends WriteOptions, Pick<ConvertOptions, 'unrelatedPayloads' | 'exact'> {
  /** The schema of the records that these are to join. */
  joining?: RecordType;
}

export interface Inferred {
  schema: string;
  /** How many records it was inferred from. */
  records: number;
}

/** Reads all of a JSON or CSV body for an Avro schema that holds its values exactly. */
export async function inferSchema(input: ResolvedBody, options: InferOptions, limits: Limits): Promise<Inferred> {
  const name = qualify(options.recordName ?? 'topLevelRecord', options.recordNamespace ?? '');
  if (!name.split('.').every(isLegalName)) throw invalidOption(`${quote(name)} is no legal name for an Avro record`);
  const text = input.layout === 'text' ? input.format?.text : undefined;
  if (text === undefined) throw invalidOption('the input is binary; a schema is inferred from JSON or CSV');
  const { object } = await text.infer(input, options, limits);
  if (!object?.fields.size) {
    const detail = `the input has no ${input.format?.title} record with a field to infer a schema from`;
    throw new GatewayError('invalid_value', detail);
  }
  if (object.count === 0 && object.fields.size === 1) {
    const [line = ''] = object.fields.keys();
    throw new GatewayError('invalid_value', `the input is the one line ${quote(line)}, and no table of records`);
  }
  const own = recordOfShape(object, name);
  const record = options.joining ? withTypesOf(options.joining, own, [...object.fields.values()]) : own;
  return { schema: printAvroSchema(record), records: object.count };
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
  input: ResolvedInput,
  sinks: readonly Sink[],
  signal?: Cancellation,
): Promise<Counts> {
  const { limits } = context;
  if (input.layout !== 'text') return feed(context, options, input, sinks, signal);
  if ('payloads' in input) {
    const bytes = new ByteSource(Buffer.concat(unpackPayloads(input.payloads).flatMap((line) => [line, LINE_FEED])));
    const { schema } = await inferSchema({ ...input, bytes, many: true, mayBeEmpty: true }, options, limits);
    return feed(context, { ...options, schema }, input, sinks, signal);
  }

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
    for await (const chunk of input.bytes.rest(SEGMENT_BYTES)) await spool.write(chunk);
    const { schema, records } = await inferSchema({ ...input, bytes: new ByteSource(replay()) }, options, limits);
    const again = { ...input, bytes: new ByteSource(replay()) };
    // A watched file with a header and no record must not give the dataset its columns.
    if (records === 0 && options.unrelatedPayloads) {
      return await feed(context, { ...options, schema, mode: 'FAILFAST' }, again, [], signal);
    }
    return await feed(context, { ...options, schema }, again, sinks, signal);
  } finally {
    await spool.discard();
  }
}
