import type { DeadLetter } from '../../dataset/dead-letters.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import type { Counts } from '../convert/contract.js';
import type { DatasetSink } from '../convert/converter.js';
import { feed } from '../convert/input.js';
import type { ConvertOptions } from '../convert/options.js';
import { resolveInput } from '../convert/resolve.js';
import { namesSchema } from '../convert/schemas.js';
import { DatasetWrite, type WriteExtras } from './dataset-write.js';
import { type DatasetContext, declarationFor } from './declare.js';
import type { InferOptions } from './infer-schema.js';
import { KeyedRequest } from './keyed-request.js';
import { saveModeOf, type WriteOptions } from './options.js';
import type { UnfitSchemaError } from './partition-sink.js';
import { exportSchemaOf, inputOptionsOf, startsAsExport, type WriteInput } from './write-input.js';
import { refuseEmptyOverwrite } from './write-reply.js';
import { feedText } from './write-text.js';

export type { WriteExtras };

/** Stores all the records of an input or none, and resolves once they are durable. */
export async function writeRecords(
  context: DatasetContext,
  name: string,
  given: WriteOptions,
  input: WriteInput,
  extras: WriteExtras = {},
): Promise<WriteReply> {
  const existing = await context.datasets.find(name);
  const key = extras.idempotencyKey;
  const keyed = key === undefined ? undefined : new KeyedRequest(key, given, input);
  const earlier = keyed && existing && (await context.datasets.earlierWrite(existing, keyed.key));
  if (earlier) return earlier(await keyed.digestUnread());

  const declaration = declarationFor(existing, given);
  const mode = saveModeOf(given, 'append');
  let options: InferOptions = inputOptionsOf(existing, given);
  const purpose = given.inferSchema && !namesSchema(options) ? 'infer' : 'store';
  const body = await resolveInput(keyed?.input ?? input, options, purpose, context.limits);
  const { signal, trailing } = extras;
  const mayBeExport = existing && body.layout === 'text' && !namesSchema(given) && !trailing;
  if (mayBeExport && startsAsExport(body.head, declaration)) {
    const held = await context.datasets.schemasOf(name);
    const schema = held.length > 0 ? exportSchemaOf(mergeSchemas(held), declaration) : undefined;
    if (schema) options = { ...options, subject: undefined, message: undefined, schema, exact: true };
  }

  let write: DatasetWrite | undefined;
  async function begin(): Promise<DatasetWrite> {
    await write?.abort();
    write = new DatasetWrite(context, name, existing, declaration, given.timeZone, mode, {
      ...extras,
      keyed,
      reading: options,
    });
    return write;
  }
  let counts: Counts;
  try {
    counts = await (namesSchema(options) || body.layout !== 'text'
      ? feed(context, options, body, [await begin()], signal)
      : feedText(context, { name, options, input: body, added: trailing?.fields, signal, begin }));
    refuseEmptyOverwrite(body, counts, mode);
  } catch (error) {
    await write?.abort();
    throw error;
  }
  return (write as DatasetWrite).commit(counts);
}

async function emptyWrite(
  context: DatasetContext,
  name: string,
  given: WriteOptions,
  extras: WriteExtras,
): Promise<DatasetWrite> {
  const existing = await context.datasets.find(name);
  const declaration = declarationFor(existing, given);
  // The dataset's own schema met its declaration when it was declared, so only the caller's needs checking.
  const reading = namesSchema(given) ? inputOptionsOf(existing, given) : given;
  return new DatasetWrite(context, name, existing, declaration, undefined, 'append', { ...extras, reading });
}

/** Throws if no record could be written with these options. It stores nothing. */
export async function checkWrite(
  context: DatasetContext,
  name: string,
  given: WriteOptions,
  extras: WriteExtras = {},
): Promise<void> {
  await (await emptyWrite(context, name, given, extras)).checkSetup();
}

/** Stores one dead letter for an input that could not be read at all, unless the set-up is at fault. */
export async function writeDeadLetter(
  context: DatasetContext,
  name: string,
  given: WriteOptions,
  letter: DeadLetter,
  { unfit, ...extras }: WriteExtras & { unfit?: UnfitSchemaError },
): Promise<void> {
  const write = await emptyWrite(context, name, given, extras);
  await write.checkSetup(unfit);
  write.collector.addDeadLetter(letter);
  await write.commit({ records: 0, rejected: 1, lossy: 0, problems: [] });
}

/** Serves `dataset=` on a conversion, whose `compression` is that of its output. */
export async function openDatasetSink(context: DatasetContext, options: ConvertOptions): Promise<DatasetSink> {
  const { dataset: name = '', subject, schema, message, partitionBy, timeZone } = options;
  const existing = await context.datasets.find(name);
  const declaration = declarationFor(existing, { subject, schema, message, partitionBy, timeZone });
  return new DatasetWrite(context, name, existing, declaration, timeZone, 'append', {
    keyed: options.keyed,
    reading: options,
  });
}
