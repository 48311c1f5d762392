/** One write of several files or lists of messages, each with further columns of its own. */

import { memoized } from '../../base/memoized.js';
import type { DeadLetter } from '../../dataset/dead-letters.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import type { MergedSchema } from '../../schema/avro/merged-schema.js';
import { tombstoneRecordOf } from '../../schema/avro/tombstones.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import type { Field, RecordType } from '../../schema/model.js';
import type { Body, Counts } from '../convert/contract.js';
import { feed } from '../convert/input.js';
import type { ConvertOptions } from '../convert/options.js';
import { resolvePayloads } from '../convert/resolve.js';
import { DatasetWrite, type WriteExtras } from './dataset-write.js';
import { type DatasetContext, declarationFor } from './declare.js';
import { openInput } from './open-input.js';
import type { WriteOptions } from './options.js';
import type { SinkPart } from './partition-sink.js';
import { inputOptionsOf, ownColumnsOf } from './write-input.js';
import { storedAs } from './write-target.js';

export interface PartsWriter {
  messages(payloads: Payloads, part: SinkPart): Promise<void>;
  /** The options must be a stream's, under which an input is read only once. */
  file(body: Body, options: WriteOptions, part: SinkPart): Promise<void>;
  /** Whether what it has so far brings the dataset a schema. */
  bringsSchema(): boolean;
  /** Rows in which all but the part's further columns are null. */
  tombstones(count: number, part: SinkPart): Promise<void>;
  reject(letter: DeadLetter): void;
}

const NO_FIELDS: readonly Field[] = [];

/** The same object each time, so that what is compiled for it is used again. */
const tombstoneTypes = memoized((merged: MergedSchema) =>
  memoized((added: readonly Field[]): RecordType => withUniqueNames(tombstoneRecordOf(ownColumnsOf(merged, added)))),
);

/** Appends all that `fill` gives in one commit, or nothing. */
export async function writeParts(
  context: DatasetContext,
  name: string,
  given: WriteOptions,
  extras: WriteExtras,
  fill: (writer: PartsWriter) => Promise<void>,
): Promise<void> {
  const existing = await context.datasets.find(name);
  const reading = inputOptionsOf(existing, given);
  const declaration = declarationFor(existing, given, context.datasets.storage.settings.hashKey);
  const write = new DatasetWrite(context, name, existing, declaration, given.timeZone, 'append', {
    ...extras,
    reading,
    target: storedAs(given),
  });
  const totals: Counts = { records: 0, rejected: 0, lossy: 0, problems: [] };

  function addUp(counts: Counts): void {
    for (const count of ['records', 'rejected', 'lossy'] as const) totals[count] += counts[count];
  }
  async function add(payloads: Payloads, options: ConvertOptions, part: SinkPart): Promise<void> {
    write.startPart(part);
    addUp(await feed(context, options, resolvePayloads(payloads, options, 'store'), [write]));
  }
  async function file(body: Body, options: WriteOptions, part: SinkPart): Promise<void> {
    const opened = await openInput(context, { name, existing, declaration }, options, body, part);
    write.startPart({ ...part, ...opened.part });
    addUp(await opened.feedTo(async () => write));
    // The schema may clash with an earlier file's only, and fit once that one is committed.
    if (write.unfit) throw write.unfit;
  }
  async function tombstones(count: number, part: SinkPart): Promise<void> {
    const held = (await context.datasets.schemasOf(name)).map((schema) => [schema.id, schema] as const);
    const merged = mergeSchemas([...new Map([...held, ...write.collector.schemas]).values()]);
    const root = tombstoneTypes(merged)(part.trailing?.fields ?? NO_FIELDS);
    const bounds = Uint32Array.from({ length: 2 * count }, (_, at) => at + (at % 2));
    const options = { from: 'json', schema: { format: 'avro', root }, mode: given.mode } as const;
    await add({ bytes: Buffer.alloc(2 * count, '{}'), bounds }, options, { ...part, isTombstones: true });
  }
  try {
    await fill({
      messages: (payloads, part) => add(payloads, reading, { ...part, isTombstones: false }),
      file,
      bringsSchema: () => [...write.collector.schemas.keys()].some((id) => !existing?.schemaIds.includes(id)),
      tombstones,
      reject(letter) {
        write.addDeadLetter(letter);
        totals.rejected++;
      },
    });
  } catch (error) {
    await write.abort();
    throw write.disclosable(error);
  }
  await write.commit(totals);
}
