import type { Command } from 'commander';
import { GatewayError } from '../../base/errors.js';
import { DEFAULT_LIMITS } from '../../base/limits.js';
import { filePath, text } from '../../base/setting-kinds.js';
import { invalidOption } from '../../gateway/options.js';
import { importRegistry } from '../../registry/upstream/import.js';
import { UpstreamRegistry } from '../../registry/upstream/upstream.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { upstreamOptions } from '../wiring/connect-registry.js';

export const EXAMPLES = [
  'serdegate schema import --from http://old-registry:8081',
  'SERDEGATE_FROM_AUTH=key:secret serdegate schema import --from https://registry.example.com',
];

const SETTINGS = {
  from: { kind: text('url'), description: 'The registry to copy. It is only read' },
  fromAuth: { kind: text('user:password'), description: 'Basic credentials for it' },
  fromToken: { kind: text('token'), description: 'Bearer token for it' },
  fromCa: { kind: filePath, description: 'PEM file of the authority that signed its certificate' },
  ...REGISTRY_CLIENT_SETTINGS,
} as const;

export function define(command: Command): void {
  addSettingFlags(command, SETTINGS).action(async (flags: Record<string, unknown>) => {
    const { from, fromAuth, fromToken, fromCa, ...target } = await resolveSettings(SETTINGS, flags);
    if (from === undefined) throw invalidOption('give the registry to copy with --from URL');
    const source = { registryUrl: from, registryAuth: fromAuth, registryToken: fromToken, registryCa: fromCa };
    const { failures, ...counts } = await importRegistry(
      new UpstreamRegistry(upstreamOptions(source), DEFAULT_LIMITS),
      new UpstreamRegistry({ ...upstreamOptions(target), write: true }, DEFAULT_LIMITS),
    );
    process.stdout.write(`${JSON.stringify({ ...counts, failed: failures.length })}\n`);
    if (failures.length > 0)
      throw new GatewayError('registry_refused', ['these were not copied:', ...failures].join('\n  '));
  });
}
