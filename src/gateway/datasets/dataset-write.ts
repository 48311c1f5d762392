import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError, isInputFault, SetupError } from '../../base/errors.js';
import { memoized } from '../../base/memoized.js';
import type { Guard, Write } from '../../dataset/commit-log/admission.js';
import type { StoredCheck } from '../../dataset/commit-log/schema-change.js';
import type { Dataset } from '../../dataset/datasets.js';
import type { Origin } from '../../dataset/dead-letters.js';
import type { Declaration } from '../../dataset/declaration.js';
import type { FileLayout } from '../../dataset/layout.js';
import { mergeSchemas, requireRelated } from '../../dataset/stored-schema.js';
import type { SaveMode, WriteReply } from '../../dataset/write-contract.js';
import { unlessNotFound } from '../../registry/errors.js';
import type { SchemaLookup } from '../../registry/lookup.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { Field, RecordType, Type } from '../../schema/model.js';
import { findMessage, topLevelMessages } from '../../schema/protobuf/messages.js';
import type { Counts, ResolvedSource } from '../convert/contract.js';
import type { DatasetSink } from '../convert/converter.js';
import type { ConvertOptions, InputOptions } from '../convert/options.js';
import { findSchema, namesSchema, typeOf } from '../convert/schemas.js';
import { framingNamed } from '../framings/table.js';
import type { DatasetContext } from './declare.js';
import { PartitionSink, type SinkOptions } from './partition-sink.js';
import { replyFor } from './write-reply.js';

const REQUEST_ORIGIN: Origin = { source: 'request' };
/** So many of a subject's latest versions are asked for the past of a Protobuf field. */
const MAX_VERSIONS = 200;

export interface WriteExtras
  extends Partial<Pick<SinkOptions, 'originOf' | 'envelopeOf' | 'onPass' | 'trailing' | 'isReplay'>> {
  idempotencyKey?: string;
  guard?: Guard;
  ifMatch?: string;
  /** Takes the write in place of its commit, to look at its records or to commit it with more. */
  finish?(write: Write, sink: PartitionSink): Promise<WriteReply>;
  signal?: Cancellation;
}

/** The layouts of the schemas that each dataset holds, by the trailing columns. */
const layoutsIn = memoized((_dataset: Dataset) => memoized((_source: Type) => new Map<string, FileLayout>()));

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
    private readonly extras: WriteExtras & Pick<ConvertOptions, 'keyed'> & { reading: InputOptions },
  ) {
    super(context, context.datasets.storage.settings, declaration, timeZone, {
      ...extras,
      originOf: extras.originOf ?? (() => REQUEST_ORIGIN),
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
        reply: replyFor(counts),
        idempotency: keyed && { key: keyed.key, digest: keyed.digest() },
        guard,
        ifMatch,
        readings: this.readings,
      };
      return await (finish?.(write, this) ?? this.context.datasets.commit(write, this.collector, this.mode));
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
    return this.knownLayouts(source)?.get(this.trailingKey()) ?? this.vettedLayout(source);
  }

  /** Refuses a schema here rather than at the commit, so that in a mixed batch only its own records fail. */
  private async vettedLayout(source: ResolvedSource): Promise<FileLayout> {
    const { datasets, registry } = this.context;
    const { name, mode } = this;
    const { registered, type } = source;
    const present = await datasets.schemasOf(name);
    const held = mode === 'overwrite' ? [] : present;
    const { subject = this.extras.reading.subject } = this.declaration;
    const isVersion = subject !== undefined && registered && (await registry.isVersionOf(registered.id, subject));
    const versions = isVersion && held.length > 0 ? () => versionsOf(registry, subject, type as RecordType) : undefined;
    const layout = await this.layoutAmong(source, held, { mayBeExport: present.length > 0, versions });
    const isOwnVersion = isVersion && this.declaration.subject !== undefined;
    if (!isOwnVersion && present.length > 0) requireRelated(name, mergeSchemas(present), layout.offered);

    const isHeld = (id: string): boolean => held.some((schema) => schema.id === id);
    const own = new Map(this.collector.schemas).set(layout.schema.id, layout.schema);
    if ([...own.keys()].every(isHeld)) this.knownLayouts(source)?.set(this.trailingKey(), layout);
    // Which partitions a dynamic overwrite replaces is known only at its commit.
    else if (mode === 'append' && held.length > 0) {
      this.stored = await datasets.checkStored(name, [...own.values()], this.declarationJson());
    }
    return this.withoutClash(layout);
  }

  private knownLayouts({ type }: ResolvedSource): Map<string, FileLayout> | undefined {
    return this.existing && this.mode !== 'overwrite' ? layoutsIn(this.existing)(type) : undefined;
  }

  private trailingKey(): string {
    const { trailing } = this.options;
    return trailing ? `${trailing.yields} ${textOfColumns(trailing.fields)}` : '';
  }

  private declarationJson(): string {
    return this.existing?.json ?? JSON.stringify(this.declaration);
  }

  /** The type that the options name, unless they leave it to each message or file. */
  private async namedSource(): Promise<ResolvedSource | undefined> {
    const { reading } = this.extras;
    if (!namesSchema(reading)) return undefined;
    const { schema, registered } = await findSchema(reading, this.context.registry, this.context.limits);
    const { message, framing, from = schema.format } = reading;
    const framingMayChoose = from === 'protobuf' && message === undefined && framingNamed(framing)?.hasId !== false;
    if (framingMayChoose && schema.format === 'protobuf' && topLevelMessages(schema).length > 1) return undefined;
    return { format: schema.format, type: typeOf(schema, message), registered };
  }
}

/** The message in each of a subject's versions that has it, oldest first. */
async function versionsOf(registry: SchemaLookup, subject: string, { name }: RecordType): Promise<RecordType[]> {
  async function messageIn(version: number): Promise<RecordType[]> {
    try {
      const { schema } = await registry.bySubject(subject, version);
      return schema.format === 'protobuf' ? [findMessage(schema, `.${name}`)] : [];
    } catch (error) {
      // A version may be deleted, but an outage must not pass for that.
      if (error instanceof GatewayError && error.category !== 'unavailable') return [];
      throw error;
    }
  }
  const latest = (await registry.bySubject(subject).catch(unlessNotFound))?.version ?? 0;
  const count = Math.min(latest, MAX_VERSIONS);
  return (await Promise.all(Array.from({ length: count }, (_, index) => messageIn(latest - count + 1 + index)))).flat();
}
