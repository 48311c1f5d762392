/** Settles the schema that a write's input is read by. */
import { datasetNotFound } from '../../dataset/commit-log/dataset-row.js';
import type { Dataset } from '../../dataset/datasets.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { Field } from '../../schema/model.js';
import type { Body, InputForm } from '../convert/contract.js';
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
  { datasets }: DatasetContext,
  name: string,
  options: InferOptions,
  { layout }: InputForm,
  added: readonly Field[] = [],
): Promise<InferOptions> {
  if (layout !== 'text') return options;
  const held = await datasets.schemasOf(name);
  if (held.length === 0) {
    if (options.inferSchema) return options;
    throw datasetNotFound(name, '; to declare it, give subject, schema or inferSchema=true');
  }
  const merged = mergeSchemas(held);
  // Each file of a stream is inferred, since it may bring new columns, but by the dataset's types where they clash.
  if (options.inferSchema && options.unrelatedPayloads) return { ...options, joining: merged };
  const fields = merged.fields.filter((field) => !added.some((column) => column.name === field.name));
  return { ...options, exact: true, schema: printAvroSchema({ ...merged, fields }) };
}
