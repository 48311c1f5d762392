import type { Command } from 'commander';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { JSON_OUTPUT_OPTIONS } from '../../gateway/convert/options.js';
import type { DatasetContext } from '../../gateway/datasets/declare.js';
import { invalidOption } from '../../gateway/options.js';
import type { StreamCounts } from '../../gateway/stream-contract.js';
import type { SchemaLookup } from '../../registry/lookup.js';
import { DatasetDestination, type StreamDestination } from '../../stream/destination.js';
import { Printer } from '../../stream/printer.js';
import type { SourcePlan } from '../../stream/source.js';
import { Stream } from '../../stream/stream.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { addProtoPathFlag } from '../arguments/schema-flag.js';
import { DATASET_SETTINGS } from '../settings/dataset-settings.js';
import { REGISTRY_CLIENT_SETTINGS, REGISTRY_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, flagOf, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf, SETTINGS as SERVER_SETTINGS, type ValuesOf } from '../settings/settings.js';
import { SOURCE_SETTINGS, type SourceKind } from '../settings/source-settings.js';
import { tuneEngine } from '../tune-engine.js';
import { connectLookup } from '../wiring/connect-registry.js';
import { exitSoon } from '../wiring/exit-soon.js';
import { SOURCE_PLANS, STREAM_OPTIONS, streamOptionsOf } from '../wiring/stream-plans.js';

const EXAMPLES: Record<SourceKind, string[]> = {
  kafka: [
    'serdegate ingest kafka --bootstrap-servers localhost:9092 --subscribe users --from protobuf --schema user.proto --framing raw',
    "serdegate ingest kafka --bootstrap-servers localhost:9092 --subscribe users --registry-url http://registry:8081 --dataset users --partition-by 'date(created_at)' --available-now",
  ],
  pubsub: [
    'serdegate ingest pubsub --project-id shop --subscription-id lake',
    'serdegate ingest pubsub --project-id shop --topic-id reviews --subscription-id lake --from avro --schema review.avsc --framing raw --dataset reviews',
  ],
  files: ["serdegate ingest files incoming --dataset bookings --partition-by 'year(check_in),month(check_in)'"],
};

const { idempotencyWindow: _, ...STORE_SETTINGS } = DATASET_SETTINGS;
const SETTINGS = {
  dataDir: SERVER_SETTINGS.dataDir,
  catalog: REGISTRY_SETTINGS.catalog,
  ...STORE_SETTINGS,
  ...REGISTRY_CLIENT_SETTINGS,
  ...LIMIT_SETTINGS,
  maxRequestBytes: { kind: LIMIT_SETTINGS.maxRequestBytes.kind, description: 'Size of one file (default: any)' },
};
const OPTIONS = { ...STREAM_OPTIONS, ...JSON_OUTPUT_OPTIONS };
const DATASET_ONLY = ['partitionBy', 'compression', 'recordName', 'recordNamespace', 'checkpoint'] as const;
/** A closed terminal too: a look has a subscription of its own to remove. */
const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

type Flags = Record<string, unknown> & { protoPath?: string[]; availableNow?: boolean; commit?: boolean };

export function ingestCommand(kind: SourceKind): { EXAMPLES: string[]; define(command: Command): void } {
  function define(command: Command): void {
    if (kind === 'files') command.argument('<dir>', 'The folder to watch');
    addSettingFlags(command, SOURCE_SETTINGS[kind]);
    command.option('--available-now', 'Take what exists at the start, seal it and exit');
    if (kind !== 'files') command.option('--commit', 'Without --dataset: acknowledge or commit what is printed');
    addOptionFlags(command, OPTIONS);
    addProtoPathFlag(command);
    addSettingFlags(command, SETTINGS).action(() => ingest(kind, command.args[0], command.opts()).finally(exitSoon));
  }
  return { EXAMPLES: EXAMPLES[kind], define };
}

