import { GatewayError, isInputFault } from '../base/errors.js';
import { DeclarationChanged } from '../dataset/commit-log/admission.js';
import { parsePartitionBy } from '../dataset/partition-by.js';
import { isProtected, type Protection } from '../dataset/protect/members.js';
import { errorWithoutValues } from '../dataset/protect/problems.js';
import { mergeSchemas } from '../dataset/stored-schema.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import { namesSchema, textSchemaNames } from '../gateway/convert/schemas.js';
import type { DatasetContext } from '../gateway/datasets/declare.js';
import { declarationFor } from '../gateway/datasets/declare.js';
import type { WriteOptions } from '../gateway/datasets/options.js';
import { sharedTrailers, UnfitSchemaError } from '../gateway/datasets/partition-sink.js';
import type { WriteInput } from '../gateway/datasets/write-input.js';
import { writeParts } from '../gateway/datasets/write-parts.js';
import { checkWrite, type WriteExtras, writeDeadLetters, writeRecords } from '../gateway/datasets/write-records.js';
import { unpackPayloads } from '../pipeline/split/payloads.js';
import type { CatalogTransaction } from '../store/catalog/catalog.js';
import { type AddedColumns, KEY_COLUMN, withKeptColumns } from './added-columns.js';
import { type Attempt, RejectionReasons } from './attempt.js';
import { checkKeySetup } from './change-options.js';
import {
  inDelivery,
  isKeyed,
  type KeyedDelivery,
  requireSameKeyForm,
  sortChanges,
  TOMBSTONE_FIELD,
} from './changes.js';
import { CatalogCheckpoint, type Checkpoint } from './checkpoint.js';
import { requireKeyChoice, unfitKeyTypes } from './key-protection.js';
import type { Delivery } from './source.js';

export type StreamOptions = WriteOptions & ConvertOptions & { added?: AddedColumns };

/** Where a stream's records go. */
export interface StreamDestination {
  readonly dataset?: string;
  readonly options: StreamOptions;
  checkpoint(source: string): Promise<Checkpoint>;
  /** Throws if the options could take no record at all. */
  checkSetup(): Promise<void>;
  /** Stores a delivery with its moves. */
  store(delivery: Delivery, attempt: Attempt): Promise<void>;
  /** Stores the first files, as many as may share a commit. After an error, they are to be given to `store` in turn. */
  storeTogether?(files: readonly Delivery[], attempt: Attempt): Promise<void>;
  /** Rejects a whole file, or every message. */
  reject(delivery: Delivery, attempt: Attempt, error: GatewayError): Promise<void>;
}

/** Each message is read by itself: where a batch happens to begin must not decide how it is read. */
export function optionsFor(delivery: Delivery, options: StreamOptions): StreamOptions {
  return { mode: 'PERMISSIVE', ...options, ...delivery.format, unrelatedPayloads: true };
}

const UNDECIDED =
  'under drop or hash a stream stops at a bad record until deadLetterPayloads says whether dead letters keep their bytes';

export class DatasetDestination implements StreamDestination {
  /** A dead letter would either leak a protected value or lose the record, and nobody has chosen. */
  private isUndecided = false;

  constructor(
    private readonly context: DatasetContext,
    readonly dataset: string,
    private readonly given: StreamOptions,
    /** A stream with another checkpoint name starts over. */
    private readonly checkpointName = '',
  ) {}

  get options(): StreamOptions {
    return this.isUndecided ? { ...this.given, mode: 'FAILFAST' } : this.given;
  }

  checkpoint(source: string): Promise<Checkpoint> {
    const name = JSON.stringify([this.dataset, this.checkpointName, source]);
    return CatalogCheckpoint.open(this.context.datasets.storage.catalog, name);
  }

  async checkSetup(): Promise<void> {
    const { context, dataset, options } = this;
    const { added } = options;
    await checkKeySetup(context, added?.changes);
    if (added) requireSameKeyForm(mergeSchemas(await context.datasets.schemasOf(dataset)).columns, added);
    // The type of decoded keys is known only once one has come.
    const { partitionBy = [] } = (await context.datasets.find(dataset))?.declaration ?? options;
    const roots = parsePartitionBy(partitionBy).map(({ path }) => path[0]?.toLowerCase());
    if (added?.changes && roots.includes(KEY_COLUMN)) return;
    const fields = [...(added?.fields ?? []), ...(added?.changes?.storesTombstones ? [TOMBSTONE_FIELD] : [])];
    const trailing = added && { fields, values: undefined, yields: added.isForPartitions };
    await checkWrite(context, dataset, options, { trailing });
  }

  async store(given: Delivery, attempt: Attempt): Promise<void> {
    if ('messages' in given && given.messages.bounds.length === 0) return attempt.move(given.moves);
    const declaration = await this.followDeclaration();
    if (given.rejection) throw given.rejection;
    const delivery = await withKeptColumns(this.context, given, this.options.added);
    try {
      if (isKeyed(delivery)) await this.storeChanges(delivery, attempt, declaration);
      else await this.storeRecords(delivery, attempt);
    } catch (error) {
      // The stream tries again, by the new declaration.
      if (error instanceof DeclarationChanged) throw new GatewayError('overloaded', error.detail);
      const stopsForChoice = this.isUndecided && this.given.mode !== 'FAILFAST' && isInputFault(error);
      throw stopsForChoice ? new GatewayError(error.code, `${error.detail}; ${UNDECIDED}`, error) : error;
    }
  }

