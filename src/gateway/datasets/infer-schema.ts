import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { bomLength, skipSpace } from '../../pipeline/bytes.js';
import { type Joining, joinedRecordOf } from '../../pipeline/infer/join-shape.js';
import { recordOfShape } from '../../pipeline/infer/shape-type.js';
import { ByteSource } from '../../pipeline/split/byte-source.js';
import { unpackPayloads } from '../../pipeline/split/payloads.js';
import { isLegalName, qualify } from '../../schema/avro/names.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { Counts, InputContext, ResolvedBody, ResolvedInput } from '../convert/contract.js';
import { feed, type Sink } from '../convert/input.js';
import type { ConvertOptions } from '../convert/options.js';
import { invalidOption } from '../options.js';
import type { WriteOptions } from './options.js';
import { withRereading } from './reread.js';

const LINE_FEED = Buffer.from('\n');

export interface InferOptions extends WriteOptions, Pick<ConvertOptions, 'unrelatedPayloads' | 'exact'> {
  /** Given for records that are to be stored. */
  joining?: Joining;
}

export interface Inferred {
  schema: string;
  /** How many records it was inferred from. */
  records: number;
}

export function recordNameOf(options: WriteOptions): string {
  const name = qualify(options.recordName ?? 'topLevelRecord', options.recordNamespace ?? '');
  if (!name.split('.').every(isLegalName)) throw invalidOption(`${quote(name)} is no legal name for an Avro record`);
  return name;
}

/** Reads all of a JSON or CSV body for an Avro schema that holds its values exactly. */
export async function inferSchema(input: ResolvedInput, options: InferOptions, limits: Limits): Promise<Inferred> {
  const name = recordNameOf(options);
  const text = input.layout === 'text' ? input.format?.text : undefined;
  if (text === undefined) throw invalidOption('the input is binary; a schema is inferred from JSON or CSV');
  const { object } = await text.infer(asBody(input), options, limits);
  if (!object?.fields.size) {
    const detail = `the input has no ${input.format?.title} record with a field to infer a schema from`;
    throw new GatewayError('invalid_value', detail);
  }
  if (object.count === 0 && object.fields.size === 1) {
    const [line = ''] = object.fields.keys();
    throw new GatewayError('invalid_value', `the input is the one line ${quote(line)}, and no table of records`);
  }
  // A CSV cell reads as text whatever it holds, and PERMISSIVE is to refuse single records rather than a schema.
  const mayRetype = input.format?.codec === 'json' && options.mode !== 'PERMISSIVE';
  const { joining } = options;
  const record = joining ? joinedRecordOf(object, name, { ...joining, mayRetype }) : recordOfShape(object, name);
  return { schema: printAvroSchema(record), records: object.count };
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
  const isWatchedFile = options.unrelatedPayloads && !('payloads' in input);
  // A line end that comes after its record has been taken is no bad input.
  if (isWatchedFile && isBlank(input.bytes)) return { records: 0, rejected: 0, lossy: 0, problems: [] };
  return withRereading(input, { spoolDir: context.spoolDir, signal }, async (reread) => {
    const { schema, records } = await inferSchema(reread(), options, limits);
    // A watched file with a header and no record must not give the dataset its columns.
    if (records === 0 && isWatchedFile) {
      return feed(context, { ...options, schema, mode: 'FAILFAST' }, reread(), [], signal);
    }
    return feed(context, { ...options, schema }, reread(), sinks, signal);
  });
}

function isBlank({ bytes, ended }: ByteSource): boolean {
  return ended && skipSpace(bytes, bomLength(bytes), bytes.length) === bytes.length;
}

/** A list of payloads as lines. */
function asBody(input: ResolvedInput): ResolvedBody {
  if (!('payloads' in input)) return input;
  const bytes = new ByteSource(Buffer.concat(unpackPayloads(input.payloads).flatMap((line) => [line, LINE_FEED])));
  return { ...input, bytes, many: true, mayBeEmpty: true };
}
