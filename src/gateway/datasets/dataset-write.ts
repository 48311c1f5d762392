import type { Cancellation } from '../../base/cancellation.js';
import { isInputFault, SetupError } from '../../base/errors.js';
import { memoized } from '../../base/memoized.js';
import type { Guard, Write } from '../../dataset/commit-log/admission.js';
import type { StoredCheck } from '../../dataset/commit-log/schema-change.js';
import type { Dataset } from '../../dataset/datasets.js';
import type { Origin } from '../../dataset/dead-letters.js';
import type { Declaration } from '../../dataset/declaration.js';
import type { FileLayout } from '../../dataset/layout.js';
import { mergeSchemas, requireRelated } from '../../dataset/stored-schema.js';
import type { SaveMode, WriteReply } from '../../dataset/write-contract.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { Field, Type } from '../../schema/model.js';
import { topLevelMessages } from '../../schema/protobuf/messages.js';
import type { Counts, ResolvedSource, TargetSchema } from '../convert/contract.js';
import type { DatasetSink } from '../convert/converter.js';
import type { ConvertOptions } from '../convert/options.js';
import { findSchema, namesSchema, textSchemaNames, typeOf } from '../convert/schemas.js';
import { framingNamed } from '../framings/table.js';
import type { DatasetContext } from './declare.js';
import { storedKeyOf } from './keyed-request.js';
import { PartitionSink, type SinkOptions } from './partition-sink.js';
import { versionsOf } from './subject-versions.js';
import { findTargets } from './write-target.js';

const REQUEST_ORIGIN: Origin = { source: 'request' };

export interface WriteExtras
  extends Partial<Pick<SinkOptions, 'originOf' | 'envelopeOf' | 'onPass' | 'trailing' | 'isReplay'>> {
  idempotencyKey?: string;
  guard?: Guard;
  ifMatch?: string;
  /** Passes over `drop` and `where`, for a `finish` that only looks at the records. */
  keepsAll?: boolean;
  /** Takes the write in place of its commit, to look at its records or to commit it with more. */
  finish?(write: Write, sink: PartitionSink): Promise<WriteReply>;
  signal?: Cancellation;
}

/** The layouts of the records of one type. */
interface KnownLayouts {
  /** By the trailing columns. */
  byTrailing: Map<string, FileLayout>;
  readInto(target: Type): KnownLayouts;
}

const noLayouts = (_type: Type): KnownLayouts => ({ byTrailing: new Map(), readInto: memoized(noLayouts) });
/** The layouts of the schemas that each dataset holds. */
const layoutsIn = memoized((_dataset: Dataset) => memoized(noLayouts));

const textOfColumns = memoized((fields: readonly Field[]) =>
  printAvroSchema({ kind: 'record', name: 'Trailing', fields: [...fields] }),
);

/** Gathers the records of one write to a dataset, and commits them. */
export class DatasetWrite extends PartitionSink implements DatasetSink {
  private stored: StoredCheck | undefined;

  constructor(
    private readonly context: DatasetContext,
    private readonly name: string,
    private readonly existing: Dataset | undefined,
    declaration: Declaration,
    timeZone: string | undefined,
    private readonly mode: SaveMode,
    private readonly extras: WriteExtras &
      Pick<ConvertOptions, 'keyed'> &
      Pick<SinkOptions, 'target' | 'isExport'> & { reading: ConvertOptions },
  ) {
    const applied = extras.keepsAll ? { ...declaration, drop: undefined, where: undefined } : declaration;
    // V8 is slow to build an object that begins with a spread and then adds members.
    super(context, context.datasets.storage.settings, applied, timeZone, {
      originOf: () => REQUEST_ORIGIN,
      ...extras,
    });
  }

  async commit(counts: Counts): Promise<WriteReply> {
    const { keyed, guard, ifMatch, finish } = this.extras;
    try {
      const write: Write = {
        dataset: this.name,
        declaration: this.declarationJson(),
        declares: this.existing === undefined,
        schemas: [...this.collector.schemas.values()],
        checks: { schemaIds: this.existing?.schemaIds, own: this.checkKeys, stored: this.stored },
        reply: this.replyFor(counts),
        idempotency: keyed && storedKeyOf(keyed.key, keyed.digest(), this.declaration, this.hashKey),
        guard,
        ifMatch,
        readings: this.readings,
      };
      return await (finish?.(write, this) ?? this.context.datasets.writes.commit(write, this.collector, this.mode));
    } finally {
      await this.collector.discard();
    }
  }

