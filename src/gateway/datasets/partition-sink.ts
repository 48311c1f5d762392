import { GatewayError, isInputFault, SetupError } from '../../base/errors.js';
import { Collector } from '../../dataset/collector.js';
import type { DatasetSettings } from '../../dataset/commit-log/storage.js';
import type { DeadLetter, Origin } from '../../dataset/dead-letters.js';
import type { Declaration } from '../../dataset/declaration.js';
import { type FileLayout, type LayoutOptions, layoutOf } from '../../dataset/layout.js';
import type { DatasetSchema } from '../../dataset/stored-schema.js';
import type { PartitionedRecords, PartitionSettings, PartitionTarget } from '../../pipeline/consumers/partitions.js';
import type { PassResult, Rejection } from '../../pipeline/job.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import type { Field } from '../../schema/model.js';
import type { InputContext, InputForm, ResolvedSource } from '../convert/contract.js';
import type { Sink } from '../convert/input.js';
import { type ReadingOptions, readingOf, storedReading } from './reading.js';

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
  onPass?(pass: PassResult): void;
  /** Further columns after each record's own, as Avro: the same for all, or one for each of a list of payloads. */
  trailing?: { fields: readonly Field[]; values: PartitionSettings['trailers']; yields?: boolean };
}

/** Puts one row for each record into shared memory, since every segment that a thread converts would get a copy of all. */
export function sharedTrailers(rows: Payloads): PartitionSettings['trailers'] {
  const bytes = new Uint8Array(new SharedArrayBuffer(rows.bytes.length));
  bytes.set(rows.bytes);
  const ends = new Uint32Array(new SharedArrayBuffer((rows.bounds.length / 2) * Uint32Array.BYTES_PER_ELEMENT));
  for (let row = 0; row < ends.length; row++) ends[row] = rows.bounds[2 * row + 1] as number;
  return { bytes, ends };
}

/** What may differ between the inputs of one write. */
export type SinkPart = Pick<SinkOptions, 'originOf' | 'envelopeOf' | 'trailing'>;

/** The dataset cannot take any record of a writer schema. */
export class UnfitSchemaError extends GatewayError {}

/** Takes converted records, and those that were rejected, into a collector. */
export class PartitionSink implements Sink<'partitions'> {
  readonly consumer = 'partitions';
  readonly keepRejected = true;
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
  private unfit?: UnfitSchemaError;

  constructor(
    { limits, spoolDir }: SinkContext,
    { maxCatalogWriteBytes, sealBytes }: DatasetSettings,
    protected readonly declaration: Declaration,
    timeZone: string | undefined,
    protected options: SinkOptions,
  ) {
    const { compression } = declaration;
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
      trailers: options.trailing?.values,
    };
  }

  begin(input: InputForm): void {
    this.input = input;
  }

  /** Applies to the input that is fed next. */
  startPart(part: SinkPart): void {
    this.options = { ...this.options, ...part };
    this.readingId = undefined;
    this.settings = { ...this.settings, trailers: part.trailing?.values };
  }

  target(source: ResolvedSource): PartitionTarget | Promise<PartitionTarget> {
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
    const { held = [], folders, mayBeExport } = this.options;
    return this.layoutAmong(source, held, { folders, mayBeExport }).then((layout) => this.withoutClash(layout));
  }

  /** The layout of a source's records among those of `held`, and those that were collected already. */
  protected layoutAmong(
    { type }: ResolvedSource,
    held: readonly DatasetSchema[],
    options: LayoutOptions,
  ): Promise<FileLayout> {
    const all = new Map([...held.map((schema) => [schema.id, schema] as const), ...this.collector.schemas]);
    const { fields: trailing, yields: trailingYields } = this.options.trailing ?? {};
    return layoutOf(type, this.declaration, { ...options, trailing, trailingYields, held: [...all.values()] });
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

  receive(records: PartitionedRecords, pass: PassResult): Promise<void> | undefined {
    const { rejections } = pass;
    this.options.onPass?.(pass);
    this.replayed.records += pass.records;
    for (const rejection of rejections) {
      if (this.options.isReplay) this.replayed.rejected.add(rejection.problem.record ?? 0);
      else this.collector.addDeadLetter(this.deadLetterOf(rejection));
    }
    const isInDoubt = rejections.length > 0 && this.collector.schemas.size === 0;
    return isInDoubt ? this.checkSetup().then(() => this.collector.add(records)) : this.collector.add(records);
  }

  private deadLetterOf({ problem, payload = NO_BYTES, header }: Rejection): DeadLetter {
    const { originOf, envelopeOf, reading: options, trailing } = this.options;
    const record = problem.record ?? 0;
    if (this.readingId === undefined && options && this.input) {
      const { id, text } = storedReading(readingOf(this.input, options, header, trailing?.fields));
      this.readings.set(id, text);
      this.readingId = id;
    }
    const reading = this.readingId;
    const { bytes, ends } = trailing?.values ?? {};
    const metadata = bytes?.subarray(ends?.[record - 1] ?? 0, ends?.[record]);
    return { origin: originOf(record), problem, payload, envelope: envelopeOf?.(record), reading, metadata };
  }
}
