import { GatewayError, isInputFault, SetupError } from '../../base/errors.js';
import { Collector } from '../../dataset/collector.js';
import type { DatasetSettings } from '../../dataset/commit-log/storage.js';
import type { DeadLetter, Origin } from '../../dataset/dead-letters.js';
import type { Declaration } from '../../dataset/declaration.js';
import { type FileLayout, type LayoutOptions, layoutOf } from '../../dataset/layout.js';
import { parsePartitionBy } from '../../dataset/partition-by.js';
import { requireHashKey, requireSameKey } from '../../dataset/protect/hash-key.js';
import { notesOf } from '../../dataset/protect/history.js';
import { isProtected, keepsPayloads } from '../../dataset/protect/members.js';
import { protectMetadata, type TrailingColumns } from '../../dataset/protect/metadata.js';
import { errorWithoutValues, withoutValues } from '../../dataset/protect/problems.js';
import type { DatasetSchema } from '../../dataset/stored-schema.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import type { PartitionedRecords, PartitionSettings, PartitionTarget } from '../../pipeline/consumers/partitions.js';
import type { PassResult, Rejection } from '../../pipeline/job.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import { parseFieldPaths } from '../../schema/field-paths.js';
import type { Type } from '../../schema/model.js';
import type { Counts, InputContext, InputForm, ResolvedSource, TargetSchema } from '../convert/contract.js';
import type { Sink } from '../convert/input.js';
import type { SchemaNames } from '../convert/schemas.js';
import { type ReadingOptions, readingOf, storedReading } from './reading.js';
import { findTargets } from './write-target.js';

const NO_BYTES = new Uint8Array();

export interface SinkContext extends InputContext {
  /** Where large writes wait. Default: the system's folder for temporary files. */
  spoolDir?: string;
}

export interface SinkOptions extends Pick<LayoutOptions, 'held' | 'folders' | 'mayBeExport'> {
  /** Where the record of this index came from, for its dead letter. */
  originOf(record: number): Origin;
  /** The key and headers of the message of this index, as the Avro of those columns of its dead letter. */
  envelopeOf?(record: number): Uint8Array;
  /** The options as they were named, where the input is read by a schema that was inferred or taken from the dataset. */
  reading?: ReadingOptions;
  /** The records are dead letters already, so those that are rejected are only listed. */
  isReplay?: boolean;
  /** Told of each pass, for a caller that keeps counts of its own. */
  onPass?(pass: PassResult, stored: PartitionedRecords): void;
  trailing?: TrailingColumns;
  isTombstones?: boolean;
  /** The schema to read the records into. */
  target?: SchemaNames;
  /** The input is an export of the dataset, and so is not read into its declared schema. */
  isExport?: boolean;
}

/** Puts one row for each record into shared memory, since every segment that a thread converts would get a copy of all. */
export function sharedTrailers({ bytes: rows, bounds }: Payloads): PartitionSettings['trailers'] {
  const bytes = new Uint8Array(new SharedArrayBuffer(rows.length));
  bytes.set(rows);
  const ends = new Uint32Array(new SharedArrayBuffer((bounds.length / 2) * Uint32Array.BYTES_PER_ELEMENT));
  for (let row = 0; row < ends.length; row++) ends[row] = bounds[2 * row + 1] as number;
  return { bytes, ends };
}

/** What may differ between the inputs of one write. */
export type SinkPart = Pick<
  SinkOptions,
  'originOf' | 'envelopeOf' | 'trailing' | 'isTombstones' | 'reading' | 'target' | 'isExport'
>;

/** The dataset cannot take any record of a writer schema. */
export class UnfitSchemaError extends GatewayError {}