  async abort(): Promise<void> {
    await this.collector.discard();
  }

  override async isDeclarationMet(): Promise<boolean> {
    try {
      const source = await this.namedSource();
      if (!source) return (await this.context.datasets.schemasOf(this.name)).length > 0;
      await this.layoutOf(source);
      return true;
    } catch (error) {
      throw isInputFault(error) ? new SetupError(error.code, error.detail, error) : error;
    }
  }

  protected override layoutOf(source: ResolvedSource): FileLayout | Promise<FileLayout> {
    const known = (targets: TargetSchema[]): FileLayout | Promise<FileLayout> =>
      this.knownLayouts(source, targets)?.get(this.trailingKey()) ?? this.vettedLayout(source, targets);
    const { target, isExport } = this.options;
    const declared = isExport ? undefined : this.existing?.declaration;
    if (this.options.isTombstones || (!target && declared?.schema === undefined)) return known([]);
    return findTargets(this.context, source, target, declared).then(known);
  }

  /** Refuses a schema here rather than at the commit, so that in a mixed batch only its own records fail. */
  private async vettedLayout(source: ResolvedSource, targets: TargetSchema[]): Promise<FileLayout> {
    const { datasets, registry } = this.context;
    const { name, mode } = this;
    const { registered, type } = targets.at(-1) ?? source;
    const present = await datasets.schemasOf(name);
    const held = mode === 'overwrite' ? [] : present;
    const { subject = (this.options.target ?? this.options.reading)?.subject } = this.declaration;
    const isVersion = subject !== undefined && registered && (await registry.isVersionOf(registered.id, subject));
    const versions = isVersion ? () => versionsOf(registry, subject, type) : undefined;
    const layout = await this.layoutAmong(source, held, targets, {
      mayBeExport: present.length > 0,
      versions,
      earlier: present,
    });
    const isOwnVersion = isVersion && this.declaration.subject !== undefined;
    if (!isOwnVersion && present.length > 0) requireRelated(name, mergeSchemas(present), layout.offered);

    const isHeld = (id: string): boolean => held.some((schema) => schema.id === id);
    const own = new Map(this.collector.schemas).set(layout.schema.id, layout.schema);
    if ([...own.keys()].every(isHeld)) this.knownLayouts(source, targets)?.set(this.trailingKey(), layout);
    // Which partitions a dynamic overwrite replaces is known only at its commit.
    else if (mode === 'append' && held.length > 0) {
      this.stored = await datasets.writes.checkStored(name, [...own.values()], this.declarationJson());
    }
    return this.withoutClash(layout);
  }

  private knownLayouts({ type }: ResolvedSource, targets: TargetSchema[]): Map<string, FileLayout> | undefined {
    if (!this.existing || this.mode === 'overwrite' || this.extras.keepsAll) return undefined;
    return targets.reduce((known, target) => known.readInto(target.type), layoutsIn(this.existing)(type)).byTrailing;
  }

  private trailingKey(): string {
    const { trailing } = this;
    return trailing ? `${trailing.yields} ${textOfColumns(trailing.fields)}` : '';
  }

  private declarationJson(): string {
    return this.existing?.json ?? JSON.stringify(this.declaration);
  }

  /** The type that the options name, unless they leave it to each message or file. */
  private async namedSource(): Promise<ResolvedSource | undefined> {
    const reading: ConvertOptions = textSchemaNames(this.extras.reading);
    if (!namesSchema(reading)) return undefined;
    const { schema, registered } = await findSchema(reading, this.context.registry, this.context.limits);
    const { message, framing, from = schema.format } = reading;
    const framingMayChoose = from === 'protobuf' && message === undefined && framingNamed(framing)?.hasId !== false;
    if (framingMayChoose && schema.format === 'protobuf' && topLevelMessages(schema).length > 1) return undefined;
    return { format: schema.format, type: typeOf(schema, message), registered };
  }
}
