import type { Command } from 'commander';
import { GatewayError } from '../../base/errors.js';
import { counted } from '../../base/hints.js';
import { DEFAULT_LIMITS } from '../../base/limits.js';
import { verifyPaths } from '../../dataset/verify.js';
import { S3_SETTINGS } from '../settings/dataset-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';

export const EXAMPLES = ['serdegate verify data/datasets/bookings', 'serdegate verify s3://lake/events'];

const { maxSchemaBytes, maxBlockBytes } = LIMIT_SETTINGS;
const SETTINGS = { ...S3_SETTINGS, maxSchemaBytes, maxBlockBytes };

export function define(command: Command): void {
  command.argument('<path...>', 'Avro files, globs or folders, on disk or at s3://bucket/prefix');
  addSettingFlags(command, SETTINGS).action(verify);
}

async function verify(paths: string[], flags: Record<string, unknown>): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  const { files, records, damaged } = await verifyPaths(paths, settings, limitsOf({ ...DEFAULT_LIMITS, ...settings }));
  for (const { file, offset, reason } of damaged) process.stdout.write(`${file}: byte ${offset}: ${reason}\n`);
  if (damaged.length > 0)
    throw new GatewayError('data_loss', `found damage in ${damaged.length} of ${counted(files, 'file')}`);
  process.stderr.write(`serdegate: found no damage in ${counted(records, 'record')} of ${counted(files, 'file')}\n`);
}
