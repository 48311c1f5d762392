import type { Command } from 'commander';
import { resolveBody } from '../../gateway/convert/resolve.js';
import { inferSchema } from '../../gateway/datasets/infer-schema.js';
import { INFER_OPTIONS } from '../../gateway/datasets/options.js';
import { withInputFile } from '../arguments/input-file.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';

export const EXAMPLES = [
  'serdegate schema infer bookings.csv --record-name Booking --record-namespace com.example > booking.avsc',
  'serdegate schema infer events.ndjson.gz',
];

const SETTINGS = { maxRecordBytes: LIMIT_SETTINGS.maxRecordBytes, maxDepth: LIMIT_SETTINGS.maxDepth };

export function define(command: Command): void {
  command.argument('[file]', 'JSON, NDJSON or CSV; standard input when absent or -');
  addOptionFlags(command, INFER_OPTIONS);
  addSettingFlags(command, SETTINGS).action(infer);
}

async function infer(path: string | undefined, flags: Record<string, unknown>): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  const limits = limitsOf({ ...settings, maxRequestBytes: Number.POSITIVE_INFINITY });
  const options = optionsFromFlags(INFER_OPTIONS, flags);
  const inferred = await withInputFile(path, async (body) =>
    inferSchema(await resolveBody(body, options, 'infer', limits), options, limits),
  );
  process.stdout.write(`${JSON.stringify(JSON.parse(inferred.schema), undefined, 2)}\n`);
}
