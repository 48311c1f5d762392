/** Settles the schema that a write's input is read by. */
import type { Limits } from '../../base/limits.js';
import { datasetNotFound } from '../../dataset/commit-log/dataset-row.js';
import type { Dataset } from '../../dataset/datasets.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { type Payloads, packPayloads, payloadAt } from '../../pipeline/split/payloads.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { Field } from '../../schema/model.js';
import type { Body } from '../convert/contract.js';
import { decodeBody } from '../convert/decode-body.js';
import { detectInput, mediaOf } from '../convert/detect.js';
import type { ConvertOptions } from '../convert/options.js';
import type { DatasetContext } from './declare.js';
import type { InferOptions } from './infer-schema.js';
import type { WriteOptions } from './options.js';

export type WriteInput = Body | Payloads | readonly Uint8Array[];

/** The options to read the input by. Where they name no schema, the dataset's applies. */
export function inputOptionsOf(existing: Dataset | undefined, given: WriteOptions): WriteOptions {
  const { subject, schema, message, timeZone } = existing?.declaration ?? {};
  const options: WriteOptions = { timeZone, ...given };
  if (given.schema !== undefined) return options;
  if (subject !== undefined) return { message, ...options, subject };
  if (given.subject !== undefined || given.id !== undefined) return options;
  return schema !== undefined || message !== undefined ? { message, ...options, schema } : options;
}

/** With no schema named anywhere, binary input brings its own, and text takes that of the dataset's records. */
export async function withHeldSchema(
  { datasets, limits }: DatasetContext,
  name: string,
  options: WriteOptions & Pick<ConvertOptions, 'unrelatedPayloads'>,
  given: WriteInput,
  added: readonly Field[] = [],
): Promise<[InferOptions, WriteInput]> {
  // Each file of a stream is inferred, since it may bring new columns, but by the dataset's types where they clash.
  if (options.inferSchema && options.unrelatedPayloads) {
    const held = await datasets.schemasOf(name);
    return [{ ...options, joining: held.length > 0 ? mergeSchemas(held) : undefined }, given];
  }
  const [kind, input] = await peek(given, { ...options, to: 'avro' }, limits);
  if (kind !== 'json' && kind !== 'csv') return [options, input];
  const held = await datasets.schemasOf(name);
  if (held.length > 0) {
    const merged = mergeSchemas(held);
    const fields = merged.fields.filter((field) => !added.some((column) => column.name === field.name));
    return [{ ...options, schema: printAvroSchema({ ...merged, fields }) }, input];
  }
  if (options.inferSchema) return [options, input];
  throw datasetNotFound(name, '; to declare it, give subject, schema or inferSchema=true');
}

/** The kind of an input, and the same input to read from its start. */
async function peek(
  input: WriteInput,
  options: ConvertOptions,
  limits: Limits,
): Promise<[string | undefined, WriteInput]> {
  // One stray message among unrelated ones says nothing of the rest.
  if (options.from !== undefined || options.unrelatedPayloads) return [options.from, input];
  if (!('bytes' in input) || 'bounds' in input) {
    const payloads = 'bytes' in input ? input : packPayloads(input);
    return [
      payloads.bounds.length === 0 ? undefined : detectInput(options, undefined, payloadAt(payloads, 0)),
      payloads,
    ];
  }
  const { contentType } = input;
  const decoded = await decodeBody(input, options, limits);
  return [
    detectInput(options, mediaOf(contentType), decoded.bytes),
    { contentType, bytes: decoded.rest(SEGMENT_BYTES) },
  ];
}