function say(message: string): void {
  process.stderr.write(`serdegate: ${message}\n`);
}

function print(bytes: Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write(bytes, (error) => (error ? reject(error) : resolve())));
}

async function ingest(kind: SourceKind, path: string | undefined, flags: Flags): Promise<void> {
  const settings = await resolveSettings({ ...SETTINGS, ...DATASET_SETTINGS }, flags);
  const limits = limitsOf({ ...settings, maxRequestBytes: settings.maxRequestBytes ?? Number.POSITIVE_INFINITY });
  const given = optionsFromFlags(OPTIONS, flags);
  const { dataset } = given;
  const needless = dataset === undefined && DATASET_ONLY.find((name) => given[name] !== undefined);
  if (needless) throw invalidOption(`${flagOf(needless)} needs --dataset; without one, records are printed`);
  const options = streamOptionsOf(kind, given, flags.protoPath, limits);
  const source = SOURCE_PLANS[kind]({ ...(await resolveSettings(SOURCE_SETTINGS[kind], flags)), path } as never, {
    options,
    limits,
    storeLocation: dataset && (settings.storage ?? `${settings.dataDir}/datasets`),
    availableNow: flags.availableNow ?? false,
    commits: dataset !== undefined || (flags.commit ?? false),
    includeMetadata: given.includeMetadata ?? false,
  });
  const registry = connectLookup(settings, limits);

  if (dataset === undefined) {
    // A closed pipe must not end the process at once: a look has a subscription of its own to remove.
    process.stdout.removeAllListeners('error').on('error', () => {});
    try {
      const counts = await run(source, new Printer({ registry, limits }, options, { print, warn: say }));
      if (counts.deadLetters + counts.tombstones > 0) say(summary('printed', counts, 'skipped'));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
    }
    return;
  }
  const counts = await withDatasets(settings, registry, limits, async (context) => {
    const stored = await run(source, new DatasetDestination(context, dataset, options, given.checkpoint));
    // Closing seals too, but only reports a failure.
    if (await context.datasets.find(dataset)) await context.datasets.flush(dataset);
    return stored;
  });
  say(summary('stored', counts, 'dead letters'));
}

async function run(source: SourcePlan, destination: StreamDestination): Promise<StreamCounts> {
  const stream = new Stream({ name: source.source, source, destination, patient: false, warn: say });
  for (const signal of STOP_SIGNALS) process.on(signal, () => stream.stop());
  tuneEngine();
  await stream.run();
  return stream.status();
}

async function withDatasets<Result>(
  settings: ValuesOf<typeof SETTINGS & typeof DATASET_SETTINGS>,
  registry: SchemaLookup,
  limits: Limits,
  work: (context: DatasetContext) => Promise<Result>,
): Promise<Result> {
  const [{ openCatalog }, { openDatasets }, { createLog }] = await Promise.all([
    import('../../store/catalog/catalog.js'),
    import('../wiring/open-datasets.js'),
    import('../wiring/log.js'),
  ]);
  const catalog = await openCatalog({ dataDir: settings.dataDir, url: settings.catalog }).catch((error: unknown) => {
    if (!(error instanceof GatewayError) || error.code !== 'data_dir_in_use') throw error;
    const cure = 'put the stream under `streams:` in its configuration file, or choose another --data-dir';
    throw new GatewayError(error.code, `another serdegate process is using ${settings.dataDir}; ${cure}`);
  });
  try {
    const datasets = await openDatasets(settings, catalog, createLog('warn'));
    return await work({ datasets, registry, limits }).finally(() => datasets.close());
  } finally {
    await catalog.close();
  }
}

function summary(verb: string, { records, deadLetters, tombstones, duplicates }: StreamCounts, bad: string): string {
  const others = Object.entries({ [bad]: deadLetters, tombstones, duplicates }).filter(([, count]) => count > 0);
  return [`${verb} ${records} records`, ...others.map(([what, count]) => `${what}: ${count}`)].join('; ');
}
