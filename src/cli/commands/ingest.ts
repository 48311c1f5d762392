import type { Command } from 'commander';
import { GatewayError } from '../../base/errors.js';
import { counted } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { batchBytesWithinMemory } from '../../base/memory-bounds.js';
import { DEAD_LETTER_FOLDER } from '../../dataset/dead-letters.js';
import { JSON_OUTPUT_OPTIONS } from '../../gateway/convert/options.js';
import type { DatasetContext } from '../../gateway/datasets/declare.js';
import { DECLARATION_OPTIONS } from '../../gateway/datasets/options.js';
import { startThreads } from '../../pipeline/threads/pool.js';
import type { SchemaLookup } from '../../registry/lookup.js';
import type { SourceDescriptor } from '../../stream/descriptor.js';
import { DatasetDestination, type StreamDestination } from '../../stream/destination.js';
import { Printer } from '../../stream/printer.js';
import type { SourcePlan } from '../../stream/source.js';
import { Stream } from '../../stream/stream.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { refuseFlags } from '../arguments/refuse-flags.js';
import { addProtoPathFlag } from '../arguments/schema-flag.js';
import { DATASET_SETTINGS } from '../settings/dataset-settings.js';
import { REGISTRY_CLIENT_SETTINGS, REGISTRY_SETTINGS, UPSTREAM_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf, SETTINGS as SERVER_SETTINGS, type ValuesOf } from '../settings/settings.js';
import { limitYoungGeneration, tuneEngine } from '../tune-engine.js';
import { connectLookup } from '../wiring/connect-registry.js';
import { exitSoon } from '../wiring/exit-soon.js';
import { manageMemory } from '../wiring/manage-memory.js';
import { planStream, STREAM_OPTIONS } from '../wiring/stream-plans.js';

const { idempotencyWindow: _, ...STORE_SETTINGS } = DATASET_SETTINGS;
const SETTINGS = {
  dataDir: SERVER_SETTINGS.dataDir,
  catalog: REGISTRY_SETTINGS.catalog,
  memory: SERVER_SETTINGS.memory,
  ...STORE_SETTINGS,
  ...REGISTRY_CLIENT_SETTINGS,
  ...LIMIT_SETTINGS,
  maxRequestBytes: { kind: LIMIT_SETTINGS.maxRequestBytes.kind, description: 'Size of one file (default: any)' },
};
const OPTIONS = { ...STREAM_OPTIONS, ...JSON_OUTPUT_OPTIONS };
const { timeZone: _zone, subject: _subject, schema: _schema, message: _message, ...LAYOUT } = DECLARATION_OPTIONS;
const DATASET_ONLY = [
  ...Object.keys({ ...LAYOUT, ...STORE_SETTINGS }),
  'checkpoint',
  'keepMetadata',
  'dataDir',
  'catalog',
];
const PRINTING_ONLY = [...Object.keys(JSON_OUTPUT_OPTIONS), 'commit'];
/** SIGHUP is handled too, since a preview may have a subscription of its own to remove. */
const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;
const MAX_REASONS_SHOWN = 5;

type Flags = Record<string, unknown> & { protoPath?: string[]; availableNow?: boolean; commit?: boolean };

export function ingestCommand(descriptor: SourceDescriptor): { EXAMPLES: string[]; define(command: Command): void } {
  const { settings, argument, columns } = descriptor;
  const description = `Add the columns ${Object.keys(columns).join(', ')}.`;
  function define(command: Command): void {
    if (argument) command.argument(`<${settings[argument]?.kind.placeholder}>`, settings[argument]?.description);
    addSettingFlags(command, settings);
    command.option('--available-now', 'Take what exists at the start, seal it and exit');
    if (descriptor.delivers === 'messages')
      command.option('--commit', 'Without --dataset: acknowledge or commit what is printed');
    addOptionFlags(command, { ...OPTIONS, includeMetadata: { ...OPTIONS.includeMetadata, description } });
    addProtoPathFlag(command);
    addSettingFlags(command, SETTINGS).action(() => {
      const flags = { ...command.opts(), ...(argument && { [argument]: command.args[0] }) };
      return ingest(descriptor, flags).finally(exitSoon);
    });
  }
  return { EXAMPLES: descriptor.examples, define };
}

function say(message: string): void {
  process.stderr.write(`serdegate: ${message}\n`);
}

function print(bytes: Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write(bytes, (error) => (error ? reject(error) : resolve())));
}

function checkFlags({ delivers, publishing }: SourceDescriptor, flags: Flags): void {
  if (flags.dataset === undefined) refuseFlags(flags, DATASET_ONLY, 'has no effect without --dataset');
  else refuseFlags(flags, PRINTING_ONLY, 'has no effect with --dataset, which prints no records');
  // A message's header may name another schema than the given one, and then the registry is asked.
  if (flags.schema !== undefined && !publishing?.isKafka) {
    refuseFlags(flags, Object.keys(UPSTREAM_SETTINGS), 'has no effect with --schema');
  }
  if (delivers === 'messages') refuseFlags(flags, ['maxRequestBytes'], 'has no effect on messages');
}

