import type { Dataset } from '../../dataset/datasets.js';
import { isProtected } from '../../dataset/protect/members.js';
import { errorWithoutValues } from '../../dataset/protect/problems.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import type { Rejection } from '../../pipeline/job.js';
import type { Counts, InputForm } from '../convert/contract.js';
import type { DatasetSink } from '../convert/converter.js';
import type { ConvertOptions } from '../convert/options.js';
import { namesSchema } from '../convert/schemas.js';
import { DatasetWrite, type WriteExtras } from './dataset-write.js';
import { type DatasetContext, declarationFor } from './declare.js';
import { KeyedRequest, storedKeyOf } from './keyed-request.js';
import { openInput } from './open-input.js';
import { saveModeOf, type WriteOptions } from './options.js';
import type { UnfitSchemaError } from './partition-sink.js';
import { inputOptionsOf, type WriteInput } from './write-input.js';
import { refuseEmptyOverwrite } from './write-reply.js';
import { storedAs } from './write-target.js';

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
  const earlier = keyed && existing && (await earlierReply(context, existing, keyed));
  if (earlier) return earlier;

  const declaration = declarationFor(existing, given, context.datasets.storage.settings.hashKey);
  const mode = saveModeOf(given, 'append');
  const opened = await openInput(context, { name, existing, declaration }, given, keyed?.input ?? input, extras);

  let write: DatasetWrite | undefined;
  async function begin(): Promise<DatasetWrite> {
    await write?.abort();
    write = new DatasetWrite(context, name, existing, declaration, given.timeZone, mode, {
      keyed,
      ...extras,
      ...opened.part,
    });
    return write;
  }
  let counts: Counts;
  try {
    counts = await opened.feedTo(begin);
    refuseEmptyOverwrite(opened.body, counts, mode);
  } catch (error) {
    await write?.abort();
    // Inference may fail before any write has begun.
    throw write?.disclosable(error) ?? (isProtected(declaration) ? errorWithoutValues(error, []) : error);
  }
  return (write as DatasetWrite).commit(counts);
}

/** The reply of the committed write that a request repeats, if there is one. */
async function earlierReply(
  { datasets }: DatasetContext,
  dataset: Dataset,
  request: KeyedRequest<WriteInput>,
): Promise<WriteReply | undefined> {
  const { hashKey } = datasets.storage.settings;
  // The first request may have come before the dataset had `drop` or `hash`.
  for (const protection of isProtected(dataset.declaration) ? [dataset.declaration, {}] : [{}]) {
    const earlier = await datasets.writes.earlierWrite(
      dataset.id,
      storedKeyOf(request.key, '', protection, hashKey).key,
    );
    if (earlier) return earlier(storedKeyOf(request.key, await request.digestUnread(), protection, hashKey).digest);
  }
  return undefined;
}

async function emptyWrite(
  context: DatasetContext,
  name: string,
  given: WriteOptions,
  extras: WriteExtras,
): Promise<DatasetWrite> {
  const existing = await context.datasets.find(name);
  const declaration = declarationFor(existing, given, context.datasets.storage.settings.hashKey);
  // The dataset's own schema met its declaration when it was declared, so only the caller's needs checking.
  const reading = namesSchema(given) ? inputOptionsOf(existing, given) : given;
  return new DatasetWrite(context, name, existing, declaration, undefined, 'append', {
    ...extras,
    reading,
    target: storedAs(given),
  });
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

/** Stores dead letters for input that could not be read at all, unless the set-up is at fault. */
export async function writeDeadLetters(
  context: DatasetContext,
  name: string,
  given: WriteOptions,
  rejections: readonly Rejection[],
  { unfit, ...extras }: WriteExtras & { unfit?: UnfitSchemaError },
): Promise<void> {
  const write = await emptyWrite(context, name, given, extras);
  await write.checkSetup(unfit);
  for (const rejection of rejections) write.collector.addDeadLetter(write.deadLetterOf(rejection));
  await write.commit({ records: 0, rejected: rejections.length, lossy: 0, problems: [] });
}

/** Serves `dataset=` on a conversion, whose `compression` is that of its output. */
export async function openDatasetSink(
  context: DatasetContext,
  options: ConvertOptions,
  { layout }: InputForm,
): Promise<DatasetSink> {
  const { dataset: name = '', compression: _, ...given } = options;
  const existing = await context.datasets.find(name);
  const declaration = declarationFor(existing, given, context.datasets.storage.settings.hashKey);
  return new DatasetWrite(context, name, existing, declaration, given.timeZone, 'append', {
    keyed: options.keyed,
    target: storedAs(options, layout),
    reading: options,
  });
}