  async storeTogether(files: readonly Delivery[], attempt: Attempt): Promise<void> {
    const move = (transaction?: CatalogTransaction): Promise<void> => {
      const moves = files.slice(0, attempt.deliveries).flatMap((file) => file.moves);
      return attempt.move(moves, transaction);
    };
    attempt.deliveries = files.length;
    if (!files.some((file) => 'readFile' in file)) return move();
    await this.followDeclaration();
    const { context, options } = this;
    const given = { ...options, followsChanges: true };
    const extras: WriteExtras = { guard: move, onPass: (pass, stored) => attempt.count(pass, stored) };
    await writeParts(context, this.dataset, given, extras, async (writer) => {
      for (const [index, file] of files.entries()) {
        if (!('readFile' in file)) continue;
        // A file that names no schema is read by the dataset's columns, which those before it must have joined first.
        if (!namesSchema(textSchemaNames(options)) && writer.bringsSchema()) {
          attempt.deliveries = index;
          return;
        }
        const trailing = trailingOf(await withKeptColumns(context, file, options.added), options);
        await file.readFile((body) =>
          writer.file(body, optionsFor(file, given), { originOf: file.originOf, trailing }),
        );
      }
    });
  }

  private async followDeclaration(): Promise<Protection> {
    const { datasets } = this.context;
    const existing = await datasets.find(this.dataset);
    const { hashKey } = datasets.storage.settings;
    const declaration = declarationFor(existing, { ...this.given, followsChanges: true }, hashKey);
    this.isUndecided = isProtected(declaration) && declaration.deadLetterPayloads === undefined;
    return declaration;
  }

  private async storeRecords(delivery: Delivery, attempt: Attempt): Promise<void> {
    const write = (input: WriteInput): Promise<unknown> =>
      writeRecords(this.context, this.dataset, { ...optionsFor(delivery, this.options), followsChanges: true }, input, {
        guard: (transaction) => attempt.move(delivery.moves, transaction),
        originOf: delivery.originOf,
        envelopeOf: delivery.envelopeOf,
        trailing: trailingOf(delivery, this.options),
        onPass: (pass, stored) => attempt.count(pass, stored),
      });
    await ('messages' in delivery ? write(delivery.messages) : delivery.readFile(write));
  }

  private async storeChanges(delivery: KeyedDelivery, attempt: Attempt, protection: Protection): Promise<void> {
    const { parts, rejected } = await (isProtected(protection)
      ? this.sortProtected(delivery, protection)
      : sortChanges(this.context, delivery, this.options));
    const extras: WriteExtras = {
      guard: (transaction) => attempt.move(delivery.moves, transaction),
      onPass: (pass, stored) => attempt.count(pass, stored),
    };
    const options = { ...optionsFor(delivery, this.options), followsChanges: true };
    await writeParts(this.context, this.dataset, options, extras, async (writer) => {
      for (const letter of rejected) {
        writer.reject(letter);
        attempt.reasons.add(letter.problem);
      }
      for (const part of parts) {
        const own = { originOf: part.originOf, envelopeOf: part.envelopeOf, trailing: trailingOf(part, this.options) };
        const written = part.isTombstones
          ? writer.tombstones(part.indexes.length, own)
          : writer.messages(part.messages, own);
        await written.catch((error) => Promise.reject(inDelivery(error, part)));
      }
    });
  }

  private async sortProtected(delivery: KeyedDelivery, protection: Protection): ReturnType<typeof sortChanges> {
    const { context, options } = this;
    requireKeyChoice(protection, options.keepMetadata);
    const { sources } = mergeSchemas(await context.datasets.schemasOf(this.dataset));
    try {
      return await sortChanges(context, delivery, options, (types) => unfitKeyTypes(protection, types, sources));
    } catch (error) {
      throw errorWithoutValues(error, []);
    }
  }

  async reject(given: Delivery, attempt: Attempt, error: GatewayError): Promise<void> {
    const delivery = await withKeptColumns(this.context, given, this.options.added);
    // Nothing is stored of what was read before the error.
    attempt.records = attempt.skipped = attempt.rescued = 0;
    attempt.reasons = new RejectionReasons();
    const problem = error.toProblem();
    const rejections =
      'messages' in delivery
        ? unpackPayloads(delivery.messages).map((payload, record) => ({ problem: { ...problem, record }, payload }))
        : [{ problem }];
    // A file has no framing that could choose among the messages of a Protobuf schema.
    const options = { ...this.options, framing: 'raw', followsChanges: true } as const;
    return writeDeadLetters(this.context, this.dataset, options, rejections, {
      guard: (transaction) => attempt.move(delivery.movesIfRejected ?? delivery.moves, transaction),
      originOf: delivery.originOf,
      envelopeOf: delivery.envelopeOf,
      trailing: trailingOf(delivery, this.options),
      unfit: error instanceof UnfitSchemaError ? error : undefined,
    });
  }
}

function trailingOf(delivery: Delivery, { added }: StreamOptions): WriteExtras['trailing'] {
  if (!delivery.columns) return undefined;
  const { type, rows } = delivery.columns;
  const columns = { fields: type.fields, yields: added?.isForPartitions };
  if ('readFile' in delivery) return { ...columns, values: { bytes: rows.bytes } };
  return { ...columns, values: sharedTrailers(rows) };
}

/** Where a record came from, for a person: `topic users, partition 0, offset 17`. */
export function describeOrigin({ originOf }: Delivery, record = 0): string {
  const { source: _, ...place } = originOf(record);
  return Object.entries(place)
    .map((entry) => entry.join(' '))
    .join(', ');
}
