import type { Cancellation } from '../../base/cancellation.js';
import { isInputFault, SetupError } from '../../base/errors.js';
import type { Guard, Write } from '../../dataset/commit-log/admission.js';
import type { Dataset } from '../../dataset/datasets.js';
import type { DeadLetter, Origin } from '../../dataset/dead-letters.js';
import type { Declaration } from '../../dataset/declaration.js';
import type { FileLayout } from '../../dataset/layout.js';
import { mergeSchemas, requireRelated } from '../../dataset/stored-schema.js';
import type { SaveMode, WriteReply } from '../../dataset/write-contract.js';
import { topLevelMessages } from '../../schema/protobuf/messages.js';
import type { Counts, ResolvedSource } from '../convert/contract.js';
import type { DatasetSink } from '../convert/converter.js';
import { feed } from '../convert/input.js';
import type { ConvertOptions, InputOptions } from '../convert/options.js';
import { resolveInput } from '../convert/resolve.js';
import { findSchema, namesSchema, typeOf } from '../convert/schemas.js';
import { type DatasetContext, declarationFor } from './declare.js';
import { KeyedRequest } from './keyed-request.js';
import { saveModeOf, type WriteOptions } from './options.js';
import { PartitionSink, type SinkOptions, type UnfitSchemaError } from './partition-sink.js';
import { inputOptionsOf, type WriteInput, withHeldSchema } from './write-input.js';
import { refuseEmptyOverwrite, replyFor } from './write-reply.js';

const REQUEST_ORIGIN: Origin = { source: 'request' };

export interface WriteExtras extends Partial<SinkOptions> {
  idempotencyKey?: string;
  guard?: Guard;
  signal?: Cancellation;
}

/** The layouts that were found to fit each dataset. The commit has the last word on merging. */
const vetted = new WeakMap<Dataset, WeakSet<FileLayout>>();

class DatasetWrite extends PartitionSink implements DatasetSink {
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
      originOf: extras.originOf ?? (() => REQUEST_ORIGIN),
      trailing: extras.trailing,
      onPass: extras.onPass,
    });
  }

  async commit(counts: Counts): Promise<WriteReply> {
    const { keyed, guard } = this.extras;
    try {
      const write: Write = {
        dataset: this.name,
        declaration: this.existing?.json ?? JSON.stringify(this.declaration),
        declares: this.existing === undefined,
        schemas: [...this.collector.schemas.values()],
        reply: replyFor(counts),
        idempotency: keyed && { key: keyed.key, digest: keyed.digest() },
        guard,
      };
      return await this.context.datasets.commit(write, this.collector, this.mode);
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
      await this.vet(source, this.layoutOf(source));
      return true;
    } catch (error) {
      throw isInputFault(error) ? new SetupError(error.code, error.detail, error) : error;
    }
  }

  /** The type that the options name, unless they leave it to each message or file. */
  private async namedSource(): Promise<ResolvedSource | undefined> {
    const { reading } = this.extras;
    if (!namesSchema(reading)) return undefined;
    const { schema, registered } = await findSchema(reading, this.context.registry, this.context.limits);
    const { message, framing, from = schema.format } = reading;
    const framingMayChoose = from === 'protobuf' && message === undefined && framing !== 'raw';
    if (framingMayChoose && schema.format === 'protobuf' && topLevelMessages(schema).length > 1) return undefined;
    return { format: schema.format, type: typeOf(schema, message), registered };
  }

  /** Refuses a schema here rather than at the commit, so that in a mixed batch only its own records fail. */
  protected override vet(source: ResolvedSource, layout: FileLayout): Promise<void> | undefined {
    super.vet(source, layout);
    if (!this.existing || vetted.get(this.existing)?.has(layout)) return undefined;
    return this.vetAgainst(this.existing, source, layout);
  }

  private async vetAgainst(dataset: Dataset, { registered }: ResolvedSource, layout: FileLayout): Promise<void> {
    const { schema } = layout;
    const { datasets, registry } = this.context;
    const { subject } = dataset.declaration;
    const held = await datasets.schemasOf(dataset.name);
    const isVersion = subject !== undefined && registered && (await registry.isVersionOf(registered.id, subject));
    if (!isVersion && held.length > 0) requireRelated(dataset.name, mergeSchemas(held), mergeSchemas([schema]));
    if (this.mode === 'overwrite') return;
    mergeSchemas([...held, ...this.collector.schemas.values(), schema]);
    vetted.set(dataset, (vetted.get(dataset) ?? new WeakSet<FileLayout>()).add(layout));
  }
}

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
  let options = inputOptionsOf(existing, given);
  const purpose = given.inferSchema && !namesSchema(options) ? 'infer' : 'store';
  const body = await resolveInput(keyed?.input ?? input, options, purpose, context.limits);
  if (!namesSchema(options)) options = await withHeldSchema(context, name, options, body, extras.trailing?.fields);
  const write = new DatasetWrite(context, name, existing, declaration, given.timeZone, mode, {
    ...extras,
    keyed,
    reading: options,
  });
  let counts: Counts;
  try {
    const read = given.inferSchema && !namesSchema(options) ? (await import('./infer-schema.js')).feedInferred : feed;
    counts = await read(context, options, body, [write], extras.signal);
    refuseEmptyOverwrite(body, counts, mode);
  } catch (error) {
    await write.abort();
    throw error;
  }
  return write.commit(counts);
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
export async function checkWrite(context: DatasetContext, name: string, given: WriteOptions): Promise<void> {
  await (await emptyWrite(context, name, given, {})).checkSetup();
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
