/** Sends dead letters through the ordinary write, so that all that applies to a write applies to them. */
import { GatewayError, isInputFault } from '../../base/errors.js';
import type { Write } from '../../dataset/commit-log/admission.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import { packPayloads, type SchemaHintRun } from '../../pipeline/split/payloads.js';
import { SchemaHints } from '../framings/schema-hints.js';
import type { DatasetContext } from './declare.js';
import type { Letter, LetterBatch } from './letter-batches.js';
import { type PartitionSink, type SinkOptions, sharedTrailers, UnfitSchemaError } from './partition-sink.js';
import type { WriteInput } from './write-input.js';
import { type WriteExtras, writeRecords } from './write-records.js';

const LINE_FEED = Buffer.from('\n');
const NOTHING: WriteReply = { written: 0, rejected: 0 };

/** Gets the letters that became records, and their write, of which nothing is stored unless it commits it. */
export type TakeLetters = (accepted: Letter[], write: Write, sink: PartitionSink) => Promise<unknown>;

/** `take` may be called several times, each for other letters. */
export async function writeLetters(
  context: DatasetContext,
  name: string,
  batch: LetterBatch,
  take: TakeLetters,
  extras: Pick<WriteExtras, 'keepsAll' | 'signal'>,
): Promise<void> {
  const { letters, options } = batch;
  if (options === undefined || letters.length === 0) return;
  async function finish(write: Write, sink: PartitionSink): Promise<WriteReply> {
    const { records, rejected } = sink.replayed;
    if (records !== letters.length) throw new GatewayError('invalid_value', 'a dead letter is not one record');
    const accepted = letters.filter((_, index) => !rejected.has(index));
    if (accepted.length > 0) await take(accepted, write, sink);
    return NOTHING;
  }
  try {
    await writeRecords(context, name, options, inputOf(batch), {
      isReplay: true,
      trailing: trailingOf(batch),
      finish,
      ...extras,
    });
  } catch (error) {
    if (!leavesLettersAsTheyAre(error)) throw error;
    // One letter may spoil the input as a whole, or all of them together may be past a limit.
    if (letters.length === 1 || !isInputFault(error) || error instanceof UnfitSchemaError) return;
    const middle = Math.ceil(letters.length / 2);
    for (const half of [letters.slice(0, middle), letters.slice(middle)]) {
      await writeLetters(context, name, { ...batch, letters: half }, take, extras);
    }
  }
}

/** Whether an error lies with some letters or with their schema, as opposed to an outage or a lack of access. */
export function leavesLettersAsTheyAre(error: unknown): boolean {
  if (!(error instanceof GatewayError) || error.code === 'dataset_not_found') return false;
  return (
    error.code === 'dataset_conflict' ||
    ['usage', 'malformed', 'invalid', 'too-large', 'not-found'].includes(error.category)
  );
}

export function inputOf({ letters, options }: LetterBatch): WriteInput {
  const payloads = letters.map(({ payload }) => payload);
  const names = options?.fileHeader?.csv?.names;
  if (names === undefined) return { ...packPayloads(payloads), hints: hintsOf(letters) };
  // The reader skips this line. It is there for whatever looks at the start of an input.
  const header = Buffer.from(names.join().replace(/[\r\n]/g, ' '));
  return { bytes: Buffer.concat([header, ...payloads].flatMap((line) => [line, LINE_FEED])) };
}

/** Without them, Avro whose id is in a header would be read by another schema than its writer's. */
function hintsOf(letters: readonly Letter[]): SchemaHintRun[] {
  const hints = new SchemaHints('value');
  for (const { kafka } of letters) if (kafka) hints.add(kafka.topic, kafka.headers);
  return hints.runs;
}

function trailingOf({ letters, columns }: LetterBatch): SinkOptions['trailing'] {
  if (columns.length === 0) return undefined;
  const rows = packPayloads(letters.map(({ metadata }) => metadata));
  return { fields: columns, values: sharedTrailers(rows) };
}
