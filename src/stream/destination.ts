import type { GatewayError } from '../base/errors.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import type { DatasetContext } from '../gateway/datasets/declare.js';
import type { WriteOptions } from '../gateway/datasets/options.js';
import { sharedTrailers, UnfitSchemaError } from '../gateway/datasets/partition-sink.js';
import type { WriteInput } from '../gateway/datasets/write-input.js';
import { checkWrite, type WriteExtras, writeDeadLetter, writeRecords } from '../gateway/datasets/write-records.js';
import { type Attempt, RejectionReasons } from './attempt.js';
import { CatalogCheckpoint, type Checkpoint } from './checkpoint.js';
import type { Delivery } from './source.js';

export type StreamOptions = WriteOptions & ConvertOptions;

/** Where a stream's records go. */
export interface StreamDestination {
  readonly dataset?: string;
  readonly options: StreamOptions;
  checkpoint(source: string): Promise<Checkpoint>;
  /** Throws if the options could take no record at all. */
  checkSetup(): Promise<void>;
  /** Stores a delivery with its moves. */
  store(delivery: Delivery, attempt: Attempt): Promise<void>;
  /** Rejects a whole file. */
  reject(delivery: Delivery, attempt: Attempt, error: GatewayError): Promise<void>;
}

/** Each message is read by itself: where a batch happens to begin must not decide how it is read. */
export function optionsFor(delivery: Delivery, options: StreamOptions): StreamOptions {
  return { mode: 'PERMISSIVE', ...options, ...delivery.format, unrelatedPayloads: true };
}

export class DatasetDestination implements StreamDestination {
  constructor(
    private readonly context: DatasetContext,
    readonly dataset: string,
    readonly options: StreamOptions,
    /** A stream with another checkpoint name starts over. */
    private readonly checkpointName = '',
  ) {}

  checkpoint(source: string): Promise<Checkpoint> {
    const name = JSON.stringify([this.dataset, this.checkpointName, source]);
    return CatalogCheckpoint.open(this.context.datasets.storage.catalog, name);
  }

  checkSetup(): Promise<void> {
    return checkWrite(this.context, this.dataset, this.options);
  }

  async store(delivery: Delivery, attempt: Attempt): Promise<void> {
    if ('messages' in delivery && delivery.messages.bounds.length === 0) return attempt.move(delivery.moves);
    const write = (input: WriteInput): Promise<unknown> =>
      writeRecords(this.context, this.dataset, { ...optionsFor(delivery, this.options), keepsRetention: true }, input, {
        guard: (transaction) => attempt.move(delivery.moves, transaction),
        originOf: delivery.originOf,
        envelopeOf: delivery.envelopeOf,
        trailing: trailingOf(delivery),
        onPass: (pass) => attempt.count(pass),
      });
    await ('messages' in delivery ? write(delivery.messages) : delivery.readFile(write));
  }

  reject(delivery: Delivery, attempt: Attempt, error: GatewayError): Promise<void> {
    // Nothing is stored of what was read before the error.
    attempt.records = 0;
    attempt.reasons = new RejectionReasons();
    const letter = { origin: delivery.originOf(0), problem: error.toProblem(), payload: new Uint8Array() };
    // A file has no framing that could choose among the messages of a Protobuf schema.
    return writeDeadLetter(
      this.context,
      this.dataset,
      { ...this.options, framing: 'raw', keepsRetention: true },
      letter,
      {
        guard: (transaction) => attempt.move(delivery.movesIfRejected ?? [], transaction),
        trailing: trailingOf(delivery),
        unfit: error instanceof UnfitSchemaError ? error : undefined,
      },
    );
  }
}

function trailingOf(delivery: Delivery): WriteExtras['trailing'] {
  if (!delivery.columns) return undefined;
  const { type, rows } = delivery.columns;
  if ('readFile' in delivery) return { fields: type.fields, values: { bytes: rows.bytes } };
  return { fields: type.fields, values: sharedTrailers(rows) };
}

/** Where a record came from, for a person: `topic users, partition 0, offset 17`. */
export function describeOrigin({ originOf }: Delivery, record = 0): string {
  const { source: _, ...place } = originOf(record);
  return Object.entries(place)
    .map((entry) => entry.join(' '))
    .join(', ');
}