/** Takes converted records, and those that were rejected, into a collector. */
export class PartitionSink implements Sink<'partitions'> {
  readonly consumer = 'partitions';
  readonly keepRejected: boolean;
  settings: PartitionSettings;
  readonly collector: Collector;
  /** For each schema, the key of the check that its records pass as they are written. */
  readonly checkKeys = new Map<string, string>();
  /** What its dead letters refer to, by id. */
  readonly readings = new Map<string, string>();
  /** Under `isReplay`: how many records were read, and the indexes of those that were rejected. */
  readonly replayed = { records: 0, rejected: new Set<number>() };
  private input?: InputForm;
  /** That of the input that is being fed. */
  private readingId?: string;
  protected readonly hashKey: string | undefined;
  /** Those of the options, as they are stored. */
  protected trailing: TrailingColumns | undefined;
  /** Why the first writer schema that was refused does not fit. */
  unfit?: UnfitSchemaError;
  /** The types that the input was read as. */
  private readonly types = new Set<Type>();
  private skipped = 0;
  private rescued = 0;

  constructor(
    private readonly sinkContext: SinkContext,
    { maxCatalogWriteBytes, sealBytes, hashKey }: DatasetSettings,
    protected readonly declaration: Declaration,
    timeZone: string | undefined,
    protected options: SinkOptions,
  ) {
    const { limits, spoolDir } = sinkContext;
    const { compression } = declaration;
    this.hashKey = declaration.hash ? requireHashKey(hashKey) : hashKey;
    this.keepRejected = keepsPayloads(declaration);
    this.trailing = this.protectedTrailing(options.trailing);
    this.collector = new Collector({
      compression,
      maxSmallBytes: maxCatalogWriteBytes,
      maxFileBytes: sealBytes,
      limits,
      spoolDir,
    });
    this.settings = {
      timeZone: declaration.timeZone ?? timeZone ?? 'UTC',
      ingestSeconds: Math.floor(Date.now() / 1000),
      trailers: this.trailing?.values,
    };
  }

  begin(input: InputForm): void {
    this.input = input;
  }

  /** Applies to the input that is fed next. */
  startPart(part: SinkPart): void {
    this.options = { ...this.options, ...part };
    this.readingId = undefined;
    this.trailing = this.protectedTrailing(part.trailing);
    this.settings = { ...this.settings, trailers: this.trailing?.values };
  }

  target(source: ResolvedSource): PartitionTarget | Promise<PartitionTarget> {
    this.types.add(source.type);
    const refuse = (error: unknown): never => {
      if (!isInputFault(error)) throw error;
      const unfit = new UnfitSchemaError(error.code, error.detail, error);
      this.unfit ??= unfit;
      throw unfit;
    };
    try {
      const accept = ({ schema, checkKey, target }: FileLayout): PartitionTarget => {
        this.collector.schemas.set(schema.id, schema);
        this.checkKeys.set(schema.id, checkKey);
        return target;
      };
      const layout = this.layoutOf(source);
      return layout instanceof Promise ? layout.then(accept, refuse) : accept(layout);
    } catch (error) {
      return refuse(error);
    }
  }

  /** By throwing, it refuses the records of a writer schema. */
  protected layoutOf(source: ResolvedSource): FileLayout | Promise<FileLayout> {
    const { held = [], folders, mayBeExport, target } = this.options;
    return findTargets(this.sinkContext, source, target, undefined)
      .then((targets) => this.layoutAmong(source, held, targets, { folders, mayBeExport }))
      .then((layout) => this.withoutClash(layout));
  }

  /** The layout of a source's records among those of `held`, and those that were collected already. */
  protected layoutAmong(
    { type }: ResolvedSource,
    held: readonly DatasetSchema[],
    targets: TargetSchema[],
    options: LayoutOptions,
  ): Promise<FileLayout> {
    const { declaration, hashKey } = this;
    for (const { keyId } of declaration.hash ? notesOf(held) : []) requireSameKey(keyId, hashKey);
    const all = new Map([...held.map((schema) => [schema.id, schema] as const), ...this.collector.schemas]);
    // A tombstone has only nulls, so there is nothing to protect or to test.
    const unprotected = this.options.isTombstones && { drop: undefined, hash: undefined, where: undefined };
    return layoutOf(
      type,
      { ...declaration, ...unprotected },
      {
        ...options,
        trailing: this.trailing?.fields,
        trailingYields: this.trailing?.yields,
        held: [...all.values()],
        earlier: held.length > 0 ? undefined : [...(options.earlier ?? []), ...all.values()],
        targets: targets.map((target) => target.type),
        hashKey,
      },
    );
  }