async function ingest(descriptor: SourceDescriptor, flags: Flags): Promise<void> {
  checkFlags(descriptor, flags);
  const settings = await resolveSettings({ ...SETTINGS, ...DATASET_SETTINGS }, flags);
  limitYoungGeneration(settings.memory);
  manageMemory(settings.memory, say);
  const limits = limitsOf({ ...settings, maxRequestBytes: settings.maxRequestBytes ?? Number.POSITIVE_INFINITY });
  const given = optionsFromFlags(OPTIONS, flags);
  const { dataset } = given;
  // The threads load while this one opens the catalog and lists the folder.
  if (dataset !== undefined && descriptor.delivers === 'files') startThreads();
  const storeLocation = dataset && (settings.storage ?? `${settings.dataDir}/datasets`);
  const { source, options } = planStream(descriptor, await resolveSettings(descriptor.settings, flags), given, {
    limits,
    storeLocation,
    maxBatchBytes: batchBytesWithinMemory(1),
    protoPath: flags.protoPath,
    availableNow: flags.availableNow ?? false,
    commits: dataset !== undefined || (flags.commit ?? false),
  });
  const registry = connectLookup(settings, limits);

  if (dataset === undefined) {
    // A closed pipe must not end the process at once, since a preview may have a subscription to remove.
    process.stdout.removeAllListeners('error').on('error', () => {});
    try {
      report(await run(source, new Printer({ registry, limits }, options, { print, warn: say })));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
    }
    return;
  }
  await withDatasets(settings, registry, limits, async (context) => {
    const stream = await run(source, new DatasetDestination(context, dataset, options, given.checkpoint));
    // Closing seals too, but only logs a failure.
    const declared = await context.datasets.find(dataset);
    if (declared) await context.datasets.flush(dataset);
    // A short run may end before upkeep has come to it.
    if (declared?.declaration.retain) await context.datasets.expiry.expire(dataset);
    report(stream, `${storeLocation}/${dataset}/${DEAD_LETTER_FOLDER}`);
  });
}

async function run(source: SourcePlan, destination: StreamDestination): Promise<Stream> {
  const stream = new Stream({ name: source.source, source, destination, waitsForSetup: false, warn: say });
  for (const signal of STOP_SIGNALS) process.on(signal, () => stream.stop());
  tuneEngine();
  await stream.run();
  return stream;
}

async function withDatasets<Result>(
  settings: ValuesOf<typeof SETTINGS & typeof DATASET_SETTINGS>,
  registry: SchemaLookup,
  limits: Limits,
  work: (context: DatasetContext) => Promise<Result>,
): Promise<Result> {
  const { openCatalog } = await import('../../store/catalog/catalog.js');
  const { openDatasets } = await import('../wiring/open-datasets.js');
  const { createLog } = await import('../wiring/log.js');
  const catalog = await openCatalog({ dataDir: settings.dataDir, url: settings.catalog }).catch((error: unknown) => {
    if (!(error instanceof GatewayError) || error.code !== 'data_dir_in_use') throw error;
    const cure = 'put the stream under `streams:` in its configuration file, or choose another --data-dir';
    throw new GatewayError(error.code, `another serdegate process is using ${settings.dataDir}; ${cure}`);
  });
  try {
    const datasets = await openDatasets(settings, catalog, { registry, limits }, createLog('warn'));
    return await work({ datasets, registry, limits }).finally(() => datasets.close());
  } finally {
    await catalog.close();
  }
}

/** Prints the counts and the commonest reasons for rejections. A preview has no `deadLetterFolder`. */
function report(stream: Stream, deadLetterFolder?: string): void {
  const {
    records,
    deadLetters,
    skipped,
    rescued,
    tombstones,
    duplicates,
    skippedFiles = 0,
    unreadableFolders = 0,
  } = stream.status();
  const [verb, rejected] = deadLetterFolder ? ['stored', 'dead letters'] : ['printed', 'skipped'];
  const counts = Object.entries({
    [rejected]: deadLetters,
    'skipped by where': skipped,
    'with _rescued_data': rescued,
    tombstones,
    duplicates,
    'skipped files': skippedFiles,
    'unreadable folders': unreadableFolders,
  });
  const others = counts.filter(([, count]) => count > 0).map(([what, count]) => `; ${what}: ${count}`);
  if (deadLetterFolder || others.length > 0) say(`${verb} ${counted(records, 'record')}${others.join('')}`);
  for (const { problem, count } of stream.reasons.commonestFirst().slice(0, MAX_REASONS_SHOWN)) {
    say(`  ${count} with ${problem.code}, such as: ${GatewayError.from(problem).message}`);
  }
  if (deadLetters > 0 && deadLetterFolder) say(`to see the dead letters, run: serdegate read ${deadLetterFolder}`);
  if (deadLetters > 0 && records === 0) process.exitCode = 1;
}
