import { type Command, Option } from 'commander';
import { refuseFlags, refuseUnusedS3Endpoint } from '../arguments/refuse-flags.js';
import { UPSTREAM_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { limitYoungGeneration, tuneEngine } from '../tune-engine.js';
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
    'Run the gateway. Each flag is also a variable (SERDEGATE_DATA_DIR) and a key in the file (dataDir), and the first that is present wins.',
  );
  command.option('--config <file>', 'YAML file of settings');
  // `npm start` uses this. Its --schemas would override the user's own setting, and put examples in a shared catalog.
  command.addOption(new Option('--fallback-schemas <dir>').hideHelp());
  addSettingFlags(command, SETTINGS).action(serve);
}

async function serve(flags: Record<string, unknown>): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  refuseUnusedFlags(flags, settings);
  if (!settings.catalog && !settings.registryUrl) settings.schemas ??= flags.fallbackSchemas as string | undefined;
  const log = createLog(settings.logLevel);
  // The listeners stay: under `npm start` one Ctrl-C arrives twice, and the second must not cut the shutdown short.
  const stopSignal = new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
  });
  limitYoungGeneration(settings.memory);
  const { startServer } = await import('../wiring/start-server.js');
  const { url, grpcAddress, adminUrl, stop } = await startServer(settings, log);
  tuneEngine();
  log.info({ url, grpcAddress, adminUrl }, 'ready');
  log.info({ signal: await stopSignal }, 'stopping');
  await stop().finally(exitSoon);
  log.info('stopped');
}

function refuseUnusedFlags(flags: Record<string, unknown>, settings: Settings): void {
  const { socket, port, grpcSocket, grpcPort, registryUrl } = settings;
  // Port 0 asks for no address that a client could count on.
  if (socket && port !== 0) refuseFlags(flags, ['port'], 'is replaced by the socket; give one of them');
  if (grpcSocket && grpcPort !== 0) refuseFlags(flags, ['grpcPort'], 'is replaced by the socket; give one of them');
  if (socket && grpcSocket) refuseFlags(flags, ['host'], 'is for ports, and both are replaced by sockets');
  const upstream = [...Object.keys(UPSTREAM_SETTINGS), 'registryWrite', 'registryCacheTtl'];
  if (registryUrl === undefined) refuseFlags(flags, upstream, 'needs --registry-url');
  refuseUnusedS3Endpoint(flags, [settings.storage]);
}
