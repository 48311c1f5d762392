/** Settles how one input of a write is read. */

import type { Dataset } from '../../dataset/datasets.js';
import type { Declaration } from '../../dataset/declaration.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import type { MergedSchema } from '../../schema/avro/merged-schema.js';
import type { Counts, ResolvedInput } from '../convert/contract.js';
import { resolveInput } from '../convert/resolve.js';
import { namesSchema, textSchemaNames } from '../convert/schemas.js';
import type { DatasetWrite, WriteExtras } from './dataset-write.js';
import type { DatasetContext } from './declare.js';
import type { InferOptions } from './infer-schema.js';
import type { WriteOptions } from './options.js';
import type { SinkOptions } from './partition-sink.js';
import {
  exportSchemaOf,
  firstLineOf,
  inputOptionsOf,
  startsAsExport,
  startsAsMappedExport,
  type WriteInput,
} from './write-input.js';
import { feedWrite } from './write-plan.js';
import { storedAs } from './write-target.js';
import { feedText } from './write-text.js';

export interface OpenedInput {
  body: ResolvedInput;
  /** What its write must be told. */
  part: Pick<SinkOptions, 'target' | 'isExport'> & { reading: InferOptions };
  /** `begin` is called again for each further reading of the input. */
  feedTo(begin: () => Promise<DatasetWrite>): Promise<Counts>;
}

export async function openInput(
  context: DatasetContext,
  { name, existing, declaration }: { name: string; existing: Dataset | undefined; declaration: Declaration },
  given: WriteOptions,
  input: WriteInput,
  { signal, trailing }: Pick<WriteExtras, 'signal' | 'trailing'>,
): Promise<OpenedInput> {
  let options: InferOptions = inputOptionsOf(existing, given);
  const isNamed = (): boolean => namesSchema(textSchemaNames(options));
  const purpose = given.inferSchema && !isNamed() ? 'infer' : 'store';
  const body = await resolveInput(input, options, purpose, context.limits);
  const mayBeExport = existing && body.layout === 'text' && !namesSchema(textSchemaNames(given)) && !trailing;
  let isExport = false;
  const merged = async (): Promise<MergedSchema> => mergeSchemas(await context.datasets.schemasOf(name));
  const line = mayBeExport && firstLineOf(body.head);
  if (line && (startsAsExport(line, declaration) || (await startsAsMappedExport(line, merged)))) {
    const held = await merged();
    const schema = held.sources.length > 0 ? exportSchemaOf(held, declaration) : undefined;
    if (schema) options = { ...options, subject: undefined, message: undefined, schema, exact: true };
    isExport = schema !== undefined;
  }
  return {
    body,
    part: { reading: options, target: storedAs(given, body.layout), isExport },
    feedTo: (begin) =>
      isNamed() || body.layout !== 'text'
        ? feedWrite(context, { options, input: body, signal, begin })
        : feedText(context, { name, declaration, options, input: body, added: trailing?.fields, signal, begin }),
  };
}
