/** Reads JSON or CSV that names no schema into a dataset. */

import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError, isInputFault } from '../../base/errors.js';
import { datasetNotFound } from '../../dataset/commit-log/dataset-row.js';
import type { Declaration } from '../../dataset/declaration.js';
import { pathsOf } from '../../dataset/protect/members.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import type { Field } from '../../schema/model.js';
import type { Counts, ResolvedInput } from '../convert/contract.js';
import { feed } from '../convert/input.js';
import type { DatasetWrite } from './dataset-write.js';
import type { DatasetContext } from './declare.js';
import type { InferOptions } from './infer-schema.js';
import { withRereading } from './reread.js';
import { heldSchemaOf, ownColumnsOf } from './write-input.js';

/** What a reader says of a record that a wider schema might take. */
const MISFITS = [
  'unknown_field',
  'duplicate_field',
  'missing_field',
  'type_mismatch',
  'invalid_value',
  'malformed_csv',
];

interface TextWrite {
  name: string;
  declaration: Declaration;
  options: InferOptions;
  input: ResolvedInput;
  /** The columns that the caller adds to each record. */
  added?: readonly Field[];
  signal?: Cancellation;
  /** Gives a fresh write, and gives up the one before. */
  begin(): Promise<DatasetWrite>;
}

export async function feedText(context: DatasetContext, write: TextWrite): Promise<Counts> {
  const { name, declaration, input, added, signal, begin } = write;
  const { inferSchema: isOpen = false, unrelatedPayloads: isStream } = write.options;
  const held = await context.datasets.schemasOf(name);
  if (held.length === 0 && !isOpen) {
    throw datasetNotFound(name, '; to declare it, give subject, schema or inferSchema=true');
  }
  const merged = mergeSchemas(held);
  const columns = held.length > 0 ? ownColumnsOf(merged, added) : undefined;
  const options: InferOptions = {
    ...write.options,
    exact: true,
    joining: { columns, isOpen, paths: pathsOf(declaration) },
  };
  const schema = columns && heldSchemaOf(merged, added);
  // The columns lack the dropped fields, so a stream's one reading cannot go by them.
  if (schema === undefined || (isStream && (isOpen || declaration.drop))) {
    const { feedInferred } = await import('./infer-schema.js');
    return feedInferred(context, options, input, [await begin()], signal);
  }
  // A stream counts what it reads, so it cannot read twice.
  if (isStream) return feed(context, { ...options, schema }, input, [await begin()], signal);

  // Inference is many times slower than reading, and most inputs fit the columns as they are.
  return withRereading(input, { spoolDir: context.spoolDir, signal }, async (reread) => {
    const read = async (by: string): Promise<Counts> =>
      feed(context, { ...options, schema: by }, reread(), [await begin()], signal);
    // A key that is only spelt otherwise would be ignored, and so ask for no second reading.
    const first = options.unknownFields === 'ignore' ? undefined : await read(schema).catch(misfitOf);
    if (first && !(first instanceof GatewayError) && first.rejected === 0) return first;
    const { inferSchema } = await import('./infer-schema.js');
    // What cannot even be inferred from is better explained by a reading.
    const wider = await inferSchema(reread(), options, context.limits).catch(misfitOrMalformed);
    if (!(wider instanceof GatewayError) && wider.schema !== schema) return read(wider.schema);
    if (first instanceof GatewayError) throw first;
    return first ?? read(schema);
  });
}

function misfitOf(error: unknown): GatewayError {
  if (error instanceof GatewayError && MISFITS.includes(error.code)) return error;
  throw error;
}

function misfitOrMalformed(error: unknown): GatewayError {
  if (isInputFault(error)) return error;
  throw error;
}
