import { type Command, Option } from 'commander';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { SETTINGS } from '../settings/settings.js';
import { tuneEngine } from '../tune-engine.js';
import { exitSoon } from '../wiring/exit-soon.js';
import { createLog } from '../wiring/log.js';

export const EXAMPLES = [
  'serdegate serve --schemas ./schemas',
  'serdegate serve --config serdegate.yaml',
  'SERDEGATE_API_KEY=$(openssl rand -hex 24) serdegate serve --host 0.0.0.0',
];

const STOP_SIGNALS = ['SIGTERM', 'SIGINT'] as const;

export function define(command: Command): void {
  command.description(
    'Run the gateway. Each flag is also a variable (SERDEGATE_DATA_DIR) and a key in the file (dataDir), in that order of strength.',
  );
  command.option('--config <file>', 'YAML file of settings');
  // For `npm start`, whose --schemas would beat the user's variable and file, and put examples in a shared catalog.
  command.addOption(new Option('--fallback-schemas <dir>').hideHelp());
  addSettingFlags(command, SETTINGS).action(serve);
}

async function serve(flags: Record<string, unknown>): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  if (!settings.catalog && !settings.registryUrl) settings.schemas ??= flags.fallbackSchemas as string | undefined;
  const log = createLog(settings.logLevel);
  // The listeners stay: under `npm start` one Ctrl-C arrives twice, and the second must not cut the shutdown short.
  const stopSignal = new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
  });
  const { startServer } = await import('../wiring/start-server.js');
  const { url, grpcAddress, adminUrl, stop } = await startServer(settings, log);
  tuneEngine();
  log.info({ url, grpcAddress, adminUrl }, 'ready');
  log.info({ signal: await stopSignal }, 'stopping');
  await stop().finally(exitSoon);
  log.info('stopped');
}