  /** Records of this very write may be in the columns whose types a layout would replace. */
  protected withoutClash(layout: FileLayout): FileLayout {
    if (layout.clash && this.collector.schemas.size > 0) throw layout.clash;
    return layout;
  }

  /** Whether some schema is known to meet the declaration. It throws if the options name one that does not. */
  async isDeclarationMet(): Promise<boolean> {
    return false;
  }

  /** Input is blamed for a schema that does not fit only when another schema does. Until then the set-up is. */
  async checkSetup(unfit = this.unfit): Promise<void> {
    if (!(await this.isDeclarationMet()) && unfit && this.collector.schemas.size === 0) {
      throw new SetupError(unfit.code, unfit.detail, { path: unfit.path, cause: unfit });
    }
  }

  private protectedTrailing(trailing: TrailingColumns | undefined): TrailingColumns | undefined {
    const { declaration, hashKey } = this;
    if (!trailing || !isProtected(declaration)) return trailing;
    const inPartitions = parsePartitionBy(declaration.partitionBy).flatMap(({ path }) => path[0] ?? []);
    const asked = [...parseFieldPaths('keepMetadata', this.options.reading?.keepMetadata), ...inPartitions];
    return protectMetadata(trailing, declaration, { hashKey, asked, limits: this.sinkContext.limits });
  }

  /** Takes a letter for input that was rejected before it was read. Its problem is changed in place. */
  addDeadLetter(letter: DeadLetter): void {
    const { origin, problem } = letter;
    if (isProtected(this.declaration)) Object.assign(problem, withoutValues(problem, this.types));
    this.collector.addDeadLetter(this.keepRejected ? letter : { origin, problem, payload: NO_BYTES });
  }

  /** What a write that failed with this error may say. */
  disclosable(error: unknown): unknown {
    return isProtected(this.declaration) ? errorWithoutValues(error, this.types) : error;
  }

  /** The reply of a write that is about to be committed. */
  replyFor({ records, rejected, lossy }: Counts): WriteReply {
    const { skipped, rescued } = this;
    const reply: WriteReply = { written: records - skipped, rejected };
    if (this.declaration.where !== undefined) reply.skipped = skipped;
    if (lossy > 0) reply.lossy = lossy;
    if (rescued > 0) reply.rescued = rescued;
    return reply;
  }

  receive(records: PartitionedRecords, pass: PassResult): Promise<void> | undefined {
    const { rejections } = pass;
    this.skipped += records.skipped;
    this.rescued += records.rescued;
    // The problems are changed in place, since the caller's counts have the same objects.
    for (const { problem } of isProtected(this.declaration) ? rejections : []) {
      Object.assign(problem, withoutValues(problem, this.types));
    }
    this.options.onPass?.(pass, records);
    this.replayed.records += pass.records;
    for (const rejection of rejections) {
      if (this.options.isReplay) this.replayed.rejected.add(rejection.problem.record ?? 0);
      else this.collector.addDeadLetter(this.deadLetterOf(rejection));
    }
    const isInDoubt = rejections.length > 0 && this.collector.schemas.size === 0;
    return isInDoubt ? this.checkSetup().then(() => this.collector.add(records)) : this.collector.add(records);
  }

  deadLetterOf({ problem, payload = NO_BYTES, header }: Rejection): DeadLetter {
    const { originOf, envelopeOf, reading: options, trailing, target } = this.options;
    const record = problem.record ?? 0;
    if (!this.keepRejected) return { origin: originOf(record), problem, payload: NO_BYTES };
    if (this.readingId === undefined && options && this.input) {
      const { id, text } = storedReading(readingOf(this.input, options, header, trailing?.fields, target));
      this.readings.set(id, text);
      this.readingId = id;
    }
    const reading = this.readingId;
    const { bytes, ends } = trailing?.values ?? {};
    const metadata = bytes?.subarray(ends?.[record - 1] ?? 0, ends?.[record]);
    return { origin: originOf(record), problem, payload, envelope: envelopeOf?.(record), reading, metadata };
  }
}
